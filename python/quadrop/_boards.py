"""Boards, placements and features. A board is a (height, 10) array, top row first; 0 is an empty cell."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quadrop import _native
from quadrop._checks import listed, whole

WIDTH = 10
PIECES = "IOTSZJL"
# The actions where pieces only fall, and the usual number under guideline rules.
DROPS, LISTED = 4 * WIDTH, 192
# The rows above the visible ones, under guideline rules.
HIDDEN_ROWS = 4


def steers(rules: object) -> bool:
    """Whether these name rules with hold, spins and hidden rows."""
    return str(rules).strip().lower() in ("guideline", "tetrio")


@dataclass(frozen=True)
class Placements:
    """The n legal placements of a piece, by rotation and then from left to right."""

    actions: NDArray[np.int64]
    """(n,): the environment's action for each."""
    cells: NDArray[np.int64]
    """(n, 4, 2): the piece's cells as x and y, with y counted up from the floor."""
    cleared: NDArray[np.int64]
    """(n,): the lines that each clears."""
    after: NDArray[np.uint8]
    """(n, height, 10): the boards that they leave."""
    features: NDArray[np.float32]
    """(n, features)."""

    def __len__(self) -> int:
        return len(self.actions)


def _numbers(boards: ArrayLike, *, many: bool) -> NDArray[Any]:
    cells = np.asarray(boards)
    if cells.dtype.kind not in "biuf":
        raise TypeError(f"a board must hold numbers, not {cells.dtype}; parse_board reads text")
    if cells.ndim < 2 or cells.shape[-1] != WIDTH or (cells.ndim > 2 and not many):
        raise ValueError(f"a board must have the shape (height, {WIDTH}), not {cells.shape}")
    if cells.dtype.kind == "f" and not np.isfinite(cells).all():
        raise ValueError("a board cannot hold NaN or infinity")
    return cells


def filled(boards: ArrayLike, *, many: bool = False) -> NDArray[np.bool_]:
    """Which cells are filled, of one board or of an array of them."""
    return _numbers(boards, many=many).astype(np.bool_)


def cell_bytes(boards: ArrayLike) -> NDArray[np.uint8]:
    """Boards with a byte for each cell, which is 0 if it is empty. Those that already are are not copied."""
    cells = _numbers(boards, many=True)
    return (cells if cells.itemsize == 1 else cells != 0).view(np.uint8)


def letter(piece: str | int | np.integer) -> str:
    """A piece's letter, from that or from its number in IOTSZJL."""
    if isinstance(piece, str):
        return piece
    if whole("a piece", piece) >= len(PIECES):
        raise ValueError(f"a piece's number must be from 0 to 6, not {piece}")
    return PIECES[piece]


def board_from_rows(rows: Sequence[int], height: int = 20) -> NDArray[np.uint8]:
    """A board from the row masks that results hold: bottom row first, with bit x for column x."""
    if not len(rows) <= whole("height", height) <= 40:
        raise ValueError(f"height must be from the stack's {len(rows)} rows to 40, not {height}")
    if not all(whole("a row", row) < 1 << WIDTH for row in rows):
        raise ValueError(f"a row's mask must be below {1 << WIDTH}")
    masks = np.array([*rows, *[0] * (height - len(rows))], dtype=np.int64)
    return (masks[::-1, None] >> np.arange(WIDTH) & 1).astype(np.uint8)


def parse_board(text: str, height: int = 20) -> NDArray[np.uint8]:
    """A board from a drawing, or from any other text that `quadrop analyze` reads."""
    return board_from_rows(_native.parse_board(text), height)


def feature_names(features: str | Iterable[str] | None = None) -> list[str]:
    """Every feature, or those that some names and sets (classic, reference, mlp) stand for."""
    return _native.feature_names(None if features is None else listed(features))


def placements(
    board: ArrayLike,
    piece: str | int | np.integer,
    *,
    rules: str = "classic",
    features: str | Iterable[str] = "classic",
) -> Placements:
    """Every hard drop of a piece, under classic or reference rules."""
    cells, names = filled(board), listed(features)
    numbers, after, values = _native.afterstates(rules, cells.tobytes(), letter(piece), names)
    table = numbers.reshape(-1, 10)
    return Placements(
        actions=table[:, 0],
        cleared=table[:, 1],
        cells=table[:, 2:].reshape(-1, 4, 2),
        after=after.reshape(-1, *cells.shape),
        features=values.reshape(-1, len(feature_names(names))),
    )


def features(boards: ArrayLike, features: str | Iterable[str]) -> NDArray[np.float32]:
    """The features of one board, or of an array of them. Features of a move come from `placements`."""
    cells, names = filled(boards, many=True), listed(features)
    values = _native.board_features(cells.tobytes(), cells.shape[-2], names)
    return values.reshape(*cells.shape[:-2], len(feature_names(names)))
