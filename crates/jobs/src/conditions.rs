//! Who played what, as results and files record it.

use std::fmt;

use quadrop_base::Seed;
use quadrop_base::error::Result;
use quadrop_base::keywords::{Keywords, Options};
use quadrop_base::text::printable;
use quadrop_engine::search::Lookahead;
use quadrop_engine::{Description, Game, Player};
use quadrop_game::{Mix, Randomizer, Rules};
use quadrop_model::{Model, Objective};
use quadrop_simd::Backend;
use serde_json::{Map, Value, json};

use crate::settings::{GameSettings, PlayerSettings, Preset, Search};

/// A series of numbered games.
#[derive(Clone, Debug, PartialEq)]
pub struct Deal {
    pub rules: Rules,
    pub randomizer: Randomizer,
    pub seed: Seed,
}

impl Deal {
    pub fn new(rules: Rules) -> Self {
        Self { rules, randomizer: rules.usual_randomizer(), seed: Seed::default() }
    }

    pub fn game(&self, number: u64) -> Game {
        Game::numbered(self.rules, &self.randomizer, self.seed, number)
    }

    pub(crate) fn is_random(&self) -> bool {
        !matches!(self.randomizer, Randomizer::Sequence(_))
    }

    /// Whether some pieces come more often than others.
    pub(crate) fn is_uneven(&self) -> bool {
        matches!(self.randomizer, Randomizer::Mix(mix) if mix != Mix::EVEN)
    }

    /// A player is refused if it cannot play these rules.
    pub fn played_by(&self, player: &dyn Player) -> Result<Conditions> {
        let player = player.describe();
        player.check_for(self.rules)?;
        Ok(Conditions { deal: self.clone(), player })
    }
}

/// Gives a job's builder the methods that fix its pieces: in its `deal`, or in the field that is named.
macro_rules! deal_setters {
    () => { deal_setters!(deal); };
    ($($field:ident).+) => {
        /// Fixes the pieces. The default is 0.
        #[must_use]
        pub fn seed(mut self, seed: ::quadrop_base::Seed) -> Self {
            self.$($field).+.seed = seed.into();
            self
        }

        /// How pieces are drawn. The default is [the usual way](quadrop_game::Rules::usual_randomizer) for the rules.
        #[must_use]
        pub fn randomizer(mut self, randomizer: ::quadrop_game::Randomizer) -> Self {
            self.$($field).+.randomizer = randomizer.into();
            self
        }
    };
}
pub(crate) use deal_setters;

#[derive(Clone, Debug)]
pub struct Conditions {
    pub deal: Deal,
    pub player: Description,
}

impl Conditions {
    pub fn player_and_rules(&self) -> String {
        let search = self.player.lookahead.map_or(String::new(), |lookahead| format!(" ({lookahead})"));
        format!("{}{search}, {}", printable(&self.player.name), self.deal.rules)
    }

    /// Greedy play of a model, as in the literature.
    pub fn greedy(model: &Model, deal: Deal, backend: Backend) -> Self {
        Self { deal, player: Description::of_model(model, Lookahead::GREEDY, backend) }
    }

    /// Whether the player is a model that plays to survive, whose speed and whose scores are known to suit the estimator.
    pub(crate) fn is_survivor(&self) -> bool {
        self.player.objective() == Some(Objective::Survive)
    }

    /// The settings that every JSON result carries. What a user's own player cannot say is null.
    pub fn to_json(&self) -> Value {
        let (Deal { rules, randomizer, seed }, player) = (&self.deal, &self.player);
        let lookahead = player.lookahead;
        let mut settings = json!({
            "model": player.name,
            "objective": player.objective().map(|objective| objective.to_string()),
            "rules": rules.name(),
            "height": rules.height(),
            "search": lookahead.map(|lookahead| if lookahead.simulations().is_some() { "mcts" } else { "expectimax" }),
            "simulations": lookahead.and_then(Lookahead::simulations),
            "preview": player.preview,
            "chance": lookahead.map(Lookahead::chance),
            "beam": lookahead.map(|lookahead| lookahead.beam().to_string()),
            "has_hold": rules.offers_hold_and_tucks().then(|| rules.has_hold()),
            "has_tucks": rules.offers_hold_and_tucks().then(|| rules.has_tucks()),
            "randomizer": randomizer.to_string(),
            "seed": seed,
            "backend": player.backend.map(Backend::name),
        });
        let think = player.think.filter(|_| player.model.is_some());
        for (name, value) in
            [("safety", json!(player.safety)), ("nodes", json!(player.nodes)), ("think", json!(think))]
        {
            if !value.is_null() {
                settings[name] = value;
            }
        }
        settings
    }

    /// Whatever decides the moves, with checksums for the weights and for given pieces. A user's own player has
    /// only its name to go by.
    pub fn identity(&self) -> Map<String, Value> {
        let Value::Object(mut settings) = self.to_json() else { unreachable!("the settings are an object") };
        settings.retain(|name, value| name != "model" && name != "backend" && !value.is_null());
        // Files from before there were other objectives name none.
        settings.retain(|name, value| name != "objective" || value != "survive");
        match self.player.checksum() {
            Some(checksum) => settings.insert("model_checksum".to_owned(), checksum.into()),
            None => settings.insert("player".to_owned(), self.player.name.clone().into()),
        };
        if let Randomizer::Sequence(pieces) = &self.deal.randomizer {
            let checksum = crc32fast::hash(&pieces.iter().map(|&piece| piece as u8).collect::<Vec<_>>());
            settings.insert("pieces_checksum".to_owned(), format!("{checksum:08x}").into());
        }
        settings
    }

    /// The part of that which says nothing of the player.
    pub fn game_identity(&self) -> Map<String, Value> {
        const GAME: [&str; 6] = ["rules", "height", "has_hold", "has_tucks", "randomizer", "seed"];
        self.identity().into_iter().filter(|(name, _)| GAME.contains(&name.as_str())).collect()
    }

    /// The settings that give these conditions, less the back end and any given sequence of pieces. A player of the
    /// user's own has none.
    pub(crate) fn keywords(&self) -> Option<Keywords> {
        let (Deal { rules, randomizer, seed }, player) = (self.deal.clone(), &self.player);
        let named = player.model.as_ref().map(|model| ("model", model.name()));
        let (kind, name) = named.or(player.command.as_deref().map(|command| ("bot", command)))?;
        let mut search = PlayerSettings::default().preview(player.preview);
        (search.nodes, search.think, search.safety) = (player.nodes, player.think, player.safety);
        let search = match (player.lookahead, player.lookahead.and_then(Lookahead::simulations)) {
            (_, Some(simulations)) => search.search(Search::Mcts).simulations(simulations.into()),
            (Some(Lookahead::GREEDY), _) => PlayerSettings { preview: None, ..search.preset(Preset::Greedy) },
            (Some(lookahead), _) => search.chance(lookahead.chance()).beam(lookahead.beam()),
            (None, _) => search,
        };
        let pieces = GameSettings::default().randomizer(randomizer).seed(seed);
        let start = Keywords::default().with(kind, name).and(GameSettings::of(rules).keywords());
        Some(start.and(search.keywords()).and(pieces.keywords()))
    }
}

impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} pieces, seed {}", self.player_and_rules(), self.deal.randomizer, self.deal.seed.0)
    }
}

impl fmt::Display for Deal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} pieces, seed {}", self.rules, self.randomizer, self.seed.0)
    }
}
