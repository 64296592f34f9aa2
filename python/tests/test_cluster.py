"""A real scheduler and two worker processes, all on loopback."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from distributed import Client, LocalCluster

import quadrop

CLOCKED = ("seconds", "pieces_per_second", "evaluations_per_second")


def unclocked(result):
    return {key: value for key, value in result.items() if key not in CLOCKED}


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **loopback
    )
    with cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize(
    "flags",
    [
        {"height": 5, "games": 70, "beam": "2,1", "seed": 2**64 - 1, "max_pieces": 100},
        {"preset": "java", "model": "steady", "games": 5},
        {
            "rules": "guideline",
            "no_hold": True,
            "search": "mcts",
            "model": "dt10",
            "max_pieces": 9,
            "game": 4,
        },
    ],
)
def test_games_equal_a_local_run(client, flags):
    assert unclocked(quadrop.play(client=client, **flags)) == unclocked(quadrop.play(**flags))


def test_a_timed_estimate_equals_a_local_run_of_as_many_steps(client):
    flags = {"model": "dt20", "preset": "greedy", "height": 6, "replicas": 4}
    spread = quadrop.estimate(client=client, seconds=0.5, **flags)
    assert spread == quadrop.estimate(steps=spread["steps"], **flags)


@pytest.mark.parametrize(("method", "net"), [("ce", "linear"), ("ga", "linear"), ("ga", "mlp")])
def test_evolution_writes_the_same_model(client, tmp_path, method, net):
    flags = {
        "height": 7,
        "steps": 3,
        "population": 12,
        "net": net,
        "init": "dt10" if method == "ce" else None,
    }
    quadrop.train(method, tmp_path / "spread", client=client, **flags)
    quadrop.train(method, tmp_path / "local", **flags)
    assert (tmp_path / "spread").read_bytes() == (tmp_path / "local").read_bytes()


def test_what_cannot_be_spread_is_refused(client, tmp_path):
    with pytest.raises(ValueError, match="only play, estimate, ga and ce"):
        quadrop.train("td", tmp_path / "out", client=client)
    with pytest.raises(ValueError, match="no checkpoint or record"):
        quadrop.play(client=client, record=tmp_path / "games.rec")


def test_killing_a_worker_loses_nothing_and_counts_nothing_twice(client):
    flags = {"model": "dt10", "preset": "greedy", "height": 10, "games": 640}
    victim, pid = next(iter(client.run(os.getpid).items()))
    with ThreadPoolExecutor() as threads:
        running = threads.submit(quadrop.play, client=client, **flags)
        # The victim holds finished jobs and has more to do, so both kinds must be run again.
        while not (client.has_what().get(victim) and client.processing().get(victim)):
            assert not running.done()
            Event().wait(0.005)
        os.kill(pid, signal.SIGKILL)
        assert not running.done()
        assert unclocked(running.result()) == unclocked(quadrop.play(**flags))
    assert pid not in client.run(os.getpid).values()
