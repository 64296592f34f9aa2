"""Steps a second with features, on one thread. Only the time inside `step` and `reset` counts.

Each environment plays random legal actions, and is reset when its game ends.
"""

import time
from typing import Any

import gymnasium
import numpy as np

import quadrop  # noqa: F401


def single(env: gymnasium.Env[Any, Any], seconds: float) -> float:
    random, (_, info) = np.random.default_rng(0), env.reset(seed=0)
    steps, spent = 0, 0.0
    while spent < seconds:
        action = int(random.choice(np.flatnonzero(info["action_mask"])))
        start = time.perf_counter()
        _, _, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            _, info = env.reset()
        steps, spent = steps + 1, spent + time.perf_counter() - start
    return steps / spent


def vector(envs: gymnasium.vector.VectorEnv[Any, Any, Any], seconds: float) -> float:
    """Counts placements, and not the steps that only reset a game."""
    random, (_, info) = np.random.default_rng(0), envs.reset(seed=0)
    steps, spent = 0, 0.0
    while spent < seconds:
        masks = info["action_mask"]
        actions = (masks * (1 + random.random(masks.shape))).argmax(axis=1)
        start = time.perf_counter()
        *_, info = envs.step(actions)
        spent += time.perf_counter() - start
        steps += int(masks.any(axis=1).sum())
    return steps / spent


def main() -> None:
    one = single(gymnasium.make("quadrop/Tetris-v0", observation="features"), 2)
    many = vector(gymnasium.make_vec("quadrop/Tetris-v0", 1024, observation="features"), 2)
    print(f"one environment: {one:,.0f} steps/s\n1,024 environments: {many:,.0f} steps/s")


if __name__ == "__main__":
    main()
