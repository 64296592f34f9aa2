//! Patterns of queues, as knewjade/solution-finder writes them: `T,[SZ],*p3`.

use std::fmt;

use quadrop_base::error::{Place, Result, ensure, invalid, quote};
use quadrop_base::text::{self, Notes, grouped};

use crate::Piece;

/// The most queues in a pattern. They take 8 bytes each.
pub const MAX_QUEUES: u64 = 10_000_000;

/// Up to 21 pieces in one word, with the first on top. So sorted queues that start alike lie together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Queue(u64);

impl Queue {
    /// Enough for eight lines and the hold.
    pub const CAPACITY: usize = 21;

    /// Pieces past the capacity are left out.
    pub fn of(pieces: impl IntoIterator<Item = Piece>) -> Self {
        pieces.into_iter().fold(Self::default(), Self::then)
    }

    #[inline]
    fn shift(index: usize) -> usize {
        3 * (Self::CAPACITY - 1 - index)
    }

    #[inline]
    fn then(self, piece: Piece) -> Self {
        let is_full = self.len() == Self::CAPACITY;
        if is_full { self } else { Self(self.0 | (piece as u64 + 1) << Self::shift(self.len())) }
    }

    #[inline]
    pub fn len(self) -> usize {
        Self::CAPACITY - self.0.trailing_zeros() as usize / 3
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Piece> {
        let code = if index < Self::CAPACITY { self.0 >> Self::shift(index) & 7 } else { 0 };
        Piece::ALL.get((code as usize).wrapping_sub(1)).copied()
    }

    #[inline]
    pub fn pieces(self) -> impl Iterator<Item = Piece> {
        (0..).map_while(move |index| self.get(index))
    }

    /// Its first `count` pieces.
    #[inline]
    pub fn start(self, count: usize) -> Self {
        Self(self.0 & u64::MAX << (3 * Self::CAPACITY.saturating_sub(count)))
    }

    /// The same with a held piece in front, which is as good as holding it.
    #[inline]
    pub fn behind(self, held: Option<Piece>) -> Self {
        held.map_or(self, |held| Self(Self::default().then(held).0 | self.0 >> 3))
    }
}

impl fmt::Display for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces().try_for_each(|piece| piece.fmt(f))
    }
}

/// Every order of `count` different pieces of a set, which has a bit for each.
#[derive(Clone, Copy)]
struct Draw {
    set: u8,
    count: u32,
}

/// Whether a text needs this reader, since it is more than one queue's letters.
pub fn recognises(text: &str) -> bool {
    let is_quiz = text.contains("#Q=") || text.contains("](");
    text::lines(text).nth(1).is_some() || !is_quiz && text.contains(['*', '[', ';', '!'])
}

/// The distinct queues of a pattern, sorted. They are equally long, and there is at least one.
pub fn read(text: &str, notes: &mut Notes) -> Result<Vec<Queue>> {
    // A fumen's quiz is its held piece and then its queue, and no comment.
    let text = &text.replace("#Q=[]", "").replace("#Q=", "");
    let is_one_line = text::lines(text).nth(1).is_none();
    let (mut queues, mut length) = (Vec::new(), None);
    for (number, line) in text::uncommented_lines(text) {
        let mut add = |part: &str| {
            let draws = draws(part)?;
            let pieces: usize = draws.iter().map(|draw| draw.count as usize).sum();
            if pieces == 0 {
                return Ok(());
            }
            let first = *length.get_or_insert(pieces);
            ensure!(
                pieces == first,
                "{} has {pieces} pieces, and the queues before it have {first}",
                quote(part)
            );
            if pieces > Queue::CAPACITY {
                notes.add(number, "skipped the pieces after the 21st, which no perfect clear can use", "");
            }
            let choices =
                |draw: &Draw| (draw.set.count_ones() + 1 - draw.count..=draw.set.count_ones()).rev();
            let count: u64 = draws.iter().flat_map(choices).take(Queue::CAPACITY).map(u64::from).product();
            let total = count + queues.len() as u64;
            ensure!(
                total <= MAX_QUEUES,
                "this pattern has {} queues, and the limit is {}; fix some of its pieces, or end it sooner",
                grouped(total),
                grouped(MAX_QUEUES)
            );
            queues.reserve(count as usize);
            expand(Queue::default(), draws[0], &draws[1..], &mut queues);
            Ok(())
        };
        let added = line.split(';').try_for_each(&mut add);
        if is_one_line { added } else { added.on_line(number) }?;
    }
    ensure!(!queues.is_empty(), "there are no pieces; give letters such as TIOL, or a pattern such as *p7");
    queues.sort_unstable();
    queues.dedup();
    Ok(queues)
}

fn draws(text: &str) -> Result<Vec<Draw>> {
    const ALL: u8 = 0x7f;
    let is_gap = |c: char| c.is_whitespace() || ",\"'()".contains(c);
    let (mut draws, mut rest) = (Vec::new(), text.trim_start_matches(is_gap));
    while let Some(first) = rest.chars().next() {
        let start = rest;
        rest = &rest[first.len_utf8()..];
        let set = match first {
            '*' => ALL,
            '[' => {
                let inside;
                (inside, rest) =
                    rest.split_once(']').ok_or_else(|| invalid!("{} has no `]`", quote(start)))?;
                let others = inside.trim_start().strip_prefix('^');
                let mut set = 0;
                for letter in others.unwrap_or(inside).chars().filter(|&c| !is_gap(c)) {
                    let piece = Piece::try_from(letter)?;
                    ensure!(set >> piece as u8 & 1 == 0, "{piece} stands twice in {}", quote(inside));
                    set |= 1 << piece as u8;
                }
                if others.is_some() { ALL ^ set } else { set }
            }
            letter => 1 << Piece::try_from(letter)? as u8,
        };
        let (size, mut count) = (set.count_ones(), 1);
        if let Some(after) = rest.strip_prefix('!') {
            (count, rest) = (size, after);
        } else if let Some(after) = rest.strip_prefix(['p', 'P']) {
            rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
            count = after[..after.len() - rest.len()].parse().unwrap_or(0);
        }
        let written = || quote(&start[..start.len() - rest.len()]);
        ensure!(size > 0, "{} leaves no piece to choose", written());
        ensure!((1..=size).contains(&count), "{} needs a number from 1 to {size} after its p", written());
        draws.push(Draw { set, count });
        rest = rest.trim_start_matches(is_gap);
    }
    Ok(draws)
}

fn expand(start: Queue, Draw { set, count }: Draw, later: &[Draw], queues: &mut Vec<Queue>) {
    if start.len() == Queue::CAPACITY || count == 0 && later.is_empty() {
        queues.push(start);
    } else if count == 0 {
        expand(start, later[0], &later[1..], queues);
    } else {
        for piece in Piece::ALL.into_iter().filter(|&piece| set >> piece as u8 & 1 == 1) {
            expand(start.then(piece), Draw { set: set ^ 1 << piece as u8, count: count - 1 }, later, queues);
        }
    }
}
