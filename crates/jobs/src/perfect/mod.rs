//! Perfect clears for a queue or a pattern: the options, and the question that they make of a position.

mod report;
mod search;

use std::path::Path;

use quadrop_base::error::{Place, Result, Setting, check_range, ensure};
use quadrop_base::text::{self, Items, Notes, grouped};
use quadrop_base::{files, options};
use quadrop_game::notation::pattern::{self, Queue};
use quadrop_game::notation::positions::{Position, Positions};
use quadrop_game::notation::queue;
use quadrop_game::{Board, Piece, Rules};
use quadrop_perfect::MAX_LINES;
use quadrop_run::Control;
use quadrop_run::settings::{MachineSettings, exclusive};

pub use self::report::{BestPlay, FirstMove, PerfectReport, Solution, Step};
use self::search::Search;

/// The most set-ups in one text, which are held together.
const MAX_SETUPS: usize = 100_000;
const PATTERN_LIMIT_MB: u64 = 64;

options! {
    /// Solves each queue of a pattern, on every core. docs/perfect.md has the definitions and the limits.
    ///
    /// ```
    /// use quadrop::{PerfectClear, Position};
    ///
    /// let well = Position::new("######....\n".repeat(4).parse()?, Vec::new());
    /// let report = PerfectClear::default().queue("*p4").run(&well)?;
    /// assert_eq!((report.solved, report.total), (396, 840));
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct PerfectClear {
        /// A queue such as TIO, a pattern such as T,[SZ],*p3, or a file of patterns. It overrides a position's own
        queue: Option<String> = "PATTERN",
        /// Clear exactly this many lines, up to 8 [default: a position's own, or else the fewest that each queue can]
        lines: Option<usize>,
        /// The held piece
        hold: Option<Piece> = "PIECE",
        /// Play without hold
        no_hold: bool,
        /// Make no move that ends beneath an overhang
        no_tucks: bool,
        /// guideline or tetrio [default: a position's own, or else guideline]
        rules: Option<String>,
        /// List every distinct solution, with the number of queues that it covers
        all: bool,
        /// Rank the first moves for a player who sees only this many pieces now, and one more after each move
        seen: Option<usize>,
        /// The page of each fumen [default: 1]
        page: Option<usize>,
        ..machine: MachineSettings,
    }
}

/// A position and the options, checked and put together.
struct Question {
    rules: Rules,
    board: Board,
    held: Option<Piece>,
    lines: Option<usize>,
    /// Sorted, and equally long.
    queues: Vec<Queue>,
}

impl PerfectClear {
    /// Reads what [`Position::parse`] does, with the `lines` and the pattern that JSON or solution-finder's field
    /// file may give. No text at all is an empty board.
    pub fn read(&self, text: &str, control: &Control) -> Result<Vec<Position>> {
        self.read_items(Path::new("the board"), Items::of(text.as_bytes()), control)
    }

    /// Errors call the text `name`.
    #[doc(hidden)]
    pub fn read_items(&self, name: &Path, mut items: Items, control: &Control) -> Result<Vec<Position>> {
        let read = || {
            if items.is_empty()? {
                return Ok(vec![Position::default()]);
            }
            let positions = Positions::new(items, self.page, Notes::about(name, |note| control.warn(note)));
            let setups = positions.of_setups().take(MAX_SETUPS + 1).collect::<Result<Vec<_>>>()?;
            ensure!(
                setups.len() <= MAX_SETUPS,
                "this has more than {} positions",
                grouped(MAX_SETUPS as u64)
            );
            ensure!(!setups.is_empty(), "there is no board here");
            Ok(setups)
        };
        read().in_file(name)
    }

    /// Solves a position, on every core.
    pub fn run(&self, position: &Position) -> Result<PerfectReport> {
        Ok(self.run_with(position, &Control::new())?.expect("nothing can stop it"))
    }

    /// `None` if a stop was requested.
    pub fn run_with(&self, position: &Position, control: &Control) -> Result<Option<PerfectReport>> {
        control.refuse_cluster()?;
        exclusive(("all", self.all), ("seen", self.seen.is_some()))?;
        self.seen.map_or(Ok(()), |seen| check_range("seen", seen, 1..=Queue::CAPACITY))?;
        let question = self.question(position, control)?;
        match self
            .machine
            .control(control)
            .install(|| Search::new(&question, control).report(self.all, self.seen))
        {
            Err(error) if control.stop.explains(&error) => Ok(None),
            report => report.map(Some),
        }
    }

    fn question(&self, position: &Position, control: &Control) -> Result<Question> {
        let own = position.rules.filter(|own| own.steers()).unwrap_or(Rules::GUIDELINE);
        let rules = Rules::named(self.rules.as_deref().unwrap_or(own.name()), None)?
            .allowing(own.has_hold() && !self.no_hold, own.has_tucks() && !self.no_tucks);
        rules.require_guideline("a perfect clear")?;
        exclusive(("hold", self.hold.is_some()), ("no_hold", self.no_hold))?;
        self.lines.map_or(Ok(()), |lines| check_range("lines", lines, 1..=MAX_LINES))?;
        let lines = self.lines.or(position.lines);
        let place =
            position.line.map_or("the position".to_owned(), |line| format!("the position on line {line}"));
        if let Some(lines) = lines {
            ensure!(
                (1..=MAX_LINES).contains(&lines),
                "{place} asks for {lines} lines, and a perfect clear has from 1 to {MAX_LINES}"
            );
        }
        let (quiz_held, queues) = match (&self.queue, &position.pattern) {
            (Some(text), _) => given_queues(text, control)?,
            (None, Some(text)) => queues(text, &place, control)?,
            (None, None) => {
                let flag = Setting("queue");
                ensure!(
                    !position.queue.is_empty(),
                    "{place} has no pieces; give {flag} a queue such as TIOL, or a pattern such as *p7"
                );
                queues(&queue::letters(&position.queue), &place, control)?
            }
        };
        let held = self.hold.or(quiz_held).or(position.held);
        if let Some(held) = held.filter(|_| !rules.has_hold()) {
            control.warn(format_args!("skipped the held {held}, since these rules have no hold"));
        }
        Ok(Question { rules, board: position.board, held: held.filter(|_| rules.has_hold()), lines, queues })
    }
}

/// The held piece, which only a fumen quiz's way of writing them gives, and the queues. Errors call the text `name`.
fn queues(text: &str, name: &str, control: &Control) -> Result<(Option<Piece>, Vec<Queue>)> {
    let notes = &mut Notes::new(|note| control.warn(format_args!("{name}, {note}")));
    let mut read = || {
        if pattern::recognises(text) {
            return Ok((None, pattern::read(text, notes)?));
        }
        let (held, pieces) = queue::read_with_hold(text, notes)?;
        Ok((held, pattern::read(&queue::letters(&pieces), notes)?))
    };
    read().at(name)
}

/// What is no pattern may be the name of a file of them.
fn given_queues(text: &str, control: &Control) -> Result<(Option<Piece>, Vec<Queue>)> {
    let (path, flag) = (Path::new(text), Setting("queue").to_string());
    let is_pattern = || pattern::read(text, &mut Notes::unheard()).is_ok();
    let is_file =
        text.contains(['/', '\\']) && !text.contains("//") || text.ends_with(".txt") || path.is_file();
    if is_file && !is_pattern() {
        let text = text::decode(&files::read(path, PATTERN_LIMIT_MB)?).in_file(path)?;
        return queues(&text, &path.display().to_string(), control);
    }
    queues(&text::decode(text.as_bytes()).at(&flag)?, &flag, control)
}
