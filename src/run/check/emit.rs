//! Writes a trace in the plain layout, for other engines to check themselves against.

use std::io::Write;
use std::path::Path;

use super::signed_cells;
use crate::error::{Result, io_error};
use crate::eval::{FeatureCounter, FeatureCounts};
use crate::formats::trace::{Features, Logged, Step, VERSION};
use crate::game::{Columns, Limit};
use crate::model::Feature;
use crate::run::{Setup, Stop};

/// Plays up to `moves` moves, game after game, and logs every result. Returns how many it played.
pub(crate) fn emit(setup: &Setup, moves: u64, stop: &Stop, out: &mut dyn Write, name: &Path) -> Result<u64> {
    let mut write = |step: Step| {
        serde_json::to_writer(&mut *out, &step)
            .map_err(Into::into)
            .and_then(|()| writeln!(out))
            .map_err(io_error(name))
    };
    let rules = setup.rules;
    let (name, height) = (Some(rules.name().to_owned()), Some(rules.height()));
    write(Step { version: Some(VERSION), rules: name, height, ..Step::default() })?;

    let (mut bot, mut counter) = (setup.bot(), FeatureCounter::new(setup.backend, Feature::all().collect()));
    let (mut number, mut game, mut played) = (0, setup.game(0), 0);
    while played < moves && !stop.is_requested() {
        let before = *game.outcome();
        let Some(placement) = game.step(&mut bot, Limit::NONE) else {
            number += 1;
            game = setup.game(number);
            continue;
        };
        let mut features = None;
        counter.placements(
            rules,
            &Columns::of(&before.board),
            placement.piece,
            &mut |other, sheet: &FeatureCounts, lane| {
                if other == placement {
                    let named =
                        Feature::all().map(|feature| (feature.name().to_owned(), sheet.value(feature, lane)));
                    features = Some(Features::Named(named.collect()));
                }
            },
        );
        let after = game.outcome();
        let logged = Logged {
            cells: Some(signed_cells(placement)),
            cleared: Some((after.lines - before.lines) as u32),
            after: Some(after.board.rows().to_vec()),
            over: Some(after.end.is_loss()),
            features,
            ..Logged::default()
        };
        let (game, piece) = (Some(number.into()), Some(placement.piece));
        write(Step {
            game,
            piece,
            logged,
            lines: Some(after.lines),
            score: Some(after.score),
            ..Step::default()
        })?;
        played += 1;
    }
    Ok(played)
}
