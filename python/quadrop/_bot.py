"""Any player with its settings, for jobs and as a teacher."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quadrop import _native
from quadrop._boards import DROPS, HIDDEN_ROWS, LISTED, PIECES, cell_bytes, steers
from quadrop._calls import saving_at_signals, settings
from quadrop._checks import whole
from quadrop._functions import Evaluator, Policy, native_policy, takes
from quadrop._keywords import job
from quadrop._model import Model, ModelLike

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from quadrop import _flags

# Boards, or an environment's observation, which has the queues too.
Boards: TypeAlias = ArrayLike | Mapping[str, ArrayLike]
Queues: TypeAlias = ArrayLike | Sequence[str] | None

# What only an observation under guideline rules has, and the shape of each for one board.
_GUIDELINE = {"hold": (), "versus": (3,), "placements": (-1, 6)}


class Bot:
    """A model or an `Evaluator` with its search, a function, or with `bot=` another program."""

    model: Model | Evaluator | Policy | None

    @job("pieces", "seed", "height")
    def __init__(
        self, model: ModelLike | Evaluator | Policy | None = None, **flags: "Unpack[_flags.Bot]"
    ) -> None:
        """The keywords and their defaults are those of `play`.

        Those of the game, and `threads`, are for `choose` and `values`, and for any job that it plays in.
        """
        self._settings: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
        if str(flags.get("preset")).lower() == "java":
            self._settings.setdefault("rules", "reference")
        _threads(flags.get("threads"))
        keywords = dict(self._settings)
        self._own: Any = None
        if isinstance(model, Evaluator):
            self.model, self._own = model, model._for_native()
        elif callable(model):
            self.model, self._own = model, native_policy(model)
            is_guideline = steers(flags.get("rules"))
            if takes(model, 1) and (is_guideline or not takes(model, 2)):
                keywords.setdefault("preview", 5)
        else:
            objective = flags.get("objective") if isinstance(model, Mapping) else None
            self.model = keywords["model"] = None if model is None else Model(model, objective=objective)
        self._native = _native.Bot(self._own, (*settings(keywords), None, None))
        if model is None and self._native.model is not None:
            self.model = Model._of(self._native.model)

    def choose(self, boards: Boards, queues: Queues = None, *, threads: int | None = None) -> Any:
        """The environment action that it plays on each board, or -1 where there is no move.

        Boards (n, height, 10) and queues (n, k) give n actions, and one board and its queue give an int.
        A queue is the current piece and then the preview, as numbers or as letters. An observation takes the
        place of both, and guideline rules need one.
        """
        actions, shape, _ = self._label(self._native.choose, boards, queues, threads)
        return actions.reshape(shape) if shape else int(actions[0])

    def values(
        self, boards: Boards, queues: Queues = None, *, threads: int | None = None
    ) -> NDArray[np.float64]:
        """The value of every action, as (n, actions). Higher is better, and an illegal action has -inf.

        Each action is searched, so under a beam the best may be one that `choose` passes over.
        """
        values, shape, actions = self._label(self._native.values, boards, queues, threads)
        return np.reshape(values, (*shape, actions))

    def _label(
        self, label: Any, boards: Any, queues: Any, threads: int | None
    ) -> tuple[Any, tuple[int, ...], int]:
        """The flat labels, the shape that the boards come in, and the number of actions."""
        seen = boards if isinstance(boards, Mapping) else {}
        if seen is boards:
            if queues is not None or not {"board", "queue"} <= seen.keys():
                raise TypeError("an observation must have `board` and `queue`, and takes the place of both")
            boards, queues = seen["board"], seen["queue"]
        cells = cell_bytes(boards)
        shape, height, more, actions = cells.shape[:-2], cells.shape[-2], None, DROPS
        if "hold" in seen:
            if "rules" in self._settings and not self._needs_guideline():
                raise ValueError(f"this observation is for guideline rules, not {self._native.rules}")
            more = tuple(_part(seen, name, shape) for name in _GUIDELINE)
            height = max(0, height - HIDDEN_ROWS)
            actions = np.shape(seen["placements"])[-2] if "placements" in seen else LISTED
        elif not seen.keys().isdisjoint(_GUIDELINE) or self._needs_guideline():
            raise ValueError(
                "guideline actions depend on the `hold`, so give a whole observation of Guideline-v0"
            )
        keywords = _threads(self._settings.get("threads") if threads is None else threads)
        # A model has nothing to save or to end.
        with nullcontext() if isinstance(self.model, Model) else saving_at_signals():
            arrays = (height, cells.ravel(), _pieces(queues, shape), more)
            return label(arrays, self._own, (keywords, {}, None, None)), shape, actions

    def _needs_guideline(self) -> bool:
        """Another program only prefers those rules."""
        return steers(self._native.rules) and (self.model is not None or "rules" in self._settings)

    def __getstate__(self) -> tuple[Any, dict[str, Any]]:
        return self.model, self._settings

    def __setstate__(self, state: tuple[Any, dict[str, Any]]) -> None:
        Bot.__init__(self, state[0], **state[1])

    def __repr__(self) -> str:
        given = "".join(f", {name}={value!r}" for name, value in self._settings.items())
        return f"quadrop.Bot({self.model!r}{given})"


def _part(seen: Mapping[str, Any], name: str, shape: tuple[int, ...]) -> NDArray[Any]:
    """A part of an observation as the engine takes it, which is empty if it is left out."""
    kind = np.uint8 if name == "placements" else np.int64
    if name not in seen:
        return np.empty(0, kind)
    part, needed = np.asarray(seen[name]), shape + _GUIDELINE[name]
    sizes = zip(part.shape, needed, strict=False)
    if part.ndim != len(needed) or not all(own > 0 if size < 0 else own == size for own, size in sizes):
        raise ValueError(
            f"`{name}` must have the shape {str(needed).replace('-1', 'actions')}, not {part.shape}"
        )
    if part.dtype.kind not in "iu":
        raise TypeError(f"`{name}` must hold whole numbers, not {part.dtype}")
    return np.require(part, kind, ["C", "A"]).ravel()


def _threads(threads: Any) -> list[tuple[str, list[str]]]:
    """The keyword, checked here since a small batch starts no threads."""
    if threads is None:
        return []
    if not 1 <= whole("threads", threads) <= 1024:
        raise ValueError(f"`threads` must be from 1 to 1024, not {threads}")
    return [("threads", [str(int(threads))])]


def _pieces(queues: Queues, shape: tuple[int, ...]) -> NDArray[np.int64]:
    """The numbers of the pieces in a queue for each of the boards, which have this `shape`."""
    if queues is None:
        raise TypeError("each board needs a queue, which starts with the piece to place")
    pieces = np.asarray(queues)
    if pieces.dtype.kind == "U" and pieces.size:
        texts = [text.upper() for text in pieces.ravel().tolist()]
        if len(set(map(len, texts))) > 1 or not set("".join(texts)) <= set(PIECES):
            raise ValueError(f"queues must be of one length, and hold only the letters {PIECES}")
        numbers = np.array([PIECES.index(letter) for text in texts for letter in text], np.int64)
        pieces = numbers.reshape(*shape, -1) if pieces.shape[: len(shape)] == shape else pieces
    elif pieces.dtype.kind not in "iu" and pieces.size:
        raise TypeError(f"a queue must hold whole numbers or letters, not {pieces.dtype}")
    if shape not in (pieces.shape, pieces.shape[:-1]) or 0 in pieces.shape[len(shape) :]:
        needed = f"({', '.join([*map(str, shape), 'k'])})"
        raise ValueError(f"the queues must have the shape {needed}, with k from 1, not {pieces.shape}")
    return np.require(pieces, np.int64, ["C", "A"]).ravel()
