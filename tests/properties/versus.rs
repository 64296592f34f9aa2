//! Attack, garbage and the attacking search against the reference simulator.

use proptest::prelude::*;
use quadrop_base::{Random, Seed};
use quadrop_engine::Player;
use quadrop_engine::attack::Attacker;
use quadrop_game::versus::State;
use quadrop_game::{Board, Piece, Placement, Rules, Streak};
use quadrop_reference::{self as reference, Fighter};
use quadrop_simd::Backend;

use super::{board, config, guideline};

fn cells(placement: Placement) -> [[i32; 2]; 4] {
    placement.cells().map(|cell| cell.map(|n| n as i32))
}

/// Nearly full rows with a T cut out of them, and a loose way in from above.
fn t_socket(seed: u64) -> Board {
    let random = &mut Random::new(Seed(seed), 0);
    let mut rows = [1023_u16; 5];
    let t = (0..).find_map(|_| Placement::checked(Piece::T, random.below(4) as u8, random.below(9) as u8, 0));
    let t = t.unwrap();
    let floor = t.cells().iter().map(|cell| cell[1]).max().unwrap() + random.below(2);
    t.cells().into_iter().for_each(|[x, y]| rows[y] &= !(1 << x));
    for row in &mut rows[floor..] {
        *row &= !((random.bits() | random.bits()) as u16 & 0b1_1111 << t.x() >> 1) & !(2 << t.x());
    }
    Board::from_rows(&rows[..(floor + 1 + random.below(3)).min(5)]).unwrap()
}

fn both(rules: Rules, board: Board, held: Piece, streak: Streak) -> (State, Fighter) {
    let state =
        State::new(rules, Seed(1)).unwrap().with_board(board).with_held(Some(held)).with_streak(streak);
    let (held, combo, back_to_back) = (state.held(), streak.combo.into(), streak.back_to_back);
    (state, Fighter { held, combo, back_to_back, ..Fighter::new(rules, board.rows()) })
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn the_search_finds_every_move_and_its_attack_on_every_backend(
        (rules, board) in prop_oneof![
            any::<u64>().prop_map(|seed| (Rules::GUIDELINE, t_socket(seed))),
            guideline().prop_flat_map(|rules| (Just(rules), board(rules.lock_rows()))),
        ],
        (piece, combo, back_to_back) in (0..7_usize, 0..14_u8, any::<bool>()),
    ) {
        let (piece, streak) = (Piece::ALL[piece], Streak::new(combo, back_to_back));
        let (state, fighter) = both(rules, board, Piece::T, streak);
        let moves = reference::moves_with_hold(rules, &fighter.grid, piece, fighter.held);
        let attack = |one: &reference::Move| match one.full_rows.is_empty() {
            true => 0,
            false => fighter.clone().place(piece, one.piece, one.cells).unwrap().0,
        };
        let mut expected: Vec<_> = moves.iter().map(|one| (one.cells, attack(one), attack(one))).collect();
        expected.sort_unstable();
        let counter = Attacker::new(&"objective attack\nattack 1".parse().unwrap()).unwrap();
        for backend in Backend::available() {
            let (mut counter, queue) = (counter.clone().backend(backend), [piece]);
            let turn = state.turn(&queue).unwrap();
            prop_assert_eq!(counter.plan(&turn).nodes as usize, expected.len());
            let firsts = Vec::from_iter(turn.placements().map(|first| counter.plan_from(&turn, first).moves[0])).into_iter();
            let mut found: Vec<_> = firsts.map(|one| (cells(one.placement), one.lock.attack, one.value as u32)).collect();
            found.sort_unstable();
            prop_assert_eq!(&found, &expected, "{}", backend);
        }
    }
}

#[test]
fn the_sockets_hold_every_kind_of_spin() {
    let mut kinds = std::collections::BTreeSet::new();
    for board in (0..2000).map(t_socket) {
        let (state, fighter) = both(Rules::GUIDELINE, board, Piece::T, Streak::NONE);
        for placement in Rules::GUIDELINE.placements(&board, Piece::T) {
            let lock = { state }.apply(Piece::T, placement).unwrap();
            if lock.lines > 0 {
                assert_eq!(
                    fighter.clone().place(Piece::T, Piece::T, cells(placement)).unwrap().0,
                    lock.attack
                );
                kinds.insert((lock.spin as u8, lock.lines));
            }
        }
    }
    assert!([(0, 1), (1, 1), (2, 1), (2, 2), (2, 3)].iter().all(|kind| kinds.contains(kind)), "{kinds:?}");
}

#[test]
fn whole_games_under_garbage_match_and_every_backend_plays_them_alike() {
    let (random, mut total) = (&mut Random::new(Seed::for_tests(), 0), 0);
    let attacker = |backend| Attacker::default().nodes(600).unwrap().backend(backend);
    let mut attackers: Vec<_> = Backend::available().into_iter().map(attacker).collect();
    for _ in 0..4 {
        let (mut state, mut fighter) = both(Rules::GUIDELINE, Board::default(), Piece::I, Streak::NONE);
        let mut queue = [(); 4].map(|()| Piece::ALL[random.below(7)]);
        for now in 0..100 {
            let rows = if random.below(6) == 0 { 1 + random.below(5) as u32 } else { 0 };
            state.receive(rows, now + 2);
            fighter.receive(rows, now + 2);
            let choices: Vec<_> = attackers.iter_mut().map(|one| one.choose(&state.turn(&queue)?)).collect();
            assert!(choices.iter().all(|choice| *choice == choices[0]));
            let Some(placement) = choices[0] else { break };
            let lock = state.apply(queue[0], placement).unwrap();
            let expected = fighter.place(queue[0], placement.piece(), cells(placement));
            assert_eq!(Some((lock.attack, lock.sent())), expected);
            assert!(fighter.rise(now, &state.rise(now)));
            assert_eq!((state.board().rows(), state.held()), (&fighter.grid.masks()[..], fighter.held));
            assert_eq!(state.waiting_garbage() as usize, fighter.waiting.len());
            total += lock.attack;
            queue.rotate_left(1);
            queue[3] = Piece::ALL[random.below(7)];
        }
    }
    assert!(total > 20);
}
