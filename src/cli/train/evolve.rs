//! `quadrop train ga` and `quadrop train ce`.

use quadrop_base::error::Result;
use quadrop_base::keywords::numbers::{count, size};
use quadrop_learn::settings::{CeSettings, GaSettings};

use super::model::ModelFlags;
use super::session::SessionFlags;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::positive;

#[derive(clap::Args)]
struct Generations {
    #[command(flatten)]
    session: SessionFlags,
    /// Candidates in a generation, from 4 to 2000 [default: 100, or 40 for a network]
    #[arg(long, value_name = "N", value_parser = size)]
    population: Option<usize>,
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
/// The default is a linear model on the classic features, for 60 seconds. A step is a generation. For attack or
/// score it tunes that evaluator's terms, by default with 32 candidates and a noise of 0.3, for 100 steps.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop train ce --features holes,bumpiness,total_height --out mine.txt\n  \
    quadrop train ce --objective attack --init attack --seconds 600 --out mine.txt"
)]
pub(in crate::cli) struct CeArgs {
    #[command(flatten)]
    generations: Generations,
    /// The noise added to each weight at the start, as a share of the weights' size [default: 0.2]
    #[arg(long, value_name = "X", value_parser = positive)]
    noise: Option<f64>,
    /// For attack or score, the pieces that a candidate plays [default: 1000 for attack, 8000 for score]
    #[arg(long, value_name = "N", value_parser = count)]
    max_pieces: Option<u64>,
    /// For attack, the moves scored for each one made [default: 4000]
    #[arg(long, value_name = "N", value_parser = count)]
    nodes: Option<u64>,
    /// For attack, the rows of garbage that arrive in 30 frames [default: 0.9]
    #[arg(long, value_name = "X")]
    garbage: Option<f64>,
    #[command(flatten)]
    model: ModelFlags,
}

impl GaArgs {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { generations: Generations { session, population }, mutation, model } = self;
        let (training, model) = model.settings(&session);
        let settings = GaSettings { training, model, population, mutation };
        session.run(console, |control, on_stage| settings.train(control, on_stage))
    }
}

impl CeArgs {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self {
            generations: Generations { session, population },
            noise,
            max_pieces,
            nodes,
            garbage,
            model,
        } = self;
        let (training, model) = model.settings(&session);
        let settings = CeSettings { training, model, population, noise, max_pieces, nodes, garbage };
        session.run(console, |control, on_stage| settings.train(control, on_stage))
    }
}
