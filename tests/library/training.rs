//! Training and 2048 through the library alone.

use std::sync::Mutex;

use quadrop::learn::{CrossEntropy, Genetic, Imitation, Method, Reinforce, Stage, Td, Trainer};
use quadrop::model::Objective;
use quadrop::settings::Keywords;
use quadrop::twenty48::{self, Batch, Board, Direction, Game, NTupleTd, Player};
use quadrop::{Bot, Control, Limit, Lookahead, Model, Randomizer, Rules, Seed, Stop};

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
        let typed = Trainer::named(name, given.with("out", out.display())).unwrap().run().unwrap();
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
    let out = folder.path().join("model");
    for (method, given, cause) in [
        ("magic", "", "no method called `magic`"),
        ("td", "population=4", "no setting called `population`"),
        ("td", "steps=1 seconds=1", "`seconds` cannot be used with `steps`"),
        ("td", "seconds=0", "`seconds` must be a number above 0"),
        ("td", "seconds=inf", "`seconds` must be a number above 0"),
        ("td", "steps=0", "`steps` must be at least 1"),
        ("td", "steps=3 stages=1,1", "`stages` must add up to `steps`"),
        ("td", "stages=0,0", "`steps` must be at least 1"),
        ("imitate", "teacher=attack", "is for `objective` attack"),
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
            "dqn" | "ntuple" => {
                twenty48::Trainer::named(method, given).and_then(|trainer| trainer.run()).unwrap_err()
            }
            _ => Trainer::named(method, given).and_then(|trainer| trainer.run()).unwrap_err(),
        };
        assert!(error.to_string().contains(cause), "{method}: {error}");
    }
    assert!(!out.exists());
    let both = Batch::new().game(1).games(2);
    assert_eq!(both.run_bot(&Control::new()).unwrap_err().to_string(), "`game` cannot be used with `games`");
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

#[test]
fn a_trainer_for_score_or_attack_makes_a_model_of_that_objective_and_gives_no_interval() {
    let method = CrossEntropy::new().population(4).max_pieces(10);
    for (objective, method) in [(Objective::Score, method.clone()), (Objective::Attack, method.nodes(200))] {
        let report = Trainer::new(method.clone()).objective(objective).steps(1).run().unwrap();
        assert_eq!((report.model().unwrap().objective(), report.curve[0].ci95), (objective, None));
        let further = Trainer::new(method).init(report.model().unwrap()).steps(1).run().unwrap();
        assert_eq!(further.model().unwrap().objective(), objective);
    }
}

#[test]
fn every_option_of_a_method_has_a_name_of_its_own() {
    let tetris = Method::NAMES.iter().map(|name| Trainer::flags_of(name));
    for flags in tetris.chain(twenty48::Method::NAMES.iter().map(|name| twenty48::Trainer::flags_of(name))) {
        let flags = flags.unwrap();
        let names: std::collections::BTreeSet<_> = flags.iter().map(|flag| flag.name).collect();
        assert!(names.len() == flags.len() && names.contains("out") && names.contains("seed"));
    }
}

/// The first grade of each of many seeds.
fn grades(trainer: &Trainer, seeds: u64) -> Vec<Stage> {
    (0..seeds).map(|seed| trainer.clone().seed(Seed(seed)).steps(1).run().unwrap().curve[0]).collect()
}

/// At least half of the intervals are given, and few of those miss.
#[track_caller]
fn assert_cover(intervals: impl Iterator<Item = Option<[f64; 2]>>, truth: f64) {
    let intervals: Vec<_> = intervals.collect();
    let given: Vec<_> = intervals.iter().flatten().collect();
    let hits = given.iter().filter(|[low, high]| (*low..=*high).contains(&truth)).count();
    let (count, all) = (given.len(), intervals.len());
    assert!(
        2 * count >= all && hits as f64 >= 0.89 * count as f64,
        "{hits} of {count} of {all} hold {truth}"
    );
}

/// A rate so low that every seed grades the model that it started from.
const NO_RATE: f64 = 1e-12;

#[test]
fn the_interval_of_a_grade_covers_the_mean_of_whole_games() {
    let rules = Rules::classic(5).unwrap();
    for randomizer in [Randomizer::Uniform, "sz".parse().unwrap()] {
        let trainer = Trainer::new(Reinforce::new().rate(NO_RATE)).init("dt10").rules(rules);
        let trainer = trainer.randomizer(randomizer.clone()).steps(1);
        let mut bot = Bot::new(trainer.run().unwrap().model().unwrap()).lookahead(Lookahead::GREEDY);
        let lines = |game| {
            quadrop::Game::numbered(rules, &randomizer, Seed(999), game).play(&mut bot, Limit::NONE).lines
        };
        let truth = (0..10_000).map(lines).sum::<u64>() as f64 / 10_000.0;
        assert_cover(grades(&trainer, 100).iter().map(|stage| stage.ci95), truth);
    }
}

/// `lee` averages 595 lines on 20 rows. An estimate that has not settled gives about 1,100.
#[test]
fn a_grade_on_a_tall_board_has_settled() {
    let trainer = Trainer::new(Reinforce::new().rate(NO_RATE)).init("lee").rules(Rules::classic(20).unwrap());
    let grade = grades(&trainer, 1)[0].grade;
    assert!((450.0..750.0).contains(&grade), "{grade}");
}

#[test]
fn the_interval_of_an_agreement_covers_that_of_many_more_moves() {
    let stages = grades(&Trainer::new(Imitation::new().teacher("dt10").rate(NO_RATE)).init("lee"), 100);
    let truth = stages.iter().map(|stage| stage.grade).sum::<f64>() / 100.0;
    assert_cover(stages.iter().map(|stage| stage.ci95), truth);
}

/// Training is graded by a batch of 20 games or more.
#[test]
fn the_interval_of_a_2048_batch_covers_the_mean_of_many_more_games() {
    let bot = twenty48::Bot::new(twenty48::Model::builtin("random").unwrap());
    let truth = Batch::new().seed(Seed(999)).games(20_000).run(&bot).unwrap().mean_score.unwrap();
    for games in [2, 5, 20] {
        assert_cover(
            (0..300).map(|seed| Batch::new().seed(Seed(seed)).games(games).run(&bot).unwrap().ci95),
            truth,
        );
    }
}

#[test]
fn a_2048_batch_that_is_stopped_gives_no_interval() {
    let (bot, stop) = (twenty48::Bot::new(twenty48::Model::builtin("random").unwrap()), Stop::default());
    let control = Control::new().stop(stop.clone()).on_progress(|_| stop.request());
    let report = Batch::new().games(100_000).run_with(&bot, &control).unwrap();
    assert!(report.games.len() >= 100 && report.mean_score.is_some() && report.ci95.is_none());
}
