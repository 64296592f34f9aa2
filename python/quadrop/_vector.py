"""Vector environments that step all their games in one native call. They match `SyncVectorEnv`."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from quadrop._base import Base, Seeds
from quadrop._checks import whole
from quadrop._games import RENDER_MODES, Arrays, Games, LegalMoves, Stepping, TetrisGames, Twenty48Games, pick
from quadrop._starts import refuse_unknown


class _VectorEnv(Base, VectorEnv[Any, Any, Any]):
    _kind: Callable[..., Games]

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        stepping = Stepping(
            count=whole("num_envs", num_envs),
            threads=None if threads is None else whole("threads", threads),
            max_steps=None if max_episode_steps is None else whole("max_episode_steps", max_episode_steps),
            autoreset=self.autoreset_mode is AutoresetMode.NEXT_STEP,
        )
        if stepping.max_steps == 0:
            raise ValueError("max_episode_steps must be at least 1")
        self._games = games = self._kind(stepping, render_mode, **settings)
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": 5, "autoreset_mode": self.autoreset_mode}
        self.num_envs, self.render_mode = games.count, games.render_mode
        self.single_observation_space = games.observation_space
        self.single_action_space = gymnasium.spaces.Discrete(games.actions)
        self.observation_space = batch_space(self.single_observation_space, games.count)
        self.action_space = batch_space(self.single_action_space, games.count)
        self._every_game = np.ones(games.count, np.bool_)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Gives environment i the seed `seed + i`. `options["reset_mask"]` picks which to reset.

        The other options are a single environment's, with one value for all the games or one for each.
        """
        options = options or {}
        refuse_unknown(options, (*self._games.options, "reset_mask"))
        chosen = np.array(options.get("reset_mask", self._every_game))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise ValueError(f"reset_mask must be {self.num_envs} booleans")
        if not chosen.all():
            self._last_masks()
        self._restart(chosen, seed, self._games.starts(options, self.num_envs))
        return self._report(self._games.observe(), chosen)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        self._last_masks()
        actions, pool = np.asarray(actions), self._games.pool
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise ValueError(f"actions must be {self.num_envs} integers, not {actions.dtype} {actions.shape}")
        if actions.dtype == np.uint64 and actions.max() >> np.uint64(63):
            raise ValueError(f"an action must be from 0 to {self._games.actions - 1}, not {actions.max()}")
        if self.autoreset_mode is AutoresetMode.DISABLED and (waiting := pool.ended()).any():
            raise gymnasium.error.ResetNeeded(f"environments {np.flatnonzero(waiting)} have ended")
        arrays, finals = self._games.new_arrays(), {}
        rewards, terminations, truncations = pool.step(np.ascontiguousarray(actions, np.int64), arrays)
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (ended := terminations | truncations).any():
            finals = self._last_seen(arrays, ended)
            pool.reset(ended, (), ())
            arrays = self._games.observe()
        observations, infos = self._report(arrays)
        return observations, rewards, terminations, truncations, infos | finals

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal in each game. One that has just terminated has none."""
        return self._last_masks().astype(np.bool_)

    def render(self) -> tuple[Any, ...]:
        return tuple(self._games.render())

    def _last_seen(self, arrays: Arrays, ended: NDArray[np.bool_]) -> dict[str, Any]:
        observations, infos = self._report(arrays, ended)
        finals = np.full(self.num_envs, None, dtype=object)
        for index in np.flatnonzero(ended).tolist():
            finals[index] = pick(observations, index)
        return {"final_obs": finals, "_final_obs": ended, "final_info": infos, "_final_info": ended.copy()}

    def _report(self, arrays: Arrays, chosen: NDArray[np.bool_] | None = None) -> tuple[Any, dict[str, Any]]:
        observations, self._masks = self._games.observations(arrays), arrays.masks
        infos: dict[str, Any] = dict(zip(self._games.totals, arrays.counts.T, strict=False))
        infos["action_mask"] = arrays.masks.copy()
        if chosen is not None:
            for values in infos.values():
                values[~chosen] = 0
        reported = self._every_game if chosen is None else chosen
        return observations, infos | {f"_{key}": reported.copy() for key in infos}


class TetrisVectorEnv(_VectorEnv):
    """Many games of `quadrop/Tetris-v0` or `quadrop/Guideline-v0`, with the settings of `TetrisEnv`."""

    _kind = TetrisGames
    _games: TetrisGames

    def legal_moves(self) -> LegalMoves:
        """Each legal action of each game, with its cells, its spin and the board that it leaves."""
        self._last_masks()
        return self._games.legal_moves()


class Twenty48VectorEnv(_VectorEnv):
    """Many games of `quadrop/2048-v0`, with the settings of `Twenty48Env`."""

    _kind = Twenty48Games
