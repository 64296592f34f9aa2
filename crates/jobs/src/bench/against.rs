//! Two builds, or two back ends, timed in alternating rounds.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use quadrop_base::error::{Result, Setting, check_positive, check_range, ensure};
use quadrop_model::Model;
use quadrop_run::Control;
use quadrop_simd::Backend;

use super::binary::Binary;
use super::rounds::{Limits, Rounds};
use super::{MAX_REPEAT, SHARES, SpeedRatio, SpeedReport, Timing, Workload};

/// About how long a run of a round lasts. The shorter it is, the more alike the machine stays within a round.
pub(super) const RUN_SECONDS: f64 = 0.03;

/// Answers "did my change make it slower?". Both sides are measured in the same way, in short rounds, until each
/// workload's interval is tight or the time is up.
///
/// ```
/// use quadrop::{Backend, Bot, Model, Rules, SpeedComparison, Workload};
///
/// let workload = Workload::new(Rules::default(), Bot::new(Model::builtin("dt20")?)).pieces(160);
/// let report = SpeedComparison::backends(Backend::default(), "scalar".parse()?).seconds(0.1).run(&[workload])?;
/// println!("{:.2} times as fast, 95% in {:?}", report.results[0].ratio, report.results[0].ci95);
/// assert!(report.results[0].same_moves);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpeedComparison {
    sides: Sides,
    seconds: Option<f64>,
    rounds: usize,
    fail_under: Option<f64>,
    timeout: Option<f64>,
}

/// Ours, then theirs.
#[derive(Clone, Debug)]
enum Sides {
    Builds([Binary; 2]),
    Backends([Backend; 2]),
}

/// One workload on both sides.
struct Match {
    /// What a run of a round plays.
    short: [Workload; 2],
    /// Those of the whole workload. They gain the time of each short run, scaled to the whole.
    timings: [Timing; 2],
    same_moves: bool,
    /// How long a run of theirs may take.
    patience: Duration,
    note: Option<String>,
}

impl SpeedComparison {
    /// Two builds of the `quadrop` command, of any release. Each is a program and any first arguments, such as
    /// `["target/release/quadrop"]`. They are told a workload's model by its name or path.
    pub fn builds<S: Into<OsString>>(
        ours: impl IntoIterator<Item = S>,
        theirs: impl IntoIterator<Item = S>,
    ) -> Self {
        let ours = Binary(ours.into_iter().map(Into::into).collect());
        Self::of(Sides::Builds([ours, Binary(theirs.into_iter().map(Into::into).collect())]))
    }

    /// Two back ends, in this process.
    pub fn backends(ours: Backend, theirs: Backend) -> Self {
        Self::of(Sides::Backends([ours, theirs]))
    }

    fn of(sides: Sides) -> Self {
        Self { sides, seconds: None, rounds: MAX_REPEAT, fail_under: None, timeout: None }
    }

    /// The time for all workloads together, though each gets the 8 to 11 rounds that an interval needs. The default is
    /// 15 s a workload, up to 60 s, and then up to 45 s more for those that look too slow.
    #[must_use]
    pub fn seconds(self, seconds: f64) -> Self {
        Self { seconds: Some(seconds), ..self }
    }

    /// The most rounds of a workload, once it has an interval.
    #[must_use]
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// Marks a workload as too slow if its whole interval is under this ratio. Its rounds end once the interval is on
    /// one side.
    #[must_use]
    pub fn fail_under(self, ratio: f64) -> Self {
        Self { fail_under: Some(ratio), ..self }
    }

    /// The seconds that the other build may take for one run. The default is 10, plus 50 times what ours took.
    #[must_use]
    pub fn timeout(self, seconds: f64) -> Self {
        Self { timeout: Some(seconds), ..self }
    }

    /// Compares the sides on one thread.
    pub fn run(&self, workloads: &[Workload]) -> Result<SpeedReport> {
        self.run_with(workloads, &Control::new().threads(1))
    }

    /// Compares them on the control's threads. After a stop, the report has the workloads that had a round.
    pub fn run_with(&self, workloads: &[Workload], control: &Control) -> Result<SpeedReport> {
        control.refuse_cluster()?;
        check_range("repeat", self.rounds, 1..=MAX_REPEAT)?;
        for (name, value) in
            [("seconds", self.seconds), ("fail_under", self.fail_under), ("timeout", self.timeout)]
        {
            value.map_or(Ok(()), |value| check_positive(name, value))?;
        }
        ensure!(!workloads.is_empty(), "there is no workload to compare");
        control.install(|| self.compare(workloads, control))
    }

    fn compare(&self, workloads: &[Workload], control: &Control) -> Result<SpeedReport> {
        let (start, limits) = (Instant::now(), Limits::new(workloads.len(), self.seconds, self.rounds));
        let show = |name: &str| control.progress(start.elapsed().as_secs_f64() / limits.seconds, name);
        let mut matches = Vec::new();
        for workload in workloads.iter().take_while(|_| !control.is_stopped()) {
            show(workload.name);
            matches.extend(self.prepare(workload, control)?);
        }
        let mut rounds = Rounds::new(workloads.len(), self.fail_under, limits);
        while let Some(number) = rounds.next(start.elapsed().as_secs_f64()).filter(|_| !control.is_stopped())
        {
            show(workloads[number].name);
            let order = rounds.order();
            if let Some(seconds) = self.round(&mut matches[number], order, control)? {
                rounds.add(number, order, seconds);
            }
        }

        let mut results = Vec::new();
        for (Match { mut timings, same_moves, note, .. }, ratios) in matches.into_iter().zip(rounds.ratios) {
            let Some(ratio) = ratios.median() else { continue };
            timings.iter_mut().for_each(|timing| timing.seconds.sort_by(f64::total_cmp));
            let ([ours, theirs], ci95, rounds) = (timings, ratios.ci95, ratios.rounds());
            if ratios.is_suspect(self.fail_under) && !control.is_stopped() {
                let [gate, seconds] = ["fail_under", "seconds"].map(Setting);
                control.warn(format_args!(
                    "{} looks slower than {gate}, but not for certain, so it passes; more {seconds} may tell",
                    ours.name
                ));
            }
            let too_slow = ratios.fails(self.fail_under);
            results.push(SpeedRatio { ours, theirs, ratio, ci95, rounds, same_moves, too_slow, note });
        }
        let against = match &self.sides {
            Sides::Builds([_, theirs]) => theirs.name(),
            Sides::Backends([_, theirs]) => theirs.to_string(),
        };
        Ok(SpeedReport { against, fail_under: self.fail_under, results })
    }

    fn time(
        &self,
        side: usize,
        workload: &Workload,
        patience: Duration,
        control: &Control,
    ) -> Result<Option<Timing>> {
        match &self.sides {
            Sides::Builds(builds) => {
                builds[side].time(workload, [Duration::MAX, patience][side], &control.stop)
            }
            Sides::Backends(_) => workload.time_with(1, &control.quiet()),
        }
    }

    /// Times our side, which says how long theirs may take.
    fn lead(&self, workload: &Workload, control: &Control) -> Result<Option<(Timing, Duration)>> {
        let start = Instant::now();
        let timing = self.time(0, workload, Duration::MAX, control)?;
        let patience = self.timeout.unwrap_or((10.0 + 50.0 * start.elapsed().as_secs_f64()).round());
        Ok(timing.map(|timing| (timing, Duration::try_from_secs_f64(patience).unwrap_or(Duration::MAX))))
    }

    /// The workload as each side plays it, and a note if that is not as asked. A few pieces find a broken build soon.
    fn agree(
        &self,
        workload: &Workload,
        control: &Control,
    ) -> Result<Option<([Workload; 2], Option<String>)>> {
        let theirs = match &self.sides {
            Sides::Builds([_, theirs]) => theirs,
            Sides::Backends(backends) => {
                let [ours, theirs] =
                    backends.map(|backend| workload.changed(|player| player.backend = Some(backend)));
                return Ok(Some(([ours?, theirs?], None)));
            }
        };
        let probe = workload.clone().pieces(workload.pieces.min(SHARES));
        let Some((_, patience)) = self.lead(&probe, control)? else { return Ok(None) };
        let start = Instant::now();
        let refusal = match self.time(1, &probe, patience, control) {
            Ok(timing) => return Ok(timing.map(|_| ([workload.clone(), workload.clone()], None))),
            Err(error) if workload.has_default_model && start.elapsed() < patience => error,
            Err(error) => return Err(error),
        };
        let Some(name) = theirs.default_model(patience, &control.stop)? else { return Ok(None) };
        let own = workload.describe().name;
        let model = Model::builtin(&name).ok().filter(|_| name != own).ok_or(refusal)?;
        let note =
            format!("both sides play {name}, the other build's default model, since it cannot play {own}");
        let shared = workload.changed(|player| player.model = Some(model))?;
        Ok(Some(([shared.clone(), shared], Some(note))))
    }

    /// Plays the whole workload once on each side, to compare every move and to size the rounds.
    fn prepare(&self, workload: &Workload, control: &Control) -> Result<Option<Match>> {
        let Some((whole, note)) = self.agree(workload, control)? else { return Ok(None) };
        let Some((ours, patience)) = self.lead(&whole[0], control)? else { return Ok(None) };
        let Some(theirs) = self.time(1, &whole[1], patience, control)? else { return Ok(None) };
        let speed = (ours.pieces_per_second() * theirs.pieces_per_second()).sqrt();
        let pieces = ((RUN_SECONDS * speed / SHARES as f64) as u64).max(1).saturating_mul(SHARES);
        Ok(Some(Match {
            short: whole.map(|side| side.pieces(pieces.min(workload.pieces))),
            same_moves: ours.signature == theirs.signature,
            timings: [ours, theirs].map(|timing| Timing { seconds: Vec::new(), ..timing }),
            patience,
            note,
        }))
    }

    /// The seconds of each run, or `None` after a stop.
    fn round(&self, pair: &mut Match, order: [usize; 4], control: &Control) -> Result<Option<[f64; 4]>> {
        let (mut seconds, mut signatures) = ([0.0; 4], [0; 2]);
        for (side, seconds) in order.into_iter().zip(&mut seconds) {
            let Some(run) = self.time(side, &pair.short[side], pair.patience, control)? else {
                return Ok(None);
            };
            *seconds = pair.timings[side].pieces as f64 / run.pieces_per_second();
            signatures[side] = run.signature;
        }
        order.into_iter().zip(seconds).for_each(|(side, seconds)| pair.timings[side].seconds.push(seconds));
        pair.same_moves &= signatures[0] == signatures[1];
        Ok(Some(seconds))
    }
}
