//! Any player as a teacher: its move, or every move's value, in each of many positions.

use std::sync::Mutex;

use quadrop_base::error::{Result, ensure, invalid, quote};
use quadrop_engine::eval::MOST_DROPS;
use quadrop_engine::search::{Bot, Lookahead};
use quadrop_engine::{AnyPlayer, Description, Player};
use quadrop_game::{Bag, Board, MAX_PREVIEW, Placement, Randomizer, Turn};
use quadrop_run::Control;
use rayon::prelude::*;

use super::board_evaluator::{BoardEvaluator, EvaluatorBot};
use super::positions::{Position, Positions};

/// A search that can score fewer placements than this stays on its own thread.
pub(crate) const NARROW: f64 = 20_000.0;
/// The placements that a thread takes on at a time. Fewer are not worth starting threads for.
const SHARE: f64 = 50_000.0;

/// Asks a player about many [`Positions`] at once. A label depends on its position alone, and not on the threads, if
/// the player's moves do.
///
/// To a search, a preview that the queues lack counts as unknown pieces. One that the player has no use for is ignored.
///
/// ```
/// use quadrop::arrays::{Labeller, Positions};
/// use quadrop::{Bot, Control, Model, Piece, Rules};
///
/// let mut cells = [0; 2 * 60];
/// cells[50..56].fill(1);
/// cells[114..].fill(1);
/// let labeller = Labeller::new(Box::new(Bot::new(Model::builtin("dt20")?)));
/// let positions = Positions::new(Rules::classic(6)?, &cells, &[Piece::I as i64; 2])?;
/// assert_eq!(labeller.choose(&positions, &Control::new())?, [4 * 6, 0]);
/// # Ok::<(), quadrop::Error>(())
/// ```
pub struct Labeller {
    description: Description,
    source: Source,
    bag: Bag,
    /// Making a player costs as much as many searches, so each is kept, with the length of its queues. Nobody waits
    /// for this lock, since a fork could leave it held.
    spares: Mutex<Vec<(usize, Box<dyn Teacher>)>>,
}

/// Where each thread's player comes from.
enum Source {
    Description,
    /// Its searches share their calls to it.
    Evaluator(BoardEvaluator),
    CopyOf(Mutex<Box<dyn AnyPlayer>>),
}

impl Labeller {
    /// Unknown pieces are uniform.
    pub fn new(player: Box<dyn AnyPlayer>) -> Self {
        let description = player.describe();
        let source =
            if description.model.is_some() { Source::Description } else { Source::CopyOf(player.into()) };
        Self { description, source, bag: Bag::ENDLESS, spares: Mutex::default() }
    }

    /// The labels of [`BoardEvaluator::player`], in far fewer calls.
    pub fn of_evaluator(evaluator: BoardEvaluator, lookahead: Lookahead) -> Self {
        let alone = Self::new(evaluator.player(lookahead));
        Self { source: Source::Evaluator(evaluator), ..alone }
    }

    /// Gives unknown pieces the odds of a mix. A board does not say what is left of a bag, so a bag counts as uniform.
    #[must_use]
    pub fn randomizer(self, randomizer: &Randomizer) -> Self {
        Self {
            bag: if *randomizer == Randomizer::Bag { Bag::ENDLESS } else { randomizer.first_bag() },
            ..self
        }
    }

    /// The action that the player takes in each position, or -1 where it has none. A stop gives an I/O error.
    pub fn choose(&self, positions: &Positions, control: &Control) -> Result<Vec<i64>> {
        self.label(positions, (-1, 1), 1.0, control, |teacher, position, turn, label| {
            let Some(choice) = teacher.choose(turn) else { return teacher.failure().map_or(Ok(()), Err) };
            let action =
                position.action(choice).map_or_else(|| self.best_listed(teacher, position, turn), Ok)?;
            label[0] = action as i64;
            Ok(())
        })
    }

    /// The value of every action in each position, one row after another. An illegal action has negative infinity.
    ///
    /// Each move is searched, as by [`Player::rank_turn`]. So under a beam the best may be one that [`Self::choose`]
    /// passes over.
    pub fn values(&self, positions: &Positions, control: &Control) -> Result<Vec<f64>> {
        let Description { name, output, lookahead, .. } = &self.description;
        ensure!(output.is_some(), "{} chooses moves, and gives them no values", quote(name));
        let searches = if lookahead.is_some_and(Lookahead::is_greedy) { 1.0 } else { MOST_DROPS as f64 };
        let blank = (f64::NEG_INFINITY, positions.actions);
        self.label(positions, blank, searches, control, |teacher, position, turn, values| {
            teacher.each_value(turn, &mut |placement, value| {
                position.action(placement).inspect(|&action| values[action] = value);
                !control.is_stopped()
            })
        })
    }

    /// Whether [`Self::choose`] is done within moments, on the calling thread.
    pub fn is_quick(&self, positions: &Positions) -> bool {
        self.cost(positions).is_ok_and(|cost| is_quick(cost, 1.0, positions))
    }

    /// For a player whose own move is past the end of the list of actions.
    #[cold]
    fn best_listed(&self, teacher: &mut dyn Teacher, position: &Position, turn: &Turn) -> Result<usize> {
        let mut values = Vec::new();
        if self.description.output.is_some() {
            teacher.each_value(turn, &mut |placement, value| {
                values.extend(position.action(placement).map(|action| (action, value)));
                true
            })?;
        }
        let best = values.into_iter().min_by(|a, b| b.1.total_cmp(&a.1)).map(|best| best.0);
        best.ok_or_else(|| {
            invalid!("{} chose a move past the end of the list of actions", quote(&self.description.name))
        })
    }

    fn lookahead(&self, known: usize) -> Result<Option<Lookahead>> {
        self.description.lookahead.map(|lookahead| lookahead.for_queue(known)).transpose()
    }

    /// About the most placements that a move scores. Time and other programs may take any number.
    fn cost(&self, positions: &Positions) -> Result<f64> {
        let nodes = self.description.nodes.map_or(SHARE, |nodes| nodes as f64);
        let lookahead = self.lookahead(positions.pieces)?;
        // Hold doubles the moves of each ply.
        let growth = if positions.rules.steers() { 4.0 } else { 1.0 };
        Ok(lookahead.map_or(nodes, |lookahead| growth * lookahead.most_evaluations()))
    }

    /// Each position's label starts as `width` of `blank`, and takes up to this many `searches`.
    fn label<T: Copy + Send>(
        &self,
        positions: &Positions,
        (blank, width): (T, usize),
        searches: f64,
        control: &Control,
        answer: impl Fn(&mut dyn Teacher, &Position, &Turn, &mut [T]) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        self.description.check_for(positions.rules)?;
        let (cost, preview) = (self.cost(positions)?, self.description.sight.min(MAX_PREVIEW));
        // A model's search reads the columns alone.
        let reads_rows = self.description.model.is_none() || self.description.lookahead.is_none();
        let label_share = |first: usize, labels: &mut [T]| {
            // An empty hold takes the next piece, and a queue that is one shorter may need another search.
            let (mut next, mut board) = (Some(positions.pieces.min(1 + preview)), Board::default());
            let mut position = positions.blank();
            while let Some(known) = next.take() {
                self.ask_each(positions, known, labels.len() / width, |teacher, i| {
                    positions.read(first + i, preview, &mut position)?;
                    if position.known < known {
                        next = Some(position.known);
                    } else if position.known == known && !position.is_over() {
                        if reads_rows {
                            board = position.columns.to_board();
                        }
                        answer(
                            teacher,
                            &position,
                            &position.turn(&board, self.bag),
                            &mut labels[i * width..][..width],
                        )?;
                    }
                    control.fail_if_stopped("the boards")
                })?;
            }
            Ok(())
        };
        let mut labels = vec![blank; positions.count * width];
        if is_quick(cost, searches, positions) {
            return label_share(0, &mut labels).map(|()| labels);
        }
        let each = share(cost, searches);
        control.install(|| {
            let shares = labels.par_chunks_mut(each * width).enumerate();
            let results = shares.map(|(number, labels)| label_share(number * each, labels));
            results.find_first(Result::is_err).unwrap_or(Ok(()))
        })?;
        Ok(labels)
    }

    /// Calls `ask` with each number below `count`, and a player for queues of `known` pieces.
    #[inline(always)]
    fn ask_each(
        &self,
        positions: &Positions,
        known: usize,
        count: usize,
        mut ask: impl FnMut(&mut dyn Teacher, usize) -> Result<()>,
    ) -> Result<()> {
        let lookahead = self.lookahead(known)?.map(|own| own.check_for(positions.rules)).transpose()?;
        if let (Source::Evaluator(evaluator), Some(lookahead)) = (&self.source, lookahead) {
            let asked = EvaluatorBot::new(evaluator, lookahead).search_all(count, |bot, i| ask(bot, i))?;
            return asked.into_iter().collect();
        }
        let spare = self.spares.try_lock().ok().and_then(|mut spares| {
            let place = spares.iter().position(|spare| spare.0 == known)?;
            Some(spares.swap_remove(place).1)
        });
        let mut teacher = spare.map_or_else(|| self.teacher(lookahead), Ok)?;
        (0..count).try_for_each(|i| ask(&mut *teacher, i))?;
        _ = self.spares.try_lock().map(|mut spares| spares.push((known, teacher)));
        Ok(())
    }

    fn teacher(&self, lookahead: Option<Lookahead>) -> Result<Box<dyn Teacher>> {
        let Description { model, backend, safety, .. } = &self.description;
        Ok(match (&self.source, model, lookahead) {
            (Source::CopyOf(player), ..) => Box::new(player.lock().expect("no thread panics").boxed()),
            (_, Some(model), Some(lookahead)) => {
                let bot = Bot::build(model, lookahead, backend.unwrap_or_default());
                Box::new(safety.iter().copied().try_fold(bot, Bot::safety)?)
            }
            _ => Box::new(self.description.player()?),
        })
    }
}

/// The positions in a thread's share.
fn share(cost: f64, searches: f64) -> usize {
    (SHARE / (searches * cost)).ceil() as usize
}

/// A wide search must stay out of the calling thread, where it would start the global pool, which a fork breaks.
fn is_quick(cost: f64, searches: f64, positions: &Positions) -> bool {
    positions.count <= share(cost, searches) && cost < NARROW
}

/// A player that can give its values alone. A [`Bot`] then spares the features that a ranking has.
trait Teacher: Player + Send {
    /// Tells `visit` each legal move's value, for as long as it returns true.
    fn each_value(&mut self, turn: &Turn, visit: &mut dyn FnMut(Placement, f64) -> bool) -> Result<()> {
        _ = self.rank_turn(turn)?.iter().all(|ranked| visit(ranked.placement, ranked.value));
        Ok(())
    }
}

impl Teacher for Box<dyn AnyPlayer> {}

impl Teacher for Bot {
    fn each_value(&mut self, turn: &Turn, visit: &mut dyn FnMut(Placement, f64) -> bool) -> Result<()> {
        self.value_each(turn, visit);
        Ok(())
    }
}
