//! A built-in player for any objective, which can rank its moves as well as make them.

use quadrop_base::error::Result;
use quadrop_engine::attack::{Attacker, Plan};
use quadrop_engine::eval::ScoreEvaluator;
use quadrop_engine::search::{Bot, Lookahead, Profile, RankedMove};
use quadrop_game::Turn;
use quadrop_model::{Model, Network, Strategy};
use serde_json::json;

use super::{Analysis, AnyPlayer, Question, Setup};

#[derive(Clone, Debug)]
pub struct Advisor {
    pub profile: Profile,
    brain: Brain,
}

#[derive(Clone, Debug)]
enum Brain {
    Survive(Box<Bot>),
    Score(Box<Bot<ScoreEvaluator>>),
    Attack(Box<Attacker>),
}

impl Advisor {
    pub(crate) fn for_survival(setup: &Setup) -> Self {
        Self { profile: setup.conditions().player, brain: Brain::Survive(setup.bot().into()) }
    }

    pub(crate) fn for_score(strategy: &Strategy, evaluator: ScoreEvaluator, lookahead: Lookahead) -> Self {
        let (settings, bot) = (json!({"safety": evaluator.safety}), Bot::new(evaluator).lookahead(lookahead));
        Self { profile: Profile::of(&bot).playing(strategy, settings), brain: Brain::Score(bot.into()) }
    }

    pub(crate) fn for_attack(attacker: Attacker) -> Self {
        Self { profile: Profile::of(&attacker), brain: Brain::Attack(attacker.into()) }
    }

    pub fn attacker(&self) -> Option<&Attacker> {
        if let Brain::Attack(attacker) = &self.brain { Some(attacker) } else { None }
    }

    pub fn player(self) -> AnyPlayer {
        match self.brain {
            Brain::Survive(bot) => AnyPlayer::new(*bot),
            Brain::Score(bot) => AnyPlayer::with_profile(self.profile, *bot),
            Brain::Attack(attacker) => AnyPlayer::new(*attacker),
        }
    }

    /// Every legal move of a turn, best first. A short queue gets a shallower search.
    pub fn rank(&mut self, turn: &Turn) -> Result<Vec<RankedMove>> {
        let lookahead =
            self.profile.lookahead.unwrap_or(Lookahead::GREEDY).with_preview(turn.queue().len() - 1);
        match &mut self.brain {
            Brain::Survive(bot) => bot.rank_as(lookahead, turn.rules, turn.board, turn.supply),
            Brain::Score(bot) => bot.rank_as(lookahead, turn.rules, turn.board, turn.supply),
            Brain::Attack(attacker) => Ok(rank_attacks(attacker, turn)?.0),
        }
    }

    pub(crate) fn answer(&self, question: &Question) -> Result<Analysis> {
        match &self.brain {
            Brain::Survive(bot) => question.answer(bot),
            Brain::Score(bot) => question.answer(bot),
            Brain::Attack(attacker) => question.answer_attack(attacker),
        }
    }
}

/// Every legal move, best first, and the plan that starts with the best.
pub(crate) fn rank_attacks(attacker: &mut Attacker, turn: &Turn) -> Result<(Vec<RankedMove>, Plan)> {
    // Any model will do to list the moves with their features.
    let mut lister = Bot::new(Model::builtin("lee")?);
    let mut moves = lister.rank_as(Lookahead::GREEDY, turn.rules, turn.board, turn.supply)?;
    let mut plans = attacker.plan_each(turn);
    let reach = plans.iter().map(|plan| plan.line.len()).max().unwrap_or(0);
    for ranked in &mut moves {
        let own =
            plans.iter().find(|plan| plan.moves[0].placement == ranked.placement && plan.line.len() == reach);
        ranked.value = own.map_or(Network::LOSS, |plan| plan.moves[0].value);
    }
    moves.sort_by(|a, b| b.value.total_cmp(&a.value));
    plans.retain(|plan| plan.moves[0].placement == moves[0].placement);
    Ok((moves, plans.pop().unwrap_or_default()))
}
