"""A very fast Tetris and 2048 engine. Importing it registers its Gymnasium environments."""

import gymnasium

from quadrop._boards import Placements, board_from_rows, feature_names, features, parse_board, placements
from quadrop._bot import Bot
from quadrop._commands import (
    analyze,
    analyze_2048,
    compare,
    estimate,
    models,
    perfect,
    play,
    play_2048,
    train,
    train_2048,
    versus,
)
from quadrop._envs import TetrisEnv, Twenty48Env
from quadrop._functions import Evaluator
from quadrop._games import LegalMoves
from quadrop._model import Model
from quadrop._native import VERSION as _VERSION
from quadrop._vector import TetrisVectorEnv, Twenty48VectorEnv

__version__ = _VERSION

__all__ = [
    "Bot",
    "Evaluator",
    "LegalMoves",
    "Model",
    "Placements",
    "TetrisEnv",
    "TetrisVectorEnv",
    "Twenty48Env",
    "Twenty48VectorEnv",
    "analyze",
    "analyze_2048",
    "board_from_rows",
    "compare",
    "estimate",
    "feature_names",
    "features",
    "models",
    "parse_board",
    "perfect",
    "placements",
    "play",
    "play_2048",
    "train",
    "train_2048",
    "versus",
]

# The environments check the order of calls themselves, and a wrapper would hide `action_masks`.
for _name, _stem, _settings in [
    ("Tetris", "Tetris", {}),
    ("Guideline", "Tetris", {"rules": "guideline"}),
    ("Tetrio", "Tetris", {"rules": "tetrio"}),
    ("2048", "Twenty48", {}),
]:
    gymnasium.register(
        f"quadrop/{_name}-v0",
        f"quadrop:{_stem}Env",
        vector_entry_point=f"quadrop:{_stem}VectorEnv",
        kwargs=_settings,
        order_enforce=False,
        disable_env_checker=True,
    )
