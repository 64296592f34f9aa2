//! One game between two players, on a clock of frames. Thinking takes no frames.

use std::time::Duration;

use quadrop_base::Instant;
use quadrop_base::error::Result;
use quadrop_engine::Player;
use quadrop_game::versus::{Event, MatchPosition, Tempo};
use quadrop_game::{Dealer, Piece, Placement, Rules, Turn};

use crate::Deal;

/// What a side does next. Within a frame they come in this order.
#[derive(Clone, Copy, Debug)]
enum Step {
    Lock(Placement),
    Rise,
    Choose,
}

struct Queue {
    /// Which of the pair's two sequences of pieces it has.
    stream: u64,
    dealer: Dealer,
    queue: Vec<Piece>,
    tempo: Tempo,
    due: u32,
    step: Step,
}

/// Why a game is over.
#[derive(Clone, Debug)]
pub enum Ruling {
    /// A side reached the limit of pieces.
    Draw,
    /// This side has no legal move.
    TopOut(usize),
    /// This side broke the rules or the protocol, for this reason.
    Forfeit(usize, String),
}

pub struct Referee {
    pub position: MatchPosition,
    /// Those that have not been taken.
    pub events: Vec<Event>,
    /// The time that each player has taken to choose.
    pub thought: [Duration; 2],
    queues: [Queue; 2],
    rules: Rules,
    max_pieces: u64,
}

impl Referee {
    /// Games 2n and 2n + 1 are a pair: the players swap their pieces, and the holes of their garbage.
    pub fn new(deal: &Deal, tempos: [Tempo; 2], game: u64, max_pieces: u64) -> Result<Self> {
        let streams = [game, game ^ 1];
        let (mut position, mut events) =
            (MatchPosition::new(deal.rules, streams.map(|own| deal.seed.branch(own)))?, Vec::new());
        let mut queues = [0, 1].map(|side| {
            let (stream, tempo) = (streams[side], tempos[side]);
            let (dealer, due) =
                (Dealer::new(&deal.randomizer, deal.seed, stream), next_choice(deal.rules, tempo, 0, 0));
            Queue { stream, dealer, queue: Vec::new(), tempo, due, step: Step::Choose }
        });
        for (side, own) in (0..).zip(&mut queues).filter(|_| deal.rules.has_hold()) {
            events.extend(own.dealer.next().map(|piece| Event::Hold { side, piece }));
        }
        events.iter().try_for_each(|event| position.follow(event).map(drop))?;
        Ok(Self { position, events, thought: Default::default(), queues, rules: deal.rules, max_pieces })
    }

    /// The side that does something next, and the frame. A side with a free tempo chooses only when it is told to.
    fn next(&self) -> (usize, u32) {
        let turn_of = |own: &Queue| {
            let rank = match own.step {
                Step::Lock(_) => 0,
                Step::Rise => 1,
                Step::Choose => 2,
            };
            (own.due, rank, own.stream)
        };
        let side = usize::from(turn_of(&self.queues[1]) < turn_of(&self.queues[0]));
        (side, self.queues[side].due)
    }

    /// The frame in which [`Self::advance`] would act.
    pub(crate) fn next_frame(&self) -> u32 {
        self.next().1
    }

    /// Lets the side whose turn it is do one thing, and says if that ends the game.
    pub fn advance(&mut self, players: &mut super::Players) -> Option<Ruling> {
        let (side, frame) = self.next();
        let (Queue { step, tempo, .. }, pace) = (&self.queues[side], self.rules.pace());
        let (step, tempo) = (*step, *tempo);
        let by_keys = |frames: u32| frame + if tempo == Tempo::Keys { frames } else { 0 };
        let next = match step {
            Step::Choose => match self.ask(side, &mut players[side]) {
                Ok((placement, frames)) => (by_keys(frames), Step::Lock(placement)),
                Err(ruling) => return Some(ruling),
            },
            Step::Lock(placement) => {
                let event = Event::lock(side, frame, self.queues[side].queue.remove(0), placement);
                let lock = self.position.follow(&event).expect("the move has been checked");
                self.events.push(event);
                (by_keys(pace.clearing(&lock)), Step::Rise)
            }
            Step::Rise => {
                self.events.extend(self.position.rise(side, frame));
                (next_choice(self.rules, tempo, self.position.sides[side].pieces, frame), Step::Choose)
            }
        };
        (self.queues[side].due, self.queues[side].step) = next;
        None
    }

    /// Has a side with a free tempo make a move that its turn allows, in a frame that has not passed.
    pub(crate) fn submit(&mut self, side: usize, frame: u32, placement: Placement) {
        (self.queues[side].due, self.queues[side].step) = (frame, Step::Lock(placement));
    }

    /// What a side sees with this preview, unless the game is over.
    pub(crate) fn turn(&mut self, side: usize, preview: usize) -> Result<Turn<'_>, Ruling> {
        let (own, Queue { dealer, queue, .. }) = (&self.position.sides[side], &mut self.queues[side]);
        queue.extend(dealer.take((1 + preview).saturating_sub(queue.len())));
        let turn = own.state.turn_with(queue, dealer.bag()).expect("random pieces never run out");
        if turn.allowed().next().is_none() {
            return Err(Ruling::TopOut(side));
        }
        if own.pieces >= self.max_pieces { Err(Ruling::Draw) } else { Ok(turn) }
    }

    /// A legal move, and the frames that its keys take.
    fn ask(&mut self, side: usize, player: &mut dyn Player) -> Result<(Placement, u32), Ruling> {
        let (is_timed, turn) = (self.queues[side].tempo == Tempo::Keys, self.turn(side, player.preview())?);
        let start = Instant::now();
        let choice = player.choose(&turn).filter(|&choice| turn.allows(choice));
        let thought = start.elapsed();
        let failure = if choice.is_none() { player.failure() } else { None };
        // A search finds nothing where all that is left would lose any game but a match.
        let is_cornered = || failure.is_none() && turn.placements().next().is_none();
        let last_resort = || turn.last_resorts().next()?.pose.placement();
        let choice = choice.or_else(|| is_cornered().then(last_resort)?);
        let pressing =
            |choice| if is_timed { Some(turn.rules.pace().pressing(&turn.keys(choice)?)) } else { Some(0) };
        let timed = choice.and_then(|choice| Some((choice, pressing(choice)?)));
        self.thought[side] += thought;
        timed.ok_or_else(|| {
            let reason = failure.map(|failure| failure.to_string());
            Ruling::Forfeit(side, reason.unwrap_or("it had a legal move, and gave none".to_owned()))
        })
    }
}

/// The frame of a side's next choice, once it has placed this many pieces and the last has settled in `frame`.
fn next_choice(rules: Rules, tempo: Tempo, pieces: u64, frame: u32) -> u32 {
    match tempo {
        Tempo::Keys if pieces == 0 => 0,
        Tempo::Keys => frame + rules.pace().spawn,
        Tempo::Steady(pps) => rules.pace().slot(pps, pieces + 1),
        Tempo::Free => u32::MAX,
    }
}
