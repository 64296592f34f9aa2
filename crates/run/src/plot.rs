//! SVG charts.

use std::error::Error;

use plotters::coord::Shift;
use plotters::prelude::*;
use quadrop_base::error::{Result, invalid};
use quadrop_base::text::{printable, rounded};

pub const INK: RGBColor = RGBColor(31, 119, 180);
pub const FONT: (&str, u32) = ("sans-serif", 17);

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = Result<(), Box<dyn Error>>;

pub fn svg(size: (u32, u32), draw: impl FnOnce(&Area) -> Drawn) -> Result<String> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let drawn =
        area.fill(&WHITE).map_err(Into::into).and_then(|()| draw(&area)).and_then(|()| Ok(area.present()?));
    drawn.map_err(|error| invalid!("the chart could not be drawn: {error}"))?;
    drop(area);
    Ok(svg)
}

pub fn frame<'a, 'b, 'c>(area: &'a Area<'c>) -> ChartBuilder<'a, 'b, SVGBackend<'c>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(20).margin_right(35).x_label_area_size(45).y_label_area_size(90);
    builder
}

pub fn label(figure: &f64) -> String {
    if figure.fract() == 0.0 && *figure < 100.0 { figure.to_string() } else { rounded(*figure) }
}

/// A score over time, on a logarithmic axis. Each point is its seconds, and its low, own and high score.
pub fn curve(score: &str, points: &[(f64, [f64; 3])]) -> Result<String> {
    let scores = points.iter().map(|point| point.1[1].max(1.0));
    // Whole powers of ten, since the axis labels nothing else.
    let most = 10_f64.powf(scores.clone().fold(2.0, f64::max).log10().ceil());
    let least = 10_f64.powf(scores.fold(most / 2.0, f64::min).log10().floor());
    let at = |&(seconds, scores): &(f64, [f64; 3]), i: usize| (seconds, scores[i].clamp(least, most));
    svg((720, 400), |area| {
        let end = points.last().map_or(1.0, |point| point.0.max(0.01));
        let mut chart = frame(area).build_cartesian_2d(0.0..end, (least..most).log_scale())?;
        let mut mesh = chart.configure_mesh();
        mesh.light_line_style(TRANSPARENT).label_style(FONT).y_label_formatter(&label);
        mesh.x_desc("seconds").y_desc(format!("{score}, with 95% intervals")).draw()?;
        chart.draw_series(
            points.iter().map(|point| PathElement::new([at(point, 0), at(point, 2)], INK.mix(0.5))),
        )?;
        chart.draw_series(
            LineSeries::new(points.iter().map(|point| at(point, 1)), INK.filled().stroke_width(2))
                .point_size(2),
        )?;
        Ok(())
    })
}

/// How long games lasted, and how high the stack stood. Each game is its lines, and whether it was lost.
pub fn distributions(title: &str, games: &[(u64, bool)], stack_heights: &[u64]) -> Result<String> {
    svg((1000, 440), |area| {
        let (left, right) = area.titled(&printable(title), FONT)?.split_horizontally(500);
        lengths(&left, games)?;
        heights(&right, stack_heights)
    })
}

fn lengths(area: &Area, games: &[(u64, bool)]) -> Drawn {
    const BINS: u64 = 30;
    let width = games.iter().map(|game| game.0).max().unwrap_or(0) / BINS + 1;
    let mut counts = [[0_u32; 2]; BINS as usize];
    games.iter().for_each(|&(lines, lost)| counts[(lines / width) as usize][usize::from(lost)] += 1);
    let tallest = counts.iter().map(|[unbeaten, lost]| unbeaten + lost).fold(1, u32::max);
    let mut chart =
        frame(area).build_cartesian_2d(0.0..(width * BINS) as f64, 0..tallest + 1 + tallest / 20)?;
    let note = if games.iter().all(|game| game.1) { "" } else { " (orange: stopped without a loss)" };
    let mut mesh = chart.configure_mesh();
    mesh.disable_x_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(FONT)
        .x_labels(4)
        .x_label_formatter(&label);
    mesh.x_desc(format!("lines in a game{note}")).y_desc("games").draw()?;
    for (bin, [unbeaten, lost]) in (0..).zip(counts) {
        let [from, to] = [0.05, 0.95].map(|edge| (f64::from(bin) + edge) * width as f64);
        let bars = [(0, lost, INK), (lost, lost + unbeaten, RGBColor(255, 127, 14))]
            .into_iter()
            .filter(|bar| bar.0 < bar.1);
        chart.draw_series(
            bars.map(|(low, high, colour)| Rectangle::new([(from, low), (to, high)], colour.filled())),
        )?;
    }
    Ok(())
}

fn heights(area: &Area, counts: &[u64]) -> Drawn {
    let most = counts.iter().fold(5.0, |most, &count| f64::max(most, count as f64)) * 2.0;
    let mut chart =
        frame(area).build_cartesian_2d(-0.5..counts.len() as f64 - 0.5, (0.5..most).log_scale())?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_x_mesh().light_line_style(TRANSPARENT).label_style(FONT).x_labels(counts.len().min(12));
    mesh.x_label_formatter(&label)
        .y_label_formatter(&label)
        .x_desc("height of the stack")
        .y_desc("pieces")
        .draw()?;
    let bar = |(height, &count): (i32, &u64)| {
        Rectangle::new(
            [(f64::from(height) - 0.45, 0.5), (f64::from(height) + 0.45, count as f64)],
            INK.filled(),
        )
    };
    chart.draw_series((0..).zip(counts).filter(|bar| *bar.1 > 0).map(bar))?;
    Ok(())
}
