//! Positions, and what a player makes of them.

use quadrop::analysis::Analyzer;
use quadrop::live::{Scene, Tile};
use quadrop::{Analysis, Board, Placement, Position};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::host::{Result, control, options, warn};

/// The cells of a board with a move on it.
pub fn picture(board: &Board, placement: Placement) -> String {
    Scene::of(board).with(placement, Tile::Of(placement.piece())).letters()
}

/// The same for each of these moves, one after the other.
fn pictures(board: &Board, moves: impl IntoIterator<Item = Placement>) -> Vec<String> {
    let mut board = *board;
    let draw = |placement: Placement| {
        let cells = picture(&board, placement);
        board.place(placement);
        cells
    };
    moves.into_iter().map(draw).collect()
}

fn fields(position: &Position) -> Value {
    json!({
        "cells": Scene::of(&position.board).letters(),
        "queue": position.queue,
        "held": position.held,
        "combo": position.combo,
        "back_to_back": position.back_to_back,
        "garbage": position.garbage,
        "garbage_rows": position.garbage_rows,
        "height": position.height,
        "rules": position.rules.map(|rules| rules.name()),
    })
}

/// Every position in a text or a file, in any form that `quadrop analyze` reads.
#[wasm_bindgen]
pub fn read(text: &[u8]) -> Result<String> {
    let positions = Position::read(text, |skipped| warn(&skipped)).map(|position| Ok(fields(&position?)));
    Ok(positions.collect::<Result<Value>>()?.to_string())
}

/// One page of a fumen, counting from 1, as a list of one position.
#[wasm_bindgen]
pub fn read_page(fumen: &str, page: usize) -> Result<String> {
    Ok(json!([fields(&Position::from_fumen(fumen, page)?)]).to_string())
}

/// What `quadrop analyze --json` prints for a drawn board, with a picture of each move that it names.
#[wasm_bindgen]
pub fn analyse(drawing: &str, settings: &str) -> Result<String> {
    let analyses = options::<Analyzer>(settings)?.run(drawing, &control())?;
    let drawn = |analysis @ Analysis { position: Position { board, .. }, .. }: &Analysis| {
        let steps = analysis.perfect_clear.iter().flatten().flat_map(|solution| &solution.steps);
        json!({
            "analysis": analysis,
            "moves": Vec::from_iter(analysis.moves.iter().map(|ranked| picture(board, ranked.placement))),
            "line": pictures(board, analysis.line.iter().copied()),
            "perfect": pictures(board, steps.map(|step| step.placement)),
        })
    };
    Ok(json!(analyses.first().map(drawn)).to_string())
}
