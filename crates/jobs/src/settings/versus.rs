//! The settings of `versus`.

use std::path::PathBuf;

use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::keywords::settings;
use quadrop_run::Control;

use super::side::Sides;
use super::{PlayerSettings, Side};
use crate::{AnyPlayer, Match, MatchReport, Sprt};

/// The pieces that an attacker or an outside bot is shown after the current one.
const PREVIEW: usize = 4;

settings! {
    /// A [`Match`].
    ///
    /// ```
    /// use quadrop::settings::{Keywords, Side, VersusSettings};
    ///
    /// let settings = VersusSettings::from_keywords(Keywords::default().with("games", 2).with("max_pieces", 5))?;
    /// let sides = ["attack,nodes=500", "dt20,preset=greedy"].map(|text| Side::Text(text.into()));
    /// assert_eq!(settings.run(&sides, &quadrop::Control::new())?.draws(), 2);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct VersusSettings {
        /// How many games, or with a test the most.
        games: Option<u64>,
        /// A game is drawn once a side has placed this many pieces.
        max_pieces: Option<u64>,
        /// A sequential test that can end the match early.
        sprt: Option<Sprt>,
        /// Record every game in this file.
        record: Option<PathBuf>,
        /// What the sides share. It names no player.
        player: PlayerSettings,
    }
}

impl VersusSettings {
    /// Plays until the match is over or a stop is requested.
    pub fn run(&self, sides: &[Side; 2], control: &Control) -> Result<MatchReport> {
        let (game, [a, b]) = self.prepare(sides, control)?;
        game.run_with(&a, &b, &self.player.machine.control(control))
    }

    pub fn prepare(&self, sides: &[Side; 2], control: &Control) -> Result<(Match, [AnyPlayer; 2])> {
        let Sides { shared, each } = self.player.for_bots().of_sides(sides, Some(PREVIEW), control)?;
        let (deal, mut players) = (shared.deal(control)?, Vec::new());
        for (side, settings) in sides.iter().zip(each) {
            let Some(settings) = settings else {
                players.extend(side.own().cloned());
                continue;
            };
            settings.refuse_to_overwrite_inputs([&self.record])?;
            ensure!(
                (&settings.game, &settings.randomizer, &settings.pieces)
                    == (&shared.game, &shared.randomizer, &shared.pieces)
                    && !settings.is_java(),
                "both sides play one game, so give its {}, {} and the like to the match",
                Setting("rules"),
                Setting("seed")
            );
            players.push(side.blame(settings.any_player(control))?.1);
        }
        let game = self.games.or(self.sprt.map(|_| 10_000)).into_iter().fold(Match::of(deal), Match::games);
        let game = self
            .sprt
            .into_iter()
            .fold(self.max_pieces.into_iter().fold(game, Match::max_pieces), Match::sprt);
        game.check()?;
        Ok((self.record.iter().fold(game, Match::record), players.try_into().expect("there are two sides")))
    }
}
