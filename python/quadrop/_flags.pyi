# The library's flags. `python -I python/write_stub.py` writes this file.
from collections.abc import Iterable
from typing import Literal, TypedDict

from quadrop._keywords import Count, Path, Words
from quadrop._model import ModelLike

class _Playing(TypedDict, total=False):
    objective: Literal["survive", "score", "attack"] | str | None
    nodes: Count | None
    safety: float | None
    preset: Literal["greedy", "two-piece", "expectimax", "java"] | str | None
    preview: Count | None
    chance: Count | None
    beam: Words | None
    search: Literal["expectimax", "mcts"] | str | None
    simulations: Count | None
    think: float | None
    patience: float | None
    rules: str | None
    no_hold: bool
    no_tucks: bool
    randomizer: str | None
    threads: Count | None
    backend: str | None

class Bot(_Playing, total=False):
    bot: str | None

class Analyze(_Playing, total=False):
    hold: str | None
    combo: Count | None
    back_to_back: Count | None
    garbage: Words | None
    garbage_rows: Count | None
    page: Count | None
    pieces: Path | None
    model: ModelLike | None
    bot: str | None
    height: Count | None
    seed: Count | None

class Analyze2048(TypedDict, total=False):
    four_chance: Words | None
    model: Path | None
    depth: Count | None
    threads: Count | None
    backend: str | None

class Compare(_Playing, total=False):
    seconds: float | None
    steps: Count | None
    plot: Path | None
    height: Count | None
    seed: Count | None

class Estimate(_Playing, total=False):
    seconds: float | None
    steps: Count | None
    bins: Literal["board", "model"] | str | None
    copies: Count | None
    replicas: Count | None
    model: ModelLike | None
    bot: str | None
    height: Count | None
    seed: Count | None

class Perfect(TypedDict, total=False):
    lines: Count | None
    hold: str | None
    no_hold: bool
    no_tucks: bool
    rules: str | None
    all: bool
    seen: Count | None
    page: Count | None
    threads: Count | None
    backend: str | None

class Play(_Playing, total=False):
    games: Count | None
    game: Count | None
    max_pieces: Count | None
    seconds: float | None
    record: Path | None
    checkpoint: Path | None
    plot: Path | None
    pieces: Path | None
    model: ModelLike | None
    bot: str | None
    height: Count | None
    seed: Count | None

class Play2048(TypedDict, total=False):
    games: Count | None
    game: Count | None
    four_chance: Words | None
    seed: Count | None
    model: Path | None
    depth: Count | None
    threads: Count | None
    backend: str | None

class Train(TypedDict, total=False):
    objective: Literal["survive", "score", "attack"] | str | None
    net: Literal["linear", "mlp", "cnn", "patterns"] | str | None
    features: Words | None
    layers: Words | None
    init: ModelLike | None
    seconds: float | None
    steps: Count | None
    stages: Words | None
    curve: Path | None
    checkpoint: Path | None
    threads: Count | None
    backend: str | None
    rules: str | None
    height: Count | None
    no_hold: bool
    no_tucks: bool
    randomizer: str | None
    seed: Count | None
    gamma: float | None
    rate: float | None
    shortest: Count | None
    foresight: float | None
    population: Count | None
    mutation: float | None
    max_pieces: Count | None
    noise: float | None
    nodes: Count | None
    garbage: float | None
    data: Path | Iterable[Path] | None
    teacher: ModelLike | None

class Train2048(TypedDict, total=False):
    episodes: Count | None
    four_chance: Words | None
    seed: Count | None
    seconds: float | None
    steps: Count | None
    stages: Words | None
    curve: Path | None
    checkpoint: Path | None
    threads: Count | None
    backend: str | None
    preset: Literal["tuned", "classic"] | str | None
    gamma: float | None
    rate: float | None
    batch: Count | None
    replay: Count | None
    target_every: Count | None
    epsilon_decay: float | None
    least_epsilon: float | None
    merge_reward: float | None
    win_reward: float | None
    corner_reward: float | None
    survival_reward: float | None
    reward_scale: float | None
    tuples: Words | None
    update: Literal["tc", "td"] | str | None
    restarts: float | None

class Versus(_Playing, total=False):
    games: Count | None
    max_pieces: Count | None
    sprt: Words | bool | None
    pps: float | None
    record: Path | None
    height: Count | None
    seed: Count | None
