"""What single and vector environments share: their seeds, their state and their masks."""

import hashlib
import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from numpy.typing import NDArray

from quadrop._games import Arrays, Games

Seeds: TypeAlias = int | Sequence[int | None] | None


def _is_one(seed: Any) -> bool:
    return seed is not None and (isinstance(seed, str) or not np.iterable(seed))


def _checked(seed: Any) -> int:
    try:
        number = operator.index(seed)
    except TypeError:
        raise TypeError(f"seed must be a whole number, not {seed!r}") from None
    if number < 0:
        raise ValueError(f"seed must be at least 0, not {number}")
    return number


def _engine_seed(seed: int, offset: int = 0) -> int:
    """The engine's seeds have 64 bits, and Gymnasium's own have 128. Every bit of a longer one counts."""
    if seed < 2**64:
        return (seed + offset) % 2**64
    return int.from_bytes(hashlib.blake2b(hex(seed + offset).encode(), digest_size=8).digest(), "little")


class Base:
    _games: Games
    _masks: NDArray[np.int8] | None = None
    _is_seeded = False
    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    @property
    def np_random(self) -> np.random.Generator:
        """Setting it draws a seed for each game from it, as if for `reseed`."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        self._games.pool.reseed(value.integers(2**63, size=self._games.count).tolist())
        self._np_random, self._np_random_seed, self._is_seeded = value, -1, True

    def reseed(self, seed: Seeds = None) -> None:
        """Keeps all that is in sight, and draws the rest from `seed`, or with none from a random seed."""
        seed = seeding.np_random()[1] if seed is None else seed
        self._games.pool.reseed(self._seeds(seed))
        self._note_seed(seed)

    def get_state(self) -> bytes:
        """Every game as it stands, with what it will deal."""
        self._last_masks()
        return self._games.pool.__getstate__()

    def set_state(self, state: bytes) -> tuple[Any, dict[str, Any]]:
        """Goes back to what `get_state` gave, and returns what `reset` would."""
        self._games.pool.__setstate__(state)
        self._is_seeded = True
        return self._report(self._games.observe())

    def _report(self, arrays: Arrays) -> tuple[Any, dict[str, Any]]:
        """The observation and the info. It keeps the masks."""
        raise NotImplementedError

    def _last_masks(self) -> NDArray[np.int8]:
        if self._masks is None:
            raise gymnasium.error.ResetNeeded("call reset() first, for every game")
        return self._masks

    def _restart(self, chosen: NDArray[np.bool_], seed: Seeds, starts: Sequence[Any]) -> None:
        self._games.pool.reset(chosen, self._seeds(seed), starts)
        self._note_seed(seed)

    def _seeds(self, seed: Seeds) -> list[int | None]:
        """Game i gets `seed + i`. One that has never had a seed gets it from `np_random_seed`."""
        count = self._games.count
        if _is_one(seed):
            first = _checked(seed)
            return [_engine_seed(first, i) for i in range(count)]
        given: Any = [None] * count if seed is None else seed
        if len(given) != count:
            raise ValueError(f"there are {len(given)} seeds for {count} environments")
        seeds = [None if one is None else _engine_seed(_checked(one)) for one in given]
        if self._is_seeded:
            return seeds
        if self._np_random_seed is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return [_engine_seed(self._np_random_seed, i) if one is None else one for i, one in enumerate(seeds)]

    def _note_seed(self, seed: Seeds) -> None:
        if _is_one(seed):
            self._np_random, self._np_random_seed = seeding.np_random(_checked(seed))
        self._is_seeded = True
