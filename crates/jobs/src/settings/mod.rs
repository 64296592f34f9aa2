//! The options that most jobs share: who plays, what game, and on what machine.

mod game;
mod model_choice;
mod player;
mod side;

use std::path::PathBuf;

use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::keywords::numbers::count;
use quadrop_base::keywords::{Keywords, Options};
use quadrop_base::{Seed, files, options};
use quadrop_engine::AnyPlayer;
use quadrop_game::notation::queue;
use quadrop_game::{Randomizer, Rules};
use quadrop_model::Objective;
use quadrop_run::Control;
use quadrop_run::settings::{MachineSettings, exclusive};

pub use self::game::GameSettings;
pub use self::model_choice::ModelChoice;
pub use self::player::{Kind, PlayerSettings, Preset, Search};
pub(crate) use self::side::Entrant;
pub use self::side::Side;
use crate::{Conditions, Deal};

/// The games of the original Java program's demo.
const JAVA_SEED: Seed = Seed(123);

options! {
    /// A player, its game and its machine. Each job that plays holds these.
    pub struct Settings {
        /// A file of piece letters to play in order
        pieces: Option<PathBuf>,
        ..player: PlayerSettings,
        ..game: GameSettings,
        ..machine: MachineSettings,
    }
}

impl Settings {
    pub(crate) fn of(rules: Rules) -> Self {
        Self { game: GameSettings::of(rules), ..Self::default() }
    }

    /// The player and its games. It is a copy of `own` if that is given, and otherwise the one that these settings
    /// name. An outside bot is started, as a check.
    pub fn resolve<'a>(
        &self,
        own: Option<&(dyn AnyPlayer + 'a)>,
        control: &Control,
    ) -> Result<(Conditions, Box<dyn AnyPlayer + 'a>)> {
        let mut settings = self.clone();
        let kind = if own.is_some() { Kind::Own } else { settings.player.load(control)? };
        Kind::refuse_unused(&[kind], &self.keywords())?;
        let deal = settings.deal(kind.wants_guideline(), control)?;
        let player = match own {
            Some(own) => own.boxed(),
            None => settings.player.make(self.machine.backend.unwrap_or_default(), control)?,
        };
        Ok((deal.played_by(&*player)?, player))
    }

    /// The games, under guideline rules or else classic ones unless the settings name others.
    #[doc(hidden)]
    pub fn deal(&self, wants_guideline: bool, control: &Control) -> Result<Deal> {
        exclusive(("pieces", self.pieces.is_some()), ("randomizer", self.game.randomizer.is_some()))?;
        exclusive(("pieces", self.pieces.is_some()), ("seed", self.game.seed.is_some()))?;
        let game = self.whole_game(wants_guideline);
        let rules = game.rules_or("classic", None)?;
        let randomizer = match &self.pieces {
            None => game.randomizer.unwrap_or(rules.usual_randomizer()),
            Some(path) => {
                if !path.exists() && count(&path.to_string_lossy()).is_ok() {
                    let [pieces, cap] = ["pieces", "max_pieces"].map(Setting);
                    control.warn(format_args!(
                        "{pieces} takes a file of letters; to cap a game's length, use {cap}"
                    ));
                }
                Randomizer::Sequence(queue::load(path, |note| control.warn(note))?.into())
            }
        };
        Ok(Deal { rules, randomizer, seed: game.seed.unwrap_or_default() })
    }

    /// A bot of the protocol plays guideline rules, and attacks unless a setting is for another kind of player.
    #[doc(hidden)]
    pub fn for_protocol(&self) -> Result<Self> {
        let [pieces, randomizer] = ["pieces", "randomizer"].map(Setting);
        ensure!(
            self.pieces.is_none() && self.game.randomizer.is_none(),
            "the front end deals the pieces, so `tbp` takes no {pieces} or {randomizer}"
        );
        let (mut settings, attacker) = (self.clone(), Kind::Model(Objective::Attack));
        settings.game.rules.get_or_insert(Rules::GUIDELINE.name().to_owned());
        if self.player.model.is_none() && self.keywords().names().all(|name| attacker.takes(name)) {
            settings.player.objective.get_or_insert(Objective::Attack);
        }
        Ok(settings)
    }

    /// The game, with what its player implies.
    fn whole_game(&self, wants_guideline: bool) -> GameSettings {
        let mut game = self.game.clone();
        if self.player.is_java() {
            game.rules.get_or_insert(Rules::REFERENCE.name().to_owned());
            game.seed.get_or_insert(JAVA_SEED);
            game.randomizer.get_or_insert(Randomizer::Java);
        } else if wants_guideline {
            game.rules.get_or_insert(Rules::GUIDELINE.name().to_owned());
        }
        game
    }

    /// The settings that were given less the threads, for a command that repeats a run on any machine.
    #[doc(hidden)]
    pub fn portable(&self) -> Keywords {
        self.keywords().keeping(|name| name != "threads")
    }

    #[doc(hidden)]
    pub fn refuse_to_overwrite_inputs<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a Option<PathBuf>>,
    ) -> Result<()> {
        let inputs = self.player.model.iter().map(|model| model.name().into()).chain(self.pieces.clone());
        files::check_not_inputs(outputs.into_iter().flatten(), inputs)
    }
}
