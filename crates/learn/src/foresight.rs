//! What a preview is worth on a board, for targets that suit a player who has one.
//!
//! Greedy targets value a board for a player who must place each piece blind. With a preview, a board is safer if
//! it offers a choice of good moves that suit different next pieces. That gain is measured by a small search.

use quadrop_engine::eval::{ModelEvaluator, Scored, Shortlist, preference};
use quadrop_game::{Columns, Piece, Placement};
use quadrop_model::Output;
use smallvec::SmallVec;

/// The moves that a preview chooses among: at most this many, whose scores are this near the best.
const MOST_CHOICES: usize = 3;
const NEAR: f64 = 1.5;
/// The drops of the next piece that the network scores.
const REPLIES: Shortlist = Shortlist { slack: 0.5, fewest: 1 };

/// The leading moves of one piece, and each next piece's best score after them.
pub(crate) struct Choices(SmallVec<[(Scored, [f64; 7]); MOST_CHOICES]>);

impl Choices {
    /// The choices of each piece, on the board that [`ModelEvaluator::score_all_of_each`] has just scored.
    pub(crate) fn of_each(evaluator: &mut ModelEvaluator, board: &Columns) -> [Self; 7] {
        let mut all = Piece::ALL.map(|piece| {
            let mut moves: SmallVec<[Scored; 34]> = evaluator.last_scored_of_each(piece).collect();
            let best = moves.iter().fold(0.0, |best, scored| scored.score.max(best));
            moves.retain(|scored| scored.score > best - NEAR);
            moves.sort_unstable_by(|a, b| preference(b, a));
            Self(moves.into_iter().take(MOST_CHOICES).map(|scored| (scored, [0.0; 7])).collect())
        });

        for (scored, replies) in
            all.iter_mut().filter(|choices| choices.0.len() > 1).flat_map(|choices| &mut choices.0)
        {
            let mut after = *board;
            after.place(scored.placement);
            *replies = evaluator.score_shortlist_of_each(&after, Some(REPLIES));
        }

        all
    }

    /// Each next piece's best score after any of the moves, if there is a choice.
    pub(crate) fn replies(&self) -> Option<[f64; 7]> {
        let best = |piece: usize| self.0.iter().fold(0.0, |best, choice| choice.1[piece].max(best));
        (self.0.len() > 1).then(|| std::array::from_fn(best))
    }

    /// How far the log risk falls if the next piece is seen before the move is chosen.
    pub(crate) fn gain(&self) -> f64 {
        let blind = self.0.iter().fold(0.0, |best, choice| Output::LogRisk.average(&choice.1).max(best));
        self.replies().map_or(0.0, |replies| Output::LogRisk.average(&replies) - blind)
    }

    /// The move that suits a next piece best.
    pub(crate) fn best_before(&self, next: Piece) -> Option<Placement> {
        let scored =
            |&(scored, replies): &(Scored, [f64; 7])| Scored { score: replies[next as usize], ..scored };
        self.0.iter().map(scored).max_by(preference).map(|best| best.placement)
    }
}

#[cfg(test)]
mod tests {
    use quadrop_game::{Board, Rules};
    use quadrop_model::Model;
    use quadrop_simd::Backend;

    use super::*;

    #[test]
    fn a_preview_gains_only_if_the_best_move_depends_on_it() {
        let moves: Vec<_> = Rules::default().placements(&Board::default(), Piece::T).collect();
        let choices = |replies: &[[f64; 7]]| {
            let choice = |(&placement, &replies)| (Scored { placement, score: 0.0 }, replies);
            Choices(moves.iter().zip(replies).map(choice).collect())
        };
        let (fears_s, fears_z) = ([9.0, 9.0, 9.0, 2.0, 9.0, 9.0, 9.0], [9.0, 9.0, 9.0, 9.0, 2.0, 9.0, 9.0]);
        assert_eq!((choices(&[fears_s]).gain(), choices(&[fears_s, [1.0; 7]]).gain()), (0.0, 0.0));
        let both = choices(&[fears_s, fears_z]);
        assert!((both.gain() - ((6.0 + 7_f64.exp()) / 7.0).ln()).abs() < 1e-3);
        assert_eq!(
            (both.best_before(Piece::S), both.best_before(Piece::Z)),
            (Some(moves[1]), Some(moves[0]))
        );
    }

    #[test]
    fn choices_start_with_the_greedy_move_and_leave_the_evaluator_as_it_was() {
        let mut evaluator = ModelEvaluator::new(&Model::builtin("patterns").unwrap(), Backend::default());
        let board = Columns::of(&Board::from_rows(&[0b11_0111_1110, 0b10_0011_0000]).unwrap());
        evaluator.start(Rules::classic(10).unwrap(), &board);
        let scores = evaluator.score_all_of_each(&board);
        let choices = Choices::of_each(&mut evaluator, &board);
        assert_eq!(choices.each_ref().map(|choices| choices.0[0].0.score), scores);
        assert!(choices.iter().any(|choices| choices.gain() > 0.0));
        evaluator.score_all_of_each(&board);
        assert_eq!(evaluator.last_scored_of_each(Piece::T).count(), 34);
    }
}
