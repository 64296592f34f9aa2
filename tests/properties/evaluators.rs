//! A user's evaluator gets the same search as a built-in model.

use quadrop_engine::Game;
use quadrop_engine::eval::{Afterstates, Evaluate, ModelEvaluator};
use quadrop_engine::search::Bot;
use quadrop_game::{Clear, Limit, Placement, Supply};
use quadrop_model::Output;

use super::*;

/// A model that the search can reach only through the public methods.
#[derive(Clone)]
struct Disguised(ModelEvaluator);

impl Evaluate for Disguised {
    fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
        self.0.evaluate(batch, scores);
    }

    fn reward(&self, placement: Placement, clear: Clear) -> f64 {
        self.0.reward(placement, clear)
    }

    fn output(&self) -> Output {
        self.0.output()
    }
}

/// Gives the same score to every move that clears nothing, and 1 to the others.
#[derive(Clone)]
struct Constant(f64);

impl Evaluate for Constant {
    fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
        batch
            .iter()
            .zip(scores)
            .for_each(|(after, score)| *score = if after.cleared > 0 { 1.0 } else { self.0 });
    }
}

fn lookahead() -> impl Strategy<Value = Lookahead> {
    let beam =
        |(preview, chance, width)| Lookahead::new(preview, chance, Beam::new(&[width, 2]).unwrap()).unwrap();
    prop_oneof![
        4 => (0..3_usize, 0..3_usize, 1..4_usize).prop_map(beam),
        1 => Just(Lookahead::new(0, 1, Beam::FULL).unwrap()),
        1 => Just(Lookahead::mcts(1, 8).unwrap()),
    ]
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn a_model_in_disguise_finds_the_same_move_and_score(case in case(prop_oneof![3 => rules(4..=24), 1 => guideline()]), lookahead in lookahead(), is_risk: bool) {
        // Whole weights add exactly, and the largest makes a loss cost the same as it does a user's evaluator.
        let weights = [(Feature::HOLES, -1e9), (Feature::LANDING_HEIGHT, -2e8), (Feature::ERODED_CELLS, 1e8)];
        let model = if is_risk { Model::builtin("mlp")? } else { Model::linear(weights)? };
        prop_assume!(is_risk || lookahead.chance() == 0 && lookahead.simulations().is_none());
        let supply = Supply { held: case.held, ..Supply::plain(&case.queue[..=lookahead.preview()]) };
        let (columns, mut built_in) = (Columns::of(&case.board), Bot::new(model.clone()).lookahead(lookahead));
        let ours = built_in.best(case.rules, &columns, supply).map(|best| (best.placement, built_in.value(best.score).max(-1e14)));
        let theirs = Bot::new(Disguised(ModelEvaluator::of(&model)?)).lookahead(lookahead).best(case.rules, &columns, supply);
        prop_assert_eq!(ours, theirs.map(|best| (best.placement, best.score.max(-1e14))));
    }
}

#[test]
fn scores_that_are_not_finite_count_as_a_loss_or_as_the_limit() {
    let board = Board::from_rows(&[0b11_1111_0000]).unwrap();
    for (score, kept) in [(f64::NAN, -1e15), (f64::NEG_INFINITY, -1e15), (f64::INFINITY, 1e15), (1e300, 1e15)]
    {
        let moves = Bot::new(Constant(score)).rank(Rules::default(), &board, &[Piece::I]).unwrap();
        assert!(
            moves.len() == 17
                && moves.iter().all(|ranked| ranked.value == if ranked.cleared > 0 { 1.0 } else { kept })
        );
        for lookahead in [Lookahead::EXPECTIMAX, Lookahead::mcts(0, 8).unwrap()] {
            let mut bot = Bot::new(Constant(score)).lookahead(lookahead);
            assert_eq!(Game::new(Rules::default(), Seed(1)).play(&mut bot, Limit::pieces(5)).pieces, 5);
        }
    }
}
