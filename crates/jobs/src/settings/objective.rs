//! The players for attack and for score, and the choice among all kinds of player.

use quadrop_base::error::{Result, Setting, ensure, invalid, quote};
use quadrop_engine::attack::Attacker;
use quadrop_engine::eval::ScoreEvaluator;
use quadrop_model::{Goal, Strategy};
use quadrop_run::Control;
use quadrop_run::settings::exclusive;

use super::PlayerSettings;
use crate::{Advisor, AnyPlayer, Deal};

impl PlayerSettings {
    /// The weights, unless the objective is to survive. Without an objective, the model decides.
    pub(super) fn strategy(&self, control: &Control) -> Result<Option<Strategy>> {
        let Some(name) = &self.model else {
            return Ok(match self.objective {
                Some(Goal::Attack) => Some(Strategy::attack()),
                Some(Goal::Score) => Some(Strategy::score()),
                _ => None,
            });
        };
        let strategy = self.named_strategy(control)?;
        let own = strategy.as_ref().map_or(Goal::Survive, Strategy::goal);
        if let Some(goal) = self.objective.filter(|&goal| goal != own) {
            // A name that is no model at all has a better error.
            strategy.is_none().then(|| super::models::find_model(name, control)).transpose()?;
            return Err(invalid!("{} is for {} {own}, not {goal}", quote(name), Setting("objective")));
        }
        Ok(strategy)
    }

    /// The model, if it is one for attack or for score.
    pub(super) fn named_strategy(&self, control: &Control) -> Result<Option<Strategy>> {
        let name = self.model.as_ref().filter(|&name| control.models.iter().all(|lent| lent.0 != *name));
        name.map_or(Ok(None), |name| Strategy::find(name))
    }

    /// Refuses the settings that belong to none of these objectives.
    pub(super) fn refuse_other_objectives(&self, goals: &[Goal]) -> Result<()> {
        for (name, is_given, own) in
            [("nodes", self.nodes.is_some(), Goal::Attack), ("safety", self.safety.is_some(), Goal::Score)]
        {
            ensure!(
                !is_given || goals.contains(&own),
                "{} is for {} {own}",
                Setting(name),
                Setting("objective")
            );
        }
        Ok(())
    }

    /// The first of these settings that shapes an expectimax or MCTS search.
    pub fn search_setting(&self) -> Option<&'static str> {
        let given = [
            ("preset", self.preset.is_some()),
            ("chance", self.chance.is_some()),
            ("beam", self.beam.is_some()),
            ("search", self.search.is_some()),
            ("simulations", self.simulations.is_some()),
        ];
        given.into_iter().find(|setting| setting.1).map(|setting| setting.0)
    }

    /// The built-in player and its games, if it plays for attack or for score.
    pub fn specialist(&self, control: &Control) -> Result<Option<(Deal, Advisor)>> {
        let strategy = if self.outside.bot.is_some() { None } else { self.strategy(control)? };
        let Some(strategy) = strategy else { return Ok(None) };
        strategy.warnings().iter().for_each(|warning| control.warn(warning));
        self.refuse_other_objectives(&[strategy.goal()])?;
        if strategy.goal() == Goal::Score {
            self.outside.refuse_strays()?;
            let deal = self.deal(control)?;
            let evaluator = ScoreEvaluator::new(&strategy)?.backend(self.machine.backend.unwrap_or_default());
            let evaluator = self.safety.into_iter().try_fold(evaluator, ScoreEvaluator::safety)?;
            let advisor = Advisor::for_score(&strategy, evaluator, self.lookahead()?.check_for(deal.rules)?);
            return Ok(Some((deal, advisor)));
        }
        let deal = self.for_bots().deal(control)?;
        deal.rules.require_guideline("attack")?;
        Ok(Some((deal, Advisor::for_attack(self.attacker(&strategy)?))))
    }

    fn attacker(&self, strategy: &Strategy) -> Result<Attacker> {
        if let Some(name) = self.search_setting() {
            let [name, nodes, think] = [name, "nodes", "think"].map(Setting);
            return Err(invalid!("the attacking search takes {nodes} or {think}, and not {name}"));
        }
        exclusive(("nodes", self.nodes.is_some()), ("think", self.outside.think.is_some()))?;
        self.outside.refuse_patience()?;
        let attacker = Attacker::new(strategy)?.backend(self.machine.backend.unwrap_or_default());
        let attacker = self.nodes.into_iter().try_fold(attacker, Attacker::nodes)?;
        let attacker = self.outside.think.into_iter().try_fold(attacker, Attacker::seconds)?;
        self.preview.into_iter().try_fold(attacker, Attacker::with_preview)
    }

    /// The built-in player for any objective, and its games.
    pub fn advisor(&self, control: &Control) -> Result<(Deal, Advisor)> {
        match self.specialist(control)? {
            Some(specialist) => Ok(specialist),
            None => self.setup(control).map(|setup| (setup.deal(), Advisor::for_survival(&setup))),
        }
    }

    /// The player and its games, unless it is a model that plays to survive.
    pub(crate) fn other_player(&self, control: &Control) -> Result<Option<(Deal, AnyPlayer)>> {
        let is_other = self.outside.bot.is_some() || self.strategy(control)?.is_some();
        is_other.then(|| self.any_player(control)).transpose()
    }

    /// A player of any kind, and its games. An outside bot is started, as a check.
    pub(super) fn any_player(&self, control: &Control) -> Result<(Deal, AnyPlayer)> {
        match self.outside_bot(control)? {
            Some((deal, bot)) => Ok((deal, AnyPlayer::new(bot.checked()?))),
            None => self.advisor(control).map(|(deal, advisor)| (deal, advisor.player())),
        }
    }
}
