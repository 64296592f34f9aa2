"""A Tetris model that is loaded once."""

import os
from collections.abc import Mapping
from numbers import Real
from typing import TypeAlias

from quadrop import _native


class Model:
    """A way to value placements: a built-in model's name, a model file, or weights such as `{"holes": -4}`.

    It holds its weights, so it plays and pickles when its file is gone. `name` is what results call it.
    A dict weighs features, or with the `objective` "score" or "attack", the terms of `score` or `fourwide`.
    """

    def __init__(self, model: "ModelLike", *, name: str | None = None, objective: str | None = None) -> None:
        self._native: _native.Model
        # Whether a command could find it by its name.
        self._is_stored: bool = not isinstance(model, Mapping)
        if isinstance(model, Model):
            self._native, self._is_stored = model._native, model._is_stored
        elif isinstance(model, str):
            self._native = _native.Model.find(model)
        elif isinstance(model, os.PathLike):
            self._native = _native.Model.load(model)
        elif isinstance(model, Mapping):
            self._native = _native.Model.weighing(
                [_term(*term) for term in model.items()], objective or "survive"
            )
        else:
            raise TypeError(f"a model is a name, a path, a dict of weights or a Model, not {model!r}")
        if objective is not None and objective.strip().lower() != self.objective:
            raise ValueError(f"`{self.name}` plays for the objective {self.objective}, not {objective!r}")
        if name is not None:
            self._native, self._is_stored = self._native.with_name(name), False

    @classmethod
    def _of(cls, native: _native.Model, is_stored: bool = True) -> "Model":
        model = cls.__new__(cls)
        model._native, model._is_stored = native, is_stored
        return model

    @property
    def name(self) -> str:
        """The built-in name, the file's path, or for a dict `linear` or `terms`."""
        return self._native.name

    @property
    def objective(self) -> str:
        """What it plays for: survive, score or attack."""
        return self._native.objective

    @property
    def shape(self) -> str:
        """Its kind and the sizes of its layers, such as `MLP 51-32-32-1`."""
        return self._native.shape

    @property
    def source(self) -> str:
        """A publication, or the command that trained it. Empty if unknown."""
        return self._native.source

    @property
    def inputs(self) -> list[str]:
        """The features that it reads. A network that sees the raw board has none."""
        return self._native.inputs

    @property
    def weights(self) -> dict[str, float] | None:
        """A copy of the weights, unless it is a network."""
        terms = self._native.weights
        return None if terms is None else dict(terms)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file that `--model` plays: text for linear weights, and safetensors for a network."""
        self._native.save(path)

    def __getstate__(self) -> tuple[bytes, str, bool]:
        return self._native.to_bytes(), self.name, self._is_stored

    def __setstate__(self, state: tuple[bytes, str, bool]) -> None:
        contents, name, self._is_stored = state
        self._native = _native.Model.from_bytes(contents).with_name(name)

    def __repr__(self) -> str:
        return f"<quadrop.Model {self.name!r}: {self.shape}>"


ModelLike: TypeAlias = Model | str | os.PathLike[str] | Mapping[str, float]


def _term(feature: object, weight: object) -> tuple[str, float]:
    # A scalar of NumPy or PyTorch has `item`.
    number = weight.item() if hasattr(weight, "item") else weight
    if not isinstance(feature, str) or not isinstance(number, Real):
        raise TypeError(f"weights map a feature's name to a number, not {feature!r} to {weight!r}")
    return feature, float(number)
