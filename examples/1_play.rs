//! Plays with a built-in model: `cargo run --release --example 1_play`.

use quadrop::{Batch, Board, Bot, Game, Limit, Lookahead, Model, Piece, Rules, Seed};

fn main() -> quadrop::Result<()> {
    // One game, with the default player of `quadrop play`.
    let mut bot = Bot::new(Model::builtin("patterns")?).lookahead(Lookahead::EXPECTIMAX);
    let outcome = Game::new(Rules::classic(20)?, Seed(7)).play(&mut bot, Limit::pieces(10_000));
    println!("{}{} lines", outcome.board, outcome.lines);

    // One position.
    let board: Board = "##....####\n###..#####".parse()?;
    let best = &bot.rank(Rules::classic(20)?, &board, &[Piece::O, Piece::I])?[0];
    println!("The O goes on {:?}, and clears {}", best.placement.cells(), best.cleared);

    // Many games, on every core.
    let report = Batch::new(Rules::classic(10)?).games(100).run(&Bot::new(Model::builtin("dt10")?))?;
    println!(
        "dt10 clears {:.0} lines on 10x10, 95% in {:.0?}",
        report.summary.mean_lines, report.summary.ci95
    );
    Ok(())
}
