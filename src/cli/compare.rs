//! `quadrop compare`.

use clap::Parser;
use serde_json::{Value, json};

use super::console::{Console, Progress};
use super::flags::{BudgetFlags, MachineFlags, PlayerFlags};
use super::{Status, estimate, play};
use crate::error::{Place, Result, ensure, quote};
use crate::run::{Budget, Comparison, Setup, Survival};
use crate::text::{rounded, shell_word};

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

/// The flags of one side.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct Side {
    #[command(flatten)]
    player: PlayerFlags,
}

impl Args {
    fn side(&self, text: &str) -> Result<Setup> {
        // A comma that no `name=` follows belongs to the value before it, as in `beam=6,3`.
        let mut words = vec!["--model=".to_owned()];
        for (i, part) in text.split(',').enumerate() {
            match words.last_mut().filter(|_| i == 0 || !(part.contains('=') || part.starts_with("no-"))) {
                Some(word) => word.extend([if i == 0 { "" } else { "," }, part]),
                None => words.push(format!("--{}", part.trim())),
            }
        }
        let own = Side::try_parse_from(words).map_err(|error| super::cause_of(&error));
        let setup = |Side { player }| {
            let MachineFlags { threads, backend } = player.machine;
            ensure!(
                threads.is_none() && backend.is_none(),
                "--threads and --backend are for both sides at once"
            );
            player.over(&self.player).setup()
        };
        own.and_then(setup).at(quote(text))
    }

    pub(super) fn run(self, console: &Console) -> Result<Status> {
        ensure!(self.player.model.is_none(), "each side names its own model, so leave out --model");
        let setups = [self.side(&self.a)?, self.side(&self.b)?];
        let (stop, budget) = (console.catch_signals(), self.budget.or(Budget::Seconds(10.0)));
        let comparison = self.player.machine.install(|| {
            let progress = Progress::new();
            Comparison::run(&setups, budget, &stop, &mut |share| progress.set(share))
        })?;

        let (ratio, flags) = (comparison.ratio(), self.player.given());
        let [a, b] = [&self.a, &self.b].map(|side| shell_word(side));
        let command = format!("quadrop compare {a} {b}{flags} --steps {}", comparison.steps);
        let method =
            if matches!(comparison.sides[0], Survival::Played { .. }) { "played" } else { "estimated" };
        let mut sides = Vec::new();
        for (name, (setup, side)) in ["A", "B"].into_iter().zip(setups.iter().zip(&comparison.sides)) {
            let (text, mut fields) = report(name, side);
            fields["settings"] = setup.to_json();
            sides.push((format!("{name}: {setup}\n   {text}"), fields));
        }
        if self.json {
            let converged = sides.iter().all(|side| side.1["converged"] == true);
            let figures =
                json!({"ratio": ratio.map(|r| r.value), "ci95": ratio.map(|r| r.ci95()), "method": method});
            console.print_json([figures, json!({"a": sides[0].1, "b": sides[1].1, "converged": converged, "steps": comparison.steps, "command": command})])?;
            return Ok(console.status());
        }
        sides.iter().try_for_each(|side| console.print(&side.0))?;
        match ratio.map(|ratio| (ratio.value, ratio.ci95())) {
            Some((ratio, [low, high])) => {
                let verdict = match (low > 1.0, high < 1.0) {
                    (true, _) => "A survives longer",
                    (_, true) => "B survives longer",
                    _ => "Too close to call",
                };
                let [ratio, low, high] =
                    [ratio, low, high].map(|x| if x < 0.1 { format!("{x:.2e}") } else { rounded(x) });
                console.print(format_args!(
                    "{verdict}: A / B = {ratio} (95% interval {low} to {high}), {method}"
                ))?;
            }
            None => console.print("There is no ratio until both players have lost and cleared a line")?,
        }
        console.print(format_args!("Repeat with: {command}"))?;
        Ok(console.status())
    }
}

/// One side's result as text and as JSON.
fn report(name: &str, side: &Survival) -> (String, Value) {
    match side {
        Survival::Played { summary, lines } => {
            let (mean, interval) = (lines.map(|lines| lines.value), lines.map(|lines| lines.ci95()));
            (
                play::describe_survival(summary),
                json!({
                    "method": "played",
                    "mean_lines": mean,
                    "ci95": interval,
                    "lower_bound": summary.lower_bound(),
                    "converged": true,
                    "pieces": summary.pieces,
                }),
            )
        }
        Survival::Estimated(found) => {
            estimate::warn_of_doubt(&format!("the estimate for {name}"), found);
            (estimate::describe(found), estimate::to_json(found))
        }
    }
}
