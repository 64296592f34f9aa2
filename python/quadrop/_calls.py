"""Turns a call's keywords into the library's settings, and its result into a dict."""

import difflib
import functools
import inspect
import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar, get_args

import numpy as np

from quadrop._cluster import cluster_of
from quadrop._model import Model

if TYPE_CHECKING:
    from distributed import Client

# It is told the share of a job that is done, and a few words on it.
Progress: TypeAlias = Callable[[float, str], object]

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


# Flags that only a shell has, and what a call does anyway.
_FIXED = {"json": True, "jsonl": False, "watch": False, "speed": None}
_MODELS = ("model", "init", "teacher")


def job(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Lets a function take keywords as flags are spelled. One that it cannot obey is a ValueError."""
    parameters, title = inspect.signature(function).parameters, function.__qualname__.split(".")[0]

    @functools.wraps(function)
    def checked(*operands: Any, **given: Any) -> _Result:
        keywords = {}
        for spelling, value in given.items():
            name = spelling.replace("-", "_")
            if name in keywords:
                raise ValueError(f"`{name}` is given twice")
            if name in parameters:
                keywords[name] = value
            elif name not in _FIXED or not (value is None or value is _FIXED[name]):
                near = difflib.get_close_matches(name, parameters, 1)
                raise ValueError(f"{title}() has no keyword `{name}`{''.join(f'; try `{n}`' for n in near)}")
        for name, value in keywords.items():
            kind = parameters[name].annotation
            if isinstance(value, bool | np.bool_) and not value and {int, float} & {kind, *get_args(kind)}:
                warnings.warn(f"`{name}=False` leaves `{name}` out, and does not mean 0", stacklevel=2)
        return function(*operands, **keywords)

    return checked


def word(value: object) -> str:
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)


def _words(value: Any) -> list[str] | None:
    """No words turn a switch on, and None leaves a setting out."""
    if value is None or isinstance(value, bool | np.bool_):
        return [] if value else None
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return [word(value)]
    return [word(item) for item in np.ravel(np.array(list(value), dtype=object))] or [""]


def _show(share: float, status: str) -> None:
    print(f"\r\x1b[K{share:4.0%} {status}", end="", file=sys.stderr, flush=True)


@contextmanager
def _hearing(progress: Progress | bool | None) -> Iterator[Progress | None]:
    """Who hears of progress. By default that is the terminal, if there is one."""
    if callable(progress):
        yield progress
    elif progress not in (None, False, True):
        raise TypeError(f"progress must be a function of the share and the status, not {progress!r}")
    elif progress or (progress is None and sys.stderr is not None and sys.stderr.isatty()):
        try:
            yield _show
        finally:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    else:
        yield None


class Loans:
    """The loaded models of one call, under the names that its settings ask for them by."""

    def __init__(self, *taken: str) -> None:
        self.models: dict[str, Model] = {}
        self._taken = [*taken]

    def name(self, model: Any) -> Any:
        """What a setting says for this model. A name or a path speaks for itself."""
        if model is None or isinstance(model, str | bytes | os.PathLike):
            return model
        loaded = Model(model)
        # In a side of a comparison, these signs would start a setting.
        name = loaded.name.replace(",", "_").replace("=", "_")
        while name in self._taken:
            name += "'"
        self._taken.append(name)
        self.models[name] = loaded
        return name

    def are_stored(self) -> bool:
        """Whether a command would find the same models by these names."""
        return all(model._is_stored and name == model.name for name, model in self.models.items())


def call_native(native: Callable[[Any], _Result], /, **keywords: Any) -> _Result:
    """For a job that is over at once, and has no JSON."""
    return native((*_settings(keywords, Loans()), None, None))


def _settings(keywords: Mapping[str, Any], loans: Loans) -> tuple[list[Any], list[Any]]:
    named = {name: loans.name(value) if name in _MODELS else value for name, value in keywords.items()}
    settings = [(name, words) for name, value in named.items() if (words := _words(value)) is not None]
    return settings, [(name, model._native) for name, model in loans.models.items()]


def call(
    native: Callable[..., str],
    /,
    *operands: Any,
    loans: Loans | None = None,
    client: "Client | None" = None,
    progress: Progress | bool | None = None,
    **keywords: Any,
) -> dict[str, Any]:
    loans = loans or Loans(*(value for name in _MODELS if isinstance(value := keywords.get(name), str)))
    # Training works here between its generations, and reports its own progress.
    is_remote = client is not None and "out" not in keywords
    for name in ("threads", "backend"):
        if is_remote and keywords.get(name) is not None:
            warnings.warn(f"`{name}` has no effect on a cluster, whose workers have their own", stacklevel=4)
    with _hearing(progress) as hear:
        cluster = None if client is None else cluster_of(client, hear if is_remote else None)
        result = dict(json.loads(native(*operands, (*_settings(keywords, loans), cluster, hear))))
    return result if loans.are_stored() or "command" not in result else {**result, "command": None}
