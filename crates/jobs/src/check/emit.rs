//! Writes a trace in the plain layout, for other engines to check themselves against.

use std::io::Write;
use std::path::Path;

use quadrop_base::error::{Result, io_error};
use quadrop_base::files;
use quadrop_engine::Player;
use quadrop_engine::eval::{FeatureCounter, FeatureCounts};
use quadrop_formats::trace::{Features, Logged, Step, VERSION};
use quadrop_game::{Columns, Limit, Rules};
use quadrop_model::Feature;
use quadrop_run::Control;

use super::signed_cells;
use crate::Deal;
use crate::conditions::deal_setters;

/// Logs a player's games with every result and feature, for another engine to check itself against.
///
/// ```
/// use quadrop::{Bot, Control, Model, Rules, TraceCheck, TraceWriter};
///
/// let (mut bot, mut trace) = (Bot::new(Model::builtin("dt20")?), Vec::new());
/// TraceWriter::new(Rules::default()).moves(20).write(&mut bot, &mut trace, &Control::new())?;
/// assert_eq!(TraceCheck::new(Rules::default()).run(&trace)?.placements, 20);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TraceWriter {
    pub(super) deal: Deal,
    pub(super) moves: Option<u64>,
}

impl TraceWriter {
    /// A thousand moves.
    pub fn new(rules: Rules) -> Self {
        Self { deal: Deal::new(rules), moves: None }
    }

    deal_setters!();

    /// How many moves, over as many games as that takes.
    #[must_use]
    pub fn moves(self, moves: u64) -> Self {
        Self { moves: Some(moves), ..self }
    }

    /// Writes the trace to a stream, and returns how many moves it holds.
    pub fn write(&self, player: &mut dyn Player, mut out: impl Write, control: &Control) -> Result<u64> {
        self.log(player, &mut out, Path::new("the trace"), control)
    }

    /// Writes the trace to a file, atomically, and returns how many moves it holds.
    pub fn save(&self, player: &mut dyn Player, path: impl AsRef<Path>, control: &Control) -> Result<u64> {
        files::write_with(path.as_ref(), |out| self.log(player, out, path.as_ref(), control))
    }

    fn log(
        &self,
        player: &mut dyn Player,
        out: &mut dyn Write,
        name: &Path,
        control: &Control,
    ) -> Result<u64> {
        let backend = self.deal.played_by(player)?.player.backend.unwrap_or_default();
        let mut write = |step: Step| {
            serde_json::to_writer(&mut *out, &step)
                .map_err(Into::into)
                .and_then(|()| writeln!(out))
                .map_err(io_error(name))
        };
        let (rules, moves) = (self.deal.rules, self.moves.unwrap_or(1000));
        let (name, height) = (Some(rules.name().to_owned()), Some(rules.height()));
        write(Step { version: Some(VERSION), rules: name, height, ..Step::default() })?;

        let mut counter = FeatureCounter::new(backend, Feature::all().collect());
        let (mut number, mut game, mut played) = (0, self.deal.game(0), 0);
        while played < moves && !control.is_stopped() {
            let before = *game.outcome();
            let Some(placement) = game.step(player, Limit::NONE) else {
                player.failure().filter(|error| !control.stop.explains(error)).map_or(Ok(()), Err)?;
                // A player that gives up at once would never fill the trace.
                if before.pieces == 0 {
                    break;
                }
                number += 1;
                game = self.deal.game(number);
                continue;
            };
            let mut features = None;
            counter.placements(
                rules,
                &Columns::of(&before.board),
                placement.piece,
                &mut |other, counts: &FeatureCounts, lane| {
                    if other == placement {
                        let named = Feature::all()
                            .map(|feature| (feature.name().to_owned(), counts.value(feature, lane)));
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
            control.progress(played as f64 / moves as f64, "");
        }
        Ok(played)
    }
}
