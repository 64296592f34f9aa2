"""Vector environments that step all their games in one native call. They match `SyncVectorEnv`."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from quadrop._checks import whole
from quadrop._games import RENDER_MODES, Games, TetrisGames, Twenty48Games, pick


class _VectorEnv(VectorEnv[Any, Any, Any]):
    _kind: type[Games]

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        games = self._kind(num_envs, render_mode, **settings)
        if max_episode_steps is not None and whole("max_episode_steps", max_episode_steps) == 0:
            raise ValueError("max_episode_steps must be at least 1")
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": 5, "autoreset_mode": self.autoreset_mode}
        self.num_envs, self.render_mode = games.count, games.render_mode
        self.single_observation_space = games.observation_space
        self.single_action_space = gymnasium.spaces.Discrete(games.actions)
        self.observation_space = batch_space(self.single_observation_space, games.count)
        self.action_space = batch_space(self.single_action_space, games.count)
        self._games = games
        self._limit = np.inf if max_episode_steps is None else max_episode_steps
        self._steps = np.zeros(games.count, np.int64)
        self._ended = np.zeros(games.count, np.bool_)
        self._masks: NDArray[np.int8] | None = None

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Gives environment i the seed `seed + i`. `options["reset_mask"]` picks which to reset."""
        chosen = np.array((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise ValueError(f"reset_mask must be {self.num_envs} booleans")
        if not chosen.all():
            self._last_masks()
        self._restart(chosen, self._seeds(seed))
        return self._observe(chosen)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        self._last_masks()
        actions, waiting = np.asarray(actions), self._ended.copy()
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise ValueError(f"actions must be {self.num_envs} integers, not {actions.dtype} {actions.shape}")
        if self.autoreset_mode is AutoresetMode.DISABLED and waiting.any():
            raise gymnasium.error.ResetNeeded(f"environments {np.flatnonzero(waiting)} have ended")
        rewards, terminations = self._games.pool.step(np.ascontiguousarray(actions, np.int64), waiting)
        self._steps += 1
        self._restart(waiting)
        truncations = self._steps >= self._limit
        self._ended = terminations | truncations
        finals = self._finish() if self.autoreset_mode is AutoresetMode.SAME_STEP else {}
        observations, infos = self._observe(np.ones(self.num_envs, np.bool_))
        return observations, rewards, terminations, truncations, infos | finals

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal in each game. One that has just ended has none."""
        return self._last_masks().astype(np.bool_)

    def render(self) -> tuple[Any, ...]:
        return tuple(self._games.render())

    def _seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        if seed is None:
            seeds: list[int | None] = [None] * self.num_envs
        elif isinstance(seed, Sequence | np.ndarray):
            seeds = [None if one is None else whole("seed", one) for one in seed]
        else:
            first = whole("seed", seed)
            super().reset(seed=first)
            seeds = [(first + i) % 2**64 for i in range(self.num_envs)]
        if len(seeds) != self.num_envs:
            raise ValueError(f"there are {len(seeds)} seeds for {self.num_envs} environments")
        if self._masks is None:
            return [int(self.np_random.integers(2**63)) if one is None else one for one in seeds]
        return seeds

    def _last_masks(self) -> NDArray[np.int8]:
        if self._masks is None:
            raise gymnasium.error.ResetNeeded("call reset() for all the environments first")
        return self._masks

    def _restart(self, chosen: NDArray[np.bool_], seeds: Sequence[int | None] = ()) -> None:
        self._games.pool.reset(chosen, seeds)
        self._steps[chosen] = 0
        self._ended[chosen] = False

    def _finish(self) -> dict[str, Any]:
        """Restarts the games that have ended, and returns the last that was seen of them."""
        ended = self._ended.copy()
        if not ended.any():
            return {}
        observations, infos = self._observe(ended)
        finals = np.full(self.num_envs, None, dtype=object)
        for index in np.flatnonzero(ended).tolist():
            finals[index] = pick(observations, index)
        self._restart(ended)
        return {"final_obs": finals, "_final_obs": ended, "final_info": infos, "_final_info": ended.copy()}

    def _observe(self, reported: NDArray[np.bool_]) -> tuple[Any, dict[str, Any]]:
        observations, self._masks, totals = self._games.observe()
        infos: dict[str, Any] = dict(zip(self._games.totals, totals.T, strict=False))
        infos["action_mask"] = self._masks.copy()
        if not reported.all():
            for values in infos.values():
                values[~reported] = 0
        return observations, infos | {f"_{key}": reported.copy() for key in infos}


class TetrisVectorEnv(_VectorEnv):
    """Many games of `quadrop/Tetris-v0`, with the settings of `TetrisEnv`."""

    _kind = TetrisGames


class Twenty48VectorEnv(_VectorEnv):
    """Many games of `quadrop/2048-v0`, with the settings of `Twenty48Env`."""

    _kind = Twenty48Games
