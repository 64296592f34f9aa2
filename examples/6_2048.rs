//! 2048 with a player of your own, a built-in one and a trained one: `cargo run --release --example 6_2048`.

use quadrop::twenty48::{Batch, Bot, Direction, Game, Model, NTupleTd, Player, Trainer};

/// Keeps its large tiles in the bottom left corner for as long as it can.
#[derive(Clone)]
struct Corner;

impl Player for Corner {
    fn choose(&mut self, game: &Game) -> Option<Direction> {
        let order = [Direction::Down, Direction::Left, Direction::Right, Direction::Up];
        order.into_iter().find(|&direction| game.board().slide(direction).is_some())
    }
}

fn show(name: &str, player: &(impl Player + Clone + Sync)) -> quadrop::Result<()> {
    let report = Batch::new().games(100).run(player)?;
    let (score, wins) = (report.mean_score.unwrap_or(0.0), 100.0 * report.reached[&2048]);
    println!("{name}: {score:.0} points, and 2048 in {wins:.0}% of games");
    Ok(())
}

fn main() -> quadrop::Result<()> {
    show("corner", &Corner)?;
    show("dqn", &Bot::new(Model::builtin("dqn")?))?;

    let report = Trainer::new(NTupleTd::new().tuples("0123,4567,0145,1256,569a")).steps(5000).run()?;
    let bot = Bot::new(report.model()?);
    show("n-tuples", &bot)?;
    show("n-tuples, past one new tile", &bot.depth(1)?)
}
