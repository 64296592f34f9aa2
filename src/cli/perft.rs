//! `quadrop perft`.

use std::time::Instant;

use quadrop_base::error::Result;
use quadrop_base::text::{grouped, rounded};
use quadrop_game::notation::queue;
use quadrop_jobs::perft;
use quadrop_run::settings::MachineSettings;
use serde_json::json;

use super::Status;
use super::console::Console;
use super::flags::Flags;

/// Count the ways to place a queue of pieces under guideline rules
///
/// The board starts empty. There is no hold, no half turn and no lock-out, and placements on the same
/// cells count once.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadrop perft IOLJSZ --threads 1")]
pub(super) struct Args {
    /// Up to 8 pieces
    queue: String,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Flags<MachineSettings>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let (queue, machine, start) = (queue::parse(&self.queue)?, self.machine.0, Instant::now());
        let Some(nodes) =
            perft(&queue, machine.backend.unwrap_or_default(), &machine.control(&console.control()))?
        else {
            return Ok(Status::Interrupted);
        };
        let (letters, seconds) = (queue::letters(&queue), start.elapsed().as_secs_f64());
        let speed = nodes as f64 / seconds;
        match self.json {
            true => console.print_json([
                json!({"queue": letters, "nodes": nodes, "seconds": seconds, "nodes_per_second": speed}),
            ]),
            false => console.print(format_args!(
                "{letters}: {} nodes in {seconds:.2} s, {} a second",
                grouped(nodes),
                rounded(speed)
            )),
        }?;
        Ok(Status::Done)
    }
}
