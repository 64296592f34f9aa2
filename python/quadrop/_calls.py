"""Turns a call's keywords into the library's settings, and its result into a dict."""

import difflib
import functools
import inspect
import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

import numpy as np

from quadrop._cluster import cluster_of

if TYPE_CHECKING:
    from distributed import Client

# It is told the share of a job that is done, and a few words on it.
Progress: TypeAlias = Callable[[float, str], object]

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def job(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Lets a function take keywords as flags are spelled, and makes an unknown one a ValueError."""
    names = inspect.signature(function).parameters

    @functools.wraps(function)
    def checked(*operands: Any, **keywords: Any) -> _Result:
        keywords = {name.replace("-", "_"): value for name, value in keywords.items() if name != "json"}
        for name in keywords.keys() - names:
            # None has always meant that a keyword is left out.
            if keywords.pop(name) is not None:
                advice = "".join(f"; try `{near}`" for near in difflib.get_close_matches(name, names, 1))
                raise ValueError(f"{function.__name__}() has no keyword `{name}`{advice}")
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


def call(
    native: Callable[..., str],
    /,
    *operands: str,
    client: "Client | None" = None,
    progress: Progress | None = None,
    **keywords: Any,
) -> dict[str, Any]:
    settings = [(name, words) for name, value in keywords.items() if (words := _words(value)) is not None]
    cluster = None if client is None else cluster_of(client)
    is_shown = progress is None and sys.stderr is not None and sys.stderr.isatty()
    try:
        return dict(json.loads(native(*operands, (settings, cluster, _show if is_shown else progress))))
    finally:
        if is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
