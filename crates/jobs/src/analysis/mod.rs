//! Every move of one position, ranked, with its keys and the line that follows the best.

mod json;

use quadrop_base::error::{Result, Setting, check_range, ensure, invalid, quote};
use quadrop_engine::{AnyPlayer, Player, RankedMove, Sealed};
use quadrop_game::notation::fumen;
use quadrop_game::notation::positions::Position;
use quadrop_game::{
    Bag, Columns, LockResult, Piece, Placement, Randomizer, Route, Rules, Streak, Supply, Turn, fill_hold,
};
use serde::Serialize;

use super::{Conditions, Deal, Solution};

/// A longer chain's surge would overflow the attacker's values.
pub(crate) const LONGEST_CHAIN: u32 = 1_000_000;

/// What a bot makes of a [`Position`]. It serialises to the JSON of `quadrop analyze`.
///
/// ```
/// use quadrop::{Analysis, Bot, Lookahead, Model, Position, Rules};
///
/// let position = Position::new("##....####\n###..#####".parse()?, quadrop::Piece::parse_queue("OI")?);
/// let bot = Bot::new(Model::builtin("dt20")?).lookahead(Lookahead::TWO_PIECE);
/// let analysis = Analysis::of(&bot, Rules::default(), position)?;
/// assert_eq!((analysis.moves.len(), analysis.line.len()), (9, 2));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// The position.
    pub position: Position,
    /// Every legal move, best first.
    pub moves: Vec<RankedMove>,
    /// If the beam `auto` was asked for, how many of the first moves are those that play compares. They have the values
    /// and the order that play gives them. Each of the rest was searched alone, so it may have a higher value.
    pub compared: Option<usize>,
    /// The best move, and those that the search expects after it for the rest of the known pieces.
    pub line: Vec<Placement>,
    /// Under guideline and tetrio rules, what each move of the line clears and sends.
    pub locks: Vec<LockResult>,
    /// Under guideline and tetrio rules, the attack of each of the moves, and the streak after it.
    pub attacks: Vec<(u32, Streak)>,
    /// Under those rules, the perfect clear that the known pieces can make, or `Some(None)` if they can make none. It is
    /// `None` if a quick search cannot tell.
    pub perfect_clear: Option<Option<Solution>>,
    /// The key path of each move.
    #[doc(hidden)]
    pub routes: Vec<Route>,
    #[doc(hidden)]
    pub rated: Option<Placement>,
    #[doc(hidden)]
    pub conditions: Conditions,
}

/// How one move of an [`Analysis`] stands among the others.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rating {
    /// The move's cells.
    pub cells: [[usize; 2]; 4],
    /// Its place, from 1. Moves of equal value share one.
    pub rank: usize,
    /// Its value.
    pub value: f64,
    /// The best move's value, less its own.
    pub cost: f64,
}

/// A position that is known to be sound, and how to search it.
pub struct Question {
    position: Position,
    pub conditions: Conditions,
    /// The pieces that the search uses, and what can follow them.
    queue: Vec<Piece>,
    held: Option<Piece>,
    bag: Bag,
    rated: Option<Placement>,
    /// Whether to show what play sees and chooses.
    pub(crate) is_as_played: bool,
}

impl Question {
    /// A preview that the queue lacks counts as unknown pieces.
    pub(crate) fn new(mut conditions: Conditions, mut position: Position) -> Result<Self> {
        let (Deal { rules, randomizer, .. }, player) = (&conditions.deal, &mut conditions.player);
        ensure!(!position.queue.is_empty(), "the queue is empty, and it needs the current piece");
        rules.check_board(&position.board)?;
        position.check()?;
        check_range("back_to_back", position.back_to_back, 0..=LONGEST_CHAIN)?;
        position.held = position.held.filter(|_| rules.has_hold());
        let (mut queue, mut held) = (position.queue.clone(), position.held);
        let bag = queue.iter().fold(randomizer.first_bag(), |bag, &piece| bag.without(piece));
        if rules.has_hold() {
            fill_hold(&mut queue, &mut held);
        }
        player.lookahead = player.lookahead.map(|lookahead| lookahead.for_queue(queue.len())).transpose()?;
        player.preview = player.sight.min(queue.len() - 1);
        player.check_for(*rules)?;
        Ok(Self { position, conditions, queue, held, bag, rated: None, is_as_played: false })
    }

    /// Asks too about the legal move onto some cells, or with no text the one that a fumen shows.
    pub(crate) fn rate(&mut self, text: &str) -> Result<()> {
        let words = text.split(|c: char| !c.is_ascii_digit() && c != '-').filter(|word| !word.is_empty());
        let numbers: Vec<usize> = words.map(str::parse).collect::<Result<_, _>>().unwrap_or_default();
        let cells = match (numbers.as_chunks(), self.position.shown) {
            (_, Some(shown)) if text.is_empty() => shown.cells(),
            _ if text.is_empty() => {
                return Err(invalid!("this position shows no move, as a fumen can; give four cells"));
            }
            ((&[a, b, c, d], []), _) => [a, b, c, d],
            _ => return Err(invalid!("{} is not four cells; write them as '0,0 1,0 2,0 1,1'", quote(text))),
        };
        let (rules, hand) = (self.conditions.deal.rules, self.supply().hand());
        let find = |rules: Rules| {
            let mut moves =
                rules.after_clear(self.position.combo > 0).moves(Columns::of(&self.position.board), hand);
            moves.find(|placement| placement.cells().iter().all(|cell| cells.contains(cell)))
        };
        let Some(rated) = find(rules) else {
            let hint = match !rules.steers() && find(Rules::GUIDELINE).is_some() {
                true => format!("; this tuck or spin needs {} guideline", Setting("rules")),
                false => String::new(),
            };
            return Err(invalid!("{hand} cannot come to rest on {cells:?} under {rules}{hint}"));
        };
        self.rated = Some(rated);
        Ok(())
    }

    fn supply(&self) -> Supply<'_> {
        Supply { queue: &self.queue, held: self.held, bag: self.bag }
    }

    pub(crate) fn answer(&self, player: &mut dyn Player) -> Result<Analysis> {
        let Self { position, conditions, rated, .. } = self;
        let (rules, columns) = (conditions.deal.rules, Columns::of(&position.board));
        let (streak, waiting) = (position.streak(), position.waiting_garbage());
        let turn = Turn { streak, waiting, ..Turn::alone(rules, &position.board, &columns, self.supply()) };
        let mut moves = player.rank_turn(&turn)?;
        let compared = player.as_bot(Sealed).filter(|_| self.is_as_played).map(|bot| bot.compared(&turn));
        for scored in compared.iter().flatten().rev() {
            let place = moves
                .iter()
                .position(|ranked| ranked.placement == scored.placement)
                .expect("play's moves are legal");
            moves[..=place].rotate_right(1);
            moves[0].value = scored.score;
        }
        let line = moves.first().map_or(Vec::new(), |best| player.line(&turn, best.placement));
        let route = |ranked: &RankedMove| {
            let route = rules.route(turn.board, ranked.placement);
            route.expect("a legal move has a route").with_current(self.queue[0])
        };
        let (mut board, mut streak) = (columns, turn.streak);
        let lock = |&placement: &Placement| {
            let result = streak.lock(rules, &board, placement);
            board.place(placement);
            result
        };
        let first = |ranked: &RankedMove| {
            let mut streak = turn.streak;
            (streak.lock(rules, &columns, ranked.placement).attack, streak)
        };
        let attacks = if rules.steers() { moves.iter().map(first).collect() } else { Vec::new() };
        let locks = if rules.steers() { line.iter().map(lock).collect() } else { Vec::new() };
        let (routes, position, conditions) =
            (moves.iter().map(route).collect(), position.clone(), conditions.clone());
        let compared = compared.as_ref().map(Vec::len);
        let perfect_clear = Solution::glance(rules, (&position.board, position.held), &position.queue).ok();
        Ok(Analysis {
            perfect_clear,
            position,
            moves,
            compared,
            line,
            locks,
            attacks,
            routes,
            rated: *rated,
            conditions,
        })
    }
}

impl Analysis {
    /// Searches every move, so a beam narrows only the plies after the first. A preview that the queue lacks is
    /// treated as unknown, and unknown pieces are uniform.
    pub fn of(player: &dyn AnyPlayer, rules: Rules, position: Position) -> Result<Self> {
        let deal = Deal { randomizer: Randomizer::Uniform, ..Deal::new(rules) };
        Question::new(deal.played_by(player)?, position)?.answer(&mut *player.boxed())
    }

    /// How a move ranks, if it is legal.
    pub fn rate(&self, placement: Placement) -> Option<Rating> {
        let value = self.moves.iter().find(|ranked| ranked.placement == placement)?.value;
        let better = self.moves.iter().filter(|other| other.value > value).count();
        Some(Rating { cells: placement.cells(), rank: better + 1, value, cost: self.moves[0].value - value })
    }

    /// The line as a fumen, unless it reaches higher than a fumen can.
    pub fn fumen(&self) -> Option<String> {
        fumen::encode(&self.position.board, &self.line).ok()
    }
}
