//! `quadrop 2048 analyze`.

use std::io::IsTerminal;
use std::path::PathBuf;

use quadrop_base::error::Result;
use quadrop_base::keywords::numbers::size;
use quadrop_twenty48::RankedSlide;
use quadrop_twenty48::settings::{Analyze2048Report, Analyze2048Settings};

use super::TileFlags;
use crate::cli::Status;
use crate::cli::console::{Console, note, read_or_stdin};
use crate::cli::flags::MachineFlags;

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
    /// heuristic, dqn, random, or a file from `quadrop 2048 train` [default: heuristic]
    #[arg(long, value_name = "NAME|FILE")]
    model: Option<String>,
    /// New tiles that expectimax looks past, up to 4; 0 is no search [default: 3 for heuristic, or else 0]
    #[arg(long, value_name = "N", value_parser = size)]
    depth: Option<usize>,
    #[command(flatten)]
    tiles: TileFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { file, model, depth, tiles: TileFlags { four_chance }, json, machine } = self;
        if file.as_os_str() == "-" && std::io::stdin().is_terminal() {
            note("Type four rows of four tiles, with 0 or . for an empty cell, and then Ctrl-D");
        }
        let (name, text) = read_or_stdin(&file, LIMIT_MB)?;
        let settings = Analyze2048Settings { model, depth, four_chance, machine: machine.into() };
        let report = settings.run_named(name, &text, &console.warnings())?;
        if json { console.print_serialized(&report) } else { console.print(describe(&report)) }?;
        Ok(Status::Done)
    }
}

fn describe(Analyze2048Report { analysis, model, depth, four_chance, .. }: &Analyze2048Report) -> String {
    let start = format!("{}\n{}", super::title(model, *depth, *four_chance), analysis.board);
    let Some(best) = analysis.moves.first() else { return format!("{start}\nNo slide is legal") };
    let line = |(rank, RankedSlide { direction, value, score, .. }): (usize, &RankedSlide)| {
        format!("{rank:>4}  {direction:<5} {value:>14.3} {score:>6}\n")
    };
    let table: String = (1..).zip(&analysis.moves).map(line).collect();
    let after = best.after.to_string();
    format!(
        "{start}\nrank  move           value  score\n{table}\nAfter {}:\n{}",
        best.direction,
        after.trim_end()
    )
}
