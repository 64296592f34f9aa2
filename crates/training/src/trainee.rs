//! A method with its state and its best model, behind one interface, so that the run loop is compiled once.

use std::path::Path;

use quadrop_base::error::Result;
use quadrop_run::Stop;
use serde::{Deserialize, Serialize};

use super::checkpoint::{self, Identity};
use super::curve::Point;
use super::stages::History;
use super::{Grade, Learner, Measures, StepResult};

/// The model that is kept, and where it comes from.
#[derive(Serialize, Deserialize)]
struct Best<Weights> {
    point: Point,
    weights: Weights,
}

/// All that a checkpoint holds of a run.
#[derive(Serialize, Deserialize)]
struct Saved<History, Best, State> {
    history: History,
    best: Option<Best>,
    state: State,
}

pub(crate) trait Trainee {
    /// Its measures, and the setting for the size of a step.
    fn terms(&self) -> (Measures, &'static str);
    fn step(&mut self, step: u64, progress: f64, stop: &Stop) -> Result<StepResult>;
    /// Grades the model as it stands, and keeps it as the best if `judge` gives it a point.
    fn grade(&mut self, samples: u64, stop: &Stop, judge: Judge) -> Result<()>;
    fn best(&self) -> Option<Point>;
    fn makes_a_model(&self) -> bool;
    /// The file of the model that is kept.
    fn model_file(&self, command: &str) -> Result<Option<Vec<u8>>>;
    fn save(&self, path: &Path, identity: &Identity, history: &History) -> Result<()>;
}

/// Is given a grade, and whether training aims to raise it.
type Judge<'a> = &'a mut dyn FnMut(Grade, bool) -> Result<Option<Point>>;

/// Makes a trainee, from the checkpoint if one is given.
pub(crate) type Open<'a> =
    &'a (dyn Fn(Option<&Path>, &Identity) -> Result<(Box<dyn Trainee + 'a>, History)> + Sync);

struct Learning<'a, L: Learner> {
    learner: &'a L,
    state: L::State,
    best: Option<Best<L::Weights>>,
}

pub(crate) fn open<'a, L: Learner>(
    learner: &'a L,
    checkpoint: Option<&Path>,
    identity: &Identity,
) -> Result<(Box<dyn Trainee + 'a>, History)> {
    let Saved { history, best, state } = match checkpoint {
        Some(path) => checkpoint::load(path, L::FORMAT, identity)?,
        None => Saved { history: History::default(), best: None, state: learner.start() },
    };
    Ok((Box::new(Learning { learner, state, best }), history))
}

impl<L: Learner> Trainee for Learning<'_, L> {
    fn terms(&self) -> (Measures, &'static str) {
        (L::MEASURES, L::STEP_SETTING)
    }

    fn step(&mut self, step: u64, progress: f64, stop: &Stop) -> Result<StepResult> {
        self.learner.step(&mut self.state, step, progress, stop)
    }

    fn grade(&mut self, samples: u64, stop: &Stop, judge: Judge) -> Result<()> {
        let weights = self.learner.weights(&self.state);
        if let Some(point) =
            judge(self.learner.grade(&weights, samples, stop)?, self.learner.aims_at_its_grade())?
        {
            self.best = Some(Best { point, weights });
        }
        Ok(())
    }

    fn best(&self) -> Option<Point> {
        self.best.as_ref().map(|best| best.point)
    }

    fn makes_a_model(&self) -> bool {
        self.learner.file(&self.learner.weights(&self.state), "").is_ok()
    }

    fn model_file(&self, command: &str) -> Result<Option<Vec<u8>>> {
        self.best.as_ref().map(|best| self.learner.file(&best.weights, command)).transpose()
    }

    fn save(&self, path: &Path, identity: &Identity, history: &History) -> Result<()> {
        let run = Saved { history, best: self.best.as_ref(), state: &self.state };
        checkpoint::save(path, L::FORMAT, identity, &run)
    }
}
