//! `quadrop train ga` and `quadrop train ce`.

use super::player::{Defaults, ModelFlags, NetKind};
use super::session::SessionFlags;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::error::{Result, ensure};
use crate::keywords::numbers::{count, positive};
use crate::learn::{CrossEntropy, Genetic, Student};
use crate::model::Output;
use crate::run::Budget;

const DEFAULTS: Defaults = Defaults { net: NetKind::Linear, mlp_inputs: "reference", output: Output::Value };

#[derive(clap::Args)]
struct Generations {
    #[command(flatten)]
    session: SessionFlags,
    /// Candidates in a generation [default: 100, or 40 for a network]
    #[arg(long, value_name = "N", value_parser = population)]
    population: Option<u16>,
}

/// Evolve weights by selection, crossover and mutation
///
/// The default is a linear model on the classic features, for 60 seconds. A step is a generation.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop train ga --out mine.txt\n  \
    quadrop train ga --net mlp --features reference --seconds 600 --out mine.safetensors")]
pub(in crate::cli) struct GaArgs {
    #[command(flatten)]
    generations: Generations,
    /// The size of a mutation at the start, as a share of the weights' size [default: 0.2, or 0.5 for a network]
    #[arg(long, value_name = "X", value_parser = positive)]
    mutation: Option<f64>,
    #[command(flatten)]
    model: ModelFlags,
}

/// Tune weights by the noisy cross-entropy method
///
/// The default is a linear model on the classic features, for 60 seconds. A step is a generation.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadrop train ce --features holes,bumpiness,total_height --out mine.txt")]
pub(in crate::cli) struct CeArgs {
    #[command(flatten)]
    generations: Generations,
    /// The noise added to each weight at the start, as a share of the weights' size
    #[arg(long, value_name = "X", default_value_t = 0.2, value_parser = positive)]
    noise: f64,
    #[command(flatten)]
    model: ModelFlags,
}

fn population(text: &str) -> Result<u16> {
    let population = count(text)?;
    ensure!((4..=2000).contains(&population), "it must be from 4 to 2000");
    Ok(population as u16)
}

/// A network's games are slower, and it gains more from many generations than from large ones.
fn usual_population(student: &Student) -> u16 {
    if student.is_linear() { 100 } else { 40 }
}

impl GaArgs {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { generations: Generations { session, population }, mutation, model } = self;
        let (student, command) = model.student("ga", &session, DEFAULTS, None)?;
        let population = population.unwrap_or(usual_population(&student));
        let mutation = mutation.unwrap_or(if student.is_linear() { 0.2 } else { 0.5 });
        let command = format!("{command} --population {population} --mutation {mutation}");
        session.train(
            console,
            &model.machine,
            &Genetic { cluster: console.cluster(), student, population: population.into(), mutation },
            command,
            Budget::Seconds(60.0),
        )
    }
}

impl CeArgs {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { generations: Generations { session, population }, noise, model } = self;
        let (student, command) = model.student("ce", &session, DEFAULTS, None)?;
        let population = population.unwrap_or(usual_population(&student));
        let command = format!("{command} --population {population} --noise {noise}");
        session.train(
            console,
            &model.machine,
            &CrossEntropy { cluster: console.cluster(), student, population: population.into(), noise },
            command,
            Budget::Seconds(60.0),
        )
    }
}
