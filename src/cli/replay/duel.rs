//! How `replay` shows a match.

use quadrop_base::error::Result;
use quadrop_base::text::{joined, printable};
use quadrop_game::notation::queue;
use quadrop_game::versus::{MatchPosition, Side};
use quadrop_jobs::MatchRecording;
use quadrop_run::Control;
use serde_json::{Value, json};

use super::{Replayed, rules_json};
use crate::cli::picture::{Picture, side_by_side};
use crate::cli::tui::{Draw, Duel};

impl Replayed for MatchRecording {
    fn is_cut(&self) -> bool {
        self.is_cut()
    }

    fn lengths(&self) -> Vec<(u64, u64)> {
        self.lengths()
    }

    fn check(&mut self, control: &Control) -> Result<Option<String>> {
        self.verify(control)
    }

    fn totals(&self, _: u64) -> (String, Value) {
        let (games, players) = (self.games(), printable(&self.reader.header.player));
        let [a, b] = [0, 1].map(|side| games.iter().filter(|game| game.winner == Some(side)).count());
        (format!("{} games of {players}: {a} to {b}", games.len()), json!({"wins": [a, b]}))
    }

    fn describe(&mut self, game: u64, at: u64) -> Result<(String, Value)> {
        let position = self.position(game, at)?;
        let queues = self.queues(game, &position);
        let [a, b] = [0, 1].map(|side| {
            let Side { state, pieces, lines, attack, .. } = &position.sides[side];
            json!({
                "board": state.board(),
                "queue": queue::letters(&queues[side]),
                "held": state.held(),
                "pieces": pieces,
                "lines": lines,
                "attack": attack,
                "combo": state.streak().combo,
                "back_to_back": state.streak().back_to_back > 0,
                "chain": state.streak().back_to_back,
                "garbage_rows": state.streak().garbage_rows,
                "waiting": state.waiting_garbage(),
            })
        });
        let fields = joined([json!({"frame": position.frame, "a": a, "b": b}), rules_json(self.rules())]);
        Ok((format!("\n{}", picture(&position)), fields))
    }

    fn screen(&mut self, game: u64, at: u64, prompt: String) -> Result<impl Draw> {
        let (position, whole) = (self.position(game, at)?, &self.games()[game as usize]);
        let end = whole.winner.map_or("drawn".to_owned(), |side| format!("won by {}", ["A", "B"][side]));
        let status =
            format!("Game {game}, {end}: piece {at} of {}. {prompt}", whole.pieces.iter().sum::<u64>());
        let help = "←→ step  ↑↓ by 10  space play  e last moves  [ ] game  q quit";
        Ok(Duel {
            position,
            names: self.players().map(str::to_owned),
            rows: self.rules().height(),
            status,
            next: Vec::new(),
            help: help.to_owned(),
        })
    }
}

fn picture(position: &MatchPosition) -> String {
    let pictures = [0, 1].map(|side| {
        let Side { state, attack, .. } = &position.sides[side];
        let held = state.held().map_or(String::new(), |held| format!(", holds {held}"));
        let title = format!("{}{held}", ["A", "B"][side]);
        let captions =
            vec![title, format!("attack {attack}"), format!("waiting {}", state.waiting_garbage())];
        Picture { captions, rows: state.board().rows(), marks: Vec::new() }
    });
    side_by_side(&pictures)
}
