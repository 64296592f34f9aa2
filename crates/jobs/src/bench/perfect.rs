//! The `perfect` workload: four-line perfect clears from an empty board, each for the first 11 pieces of a game.

use quadrop_game::{Board, Dealer};
use quadrop_perfect::{Answer, Limits, Solver};
use quadrop_run::{Control, parallel};

use super::Cost;
use super::timing::{Run, signature};
use super::workload::SHARES;
use crate::Deal;

const LINES: usize = 4;
/// The pieces of each clear. Its queue has one more, for the hold.
const PIECES: u64 = 10;

/// Solves a queue for each ten `pieces`, or part of ten. Its evaluations are the solver's nodes.
pub(super) fn run(deal: &Deal, pieces: u64, control: &Control) -> Run {
    let share = |first: u64| {
        let (mut solver, mut nodes, mut checksum) = (Solver::new(deal.rules), 0, 0);
        for game in
            (first..pieces.div_ceil(PIECES)).step_by(SHARES as usize).take_while(|_| !control.is_stopped())
        {
            let queue: Vec<_> =
                Dealer::new(&deal.randomizer, deal.seed, game).take(PIECES as usize + 1).collect();
            if let Answer::Solved(moves) =
                solver.solve(&Board::default(), &queue, None, Some(LINES), &Limits::default())
            {
                checksum = signature(moves.iter().map(|placement| placement.order()).chain([checksum]));
            }
            nodes += solver.nodes();
        }
        (nodes, checksum)
    };
    let (shares, cost) = Cost::of(|| parallel::map(0..SHARES, share));
    let (nodes, checksums): (Vec<u64>, Vec<_>) = shares.into_iter().unzip();
    Run { pieces, evaluations: nodes.iter().sum(), signature: signature(checksums), cost }
}
