//! The settings that choose a player and its game.

use std::path::{Path, PathBuf};

use quadrop_base::error::{Result, Setting, ensure, invalid};
use quadrop_base::keywords::numbers::count;
use quadrop_base::keywords::{choices, settings};
use quadrop_base::{Seed, files};
use quadrop_engine::search::{Beam, Lookahead};
use quadrop_game::Randomizer;
use quadrop_game::notation::queue;
use quadrop_model::{DEFAULT_MODEL, Goal, Model};
use quadrop_run::Control;
use quadrop_run::settings::{MachineSettings, exclusive};

use super::models::find_model;
use super::{BotSettings, GameSettings};
use crate::{Deal, Setup, TbpPlayer};

/// The games of the original Java program's demo.
const JAVA_RULES: &str = "reference";
const JAVA_SEED: Seed = Seed(123);

choices! {
    /// A usual depth of search.
    ///
    /// ```
    /// assert_eq!("two-piece".parse().ok(), Some(quadrop::settings::Preset::TwoPiece));
    /// ```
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
    ///
    /// ```
    /// assert_eq!(quadrop::settings::Search::Mcts.to_string(), "mcts");
    /// ```
    pub enum Search {
        /// Every line to a fixed depth, narrowed by a beam.
        Expectimax = "expectimax",
        /// Monte Carlo tree search with chance nodes.
        Mcts = "mcts",
    }
}

settings! {
    /// A model and its search, or an outside bot, and the game that it plays.
    ///
    /// ```
    /// use quadrop::settings::{Keywords, PlayerSettings};
    ///
    /// let player = PlayerSettings::from_keywords(Keywords::default().with("model", "dt20").with("beam", "4,2"))?;
    /// assert_eq!(player.beam, Some("4,2".parse()?));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct PlayerSettings {
        /// A built-in model's name, or a model file.
        model: Option<String>,
        /// What to play for. It picks the default model and its search.
        objective: Option<Goal>,
        /// For attack, the moves that are scored for each one that is made.
        nodes: Option<u64>,
        /// For score, the price on risk.
        safety: Option<f64>,
        /// Short for `preview` and `chance`, which override it.
        preset: Option<Preset>,
        /// Known pieces after the current one that the search uses.
        preview: Option<usize>,
        /// Unknown pieces averaged over after those.
        chance: Option<usize>,
        /// How many boards each ply keeps.
        beam: Option<Beam>,
        /// How to look ahead.
        search: Option<Search>,
        /// Simulations for each move of MCTS.
        simulations: Option<u64>,
        /// A program that plays instead of a model.
        outside: BotSettings,
        /// The rules and the seed.
        game: GameSettings,
        /// How pieces are drawn. A given sequence belongs in `pieces`.
        randomizer: Option<Randomizer>,
        /// A file of piece letters to play in order.
        pieces: Option<PathBuf>,
        /// The threads and the back end.
        machine: MachineSettings,
    }
}

impl PlayerSettings {
    pub fn is_java(&self) -> bool {
        self.preset == Some(Preset::Java)
    }

    /// These settings, with `shared` filling in those that are missing.
    pub(super) fn over(self, shared: &Self) -> Self {
        let shared = shared.clone();
        // A side's own budget outranks a shared one of the other kind.
        let nodes = self.nodes.or(shared.nodes.filter(|_| self.outside.think.is_none()));
        // A side's own preset outranks a shared preview or chance.
        let inherits_depth = self.preset.is_none();
        Self {
            model: self.model.or(shared.model),
            objective: self.objective.or(shared.objective),
            nodes,
            safety: self.safety.or(shared.safety),
            preset: self.preset.or(shared.preset),
            preview: self.preview.or(shared.preview.filter(|_| inherits_depth)),
            chance: self.chance.or(shared.chance.filter(|_| inherits_depth)),
            beam: self.beam.or(shared.beam),
            search: self.search.or(shared.search),
            simulations: self.simulations.or(shared.simulations),
            outside: BotSettings {
                think: self.outside.think.or(shared.outside.think.filter(|_| nodes.is_none())),
                patience: self.outside.patience.or(shared.outside.patience),
                bot: self.outside.bot,
            },
            game: GameSettings {
                rules: self.game.rules.or(shared.game.rules),
                height: self.game.height.or(shared.game.height),
                no_hold: self.game.no_hold || shared.game.no_hold,
                no_tucks: self.game.no_tucks || shared.game.no_tucks,
                seed: self.game.seed.or(shared.game.seed),
            },
            randomizer: self.randomizer.or(shared.randomizer),
            pieces: self.pieces.or(shared.pieces),
            machine: shared.machine,
        }
    }

    /// What a user's own player shares with models: their games, and the preview.
    pub(super) fn without_search(&self) -> Self {
        let Self { preview, outside, mut game, mut randomizer, pieces, machine, .. } = self.clone();
        if self.is_java() {
            game.rules.get_or_insert(JAVA_RULES.to_owned());
            game.seed.get_or_insert(JAVA_SEED);
            randomizer.get_or_insert(Randomizer::Java);
        }
        let machine = MachineSettings { backend: None, ..machine };
        Self { preview, outside, game, randomizer, pieces, machine, ..Self::default() }
    }

    /// The same settings less the threads, for a command that repeats a run on any machine.
    pub fn portable(&self) -> Self {
        Self { machine: MachineSettings { threads: None, ..self.machine }, ..self.clone() }
    }

    pub fn refuse_to_overwrite_inputs<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a Option<PathBuf>>,
    ) -> Result<()> {
        let inputs = self.model.iter().map(PathBuf::from).chain(self.pieces.clone());
        files::check_not_inputs(outputs.into_iter().flatten(), inputs)
    }

    fn warn_of_mix_ups(&self, control: &Control) {
        if let Some(name) =
            self.model.as_ref().filter(|name| Path::new(name).is_file() && Model::builtin(name).is_ok())
        {
            control.warn(format_args!("{name} is the built-in model; for the file, write ./{name}"));
        }
        if self.pieces.as_ref().is_some_and(|path| !path.exists() && count(&path.to_string_lossy()).is_ok()) {
            let [pieces, cap] = ["pieces", "max_pieces"].map(Setting);
            control.warn(format_args!("{pieces} takes a file of letters; to cap a game's length, use {cap}"));
        }
    }

    pub(super) fn lookahead(&self) -> Result<Lookahead> {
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

    /// Fills in the defaults, and reads the files.
    pub fn setup(&self, control: &Control) -> Result<Setup> {
        ensure!(
            self.outside.bot.is_none(),
            "this needs a model; {} is for play, estimate and watch, and a side of a comparison is bot=COMMAND",
            Setting("bot")
        );
        if let Some(strategy) = self.strategy(control)? {
            return Err(invalid!(
                "this needs a model that plays to survive, and not for {}",
                strategy.goal()
            ));
        }
        // A file that cannot be read may have been meant for another objective, so that error comes first.
        let default = if self.is_java() { "demo" } else { DEFAULT_MODEL };
        let model = find_model(self.model.as_deref().unwrap_or(default), control)?;
        self.refuse_other_objectives(&[Goal::Survive])?;
        self.outside.refuse_strays()?;
        let Deal { rules, randomizer, seed } = self.deal(control)?;
        Ok(Setup {
            lookahead: self.lookahead()?.check_for(rules)?,
            model,
            backend: self.machine.backend.unwrap_or_default(),
            rules,
            randomizer,
            seed,
        })
    }

    /// The outside bot and its games, if one is given. Unless the rules are too, they are the protocol's.
    pub fn outside_bot(&self, control: &Control) -> Result<Option<(Deal, TbpPlayer)>> {
        if self.outside.bot.is_none() {
            return Ok(None);
        }
        self.refuse_search()?;
        let deal = self.for_bots().deal(control)?;
        Ok(self.outside.player(self.preview, control)?.map(|player| (deal, player)))
    }

    /// These settings, with the rules that bots expect as the default.
    pub(super) fn for_bots(&self) -> Self {
        let mut settings = self.clone();
        if !self.is_java() {
            settings.game.rules.get_or_insert("guideline".to_owned());
        }
        settings
    }

    /// The games of a user's own player, which refuses the settings of any other.
    pub(crate) fn deal_for_own_player(&self, control: &Control) -> Result<Deal> {
        exclusive(("bot", self.outside.bot.is_some()), ("player", true))?;
        self.outside.refuse_strays()?;
        self.refuse_search()?;
        self.deal(control)
    }

    fn refuse_search(&self) -> Result<()> {
        let given = [
            ("model", self.model.is_some()),
            ("objective", self.objective.is_some()),
            ("nodes", self.nodes.is_some()),
            ("safety", self.safety.is_some()),
            ("backend", self.machine.backend.is_some()),
        ];
        if let Some(name) =
            given.into_iter().find(|given| given.1).map(|given| given.0).or(self.search_setting())
        {
            return Err(invalid!(
                "{} is for a model, and cannot go with a player of your own",
                Setting(name)
            ));
        }
        Ok(())
    }

    pub(super) fn deal(&self, control: &Control) -> Result<Deal> {
        exclusive(("pieces", self.pieces.is_some()), ("randomizer", self.randomizer.is_some()))?;
        exclusive(("pieces", self.pieces.is_some()), ("seed", self.game.seed.is_some()))?;
        let (rules, seed) = if self.is_java() { (JAVA_RULES, JAVA_SEED) } else { ("classic", Seed(0)) };
        let rules = self.game.rules_or(rules, None)?;
        self.warn_of_mix_ups(control);
        let randomizer = match (&self.pieces, &self.randomizer) {
            (Some(path), _) => Randomizer::Sequence(queue::load(path, |note| control.warn(note))?.into()),
            (None, Some(randomizer)) => randomizer.clone(),
            (None, None) if self.is_java() => Randomizer::Java,
            (None, None) => rules.usual_randomizer(),
        };
        Ok(Deal { rules, randomizer, seed: self.game.seed.unwrap_or(seed) })
    }
}
