"""Gives a function the keywords that the library declares as its job's flags."""

import difflib
import functools
import inspect
import os
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np

from quadrop import _native
from quadrop._model import Model

Path: TypeAlias = str | os.PathLike[str]
# A whole number, which may be written 1e6 or "1M".
Count: TypeAlias = int | float | str
# What a shell would be given, where a list stands for the commas.
Words: TypeAlias = str | float | Sequence[str | float]

# A flag's type, by what stands for its value in the help. Any other takes `Words`.
_TYPES = {"N": "Count", "K": "Count", "S": "float", "X": "float", "FILE": "Path", "NAME|FILE": "ModelLike"}
_TYPES |= dict.fromkeys(["NAME", "COMMAND", "PIECE", "NAME|LETTERS"], "str")
# Flags that only a shell has, and what a call does anyway.
_FIXED = {"json": True, "jsonl": False, "watch": False, "speed": None}

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def _parameter(title: str, name: str, value: str, arity: str, choices: list[str]) -> inspect.Parameter:
    # With `str` beside the choices, an editor offers them, and a type checker takes any.
    kind = f"Literal{choices} | str".replace("'", '"') if choices else _TYPES.get(value, "Words")
    kind = "Path" if kind == "ModelLike" and title.endswith("2048") else kind
    kind += {"?": " | bool", "+": f" | Iterable[{kind}]"}.get(arity, "")
    default, kind = (False, "bool") if arity == "0" else (None, f"{kind} | None")
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)


def _flags(title: str, without: Sequence[str]) -> tuple[dict[str, inspect.Parameter], str]:
    """A job's flags as parameters, and their help, which names the methods if only some take a flag."""
    parameters, methods = {}, _native.flags(title)
    takers: dict[str, list[str]] = {}
    for method, flags in methods:
        for name, about, value, arity, choices in (flag for flag in flags if flag[0] not in without):
            parameters[name] = _parameter(title, name, value, arity, choices)
            takers.setdefault(f"{name}: {about}", []).append(method)
    lines = (
        line if len(own) == len(methods) else f"{line} ({', '.join(own)})" for line, own in takers.items()
    )
    return parameters, "\n".join(textwrap.fill(line, 100, subsequent_indent="    ") for line in lines)


def job(*without: str) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]:
    """Spells out a function's `**flags` as those of the job of its name, `without` these.

    Keywords may be spelled as flags are. One that the function cannot obey is a ValueError.
    """

    def decorate(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        title, written = function.__qualname__.split(".")[0], inspect.signature(function)
        flags, about = _flags(title, without)
        parameters = {name: own for name, own in written.parameters.items() if own.kind != own.VAR_KEYWORD}
        flags = {name: flag for name, flag in flags.items() if name not in parameters}
        parameters |= flags

        @functools.wraps(function)
        def checked(*operands: Any, **given: Any) -> _Result:
            keywords = {}
            for spelling, value in given.items():
                name = spelling.replace("-", "_")
                if name in keywords:
                    raise ValueError(f"`{name}` is given twice")
                if name in parameters:
                    keywords[name] = (
                        _read(flags[name], value, given.get("objective")) if name in flags else value
                    )
                elif name not in _FIXED or not (value is None or value is _FIXED[name]):
                    near = "".join(f"; try `{own}`" for own in difflib.get_close_matches(name, parameters, 1))
                    raise ValueError(f"{title}() has no keyword `{name}`{near}")
            return function(*operands, **keywords)

        checked.__doc__ = (
            f"{inspect.cleandoc(function.__doc__ or '')}\n\nKeywords:\n{textwrap.indent(about, '    ')}"
        )
        vars(checked).update(__signature__=written.replace(parameters=[*parameters.values()]), flags=flags)
        return checked

    return decorate


def _read(flag: inspect.Parameter, value: Any, objective: str | None) -> Any:
    if isinstance(value, bool | np.bool_):
        if not value and flag.annotation in ("Count | None", "float | None"):
            warnings.warn(f"`{flag.name}=False` leaves `{flag.name}` out, and does not mean 0", stacklevel=3)
        return True if value else None
    if flag.annotation != "ModelLike | None" or isinstance(value, str | bytes | os.PathLike | Model | None):
        return value
    return Model(value, objective=objective)
