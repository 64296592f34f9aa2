//! How `replay` shows one player's games.

use crossterm::style::Stylize;
use quadrop_base::error::Result;
use quadrop_base::text::{grouped, joined, printable};
use quadrop_game::Outcome;
use quadrop_game::notation::queue;
use quadrop_game::scene::Tile;
use quadrop_jobs::Recording;
use quadrop_run::Control;
use serde_json::{Value, json};

use super::{Replayed, rules_json};
use crate::cli::tui::{self, Draw, Screen};

impl Replayed for Recording {
    fn is_cut(&self) -> bool {
        self.is_cut()
    }

    fn lengths(&self) -> Vec<(u64, u64)> {
        self.lengths()
    }

    fn check(&mut self, control: &Control) -> Result<Option<String>> {
        self.verify_with(control)
    }

    fn totals(&self, pieces: u64) -> (String, Value) {
        let (games, player, rules) = (self.games(), printable(self.player()), self.rules());
        let losses = games.iter().filter(|game| game.end.is_loss()).count();
        let text = format!(
            "{} games ({losses} lost), {} pieces, by {player} under {rules}",
            games.len(),
            grouped(pieces)
        );
        (text, json!({"losses": losses}))
    }

    fn describe(&mut self, game: u64, at: u64) -> Result<(String, Value)> {
        let Outcome { lines, score, end, board, .. } = self.position(game, at)?;
        let position = self.position_with_queue(game, at)?;
        let fields = json!({
            "lines": lines,
            "score": score,
            "end": end,
            "board": board,
            "queue": queue::letters(&position.queue),
            "held": position.held,
        });
        let streak = json!({"combo": position.combo, "back_to_back": position.back_to_back});
        let fields =
            [fields, if self.rules().steers() { streak } else { Value::Null }, rules_json(self.rules())];
        Ok((format!(": {} lines, score {}\n{board}", grouped(lines), grouped(score)), joined(fields)))
    }

    fn screen(&mut self, game: u64, at: u64, prompt: String) -> Result<impl Draw> {
        let ((outcome, mut scene), coming) = (self.scene(game, at)?, self.moves(game, at..at + 2)?);
        let (rules, whole) = (self.rules(), self.game(game)?);
        let mut panel = vec![
            format!("Game {game}, by {}", printable(self.player())).bold().to_string(),
            format!("{} pieces in all, end: {}", grouped(whole.pieces), whole.end),
        ];
        panel.extend(tui::counters(&outcome));
        if let Some(&placement) = coming.first() {
            scene = scene.with(placement, Tile::Ghost(placement.piece()));
            let pieces: Vec<_> = coming.iter().map(|placement| placement.piece()).collect();
            panel.extend(tui::pieces("Now       Next".to_owned(), &pieces));
        }
        panel.extend([prompt, "[ ] change game, Home End, PgUp PgDn".dim().to_string()]);
        let help = "←→ step  ↑↓ by 10  space play  e last moves  q quit";
        Ok(Screen {
            scene,
            rows: rules.height(),
            spare_rows: rules.lock_rows() - rules.height(),
            panel,
            help: help.to_owned(),
        })
    }
}
