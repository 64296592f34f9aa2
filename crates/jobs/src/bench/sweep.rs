//! A workload at each depth of search, or on each number of threads.

use quadrop_base::error::{Result, check_range, ensure, invalid};
use quadrop_base::keywords::choices;
use quadrop_engine::search::{Beam, Lookahead};
use quadrop_formats::speed_plot::{self, Curve};
use quadrop_run::Control;
use serde::Serialize;

use super::timing::Run;
use super::workload::{SHARES, usual_pieces};
use super::{MAX_REPEAT, Timing, USUAL_REPEAT, Workload};

/// A sweep goes at least this deep.
const DEPTH: usize = 3;

choices! {
    /// What a [`Sweep`] varies.
    pub enum Axis {
        /// From 0 to 3 pieces after the current one, or to the preview plus the chance.
        Depth = "depth",
        /// 1, 2, 4 and so on, up to the threads given or all cores.
        Threads = "threads",
    }
}

/// What each step of depth costs, or each thread gains. The steps take turns, so a machine that drifts slows them alike.
///
/// ```
/// use quadrop::{Bot, Model, Rules, Sweep, Workload};
///
/// let workload = Workload::new(Rules::default(), Bot::new(Model::builtin("dt20")?));
/// let report = Sweep::threads(2).pieces(160).repeat(1).run(&[workload])?;
/// println!("two threads are {:.1} times as fast as one", report.results[1].speedup);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    pub(super) axis: Axis,
    pub(super) most_threads: usize,
    pub(super) pieces: Option<u64>,
    pub(super) repeat: usize,
}

/// The result of a [`Sweep`]. It serialises to the JSON of `quadrop bench` with one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepReport {
    /// `depth` or `threads`.
    pub sweep: &'static str,
    /// By workload, and then by step.
    pub results: Vec<SweepStep>,
}

/// One workload at one depth, on one number of threads.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepStep {
    /// Its speed and its settings.
    #[serde(flatten)]
    pub timing: Timing,
    /// The pieces searched after the current one, known and unknown.
    pub depth: usize,
    /// The threads that it ran on.
    pub threads: usize,
    /// Its pieces a second, over those of the workload's first step.
    pub speedup: f64,
}

impl Sweep {
    /// Searches from 0 to 3 pieces ahead, or as far as the workload does. The workload's preview comes first and then
    /// unknown pieces, under its beam. A greedy workload gets a preview of 1 and the `auto` beam.
    pub fn depth() -> Self {
        Self { axis: Axis::Depth, most_threads: 1, pieces: None, repeat: USUAL_REPEAT }
    }

    /// Runs on 1, 2, 4 and so on up to `most` threads. A workload is 16 games, so it has no use for more than 16.
    pub fn threads(most: usize) -> Self {
        Self { axis: Axis::Threads, most_threads: most, ..Self::depth() }
    }

    /// The pieces of every step. By default each depth gets what [`Workload::new`] would give it, and each number of
    /// threads the workload's own.
    #[must_use]
    pub fn pieces(self, pieces: u64) -> Self {
        Self { pieces: Some(pieces), ..self }
    }

    /// How many times each step runs. The default is 5.
    #[must_use]
    pub fn repeat(self, repeat: usize) -> Self {
        Self { repeat, ..self }
    }

    /// Sweeps each workload. Depths are timed on one thread.
    pub fn run(&self, workloads: &[Workload]) -> Result<SweepReport> {
        self.run_with(workloads, &Control::new().threads(1))
    }

    /// Times depths on the control's threads. After a stop, the report has the steps that ran.
    pub fn run_with(&self, workloads: &[Workload], control: &Control) -> Result<SweepReport> {
        control.refuse_cluster()?;
        check_range("repeat", self.repeat, 1..=MAX_REPEAT)?;
        let threads = match self.axis {
            Axis::Threads => thread_counts(self.most_threads, control)?,
            Axis::Depth => vec![control.install(|| Ok(rayon::current_num_threads()))?],
        };
        let mut results = Vec::new();
        for (number, workload) in workloads.iter().enumerate() {
            let players =
                if self.axis == Axis::Threads { vec![workload.clone()] } else { depths(workload, control)? };
            let players =
                players.into_iter().map(|player| self.pieces.into_iter().fold(player, Workload::pieces));
            let steps: Vec<_> = players
                .flat_map(|player| threads.iter().map(move |&threads| (player.clone(), threads)))
                .collect();
            let show =
                |share| control.progress((number as f64 + share) / workloads.len() as f64, workload.name);
            results.extend(self.time(&steps, control, show)?);
        }
        Ok(SweepReport { sweep: if self.axis == Axis::Threads { "threads" } else { "depth" }, results })
    }

    fn time(
        &self,
        steps: &[(Workload, usize)],
        control: &Control,
        show: impl Fn(f64),
    ) -> Result<Vec<SweepStep>> {
        let (mut runs, count) = (vec![Vec::<Run>::new(); steps.len()], self.repeat * steps.len());
        for run in 0..count {
            show(run as f64 / count as f64);
            let (workload, threads) = &steps[run % steps.len()];
            let Some(done) = workload.run(&control.quiet().threads(*threads))? else { break };
            runs[run % steps.len()].push(done);
        }
        let timing =
            |(runs, step): (&Vec<Run>, &(Workload, usize))| Some(step.0.timing(*runs.first()?, runs));
        let timings = runs.iter().zip(steps).map_while(timing).collect::<Result<Vec<_>>>()?;
        let first = timings.first().map_or(1.0, Timing::pieces_per_second);
        let step = |(timing, &(_, threads)): (Timing, &(Workload, usize))| {
            let depth = timing.conditions.player.lookahead.map_or(0, |own| own.preview() + own.chance());
            SweepStep { depth, threads, speedup: timing.pieces_per_second() / first, timing }
        };
        Ok(timings.into_iter().zip(steps).map(step).collect())
    }
}

fn thread_counts(most: usize, control: &Control) -> Result<Vec<usize>> {
    check_range("threads", most, 1..=1024)?;
    if most as u64 > SHARES {
        control.warn(format_args!("a workload is {SHARES} games, so the sweep ends at {SHARES} threads"));
    }
    let most = most.min(SHARES as usize);
    Ok((0..).map(|power| 1 << power).take_while(|&threads| threads < most).chain([most]).collect())
}

fn depths(workload: &Workload, control: &Control) -> Result<Vec<Workload>> {
    let own = workload.describe().lookahead.ok_or_else(|| invalid!("this player has no depth to sweep"))?;
    ensure!(own.simulations().is_none(), "MCTS chooses its own depth, so there is none to sweep");
    let (preview, beam) = if own.is_greedy() { (1, Beam::AUTO) } else { (own.preview(), own.beam()) };
    let mut steps = Vec::new();
    for depth in 0..=DEPTH.max(own.preview() + own.chance()) {
        let known = preview.min(depth);
        match Lookahead::new(known, depth - known, beam)
            .and_then(|search| search.check_for(workload.deal.rules))
        {
            Ok(lookahead) => {
                let step = workload.changed(|player| player.lookahead = Some(lookahead))?;
                let pieces = usual_pieces(&step.describe());
                steps.push(step.pieces(pieces));
            }
            Err(error) => control.warn(format_args!("depth {depth} is left out: {error}")),
        }
    }
    Ok(steps)
}

impl SweepReport {
    /// Draws each workload's speed by depth, or its speedup by threads, as SVG.
    pub fn plot(&self) -> Result<String> {
        let is_depth = self.sweep == "depth";
        let point = |step: &SweepStep| match is_depth {
            true => (step.depth, step.timing.speeds()),
            false => {
                let scale = step.speedup / step.timing.pieces_per_second();
                (step.threads, step.timing.speeds().map(|speed| speed * scale))
            }
        };
        let curve = |steps: &[SweepStep]| Curve {
            name: format!("{} ({})", steps[0].timing.name, steps[0].timing.conditions.player.name),
            points: steps.iter().map(point).collect(),
        };
        let curves: Vec<_> = self.results.chunk_by(|a, b| point(a).0 < point(b).0).map(curve).collect();
        if is_depth { speed_plot::depths(&curves) } else { speed_plot::threads(&curves) }
    }
}
