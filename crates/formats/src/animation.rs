//! Moves as an animated GIF.

use std::io::Write;

use gif::{Encoder, EncodingError, Frame, Repeat};
use quadrop_game::scene::{EMPTY, FRAME, GREY, PIECE_COLOURS, Scene, Tile};
use quadrop_game::{Placement, WIDTH};

pub const MAX_MOVES: usize = 5000;
/// Pixels along a cell, and around the board.
const CELL: usize = 14;
const MARGIN: usize = 4;
/// The pieces' colours follow these.
const PALETTE: [[u8; 3]; 3] = [FRAME, EMPTY, GREY];

fn pixels(scene: &Scene, rows: usize) -> Vec<u8> {
    let width = WIDTH * CELL + 2 * MARGIN;
    let mut pixels = vec![0; width * (rows * CELL + 2 * MARGIN)];
    for (x, y) in (0..WIDTH).flat_map(|x| (0..rows).map(move |y| (x, y))) {
        let colour = match scene.tile(x, y) {
            Tile::Of(piece) => 3 + piece as u8,
            Tile::Grey => 2,
            _ => 1,
        };
        for line in 1..CELL {
            pixels[(MARGIN + (rows - 1 - y) * CELL + line) * width + MARGIN + x * CELL..][1..CELL]
                .fill(colour);
        }
    }
    pixels
}

/// Shows each move as the piece above its column, and then where it locks. `delay` is a move's time in hundredths of a second.
pub fn write_gif(
    out: &mut dyn Write,
    mut scene: Scene,
    moves: &[Placement],
    rows: usize,
    delay: u16,
) -> std::io::Result<()> {
    let (width, height) = ((WIDTH * CELL + 2 * MARGIN) as u16, (rows * CELL + 2 * MARGIN) as u16);
    let encode = || {
        let mut encoder =
            Encoder::new(out, width, height, [&PALETTE[..], &PIECE_COLOURS].concat().as_flattened())?;
        encoder.set_repeat(Repeat::Infinite)?;
        let mut show = |scene: &Scene, delay| {
            encoder.write_frame(&Frame {
                width,
                height,
                delay,
                buffer: pixels(scene, rows).into(),
                ..Frame::default()
            })
        };
        for &placement in moves {
            let top = (rows as u8).saturating_sub(placement.shape().height).max(placement.y);
            for y in [top, placement.y] {
                show(
                    &scene.clone().with(Placement { y, ..placement }, Tile::Of(placement.piece)),
                    delay / 2,
                )?;
            }
            scene.lock(placement);
        }
        show(&scene, 100)?;
        encoder.into_inner().map(drop)
    };
    encode().map_err(|error| match error {
        EncodingError::Io(error) => error,
        other => std::io::Error::other(other),
    })
}
