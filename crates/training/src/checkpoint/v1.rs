//! Reads version 1 checkpoints. Nothing here may change, since such files exist.
//!
//! Their settings are lines of prose, and their state is postcard, which stores fields by position. The structs
//! here are copies of those that wrote it, so the live ones are free to move. Their fields have the names of
//! version 2, so writing one out by name upgrades it.

use quadrop_base::error::{Result, invalid};
use quadrop_base::keywords::Keywords;
use quadrop_base::text::printable;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Identity, damaged, mismatch};

/// How one method was stored.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The lines between the method's name and the budget.
    prose: fn(&Identity) -> Vec<String>,
    transcode: fn(&[u8]) -> Option<Vec<u8>>,
}

impl Layout {
    pub const fn of<Weights, State>(prose: fn(&Identity) -> Vec<String>) -> Self
    where
        Weights: Serialize + DeserializeOwned,
        State: Serialize + DeserializeOwned,
    {
        let transcode = |bytes: &[u8]| {
            rmp_serde::to_vec_named(&postcard::from_bytes::<Run<Weights, State>>(bytes).ok()?).ok()
        };
        Self { prose, transcode }
    }
}

/// The run in a version 1 file, as version 2 holds it. The file must have been made with these `settings`.
pub(super) fn upgrade(body: &[u8], layout: Option<Layout>, settings: &Identity) -> Result<Vec<u8>> {
    let layout =
        layout.ok_or_else(|| invalid!("this checkpoint is of another kind of model; use another file"))?;
    let (saved, run) = postcard::take_from_bytes::<&str>(body).map_err(|_| damaged())?;
    let method = format!("the method {}", value(settings, "method"));
    let budget = flags(settings, &["seconds", "steps", "stages"]).join(" ");
    let own = [vec![method], (layout.prose)(settings), vec![budget]].concat().join("\n");
    if saved != own {
        let (theirs, ours) = saved.lines().zip(own.lines()).find(|(a, b)| a != b).unwrap_or((saved, &own));
        return Err(mismatch(&printable(theirs), ours));
    }
    (layout.transcode)(run).ok_or_else(damaged)
}

pub fn value<'a>(settings: &'a Identity, name: &str) -> &'a str {
    settings.get(name).unwrap_or_default()
}

/// Each of these settings that the run has, as a flag with its value.
pub fn flags(settings: &Identity, names: &[&str]) -> Vec<String> {
    names
        .iter()
        .filter_map(|name| Some(format!("{} {}", Keywords::flag(name), settings.get(name)?)))
        .collect()
}

#[derive(Serialize, Deserialize)]
struct Run<Weights, State> {
    history: History,
    best: Option<Best<Weights>>,
    state: State,
}

#[derive(Serialize, Deserialize)]
struct History {
    steps: u64,
    samples: u64,
    seconds: f64,
    grading_seconds: f64,
    training: f64,
    stages: Vec<u64>,
    curve: Vec<Point>,
}

#[derive(Serialize, Deserialize)]
struct Best<Weights> {
    point: Point,
    weights: Weights,
}

#[derive(Serialize, Deserialize)]
struct Point {
    steps: u64,
    samples: u64,
    seconds: f64,
    training: f64,
    grade: Grade,
}

#[derive(Serialize, Deserialize)]
struct Grade {
    score: f64,
    low: f64,
    high: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Adam {
    parameters: Vec<f32>,
    means: Vec<f32>,
    squares: Vec<f32>,
    filled: [f32; 2],
}
