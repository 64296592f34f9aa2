//! Jobs, with players that the library has never heard of.

use std::sync::Mutex;

use quadrop::settings::{Keywords, Options};
use quadrop::*;

/// Hides a bot, so that a job must treat it as any other player.
#[derive(Clone)]
struct Disguised(Bot);

impl Player for Disguised {
    fn preview(&self) -> usize {
        self.0.preview()
    }

    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        self.0.choose(turn)
    }
}

/// Plays the same placement whatever the turn, which is soon illegal.
#[derive(Clone)]
struct Stubborn(Option<Placement>);

impl Player for Stubborn {
    fn choose(&mut self, _: &Turn) -> Option<Placement> {
        self.0
    }
}

fn bot(name: &str) -> Bot {
    Bot::new(Model::builtin(name).unwrap())
}

fn short() -> Rules {
    Rules::classic(6).unwrap()
}

#[test]
fn a_users_player_gets_the_same_games_and_estimate_as_the_bot_that_it_hides() {
    for (rules, lookahead) in
        [(short(), Lookahead::GREEDY), (Rules::guideline(4).unwrap(), Lookahead::TWO_PIECE)]
    {
        let own = bot("lee").lookahead(lookahead);
        let hidden = Disguised(own.clone());
        let batch = Batch::new(rules).seed(Seed(3)).games(6).limit(Limit::pieces(300));
        let one_thread = batch.run_with(&hidden, &Control::new().threads(1)).unwrap();
        assert_eq!(one_thread.games, batch.run(&own).unwrap().games);
        let estimator = Estimator::new(rules).copies(7).replicas(2).steps(40);
        let [theirs, ours] = [estimator.run(&hidden).unwrap(), estimator.run(&own).unwrap()];
        assert_eq!((theirs.lower_bound, theirs.pieces), (ours.lower_bound, ours.pieces));
        let json = serde_json::to_value(&theirs).unwrap();
        assert_eq!((&json["model"], json["command"].is_null()), (&"Disguised".into(), true));
    }
}

#[test]
fn a_player_that_never_makes_a_legal_move_loses_every_job_and_hangs_none() {
    let floating = Rules::default().placements(&"#########.\n".repeat(3).parse().unwrap(), Piece::O).next();
    for mut player in [Stubborn(None), Stubborn(floating)] {
        assert_eq!(Batch::new(short()).games(3).run(&player).unwrap().summary.losses, 3);
        assert_eq!(Estimator::new(short()).copies(1).steps(200).run(&player).unwrap().mean_lines, 0.0);
        assert_eq!(Comparison::new(short()).steps(1).run(&bot("lee"), &player).unwrap().ratio, None);
        assert_eq!(
            TraceWriter::new(short()).write(&mut player, std::io::sink(), &Control::new()).unwrap(),
            0
        );
        assert_eq!(Workload::new(short(), player).pieces(99).time(1).unwrap().evaluations, 0);
    }
}

#[test]
fn a_users_player_resumes_and_records_but_takes_no_models_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let (player, path) = (Disguised(bot("dt20")), folder.path().join("game.rec"));
    let batch = Batch::new(Rules::default()).record(&path).checkpoint(folder.path().join("run.json"));
    batch.clone().limit(Limit::pieces(70)).run(&player).unwrap();
    let batch = batch.limit(Limit::pieces(200));
    let whole = Game::new(Rules::default(), Seed(0)).play(&mut bot("dt20"), Limit::pieces(200));
    assert_eq!(batch.run(&player).unwrap().games, [whole]);
    assert!(batch.run(&bot("dt20")).unwrap_err().to_string().contains("this checkpoint has"));

    let mut recording = Recording::open(&path).unwrap();
    assert_eq!((recording.verify().unwrap(), recording.position(0, 200).unwrap()), (None, whole));
    assert_eq!((recording.moves(0, 190..999).unwrap().len(), recording.player()), (10, "Disguised"));
    assert!(recording.position(0, 201).unwrap_err().to_string().ends_with("game 0 has only 200 pieces"));
    assert!(recording.moves(1, 0..1).unwrap_err().to_string().ends_with("and no game 1"));
}

#[test]
fn every_job_reports_progress_and_stops_when_asked() {
    let (tall, player) = (Rules::default(), bot("dt20"));
    let jobs: [&dyn Fn(&Control); 4] = [
        &|control| _ = Batch::new(tall).limit(Limit::NONE).run_with(&player, control).unwrap(),
        &|control| _ = Estimator::new(tall).seconds(1e9).run_with(&player, control).unwrap(),
        &|control| _ = Comparison::new(tall).seconds(1e9).run_with(&player, &player, control).unwrap(),
        &|control| {
            _ = CrossCheck::new()
                .rules(short())
                .lookahead(Lookahead::GREEDY)
                .positions(1 << 60)
                .run_with(control)
                .unwrap()
        },
    ];
    for job in jobs {
        let stop = Stop::default();
        job(&Control::new().threads(1).stop(stop.clone()).on_progress(|_| stop.request()));
        assert!(stop.is_requested());
    }
}

#[test]
fn an_estimate_warns_only_until_it_has_converged() {
    let warnings = Mutex::new(Vec::new());
    let control = Control::new().on_warning(|warning| warnings.lock().unwrap().push(warning.to_string()));
    for steps in [5, 300] {
        Estimator::new(short()).steps(steps).run_with(&bot("dt10"), &control).unwrap();
        assert_eq!(warnings.lock().unwrap().len(), 1);
    }
}

#[test]
fn a_search_that_hold_makes_too_large_is_refused_by_a_job() {
    let deep = bot("dt20").lookahead(Lookahead::new(3, 0, Beam::FULL).unwrap());
    assert!(Batch::new(Rules::GUIDELINE).run(&deep).unwrap_err().to_string().contains("the limit is"));
}

#[test]
fn every_built_in_model_is_saved_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (path, board) = (folder.path().join("model"), "##....####\n###..#####".parse().unwrap());
    for model in Model::builtins() {
        model.save(&path).unwrap();
        let rank = |model| Bot::new(model).rank(Rules::REFERENCE, &board, &[Piece::L]).unwrap();
        assert_eq!(rank(Model::load(&path).unwrap()), rank(model));
    }
}

#[test]
fn keywords_are_read_back_as_they_were_written_and_none_is_dropped() {
    let mut keywords = Keywords::default().with("games", "1k").with("seed", -1).with("beam", "6, 3");
    keywords.push("no-hold", Vec::new());
    let settings = Batch::from_keywords(keywords.clone()).unwrap();
    assert_eq!((settings.games, settings.settings.game.seed), (Some(1000), Some(Seed(u64::MAX))));
    assert_eq!(Batch::from_keywords(settings.keywords()).unwrap().keywords(), settings.keywords());
    for (name, value, cause) in [
        ("hieght", "6", "there is no setting called `hieght` here"),
        ("games", "2", "`games` is given twice"),
        ("no_tucks", "yes", "`no_tucks`: it is a switch, and takes no value"),
        ("search", "best", "`search`: `best` is not one of expectimax, mcts"),
    ] {
        assert_eq!(Batch::from_keywords(keywords.clone().with(name, value)).unwrap_err().to_string(), cause);
    }
}

#[test]
fn a_new_game_deals_uniform_pieces_under_any_rules() {
    let play = |mut game: Game| game.play(&mut bot("dt20"), Limit::pieces(30));
    assert_eq!(
        play(Game::new(Rules::GUIDELINE, Seed(2))),
        play(Game::numbered(Rules::GUIDELINE, &Randomizer::Uniform, Seed(2), 0))
    );
}

#[test]
fn a_player_sees_its_streak_in_an_estimate() {
    /// Gives up as soon as it has a combo.
    #[derive(Clone)]
    struct Shy(Bot);

    impl Player for Shy {
        fn choose(&mut self, turn: &Turn) -> Option<Placement> {
            self.0.choose(turn).filter(|_| turn.streak().combo == 0)
        }
    }
    let shy = Shy(bot("dt20").lookahead(Lookahead::GREEDY));
    let estimate = Estimator::new(Rules::GUIDELINE).copies(7).replicas(2).steps(60).run(&shy).unwrap();
    assert!(estimate.rough.0 < 4.0, "{}", estimate.rough.0);
}

#[test]
fn a_match_repeats_and_gives_each_game_one_thread() {
    #[derive(Clone)]
    struct Alone(Bot);

    impl Player for Alone {
        fn choose(&mut self, turn: &Turn) -> Option<Placement> {
            assert_eq!(rayon::current_num_threads(), 1);
            self.0.choose(turn)
        }
    }
    let player = Alone(bot("lee").lookahead(Lookahead::GREEDY));
    let games = || Match::new(Rules::GUIDELINE).games(2).max_pieces(5).run(&player, &player).unwrap().games;
    assert_eq!(games(), games());
}

#[test]
fn an_action_past_the_last_is_illegal() {
    use arrays::Environment;

    fn check(environment: impl Environment) {
        let mut game = environment.start(Seed(1), 0);
        environment.prepare(&mut game);
        for action in [environment.layout().actions, 256, usize::MAX] {
            assert!(!environment.is_legal(&game, action) && environment.play(&mut game, action).is_none());
        }
    }
    check(arrays::TetrisEnvironment::new(Rules::default()));
    check(arrays::Twenty48Environment::default());
}

/// `Model::builtins` passes over one that does not, as it must in a browser.
#[test]
fn every_built_in_model_loads() {
    for name in Model::builtin_names() {
        assert_eq!(Model::builtin(name).unwrap().name(), name);
    }
}
