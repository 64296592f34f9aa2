"""The native games behind an environment: their settings, their spaces, and what is seen of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from quadrop import _native, _render, _starts
from quadrop._boards import HIDDEN_ROWS, PIECES, WIDTH, steers
from quadrop._checks import listed, whole

RENDER_MODES = ["ansi", "rgb_array"]
GUIDELINE_TOTALS = ("placements", "attack", "combo", "back_to_back", "waiting")
# The cells of every row mask.
ROW_CELLS = (np.arange(1 << WIDTH)[:, None] >> np.arange(WIDTH) & 1).astype(np.uint8)


def pick(batch: Any, index: int) -> Any:
    """One game's part of an array, or of a dict of them."""
    return {key: value[index] for key, value in batch.items()} if isinstance(batch, dict) else batch[index]


@dataclass(frozen=True)
class LegalMoves:
    """The n legal actions of a Tetris environment, game by game and in order, and what each does."""

    games: NDArray[np.int64]
    """(n,): which game of a vector environment each belongs to."""
    actions: NDArray[np.int64]
    """(n,)."""
    pieces: NDArray[np.int64]
    """(n,): the piece that is placed, by its number in IOTSZJL."""
    holds: NDArray[np.bool_]
    """(n,): whether the current piece goes into the hold."""
    spins: NDArray[np.int64]
    """(n,): 0 for no spin, 1 for a mini T-spin and 2 for a full one."""
    cleared: NDArray[np.int64]
    """(n,): the lines that each clears."""
    cells: NDArray[np.int64]
    """(n, 4, 2): the piece's cells as x and y, with y counted up from the floor."""
    after: NDArray[np.uint8]
    """(n, rows, 10): the boards that they leave."""

    def __len__(self) -> int:
        return len(self.actions)


@dataclass(frozen=True)
class Stepping:
    """How many games there are, and how they are stepped."""

    count: int = 1
    threads: int | None = 1
    max_steps: int | None = None
    autoreset: bool = False


class Arrays(NamedTuple):
    """What the engine writes, with a row for each game."""

    cells: NDArray[np.uint8] | None
    features: NDArray[np.float32] | None
    masks: NDArray[np.int8]
    counts: NDArray[np.int64]


class Games(ABC):
    """Some games of one kind."""

    observation_space: spaces.Space[Any]
    totals: tuple[str, ...]
    options: tuple[str, ...]

    def __init__(self, stepping: Stepping, render_mode: str | None, settings: dict[str, Any]) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be None, ansi or rgb_array, not {render_mode!r}")
        self.count, self.render_mode = stepping.count, render_mode
        self.pool = _native.Pool(asdict(stepping) | settings)
        self._cells, features, self.actions, self._counts = self.pool.layout()
        self._width = features // self.actions

    def new_arrays(self) -> Arrays:
        """New at every step, since the caller may keep them. The engine's threads fill in every number."""
        return Arrays(
            np.empty((self.count, self._cells), np.uint8) if self._cells else None,
            np.empty((self.count, self.actions, self._width), np.float32) if self._width else None,
            np.empty((self.count, self.actions), np.int8),
            np.empty((self.count, self._counts), np.int64),
        )

    def observe(self) -> Arrays:
        arrays = self.new_arrays()
        self.pool.observe(arrays)
        return arrays

    @abstractmethod
    def observations(self, arrays: Arrays) -> Any:
        """Every game's observation."""

    @abstractmethod
    def starts(self, options: Mapping[str, Any], count: int | None) -> list[Any]:
        """The positions that `reset`'s options give. `count` is None in a single environment."""

    @abstractmethod
    def draw(self, codes: NDArray[np.uint8]) -> Any:
        """One game's picture."""

    def render(self) -> list[Any]:
        if self.render_mode is None:
            return [None] * self.count
        return [self.draw(codes) for codes in self.pool.pictures().reshape(self.count, -1)]


class TetrisGames(Games):
    options = ("board", "queue", "hold")

    def __init__(
        self,
        stepping: Stepping,
        render_mode: str | None,
        *,
        observation: str = "board",
        features: str | Iterable[str] | None = None,
        preview: int | None = None,
        rules: str = "classic",
        height: int = 20,
        hold: bool | None = None,
        tucks: bool | None = None,
        actions: int | None = None,
        randomizer: str | None = None,
        reward: str = "lines",
        garbage: float | None = None,
        illegal: str = "end",
    ) -> None:
        if observation not in ("board", "features"):
            raise ValueError(f"observation must be board or features, not {observation!r}")
        shows_board, rules = observation == "board", str(rules).strip().lower()
        self.is_guideline = steers(rules)
        # Under tetrio rules the chain's length counts, and garbage waits for as long as a combo lasts.
        self.most_versus = [255, 1, 10] if rules == "guideline" else [255, 2**32 - 1, 1000]
        if shows_board and features is not None:
            raise ValueError("features is for observation='features'")
        if not shows_board and preview:
            raise ValueError("preview is for observation='board'")
        if (hold or tucks) and not self.is_guideline:
            raise ValueError("hold and tucks are for guideline rules or tetrio rules")
        if preview is None:
            preview = 5 if self.is_guideline and shows_board else 0
        settings = {
            "rules": rules,
            "height": whole("height", height),
            "hold": hold is None or bool(hold),
            "tucks": tucks is None or bool(tucks),
            "actions": None if actions is None else whole("actions", actions),
            "randomizer": randomizer,
            "reward": reward,
            "garbage": garbage,
            "preview": whole("preview", preview),
            "features": None if shows_board else listed("classic" if features is None else features),
            "is_drawn": render_mode is not None,
            "illegal": illegal,
        }
        super().__init__(stepping, render_mode, settings)
        self.rows = int(height) + HIDDEN_ROWS * self.is_guideline
        self.totals = ("pieces", "lines", "score", *GUIDELINE_TOTALS * self.is_guideline)
        self.observation_space = self._board_space(preview) if shows_board else self._feature_space()

    def _board_space(self, preview: int) -> spaces.Dict:
        parts: dict[str, spaces.Space[Any]] = {
            "board": spaces.Box(0, 1, (self.rows, WIDTH), np.uint8),
            "queue": spaces.MultiDiscrete([len(PIECES)] * (1 + preview)),
        }
        if self.is_guideline:
            most = np.array([len(PIECES) - 1, 3, WIDTH - 1, self.rows - 1, 2, 4], np.uint8)
            parts["hold"] = spaces.Discrete(len(PIECES) + 1)
            parts["versus"] = spaces.Box(0, np.array(self.most_versus), dtype=np.int64)
            parts["placements"] = spaces.Box(0, np.tile(most, (self.actions, 1)), dtype=np.uint8)
        return spaces.Dict(parts)

    def _feature_space(self) -> spaces.Box:
        low, high = np.tile(np.array(self.pool.bounds(), np.float32).T[:, None], (self.actions, 1))
        # Gymnasium warns of a range that is a single number, as that of `full_rows` is.
        return spaces.Box(low, np.maximum(high, 1), dtype=np.float32)

    def observations(self, arrays: Arrays) -> Any:
        cells, features, _, counts = arrays
        if cells is None:
            return features
        if not self.is_guideline:
            return {"board": cells.reshape(self.count, -1, WIDTH), "queue": counts[:, 3:].copy()}
        return {
            "board": cells[:, : self.rows * WIDTH].copy().reshape(self.count, -1, WIDTH),
            "queue": counts[:, 9:].copy(),
            "hold": counts[:, 8].copy(),
            "versus": counts[:, 5:8].copy(),
            "placements": cells[:, self.rows * WIDTH :].copy().reshape(self.count, self.actions, -1),
        }

    def starts(self, options: Mapping[str, Any], count: int | None) -> list[Any]:
        return _starts.tetris_starts(options, count)

    def legal_moves(self) -> LegalMoves:
        numbers, boards = self.pool.legal_moves(self.rows)
        table = numbers.reshape(-1, 14)
        games, actions, pieces, holds, spins, cleared = table[:, :6].T
        cells, after = table[:, 6:].reshape(-1, 4, 2), ROW_CELLS.take(boards.reshape(-1, self.rows), axis=0)
        return LegalMoves(games, actions, pieces, holds.astype(np.bool_), spins, cleared, cells, after)

    def draw(self, codes: NDArray[np.uint8]) -> Any:
        draw = _render.tetris_text if self.render_mode == "ansi" else _render.tetris_pixels
        return draw(codes.reshape(-1, WIDTH))


class Twenty48Games(Games):
    totals = ("moves", "score", "max_tile")
    options = ("board", "tiles")

    def __init__(
        self,
        stepping: Stepping,
        render_mode: str | None,
        *,
        illegal: str = "ignore",
        four_chance: float = 0.1,
    ) -> None:
        super().__init__(stepping, render_mode, {"illegal": illegal, "four_chance": four_chance})
        self.observation_space = spaces.Box(0, 15, (4, 4), np.uint8)

    def observations(self, arrays: Arrays) -> Any:
        assert arrays.cells is not None
        return arrays.cells.reshape(-1, 4, 4)

    def starts(self, options: Mapping[str, Any], count: int | None) -> list[Any]:
        return _starts.twenty48_starts(options, count)

    def draw(self, codes: NDArray[np.uint8]) -> Any:
        draw = _render.twenty48_text if self.render_mode == "ansi" else _render.twenty48_pixels
        return draw(codes.reshape(4, 4))
