//! What a pattern's row is made of while it trains.
//!
//! A rare pattern would learn too slowly alone. So its row is the sum of four parts: one of its own, and
//! three that it shares with patterns like it. They are added up once, when a model is made.

use std::collections::HashMap;
use std::sync::LazyLock;

use quadrop_model::Family;

pub(super) struct Parts {
    /// The parts of each pattern: its own, which has the pattern's number, and then ever more widely shared ones.
    pub of: Vec<[u16; 4]>,
    pub count: usize,
}

pub(super) static PARTS: LazyLock<Parts> = LazyLock::new(|| {
    let (mut numbers, mut of) = (HashMap::new(), Vec::new());
    for family in Family::ALL {
        for pattern in family.rows() {
            let mut parts = [pattern as u16; 4];
            for (i, likeness) in likenesses(family, pattern).into_iter().enumerate() {
                let next = (Family::PATTERNS + numbers.len()) as u16;
                parts[i + 1] = *numbers.entry((family as u8, i, likeness)).or_insert(next);
            }
            of.push(parts);
        }
    }
    Parts { of, count: Family::PATTERNS + numbers.len() }
});

/// Three summaries of a pattern. Patterns that agree in one share a part.
fn likenesses(family: Family, pattern: usize) -> [[i32; 3]; 3] {
    let (mut digits, mut rest) = ([0; 4], pattern - family.rows().start);
    for (digit, range) in digits.iter_mut().zip(family.digits()).rev() {
        (*digit, rest) = ((rest % range) as i32, rest / range);
    }
    let count = |cells: i32| cells.count_ones() as i32;
    match (family, digits) {
        (Family::Column, [x, cells, ..]) => {
            let height = 10 - (cells | 1 << 10).trailing_zeros() as i32;
            let transitions = count(cells ^ (cells >> 1 | 1 << 9));
            [[cells, 0, 0], [x, height, 0], [height - count(cells), transitions, 0]]
        }
        (Family::Window, [x, left, middle, right]) => {
            let [left_step, right_step] = [left, right].map(|side| (side - middle).clamp(-4, 4));
            [[left, middle, right], [x, left_step, right_step], [left_step, right_step, 0]]
        }
        (Family::Row, [kind, cells, ..]) => {
            let transitions = count((cells << 1 | 1) ^ (cells | 1 << 10));
            [[cells, 0, 0], [kind, count(cells), 0], [kind, transitions, 0]]
        }
        (Family::Level, [y, kind, holes, open]) => [[kind, holes, open], [y, open, 0], [y, kind, 0]],
    }
}
