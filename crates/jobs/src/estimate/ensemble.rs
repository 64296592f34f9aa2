//! An estimate that is under way on this machine.

use std::sync::Mutex;
use std::time::Instant;

use quadrop_base::error::Result;
use quadrop_engine::AnyPlayer;
use quadrop_run::budget::Halt;
use quadrop_run::parallel;

use super::result::conclude;
use super::schedule::Meter;
use super::{Estimate, Estimator, Plan, Replica};

type Owned<'a> = Box<dyn AnyPlayer + 'a>;

pub(crate) struct Ensemble<'a> {
    plan: Plan,
    replicas: Vec<Replica>,
    /// The player, and its clones that are free. A clone may be a whole process, so there is one a thread.
    players: Mutex<(Owned<'a>, Vec<Owned<'a>>)>,
    seconds: f64,
}

impl<'a> Ensemble<'a> {
    pub(crate) fn new(plan: Plan, player: &(dyn AnyPlayer + 'a)) -> Self {
        let replica = |index| Replica::new(&plan.conditions, plan.bins, plan.copies, index);
        let replicas = (0..plan.replicas as u64).map(replica).collect();
        Self { plan, replicas, players: Mutex::new((player.boxed(), Vec::new())), seconds: 0.0 }
    }
}

impl Meter for Ensemble<'_> {
    const MAX_STEPS: u64 = Estimator::MAX_STEPS;

    fn advance(&mut self, steps: u64, halt: &Halt) -> Result<bool> {
        let (start, players) = (Instant::now(), || self.players.lock().expect("no thread panics"));
        let advance = |replica: &mut Replica| {
            let free = players().1.pop();
            let mut player = free.unwrap_or_else(|| players().0.clone());
            let mut is_finished = true;
            for _ in replica.history.len() as u64..steps {
                is_finished = is_finished && replica.step(&mut *player, halt)?;
            }
            players().1.push(player);
            Ok(is_finished)
        };
        let is_finished = parallel::try_map(&mut self.replicas, advance);
        self.seconds += start.elapsed().as_secs_f64();
        Ok(!is_finished?.contains(&false))
    }

    fn conclude(&self, steps: u64) -> Estimate {
        let histories: Vec<_> =
            self.replicas.iter().map(|replica| &replica.history[..steps as usize]).collect();
        let mut estimate = conclude(&histories, self.plan.clone());
        let moves: u64 = self.replicas.iter().map(|replica| replica.moves).sum();
        let width: usize = self.replicas.iter().map(Replica::width).sum();
        estimate.step_seconds = (moves > 0).then(|| self.seconds * width as f64 / moves as f64);
        estimate
    }
}
