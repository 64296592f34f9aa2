//! The files that imitation learns from: recordings, traces and fumens.

use std::path::{Path, PathBuf};

use quadrop_base::error::{Place, Result, ensure, invalid};
use quadrop_base::files;
use quadrop_base::text::{Items, Notes};
use quadrop_formats::recording::Recording;
use quadrop_formats::trace::{self, Entry, Logged};
use quadrop_game::notation::fumen::{self, Page};
use quadrop_game::notation::queue;
use quadrop_game::notation::records::{Record, Records};
use quadrop_game::{Board, Columns, Piece, Placement, Rules};
use quadrop_run::Control;
use serde_json::Value;

use super::dataset::{Dataset, Example, Source, TEST_MOVES};

/// The most recorded moves, which take 44 bytes each in memory.
const MAX_MOVES: u64 = 50_000_000;
const UNKNOWN_FILE: &str = "this is not a recording, a trace or a file of fumens";

/// Reads files that must share their rules. For one that names none, `rules_or` is given the name of the usual
/// ones: guideline for a fumen, and classic for a trace.
/// Returns the moves, and those rules.
pub(crate) fn load(
    paths: &[PathBuf],
    rules_or: impl Fn(&str) -> Result<Rules>,
    control: &Control,
) -> Result<(Dataset, Rules)> {
    let mut moves = Moves { examples: Vec::new(), game_ends: Vec::new(), rules: None, rules_or: &rules_or };
    for path in paths {
        if files::start(path).starts_with(b"quadrop recording\n") {
            moves.recording(path, control)?;
            continue;
        }
        let code = path.to_str().filter(|code| !path.exists() && fumen::recognises(code));
        let items = code.map_or_else(|| Items::open(path), |code| Ok(Items::of(code.as_bytes())))?;
        moves
            .text(Records::new(items, Notes::about(path, |note| control.warn(note))), control)
            .in_file(path)?;
    }
    let Moves { mut examples, game_ends, rules, .. } = moves;
    let count = examples.len();
    let rules =
        rules.filter(|_| count >= 2).ok_or_else(|| invalid!("the recordings hold fewer than two moves"))?;
    // The last tenth of the games, unless they hold most of the moves.
    let mut tail = count - game_ends.iter().nth_back(game_ends.len().div_ceil(10)).unwrap_or(&0);
    if 2 * tail > count {
        control.warn(
            "there are too few games to hold whole ones out, so the last tenth of the moves is held out",
        );
        tail = count.div_ceil(10);
    }
    let held_out = examples.drain(count - tail..).step_by(tail.div_ceil(TEST_MOVES)).collect();
    Ok((Dataset { source: Source::Recorded(examples), held_out }, rules))
}

struct Moves<'a> {
    examples: Vec<Example>,
    /// How many examples there were at the end of each game.
    game_ends: Vec<usize>,
    /// Those of the first move.
    rules: Option<Rules>,
    rules_or: &'a dyn Fn(&str) -> Result<Rules>,
}

/// The game that a trace is in.
#[derive(Default)]
struct Traced {
    rules: Option<Rules>,
    label: Option<Value>,
    board: Board,
}

impl Moves<'_> {
    fn usual_rules(&self, name: &str) -> Result<Rules> {
        self.rules.map_or_else(|| (self.rules_or)(name), Ok)
    }

    /// Refuses `count` more moves if their rules are new or there is no room for them.
    fn admit(&mut self, rules: Rules, count: u64) -> Result<()> {
        let first = *self.rules.get_or_insert(rules);
        ensure!(rules == first, "this was played under {rules}, and the recordings before it under {first}");
        ensure!(
            count <= MAX_MOVES - self.examples.len() as u64,
            "the recordings hold more than the limit of {MAX_MOVES} moves"
        );
        Ok(())
    }

    /// Adds a move if it is legal, and returns the board that it leaves.
    fn push(&mut self, rules: Rules, board: &Board, choice: Placement) -> Result<Board> {
        self.admit(rules, 1)?;
        let (after, _) = rules.apply(board, choice)?;
        self.examples.push(Example { board: Columns::of(board), choice });
        Ok(after)
    }

    /// Returns whether the game had a move.
    fn end_game(&mut self) -> bool {
        let has_moves = self.examples.len() > *self.game_ends.last().unwrap_or(&0);
        self.game_ends.extend(has_moves.then_some(self.examples.len()));
        has_moves
    }

    fn recording(&mut self, path: &Path, control: &Control) -> Result<()> {
        let mut recording = Recording::open(path)?;
        if recording.is_cut {
            control.warn(format_args!("{} is cut off; reading it up to the cut", path.display()));
        }
        for last in recording.games() {
            self.admit(recording.rules, last.reach()).in_file(path)?;
            recording.replay(last.game, |before, choice| {
                self.examples.push(Example { board: Columns::of(&before.board), choice })
            })?;
            self.end_game();
        }
        Ok(())
    }

    fn text(&mut self, mut records: Records, control: &Control) -> Result<()> {
        let (mut traced, mut next) = (Traced::default(), records.read().at(UNKNOWN_FILE)?);
        let mut is_first = true;
        while let Some((line, record)) = next {
            ensure!(!control.is_stopped(), "stopped at line {line}, before training began");
            let notes = &mut records.notes;
            match record {
                Record::Text(_) => return Err(invalid!("{UNKNOWN_FILE}")),
                Record::Fumen(pages) => self.fumen(&pages, line, notes).on_line(line)?,
                Record::Object(object) => {
                    let entry = trace::entry(object).on_line(line);
                    let entry = if is_first { entry.at(UNKNOWN_FILE) } else { entry }?;
                    self.entry(entry, &mut traced).on_line(line)?;
                }
            }
            (next, is_first) = (records.read()?, false);
        }
        self.end_game();
        Ok(())
    }

    fn fumen(&mut self, pages: &[Page], line: usize, notes: &mut Notes) -> Result<()> {
        let (rules, mut has_full_rows) = (self.usual_rules("guideline")?, false);
        self.end_game();
        for (number, page) in (1..).zip(pages).filter(|(_, page)| page.locks) {
            if let (board, Some(choice)) = page.position() {
                self.push(rules, &board, choice).at(format_args!("fumen page {number}"))?;
                has_full_rows |= page.has_full_rows();
            }
        }
        if has_full_rows {
            notes.add(line, "cleared the full rows of a fumen", "");
        }
        if !self.end_game() {
            notes.add(line, "skipped a diagram, a fumen that places no piece", "");
        }
        Ok(())
    }

    fn entry(&mut self, entry: Entry, game: &mut Traced) -> Result<()> {
        let by_box = |[rot, col]: [i32; 2]| Logged { rot: Some(rot), col: Some(col), ..Logged::default() };
        match entry {
            Entry::Step(step) => {
                let before = game
                    .rules
                    .map_or_else(|| self.usual_rules(step.rules.as_deref().unwrap_or("classic")), Ok)?;
                let rules = *game.rules.insert(step.rules_after(before)?);
                if step.starts_a_game(&game.label) {
                    self.end_game();
                    (game.label, game.board) = (step.game.clone(), Board::default());
                }
                game.board = step.board.unwrap_or(game.board);
                if let Some(piece) = step.piece.filter(|_| step.logged.is_move()) {
                    game.board = self.logged(rules, &game.board, piece, &step.logged)?;
                }
            }
            Entry::Position(trace::Position { board, piece, best, .. }) => {
                if let Some(best) =
                    best.ok_or_else(|| invalid!("this lists a piece's moves, and chooses none"))?
                {
                    self.logged(Rules::REFERENCE, &board, piece, &by_box(best))?;
                    self.end_game();
                }
            }
            Entry::Game(whole) => {
                let pieces = if whole.moves.is_empty() {
                    Vec::new()
                } else {
                    queue::parse(&whole.pieces).at("pieces")?
                };
                ensure!(pieces.len() >= whole.moves.len(), "this game has more moves than pieces");
                let mut board = Board::default();
                for (piece, chosen) in pieces.into_iter().zip(whole.moves) {
                    board = self.logged(Rules::REFERENCE, &board, piece, &by_box(chosen))?;
                }
                self.end_game();
            }
        }
        Ok(())
    }

    fn logged(&mut self, rules: Rules, board: &Board, piece: Piece, logged: &Logged) -> Result<Board> {
        rules.check_board(board)?;
        let Some(choice) = rules.placements(board, piece).find(|&placement| logged.names(placement)) else {
            return Err(invalid!("{} is not a legal move under {rules}", logged.name(piece)?));
        };
        let after = self.push(rules, board, choice)?;
        let (theirs, name) = (logged.after.as_deref(), || logged.name(piece));
        ensure!(
            theirs.is_none_or(|theirs| Board::from_rows(theirs).is_ok_and(|theirs| theirs == after)),
            "`after` is not the board that {} leaves; `quadrop check` can show the difference",
            name()?
        );
        Ok(after)
    }
}
