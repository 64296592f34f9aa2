//! A build of the command, timed through its own `bench` or `perft`. It needs only the flags and fields of the first
//! release.

use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

use quadrop_base::error::{Error, Result, Setting, ensure, invalid, quote};
use quadrop_base::keywords::Keywords;
use quadrop_base::text;
use quadrop_game::notation::queue;
use quadrop_run::{Program, Stop};
use quadrop_simd::Backend;
use serde_json::Value;

use super::timing::Run;
use super::{Cost, Workload};

/// A program and its first arguments.
#[derive(Clone, Debug)]
pub(crate) struct Binary(pub Vec<OsString>);

/// The cost of `work` pieces or nodes, as a result gives it.
fn cost(result: &Value, work: u64, speed: &str) -> Option<Cost> {
    Some(Cost {
        seconds: work as f64 / result[speed].as_f64().filter(|&speed| speed > 0.0 && work > 0)?,
        cpu_seconds: result["cpu_seconds"].as_f64(),
        cycles: result["cycles"].as_u64(),
        instructions: result["instructions"].as_u64(),
    })
}

impl Binary {
    pub(super) fn name(&self) -> String {
        let words: Vec<_> = self.0.iter().map(|word| text::printable(&word.to_string_lossy())).collect();
        words.join(" ")
    }

    /// Runs a workload once. Every setting is spelled out, since another build may have other defaults, and other
    /// workloads under the same names.
    pub(super) fn run(
        &self,
        workload: &Workload,
        threads: usize,
        patience: Duration,
        stop: &Stop,
    ) -> Result<Option<Run>> {
        let (conditions, pieces) = (workload.conditions()?, workload.pieces);
        let backend = conditions.player.backend.filter(|&backend| backend != Backend::default());
        let machine = Keywords::default().with("threads", threads);
        let machine = backend.into_iter().fold(machine, |all, backend| all.with("backend", backend));
        if let Some(queue) = workload.perft_queue() {
            let line = machine.command(&format!("perft {}", queue::letters(queue)));
            return self.ask(&line, patience, stop, |result| {
                let nodes = result["nodes"].as_u64()?;
                Some(Run::of_perft(nodes, cost(result, nodes, "nodes_per_second")?))
            });
        }
        ensure!(
            conditions.deal.is_random(),
            "two builds are compared on a seed's pieces, so {} cannot be used",
            Setting("pieces")
        );
        let by_name = workload.is_perfect().then(|| Keywords::default().with("only", workload.name));
        let player = by_name
            .or_else(|| conditions.keywords())
            .ok_or_else(|| invalid!("another build cannot play {}", quote(&conditions.player.name)))?;
        let line = player.and(machine).with("max_pieces", pieces).with("repeat", 1).command("bench");
        self.ask(&line, patience, stop, |report| {
            let result = report["results"].get(0).filter(|result| result["pieces"] == pieces)?;
            let signature = u32::from_str_radix(result["signature"].as_str()?, 16).ok()?;
            let evaluations = result["evaluations"].as_u64()?;
            Some(Run { pieces, evaluations, signature, cost: cost(result, pieces, "pieces_per_second")? })
        })
    }

    /// The model that it plays when none is named.
    pub(super) fn default_model(&self, patience: Duration, stop: &Stop) -> Result<Option<String>> {
        self.ask("bench --preset greedy --max-pieces 1 --repeat 1", patience, stop, |report| {
            report["results"][0]["settings"]["model"].as_str().map(str::to_owned)
        })
    }

    /// Runs a command, and has `read` take what it wants from the JSON. `None` after a stop.
    fn ask<T>(
        &self,
        line: &str,
        patience: Duration,
        stop: &Stop,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let (name, first) = self.0.split_first().ok_or_else(|| invalid!("a build's command is empty"))?;
        let arguments = shlex::split(line).expect("the words were quoted");
        let mut program = Program::spawn(Command::new(name).args(first).args(arguments).arg("--json"))?;
        let failed = |cause| Error::Invalid(format!("`{} {line} --json` failed: {cause}", self.name()));
        let Some(answer) = program.receive(patience, stop).map_err(failed)? else { return Ok(None) };
        text::json(&answer).ok().and_then(|result| read(&result)).map(Some).ok_or_else(|| {
            failed(program.blame(format_args!(
                "it wrote {}, which is not this benchmark's result; is it a build of quadrop?",
                quote(&answer)
            )))
        })
    }
}
