//! The narrow network: twelve rows of a table are added, and the units that end above zero are summed.

use quadrop_model::{CalmNet, CalmSteps};
use quadrop_simd::*;

use super::Boards;

const SIGNS: [i16; LANES] = [1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1, -1];

impl Boards {
    /// A danger is kept within this, which is 20. A board that does not fit in ten rows has it.
    pub const MOST_DANGER: i32 = 20 * CalmNet::ONE as i32;

    /// Writes the dangers of the first boards, four at a time.
    #[inline(never)]
    pub fn dangers(&self, backend: Backend, net: &CalmNet, dangers: &mut [[i32; 4]]) {
        let tables = net.steps();
        with_simd!(backend, simd => for (group, dangers) in (0..LANES / 4).zip(dangers) {
            let mut terms = [i32x4::splat(simd, 0); 4];
            for i in 0..4 {
                terms[i] = apart!(simd, self.terms(simd, tables, 4 * group + i));
            }
            let sums = fold(fold(terms[0], terms[1]), fold(terms[2], terms[3]));
            let overflows = &self.overflows.as_chunks::<4>().0[group];
            let least = i32x4::load_array(simd, overflows.map(i32::from)) & (2 * Self::MOST_DANGER);
            sums.max(least - Self::MOST_DANGER).min(Self::MOST_DANGER).store_array(dangers);
        })
    }

    /// Four numbers that add up to one board's danger.
    #[inline(always)]
    fn terms<S: Simd>(&self, simd: S, tables: CalmSteps, lane: usize) -> i32x4<S> {
        let mut sums = [Words::splat(simd, 0); 2];
        for pattern in 0..CalmNet::PATTERNS {
            let row = tables.narrow(CalmNet::first_row(pattern), self.patterns[pattern][lane]);
            sums[pattern % 2] += Words::load_array_ref(simd, row);
        }
        let units = (sums[0] + sums[1]).max(0);
        let (low, high) = units.pairwise_dot_product(Words::load_array(simd, SIGNS)).split();
        low + high
    }
}

/// The sums of neighbouring lanes, first of `a` and then of `b`.
#[inline(always)]
fn fold<S: Simd>(a: i32x4<S>, b: i32x4<S>) -> i32x4<S> {
    a.unzip_low(b) + a.unzip_high(b)
}

/// The rows that the first board picks.
pub(super) fn rows(boards: &Boards) -> [u16; CalmNet::PATTERNS] {
    std::array::from_fn(|i| CalmNet::first_row(i) as u16 + boards.patterns[i][0] / CalmNet::ROW_STEPS)
}
