"""Gymnasium environments of one game each."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from quadrop._base import Base
from quadrop._games import RENDER_MODES, Arrays, Games, LegalMoves, Stepping, TetrisGames, Twenty48Games, pick
from quadrop._starts import refuse_unknown


class _Env(Base, gymnasium.Env[Any, Any]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 5}  # noqa: RUF012

    def __init__(self, games: Games) -> None:
        self._games = games
        self.render_mode = games.render_mode
        self.observation_space = games.observation_space
        self.action_space = gymnasium.spaces.Discrete(games.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts game 0 of `seed`, as `quadrop play` deals it, or with no seed the next game.

        The `options` give a position to start from: `board`, and in Tetris `queue` and `hold`.
        """
        refuse_unknown(options or {}, self._games.options)
        self._restart(np.ones(1, np.bool_), seed, self._games.starts(options, None) if options else [])
        return self._report(self._games.observe())

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._last_masks()
        arrays = self._games.new_arrays()
        try:
            reward, terminated = self._games.pool.step_one(action, arrays)
        except OverflowError:
            raise ValueError(f"an action must be from 0 to {self._games.actions - 1}, not {action}") from None
        observation, info = self._report(arrays)
        return observation, reward, terminated, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal."""
        return self._last_masks().astype(np.bool_)

    def render(self) -> Any:
        self._last_masks()
        return self._games.render()[0]

    def _report(self, arrays: Arrays) -> tuple[Any, dict[str, Any]]:
        self._masks = mask = arrays.masks[0]
        info: dict[str, Any] = dict(zip(self._games.totals, arrays.counts[0].tolist(), strict=False))
        info["action_mask"] = mask.copy()
        return pick(self._games.observations(arrays), 0), info


class TetrisEnv(_Env):
    """`quadrop/Tetris-v0`, and with `rules="guideline"`, `quadrop/Guideline-v0`.

    An action is 4 times the piece's leftmost column, plus its rotation. Under guideline rules it is a
    number in the list of legal placements. docs/python.md describes the settings.
    """

    _games: TetrisGames

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__(TetrisGames(Stepping(), render_mode, **settings))

    def legal_moves(self) -> LegalMoves:
        """Each legal action, with its cells, its spin and the board that it leaves."""
        self._last_masks()
        return self._games.legal_moves()


class Twenty48Env(_Env):
    """`quadrop/2048-v0`. The actions are up, right, down and left, and a cell holds its tile's exponent."""

    def __init__(
        self, render_mode: str | None = None, *, illegal: str = "ignore", four_chance: float = 0.1
    ) -> None:
        super().__init__(Twenty48Games(Stepping(), render_mode, illegal=illegal, four_chance=four_chance))
