//! What a run costs, by each measure that the system has.

use quadrop_base::Instant;
use quadrop_base::keywords::choices;
use serde::Serialize;

choices! {
    /// What speeds are compared by.
    #[derive(Serialize)]
    #[serde(rename_all = "lowercase")]
    pub enum Measure {
        /// The time on the clock, which other programs add to.
        Wall = "wall",
        /// The time on a processor.
        Cpu = "cpu",
        /// The processor's cycles, which its changes of frequency leave alone.
        Cycles = "cycles",
        /// The instructions that ran. They repeat best, but do not show cache misses or wrong branches.
        Instructions = "instructions",
    }
}

impl Measure {
    /// The steadiest measure that both runs have, and in which any loss of speed would show.
    pub(super) fn steadiest(costs: [Cost; 2], threads: usize) -> Self {
        // A thread that waits for another uses no processor, and Windows counts its use in ticks of 16 ms.
        let fit = if threads > 1 || cfg!(windows) { &[][..] } else { &[Self::Cycles, Self::Cpu] };
        let is_shared = |&measure: &Self| costs.iter().all(|cost| cost.by(measure).is_some());
        fit.iter().copied().find(is_shared).unwrap_or(Self::Wall)
    }
}

/// What a run cost, over all its threads. What the system does not count is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// The time on the clock.
    pub seconds: f64,
    /// The time on a processor.
    pub cpu_seconds: Option<f64>,
    /// The processor's cycles outside the kernel. Linux counts them, though seldom in a virtual machine.
    pub cycles: Option<u64>,
    /// The same for instructions.
    pub instructions: Option<u64>,
}

impl Cost {
    /// Runs `work`, and counts what every thread of the current pool does meanwhile.
    pub(crate) fn of<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let (counts, before, start) = (start_counters(), cpu_seconds(), Instant::now());
        let result = work();
        let seconds = start.elapsed().as_secs_f64();
        let cpu_seconds = cpu_seconds().zip(before).map(|(after, before)| after - before);
        let [cycles, instructions] = counts();
        (result, Self { seconds, cpu_seconds, cycles, instructions })
    }

    /// `None` unless it was counted, and is above zero.
    pub(super) fn by(&self, measure: Measure) -> Option<f64> {
        match measure {
            Measure::Wall => Some(self.seconds),
            Measure::Cpu => self.cpu_seconds,
            Measure::Cycles => self.cycles.map(|count| count as f64),
            Measure::Instructions => self.instructions.map(|count| count as f64),
        }
        .filter(|&cost| cost > 0.0 && cost.is_finite())
    }

    fn from_fn(cost: impl Fn(Measure) -> Option<f64>) -> Self {
        let count = |measure| cost(measure).map(|count| count.round() as u64);
        Self {
            seconds: cost(Measure::Wall).unwrap_or_default(),
            cpu_seconds: cost(Measure::Cpu),
            cycles: count(Measure::Cycles),
            instructions: count(Measure::Instructions),
        }
    }

    pub(super) fn times(self, factor: f64) -> Self {
        Self::from_fn(|measure| Some(self.by(measure)? * factor))
    }

    /// The median by each measure, among the runs that have it.
    pub(super) fn median(runs: &[Self]) -> Self {
        Self::from_fn(|measure| {
            let mut costs: Vec<_> = runs.iter().filter_map(|run| run.by(measure)).collect();
            costs.sort_by(f64::total_cmp);
            Some(costs.get(costs.len() / 2)?.midpoint(costs[(costs.len() - 1) / 2]))
        })
    }
}

/// The time that the threads of the current pool have had on a processor.
#[cfg(not(target_family = "wasm"))]
fn cpu_seconds() -> Option<f64> {
    let clock = || Some(cpu_time::ThreadTime::try_now().ok()?.as_duration().as_secs_f64());
    rayon::broadcast(|_| clock()).into_iter().sum()
}

#[cfg(target_family = "wasm")]
fn cpu_seconds() -> Option<f64> {
    None
}

/// Returns what reads the cycles and the instructions of the current pool since this call.
#[cfg(target_os = "linux")]
fn start_counters() -> impl FnOnce() -> [Option<u64>; 2] {
    use perf_event::events::Hardware;
    use perf_event::{Builder, Counter};

    let start = |kind| {
        let mut counter = Builder::new().kind(kind).build().ok()?;
        counter.enable().ok().map(|()| counter)
    };
    let read = |counter: Option<Counter>| {
        let reading = counter?.read_count_and_time().ok()?;
        // A counter that had to take turns with others has missed some of the work.
        (reading.time_running == reading.time_enabled).then_some(reading.count)
    };
    let counters =
        [Hardware::CPU_CYCLES, Hardware::INSTRUCTIONS].map(|kind| rayon::broadcast(|_| start(kind)));
    move || counters.map(|threads| threads.into_iter().map(read).sum::<Option<u64>>().filter(|&sum| sum > 0))
}

#[cfg(not(target_os = "linux"))]
fn start_counters() -> impl FnOnce() -> [Option<u64>; 2] {
    || [None; 2]
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_measure_is_the_steadiest_that_both_sides_have_and_that_shows_waiting_threads() {
        let wall = Cost { seconds: 1.0, ..Cost::default() };
        let cpu = Cost { cpu_seconds: Some(1.0), instructions: Some(9), ..wall };
        let all = Cost { cycles: Some(5), ..cpu };
        assert_eq!(Measure::steadiest([all, all], 1), Measure::Cycles);
        assert_eq!(Measure::steadiest([all, cpu], 1), Measure::Cpu);
        assert_eq!(Measure::steadiest([wall, all], 1), Measure::Wall);
        assert_eq!(Measure::steadiest([all, all], 2), Measure::Wall);
    }
}
