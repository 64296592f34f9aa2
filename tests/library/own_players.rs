//! How a player that is not a model is measured.

use quadrop::{AnyPlayer, Bot, Comparison, Control, Estimator, Model, Placement, Player, Rules, Turn};

#[derive(Clone)]
struct Lowest;

impl Player for Lowest {
    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        turn.placements().min_by_key(|placement| placement.y())
    }
}

#[test]
fn short_games_are_played_out_in_a_budget_of_time_unless_an_ensemble_is_asked_for() {
    let estimator = Estimator::new(Rules::classic(20).unwrap()).seconds(0.1);
    let json = serde_json::to_value(estimator.run(&Lowest).unwrap()).unwrap();
    assert!(json["method"] == "played" && json["copies"].is_null(), "{json}");
    assert!(estimator.copies(7).run(&Lowest).unwrap().played.is_none());
}

#[test]
fn short_games_are_played_out_beside_a_model_that_is_estimated() {
    let players: [Box<dyn AnyPlayer>; 2] =
        [Box::new(Lowest), Box::new(Bot::new(Model::builtin("dt20").unwrap()))];
    let report =
        Comparison::new(Rules::classic(20).unwrap()).steps(2).run_all(&players, &Control::new()).unwrap();
    assert!(report.sides[0].played.unwrap().losses == 64 && report.sides[1].played.is_none());
    assert_eq!(serde_json::to_value(&report).unwrap()["method"], "mixed");
    assert_eq!([report.rank(0), report.rank(1)], [None, None]);
}

#[test]
fn a_player_too_slow_to_lose_is_not_ranked() {
    #[derive(Clone)]
    struct Slow;
    impl Player for Slow {
        fn choose(&mut self, turn: &Turn) -> Option<Placement> {
            std::thread::sleep(std::time::Duration::from_millis(200));
            Lowest.choose(turn)
        }
    }
    let lee = Bot::new(Model::builtin("lee").unwrap()).lookahead(quadrop::Lookahead::GREEDY);
    let (players, one_thread): ([Box<dyn AnyPlayer>; 2], _) =
        ([Box::new(Slow), Box::new(lee)], Control::new().threads(1));
    let report = Comparison::new(Rules::default()).seconds(1.0).run_all(&players, &one_thread).unwrap();
    assert!(report.ratio.is_none() && report.rank(0).is_none() && report.rank(1).is_none());
}

#[test]
fn a_player_that_clears_no_line_has_an_upper_bound_above_zero() {
    #[derive(Clone)]
    struct Resigner;
    impl Player for Resigner {
        fn choose(&mut self, _: &Turn) -> Option<Placement> {
            None
        }
    }
    let rules = Rules::classic(6).unwrap();
    let estimate = Estimator::new(rules).copies(1).replicas(2).steps(72).run(&Resigner).unwrap();
    // The 72 losses of the later half are counted, and with no line seen the mean count is under three.
    assert_eq!((estimate.mean_lines, estimate.forfeits), (0.0, 144));
    assert!((estimate.ci95[1] - 3.0 / 72.0).abs() < 0.001, "{:?}", estimate.ci95);
    let (ratio, [_, high]) = Comparison::new(rules).steps(1).run(&Resigner, &Lowest).unwrap().ratio.unwrap();
    assert!(ratio == 0.0 && high > 0.0);
}
