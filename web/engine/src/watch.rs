//! A built-in player's game, a move or a moment at a time.

use quadrop::live::{Danger, Scene, Tile, View};
use quadrop::search::RankedMove;
use quadrop::settings::Settings;
use quadrop::{AnyPlayer, Game, Limit, Placement};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::analyse::picture;
use crate::host::{Result, control, options};

/// How many of the best moves are shown, and of the pieces to come.
const SHOWN: usize = 5;

#[wasm_bindgen]
pub struct Watch {
    game: Game,
    scene: Scene,
    player: Box<dyn AnyPlayer>,
    danger: Danger,
    rows: usize,
}

#[wasm_bindgen]
impl Watch {
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &str) -> Result<Self> {
        let (conditions, player) = options::<Settings>(settings)?.resolve(None, &control())?;
        let (game, rules) = (conditions.deal.game(0), conditions.deal.rules);
        let danger = Danger::new(&*player, rules)?;
        Ok(Self { game, scene: Scene::default(), player, danger, rows: rules.height() })
    }

    /// Makes this many moves, and returns whether the game goes on.
    pub fn play(&mut self, moves: u32) -> bool {
        for _ in 0..moves {
            let Some(placement) = self.game.step(&mut *self.player, Limit::NONE) else { return false };
            self.scene.lock(placement);
        }
        !self.game.outcome().end.is_loss()
    }

    /// The game as it stands. With `ranks`, it has the best moves too, and the player's choice as a ghost.
    pub fn view(&mut self, ranks: bool) -> Result<String> {
        // Looking ahead deals pieces, which the player's own game must not notice.
        let (outcome, mut ahead, mut scene) = (*self.game.outcome(), self.game.clone(), self.scene.clone());
        let turn = ahead.turn(self.player.preview(), Limit::NONE);
        let ranked = turn.filter(|_| ranks).map(|turn| self.player.rank_turn(&turn)).transpose()?;
        let choice: Option<Placement> =
            ranks.then(|| self.game.clone().step(&mut *self.player, Limit::NONE)).flatten();
        if let Some(choice) = choice {
            scene = scene.with(choice, Tile::Ghost(choice.piece()));
        }
        let mut view = View::alone(&scene, &outcome);
        if let Some(turn) = turn {
            (view.held, view.queue) = (turn.held(), turn.queue().iter().copied().take(SHOWN).collect());
        }
        let shown = |&RankedMove { placement, value, .. }: &RankedMove| {
            let cells = picture(&outcome.board, placement);
            json!({"cells": cells, "value": value, "chosen": choice == Some(placement)})
        };
        let best = Vec::from_iter(ranked.iter().flatten().take(SHOWN).map(shown));
        let (danger, lost) = (self.danger.of(&outcome.board), outcome.end.is_loss());
        Ok(json!({"view": view, "rows": self.rows, "best": best, "danger": danger, "lost": lost}).to_string())
    }
}
