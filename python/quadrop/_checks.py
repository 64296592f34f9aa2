"""Checks of the arguments that several functions share."""

import operator
from collections.abc import Iterable
from typing import Any


def whole(name: str, value: Any) -> int:
    """A whole number that fits 64 bits without a sign."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not 0 <= number < 2**64:
        raise ValueError(f"{name} must be from 0 to 2**64 - 1, not {number}")
    return number


def listed(names: str | Iterable[str]) -> str:
    """Names of features or of sets, as the engine takes them."""
    return names if isinstance(names, str) else ",".join(names)
