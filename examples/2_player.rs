//! A player of your own, which chooses its moves in any way that it likes: `cargo run --release --example 2_player`.

use quadrop::{Batch, Placement, Player, Rules, Turn};

/// Makes as few holes as it can, and then keeps low.
#[derive(Clone)]
struct Careful;

impl Player for Careful {
    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        turn.placements().min_by_key(|&placement| {
            let (after, _) = turn.rules().apply(turn.board(), placement).expect("the move is legal");
            (after.holes(), placement.y())
        })
    }
}

fn main() -> quadrop::Result<()> {
    for rules in [Rules::classic(20)?, Rules::GUIDELINE] {
        let summary = Batch::new(rules).games(50).run(&Careful)?.summary;
        println!("{rules}: {:.1} lines a game, 95% in {:.1?}", summary.mean_lines, summary.ci95);
    }
    Ok(())
}
