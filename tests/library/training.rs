//! Training and 2048 through the library alone.

use std::sync::Mutex;

use quadrop::learn::{CrossEntropy, Genetic, Imitation, Method, Reinforce, Td, Trainer};
use quadrop::settings::{self, Keywords, Play2048Settings};
use quadrop::twenty48::{self, Batch, Board, Direction, Game, NTupleTd, Player};
use quadrop::{Control, Model, Rules, Stop};

fn small(method: impl Into<Method>) -> Trainer {
    Trainer::new(method).rules(Rules::classic(4).unwrap()).features("holes,max_height").layers([2])
}

/// Keywords from `name=value` pairs.
fn keywords(pairs: &str) -> Keywords {
    let pairs = pairs.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.fold(Keywords::default(), |keywords, (name, value)| keywords.with(name, value))
}

#[test]
fn a_builder_and_keywords_train_the_same_model_by_each_method() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("model");
    let methods: [(&str, &str, Method); 5] = [
        ("td", "gamma=0.9", Td::new().gamma(0.9).into()),
        ("ga", "population=4", Genetic::new().population(4).into()),
        ("ce", "population=4 noise=0.1", CrossEntropy::new().population(4).noise(0.1).into()),
        ("reinforce", "rate=0.01", Reinforce::new().rate(0.01).into()),
        ("imitate", "teacher=dt10", Imitation::new().teacher(Model::builtin("dt10").unwrap()).into()),
    ];
    for (name, own, method) in methods {
        let built = small(method).steps(1).out(&out).run().unwrap();
        let file = std::fs::read(&out).unwrap();
        let given = keywords(&format!("{own} height=4 features=holes,max_height layers=2 steps=1"));
        let typed = settings::train(name, given.with("out", out.display()), &Control::new()).unwrap();
        assert_eq!(built.command, typed.command);
        assert!(file == std::fs::read(&out).unwrap(), "{name}");
        assert_eq!(built.model().unwrap().source(), Model::load(&out).unwrap().source());
    }
}

#[test]
fn a_run_that_is_stopped_reports_its_stages_and_resumes_to_the_same_model() {
    let folder = tempfile::tempdir().unwrap();
    let [whole, resumed, checkpoint] = ["whole", "resumed", "run"].map(|name| folder.path().join(name));
    let trainer = twenty48::Trainer::new(NTupleTd::new().tuples("012,456").restarts(0.5)).stages([5, 10, 5]);
    trainer.clone().out(&whole).run().unwrap();

    let (trainer, stop, shares) =
        (trainer.out(&resumed).checkpoint(checkpoint), Stop::default(), Mutex::new(Vec::new()));
    let control =
        Control::new().stop(stop.clone()).on_progress(|progress| shares.lock().unwrap().push(progress.share));
    let stopped = trainer.run_with_stages(&control, |_| stop.request()).unwrap();
    assert!(!stopped.finished && stopped.curve.len() == 1 && stopped.model().is_ok());
    assert_eq!(shares.lock().unwrap().last(), Some(&(1.0 / 3.0)));

    let report = trainer.run().unwrap();
    assert_eq!(report.curve.iter().map(|stage| stage.steps).collect::<Vec<_>>(), [5, 15, 20]);
    assert!(
        report.command.contains("--tuples 012,456 ")
            && report.command.contains("--steps 20 --stages 5,10,5 ")
    );
    assert!(std::fs::read(whole).unwrap() == std::fs::read(resumed).unwrap());
}

#[test]
fn a_run_that_is_stopped_at_once_has_no_model() {
    let stop = Stop::default();
    stop.request();
    let report = small(Genetic::new()).run_with(&Control::new().stop(stop)).unwrap();
    assert!(report.model().unwrap_err().to_string().contains("stopped before"));
    assert!(serde_json::to_value(&report).unwrap()["estimated_lines"].is_null());
}

#[test]
fn the_library_makes_every_check_that_the_flags_do() {
    let folder = tempfile::tempdir().unwrap();
    let (out, control) = (folder.path().join("model"), Control::new());
    for (method, given, cause) in [
        ("magic", "", "no method called `magic`"),
        ("td", "population=4", "no setting called `population`"),
        ("td", "steps=1 seconds=1", "`seconds` cannot be used with `steps`"),
        ("td", "seconds=0", "`seconds` must be a number above 0"),
        ("td", "seconds=inf", "`seconds` must be a number above 0"),
        ("td", "steps=0", "`steps` must be at least 1"),
        ("td", "stages=1,1", "`stages` needs `steps`"),
        ("td", "gamma=0", "`gamma` must be a number above 0"),
        ("td", "rate=nan", "`rate` must be a number above 0"),
        ("td", "layers=wide", "`layers`: `wide` is not a list"),
        ("td", "threads=0", "`threads` must be from 1"),
        ("ga", "population=3", "`population` must be from 4 to 2000"),
        ("ga", "mutation=-1", "`mutation` must be a number above 0"),
        ("ce", "noise=0", "`noise` must be a number above 0"),
        ("reinforce", "rate=0", "`rate` must be a number above 0"),
        ("imitate", "data=games.rec teacher=dt10", "`data` cannot be used with `teacher`"),
        ("dqn", "episodes=1 steps=1", "`episodes` cannot be used with `steps`"),
        ("dqn", "episodes=1 seconds=1", "`episodes` cannot be used with `seconds`"),
        ("dqn", "gamma=0", "`gamma` must be a number above 0"),
        ("dqn", "least_epsilon=2", "`least_epsilon` must be from 0 to 1"),
        ("dqn", "epsilon_decay=nan", "`epsilon_decay` must be from 0 to 1"),
        ("dqn", "win_reward=-1", "`win_reward` must be from 0 to 1000000"),
        ("dqn", "reward_scale=0", "`reward_scale` must be a number above 0"),
        ("dqn", "target_every=0", "`target_every` must be at least 1"),
        ("ntuple", "restarts=2", "`restarts` must be from 0 to 1"),
        ("ntuple", "rate=0", "`rate` must be a number above 0"),
    ] {
        let given = keywords(given).with("out", out.display());
        let error = match method {
            "dqn" | "ntuple" => settings::train_2048(method, given, &control).unwrap_err(),
            _ => settings::train(method, given, &control).unwrap_err(),
        };
        assert!(error.to_string().contains(cause), "{method}: {error}");
    }
    assert!(!out.exists());
    let both = Play2048Settings::from_keywords(keywords("game=1 games=2")).unwrap();
    assert_eq!(both.run(&control).unwrap_err().to_string(), "`game` cannot be used with `games`");
}

#[test]
fn an_illegal_slide_in_a_batch_is_an_error() {
    #[derive(Clone)]
    struct AlwaysLeft;
    impl Player for AlwaysLeft {
        fn choose(&mut self, _: &Game) -> Option<Direction> {
            Some(Direction::Left)
        }
    }
    assert!(Batch::new().games(1000).run(&AlwaysLeft).unwrap_err().to_string().contains("no legal slide"));
}

#[test]
fn a_2048_board_is_refused_with_the_cause() {
    for (first, cause) in
        [("", "15 cells"), ("3", "not 3"), ("1", "not 1"), ("65536", "not 65536"), ("x", "not a tile")]
    {
        let error = format!("{first}{}", " 0".repeat(15)).parse::<Board>().unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
