//! The learning curve, as CSV and as SVG.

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
    let ([csv_path, svg_path], mut table) = (paths(path), csv::Writer::from_writer(Vec::new()));
    let heading = ["steps", "samples", "seconds", measures.training, measures.score, "ci95_low", "ci95_high"];
    let rows = points.iter().map(|Point { steps, samples, seconds, training, grade }| {
        let [low, high] = grade.ci95().map(|ends| ends.map(|end| format!("{end:.2}"))).unwrap_or_default();
        let (seconds, training, score) =
            (format!("{seconds:.2}"), format!("{training:.6}"), format!("{:.2}", grade.score));
        [steps.to_string(), samples.to_string(), seconds, training, score, low, high]
    });
    for row in [heading.map(String::from)].into_iter().chain(rows) {
        table.write_record(row).expect("the rows have one length");
    }
    files::write(&csv_path, &table.into_inner().expect("it writes to memory"))?;
    let drawn = |&Point { seconds, grade, .. }: &Point| {
        let [low, high] = grade.ci95().unwrap_or([grade.score; 2]);
        (seconds, [low, grade.score, high])
    };
    let points: Vec<_> = points.iter().map(drawn).collect();
    files::write(&svg_path, plot::curve(&measures.score.replace('_', " "), &points)?.as_bytes())
}
