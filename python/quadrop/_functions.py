"""The user's own functions, with their arguments shaped and their answers checked."""

import inspect
import math
import operator
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from quadrop._boards import DROPS, LISTED, WIDTH

# It is given an environment's observation, or a board and a queue, and returns an action.
Policy: TypeAlias = Callable[[dict[str, Any]], Any] | Callable[[NDArray[np.uint8], NDArray[np.int64]], Any]


def name_of(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def takes(function: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except TypeError:
        return False
    except ValueError:
        # Some compiled functions do not say.
        return True
    return True


def native_policy(policy: Callable[..., Any]) -> tuple[str, Callable[..., int], bool]:
    """Its name, the same function of flat arrays, and whether it knows only hard drops.

    One that takes either gets an observation under guideline rules, and otherwise a board and a queue.
    """
    name, takes_observation, takes_pair = name_of(policy), takes(policy, 1), takes(policy, 2)
    if not (takes_observation or takes_pair):
        raise TypeError(f"`{name}` must take an observation, or a board and a queue")

    def choose(
        cells: NDArray[np.uint8], queue: NDArray[np.int64], hold: int, versus: list[int], listed: Any
    ) -> int:
        seen: dict[str, Any] = {"board": cells.reshape(-1, WIDTH), "queue": queue}
        actions = LISTED if listed.size else DROPS
        if listed.size:
            rows = listed.reshape(-1, 6)
            seen |= {"hold": np.int64(hold), "versus": np.array(versus, np.int64)}
            seen["placements"] = np.pad(rows, [(0, actions - len(rows)), (0, 0)])
            seen["action_mask"] = (np.arange(actions) < len(rows)).astype(np.int8)
        answer = policy(seen["board"], queue) if takes_pair and not listed.size else policy(seen)
        # A batch of one is what `Bot.choose` and most networks give.
        action = answer.item() if math.prod(getattr(answer, "shape", (0,))) == 1 else answer
        if isinstance(action, bool) or not hasattr(action, "__index__") or np.ndim(action):
            raise TypeError(f"`{name}` must return an action, an int, not {reprlib.repr(answer)}")
        if not 0 <= operator.index(action) < actions:
            raise ValueError(f"`{name}` chose action {action}, and actions are from 0 to {actions - 1}")
        return operator.index(action)

    return name, choose, not takes_observation


@dataclass(frozen=True)
class Evaluator:
    """A NumPy or PyTorch function at the leaves of a `Bot`'s search.

    `function(boards)` is given an int8 array (n, height, 10) of the boards that moves leave, with their lines
    cleared, and returns n numbers.
    """

    function: Callable[[NDArray[np.int8]], Any]
    _: KW_ONLY
    output: Literal["value", "log-risk"] = "value"
    """A value is better when higher, and -inf is a loss. A log risk, of losing, is at most 0."""
    reward: float | Sequence[float] = 0.0
    """What each cleared line adds to a path's value, or what a single, double, triple and tetris add."""
    name: str | None = None
    """What results and checkpoints call it, if not by the function's name."""

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError(f"an Evaluator needs a function of boards, not {self.function!r}")
        if self.output not in ("value", "log-risk"):
            raise ValueError(f"output must be value or log-risk, not {self.output!r}")
        if any(self._rewards()) and self.output == "log-risk":
            raise ValueError("a risk belongs to a board, so log-risk takes no reward")

    def _rewards(self) -> list[float]:
        given = np.asarray(self.reward, np.float64)
        if given.shape not in [(), (4,)] or not np.isfinite(given).all():
            raise ValueError(f"reward must be a finite number, or four of them, not {self.reward!r}")
        return list(given if given.ndim else given * np.arange(1, 5))

    def _name(self) -> str:
        return self.name or name_of(self.function)

    def _for_native(self) -> tuple[str, Callable[..., NDArray[np.float64]], bool, list[float]]:
        return self._name(), self._scores, self.output == "log-risk", self._rewards()

    def _scores(self, cells: NDArray[np.uint8], height: int) -> NDArray[np.float64]:
        # Sums of unsigned cells are unsigned, and would wrap when they are negated.
        boards = cells.view(np.int8).reshape(-1, height, WIDTH)
        count, answer = len(boards), self.function(boards)
        values = np.asarray(answer.detach().cpu().double() if hasattr(answer, "detach") else answer)
        if values.dtype.kind not in "biuf":
            raise TypeError(f"`{self._name()}` must return numbers, not {reprlib.repr(answer)}")
        if values.shape not in [(count,), (count, 1)]:
            needed = f"a value for each board, in the shape ({count},)"
            raise ValueError(f"`{self._name()}` must return {needed}, not {values.shape}")
        return values.ravel().astype(np.float64) * (-1 if self.output == "log-risk" else 1)
