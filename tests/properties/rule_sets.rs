//! The rule sets that matches are tested under, each as the engine's table and as the reference's figures.

use quadrop_game::Rules;
use quadrop_game::table::{Table, TableText};
use quadrop_jobs::check::Plain;
use quadrop_reference::{self as reference, Figures, GUIDELINE, Piece};

struct Odd;

impl TableText for Odd {
    const NAME: &str = "odd";
    const TEXT: &str = include_str!("odd_rules.txt");
}

static ODD_TABLE: Table = Table::of::<Odd>();
pub const ODD: Rules = Rules::of(&ODD_TABLE);

const ODD_FIGURES: Figures = Figures {
    kick: |piece, from, to, number| {
        let kicks: &[_] = match (piece, to == (from + 1) % 4) {
            _ if to == (from + 2) % 4 => &[],
            (Piece::O, _) | (Piece::I, false) => &[[0, 0]],
            (Piece::I, true) => &[[0, 0], [0, -1], [2, 0], [-2, 0], [1, 2]],
            (_, true) => &[[0, 0], [1, 0], [0, -1], [-2, 0], [-1, 2]],
            (_, false) => &[[0, 0], [-1, -1], [2, -2]],
        };
        // The first try of SRS keeps the piece's box where it is.
        let (([x, y], _), [right, up]) = ((GUIDELINE.kick)(piece, from, to, 0)?, kicks.get(number)?);
        Some(([x + right, y + up], number == 2))
    },
    spawn_column: |piece| [1, 8, 2, 6, 7, 8, 3][piece as usize],
    spawn_rows: &[1, -2, 0],
    spin_corners: [4, 3],
    attack: |spin, lines| [[1, 3, 5, 9], [11, 12, 13, 0], [21, 22, 23, 0]][spin as usize][lines - 1],
    back_to_back: 3,
    combo: |before| match before {
        0 | 16 => 1,
        2 => 2,
        3 => 7,
        15 => 6,
        17.. => 3,
        _ => 0,
    },
    perfect_clear: 17,
    spawn_frames: 5,
    key_frames: 3,
    clear_frames: |lines, is_perfect| if is_perfect { 7 } else { 10 * lines as u64 },
    garbage_frames: 11,
    frames_a_second: 50.0,
    is_tetrio: false,
};

pub fn plain(rules: Rules) -> reference::Rules {
    let plain = rules.plain();
    reference::Rules {
        figures: if rules.name() == Odd::NAME { &ODD_FIGURES } else { plain.figures },
        ..plain
    }
}

/// The odd table's kernels are compiled with the tests, unoptimised, and then need more stack than a test has.
pub fn with_deep_stack<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, work).unwrap();
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
