"""The library's jobs as functions. Each takes its command's flags as keywords, and returns its JSON.

A keyword that is left out has its flag's default, which docs/commands.md gives.
"""

import json
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from quadrop import _native
from quadrop._boards import WIDTH, board_from_rows, filled, letter
from quadrop._calls import Progress, call, job, word

if TYPE_CHECKING:
    from distributed import Client

Path: TypeAlias = str | os.PathLike[str]
# A whole number, which may be written 1e6 or "1M".
Count: TypeAlias = int | float | str
Widths: TypeAlias = int | str | Sequence[int]
Names: TypeAlias = str | Sequence[str]
# With `str` beside them, an editor offers the names, and a type checker takes any.
Preset: TypeAlias = Literal["greedy", "two-piece", "expectimax", "java"] | str
Search: TypeAlias = Literal["expectimax", "mcts"] | str
Rules: TypeAlias = Literal["classic", "reference", "guideline"] | str
Randomizer: TypeAlias = Literal["uniform", "bag", "java"] | str


@job
def play(
    *,
    model: Path | None = None,
    games: Count | None = None,
    game: Count | None = None,
    max_pieces: Count | None = None,
    record: Path | None = None,
    checkpoint: Path | None = None,
    plot: Path | None = None,
    preset: Preset | None = None,
    preview: int | None = None,
    chance: int | None = None,
    beam: Widths | None = None,
    search: Search | None = None,
    simulations: Count | None = None,
    rules: Rules | None = None,
    height: int | None = None,
    no_hold: bool = False,
    no_tucks: bool = False,
    seed: int | None = None,
    randomizer: Randomizer | None = None,
    pieces: Path | None = None,
    threads: int | None = None,
    backend: str | None = None,
    progress: Progress | None = None,
    client: "Client | None" = None,
) -> dict[str, Any]:
    """Plays games of Tetris: `play(model="dt20", preset="greedy", height=10, games=100)`."""
    return call(_native.play, **locals())


@job
def estimate(
    *,
    model: Path | None = None,
    seconds: float | None = None,
    steps: Count | None = None,
    bins: Literal["board", "model"] | str | None = None,
    copies: Count | None = None,
    replicas: Count | None = None,
    preset: Preset | None = None,
    preview: int | None = None,
    chance: int | None = None,
    beam: Widths | None = None,
    search: Search | None = None,
    simulations: Count | None = None,
    rules: Rules | None = None,
    height: int | None = None,
    no_hold: bool = False,
    no_tucks: bool = False,
    seed: int | None = None,
    randomizer: Randomizer | None = None,
    threads: int | None = None,
    backend: str | None = None,
    progress: Progress | None = None,
    client: "Client | None" = None,
) -> dict[str, Any]:
    """Estimates the mean lines of games that are too long to play out. It warns unless it has converged."""
    return call(_native.estimate, **locals())


@job
def compare(
    a: Path,
    b: Path,
    *,
    seconds: float | None = None,
    steps: Count | None = None,
    preset: Preset | None = None,
    preview: int | None = None,
    chance: int | None = None,
    beam: Widths | None = None,
    search: Search | None = None,
    simulations: Count | None = None,
    rules: Rules | None = None,
    height: int | None = None,
    no_hold: bool = False,
    no_tucks: bool = False,
    seed: int | None = None,
    randomizer: Randomizer | None = None,
    threads: int | None = None,
    backend: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Says which of two models survives longer. A side may have settings of its own: `"mlp,preview=0"`."""
    keywords = dict(locals())
    return call(_native.compare, word(keywords.pop("a")), word(keywords.pop("b")), **keywords)


@job
def train(
    method: Literal["td", "ga", "ce", "reinforce", "imitate"] | str,
    out: Path,
    *,
    seconds: float | None = None,
    steps: Count | None = None,
    stages: Widths | None = None,
    curve: Path | None = None,
    checkpoint: Path | None = None,
    net: Literal["linear", "mlp", "cnn", "patterns"] | str | None = None,
    features: Names | None = None,
    layers: Widths | None = None,
    init: Path | None = None,
    gamma: float | None = None,
    rate: float | None = None,
    shortest: int | None = None,
    foresight: float | None = None,
    population: Count | None = None,
    mutation: float | None = None,
    noise: float | None = None,
    data: Path | Iterable[Path] | None = None,
    teacher: Path | None = None,
    rules: Rules | None = None,
    height: int | None = None,
    no_hold: bool = False,
    no_tucks: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    backend: str | None = None,
    progress: Progress | None = None,
    client: "Client | None" = None,
) -> dict[str, Any]:
    """Trains a model, and writes it to `out`. `ga` and `ce` can use a cluster.

    docs/training.md says which keywords each method takes.
    """
    keywords = dict(locals())
    return call(_native.train, keywords.pop("method"), **keywords)


def models(model: Path | None = None) -> dict[str, Any]:
    """The built-in models and where each came from, or a description of one model."""
    return dict(json.loads(_native.models(None if model is None else word(model))))


@job
def play_2048(
    *,
    model: Path | None = None,
    depth: int | None = None,
    games: Count | None = None,
    game: Count | None = None,
    seed: int | None = None,
    threads: int | None = None,
    backend: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Plays games of 2048."""
    return call(_native.play_2048, **locals())


@job
def train_2048(
    method: Literal["dqn", "ntuple"] | str,
    out: Path,
    *,
    episodes: Count | None = None,
    seconds: float | None = None,
    steps: Count | None = None,
    stages: Widths | None = None,
    curve: Path | None = None,
    checkpoint: Path | None = None,
    rate: float | None = None,
    preset: str | None = None,
    gamma: float | None = None,
    batch: Count | None = None,
    replay: Count | None = None,
    target_every: Count | None = None,
    epsilon_decay: float | None = None,
    least_epsilon: float | None = None,
    merge_reward: float | None = None,
    win_reward: float | None = None,
    corner_reward: float | None = None,
    survival_reward: float | None = None,
    reward_scale: float | None = None,
    tuples: Names | None = None,
    update: str | None = None,
    restarts: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    backend: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Trains a player of 2048, and writes it to `out`. docs/2048.md says which keywords each method takes."""
    keywords = dict(locals())
    return call(_native.train_2048, keywords.pop("method"), **keywords)


@job
def analyze(
    board: ArrayLike,
    queue: str | Iterable[str | int | np.integer] | None = None,
    *,
    model: Path | None = None,
    hold: str | None = None,
    page: int | None = None,
    rate: ArrayLike | None = None,
    preset: Preset | None = None,
    preview: int | None = None,
    chance: int | None = None,
    beam: Widths | None = None,
    search: Search | None = None,
    simulations: Count | None = None,
    rules: Rules | None = None,
    height: int | None = None,
    no_hold: bool = False,
    no_tucks: bool = False,
    seed: int | None = None,
    randomizer: Randomizer | None = None,
    pieces: Path | None = None,
    threads: int | None = None,
    backend: str | None = None,
) -> dict[str, Any]:
    """Ranks every legal placement on a board, which is an array, a drawing or a fumen.

    `rate` is the four cells of a move to rate, or True for the move that a fumen shows. Beside the JSON's
    fields, the result has the arrays `values`, `cells` and `after`, best move first.
    """
    keywords = dict(locals())
    del keywords["board"]
    if isinstance(board, str):
        text = board
    else:
        cells = filled(board)
        text = json.dumps({"board": (cells[::-1] @ (1 << np.arange(WIDTH))).tolist()})
        # A guideline board has rows above its visible ones, so its size does not give the height.
        if str(rules).lower() != "guideline" and height is None:
            keywords["height"] = len(cells)
    keywords["queue"] = None if queue is None else "".join(letter(piece) for piece in queue)
    keywords["rate"] = "" if rate is True else rate
    result = call(_native.analyze, text, **keywords)
    moves, rows = result["moves"], 40 if result["rules"] == "guideline" else result["height"]
    after = [board_from_rows(move["after"], rows) for move in moves]
    result["values"] = np.array([move["value"] for move in moves], dtype=np.float64)
    result["cells"] = np.array([move["cells"] for move in moves], dtype=np.int64).reshape(-1, 4, 2)
    result["after"] = np.array(after, dtype=np.uint8).reshape(-1, rows, WIDTH)
    return result
