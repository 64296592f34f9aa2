"""Tetris models to and from PyTorch. This needs the `torch` extra."""

import os
from collections.abc import Iterable, Sequence
from itertools import pairwise

import torch
from numpy.typing import ArrayLike
from torch import nn

from quadrop import _native
from quadrop._boards import feature_names, filled
from quadrop._model import Model, ModelLike

__all__ = ["Network", "PatternNetwork", "load", "save"]

_PATTERNS_ON_A_BOARD = 38
_HIDDEN_CEILING = 32767 / 256
_SOURCE = "exported from PyTorch"


class Network(nn.Module):
    """An MLP over features, with ReLU after each hidden layer. It gives one number for each row of them.

    `output` is "value", where higher is better, or "log-risk", where lower is. Inputs are multiplied by
    `scale`, which `save` folds into the first layer. `view` is the height and the depth of the part of a
    tall board that the engine shows the network.
    """

    scale: torch.Tensor

    def __init__(
        self,
        inputs: str | Iterable[str],
        hidden: Sequence[int] = (64, 32),
        *,
        output: str = "value",
        scale: float | Sequence[float] | torch.Tensor = 1.0,
        view: tuple[int, int] | None = None,
    ) -> None:
        super().__init__()
        self.inputs, self.output, self.view = feature_names(inputs), output, view
        self.layers = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise([len(self.inputs), *hidden, 1]))
        self.register_buffer("scale", torch.ones(len(self.inputs)) * torch.as_tensor(scale).float())

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        signal = features * self.scale
        for number, layer in enumerate(self.layers):
            signal = layer(signal.relu() if number else signal)
        return signal.squeeze(-1)


class PatternNetwork(nn.Module):
    """A table with a row for each pattern, and two dense layers. It gives the log risk of each board.

    Boards are arrays of cells, top row first, with from 4 to 10 rows. `hidden` is the width of the table, up
    to 64, and of the hidden layer, up to 16. `view` is as for a `Network`.
    """

    def __init__(self, hidden: tuple[int, int] = (64, 16), *, view: tuple[int, int] = (10, 8)) -> None:
        super().__init__()
        self.inputs: list[str] = []
        self.output, self.view = "log-risk", view
        self.table = nn.EmbeddingBag(_native.PATTERNS, hidden[0], mode="sum")
        self.layers = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise([*hidden, 1]))
        nn.init.normal_(self.table.weight, std=0.05)

    def forward(self, boards: torch.Tensor | ArrayLike) -> torch.Tensor:
        cells = filled(boards.cpu() if isinstance(boards, torch.Tensor) else boards, many=True)
        patterns = torch.from_numpy(_native.patterns(cells.tobytes(), cells.shape[-2]))
        sums = self.table(patterns.reshape(-1, _PATTERNS_ON_A_BOARD).to(self.table.weight.device))
        hidden = self.layers[0](sums.relu()).clamp(0, _HIDDEN_CEILING)
        risks: torch.Tensor = self.layers[1](hidden)
        return risks.reshape(cells.shape[:-2])


def load(model: ModelLike) -> Network | PatternNetwork:
    """A `Model`, or what makes one. It must be linear, an MLP or a pattern network."""
    inputs, output, view, layers = _native.read_network(Model(model)._native)
    network: Network | PatternNetwork
    if view and not inputs:
        (table, _), *layers = layers
        network = PatternNetwork((len(table[0]), len(layers[0][1])), view=view)
        state = {"table.weight": torch.tensor(table)}
    else:
        network = Network(inputs, [len(biases) for _, biases in layers[:-1]], output=output, view=view)
        state = {"scale": network.scale}
    for number, (weights, biases) in enumerate(layers):
        state[f"layers.{number}.weight"] = torch.tensor(weights)
        state[f"layers.{number}.bias"] = torch.tensor(biases)
    network.load_state_dict(state)
    return network


def save(
    module: Network | PatternNetwork | nn.Sequential,
    path: str | os.PathLike[str],
    *,
    inputs: str | Iterable[str] | None = None,
    output: str | None = None,
) -> None:
    """Writes a safetensors file that `--model` plays.

    A `Sequential` must alternate `Linear` and `ReLU`, and needs `inputs`. Its output is a value unless
    `output` says otherwise. A `PatternNetwork` is rounded to fixed point.
    """
    if isinstance(module, PatternNetwork):
        if inputs is not None or output not in (None, module.output):
            raise ValueError("a PatternNetwork takes no inputs=, and its output is log-risk")
        table = module.table.weight.detach().cpu().float().numpy().ravel()
        _native.write_patterns(path, table, _numbers(module.layers, torch.ones(1)), module.view, _SOURCE)
        return
    if isinstance(module, Network):
        names = module.inputs if inputs is None else feature_names(inputs)
        linears, scale, meaning, view = list(module.layers), module.scale, module.output, module.view
    elif isinstance(module, nn.Sequential):
        if inputs is None:
            raise ValueError("a Sequential needs inputs= to name its features")
        parts = list(module)
        if len(parts) % 2 == 0 or not all(isinstance(part, nn.ReLU) for part in parts[1::2]):
            raise ValueError("the layers must alternate Linear and ReLU, and end with Linear")
        names, linears, scale, meaning, view = feature_names(inputs), parts[::2], torch.ones(1), "value", None
    else:
        raise TypeError(f"a Network, PatternNetwork or Sequential is needed, not {type(module).__name__}")
    _native.write_network(path, (names, output or meaning, view, _numbers(linears, scale)), _SOURCE)


def _numbers(
    linears: Iterable[nn.Module], scale: torch.Tensor
) -> list[tuple[list[list[float]], list[float]]]:
    """Each layer's weights and biases, with the inputs' `scale` folded into the first."""
    layers = []
    for number, linear in enumerate(linears):
        if not isinstance(linear, nn.Linear):
            raise ValueError(f"layer {number} must be Linear, not {type(linear).__name__}")
        weights = linear.weight.detach().cpu().double() * (1 if number else scale.cpu())
        layers.append(
            (weights.tolist(), [0.0] * len(weights) if linear.bias is None else linear.bias.tolist())
        )
    return layers
