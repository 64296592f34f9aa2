//! Moves, spins, attack and the attacker's terms against the reference simulator, under three tables of rules.

use std::collections::{BTreeSet, HashMap};

use quadrop_base::{Random, Seed};
use quadrop_engine::attack::Attacker;
use quadrop_game::versus::State;
use quadrop_game::{Bag, Board, FULL_ROW, Key, Piece, Placement, Rules, Streak};
use quadrop_jobs::check::{Plain, fighter, generate, signed_cells as cells};
use quadrop_model::{AttackNet, AttackTerm, Model};
use quadrop_reference::{self as reference, Fighter, Terms};
use quadrop_simd::Backend;

use super::rule_sets::{ODD, plain, with_deep_stack};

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

/// Two towers, with a few cells in the well between them.
fn towers(random: &mut Random) -> Board {
    let mut rows = vec![0b11_1000_0111; 1 + random.below(21)];
    rows.iter_mut().take(3).for_each(|row| *row |= (random.below(15) as u16) << 3);
    rows.iter_mut()
        .rev()
        .take(random.below(6))
        .for_each(|row| *row &= (random.bits() | random.bits()) as u16);
    Board::from_rows(&rows).unwrap()
}

/// A slot that a T is kicked two rows down into, on either side, with some of its rows spoilt.
fn side_slot(random: &mut Random) -> Board {
    let (x, is_mirrored) = (random.below(8), random.below(2) == 0);
    let rows = [1, 3, 1, 7, 6]
        .map(|gap| FULL_ROW & !(gap << x) & !(u16::from(random.below(4) == 0) << random.below(10)));
    Board::from_rows(&rows.map(|row| if is_mirrored { row.reverse_bits() >> 6 } else { row })).unwrap()
}

/// The same position for the engine and for the reference, and a queue.
fn position(number: u64) -> (State, Fighter, [Piece; 3]) {
    let random = &mut Random::new(Seed::for_tests(), number);
    let full = [ODD, Rules::GUIDELINE, Rules::TETRIO][number as usize % 3];
    let short = full.lowered(random.below(17) as u8);
    let rules = [full, full, full, short, short.without_hold(), full.without_tucks()][random.below(6)];
    let board = match number % 8 {
        0 | 1 => t_socket(random.bits()),
        2 | 3 => towers(random),
        4 => side_slot(random),
        5 => Board::from_rows(&vec![FULL_ROW - 1; 3 + random.below(3)]).unwrap(),
        _ => generate::board(random, rules.lock_rows()),
    };
    let streak = Streak::new(
        [0, 1, random.below(24) as u8][random.below(3)],
        [0, random.below(9) as u32][random.below(2)],
    )
    .with_garbage_rows(random.below(board.rows().len() + 1) as u8);
    let held = if number % 8 == 5 { Piece::I } else { Piece::T };
    let mut state =
        State::new(rules, Seed(1)).unwrap().with_board(board).with_held(Some(held)).with_streak(streak);
    let mut fighter = Fighter { held: state.held().plain(), ..fighter(plain(rules), board.rows(), streak) };
    let waiting = [0, random.below(9) as u32][random.below(2)];
    state.receive(waiting, 0);
    fighter.receive(waiting, 0);
    (state, fighter, [(); 3].map(|()| Piece::ALL[random.below(7)]))
}

/// The same as a search takes it, which knows nothing of an opener's double cancelling.
fn searched(number: u64) -> (State, Fighter, [Piece; 3]) {
    let (state, fighter, queue) = position(number);
    (state, Fighter { pieces: 14, ..fighter }, queue)
}

/// The attacker counts in 512ths, so it rounds none of these.
struct Weights(HashMap<&'static str, f64>);

impl Weights {
    /// Two in three settle which style is the better.
    fn random(random: &mut Random) -> Self {
        let mut weights: HashMap<_, _> =
            AttackTerm::NAMES.iter().map(|&name| (name, (random.below(16) as f64 - 7.5) / 256.0)).collect();
        weights.insert("wide", [-100.0, 0.5, 100.0][random.below(3)]);
        Self(weights)
    }

    fn attacker(&self, backend: Backend) -> Attacker {
        let lines: String = self.0.iter().map(|(name, weight)| format!("\n{name} {weight}")).collect();
        Attacker::new(&format!("objective attack{lines}").parse().unwrap())
            .unwrap()
            .nodes(500)
            .unwrap()
            .backend(backend)
    }

    /// The value of a move and its position in the better style, the move's part of that, and the terms that made it.
    fn best(&self, styles: [[Terms; 2]; 2]) -> (f64, f64, Terms) {
        let sum =
            |terms: &Terms| terms.iter().map(|&(name, count)| self.0[name] * f64::from(count)).sum::<f64>();
        let [stack, wide] =
            styles.map(|[made, left]| (sum(&made) + sum(&left), sum(&made), [made, left].concat()));
        if stack > wide { stack } else { wide }
    }
}

#[test]
fn every_backend_finds_every_move_and_counts_every_attack_term() {
    with_deep_stack(|| {
        let mut counted = BTreeSet::new();
        for number in 0..400 {
            let ((state, fighter, [piece, ..]), weights) =
                (searched(number), Weights::random(&mut Random::new(Seed(number), 0)));
            let value = |step: &reference::Move| {
                let styles = reference::appraise(&mut fighter.clone(), piece.plain(), step.piece, step.cells);
                let (value, _, terms) = weights.best(styles.unwrap());
                counted.extend(terms.iter().filter(|term| term.1 != 0).map(|term| term.0));
                (step.cells, value)
            };
            let moves =
                reference::moves_with_hold(fighter.move_rules(), &fighter.grid, piece.plain(), fighter.held);
            let (expected, queue): (HashMap<_, _>, _) = (moves.iter().map(value).collect(), [piece]);
            for backend in Backend::available() {
                let (mut attacker, turn) = (weights.attacker(backend), state.turn(&queue).unwrap());
                let (plan, place) =
                    (attacker.plan(&turn), format!("position {number} on {backend}:\n{}", state.board()));
                assert_eq!(
                    (plan.nodes as usize, plan.moves.is_empty()),
                    (moves.len(), moves.is_empty()),
                    "{place}"
                );
                for first in &plan.moves {
                    assert_eq!(
                        Some(&first.value),
                        expected.get(&cells(first.placement)),
                        "{first:?} in {place}"
                    );
                }
            }
        }
        let unseen: Vec<_> = AttackTerm::NAMES.iter().filter(|name| !counted.contains(*name)).collect();
        assert!(unseen.is_empty(), "no position has {unseen:?}");
    });
}

#[test]
fn a_line_is_worth_all_its_moves_and_its_last_position() {
    with_deep_stack(|| {
        let mut lines = 0;
        for (number, (state, fighter, queue)) in
            (0..60).map(searched).enumerate().filter(|(_, p)| p.1.waiting.is_empty())
        {
            let weights = Weights::random(&mut Random::new(Seed(number as u64), 0));
            for backend in Backend::available() {
                let (mut attacker, mut fighter) = (weights.attacker(backend), fighter.clone());
                let (line, mut earned, mut value) =
                    (&attacker.plan(&state.turn(&queue).unwrap()).line, 0.0, None);
                for (current, step) in queue.iter().zip(line) {
                    let (piece, cells) = (step.placement.piece().plain(), cells(step.placement));
                    let (both, made, _) = weights
                        .best(reference::appraise(&mut fighter, current.plain(), piece, cells).unwrap());
                    (value, earned) = (Some(earned + both), earned + made);
                }
                assert_eq!(line.first().map(|first| first.value), value, "position {number} on {backend}");
                lines += usize::from(line.len() == 3);
            }
        }
        assert!(lines >= 10);
    });
}

/// A table of noise, in which every pattern shows.
fn noisy_network() -> Model {
    let random = &mut Random::new(Seed::for_tests(), 0);
    let row = |number| [(); _].map(|()| if number == 0 { 0 } else { random.below(601) as i16 - 300 });
    let net = AttackNet::new("guideline", 7, (0..AttackNet::ROWS).map(row)).unwrap();
    Model::new("noise", "", quadrop_model::Weights::Attack(vec![net]))
}

#[test]
fn every_backend_gives_each_move_and_each_line_the_references_value_by_the_network() {
    with_deep_stack(|| {
        let (model, mut compared) = (noisy_network(), [0, 0]);
        for number in 0..240 {
            let (state, fighter, queue) = searched(number);
            let bag =
                [Bag::ENDLESS, Bag::holding(&Piece::ALL[number as usize % 7..])][number as usize / 8 % 2];
            let (queue, rest) = (&queue[..[1, 3][number as usize / 16 % 2]], queue.map(Piece::plain));
            for backend in Backend::available() {
                let mut attacker = Attacker::new(&model).unwrap().nodes(500).unwrap().backend(backend);
                let plan = attacker.plan(&state.turn_with(queue, bag).unwrap());
                let lines = match queue.len() {
                    1 => Vec::from_iter(plan.moves.chunks(1)),
                    _ => Vec::from_iter(
                        [&plan.line[..]]
                            .into_iter()
                            .filter(|line| !line.is_empty() && fighter.waiting.is_empty()),
                    ),
                };
                for line in lines {
                    let (mut fighter, mut earned, mut position) = (fighter.clone(), 0, 0);
                    for (ply, step) in line.iter().enumerate() {
                        let sight = (rest[ply], &rest[ply + 1..queue.len()], &bag.plain());
                        let made = (step.placement.piece().plain(), cells(step.placement));
                        let [own, left] =
                            reference::value_for_attack(&model.attack_nets()[0], &mut fighter, sight, made)
                                .unwrap();
                        (earned, position) = (earned + own, left);
                    }
                    assert_eq!(
                        512.0 * line[0].value,
                        f64::from(earned + position),
                        "position {number} on {backend}"
                    );
                    compared[usize::from(line.len() == 3)] += 1;
                }
            }
        }
        assert!(compared[0] > 2000 && compared[1] > 20, "{compared:?}");
    });
}

#[test]
fn every_clear_has_the_references_spin_and_attack_and_the_fewest_keys_that_make_it() {
    let mut kinds = BTreeSet::new();
    for (state, fighter, [current, ..]) in (0..1500).map(position) {
        let queue = [current];
        let turn = state.turn(&queue).unwrap();
        for placement in turn.placements().filter(|&placement| { *state.board() }.place(placement) > 0) {
            let (lock, piece, cells) =
                ({ state }.apply(current, placement).unwrap(), placement.piece().plain(), cells(placement));
            let theirs = fighter.clone().place(current.plain(), piece, cells).unwrap();
            assert_eq!(
                (lock.spin as u8, lock.attack, lock.sent_attacks().collect()),
                (theirs.spin as u8, theirs.attack, theirs.sent)
            );
            kinds.insert((turn.rules().name(), lock.spin as u8));

            let keys = turn.keys(placement).unwrap();
            let steering = keys.strip_prefix(&[Key::Hold]).unwrap_or(&keys).plain().unwrap();
            assert_eq!(
                reference::press_keys(fighter.move_rules(), &fighter.grid, piece, &steering),
                Some(cells)
            );
            assert_eq!(Some(steering.len() as u64), fighter.presses(piece, cells, theirs.spin));
        }
    }
    assert_eq!(kinds.len(), 9, "{kinds:?}");
}

#[test]
fn the_keys_of_a_t_that_could_also_be_dropped_into_its_spin_end_with_a_turn() {
    let board = Board::from_rows(&[FULL_ROW - 1]).unwrap();
    let (rules, placement) = (Rules::GUIDELINE, Placement::checked(Piece::T, 1, 0, 0).unwrap());
    let state = State::new(rules, Seed(1)).unwrap().with_board(board);
    let keys = state.turn(&[Piece::T]).unwrap().keys(placement).unwrap();
    assert!(matches!(keys[..], [.., Key::Cw | Key::Ccw, Key::Drop]), "{keys:?}");
    assert_eq!(
        [state.keys(Piece::T, placement), rules.keys(&board, placement)],
        [Some(keys.clone()), Some(keys)]
    );
}
