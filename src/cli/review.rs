//! `quadrop review`.

use std::fmt::{self, Display};
use std::path::PathBuf;

use quadrop_base::error::Result;
use quadrop_base::text::{grouped, printable, shell_word};
use quadrop_game::notation::queue::letters;
use quadrop_jobs::{Attempt, CloseCall, Mistake, Review, ReviewReport, Scale};

use super::Status;
use super::console::Console;
use super::flags::Flags;
use super::picture::{Picture, side_by_side};

/// The mistakes that are drawn.
const DRAWN: usize = 3;

/// Find a recording's closest calls, its costliest moves, and how its games ended
///
/// The built-in player for the game's objective searches every move of a short recording, and those that look
/// worst in a long one. It sees only the pieces that the player saw.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop review game.rec\n  quadrop review game.rec --worst 25 --html game.html"
)]
pub(super) struct Args {
    /// A recording from `play --record`, `versus --record` or `human`
    file: PathBuf,
    #[command(flatten)]
    review: Flags<Review>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let review = self.review.0.clone().of(&self.file);
        let Attempt { done: report, error } = review.attempt(&console.control())?;
        if self.json {
            console.print_serialized(&report)?;
        } else {
            console.print(Text { args: &self, report: &report })?;
        }
        error.map_or(Ok(()), Err)?;
        if let Some(path) = review.html.filter(|_| report.finished && !self.json) {
            console.print(format_args!("Wrote {}", printable(&path.display().to_string())))?;
        }
        Ok(console.status())
    }
}

struct Text<'a> {
    args: &'a Args,
    report: &'a ReviewReport,
}

/// In a match, a side's letter stands before its game.
fn place(side: Option<usize>, game: u64, at: u64) -> String {
    format!("{}{game:>7} {:>13}", side.map_or(" ", |side| ["A", "B"][side]), grouped(at))
}

fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

impl Text<'_> {
    fn closest_calls(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(CloseCall { game, at, height, .. }) = self.report.highest_stack {
            writeln!(f, "The stack peaked at {height} rows, in game {game} at {}.", grouped(at))?;
        }
        let measure = if self.report.scale == Scale::Risk {
            "risk of losing soon"
        } else {
            "rows free where pieces enter"
        };
        writeln!(f, "\nClosest calls\n    game            at  height  {measure}")?;
        self.report.closest_calls.iter().try_for_each(|call| {
            writeln!(
                f,
                "{} {:>7}  {}",
                place(call.side, call.game, call.at),
                call.height,
                self.report.danger(call)
            )
        })
    }

    fn mistakes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mistakes, searched) = (&self.report.mistakes, counted(self.report.searched, "move"));
        if mistakes.is_empty() {
            return writeln!(f, "\nNo mistake in the {searched} searched");
        }
        writeln!(f, "\nMistakes, among the {searched} searched\n    game            at    cost")?;
        let list = |f: &mut fmt::Formatter<'_>, mistakes: &[Mistake]| {
            mistakes.iter().try_for_each(|own| writeln!(f, "{} {own}", place(own.side, own.game, own.at)))
        };
        list(f, mistakes)?;
        if !self.report.missed_attack.is_empty() {
            writeln!(f, "\nMissed attack\n    game            at    cost")?;
            list(f, &self.report.missed_attack)?;
        }
        mistakes.iter().take(DRAWN).try_for_each(
            |Mistake { game, at, board, played, best, queue, held, .. }| {
                let pictures = [("played", played), ("best", best)]
                    .map(|(name, &m)| Picture::of_move(name.to_owned(), board, m));
                let queue = letters(queue);
                let held = held.map_or(String::new(), |held| format!(", holding {held}"));
                writeln!(
                    f,
                    "\nGame {game} at {}, queue {queue}{held}:\n{}",
                    grouped(*at),
                    side_by_side(&pictures)
                )
            },
        )
    }

    fn endings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ReviewReport { endings, game_count, losses, capped, unfinished, .. } = self.report;
        let [losses, capped, unfinished] = [losses, capped, unfinished].map(|&count| grouped(count));
        writeln!(
            f,
            "\nEndings: {losses} lost, {capped} at their limit, {unfinished} unfinished\n    game        pieces"
        )?;
        let listed = self.args.review.0.listed();
        for ending in self.report.endings_losses_first().take(listed) {
            writeln!(f, "{}  {ending}", place(None, ending.game, ending.pieces))?;
        }
        if endings.len() > listed {
            writeln!(f, "  and {} more, which --json lists", grouped(game_count - listed as u64))?;
        }
        Ok(())
    }
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { args, report } = self;
        let totals = [(report.game_count, "game"), (report.pieces, "piece"), (report.lines, "line")];
        let totals = totals.map(|(count, noun)| counted(count, noun)).join(", ");
        let stopped = if report.finished { "" } else { "Stopped after " };
        write!(f, "{stopped}{totals}, by {} under {}", printable(&report.player), report.rules)?;
        if let Some([a, b]) = &report.sides {
            write!(
                f,
                "\nA is {}, and B is {}. Pieces are counted for both together.",
                printable(a),
                printable(b)
            )?;
        }
        if let Some(call) = report.closest_calls.first() {
            writeln!(f, "\n{}", report.method())?;
            self.closest_calls(f)?;
            self.mistakes(f)?;
            self.endings(f)?;
            let name = shell_word(&args.file.display().to_string());
            write!(f, "\nSee a moment with: quadrop replay {name} --game {} --at {}", call.game, call.at)?;
        }
        Ok(())
    }
}
