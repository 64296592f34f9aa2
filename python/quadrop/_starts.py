"""The options of `reset`, as positions for the engine: none, one for all the games, or one for each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from quadrop._boards import PIECES, filled, letter, parse_board


def refuse_unknown(options: Iterable[str], known: Sequence[str]) -> None:
    for name in options:
        if name not in known:
            raise ValueError(f"there is no option called {name!r}; the options are {', '.join(known)}")


def _each(name: str, value: Any, dimensions: int, count: int | None) -> list[Any]:
    """A list of the one value, or in a vector environment of `count` games, perhaps of a value for each."""
    if count is None or _depth(value, dimensions) <= dimensions:
        return [value]
    if len(value) != count:
        raise ValueError(f"{name} has {len(value)} values for {count} environments")
    return list(value)


def _depth(value: Any, of_text: int) -> int:
    """Like `np.ndim`, for ragged lists too. A text stands for a whole value."""
    if isinstance(value, str) or value is None:
        return of_text
    if isinstance(value, Sequence) or (isinstance(value, np.ndarray) and value.ndim):
        return 1 + (_depth(value[0], of_text) if len(value) else 0)
    return int(np.ndim(value))


def _cells(board: Any) -> bytes:
    if board is None:
        return b""
    return filled(parse_board(board, 40) if isinstance(board, str) else board).tobytes()


def _letters(queue: Any) -> str | None:
    if queue is not None and not isinstance(queue, str):
        queue = "".join(letter(piece) for piece in (queue if np.ndim(queue) else [queue]))
    return queue or None


def _held(piece: Any) -> str | None:
    """An observation shows an empty hold as 7."""
    if piece is None or piece in ("", len(PIECES)):
        return None
    if len(name := letter(piece)) != 1:
        raise ValueError(f"hold must be one piece, not {piece!r}")
    return name


def tetris_starts(options: Mapping[str, Any], count: int | None) -> list[Any]:
    parts: list[list[Any]] = [
        [_cells(board) for board in _each("board", options.get("board"), 2, count)],
        [_letters(queue) for queue in _each("queue", options.get("queue"), 1, count)],
        [_held(piece) for piece in _each("hold", options.get("hold"), 0, count)],
    ]
    most = max(map(len, parts))
    return list(zip(*(part * (most // len(part)) for part in parts), strict=True))


def _tiles(name: str, board: Any) -> str:
    if isinstance(board, str):
        return board
    cells = np.asarray(board)
    if cells.shape != (4, 4) or cells.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be numbers of the shape (4, 4), not {cells.dtype} {cells.shape}")
    if name == "tiles":
        return str(cells.tolist())
    if not np.isin(cells, range(16)).all():
        raise ValueError("board holds exponents from 0 to 15, as an observation does; give values as tiles")
    return str((1 << cells.astype(np.int64) & ~1).tolist())


def twenty48_starts(options: Mapping[str, Any], count: int | None) -> list[Any]:
    given = [name for name in ("board", "tiles") if options.get(name) is not None]
    if len(given) > 1:
        raise ValueError("give board or tiles, not both")
    return [_tiles(name, board) for name in given for board in _each(name, options[name], 2, count)]
