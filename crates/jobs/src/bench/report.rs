//! What a benchmark found.

use quadrop_base::error::Result;
use quadrop_base::text::{joined, rounded};
use quadrop_formats::speed_plot::{self, Row};
use quadrop_simd::Backend;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::timing::signature;
use super::{Measure, SweepReport, Timing, Verdict};

/// The result of a [`Bench`](super::Bench). It serialises to the JSON of `quadrop bench`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BenchReport {
    /// A checksum of every move, in hexadecimal. `None` if a workload was cut short.
    pub signature: Option<String>,
    /// The name of the back end.
    pub backend: &'static str,
    /// The processor's name where the system gives it, or else its architecture.
    pub cpu: String,
    /// The most threads that were used.
    pub threads: usize,
    /// This library's version.
    pub version: &'static str,
    /// The figures.
    #[serde(flatten)]
    pub results: Results,
}

/// The figures of each kind of benchmark.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Results {
    /// Each workload alone.
    Timings {
        /// In the order of the workloads.
        results: Vec<Timing>,
    },
    /// Against another side.
    Comparison(SpeedReport),
    /// At each depth, or on each number of threads.
    Sweep(SweepReport),
}

impl BenchReport {
    pub(super) fn new(results: Results, backend: Backend, threads: usize, is_stopped: bool) -> Self {
        let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        let cpu = name.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned();
        let is_cut =
            matches!(&results, Results::Comparison(all) if !all.results.iter().all(|one| one.is_whole));
        let version = env!("CARGO_PKG_VERSION");
        let report = Self { signature: None, backend: backend.name(), cpu, threads, version, results };
        let signature = format!("{:08x}", signature(report.timings().map(|timing| timing.signature)));
        Self { signature: (!is_stopped && !is_cut).then_some(signature), ..report }
    }

    /// The timing of each result, on our side.
    pub fn timings(&self) -> impl Iterator<Item = &Timing> {
        let timings: Vec<_> = match &self.results {
            Results::Timings { results } => results.iter().collect(),
            Results::Comparison(report) => report.results.iter().flat_map(|result| &result.ours).collect(),
            Results::Sweep(report) => report.results.iter().map(|step| &step.timing).collect(),
        };
        timings.into_iter()
    }

    /// Draws the results as SVG.
    pub fn plot(&self) -> Result<String> {
        let row = |timing: &Timing| Row {
            name: timing.name.to_owned(),
            caption: rounded(timing.pieces_per_second()),
            figures: timing.speeds(),
            is_bad: false,
        };
        match &self.results {
            Results::Timings { results } => speed_plot::speeds(&Vec::from_iter(results.iter().map(row))),
            Results::Comparison(report) => report.plot(),
            Results::Sweep(report) => report.plot(),
        }
    }
}

/// The result of a [`SpeedComparison`](super::SpeedComparison).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpeedReport {
    /// The other build's command, or the other back end.
    pub against: String,
    /// The gate, if there is one.
    pub fail_under: Option<f64>,
    /// One for each workload.
    pub results: Vec<SpeedRatio>,
}

/// How two sides compare on one workload. What there was no time to find is `None`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SpeedRatio {
    /// The name of the workload.
    pub name: &'static str,
    /// Our side. Its costs are those of the short runs, scaled to the whole workload.
    pub ours: Option<Timing>,
    /// The other side.
    pub theirs: Option<Timing>,
    /// What the speeds were compared by.
    pub measure: Option<Measure>,
    /// Our speed over theirs, in the median round.
    pub ratio: Option<f64>,
    /// The intervals of a report all hold together, 19 times in 20.
    pub ci95: Option<[f64; 2]>,
    /// What the gate says, if there is one.
    pub verdict: Option<Verdict>,
    /// Whether both sides made the same moves, in every run.
    pub same_moves: Option<bool>,
    /// Whether those runs included the whole workload.
    pub is_whole: bool,
    /// Each round is a run of each side.
    pub rounds: usize,
    /// Says so if the sides played another model than the workload's, or fewer pieces.
    pub note: Option<String>,
}

impl Serialize for SpeedRatio {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rest = json!({
            "measure": self.measure,
            "ratio": self.ratio,
            "ci95": self.ci95,
            "verdict": self.verdict,
            "too_slow": self.verdict == Some(Verdict::Fail),
            "same_moves": self.same_moves,
            "rounds": self.rounds,
            "note": self.note,
            "theirs": self.theirs,
        });
        joined([json!({"name": self.name}), json!(self.ours), rest]).serialize(serializer)
    }
}

impl SpeedReport {
    /// The worst verdict of any workload, if there is a gate.
    pub fn verdict(&self) -> Option<Verdict> {
        self.results.iter().filter_map(|result| result.verdict).max()
    }

    /// Draws each ratio with its interval, and the gate, as SVG.
    pub fn plot(&self) -> Result<String> {
        let row = |result: &SpeedRatio| {
            let (ratio, player) = (result.ratio?, &result.ours.as_ref()?.conditions.player.name);
            let [low, high] = result.ci95.unwrap_or([ratio; 2]);
            let model = result.note.as_ref().map(|_| format!(" ({player})"));
            let remark = match result.ci95 {
                _ if result.same_moves == Some(false) => ", other moves",
                None => ", no interval",
                Some(_) => "",
            };
            Some(Row {
                name: format!("{}{}", result.name, model.unwrap_or_default()),
                caption: format!("{ratio:.2}×{remark}"),
                figures: [low, ratio, high],
                is_bad: result.verdict == Some(Verdict::Fail),
            })
        };
        speed_plot::ratios(
            &self.against,
            &Vec::from_iter(self.results.iter().filter_map(row)),
            self.fail_under,
        )
    }
}
