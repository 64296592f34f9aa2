//! `quadrop analyze`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::Status;
use super::console::{print, print_json};
use super::flags::PlayerFlags;
use super::picture::{Picture, side_by_side};
use crate::error::{Place, Result, ensure};
use crate::eval::JavaExact;
use crate::files;
use crate::formats::positions::{self, Position};
use crate::formats::queue;
use crate::game::{Columns, Piece, Randomizer, Rules};
use crate::model::Feature;
use crate::run::Setup;
use crate::search::{Beam, RankedMove};

const LIMIT_MB: u64 = 256;
/// How many of the best placements are drawn.
const DRAWN: usize = 5;

/// Rank every legal placement on a board
///
/// The search is exact unless --beam is given or it would be too large. A preview that the queue
/// lacks is treated as unknown.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  printf '##....####\\n###..#####\\n' | quadrop analyze --queue OI")]
pub(super) struct Args {
    /// A drawn board, or JSON Lines with `board` and `piece`; - is standard input [default: -]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
    /// The current piece and then the preview, such as TIO. It overrides the file's pieces
    #[arg(long, value_name = "PIECES")]
    queue: Option<String>,
    /// Print a line of JSON for each position
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    player: PlayerFlags,
}

/// A position, with the player that will rank its moves.
struct Task {
    position: Position,
    setup: Setup,
}

impl Args {
    pub(super) fn run(self) -> Result<Status> {
        let setup = self.player.setup()?;
        let queue = match (&self.queue, &setup.randomizer) {
            (Some(letters), _) => Some(queue::parse(letters).at("--queue")?),
            (None, Randomizer::Sequence(pieces)) => Some(pieces.to_vec()),
            (None, _) => None,
        };
        let (name, positions) = self.read()?;
        let task = |position: Position| {
            let line = position.line;
            let task = self.task(&setup, position, queue.as_deref());
            match line {
                Some(line) => task.on_line(line),
                None => task,
            }
        };
        let tasks: Vec<Task> = positions.into_iter().map(task).collect::<Result<_>>().in_file(name)?;
        self.player.machine.install(|| {
            for tasks in tasks.chunks(8 * rayon::current_num_threads()) {
                let rankings: Vec<_> = tasks.par_iter().map(Task::rank).collect::<Result<_>>()?;
                tasks.iter().zip(rankings).try_for_each(|(task, moves)| match self.json {
                    true => print_json([task.to_json(&moves), task.setup.to_json()]),
                    false => print(task.describe(&moves)),
                })?;
            }
            Ok(Status::Done)
        })
    }

    fn read(&self) -> Result<(&Path, Vec<Position>)> {
        let (name, bytes) = match self.file.as_deref() {
            None if std::io::stdin().is_terminal() => (Path::new("an empty board"), Vec::new()),
            path => files::read_or_stdin(path.unwrap_or(Path::new("-")), LIMIT_MB)?,
        };
        if self.file.is_none() && bytes.is_empty() {
            return Ok((name, vec![Position::default()]));
        }
        Ok((name, positions::parse(&bytes).in_file(name)?))
    }

    fn task(&self, setup: &Setup, mut position: Position, queue: Option<&[Piece]>) -> Result<Task> {
        position.queue = queue.map_or(position.queue, <[Piece]>::to_vec);
        ensure!(
            !position.queue.is_empty(),
            "there is no piece to place; name it with --queue, such as --queue TI"
        );
        if let (Some(own), Some(flag)) = (position.height, self.player.board.height) {
            ensure!(own == flag, "this position has height {own}, and --height is {flag}");
        }
        let rules = Rules::named(setup.rules.name(), position.height.or(self.player.board.height))?;
        rules.check_board(&position.board)?;
        let mut lookahead = setup.lookahead.for_queue(position.queue.len())?;
        if self.player.beam.is_none() {
            lookahead = lookahead.with_beam(Beam::FULL).unwrap_or(lookahead);
        }
        position.queue.truncate(1 + lookahead.preview());
        Ok(Task { position, setup: Setup { rules, lookahead, ..setup.clone() } })
    }
}

impl Task {
    fn rank(&self) -> Result<Vec<RankedMove>> {
        let Self { position, setup } = self;
        setup.bot().rank_with_bag(setup.rules, &position.board, &position.queue, setup.randomizer.first_bag())
    }

    fn letters(&self) -> String {
        self.position.queue.iter().map(|piece| piece.letter()).collect()
    }

    fn to_json(&self, moves: &[RankedMove]) -> Value {
        let rules = self.setup.rules;
        let one = |ranked: &RankedMove| {
            let RankedMove { placement, value, cleared, after, .. } = ranked;
            let features: Map<_, _> =
                Feature::all().map(|f| (f.name().to_owned(), ranked.feature(f).into())).collect();
            let mut fields = json!({
                "cells": placement.cells(),
                "rotation": placement.rotation(),
                "cleared": cleared,
                "after": after,
                "value": value,
                "features": features,
                "keys": placement.keys().collect::<Vec<_>>(),
            });
            if rules == Rules::REFERENCE {
                let columns = Columns::of(after);
                fields["rot"] = placement.rotation().into();
                fields["col"] = placement.box_column().into();
                fields["row"] = placement.box_row(rules.height()).into();
                fields["over"] = rules.is_topped_out(&columns).into();
                fields["reference_features"] =
                    JavaExact::inputs(&columns, rules.height() as u32).to_vec().into();
            }
            fields
        };
        let (moves, Position { board, queue, .. }) =
            (moves.iter().map(one).collect::<Vec<_>>(), &self.position);
        json!({"board": board, "piece": queue[0], "queue": self.letters(), "moves": moves})
    }

    fn describe(&self, moves: &[RankedMove]) -> String {
        let Self { position, setup } = self;
        let mut lines = vec![format!("{}\nQueue {}", setup.player_and_rules(), self.letters())];
        if moves.is_empty() {
            return format!("{}\n{}{} has no legal move\n", lines[0], position.board, position.queue[0]);
        }
        let picture = |(rank, ranked): (usize, &RankedMove)| Picture {
            captions: vec![format!("#{rank}")],
            rows: position.board.rows(),
            marks: ranked.placement.cells().map(|cell| (cell, ranked.placement.piece().letter())).to_vec(),
        };
        lines.push(side_by_side(&(1..).zip(moves).take(DRAWN).map(picture).collect::<Vec<_>>()));
        lines.push(format!("\nrank {:>12}  lines  {:<24} keys", "value", "cells (x,y)"));
        for (rank, RankedMove { placement, value, cleared, .. }) in (1..).zip(moves) {
            let cells = placement.cells().map(|[x, y]| format!("{x},{y}")).join(" ");
            let keys: Vec<_> = placement.keys().map(|key| key.to_string()).collect();
            let value = if value.abs() < 1e6 { format!("{value:.3}") } else { format!("{value:.3e}") };
            lines.push(format!("{rank:>4} {value:>12}  {cleared:>5}  {cells:<24} {}", keys.join(" ")));
        }
        lines.join("\n") + "\n"
    }
}
