//! A player and the game that it plays.

use serde_json::{Map, Value, json};

use crate::game::{Game, Randomizer, Rules, Seed};
use crate::model::Model;
use crate::search::{Bot, Lookahead};
use crate::simd::Backend;

/// Everything that decides the moves of a run, and the back end, which does not.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub model: Model,
    pub rules: Rules,
    pub lookahead: Lookahead,
    pub randomizer: Randomizer,
    pub seed: Seed,
    pub backend: Backend,
}

impl Setup {
    /// Greedy play with uniform pieces, as in the literature.
    pub(crate) fn greedy(model: Model, rules: Rules, seed: Seed) -> Self {
        let (lookahead, randomizer) = (Lookahead::GREEDY, Randomizer::Uniform);
        Self { model, rules, lookahead, randomizer, seed, backend: Backend::default() }
    }

    pub(crate) fn bot(&self) -> Bot {
        Bot::build(&self.model, self.lookahead, self.backend)
    }

    pub(crate) fn game(&self, number: u64) -> Game {
        Game::numbered(self.rules, &self.randomizer, self.seed, number)
    }

    pub(crate) fn player_and_rules(&self) -> String {
        format!("{} ({}), {}", crate::text::printable(self.model.name()), self.lookahead, self.rules)
    }

    /// The settings that every JSON result carries.
    pub(crate) fn to_json(&self) -> Value {
        json!({
            "model": self.model.name(),
            "rules": self.rules.name(),
            "height": self.rules.height(),
            "search": if self.lookahead.simulations().is_some() { "mcts" } else { "expectimax" },
            "simulations": self.lookahead.simulations(),
            "preview": self.lookahead.preview(),
            "chance": self.lookahead.chance(),
            "beam": self.lookahead.beam().to_string(),
            "has_hold": self.rules.offers_hold_and_tucks().then(|| self.rules.has_hold()),
            "has_tucks": self.rules.offers_hold_and_tucks().then(|| self.rules.has_tucks()),
            "randomizer": self.randomizer.name(),
            "seed": self.seed,
            "backend": self.backend.name(),
        })
    }

    /// Whatever decides the moves, with checksums for the weights and for given pieces.
    pub(crate) fn identity(&self) -> Map<String, Value> {
        let Value::Object(mut settings) = self.to_json() else { unreachable!("the settings are an object") };
        settings.retain(|name, value| name != "model" && name != "backend" && !value.is_null());
        settings.insert("model_checksum".to_owned(), self.model.fingerprint().into());
        if let Randomizer::Sequence(pieces) = &self.randomizer {
            let checksum = crc32fast::hash(&pieces.iter().map(|&piece| piece as u8).collect::<Vec<_>>());
            settings.insert("pieces_checksum".to_owned(), format!("{checksum:08x}").into());
        }
        settings
    }

    /// The flags that give this setup, less the back end and any given sequence of pieces.
    pub(crate) fn flags(&self) -> String {
        let Self { model, rules, lookahead, randomizer, seed, .. } = self;
        let search = match (*lookahead, lookahead.simulations()) {
            (_, Some(n)) => format!("--search mcts --preview {} --simulations {n}", lookahead.preview()),
            (Lookahead::GREEDY, _) => "--preset greedy".to_owned(),
            _ => format!(
                "--preview {} --chance {} --beam {}",
                lookahead.preview(),
                lookahead.chance(),
                lookahead.beam()
            ),
        };
        format!(
            "--model {} {} {search} --randomizer {} --seed {}",
            crate::text::shell_word(model.name()),
            rules_flags(*rules),
            randomizer.name(),
            seed.0
        )
    }
}

/// The flags that give these rules.
pub(crate) fn rules_flags(rules: Rules) -> String {
    let lacks = [(rules.has_hold(), " --no-hold"), (rules.has_tucks(), " --no-tucks")];
    let lacks: String =
        lacks.iter().filter(|lack| rules.offers_hold_and_tucks() && !lack.0).map(|lack| lack.1).collect();
    format!("--rules {} --height {}{lacks}", rules.name(), rules.height())
}

impl std::fmt::Display for Setup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, {} pieces, seed {}", self.player_and_rules(), self.randomizer.name(), self.seed.0)
    }
}
