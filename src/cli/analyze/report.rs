//! What `analyze` says about one position.

use std::fmt;

use serde_json::{Map, Value, json};

use super::Task;
use crate::cli::picture::{Picture, side_by_side};
use crate::error::Result;
use crate::eval::JavaExact;
use crate::formats::{fumen, queue};
use crate::game::{Columns, Key, Placement, Route, Rules, Spin, Supply};
use crate::model::Feature;
use crate::search::RankedMove;

/// How many of the best placements are drawn.
const DRAWN: usize = 5;

pub(super) struct Report<'a> {
    task: &'a Task,
    moves: Vec<(RankedMove, Route)>,
    /// The recommended line, unless it reaches higher than a fumen can.
    fumen: Option<String>,
}

impl<'a> Report<'a> {
    pub(super) fn new(task: &'a Task) -> Result<Self> {
        let (rules, board) = (task.setup.rules, &task.position.board);
        let with_route = |ranked: RankedMove| {
            let route = rules.route(board, ranked.placement).expect("a legal move has a route");
            (ranked, route.with_current(task.queue[0]))
        };
        let ranked = task.setup.bot().rank_as(task.setup.lookahead, rules, board, task.supply())?;
        let line = ranked.first().map_or(Vec::new(), |best| line_from(task, best.placement));
        Ok(Self {
            task,
            fumen: fumen::encode(board, &line).ok(),
            moves: ranked.into_iter().map(with_route).collect(),
        })
    }

    /// The rated move's rank, counting moves of equal value as one place, and what it gives up.
    fn rating(&self) -> Option<(usize, &RankedMove, f64)> {
        let (rated, _) = self.moves.iter().find(|(ranked, _)| Some(ranked.placement) == self.task.rated)?;
        let better = self.moves.iter().filter(|(other, _)| other.value > rated.value).count();
        Some((better + 1, rated, self.moves[0].0.value - rated.value))
    }

    pub(super) fn to_json(&self) -> [Value; 2] {
        let Task { position, setup, .. } = self.task;
        let mut fields = json!({
            "board": position.board,
            "piece": position.queue[0],
            "queue": queue::letters(&position.queue),
            "held": position.held,
            "moves": self.moves.iter().map(|(ranked, route)| move_json(setup.rules, ranked, route)).collect::<Vec<_>>(),
            "fumen": self.fumen,
        });
        if let Some((rank, rated, cost)) = self.rating() {
            fields["rated"] =
                json!({"cells": rated.placement.cells(), "rank": rank, "value": rated.value, "cost": cost});
        }
        [fields, setup.to_json()]
    }
}

/// A first move, and the moves for the rest of the known pieces that the search expects after it.
fn line_from(task: &Task, first: Placement) -> Vec<Placement> {
    let (rules, mut columns) = (task.setup.rules, Columns::of(&task.position.board));
    let (mut supply, mut line) = (task.supply(), vec![first]);
    while let ([_, rest @ ..], Some(&last)) = (supply.queue, line.last())
        && !rest.is_empty()
    {
        columns.place(last);
        supply = Supply { queue: rest, held: supply.hand().held_after(last), bag: supply.bag };
        let mut bot = task.setup.bot().lookahead(task.setup.lookahead.with_preview(rest.len() - 1));
        let Some(best) = bot.best(rules, &columns, supply).filter(|_| !rules.is_topped_out(&columns)) else {
            break;
        };
        line.push(best.placement);
    }
    line
}

fn move_json(rules: Rules, ranked: &RankedMove, route: &Route) -> Value {
    let RankedMove { placement, value, cleared, after, .. } = ranked;
    let features: Map<_, _> =
        Feature::all().map(|f| (f.name().to_owned(), ranked.feature(f).into())).collect();
    let mut fields = json!({
        "piece": placement.piece(),
        "cells": placement.cells(),
        "rotation": placement.rotation(),
        "cleared": cleared,
        "after": after,
        "value": value,
        "features": features,
        "keys": route.keys,
    });
    if rules.steers() {
        fields["spin"] = json!(route.spin);
    } else if rules == Rules::REFERENCE {
        let columns = Columns::of(after);
        fields["rot"] = placement.rotation().into();
        fields["col"] = placement.box_column().into();
        fields["row"] = placement.box_row(rules.height()).into();
        fields["over"] = rules.is_topped_out(&columns).into();
        fields["reference_features"] = JavaExact::inputs(&columns, rules.height() as u32).to_vec().into();
    }
    fields
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Task { position, setup, .. } = self.task;
        let held = position.held.map_or(String::new(), |held| format!(", holding {held}"));
        let queue = queue::letters(&position.queue[..position.queue.len().min(14)]);
        writeln!(f, "{}\nQueue {queue}{held}", setup.player_and_rules())?;
        if self.moves.is_empty() {
            return writeln!(f, "{}{} has no legal move", position.board, position.queue[0]);
        }
        let picture = |(rank, (ranked, _)): (usize, &(RankedMove, _))| {
            Picture::of_move(format!("#{rank}"), &position.board, ranked.placement)
        };
        writeln!(
            f,
            "{}",
            side_by_side(&(1..).zip(&self.moves).take(DRAWN).map(picture).collect::<Vec<_>>())
        )?;
        writeln!(f, "\nrank {:>12}  lines  {:<22} keys", "value", "piece and cells (x,y)")?;
        for (rank, (RankedMove { placement, value, cleared, .. }, route)) in (1..).zip(&self.moves) {
            let cells = placement.cells().map(|[x, y]| format!("{x},{y}")).join(" ");
            let run = |keys: &[Key]| {
                if keys.len() > 3 {
                    format!("{}*{}", keys[0], keys.len())
                } else {
                    vec![keys[0].to_string(); keys.len()].join(" ")
                }
            };
            let keys = route.keys.chunk_by(|a, b| a == b).map(run).collect::<Vec<_>>().join(" ");
            let spin = match route.spin {
                Spin::None => "",
                Spin::Mini => " (mini T-spin)",
                Spin::Full => " (T-spin)",
            };
            writeln!(
                f,
                "{rank:>4} {:>12}  {cleared:>5}  {} {cells:<20} {keys}{spin}",
                figure(*value),
                placement.piece()
            )?;
        }
        if let Some((rank, _, cost)) = self.rating() {
            writeln!(
                f,
                "\nThe rated move ranks {rank} of {}, and costs {} against the best",
                self.moves.len(),
                figure(cost)
            )?;
        }
        self.fumen.as_ref().map_or(Ok(()), |code| writeln!(f, "\nRecommended line: {code}"))
    }
}

fn figure(value: f64) -> String {
    if value.abs() < 1e6 { format!("{value:.3}") } else { format!("{value:.3e}") }
}
