//! What a batch of games gives back.

use std::path::Path;

use quadrop_base::error::Result;
use quadrop_base::files;
use quadrop_formats::checkpoint::BatchState;
use quadrop_game::{Limit, Outcome, Randomizer, Streak};
use quadrop_run::plot;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Plan, Summary};
use crate::{Conditions, Deal};

/// The games of a [`Batch`](super::Batch). It serialises to the JSON of `quadrop play`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BatchReport {
    /// The games that were started, in order.
    pub games: Vec<Outcome>,
    /// What they say about the player.
    pub summary: Summary,
    /// Whether every game is over. If not, the batch was stopped or its time ran out.
    pub finished: bool,
    /// For each height from 0, how many pieces left the stack that high.
    pub stack_heights: Vec<u64>,
    /// The placements that a [`Bot`](quadrop_engine::search::Bot) weighed. Other players do not say.
    pub evaluations: u64,
    /// The share of moves on which the search averaged over an unknown piece, unless no move was played.
    pub chance_share: Option<f64>,
    /// Under guideline rules, the attack for each piece, unless no move was played.
    pub attack_per_piece: Option<f64>,
    /// The time taken, with that before a checkpoint.
    pub seconds: f64,
    #[doc(hidden)]
    pub conditions: Conditions,
    first_game: u64,
    limit: Limit,
}

/// A game of a batch that is over. It serialises to a line of JSON, as `quadrop play` can print for each game.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct FinishedGame<'a> {
    /// Its number.
    pub game: u64,
    /// The batch's seed, or with the Java randomizer the game's own.
    pub seed: u64,
    /// How it ended.
    #[serde(flatten, serialize_with = "without_attack")]
    pub outcome: &'a Outcome,
}

/// A game that an earlier release began must end with the JSON that it would have had there.
fn without_attack<S: Serializer>(outcome: &&Outcome, serializer: S) -> Result<S::Ok, S::Error> {
    let mut plain = **outcome;
    (plain.attack, plain.streak) = (0, Streak::NONE);
    plain.serialize(serializer)
}

impl<'a> FinishedGame<'a> {
    pub(super) fn new(deal: &Deal, game: u64, outcome: &'a Outcome) -> Self {
        let offset = if deal.randomizer == Randomizer::Java { game } else { 0 };
        Self { game, seed: deal.seed.0.wrapping_add(offset), outcome }
    }
}

impl BatchReport {
    pub(super) fn new(batch: &Plan, state: BatchState) -> Self {
        let BatchState { stack_heights, evaluations, chance, clears, seconds, games } = state;
        let (summary, chance_share) =
            (Summary { clears, ..Summary::new(&games, Some(&batch.conditions.deal)) }, chance.share());
        let (first_game, limit) = (batch.first_game, batch.cap());
        // A version 1 checkpoint counted no attack, and its moves are not among these.
        let has_attack = batch.conditions.deal.rules.steers() && chance.moves > 0;
        Self {
            attack_per_piece: has_attack.then(|| summary.attack as f64 / chance.moves as f64),
            finished: summary.losses + summary.capped == batch.games,
            games,
            summary,
            stack_heights,
            evaluations,
            chance_share,
            seconds,
            conditions: batch.conditions.clone(),
            first_game,
            limit,
        }
    }

    /// Draws the distributions of game length and stack height, as SVG.
    pub fn save_plot(&self, path: impl AsRef<Path>) -> Result<()> {
        let games: Vec<_> = self.games.iter().map(|game| (game.lines, game.end.is_loss())).collect();
        let picture = plot::distributions(&self.conditions.to_string(), &games, &self.stack_heights)?;
        files::write(path.as_ref(), picture.as_bytes())
    }

    fn totals(&self) -> Value {
        let Self { summary, seconds, evaluations, .. } = self;
        json!({
            "pieces": summary.pieces,
            "lines": summary.lines,
            "mean_lines": summary.mean_lines,
            "mean_score": summary.mean_score,
            "clears": summary.clears,
            "points_per_line": (summary.lines > 0).then(|| summary.mean_score / summary.mean_lines),
            "attack": self.conditions.deal.rules.steers().then_some(summary.attack),
            "attack_per_piece": self.attack_per_piece,
            "finished": self.finished,
            "losses": summary.losses,
            "forfeits": summary.forfeits,
            "capped": summary.capped,
            "unfinished": summary.games - summary.losses - summary.capped,
            "lines_per_loss": summary.lines_per_loss,
            "ci95": summary.lines_per_loss.map(|_| summary.ci95),
            "lower_bound": summary.ci95[0],
            "stack_heights": self.stack_heights,
            "seconds": seconds,
            "pieces_per_second": summary.pieces as f64 / seconds,
            "evaluations": evaluations,
            "evaluations_per_second": *evaluations as f64 / seconds,
            "chance_share": self.chance_share,
            "max_pieces": if self.limit == Limit::NONE { 0 } else { self.limit.pieces },
        })
    }
}

/// The games are written one at a time, since a batch can hold millions.
impl Serialize for BatchReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            #[serde(serialize_with = "each_game")]
            games: &'a BatchReport,
            #[serde(flatten)]
            totals: Value,
            #[serde(flatten)]
            settings: Value,
        }
        Fields { games: self, totals: self.totals(), settings: self.conditions.to_json() }
            .serialize(serializer)
    }
}

fn each_game<S: Serializer>(report: &&BatchReport, serializer: S) -> Result<S::Ok, S::Error> {
    let games = (report.first_game..=u64::MAX).zip(&report.games);
    serializer
        .collect_seq(games.map(|(game, outcome)| FinishedGame::new(&report.conditions.deal, game, outcome)))
}
