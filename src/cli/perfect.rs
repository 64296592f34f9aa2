//! `quadrop perfect`.

use std::fmt;
use std::path::PathBuf;

use quadrop_base::error::{Place, Result, ensure};
use quadrop_base::text::grouped;
use quadrop_jobs::{BestPlay, FirstMove, PerfectClear, PerfectReport, Solution, Step};

use super::Status;
use super::console::Console;
use super::flags::Flags;
use super::picture::{Picture, cell_list, in_rows, key_list};
use super::positions::open;
use super::table::table;

/// How many failures are named, and how many first moves are drawn.
const NAMED: usize = 10;
const DRAWN: usize = 5;

/// Find perfect clears, for one queue or for every queue of a pattern
///
/// The patterns and the field files are solution-finder's. [SZ] is one of those pieces, [^T] one of the others and *
/// any one. After a set, p3 is every order of three different pieces, and ! of all. A ; joins two patterns.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop perfect --queue IOTSZJLIOTS\n  \
    quadrop perfect field.txt --queue 'T,*p4' --all\n  quadrop perfect field.txt --queue 'TIO,[^TIO]!' --seen 3")]
pub(super) struct Args {
    /// A drawn board, solution-finder's field file, JSON Lines or fumens; - is standard input [default: -, or an empty
    /// board if that has nothing]
    #[arg(value_name = "FILE|FUMEN")]
    file: Option<PathBuf>,
    /// Print a line of JSON for each position
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    perfect: Flags<PerfectClear>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { file, json, perfect: Flags(perfect) } = self;
        let (name, mut items) = open(file.as_deref())?;
        ensure!(
            file.is_none() || !items.is_empty().in_file(name)?,
            "{}: there is no board here",
            name.display()
        );
        // A caught signal could not end a wait for standard input, so all of it is read first.
        let positions = perfect.read_items(name, items, &console.warnings())?;
        let control = console.control();
        for position in &positions {
            let Some(report) = perfect.run_with(position, &control)? else { return Ok(Status::Interrupted) };
            if json { console.print_meanwhile(&report) } else { console.print(Report(&report)) }?;
        }
        Ok(Status::Done)
    }
}

struct Report<'a>(&'a PerfectReport);

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let PerfectReport { rules, held, queue, reason, solved, total, failures, .. } = self.0;
        let subject =
            queue.as_ref().map_or(format!("{} queues", grouped(*total)), |queue| format!("Queue {queue}"));
        let held = held.map_or(String::new(), |held| format!(", holding {held}"));
        writeln!(f, "{subject}{held}, under {rules}")?;
        let heights = in_words(&self.0.heights);
        match (reason, queue, &self.0.solution) {
            (Some(reason), ..) => return writeln!(f, "There is no perfect clear: {reason}"),
            (_, Some(_), None) => writeln!(f, "There is no perfect clear of {heights}")?,
            (_, Some(_), Some(solution)) => self.solution(f, solution)?,
            (_, None, _) => {
                writeln!(f, "A perfect clear of {heights}: {}", self.share(*solved))?;
                let named = &failures[..failures.len().min(NAMED)];
                let more = total - solved - named.len() as u64;
                let more = if more > 0 { format!(" and {} more", grouped(more)) } else { String::new() };
                if !named.is_empty() {
                    writeln!(f, "No solution: {}{more}", named.join(" "))?;
                }
            }
        }
        self.0.solutions.iter().try_for_each(|solutions| self.solutions(f, solutions))?;
        self.0.best_play.iter().try_for_each(|play| self.best_play(f, play))
    }
}

const HEADINGS: [&str; 3] = [">lines", "piece and cells (x,y)", "keys"];

fn columns(Step { placement, cleared, keys, .. }: &Step) -> [String; 3] {
    [cleared.to_string(), format!("{} {}", placement.piece(), cell_list(*placement)), key_list(keys)]
}

/// Such as `2 or 4 lines`.
fn in_words(heights: &[usize]) -> String {
    let numbers: Vec<_> = heights.iter().map(usize::to_string).collect();
    format!("{} {}", numbers.join(" or "), if heights == [1] { "line" } else { "lines" })
}

fn percent(chance: f64) -> String {
    // Only what is certain may read as 100%.
    format!("{:.2}%", if chance < 1.0 { (100.0 * chance).min(99.99) } else { 100.0 })
}

impl Report<'_> {
    fn share(&self, count: u64) -> String {
        format!(
            "{} of {} ({})",
            grouped(count),
            grouped(self.0.total),
            percent(count as f64 / self.0.total as f64)
        )
    }

    fn solution(
        &self,
        f: &mut fmt::Formatter<'_>,
        Solution { lines, steps, fumen, .. }: &Solution,
    ) -> fmt::Result {
        let mut boards = vec![self.0.board];
        for step in steps {
            let mut board = boards[boards.len() - 1];
            board.place(step.placement);
            boards.push(board);
        }
        let picture = |(i, step): (usize, &Step)| {
            Picture::of_move(format!("Move {}", i + 1), &boards[i], step.placement)
        };
        let row = |(number, step): (usize, _)| [number.to_string()].into_iter().chain(columns(step));
        writeln!(
            f,
            "A perfect clear of {}:\n\n{}\n",
            in_words(&[*lines]),
            in_rows(steps.iter().enumerate().map(picture))
        )?;
        writeln!(
            f,
            "{}\n\nFumen: {fumen}",
            table(&[&[">move"], &HEADINGS[..]].concat(), (1..).zip(steps).map(row))
        )
    }

    fn solutions(&self, f: &mut fmt::Formatter<'_>, solutions: &[Solution]) -> fmt::Result {
        writeln!(f, "\nDistinct solutions: {}", grouped(solutions.len() as u64))?;
        if solutions.is_empty() {
            return Ok(());
        }
        let picture = |(number, solution): (usize, &Solution)| Picture {
            captions: vec![format!("#{number}")],
            rows: self.0.board.rows(),
            marks: solution.cells().map(|(cell, piece)| (cell, piece.letter())).collect(),
        };
        let row = |(number, solution): (usize, &Solution)| {
            [number.to_string(), self.share(solution.covers), solution.queue.clone(), solution.fumen.clone()]
        };
        let table = table(&[">#", ">covers", "such as", "fumen"], (1..).zip(solutions).map(row));
        writeln!(f, "\n{}\n\n{table}", in_rows((1..).zip(solutions).map(picture)))
    }

    fn best_play(
        &self,
        f: &mut fmt::Formatter<'_>,
        BestPlay { seen, solved, moves, .. }: &BestPlay,
    ) -> fmt::Result {
        writeln!(f, "\nSeeing {seen} of the pieces, best play solves {}", self.share(*solved))?;
        if *solved == 0 {
            return Ok(());
        }
        let picture = |first: &FirstMove| {
            let mut picture = Picture::of_move(first.seen.clone(), &self.0.board, first.step.placement);
            picture.captions.push(percent(first.chance));
            picture
        };
        let row = |first: &FirstMove| {
            [first.seen.clone(), percent(first.chance)].into_iter().chain(columns(&first.step))
        };
        let table = table(&[&["seen", ">chance"], &HEADINGS[..]].concat(), moves.iter().map(row));
        writeln!(f, "\n{}\n\n{table}", in_rows(moves.iter().take(DRAWN).map(picture)))
    }
}
