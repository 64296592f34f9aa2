//! What a search for perfect clears found, with the keys of its moves.

use quadrop_base::text::joined;
use quadrop_game::notation::pattern::Queue;
use quadrop_game::{Board, Key, Piece, Placement, Rules, WIDTH};
use quadrop_perfect::{Answer, Found, GaveUp, Limits, Setup, Solver, Tiles};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::bench::Cost;

/// What a [`PerfectClear`](super::PerfectClear) found. It serialises to the JSON of `quadrop perfect`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PerfectReport {
    /// The rules.
    pub rules: Rules,
    /// The board.
    pub board: Board,
    /// The held piece.
    pub held: Option<Piece>,
    /// The letters of the queue, if there is only one.
    pub queue: Option<String>,
    /// The numbers of lines that the cells and the pieces allow, from the fewest.
    pub heights: Vec<usize>,
    /// Why they allow none.
    pub reason: Option<String>,
    /// The queues that have a perfect clear.
    pub solved: u64,
    /// The distinct queues of the pattern.
    pub total: u64,
    /// The first 100 of the others, in the order IOTSZJL.
    pub failures: Vec<String>,
    /// A solution, if there is only one queue.
    pub solution: Option<Solution>,
    /// All solutions, if they were asked for. Those that cover most come first.
    pub solutions: Option<Vec<Solution>>,
    /// The play of one who sees only some pieces, if that was asked for.
    pub best_play: Option<BestPlay>,
    /// What the search took.
    pub cost: Cost,
}

/// A way to fill the board with pieces, in one of the orders that can be played.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// How many queues can play it, in any order.
    pub covers: u64,
    /// The letters of one that plays it in this order, with these keys.
    pub queue: String,
    /// The lines that it clears.
    pub lines: usize,
    /// The moves.
    #[serde(rename = "solution")]
    pub steps: Vec<Step>,
    /// The board and the moves, with a page for each.
    pub fumen: String,
    #[serde(skip)]
    tiles: Tiles,
}

/// A move, on the board as it then stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// Where the piece locks.
    pub placement: Placement,
    /// The lines that it clears.
    pub cleared: u32,
    /// The key presses, with any hold.
    pub keys: Vec<Key>,
}

/// The best play of one who sees only the first pieces, and one more after each move.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BestPlay {
    /// The pieces of the queue that are seen at first.
    pub seen: usize,
    /// The lines that it plays for, if any can be cleared.
    pub lines: Option<usize>,
    /// The queues with which it clears the board.
    pub solved: u64,
    /// Every first move, from the best, if all queues start alike. Otherwise the best one for each of the first 5,040
    /// starts that have a chance.
    pub moves: Vec<FirstMove>,
}

/// A first move, and where it leads.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FirstMove {
    /// The letters of the pieces in sight.
    pub seen: String,
    /// The move.
    #[serde(flatten)]
    pub step: Step,
    /// The chance of a perfect clear after it, under best play.
    pub chance: f64,
}

/// Plays moves that the solver has found.
fn steps(rules: Rules, setup: &Setup, queue: Queue, moves: &[Placement]) -> Vec<Step> {
    let (mut board, mut held, mut queue) = (setup.board, setup.held, queue.pieces());
    let step = |&placement: &Placement| {
        let mut keys = rules.keys(&board, placement).expect("the solver's moves are legal");
        let current = queue.next();
        if current != Some(placement.piece) {
            keys.insert(0, Key::Hold);
            if std::mem::replace(&mut held, current).is_none() {
                queue.next();
            }
        }
        Step { placement, cleared: board.place(placement), keys }
    };
    moves.iter().map(step).collect()
}

impl Solution {
    /// The perfect clear that one queue has, of these lines or else of the fewest.
    pub(crate) fn find(
        (solver, rules): (&mut Solver, Rules),
        (board, held): (&Board, Option<Piece>),
        queue: &[Piece],
        lines: Option<usize>,
        limits: &Limits,
    ) -> Result<Option<Self>, GaveUp> {
        let moves = match solver.solve(board, queue, held, lines, limits) {
            Answer::Solved(moves) => moves,
            Answer::Impossible => return Ok(None),
            Answer::GaveUp => return Err(GaveUp),
        };
        let setup =
            Setup { board: *board, held, lines: (board.cell_count() as usize + 4 * moves.len()) / WIDTH };
        let (tiles, queue) = (Tiles::of(&setup, &moves), Queue::of(queue.iter().copied()));
        Ok(Some(Self::new(rules, &setup, tiles, Found { moves, queue, covers: 1 })))
    }

    /// The same for a look beside other work, which takes a few milliseconds at most.
    pub(crate) fn glance(
        rules: Rules,
        start: (&Board, Option<Piece>),
        queue: &[Piece],
    ) -> Result<Option<Self>, GaveUp> {
        let limits = Limits { nodes: 200_000, ..Limits::default() };
        if rules.steers() {
            Self::find((&mut Solver::new(rules), rules), start, queue, None, &limits)
        } else {
            Err(GaveUp)
        }
    }

    pub(super) fn new(
        rules: Rules,
        setup: &Setup,
        tiles: Tiles,
        Found { moves, queue, covers }: Found,
    ) -> Self {
        let fumen = setup.board.to_fumen(&moves).expect("a fumen has more rows than a perfect clear");
        Self {
            covers,
            queue: queue.to_string(),
            lines: setup.lines,
            steps: steps(rules, setup, queue, &moves),
            fumen,
            tiles,
        }
    }

    /// Each cell that it fills, as `[x, y]` on the first board, with its piece. Cleared rows may split a piece.
    pub fn cells(&self) -> impl Iterator<Item = ([usize; 2], Piece)> {
        self.tiles.cells()
    }
}

impl FirstMove {
    pub(super) fn new(rules: Rules, setup: &Setup, seen: Queue, placement: Placement, chance: f64) -> Self {
        Self { seen: seen.to_string(), step: steps(rules, setup, seen, &[placement]).remove(0), chance }
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { placement, cleared, keys } = self;
        json!({"piece": placement.piece, "cells": placement.cells(), "cleared": cleared, "keys": keys})
            .serialize(serializer)
    }
}

impl Serialize for PerfectReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        /// The solutions may be many, so they go straight to text.
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            rest: Value,
            #[serde(skip_serializing_if = "Option::is_none")]
            solutions: &'a Option<Vec<Solution>>,
        }

        let Self { rules, board, held, heights, reason, solved, total, failures, solutions, .. } = self;
        let question = json!({"rules": rules.name(), "has_hold": rules.has_hold(), "has_tucks": rules.has_tucks(),
            "board": board, "held": held, "heights": heights});
        let counts = json!({"solved": solved, "total": total, "failures": failures, "reason": reason});
        let single = self.queue.as_ref().map(|queue| {
            let own = self.solution.as_ref();
            let (lines, steps, fumen) =
                (own.map(|own| own.lines), own.map(|own| &own.steps), own.map(|own| &own.fumen));
            json!({"queue": queue, "lines": lines, "solution": steps, "fumen": fumen})
        });
        let seen = self.best_play.as_ref().map(|BestPlay { seen, lines, solved, moves }| {
            json!({"seen": seen, "lines": lines, "chance": *solved as f64 / *total as f64, "moves": moves})
        });
        Whole { rest: joined([question, counts, json!(single), json!(seen), json!(self.cost)]), solutions }
            .serialize(serializer)
    }
}
