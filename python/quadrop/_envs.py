"""Gymnasium environments of one game each."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from quadrop._checks import whole
from quadrop._games import RENDER_MODES, Games, TetrisGames, Twenty48Games, pick


class _Env(gymnasium.Env[Any, Any]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 5}  # noqa: RUF012

    def __init__(self, games: Games) -> None:
        self._games = games
        self._mask: NDArray[np.int8] | None = None
        self.render_mode = games.render_mode
        self.observation_space = games.observation_space
        self.action_space = gymnasium.spaces.Discrete(games.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts game 0 of `seed`, as `quadrop play` deals it, or with no seed the next game."""
        seed = None if seed is None else whole("seed", seed)
        super().reset(seed=seed)
        if seed is None and self._mask is None:
            seed = int(self.np_random.integers(2**63))
        self._games.pool.reset(np.ones(1, np.bool_), [seed])
        return self._observe()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._last_mask()
        reward, terminated = self._games.pool.step_one(action)
        observation, info = self._observe()
        return observation, reward, terminated, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal."""
        return self._last_mask().astype(np.bool_)

    def render(self) -> Any:
        self._last_mask()
        return self._games.render()[0]

    def _last_mask(self) -> NDArray[np.int8]:
        if self._mask is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._mask

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        observations, masks, totals = self._games.observe()
        self._mask = mask = masks[0]
        info: dict[str, Any] = dict(zip(self._games.totals, totals[0].tolist(), strict=False))
        info["action_mask"] = mask.copy()
        return pick(observations, 0), info


class TetrisEnv(_Env):
    """`quadrop/Tetris-v0`. An action is 4 times the piece's leftmost column, plus its rotation.

    The settings are `observation`, `features`, `preview`, `rules`, `height`, `randomizer`, `reward` and
    `illegal`. docs/python.md describes them.
    """

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__(TetrisGames(1, render_mode, **settings))


class Twenty48Env(_Env):
    """`quadrop/2048-v0`. The actions are up, right, down and left, and a cell holds its tile's exponent."""

    def __init__(self, render_mode: str | None = None, *, illegal: str = "ignore") -> None:
        super().__init__(Twenty48Games(1, render_mode, illegal=illegal))
