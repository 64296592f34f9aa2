//! `quadrop 2048 analyze`.

use std::io::IsTerminal;
use std::path::PathBuf;

use quadrop_base::error::Result;
use quadrop_twenty48::{Analysis, Analyzer, RankedSlide};

use crate::cli::Status;
use crate::cli::console::{Console, note, read_or_stdin};
use crate::cli::flags::Flags;

const LIMIT_MB: u64 = 1;

/// Rank the slides of a board
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echo '2 2 . . / . 4 . . / . 8 . . / 64 32 . .' | quadrop 2048 analyze\n  \
    quadrop 2048 analyze board.txt --model mine.safetensors --depth 2 --json"
)]
pub(in crate::cli) struct Args {
    /// Four rows of four tiles, with 0 or . for an empty cell; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    analyzer: Flags<Analyzer>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { file, analyzer, json } = self;
        if file.as_os_str() == "-" && std::io::stdin().is_terminal() {
            note("Type four rows of four tiles, with 0 or . for an empty cell, and then Ctrl-D");
        }
        let (name, text) = read_or_stdin(&file, LIMIT_MB)?;

        let report = analyzer.0.run(name, &text, &console.warnings())?;
        if json { console.print_serialized(&report) } else { console.print(describe(&report)) }?;
        Ok(Status::Done)
    }
}

fn describe(Analysis { board, moves, model, depth, four_chance, .. }: &Analysis) -> String {
    let start = format!("{}\n{board}", super::title(model, *depth, *four_chance));
    let Some(best) = moves.first() else { return format!("{start}\nNo slide is legal") };
    let line = |(rank, RankedSlide { direction, value, score, .. }): (usize, &RankedSlide)| {
        format!("{rank:>4}  {direction:<5} {value:>14.3} {score:>6}\n")
    };
    let table: String = (1..).zip(moves).map(line).collect();
    let after = best.after.to_string();
    format!(
        "{start}\nrank  move           value  score\n{table}\nAfter {}:\n{}",
        best.direction,
        after.trim_end()
    )
}
