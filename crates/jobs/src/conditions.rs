//! Who played what, as results and files record it.

use std::fmt;

use quadrop_base::Seed;
use quadrop_base::error::{Result, invalid};
use quadrop_base::keywords::Keywords;
use quadrop_base::text::{joined, printable};
use quadrop_engine::search::{Lookahead, Profile};
use quadrop_engine::{Game, Player};
use quadrop_game::{Mix, Randomizer, Rules};
use quadrop_model::Goal;
use serde_json::{Map, Value, json};

use super::Setup;

/// A series of numbered games.
#[derive(Clone, Debug)]
pub struct Deal {
    pub rules: Rules,
    pub randomizer: Randomizer,
    pub seed: Seed,
}

impl Deal {
    pub(crate) fn new(rules: Rules) -> Self {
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

    /// A bot's search is refused if these rules make it too large.
    pub fn played_by(&self, player: &impl Player) -> Result<Conditions> {
        let player = Profile::of(player);
        player.lookahead.map(|lookahead| lookahead.check_for(self.rules)).transpose()?;
        Ok(Conditions { deal: self.clone(), player })
    }
}

/// Gives a job's builder the methods that set its `deal`.
macro_rules! deal_setters {
    () => {
        /// Fixes the pieces. The default is 0.
        #[must_use]
        pub fn seed(mut self, seed: ::quadrop_base::Seed) -> Self {
            self.deal.seed = seed;
            self
        }

        /// How pieces are drawn. The default is [the usual way](quadrop_game::Rules::usual_randomizer) for the rules.
        #[must_use]
        pub fn randomizer(mut self, randomizer: ::quadrop_game::Randomizer) -> Self {
            self.deal.randomizer = randomizer;
            self
        }
    };
}
pub(crate) use deal_setters;

#[derive(Clone, Debug)]
pub struct Conditions {
    pub deal: Deal,
    pub player: Profile,
}

impl Conditions {
    /// What another process needs to play the same games, which only a model can give.
    pub(crate) fn setup(&self) -> Result<Setup> {
        let (Deal { rules, randomizer, seed }, player) = (self.deal.clone(), &self.player);
        let ((model, backend), lookahead) = player.model.clone().zip(player.lookahead).ok_or_else(|| {
            invalid!("only a model can be sent to a cluster, and {} is not one", player.name)
        })?;
        Ok(Setup { model, rules, lookahead, randomizer, seed, backend })
    }

    pub fn player_and_rules(&self) -> String {
        let search = self.player.lookahead.map_or(String::new(), |lookahead| format!(" ({lookahead})"));
        format!("{}{search}, {}", printable(&self.player.name), self.deal.rules)
    }

    /// The settings that every JSON result carries. What a user's own player cannot say is null.
    pub fn to_json(&self) -> Value {
        let (Deal { rules, randomizer, seed }, Profile { name, preview, lookahead, model, .. }) =
            (&self.deal, &self.player);
        let strategy = self.player.strategy.as_ref();
        let settings = json!({
            "model": name,
            "objective": strategy.map(|own| own.0.goal()).or(model.as_ref().map(|_| Goal::Survive)).map(|goal| goal.to_string()),
            "rules": rules.name(),
            "height": rules.height(),
            "search": lookahead.map(|lookahead| if lookahead.simulations().is_some() { "mcts" } else { "expectimax" }),
            "simulations": lookahead.and_then(Lookahead::simulations),
            "preview": preview,
            "chance": lookahead.map(Lookahead::chance),
            "beam": lookahead.map(|lookahead| lookahead.beam().to_string()),
            "has_hold": rules.offers_hold_and_tucks().then(|| rules.has_hold()),
            "has_tucks": rules.offers_hold_and_tucks().then(|| rules.has_tucks()),
            "randomizer": randomizer.to_string(),
            "seed": seed,
            "backend": model.as_ref().map(|model| model.1.name()),
        });
        joined([settings].into_iter().chain(strategy.map(|own| own.1.clone())))
    }

    /// Whatever decides the moves, with checksums for the weights and for given pieces. A user's own player has
    /// only its name to go by.
    pub fn identity(&self) -> Map<String, Value> {
        let Value::Object(mut settings) = self.to_json() else { unreachable!("the settings are an object") };
        settings.retain(|name, value| name != "model" && name != "backend" && !value.is_null());
        // Files from before there were other objectives name none.
        settings.retain(|name, value| name != "objective" || value != "survive");
        let checksum = self.player.model.as_ref().map(|model| model.0.fingerprint());
        match checksum.or_else(|| Some(self.player.strategy.as_ref()?.0.fingerprint())) {
            Some(checksum) => settings.insert("model_checksum".to_owned(), checksum.into()),
            None => settings.insert("player".to_owned(), self.player.name.clone().into()),
        };
        if let Randomizer::Sequence(pieces) = &self.deal.randomizer {
            let checksum = crc32fast::hash(&pieces.iter().map(|&piece| piece as u8).collect::<Vec<_>>());
            settings.insert("pieces_checksum".to_owned(), format!("{checksum:08x}").into());
        }
        settings
    }

    /// The settings that give these conditions, less the back end and any given sequence of pieces. Only a model
    /// has any.
    pub(crate) fn keywords(&self) -> Option<Keywords> {
        let Setup { model, rules, lookahead, randomizer, seed, .. } = self.setup().ok()?;
        let start = Keywords::default().with("model", model.name()).and(rules_keywords(rules));
        let search = match (lookahead, lookahead.simulations()) {
            (_, Some(n)) => {
                start.with("search", "mcts").with("preview", lookahead.preview()).with("simulations", n)
            }
            (Lookahead::GREEDY, _) => start.with("preset", "greedy"),
            _ => start
                .with("preview", lookahead.preview())
                .with("chance", lookahead.chance())
                .with("beam", lookahead.beam()),
        };
        Some(search.with("randomizer", randomizer).with("seed", seed.0))
    }
}

/// The settings that give these rules.
pub fn rules_keywords(rules: Rules) -> Keywords {
    let mut keywords = Keywords::default().with("rules", rules.name()).with("height", rules.height());
    for (has, switch) in [(rules.has_hold(), "no_hold"), (rules.has_tucks(), "no_tucks")] {
        if rules.offers_hold_and_tucks() && !has {
            keywords.push(switch, Vec::new());
        }
    }
    keywords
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
