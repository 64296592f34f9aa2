//! Finds a perfect clear in the known pieces, for the beam to keep.
//!
//! The boards on the way to one often look poor, and a beam would drop them. Once it is seen to its end, it has to win
//! on its value like any other line.

use quadrop_game::{Placement, Rules, State, Turn};
use quadrop_perfect::{Answer, Limits, Solver};

/// The most that the solver may spend on a move. Clears of up to six lines take far less.
const NODES: u64 = 20_000;

#[derive(Clone, Debug, Default)]
pub(super) struct Escort(Option<(Rules, Solver)>);

impl Escort {
    /// The moves of a perfect clear, if it finds one. They start with `first` if that is given.
    pub(super) fn line(&mut self, turn: &Turn, first: Option<Placement>) -> Vec<Placement> {
        self.0.take_if(|(rules, _)| *rules != turn.rules);
        let solver = &mut self.0.get_or_insert_with(|| (turn.rules, Solver::new(turn.rules))).1;
        let mut state = State { board: *turn.board, held: turn.held() };
        first.map(|first| state.apply(turn.queue()[0], first));
        let (rest, limits) = (
            &turn.queue()[first.iter().len()..],
            Limits { nodes: NODES, empties_hold: false, ..Limits::default() },
        );
        match solver.solve(&state.board, rest, state.held, None, &limits) {
            Answer::Solved(moves) => first.into_iter().chain(moves).collect(),
            Answer::Impossible | Answer::GaveUp => Vec::new(),
        }
    }
}
