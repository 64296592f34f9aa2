//! SVG charts.

use std::error::Error;
use std::ops::Range;
use std::path::PathBuf;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use quadrop_base::error::{Result, Setting, invalid, quote};
use quadrop_base::files::{self, Lock};
use quadrop_base::text::{printable, rounded};

use crate::Control;

pub const ORANGE: RGBColor = RGBColor(255, 127, 14);
pub const INK: RGBColor = RGBColor(31, 119, 180);
pub const FONT: (&str, u32) = ("sans-serif", 17);

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = Result<(), Box<dyn Error>>;

/// Keeps other jobs off a chart's file, if there is one, and warns if its name promises another format.
pub fn claim(path: &Option<PathBuf>, control: &Control) -> Result<Vec<Lock>> {
    let ending = path.as_ref().and_then(|path| path.extension());
    if let Some(ending) = ending.filter(|ending| !ending.eq_ignore_ascii_case("svg")) {
        control.warn(format_args!(
            "{} writes SVG, not {}",
            Setting("plot"),
            quote(&ending.to_string_lossy())
        ));
    }
    files::claim(path)
}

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
        let bars = [(0, lost, INK), (lost, lost + unbeaten, ORANGE)].into_iter().filter(|bar| bar.0 < bar.1);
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

/// A player's place in [`lives`].
pub struct Life<'a> {
    pub name: &'a str,
    pub pieces_per_second: Option<f64>,
    /// NaN if only the low end of the interval is known.
    pub mean_lines: f64,
    pub ci95: [f64; 2],
}

/// Life against speed. Points are lettered and named in a key, since the names of a grid are long and its points close.
pub fn lives(title: &str, lives: &[Life]) -> Result<String> {
    // A logarithmic axis has no place for 0.
    let up = |lines: f64| lines.max(0.01);
    let ends = lives.iter().flat_map(|life| life.ci95).filter(|end| end.is_finite()).map(up);
    let (speeds, lines) = (decades(lives.iter().filter_map(|life| life.pieces_per_second)), decades(ends));
    svg((1180, (60 + 24 * lives.len() as u32).max(540)), |area| {
        let (left, key) = area.split_horizontally(780);
        let left = left.split_vertically(540).0.titled(&printable(title), FONT)?;
        let mut chart = frame(&left)
            .y_label_area_size(125)
            .margin_right(50)
            .build_cartesian_2d(speeds.log_scale(), lines.log_scale())?;
        let mut mesh = chart.configure_mesh();
        mesh.light_line_style(TRANSPARENT)
            .label_style(FONT)
            .x_labels(6)
            .x_label_formatter(&label)
            .y_label_formatter(&label);
        mesh.x_desc("pieces a second, on one thread").y_desc("mean lines, with 95% intervals").draw()?;
        for (place, &Life { name, pieces_per_second, mean_lines, ci95 }) in (0..).zip(lives) {
            let (is_known, tag) = (!mean_lines.is_nan(), letters(place));
            let colour = if is_known { INK } else { ORANGE };
            let text = TextStyle::from(FONT).color(&colour).pos(Pos::new(HPos::Left, VPos::Center));
            let note = if pieces_per_second.is_none() {
                " (not timed)"
            } else if is_known {
                ""
            } else {
                " (lower bound)"
            };
            key.draw_text(&tag, &text, (0, 50 + 24 * place as i32))?;
            key.draw_text(&(shortened(name, 42 - note.len()) + note), &text, (28, 50 + 24 * place as i32))?;
            let Some(speed) = pieces_per_second else { continue };
            let at = (speed, up(if is_known { mean_lines } else { ci95[0] }));
            if is_known {
                chart.draw_series([PathElement::new(
                    ci95.map(|end| (speed, up(end))),
                    colour.stroke_width(2),
                )])?;
                chart.draw_series([Circle::new(at, 4, colour.filled())])?;
            } else {
                let arrow = [(-5, 0), (5, 0), (0, 0), (0, -20), (-4, -13), (0, -20), (4, -13)];
                chart.draw_series([EmptyElement::at(at) + PathElement::new(arrow, colour)])?;
            }
            chart.draw_series([EmptyElement::at(at) + Text::new(tag, (8, 0), text)])?;
        }
        Ok(())
    })
}

/// A, B and so on, and AA after Z. A number would be taken for a rank.
fn letters(place: u32) -> String {
    let last = char::from(b'A' + (place % 26) as u8);
    if place < 26 { last.into() } else { format!("{}{last}", letters(place / 26 - 1)) }
}

/// A user's text, cut to the end that fits.
pub fn shortened(text: &str, most: usize) -> String {
    let text: Vec<_> = printable(text).chars().collect();
    let cut = text.len().saturating_sub(most);
    (if cut > 0 { "…" } else { "" }).chars().chain(text[cut..].iter().copied()).collect()
}

/// The whole powers of ten around some figures, since a logarithmic axis labels nothing else.
pub fn decades(figures: impl Iterator<Item = f64>) -> Range<f64> {
    let powers = figures.map(|figure| figure.log10().floor());
    let (least, most) =
        powers.map(|power| (power, power)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    10_f64.powf(least)..10_f64.powf(most + 1.0)
}
