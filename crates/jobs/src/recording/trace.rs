//! A recording as a trace in the plain layout.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use quadrop_base::error::{Place, Result, ensure, io_error};
use quadrop_base::files;
use quadrop_formats::trace::{Logged, Step, VERSION};
use quadrop_game::{Columns, Outcome, Placement, Rules};
use quadrop_run::Control;

use super::Recording;

impl Recording {
    /// Writes moves as a trace that [`TraceCheck`](crate::TraceCheck) and imitation can read, and returns how many.
    /// `part` is a game and the numbers of its moves. With `None`, every game is written whole.
    pub fn save_trace(
        &mut self,
        part: Option<(u64, Range<u64>)>,
        path: impl AsRef<Path>,
        control: &Control,
    ) -> Result<u64> {
        let (path, rules) = (path.as_ref().to_owned(), self.rules());
        files::check_not_inputs([&path], [self.path.clone()])?;
        let (places, numbers) = match part {
            Some((game, numbers @ Range { start, end })) => {
                self.position(game, start)?;
                ensure!(start <= end, "the end, {end}, comes before the start, {start}");
                (self.file.entries_of(game), numbers)
            }
            None => (0..self.file.index.len(), 0..u64::MAX),
        };
        let mut entries = self.file.index[places].to_vec();
        entries.retain(|entry| entry.start < numbers.end && entry.reach() > numbers.start);
        files::write_with(&path, |out| {
            let (name, height) = (Some(rules.name().to_owned()), Some(rules.height()));
            let mut steps = vec![Step { version: Some(VERSION), rules: name, height, ..Step::default() }];
            let (mut written, mut last) = (0, None);
            for (done, &entry) in entries.iter().enumerate() {
                let chunk = self.file.chunk(entry)?;
                let before = last.filter(|&(game, _)| game == chunk.game).map(|(_, outcome)| outcome);
                if before.is_some() || numbers.start == 0 {
                    chunk.check_follows(&before.unwrap_or_default()).in_file(&self.path)?;
                }
                let outcome = chunk.replay(rules, |before, placement| {
                    if numbers.contains(&before.pieces) {
                        steps.push(step(rules, chunk.game, before, placement, numbers.start));
                        written += 1;
                    }
                });
                last = Some((chunk.game, outcome.in_file(&self.path)?));
                steps.drain(..).try_for_each(|step| write_line(out, &step)).map_err(io_error(&path))?;
                if control.is_stopped() {
                    break;
                }
                control.progress(done as f64 / entries.len() as f64, "");
            }
            ensure!(written > 0, "{}: there is no move to write", self.path.display());
            Ok(written)
        })
    }
}

/// A move, in a trace that takes up its game after `start` pieces.
fn step(rules: Rules, game: u64, before: &Outcome, placement: Placement, start: u64) -> Step {
    let mut after = *before;
    let logged = Logged {
        cells: Some(placement.cells().map(|cell| cell.map(|n| n as i32))),
        cleared: Some(after.place(placement)),
        after: Some(after.board.rows().to_vec()),
        over: rules.is_topped_out(&Columns::of(&after.board)).then_some(true),
        ..Logged::default()
    };
    // A reader counts the totals from the first move that it sees.
    let [lines, score] = [after.lines, after.score].map(|total| (start == 0).then_some(total));
    let board = (start > 0 && before.pieces == start).then_some(before.board);
    Step {
        game: Some(game.into()),
        board,
        piece: Some(placement.piece()),
        logged,
        lines,
        score,
        ..Step::default()
    }
}

fn write_line(out: &mut dyn Write, step: &Step) -> std::io::Result<()> {
    serde_json::to_writer(&mut *out, step)?;
    writeln!(out)
}
