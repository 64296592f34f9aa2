//! The settings that choose a player.

use std::time::Duration;

use quadrop_base::error::{Result, Setting, check_positive, check_range, ensure, invalid};
use quadrop_base::keywords::{Keywords, choices};
use quadrop_base::options;
use quadrop_engine::AnyPlayer;
use quadrop_engine::attack::Attacker;
use quadrop_engine::search::{Beam, Bot, Lookahead};
use quadrop_game::MAX_PREVIEW;
use quadrop_model::{DEFAULT_MODEL, Model, Objective};
use quadrop_run::Control;
use quadrop_run::settings::exclusive;
use quadrop_simd::Backend;

use super::ModelChoice;
use crate::TbpPlayer;

/// The longest wait for a bot, in seconds: a day.
const LONGEST_WAIT: f64 = 86_400.0;

choices! {
    /// A usual depth of search.
    pub enum Preset {
        /// The current piece alone.
        Greedy = "greedy",
        /// The current piece and the next.
        TwoPiece = "two-piece",
        /// The current piece, the next, and the mean over the one after that.
        Expectimax = "expectimax",
        /// The original Java program's demo: its network, rules, randomizer, seed and cap.
        Java = "java",
    }
}

choices! {
    /// How to look ahead.
    pub enum Search {
        /// Every line to a fixed depth, narrowed by a beam.
        Expectimax = "expectimax",
        /// Monte Carlo tree search with chance nodes.
        Mcts = "mcts",
    }
}

options! {
    /// A model and its search, or another program.
    pub struct PlayerSettings {
        /// A name from `quadrop models`, or a model file [default: patterns]
        model: Option<ModelChoice>,
        /// What to play for. It picks the default model and search, and attack implies guideline rules [default:
        /// survive]
        objective: Option<Objective>,
        /// For attack, the moves scored for each one made [default: 50k]
        nodes: Option<u64>,
        /// For score, the price on risk. More gives longer games, and fewer points a line [default: 10]
        safety: Option<f64>,
        /// Short for a preview and a chance. Other settings override it [default: expectimax]
        preset: Option<Preset>,
        /// Known pieces after the current one that the player sees [default: 1, or 5 for attack or a bot]
        preview: Option<usize>,
        /// Unknown pieces averaged over after those [default: 1]
        chance: Option<usize>,
        /// How many boards each ply keeps; `full` is exact, and `auto` widens with danger. `auto+1` to `auto+12` widen
        /// ever sooner, for longer games at less speed [default: auto]
        beam: Option<Beam> = "N[,N...]|auto[+N]|full",
        /// How to look ahead [default: expectimax]
        search: Option<Search>,
        /// Simulations for each move of MCTS [default: 32]
        simulations: Option<u64>,
        /// A Tetris Bot Protocol program that plays instead of a model. The rules then default to guideline
        bot: Option<String> = "COMMAND",
        /// Seconds for each move: of the attacking search in place of nodes, or before a bot is asked
        think: Option<f64> = "S",
        /// Seconds that a bot may take to start, or to give any answer [default: 10]
        patience: Option<f64> = "S",
    }
}

/// The kinds of player, which take different settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A model.
    Model(Objective),
    /// Another program.
    Program,
    /// A player that a user wrote in Rust or Python.
    Own,
}

const SURVIVOR: Kind = Kind::Model(Objective::Survive);
const SCORER: Kind = Kind::Model(Objective::Score);
const ATTACKER: Kind = Kind::Model(Objective::Attack);

/// The settings that only some kinds of player take, and what messages call those.
const OWNERS: [(&[&str], &[Kind], &str); 7] = [
    (&["bot"], &[Kind::Program], "a program that plays instead of any other player"),
    (&["model", "objective", "backend"], &[SURVIVOR, SCORER, ATTACKER], "a model"),
    (
        &["preset", "chance", "beam", "search", "simulations"],
        &[SURVIVOR, SCORER],
        "a model that survives or scores",
    ),
    (&["safety"], &[SCORER], "{objective} score"),
    (&["nodes"], &[ATTACKER], "{objective} attack"),
    (&["think"], &[ATTACKER, Kind::Program], "an outside bot or {objective} attack"),
    (&["patience"], &[Kind::Program], "an outside bot"),
];

impl Kind {
    /// Whether a setting means anything to it.
    pub fn takes(self, setting: &str) -> bool {
        OWNERS.iter().all(|(settings, kinds, _)| !settings.contains(&setting) || kinds.contains(&self))
    }

    /// Whether its games are under guideline rules, unless others are named.
    pub(super) fn wants_guideline(self) -> bool {
        matches!(self, ATTACKER | Self::Program)
    }

    /// Refuses a setting that none of these kinds takes.
    pub(super) fn refuse_unused(kinds: &[Self], given: &Keywords) -> Result<()> {
        let unused = given.names().find(|name| !kinds.iter().any(|kind| kind.takes(name)));
        match OWNERS.iter().find_map(|owner| Some((unused.filter(|name| owner.0.contains(name))?, owner.2))) {
            Some((name, owner)) => {
                let owner = owner.replace("{objective}", &Setting("objective").to_string());
                Err(invalid!("{} is for {owner}, and no such player is given", Setting(name)))
            }
            None => Ok(()),
        }
    }
}

impl PlayerSettings {
    #[doc(hidden)]
    pub fn is_java(&self) -> bool {
        self.preset == Some(Preset::Java)
    }

    /// Loads the model, or the default one, unless a program plays.
    #[doc(hidden)]
    pub fn load(&mut self, control: &Control) -> Result<Kind> {
        if self.bot.is_some() {
            return Ok(Kind::Program);
        }
        let model = self.chosen_model(control)?;
        Ok(Kind::Model(self.model.insert(model.into()).load(control)?.objective()))
    }

    fn chosen_model(&self, control: &Control) -> Result<Model> {
        let model = match (&self.model, self.objective) {
            (Some(model), _) => model.load(control)?,
            (None, None | Some(Objective::Survive)) => {
                Model::builtin(if self.is_java() { "demo" } else { DEFAULT_MODEL })?
            }
            (None, Some(objective)) => Model::builtin(&objective.to_string())?,
        };
        model.require(self.objective.unwrap_or(model.objective())).map(|()| model)
    }

    pub(super) fn make(&self, backend: Backend, control: &Control) -> Result<Box<dyn AnyPlayer>> {
        if let Some(command) = &self.bot {
            return Ok(Box::new(self.program(command, control)?.checked()?));
        }
        let model = self.chosen_model(control)?;
        if model.objective() != Objective::Attack {
            let bot = Bot::build(&model, self.lookahead()?, backend);
            return Ok(Box::new(self.safety.into_iter().try_fold(bot, Bot::safety)?));
        }
        exclusive(("nodes", self.nodes.is_some()), ("think", self.think.is_some()))?;
        let attacker =
            self.nodes.into_iter().try_fold(Attacker::new(&model)?.backend(backend), Attacker::nodes)?;
        let attacker = self.think.into_iter().try_fold(attacker, Attacker::seconds)?;
        Ok(Box::new(self.preview.into_iter().try_fold(attacker, Attacker::with_preview)?))
    }

    fn program(&self, command: &str, control: &Control) -> Result<TbpPlayer> {
        let mut player = TbpPlayer::new(command).stop(control.stop.clone());
        let time = |name, seconds| {
            check_range(name, seconds, 0.0..=LONGEST_WAIT).map(|()| Duration::from_secs_f64(seconds))
        };
        if let Some(preview) = self.preview {
            check_range("preview", preview, 0..=MAX_PREVIEW)?;
            player = player.with_preview(preview);
        }
        if let Some(seconds) = self.think {
            player = player.think(time("think", seconds)?);
        }
        if let Some(seconds) = self.patience {
            check_positive("patience", seconds)?;
            player = player.patience(time("patience", seconds)?);
        }
        Ok(player)
    }

    /// The search of a model that survives or scores.
    pub fn lookahead(&self) -> Result<Lookahead> {
        let (preview, chance) = match self.preset.unwrap_or(Preset::Expectimax) {
            Preset::Greedy | Preset::Java => (0, 0),
            Preset::TwoPiece => (1, 0),
            Preset::Expectimax => (1, 1),
        };
        let (preview, chance) = (self.preview.unwrap_or(preview), self.chance.unwrap_or(chance));
        let [search, simulations, depth, beam] = ["search", "simulations", "chance", "beam"].map(Setting);
        if self.search != Some(Search::Mcts) {
            ensure!(self.simulations.is_none(), "{simulations} is for {search} mcts");
            return Lookahead::new(preview, chance, self.beam.unwrap_or(Beam::AUTO));
        }
        let has_shape = self.beam.is_some() || self.chance.is_some_and(|chance| chance > 0);
        ensure!(
            !has_shape,
            "MCTS chooses its own depth and width, so it takes {simulations}, not {depth} or {beam}"
        );
        Lookahead::mcts(preview, self.simulations.unwrap_or(32).try_into().unwrap_or(u32::MAX))
    }
}
