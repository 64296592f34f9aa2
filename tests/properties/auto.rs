//! The default search against its naive twin: the calm search, each rung and the close calls.

use std::collections::BTreeSet;

use quadrop_engine::search::Bot;
use quadrop_engine::{Game, Player};
use quadrop_game::{Limit, Randomizer};
use quadrop_jobs::check::check_auto;
use quadrop_model::CalmNet;

use super::*;

fn shipped() -> Model {
    Model::builtin("patterns").unwrap()
}

/// Checks every move of a game, so that each bot meets what its last search left. Returns the rungs that were used.
fn play(model: &Model, beam: &str, mut game: Game, pieces: u64) -> BTreeSet<Option<usize>> {
    let lookahead = Lookahead::new(1, 1, beam.parse().unwrap()).unwrap();
    let bot = |backend| Bot::build(model, lookahead, backend);
    let (mut bots, mut rungs) = (Vec::from_iter(Backend::available().into_iter().map(bot)), BTreeSet::new());
    let mut players = bots.clone();
    while let Some(turn) = game.turn(1, Limit::pieces(pieces)) {
        let (twin, verdict) = check_auto(&mut bots, &turn);
        assert_eq!(verdict.map_err(|difference| difference.what), Ok(()));
        rungs.insert(twin.rung);
        let choice = bots[0].choose(&turn);
        assert!(players.iter_mut().all(|player| player.choose(&turn) == choice));
        game.step(&mut bots[0], Limit::NONE);
    }
    assert!(players.iter().all(|player| player.effort() == players[0].effort()));
    rungs
}

fn game(rules: Rules, randomizer: &str) -> Game {
    Game::numbered(rules, &randomizer.parse::<Randomizer>().unwrap(), Seed::for_tests(), 0)
}

#[test]
fn whole_games_match_under_every_rule_set() {
    for (rules, randomizer) in [
        (Rules::default(), "uniform"),
        (Rules::classic(10).unwrap(), "bag"),
        (Rules::REFERENCE, "iotszjlsz"),
        (Rules::GUIDELINE, "bag"),
        (Rules::guideline(14).unwrap().without_hold(), "uniform"),
    ] {
        assert!(play(&shipped(), "auto", game(rules, randomizer), 250).contains(&None), "{rules}");
    }
    assert!(!play(&shipped(), "auto", game(Rules::guideline(5).unwrap(), "bag"), 12).contains(&None));
}

#[test]
fn every_rung_matches_and_caution_climbs_them() {
    let cautious = |beam| play(&shipped(), beam, game(Rules::classic(10).unwrap(), "uniform"), 16);
    let rungs = ["auto+1", "auto+2", "auto+3", "auto+4", "auto+5"].into_iter().flat_map(cautious);
    assert!(BTreeSet::from_iter(rungs).is_superset(&(0..4).map(Some).collect()));
    assert_eq!(cautious("auto+12"), [Some(4)].into());
}

/// In tables of noise any wrong index shows, and their moves make ragged boards with holes.
#[test]
fn calm_tables_of_noise_match() {
    let random = &mut Random::new(Seed::for_tests(), 1);
    let surface: Vec<[u8; 32]> =
        (0..CalmNet::SURFACE_ROWS).map(|_| std::array::from_fn(|_| random.below(86) as u8)).collect();
    let narrow: Vec<[i16; 16]> =
        (0..CalmNet::NARROW_ROWS).map(|_| std::array::from_fn(|_| random.below(401) as i16 - 200)).collect();
    let shipped = shipped();
    let Weights::Patterns(net) = shipped.weights() else { panic!() };
    let net = net.clone().with_calm(CalmNet::new(&surface, &narrow).unwrap()).unwrap();
    let model = Model::new("noise", "", Weights::Patterns(net));
    for number in 0..60 {
        let rules = if number % 3 == 0 { Rules::GUIDELINE } else { Rules::default() };
        let board = generate::board(random, 5);
        let game =
            Game::numbered(rules, &rules.usual_randomizer(), Seed::for_tests(), number).with_board(board);
        play(&model, "auto", game.unwrap(), 2);
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn bad_boards_of_any_height_match(case in case(prop_oneof![9 => rules(4..=24), 1 => guideline()])) {
        agrees(&case, shipped(), Lookahead::EXPECTIMAX)?;
    }
}
