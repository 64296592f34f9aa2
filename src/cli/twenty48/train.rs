//! `quadrop 2048 train`.

use clap::{Subcommand, ValueEnum};

use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::flags::{MachineFlags, name_of};
use crate::cli::train::SessionFlags;
use crate::error::{Place, Result, ensure, invalid, quote};
use crate::game::Seed;
use crate::keywords::numbers::{count, positive, seed};
use crate::learn::Learner;
use crate::run::Budget;
use crate::twenty48::{Dqn, DqnSettings, NTupleTd, Rewards, Tuple, UpdateRule};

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
    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value = "0", value_parser = seed, allow_negative_numbers = true)]
    seed: u64,
    #[command(flatten)]
    machine: MachineFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    /// What measured best
    Tuned,
    /// The published configuration
    Classic,
}

/// Train a deep Q-network, 192 → 256 → 128 → 4
///
/// The default is 70,000 episodes, or 1,000 with the classic preset. The tuned preset learns the risk of
/// losing, unless a flag names a reward. docs/2048.md gives each preset's settings.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadrop 2048 train dqn --preset classic --out classic.safetensors")]
pub(in crate::cli) struct DqnArgs {
    /// The settings that the other flags override
    #[arg(long, ignore_case = true, default_value = "tuned")]
    preset: Preset,
    /// The discount on each later reward, up to 1
    #[arg(long, value_name = "X", value_parser = share)]
    gamma: Option<f64>,
    /// The learning rate at the start
    #[arg(long, value_name = "X", value_parser = positive)]
    rate: Option<f64>,
    /// Boards in a batch, up to 4,096
    #[arg(long, value_name = "N", value_parser = count)]
    batch: Option<u64>,
    /// Boards that the replay holds, up to 10 million
    #[arg(long, value_name = "N", value_parser = count)]
    replay: Option<u64>,
    /// Episodes between copies to the target network
    #[arg(long, value_name = "N", value_parser = count)]
    target_every: Option<u64>,
    /// The chance of a random move starts at 1, and is multiplied by this after each episode
    #[arg(long, value_name = "X", value_parser = share)]
    epsilon_decay: Option<f64>,
    /// The least chance of a random move
    #[arg(long, value_name = "X", value_parser = share)]
    least_epsilon: Option<f64>,
    /// The reward for each point scored [default: 1]
    #[arg(long, value_name = "X", value_parser = reward)]
    merge_reward: Option<f64>,
    /// The reward for ending a game with 2048 or more [default: 10000]
    #[arg(long, value_name = "X", value_parser = reward)]
    win_reward: Option<f64>,
    /// The reward for each move that leaves the largest tile in a corner [default: 0]
    #[arg(long, value_name = "X", value_parser = reward)]
    corner_reward: Option<f64>,
    /// The reward for each move that the game survives [default: 0]
    #[arg(long, value_name = "X", value_parser = reward)]
    survival_reward: Option<f64>,
    /// The network learns this many times log2(1 + a move's rewards) [default: 0.1]
    #[arg(long, value_name = "X", value_parser = positive)]
    reward_scale: Option<f64>,
    #[command(flatten)]
    run: RunFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Update {
    /// Temporal coherence: each weight's rate falls as its errors cancel out
    Tc,
    /// Plain TD(0), which is faster and takes a third of the memory
    Td,
}

/// Train an n-tuple network by afterstate TD learning
///
/// The default is 100,000 episodes, and takes up to 1.5 GB of memory.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadrop 2048 train ntuple --episodes 20k --out mine.safetensors")]
pub(in crate::cli) struct NTupleArgs {
    /// 4x6, 8x6, or up to 16 tuples of up to 6 cells, which are numbered 0 to f row by row: 0123,4567,0145
    #[arg(long, value_name = "LIST", default_value = "4x6")]
    tuples: String,
    /// How an error moves the weights
    #[arg(long, ignore_case = true, default_value = "tc")]
    update: Update,
    /// The learning rate, shared among a board's weights [default: 0.5 for tc, 0.1 for td]
    #[arg(long, value_name = "X", value_parser = positive)]
    rate: Option<f64>,
    /// The share of games that start where the last one made its largest tile. It speeds the learning of late play
    #[arg(long, value_name = "X", default_value_t = 0.0, value_parser = share)]
    restarts: f64,
    #[command(flatten)]
    run: RunFlags,
}

fn number_up_to(text: &str, most: f64) -> Result<f64> {
    let number = text.trim().parse().ok().filter(|number| (0.0..=most).contains(number));
    number.ok_or_else(|| invalid!("{} is not a number from 0 to {most}", quote(text)))
}

fn share(text: &str) -> Result<f64> {
    number_up_to(text, 1.0)
}

fn reward(text: &str) -> Result<f64> {
    number_up_to(text, 1e6)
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
    fn train(
        self,
        console: &Console,
        learner: &(impl Learner + Sync),
        flags: String,
        episodes: u64,
    ) -> Result<Status> {
        ensure!(self.episodes != Some(0), "--episodes must be at least 1");
        let command = format!("quadrop 2048 train {flags} --seed {}", self.seed);
        let budget = Budget::Steps(self.episodes.unwrap_or(episodes));
        self.session.train(console, &self.machine, learner, command, budget)
    }
}

impl DqnArgs {
    fn run(self, console: &Console) -> Result<Status> {
        let (preset, episodes) = match self.preset {
            Preset::Tuned => (DqnSettings::TUNED, 70_000),
            Preset::Classic => (DqnSettings::CLASSIC, 1000),
        };
        let mut flags = format!("dqn --preset {}", name_of(self.preset));
        let mut setting = |name: &str, given: Option<f64>, usual: f64| {
            flags.extend(given.map(|given| format!(" --{name} {given}")));
            given.unwrap_or(usual)
        };
        let [batch, replay, target_every] =
            [self.batch, self.replay, self.target_every].map(|n| n.map(|n| n as f64));
        let rewards =
            [self.merge_reward, self.win_reward, self.corner_reward, self.survival_reward, self.reward_scale];
        let names_a_reward = rewards.iter().any(Option::is_some);
        let settings = DqnSettings {
            gamma: setting("gamma", self.gamma, preset.gamma),
            rate: setting("rate", self.rate, preset.rate),
            batch: setting("batch", batch, preset.batch as f64) as usize,
            replay: setting("replay", replay, preset.replay as f64) as usize,
            target_every: setting("target-every", target_every, preset.target_every as f64) as u64,
            epsilon_decay: setting("epsilon-decay", self.epsilon_decay, preset.epsilon_decay),
            least_epsilon: setting("least-epsilon", self.least_epsilon, preset.least_epsilon),
            rewards: preset.rewards.or(names_a_reward.then_some(Rewards::CLASSIC)).map(|usual| Rewards {
                merge: setting("merge-reward", self.merge_reward, usual.merge),
                win: setting("win-reward", self.win_reward, usual.win),
                corner: setting("corner-reward", self.corner_reward, usual.corner),
                survival: setting("survival-reward", self.survival_reward, usual.survival),
                scale: setting("reward-scale", self.reward_scale, usual.scale),
            }),
            ..preset
        };
        let DqnSettings { batch, replay, target_every, .. } = settings;
        ensure!((1..=4096).contains(&batch), "--batch must be from 1 to 4096, not {batch}");
        ensure!(
            (batch..=10_000_000).contains(&replay),
            "--replay must be from the batch's {batch} to 10M, not {replay}"
        );
        ensure!(settings.gamma > 0.0, "--gamma must be above 0");
        ensure!(target_every > 0, "--target-every must be at least 1");
        let dqn = Dqn {
            settings,
            seed: Seed(self.run.seed),
            backend: self.run.machine.backend.unwrap_or_default(),
        };
        self.run.train(console, &dqn, flags, episodes)
    }
}

impl NTupleArgs {
    fn run(self, console: &Console) -> Result<Status> {
        let tuples = Tuple::parse_list(&self.tuples).at("--tuples")?;
        let (rule, rate) = match self.update {
            Update::Tc => (UpdateRule::Coherence, self.rate.unwrap_or(0.5)),
            Update::Td => (UpdateRule::Plain, self.rate.unwrap_or(0.1)),
        };
        let (list, update, restarts) = (Tuple::list(&tuples), name_of(self.update), self.restarts);
        let flags = format!("ntuple --tuples {list} --update {update} --rate {rate} --restarts {restarts}");
        let (seed, backend) = (Seed(self.run.seed), self.run.machine.backend.unwrap_or_default());
        self.run.train(console, &NTupleTd { tuples, rule, rate, restarts, seed, backend }, flags, 100_000)
    }
}
