//! Expectimax by plain recursion.

use super::{Grid, Judge, Move, Piece, Rules, moves_with_hold};

/// How unknown pieces come.
pub enum Deal {
    /// From a bag of seven, which was full before the queue's first piece.
    Bag,
    /// Each is any one of these.
    OneOf(Vec<Piece>),
}

pub struct Search<'a> {
    pub rules: Rules,
    pub judge: Judge<'a>,
    /// The known pieces after the current one, and the unknown ones after those.
    pub preview: usize,
    pub chance: usize,
    /// The boards that are kept at each ply, or `None` for all.
    pub widths: Vec<Option<usize>>,
    pub deal: Deal,
    /// The piece that is held at the start.
    pub held: Option<Piece>,
}

impl Search<'_> {
    /// The value of a first move. `queue` starts with its piece, and holds the whole preview.
    pub fn value(&self, first: &Move, queue: &[Piece]) -> f64 {
        // With no lookahead, the original Java program does not notice that a move loses.
        if self.is_last(0) && self.judge.is_java() {
            return self.judge.value(first);
        }
        self.known(vec![(0.0, self.held, first.clone())], &queue[..=self.preview], 0)
    }

    /// The value of the move that the search plays, given the [`Self::value`] of each of `moves`.
    /// In play, a beam narrows the first ply too.
    pub fn best_value(&self, moves: &[Move], values: &[f64], queue: &[Piece]) -> Option<f64> {
        let best = values.iter().copied().reduce(f64::max)?;
        let paths = in_order(moves.to_vec()).into_iter().map(|step| (0.0, self.held, step)).collect();
        Some(self.widths[0].map_or(best, |_| self.known(paths, &queue[..=self.preview], 0)))
    }

    fn is_last(&self, ply: usize) -> bool {
        ply == self.preview + self.chance
    }

    fn static_value(&self, step: &Move) -> f64 {
        if step.over { self.judge.loss() } else { self.judge.value(step) }
    }

    /// The best value among `paths`, each the gain so far, the held piece, and a move at `ply`.
    fn known(&self, mut paths: Vec<(f64, Option<Piece>, Move)>, queue: &[Piece], ply: usize) -> f64 {
        if self.is_last(ply) {
            return paths
                .iter()
                .map(|(gain, _, step)| gain + self.static_value(step))
                .fold(f64::MIN, f64::max);
        }
        let width = self.widths[ply];
        if width.is_some() {
            paths = best_first(paths, |(gain, _, step)| gain + self.static_value(step));
        }
        let (mut best, mut kept) = (f64::MIN, Vec::<(f64, Option<Piece>, Grid)>::new());
        for (gain, held, step) in paths {
            if Some(kept.len()) == width {
                break;
            } else if step.over {
                best = best.max(gain + self.judge.loss());
                continue;
            }
            let (gain, held) = (gain + self.judge.gain(&step), step.held_after(queue[ply], held));
            // A beam counts distinct boards. An exact search needs no merging, so it is checked without.
            match kept.iter_mut().find(|twin| width.is_some() && twin.1 == held && twin.2 == step.after) {
                Some(twin) => twin.0 = twin.0.max(gain),
                None => kept.push((gain, held, step.after)),
            }
        }
        let Some(&piece) = queue.get(ply + 1) else {
            return kept
                .iter()
                .map(|(gain, held, grid)| gain + self.unknown(grid, *held, queue))
                .fold(best, f64::max);
        };
        let mut longer = Vec::new();
        for (gain, held, grid) in kept {
            let steps = in_order(moves_with_hold(self.rules, &grid, piece, held));
            if steps.is_empty() {
                best = best.max(gain + self.judge.loss());
            }
            longer.extend(steps.into_iter().map(|step| (gain, held, step)));
        }
        best.max(self.known(longer, queue, ply + 1))
    }

    /// The value of a board whose next piece is unknown, after the pieces in `dealt`.
    fn unknown(&self, grid: &Grid, held: Option<Piece>, dealt: &[Piece]) -> f64 {
        let (ply, this_bag) = (dealt.len(), &dealt[dealt.len() / 7 * 7..]);
        let best = |piece| {
            let mut steps = in_order(moves_with_hold(self.rules, grid, piece, held));
            if let Some(width) = self.widths[ply].filter(|_| !self.is_last(ply)) {
                steps = best_first(steps, |step| self.static_value(step));
                steps.truncate(width);
            }
            let value = |step: &Move| match step.over || self.is_last(ply) {
                true => self.static_value(step),
                false => {
                    self.judge.gain(step)
                        + self.unknown(&step.after, step.held_after(piece, held), &[dealt, &[piece]].concat())
                }
            };
            steps.iter().map(value).reduce(f64::max).unwrap_or(self.judge.loss())
        };
        let can_come: Vec<_> = match &self.deal {
            Deal::Bag => Piece::ALL.into_iter().filter(|piece| !this_bag.contains(piece)).collect(),
            Deal::OneOf(pieces) => pieces.clone(),
        };
        self.judge.average(&can_come.into_iter().map(best).collect::<Vec<_>>())
    }
}

/// The order that breaks ties: by rotation, leftmost column, lowest row and piece.
pub(crate) fn in_order(mut moves: Vec<Move>) -> Vec<Move> {
    moves.sort_by_key(|step| {
        (step.rotation, step.cells[0][0], step.cells.map(|[_, y]| y).into_iter().min(), step.piece)
    });
    moves
}

/// Equal items keep their order.
pub(crate) fn best_first<T>(items: Vec<T>, value: impl Fn(&T) -> f64) -> Vec<T> {
    let mut valued: Vec<_> = items.into_iter().map(|item| (value(&item) + 0.0, item)).collect();
    valued.sort_by(|a, b| b.0.total_cmp(&a.0));
    valued.into_iter().map(|(_, item)| item).collect()
}
