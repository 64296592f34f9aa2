//! The default search, as docs/architecture.md states it: a pattern network, one piece in the preview and one unknown,
//! at the width that the danger calls for.

use quadrop_model::{Model, Network, first_pass};

use super::calm::Calm;
use super::search::{best_first, in_order};
use super::{Grid, Judge, Kind, Measured, Move, Piece, Rules, moves_with_hold};

pub(crate) const PREVIEW_POWER: f64 = 1.6;

/// One width of the search.
struct Rung {
    /// The danger that it is good for, and what each free row above the view adds to that.
    limit: [f64; 2],
    /// The boards that it keeps after the current piece, and after the next.
    boards: [usize; 2],
    /// The slack of the first pass in hundredths, for a known piece and for the unknown one.
    known: Option<i64>,
    unknown: i64,
}

const RUNGS: [Rung; 5] = [
    Rung { limit: [1.8, 4.0], boards: [2, 1], known: Some(0), unknown: 0 },
    Rung { limit: [3.0, 8.0], boards: [4, 2], known: Some(200), unknown: 0 },
    Rung { limit: [3.8, 20.0], boards: [8, 4], known: Some(500), unknown: 50 },
    Rung { limit: [4.8, 20.0], boards: [12, 10], known: None, unknown: 100 },
    Rung { limit: [f64::INFINITY, 0.0], boards: [24, 20], known: None, unknown: 100 },
];

/// The pieces that can come next, each as often as it is likely.
#[derive(Clone, Debug)]
pub struct Coming {
    pub pieces: Vec<Piece>,
    /// Whether they are what is left of a bag of seven.
    pub is_bag: bool,
}

impl Coming {
    pub fn after(&self, drawn: Piece) -> Self {
        let left: Vec<_> =
            self.pieces.iter().copied().filter(|&piece| !self.is_bag || piece != drawn).collect();
        Self { pieces: if left.is_empty() { Piece::ALL.to_vec() } else { left }, ..*self }
    }

    /// The score of a board, from the best score of each piece.
    fn power_mean(&self, score: impl Fn(Piece) -> f64) -> f64 {
        let risk: f64 = self.pieces.iter().map(|&piece| (-PREVIEW_POWER * score(piece).max(0.0)).exp()).sum();
        -(risk / self.pieces.len() as f64).ln() / PREVIEW_POWER
    }
}

/// A board that the search has reached.
#[derive(Clone)]
struct Path {
    first: Move,
    grid: Grid,
    held: Option<Piece>,
}

/// What the search made of a position.
pub struct Comparison {
    /// The first moves that it chose among in the end, best first, with their scores.
    pub moves: Vec<(Move, f64)>,
    /// The width that it ended on, from 0, or `None` for the calm search.
    pub rung: Option<usize>,
}

pub struct AutoSearch<'a> {
    model: &'a Model,
    rules: Rules,
    root: &'a Grid,
    judge: Judge<'a>,
    coming: Coming,
}

impl<'a> AutoSearch<'a> {
    pub fn new(model: &'a Model, rules: Rules, root: &'a Grid, coming: Coming) -> Self {
        Self {
            model,
            rules,
            root,
            judge: Judge::with_ceiling(model, rules, root, rules.height + if rules.steers() { 2 } else { 0 }),
            coming,
        }
    }

    pub fn compare(&self, queue: [Piece; 2], held: Option<Piece>, caution: u8) -> Comparison {
        let [empty, empty_here] = self.judge.values_of_empty_board();
        let rows = self.rules.height.saturating_sub(self.judge.top_of_view() + usize::from(caution)) as f64;
        let when_empty = if self.rules.steers() { empty - empty_here } else { 0.0 };
        let limit = |[below, per_row]: [f64; 2]| below + per_row * rows + when_empty - f64::from(caution);
        let wide = &|step: &Move| empty - self.judge.value(step);
        let calm = self.model.calm().map(|net| Calm { net, rules: self.rules, wide });
        if let Some(moves) =
            calm.and_then(|calm| calm.compare(self.root, queue, held, &self.coming, limit([0.5, 0.75])))
        {
            return Comparison {
                moves: moves.into_iter().map(|(step, danger)| (step, empty - danger)).collect(),
                rung: None,
            };
        }
        let mut rung = 0;
        loop {
            let (paths, lost, best) = self.known_plies(queue, held, &RUNGS[rung]);
            let needed = RUNGS
                .iter()
                .position(|rung| (empty - best).min(20.0) < limit(rung.limit))
                .unwrap_or(RUNGS.len() - 1);
            if needed > rung {
                rung = needed;
                continue;
            }
            let mut moves = self.unknown_ply(&paths, rung);
            if moves.is_empty() {
                moves.extend(in_order(lost).into_iter().take(1).map(|step| (step, Network::LOSS)));
            }
            return Comparison { moves, rung: Some(rung) };
        }
    }

    /// The paths that are kept, the first moves of some that lost, and the best score of the second ply.
    fn known_plies(
        &self,
        queue: [Piece; 2],
        held: Option<Piece>,
        rung: &Rung,
    ) -> (Vec<Path>, Vec<Move>, f64) {
        let (shortlist, mut lost) = (rung.known.map(|slack| (slack, rung.boards[0])), Vec::new());
        let path = |first: &Move, step: &Move, current, held| Path {
            first: first.clone(),
            grid: step.after.clone(),
            held: step.held_after(current, held),
        };

        let firsts = self.scored(self.root, queue[0], held, shortlist);
        let firsts = firsts
            .iter()
            .map(|(step, score)| (path(step, step, queue[0], held), step.over, *score))
            .collect();
        let mut seconds = Vec::new();
        for parent in keep(firsts, rung.boards[0], &mut lost) {
            let steps = self.scored(&parent.grid, queue[1], parent.held, shortlist);
            if steps.is_empty() {
                lost.push(parent.first.clone());
            }
            seconds.extend(
                steps.iter().map(|(step, score)| {
                    (path(&parent.first, step, queue[1], parent.held), step.over, *score)
                }),
            );
        }
        let best = seconds.iter().map(|second| second.2).fold(f64::MIN, f64::max);
        (keep(seconds, rung.boards[1], &mut lost), lost, best)
    }

    /// Each first move's score, best first. The unknown piece gets the best of the move's boards.
    fn unknown_ply(&self, paths: &[Path], rung: usize) -> Vec<(Move, f64)> {
        let slack = RUNGS[rung].unknown;
        let mut firsts = in_order(paths.iter().map(|path| path.first.clone()).collect());
        firsts.dedup_by(|a, b| is_same(a, b));
        let answer = |first: &Move, piece| {
            let own = paths.iter().filter(|path| is_same(&path.first, first));
            let scored = own.map(|path| (path, self.best(&path.grid, piece, path.held, slack))).collect();
            best_first(scored, |answer| answer.1).remove(0)
        };
        let ranked = |firsts: Vec<Move>, score: &dyn Fn(&Move, Piece) -> f64| {
            let mean = |first: Move| (first.clone(), self.coming.power_mean(|piece| score(&first, piece)));
            best_first(in_order(firsts).into_iter().map(mean).collect(), |scored| scored.1)
        };
        let moves = ranked(firsts, &|first, piece| answer(first, piece).1);
        if rung + 1 < RUNGS.len() {
            return moves;
        }
        let close: Vec<_> =
            moves.iter().take(3).filter(|other| other.1 > moves[0].1 - 0.7).cloned().collect();
        if close.len() < 2 {
            return close;
        }
        let deeper = |first: &Move, piece| self.look_past(answer(first, piece).0, piece, slack);
        ranked(close.into_iter().map(|scored| scored.0).collect(), &deeper)
    }

    /// The score of the five best moves of `piece`, with one more unknown piece in the preview.
    fn look_past(&self, path: &Path, piece: Piece, slack: i64) -> f64 {
        let mut steps = best_first(self.scored(&path.grid, piece, path.held, None), |scored| scored.1);
        steps.retain(|(step, _)| !step.over);
        self.coming.after(piece).power_mean(|last| {
            let best = |(step, _): &(Move, f64)| {
                self.best(&step.after, last, step.held_after(piece, path.held), slack)
            };
            steps.iter().take(5).map(best).fold(f64::MIN, f64::max)
        })
    }

    fn best(&self, grid: &Grid, piece: Piece, held: Option<Piece>, slack: i64) -> f64 {
        self.scored(grid, piece, held, Some((slack, 1)))
            .iter()
            .map(|scored| scored.1)
            .fold(Network::LOSS, f64::max)
    }

    /// The moves that the network scores. A shortlist has those within a slack of the first pass's best, and at least
    /// so many. The first pass weighs the top 12 rows, up to the top of the view, and needs every move to be a drop onto those.
    fn scored(
        &self,
        grid: &Grid,
        piece: Piece,
        held: Option<Piece>,
        shortlist: Option<(i64, usize)>,
    ) -> Vec<(Move, f64)> {
        let mut steps = in_order(moves_with_hold(self.rules, grid, piece, held));
        let hidden = grid.stack_height().saturating_sub(12);
        let is_covered = (0..10).all(|x| (hidden as i32 - 1..24).any(|y| grid.is_filled([x, y])));
        let only_drops =
            self.rules.kind == Kind::Classic || self.rules.kind == Kind::Java && grid.stack_height() < 16;
        let ceiling = self.judge.top_of_view();
        let is_in_view = |step: &Move| step.cells.iter().all(|&[_, y]| y < ceiling as i32);
        let suits =
            only_drops && is_covered && grid.stack_height() <= ceiling && steps.iter().any(is_in_view);
        if let Some((slack, fewest)) = shortlist.filter(|_| suits) {
            steps.retain(is_in_view);
            let rules = Rules { kind: Kind::Classic, height: ceiling - hidden, ..self.rules };
            let upper = Grid { rows: grid.rows[hidden..ceiling].to_vec() };
            let rough = |step: &Move| {
                let measured = Measured::new(step);
                (100.0
                    * first_pass()
                        .terms()
                        .map(|(feature, weight)| weight * measured.feature(feature))
                        .sum::<f64>())
                .round() as i64
            };
            let roughs: Vec<_> =
                in_order(moves_with_hold(rules, &upper, piece, None)).iter().map(rough).collect();
            let ranked = best_first(roughs.clone(), |&rough| rough as f64);
            let least = (ranked[0] - slack).min(ranked[fewest.min(ranked.len()) - 1]);
            steps = steps
                .into_iter()
                .zip(roughs)
                .filter(|(_, rough)| *rough >= least)
                .map(|(step, _)| step)
                .collect();
        }
        steps
            .into_iter()
            .map(|step| (step.clone(), if step.over { Network::LOSS } else { self.judge.value(&step) }))
            .collect()
    }
}

fn is_same(a: &Move, b: &Move) -> bool {
    (a.piece, a.cells) == (b.piece, b.cells)
}

/// Keeps the `count` best boards, and goes on until it has one from a second first move. Of two paths to one board, it
/// keeps the one whose first move is first in order. Each path comes with whether it has lost, and its score.
fn keep(paths: Vec<(Path, bool, f64)>, count: usize, lost: &mut Vec<Move>) -> Vec<Path> {
    let mut kept = Vec::<Path>::new();
    for (path, is_lost, _) in best_first(paths, |path| path.2) {
        if kept.len() >= count {
            if kept.iter().any(|other| !is_same(&other.first, &kept[0].first)) {
                break;
            } else if is_same(&path.first, &kept[0].first) {
                continue;
            }
        }
        match kept.iter_mut().find(|twin| twin.grid == path.grid && twin.held == path.held) {
            _ if is_lost => lost.push(path.first),
            Some(twin) => twin.first = in_order(vec![twin.first.clone(), path.first]).remove(0),
            None => kept.push(path),
        }
    }
    kept
}
