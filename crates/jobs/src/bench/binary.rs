//! A build of the command, timed through its own `bench`. Only flags and fields of the first release are used.

use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

use quadrop_base::error::{Error, Result, Setting, ensure, invalid, quote};
use quadrop_base::keywords::Keywords;
use quadrop_base::text;
use quadrop_run::{Program, Stop};
use quadrop_simd::Backend;
use serde::Deserialize;

use super::{Timing, Workload};

/// A program and its first arguments.
#[derive(Clone, Debug)]
pub(super) struct Binary(pub Vec<OsString>);

#[derive(Deserialize)]
struct Printed {
    results: [Run; 1],
}

#[derive(Deserialize)]
struct Run {
    pieces: u64,
    pieces_per_second: f64,
    evaluations: u64,
    signature: String,
    settings: Settings,
}

#[derive(Deserialize)]
struct Settings {
    model: String,
}

impl Binary {
    pub(super) fn name(&self) -> String {
        let words: Vec<_> = self.0.iter().map(|word| text::printable(&word.to_string_lossy())).collect();
        words.join(" ")
    }

    /// Runs a workload once, on as many threads as the current pool has. Every setting is spelled out, since another
    /// build may have other defaults, and other workloads under the same names.
    pub(super) fn time(
        &self,
        workload: &Workload,
        patience: Duration,
        stop: &Stop,
    ) -> Result<Option<Timing>> {
        let mut timing = workload.untimed()?;
        let conditions = &timing.conditions;
        ensure!(
            conditions.deal.is_random(),
            "two builds are compared on a seed's pieces, so {} cannot be used",
            Setting("pieces")
        );
        let backend = conditions.player.backend.filter(|&backend| backend != Backend::default());
        let keywords = conditions
            .keywords()
            .ok_or_else(|| invalid!("another build cannot play {}", quote(&conditions.player.name)))?
            .with("threads", rayon::current_num_threads());
        let keywords = backend.into_iter().fold(keywords, |all, backend| all.with("backend", backend));
        let Some(run) = self.run(keywords, workload.pieces, patience, stop)? else { return Ok(None) };
        timing.evaluations = run.evaluations;
        timing.signature = u32::from_str_radix(&run.signature, 16)
            .map_err(|_| invalid!("{} printed {} for a signature", self.name(), quote(&run.signature)))?;
        timing.seconds.push(run.pieces as f64 / run.pieces_per_second);
        Ok(Some(timing))
    }

    /// The model that it plays when none is named.
    pub(super) fn default_model(&self, patience: Duration, stop: &Stop) -> Result<Option<String>> {
        let run = self.run(Keywords::default().with("preset", "greedy"), 1, patience, stop)?;
        Ok(run.map(|run| run.settings.model))
    }

    fn run(&self, keywords: Keywords, pieces: u64, patience: Duration, stop: &Stop) -> Result<Option<Run>> {
        let mut keywords = keywords.with("max_pieces", pieces).with("repeat", 1);
        keywords.push("json", Vec::new());
        let line = keywords.command("bench");
        let (name, first) = self.0.split_first().ok_or_else(|| invalid!("a build's command is empty"))?;
        let arguments = shlex::split(&line).expect("the words were quoted");
        let mut program = Program::spawn(Command::new(name).args(first).args(arguments))?;
        let failed = |cause| Error::Invalid(format!("`{} {line}` failed: {cause}", self.name()));
        let Some(answer) = program.receive(patience, stop).map_err(failed)? else { return Ok(None) };
        let run = text::json(&answer).ok().map(|Printed { results: [run] }| run);
        match run.filter(|run| run.pieces == pieces && run.pieces_per_second > 0.0) {
            Some(run) => Ok(Some(run)),
            None => Err(failed(program.blame(format_args!(
                "it wrote {}, which is not this benchmark's result; is it a build of quadrop?",
                quote(&answer)
            )))),
        }
    }
}
