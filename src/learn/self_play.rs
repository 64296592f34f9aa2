//! The games that temporal-difference learning learns from.
//!
//! A board's target is the discounted mean, over the 7 pieces, of the least risk among the piece's placements.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cutoff;
use super::foresight::Choices;
use crate::error::Result;
use crate::eval::{ModelEvaluator, Objective, Scored};
use crate::game::{Columns, Piece, Placement, Random, Rules, Seed};
use crate::model::Model;
use crate::run::Stop;
use crate::simd::Backend;

/// Games played side by side, in teams that each take one thread.
const TEAMS: usize = 16;
const GAMES_IN_TEAM: usize = 32;
/// Pieces are dealt in proportion to this power of their risk, so that play keeps visiting danger.
const RISK_APPETITE: f64 = 0.8;
/// The scale of the Gumbel noise on the choice of move, in log risk.
const TEMPERATURE: f64 = 0.02;
/// With foresight, the share of choices that a preview makes, so that the network meets the boards of a search.
const PREVIEWED: f64 = 0.5;

/// Discounts the log of the mean risk after one piece, on a board of some height.
pub(super) type Discount<'a> = dyn Fn(usize, f64) -> f64 + Sync + 'a;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SelfPlay {
    pub rules: Rules,
    /// An eighth of the games are on shorter boards, down to this height.
    pub shortest: usize,
    /// The share of a preview's gain that the targets count, from 0 to 1.
    pub foresight: f64,
    pub backend: Backend,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Sample {
    pub board: Columns,
    pub height: u8,
    pub target: f32,
}

impl Sample {
    /// Puts one step's samples in their `slot` of the replay.
    pub(super) fn remember(samples: &[Self], slot: u64, replay: &mut Vec<Self>) {
        let start = slot as usize * samples.len();
        replay.splice(start..replay.len().min(start + samples.len()), samples.iter().copied());
    }
}

impl SelfPlay {
    pub(super) fn first_boards() -> Vec<Columns> {
        vec![Columns::default(); TEAMS * GAMES_IN_TEAM]
    }

    /// Plays `pieces` pieces on each of the boards, and returns a sample for each. A stop leaves the boards as they were.
    pub(super) fn play(
        &self,
        model: &Model,
        boards: &mut [Columns],
        pieces: usize,
        seed: Seed,
        discount: &Discount,
        stop: &Stop,
    ) -> Result<Vec<Sample>> {
        let (evaluator, mut later) = (ModelEvaluator::new(model, self.backend), boards.to_vec());
        let play_team = |(team, boards): (usize, &mut [Columns])| {
            let (mut evaluator, mut random) = (evaluator.clone(), Random::new(seed, team as u64));
            let mut samples = Vec::with_capacity(GAMES_IN_TEAM * pieces);
            for (game, board) in (team * GAMES_IN_TEAM..).zip(boards).take_while(|_| !stop.is_requested()) {
                let rules = self.rules_of(game);
                samples.extend((0..pieces).map(|_| {
                    play_piece(&mut evaluator, (rules, self.foresight), board, discount, &mut random)
                }));
            }
            samples
        };
        let samples =
            later.par_chunks_mut(GAMES_IN_TEAM).enumerate().map(play_team).collect::<Vec<_>>().concat();
        cutoff::check(stop)?;
        boards.copy_from_slice(&later);
        Ok(samples)
    }

    fn rules_of(&self, game: usize) -> Rules {
        let shorter = self.rules.height() - self.shortest;
        if shorter == 0 || !game.is_multiple_of(8) {
            return self.rules;
        }
        Rules::classic(self.shortest + game / 8 % shorter).unwrap_or(self.rules)
    }
}

/// Returns a board's sample, and plays a piece on it, or two if the second was in the preview.
fn play_piece(
    evaluator: &mut ModelEvaluator,
    (rules, foresight): (Rules, f64),
    board: &mut Columns,
    discount: &Discount,
    random: &mut Random,
) -> Sample {
    evaluator.start(rules, board);
    let mut scores = evaluator.score_all_of_each(board);
    let mut piece = deal(scores, random);
    let mut choice = pick(evaluator.last_scored_of_each(piece), scores[piece as usize], random);
    let before = *board;
    if foresight > 0.0 {
        let choices = Choices::of_each(evaluator, board);
        scores.iter_mut().zip(&choices).for_each(|(score, choices)| *score += foresight * choices.gain());
        let choices = &choices[piece as usize];
        if let Some(replies) = choices.replies().filter(|_| random.unit() < PREVIEWED) {
            piece = deal(replies, random);
            choices.best_before(piece).map(|placement| board.place(placement));
            choice = evaluator.score_all(board, piece).map(|best| best.placement);
        }
    }
    choice.map(|placement| board.place(placement));
    if choice.is_none() || rules.is_topped_out(board) {
        *board = Columns::default();
    }
    let target = discount(rules.height(), -Objective::Risk.average(&scores)) as f32;
    Sample { board: before, height: rules.height() as u8, target }
}

/// A piece, given each one's best score.
fn deal(scores: [f64; 7], random: &mut Random) -> Piece {
    Piece::ALL[random.weighted(&scores.map(|score| libm::exp(-RISK_APPETITE * score.max(0.0))))]
}

/// One of the moves that score about as well as the `best`.
fn pick(moves: impl Iterator<Item = Scored>, best: f64, random: &mut Random) -> Option<Placement> {
    let with_noise = |scored: Scored| {
        (scored.score - TEMPERATURE * libm::log(-libm::log(random.unit())), scored.placement)
    };
    let close = moves.filter(|scored| scored.score > best - 8.0 * TEMPERATURE);
    close.map(with_noise).max_by(|a, b| a.0.total_cmp(&b.0)).map(|choice| choice.1)
}
