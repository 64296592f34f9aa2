//! The benchmark: fixed workloads, timed alone, against another side, or over a range of depths or threads.

mod against;
mod binary;
mod cost;
mod perfect;
mod profile;
mod report;
mod rounds;
mod sweep;
mod timing;
mod workload;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::keywords::Options;
use quadrop_base::{files, options};
use quadrop_engine::AnyPlayer;
use quadrop_model::DEFAULT_MODEL;
use quadrop_run::Control;
use quadrop_run::settings::exclusive;
use quadrop_simd::Backend;

pub use self::against::SpeedComparison;
pub use self::cost::{Cost, Measure};
pub use self::profile::Profile;
pub use self::report::{BenchReport, Results, SpeedRatio, SpeedReport};
pub use self::rounds::Verdict;
pub use self::sweep::{Axis, Sweep, SweepReport, SweepStep};
pub use self::timing::Timing;
pub use self::workload::Workload;
use crate::Attempt;
use crate::settings::Settings;

/// The signature that a plain `quadrop bench` prints on every machine. A test keeps it true.
pub const SIGNATURE: &str = "ccc5f397";

const USUAL_REPEAT: usize = 5;
const MAX_REPEAT: usize = 10_000;

options! {
    /// All that `quadrop bench` does. It picks [`Workload`]s, and times them alone, in a [`SpeedComparison`] or in a
    /// [`Sweep`].
    ///
    /// ```
    /// let report = quadrop::bench::Bench::default().only(["greedy", "perft"]).max_pieces(400).repeat(1).run()?;
    /// assert_eq!(Vec::from_iter(report.timings().map(|timing| timing.pieces)), [400, 153]);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Bench {
        /// Run only these workloads: greedy, two-piece, exact, java, mlp-greedy, mlp-search, default, attack, perft,
        /// perfect, or all [default: all but the last three]
        only: Vec<String>,
        /// How many times to run each workload [default: 5]; against another side, the most rounds
        repeat: Option<usize>,
        /// Pieces in each run of a workload, which changes the signature
        max_pieces: Option<u64>,
        /// Time this build and another, of any release, in alternating rounds
        against: Option<PathBuf> = "BINARY",
        /// Time --backend and this back end in alternating rounds
        against_backend: Option<Backend>,
        /// Time the default workload, or those chosen, at each depth or on each number of threads
        sweep: Option<Axis>,
        /// Play each workload once more, to show where its time goes: moves, first pass, network and search
        profile: bool,
        /// Draw the results as SVG
        plot: Option<PathBuf>,
        ..comparison: SpeedComparison,
        ..settings: Settings,
        ; this_build: Vec<OsString>,
    }
}

impl Bench {
    /// Our side of [`Self::against`]: a build of the command, and any first arguments.
    #[must_use]
    pub fn this_build(self, words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { this_build: words.into_iter().map(Into::into).collect(), ..self }
    }

    /// Times what the options name.
    pub fn run(&self) -> Result<BenchReport> {
        self.start(None, &Control::new())?.whole()
    }

    /// Times `own`, if it is given. The threads are those of the options. After a stop the report has what was timed,
    /// and it comes with the error if the plot could not be saved.
    pub fn start(
        &self,
        own: Option<&(dyn AnyPlayer + 'static)>,
        control: &Control,
    ) -> Result<Attempt<BenchReport>> {
        self.check()?;
        let _lock = quadrop_run::plot::claim(&self.plot, control)?;
        let (machine, cores) =
            (&self.settings.machine, std::thread::available_parallelism().map_or(1, usize::from));
        let threads = machine.threads.unwrap_or(if self.sweep == Some(Axis::Threads) { cores } else { 1 });
        let (control, backend) = (&control.clone().threads(threads), machine.backend.unwrap_or_default());
        let workloads = self.sized(own, backend, control)?;
        let repeat = self.repeat.unwrap_or(USUAL_REPEAT);
        let results = if let Some(sides) = self.sides(backend) {
            let comparison = SpeedComparison { sides, rounds: self.repeat, ..self.comparison.clone() };
            Results::Comparison(comparison.run_with(&workloads, control)?)
        } else if let Some(axis) = self.sweep {
            let sweep = Sweep { axis, most_threads: threads, pieces: self.max_pieces, repeat };
            Results::Sweep(sweep.run_with(&workloads, control)?)
        } else {
            self.timings(&workloads, control)?
        };
        let done = BenchReport::new(results, backend, threads, control.is_stopped());
        // A stop before the first result leaves an older picture as it is.
        let plot = self.plot.as_ref().filter(|_| done.timings().next().is_some());
        let error =
            plot.and_then(|path| done.plot().and_then(|svg| files::write(path, svg.as_bytes())).err());
        Ok(Attempt { done, error })
    }

    /// Like [`Self::run`], for options that only pick and size workloads. It needs no file, thread or other program, so
    /// it runs in a browser.
    pub fn time(&self, control: &Control) -> Result<BenchReport> {
        let (control, backend) =
            (&control.clone().threads(1), self.settings.machine.backend.unwrap_or_default());
        let results = self.timings(&self.sized(None, backend, control)?, control)?;
        Ok(BenchReport::new(results, backend, 1, control.is_stopped()))
    }

    fn timings(&self, workloads: &[Workload], control: &Control) -> Result<Results> {
        let (mut results, share) = (Vec::new(), |done| done as f64 / workloads.len() as f64);
        for (done, workload) in workloads.iter().enumerate() {
            let part = control.part(share(done)..share(done + 1));
            let Some(timing) = workload.time_with(self.repeat.unwrap_or(USUAL_REPEAT), &part)? else { break };
            let profile = if self.profile { workload.profile(control)? } else { None };
            results.push(Timing { profile, ..timing });
        }
        Ok(Results::Timings { results })
    }

    fn sized(
        &self,
        own: Option<&(dyn AnyPlayer + 'static)>,
        backend: Backend,
        control: &Control,
    ) -> Result<Vec<Workload>> {
        let sized = |workload| self.max_pieces.into_iter().fold(workload, Workload::pieces);
        Ok(self.workloads(own, backend, control)?.into_iter().map(sized).collect())
    }

    fn check(&self) -> Result<()> {
        let (build, backend) =
            (("against", self.against.is_some()), ("against_backend", self.against_backend.is_some()));
        let kinds = [build, backend, ("sweep", self.sweep.is_some()), ("profile", self.profile)];
        if let [one, other, ..] = Vec::from_iter(kinds.into_iter().filter(|kind| kind.1))[..] {
            exclusive(one, other)?;
        }
        exclusive(("timeout", self.comparison.timeout.is_some()), backend)?;
        if let Some(name) = self.comparison.keywords().names().next() {
            let [name, one, other] = [name, build.0, backend.0].map(Setting);
            ensure!(build.1 || backend.1, "{name} is for a comparison, so it needs {one} or {other}");
        }
        self.settings.refuse_to_overwrite_inputs([&self.plot])?;
        files::check_not_inputs(&self.plot, self.against.clone())?;
        Ok(())
    }

    fn workloads(
        &self,
        own: Option<&(dyn AnyPlayer + 'static)>,
        backend: Backend,
        control: &Control,
    ) -> Result<Vec<Workload>> {
        if own.is_some() || self.settings.portable().names().any(|name| name != "backend") {
            let only = Setting("only");
            ensure!(
                self.only.is_empty(),
                "{only} picks a standard workload, and the other flags describe your own"
            );
            let (conditions, player) = self.settings.resolve(own, control)?;
            let is_unnamed = own.is_none() && self.settings.player.model.is_none();
            let mut workload = Workload::custom(conditions.deal, player);
            workload.has_default_model = is_unnamed && conditions.player.name == DEFAULT_MODEL;
            return Ok(vec![workload]);
        } else if self.only.is_empty() && self.sweep.is_none() {
            return workload::STANDARD.iter().map(|name| Workload::named(name, backend)).collect();
        }
        let mut names: Vec<_> =
            self.only.iter().flat_map(|names| names.split(',')).map(str::to_lowercase).collect();
        names.extend(names.is_empty().then(|| "default".to_owned()));
        if names == ["all"] {
            names = workload::NAMES.map(str::to_owned).into();
        }
        // The signature does not depend on the order in which they were typed.
        names.sort_by_key(|name| workload::NAMES.iter().position(|known| known == name));
        names.dedup();
        names.iter().map(|name| Workload::named(name, backend)).collect()
    }

    fn sides(&self, backend: Backend) -> Option<against::Sides> {
        let Some(path) = &self.against else {
            return self.against_backend.map(|theirs| SpeedComparison::backends(backend, theirs).sides);
        };
        // A bare name would be looked for on the PATH alone.
        let is_here = path.is_file() && path.parent() == Some(Path::new(""));
        let theirs = if is_here { Path::new(".").join(path) } else { path.clone() };
        Some(SpeedComparison::builds(self.this_build.clone(), [theirs.into()]).sides)
    }
}
