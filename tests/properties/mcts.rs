//! MCTS against the exact search, on games so short that both can see every ending.
//!
//! Pieces fit only in a pit, which holds at most three, and no row can ever fill:
//!
//! ```text
//! ...####.##
//! ...###.###
//! ...##.####
//! #..#.#####
//! ```
//!
//! No piece has more moves there than MCTS keeps, or than the exact search's beam.

use quadrop_engine::eval::{Afterstates, Evaluate};
use quadrop_engine::search::Bot;
use quadrop_game::{Bag, Clear, Mix, Placement, Supply};

use super::*;

/// Large enough to show in a sum beside the cost of a loss, which every path ends with.
const POINT: f64 = 1e6;

/// Pays for each piece by how high it rests, and guesses badly at what a move is worth.
#[derive(Clone)]
struct Climber {
    /// Earns nothing. MCTS measures rewards from that of the first move, so then both searches add the same ones.
    first: Piece,
}

impl Evaluate for Climber {
    fn evaluate(&mut self, _: &Afterstates, scores: &mut [f64]) {
        (0..).zip(scores).for_each(|(place, score)| *score = -10.0 * POINT * f64::from(place));
    }

    fn reward(&self, placement: Placement, _: Clear) -> f64 {
        if placement.piece == self.first { 0.0 } else { POINT * (1 + placement.y()) as f64 }
    }
}

/// `floor` is the mask of the pit's bottom row.
fn pit(floor: u16) -> Board {
    let mut rows = [0, 1, 2, 3].map(|y| FULL_ROW & !0b111 & !(1 << (4 + y)));
    rows[0] |= floor;
    Board::from_rows(&rows).unwrap()
}

/// Returns how many of the positions the evaluator's own first choice gets wrong.
fn assert_converges(exact: Lookahead, bag: Bag) -> usize {
    let (rules, random) = (Rules::classic(4).unwrap(), &mut Random::new(Seed::for_tests(), 0));
    let mut misleading = 0;
    for (board, first) in (0..8).flat_map(|floor| Piece::ALL.map(|piece| (pit(floor), piece))) {
        let queue: Vec<_> =
            [first].into_iter().chain((0..exact.preview()).map(|_| Piece::ALL[random.below(7)])).collect();
        let bot = |lookahead| Bot::new(Climber { first }).lookahead(lookahead);
        let supply = Supply { bag, ..Supply::plain(&queue) };
        let columns = Columns::of(&board);
        let ranked =
            bot(exact).rank_as(exact, &quadrop::Turn::alone(rules, &board, &columns, supply)).unwrap();
        let is_best = |lookahead| {
            let choice = bot(lookahead).best(rules, &columns, supply);
            let mut best = ranked.iter().filter(|other| other.value > ranked[0].value - POINT / 1000.0);
            choice.map_or(ranked.is_empty(), |choice| best.any(|best| best.placement == choice.placement))
        };
        assert!(is_best(Lookahead::mcts(exact.preview(), 10_000).unwrap()), "{queue:?} on\n{board}");
        misleading += usize::from(!is_best(Lookahead::GREEDY));
    }
    misleading
}

#[test]
fn mcts_converges_to_the_exact_move_over_unknown_pieces() {
    let exact = Lookahead::new(0, 3, Beam::new(&[6]).unwrap()).unwrap();
    assert!(assert_converges(exact, Bag::ENDLESS) >= 10);
    assert!(assert_converges(exact, "sssssoi".parse::<Mix>().unwrap().bag()) > 0);
}

#[test]
fn mcts_converges_to_the_exact_move_over_known_pieces() {
    assert!(assert_converges(Lookahead::new(3, 0, Beam::FULL).unwrap(), Bag::ENDLESS) > 0);
}
