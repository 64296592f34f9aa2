//! Many positions as an environment shows them, read back into turns.

use quadrop_base::error::{Place, Result, check_range, ensure, invalid};
use quadrop_game::{
    Bag, Board, Columns, Hand, MAX_PREVIEW, Piece, Placement, Rules, Streak, Supply, Turn, WIDTH,
};

use super::boards::{DROPS, LISTED, Listing, NO_PIECE, action_of, columns_of};

/// The most rows of garbage that may wait.
const MOST_WAITING: i64 = 1000;

/// Boards with their queues, as a [`TetrisEnvironment`](super::TetrisEnvironment) shows them.
/// [`Labeller`](super::Labeller) has an example.
#[derive(Clone, Copy, Debug)]
pub struct Positions<'a> {
    pub(crate) rules: Rules,
    pub(crate) count: usize,
    /// The length of each queue.
    pub(crate) pieces: usize,
    pub(crate) actions: usize,
    cells: &'a [u8],
    queues: &'a [i64],
    holds: &'a [i64],
    versus: &'a [[i64; 3]],
    placements: &'a [Listing],
}

impl<'a> Positions<'a> {
    /// Each board has a queue of the same length: the current piece and then the preview, numbered as in
    /// [`Piece::ALL`]. Under guideline rules a board has four rows above the visible ones, and the hold is empty.
    pub fn new(rules: Rules, cells: &'a [u8], queues: &'a [i64]) -> Result<Self> {
        let (rows, given) = (rules.lock_rows(), queues.len());
        let count = cells.len() / (rows * WIDTH);
        ensure!(
            cells.len() == count * rows * WIDTH,
            "{} cells do not make boards of {rows} rows",
            cells.len()
        );
        let pieces = given.checked_div(count).unwrap_or(1);
        ensure!(
            pieces > 0 && given == count * pieces,
            "{given} pieces do not make a queue for each of {count} boards"
        );
        let actions = if rules.steers() { LISTED } else { DROPS };
        Ok(Self { rules, count, pieces, actions, cells, queues, holds: &[], versus: &[], placements: &[] })
    }

    /// Adds what guideline rules show: each board's held piece; its combo, back to back and waiting garbage; and its
    /// list of placements. Any of them may be empty.
    ///
    /// A list says how many actions there are, and whether the environment lacks hold or tucks, as far as this move
    /// goes. Rules that lack them keep the player from planning on them too.
    pub fn guideline(self, holds: &'a [i64], versus: &'a [i64], placements: &'a [u8]) -> Result<Self> {
        self.rules.require_guideline("an observation with a hold or a list of placements")?;
        let listed =
            placements.len().checked_div(self.count * size_of::<Listing>()).filter(|&listed| listed > 0);
        let (count, actions) = (self.count, listed.unwrap_or(LISTED));
        let sizes = [(holds.len(), 1), (versus.len(), 3), (placements.len(), actions * size_of::<Listing>())];
        ensure!(
            sizes.iter().all(|&(given, each)| given == 0 || given == count * each),
            "the holds, the streaks and the placements must be those of {count} boards"
        );
        Ok(Self {
            holds,
            versus: versus.as_chunks().0,
            placements: placements.as_chunks().0,
            actions,
            ..self
        })
    }

    /// Fills in a position that is blank, or that it has filled before. A player that sees `preview` pieces is told of
    /// no more.
    #[inline(always)]
    pub(crate) fn read(&self, number: usize, preview: usize, position: &mut Position) -> Result<()> {
        let (size, known) = (self.rules.lock_rows() * WIDTH, self.pieces.min(MAX_PREVIEW + 2));
        position.columns =
            columns_of(&self.cells[number * size..][..size]).at(format_args!("board {number}"))?;
        for (piece, &code) in position.queue.iter_mut().zip(&self.queues[number * self.pieces..][..known]) {
            *piece = piece_of(code).ok_or_else(|| {
                invalid!("queue {number}: a piece's number must be from 0 to 6, not {code}")
            })?;
        }
        position.known = known;
        if self.rules.steers() {
            self.read_guideline(number, position).at(format_args!("observation {number}"))?;
        }
        position.known = position.known.min(1 + preview);
        Ok(())
    }

    pub(crate) fn blank(&self) -> Position {
        let (columns, known, held, streak, waiting, listed) = Default::default();
        Position { rules: self.rules, columns, queue: [Piece::I; _], known, held, streak, waiting, listed }
    }

    #[inline(never)]
    fn read_guideline(&self, number: usize, position: &mut Position) -> Result<()> {
        position.listed.clear();
        let [combo, back_to_back, waiting] = self.versus.get(number).copied().unwrap_or_default();
        check_range("combo", combo, 0..=u8::MAX.into())?;
        check_range("back_to_back", back_to_back, 0..=u32::MAX.into())?;
        check_range("waiting", waiting, 0..=MOST_WAITING)?;
        (position.streak, position.waiting) = (Streak::new(combo as u8, back_to_back as u32), waiting as u32);
        let code = self.holds.get(number).copied().unwrap_or(NO_PIECE);
        ensure!(
            (0..=NO_PIECE).contains(&code),
            "the hold must be from 0 to 6, or 7 if it is empty, not {code}"
        );

        let (held, next) = (piece_of(code), position.queue[..position.known].get(1).copied());
        let whole = Rules::named(self.rules.name(), Some(self.rules.height()))?;
        let list = |(offer, has_tucks): (Option<Piece>, bool)| {
            let hand = Hand { piece: position.queue[0], held: offer };
            let moves = whole.searched().allowing(true, has_tucks).moves(position.columns, hand);
            (offer, has_tucks, Vec::from_iter(moves.take(self.actions)))
        };
        let (offer, has_tucks, listed) = match self.placements.chunks(self.actions).nth(number) {
            None => {
                let offer = held.or(next.filter(|_| self.rules.has_hold()));
                let is_told = offer.is_some() || !self.rules.has_hold();
                ensure!(
                    is_told,
                    "an empty hold offers the next piece, and neither the queue nor a list shows it"
                );
                list((offer, self.rules.has_tucks()))
            }
            Some(shown) => {
                // An empty hold offers the next piece, which only the list may show, or there is no hold at all.
                let offers = match (held, next) {
                    (Some(_), _) => vec![held],
                    (None, Some(_)) => vec![next, None],
                    (None, None) => [None].into_iter().chain(Piece::ALL.map(Some)).collect(),
                };
                let guesses = offers.into_iter().flat_map(|offer| [(offer, true), (offer, false)]);
                match guesses.map(list).find(|guess| shows(shown, &guess.2)) {
                    Some(found) => found,
                    None if shows(shown, &[]) => return Ok(()),
                    None => {
                        return Err(invalid!(
                            "its placements are not those of its board, queue and hold under {whole}"
                        ));
                    }
                }
            }
        };
        position.rules = self.rules.allowing(offer.is_some(), has_tucks);
        (position.held, position.listed) = (offer.filter(|_| position.rules.has_hold()), listed);
        // A next piece that can be played first is as good as held.
        if position.held.is_some() && held.is_none() && next.is_some() {
            position.queue.copy_within(2.., 1);
            position.known -= 1;
        }
        Ok(())
    }
}

#[inline(always)]
fn piece_of(code: i64) -> Option<Piece> {
    Piece::ALL.get(usize::try_from(code).ok()?).copied()
}

/// Whether a list holds these moves, and then zeros.
fn shows(shown: &[Listing], moves: &[Placement]) -> bool {
    let rows = moves.iter().map(|own| [own.piece as u8, own.rotation, own.x, own.y]);
    shown.iter().zip(rows.chain(std::iter::repeat([0; 4]))).all(|(shown, row)| shown[..4] == row)
}

/// One of some [`Positions`].
pub(crate) struct Position {
    /// Less whatever its list of placements lacks.
    rules: Rules,
    pub columns: Columns,
    queue: [Piece; MAX_PREVIEW + 2],
    /// The length of the queue.
    pub known: usize,
    held: Option<Piece>,
    streak: Streak,
    waiting: u32,
    /// Under guideline rules, the moves that are actions.
    listed: Vec<Placement>,
}

impl Position {
    #[inline(always)]
    pub(crate) fn is_over(&self) -> bool {
        if self.rules.steers() { self.listed.is_empty() } else { self.rules.is_topped_out(&self.columns) }
    }

    #[inline(always)]
    pub(crate) fn turn<'a>(&'a self, board: &'a Board, bag: Bag) -> Turn<'a> {
        let supply = Supply { queue: &self.queue[..self.known], held: self.held, bag };
        Turn {
            streak: self.streak,
            waiting: self.waiting,
            ..Turn::alone(self.rules, board, &self.columns, supply)
        }
    }

    /// A legal move has no action if it is past the end of the list.
    #[inline(always)]
    pub(crate) fn action(&self, placement: Placement) -> Option<usize> {
        if self.rules.steers() {
            self.listed.iter().position(|&own| own == placement)
        } else {
            Some(action_of(placement))
        }
    }
}
