//! The games that temporal-difference learning learns from.
//!
//! A board's target is the discounted mean, over the pieces that can come, of the least risk among the piece's placements.

use quadrop_base::error::Result;
use quadrop_base::{Random, Seed};
use quadrop_engine::eval::{ModelEvaluator, Scored};
use quadrop_game::{Columns, Mix, Piece, Placement, Rules};
use quadrop_model::{Model, Output};
use quadrop_run::{Stop, parallel};
use quadrop_simd::Backend;
use quadrop_training::check_stop;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::foresight::Choices;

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
pub(crate) type Discount<'a> = dyn Fn(usize, f64) -> f64 + Sync + 'a;

#[derive(Clone, Copy, Debug)]
pub struct SelfPlay {
    pub rules: Rules,
    pub mix: Mix,
    /// An eighth of the games are on shorter boards, down to this height.
    pub shortest: usize,
    /// The share of a preview's gain that the targets count, from 0 to 1.
    pub foresight: f64,
    pub backend: Backend,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub board: Columns,
    pub height: u8,
    pub target: f32,
}

impl Sample {
    /// Puts one step's samples in their `slot` of the replay.
    pub(crate) fn remember(samples: &[Self], slot: u64, replay: &mut Vec<Self>) {
        let start = slot as usize * samples.len();
        replay.splice(start..replay.len().min(start + samples.len()), samples.iter().copied());
    }
}

impl SelfPlay {
    pub(crate) fn first_boards() -> Vec<Columns> {
        vec![Columns::default(); TEAMS * GAMES_IN_TEAM]
    }

    /// Plays `pieces` pieces on each of the boards, and returns a sample for each. A stop leaves the boards as they were.
    pub(crate) fn play(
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
                let play = |_| self.play_piece(&mut evaluator, rules, board, discount, &mut random);
                samples.extend((0..pieces).map(play));
            }
            samples
        };
        let samples = parallel::map(later.chunks_mut(GAMES_IN_TEAM).enumerate(), play_team).concat();
        check_stop(stop)?;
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

    /// Returns a board's sample, and plays a piece on it, or two if the second was in the preview.
    fn play_piece(
        &self,
        evaluator: &mut ModelEvaluator,
        rules: Rules,
        board: &mut Columns,
        discount: &Discount,
        random: &mut Random,
    ) -> Sample {
        evaluator.start(rules, board);
        let mut scores = self.best_of_each(evaluator, board);
        let mut piece = self.deal(scores, random);
        let mut choice = if self.mix == Mix::EVEN {
            pick(evaluator.last_scored_of_each(piece), scores[piece as usize], TEMPERATURE, random)
        } else {
            evaluator.score_all(board, piece);
            pick(evaluator.last_scored(piece), scores[piece as usize], TEMPERATURE, random)
        };
        let before = *board;
        if self.foresight > 0.0 {
            let choices = Choices::of_each(evaluator, board);
            scores.iter_mut().zip(&choices).for_each(|(score, own)| *score += self.foresight * own.gain());
            let choices = &choices[piece as usize];
            if let Some(replies) = choices.replies().filter(|_| random.unit() < PREVIEWED) {
                piece = self.deal(replies, random);
                choices.best_before(piece).map(|placement| board.place(placement));
                choice = evaluator.score_all(board, piece).map(|best| best.placement);
            }
        }
        choice.map(|placement| board.place(placement));
        if choice.is_none() || rules.is_topped_out(board) {
            *board = Columns::default();
        }
        let target = discount(rules.height(), self.risk(scores)) as f32;
        Sample { board: before, height: rules.height() as u8, target }
    }

    /// The best score of each piece that can come.
    pub(crate) fn best_of_each(&self, evaluator: &mut ModelEvaluator, board: &Columns) -> [f64; 7] {
        if self.mix == Mix::EVEN {
            return evaluator.score_all_of_each(board);
        }
        Piece::ALL.map(|piece| {
            let best = self.mix.bag().holds(piece).then(|| evaluator.score_all(board, piece));
            best.flatten().map_or(evaluator.loss(), |best| best.score)
        })
    }

    /// The log of the mean risk, given each piece's best score.
    pub(crate) fn risk(&self, scores: [f64; 7]) -> f64 {
        let dealt = self.mix.bag().contents().map(|piece| scores[piece as usize]);
        -Output::LogRisk.average(&dealt.collect::<SmallVec<[f64; 7]>>())
    }

    /// A piece, given each one's best score.
    fn deal(&self, scores: [f64; 7], random: &mut Random) -> Piece {
        let bag = self.mix.bag();
        let weight =
            |piece| bag.count(piece) as f64 * libm::exp(-RISK_APPETITE * scores[piece as usize].max(0.0));
        Piece::ALL[random.weighted(&Piece::ALL.map(weight))]
    }

    /// Board number `index` of a batch, which is mirrored every other time if that leaves its risk the same.
    pub(crate) fn shown(&self, board: Columns, index: usize) -> Columns {
        if index.is_multiple_of(2) || !self.mix.is_symmetric() { board } else { board.mirrored() }
    }
}

/// The best move, once each score has Gumbel noise on the scale of `temperature`.
pub(crate) fn pick(
    moves: impl Iterator<Item = Scored>,
    best: f64,
    temperature: f64,
    random: &mut Random,
) -> Option<Placement> {
    let with_noise = |scored: Scored| {
        (scored.score - temperature * libm::log(-libm::log(random.unit())), scored.placement)
    };
    let close = moves.filter(|scored| scored.score > best - 8.0 * temperature);
    close.map(with_noise).max_by(|a, b| a.0.total_cmp(&b.0)).map(|choice| choice.1)
}
