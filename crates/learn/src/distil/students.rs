//! The surface tables and the narrow network in floats, which learn a board at a time.

use quadrop_base::Random;
use quadrop_base::error::{Result, ensure};
use quadrop_engine::eval::{CalmRows, MOST_DROPS};
use quadrop_game::{Piece, Placement};
use quadrop_model::CalmNet;
use quadrop_simd::Backend;
use quadrop_training::DIVERGED;
use quadrop_training::checkpoint::packed;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Lesson;

const SLOTS: usize = 32;
const UNITS: usize = 16;
/// The tables learn to prefer a drop e times over one that has this much more danger.
const SHARPNESS: f32 = 0.15;
/// The costs in one unit of that preference. Every cost starts in the middle of its range.
const COSTS_PER_UNIT: f32 = 6.0;
const MOST_COST: f32 = CalmNet::MOST_COST as f32 / 2.0 / COSTS_PER_UNIT;
const MOST_ENTRY: f32 = CalmNet::MOST_ENTRY as f32 / CalmNet::ONE as f32;
/// The tables learn nothing from a piece whose best drop has more danger than this, nor the network from such a board.
const MOST_DANGER: [f32; 2] = [7.0, 16.0];
/// The narrow network learns from this many of the tables' best drops, which are what a search shows it.
const SHOWN: usize = 2;
/// Past this size, an error of the narrow network pulls no harder.
const MOST_ERROR: f32 = 0.3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Students {
    #[serde(with = "packed")]
    surface: Vec<f32>,
    #[serde(with = "packed")]
    narrow: Vec<f32>,
    /// For each row of the narrow network, the sum of its squared errors. A rare row takes longer steps.
    #[serde(with = "packed")]
    errors: Vec<f32>,
}

impl Students {
    pub(super) fn new(random: &mut Random) -> Self {
        Self {
            surface: vec![0.0; CalmNet::SURFACE_ROWS * SLOTS],
            narrow: (0..CalmNet::NARROW_ROWS * UNITS)
                .map(|_| (0.02 * (random.unit() - 0.4)) as f32)
                .collect(),
            errors: vec![0.0; CalmNet::NARROW_ROWS],
        }
    }

    /// Refuses tables from a damaged checkpoint, and those that have blown up.
    pub(super) fn check(&self) -> Result<()> {
        let sizes = [CalmNet::SURFACE_ROWS * SLOTS, CalmNet::NARROW_ROWS * UNITS, CalmNet::NARROW_ROWS];
        ensure!(
            sizes == [&self.surface, &self.narrow, &self.errors].map(Vec::len),
            "the tables have the wrong size"
        );
        let is_finite =
            self.surface.iter().chain(&self.narrow).fold(true, |is_finite, x| is_finite & x.is_finite());
        ensure!(is_finite, "{DIVERGED}: a table holds a number that is not finite");
        Ok(())
    }

    pub(super) fn rounded(&self) -> Result<CalmNet> {
        self.check()?;
        let surface: Vec<_> =
            self.surface.iter().map(|cost| ((cost + MOST_COST) * COSTS_PER_UNIT).round() as u8).collect();
        let narrow: Vec<_> =
            self.narrow.iter().map(|entry| (entry * CalmNet::ONE as f32).round() as i16).collect();
        CalmNet::new(surface.as_chunks().0, narrow.as_chunks().0)
    }

    /// Takes a step on each piece's drops, and returns the narrow network's mean error.
    pub(super) fn learn(&mut self, lesson: &Lesson, backend: Backend, rate: f32) -> f32 {
        if let Some((placement, danger)) = lesson.stray.filter(|drop| drop.1 < MOST_DANGER[1]) {
            self.teach_narrow(&after(lesson, placement, backend), danger, rate);
        }
        let (mut errors, mut count) = (0.0, 0);
        for drops in &lesson.drops {
            let costs = self.costs(lesson, drops);
            for (placement, danger) in shortlist(drops, &costs).filter(|drop| drop.1 < MOST_DANGER[1]) {
                errors += self.teach_narrow(&after(lesson, placement, backend), danger, rate).abs();
                count += 1;
            }
            let dangers = drops.iter().map(|drop| drop.1 / SHARPNESS).collect::<Numbers>();
            if dangers.iter().any(|danger| danger * SHARPNESS < MOST_DANGER[0]) {
                for (&(placement, _), (own, wanted)) in drops.iter().zip(odds(&costs).zip(odds(&dangers))) {
                    for entry in entries(lesson, placement) {
                        self.surface[entry] =
                            (self.surface[entry] + rate * (own - wanted)).clamp(-MOST_COST, MOST_COST);
                    }
                }
            }
        }
        errors / count.max(1) as f32
    }

    /// Whether they choose a drop that is the teacher's best.
    pub(super) fn agrees(&self, lesson: &Lesson, piece: Piece, backend: Backend) -> bool {
        let drops = &lesson.drops[piece as usize];
        let judged = |(placement, danger)| (total(self.units(&after(lesson, placement, backend))), danger);
        let choice =
            shortlist(drops, &self.costs(lesson, drops)).map(judged).min_by(|a, b| a.0.total_cmp(&b.0));
        choice.is_none_or(|choice| drops.iter().all(|drop| choice.1 <= drop.1))
    }

    fn costs(&self, lesson: &Lesson, drops: &[(Placement, f32)]) -> Numbers {
        drops
            .iter()
            .map(|drop| entries(lesson, drop.0).map(|entry| self.surface[entry]).iter().sum())
            .collect()
    }

    fn units(&self, rows: &CalmRows) -> [f32; UNITS] {
        let mut units = [0.0; UNITS];
        for row in rows.narrow {
            let row = &self.narrow.as_chunks::<UNITS>().0[usize::from(row)];
            (0..UNITS).for_each(|unit| units[unit] += row[unit]);
        }
        units
    }

    fn teach_narrow(&mut self, rows: &CalmRows, danger: f32, rate: f32) -> f32 {
        let units = self.units(rows);
        let error = total(units) - danger;
        let pull = error.clamp(-MOST_ERROR, MOST_ERROR);
        let slopes: [f32; UNITS] =
            std::array::from_fn(|unit| if units[unit] > 0.0 { pull * sign(unit) } else { 0.0 });
        for row in rows.narrow.map(usize::from) {
            self.errors[row] += pull * pull;
            let step = rate * (0.02 + 0.6 / (1.0 + 3.0 * self.errors[row]).sqrt());
            let row = &mut self.narrow.as_chunks_mut::<UNITS>().0[row];
            (0..UNITS).for_each(|unit| {
                row[unit] = (row[unit] - step * slopes[unit]).clamp(-MOST_ENTRY, MOST_ENTRY)
            });
        }
        error
    }
}

/// A number for each of a piece's drops.
type Numbers = SmallVec<[f32; MOST_DROPS]>;

fn sign(unit: usize) -> f32 {
    if unit < UNITS / 2 { 1.0 } else { -1.0 }
}

fn total(units: [f32; UNITS]) -> f32 {
    (0..UNITS).map(|unit| sign(unit) * units[unit].max(0.0)).sum()
}

/// Where a drop's three costs lie.
fn entries(lesson: &Lesson, placement: Placement) -> [usize; 3] {
    let slot = CalmNet::slot(placement.piece() as usize, placement.rotation());
    lesson.rows.surface[placement.x()].map(|row| usize::from(row) * SLOTS + slot)
}

fn after(lesson: &Lesson, placement: Placement, backend: Backend) -> CalmRows {
    let mut board = lesson.board;
    board.place(placement);
    CalmRows::of(backend, &board)
}

/// The drops that cost least.
fn shortlist(drops: &[(Placement, f32)], costs: &Numbers) -> impl Iterator<Item = (Placement, f32)> {
    let mut costs = costs.clone();
    let cheapest = move |_| {
        let best =
            (0..costs.len()).reduce(|best, other| if costs[other] < costs[best] { other } else { best })?;
        costs[best] = f32::MAX;
        Some(drops[best])
    };
    (0..SHOWN.min(drops.len())).filter_map(cheapest)
}

/// The chance of each drop, if one that costs 1 more is e times less likely.
fn odds(costs: &Numbers) -> impl Iterator<Item = f32> {
    let least = costs.iter().copied().fold(f32::MAX, f32::min);
    let weights: Numbers =
        costs.iter().map(|cost| if cost - least < 12.0 { libm::expf(least - cost) } else { 0.0 }).collect();
    let sum: f32 = weights.iter().sum();
    weights.into_iter().map(move |weight| weight / sum)
}
