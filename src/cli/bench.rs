//! `quadrop bench`.

use serde_json::json;

use super::Status;
use super::console::Console;
use super::flags::{MachineFlags, PlayerFlags};
use super::numbers::{count, size};
use crate::error::{Result, ensure, quote};
use crate::run::bench::{Workload, signature};
use crate::text::grouped;

/// Measure throughput on one thread, and print a signature of every move made
///
/// The signature is the same on every machine, back end and thread count. Any flag that changes the
/// player or the game times that workload in place of the standard ones.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop bench\n  quadrop bench --model mine.txt --preset two-piece")]
#[command(mut_arg("threads", |arg| arg.help("Threads to use. They never change a move [default: 1]")))]
pub(super) struct Args {
    /// Run only these standard workloads
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// How many times to run each workload
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = size)]
    repeat: usize,
    /// Pieces in each run of a workload, which changes the signature
    #[arg(long, value_name = "N", value_parser = count)]
    max_pieces: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    player: PlayerFlags,
}

impl Args {
    fn workloads(&self) -> Result<Vec<Workload>> {
        let setup = self.player.setup()?;
        if self.player.any_given() {
            ensure!(
                self.only.is_empty(),
                "--only picks a standard workload, and the other flags describe your own"
            );
            return Ok(vec![Workload::custom(setup, self.max_pieces)]);
        }
        let mut workloads = Workload::standard(setup.backend)?;
        let names: Vec<_> = workloads.iter().map(|workload| workload.name).collect();
        for name in &self.only {
            let is_known = names.contains(&&*name.to_lowercase());
            ensure!(is_known, "no workload is called {}; choose from {}", quote(name), names.join(", "));
        }
        workloads.retain(|w| {
            self.only.is_empty() || self.only.iter().any(|name| name.eq_ignore_ascii_case(w.name))
        });
        workloads
            .iter_mut()
            .for_each(|workload| workload.pieces = self.max_pieces.unwrap_or(workload.pieces));
        Ok(workloads)
    }

    pub(super) fn run(self, console: &Console) -> Result<Status> {
        ensure!((1..=10_000).contains(&self.repeat), "--repeat must be from 1 to 10000, not {}", self.repeat);
        ensure!(self.max_pieces != Some(0), "--max-pieces must be at least 1");
        let (workloads, stop) = (self.workloads()?, console.catch_signals());
        let (threads, backend) = (self.player.machine.threads.unwrap_or(1), workloads[0].setup.backend);
        let (machine, version) =
            (MachineFlags { threads: Some(threads), backend: None }, env!("CARGO_PKG_VERSION"));
        let say = |line: String| if self.json { Ok(()) } else { console.print(line) };
        say(format!("quadrop {version} on {}, back end {backend}, threads {threads}", cpu()))?;
        say(format!(
            "{:<11} {:>11} {:>7} {:>14}  player",
            "workload", "pieces/s", "spread", "evaluations/s"
        ))?;

        let (mut results, mut signatures) = (Vec::new(), Vec::new());
        for workload in &workloads {
            let Some(timing) = machine.install(|| Ok(workload.time(self.repeat, &stop)))? else { break };
            let [pieces, evaluations] =
                [timing.pieces, timing.evaluations].map(|n| n as f64 / timing.median_seconds());
            let (name, spread, player) =
                (workload.name, 100.0 * timing.spread(), workload.setup.player_and_rules());
            say(format!(
                "{name:<11} {:>11} {spread:>6.1}% {:>14}  {player}",
                grouped(pieces as u64),
                grouped(evaluations as u64)
            ))?;
            signatures.push(timing.signature);
            results.push(json!({
                "name": name,
                "pieces_per_second": pieces,
                "evaluations_per_second": evaluations,
                "spread": timing.spread(),
                "seconds": timing.seconds,
                "pieces": timing.pieces,
                "evaluations": timing.evaluations,
                "signature": format!("{:08x}", timing.signature),
                "settings": workload.setup.to_json(),
            }));
        }
        let signature = (!stop.is_requested()).then(|| format!("{:08x}", signature(signatures.into_iter())));
        say(format!("Signature: {}", signature.as_deref().unwrap_or("none, since the run was interrupted")))?;
        if self.json {
            let machine =
                json!({"backend": backend.name(), "cpu": cpu(), "threads": threads, "version": version});
            console.print_json([json!({"signature": signature}), machine, json!({"results": results})])?;
        }
        Ok(console.status())
    }
}

/// The processor's name where the system gives it, or else its architecture.
fn cpu() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}
