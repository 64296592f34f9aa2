//! `quadrop compare`.

use super::console::Console;
use super::flags::{BudgetFlags, PlayerFlags};
use super::{Status, estimate, play};
use crate::error::Result;
use crate::run::{Survival, Verdict};
use crate::settings::CompareSettings;
use crate::text::rounded;

/// Say which of two players survives longer
///
/// Short games are played out, and long ones are estimated. The default budget is 10 seconds.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  quadrop compare mlp dt20 --preset greedy --height 8\n  \
    quadrop compare dt20,beam=full dt20,beam=4,2 --preset two-piece --height 6")]
#[command(mut_arg("pieces", |arg| arg.hide(true)), mut_arg("model", |arg| arg.hide(true)))]
pub(super) struct Args {
    /// A model, with any flags of its own after commas: mlp,preview=0,beam=full
    a: String,
    /// The other player
    b: String,
    #[command(flatten)]
    budget: BudgetFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    player: PlayerFlags,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let settings = CompareSettings { budget: self.budget.into(), player: self.player.into() };
        let verdict = settings.run(&self.a, &self.b, &console.control())?;
        if self.json {
            return console.print_serialized(&verdict).map(|()| console.status());
        }
        for (name, (conditions, side)) in
            ["A", "B"].into_iter().zip(verdict.conditions.iter().zip(&verdict.sides))
        {
            let figures = match side {
                Survival::Played(summary) => play::describe_survival(summary),
                Survival::Estimated(estimate) => estimate::describe(estimate),
            };
            console.print(format_args!("{name}: {conditions}\n   {figures}"))?;
        }
        console.print(conclusion(&verdict))?;
        console.print(format_args!("Repeat with: {}", verdict.command.unwrap_or_default()))?;
        Ok(console.status())
    }
}

fn conclusion(verdict: &Verdict) -> String {
    let Some((ratio, [low, high])) = verdict.ratio else {
        return "There is no ratio until both players have lost and cleared a line".to_owned();
    };
    let winner = match (low > 1.0, high < 1.0) {
        (true, _) => "A survives longer",
        (_, true) => "B survives longer",
        _ => "Too close to call",
    };
    let [ratio, low, high] =
        [ratio, low, high].map(|x| if x < 0.1 { format!("{x:.2e}") } else { rounded(x) });
    format!("{winner}: A / B = {ratio} (95% interval {low} to {high}), {}", verdict.sides[0].method())
}
