import inspect
import json
import os
import re
import runpy
import shlex
import signal
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
import pytest

import quadrop

QUICK = {"model": "dt20", "preset": "greedy", "height": 6}


def command(*words):
    return subprocess.run([Path(sys.executable).with_name("quadrop"), *words], capture_output=True, text=True)


def test_play_returns_what_the_command_prints():
    printed = command("play", "--height=6", "--games=3", "--beam=2,1", "--max-pieces=1k", "--json")
    result = quadrop.play(height=np.int64(6), games=3, beam=(2, 1), max_pieces=1e3, record=None)
    assert result["games"] == json.loads(printed.stdout)["games"]
    assert command("play", "--height=3").returncode == 2


@pytest.mark.parametrize(
    ("function", "commands"),
    [
        (quadrop.play, ["play"]),
        (quadrop.estimate, ["estimate"]),
        (quadrop.compare, ["compare"]),
        (quadrop.versus, ["versus"]),
        (quadrop.analyze, ["analyze"]),
        (quadrop.perfect, ["perfect"]),
        (quadrop.train, [f"train {method}" for method in ["td", "ga", "ce", "reinforce", "imitate"]]),
        (quadrop.play_2048, ["2048 play"]),
        (quadrop.analyze_2048, ["2048 analyze"]),
        (quadrop.train_2048, ["2048 train dqn", "2048 train ntuple"]),
    ],
)
def test_a_signature_has_a_keyword_for_each_flag(function, commands):
    helps = "".join(command(*words.split(), "--help").stdout for words in commands)
    flags = {flag.replace("-", "_") for flag in re.findall(r"^ {6}--([a-z-]+)", helps, re.MULTILINE)}
    keywords = set(inspect.signature(function).parameters)
    only_in_a_shell = {"json", "jsonl", "csv", "watch", "speed"}
    only_in_python = {"progress", "client", "method", "board", "player", "a", "b", "more"}
    assert keywords - only_in_python == flags - only_in_a_shell


def test_the_stub_has_the_librarys_flags():
    writer = runpy.run_path(str(Path(__file__).parents[1] / "write_stub.py"))
    advice = (
        "the flags have changed: run `pip install . && python -I python/write_stub.py`, and commit the stub"
    )
    assert writer["STUB"].read_text() == writer["stub"](), advice


def test_help_describes_each_keyword_and_names_the_methods_that_take_it():
    assert "games: How many games" in quadrop.play.__doc__
    assert re.search(r"mutation: [^(]*\(ga\)", quadrop.train.__doc__)
    assert inspect.signature(quadrop.Bot).parameters["no_hold"].default is False


def test_a_warning_is_a_python_warning_at_the_callers_line(capfd):
    with pytest.warns(UserWarning, match="has not converged") as caught:
        assert not quadrop.estimate(**QUICK, steps=2)["converged"]
    assert caught[0].filename == __file__
    assert capfd.readouterr().err == ""


def test_progress_is_reported_and_an_exception_from_it_stops_the_job():
    shares = []
    quadrop.estimate(**QUICK, steps=100, progress=lambda share, _: shares.append(share))
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        quadrop.play(model="dt20", max_pieces=0, progress=lambda *_: 1 / 0)


def test_an_empty_board_offers_17_i_placements():
    board = np.zeros((20, 10))
    assert len(quadrop.placements(board, "I")) == len(quadrop.analyze(board, "I")["values"]) == 17


def test_placements_agree_with_analyze_and_features():
    board = quadrop.parse_board("##....####\n###..#####", height=8)
    names = quadrop.feature_names()
    found = quadrop.placements(board, 1, features=names)
    result = quadrop.analyze(board, [1, "I"], model="dt20")
    assert result["queue"] == "OI"
    assert (np.diff(result["values"]) <= 0).all()
    for move, cells, after in zip(result["moves"], result["cells"], result["after"], strict=True):
        (i,) = np.flatnonzero((found.cells == cells).all(axis=(1, 2)))
        assert found.actions[i] == 4 * cells[:, 0].min() + move["rotation"]
        assert found.cleared[i] == move["cleared"]
        assert (found.after[i] == after).all()
        assert found.features[i] == pytest.approx([move["features"][name] for name in names])
    assert (
        quadrop.features(found.after, "mlp") == quadrop.placements(board, "O", features="mlp").features
    ).all()
    assert found.cleared.max() == 1


def test_features_are_right_up_to_the_top_row():
    board = np.zeros((20, 10), dtype=bool, order="F")
    board[:, 2] = True
    assert quadrop.features(board, ["height_2", "max_height", "holes"]).tolist() == [20, 20, 0]
    board[:, ::2] = True
    assert quadrop.placements(board, "O").after.shape == (0, 20, 10)
    assert quadrop.analyze(board, "O")["cells"].shape == (0, 4, 2)


def test_a_trained_model_plays(tmp_path):
    out = tmp_path / "mine.txt"
    assert quadrop.train("ce", out, height=6, steps=6, population=30, features="classic")["finished"]
    assert quadrop.play(**{**QUICK, "model": out}, games=50)["mean_lines"] > 20
    assert quadrop.compare("dt20", "lee", preset="greedy", height=6, steps=5)["ratio"] > 1
    assert quadrop.estimate(**QUICK, steps=100)["mean_lines"] == pytest.approx(85, rel=0.2)
    assert quadrop.models()["default"] == "patterns"


def test_attack_is_played_analysed_and_matched():
    assert quadrop.play(objective="attack", nodes=2000, max_pieces=100)["attack"] > 30
    assert len(quadrop.analyze("..........", "TIOSZ", objective="attack", nodes=200)["line"]) == 4
    assert quadrop.versus("attack", {"holes": 1}, nodes=500, preset="greedy", games=2)["wins"] == [2, 0]


def test_a_2048_board_is_analysed_as_an_array_or_as_text():
    tiles = np.array([[2, 2, 4, 8], [4, 8, 16, 32], [8, 16, 32, 64], [16, 32, 64, 128]])
    moves = quadrop.analyze_2048(tiles, depth=1)["moves"]
    assert {move["move"] for move in moves} == {"left", "right"}
    assert quadrop.analyze_2048(str(tiles), depth=1)["moves"] == moves


def test_a_trained_2048_model_plays(tmp_path):
    out = tmp_path / "mine.safetensors"
    quadrop.train_2048("ntuple", out, tuples=["0123", "4567", "0145"], episodes=200)
    assert quadrop.play_2048(model=out, games=20)["mean_score"] > 2500


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: quadrop.play(hieght=6), ValueError, "`hieght`; try `height`"),
        (lambda: quadrop.play(rules="guideline", hold=False), ValueError, "no keyword `hold`"),
        (lambda: quadrop.play(no_hold=True), ValueError, "`no_hold` and `no_tucks` are for guideline"),
        (lambda: quadrop.play(games=True), ValueError, "`games`.* needs a value"),
        (lambda: quadrop.play(game=1, games=2), ValueError, "`game` cannot be used with `games`"),
        (lambda: quadrop.estimate(replicas=1), ValueError, "^`replicas` must be from 2"),
        (lambda: quadrop.estimate(seconds=0), ValueError, "^`seconds` must be a number above 0"),
        (lambda: quadrop.train("ce", "out", gamma=0.5), ValueError, "`gamma`"),
        (lambda: quadrop.play(height=99), ValueError, "from 4 to 24"),
        (lambda: quadrop.play(games=-1), ValueError, "not a count"),
        (lambda: quadrop.play(model="nobody"), ValueError, "neither a file nor a model"),
        (lambda: quadrop.play(pieces="absent.txt"), FileNotFoundError, "absent.txt"),
        (lambda: quadrop.play(client="localhost"), TypeError, "distributed.Client"),
        (lambda: quadrop.train("magic", "out"), ValueError, "magic"),
        (lambda: quadrop.analyze(np.zeros((20, 10))), ValueError, "no piece to place"),
        (lambda: quadrop.analyze(np.ones((20, 10)), "T"), ValueError, "is full"),
        (lambda: quadrop.placements(np.zeros((10, 20)), "T"), ValueError, "shape"),
        (lambda: quadrop.placements(np.zeros((20, 10)), "X"), ValueError, "not a piece"),
        (lambda: quadrop.placements(np.zeros((20, 10)), 7), ValueError, "from 0 to 6"),
        (lambda: quadrop.placements("....", "T"), TypeError, "parse_board"),
        (lambda: quadrop.features(np.full((8, 10), np.nan), "mlp"), ValueError, "NaN"),
        (lambda: quadrop.features(np.zeros((0, 10)), "mlp"), ValueError, "from 4 to 24"),
        (lambda: quadrop.features(np.zeros((8, 10)), "classic"), ValueError, "describes a move"),
        (lambda: quadrop.board_from_rows([1] * 5, 4), ValueError, "5 rows"),
    ],
)
def test_bad_arguments_name_their_cause(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()


def test_a_long_call_lets_other_threads_run_and_answers_ctrl_c(tmp_path):
    checkpoint = tmp_path / "endless.json"

    def interrupt_once_it_is_under_way():
        while not checkpoint.exists():
            threading.Event().wait(0.01)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt_once_it_is_under_way, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        quadrop.play(max_pieces=0, checkpoint=checkpoint)
    assert quadrop.play(max_pieces=1, checkpoint=checkpoint)["pieces"] > 1


@pytest.mark.parametrize(
    ("job", "field"),
    [
        (lambda path: quadrop.play(**QUICK, games=3, plot=path), "games"),
        (lambda path: quadrop.train("ce", path, height=4, steps=2, population=4), "samples"),
    ],
)
def test_a_result_that_cannot_be_saved_comes_with_the_exception(job, field, tmp_path):
    resource = pytest.importorskip("resource")
    expected, limits = job(tmp_path / "whole.svg"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, limits[1]))
    try:
        with warnings.catch_warnings(record=True), pytest.raises(OSError, match=r"cut\.svg") as caught:
            job(tmp_path / "cut.svg")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert caught.value.result[field] == expected[field]


def signalled(name, tmp_path, start, after=0, **flags):
    """Runs a job that sends its own process a signal, at its first report `after` this many pieces."""
    flags = {"checkpoint": str(tmp_path / "run.json"), "max_pieces": 10**6, **flags}
    script = f"""
import signal, quadrop
{start}
sent = []
def hear(share, _):
    if share * {flags["max_pieces"]} >= {after} and not sent:
        sent.append(True)
        signal.raise_signal(signal.{name})
quadrop.play(progress=hear, **{flags!r})
print(signal.getsignal(signal.{name}) == signal.SIG_DFL)
"""
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)


on_unix = pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")


@on_unix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_saves_the_job_and_ends_its_bot_and_then_the_process(name, tmp_path):
    # The wrapper outlives its input, as a busy bot would.
    serve = shlex.join([sys.executable, "-m", "quadrop", "tbp", "--model=dt20", "--preset=greedy"])
    bot = shlex.join(["sh", "-c", f"echo $$ > {shlex.quote(str(tmp_path / 'pid'))}; {serve}; sleep 60"])
    ended = signalled(name, tmp_path, f"signal.signal(signal.{name}, signal.SIG_DFL)", after=3, bot=bot)
    assert (ended.returncode, ended.stdout, ended.stderr) == (-getattr(signal, name), "", "")
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)
    assert quadrop.play(bot=bot, max_pieces=1, checkpoint=tmp_path / "run.json")["pieces"] > 1


@on_unix
@pytest.mark.parametrize(
    ("handler", "printed"), [("signal.SIG_IGN", ""), ("lambda *_: print('mine')", "mine\n")]
)
def test_a_signal_that_is_ignored_or_handled_is_left_alone(handler, printed, tmp_path):
    ended = signalled("SIGHUP", tmp_path, f"signal.signal(signal.SIGHUP, {handler})", max_pieces=100)
    assert (ended.returncode, ended.stdout) == (0, f"{printed}False\n")
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
