"""MaskablePPO learns Tetris on 10 rows from the features of each move. It needs sb3-contrib."""

import argparse
from typing import Any

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.env_util import make_vec_env
from torch import nn

import quadrop

FEATURES = len(quadrop.feature_names("classic"))


class ScoreEachMove(nn.Module):
    """One small network scores all 40 moves, which learns far faster than a dense layer over them all."""

    latent_dim_pi = 40
    latent_dim_vf = 32

    def __init__(self) -> None:
        super().__init__()
        self.actor = nn.Sequential(nn.Linear(FEATURES, 32), nn.Tanh(), nn.Linear(32, 1))
        self.critic = nn.Sequential(nn.Linear(FEATURES, 32), nn.Tanh())

    def forward_actor(self, features: torch.Tensor) -> Any:
        return 10 * self.actor(features.view(-1, 40, FEATURES) / 20).squeeze(-1)

    def forward_critic(self, features: torch.Tensor) -> Any:
        return self.critic(features.view(-1, 40, FEATURES).amax(dim=1) / 20)

    def forward(self, features: torch.Tensor) -> tuple[Any, Any]:
        return self.forward_actor(features), self.forward_critic(features)


class Policy(MaskableActorCriticPolicy):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["ortho_init"] = False
        super().__init__(*args, **kwargs)
        self.action_net = nn.Identity()

    def _build_mlp_extractor(self) -> None:
        extractor: Any = ScoreEachMove()
        self.mlp_extractor = extractor


def make_env() -> gymnasium.Env[Any, Any]:
    return gymnasium.make("quadrop/Tetris-v0", observation="features", height=10, max_episode_steps=1000)


def report(model: MaskablePPO) -> None:
    lines, _ = evaluate_policy(model, make_vec_env(make_env, n_envs=20, seed=1000), n_eval_episodes=20)
    print(f"After {model.num_timesteps:,} steps: {lines:.1f} lines in a game of at most 1,000 pieces")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=60_000)
    steps = parser.parse_args().steps
    torch.set_num_threads(1)
    envs = make_vec_env(make_env, n_envs=16)
    model = MaskablePPO(Policy, envs, learning_rate=3e-3, n_steps=128, batch_size=256, n_epochs=4, seed=0)
    report(model)
    report(model.learn(steps))


if __name__ == "__main__":
    main()
