//! The learning curve, as CSV and as SVG.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use quadrop_base::error::Result;
use quadrop_base::files;
use quadrop_run::plot;
use serde::{Deserialize, Serialize};

use crate::grade::Grade;

/// Where a run stood at the end of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point {
    pub steps: u64,
    /// Boards, moves or pieces learned from so far.
    pub samples: u64,
    pub seconds: f64,
    /// The method's own measure of its last steps, such as their loss.
    pub training: f64,
    pub grade: Grade,
}

/// The names of a method's two measures, as CSV headings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measures {
    pub training: &'static str,
    pub score: &'static str,
}

/// The CSV and the SVG that a curve's path stands for.
pub(crate) fn paths(path: &Path) -> [PathBuf; 2] {
    let named = path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("csv") || end.eq_ignore_ascii_case("svg"));
    ["csv", "svg"].map(|extension| match path.extension() {
        Some(own) if own.eq_ignore_ascii_case(extension) => path.to_owned(),
        _ if named => path.with_extension(extension),
        _ => format!("{}.{extension}", path.display()).into(),
    })
}

pub(crate) fn write(path: &Path, measures: Measures, points: &[Point]) -> Result<()> {
    let [csv_path, svg_path] = paths(path);
    let mut csv =
        format!("steps,samples,seconds,{},{},ci95_low,ci95_high\n", measures.training, measures.score);
    for Point { steps, samples, seconds, training, grade: Grade { score, low, high } } in points {
        _ = writeln!(csv, "{steps},{samples},{seconds:.2},{training:.6},{score:.2},{low:.2},{high:.2}");
    }
    files::write(&csv_path, csv.as_bytes())?;
    let points: Vec<_> =
        points.iter().map(|p| (p.seconds, [p.grade.low, p.grade.score, p.grade.high])).collect();
    files::write(&svg_path, plot::curve(&measures.score.replace('_', " "), &points)?.as_bytes())
}
