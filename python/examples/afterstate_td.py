"""Learns in PyTorch how long a board will last, and exports the network for the engine to play."""

import argparse
import time

import gymnasium
import torch

import quadrop
import quadrop.torch

GAMES = 256
HEIGHT = 8
GAMMA = 0.95


def train(steps: int) -> quadrop.torch.Network:
    torch.manual_seed(0)
    network = quadrop.torch.Network("classic", hidden=(32, 16), scale=0.1)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)
    envs = gymnasium.make_vec("quadrop/Tetris-v0", GAMES, observation="features", height=HEIGHT)
    afterstates, info = envs.reset(seed=0)
    last, was_playing = torch.zeros(GAMES, len(network.inputs)), torch.zeros(GAMES, dtype=torch.bool)
    for _ in range(steps):
        features, legal = torch.from_numpy(afterstates), torch.from_numpy(info["action_mask"]).bool()
        with torch.no_grad():
            best, actions = network(features).masked_fill(~legal, -torch.inf).max(dim=1)
        # A lost game has no legal move. Its next action is ignored, and it starts again.
        playing = legal.any(dim=1)
        targets = torch.where(playing, 1 + GAMMA * best, 0.0)
        optimiser.zero_grad()
        ((network(last) - targets) * was_playing).square().mean().backward()
        optimiser.step()
        schedule.step()
        last, was_playing = features[torch.arange(GAMES), actions], playing
        afterstates, _, _, _, info = envs.step(actions.numpy())
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--out", default="afterstate.safetensors")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    start = time.perf_counter()
    quadrop.torch.save(train(arguments.steps), arguments.out)
    print(f"Trained in {time.perf_counter() - start:.0f} s, and wrote {arguments.out}")
    result = quadrop.play(model=arguments.out, preset="greedy", height=10, games=200, seed=1000, threads=1)
    print(
        f"{result['mean_lines']:,.0f} lines a game on 10x10, at {result['pieces_per_second']:,.0f} pieces/s"
    )


if __name__ == "__main__":
    main()
