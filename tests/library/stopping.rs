//! Jobs that are stopped, run out of time, or meet an error.

use std::sync::atomic::{AtomicU64, Ordering};

use quadrop::control::{Cluster, run_job};
use quadrop::learn::{CrossEntropy, Genetic, Method, NetKind, Trainer};
use quadrop::{Batch, Bot, Control, Error, Limit, Model, Placement, Player, Result, Rules, Stop, Turn};

/// Requests a stop during its 37th move, when a batch is taking many moves at a time.
#[derive(Clone)]
struct Quitter(Bot, Stop, u32);

impl Player for Quitter {
    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        self.2 += 1;
        if self.2 == 37 {
            self.1.request();
        }
        self.0.choose(turn)
    }
}

/// Does this many rounds of jobs, and then refuses.
struct Workers(AtomicU64);

impl Cluster for Workers {
    fn map(&self, jobs: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        match self.0.fetch_sub(1, Ordering::Relaxed) {
            0 => Err(Error::Invalid("this worker has another release".to_owned())),
            _ => jobs.iter().map(|job| run_job(job)).collect(),
        }
    }

    fn threads(&self) -> usize {
        1
    }
}

fn greedy() -> Result<Bot> {
    Ok(Bot::new(Model::builtin("dt20")?).lookahead(quadrop::Lookahead::GREEDY))
}

#[test]
fn a_batch_makes_no_move_after_a_stop() -> Result<()> {
    let stop = Stop::default();
    let player = Quitter(greedy()?, stop.clone(), 0);
    let report = Batch::new(Rules::default()).run_with(&player, &Control::new().stop(stop))?;
    assert_eq!((report.summary.pieces, report.finished), (37, false));
    Ok(())
}

#[test]
fn a_cluster_counts_the_same_clears() -> Result<()> {
    let (batch, workers) =
        (Batch::new(Rules::classic(6)?).games(20).limit(Limit::pieces(50)), Workers(1.into()));
    let here = batch.run(&greedy()?)?.summary;
    assert_eq!(batch.run_with(&greedy()?, &Control::new().cluster(&workers))?.summary, here);
    assert!(here.clears.is_some_and(|clears| clears[0] > 0 && clears[1] > 0));
    Ok(())
}

#[test]
fn an_error_in_a_training_step_is_not_called_divergence() -> Result<()> {
    for rounds in [0, 1] {
        let trainer = Trainer::new(CrossEntropy::new().population(4)).rules(Rules::classic(4)?).steps(2);
        let error = trainer.run_with(&Control::new().cluster(&Workers(rounds.into()))).unwrap_err();
        assert_eq!(error.to_string(), "this worker has another release");
    }
    Ok(())
}

/// Each candidate's games would take seconds, and there are 2,000 of them.
#[test]
fn a_generation_that_outlasts_the_budget_is_given_up_with_a_warning() -> Result<()> {
    let methods: [Method; 2] =
        [CrossEntropy::new().population(2000).into(), Genetic::new().population(2000).into()];
    for method in methods {
        let trainer =
            Trainer::new(method).net(NetKind::Mlp).init(Model::builtin("mlp")?).rules(Rules::classic(20)?);
        let warnings = std::sync::Mutex::new(String::new());
        let control =
            Control::new().threads(1).on_warning(|warning| *warnings.lock().unwrap() += &warning.to_string());
        let report = trainer.seconds(0.01).run_with(&control)?;
        assert!(report.finished && report.curve[0].steps == 0 && report.command.contains("--seconds"));
        assert!(warnings.lock().unwrap().contains("untrained"));
    }
    Ok(())
}
