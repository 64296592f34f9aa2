//! What the teacher makes of every drop on the boards of its own games.

use quadrop_base::Random;
use quadrop_engine::eval::{CalmRows, ModelEvaluator, Scored};
use quadrop_game::{Columns, Piece, Placement, Rules};
use quadrop_simd::Backend;

use crate::self_play::pick;

/// The scale of the noise on the teacher's moves, in log risk. It makes them about as loose as the students'.
const TEMPERATURE: f64 = 0.1;
/// One move in this many is far noisier, so that the students also meet the boards that their own blunders leave.
const BLUNDERS: (usize, f64) = (24, 0.8);

pub(super) struct Lesson {
    pub board: Columns,
    pub rows: CalmRows,
    /// Each piece's legal drops, with their dangers.
    pub drops: [Vec<(Placement, f32)>; 7],
    /// Any one of those, which is seldom good.
    pub stray: Option<(Placement, f32)>,
}

impl Lesson {
    /// Returns a board's lesson, and plays a piece on it.
    pub(super) fn play(
        teacher: &mut ModelEvaluator,
        rules: Rules,
        backend: Backend,
        board: &mut Columns,
        random: &mut Random,
    ) -> Self {
        teacher.start(rules, board);
        let (best, calm) = (teacher.score_all_of_each(board), teacher.calm().expect("it is a model of risk"));
        let danger = |Scored { placement, score }| (placement, (calm - score) as f32);
        let drops: [Vec<_>; 7] =
            Piece::ALL.map(|piece| teacher.last_scored_of_each(piece).map(danger).collect());
        let piece = Piece::ALL[random.below(7)];
        let stray = drops[piece as usize].get(random.below(drops[piece as usize].len())).copied();
        let lesson = Self { board: *board, rows: CalmRows::of(backend, board), drops, stray };
        let temperature = if random.below(BLUNDERS.0) == 0 { BLUNDERS.1 } else { TEMPERATURE };
        match pick(teacher.last_scored_of_each(piece), best[piece as usize], temperature, random) {
            Some(placement) => _ = board.place(placement),
            None => *board = Columns::default(),
        }
        lesson
    }
}
