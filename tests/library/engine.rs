//! Games, pieces and bots.

use quadrop::game::Key;
use quadrop::model::Feature;
use quadrop::*;

fn bot(name: &str, lookahead: Lookahead) -> Bot {
    Bot::new(Model::builtin(name).unwrap()).lookahead(lookahead)
}

fn moves(mut game: Game, player: &mut impl Player, pieces: u64) -> Vec<Placement> {
    std::iter::from_fn(|| game.step(player, Limit::pieces(pieces))).collect()
}

fn pieces(randomizer: &Randomizer, seed: u64, game: u64, count: u64) -> Vec<Piece> {
    let game = Game::numbered(Rules::default(), randomizer, Seed(seed), game);
    moves(game, &mut bot("dt20", Lookahead::GREEDY), count).into_iter().map(Placement::piece).collect()
}

fn letters(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.letter()).collect()
}

#[test]
fn an_empty_board_offers_162_drops_and_17_of_the_i() {
    for rules in [Rules::classic(4).unwrap(), Rules::default(), Rules::REFERENCE] {
        let counts = Piece::ALL.map(|piece| rules.placements(&Board::default(), piece).count());
        assert_eq!(counts, [17, 9, 34, 17, 17, 34, 34]);
    }
}

#[test]
fn the_mapping_from_seeds_to_pieces_is_pinned() {
    assert_eq!(letters(&pieces(&Randomizer::Uniform, 0, 0, 14)), "LTSSIIZSSOOZLJ");
    assert_eq!(letters(&pieces(&Randomizer::Uniform, u64::MAX, 3, 14)), "STLOJLLIJTJLZI");
    assert_eq!(letters(&pieces(&Randomizer::Bag, 0, 0, 14)), "LTSOIZJSTOIJLZ");
    // From a game that the Java program played with seed 121.
    assert_eq!(letters(&pieces(&Randomizer::Java, 120, 1, 11)), "LIIZSTLLSIS");
    assert_eq!(pieces(&Randomizer::Java, u64::MAX, 1, 20), pieces(&Randomizer::Java, 0, 0, 20));
}

#[test]
fn two_seeds_share_no_game() {
    let games = (0..8).flat_map(|seed| (0..8).map(move |game| pieces(&Randomizer::Uniform, seed, game, 30)));
    assert_eq!(games.collect::<std::collections::HashSet<_>>().len(), 64);
}

#[test]
fn pieces_depend_on_the_seed_alone() {
    let searched = moves(Game::new(Rules::default(), Seed(9)), &mut bot("bcts", Lookahead::EXPECTIMAX), 200);
    let dealt: Vec<_> = searched.into_iter().map(Placement::piece).collect();
    assert_eq!(dealt, pieces(&Randomizer::Uniform, 9, 0, 200));
}

#[test]
fn pairs_of_pieces_pass_a_chi_squared_test() {
    for randomizer in [Randomizer::Uniform, Randomizer::Java] {
        let mut counts = [0.0_f64; 49];
        for pair in pieces(&randomizer, 1, 0, 98_000).chunks(2) {
            counts[7 * pair[0] as usize + pair[1] as usize] += 1.0;
        }
        let statistic: f64 = counts.iter().map(|count| (count - 1000.0).powi(2) / 1000.0).sum();
        // The 0.1% and 99.9% points for 48 degrees of freedom.
        assert!((23.3..84.0).contains(&statistic), "{statistic}");
    }
}

#[test]
fn every_bag_holds_each_piece_once() {
    for bag in pieces(&Randomizer::Bag, 4, 2, 700).chunks_mut(7) {
        bag.sort();
        assert_eq!(bag, Piece::ALL);
    }
}

#[test]
fn every_backend_picks_the_same_moves() {
    let (deep, mcts) = (Lookahead::new(0, 2, "2".parse().unwrap()).unwrap(), Lookahead::mcts(1, 8).unwrap());
    for name in ["patterns", "mlp", "mlp8", "dt10", "bcts", "eltetris", "steady"] {
        for (lookahead, count) in
            [(Lookahead::GREEDY, 1000), (Lookahead::EXPECTIMAX, 60), (deep, 10), (mcts, 30)]
        {
            for rules in [Rules::classic(8).unwrap(), Rules::REFERENCE] {
                let on = |backend| {
                    moves(Game::new(rules, Seed(2)), &mut bot(name, lookahead).backend(backend), count)
                };
                let games: Vec<_> = Backend::available().into_iter().map(on).collect();
                assert!(
                    games[0].len() >= 10 && games.iter().all(|game| *game == games[0]),
                    "{name} {lookahead}"
                );
            }
        }
    }
}

#[test]
fn the_auto_beam_is_narrow_when_safe_and_wide_in_danger() {
    let (rules, queue) = (Rules::classic(10).unwrap(), [Piece::T, Piece::L]);
    let tower = Board::from_rows(&[0b11_0111_1011, 0b10_1111_1110, 0b11_1101_1101].repeat(2)).unwrap();
    let work = |name, beam, board: &Board| {
        let mut bot = bot(name, Lookahead::new(1, 1, beam).unwrap());
        bot.rank(rules, board, &queue).unwrap();
        bot.evaluations()
    };
    for name in ["mlp", "patterns"] {
        assert!(work(name, Beam::AUTO, &tower) > 2 * work(name, Beam::AUTO, &Board::default()), "{name}");
    }
    // With no first pass it goes no wider than 8,4, where the widest rung would cost twenty times that.
    assert!(work("mlp", Beam::AUTO, &tower) < 2 * work("mlp", Beam::new(&[8, 4]).unwrap(), &tower));
}

#[test]
fn a_warm_bot_allocates_nothing() {
    let exact = Lookahead::new(1, 0, Beam::FULL).unwrap();
    let deep = Lookahead::new(0, 2, Beam::new(&[2]).unwrap()).unwrap();
    for name in ["patterns", "mlp", "dt20", "steady"] {
        for lookahead in [Lookahead::GREEDY, Lookahead::EXPECTIMAX, exact, deep] {
            // Its buffers grow to fit the widest search of the first game.
            let (mut bot, mut game) = (bot(name, lookahead), Game::new(Rules::default(), Seed(3)));
            game.clone().play(&mut bot, Limit::pieces(120));
            let allocations = allocation_counter::measure(|| _ = game.play(&mut bot, Limit::pieces(120)));
            assert_eq!((allocations.count_total, game.outcome().pieces), (0, 120), "{name} {lookahead}");
        }
    }
}

#[test]
fn a_bot_that_remembers_its_last_search_plays_and_counts_like_a_new_one() {
    let fresh = bot("patterns", Lookahead::EXPECTIMAX);
    for rules in [Rules::classic(8).unwrap(), Rules::default()] {
        let (mut game, mut seasoned) = (Game::new(rules, Seed(4)), fresh.clone());
        let (mut twin, mut evaluations) = (game.clone(), 0);
        for _ in 0..300 {
            let mut new = fresh.clone();
            assert_eq!(game.step(&mut seasoned, Limit::NONE), twin.step(&mut new, Limit::NONE));
            evaluations += new.evaluations();
        }
        assert_eq!((seasoned.evaluations(), game.outcome().pieces), (evaluations, 300));
    }
}

#[test]
fn heights_and_holes_are_those_of_the_drawing() {
    let board = Board::from_rows(&[0b10_0000_0001, 0, 0b10_0000_0110]).unwrap();
    assert_eq!((board.heights(), board.holes()), ([1, 3, 3, 0, 0, 0, 0, 0, 0, 3], 5));
}

/// Plays the first legal move that `wanted` accepts.
struct First(fn(&Placement) -> bool);

impl Player for First {
    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        turn.placements().find(self.0)
    }
}

#[test]
fn a_box_that_fits_nowhere_ends_a_reference_game_without_a_move() {
    // Towers of flat I pieces fill 19 rows of columns 0 to 3 and 5 to 8, which blocks every O.
    let sequence = Randomizer::Sequence([vec![Piece::I; 38], vec![Piece::O]].concat().into());
    let mut game = Game::numbered(Rules::REFERENCE, &sequence, Seed(0), 0);
    game.play(&mut First(|placement| placement.rotation() == 0 && placement.x() == 0), Limit::pieces(19));
    let before =
        game.play(&mut First(|placement| placement.rotation() == 0 && placement.x() == 5), Limit::pieces(38));
    let after = game.play(&mut bot("demo", Lookahead::GREEDY), Limit::NONE);
    assert_eq!((before.end, after.end, after.pieces, after.board), (End::Cap, End::NoMove, 38, before.board));
}

#[test]
fn a_players_illegal_move_ends_the_game_and_changes_nothing() {
    struct Stubborn(Option<Placement>);
    impl Player for Stubborn {
        fn choose(&mut self, turn: &Turn) -> Option<Placement> {
            Some(*self.0.get_or_insert(turn.placements().next()?))
        }
    }
    let outcome = Game::new(Rules::default(), Seed(0)).play(&mut Stubborn(None), Limit::NONE);
    assert_eq!((outcome.pieces, outcome.end, outcome.board.cell_count()), (1, End::Forfeit, 4));
}

#[test]
fn features_are_right_up_to_the_top_row() {
    let board = Board::from_rows(&[1; 20]).unwrap();
    let ranked = bot("dt20", Lookahead::GREEDY).rank(Rules::default(), &board, &[Piece::O]).unwrap();
    let features = [Feature::MAX_HEIGHT, Feature::TOTAL_HEIGHT, Feature::HOLES]
        .map(|feature| ranked[0].feature(feature));
    assert_eq!((ranked.len(), features), (8, [20.0, 24.0, 0.0]));
}

#[test]
fn a_search_too_large_to_finish_is_refused_with_the_limit() {
    for (preview, chance) in [(8, 0), (0, 5), (2, 2), (5, 0)] {
        assert!(
            Lookahead::new(preview, chance, Beam::FULL).unwrap_err().to_string().contains("the limit is")
        );
    }
    assert!(Lookahead::mcts(0, 0).is_err() && Lookahead::mcts(8, 10).is_err());
}

#[test]
fn mcts_outlives_greedy_play_and_gains_from_more_simulations() {
    let pieces_per_loss = |lookahead| {
        let mut bot = bot("dt10", lookahead);
        let game =
            |seed| Game::new(Rules::classic(5).unwrap(), Seed(seed)).play(&mut bot, Limit::NONE).pieces;
        (0..200).map(game).sum::<u64>()
    };
    let [greedy, few, many] =
        [Lookahead::GREEDY, Lookahead::mcts(0, 3).unwrap(), Lookahead::mcts(0, 40).unwrap()]
            .map(pieces_per_loss);
    assert!(greedy < few && few < many && 2 * many > 3 * greedy, "{greedy} {few} {many}");
}

#[test]
fn a_custom_player_can_rank_its_turn_and_find_the_keys() {
    struct Ranker(Bot, usize);
    impl Player for Ranker {
        fn choose(&mut self, turn: &Turn) -> Option<Placement> {
            let best = self.0.rank_turn(turn).unwrap().first()?.placement;
            let holds = turn.keys(best).unwrap()[0] == Key::Hold;
            assert_eq!(holds, best.piece() != turn.queue()[0]);
            self.1 += usize::from(holds);
            Some(best)
        }
    }
    let board = Board::from_rows(&[0b11_1111_1110; 3]).unwrap();
    let game = Game::new(Rules::GUIDELINE, Seed(1)).with_board(board).unwrap();
    let mut ranker = Ranker(bot("dt20", Lookahead::GREEDY), 0);
    let mut boxed: Box<dyn Player> = Box::new(bot("dt20", Lookahead::GREEDY));
    assert_eq!(moves(game.clone(), &mut &mut ranker, 40), moves(game.clone(), &mut boxed, 40));
    assert!(ranker.1 > 5 && game.outcome().board == board);
    assert!(
        Game::new(Rules::classic(4).unwrap(), Seed(1))
            .with_board(Board::from_rows(&[1; 5]).unwrap())
            .is_err()
    );
}

#[test]
fn outcomes_survive_a_binary_encoding() {
    for rules in [Rules::default(), Rules::GUIDELINE] {
        let outcome = Game::new(rules, Seed(1)).play(&mut bot("dt20", Lookahead::GREEDY), Limit::pieces(9));
        assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&outcome).unwrap()), Ok(outcome));
    }
}
