//! What a front end draws of one player.

use quadrop_game::scene::Scene;
use quadrop_game::versus::Side;
use quadrop_game::{Outcome, Piece};
use serde::Serialize;

/// One player's board and figures, alone or in a match.
///
/// ```
/// use quadrop::live::{Scene, View};
///
/// let view = View::alone(&Scene::of(&"##......##".parse()?), &Default::default());
/// assert_eq!(view.cells, "XX......XX");
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct View {
    /// The board, as [`Scene::letters`] gives it.
    pub cells: String,
    /// The held piece.
    pub held: Option<Piece>,
    /// The pieces to come, if they are shown.
    pub queue: Vec<Piece>,
    /// The pieces placed.
    pub pieces: u64,
    /// The lines cleared.
    pub lines: u64,
    /// The rows of attack so far.
    pub attack: u64,
    /// The clears in a row.
    pub combo: u8,
    /// The hard clears in a row.
    pub back_to_back: u32,
    /// The rows of garbage that wait.
    pub waiting: u32,
}

impl View {
    /// A game alone, with no queue.
    pub fn alone(scene: &Scene, outcome: &Outcome) -> Self {
        let Outcome { held, pieces, lines, attack, streak, .. } = *outcome;
        let (cells, combo, back_to_back) = (scene.letters(), streak.combo, streak.back_to_back);
        Self { cells, held, pieces, lines, attack, combo, back_to_back, ..Self::default() }
    }

    pub(crate) fn of_side(side: &Side) -> Self {
        let (&Side { pieces, lines, attack, .. }, state) = (side, &side.state);
        let (cells, held, waiting) = (side.scene.letters(), state.held(), state.waiting_garbage());
        let (combo, back_to_back) = (state.streak().combo, state.streak().back_to_back);
        Self { cells, held, queue: Vec::new(), pieces, lines, attack, combo, back_to_back, waiting }
    }
}
