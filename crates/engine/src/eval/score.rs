//! The evaluator that plays for score: nine columns of stack, and a well on the right that waits for an I.

use quadrop_base::error::{Result, check_range};
use quadrop_game::{Clear, Columns, Placement, WIDTH};
use quadrop_model::{Model, Objective, ScoreTerm as Term};
use quadrop_simd::{Backend, with_simd};

use super::{Afterstates, Evaluate};

const TERMS: usize = Term::NAMES.len();
const WELL: usize = WIDTH - 1;

/// Builds for tetrises. A board's value is its promise of points, less a price on its risk.
///
/// ```
/// use quadrop::{Bot, Game, Limit, Lookahead, Rules, ScoreEvaluator, Seed};
///
/// let mut bot = Bot::new(ScoreEvaluator::default().safety(20.0)?).lookahead(Lookahead::TWO_PIECE);
/// let outcome = Game::new(Rules::classic(20)?, Seed(1)).play(&mut bot, Limit::pieces(500));
/// assert!(outcome.score > 250 * outcome.lines);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ScoreEvaluator {
    weights: [f64; TERMS],
    #[doc(hidden)]
    pub safety: f64,
    backend: Backend,
}

impl ScoreEvaluator {
    /// With a model for score, and a safety of 10.
    pub fn new(model: &Model) -> Result<Self> {
        let weights =
            model.terms_for(Objective::Score)?.weights[..].try_into().expect("each term has a weight");
        Ok(Self { weights, safety: 10.0, backend: Backend::default() })
    }

    /// The price on risk, up to a million. More gives longer games, and fewer points a line.
    pub fn safety(self, safety: f64) -> Result<Self> {
        check_range("safety", safety, 0.0..=1e6)?;
        Ok(Self { safety, ..self })
    }

    /// The instruction set. It never changes a value.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    #[inline(always)]
    fn sum<const N: usize>(&self, counts: [(Term, i32); N]) -> f64 {
        counts.iter().fold(0.0, |sum, &(term, count)| sum + self.weights[term as usize] * f64::from(count))
    }

    #[inline(always)]
    fn value(&self, board: &Columns, rows: i32) -> f64 {
        let heights: [i32; WIDTH] = std::array::from_fn(|x| board.height(x) as i32);
        let (mut holes, mut hole_rows, mut cover_rows, mut across, mut up) = (0, 0, 0, 0, 0);
        for (x, &column) in board.0[..WELL].iter().enumerate() {
            let own = (column | column.wrapping_neg()) & !column;
            (holes, hole_rows) = (holes + own.count_ones() as i32, hole_rows | own);
            cover_rows |= column & u32::MAX.unbounded_shr(own.leading_zeros());
            across += (column ^ if x == 0 { u32::MAX } else { board.0[x - 1] }).count_ones() as i32;
            up += (own & column << 1).count_ones() as i32;
        }
        // The empty rows have one each, at the left wall.
        across -= 32;
        // The lid is what must clear before the highest holes open.
        let highest = hole_rows & hole_rows.wrapping_neg();
        let lids = board.0[..WELL].iter().map(|&column| if highest & !column == 0 { 0 } else { column });
        let lid = lids.fold(0, |lid, column| lid | column);
        let gaps = |rows: u32| board.0.iter().map(|column| (rows & !column).count_ones() as i32).sum();
        let lid_gaps = gaps(lid & highest.wrapping_sub(1));
        let (stack, cover_rows) = (&heights[..WELL], cover_rows.count_ones() as i32);
        let full = board.0[..WELL].iter().fold(u32::MAX, |full, column| full & column);
        // A covered well is a passing state, which skims lines from the top. Its depth is no fault.
        let floor = board.0[WELL].leading_ones();
        let well_cover = board.0[WELL] & u32::MAX.unbounded_shr(floor);
        let well_cover_gaps = gaps(well_cover);
        let ready_from = |row: u32| full.unbounded_shl(row).leading_ones().min(4) as i32;
        let (ready_rows, ready) = (ready_from(floor), ready_from(heights[WELL] as u32) / 4);

        let [mut bumpiness, mut cliffs, mut pits, mut deep_pits, mut pit_depth] = [0; 5];
        // Bit 2 + n says that some column is n higher than the one to its left.
        let mut steps = 0;
        for x in 0..WELL - 1 {
            let step = stack[x + 1] - stack[x];
            (bumpiness, cliffs) = (bumpiness + step.abs(), cliffs + (step.abs() - 2).max(0));
            steps |= 1 << (step.clamp(-2, 2) + 2);
            let depth = if x == 0 { step } else { step.min(stack[x - 1] - stack[x]) };
            pits += i32::from(depth >= 2);
            (deep_pits, pit_depth) = (deep_pits + i32::from(depth >= 3), pit_depth + (depth - 3).max(0));
        }
        let lacks = |step: i32| i32::from(steps >> (step + 2) & 1 == 0);
        let (total, top) = (stack.iter().sum(), board.top() as i32);
        let promise = self.sum([
            (Term::Holes, holes),
            (Term::HoleRows, hole_rows.count_ones() as i32),
            (Term::HoleRowGaps, gaps(hole_rows)),
            (Term::CoverRows, cover_rows),
            (Term::LidGaps, lid_gaps),
            (Term::RowTransitions, across),
            (Term::HoleRuns, up),
            (Term::WellCells, board.0[WELL].count_ones() as i32),
            (Term::WellCover, i32::from(well_cover != 0)),
            (Term::WellCoverGaps, well_cover_gaps),
            (Term::ReadyRows, ready_rows),
            (Term::Ready, ready),
            (Term::TotalHeight, total),
            (Term::Spread, top - stack.iter().fold(top, |lowest, &height| height.min(lowest))),
            (Term::Bumpiness, bumpiness),
            (Term::Cliffs, cliffs),
            (Term::Pits, pits),
            (Term::DeepPits, deep_pits),
            (Term::PitDepth, pit_depth),
            (Term::NoFlat, lacks(0)),
            (Term::NoStep, lacks(-1) + lacks(1)),
            (Term::Rim, (stack[WELL - 2] - stack[WELL - 1] - 1).max(0)),
        ]);
        let mean_headroom = f64::from(rows) - f64::from(total) / WELL as f64;
        let log_risk = self.weights[Term::RiskMeanHeadroom as usize] * mean_headroom
            + self.sum([
                (Term::Risk, 1),
                (Term::RiskHeadroom, rows - top),
                (Term::RiskHoleRows, hole_rows.count_ones() as i32),
                (Term::RiskHoleRuns, up),
                (Term::RiskLidGaps, lid_gaps),
                (Term::RiskWellCoverGaps, well_cover_gaps),
                (Term::RiskCoverRows, cover_rows),
                (Term::RiskTransitions, across),
                (Term::RiskDeepPits, deep_pits),
                (Term::RiskReady, ready),
            ]);
        // The cap keeps the worst board better than a lost game, at any safety.
        promise - self.safety * libm::exp(log_risk.min(18.0))
    }
}

/// With the built-in weights.
impl Default for ScoreEvaluator {
    fn default() -> Self {
        Self::new(&Model::builtin("score").expect("it is built in")).expect("these weights are for score")
    }
}

impl Evaluate for ScoreEvaluator {
    fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
        // No vector is used, but a back end brings the instructions that count bits.
        with_simd!(self.backend, _simd => {
            let before = Columns::of(batch.before);
            for (&placement, score) in batch.placements.iter().zip(scores) {
                let mut after = before;
                let clear = after.place(placement);
                *score = self.reward(placement, clear) + self.value(&after, batch.rules.height() as i32);
            }
        });
    }

    #[inline(always)]
    fn reward(&self, placement: Placement, clear: Clear) -> f64 {
        let terms = [Term::Single, Term::Double, Term::Triple, Term::Tetris];
        let size = clear.lines.checked_sub(1).map_or(0.0, |size| self.weights[terms[size as usize] as usize]);
        let landing = f64::from(placement.y) + 0.5 * f64::from(placement.shape().height - 1);
        size + self.weights[Term::LandingHeight as usize] * landing
    }
}

#[cfg(test)]
mod tests {
    use quadrop_game::Board;

    use super::*;

    #[test]
    fn each_term_counts_what_its_definition_says() {
        let rows = ".#......../.#.#....../.#.####..#/.#.#####../#########./####.####./#########./##.#######";
        let board: Board = rows.parse().unwrap();
        // The stack's heights are 4 8 4 7 6 6 6 5 4.
        let counts = "holes 2, hole_rows 2, cover_rows 5, well_cells 2, well_cover 1, well_cover_gaps 4, ready_rows 1, \
            ready 0, total_height 50, spread 4, bumpiness 14, cliffs 5, pits 2, deep_pits 2, pit_depth 1, no_flat 0, \
            no_step 1, rim 0, hole_row_gaps 3, lid_gaps 9, row_transitions 14, hole_runs 2";
        for (term, count) in counts.split(", ").filter_map(|pair| pair.split_once(' ')) {
            let strategy = format!("objective score\n{term} 1").parse().unwrap();
            let evaluator = ScoreEvaluator::new(&strategy).unwrap().safety(0.0).unwrap();
            assert_eq!(evaluator.value(&Columns::of(&board), 20).to_string(), count, "{term}");
        }
    }
}
