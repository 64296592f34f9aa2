//! Two builds, or two back ends, timed in alternating rounds.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use quadrop_base::error::{Result, Setting, check_positive, check_range, ensure, invalid};
use quadrop_base::text::grouped;
use quadrop_base::{Seed, options};
use quadrop_model::Model;
use quadrop_run::Control;
use quadrop_simd::Backend;

use super::binary::Binary;
use super::rounds::{Ratios, Rounds};
use super::timing::Run;
use super::workload::SHARES;
use super::{MAX_REPEAT, Measure, SpeedRatio, SpeedReport, Workload};

/// About how long a run of a round lasts. The shorter it is, the more alike the machine stays within a round.
pub(super) const RUN_SECONDS: f64 = 0.01;
/// A run is longer, up to this, if its games would otherwise end before they clear lines.
const LONGEST_RUN: f64 = 0.05;
const ENOUGH_PIECES: u64 = 12 * SHARES;

options! {
    /// Answers "did my change make it slower?". Both sides are measured in the same way, in short rounds, until each
    /// workload's interval is tight, or clear of the gate, or the time is up.
    ///
    /// ```
    /// use quadrop::{Backend, Bot, Model, Rules, SpeedComparison, Workload};
    ///
    /// let workload = Workload::new(Rules::default(), Bot::new(Model::builtin("dt20")?)).pieces(160);
    /// let report = SpeedComparison::backends(Backend::default(), "scalar".parse()?).rounds(9).run(&[workload])?;
    /// println!("{:.2?} times as fast, 95% in {:?}", report.results[0].ratio, report.results[0].ci95);
    /// assert_eq!(report.results[0].same_moves, Some(true));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct SpeedComparison {
        /// The gate. A ratio, our speed over theirs, passes if its whole interval is above this, fails if that is wholly
        /// under it, and is otherwise inconclusive
        fail_under: Option<f64> = "R",
        /// The time for the whole comparison [default: rounds of 15 a workload up to 60, and 45 more for a gate]
        seconds: Option<f64> = "S",
        /// What speeds are compared by [default: on one thread the first of cycles, cpu and wall that both sides have,
        /// and on several wall]
        measure: Option<Measure>,
        /// How long the other build may take for one run [default: 10, plus 50 times what this one took]
        timeout: Option<f64> = "S",
        ; sides: Sides,
        rounds: Option<usize>,
    }
}

/// Ours, then theirs.
#[derive(Clone, Debug)]
pub(crate) enum Sides {
    Builds([Binary; 2]),
    Backends([Backend; 2]),
}

impl Default for Sides {
    fn default() -> Self {
        Self::Backends(Default::default())
    }
}

/// One workload on both sides.
struct Pair {
    /// As each side plays it, at the size of the next run.
    workloads: [Workload; 2],
    /// The longest runs so far, which are of the whole workload if there was time.
    longest: [Run; 2],
    /// Those of the rounds.
    runs: [Vec<Run>; 2],
    /// How long our last run took, with its start.
    lead: Duration,
    /// The same for both sides.
    took: f64,
    measure: Measure,
    same_moves: bool,
    is_whole: bool,
    note: Option<String>,
}

impl Pair {
    /// The pieces in a run of a round, by the speed of the longest runs so far.
    fn round_size(&self) -> u64 {
        let is_wall = self.measure == Measure::Wall;
        let seconds = |run: &Run| run.cost.by(Measure::Cpu).filter(|_| !is_wall).unwrap_or(run.cost.seconds);
        let speed = self.longest.iter().map(|run| run.pieces as f64 / seconds(run)).product::<f64>().sqrt();
        // The clock also counts the wait for threads to wake, which a longer run makes little of.
        let usual = RUN_SECONDS * if is_wall { 3.0 } else { 1.0 };
        ENOUGH_PIECES.clamp((speed * usual) as u64, (speed * LONGEST_RUN) as u64).max(1)
    }

    /// About how long both sides would take for this many pieces, if the longest runs were the last.
    fn seconds_for(&self, pieces: u64) -> f64 {
        let more = pieces as f64 / self.longest[0].pieces as f64 - 1.0;
        self.took + more * self.longest.iter().map(|run| run.cost.seconds).sum::<f64>()
    }

    fn resize(&mut self, pieces: u64) {
        self.workloads.iter_mut().for_each(|workload| workload.pieces = pieces);
    }

    fn reseed(&mut self, seed: Seed) {
        self.workloads.iter_mut().for_each(|workload| workload.deal.seed = seed);
    }
}

impl SpeedComparison {
    /// Two builds of the `quadrop` command, of any release. Each is a program and any first arguments, such as
    /// `["target/release/quadrop"]`. They are told a workload's model by its name or path.
    pub fn builds<S: Into<OsString>>(
        ours: impl IntoIterator<Item = S>,
        theirs: impl IntoIterator<Item = S>,
    ) -> Self {
        let ours = Binary(ours.into_iter().map(Into::into).collect());
        let theirs = Binary(theirs.into_iter().map(Into::into).collect());
        Self { sides: Sides::Builds([ours, theirs]), ..Self::default() }
    }

    /// Two back ends, in this process.
    pub fn backends(ours: Backend, theirs: Backend) -> Self {
        Self { sides: Sides::Backends([ours, theirs]), ..Self::default() }
    }

    /// The most rounds of a workload. An interval needs 8 for one workload, and 11 for seven.
    #[must_use]
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds: Some(rounds), ..self }
    }

    /// Compares the sides on one thread.
    pub fn run(&self, workloads: &[Workload]) -> Result<SpeedReport> {
        self.run_with(workloads, &Control::new().threads(1))
    }

    /// Compares them on the control's threads. After a stop, the report has the rounds so far.
    pub fn run_with(&self, workloads: &[Workload], control: &Control) -> Result<SpeedReport> {
        control.refuse_cluster()?;
        check_range("repeat", self.rounds.unwrap_or(1), 1..=MAX_REPEAT)?;
        for (name, value) in
            [("seconds", self.seconds), ("fail_under", self.fail_under), ("timeout", self.timeout)]
        {
            value.map_or(Ok(()), |value| check_positive(name, value))?;
        }
        ensure!(!workloads.is_empty(), "there is no workload to compare");
        let threads = control.install(|| Ok(rayon::current_num_threads()))?;
        Session { options: self, control, threads, start: Instant::now() }.compare(workloads)
    }
}

/// A comparison under way.
struct Session<'a> {
    options: &'a SpeedComparison,
    control: &'a Control<'a>,
    threads: usize,
    start: Instant,
}

impl Session<'_> {
    fn elapsed(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    fn has_time_for(&self, seconds: f64) -> bool {
        self.options.seconds.is_none_or(|limit| self.elapsed() + seconds < limit)
            && !self.control.is_stopped()
    }

    fn compare(&self, workloads: &[Workload]) -> Result<SpeedReport> {
        let &SpeedComparison { fail_under, seconds, rounds, .. } = self.options;
        let mut pairs = Vec::new();
        for workload in workloads.iter().take_while(|_| self.has_time_for(0.0)) {
            self.control.progress(0.0, workload.name);
            pairs.extend(self.prepare(workload, workloads.len())?);
        }
        let mut rounds = Rounds::new(workloads.len(), fail_under, rounds.unwrap_or(MAX_REPEAT));
        let end = seconds.unwrap_or(self.elapsed() + rounds.usual_seconds());
        let fits = |pair: &Pair| self.elapsed() + pair.took < end && !self.control.is_stopped();
        while let Some(number) = rounds.next(|number| pairs.get(number).is_some_and(fits)) {
            self.control.progress(self.elapsed() / end, workloads[number].name);
            if let Some(ratio) = self.round(&mut pairs[number], &mut rounds)? {
                rounds.add(number, ratio);
            }
        }

        let mut pairs = pairs.into_iter();
        let result = |(workload, ratios)| self.result(workload, pairs.next(), ratios);
        let results = workloads.iter().zip(&rounds.ratios).map(result).collect::<Result<_>>()?;
        let against = match &self.options.sides {
            Sides::Builds([_, theirs]) => theirs.name(),
            Sides::Backends([_, theirs]) => theirs.to_string(),
        };
        Ok(SpeedReport { against, fail_under, results })
    }

    fn result(&self, workload: &Workload, pair: Option<Pair>, ratios: &Ratios) -> Result<SpeedRatio> {
        let mut result = SpeedRatio {
            name: workload.name,
            ratio: ratios.median(),
            ci95: ratios.ci95(),
            verdict: self.options.fail_under.map(|gate| ratios.verdict(gate)),
            rounds: ratios.rounds(),
            ..SpeedRatio::default()
        };
        let Some(Pair { workloads, longest, runs, measure, same_moves, is_whole, note, .. }) = pair else {
            return Ok(result);
        };
        let [ours, theirs] = [0, 1].map(|side| workloads[side].timing(longest[side], &runs[side]));
        let cut = (!is_whole)
            .then(|| format!("there was time for only {} of its pieces", grouped(longest[0].pieces)));
        result.note = note.into_iter().chain(cut).reduce(|first, second| format!("{first}; {second}"));
        let (ours, theirs, measure, same_moves) =
            (Some(ours?), Some(theirs?), Some(measure), Some(same_moves));
        Ok(SpeedRatio { ours, theirs, measure, same_moves, is_whole, ..result })
    }

    /// One run of one side, given how long ours took. `None` after a stop.
    fn run(&self, side: usize, workload: &Workload, lead: Duration) -> Result<Option<Run>> {
        match &self.options.sides {
            Sides::Builds(builds) => {
                let patience = [Duration::MAX, self.patience(lead)][side];
                builds[side].run(workload, self.threads, patience, &self.control.stop)
            }
            Sides::Backends(_) => workload.run(&self.control.quiet().threads(self.threads)),
        }
    }

    fn patience(&self, lead: Duration) -> Duration {
        let seconds = self.options.timeout.unwrap_or((10.0 + 50.0 * lead.as_secs_f64()).round());
        Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
    }

    /// Runs both sides, starting with `first`, and compares their moves. The runs are ours and then theirs.
    fn run_both(&self, pair: &mut Pair, first: usize) -> Result<Option<[Run; 2]>> {
        let (start, mut runs) = (Instant::now(), pair.longest);
        for side in [first, 1 - first] {
            let own_start = Instant::now();
            let Some(run) = self.run(side, &pair.workloads[side], pair.lead)? else { return Ok(None) };
            runs[side] = run;
            pair.lead = if side == 0 { own_start.elapsed() } else { pair.lead };
        }
        pair.took = start.elapsed().as_secs_f64();
        pair.same_moves &= runs[0].signature == runs[1].signature;
        pair.measure = self.measure(runs)?;
        Ok(Some(runs))
    }

    fn measure(&self, runs: [Run; 2]) -> Result<Measure> {
        let costs = runs.map(|run| run.cost);
        let Some(measure) = self.options.measure else { return Ok(Measure::steadiest(costs, self.threads)) };
        match costs.iter().position(|cost| cost.by(measure).is_none()) {
            Some(0) => Err(invalid!("{} is {measure}, which is not counted here", Setting("measure"))),
            Some(_) => {
                Err(invalid!("{} is {measure}, which the other side does not report", Setting("measure")))
            }
            None => Ok(measure),
        }
    }

    /// Has each side place one piece, which finds a broken build soon, and settles what they play.
    fn probe(&self, workload: &Workload, note: Option<String>) -> Result<Option<Pair>> {
        let probe = workload.clone().pieces(workload.pieces.min(1));
        let workloads = match &self.options.sides {
            Sides::Builds(_) => [probe.clone(), probe],
            Sides::Backends(backends) => {
                let [ours, theirs] =
                    backends.map(|backend| probe.changed(|player| player.backend = Some(backend)));
                [ours?, theirs?]
            }
        };
        let start = Instant::now();
        let Some(ours) = self.run(0, &workloads[0], Duration::ZERO)? else { return Ok(None) };
        let lead = start.elapsed();
        let theirs = match (self.run(1, &workloads[1], lead), &self.options.sides) {
            (Err(refusal), Sides::Builds([_, theirs]))
                if workload.has_default_model && start.elapsed() < self.patience(lead) =>
            {
                let Some(name) = theirs.default_model(self.patience(lead), &self.control.stop)? else {
                    return Ok(None);
                };
                let own = workload.describe().name;
                let model = Model::builtin(&name).ok().filter(|_| name != own).ok_or(refusal)?;
                let note = format!(
                    "both sides play {name}, the other build's default model, since it cannot play {own}"
                );
                let mut shared = workload.changed(|player| player.model = Some(model))?;
                shared.has_default_model = false;
                return self.probe(&shared, Some(note));
            }
            (theirs, _) => theirs?,
        };
        let Some(theirs) = theirs else { return Ok(None) };
        Ok(Some(Pair {
            workloads,
            longest: [ours, theirs],
            runs: Default::default(),
            lead,
            took: start.elapsed().as_secs_f64(),
            measure: self.measure([ours, theirs])?,
            same_moves: ours.signature == theirs.signature,
            is_whole: workload.pieces == 1,
            note,
        }))
    }

    /// Finds the size of a round's runs. Then it plays the whole workload on each side, to compare every move, unless
    /// that would take over half of its share of the time among `count` workloads.
    fn prepare(&self, workload: &Workload, count: usize) -> Result<Option<Pair>> {
        let Some(mut pair) = self.probe(workload, None)? else { return Ok(None) };
        let grow = |pair: &mut Pair, pieces: u64, is_fair: &dyn Fn(f64) -> bool| {
            let seconds = pair.seconds_for(pieces);
            if pieces > pair.workloads[0].pieces && is_fair(seconds) && self.has_time_for(seconds) {
                pair.resize(pieces);
                if let Some(runs) = self.run_both(pair, 0)? {
                    (pair.longest, pair.is_whole) = (runs, pieces == workload.pieces);
                }
            }
            Result::<()>::Ok(())
        };
        // A tiny run is mostly its start, so its speed is too low, and a second look corrects that.
        for _ in 0..2 {
            let pieces = pair.round_size().min(workload.pieces);
            grow(&mut pair, pieces, &|_| true)?;
        }
        let share = self.options.seconds.map_or(f64::INFINITY, |seconds| seconds / count as f64);
        grow(&mut pair, workload.pieces, &|seconds| 2.0 * seconds < share)?;
        let pieces = pair.round_size().min(workload.pieces);
        pair.took = pair.seconds_for(pieces);
        pair.resize(pieces);
        Ok(Some(pair))
    }

    /// Our speed over theirs in one round, on pieces that no other round has. `None` after a stop.
    fn round(&self, pair: &mut Pair, rounds: &mut Rounds) -> Result<Option<f64>> {
        let seed = pair.workloads[0].deal.seed;
        pair.reseed(Seed(seed.0.wrapping_add(pair.runs[0].len() as u64)));
        // Cores differ in speed from moment to moment, so both sides get the same one. Another program may need several.
        let is_alone = self.threads == 1 && pair.workloads[0].describe().command.is_none();
        let cores = core_affinity::get_core_ids().filter(|cores| is_alone && !cores.is_empty());
        let (core, first) = (cores.map(|cores| cores[rounds.coin.below(cores.len())]), rounds.coin.below(2));
        let pinned = || {
            core.map(core_affinity::set_for_current);
            self.run_both(pair, first)
        };
        let runs = std::thread::scope(|scope| scope.spawn(pinned).join());
        pair.reseed(seed);
        let Some(runs) = runs.unwrap_or_else(|panic| std::panic::resume_unwind(panic))? else {
            return Ok(None);
        };
        pair.runs.iter_mut().zip(runs).for_each(|(all, run)| all.push(run));
        let [ours, theirs] = runs.map(|run| run.cost.by(pair.measure).map(|cost| cost / run.pieces as f64));
        Ok(theirs.zip(ours).map(|(theirs, ours)| theirs / ours))
    }
}
