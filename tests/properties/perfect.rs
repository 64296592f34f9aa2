//! The perfect-clear solver against the naive one, and each of its solutions replayed in the reference simulator.

use std::collections::{BTreeMap, BTreeSet};

use quadrop::perfect::{Answer, Limits, Solution, Solver};
use quadrop::{Control, PerfectClear, Position};
use quadrop_base::text::Notes;
use quadrop_base::{Random, Seed};
use quadrop_game::notation::{pattern, queue};
use quadrop_game::{Board, FULL_ROW, Key, Piece, Placement, Rules};
use quadrop_jobs::check::{Plain, signed_cells};
use quadrop_reference::{self as reference, Clearing, Grid, PerfectSolver, make_move, press_keys};

#[derive(Debug)]
struct Case {
    rules: Rules,
    board: Board,
    lines: usize,
    held: Option<Piece>,
    /// The pieces that each place of the queue may have.
    choices: Vec<Vec<Piece>>,
}

impl Case {
    /// Cuts a few pieces out of full rows, from the top down, and deals about those. So many cases need a tuck, a spin
    /// or a clear on the way, and many fail narrowly.
    fn new(number: u64) -> Self {
        let random = &mut Random::new(Seed::for_tests(), number);
        let rules = [Rules::GUIDELINE, Rules::TETRIO][random.below(2)]
            .allowing(random.below(4) > 0, random.below(8) > 0);
        let (mut rows, mut pieces, count) =
            (vec![FULL_ROW; 2 + random.below(7)], Vec::new(), 2 + random.below(3));
        for _ in 0..1000 {
            let piece = Piece::ALL[random.below(7)];
            let [rotation, x, y] =
                [piece.shapes().len(), 10, rows.len()].map(|bound| random.below(bound) as u8);
            let Some(cells) = Placement::checked(piece, rotation, x, y).map(Placement::cells) else {
                continue;
            };
            let is_filled = |x: usize, y: usize| rows.get(y).is_some_and(|row| row >> x & 1 == 1);
            let is_open =
                |&[x, y]: &[usize; 2]| !is_filled(x, y + 1) && (pieces.is_empty() || y + 1 < rows.len());
            if pieces.len() < count
                && cells.iter().all(|&[x, y]| is_filled(x, y))
                && cells.iter().any(is_open)
            {
                cells.iter().for_each(|&[x, y]| rows[y] ^= 1 << x);
                pieces.insert(0, piece);
            }
        }
        rows.retain(|&row| row != FULL_ROW);
        if random.below(3) == 0 {
            random.shuffle(&mut pieces);
        }
        if random.below(2) == 0 {
            pieces.insert(random.below(pieces.len() + 1), Piece::ALL[random.below(7)]);
        }
        let held = (rules.has_hold() && pieces.len() > 1 && random.below(3) == 0).then(|| pieces.remove(1));
        let choices = |piece| BTreeSet::from([piece, Piece::ALL[random.below(7)]]).into_iter().collect();
        let choices = pieces.into_iter().map(choices).collect();
        Self { rules, board: Board::from_rows(&rows).unwrap(), lines: rows.len(), held, choices }
    }

    fn queues(&self) -> Vec<Vec<Piece>> {
        self.choices.iter().fold(vec![Vec::new()], |starts, choice| {
            starts
                .iter()
                .flat_map(|start| choice.iter().map(|&piece| [&start[..], &[piece]].concat()))
                .collect()
        })
    }

    fn job(&self) -> PerfectClear {
        let pattern: String =
            self.choices.iter().map(|choice| format!("[{}]", queue::letters(choice))).collect();
        let mut job = PerfectClear::default().queue(pattern).lines(self.lines).rules(self.rules.name());
        (job.hold, job.machine.threads) = (self.held, Some(1));
        job.no_hold(!self.rules.has_hold()).no_tucks(!self.rules.has_tucks())
    }

    fn position(&self) -> Position {
        Position::new(self.board, Vec::new())
    }

    /// The lowest ceiling that leaves every move as it is makes the naive search quicker.
    fn naive(&self) -> Clearing {
        let rules = reference::Rules { height: self.lines + 4, ..self.rules.plain() };
        Clearing::new(rules, self.board.rows(), self.held.plain(), self.lines)
    }
}

fn plain(queue: &[Piece]) -> Vec<reference::Piece> {
    queue.iter().map(|piece| piece.plain()).collect()
}

/// Presses a solution's keys in the reference simulator, which must end with an empty board.
fn replay(rules: Rules, board: &Board, mut held: Option<Piece>, solution: &Solution) {
    let (mut grid, mut lines) = (Grid::from_masks(board.rows(), 40), solution.lines as i32);
    let mut queue = Piece::parse_queue(&solution.queue).unwrap().into_iter();
    for step in &solution.steps {
        let (mut piece, mut keys) = (queue.next(), &step.keys[..]);
        if let [Key::Hold, rest @ ..] = keys {
            assert!(rules.has_hold());
            (piece, keys) = (std::mem::replace(&mut held, piece).or_else(|| queue.next()), rest);
        }
        assert_eq!(piece, Some(step.placement.piece()), "{solution:?}");
        let piece = step.placement.piece().plain();
        let cells = press_keys(rules.plain(), &grid, piece, &keys.plain().unwrap()).unwrap();
        assert!(
            cells == signed_cells(step.placement) && cells.iter().all(|&[_, y]| y < lines),
            "{solution:?}"
        );
        let made = make_move(rules.plain(), &grid, piece, cells).unwrap();
        assert_eq!(made.full_rows.len(), step.cleared as usize);
        (grid, lines) = (made.after, lines - step.cleared as i32);
    }
    assert_eq!((grid.masks(), lines), (vec![], 0), "{solution:?}");
}

#[test]
fn every_queue_has_just_the_naive_solvers_solutions() {
    let (mut solved, mut failed, mut tall) = (0, 0, 0);
    for case in (0..150).map(Case::new) {
        let (mut naive, mut solver) = (PerfectSolver::default(), Solver::new(case.rules));
        let (mut covers, mut failures) = (BTreeMap::new(), Vec::new());
        for queue in case.queues() {
            let tilings = naive.solutions(&case.naive(), &plain(&queue), true);
            let keeps_hold =
                !tilings.is_empty() && !naive.solutions(&case.naive(), &plain(&queue), false).is_empty();
            for (empties_hold, is_solved) in [(true, !tilings.is_empty()), (false, keeps_hold)] {
                let limits = Limits { empties_hold, ..Limits::default() };
                let answer = solver.solve(&case.board, &queue, case.held, Some(case.lines), &limits);
                assert_eq!(answer != Answer::Impossible, is_solved, "{queue:?} {empties_hold} {case:?}");
            }
            if tilings.is_empty() {
                failures.push(queue::letters(&queue));
            } else {
                let report = case.job().queue(queue::letters(&queue)).run(&case.position()).unwrap();
                replay(case.rules, &case.board, case.held, &report.solution.unwrap());
                (solved, tall) = (solved + 1, tall + usize::from(case.lines > 4));
            }
            tilings.into_iter().for_each(|tiling| *covers.entry(tiling).or_insert(0) += 1);
        }
        assert_eq!(case.job().run(&case.position()).unwrap().failures, failures, "{case:?}");
        let report = case.job().all(true).run(&case.position()).unwrap();
        assert_eq!(report.failures, failures, "{case:?}");
        let tiling = |solution: &Solution| {
            replay(case.rules, &case.board, case.held, solution);
            let cells = Vec::from_iter(solution.cells());
            let tile = |four: &[([usize; 2], Piece); 4]| {
                (four[0].1.plain(), four.map(|one| one.0.map(|n| n as i32)))
            };
            (cells.as_chunks().0.iter().map(tile).collect(), solution.covers)
        };
        let mut listed = Vec::from_iter(report.solutions.unwrap().iter().map(tiling));
        listed.sort();
        assert_eq!(listed, Vec::from_iter(covers), "{case:?}");
        failed += failures.len();
    }
    assert!(solved > 100 && failed > 100 && tall > 10, "{solved} {failed} {tall}");
}

#[test]
fn every_first_move_has_the_naive_expectimaxs_chance() {
    let mut uncertain = 0;
    for (number, mut case) in (1000..1100).map(|number| (number as usize, Case::new(number))) {
        let (seen, mut naive) = (1 + number % 3, PerfectSolver::default());
        let mut chances = |case: &Case, queues: &[Vec<Piece>]| {
            naive.chances(&case.naive(), &Vec::from_iter(queues.iter().map(|queue| plain(queue))), seen)
        };
        let (queues, play) =
            (case.queues(), case.job().seen(seen).run(&case.position()).unwrap().best_play.unwrap());
        let starts = queues.chunk_by(|a, b| a.iter().take(seen).eq(b.iter().take(seen)));
        let right: usize = starts.map(|start| chances(&case, start).into_values().max().unwrap_or(0)).sum();
        assert_eq!(play.solved, right as u64, "seeing {seen} in {case:?}");

        if let Some(best) = play.moves.first() {
            let start = Piece::parse_queue(&best.seen).unwrap();
            case.choices.iter_mut().zip(start).for_each(|(choice, piece)| *choice = vec![piece]);
        }
        let (queues, play) =
            (case.queues(), case.job().seen(seen).run(&case.position()).unwrap().best_play.unwrap());
        if case.choices.iter().take(seen).all(|choice| choice.len() == 1) {
            let right = chances(&case, &queues)
                .into_iter()
                .map(|(step, count)| (step, count as f64 / queues.len() as f64));
            let ranked = play.moves.iter().map(|first| {
                ((first.step.placement.piece().plain(), signed_cells(first.step.placement)), first.chance)
            });
            assert_eq!(BTreeMap::from_iter(ranked), right.collect(), "seeing {seen} in {case:?}");
            assert!(play.moves.is_sorted_by(|a, b| a.chance >= b.chance));
            uncertain += play.moves.iter().filter(|first| first.chance > 0.0 && first.chance < 1.0).count();
        }
    }
    assert!(uncertain > 10, "{uncertain}");
}

#[test]
fn solution_finders_counts_hold_for_patterns_and_for_each_queue_alone() {
    let text = include_str!("../data/perfect-percent.jsonl");
    let setups = PerfectClear::default().read(text, &Control::new()).unwrap();
    assert_eq!(setups.len(), 17);
    for (setup, line) in setups.iter().zip(text.lines()) {
        let right: serde_json::Value = serde_json::from_str(line).unwrap();
        let report = PerfectClear::default().run(setup).unwrap();
        assert!(right["solved"] == report.solved && right["total"] == report.total, "{line}: {report:?}");
        let mut solver = Solver::new(report.rules);
        let queues = pattern::read(right["queue"].as_str().unwrap(), &mut Notes::unheard()).unwrap();
        let solved = queues.iter().filter(|queue| {
            let answer = solver.solve(
                &setup.board,
                &Vec::from_iter(queue.pieces()),
                None,
                setup.lines,
                &Limits::default(),
            );
            answer != Answer::Impossible
        });
        assert_eq!(right["solved"], solved.count(), "{line}");
    }
}

#[test]
fn long_clears_from_an_empty_board_replay() {
    for number in 0..24 {
        let (rules, lines) = ([Rules::GUIDELINE, Rules::TETRIO][number % 2], [4, 6, 8][number % 3]);
        let dealer = quadrop_game::Dealer::new(&quadrop::Randomizer::Bag, Seed::for_tests(), number as u64);
        let position = Position::new(Board::default(), dealer.take(lines * 10 / 4 + 1).collect());
        let report = PerfectClear::default().rules(rules.name()).lines(lines).run(&position).unwrap();
        replay(rules, &position.board, None, &report.solution.unwrap());
    }
}

#[test]
fn a_pattern_of_long_queues_fails_only_where_no_tiling_exists() {
    // An O fills two cells of a column and two of a row, so fourteen leave an even number in each, as no I or S does.
    let job = PerfectClear::default().queue(format!("{}[OSI]", "O".repeat(14))).lines(6);
    let report = job.run(&Position::default()).unwrap();
    assert_eq!(
        (report.solved, Vec::from_iter(report.failures.iter().map(|queue| &queue[14..]))),
        (1, vec!["I", "S"])
    );
}

#[test]
fn limits_end_a_search_at_the_same_node_whatever_came_before() {
    let (board, queue) = (Board::default(), Piece::parse_queue("SZOSZOSZOTL").unwrap());
    let mut solver = Solver::new(Rules::GUIDELINE);
    let whole = solver.solve(&board, &queue, None, None, &Limits::default());
    let nodes = solver.nodes();
    assert!(whole != Answer::GaveUp && nodes > 10_000, "{nodes}");
    let mut within = |limits| solver.solve(&board, &queue, None, None, &limits);
    assert_eq!(within(Limits { nodes: nodes - 1, ..Limits::default() }), Answer::GaveUp);
    assert_eq!(within(Limits { give_up: &|| true, ..Limits::default() }), Answer::GaveUp);
    assert_eq!(within(Limits { nodes, ..Limits::default() }), whole);
}

#[test]
fn a_board_that_the_count_of_cells_rules_out_allocates_nothing() {
    let boards = [&[1][..], &[3, 3, 3], &[15; 9]].map(|rows| Board::from_rows(rows).unwrap());
    let allocations = allocation_counter::measure(|| {
        for board in &boards {
            let answer =
                Solver::new(Rules::TETRIO).solve(board, &Piece::ALL[..5], None, None, &Limits::default());
            assert_eq!(answer, Answer::Impossible);
        }
    });
    assert_eq!(allocations.count_total, 0);
}
