"""Steps a second with the `classic` features. Only the time inside `step` and `reset` counts.

Each environment plays random legal actions, and is reset when its game ends. This runs on any version of
quadrop, so `--against` can time another one, in rounds that take turns.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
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


def measure(games: int, threads: int | None, seconds: float) -> float:
    if games == 1:
        return single(gymnasium.make("quadrop/Tetris-v0", observation="features"), seconds)
    settings: dict[str, Any] = {} if threads is None else {"threads": threads}
    return vector(gymnasium.make_vec("quadrop/Tetris-v0", games, observation="features", **settings), seconds)


def measure_other(folder: str, games: int, seconds: float) -> float:
    command = [sys.executable, __file__, "--json", "--rounds=1", f"--games={games}", f"--seconds={seconds}"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": folder})
    return float(json.loads(output)["steps_per_second"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, nargs="+", default=[1, 16, 1024], help="sizes to time")
    parser.add_argument("--threads", type=int, help="for this version alone; the default is every core")
    parser.add_argument("--seconds", type=float, default=1, help="for each round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--against", metavar="FOLDER", help="one that holds another quadrop package")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    if given.against and not os.path.isdir(os.path.join(given.against, "quadrop")):
        parser.error(f"{given.against} holds no quadrop package")
    for games in given.games:
        ours, ratios = [], []
        for _ in range(given.rounds):
            ours.append(measure(games, given.threads, given.seconds))
            if given.against:
                ratios.append(ours[-1] / measure_other(given.against, games, given.seconds))
        speed = statistics.median(ours)
        line = f"{games:,} at once: {speed:,.0f} steps/s"
        if ratios:
            line += f", {statistics.median(ratios):.2f} times theirs ({min(ratios):.2f} to {max(ratios):.2f})"
        print(
            json.dumps({"games": games, "steps_per_second": speed, "ratios": ratios}) if given.json else line
        )


if __name__ == "__main__":
    main()
