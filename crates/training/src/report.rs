//! What a training run tells its caller.

use std::fmt;
use std::path::PathBuf;

use quadrop_base::error::{Result, invalid};
use quadrop_base::text::{grouped, rounded};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::curve::{Measures, Point};

/// Where a run stood when its model was graded. It displays as one line.
///
/// ```
/// use quadrop::learn::{Genetic, Trainer};
/// use quadrop::{Control, Rules};
///
/// let trainer = Trainer::new(Genetic::new().population(4)).rules(Rules::classic(4)?).steps(2);
/// let mut steps = Vec::new();
/// trainer.run_with_stages(&Control::new(), |stage| steps.push(stage.steps))?;
/// assert_eq!(steps, [1, 2]);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// The steps so far.
    pub steps: u64,
    /// Boards, moves or pieces learned from so far.
    pub samples: u64,
    /// The time so far.
    pub seconds: f64,
    /// The method's own measure of this stage's steps: their loss, return, median pieces or score.
    pub training: f64,
    /// The model's grade, where higher is better: its estimated lines in greedy play, its percentage of agreement
    /// under imitation, or its mean score at 2048.
    pub grade: f64,
    /// The grade's 95% interval, if the grading was long enough to give one.
    pub ci95: Option<[f64; 2]>,
    measures: Measures,
}

impl Stage {
    pub(crate) fn new(Point { steps, samples, seconds, training, grade }: Point, measures: Measures) -> Self {
        Self { steps, samples, seconds, training, grade: grade.score, ci95: grade.ci95(), measures }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [own, graded] = [self.measures.training, self.measures.score].map(|name| name.replace('_', " "));
        let (samples, grade) = (grouped(self.samples), rounded(self.grade));
        let training = match self.measures.training {
            "median_pieces" | "training_score" => rounded(self.training),
            _ => format!("{:.4}", self.training),
        };
        write!(f, "{samples} samples, {own} {training}, {graded} {grade} ")?;
        match self.ci95 {
            Some([low, high]) => write!(f, "({} to {})", rounded(low), rounded(high)),
            None => f.write_str("(rough)"),
        }
    }
}

/// What a run made. It serialises to the JSON of `quadrop train`.
#[derive(Clone)]
#[non_exhaustive]
pub struct Report<M> {
    /// False if the run was stopped.
    pub finished: bool,
    /// Each stage that is over, with any from before a checkpoint.
    pub curve: Vec<Stage>,
    /// The stage whose model was kept: the latest, unless an earlier one was clearly better.
    pub best: Option<Stage>,
    /// The file that holds that model, if one was written.
    pub out: Option<PathBuf>,
    /// The command that repeats the run. That of a finished one gives its steps, and so repeats it exactly.
    pub command: String,
    pub(crate) measures: Measures,
    /// The contents of the model's file. An n-tuple network is far larger once it is read.
    pub(crate) file: Option<Vec<u8>>,
    pub(crate) read: fn(&[u8]) -> Result<M>,
}

impl<M> Report<M> {
    /// The model that was kept, just as its file would load. A run that was stopped in its first stage has none.
    pub fn model(&self) -> Result<M> {
        let file = self.file.as_ref();
        (self.read)(file.ok_or_else(|| invalid!("the run was stopped before its first model was graded"))?)
    }
}

/// A report, and the error of any file that could not be written at the end.
pub type Trained<M> = quadrop_run::Attempt<Report<M>>;

impl<M> Serialize for Report<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (best, last) = (self.best, self.curve.last());
        let fields = json!({
            "out": self.out.as_ref().map(|path| path.display().to_string()),
            "finished": self.finished,
            "steps": last.map_or(0, |stage| stage.steps),
            "samples": last.map_or(0, |stage| stage.samples),
            "seconds": last.map_or(0.0, |stage| stage.seconds),
            self.measures.score: best.map(|stage| stage.grade),
            "ci95": best.and_then(|stage| stage.ci95),
            self.measures.training: best.map(|stage| stage.training),
            "command": self.command,
        });
        fields.serialize(serializer)
    }
}

impl<M> fmt::Debug for Report<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report")
            .field("finished", &self.finished)
            .field("curve", &self.curve)
            .field("best", &self.best)
            .field("out", &self.out)
            .field("command", &self.command)
            .finish_non_exhaustive()
    }
}
