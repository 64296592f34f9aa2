//! An evaluator of your own, with the whole search: `cargo run --release --example 3_evaluator`.

use quadrop::{Afterstates, Bot, Evaluate, Game, Limit, Lookahead, Rules, Seed};

/// Likes a stack that is low, flat and free of holes.
#[derive(Clone)]
struct Tidy;

impl Evaluate for Tidy {
    fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
        for (after, score) in batch.iter().zip(scores) {
            let heights = after.board.heights();
            let bumps: usize = heights.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum();
            let total: usize = heights.iter().sum();
            *score = -((2 * total + bumps) as f64) - 4.0 * f64::from(after.board.holes());
        }
    }
}

fn main() -> quadrop::Result<()> {
    for lookahead in [Lookahead::GREEDY, Lookahead::TWO_PIECE, Lookahead::EXPECTIMAX] {
        let mut bot = Bot::new(Tidy).lookahead(lookahead);
        let outcome = Game::new(Rules::classic(10)?, Seed(1)).play(&mut bot, Limit::pieces(50_000));
        println!("{lookahead}: {} lines", outcome.lines);
    }
    Ok(())
}
