//! 2048's part of the reader of version 1 checkpoints, [`v1`]. Its layouts may not change.

use quadrop_training::checkpoint::v1::{self, Adam, Layout, flags};
use quadrop_training::checkpoint::{Identity, packed};
use serde::{Deserialize, Serialize};

pub(crate) const DQN: Layout = Layout::of::<Vec<f32>, DqnState>(dqn_prose);
pub(crate) const NTUPLE: Layout = Layout::of::<Vec<Sparse>, NTupleState>(ntuple_prose);

fn dqn_prose(settings: &Identity) -> Vec<String> {
    let games = if v1::value(settings, "preset") == "classic" { 1 } else { 256 };
    let own = ["gamma", "rate", "batch", "replay", "target_every", "epsilon_decay", "least_epsilon"];
    let rewards = ["merge_reward", "win_reward", "corner_reward", "survival_reward", "reward_scale"];
    let rewards = match rewards.map(|name| settings.get(name)) {
        [Some(merge), Some(win), Some(corner), Some(survival), Some(scale)] => {
            format!("the rewards {merge}, {win}, {corner} and {survival}, times {scale}")
        }
        _ => "no rewards".to_owned(),
    };
    [
        vec![format!("{games} games at once")],
        flags(settings, &own),
        vec![rewards],
        flags(settings, &["four_chance", "seed"]),
    ]
    .concat()
}

fn ntuple_prose(settings: &Identity) -> Vec<String> {
    let rule = if v1::value(settings, "update") == "tc" { "the rule Coherence" } else { "the rule Plain" };
    [
        flags(settings, &["tuples"]),
        vec![rule.to_owned()],
        flags(settings, &["rate", "restarts", "four_chance", "seed"]),
    ]
    .concat()
}

/// Four bits for each cell's exponent.
type Board = u64;

#[derive(Serialize, Deserialize)]
struct DqnState {
    adam: Adam,
    average: Option<Vec<f32>>,
    target: Vec<f32>,
    replay: Vec<Experience>,
    games: Vec<DqnEpisode>,
    ended: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct Experience {
    board: Board,
    outcomes: [Option<Outcome>; 4],
}

#[derive(Serialize, Deserialize)]
struct Outcome {
    next: Board,
    reward: f32,
}

#[derive(Serialize, Deserialize)]
struct DqnEpisode {
    board: Board,
    score: u32,
    moves: u32,
}

#[derive(Serialize, Deserialize)]
struct NTupleState {
    parts: Vec<Part>,
    games: Vec<NTupleEpisode>,
    feedback: Vec<Feedback>,
    ended: Vec<u32>,
    rounds: u64,
}

#[derive(Serialize, Deserialize)]
struct Part {
    weights: Sparse,
    coherence: Option<Sparse>,
    indices: Vec<[u32; 8]>,
    chosen: Vec<[u32; 8]>,
}

#[derive(Serialize, Deserialize)]
struct Sparse {
    length: u64,
    #[serde(serialize_with = "packed::serialize")]
    indices: Vec<u32>,
    #[serde(serialize_with = "packed::serialize")]
    values: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct NTupleEpisode {
    board: Board,
    score: u32,
    last: Option<f32>,
    milestone: Milestone,
}

#[derive(Serialize, Deserialize)]
struct Milestone {
    board: Board,
    score: u32,
    tile: u32,
}

#[derive(Serialize, Deserialize)]
struct Feedback {
    error: f32,
    choice: u64,
}
