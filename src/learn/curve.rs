//! The learning curve, as CSV and as SVG.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use plotters::prelude::*;
use serde::{Deserialize, Serialize};

use super::grade::Grade;
use crate::error::{Result, invalid};
use crate::files;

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
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measures {
    pub training: &'static str,
    pub score: &'static str,
}

/// The CSV and the SVG that a `--curve` path stands for.
pub(super) fn paths(path: &Path) -> [PathBuf; 2] {
    let named = path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("csv") || end.eq_ignore_ascii_case("svg"));
    ["csv", "svg"].map(|extension| match path.extension() {
        Some(own) if own.eq_ignore_ascii_case(extension) => path.to_owned(),
        _ if named => path.with_extension(extension),
        _ => format!("{}.{extension}", path.display()).into(),
    })
}

pub(super) fn write(path: &Path, measures: Measures, points: &[Point]) -> Result<()> {
    let [csv_path, svg_path] = paths(path);
    let mut csv =
        format!("steps,samples,seconds,{},{},ci95_low,ci95_high\n", measures.training, measures.score);
    for Point { steps, samples, seconds, training, grade: Grade { score, low, high } } in points {
        _ = writeln!(csv, "{steps},{samples},{seconds:.2},{training:.6},{score:.2},{low:.2},{high:.2}");
    }
    files::write(&csv_path, csv.as_bytes())?;
    let svg = draw(&measures.score.replace('_', " "), points)
        .map_err(|error| invalid!("drawing the curve: {error}"))?;
    files::write(&svg_path, svg.as_bytes())
}

fn draw(score: &str, points: &[Point]) -> Result<String, Box<dyn std::error::Error>> {
    let scores = points.iter().map(|point| point.grade.score.max(1.0));
    let (least, most) = (scores.clone().fold(1e300, f64::min) / 2.0, scores.fold(1.0, f64::max) * 2.0);
    let at = |point: &Point, score: f64| (point.seconds, score.max(least).min(most));
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (720, 400)).into_drawing_area();
    area.fill(&WHITE)?;
    let end = points.last().map_or(1.0, |point| point.seconds.max(0.01));
    let mut chart = ChartBuilder::on(&area)
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(80)
        .build_cartesian_2d(0.0..end, (least.min(most / 4.0)..most).log_scale())?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 15))
        .y_label_formatter(&|&score| crate::text::rounded(score))
        .x_desc("seconds")
        .y_desc(format!("{score}, with 95% intervals"))
        .draw()?;
    let ink = RGBColor(31, 119, 180);
    let bar = |point: &Point| {
        PathElement::new([at(point, point.grade.low), at(point, point.grade.high)], ink.mix(0.4))
    };
    chart.draw_series(points.iter().map(bar))?;
    let line = points.iter().map(|point| at(point, point.grade.score));
    chart.draw_series(LineSeries::new(line, ink.filled().stroke_width(2)).point_size(2))?;
    area.present()?;
    drop((chart, area));
    Ok(svg)
}
