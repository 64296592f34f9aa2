"""Models and bots as objects, and the search as a teacher."""

import copy
import multiprocessing
import pickle
import signal
import sys
import threading

import gymnasium
import numpy as np
import pytest

import quadrop

GREEDY = {"preset": "greedy", "height": 6, "games": 3, "max_pieces": 40}
WEIGHTS = {"holes": -4, "landing_height": np.float32(-1)}


@pytest.fixture(scope="module")
def positions():
    """Boards that random moves have left, up to those that are lost, and a queue of three for each."""
    envs = gymnasium.make_vec("quadrop/Tetris-v0", 4, height=8, preview=2)
    seen, info = envs.reset(seed=3)
    random, boards, queues = np.random.default_rng(3), [], []
    for _ in range(16):
        seen, *_, info = envs.step((random.random((4, 40)) * info["action_mask"]).argmax(axis=1))
        boards.append(seen["board"])
        queues.append(seen["queue"])
    return np.concatenate(boards), np.concatenate(queues)


def test_a_model_plays_as_what_it_was_made_from(tmp_path):
    path = tmp_path / "mine.txt"
    quadrop.Model(WEIGHTS).save(path)
    expected, loaded = quadrop.play(model=path, **GREEDY)["games"], quadrop.Model(path)
    path.unlink()
    for model in [WEIGHTS, loaded, pickle.loads(pickle.dumps(loaded)), quadrop.Model(loaded, name="dt20")]:
        assert quadrop.play(model=model, **GREEDY)["games"] == expected
    assert expected != quadrop.play(model="dt20", **GREEDY)["games"]
    assert (loaded.name, loaded.weights) == (str(path), WEIGHTS)


@pytest.mark.parametrize("name", ["patterns", "mlp", "dt20", "demo"])
def test_a_bot_pickles_whole_when_its_file_is_gone(name, positions, tmp_path):
    quadrop.Model(name).save(tmp_path / "model")
    bot = quadrop.Bot(tmp_path / "model", preset="greedy")
    (tmp_path / "model").unlink()
    expected = quadrop.Bot(name, preset="greedy").values(*positions)
    assert (pickle.loads(pickle.dumps(bot)).values(*positions) == expected).all()
    assert repr(copy.deepcopy(bot)) == repr(bot)


def test_every_function_takes_a_model_that_has_no_file(tmp_path):
    model, path = quadrop.Model(WEIGHTS), tmp_path / "mine.txt"
    model.save(path)
    flags = {"preset": "greedy", "height": 4}
    first, second = (quadrop.analyze("###..#####", "T", model=one, **flags) for one in (model, path))
    assert first["moves"] == second["moves"]
    with pytest.warns(UserWarning, match="not converged"):
        first, second = (quadrop.estimate(model=one, steps=2, replicas=2, **flags) for one in (model, path))
    assert first["pieces"] == second["pieces"]
    assert (first["command"], str(path) in second["command"]) == (None, True)
    for one in (model, path):
        quadrop.train("ce", tmp_path / f"{one is model}.txt", init=one, height=4, steps=1, population=4)
    assert quadrop.Model(tmp_path / "True.txt").weights == quadrop.Model(tmp_path / "False.txt").weights
    assert quadrop.models(quadrop.Model("dt20")) == quadrop.models("dt20")


def test_models_of_one_name_stay_apart_in_a_comparison():
    bad = {"holes": 4, "landing_height": 1}
    verdict = quadrop.compare(bad, WEIGHTS, quadrop.Model("dt10"), preset="greedy", height=5, steps=3)
    assert [row["side"] for row in verdict["ranking"]] == [2, 1, 0]
    assert ([row["player"] for row in verdict["ranking"]], verdict["command"]) == (
        ["dt10", "linear'", "linear"],
        None,
    )


@pytest.mark.parametrize(
    ("name", "objective", "flags"),
    [("score", "score", {"preset": "greedy"}), ("fourwide", "attack", {"nodes": 300})],
)
def test_a_model_for_score_or_attack_plays_from_its_weights_and_as_a_bot(name, objective, flags):
    weights = quadrop.Model(name).weights
    model = pickle.loads(pickle.dumps(quadrop.Model(weights, objective=objective)))
    assert (model.objective, model.weights) == (objective, weights)
    expected = quadrop.play(model=name, max_pieces=20, **flags)["games"]
    assert quadrop.play(model=weights, objective=objective, max_pieces=20, **flags)["games"] == expected
    for bot in (quadrop.Bot(model, **flags), copy.deepcopy(quadrop.Bot(name, **flags))):
        assert quadrop.play(player=bot, max_pieces=20)["games"] == expected


@pytest.mark.parametrize(
    "flags",
    [
        {"model": "dt20", "preset": "greedy"},
        {"model": "patterns"},
        {"model": "score", "safety": 2, "preset": "two-piece"},
        {"model": "lee", "preview": 2, "chance": 0, "rules": "reference"},
        {"model": "dt10", "preview": 0, "chance": 1, "randomizer": "ssz"},
        {"model": "dt10", "search": "mcts", "simulations": 3},
    ],
)
def test_a_bot_makes_the_moves_of_play_in_an_environment(flags):
    game = {name: flags[name] for name in ("rules", "randomizer") if name in flags}
    bot, env = quadrop.Bot(**flags), gymnasium.make("quadrop/Tetris-v0", preview=3, illegal="raise", **game)
    seen, _ = env.reset(seed=5)
    for _ in range(25):
        seen, *_ = env.step(bot.choose(seen))
    (played,) = quadrop.play(**flags, seed=5, max_pieces=25)["games"]
    assert (quadrop.board_from_rows(played["board"]) == seen["board"]).all()
    assert quadrop.play(player=bot, seed=5, max_pieces=25)["games"] == [played]


@pytest.mark.parametrize(
    ("model", "preset"), [("dt20", "greedy"), ("mlp8", "two-piece"), ("score", "greedy")]
)
def test_values_are_those_of_analyze_and_a_lost_board_has_no_move(positions, model, preset):
    bot = quadrop.Bot(model, preset=preset, beam="full")
    actions, values = bot.choose(*positions), bot.values(*positions)
    for board, queue, action, row in list(zip(*positions, actions, values, strict=True))[::3]:
        moves = quadrop.analyze(board, queue, model=model, preset=preset)["moves"]
        expected = {4 * min(x for x, _ in move["cells"]) + move["rotation"]: move["value"] for move in moves}
        assert row.tolist() == [expected.get(action, -np.inf) for action in range(40)]
        assert action == next(iter(expected), -1)
    assert ((actions == -1) == np.isinf(values).all(axis=1)).all()
    assert -1 in actions


def test_labels_are_the_same_on_any_threads_and_from_any_kind_of_array(positions):
    bot, (boards, queues) = quadrop.Bot("dt20", preset="greedy"), positions
    expected = [bot.choose(board, queue) for board, queue in zip(*positions, strict=True)]
    many = np.tile(boards, (50, 1, 1, 1)), np.tile(queues, (50, 1, 1))
    for threads in (1, 3):
        assert bot.choose(*many, threads=threads).tolist() == [expected] * 50
    letters = ["".join("iotszjl"[piece] for piece in queue) for queue in queues]
    for kind in [
        (np.asfortranarray(boards * 0.5), letters),
        (boards.astype(bool), queues[:, 0].astype(np.uint8)),
        (boards.astype(np.int32) * 256, queues.tolist()),
    ]:
        assert bot.choose(*kind).tolist() == expected
    assert bot.choose(boards[::-2], queues[::-2]).tolist() == expected[::-2]
    assert bot.values(boards[:0], queues[:0]).shape == (0, 40)


def test_a_queue_that_is_too_short_counts_as_unknown_pieces(positions):
    boards, queues = positions[0][:8], positions[1][:8]
    blind = quadrop.Bot("dt10", preview=0, chance=1).values(boards, queues)
    assert (quadrop.Bot("dt10", preset="two-piece").values(boards, queues[:, :1]) == blind).all()


@pytest.mark.skipif(sys.platform == "win32", reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_bot_works_after_a_fork(positions):
    # This search is wide enough to use threads for one board.
    bot, position = quadrop.Bot("dt10", beam="full"), (np.zeros((8, 10)), "TL")
    expected = bot.choose(*position)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(bot.choose, position).get(timeout=60) == expected


def test_labelling_lets_other_threads_run_and_answers_ctrl_c():
    bot, count = quadrop.Bot("mlp", beam="full"), 10**6
    boards, queues = np.zeros((count, 4, 10), np.uint8), np.zeros((count, 2), np.int64)
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        bot.choose(boards, queues)


EMPTY = np.zeros((2, 6, 10))


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda _: quadrop.Model({"holez": 1}), ValueError, "`holez` is not a feature"),
        (lambda _: quadrop.Model({"holes": "4"}), TypeError, "a number"),
        (lambda _: quadrop.Model({"holes": np.nan}), ValueError, "finite"),
        (lambda _: quadrop.Model({"holez": 1}, objective="attack"), ValueError, "not a term for attack"),
        (lambda _: quadrop.Model("dt20", objective="score"), ValueError, "objective survive"),
        (lambda _: quadrop.Bot("attack").choose(EMPTY, [0, 0]), ValueError, "whole observation"),
        (lambda _: quadrop.Bot(quadrop.Evaluator(len), nodes=5), ValueError, "`nodes` is for"),
        (lambda _: quadrop.Bot(lambda _: 0).values(EMPTY, [0, 0]), ValueError, "gives them no values"),
        (lambda _: quadrop.play(model=[1, 2]), TypeError, "a name, a path, a dict"),
        (lambda _: quadrop.Bot("dt20", beem=2), ValueError, r"Bot\(\) has no keyword `beem`; try `beam`"),
        (lambda _: quadrop.Bot("dt20", simulations=2), ValueError, "`simulations` is for"),
        (
            lambda _: quadrop.Bot("dt20", rules="guideline").choose(EMPTY, [0, 0]),
            ValueError,
            "whole observation",
        ),
        (lambda bot: bot.choose(EMPTY), TypeError, "needs a queue"),
        (lambda bot: bot.choose(EMPTY, [[0]] * 4), ValueError, r"shape \(2, k\)"),
        (lambda bot: bot.choose(EMPTY, [[], []]), ValueError, "k from 1"),
        (lambda bot: bot.choose(EMPTY, [0, 7]), ValueError, "queue 1: .* not 7"),
        (lambda bot: bot.choose(EMPTY, [0.5, 1]), TypeError, "whole numbers"),
        (lambda bot: bot.choose(EMPTY, ["TI", "T"]), ValueError, "one length"),
        (lambda bot: bot.choose(EMPTY, [0, 0], threads=0), ValueError, "`threads` must be"),
        (lambda bot: bot.choose(np.add(EMPTY, [[[0]], [[1]]]), [0, 0]), ValueError, "board 1: row 0 is full"),
        (lambda bot: bot.choose(np.zeros((2, 30, 10)), [0, 0]), ValueError, "from 4 to 24"),
    ],
)
def test_bad_arguments_name_their_cause(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call(quadrop.Bot("dt20", preset="greedy"))
