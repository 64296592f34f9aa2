"""The commands as functions. Each takes its flags as keywords, and returns its JSON as a dict."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from quadrop import _native
from quadrop._boards import WIDTH, board_from_rows, filled, letter
from quadrop._cluster import cluster_of

if TYPE_CHECKING:
    from distributed import Client

Path: TypeAlias = str | os.PathLike[str]


def _word(value: object) -> str:
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)


def _arguments(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool | np.bool_):
        return [flag] if value else []
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return [f"{flag}={_word(value)}"]
    words = [_word(item) for item in np.ravel(np.array(list(value), dtype=object))]
    return [f"{flag}={word}" for word in words] if name == "data" else [f"{flag}={','.join(words)}"]


def _call(
    command: list[str], flags: Mapping[str, Any], client: "Client | None" = None, text: str = ""
) -> dict[str, Any]:
    arguments = [word for name, value in {**flags, "json": True}.items() for word in _arguments(name, value)]
    cluster = None if client is None else cluster_of(client)
    lines = _native.call([*command, *arguments], text.encode(), cluster).splitlines()
    if len(lines) != 1:
        raise ValueError(f"this gives {len(lines)} results, and a call returns one")
    return dict(json.loads(lines[0]))


def play(*, client: "Client | None" = None, **flags: Any) -> dict[str, Any]:
    """Plays games of Tetris: `play(model="dt20", preset="greedy", height=10, games=100)`."""
    return _call(["play"], flags, client)


def estimate(*, client: "Client | None" = None, **flags: Any) -> dict[str, Any]:
    """Estimates the mean lines of games that are too long to play out."""
    return _call(["estimate"], flags, client)


def compare(a: Path, b: Path, **flags: Any) -> dict[str, Any]:
    """Says which of two players survives longer."""
    return _call(["compare", _word(a), _word(b)], flags)


def train(method: str, out: Path, *, client: "Client | None" = None, **flags: Any) -> dict[str, Any]:
    """Trains a model by td, ga, ce, reinforce or imitate. `ga` and `ce` can use a cluster."""
    return _call(["train", method], {**flags, "out": out}, client)


def models(model: Path | None = None) -> dict[str, Any]:
    """The built-in models and where each came from, or a description of one model."""
    return _call(["models"] if model is None else ["models", _word(model)], {})


def play_2048(**flags: Any) -> dict[str, Any]:
    """Plays games of 2048."""
    return _call(["2048", "play"], flags)


def train_2048(method: str, out: Path, **flags: Any) -> dict[str, Any]:
    """Trains a player of 2048 by dqn or ntuple."""
    return _call(["2048", "train", method], {**flags, "out": out})


def analyze(
    board: ArrayLike, queue: str | Iterable[str | int | np.integer] | None = None, **flags: Any
) -> dict[str, Any]:
    """Ranks every legal placement on a board, which is an array, a drawing or a fumen.

    Beside the JSON's fields, the result has the arrays `values`, `cells` and `after`, best move first.
    """
    if isinstance(board, str):
        text = board
    else:
        cells = filled(board)
        text = json.dumps({"board": (cells[::-1] @ (1 << np.arange(WIDTH))).tolist()})
        # A guideline board has rows above its visible ones, so its size does not give the height.
        if str(flags.get("rules")).lower() != "guideline" and flags.get("height") is None:
            flags["height"] = len(cells)
    pieces = None if queue is None else "".join(letter(piece) for piece in queue)
    result = _call(["analyze"], {**flags, "queue": pieces}, text=text)
    moves, rows = result["moves"], 40 if result["rules"] == "guideline" else result["height"]
    after = [board_from_rows(move["after"], rows) for move in moves]
    result["values"] = np.array([move["value"] for move in moves], dtype=np.float64)
    result["cells"] = np.array([move["cells"] for move in moves], dtype=np.int64).reshape(-1, 4, 2)
    result["after"] = np.array(after, dtype=np.uint8).reshape(-1, rows, WIDTH)
    return result
