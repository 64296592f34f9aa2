"""The library's jobs as functions. Each takes its command's flags as keywords, and returns its JSON.

A keyword that is left out has its flag's default, which docs/commands.md gives.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from quadrop import _native
from quadrop._boards import WIDTH, board_from_rows, filled, letter
from quadrop._calls import Progress, call, job, word
from quadrop._model import Model, ModelLike
from quadrop._players import Player, Side, with_player, with_sides
from quadrop._types import Count, Names, Objective, Path, Preset, Randomizer, Rules, Search, Widths

if TYPE_CHECKING:
    from distributed import Client


@job
def play(
    *,
    model: ModelLike | None = None,
    player: Player | None = None,
    bot: str | None = None,
    think: float | None = None,
    patience: float | None = None,
    games: Count | None = None,
    game: Count | None = None,
    max_pieces: Count | None = None,
    seconds: float | None = None,
    record: Path | None = None,
    checkpoint: Path | None = None,
    plot: Path | None = None,
    objective: Objective | None = None,
    nodes: Count | None = None,
    safety: float | None = None,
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
    progress: Progress | bool | None = None,
    client: "Client | None" = None,
) -> dict[str, Any]:
    """Plays games of Tetris: `play(model="dt20", preset="greedy", height=10, games=100)`.

    `player` takes a model's place. It is a `Bot`, or a function of a board and a queue that gives an action.
    So does `bot`, which is the command of a Tetris Bot Protocol program.
    """
    own, keywords = with_player(**locals())
    return call(_native.play, own, **keywords)


@job
def estimate(
    *,
    model: ModelLike | None = None,
    player: Player | None = None,
    bot: str | None = None,
    think: float | None = None,
    patience: float | None = None,
    seconds: float | None = None,
    steps: Count | None = None,
    bins: Literal["board", "model"] | str | None = None,
    copies: Count | None = None,
    replicas: Count | None = None,
    objective: Objective | None = None,
    nodes: Count | None = None,
    safety: float | None = None,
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
    progress: Progress | bool | None = None,
    client: "Client | None" = None,
) -> dict[str, Any]:
    """Estimates the mean lines of games that are too long to play out. It warns unless it has converged."""
    own, keywords = with_player(**locals())
    return call(_native.estimate, own, **keywords)


@job
def compare(
    a: Side,
    b: Side,
    *more: Side,
    think: float | None = None,
    patience: float | None = None,
    seconds: float | None = None,
    steps: Count | None = None,
    objective: Objective | None = None,
    nodes: Count | None = None,
    safety: float | None = None,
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
    progress: Progress | bool | None = None,
) -> dict[str, Any]:
    """Ranks players by how long they survive. Each is a model, a `Bot`, a function or `"bot=COMMAND"`.

    A model plays with these keywords' search, or with settings of its own: `"mlp,preview=0"`.
    """
    keywords = dict(locals())
    sides, keywords = with_sides([keywords.pop("a"), keywords.pop("b"), *keywords.pop("more")], keywords)
    return call(_native.compare, sides, **keywords)


@job
def versus(
    a: ModelLike,
    b: ModelLike,
    *,
    games: Count | None = None,
    max_pieces: Count | None = None,
    sprt: str | Sequence[float] | None = None,
    record: Path | None = None,
    think: float | None = None,
    patience: float | None = None,
    objective: Objective | None = None,
    nodes: Count | None = None,
    safety: float | None = None,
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
    progress: Progress | bool | None = None,
) -> dict[str, Any]:
    """Plays a match with garbage. A side is a model, with any settings of its own, or `"bot=COMMAND"`."""
    keywords = dict(locals())
    sides, keywords = with_sides([keywords.pop("a"), keywords.pop("b")], keywords)
    if not all(isinstance(side, str) for side in sides):
        raise TypeError("a side of a match is a model or an outside bot, and not a Bot or a function")
    return call(_native.versus, sides, **keywords)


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
    objective: Objective | None = None,
    net: Literal["linear", "mlp", "cnn", "patterns"] | str | None = None,
    features: Names | None = None,
    layers: Widths | None = None,
    init: ModelLike | None = None,
    gamma: float | None = None,
    rate: float | None = None,
    shortest: int | None = None,
    foresight: float | None = None,
    population: Count | None = None,
    mutation: float | None = None,
    noise: float | None = None,
    max_pieces: Count | None = None,
    nodes: Count | None = None,
    garbage: float | None = None,
    data: Path | Iterable[Path] | None = None,
    teacher: ModelLike | None = None,
    rules: Rules | None = None,
    height: int | None = None,
    no_hold: bool = False,
    no_tucks: bool = False,
    seed: int | None = None,
    randomizer: Randomizer | None = None,
    threads: int | None = None,
    backend: str | None = None,
    progress: Progress | bool | None = None,
    client: "Client | None" = None,
) -> dict[str, Any]:
    """Trains a model, and writes it to `out`. `ga` and `ce` can use a cluster.

    docs/training.md says which keywords each method takes.
    """
    keywords = dict(locals())
    return call(_native.train, keywords.pop("method"), **keywords)


def models(model: ModelLike | None = None) -> dict[str, Any]:
    """The built-in models and where each came from, or a description of one model."""
    if isinstance(model, Model | Mapping):
        loaded = Model(model)
        fields = {name: getattr(loaded, name) for name in ("name", "shape", "source", "inputs", "weights")}
        return {name: value for name, value in fields.items() if value is not None}
    return dict(json.loads(_native.models(None if model is None else word(model))))


@job
def play_2048(
    *,
    model: Path | None = None,
    depth: int | None = None,
    four_chance: float | None = None,
    games: Count | None = None,
    game: Count | None = None,
    seed: int | None = None,
    threads: int | None = None,
    backend: str | None = None,
    progress: Progress | bool | None = None,
) -> dict[str, Any]:
    """Plays games of 2048."""
    return call(_native.play_2048, **locals())


@job
def analyze_2048(
    board: ArrayLike,
    *,
    model: Path | None = None,
    depth: int | None = None,
    four_chance: float | None = None,
    threads: int | None = None,
    backend: str | None = None,
) -> dict[str, Any]:
    """Ranks the slides of a 2048 board, which is text or a (4, 4) array of the tiles' values."""
    keywords = dict(locals())
    del keywords["board"]
    text = board if isinstance(board, str) else json.dumps(np.asarray(board).tolist())
    return call(_native.analyze_2048, text, **keywords)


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
    four_chance: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    backend: str | None = None,
    progress: Progress | bool | None = None,
) -> dict[str, Any]:
    """Trains a player of 2048, and writes it to `out`. docs/2048.md says which keywords each method takes."""
    keywords = dict(locals())
    return call(_native.train_2048, keywords.pop("method"), **keywords)


@job
def analyze(
    board: ArrayLike,
    queue: str | Iterable[str | int | np.integer] | None = None,
    *,
    model: ModelLike | None = None,
    hold: str | None = None,
    page: int | None = None,
    rate: ArrayLike | bool | None = None,
    think: float | None = None,
    objective: Objective | None = None,
    nodes: Count | None = None,
    safety: float | None = None,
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
