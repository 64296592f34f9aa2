//! `quadrop bench`.

use serde_json::json;

use super::Status;
use super::console::Console;
use super::flags::PlayerFlags;
use crate::error::{Result, ensure, quote};
use crate::keywords::numbers::{count, size};
use crate::run::{Control, Timing, Workload};
use crate::settings::PlayerSettings;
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
    fn workloads(&self, player: &PlayerSettings, control: &Control) -> Result<Vec<Workload>> {
        if *player != (PlayerSettings { machine: player.machine.clone(), ..Default::default() }) {
            ensure!(
                self.only.is_empty(),
                "--only picks a standard workload, and the other flags describe your own"
            );
            let setup = player.setup(control)?;
            return Ok(vec![
                Workload::new(setup.rules, setup.bot()).seed(setup.seed).randomizer(setup.randomizer),
            ]);
        }
        let mut workloads = Workload::standard(player.machine.backend.unwrap_or_default());
        let names: Vec<_> = workloads.iter().map(Workload::name).collect();
        for name in &self.only {
            let is_known = names.contains(&&*name.to_lowercase());
            ensure!(is_known, "no workload is called {}; choose from {}", quote(name), names.join(", "));
        }
        workloads.retain(|w| {
            self.only.is_empty() || self.only.iter().any(|name| name.eq_ignore_ascii_case(w.name()))
        });
        Ok(workloads)
    }

    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let player = PlayerSettings::from(self.player.clone());
        let (threads, backend) =
            (player.machine.threads.unwrap_or(1), player.machine.backend.unwrap_or_default());
        let (control, version) = (console.control().threads(threads), env!("CARGO_PKG_VERSION"));
        let say = |line: String| if self.json { Ok(()) } else { console.print(line) };
        let mut timings = Vec::new();
        for workload in self.workloads(&player, &control)? {
            let workload = self.max_pieces.into_iter().fold(workload, Workload::pieces);
            let Some(timing) = workload.time_with(self.repeat, &control)? else { break };
            if timings.is_empty() {
                say(format!("quadrop {version} on {}, back end {backend}, threads {threads}", cpu()))?;
                say(format!(
                    "{:<11} {:>11} {:>7} {:>14}  player",
                    "workload", "pieces/s", "spread", "evaluations/s"
                ))?;
            }
            let [pieces, evaluations] =
                [timing.pieces_per_second(), timing.evaluations_per_second()].map(|n| grouped(n as u64));
            let (name, spread, player) =
                (timing.name, 100.0 * timing.spread(), timing.conditions.player_and_rules());
            say(format!("{name:<11} {pieces:>11} {spread:>6.1}% {evaluations:>14}  {player}"))?;
            timings.push(timing);
        }
        let signature = (!control.is_stopped()).then(|| format!("{:08x}", Timing::signature_of(&timings)));
        say(format!("Signature: {}", signature.as_deref().unwrap_or("none, since the run was interrupted")))?;
        if self.json {
            let machine =
                json!({"backend": backend.name(), "cpu": cpu(), "threads": threads, "version": version});
            console.print_json([json!({"signature": signature}), machine, json!({"results": timings})])?;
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
