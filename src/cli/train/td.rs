//! `quadrop train td`.

use super::player::{Defaults, ModelFlags, NetKind};
use super::session::SessionFlags;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::numbers::positive;
use crate::error::{Result, ensure};
use crate::learn::Td;
use crate::model::Output;
use crate::run::Budget;

/// Learn the logarithm of the risk of losing, by temporal differences. This trains the strongest players
///
/// The default budget is 120 seconds. A step learns from 2,048 new boards.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  quadrop train td --height 10 --seconds 120 --out mine.safetensors --curve mine"
)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    session: SessionFlags,
    /// The discount on the risk of each later piece, below 1
    #[arg(long, value_name = "X", default_value_t = 0.98, value_parser = positive)]
    gamma: f64,
    /// The learning rate at the start. It falls to zero
    #[arg(long, value_name = "X", default_value_t = 0.008, value_parser = positive)]
    rate: f64,
    /// Play an eighth of the games on shorter boards, down to this height
    #[arg(long, value_name = "N")]
    shortest: Option<usize>,
    #[command(flatten)]
    model: ModelFlags,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { session, gamma, rate, shortest, model } = self;
        let defaults = Defaults { net: NetKind::Mlp, mlp_inputs: "mlp", output: Output::LogRisk };
        let (student, command) = model.student("td", &session, defaults, None)?;
        let shortest = shortest.unwrap_or(student.rules.height());
        ensure!(
            !student.rules.is_guideline(),
            "td trains under classic or reference rules; its models play guideline rules too"
        );
        ensure!(gamma < 1.0, "--gamma must be below 1, not {gamma}");
        ensure!(
            (4..=student.rules.height()).contains(&shortest),
            "--shortest must be from 4 to the height, not {shortest}"
        );
        let command = format!("{command} --gamma {gamma} --rate {rate} --shortest {shortest}");
        let td = Td { student, shortest, gamma, rate };
        session.train(console, &model.machine, &td, command, Budget::Seconds(120.0))
    }
}
