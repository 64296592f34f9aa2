//! What a comparison of speeds found.

use std::path::Path;

use quadrop_base::error::Result;
use quadrop_base::files;
use quadrop_formats::speed_plot::{self, Row};
use serde::Serialize;

use super::Timing;

/// The result of a [`SpeedComparison`](super::SpeedComparison). It serialises to the JSON of `quadrop bench` with
/// another side.
///
/// ```
/// use quadrop::{Backend, SpeedComparison, Workload};
///
/// let (best, greedy) = (Backend::default(), Workload::standard(Backend::default()).remove(0).pieces(16));
/// let report = SpeedComparison::backends(best, best).fail_under(1e6).run(&[greedy])?;
/// assert!(!report.passes());
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpeedReport {
    /// The other build's command, or the other back end.
    pub against: String,
    /// The gate, if there is one.
    pub fail_under: Option<f64>,
    /// One for each workload.
    pub results: Vec<SpeedRatio>,
}

/// How two sides compare on one workload.
///
/// ```
/// use quadrop::{Backend, SpeedComparison, Workload};
///
/// let (best, greedy) = (Backend::default(), Workload::standard(Backend::default()).remove(0).pieces(16));
/// let result = SpeedComparison::backends(best, best).rounds(8).run(&[greedy])?.results.remove(0);
/// assert!(result.ci95.is_some_and(|[low, high]| low <= result.ratio && result.ratio <= high));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpeedRatio {
    /// Our side. Its seconds are those of the short runs, scaled to the whole workload.
    #[serde(flatten)]
    pub ours: Timing,
    /// Our speed over theirs, in the median round.
    pub ratio: f64,
    /// The intervals of a report all hold together, 19 times in 20. `None` if a stop left too few rounds.
    pub ci95: Option<[f64; 2]>,
    /// Whether both sides made the same moves, over the whole workload.
    pub same_moves: bool,
    /// Whether the whole interval is under the gate.
    pub too_slow: bool,
    /// Each round is two runs of each side.
    pub rounds: usize,
    /// Says so if the sides had to play another model than the workload's.
    pub note: Option<String>,
    /// The other side.
    pub theirs: Timing,
}

impl SpeedReport {
    /// Whether no workload is too slow.
    pub fn passes(&self) -> bool {
        !self.results.iter().any(|result| result.too_slow)
    }

    /// Draws each ratio with its interval, and the gate, as SVG.
    pub fn save_plot(&self, path: impl AsRef<Path>) -> Result<()> {
        let row = |result: &SpeedRatio| {
            let [low, high] = result.ci95.unwrap_or([result.ratio; 2]);
            let model = result.note.as_ref().map(|_| format!(" ({})", result.ours.conditions.player.name));
            let moves = if result.same_moves { "" } else { ", other moves" };
            Row {
                name: format!("{}{}", result.ours.name, model.unwrap_or_default()),
                caption: format!("{:.2}×{moves}", result.ratio),
                figures: [low, result.ratio, high],
                is_bad: result.too_slow,
            }
        };
        let rows: Vec<_> = self.results.iter().map(row).collect();
        files::write(path.as_ref(), speed_plot::ratios(&self.against, &rows, self.fail_under)?.as_bytes())
    }
}
