//! A user's engine, run as a program, against this one.

mod answer;
mod conventions;
mod question;
mod shrink;

use std::ops::Range;
use std::time::Duration;

use quadrop_base::Seed;
use quadrop_base::error::{Error, Result, Setting, ensure, quote};
use quadrop_game::{Key, Rules};
use quadrop_run::{Control, Program};
use serde::Serialize;
use serde_json::Value;

use self::answer::{Answer, Claim, Mismatch};
use self::question::Question;
use super::{Check, CheckReport, Difference, TOLERANCE, ignore};

/// How many more positions a convention is tried on.
const WITNESSES: u64 = 12;
/// How long to wait for a line that the engine should not have written.
const SURPLUS: Duration = Duration::from_millis(150);

/// Starts a user's engine, asks it for the moves of nasty positions, and shrinks the first one that it gets wrong.
/// docs/checking.md gives the lines that it reads and writes.
///
/// ```
/// use quadrop::EngineCheck;
///
/// # std::env::set_current_dir("../..").unwrap();
/// # if cfg!(unix) {
/// let report = EngineCheck::new("python3 examples/engine.py").positions(5).run()?;
/// assert!(report.first.is_none() && report.compared.contains("holes"));
/// # }
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct EngineCheck {
    pub(in crate::check) options: Check,
    pub(in crate::check) rules: Option<Rules>,
}

/// The smallest position that an [`EngineCheck`] found its engine to get wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Counterexample {
    /// The line that was sent.
    pub position: Value,
    /// The right answer for the move that differs, as an engine writes a move. `None` if there is no such move.
    pub our_move: Option<Value>,
    /// The engine's, unless it lacks the move.
    pub their_move: Option<Value>,
    /// The fewest keys that make our move.
    pub keys: Option<Vec<Key>>,
    /// A convention of other programs that gives exactly the engine's answer.
    pub convention: Option<String>,
    /// The filled cells of the position before it was shrunk.
    pub shrunk_from: u32,
    /// Whether the engine gets it right when asked nothing before it. It is then not shrunk.
    pub needs_earlier_positions: bool,
}

/// A wrong answer.
#[derive(Clone)]
struct Fault {
    question: Question,
    answer: Answer,
    mismatch: Mismatch,
}

/// The running engine.
struct Session<'a> {
    check: &'a EngineCheck,
    program: Program,
    control: &'a Control<'a>,
}

impl EngineCheck {
    /// A thousand positions under classic rules, of every height. The command is split into words as a shell would
    /// split it, and run without one.
    pub fn new(command: impl Into<String>) -> Self {
        Self { options: Check::default().engine(command), rules: None }
    }

    /// Asks under these rules, at their height alone. No position has a held piece.
    #[must_use]
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules: Some(rules), ..self }
    }

    setters!(seed: Seed, positions: u64, position: u64, tolerance: f64, timeout: f64, streaks: bool);

    /// Checks up to the first difference. An engine that crashes, hangs or writes nonsense is an error, and is ended.
    pub fn run(&self) -> Result<CheckReport> {
        self.run_with(&Control::new())
    }

    /// A stop during the shrinking keeps the smallest position so far. Names that are not compared give a warning.
    pub fn run_with(&self, control: &Control) -> Result<CheckReport> {
        self.options.validate(control)?;
        let has_attack = self.rules.is_some_and(Rules::steers);
        ensure!(
            has_attack || !self.options.streaks,
            "{} is for guideline rules or tetrio rules",
            Setting("streaks")
        );
        let report = self.check(self.options.numbers(1000), control)?;
        if report.compared.contains("attack") && !self.options.streaks {
            control.warn(format_args!(
                "`attack` was compared with no combo or back-to-back; {} sends those too",
                Setting("streaks")
            ));
        }
        if !report.ignored.is_empty() {
            let names: Vec<_> = report.ignored.iter().map(|name| quote(name)).collect();
            control.warn(format_args!(
                "your engine's {} mean nothing here, and were not compared; docs/models.md lists the features",
                names.join(", ")
            ));
        }
        Ok(report)
    }

    fn question(&self, number: u64) -> Question {
        let seed = self.options.settings.game.seed.unwrap_or_default();
        let question = Question::generate(self.rules, seed, number);
        Question { streak: question.streak.filter(|_| self.options.streaks), ..question }
    }

    fn margin(&self) -> f64 {
        self.options.tolerance.unwrap_or(TOLERANCE)
    }

    fn start<'a>(&'a self, control: &'a Control) -> Result<Session<'a>> {
        Ok(Session {
            check: self,
            program: Program::start(self.options.engine.as_deref().unwrap_or_default())?,
            control,
        })
    }

    fn check(&self, numbers: Range<u64>, control: &Control) -> Result<CheckReport> {
        let (mut session, mut report, mut has_repeated) =
            (self.start(control)?, CheckReport::default(), false);
        for number in numbers.clone() {
            let question = self.question(number);
            let Some(answer) = session.ask(&question, &format!("position {number}"))? else { break };
            let right = answer.model_answer(&question);
            report.placements += right.len() as u64;
            report.compared.extend(answer.fields());
            ignore(&mut report.ignored, &answer.ignored);
            if answer.repeats_a_move() && !std::mem::replace(&mut has_repeated, true) {
                control.warn("your engine lists some moves twice; those with the same cells count as one");
            }
            if let Some(mismatch) = answer.mismatch(&right, self.margin()) {
                session.refuse_surplus(&question, number)?;
                report.add(number, Err(self.study(Fault { question, answer, mismatch }, number, control)?));
                break;
            }
            report.add(number, Ok(()));
            control.progress(report.positions as f64 / (numbers.end - numbers.start) as f64, "");
        }
        Ok(report)
    }

    /// Shrinks and explains a fault, with the engine started afresh, as it is by the command that repeats it.
    fn study(&self, first: Fault, number: u64, control: &Control) -> Result<Box<Difference>> {
        let (mut smallest, mut witnesses, mut needs_earlier_positions) = (first.clone(), Vec::new(), false);
        let mut session = self.start(control)?;
        let mut inquire = || {
            needs_earlier_positions =
                session.fault(first.question.clone())?.is_none() && !control.is_stopped();
            if needs_earlier_positions {
                return Ok(());
            }
            shrink::shrink(&mut smallest, &mut session)?;
            for question in (1..=WITNESSES).map(|later| self.question(number.wrapping_add(later))) {
                witnesses
                    .extend(session.ask(&question, "a later position")?.map(|answer| (question, answer)));
            }
            Ok(())
        };
        // The difference is still worth reporting.
        inquire().unwrap_or_else(|error: Error| {
            control.warn(format_args!("while the difference was studied, {error}"))
        });

        let shrunk_from = first.question.cell_count();
        let Fault { question, mismatch: Mismatch { what, ours, theirs }, .. } = smallest.clone();
        let wrong = [smallest, first].map(|fault| (fault.question, fault.answer));
        let [our_move, their_move] = [&ours, &theirs].map(|claim| claim.as_ref().map(Claim::to_json));
        let keys = ours.as_ref().and_then(|claim| question.keys(claim.cells));
        let [ours, theirs] = [ours, theirs].map(|claim| claim?.after);
        let counterexample = Counterexample {
            position: question.to_json(),
            our_move,
            their_move,
            keys,
            convention: conventions::explain(&wrong, &witnesses, self.margin()),
            shrunk_from,
            needs_earlier_positions,
        };
        let what = format!("with {} under {}, {what}", question.piece, question.rules);
        Ok(Box::new(Difference {
            place: 0,
            what,
            before: question.board,
            ours,
            theirs,
            counterexample: Some(counterexample),
        }))
    }
}

fn failed(question: &Question, place: &str, cause: &Error) -> Error {
    Error::Invalid(format!("your engine failed at {place}, {}: {cause}", question.to_json()))
}

impl Session<'_> {
    /// `None` after a stop.
    fn ask(&mut self, question: &Question, place: &str) -> Result<Option<Answer>> {
        self.program.send(question.to_json());
        let patience =
            Duration::try_from_secs_f64(self.check.options.timeout.unwrap_or(10.0)).unwrap_or(Duration::MAX);
        let line = self.program.receive(patience, &self.control.stop);
        let read = |line: String| {
            Answer::parse(&line, question.rules).map_err(|cause| {
                self.program.blame(format_args!("it answered {}, and {cause}", quote(&line)))
            })
        };
        line.and_then(|line| line.map(read).transpose()).map_err(|cause| failed(question, place, &cause))
    }

    /// `None` if the answer is right, or after a stop.
    fn fault(&mut self, question: Question) -> Result<Option<Fault>> {
        let Some(answer) = self.ask(&question, "this position")? else { return Ok(None) };
        let mismatch = answer.mismatch(&answer.model_answer(&question), self.check.margin());
        Ok(mismatch.map(|mismatch| Fault { question, answer, mismatch }))
    }

    /// Ends the engine. If it has more to say, its answers are out of step, and a difference in them means nothing.
    fn refuse_surplus(mut self, question: &Question, number: u64) -> Result<()> {
        let Ok(Some(_)) = self.program.receive(SURPLUS, &self.control.stop) else { return Ok(()) };
        let cause = self.program.blame("it has written more lines than it was sent positions");
        Err(failed(question, &format!("position {number}"), &cause))
    }
}
