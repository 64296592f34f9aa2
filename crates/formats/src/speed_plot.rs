//! The benchmark's SVG charts.

use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use quadrop_base::error::Result;
use quadrop_run::plot::{Area, Drawn, FONT, INK, decades, frame, label, shortened, svg};

const ALARM: RGBColor = RGBColor(214, 39, 40);
const FAINT: RGBColor = RGBColor(120, 120, 120);
const WIDTH: u32 = 860;

/// A workload's line of a chart.
pub struct Row {
    pub name: String,
    pub caption: String,
    /// The low end, the figure and the high end.
    pub figures: [f64; 3],
    pub is_bad: bool,
}

/// A workload at each step of a sweep, with figures as in a [`Row`].
pub struct Curve {
    pub name: String,
    pub points: Vec<(usize, [f64; 3])>,
}

/// Our speed over another side's, with a line at 1 and another at the gate.
pub fn ratios(against: &str, rows: &[Row], gate: Option<f64>) -> Result<String> {
    let figures = rows.iter().flat_map(|row| row.figures).chain(gate);
    let (start, end) = (figures.clone().fold(1.0, f64::min), figures.fold(1.0, f64::max));
    let margin = (0.08 * (end - start)).max(0.02);
    let note = gate.map_or(String::new(), |gate| format!("; the gate is {gate}"));
    let title = format!("speed over {}, with 95% intervals{note}", shortened(against, 45));
    let lines: Vec<_> = [(1.0, FAINT)].into_iter().chain(gate.map(|gate| (gate, ALARM))).collect();
    whiskers(&title, (start - margin).max(0.0)..end + margin, &|ratio| format!("{ratio:.2}"), rows, &lines)
}

/// Pieces a second, from the slowest repeat to the fastest.
pub fn speeds(rows: &[Row]) -> Result<String> {
    let axis = decades(rows.iter().flat_map(|row| row.figures)).log_scale();
    whiskers("pieces a second, from the slowest run to the fastest", axis, &label, rows, &[])
}

fn whiskers<X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>>(
    title: &str,
    axis: X,
    tick: &dyn Fn(&f64) -> String,
    rows: &[Row],
    lines: &[(f64, RGBColor)],
) -> Result<String> {
    let count = rows.len().max(1) as f64;
    svg((WIDTH, 90 + 44 * count as u32), |area| {
        let mut chart =
            frame(area).y_label_area_size(130).margin_right(170).build_cartesian_2d(axis, 0.0..count)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().disable_y_axis().light_line_style(TRANSPARENT).label_style(FONT);
        mesh.x_labels(6).x_label_formatter(tick).x_desc(title).draw()?;
        let line =
            |&(x, colour): &(f64, RGBColor)| PathElement::new([(x, 0.0), (x, count)], colour.stroke_width(2));
        chart.draw_series(lines.iter().map(line))?;
        let edges = chart.plotting_area().get_pixel_range().0;
        for (number, Row { name, caption, figures: [low, own, high], is_bad }) in rows.iter().enumerate() {
            let (y, colour) = (count - 0.5 - number as f64, if *is_bad { ALARM } else { INK });
            chart.draw_series([PathElement::new([(*low, y), (*high, y)], colour.stroke_width(3))])?;
            chart.draw_series([Circle::new((*own, y), 5, colour.filled())])?;
            for (text, x, side) in
                [(name, edges.start - 12, HPos::Right), (caption, edges.end + 12, HPos::Left)]
            {
                let style = TextStyle::from(FONT).pos(Pos::new(side, VPos::Center));
                area.draw_text(text, &style, (x, chart.backend_coord(&(*own, y)).1))?;
            }
        }
        Ok(())
    })
}

fn figures(curves: &[Curve]) -> impl Iterator<Item = f64> {
    curves.iter().flat_map(|curve| &curve.points).flat_map(|point| point.1)
}

fn last_step(curves: &[Curve]) -> usize {
    curves.iter().flat_map(|curve| &curve.points).map(|point| point.0).fold(1, usize::max)
}

/// Pieces a second at each depth.
pub fn depths(curves: &[Curve]) -> Result<String> {
    let titles = ["depth: pieces searched after the current one", "pieces a second"];
    svg((WIDTH, 440), |area| steps(area, titles, decades(figures(curves)).log_scale(), curves, false))
}

/// The speedup on each number of threads, beside a perfect one.
pub fn threads(curves: &[Curve]) -> Result<String> {
    let most = figures(curves).fold(last_step(curves) as f64, f64::max) * 1.05;
    svg((WIDTH, 440), |area| steps(area, ["threads", "speed over one thread"], 0.0..most, curves, true))
}

fn steps<Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>>(
    area: &Area,
    [across, up]: [&str; 2],
    axis: Y,
    curves: &[Curve],
    is_threads: bool,
) -> Drawn {
    let (first, last) = (usize::from(is_threads), last_step(curves).max(2));
    let mut chart = frame(area).y_label_area_size(125).build_cartesian_2d(first..last, axis)?;
    let mut mesh = chart.configure_mesh();
    mesh.light_line_style(TRANSPARENT).label_style(FONT).x_labels(17).y_label_formatter(&label);
    mesh.x_desc(across).y_desc(up).draw()?;
    let key =
        |colour: RGBAColor| move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2));
    if is_threads {
        let perfect = [1, last_step(curves)].map(|threads| (threads, threads as f64));
        chart.draw_series([PathElement::new(perfect, FAINT)])?.label("perfect").legend(key(FAINT.into()));
    }
    for (number, Curve { name, points }) in curves.iter().enumerate() {
        let colour = if number == 0 { INK.into() } else { Palette99::pick(2 * number - 2).to_rgba() };
        let whisker =
            |&(x, [low, _, high]): &(usize, [f64; 3])| PathElement::new([(x, low), (x, high)], colour);
        chart.draw_series(points.iter().map(whisker))?;
        let line = LineSeries::new(
            points.iter().map(|point| (point.0, point.1[1])),
            colour.filled().stroke_width(2),
        );
        chart.draw_series(line.point_size(4))?.label(shortened(name, 45)).legend(key(colour));
    }
    let corner = if is_threads { SeriesLabelPosition::UpperLeft } else { SeriesLabelPosition::UpperRight };
    Ok(chart.configure_series_labels().position(corner).label_font(FONT).background_style(WHITE).draw()?)
}
