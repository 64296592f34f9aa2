//! The moves that imitation learns from: recorded ones, or a live teacher's.

use quadrop_base::Random;
use quadrop_engine::search::Bot;
use quadrop_game::{Bag, Columns, Placement, Rules, Supply};
use quadrop_jobs::Deal;
use quadrop_model::Model;
use quadrop_training::Recipe;

/// Held-out moves that agreement is measured on.
pub(crate) const TEST_MOVES: usize = 2000;
/// One move in this many of a teacher's game is random, so that the model sees how to recover.
const SLIP_ODDS: usize = 8;

/// A board, and the move that was chosen on it.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub board: Columns,
    pub choice: Placement,
}

#[derive(Clone, Debug)]
pub enum Source {
    Teacher(Model),
    Recorded(Vec<Example>),
}

#[derive(Clone, Debug)]
pub struct Dataset {
    pub source: Source,
    /// Moves that training never sees.
    pub held_out: Vec<Example>,
}

impl Dataset {
    /// A greedy teacher. The held-out moves are from its own games, with no slips.
    pub(crate) fn from_teacher(teacher: Model, deal: &Deal) -> Self {
        let (mut bot, mut random, mut board) =
            (Bot::new(teacher.clone()), Random::new(deal.seed.branch(u64::MAX - 1), 0), Columns::default());
        let game = (deal.rules, deal.randomizer.first_bag());
        let held_out =
            (0..TEST_MOVES).map(|_| teach(&mut bot, game, &mut board, &mut random, false)).collect();
        Self { source: Source::Teacher(teacher), held_out }
    }

    /// Adds what a checkpoint must agree on.
    pub(crate) fn identify(&self, recipe: Recipe) -> Recipe {
        match &self.source {
            Source::Teacher(model) => recipe.fact("teacher_checksum", model.fingerprint()),
            Source::Recorded(examples) => {
                let mut crc = crc32fast::Hasher::new();
                examples
                    .iter()
                    .for_each(|Example { choice: m, .. }| crc.update(&[m.piece as u8, m.rotation, m.x, m.y]));
                recipe
                    .fact("data_checksum", format!("{:08x}", crc.finalize()))
                    .fact("data_moves", examples.len())
            }
        }
    }
}

/// Deals a piece, asks the teacher, and moves on. A lost game starts again.
pub(crate) fn teach(
    teacher: &mut Bot,
    (rules, bag): (Rules, Bag),
    board: &mut Columns,
    random: &mut Random,
    slips: bool,
) -> Example {
    loop {
        let piece = bag.draw(random);
        let best =
            teacher.best(rules, board, Supply::plain(&[piece])).filter(|_| !rules.is_topped_out(board));
        let Some(best) = best else {
            *board = Columns::default();
            continue;
        };
        let example = Example { board: *board, choice: best.placement };
        let mut played = best.placement;
        if slips && random.below(SLIP_ODDS) == 0 {
            // The lower of two random moves: a slip, not a disaster.
            let moves: Vec<_> = rules.placements_on(*board, piece).collect();
            let [a, b] = [(); 2].map(|()| moves[random.below(moves.len())]);
            played = if a.y <= b.y { a } else { b };
        }
        board.place(played);
        return example;
    }
}
