//! Blocks of text, which may hold colours, framed and set side by side.

use console::{Alignment, pad_str};

/// Lines from the top down.
pub(in crate::cli) type Block = Vec<String>;

/// A frame around lines that are centred in `width` columns.
pub(in crate::cli) fn framed(lines: Block, width: usize) -> Block {
    let (edge, row) =
        ("─".repeat(width), |line: &String| format!("│{}│", pad_str(line, width, Alignment::Center, None)));
    [format!("┌{edge}┐")].into_iter().chain(lines.iter().map(row)).chain([format!("└{edge}┘")]).collect()
}

/// Blocks from left to right, each padded or cut to its width.
pub(in crate::cli) fn beside(blocks: &[(Block, usize)]) -> Block {
    let cell = |(block, width): &(Block, usize), y: usize| {
        pad_str(block.get(y).map_or("", String::as_str), *width, Alignment::Left, Some("")).into_owned()
    };
    let height = blocks.iter().map(|block| block.0.len()).max().unwrap_or(0);
    (0..height).map(|y| blocks.iter().map(|block| cell(block, y)).collect()).collect()
}
