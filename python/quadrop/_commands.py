"""The library's jobs as functions. Each takes its command's flags as keywords, and returns its JSON."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from quadrop import _native
from quadrop._boards import WIDTH, board_from_rows, filled, letter, steers
from quadrop._calls import Progress, call, word
from quadrop._keywords import Path, job
from quadrop._model import Model, ModelLike
from quadrop._players import Player, Side, with_player, with_sides

if TYPE_CHECKING:
    from distributed import Client
    from typing_extensions import Unpack

    from quadrop import _flags


@job()
def play(
    *,
    player: Player | None = None,
    progress: Progress | bool | None = None,
    client: "Client | None" = None,
    **flags: "Unpack[_flags.Play]",
) -> dict[str, Any]:
    """Plays games of Tetris: `play(model="dt20", preset="greedy", height=10, games=100)`.

    `player` takes a model's place. It is a `Bot`, an `Evaluator`, or a function that gives an action.
    """
    own, keywords = with_player(player, flags, client)
    return call(_native.play, own, progress=progress, **keywords)


@job("pieces")
def estimate(
    *,
    player: Player | None = None,
    progress: Progress | bool | None = None,
    client: "Client | None" = None,
    **flags: "Unpack[_flags.Estimate]",
) -> dict[str, Any]:
    """Estimates the mean lines of games that are too long to play out. It warns unless it has converged."""
    own, keywords = with_player(player, flags, client)
    return call(_native.estimate, own, progress=progress, **keywords)


@job("model", "bot", "pieces")
def compare(
    a: Side,
    b: Side | None = None,
    *more: Side,
    progress: Progress | bool | None = None,
    **flags: "Unpack[_flags.Compare]",
) -> dict[str, Any]:
    """Ranks players by how long they survive. Each is a model, `"bot=COMMAND"`, or any `player` of `play`.

    A model plays with these keywords' search, or with settings of its own: `"mlp,preview=0"`.
    Values between bars give a player for each: `"dt20,preview=0|1,chance=0|1"`.
    """
    sides, keywords = with_sides([a, *([] if b is None else [b]), *more], flags)
    return call(_native.compare, sides, progress=progress, **keywords)


@job("model", "bot", "pieces")
def versus(
    a: Side, b: Side, *more: Side, progress: Progress | bool | None = None, **flags: "Unpack[_flags.Versus]"
) -> dict[str, Any]:
    """Plays a match with garbage, or with more sides a round robin. A side is whatever `compare` takes."""
    sides, keywords = with_sides([a, b, *more], {**flags, "rules": flags.get("rules") or "guideline"})
    return call(_native.round_robin if more else _native.versus, sides, progress=progress, **keywords)


@job()
def train(
    method: Literal["td", "ga", "ce", "reinforce", "imitate", "distil"] | str,
    out: Path,
    *,
    progress: Progress | bool | None = None,
    client: "Client | None" = None,
    **flags: "Unpack[_flags.Train]",
) -> dict[str, Any]:
    """Trains a model, and writes it to `out`. `ga` and `ce` can use a cluster."""
    return call(_native.train, method, out=out, progress=progress, client=client, **flags)


def models(model: ModelLike | None = None) -> dict[str, Any]:
    """The built-in models and where each came from, or a description of one model."""
    if isinstance(model, Model | Mapping):
        loaded, names = Model(model), ("name", "shape", "source", "inputs", "objective", "weights")
        return {name: value for name in names if (value := getattr(loaded, name)) is not None}
    return dict(json.loads(_native.models(None if model is None else word(model))))


@job()
def play_2048(
    *, progress: Progress | bool | None = None, **flags: "Unpack[_flags.Play2048]"
) -> dict[str, Any]:
    """Plays games of 2048."""
    return call(_native.play_2048, progress=progress, **flags)


@job()
def analyze_2048(board: ArrayLike, **flags: "Unpack[_flags.Analyze2048]") -> dict[str, Any]:
    """Ranks the slides of a 2048 board, which is text or a (4, 4) array of the tiles' values."""
    text = board if isinstance(board, str) else json.dumps(np.asarray(board).tolist())
    return call(_native.analyze_2048, text, **flags)


@job()
def train_2048(
    method: Literal["dqn", "ntuple"] | str,
    out: Path,
    *,
    progress: Progress | bool | None = None,
    **flags: "Unpack[_flags.Train2048]",
) -> dict[str, Any]:
    """Trains a player of 2048, and writes it to `out`."""
    return call(_native.train_2048, method, out=out, progress=progress, **flags)


def _position(board: ArrayLike) -> str:
    return json.dumps({"board": (filled(board)[::-1] @ (1 << np.arange(WIDTH))).tolist()})


@job()
def perfect(
    board: ArrayLike | None = None,
    queue: Path | Iterable[str | int | np.integer] | None = None,
    *,
    progress: Progress | bool | None = None,
    **flags: "Unpack[_flags.Perfect]",
) -> dict[str, Any]:
    """Finds perfect clears: `perfect(queue="IOTSZJLIOTS")`, or `perfect(board, "T,*p4", all=True)`.

    The board is an array, a drawing, a fumen or the text of a solution-finder field file, and is empty by
    default. `queue` is one queue, a pattern, or a file of patterns.
    """
    text = "" if board is None else board if isinstance(board, str) else _position(board)
    if isinstance(queue, Iterable):
        queue = "".join(letter(piece) for piece in queue)
    return call(_native.perfect, text, queue=queue, progress=progress, **flags)


@job()
def analyze(
    board: ArrayLike,
    queue: str | Iterable[str | int | np.integer] | None = None,
    *,
    rate: ArrayLike | bool | None = None,
    **flags: "Unpack[_flags.Analyze]",
) -> dict[str, Any]:
    """Ranks every legal placement on a board, which is an array, a drawing or a fumen.

    `rate` is the four cells of a move to rate, or True for the move that a fumen shows. Beside the JSON's
    fields, the result has the arrays `values`, `cells` and `after`, best move first.
    """
    keywords: dict[str, Any] = {**flags, "rate": rate}
    if isinstance(board, str):
        text = board
    else:
        cells = filled(board)
        text = _position(cells)
        # A guideline board has rows above its visible ones, so its size does not give the height.
        if not steers(flags.get("rules")) and flags.get("height") is None:
            keywords["height"] = len(cells)
    keywords["queue"] = None if queue is None else "".join(letter(piece) for piece in queue)
    result = call(_native.analyze, text, **keywords)
    moves, rows = result["moves"], 40 if steers(result["rules"]) else result["height"]
    after = [board_from_rows(move["after"], rows) for move in moves]
    result["values"] = np.array([move["value"] for move in moves], dtype=np.float64)
    result["cells"] = np.array([move["cells"] for move in moves], dtype=np.int64).reshape(-1, 4, 2)
    result["after"] = np.array(after, dtype=np.uint8).reshape(-1, rows, WIDTH)
    return result
