//! Measures an evaluator of your own: estimates its life, compares it with `dt20`, and records a game.
//!
//! `cargo run --release --example 4_estimate`

use quadrop::{
    Afterstates, Batch, Bot, Comparison, Control, Estimator, Evaluate, Limit, Lookahead, Model, Recording,
    Rules,
};

#[derive(Clone)]
struct LowAndSolid;

impl Evaluate for LowAndSolid {
    fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
        for (after, score) in batch.iter().zip(scores) {
            let squares: usize = after.board.heights().iter().map(|height| height * height).sum();
            *score = -(squares as f64) - 30.0 * f64::from(after.board.holes());
        }
    }
}

fn main() -> quadrop::Result<()> {
    let (rules, mine) = (Rules::classic(10)?, Bot::new(LowAndSolid).lookahead(Lookahead::TWO_PIECE));

    // A control is optional. It can also hear of progress, and stop a job.
    let control = Control::new().on_warning(|warning| eprintln!("warning: {warning}"));
    let estimate = Estimator::new(rules).replicas(8).copies(7).steps(300).run_with(&mine, &control)?;
    println!("{:.0} lines, 95% in {:.0?}", estimate.mean_lines, estimate.ci95);

    let verdict = Comparison::new(rules).seconds(2.0).run(&mine, &Bot::new(Model::builtin("dt20")?))?;
    if let Some((ratio, ci95)) = verdict.ratio {
        println!("{ratio:.2} times the lines of greedy dt20, 95% in {ci95:.2?}");
    }

    let path = std::env::temp_dir().join("low-and-solid.rec");
    let pieces = Batch::new(rules).limit(Limit::pieces(1000)).record(&path).run(&mine)?.summary.pieces;
    println!("Its last ten moves: {}", Recording::open(&path)?.fumen(0, pieces - 10..pieces)?);
    println!("See them all with: quadrop replay {}", path.display());
    Ok(())
}
