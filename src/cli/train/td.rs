//! `quadrop train td`.

use super::player::{Defaults, ModelFlags, NetKind, Start};
use super::session::SessionFlags;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::error::{Result, ensure};
use crate::keywords::numbers::positive;
use crate::learn::{PatternTd, SelfPlay, Td};
use crate::model::Output;
use crate::run::Budget;

/// Learn the logarithm of the risk of losing, by temporal differences. This trains the strongest players
///
/// The default budget is 120 seconds. A step learns from 2,048 new boards, or 8,192 with --net patterns.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  quadrop train td --height 10 --seconds 120 --out mine.safetensors --curve mine"
)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    session: SessionFlags,
    /// The discount on the risk of each later piece, below 1 [default: 0.98, or 0.997 with --net patterns]
    #[arg(long, value_name = "X", value_parser = positive)]
    gamma: Option<f64>,
    /// The learning rate at the start. It falls to zero [default: 0.008, or 0.002 with --net patterns]
    #[arg(long, value_name = "X", value_parser = positive)]
    rate: Option<f64>,
    /// Play an eighth of the games on shorter boards, down to this height
    #[arg(long, value_name = "N")]
    shortest: Option<usize>,
    /// With --net patterns, the share of a preview's worth that the targets count, from 0 to 1. More suits a
    /// search, and less suits greedy play
    #[arg(long, value_name = "X", default_value_t = 0.0)]
    foresight: f64,
    #[command(flatten)]
    model: ModelFlags,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let Self { session, gamma, rate, shortest, foresight, model } = self;
        let Start { rules, seed, init, command } = model.start("td", &session, None)?;
        let (shortest, is_patterns) =
            (shortest.unwrap_or(rules.height()), model.asks_for_patterns(init.as_ref()));
        let (usual_gamma, usual_rate) = if is_patterns { (0.997, 0.002) } else { (0.98, 0.008) };
        let (gamma, rate) = (gamma.unwrap_or(usual_gamma), rate.unwrap_or(usual_rate));
        ensure!(
            !rules.steers(),
            "td trains under classic or reference rules; its models play guideline rules too"
        );
        ensure!(gamma < 1.0, "--gamma must be below 1, not {gamma}");
        ensure!(
            (4..=rules.height()).contains(&shortest),
            "--shortest must be from 4 to the height, not {shortest}"
        );
        ensure!((0.0..=1.0).contains(&foresight), "--foresight must be from 0 to 1, not {foresight}");
        ensure!(is_patterns || foresight == 0.0, "--foresight needs --net patterns");
        let mut command = format!("{command} --gamma {gamma} --rate {rate} --shortest {shortest}");
        if foresight > 0.0 {
            command += &format!(" --foresight {foresight}");
        }
        let games =
            SelfPlay { rules, shortest, foresight, backend: model.machine.backend.unwrap_or_default() };
        let budget = Budget::Seconds(120.0);
        if is_patterns {
            let td = PatternTd::new(games, model.pattern_sizes()?, init, seed, gamma, rate)?;
            return session.train(console, &model.machine, &td, command, budget);
        }
        let defaults = Defaults { net: NetKind::Mlp, mlp_inputs: "mlp", output: Output::LogRisk };
        let (student, _) = model.student("td", &session, defaults, None)?;
        session.train(console, &model.machine, &Td { student, games, gamma, rate }, command, budget)
    }
}
