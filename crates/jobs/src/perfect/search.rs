//! Shares a question among threads. Every part is solved exactly, so no result depends on who solved it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use quadrop_base::Instant;
use quadrop_base::error::{Result, Setting, ensure};
use quadrop_base::text::grouped;
use quadrop_game::notation::pattern::Queue;
use quadrop_game::{Placement, WIDTH};
use quadrop_perfect::{BLOCK, Found, GaveUp, Limits, MAX_LINES, Setup, Solver, Tiles, heights};
use quadrop_run::{Control, Stop, parallel};

use super::{BestPlay, FirstMove, PerfectReport, Question, Solution};
use crate::bench::Cost;

const MAX_SOLUTIONS: usize = 100_000;
/// The most failures that a report lists.
const FAILURES: usize = 100;
/// The most starts of queues whose best moves a report lists, which is every order of a bag.
const STARTS: usize = 5040;
const REPORT_EVERY: Duration = Duration::from_millis(100);

pub(super) struct Search<'a> {
    question: &'a Question,
    control: &'a Control<'a>,
    /// They keep what they have learnt of the board from one part to the next.
    idle: Mutex<Vec<Solver>>,
    stage: Mutex<Stage>,
}

struct Stage {
    what: String,
    done: usize,
    total: usize,
    reported: Instant,
}

impl<'a> Search<'a> {
    pub(super) fn new(question: &'a Question, control: &'a Control<'a>) -> Self {
        let stage = Stage { what: String::new(), done: 0, total: 1, reported: Instant::now() };
        Self { question, control, idle: Mutex::default(), stage: Mutex::new(stage) }
    }

    pub(super) fn report(&self, lists_all: bool, seen: Option<usize>) -> Result<PerfectReport> {
        let (report, cost) = Cost::of(|| self.answer(lists_all, seen));
        Ok(PerfectReport { cost, ..report? })
    }

    fn answer(&self, lists_all: bool, seen: Option<usize>) -> Result<PerfectReport> {
        let &Question { rules, board, held, lines, ref queues } = self.question;
        let pieces = queues[0].len() + usize::from(held.is_some());
        let heights: Vec<_> = heights(&board, pieces, lines).collect();
        let (mut unsolved, mut solution, mut solutions) = (queues.clone(), None, Vec::new());
        let mut best_play: Option<BestPlay> = None;
        for &lines in &heights {
            let setup = Setup { board, held, lines };
            if let [queue] = unsolved[..]
                && queues.len() == 1
            {
                solution = self.solve(&setup, queue)?;
            }
            if queues.len() > 1 || lists_all && solution.is_some() {
                unsolved = self.cover(&setup, &unsolved, lists_all.then_some(&mut solutions))?;
            } else if solution.is_some() {
                unsolved.clear();
            }
            if let Some(seen) = seen
                && best_play.as_ref().is_none_or(|best| best.solved < queues.len() as u64)
            {
                let own = self.best_play(&setup, seen)?;
                best_play = best_play.filter(|best| best.solved >= own.solved).or(Some(own));
            }
        }
        solutions.sort_by_key(|solution| Reverse(solution.covers));
        Ok(PerfectReport {
            rules,
            board,
            held,
            queue: (queues.len() == 1).then(|| queues[0].to_string()),
            reason: heights.is_empty().then(|| self.reason(pieces)),
            heights,
            solved: (queues.len() - unsolved.len()) as u64,
            total: queues.len() as u64,
            failures: unsolved.iter().take(FAILURES).map(Queue::to_string).collect(),
            solution,
            solutions: lists_all.then_some(solutions),
            best_play: seen.map(|seen| best_play.unwrap_or(BestPlay { seen, ..BestPlay::default() })),
            cost: Cost::default(),
        })
    }

    /// Why no height can be tried with so many pieces.
    fn reason(&self, pieces: usize) -> String {
        let Question { board, lines, .. } = self.question;
        let (rows, cells, most) =
            (board.rows().len(), board.cell_count() as usize, lines.unwrap_or(MAX_LINES));
        let empty = |lines| WIDTH * lines - cells;
        match (heights(board, Queue::CAPACITY, *lines).next(), *lines) {
            _ if rows > most => {
                format!("the stack is {rows} rows high, and the limit is {most}")
            }
            _ if cells % 2 == 1 => {
                format!("the board has {cells} cells, an odd number, and a piece adds 4 and a line takes 10")
            }
            (Some(lines), _) => {
                format!(
                    "a {lines}-line clear needs {} pieces, and the queue and the hold have {pieces}",
                    empty(lines) / 4
                )
            }
            (None, lines) => {
                let lines = lines.unwrap_or(rows);
                format!("a {lines}-line clear has {} cells to fill, which is no multiple of 4", empty(lines))
            }
        }
    }

    fn begin(&self, total: usize, what: String) {
        let mut stage = self.stage.lock().expect("no thread panics");
        *stage = Stage { what, done: 0, total, ..*stage };
    }

    /// Counts some work, reports progress if that is due, and says whether to stop.
    fn advance(&self, more: usize) -> bool {
        let mut stage = self.stage.lock().expect("no thread panics");
        stage.done += more;
        if stage.reported.elapsed() >= REPORT_EVERY {
            stage.reported = Instant::now();
            let [done, total] = [stage.done, stage.total].map(|count| grouped(count as u64));
            self.control.progress(
                stage.done as f64 / stage.total as f64,
                format_args!("{done} of {total} {}", stage.what),
            );
        }
        self.control.is_stopped()
    }

    /// Runs a part of the stage, which counts for `size`.
    fn part<T>(
        &self,
        size: usize,
        work: impl FnOnce(&mut Solver, &Limits) -> Result<T, GaveUp>,
    ) -> Result<T> {
        let idle = || self.idle.lock().expect("no thread panics");
        let mut solver = idle().pop().unwrap_or_else(|| Solver::new(self.question.rules));
        let result = work(&mut solver, &Limits { give_up: &|| self.advance(0), ..Limits::default() });
        idle().push(solver);
        result.ok().filter(|_| !self.advance(size)).ok_or_else(Stop::interruption)
    }

    fn solve(&self, setup: &Setup, queue: Queue) -> Result<Option<Solution>> {
        self.begin(1, format!("queue, in {} lines", setup.lines));
        let pieces: Vec<_> = queue.pieces().collect();
        self.part(1, |solver, limits| {
            Solution::find(
                (solver, self.question.rules),
                (&setup.board, setup.held),
                &pieces,
                Some(setup.lines),
                limits,
            )
        })
    }

    /// Returns the queues that fail, and adds the others' solutions to the list if there is one.
    fn cover(&self, setup: &Setup, queues: &[Queue], list: Option<&mut Vec<Solution>>) -> Result<Vec<Queue>> {
        self.begin(queues.len(), format!("queues, in {} lines", setup.lines));
        let room = list.as_ref().map(|list| MAX_SOLUTIONS - list.len());
        let found = Mutex::new(BTreeMap::<Tiles, Found>::new());
        let failures = parallel::try_map(queues.chunks(BLOCK), |block| {
            let cover = self.part(block.len(), |solver, limits| solver.cover(setup, block, room, limits))?;
            let mut found = found.lock().expect("no thread panics");
            for (tiles, own) in cover.solutions {
                let other = found.remove(&tiles);
                let covers = own.covers + other.as_ref().map_or(0, |other| other.covers);
                found.insert(
                    tiles,
                    Found { covers, ..other.filter(|other| other.queue < own.queue).unwrap_or(own) },
                );
            }
            ensure!(
                found.len() <= room.unwrap_or(0),
                "there are more than {} solutions, which is the limit of {}; fix more of the pieces, or start from a fuller board",
                grouped(MAX_SOLUTIONS as u64),
                Setting("all")
            );
            Ok(cover.failures)
        })?;
        if let Some(list) = list {
            let found = found.into_inner().expect("no thread panics");
            self.begin(found.len(), "solutions have their keys".to_owned());
            let keyed = |(tiles, found)| {
                self.part(1, |_, _| Ok(Solution::new(self.question.rules, setup, tiles, found)))
            };
            list.extend(parallel::try_map(found, keyed)?);
        }
        Ok(failures.concat())
    }

    /// If all queues start alike it ranks every first move. Otherwise it finds the best one for each start.
    fn best_play(&self, setup: &Setup, seen: usize) -> Result<BestPlay> {
        let Question { rules, queues, .. } = self.question;
        let best = |size, queues: &[Queue], only: Option<Placement>| {
            let (solved, best) =
                self.part(size, |solver, limits| solver.best_move(setup, queues, seen, only, limits))?;
            Ok((queues[0].start(seen), only.or(best), solved, queues.len()))
        };
        let listed = |(start, placement, solved, total): (Queue, Option<Placement>, u64, usize)| {
            Some(FirstMove::new(*rules, setup, start, placement?, solved as f64 / total as f64))
        };
        let mut play = BestPlay { seen, lines: Some(setup.lines), ..BestPlay::default() };
        let (start, mut starts) =
            (queues[0].start(seen), queues.chunk_by(|a, b| a.start(seen) == b.start(seen)));
        if queues[queues.len() - 1].start(seen) == start {
            let mut pieces: Vec<_> =
                start.behind(setup.held).pieces().take(1 + usize::from(rules.has_hold())).collect();
            pieces.dedup();
            let moves = pieces.into_iter().flat_map(|piece| rules.placements(&setup.board, piece));
            let moves: Vec<_> =
                moves.filter(|one| one.cells().iter().all(|&[_, y]| y < setup.lines)).collect();
            self.begin(moves.len(), format!("first moves, in {} lines", setup.lines));
            let mut ranked = parallel::try_map(moves, |only| best(1, queues, Some(only)))?;
            ranked.sort_by_key(|&(_, _, solved, _)| Reverse(solved));
            play.solved = ranked.first().map_or(0, |&(_, _, solved, _)| solved);
            play.moves = ranked.into_iter().filter_map(listed).collect();
        } else {
            self.begin(queues.len(), format!("queues with {seen} pieces seen, in {} lines", setup.lines));
            while let batch @ [_, ..] = &Vec::from_iter(starts.by_ref().take(STARTS))[..] {
                let found = parallel::try_map(batch, |queues| best(queues.len(), queues, None))?;
                play.solved += found.iter().map(|&(_, _, solved, _)| solved).sum::<u64>();
                let room = STARTS - play.moves.len();
                play.moves.extend(found.into_iter().filter_map(listed).take(room));
            }
        }
        Ok(play)
    }
}
