//! A built-in player and the game that it plays.

use quadrop_base::Seed;
use quadrop_engine::Game;
use quadrop_engine::search::{Bot, Lookahead, Profile};
use quadrop_game::{Randomizer, Rules};
use quadrop_model::Model;
use quadrop_simd::Backend;

use super::{Conditions, Deal};

/// Everything that decides the moves of a run, and the back end, which does not.
#[derive(Clone, Debug)]
pub struct Setup {
    pub model: Model,
    pub rules: Rules,
    pub lookahead: Lookahead,
    pub randomizer: Randomizer,
    pub seed: Seed,
    pub backend: Backend,
}

impl Setup {
    /// Greedy play with uniform pieces, as in the literature.
    pub fn greedy(model: Model, rules: Rules, seed: Seed) -> Self {
        let (lookahead, randomizer) = (Lookahead::GREEDY, Randomizer::Uniform);
        Self { model, rules, lookahead, randomizer, seed, backend: Backend::default() }
    }

    pub fn bot(&self) -> Bot {
        Bot::build(&self.model, self.lookahead, self.backend)
    }

    pub(crate) fn deal(&self) -> Deal {
        Deal { rules: self.rules, randomizer: self.randomizer.clone(), seed: self.seed }
    }

    pub fn game(&self, number: u64) -> Game {
        Game::numbered(self.rules, &self.randomizer, self.seed, number)
    }

    pub fn conditions(&self) -> Conditions {
        Conditions { deal: self.deal(), player: Profile::of_model(&self.model, self.lookahead, self.backend) }
    }
}
