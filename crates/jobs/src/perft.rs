//! Counts the leaves of the move tree, to check and time the guideline move generator.
//!
//! Pieces spawn in row 19 only, nothing locks out, and there is no hold. Every board is generated, with no
//! table of repeats.

use std::path::{Path, PathBuf};

use quadrop_base::Instant;
use quadrop_base::error::{Place, Result, Setting, ensure};
use quadrop_base::options;
use quadrop_base::text::{Notes, joined};
use quadrop_game::notation::positions::Positions;
use quadrop_game::notation::queue;
use quadrop_game::tree::{children, leaves, moves};
use quadrop_game::{Board, Columns, Piece, Placement, Rules};
use quadrop_run::settings::MachineSettings;
use quadrop_run::{Control, parallel};
use quadrop_simd::Backend;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::bench::Cost;

/// Each piece multiplies the time by up to forty, and eight take minutes.
const MAX_PIECES: usize = 8;

options! {
    /// Counts the ways to place up to 8 pieces under guideline or tetrio rules, to check a move generator against.
    /// There is no hold and no lock-out, and placements on the same cells count once.
    ///
    /// ```
    /// use quadrop::Piece;
    /// use quadrop::check::Perft;
    ///
    /// let count = Perft::new(&[Piece::O, Piece::I]).start_on("##....####".parse()?).divide(true).run()?;
    /// assert_eq!(count.divide.unwrap().iter().map(|(_, nodes)| nodes).sum::<u64>(), count.nodes);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Perft {
        /// Start on this board, in any layout that `analyze` reads; - is standard input [default: an empty board]
        board: Option<PathBuf>,
        /// guideline, or tetrio, which is counted as it is played and far more slowly [default: guideline]
        rules: Option<String>,
        /// Give the count under each placement of the first piece
        divide: bool,
        ..machine: MachineSettings,
        ; queue: Vec<Piece>,
        start: Board,
    }
}

/// What a [`Perft`] counted. It serialises to the JSON of `quadrop perft`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PerftReport {
    /// The pieces.
    pub queue: Vec<Piece>,
    /// The ways to place them all.
    pub nodes: u64,
    /// Those that start with each placement of the first piece, if they were asked for.
    pub divide: Option<Vec<(Placement, u64)>>,
    /// What the count took.
    pub cost: Cost,
}

impl Serialize for PerftReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { queue, nodes, divide, cost } = self;
        let branch =
            |(placement, nodes): &(Placement, u64)| json!({"cells": placement.cells(), "nodes": nodes});
        let divide = divide.as_ref().map(|all| json!({"divide": Vec::from_iter(all.iter().map(branch))}));
        let speed = json!({"nodes_per_second": *nodes as f64 / cost.seconds});
        joined([json!({"queue": queue::letters(queue), "nodes": nodes}), json!(cost), speed, json!(divide)])
            .serialize(serializer)
    }
}

/// A [`Perft`] on an empty board. `None` if a stop was requested.
///
/// ```
/// use quadrop::{Backend, Control, Piece, perft};
///
/// assert_eq!(perft(&[Piece::I, Piece::O], Backend::default(), &Control::new())?, Some(153));
/// # Ok::<(), quadrop::Error>(())
/// ```
pub fn perft(queue: &[Piece], backend: Backend, control: &Control) -> Result<Option<u64>> {
    Ok(Perft::new(queue).backend(backend).run_with(control)?.map(|count| count.nodes))
}

impl Perft {
    /// These pieces, on an empty board.
    pub fn new(queue: &[Piece]) -> Self {
        Self::default().queue(queue)
    }

    /// The pieces to place.
    #[must_use]
    pub fn queue(self, queue: &[Piece]) -> Self {
        Self { queue: queue.to_vec(), ..self }
    }

    /// Starts on this board, and not on a file's.
    #[must_use]
    pub fn start_on(self, start: Board) -> Self {
        Self { start, board: None, ..self }
    }

    /// The instruction set. It never changes a count.
    #[must_use]
    pub fn backend(mut self, backend: Backend) -> Self {
        self.machine.backend = Some(backend);
        self
    }

    /// Counts on every core.
    pub fn run(&self) -> Result<PerftReport> {
        Ok(self.run_with(&Control::new())?.expect("nothing can stop it"))
    }

    /// `None` if a stop was requested.
    pub fn run_with(&self, control: &Control) -> Result<Option<PerftReport>> {
        control.refuse_cluster()?;
        let (queue, backend) = (self.queue.clone(), self.machine.backend.unwrap_or_default());
        ensure!(
            (1..=MAX_PIECES).contains(&queue.len()),
            "perft takes from 1 to {MAX_PIECES} pieces, not {}",
            queue.len()
        );
        let start =
            self.board.as_ref().map_or_else(|| checked(self.start), |path| self.read(path, control))?;
        let rules = Rules::named(self.rules.as_deref().unwrap_or(Rules::GUIDELINE.name()), None)?;
        rules.require_guideline("perft")?;
        let branch = |placement| {
            let mut board = start;
            board.place(placement);
            let nodes = match rules == Rules::GUIDELINE {
                true => count(board, &queue[1..], backend, control),
                false => count_as_played(rules, board, &queue[1..], control),
            };
            (placement, nodes)
        };
        let firsts: Vec<_> = match rules == Rules::GUIDELINE {
            true => moves(&start, queue[0]).collect(),
            false => rules.placements_on(start, queue[0]).collect(),
        };
        let divide = || parallel::map(firsts, branch);
        // The clock includes the start of the threads, as it does in the builds that `bench` compares this with.
        let clock = Instant::now();
        let (branches, cost) = self.machine.control(control).install(|| Ok(Cost::of(divide)))?;
        let cost = Cost { seconds: clock.elapsed().as_secs_f64(), ..cost };
        let nodes = branches.iter().map(|branch| branch.1).sum();
        let report = PerftReport { queue, nodes, divide: self.divide.then_some(branches), cost };
        Ok((!control.is_stopped()).then_some(report))
    }

    fn read(&self, path: &Path, control: &Control) -> Result<Columns> {
        let (name, items) = crate::open_or_stdin(path)?;
        let positions = Positions::new(items, None, Notes::about(name, |note| control.warn(note)));
        let read = || {
            let positions = positions.take(2).collect::<Result<Vec<_>>>()?;
            ensure!(positions.len() == 1, "{} takes a file with exactly one board", Setting("board"));
            let is_unused = !self.queue.starts_with(&positions[0].queue) || positions[0].held.is_some();
            if is_unused {
                control.warn(format_args!("{}: only its board is used, and not its pieces", name.display()));
            }
            checked(positions[0].board)
        };
        read().in_file(name)
    }
}

fn checked(board: Board) -> Result<Columns> {
    let (rows, most) = (board.rows().len(), Rules::GUIDELINE.lock_rows());
    ensure!(rows <= most, "the stack is {rows} rows high, and the limit is {most}");
    Ok(Columns::of(&board))
}

/// The leaves under a board. The first two pieces share the work among the threads.
fn count(board: Columns, queue: &[Piece], backend: Backend, control: &Control) -> u64 {
    let Some((&last, inner)) = queue.split_last() else { return 1 };
    let (first, middle) = inner.split_at(inner.len().min(2));
    let expand =
        |boards: Vec<Columns>, &piece| boards.into_iter().flat_map(|board| children(board, piece)).collect();
    let count = |board| if control.is_stopped() { 0 } else { leaves(board, middle, last, backend) };
    parallel::map(first.iter().fold(vec![board], expand), count).iter().sum()
}

/// The same by the move generator of play, with its spawn and its half turns.
fn count_as_played(rules: Rules, board: Columns, queue: &[Piece], control: &Control) -> u64 {
    let Some((&piece, rest)) = queue.split_first() else { return 1 };
    let under = |placement| {
        let mut child = board;
        child.place(placement);
        count_as_played(rules, child, rest, control)
    };
    if control.is_stopped() { 0 } else { rules.placements_on(board, piece).map(under).sum() }
}

#[cfg(test)]
mod tests {
    use quadrop_base::{Random, Seed};
    use quadrop_reference::{Grid, moves_with_hold};

    use super::*;
    use crate::check::{Plain, generate, signed_cells};

    fn naive(rules: Rules, grid: &Grid, queue: &[Piece]) -> Vec<([[i32; 2]; 4], u64)> {
        let nodes = |grid| {
            if queue.len() == 1 { 1 } else { naive(rules, &grid, &queue[1..]).iter().map(|one| one.1).sum() }
        };
        let moves = moves_with_hold(rules.plain(), grid, queue[0].plain(), None);
        moves.into_iter().map(|step| (step.cells, nodes(step.after))).collect()
    }

    #[test]
    fn every_first_move_has_the_reference_simulators_count_on_any_low_board() {
        for number in 0..60 {
            let random = &mut Random::new(Seed::for_tests(), number);
            // The stack stays under the spawn, where perft's rules and the game's are the same.
            let (depth, height) = [(1, 18), (2, 15), (2, 15), (3, 11)][number as usize % 4];
            let board = generate::board(random, height);
            let queue: Vec<_> = (0..depth).map(|_| Piece::ALL[random.below(7)]).collect();
            let rules = [Rules::GUIDELINE, Rules::GUIDELINE, Rules::TETRIO][number as usize % 3];
            let mut right = naive(rules, &Grid::from_masks(board.rows(), 40), &queue);
            right.sort_unstable();
            for backend in Backend::available() {
                let report = Perft::new(&queue)
                    .rules(rules.name())
                    .start_on(board)
                    .backend(backend)
                    .divide(true)
                    .run()
                    .unwrap();
                let branch = |(placement, nodes)| {
                    let mut cells = signed_cells(placement);
                    cells.sort_unstable();
                    (cells, nodes)
                };
                let mut branches: Vec<_> = report.divide.into_iter().flatten().map(branch).collect();
                branches.sort_unstable();
                assert_eq!(branches, right, "{queue:?} on {backend}\n{board}");
            }
        }
    }
}
