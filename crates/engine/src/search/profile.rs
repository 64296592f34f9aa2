//! What a job can learn about its player.

use std::sync::Arc;

use quadrop_game::MAX_PREVIEW;
use quadrop_model::{Model, Strategy};
use quadrop_simd::Backend;
use serde_json::Value;

use super::Lookahead;
use crate::eval::{Evaluate, Objective};
use crate::{Player, Sealed};

#[derive(Clone, Debug)]
pub struct Profile {
    /// The model's name, or else that of the user's type.
    pub name: String,
    pub preview: usize,
    /// A [`Bot`](crate::search::Bot) has one.
    pub lookahead: Option<Lookahead>,
    /// A bot that plays a model has one, with its back end.
    pub model: Option<(Model, Backend)>,
    /// Whether the scores of its moves are minus a log risk.
    pub predicts_risk: bool,
    /// A player for attack or score has its weights, and the other settings that decide its moves.
    pub strategy: Option<Arc<(Strategy, Value)>>,
}

impl Profile {
    pub fn of<P: Player>(player: &P) -> Self {
        let own = player.profile(Sealed).and_then(|profile| profile.downcast().ok());
        let profile = own.map_or_else(|| Self::of_type::<P>(player.preview()), |profile| *profile);
        Self { name: player.name().unwrap_or(profile.name), ..profile }
    }

    pub fn of_model(model: &Model, lookahead: Lookahead, backend: Backend) -> Self {
        Self {
            name: model.name().to_owned(),
            preview: lookahead.preview(),
            lookahead: Some(lookahead),
            model: Some((model.clone(), backend)),
            predicts_risk: model.weights().predicts_risk(),
            strategy: None,
        }
    }

    pub(super) fn of_evaluator<E: Evaluate>(evaluator: &E, lookahead: Lookahead) -> Self {
        let predicts_risk = evaluator.objective() == Objective::Risk;
        Self { lookahead: Some(lookahead), predicts_risk, ..Self::of_type::<E>(lookahead.preview()) }
    }

    /// The same player, known by its weights and these settings.
    pub fn playing(self, strategy: &Strategy, settings: Value) -> Self {
        Self {
            name: strategy.name().to_owned(),
            strategy: Some(Arc::new((strategy.clone(), settings))),
            ..self
        }
    }

    pub(crate) fn of_type<T>(preview: usize) -> Self {
        let path = std::any::type_name::<T>().split('<').next().unwrap_or_default();
        let name = path.rsplit("::").next().unwrap_or(path).to_owned();
        Self {
            name,
            preview: preview.min(MAX_PREVIEW),
            lookahead: None,
            model: None,
            predicts_risk: false,
            strategy: None,
        }
    }

    pub fn backend(&self) -> Backend {
        self.model.as_ref().map_or_else(Backend::default, |model| model.1)
    }

    /// Whether each move costs about as little as a move can.
    pub fn is_greedy_and_linear(&self) -> bool {
        let is_linear = self.model.as_ref().is_some_and(|model| model.0.hidden_sizes().is_empty());
        is_linear && self.lookahead.is_some_and(Lookahead::is_greedy)
    }
}
