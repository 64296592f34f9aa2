//! The flags that several commands share.

use std::path::PathBuf;

use clap::builder::{OsStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use quadrop_base::Seed;
use quadrop_base::error::{Result, invalid, quote};
use quadrop_base::keywords::numbers::count;
use quadrop_base::keywords::{Arity, Choice, Flag, Keywords, Options, Word};
use quadrop_engine::search::Beam;
use quadrop_game::Randomizer;
use quadrop_jobs::settings::{BotSettings, GameSettings, PlayerSettings, Preset, Search};
use quadrop_model::Goal;
use quadrop_run::settings::{BudgetSettings, MachineSettings};
use quadrop_simd::Backend;

use super::console::spell;

/// Reads a finite number above zero.
pub(super) fn positive(text: &str) -> Result<f64> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or_else(|| invalid!("{} is not a number above 0", quote(text)))
}

/// Parses one of the library's choices, and lists them in the help.
pub(super) fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let values =
        T::ALL.iter().map(|&(_, name, about)| PossibleValue::new(name).help(about.trim_matches([' ', '.'])));
    PossibleValuesParser::new(values).try_map(|name| T::named(&name))
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Game")]
pub(super) struct GameFlags {
    /// classic, reference or guideline [default: classic]
    #[arg(long, value_name = "NAME")]
    rules: Option<String>,
    /// Rows on the board, from 4 to 24; under guideline rules the visible ones, up to 20 [default: 20]
    #[arg(long, value_name = "N")]
    height: Option<usize>,
    /// Guideline rules without hold
    #[arg(long)]
    no_hold: bool,
    /// Guideline rules without moves that end beneath an overhang
    #[arg(long)]
    no_tucks: bool,
    /// Fixes every random choice [default: 0]
    #[arg(long, value_name = "N", value_parser = Seed::parse, allow_negative_numbers = true)]
    seed: Option<Seed>,
}

impl From<GameFlags> for GameSettings {
    fn from(GameFlags { rules, height, no_hold, no_tucks, seed }: GameFlags) -> Self {
        Self { rules, height, no_hold, no_tucks, seed }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Machine")]
pub(super) struct MachineFlags {
    /// Threads to use. They never change a move [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// auto, scalar, sse4.2, avx2, avx512 or neon. It never changes a move [default: auto]
    #[arg(long, value_name = "NAME")]
    backend: Option<Backend>,
}

impl From<MachineFlags> for MachineSettings {
    fn from(MachineFlags { threads, backend }: MachineFlags) -> Self {
        Self { threads, backend }
    }
}

/// A player, and the game that it plays.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Player")]
pub(super) struct PlayerFlags {
    /// A name from `quadrop models`, or a model file [default: patterns]
    #[arg(long, value_name = "NAME|FILE")]
    model: Option<String>,
    /// What to play for. It picks the default model and search, and attack implies guideline rules [default: survive]
    #[arg(long, ignore_case = true, value_parser = choice::<Goal>())]
    objective: Option<Goal>,
    /// For attack, the moves scored for each one made [default: 50k]
    #[arg(long, value_name = "N", value_parser = count)]
    nodes: Option<u64>,
    /// For score, the price on risk. More gives longer games, and fewer points a line [default: 10]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    safety: Option<f64>,
    /// Short for --preview and --chance. Other flags override it [default: expectimax]
    #[arg(long, ignore_case = true, value_parser = choice::<Preset>())]
    preset: Option<Preset>,
    /// Known pieces after the current one that the search uses [default: 1]
    #[arg(long, value_name = "N")]
    preview: Option<usize>,
    /// Unknown pieces averaged over after those [default: 1]
    #[arg(long, value_name = "N")]
    chance: Option<usize>,
    /// How many boards each ply keeps; `full` is exact, and `auto` widens with danger [default: auto]
    #[arg(long, value_name = "N[,N...]|auto|full")]
    beam: Option<Beam>,
    /// How to look ahead [default: expectimax]
    #[arg(long, ignore_case = true, value_parser = choice::<Search>())]
    search: Option<Search>,
    /// Simulations for each move of --search mcts [default: 32]
    #[arg(long, value_name = "N", value_parser = count)]
    simulations: Option<u64>,
    /// A Tetris Bot Protocol program that plays instead of a model. The rules then default to guideline, and the
    /// preview to 5
    #[arg(long, value_name = "COMMAND", hide = true)]
    bot: Option<String>,
    /// Seconds for each move: of the attacking search in place of --nodes, or before an outside bot is asked
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    think: Option<f64>,
    /// Seconds that a bot may take to start, or to give any answer [default: 10]
    #[arg(long, value_name = "S", hide = true, value_parser = positive)]
    patience: Option<f64>,
    #[command(flatten)]
    game: GameFlags,
    /// uniform, bag, java, or letters in the pieces' proportions, such as sz or SSZZI [default: uniform, or bag under
    /// guideline rules]
    #[arg(long, value_name = "NAME|LETTERS", help_heading = "Game")]
    randomizer: Option<Randomizer>,
    /// A file of piece letters to play in order
    #[arg(long, value_name = "FILE", conflicts_with_all = ["randomizer", "seed"], help_heading = "Game")]
    pieces: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineFlags,
}

/// For `mut_args`: shows the flags of an outside bot, in a command that can run one.
pub(super) fn show_bot(arg: Arg) -> Arg {
    if ["bot", "patience"].contains(&arg.get_id().as_str()) { arg.hide(false) } else { arg }
}

impl From<PlayerFlags> for PlayerSettings {
    fn from(flags: PlayerFlags) -> Self {
        let PlayerFlags {
            model, preset, preview, chance, beam, search, simulations, randomizer, pieces, ..
        } = flags;
        let (game, machine) = (flags.game.into(), flags.machine.into());
        let outside = BotSettings { bot: flags.bot, think: flags.think, patience: flags.patience };
        Self {
            model,
            objective: flags.objective,
            nodes: flags.nodes,
            safety: flags.safety,
            preset,
            preview,
            chance,
            beam,
            search,
            simulations,
            outside,
            game,
            randomizer,
            pieces,
            machine,
        }
    }
}

#[derive(Args, Clone, Debug)]
pub(super) struct BudgetFlags {
    /// Work for this long, then print the command that repeats the run
    #[arg(long, value_name = "S", value_parser = positive, conflicts_with = "steps")]
    seconds: Option<f64>,
    /// Work for this many steps, which repeats exactly
    #[arg(long, value_name = "N", value_parser = count)]
    steps: Option<u64>,
}

impl From<BudgetFlags> for BudgetSettings {
    fn from(BudgetFlags { seconds, steps }: BudgetFlags) -> Self {
        Self { seconds, steps }
    }
}

/// The flags of some options of the library.
#[derive(Clone, Debug)]
pub(super) struct Flags<T>(pub T);

impl<T: Options> Args for Flags<T> {
    fn augment_args(command: Command) -> Command {
        command.args(T::flags().into_iter().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: Options> FromArgMatches for Flags<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let options = T::from_keywords(given(&T::flags(), matches));
        options
            .map(Self)
            .map_err(|error| clap::Error::raw(ErrorKind::ValueValidation, spell(&error.message())))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|options| *self = options)
    }
}

fn given(flags: &[Flag], matches: &ArgMatches) -> Keywords {
    let mut keywords = Keywords::default();
    for Flag { name, arity, .. } in flags {
        match arity {
            _ if matches.value_source(name) != Some(ValueSource::CommandLine) => {}
            Arity::Switch => keywords.push(name, Vec::new()),
            _ => keywords.push(name, matches.get_raw(name).into_iter().flatten().map(Into::into).collect()),
        }
    }
    keywords
}

fn argument(Flag { name, help, group, value_name, arity, choices, check, .. }: Flag) -> Arg {
    // Shared options are called GameSettings and the like, and stand under their own heading.
    let bare = Arg::new(name)
        .long(name.replace('_', "-"))
        .help(help.trim())
        .help_heading(group.strip_suffix("Settings"));
    let valued = bare.clone().value_name(value_name).allow_negative_numbers(true);
    let valued = if choices.is_empty() {
        valued.value_parser(
            OsStringValueParser::new()
                .try_map(move |word| check(&word).map(|()| word).map_err(|error| spell(&error.message()))),
        )
    } else {
        let described = |(name, about): (&'static str, &'static str)| {
            PossibleValue::new(name).help(about.trim_matches([' ', '.']))
        };
        valued.ignore_case(true).value_parser(PossibleValuesParser::new(choices.into_iter().map(described)))
    };
    match arity {
        Arity::Switch => bare.action(ArgAction::SetTrue),
        Arity::One => valued,
        Arity::OneOr(usual) => valued.num_args(0..=1).default_missing_value(usual),
        Arity::Many => valued.num_args(1..).action(ArgAction::Append),
    }
}

/// For `mut_args`: keeps these flags out of a command's help.
pub(super) fn hide(names: &'static [&'static str]) -> impl FnMut(Arg) -> Arg {
    move |arg| if names.contains(&arg.get_id().as_str()) { arg.hide(true) } else { arg }
}
