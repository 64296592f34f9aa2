//! The search as a teacher: its move, or every move's value, on each board of an array.

use std::sync::Mutex;

use quadrop_base::error::{Place, Result, ensure, invalid};
use quadrop_engine::eval::MOST_DROPS;
use quadrop_engine::search::{Bot, Lookahead};
use quadrop_engine::{AnyPlayer, Player};
use quadrop_game::{Bag, Board, MAX_PREVIEW, Piece, Randomizer, Rules, Supply, Turn, WIDTH};
use quadrop_model::Model;
use quadrop_run::Control;
use quadrop_simd::Backend;
use rayon::prelude::*;

use super::board_evaluator::{BoardEvaluator, EvaluatorBot};
use super::boards::{action_of, check_drops, columns_of};

const ACTIONS: usize = 4 * WIDTH;
/// A search that can score fewer placements than this stays on its own thread.
pub(crate) const NARROW: f64 = 20_000.0;
/// The placements that a thread takes on at a time. Fewer are not worth starting threads for.
const SHARE: f64 = 50_000.0;

/// Searches many boards at once. A label depends on its board and queue alone, and not on the threads.
///
/// Each board has a queue of the same length: the current piece and then the preview, numbered as in [`Piece::ALL`].
/// A preview that the queues lack counts as unknown pieces, and one that the search has no use for is ignored.
///
/// ```
/// use quadrop::arrays::Labeller;
/// use quadrop::{Control, Lookahead, Model, Piece, Rules};
///
/// let mut cells = [0; 2 * 60];
/// cells[50..56].fill(1);
/// cells[114..].fill(1);
/// let labeller = Labeller::new(Model::builtin("dt20")?, Lookahead::GREEDY);
/// let actions = labeller.choose(Rules::classic(6)?, &cells, &[Piece::I as i64; 2], &Control::new())?;
/// assert_eq!(actions, [4 * 6, 0]);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Debug)]
pub struct Labeller {
    model: Model,
    /// It takes the model's place.
    evaluator: Option<BoardEvaluator>,
    lookahead: Lookahead,
    pub(crate) backend: Backend,
    bag: Bag,
    /// Building a bot costs as much as many searches. Nobody waits for this lock, since a fork could leave it held.
    spare_bots: Mutex<Vec<(Lookahead, Box<Bot>)>>,
}

impl Labeller {
    /// Unknown pieces are uniform.
    pub fn new(model: Model, lookahead: Lookahead) -> Self {
        let (backend, spare_bots) = Default::default();
        Self { model, evaluator: None, lookahead, backend, bag: Bag::ENDLESS, spare_bots }
    }

    /// Gives unknown pieces the odds of a mix. A board does not say what is left of a bag, so a bag counts as uniform.
    #[must_use]
    pub fn randomizer(self, randomizer: &Randomizer) -> Self {
        Self {
            bag: if *randomizer == Randomizer::Bag { Bag::ENDLESS } else { randomizer.first_bag() },
            ..self
        }
    }

    /// The same search, with `evaluator` in place of the model.
    pub fn with_evaluator(&self, evaluator: BoardEvaluator) -> Self {
        Self { evaluator: Some(evaluator), bag: self.bag, ..Self::new(self.model.clone(), self.lookahead) }
    }

    /// The model that it was made with.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The same search as a player, for any job and any rules.
    pub fn player(&self) -> Box<dyn AnyPlayer> {
        match &self.evaluator {
            Some(evaluator) => Box::new(EvaluatorBot::new(evaluator, self.lookahead)),
            None => Box::new(Bot::build(&self.model, self.lookahead, self.backend)),
        }
    }

    /// The action that the search plays on each board, or -1 where the game is over. A stop gives an I/O error.
    pub fn choose(&self, rules: Rules, cells: &[u8], queues: &[i64], control: &Control) -> Result<Vec<i64>> {
        self.label(rules, cells, queues, control)
    }

    /// The value of every action on each board, which is negative infinity if it is illegal.
    ///
    /// Each move is searched, as by [`Bot::rank`]. So under a beam the best may be one that [`Self::choose`] passes over.
    pub fn values(
        &self,
        rules: Rules,
        cells: &[u8],
        queues: &[i64],
        control: &Control,
    ) -> Result<Vec<[f64; ACTIONS]>> {
        self.label(rules, cells, queues, control)
    }

    /// Whether [`Self::choose`] is done within moments, on the calling thread, given this many boards and pieces in
    /// each queue.
    pub fn is_quick(&self, boards: usize, pieces: usize) -> bool {
        self.lookahead.for_queue(pieces).is_ok_and(|lookahead| is_quick::<i64>(lookahead, boards))
    }

    fn label<L: Label>(
        &self,
        rules: Rules,
        cells: &[u8],
        queues: &[i64],
        control: &Control,
    ) -> Result<Vec<L>> {
        check_drops(rules)?;
        let (count, rows) = (cells.len() / (rules.height() * WIDTH), rules.height());
        ensure!(
            cells.len() == count * rows * WIDTH,
            "{} cells do not make boards of {rows} rows",
            cells.len()
        );
        let pieces = queues.len().checked_div(count).unwrap_or(1);
        ensure!(
            pieces > 0 && queues.len() == count * pieces,
            "{} pieces do not make a queue for each of {count} boards",
            queues.len()
        );
        let lookahead = self.lookahead.for_queue(pieces)?;
        let boards = Boards {
            rules,
            cells,
            queues,
            pieces,
            lookahead,
            bag: self.bag,
            no_board: Board::default(),
            control,
        };
        let mut labels = vec![L::OVER; count];
        if is_quick::<L>(lookahead, count) {
            return self.label_share(&boards, 0, &mut labels).map(|()| labels);
        }
        let each = share::<L>(lookahead);
        control.install(|| {
            let shares = labels.par_chunks_mut(each).enumerate();
            let results = shares.map(|(number, labels)| self.label_share(&boards, number * each, labels));
            results.find_first(Result::is_err).unwrap_or(Ok(()))
        })?;
        Ok(labels)
    }

    fn label_share<L: Label>(&self, boards: &Boards, first: usize, labels: &mut [L]) -> Result<()> {
        if let Some(evaluator) = &self.evaluator {
            let mut bot = EvaluatorBot::new(evaluator, boards.lookahead);
            let found = bot.search_all(labels.len(), |bot, number| boards.label(bot, first + number))?;
            return labels
                .iter_mut()
                .zip(found)
                .try_for_each(|(label, found)| found.map(|found| *label = found));
        }
        let spare = self.spare_bots.try_lock().ok().and_then(|mut bots| {
            let place = bots.iter().position(|spare| spare.0 == boards.lookahead)?;
            Some(bots.swap_remove(place).1)
        });
        let mut bot = spare.unwrap_or_else(|| Bot::build(&self.model, boards.lookahead, self.backend).into());
        for (number, label) in (first..).zip(labels) {
            *label = boards.label(&mut *bot, number)?;
        }
        _ = self.spare_bots.try_lock().map(|mut bots| bots.push((boards.lookahead, bot)));
        Ok(())
    }
}

/// The boards in a thread's share.
fn share<L: Label>(lookahead: Lookahead) -> usize {
    (SHARE / (L::searches(lookahead) * lookahead.most_evaluations())).ceil() as usize
}

/// A wide search must stay out of the calling thread, where it would start the global pool, which a fork breaks.
fn is_quick<L: Label>(lookahead: Lookahead, boards: usize) -> bool {
    boards <= share::<L>(lookahead) && lookahead.most_evaluations() < NARROW
}

/// What one call is to label.
struct Boards<'a> {
    rules: Rules,
    cells: &'a [u8],
    queues: &'a [i64],
    /// The length of each queue.
    pieces: usize,
    lookahead: Lookahead,
    bag: Bag,
    /// A turn needs one, though a bot reads the columns alone.
    no_board: Board,
    control: &'a Control<'a>,
}

impl Boards<'_> {
    #[inline(always)]
    fn label<L: Label>(&self, bot: &mut Bot, number: usize) -> Result<L> {
        let (size, mut queue) = (self.rules.height() * WIDTH, [Piece::I; MAX_PREVIEW + 1]);
        let columns = columns_of(&self.cells[number * size..][..size]).at(format_args!("board {number}"))?;
        for (piece, &code) in queue.iter_mut().zip(&self.queues[number * self.pieces..][..self.pieces]) {
            *piece = *usize::try_from(code).ok().and_then(|code| Piece::ALL.get(code)).ok_or_else(|| {
                invalid!("queue {number}: a piece's number must be from 0 to 6, not {code}")
            })?;
        }
        let supply = Supply { queue: &queue[..=self.lookahead.preview()], held: None, bag: self.bag };
        let turn = Turn::alone(self.rules, &self.no_board, &columns, supply);
        let label =
            if self.rules.is_topped_out(&columns) { L::OVER } else { L::of(bot, &turn, self.control) };
        self.control.fail_if_stopped("the boards").map(|()| label)
    }
}

/// What is asked about a board.
trait Label: Copy + Send {
    /// The answer where there is no move.
    const OVER: Self;

    /// The most searches that it takes.
    fn searches(lookahead: Lookahead) -> f64;

    fn of(bot: &mut Bot, turn: &Turn, control: &Control) -> Self;
}

impl Label for i64 {
    const OVER: Self = -1;

    fn searches(_: Lookahead) -> f64 {
        1.0
    }

    #[inline(always)]
    fn of(bot: &mut Bot, turn: &Turn, _: &Control) -> Self {
        bot.choose(turn).map_or(Self::OVER, |placement| action_of(placement) as Self)
    }
}

impl Label for [f64; ACTIONS] {
    const OVER: Self = [f64::NEG_INFINITY; ACTIONS];

    fn searches(lookahead: Lookahead) -> f64 {
        if lookahead.is_greedy() { 1.0 } else { MOST_DROPS as f64 }
    }

    fn of(bot: &mut Bot, turn: &Turn, control: &Control) -> Self {
        let mut values = Self::OVER;
        bot.value_each(turn, &mut |placement, value| {
            values[action_of(placement)] = value;
            !control.is_stopped()
        });
        values
    }
}
