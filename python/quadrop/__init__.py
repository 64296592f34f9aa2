"""A very fast Tetris and 2048 engine. Importing it registers its Gymnasium environments."""

import gymnasium

from quadrop._boards import Placements, board_from_rows, feature_names, features, parse_board, placements
from quadrop._commands import analyze, compare, estimate, models, play, play_2048, train, train_2048
from quadrop._envs import TetrisEnv, Twenty48Env
from quadrop._native import VERSION as _VERSION
from quadrop._vector import TetrisVectorEnv, Twenty48VectorEnv

__version__ = _VERSION

__all__ = [
    "Placements",
    "TetrisEnv",
    "TetrisVectorEnv",
    "Twenty48Env",
    "Twenty48VectorEnv",
    "analyze",
    "board_from_rows",
    "compare",
    "estimate",
    "feature_names",
    "features",
    "models",
    "parse_board",
    "placements",
    "play",
    "play_2048",
    "train",
    "train_2048",
]

gymnasium.register("quadrop/Tetris-v0", "quadrop:TetrisEnv", vector_entry_point="quadrop:TetrisVectorEnv")
gymnasium.register("quadrop/2048-v0", "quadrop:Twenty48Env", vector_entry_point="quadrop:Twenty48VectorEnv")
