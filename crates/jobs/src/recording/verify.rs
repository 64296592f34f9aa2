//! A recording against the reference simulator.

use quadrop_base::error::{Result, ensure, invalid};
use quadrop_formats::recording::{Chunk, Recording};
use quadrop_game::{End, Outcome, Rules};
use quadrop_reference::{self as reference, Grid};
use quadrop_run::{Control, parallel};

use crate::check::Plain;

/// The first thing wrong with a recording's moves, if anything is. A file that cannot be read is an error.
/// Chunks are checked on the current pool.
pub(super) fn verify(recording: &mut Recording, control: &Control) -> Result<Option<String>> {
    let (index, rules, mut last) = (recording.index.clone(), recording.rules, None);
    let round = 4 * rayon::current_num_threads();
    for (number, entries) in index.chunks(round).enumerate().take_while(|_| !control.is_stopped()) {
        let chunks: Vec<Chunk> =
            entries.iter().map(|&entry| recording.chunk(entry)).collect::<Result<_>>()?;
        let outcomes = parallel::map(&chunks, |chunk| play(rules, chunk));
        for (chunk, outcome) in chunks.iter().zip(outcomes) {
            let before = last
                .filter(|&(game, _)| game == chunk.game)
                .map_or(Outcome::default(), |(_, outcome)| outcome);
            if before != chunk.start {
                let (game, number) = (chunk.game, before.pieces + 1);
                return Ok(Some(format!(
                    "game {game}, move {number}: the stored position does not follow from the moves"
                )));
            }
            match outcome {
                Ok(outcome) => last = Some((chunk.game, outcome)),
                Err(difference) => return Ok(Some(difference.to_string())),
            }
        }
        control.progress((number * round) as f64 / index.len() as f64, "");
    }
    Ok(None)
}

fn play(rules: Rules, chunk: &Chunk) -> Result<Outcome> {
    let (game, mut outcome) = (chunk.game, chunk.start);
    rules.check_board(&outcome.board)?;
    let (mut grid, mut over) = (Grid::from_masks(outcome.board.rows(), rules.capacity()), false);
    // The move before the chunk may have cleared a line.
    let mut has_cleared = outcome.pieces > 0;
    for placement in &chunk.moves {
        outcome.pieces += 1;
        let (piece, cells) = (placement.piece(), placement.cells().map(|cell| cell.map(|n| n as i32)));
        let step = reference::make_move(
            reference::Rules { has_cleared, ..rules.plain() },
            &grid,
            piece.plain(),
            cells,
        )
        .filter(|_| !over)
        .ok_or_else(|| {
            invalid!(
                "game {game}, move {}: {piece} cannot come to rest on {cells:?} under {rules}",
                outcome.pieces
            )
        })?;
        let lines = step.full_rows.len() as u64;
        (outcome.lines, outcome.score) = (outcome.lines + lines, outcome.score + 100 * lines * lines);
        (grid, over, has_cleared) = (step.after, step.over, lines > 0);
    }
    ensure!(
        !over || chunk.end == End::TopOut,
        "game {game}, move {}: this move loses, and the game goes on",
        outcome.pieces
    );
    let end = if chunk.end.is_loss() { chunk.end } else { End::Unfinished };
    outcome.board = quadrop_game::Board::from_rows(&grid.masks())?;
    Ok(outcome.ending(end))
}
