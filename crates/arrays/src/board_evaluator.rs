//! A function that values arrays of boards, at the leaves of the search.
//!
//! A search asks for the placements on one board at a time, and a call to such a function costs far more than a
//! search does. So each search is rehearsed, once for each ply. A rehearsal knows the scores of the earlier plies,
//! notes what the next one asks for, and gets zeros for the rest. One call then answers that whole ply, for all the
//! searches that are rehearsed together. The real search finds its scores waiting, and asks for any that are not.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use quadrop_base::error::{Error, Result, ensure, invalid, quote};
use quadrop_engine::eval::{Afterstates, Evaluate};
use quadrop_engine::search::{Bot, Lookahead};
use quadrop_engine::{AnyPlayer, BareTurn, Description, Effort, Player, RankedMove};
use quadrop_game::{Board, Clear, Placement, Turn, WIDTH};
use quadrop_model::Output;

use super::boards::rows_of;
use super::labeller::NARROW;

/// The most boards in one call, which bounds a network's memory.
const MOST_BOARDS: usize = 4096;

type Function = dyn Fn(Vec<u8>, usize) -> Result<Vec<f64>> + Send + Sync;

/// A function that is given the cells of up to 4,096 boards and their height, and returns a score for each.
///
/// The boards are what moves leave, once their lines have cleared. Under guideline rules they have four rows above the
/// visible ones. Higher is better, negative infinity is a loss, and NaN is an error. With [`Output::LogRisk`] a score
/// is minus the log risk, so one below 0 is an error too.
///
/// ```
/// use quadrop::arrays::{BoardEvaluator, Labeller, Positions};
/// use quadrop::{Control, Lookahead, Piece, Rules, model::Output};
///
/// let empty_rows = |board: &[u8]| board.chunks(10).filter(|row| !row.contains(&1)).count() as f64;
/// let score = move |cells: Vec<u8>, height: usize| Ok(cells.chunks(10 * height).map(empty_rows).collect());
/// let low = BoardEvaluator::new("low", Output::Value, [0.0; 4], score);
/// let labeller = Labeller::of_evaluator(low, Lookahead::GREEDY);
/// let values = labeller.values(&Positions::new(Rules::classic(6)?, &[0; 60], &[Piece::I as i64])?, &Control::new())?;
/// assert_eq!(values[..2], [5.0, 2.0]);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone)]
pub struct BoardEvaluator {
    name: String,
    function: Arc<Function>,
    output: Output,
    rewards: [f64; 5],
}

impl BoardEvaluator {
    /// The rewards are what a move adds to its path for a single, a double, a triple and a tetris.
    pub fn new(
        name: &str,
        output: Output,
        [single, double, triple, tetris]: [f64; 4],
        function: impl Fn(Vec<u8>, usize) -> Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        let (name, function) = (name.to_owned(), Arc::new(function));
        Self { name, function, output, rewards: [0.0, single, double, triple, tetris] }
    }

    /// A player that searches with it.
    pub fn player(&self, lookahead: Lookahead) -> Box<dyn AnyPlayer> {
        Box::new(EvaluatorBot::new(self, lookahead))
    }

    fn score(&self, asked: &Asked) -> Result<Vec<f64>> {
        let (name, mut scores) = (quote(&self.name), Vec::new());
        for cells in asked.cells.chunks(MOST_BOARDS * asked.height * WIDTH) {
            let boards = cells.len() / (asked.height * WIDTH);
            let more = (self.function)(cells.to_vec(), asked.height)?;
            ensure!(more.len() == boards, "{name} gave {} values for {boards} boards", more.len());
            let bad = more.iter().position(|score| score.is_nan());
            ensure!(bad.is_none(), "{name} gave NaN for board {} of {boards}", bad.unwrap_or(0));
            if let Some(score) = more.iter().find(|&&score| self.output == Output::LogRisk && score < 0.0) {
                return Err(invalid!(
                    "{name} gave a log risk of {}, but a risk is a chance, so its log is at most 0; cap it at 0, or \
                     if it is no such log, negate it and make the output a value",
                    -score
                ));
            }
            scores.extend(more);
        }
        Ok(scores.iter().zip(&asked.rewards).map(|(score, reward)| score + reward).collect())
    }
}

/// Boards that await their scores.
#[derive(Default)]
struct Asked {
    cells: Vec<u8>,
    height: usize,
    rewards: Vec<f64>,
}

impl Asked {
    fn add(&mut self, batch: &Afterstates, evaluator: &BoardEvaluator) {
        self.height = batch.rules().lock_rows();
        for after in batch.iter() {
            self.cells.extend(rows_of(&after.board, self.height).flatten());
            self.rewards.push(evaluator.rewards[after.cleared as usize]);
        }
    }
}

/// What the rehearsals have learned.
#[derive(Default)]
struct Memo {
    /// Where a batch starts among the `scores`, or past them among the `asked`. Its board, its two end placements
    /// and its length tell it from any other.
    starts: HashMap<(Board, [Placement; 2], usize), usize>,
    scores: Vec<f64>,
    asked: Asked,
    is_rehearsal: bool,
    /// The ply that is being noted: the first whose scores a search lacks. A move adds 4 cells and a line takes 10, so
    /// a board's cells modulo 10 stand for its ply.
    ply: Option<u32>,
    failure: Option<Error>,
}

/// What the search sees of a [`BoardEvaluator`].
#[derive(Clone)]
pub(crate) struct Leaves {
    evaluator: BoardEvaluator,
    memo: Arc<Mutex<Memo>>,
}

impl Leaves {
    fn memo(&self) -> MutexGuard<'_, Memo> {
        self.memo.lock().expect("no thread panics")
    }

    /// After a failure the scores are zeros, which only let the search end.
    fn score(&self, asked: &Asked) -> Vec<f64> {
        let has_failed = self.memo().failure.is_some();
        let scores = (!has_failed).then(|| self.evaluator.score(asked));
        let scores = scores.and_then(|scores| scores.map_err(|error| self.memo().failure = Some(error)).ok());
        scores.unwrap_or_else(|| vec![0.0; asked.rewards.len()])
    }
}

impl Evaluate for Leaves {
    fn evaluate(&mut self, batch: &Afterstates, scores: &mut [f64]) {
        let (placements, count, mut memo) = (batch.placements(), scores.len(), self.memo());
        let key = (*batch.before(), [placements[0], placements[count - 1]], count);
        let start = memo.starts.get(&key).copied();
        if let Some(known) = start.and_then(|start| memo.scores.get(start..start + count)) {
            return scores.copy_from_slice(known);
        }
        if !memo.is_rehearsal {
            drop(memo);
            let mut asked = Asked::default();
            asked.add(batch, &self.evaluator);
            return scores.copy_from_slice(&self.score(&asked));
        }
        let (ply, end) = (batch.before().cell_count() % 10, memo.scores.len() + memo.asked.rewards.len());
        if *memo.ply.get_or_insert(ply) == ply && start.is_none() {
            memo.starts.insert(key, end);
            memo.asked.add(batch, &self.evaluator);
        }
    }

    fn reward(&self, _: Placement, clear: Clear) -> f64 {
        self.evaluator.rewards[clear.lines as usize]
    }

    fn output(&self) -> Output {
        self.evaluator.output
    }
}

/// A [`BoardEvaluator`] and its search.
pub(crate) struct EvaluatorBot {
    leaves: Leaves,
    lookahead: Lookahead,
    bot: Bot,
    /// A second bot rehearses, so that the first counts only real work.
    understudy: Bot,
    failure: Option<Error>,
}

impl EvaluatorBot {
    pub(crate) fn new(evaluator: &BoardEvaluator, lookahead: Lookahead) -> Self {
        let leaves = Leaves { evaluator: evaluator.clone(), memo: Arc::default() };
        let bot = Bot::new(leaves.clone()).lookahead(lookahead);
        Self { leaves, lookahead, understudy: bot.clone(), bot, failure: None }
    }

    /// Runs `count` searches, which `search` makes by their numbers.
    pub(crate) fn search_all<T>(
        &mut self,
        count: usize,
        mut search: impl FnMut(&mut Bot, usize) -> T,
    ) -> Result<Vec<T>> {
        // A tree search has no plies to wait for, and a wide one would need too much memory.
        let lookahead = self.lookahead;
        let is_rehearsed = lookahead.simulations().is_none() && lookahead.most_evaluations() < NARROW;
        self.leaves.memo().is_rehearsal = true;
        for _ in (0..=lookahead.preview() + lookahead.chance()).filter(|_| is_rehearsed) {
            for number in 0..count {
                self.leaves.memo().ply = None;
                search(&mut self.understudy, number);
            }
            let asked = std::mem::take(&mut self.leaves.memo().asked);
            if !asked.rewards.is_empty() {
                let scores = self.leaves.score(&asked);
                self.leaves.memo().scores.extend(scores);
            }
        }
        self.leaves.memo().is_rehearsal = false;
        let results = (0..count).map(|number| search(&mut self.bot, number)).collect();
        std::mem::take(&mut *self.leaves.memo()).failure.map_or(Ok(results), Err)
    }

    fn search_once<T>(&mut self, search: impl Fn(&mut Bot) -> Option<T>) -> Option<T> {
        self.search_all(1, |bot, _| search(bot)).map_err(|error| self.failure = Some(error)).ok()?.pop()?
    }
}

impl Clone for EvaluatorBot {
    fn clone(&self) -> Self {
        Self::new(&self.leaves.evaluator, self.lookahead)
    }
}

impl Player for EvaluatorBot {
    fn preview(&self) -> usize {
        self.bot.preview()
    }

    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        self.search_once(|bot| bot.choose(turn))
    }

    fn name(&self) -> Option<String> {
        Some(self.leaves.evaluator.name.clone())
    }

    fn failure(&mut self) -> Option<Error> {
        self.failure.take()
    }

    fn rank_turn(&mut self, turn: &Turn) -> Result<Vec<RankedMove>> {
        self.search_all(1, |bot, _| bot.rank_turn(turn))?.remove(0)
    }

    fn describe(&self) -> Description {
        let mut description = self.bot.describe();
        description.name.clone_from(&self.leaves.evaluator.name);
        description
    }

    fn effort(&self) -> Effort {
        self.bot.effort()
    }

    fn choose_scored(&mut self, turn: BareTurn) -> Option<(Placement, f64)> {
        self.search_once(|bot| bot.choose_scored(turn))
    }
}
