//! The flags that several commands share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::console::note;
use super::numbers::{count, positive, seed};
use crate::error::{Result, ensure};
use crate::files;
use crate::formats::queue;
use crate::game::{Randomizer, Rules, Seed};
use crate::model::{DEFAULT_MODEL, Model};
use crate::run::{Budget, Setup, on_threads};
use crate::search::{Beam, Lookahead};
use crate::simd::Backend;
use crate::text::shell_word;

/// A choice as it is typed.
pub(super) fn name_of(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map_or(String::new(), |value| value.get_name().to_owned())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Preset {
    /// The current piece alone
    Greedy,
    /// The current piece and the next
    TwoPiece,
    /// The current piece, the next, and the mean over the one after that
    Expectimax,
    /// The Java program's demo: its network, rules, randomizer, seed and cap
    Java,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Search {
    /// Every line to a fixed depth, narrowed by a beam
    Expectimax,
    /// Monte Carlo tree search with chance nodes
    Mcts,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum RandomizerName {
    Uniform,
    Bag,
    Java,
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Game")]
pub(super) struct BoardFlags {
    /// classic, reference or guideline [default: classic]
    #[arg(long, value_name = "NAME")]
    pub rules: Option<String>,
    /// Rows on the board, from 4 to 24; under guideline rules the visible ones, up to 20 [default: 20]
    #[arg(long, value_name = "N")]
    pub height: Option<usize>,
    /// Guideline rules without hold
    #[arg(long)]
    pub no_hold: bool,
    /// Guideline rules without moves that end beneath an overhang
    #[arg(long)]
    pub no_tucks: bool,
    /// Fixes every random choice [default: 0]
    #[arg(long, value_name = "N", value_parser = seed, allow_negative_numbers = true)]
    pub seed: Option<u64>,
}

impl BoardFlags {
    /// The rules, with this name and height where the flags give none.
    pub(super) fn rules(&self, name: &str, height: Option<usize>) -> Result<Rules> {
        let rules = Rules::named(self.rules.as_deref().unwrap_or(name), self.height.or(height))?;
        ensure!(
            rules.offers_hold_and_tucks() || !(self.no_hold || self.no_tucks),
            "--no-hold and --no-tucks are for --rules guideline"
        );
        Ok(rules.allowing(!self.no_hold, !self.no_tucks))
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Machine")]
pub(super) struct MachineFlags {
    /// Threads to use. They never change a move [default: all cores]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// auto, scalar, sse4.2, avx2, avx512 or neon. It never changes a move [default: auto]
    #[arg(long, value_name = "NAME")]
    pub backend: Option<Backend>,
}

impl MachineFlags {
    /// Runs `work` with the chosen number of threads at its disposal.
    pub(super) fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let threads =
            self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        on_threads(threads, work)
    }
}

/// A player, and the game that it plays.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Player")]
pub(super) struct PlayerFlags {
    /// A name from `quadrop models`, or a model file [default: patterns]
    #[arg(long, value_name = "NAME|FILE")]
    pub model: Option<String>,
    /// Short for --preview and --chance. Other flags override it [default: expectimax]
    #[arg(long, ignore_case = true)]
    pub preset: Option<Preset>,
    /// Known pieces after the current one that the search uses [default: 1]
    #[arg(long, value_name = "N")]
    pub preview: Option<usize>,
    /// Unknown pieces averaged over after those [default: 1]
    #[arg(long, value_name = "N")]
    pub chance: Option<usize>,
    /// How many boards each ply keeps; `full` is exact, and `auto` widens with danger [default: auto]
    #[arg(long, value_name = "N[,N...]|auto|full")]
    pub beam: Option<Beam>,
    /// How to look ahead [default: expectimax]
    #[arg(long, ignore_case = true)]
    search: Option<Search>,
    /// Simulations for each move of --search mcts [default: 32]
    #[arg(long, value_name = "N", value_parser = count)]
    simulations: Option<u64>,
    #[command(flatten)]
    pub board: BoardFlags,
    /// How pieces are drawn [default: uniform, or bag under guideline rules]
    #[arg(long, ignore_case = true, help_heading = "Game")]
    randomizer: Option<RandomizerName>,
    /// A file of piece letters to play in order
    #[arg(long, value_name = "FILE", conflicts_with_all = ["randomizer", "seed"], help_heading = "Game")]
    pub pieces: Option<PathBuf>,
    #[command(flatten)]
    pub machine: MachineFlags,
}

impl PlayerFlags {
    pub(super) fn names_a_randomizer(&self) -> bool {
        self.randomizer.is_some()
    }

    pub(super) fn is_java(&self) -> bool {
        self.preset == Some(Preset::Java)
    }

    pub(super) fn names_a_search(&self) -> bool {
        self.preset.is_some()
            || self.preview.or(self.chance).is_some()
            || self.beam.is_some()
            || self.search.is_some()
    }

    pub(super) fn leaves_the_model_to_the_default(&self) -> bool {
        self.model.is_none() && !self.is_java()
    }

    /// Whether any flag that decides a move was given.
    pub(super) fn any_given(&self) -> bool {
        let deals = self.randomizer.is_some() || self.pieces.is_some();
        self.names_a_search() || deals || self.model.is_some() || self.board != BoardFlags::default()
    }

    /// These flags, with `shared` filling in those that are missing.
    pub(super) fn over(self, shared: &Self) -> Self {
        let shared = shared.clone();
        // A side's own preset outranks a shared preview or chance.
        let inherits_depth = self.preset.is_none();
        Self {
            model: self.model.or(shared.model),
            preset: self.preset.or(shared.preset),
            preview: self.preview.or(shared.preview.filter(|_| inherits_depth)),
            chance: self.chance.or(shared.chance.filter(|_| inherits_depth)),
            beam: self.beam.or(shared.beam),
            search: self.search.or(shared.search),
            simulations: self.simulations.or(shared.simulations),
            board: BoardFlags {
                rules: self.board.rules.or(shared.board.rules),
                height: self.board.height.or(shared.board.height),
                no_hold: self.board.no_hold || shared.board.no_hold,
                no_tucks: self.board.no_tucks || shared.board.no_tucks,
                seed: self.board.seed.or(shared.board.seed),
            },
            randomizer: self.randomizer.or(shared.randomizer),
            pieces: self.pieces.or(shared.pieces),
            machine: shared.machine,
        }
    }

    /// The flags that were given, each after a space, for a command that repeats the run.
    pub(super) fn given(&self) -> String {
        let flags = [
            ("model", self.model.clone()),
            ("preset", self.preset.map(name_of)),
            ("preview", self.preview.map(|n| n.to_string())),
            ("chance", self.chance.map(|n| n.to_string())),
            ("beam", self.beam.map(|beam| beam.to_string())),
            ("search", self.search.map(name_of)),
            ("simulations", self.simulations.map(|n| n.to_string())),
            ("rules", self.board.rules.clone()),
            ("height", self.board.height.map(|n| n.to_string())),
            ("randomizer", self.randomizer.map(name_of)),
            ("seed", self.board.seed.map(|n| n.to_string())),
            ("backend", self.machine.backend.map(|backend| backend.to_string())),
        ];
        let switches = [(self.board.no_hold, " --no-hold"), (self.board.no_tucks, " --no-tucks")];
        let switches = switches.into_iter().filter(|switch| switch.0).map(|switch| switch.1.to_owned());
        flags
            .into_iter()
            .filter_map(|(flag, value)| Some(format!(" --{flag} {}", shell_word(&value?))))
            .chain(switches)
            .collect()
    }

    pub(super) fn refuse_to_overwrite_inputs<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a Option<PathBuf>>,
    ) -> Result<()> {
        let inputs = self.model.iter().map(PathBuf::from).chain(self.pieces.clone());
        files::check_not_inputs(outputs.into_iter().flatten(), inputs)
    }

    fn warn_of_mix_ups(&self) {
        if let Some(name) =
            self.model.as_ref().filter(|name| Path::new(name).is_file() && Model::builtin(name).is_ok())
        {
            note(format_args!("warning: {name} is the built-in model; for the file, write ./{name}"));
        }
        if self.pieces.as_ref().is_some_and(|path| !path.exists() && count(&path.to_string_lossy()).is_ok()) {
            note("warning: --pieces takes a file of letters; to cap a game's length, use --max-pieces");
        }
    }

    fn lookahead(&self, preview: usize, chance: usize) -> Result<Lookahead> {
        if !matches!(self.search, Some(Search::Mcts)) {
            ensure!(self.simulations.is_none(), "--simulations is for --search mcts");
            return Lookahead::new(preview, chance, self.beam.unwrap_or(Beam::AUTO));
        }
        let has_shape = self.beam.is_some() || self.chance.is_some_and(|chance| chance > 0);
        ensure!(
            !has_shape,
            "MCTS chooses its own depth and width, so it takes --simulations, not --chance or --beam"
        );
        Lookahead::mcts(preview, self.simulations.unwrap_or(32).try_into().unwrap_or(u32::MAX))
    }

    pub(super) fn setup(&self) -> Result<Setup> {
        let (model, rules, randomizer, seed) = match self.is_java() {
            true => ("demo", "reference", RandomizerName::Java, 123),
            false => (DEFAULT_MODEL, "classic", RandomizerName::Uniform, 0),
        };
        let (preview, chance) = match self.preset.unwrap_or(Preset::Expectimax) {
            Preset::Greedy | Preset::Java => (0, 0),
            Preset::TwoPiece => (1, 0),
            Preset::Expectimax => (1, 1),
        };
        let (preview, chance) = (self.preview.unwrap_or(preview), self.chance.unwrap_or(chance));
        let rules = self.board.rules(rules, None)?;
        self.warn_of_mix_ups();
        let randomizer = if rules.steers() && !self.is_java() { RandomizerName::Bag } else { randomizer };
        Ok(Setup {
            rules,
            lookahead: self.lookahead(preview, chance)?.check_for(rules)?,
            model: Model::find(self.model.as_deref().unwrap_or(model))?,
            randomizer: match (&self.pieces, self.randomizer.unwrap_or(randomizer)) {
                (Some(path), _) => Randomizer::Sequence(queue::load(path)?.into()),
                (None, RandomizerName::Uniform) => Randomizer::Uniform,
                (None, RandomizerName::Bag) => Randomizer::Bag,
                (None, RandomizerName::Java) => Randomizer::Java,
            },
            seed: Seed(self.board.seed.unwrap_or(seed)),
            backend: self.machine.backend.unwrap_or_default(),
        })
    }
}

#[derive(Args, Clone, Debug)]
pub(super) struct BudgetFlags {
    /// Work for this long, then print the command that repeats the run
    #[arg(long, value_name = "S", value_parser = positive, conflicts_with = "steps")]
    pub seconds: Option<f64>,
    /// Work for this many steps, which repeats exactly
    #[arg(long, value_name = "N", value_parser = count)]
    pub steps: Option<u64>,
}

impl BudgetFlags {
    pub(super) fn or(&self, default: Budget) -> Budget {
        self.steps.map(Budget::Steps).or(self.seconds.map(Budget::Seconds)).unwrap_or(default)
    }
}
