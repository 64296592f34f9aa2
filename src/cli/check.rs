//! `quadrop check`.

use std::path::{Path, PathBuf};

use quadrop_base::error::{Place, Result, ensure};
use quadrop_base::keywords::Options;
use quadrop_base::keywords::numbers::count;
use quadrop_base::text::{grouped, printable, shell_word};
use quadrop_engine::AnyPlayer;
use quadrop_engine::search::Lookahead;
use quadrop_game::Rules;
use quadrop_jobs::settings::Settings;
use quadrop_jobs::{
    Conditions, Counterexample, CrossCheck, Difference, EngineCheck, Findings, TraceCheck, TraceWriter,
};
use quadrop_model::Objective;
use quadrop_run::Control;
use serde_json::{Value, json};

use super::Status;
use super::analyze::open_or_stdin;
use super::console::Console;
use super::flags::{Flags, positive};
use super::picture::{Picture, side_by_side};

/// Check the engine against the naive reference simulator, or another engine against this one
///
/// Rules, heights, models and searches vary from position to position, and every back end is checked.
/// Flags narrow that. docs/checking.md gives the lines of an --engine, and the layouts of a trace.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quadrop check --positions 100k\n  quadrop check --engine \"python3 examples/engine.py\"\n  \
        quadrop check --trace my-engine.jsonl"
)]
#[command(mut_arg("pieces", |arg| arg.hide(true)))]
pub(super) struct Args {
    /// How many random positions to check, or how many moves to emit [default: 10000; 1000 for an engine or to emit]
    #[arg(long, value_name = "N", value_parser = count, conflicts_with = "trace")]
    positions: Option<u64>,
    /// Check only this position of the seed, counting from 0
    #[arg(long, value_name = "K", value_parser = count, conflicts_with_all = ["positions", "trace", "emit"])]
    position: Option<u64>,
    /// Start your engine, ask it for the moves of nasty positions, and shrink the first difference. The rules are
    /// classic unless --rules says otherwise
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["trace", "emit"])]
    engine: Option<String>,
    /// How long your engine may take for an answer [default: 10]
    #[arg(long, value_name = "S", value_parser = positive, requires = "engine")]
    timeout: Option<f64>,
    /// Check another program's trace; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "emit")]
    trace: Option<PathBuf>,
    /// Write a trace of the player's games in the plain layout; - is standard output
    #[arg(long, value_name = "FILE")]
    emit: Option<PathBuf>,
    /// How far two numbers may differ [default: 1e-4, but 0.1 for a log-risk network against the reference]
    #[arg(long, value_name = "X")]
    tolerance: Option<f64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Flags<Settings>,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        let player = self.settings.0.clone();
        ensure!(player.pieces.is_none(), "`check` draws its own pieces, so it takes no --pieces");
        ensure!(self.positions != Some(0), "--positions must be at least 1");
        let (setup, mut bot) = player.resolve(None, &console.warnings())?;
        if let Some(path) = &self.emit {
            player.refuse_to_overwrite_inputs([&self.emit])?;
            let control = player.machine.control(&console.control());
            return control
                .install(|| self.emit(path, setup, &mut bot, &control, console))
                .map(|()| console.status());
        }
        let is_survivor = setup.player.objective() == Some(Objective::Survive);
        ensure!(is_survivor, "only --emit takes a player other than a model that plays to survive");
        let (findings, other) = match (&self.trace, &self.engine) {
            (Some(path), _) => (self.check_trace(path, &player, setup, console)?, "trace"),
            (_, Some(command)) => {
                (self.engine_check(command, &player, &setup)?.run_with(&console.control())?, "yours")
            }
            _ => (
                self.cross_check(&player, setup).run_with(&player.machine.control(&console.control()))?,
                "reference",
            ),
        };
        let Findings { positions, placements, searches, differences, first, compared, ignored, .. } =
            &findings;
        let command = first.as_ref().map(|difference| self.command(difference, &player));
        if self.json {
            console.print_json([
                json!({
                    "checked": placements,
                    "positions": positions,
                    "searches": searches,
                    "differences": differences,
                    "first_difference": first,
                    "command": command,
                }),
                json!(self.engine.is_some().then(|| json!({"compared": compared, "ignored": ignored}))),
            ])?;
        } else {
            if let (Some(difference), Some(command)) = (first, command) {
                console.print(self.show(difference, other))?;
                console.print(format_args!("Repeat with: {command}"))?;
            }
            let [positions, placements, searches, differences] =
                [positions, placements, searches, differences].map(|&n| grouped(n));
            console.print(match (&self.engine, first) {
                (None, _) => format!(
                    "Checked {placements} placements and {searches} searches in {positions} positions against the {other}: {differences} differ"
                ),
                (Some(_), first) => format!(
                    "Checked {placements} placements in {positions} positions of your engine{}\nCompared: {}",
                    if first.is_some() { ", up to the first that differs" } else { ": 0 differ" },
                    Vec::from_iter(compared.iter().copied()).join(", ")
                ),
            })?;
        }
        Ok(if *differences > 0 { Status::Difference } else { console.status() })
    }

    fn emit(
        &self,
        path: &Path,
        setup: Conditions,
        bot: &mut Box<dyn AnyPlayer>,
        control: &Control,
        console: &Console,
    ) -> Result<()> {
        let writer = TraceWriter::new(setup.deal.rules)
            .seed(setup.deal.seed)
            .randomizer(setup.deal.randomizer.clone());
        let writer = self.positions.into_iter().fold(writer, TraceWriter::moves);
        if path == "-" {
            return writer.write(bot, std::io::stdout().lock(), control).map(drop);
        }
        let moves = writer.save(bot, path, control)?;
        match self.json {
            true => console
                .print_json([json!({"emitted": moves, "checked": 0, "differences": 0}), setup.to_json()]),
            false => console.print(format_args!(
                "Wrote {} moves to {}",
                grouped(moves),
                printable(&path.display().to_string())
            )),
        }
    }

    fn check_trace(
        &self,
        path: &Path,
        player: &Settings,
        setup: Conditions,
        console: &Console,
    ) -> Result<Findings> {
        let (name, items) = open_or_stdin(path)?;
        // A caught signal could not end a wait for standard input.
        let control = if path == "-" { console.warnings() } else { console.control() };
        let mut check = TraceCheck::new(setup.deal.rules).backend(setup.player.backend.unwrap_or_default());
        if player.player.model.is_some() {
            check = setup.player.model.into_iter().fold(check, |check, model| check.model(model));
        }
        self.tolerance.into_iter().fold(check, TraceCheck::tolerance).check(items, &control).in_file(name)
    }

    fn engine_check(&self, command: &str, player: &Settings, setup: &Conditions) -> Result<EngineCheck> {
        ensure!(
            player.player.keywords().names().next().is_none() && player.game.randomizer.is_none(),
            "--engine checks moves and features, so it takes no model, search or randomizer"
        );
        let mut check = EngineCheck::new(command).seed(setup.deal.seed);
        if player.game.height.is_some() || setup.deal.rules != Rules::default() {
            check = check.rules(setup.deal.rules);
        }
        check = self.timeout.into_iter().fold(check, EngineCheck::timeout);
        check = self.tolerance.into_iter().fold(check, EngineCheck::tolerance);
        check = self.positions.into_iter().fold(check, EngineCheck::positions);
        Ok(self.position.into_iter().fold(check, EngineCheck::position))
    }

    /// Whatever the flags leave open varies from position to position.
    fn cross_check(&self, player: &Settings, setup: Conditions) -> CrossCheck {
        let mut check = CrossCheck::new().seed(setup.deal.seed);
        if player.game.rules.is_some() || player.game.height.is_some() || player.player.is_java() {
            check = check.rules(setup.deal.rules);
        }
        if player.player.model.is_some() || player.player.is_java() {
            check = setup.player.model.into_iter().fold(check, |check, model| check.model(model));
        }
        if ["preset", "preview", "chance", "beam", "search"].iter().any(|name| player.portable().has(name)) {
            check = check.lookahead(setup.player.lookahead.unwrap_or(Lookahead::GREEDY));
        }
        check = player.machine.backend.into_iter().fold(check, CrossCheck::backend);
        check = self.tolerance.into_iter().fold(check, CrossCheck::tolerance);
        check = self.positions.into_iter().fold(check, CrossCheck::positions);
        self.position.into_iter().fold(check, CrossCheck::position)
    }

    fn command(&self, difference: &Difference, player: &Settings) -> String {
        let needs_earlier =
            difference.counterexample.as_ref().is_some_and(|found| found.needs_earlier_positions);
        let start = match &self.trace {
            Some(path) => format!("quadrop check --trace {}", shell_word(&path.display().to_string())),
            None if needs_earlier && self.position.is_none() => {
                format!("quadrop check --positions {}", difference.place + 1)
            }
            None => format!("quadrop check --position {}", difference.place),
        };
        let start =
            self.engine.iter().fold(start, |start, engine| start + " --engine " + &shell_word(engine));
        let start = self.timeout.iter().fold(start, |start, seconds| format!("{start} --timeout {seconds}"));
        player.portable().command(&start)
            + &self.tolerance.map_or(String::new(), |x| format!(" --tolerance {x}"))
    }

    fn show(&self, difference: &Difference, other: &str) -> String {
        let Difference { place, what, before, ours, theirs, counterexample, .. } = difference;
        if let Some(counterexample) = counterexample {
            return show_counterexample(difference, counterexample);
        }
        let place = match &self.trace {
            Some(path) => format!("{}, line {place}", path.display()),
            None => format!("position {place}"),
        };
        let boards = [("before", Some(before)), ("engine", ours.as_ref()), (other, theirs.as_ref())];
        let picture = |(caption, rows): (&str, Option<_>)| {
            rows.map(|rows: &Vec<u16>| Picture {
                captions: vec![caption.to_owned()],
                rows,
                marks: Vec::new(),
            })
        };
        let pictures: Vec<_> = boards.into_iter().filter_map(picture).collect();
        format!(
            "{}\n{}",
            printable(&format!("First difference, at {place}: {what}")),
            side_by_side(&pictures)
        )
    }
}

/// Each side's move on the shrunk position, the board that it leaves, and its line of JSON.
fn show_counterexample(difference: &Difference, found: &Counterexample) -> String {
    let Difference { place, what, before, ours, theirs, .. } = difference;
    let letter = found.position["piece"].as_str().and_then(|piece| piece.chars().next()).unwrap_or('?');
    let picture = |captions: [&str; 2], rows, marks| Picture {
        captions: captions.map(str::to_owned).to_vec(),
        rows,
        marks,
    };
    let mut pictures = vec![picture(["", "position"], before, Vec::new())];
    for (side, step, after) in
        [("quadrop", &found.our_move, ours), ("your engine", &found.their_move, theirs)]
    {
        let Some(step) = step else { continue };
        // A wrong cell may lie off the board.
        let cells = step["cells"].as_array().into_iter().flatten();
        let marks = cells.filter_map(|cell| Some((serde_json::from_value(cell.clone()).ok()?, letter)));
        pictures.push(picture([side, "move"], before, marks.collect()));
        pictures.extend(after.iter().map(|rows| picture([side, "after"], rows, Vec::new())));
    }
    let cells: u32 = before.iter().map(|row| row.count_ones()).sum();
    let written = |step: &Option<Value>| step.as_ref().map_or("no such move".to_owned(), Value::to_string);
    let mut lines = vec![
        format!("First difference, at position {place}: {what}"),
        side_by_side(&pictures),
        format!("Position:    {}", found.position),
        format!("quadrop:     {}", written(&found.our_move)),
        format!("Your engine: {}", written(&found.their_move)),
        match found.needs_earlier_positions {
            true => "Started afresh, your engine gets this position right, so its answers depend on more than the line \
                that it is sent".to_owned(),
            false => format!("The board was shrunk from {} filled cells to {cells}", found.shrunk_from),
        },
    ];
    lines.extend(
        found
            .convention
            .iter()
            .map(|words| format!("A convention would explain your engine's answer: {words}")),
    );
    lines.join("\n")
}
