//! `quadrop train` and `quadrop 2048 train`.

use clap::Subcommand;
use quadrop_base::error::Result;
use quadrop_base::keywords::Options;
use quadrop_base::text::printable;
use quadrop_learn::{CrossEntropy, Distil, Genetic, Imitation, Reinforce, Td, Trainer};
use quadrop_run::Control;
use quadrop_training::{OnStage, Report, RunOptions, Trained};
use quadrop_twenty48::{self as twenty48, Dqn, NTupleTd};

use super::Status;
use super::console::{Console, note};
use super::flags::Flags;

#[derive(clap::Args)]
#[command(mut_args(|arg| match arg.get_id().as_str() {
    "out" => arg.required(true),
    "height" => arg.help("Rows on the board, from 4 to 24 [default: 10]"),
    "randomizer" => arg.help("uniform, or letters in the pieces' proportions, such as sz or SSZZI [default: uniform]"),
    _ => arg,
}))]
pub(super) struct Args<T: Options, M: Options> {
    #[command(flatten)]
    trainer: Flags<T>,
    #[command(flatten)]
    method: Flags<M>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Train a model that --model plays
#[derive(Subcommand)]
#[command(after_help = "Example:\n  quadrop train td --seconds 120 --out mine.safetensors")]
pub(super) enum Method {
    /// Learn the logarithm of the risk of losing, by temporal differences. This trains the strongest players
    ///
    /// The default budget is 120 seconds. A step learns from 2,048 new boards, or 8,192 with --net patterns.
    /// With --objective attack it trains the attacker's network, under guideline or tetrio rules.
    #[command(
        after_help = "Examples:\n  quadrop train td --height 10 --seconds 120 --out mine.safetensors --curve mine\n  \
        quadrop train td --objective attack --rules tetrio --out mine.safetensors"
    )]
    Td(Args<Trainer, Td>),
    /// Evolve weights by selection, crossover and mutation
    ///
    /// The default is a linear model on the classic features, for 60 seconds. A step is a generation.
    #[command(after_help = "Examples:\n  quadrop train ga --out mine.txt\n  \
        quadrop train ga --net mlp --features reference --seconds 600 --out mine.safetensors")]
    Ga(Args<Trainer, Genetic>),
    /// Tune weights by the noisy cross-entropy method
    ///
    /// The default is a linear model on the classic features, for 60 seconds. A step is a generation. For attack or
    /// score it tunes that evaluator's terms, by default for 100 steps.
    #[command(
        after_help = "Examples:\n  quadrop train ce --features holes,bumpiness,total_height --out mine.txt\n  \
        quadrop train ce --objective attack --init fourwide --seconds 600 --out mine.txt"
    )]
    Ce(Args<Trainer, CrossEntropy>),
    /// Learn a policy by REINFORCE with a baseline
    ///
    /// The default is an MLP, for 300 seconds. A step is 192 rollouts of 12 pieces.
    #[command(after_help = "Example:\n  quadrop train reinforce --seconds 60 --out mine.safetensors")]
    Reinforce(Args<Trainer, Reinforce>),
    /// Learn to play the moves of recordings, or of a teacher
    ///
    /// The default is an MLP taught by `mlp`, for 120 seconds. A step learns from 128 moves. Agreement is
    /// measured on held-out games.
    #[command(
        after_help = "Examples:\n  quadrop train imitate --teacher dt10 --net cnn --out cnn.safetensors\n  \
        quadrop train imitate --data monday.rec tuesday.rec --out me.safetensors"
    )]
    Imitate(Args<Trainer, Imitation>),
    /// Give a pattern network the small tables with which it searches calm boards, several times as fast
    ///
    /// The network is --init, or else `patterns`, and it is not changed. The default budget is 120 seconds. A step learns
    /// from every drop on 4,096 boards.
    #[command(after_help = "Example:\n  quadrop train distil --init mine.safetensors --out fast.safetensors")]
    Distil(Args<Trainer, Distil>),
}

impl Method {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let (trainer, json) = match self {
            Self::Td(args) => (args.trainer.0.method(args.method.0), args.json),
            Self::Ga(args) => (args.trainer.0.method(args.method.0), args.json),
            Self::Ce(args) => (args.trainer.0.method(args.method.0), args.json),
            Self::Reinforce(args) => (args.trainer.0.method(args.method.0), args.json),
            Self::Imitate(args) => (args.trainer.0.method(args.method.0), args.json),
            Self::Distil(args) => (args.trainer.0.method(args.method.0), args.json),
        };
        run(console, &trainer.training, json, |control, on_stage| trainer.train(control, on_stage))
    }
}

/// Train a model that `quadrop 2048 play --model` plays
#[derive(Subcommand)]
#[command(after_help = "Example:\n  quadrop 2048 train ntuple --out mine.safetensors")]
pub(super) enum Method2048 {
    /// Train a deep Q-network, 192 → 256 → 128 → 4
    ///
    /// The default is 70,000 episodes, or 1,000 with the classic preset. The tuned preset learns the risk of
    /// losing, unless a flag names a reward.
    #[command(after_help = "Example:\n  quadrop 2048 train dqn --preset classic --out classic.safetensors")]
    Dqn(Box<Args<twenty48::Trainer, Dqn>>),
    /// Train an n-tuple network by afterstate TD learning
    ///
    /// The default is 100,000 episodes, and takes up to 1.5 GB of memory.
    #[command(after_help = "Example:\n  quadrop 2048 train ntuple --episodes 20k --out mine.safetensors")]
    Ntuple(Box<Args<twenty48::Trainer, NTupleTd>>),
}

impl Method2048 {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let (trainer, json) = match self {
            Self::Dqn(args) => (args.trainer.0.method(args.method.0), args.json),
            Self::Ntuple(args) => (args.trainer.0.method(args.method.0), args.json),
        };
        run(console, &trainer.training, json, |control, on_stage| trainer.train(control, on_stage))
    }
}

/// Trains, with a line for each stage, and prints the report.
fn run<M>(
    console: &Console,
    options: &RunOptions,
    json: bool,
    train: impl FnOnce(&Control, OnStage) -> Result<Trained<M>>,
) -> Result<Status> {
    let Trained { done: report, error } = train(&console.control(), &mut |stage| {
        console.aside(|| note(format_args!("{:>7.1} s  {stage}", stage.seconds)))
    })?;
    let can_resume = options.checkpoint.is_some();
    let printed =
        if json { console.print_serialized(&report) } else { console.print(describe(&report, can_resume)) };
    error.map_or(printed, Err).map(|()| console.status())
}

fn describe<M>(report: &Report<M>, can_resume: bool) -> String {
    let result = match (report.best, &report.out) {
        (Some(best), Some(out)) => format!("Wrote {}: {best}", printable(&out.display().to_string())),
        (Some(best), None) => format!("Trained a model that could not be written: {best}"),
        (None, _) => "Stopped before the first model was graded, so none was written".to_owned(),
    };
    match (report.finished, can_resume) {
        (true, _) => format!("{result}\nRepeat with: {}", report.command),
        (false, true) => format!("{result}\nInterrupted. Run the same command to resume"),
        (false, false) => format!("{result}\nInterrupted. A run with --checkpoint can resume"),
    }
}
