//! `quadrop perft`.

use quadrop_base::error::Result;
use quadrop_base::text::{grouped, rounded};
use quadrop_game::Placement;
use quadrop_game::notation::queue;
use quadrop_jobs::{Perft, PerftReport};

use super::Status;
use super::console::Console;
use super::flags::Flags;
use super::picture::cell_list;
use super::table::table;

/// Count the ways to place a queue of pieces under guideline or tetrio rules
///
/// There is no hold and no lock-out, and placements on the same cells count once.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop perft IOLJSZ --threads 1\n  quadrop perft TSZ --board cave.txt --divide"
)]
pub(super) struct Args {
    /// Up to 8 pieces
    queue: String,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    perft: Flags<Perft>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let perft = self.perft.0.queue(&queue::parse(&self.queue)?);
        // A caught signal could not end a wait for standard input.
        let waits = perft.board.as_ref().is_some_and(|path| path == "-");
        let Some(report) = perft.run_with(&if waits { console.warnings() } else { console.control() })?
        else {
            return Ok(Status::Interrupted);
        };
        if self.json { console.print_serialized(&report) } else { console.print(describe(&report)) }?;
        Ok(Status::Done)
    }
}

fn describe(PerftReport { queue, nodes, divide, cost, .. }: &PerftReport) -> String {
    let row = |(placement, nodes): &(Placement, u64)| [cell_list(*placement), grouped(*nodes)];
    let branches = divide.as_ref().map(|all| table(&["cells (x,y)", ">nodes"], all.iter().map(row)) + "\n");
    format!(
        "{}{}: {} nodes in {:.2} s, {} a second",
        branches.unwrap_or_default(),
        queue::letters(queue),
        grouped(*nodes),
        cost.seconds,
        rounded(*nodes as f64 / cost.seconds)
    )
}
