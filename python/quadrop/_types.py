"""The types of the keywords that several functions share."""

import os
from collections.abc import Sequence
from typing import Literal, TypeAlias

Path: TypeAlias = str | os.PathLike[str]
# A whole number, which may be written 1e6 or "1M".
Count: TypeAlias = int | float | str
Widths: TypeAlias = int | str | Sequence[int]
Names: TypeAlias = str | Sequence[str]
# With `str` beside them, an editor offers the names, and a type checker takes any.
Preset: TypeAlias = Literal["greedy", "two-piece", "expectimax", "java"] | str
Objective: TypeAlias = Literal["survive", "score", "attack"] | str
Search: TypeAlias = Literal["expectimax", "mcts"] | str
Rules: TypeAlias = Literal["classic", "reference", "guideline"] | str
Randomizer: TypeAlias = Literal["uniform", "bag", "java", "sz"] | str
