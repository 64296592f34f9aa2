"""Pictures of the games, as text and as pixels."""

import numpy as np
from numpy.typing import NDArray

from quadrop import _native
from quadrop._boards import PIECES

FRAME, EMPTY = (tuple(colour) for colour in _native.BACKGROUND)
PIECE_COLOURS = np.array(
    [EMPTY, *(tuple(colour) for colour in [*_native.COLOURS, _native.Pool.GREY])], dtype=np.uint8
)
# Tiles go round the pieces' colours, which tells neighbouring sizes apart.
TILE_COLOURS = PIECE_COLOURS[[0, *(1 + exponent % 7 for exponent in range(15))]]
# Each digit as five rows of three dots, an octal digit a row.
DIGITS = ["75557", "26227", "71747", "71717", "55711", "74717", "74757", "71111", "75757", "75717"]


def _grid(colours: NDArray[np.uint8], size: int) -> NDArray[np.uint8]:
    pixels = colours.repeat(size, axis=0).repeat(size, axis=1)
    pixels[::size] = pixels[:, ::size] = FRAME
    return pixels


def tetris_text(codes: NDArray[np.uint8]) -> str:
    lines = ["".join(f".{PIECES}#"[code] for code in row) for row in codes]
    sky = [line.replace(".", " ").rstrip() for line in lines[: _native.SKY]]
    return "\n".join([*sky, *lines[_native.SKY :], ""])


def tetris_pixels(codes: NDArray[np.uint8]) -> NDArray[np.uint8]:
    colours = PIECE_COLOURS[codes]
    colours[: _native.SKY][codes[: _native.SKY] == 0] = FRAME
    return _grid(colours, 16)


def twenty48_text(exponents: NDArray[np.uint8]) -> str:
    return "".join("".join(f"{1 << n if n else '.':>6}" for n in row) + "\n" for row in exponents.tolist())


def twenty48_pixels(exponents: NDArray[np.uint8]) -> NDArray[np.uint8]:
    size, dot = 64, 3
    pixels = _grid(TILE_COLOURS[exponents], size)
    for y, x in np.argwhere(exponents):
        glyphs = [DIGITS[int(digit)] for digit in str(1 << int(exponents[y, x]))]
        dots = [[int(glyph[row]) >> bit & 1 for glyph in glyphs for bit in (3, 2, 1, 0)] for row in range(5)]
        ink = np.array(dots, dtype=np.bool_)[:, 1:].repeat(dot, axis=0).repeat(dot, axis=1)
        top, left = y * size + (size - ink.shape[0]) // 2, x * size + (size - ink.shape[1]) // 2
        pixels[top : top + ink.shape[0], left : left + ink.shape[1]][ink] = FRAME
    return pixels
