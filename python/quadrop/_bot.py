"""A model and its search, as a player and as a teacher."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quadrop import _native
from quadrop._boards import PIECES, WIDTH, cell_bytes
from quadrop._calls import call_native, job
from quadrop._checks import whole
from quadrop._functions import Evaluator
from quadrop._model import Model, ModelLike
from quadrop._types import Count, Preset, Randomizer, Rules, Search, Widths

# Boards, or an environment's observation, which has the queues too.
Boards: TypeAlias = ArrayLike | Mapping[str, ArrayLike]
Queues: TypeAlias = ArrayLike | Sequence[str] | None


class Bot:
    """A model or an `Evaluator`, and its search. The keywords and their defaults are those of `play`.

    `rules`, `randomizer` and `threads` are for `choose` and `values`, and for any job that it plays in.
    """

    model: Model | Evaluator

    @job
    def __init__(
        self,
        model: ModelLike | Evaluator | None = None,
        *,
        preset: Preset | None = None,
        preview: int | None = None,
        chance: int | None = None,
        beam: Widths | None = None,
        search: Search | None = None,
        simulations: Count | None = None,
        rules: Rules | None = None,
        randomizer: Randomizer | None = None,
        threads: int | None = None,
        backend: str | None = None,
    ) -> None:
        given = {name: value for name, value in locals().items() if name not in ("self", "model")}
        self._settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        if str(preset).lower() == "java":
            self._settings.setdefault("rules", "reference")
        _threads(threads)
        if isinstance(model, Evaluator) and backend is not None:
            raise ValueError("`backend` is for a model, and cannot go with an Evaluator")
        own = model if model is None or isinstance(model, Evaluator) else Model(model)
        self._native = call_native(_native.Bot, model=own if isinstance(own, Model) else None, **given)
        self.model = own or Model._of(self._native.model)

    def choose(self, boards: Boards, queues: Queues = None, *, threads: int | None = None) -> Any:
        """The environment action that the search plays on each board, or -1 where there is no move.

        Boards (n, height, 10) and queues (n, k) give n actions, and one board and its queue give an int.
        A queue is the current piece and then the preview, as numbers or as letters.
        """
        shape, arguments = self._arguments(boards, queues, threads)
        actions = self._native.choose(*arguments)
        return actions.reshape(shape) if shape else int(actions[0])

    def values(
        self, boards: Boards, queues: Queues = None, *, threads: int | None = None
    ) -> NDArray[np.float64]:
        """The value of every action, as (n, 40). Higher is better, and an illegal action has -inf.

        Each action is searched, so under a beam the best may be one that `choose` passes over.
        """
        shape, arguments = self._arguments(boards, queues, threads)
        return self._native.values(*arguments).reshape(*shape, 4 * WIDTH)

    def _arguments(self, boards: Boards, queues: Queues, threads: int | None) -> tuple[tuple[int, ...], Any]:
        if isinstance(boards, Mapping):
            if queues is not None or not {"board", "queue"} <= boards.keys():
                raise TypeError("an observation must have `board` and `queue`, and takes the place of both")
            seen: Mapping[str, ArrayLike] = boards
            boards, queues = seen["board"], seen["queue"]
        cells = cell_bytes(boards)
        shape, height = cells.shape[:-2], cells.shape[-2]
        arrays = (self._settings.get("rules", "classic"), height, cells.ravel(), _pieces(queues, shape))
        keywords = _threads(self._settings.get("threads") if threads is None else threads)
        return shape, (arrays, self._evaluator(), (keywords, [], None, None))

    def _evaluator(self) -> Any:
        return self.model._for_native() if isinstance(self.model, Evaluator) else None

    def __getstate__(self) -> tuple[Model | Evaluator, dict[str, Any]]:
        return self.model, self._settings

    def __setstate__(self, state: tuple[Model | Evaluator, dict[str, Any]]) -> None:
        Bot.__init__(self, state[0], **state[1])

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self._settings.items())
        return f"quadrop.Bot({self.model!r}{settings})"


def _threads(threads: int | None) -> list[tuple[str, list[str]]]:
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
