//! Tetris's part of the reader of version 1 checkpoints. Its layouts may not change.

use quadrop_training::checkpoint::Identity;
use quadrop_training::checkpoint::v1::{Adam, Layout, flags, value};
use serde::{Deserialize, Serialize};

pub(crate) const TD: Layout = Layout::of::<Vec<f32>, TdState>(prose);
pub(crate) const GA: Layout = Layout::of::<Vec<f32>, GaState>(prose);
pub(crate) const CE: Layout = Layout::of::<Vec<f32>, CeState>(prose);
pub(crate) const POLICY: Layout = Layout::of::<Vec<f32>, PolicyState>(prose);

fn prose(settings: &Identity) -> Vec<String> {
    let value = |name| value(settings, name);
    let mut rules = format!("{} rules on 10x{}", value("rules"), value("height"));
    rules.extend(settings.get("no_hold").map(|_| " without hold"));
    rules.extend(settings.get("no_tucks").map(|_| " without tucks"));
    let [inputs, layers] = ["features", "layers"].map(|name| value(name).replace(',', ", "));
    let shape = match value("net") {
        "cnn" => format!("a CNN with layers [{layers}]"),
        _ => format!("inputs [{inputs}], layers [{layers}]"),
    };
    let start = match settings.get("init_checksum") {
        Some(checksum) => format!("first weights whose checksum is {checksum}"),
        None => "random first weights".to_owned(),
    };
    let teacher = settings.get("teacher_checksum").map(|sum| format!("a teacher whose checksum is {sum}"));
    let data = settings
        .get("data_checksum")
        .map(|sum| format!("{} recorded moves whose checksum is {sum}", value("data_moves")));
    let own = flags(settings, &["population", "noise", "mutation", "shortest", "gamma", "rate"]);
    [vec![rules, shape, start], flags(settings, &["seed"]), teacher.or(data).into_iter().collect(), own]
        .concat()
}

/// A mask for each column, with the bottom row in bit 31.
type Board = [u32; 10];

#[derive(Serialize, Deserialize)]
struct TdState {
    adam: Adam,
    average: Vec<f32>,
    boards: Vec<Board>,
    replay: Vec<Sample>,
}

#[derive(Serialize, Deserialize)]
struct Sample {
    board: Board,
    height: u8,
    target: f32,
}

#[derive(Serialize, Deserialize)]
struct GaState {
    population: Vec<Vec<f32>>,
    is_long: bool,
}

#[derive(Serialize, Deserialize)]
struct CeState {
    mean: Vec<f32>,
    steps: Vec<Vec<f32>>,
    average: Vec<f32>,
    is_long: bool,
}

/// Of REINFORCE, and of imitation.
#[derive(Serialize, Deserialize)]
struct PolicyState {
    adam: Adam,
    boards: Vec<Board>,
}
