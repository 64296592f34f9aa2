//! The pieces that a page of a fumen has to play.
//!
//! A quiz is a comment such as `#Q=[H](C)NEXT`: the held piece, the current one, and those to come. Only its first
//! page stores it. Each piece that locks is then taken from it, until another comment replaces it. When it runs out,
//! any quiz that follows a `;` begins.

use std::collections::VecDeque;

use super::Page;
use crate::Piece;

struct Quiz<'a> {
    held: Option<Piece>,
    queue: VecDeque<Piece>,
    /// What follows the `;`.
    rest: &'a str,
}

impl<'a> Quiz<'a> {
    fn parse(comment: &'a str) -> Option<Self> {
        let (own, rest) = comment.split_once(';').unwrap_or((comment, ""));
        let (held, queue) =
            own.trim_start().strip_prefix("#Q=")?.trim_start().strip_prefix('[')?.split_once(']')?;
        // Words after the letters are a remark.
        let pieces = |text: &str| -> VecDeque<Piece> {
            let word = |word: &str| word.chars().map(|c| Piece::try_from(c).ok()).collect::<Option<Vec<_>>>();
            text.split(|c: char| !c.is_ascii_alphabetic()).map_while(word).flatten().collect()
        };
        Some(Self { held: pieces(held).pop_back(), queue: pieces(queue), rest })
    }

    /// The quiz that has the next piece. The held piece is the last of its own.
    fn or_next(mut self) -> Option<Self> {
        while self.queue.is_empty() {
            match self.held.take() {
                Some(held) => self.queue.push_back(held),
                None => self = Self::parse(self.rest)?,
            }
        }
        Some(self)
    }

    /// A piece that the quiz cannot offer leaves it as it was.
    fn play(mut self, piece: Piece) -> Option<Self> {
        if self.queue[0] == piece {
            self.queue.pop_front();
        } else if self.held == Some(piece) {
            self.held = self.queue.pop_front();
        } else if self.held.is_none() && self.queue.get(1) == Some(&piece) {
            self.held = self.queue.pop_front();
            self.queue.pop_front();
        }
        self.or_next()
    }
}

/// The held piece and the queue on a page: those of its quiz, or else the pieces that the pages from it on place.
pub fn pieces(pages: &[Page], index: usize) -> (Option<Piece>, Vec<Piece>) {
    let locked = |page: &Page| page.piece.filter(|_| page.locks).map(|placement| placement.piece);
    let quiz = pages[..=index].iter().rposition(|page| page.comment.is_some()).and_then(|first| {
        let quiz = Quiz::parse(pages[first].comment.as_ref()?)?.or_next()?;
        pages[first..index].iter().filter_map(locked).try_fold(quiz, Quiz::play)
    });
    if let Some(Quiz { held, queue, .. }) = quiz {
        return (held, queue.into());
    }
    let mut queue: Vec<_> = pages[index..].iter().filter_map(locked).collect();
    // A piece that does not lock is usually on its way to where a later page locks it.
    if let Some(shown) = pages[index].piece.filter(|shown| queue.first() != Some(&shown.piece)) {
        queue.insert(0, shown.piece);
    }
    (None, queue)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::queue::letters;
    use crate::{Board, Piece, Rules};

    /// What each page holds and queues, in a fumen that starts with `comment` and locks the pieces in turn.
    fn hands(comment: &str, locked: &str) -> Vec<String> {
        let page = |(number, letter): (usize, char)| Page {
            field: Default::default(),
            piece: Piece::try_from(letter)
                .ok()
                .and_then(|piece| Rules::default().placements(&Board::default(), piece).next()),
            locks: true,
            comment: (number == 0).then(|| comment.to_owned()),
        };
        let pages: Vec<_> = locked.chars().enumerate().map(page).collect();
        let hand = |(held, queue): (Option<Piece>, Vec<_>)| {
            format!("[{}]{}", letters(held.as_slice()), letters(&queue))
        };
        (0..pages.len()).map(|index| hand(pieces(&pages, index))).collect()
    }

    #[test]
    fn a_quiz_follows_plays_swaps_and_the_first_hold() {
        assert_eq!(hands("#Q=[](T)IOSZ", "IT-SZO"), ["[]TIOSZ", "[T]OSZ", "[O]SZ", "[O]SZ", "[O]Z", "[]O"]);
    }

    #[test]
    fn a_chained_quiz_begins_when_the_last_runs_out_and_then_the_pages_take_over() {
        assert_eq!(hands("#Q=[J](T);#Q=[S](Z)L", "TJSLZI"), ["[J]T", "[]J", "[S]ZL", "[Z]L", "[]Z", "[]I"]);
    }

    #[test]
    fn a_remark_adds_no_piece_and_a_stray_piece_takes_none() {
        assert_eq!(hands("#Q=[](t)i this is it", "OT"), ["[]TI", "[]TI"]);
    }
}
