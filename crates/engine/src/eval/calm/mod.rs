//! The kernels of the calm search, which works on boards of at most ten rows.
//!
//! | File | Its job |
//! |---|---|
//! | `surface` | Weighs all 162 drops on one board, and keeps each piece's best two |
//! | `boards` | Makes sixteen drops at once, and finds the patterns of the boards that they leave |
//! | `narrow` | Scores those boards |

mod boards;
mod narrow;
mod surface;

use quadrop_game::{Columns, WIDTH};
use quadrop_model::CalmNet;
use quadrop_simd::Backend;

pub(crate) use self::boards::{Boards, Drops};
pub(crate) use self::surface::Shortlists;

/// The rows of a [`CalmNet`]'s tables that a board picks.
#[derive(Clone, Copy, Debug)]
pub struct CalmRows {
    /// For the drops whose left edge is in each column.
    pub surface: [[u16; 3]; WIDTH],
    pub narrow: [u16; CalmNet::PATTERNS],
}

impl CalmRows {
    /// The board has at most ten rows.
    pub fn of(backend: Backend, board: &Columns) -> Self {
        let mut boards = Boards::default();
        boards.start_with(backend, board);
        Self { surface: surface::rows(backend, &boards), narrow: narrow::rows(&boards) }
    }
}
