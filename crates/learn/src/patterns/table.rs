//! The pattern table while it trains. It is cut into strips of sixteen units, which learn side by side.

use quadrop_base::Random;
use quadrop_model::Family;
use quadrop_simd::*;
use quadrop_training::checkpoint::packed;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::parts::PARTS;

/// How much of RMSprop's mean square is kept each time that a part is seen.
const SQUARE_DECAY: f32 = 0.99;

/// Sixteen units of one row.
pub(super) type Units = Aligned<[f32; LANES]>;
pub(super) const ZEROS: Units = Aligned([0.0; LANES]);

/// Sixteen units of every part.
#[derive(Clone)]
pub(super) struct Strip(pub Vec<Units>);

/// The patterns of a batch of boards, each listed once, so that the work on a common one is done once.
pub(super) struct BatchPatterns {
    /// For each board, the places of its patterns in `patterns`.
    boards: Vec<[u16; Family::ON_A_BOARD]>,
    /// For each pattern, the places of its parts in `parts`.
    patterns: Vec<[u16; 4]>,
    parts: Vec<u16>,
}

impl BatchPatterns {
    pub(super) fn new(mut boards: Vec<[u16; Family::ON_A_BOARD]>) -> Self {
        let patterns = renumber(boards.as_flattened_mut());
        let mut patterns: Vec<_> =
            patterns.into_iter().map(|pattern| PARTS.of[usize::from(pattern)]).collect();
        let parts = renumber(patterns.as_flattened_mut());
        Self { boards, patterns, parts }
    }
}

/// Returns the distinct numbers in rising order, and replaces each number with its place among them.
fn renumber(numbers: &mut [u16]) -> Vec<u16> {
    let (mut places, mut distinct, mut count) = (vec![0; PARTS.count], vec![0; PARTS.count], 0);
    numbers.iter().for_each(|&number| places[usize::from(number)] = 1);
    for (number, place) in places.iter_mut().enumerate() {
        distinct[usize::from(count)] = number as u16;
        count += std::mem::replace(place, count);
    }
    numbers.iter_mut().for_each(|number| *number = places[usize::from(*number)]);
    distinct.truncate(count.into());
    distinct
}

#[inline(always)]
fn load<S: Simd>(simd: S, rows: &[Units], row: u16) -> f32x16<S> {
    f32x16::load_array_ref(simd, &rows[usize::from(row)].0)
}

/// The sum of the chosen rows.
#[inline(always)]
fn gather<S: Simd>(simd: S, rows: &[Units], chosen: &[u16]) -> Units {
    let mut sums = [f32x16::splat(simd, 0.0); 2];
    for &[first, second] in chosen.as_chunks().0 {
        sums = [sums[0] + load(simd, rows, first), sums[1] + load(simd, rows, second)];
    }
    Aligned((sums[0] + sums[1]).to_array())
}

/// Adds each of `terms` to its chosen rows, among `count`.
#[inline(always)]
fn scatter<S: Simd, const N: usize>(
    simd: S,
    terms: &[Units],
    chosen: &[[u16; N]],
    count: usize,
) -> Vec<Units> {
    let mut rows = vec![ZEROS; count];
    for (term, chosen) in terms.iter().zip(chosen) {
        let term = f32x16::load_array_ref(simd, &term.0);
        for &row in chosen {
            (load(simd, &rows, row) + term).store_array(&mut rows[usize::from(row)].0);
        }
    }
    rows
}

impl Strip {
    pub(super) fn zeros() -> Self {
        Self(vec![ZEROS; PARTS.count])
    }

    /// Only the most widely shared parts start at random. They lean upward, so that no unit starts dead.
    pub(super) fn random(random: &mut Random) -> Self {
        let mut strip = Self::zeros();
        for parts in &PARTS.of {
            let part = &mut strip.0[usize::from(parts[3])].0;
            if *part == ZEROS.0 {
                part.fill_with(|| (0.005 + 0.03 * random.normal()) as f32);
            }
        }
        strip
    }

    /// Each pattern's row.
    pub(super) fn folded(&self, backend: Backend) -> Vec<Units> {
        let mut rows = vec![ZEROS; Family::PATTERNS];
        with_simd!(backend, simd => for (row, parts) in rows.iter_mut().zip(&PARTS.of) {
            *row = gather(simd, &self.0, parts);
        });
        rows
    }

    /// Each board's sum.
    pub(super) fn forward(&self, backend: Backend, batch: &BatchPatterns) -> Vec<Units> {
        let (mut rows, mut sums) = (vec![ZEROS; batch.patterns.len()], vec![ZEROS; batch.boards.len()]);
        with_simd!(backend, simd => {
            for (row, places) in rows.iter_mut().zip(&batch.patterns) {
                *row = gather(simd, &self.0, &places.map(|place| batch.parts[usize::from(place)]));
            }
            for (sum, patterns) in sums.iter_mut().zip(&batch.boards) {
                *sum = gather(simd, &rows, patterns);
            }
        });
        sums
    }

    /// Takes an RMSprop step in each part that the batch holds, from the loss's slope at each board's sum.
    pub(super) fn descend(
        &mut self,
        backend: Backend,
        squares: &mut Self,
        batch: &BatchPatterns,
        slopes: &[Units],
        rate: f32,
    ) {
        with_simd!(backend, simd => {
            let by_pattern = scatter(simd, slopes, &batch.boards, batch.patterns.len());
            let by_part = scatter(simd, &by_pattern, &batch.patterns, batch.parts.len());
            for (slope, &part) in by_part.iter().zip(&batch.parts) {
                let slope = f32x16::load_array_ref(simd, &slope.0);
                // The small term keeps a dead unit out of the slow subnormal range.
                let square = load(simd, &squares.0, part) * SQUARE_DECAY + slope * slope * (1.0 - SQUARE_DECAY) + 1e-30;
                square.store_array(&mut squares.0[usize::from(part)].0);
                (load(simd, &self.0, part) - slope * rate / (square.sqrt() + 1e-4)).store_array(&mut self.0[usize::from(part)].0);
            }
        })
    }

    /// Moves this `share` of the way to `other`.
    pub(super) fn approach(&mut self, other: &Self, share: f32) {
        for (row, other) in self.0.iter_mut().zip(&other.0) {
            row.0.iter_mut().zip(other.0).for_each(|(unit, other)| *unit += share * (other - *unit));
        }
    }
}

/// The parts of a strip that are not all zero. Many patterns are never seen.
#[derive(Default, Serialize, Deserialize)]
struct SparseStrip {
    #[serde(with = "packed")]
    parts: Vec<u32>,
    /// Sixteen for each part.
    #[serde(with = "packed")]
    units: Vec<f32>,
}

impl Serialize for Strip {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut sparse = SparseStrip::default();
        for (part, row) in (0..).zip(&self.0).filter(|(_, row)| row.0 != ZEROS.0) {
            sparse.parts.push(part);
            sparse.units.extend(row.0);
        }
        sparse.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Strip {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (SparseStrip { parts, units }, mut strip) =
            (SparseStrip::deserialize(deserializer)?, Self::zeros());
        if units.len() != LANES * parts.len() {
            return Err(de::Error::custom("the parts and their units differ in number"));
        }
        for (part, &row) in parts.into_iter().zip(units.as_chunks().0) {
            strip.0.get_mut(part as usize).ok_or_else(|| de::Error::custom("there is no such part"))?.0 = row;
        }
        Ok(strip)
    }
}
