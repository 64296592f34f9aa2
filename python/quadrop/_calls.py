"""Runs a job: turns its keywords into the library's words, and its result into a dict."""

import json
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from quadrop._cluster import cluster_of
from quadrop._model import Model

if TYPE_CHECKING:
    from distributed import Client

# It is told the share of a job that is done, and a few words on it.
Progress: TypeAlias = Callable[[float, str], object]

# The signals that ask a process to end. Windows has no SIGHUP.
_ENDING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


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


@contextmanager
def saving_at_signals() -> Iterator[None]:
    """Makes a signal that would end the process stop the job first, as Ctrl-C does.

    One that is ignored or handled is left alone. Python lets only the main thread set a handler.
    """
    is_main, process = threading.current_thread() is threading.main_thread(), os.getpid()
    received: list[int] = []
    caught = [number for number in _ENDING if is_main and signal.getsignal(number) == signal.SIG_DFL]

    def end() -> None:
        for number in caught:
            if signal.getsignal(number) is interrupt:
                signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])

    def interrupt(number: int, _frame: object) -> None:
        received.append(number)
        # A child that the user's function has forked has no job to save.
        if os.getpid() != process:
            end()
        raise SystemExit(128 + number)

    try:
        for number in caught:
            signal.signal(number, interrupt)
        yield
    finally:
        end()


def settings(keywords: Mapping[str, Any]) -> tuple[list[tuple[str, list[str]]], dict[str, Any]]:
    """The words of each keyword that is given, and the models that are loaded."""
    models = {name: value._native for name, value in keywords.items() if isinstance(value, Model)}
    named = {**keywords, **{name: model.name for name, model in models.items()}}
    return [(name, words) for name, value in named.items() if (words := _words(value)) is not None], models


def call(
    native: Callable[..., tuple[str, Exception | None]],
    /,
    *operands: Any,
    models: Iterable[object] = (),
    client: "Client | None" = None,
    progress: Progress | bool | None = None,
    **keywords: Any,
) -> dict[str, Any]:
    """An error that comes with a result, such as a failure to save it, has that as its `result`.

    `models` are those among the operands. A command cannot repeat a run whose model is only in memory.
    """
    # Training works here between its generations, and reports its own progress.
    is_remote = client is not None and "out" not in keywords
    for name in ("threads", "backend"):
        if is_remote and keywords.get(name) is not None:
            warnings.warn(f"`{name}` has no effect on a cluster, whose workers have their own", stacklevel=4)
    with saving_at_signals(), _hearing(progress) as hear:
        cluster = None if client is None else cluster_of(client, hear if is_remote else None)
        text, error = native(*operands, (*settings(keywords), cluster, hear))
    result = dict(json.loads(text))
    loaded = [model for model in [*models, *keywords.values()] if isinstance(model, Model)]
    if "command" in result and not all(model._is_stored for model in loaded):
        result["command"] = None
    if error is not None:
        vars(error)["result"] = result
        raise error
    return result
