//! The `quadrop` command: one file for each subcommand. Nothing else in the crate prints.
//!
//! This module is public for the binary alone. The flags are promised to stay, and it is not.

mod analyze;
mod bench;
mod check;
mod compare;
mod console;
mod estimate;
mod flags;
mod human;
mod models;
mod perfect;
mod perft;
mod picture;
mod play;
mod positions;
mod replay;
mod review;
mod signals;
mod table;
mod tbp;
mod train;
mod tui;
mod twenty48;
mod versus;
mod watch;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};
use quadrop_base::error::{Error, Result};

use self::console::Console;

/// A very fast Tetris engine, checked against a naive reference simulator.
#[derive(Parser)]
#[command(name = "quadrop", version, max_term_width = 100)]
#[command(
    after_help = "Exit status: 0 done, 1 a check found a difference, 2 bad input, 3 a gate could not tell, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Play(play::Args),
    Analyze(analyze::Args),
    Perfect(perfect::Args),
    Check(check::Args),
    Bench(bench::Args),
    Models(models::Args),
    Estimate(estimate::Args),
    Compare(compare::Args),
    Versus(versus::Args),
    Perft(perft::Args),
    Tbp(tbp::Args),
    Watch(watch::Args),
    Human(human::Args),
    Replay(replay::Args),
    Review(review::Args),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(quadrop completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
    #[command(subcommand)]
    Train(train::Method),
    #[command(subcommand, name = "2048")]
    Twenty48(twenty48::Command),
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done = 0,
    Difference = 1,
    BadInput = 2,
    Inconclusive = 3,
    Interrupted = 130,
}

/// Runs the command line and returns its exit status. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(versus::join_bounds(arguments)) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let console = Console::default();
    let result = cli.command.run(&console);
    console.end_progress();
    let status = match result {
        Ok(status) => status,
        Err(Error::Io { cause, .. }) if cause.kind() == std::io::ErrorKind::BrokenPipe => Status::Done,
        Err(error) => {
            console::note(format_args!("error: {}", console::spell(&error.message())));
            Status::BadInput
        }
    };
    status as u8
}

impl Command {
    fn run(self, console: &Console) -> Result<Status> {
        match self {
            Self::Play(args) => args.run(console),
            Self::Analyze(args) => args.run(console),
            Self::Perfect(args) => args.run(console),
            Self::Check(args) => args.run(console),
            Self::Bench(args) => args.run(console),
            Self::Models(args) => args.run(console),
            Self::Estimate(args) => args.run(console),
            Self::Compare(args) => args.run(console),
            Self::Versus(args) => args.run(console),
            Self::Perft(args) => args.run(console),
            Self::Tbp(args) => args.run(console),
            Self::Watch(args) => args.run(console),
            Self::Human(args) => args.run(console),
            Self::Replay(args) => args.run(console),
            Self::Review(args) => args.run(console),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "quadrop", &mut script);
                console.print(String::from_utf8_lossy(&script)).map(|()| Status::Done)
            }
            Self::Train(method) => method.run(console),
            Self::Twenty48(command) => command.run(console),
        }
    }
}
