"""Teaches a small PyTorch network the moves of the search, exports it, and estimates its life."""

import argparse
import time

import gymnasium
import numpy as np
import torch

import quadrop
import quadrop.torch

GAMES = 256
HEIGHT = 10
FEATURES = "classic,total_height,max_height,bumpiness,lid_rows,lid_gaps,perch"
# The share of moves that are made at random, so that the pupil also sees how to recover.
SLIPS = 0.1


def collect(steps: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """For each position: every action's features, which actions are legal, and the teacher's choice."""
    # The pupil will have no preview, so the teacher gets none either. It averages over the next piece.
    teacher = quadrop.Bot("patterns", preview=0, chance=1)
    boards = gymnasium.make_vec("quadrop/Tetris-v0", GAMES, height=HEIGHT)
    # The same seed and actions give the same games, seen as features.
    twins = gymnasium.make_vec(
        "quadrop/Tetris-v0", GAMES, height=HEIGHT, observation="features", features=FEATURES
    )
    (seen, info), (features, _) = boards.reset(seed=0), twins.reset(seed=0)
    random, lessons = np.random.default_rng(0), []
    for _ in range(steps):
        legal, choices = info["action_mask"].astype(bool), teacher.choose(seen)
        # A lost game has no choice. Its next action is ignored, and it starts again.
        lessons.append([array[choices >= 0] for array in (features, legal, choices)])
        slips = (random.random(legal.shape) * legal).argmax(axis=1)
        actions = np.where((random.random(GAMES) < SLIPS) | (choices < 0), slips, choices)
        seen, _, _, _, info = boards.step(actions)
        features = twins.step(actions)[0]
    inputs, masks, labels = (torch.from_numpy(np.concatenate(part)) for part in zip(*lessons, strict=True))
    return inputs, masks, labels


def train(inputs: torch.Tensor, masks: torch.Tensor, labels: torch.Tensor) -> quadrop.torch.Network:
    torch.manual_seed(0)
    network = quadrop.torch.Network(FEATURES, hidden=(32, 16), scale=0.1)
    batches = [batch for _ in range(4) for batch in torch.randperm(len(labels)).split(256)]
    optimiser = torch.optim.Adam(network.parameters(), lr=0.02)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(batches))
    for batch in batches:
        values = network(inputs[batch]).masked_fill(~masks[batch], -torch.inf)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(values, labels[batch].long()).backward()
        optimiser.step()
        schedule.step()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--out", default="pupil.safetensors")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    start = time.perf_counter()
    lessons = collect(arguments.steps)
    print(f"Labelled {len(lessons[0]):,} positions in {time.perf_counter() - start:.0f} s")
    quadrop.torch.save(train(*lessons), arguments.out)
    life = quadrop.estimate(model=arguments.out, preset="greedy", height=HEIGHT, seed=1000)
    low, high = life["ci95"]
    print(f"{arguments.out} clears {life['mean_lines']:,.0f} lines on 10x10 ({low:,.0f} to {high:,.0f})")


if __name__ == "__main__":
    main()
