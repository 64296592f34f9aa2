"""Left out of the default run: `pytest python/tests/torch/test_torch.py`."""

import numpy as np
import pytest
import torch
from torch import nn

import quadrop
import quadrop.torch
from quadrop import _native

BOARD = quadrop.parse_board("#.........\n##..#.####\n###.##.###", height=10)


def ranked(model, inputs):
    result = quadrop.analyze(BOARD, "L", model=model, preset="greedy")
    return torch.tensor([[move["features"][name] for name in inputs] for move in result["moves"]]), result[
        "values"
    ]


@pytest.mark.parametrize(("name", "sign", "error"), [("mlp", -1, 0.1), ("mlp8", -1, 0.1), ("dt20", 1, 1e-3)])
def test_a_shipped_model_gives_the_same_values_and_survives_the_round_trip(tmp_path, name, sign, error):
    network = quadrop.torch.load(name)
    features, values = ranked(name, network.inputs)
    assert sign * network(features).detach().numpy() == pytest.approx(values, abs=error)
    quadrop.torch.save(network, tmp_path / "again")
    assert ranked(tmp_path / "again", network.inputs)[1] == pytest.approx(values, abs=1e-3)


def moves_of(model, height=10):
    """The boards that an L leaves, best first, and their values."""
    result = quadrop.analyze(BOARD[-height:], "L", model=model, preset="greedy")
    boards = np.array([quadrop.board_from_rows(move["after"], height) for move in result["moves"]])
    return boards, result["values"]


@pytest.mark.parametrize("height", [6, 10])
def test_the_shipped_pattern_network_gives_the_same_values_and_survives_the_round_trip(tmp_path, height):
    network = quadrop.torch.load("patterns")
    boards, values = moves_of("patterns", height)
    assert -network(torch.from_numpy(boards)).detach().numpy() == pytest.approx(values, abs=0.02)
    quadrop.torch.save(network, tmp_path / "again")
    assert moves_of(tmp_path / "again", height)[1] == pytest.approx(values, abs=0.01)


def test_a_pattern_network_trained_in_pytorch_gives_the_same_values_in_the_engine(tmp_path):
    torch.manual_seed(0)
    network, (boards, values) = quadrop.torch.PatternNetwork((20, 5)), moves_of("patterns")
    optimiser = torch.optim.Adam(network.parameters(), lr=0.02)
    for _ in range(100):
        optimiser.zero_grad()
        (network(boards) + torch.tensor(values)).square().mean().backward()
        optimiser.step()
    quadrop.torch.save(network, tmp_path / "mine")
    boards, learned = moves_of(tmp_path / "mine")
    assert -network(boards).detach().numpy() == pytest.approx(learned, abs=0.05)
    assert learned == pytest.approx(values, abs=0.5)
    with pytest.raises(ValueError, match="from 4 to 10 rows"):
        network(np.zeros((20, 10)))


def test_networks_made_in_pytorch_give_the_same_values_in_the_engine(tmp_path):
    torch.manual_seed(0)
    scaled = quadrop.torch.Network("classic", (9, 5), scale=torch.rand(10))
    plain = nn.Sequential(nn.Linear(10, 7, bias=False), nn.ReLU(), nn.Linear(7, 1))
    for module in (scaled, plain):
        quadrop.torch.save(module, tmp_path / "mine", inputs="classic")
        features, values = ranked(tmp_path / "mine", scaled.inputs)
        assert module(features).detach().numpy().ravel() == pytest.approx(values, abs=1e-4)


def test_our_gradients_match_pytorchs():
    torch.manual_seed(0)
    network, inputs, slopes = quadrop.torch.Network("classic"), torch.randn(50, 10), torch.randn(50)
    network(inputs).backward(slopes)
    layers = [(layer.weight.tolist(), layer.bias.tolist()) for layer in network.layers]
    ours = _native.gradient(layers, inputs.ravel().tolist(), slopes.tolist())
    for (weights, biases), layer in zip(ours, network.layers, strict=True):
        np.testing.assert_allclose(weights, layer.weight.grad, atol=1e-5)
        np.testing.assert_allclose(biases, layer.bias.grad, atol=1e-5)


@pytest.mark.parametrize(
    ("layers", "cause"),
    [
        ([nn.Linear(10, 4), nn.Tanh(), nn.Linear(4, 1)], "alternate Linear and ReLU"),
        ([nn.Linear(9, 1)], "takes 9 inputs"),
        ([nn.Linear(10, 2)], "must have 1"),
    ],
)
def test_a_network_that_cannot_play_is_not_saved(tmp_path, layers, cause):
    with pytest.raises(ValueError, match=cause):
        quadrop.torch.save(nn.Sequential(*layers), tmp_path / "bad", inputs="classic")
    assert not (tmp_path / "bad").exists()
