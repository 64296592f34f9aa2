"""The native games behind an environment: their settings, their spaces, and what is seen of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from quadrop import _native, _render
from quadrop._boards import PIECES, WIDTH
from quadrop._checks import listed, whole

RENDER_MODES = ["ansi", "rgb_array"]


def pick(batch: Any, index: int) -> Any:
    """One game's part of an array, or of a dict of them."""
    return {key: value[index] for key, value in batch.items()} if isinstance(batch, dict) else batch[index]


class Games(ABC):
    """Some games of one kind. Every array has a row for each, and is new."""

    pool: _native.Pool
    observation_space: spaces.Space[Any]
    actions: int
    totals: tuple[str, ...]

    def __init__(self, count: int, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be None, ansi or rgb_array, not {render_mode!r}")
        self.count = whole("num_envs", count)
        self.render_mode = render_mode

    @abstractmethod
    def observe(self) -> tuple[Any, NDArray[np.int8], NDArray[np.int64]]:
        """The observations, the masks of legal actions, and the totals."""

    @abstractmethod
    def draw(self, codes: NDArray[np.uint8]) -> Any:
        """One game's picture."""

    def render(self) -> list[Any]:
        if self.render_mode is None:
            return [None] * self.count
        return [self.draw(codes) for codes in self.pool.pictures().reshape(self.count, -1)]


class TetrisGames(Games):
    actions = 4 * WIDTH
    totals = ("pieces", "lines", "score")

    def __init__(
        self,
        count: int,
        render_mode: str | None,
        *,
        observation: str = "board",
        features: str | Iterable[str] | None = None,
        preview: int = 0,
        rules: str = "classic",
        height: int = 20,
        randomizer: str = "uniform",
        reward: str = "lines",
        illegal: str = "end",
    ) -> None:
        super().__init__(count, render_mode)
        if observation not in ("board", "features"):
            raise ValueError(f"observation must be board or features, not {observation!r}")
        self.shows_board = observation == "board"
        if self.shows_board and features is not None:
            raise ValueError("features is for observation='features'")
        if not self.shows_board and preview:
            raise ValueError("preview is for observation='board'")
        settings = {
            "rules": rules,
            "height": whole("height", height),
            "randomizer": randomizer,
            "reward": reward,
            "preview": whole("preview", preview),
            "features": None if self.shows_board else listed("classic" if features is None else features),
            "is_drawn": render_mode is not None,
        }
        self.pool = _native.Pool.tetris(self.count, illegal, settings)
        if self.shows_board:
            board = spaces.Box(0, 1, (height, WIDTH), np.uint8)
            queue = spaces.MultiDiscrete([len(PIECES)] * (1 + preview))
            self.observation_space = spaces.Dict(board=board, queue=queue)
        else:
            low, high = np.tile(np.array(self.pool.bounds, np.float32).T[:, None], (self.actions, 1))
            # Gymnasium warns of a range that is a single number, as that of `full_rows` is.
            self.observation_space = spaces.Box(low, np.maximum(high, 1), dtype=np.float32)

    def observe(self) -> tuple[Any, NDArray[np.int8], NDArray[np.int64]]:
        cells, features, masks, counts = self.pool.observe()
        table = counts.reshape(self.count, -1)
        if self.shows_board:
            seen: Any = {"board": cells.reshape(self.count, -1, WIDTH), "queue": table[:, 3:].copy()}
        else:
            seen = features.reshape(self.count, self.actions, -1)
        return seen, masks.reshape(self.count, -1), table

    def draw(self, codes: NDArray[np.uint8]) -> Any:
        draw = _render.tetris_text if self.render_mode == "ansi" else _render.tetris_pixels
        return draw(codes.reshape(-1, WIDTH))


class Twenty48Games(Games):
    actions = 4
    totals = ("moves", "score", "max_tile")

    def __init__(self, count: int, render_mode: str | None, *, illegal: str = "ignore") -> None:
        super().__init__(count, render_mode)
        self.pool = _native.Pool.twenty48(self.count, illegal)
        self.observation_space = spaces.Box(0, 15, (4, 4), np.uint8)

    def observe(self) -> tuple[Any, NDArray[np.int8], NDArray[np.int64]]:
        cells, _, masks, counts = self.pool.observe()
        return cells.reshape(-1, 4, 4), masks.reshape(-1, 4), counts.reshape(self.count, -1)

    def draw(self, codes: NDArray[np.uint8]) -> Any:
        draw = _render.twenty48_text if self.render_mode == "ansi" else _render.twenty48_pixels
        return draw(codes.reshape(4, 4))
