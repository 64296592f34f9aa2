//! Cross-checks: the engine against the reference simulator, and other engines against this one.

/// Lets a kind of check set the options of the [`Check`] that it holds.
macro_rules! setters {
    ($($name:ident: $type:ty),*) => {$(
        #[doc = concat!("As [`Check::", stringify!($name), "`](crate::check::Check::", stringify!($name), ").")]
        #[must_use]
        pub fn $name(self, $name: $type) -> Self {
            Self { options: self.options.$name($name), ..self }
        }
    )*};
}

mod auto;
mod emit;
mod engine;
pub mod generate;
mod plain;
mod reference;
mod report;
mod trace;

use std::collections::BTreeSet;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

pub use auto::check_auto;
pub use emit::TraceWriter;
pub use engine::{Counterexample, EngineCheck};
pub use plain::{Plain, fighter, follow_event};
use quadrop_base::error::{Place, Result, Setting, check_positive, ensure};
use quadrop_base::keywords::Options;
use quadrop_base::{Seed, options};
use quadrop_engine::AnyPlayer;
use quadrop_game::Rules;
use quadrop_model::Objective;
use quadrop_run::Control;
use quadrop_run::settings::exclusive;
use quadrop_simd::Backend;
pub use reference::{Case, CrossCheck};
pub use report::{CheckReport, Difference};
use report::{Scene, Verdict};
pub use trace::TraceCheck;

use crate::Conditions;
use crate::settings::Settings;

/// How far two numbers may differ, unless that is given.
const TOLERANCE: f64 = 1e-4;
/// The most unknown names that are kept of one answer, and of a whole check.
const NAMED_KEYS: usize = 20;

options! {
    /// All that `quadrop check` does: a [`CrossCheck`], unless the options ask for an [`EngineCheck`], a [`TraceCheck`]
    /// or a [`TraceWriter`].
    ///
    /// ```
    /// let report = quadrop::check::Check::default().positions(4).run()?;
    /// assert_eq!((report.positions, report.differences), (4, 0));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Check {
        /// How many random positions to check, or how many moves to emit [default: 10000; 1000 for an engine or to emit]
        positions: Option<u64>,
        /// Check only this position of the seed, counting from 0
        position: Option<u64> = "K",
        /// Start your engine, ask it for the moves of nasty positions, and shrink the first difference. The rules are
        /// classic unless others are named
        engine: Option<String> = "COMMAND",
        /// Send your engine a `combo` and a `back_to_back` with each position, for its `attack` to count
        streaks: bool,
        /// The seconds that your engine may take for an answer, its start included [default: 10]
        timeout: Option<f64> = "S",
        /// Check another program's trace; - is standard input
        trace: Option<PathBuf>,
        /// Write a trace of the player's games in the plain layout; - is standard output
        emit: Option<PathBuf>,
        /// How far two numbers may differ [default: 1e-4, but 0.1 for a log-risk network against the reference]
        tolerance: Option<f64>,
        ..settings: Settings,
    }
}

impl Check {
    /// Fixes the positions. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: Seed) -> Self {
        self.settings.game.seed = Some(seed);
        self
    }

    /// Checks with this back end alone.
    #[must_use]
    pub fn backend(mut self, backend: Backend) -> Self {
        self.settings.machine.backend = Some(backend);
        self
    }

    /// Does what the options say.
    pub fn run(&self) -> Result<CheckReport> {
        self.start(None, &mut std::io::sink(), &Control::new())
    }

    /// For a front end. A trace is emitted by `own` if that is given, and goes to `out` if its file is `-`.
    pub fn start(
        &self,
        own: Option<&dyn AnyPlayer>,
        out: &mut (dyn Write + Send),
        control: &Control,
    ) -> Result<CheckReport> {
        let (settings, control) = (&self.settings, &self.settings.machine.control(control));
        self.validate(control)?;
        let (conditions, mut player) = settings.resolve(own, control)?;
        if let Some(path) = &self.emit {
            settings.refuse_to_overwrite_inputs([&self.emit])?;
            let writer = TraceWriter { deal: conditions.deal.clone(), moves: self.positions };
            let moves = control.install(|| match path == "-" {
                true => writer.write(&mut player, out, control),
                false => writer.save(&mut player, path, control),
            })?;
            return Ok(CheckReport { emitted: Some((moves, conditions)), ..CheckReport::default() });
        }
        let is_survivor = own.is_none() && conditions.player.objective() == Some(Objective::Survive);
        ensure!(
            is_survivor,
            "only {} takes a player other than a model that plays to survive",
            Setting("emit")
        );
        let report = self.compare(conditions, control)?;
        Ok(CheckReport { command: report.first.as_ref().map(|first| self.command(first)), ..report })
    }

    /// Whatever the settings leave open varies from position to position.
    fn compare(&self, Conditions { deal, player }: Conditions, control: &Control) -> Result<CheckReport> {
        let (Settings { game, player: given, .. }, options) = (&self.settings, self.clone().seed(deal.seed));
        if let Some(path) = &self.trace {
            let (name, items) = crate::open_or_stdin(path)?;
            let model = player.model.filter(|_| given.model.is_some());
            return TraceCheck { options, rules: deal.rules, model }.check(items, control).in_file(name);
        } else if self.engine.is_some() {
            ensure!(
                given.keywords().names().next().is_none() && game.randomizer.is_none(),
                "{} checks moves and features, so it takes no model, search or randomizer",
                Setting("engine")
            );
            let rules = Some(deal.rules).filter(|&rules| game.height.is_some() || rules != Rules::default());
            return EngineCheck { options, rules }.run_with(control);
        }
        let is_given = |names: &[&str]| {
            given.is_java() || self.settings.keywords().names().any(|name| names.contains(&name))
        };
        let rules = is_given(&["rules", "height"]).then_some(deal.rules);
        let model = player.model.filter(|_| is_given(&["model"]));
        let lookahead =
            player.lookahead.filter(|_| is_given(&["preset", "preview", "chance", "beam", "search"]));
        CrossCheck { options, rules, model, lookahead }.run_with(control)
    }

    fn validate(&self, control: &Control) -> Result<()> {
        control.refuse_cluster()?;
        let given = self.keywords();
        for (one, others) in [
            ("trace", &["positions", "position", "engine", "emit"][..]),
            ("emit", &["position", "engine", "tolerance"]),
            ("position", &["positions"]),
        ] {
            others
                .iter()
                .try_for_each(|&other| exclusive((one, given.has(one)), (other, given.has(other))))?;
        }
        for name in ["timeout", "streaks"] {
            ensure!(
                !given.has(name) || given.has("engine"),
                "{} is for {}",
                Setting(name),
                Setting("engine")
            );
        }
        ensure!(!given.has("pieces"), "a check draws its own pieces, so it takes no {}", Setting("pieces"));
        ensure!(self.positions != Some(0), "{} must be at least 1", Setting("positions"));
        ensure!(self.position != Some(u64::MAX), "{} must be below {}", Setting("position"), u64::MAX);
        let is_sound = self.tolerance.is_none_or(|tolerance| tolerance.is_finite() && tolerance >= 0.0);
        ensure!(is_sound, "{} must be a number, 0 or more", Setting("tolerance"));
        self.timeout.map_or(Ok(()), |seconds| check_positive("timeout", seconds))
    }

    /// The numbers of the positions, of which there are `usual` unless the options say.
    fn numbers(&self, usual: u64) -> Range<u64> {
        self.position.map_or(0..self.positions.unwrap_or(usual), |only| only..only + 1)
    }

    /// The command that shows a difference again.
    fn command(&self, Difference { place, counterexample, .. }: &Difference) -> String {
        let needs_earlier = counterexample.as_ref().is_some_and(|found| found.needs_earlier_positions);
        let again = match self.trace {
            Some(_) => self.clone(),
            None if needs_earlier && self.position.is_none() => self.clone().positions(place + 1),
            None => Self { positions: None, position: Some(*place), ..self.clone() },
        };
        again.keywords().keeping(|name| name != "threads").command("quadrop check")
    }
}

/// Notes names that mean nothing here, while there is room.
fn ignore<'a>(ignored: &mut BTreeSet<String>, names: impl IntoIterator<Item = &'a String>) {
    let room = NAMED_KEYS.saturating_sub(ignored.len());
    ignored.extend(names.into_iter().take(room).cloned());
}

/// A placement's cells in the form that the reference simulator and traces use.
pub fn signed_cells(placement: quadrop_game::Placement) -> [[i32; 2]; 4] {
    placement.cells().map(|cell| cell.map(|n| n as i32))
}
