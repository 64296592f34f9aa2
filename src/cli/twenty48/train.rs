//! `quadrop 2048 train`.

use clap::Subcommand;
use quadrop_base::Seed;
use quadrop_base::error::Result;
use quadrop_base::keywords::Word;
use quadrop_base::keywords::numbers::{count, size};
use quadrop_twenty48::settings::{DqnSettings, NTupleSettings, Training2048Settings};
use quadrop_twenty48::{DqnPreset, UpdateRule};

use super::TileFlags;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::{MachineFlags, choice, positive};
use crate::cli::train::SessionFlags;

/// Train a model that `quadrop 2048 play --model` plays
#[derive(Subcommand)]
#[command(after_help = "Example:\n  quadrop 2048 train ntuple --out mine.safetensors")]
pub(in crate::cli) enum Method {
    Dqn(Box<DqnArgs>),
    Ntuple(Box<NTupleArgs>),
}

#[derive(clap::Args)]
struct RunFlags {
    #[command(flatten)]
    session: SessionFlags,
    /// Train for this many games. A step is a game, so this is --steps by another name
    #[arg(long, value_name = "N", value_parser = count, conflicts_with_all = ["steps", "seconds"])]
    episodes: Option<u64>,
    #[command(flatten)]
    tiles: TileFlags,
    /// Fixes every random choice [default: 0]
    #[arg(long, value_name = "N", value_parser = Seed::parse, allow_negative_numbers = true)]
    seed: Option<Seed>,
    #[command(flatten)]
    machine: MachineFlags,
}

/// Train a deep Q-network, 192 → 256 → 128 → 4
///
/// The default is 70,000 episodes, or 1,000 with the classic preset. The tuned preset learns the risk of
/// losing, unless a flag names a reward. docs/2048.md gives each preset's settings.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadrop 2048 train dqn --preset classic --out classic.safetensors")]
pub(in crate::cli) struct DqnArgs {
    /// The settings that the other flags override [default: tuned]
    #[arg(long, ignore_case = true, value_parser = choice::<DqnPreset>())]
    preset: Option<DqnPreset>,
    /// The discount on each later reward, up to 1
    #[arg(long, value_name = "X", value_parser = f64::parse)]
    gamma: Option<f64>,
    /// The learning rate at the start
    #[arg(long, value_name = "X", value_parser = positive)]
    rate: Option<f64>,
    /// Boards in a batch, up to 4,096
    #[arg(long, value_name = "N", value_parser = size)]
    batch: Option<usize>,
    /// Boards that the replay holds, up to 10 million
    #[arg(long, value_name = "N", value_parser = size)]
    replay: Option<usize>,
    /// Episodes between copies to the target network
    #[arg(long, value_name = "N", value_parser = count)]
    target_every: Option<u64>,
    /// The chance of a random move starts at 1, and is multiplied by this after each episode
    #[arg(long, value_name = "X", value_parser = f64::parse)]
    epsilon_decay: Option<f64>,
    /// The least chance of a random move
    #[arg(long, value_name = "X", value_parser = f64::parse)]
    least_epsilon: Option<f64>,
    /// The reward for each point scored [default: 1]
    #[arg(long, value_name = "X", value_parser = f64::parse)]
    merge_reward: Option<f64>,
    /// The reward for ending a game with 2048 or more [default: 10000]
    #[arg(long, value_name = "X", value_parser = f64::parse)]
    win_reward: Option<f64>,
    /// The reward for each move that leaves the largest tile in a corner [default: 0]
    #[arg(long, value_name = "X", value_parser = f64::parse)]
    corner_reward: Option<f64>,
    /// The reward for each move that the game survives [default: 0]
    #[arg(long, value_name = "X", value_parser = f64::parse)]
    survival_reward: Option<f64>,
    /// The network learns this many times log2(1 + a move's rewards) [default: 0.1]
    #[arg(long, value_name = "X", value_parser = positive)]
    reward_scale: Option<f64>,
    #[command(flatten)]
    run: RunFlags,
}

/// Train an n-tuple network by afterstate TD learning
///
/// The default is 100,000 episodes, and takes up to 1.5 GB of memory.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadrop 2048 train ntuple --episodes 20k --out mine.safetensors")]
pub(in crate::cli) struct NTupleArgs {
    /// 4x6, 8x6, or up to 16 tuples of up to 6 cells, which are numbered 0 to f row by row: 0123,4567,0145 [default: 4x6]
    #[arg(long, value_name = "LIST")]
    tuples: Option<String>,
    /// How an error moves the weights [default: tc]
    #[arg(long, ignore_case = true, value_parser = choice::<UpdateRule>())]
    update: Option<UpdateRule>,
    /// The learning rate, shared among a board's weights [default: 0.5 for tc, 0.1 for td]
    #[arg(long, value_name = "X", value_parser = positive)]
    rate: Option<f64>,
    /// The share of games that start where the last one made its largest tile. It speeds the learning of late play [default: 0]
    #[arg(long, value_name = "X", value_parser = f64::parse)]
    restarts: Option<f64>,
    #[command(flatten)]
    run: RunFlags,
}

impl Method {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        match self {
            Self::Dqn(args) => args.run(console),
            Self::Ntuple(args) => args.run(console),
        }
    }
}

impl RunFlags {
    fn settings(&self) -> Training2048Settings {
        let training = self.session.settings(self.machine.clone());
        Training2048Settings {
            training,
            episodes: self.episodes,
            four_chance: self.tiles.four_chance,
            seed: self.seed,
        }
    }
}

impl DqnArgs {
    fn run(self, console: &Console) -> Result<Status> {
        let settings = DqnSettings {
            run: self.run.settings(),
            preset: self.preset,
            gamma: self.gamma,
            rate: self.rate,
            batch: self.batch,
            replay: self.replay,
            target_every: self.target_every,
            epsilon_decay: self.epsilon_decay,
            least_epsilon: self.least_epsilon,
            merge_reward: self.merge_reward,
            win_reward: self.win_reward,
            corner_reward: self.corner_reward,
            survival_reward: self.survival_reward,
            reward_scale: self.reward_scale,
        };
        self.run.session.run(console, |control, on_stage| settings.train(control, on_stage))
    }
}

impl NTupleArgs {
    fn run(self, console: &Console) -> Result<Status> {
        let Self { tuples, update, rate, restarts, run } = self;
        let settings = NTupleSettings { run: run.settings(), tuples, update, rate, restarts };
        run.session.run(console, |control, on_stage| settings.train(control, on_stage))
    }
}
