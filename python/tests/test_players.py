"""The user's own functions, as players and as evaluators."""

import itertools
import pickle
import shlex
import signal
import sys
import threading
import time

import gymnasium
import numpy as np
import pytest

import quadrop

WEIGHTS = {"holes": -8, "bumpiness": -1, "max_height": -2}
SMALL = {"height": 5, "games": 3, "max_pieces": 30}
PROGRAM = f"{shlex.quote(sys.executable)} -m quadrop tbp --model lee --preset greedy"

pytestmark = pytest.mark.filterwarnings("ignore:.*not converged")


def solid(boards):
    return quadrop.features(boards, list(WEIGHTS)) @ list(WEIGHTS.values())


def greedy(board, queue):
    moves = quadrop.placements(board, queue[0])
    return moves.actions[solid(moves.after).argmax()]


def test_a_function_plays_and_is_estimated_as_the_same_model_is():
    played = quadrop.play(player=greedy, **SMALL)
    assert played["games"] == quadrop.play(model=WEIGHTS, preset="greedy", **SMALL)["games"]
    assert (played["model"], played["losses"]) == ("greedy", 2)
    flags = {"height": 4, "steps": 64, "replicas": 8, "copies": 3}
    expected = quadrop.estimate(model=WEIGHTS, preset="greedy", **flags)["mean_lines"]
    assert expected > 0
    # An estimate draws a preview's pieces from the same stream, so the function must have none either.
    assert quadrop.estimate(player=greedy, preview=0, **flags)["mean_lines"] == expected
    bot = quadrop.Bot(quadrop.Evaluator(solid), preset="greedy")
    assert quadrop.estimate(player=bot, **flags)["mean_lines"] == expected


def test_players_of_every_kind_are_ranked_together():
    def leftmost(board, queue):
        return quadrop.placements(board, queue[0]).actions[0]

    searching = quadrop.Bot(quadrop.Evaluator(solid, name="mine"), preset="two-piece", beam=3)
    verdict = quadrop.compare(leftmost, searching, "dt10", greedy, preset="greedy", height=4, steps=1)
    rows = {row["player"]: row for row in verdict["ranking"]}
    assert rows["mine"]["rank"] < rows["greedy"]["rank"] < rows["leftmost"]["rank"] == 4
    assert [rows[name]["settings"]["preview"] for name in ("mine", "dt10", "greedy")] == [1, 0, 0]


@pytest.mark.parametrize(("preview", "length"), [(None, 2), (0, 1), (7, 8)])
def test_a_function_sees_what_an_environment_shows_on_the_callers_thread(preview, length):
    env = quadrop.TetrisEnv(height=6, preview=length - 1)
    seen = env.reset(seed=2)[0]

    def follow(board, queue):
        nonlocal seen
        assert threading.current_thread() is threading.main_thread()
        assert (board.tolist(), queue.tolist()) == (seen["board"].tolist(), seen["queue"].tolist())
        seen = env.step(action := greedy(board, queue))[0]
        return action

    assert quadrop.play(player=follow, preview=preview, height=6, seed=2, max_pieces=9)["pieces"] == 9


def test_a_function_may_call_quadrop():
    inner = quadrop.Bot(quadrop.Evaluator(solid), preset="two-piece")

    def nested(board, queue):
        quadrop.play(player=greedy, max_pieces=1)
        return inner.choose(board[None], queue[None])

    flags = {"height": 6, "games": 2, "max_pieces": 6, "threads": 2}
    assert quadrop.play(player=nested, **flags)["games"] == quadrop.play(player=inner, **flags)["games"]


@pytest.mark.parametrize(
    ("search", "game"),
    [
        ({}, {}),
        ({"preview": 6, "chance": 0, "beam": 2}, {}),
        ({"preview": 0, "chance": 2, "beam": 1}, {"randomizer": "szt"}),
        ({"search": "mcts", "simulations": 1}, {}),
        ({"preset": "two-piece"}, {"rules": "reference", "height": 20}),
    ],
)
def test_an_evaluator_gets_the_search_that_its_model_gets(search, game):
    flags = {"height": 8, "max_pieces": 12, **game}
    bot = quadrop.Bot(quadrop.Evaluator(solid, reward=3), **search)
    ours = quadrop.play(player=pickle.loads(pickle.dumps(bot)), **flags)
    theirs = quadrop.play(model={**WEIGHTS, "lines_cleared": 3}, **search, **flags)
    assert ours["games"] == theirs["games"]


def test_an_evaluator_is_called_once_for_each_ply_of_many_boards():
    sizes = []
    bot = quadrop.Bot(quadrop.Evaluator(lambda boards: sizes.append(len(boards)) or solid(boards)[:, None]))
    boards = np.zeros((5, 8, 10))
    boards[range(5), -1, range(5)] = 1
    queues = ["TL"] * 5
    assert (bot.choose(boards, queues) == quadrop.Bot(WEIGHTS).choose(boards, queues)).all()
    assert sizes[:2] == [5 * 34, 5 * 6 * 34]
    assert len(sizes) == 3


def test_risks_are_averaged_as_chances_and_clears_earn_their_rewards():
    def risk(boards):
        return -solid(boards) / 4 - 20

    board, search = quadrop.parse_board("####.#####", 8), {"preview": 0, "chance": 1}
    values = quadrop.Bot(quadrop.Evaluator(risk, output="log-risk"), **search).values(board, "O")
    moves = quadrop.placements(board, "O")
    for action, after in zip(moves.actions, moves.after, strict=True):
        chances = [np.exp(risk(quadrop.placements(after, piece).after).min()) for piece in range(7)]
        assert values[action] == pytest.approx(-np.log(np.mean(chances)))
    paid = quadrop.Bot(
        quadrop.Evaluator(lambda boards: -boards.sum((1, 2)), reward=[1, 20, 0, 0]), preset="greedy"
    )
    assert paid.values(quadrop.parse_board("..########\n" * 2), "O")[[0, 4]].tolist() == [20, -20]


def test_an_evaluator_plays_under_guideline_rules():
    shapes = set()
    bot = quadrop.Bot(quadrop.Evaluator(lambda b: shapes.add(b.shape[1:]) or solid(b)), preset="greedy")
    flags = {"rules": "guideline", "max_pieces": 15}
    expected = quadrop.play(model=WEIGHTS, preset="greedy", **flags)["games"]
    assert (quadrop.play(player=bot, **flags)["games"], shapes) == (expected, {(24, 10)})


def failing(function, calls, error):
    count = itertools.count()

    def mine(*arguments):
        if next(count) == calls:
            raise error
        return function(*arguments)

    return mine


KINDS = {
    "function": lambda *fault: failing(greedy, *fault),
    "evaluator": lambda *fault: quadrop.Bot(quadrop.Evaluator(failing(solid, *fault)), preset="two-piece"),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("error", [KeyError("mine"), KeyboardInterrupt()])
@pytest.mark.parametrize(
    "job",
    [
        lambda player: quadrop.play(player=player, games=10**6, threads=2),
        lambda player: quadrop.estimate(player=player, seconds=1e6),
        lambda player: quadrop.compare(player, player, seconds=1e6),
    ],
)
def test_an_exception_comes_back_as_itself(kind, error, job):
    with pytest.raises(type(error)) as caught:
        job(KINDS[kind](5, error.with_traceback(None)))
    assert caught.value is error
    assert caught.traceback[-1].name == "mine"


@pytest.mark.parametrize("kind", KINDS)
def test_a_run_that_failed_resumes_as_if_it_had_not(kind, tmp_path):
    flags = {**SMALL, "checkpoint": tmp_path / "run.json", "record": tmp_path / "run.rec", "threads": 2}
    with pytest.raises(ZeroDivisionError):
        quadrop.play(player=KINDS[kind](17, ZeroDivisionError), **flags)
    sound = KINDS[kind](-1, None)
    assert quadrop.play(player=sound, **flags)["games"] == quadrop.play(player=sound, **SMALL)["games"]


def test_ctrl_c_reaches_a_function_that_is_stuck():
    def stuck(board, queue):
        threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
        while True:
            time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        quadrop.play(player=stuck)


def evaluating(function, **settings):
    return {"player": quadrop.Bot(quadrop.Evaluator(function, **settings), preset="greedy")}


@pytest.mark.parametrize(
    ("keywords", "kind", "cause"),
    [
        ({"player": lambda *_: 39}, ValueError, r"`<lambda>` chose action 39, and the legal ones .* \[0, "),
        ({"player": lambda *_: 2**70}, ValueError, "from 0 to 39"),
        ({"player": lambda *_: None}, TypeError, "must return an action, an int, not None"),
        ({"player": lambda *_: np.float32(4)}, TypeError, "an int"),
        ({"player": lambda *_: np.True_}, TypeError, "an int"),
        ({"player": lambda *_: np.arange(2)}, TypeError, "an int"),
        ({"player": greedy, "model": "dt20"}, ValueError, "`model` is for a model"),
        ({"player": greedy, "beam": 2}, ValueError, "`beam` is for a model"),
        ({"player": greedy, "preview": 8}, ValueError, "`preview` must be from 0 to 7"),
        ({"player": greedy, "client": object()}, ValueError, "only a model can be sent"),
        ({"player": "dt20"}, TypeError, "a Bot or a function"),
        ({"player": quadrop.Bot("lee"), "preview": 0}, ValueError, "give `preview` to the Bot"),
        ({"player": quadrop.Bot("lee", randomizer="sz"), "randomizer": "bag"}, ValueError, "made with"),
        (evaluating(lambda boards: 1.0), ValueError, r"a value for each board, .* not \(\)"),
        (evaluating(lambda boards: boards.sum(1)), ValueError, r"not \(\d+, 10\)"),
        (evaluating(lambda boards: None), TypeError, "must return numbers, not None"),
        (evaluating(lambda boards: solid(boards) * np.nan, name="mine"), ValueError, "`mine` gave NaN"),
        (evaluating(lambda boards: boards.sum((1, 2)), output="log-risk"), ValueError, "of 4, .* at most 0"),
        (
            {"player": lambda _: 191, "rules": "guideline"},
            ValueError,
            "action 191, and the legal ones are from 0",
        ),
        ({"player": lambda: 0}, TypeError, "must take an observation, or a board and a queue"),
    ],
)
def test_a_bad_player_is_told_why(keywords, kind, cause):
    with pytest.raises(kind, match=cause):
        quadrop.play(max_pieces=3, **keywords)


def test_a_search_that_no_side_would_use_is_refused():
    with pytest.raises(ValueError, match="`beam` is for a model"):
        quadrop.compare(greedy, quadrop.Bot("lee"), beam=2)


def test_a_function_is_ranked_beside_a_protocol_bot():
    ranking = quadrop.compare(greedy, f"bot={PROGRAM}", height=4, seconds=0.5, threads=1)["ranking"]
    assert [row["settings"]["rules"] for row in ranking] == ["classic"] * 2


def test_a_checkpoint_brings_back_a_bot_or_says_what_it_lacks(tmp_path):
    bot, short = quadrop.Bot("dt20", preset="greedy"), {"max_pieces": 5, "checkpoint": tmp_path / "run.json"}
    quadrop.play(player=bot, **short)
    resumed = quadrop.play(**short | {"max_pieces": 20})
    assert resumed["games"] == quadrop.play(player=bot, max_pieces=20)["games"]
    short["checkpoint"] = tmp_path / "weights.json"
    quadrop.play(model=WEIGHTS, preset="greedy", **short)
    with pytest.raises(ValueError, match="give the settings that started the run"):
        quadrop.play(**short)


def test_false_leaves_a_keyword_out():
    with pytest.warns(UserWarning, match="does not mean 0") as caught:
        assert quadrop.play(record=False, preview=False, max_pieces=1)["preview"] == 1
    assert len(caught) == 1


def test_a_function_under_guideline_rules_sees_that_environment_and_plays_its_actions():
    bot, env = quadrop.Bot("dt20", preset="greedy"), quadrop.TetrisEnv(rules="guideline", height=8)

    def mine(seen):
        shown, info = env.reset(options={key: seen[key] for key in ("board", "queue", "hold")})
        assert {key: seen[key] for key in shown} in env.observation_space
        assert (seen["placements"] == shown["placements"]).all()
        assert (seen["action_mask"] == info["action_mask"]).all()
        return bot.choose(seen)

    flags = {"rules": "guideline", "height": 8, "max_pieces": 30}
    assert quadrop.play(player=mine, **flags)["games"] == quadrop.play(player=bot, **flags)["games"]


def results(a, b, **flags):
    games = quadrop.versus(a, b, games=2, max_pieces=60, **flags)["games"]
    return [{key: value for key, value in game.items() if "seconds" not in key} for game in games]


def test_a_function_in_a_match_is_told_of_streaks_and_garbage():
    bot, told = quadrop.Bot("attack", nodes=500, preview=3), []

    def mine(seen):
        told.append(seen["versus"])
        return bot.choose(seen)

    assert results(mine, "attack", nodes=2000) == results(bot, "attack", nodes=2000)
    assert np.max(told, axis=0).all()


def test_players_of_every_kind_are_sides_of_a_match():
    expected = results(WEIGHTS, "attack", nodes=300, preset="greedy")
    assert results(quadrop.Evaluator(solid), "attack", nodes=300, preset="greedy") == expected
    assert results(quadrop.Bot(WEIGHTS, preset="greedy"), quadrop.Model("attack"), nodes=300) == expected
    outside = quadrop.Bot(bot=PROGRAM)
    assert results(outside, "lee", threads=1) == results(f"preview=5,bot={PROGRAM}", "lee", threads=1)
    with pytest.raises(ZeroDivisionError):
        quadrop.versus(lambda _: 1 / 0, "lee")


def test_a_function_of_a_board_and_a_queue_makes_hard_drops_under_guideline_rules():
    expected = quadrop.play(player=greedy, max_pieces=20)["games"][0]["board"]
    flags = {"rules": "guideline", "no_hold": True, "randomizer": "uniform", "max_pieces": 20}
    assert quadrop.play(player=greedy, **flags)["games"][0]["board"] == expected
    assert quadrop.versus(greedy, {"holes": 1}, preset="greedy", games=2)["wins"] == [2, 0]


def test_a_function_and_a_program_teach_as_their_model_does():
    model = quadrop.Bot("lee", preset="greedy")
    for name in ("Tetris", "Guideline"):
        seen, _ = gymnasium.make_vec(f"quadrop/{name}-v0", 3, preview=3).reset(seed=0)
        for bot in (quadrop.Bot(model.choose), quadrop.Bot(bot=PROGRAM, threads=1))[
            : 1 + (name == "Guideline")
        ]:
            assert bot.choose(seen).tolist() == model.choose(seen).tolist()


def test_three_sides_of_any_kind_play_a_round_robin():
    result = quadrop.versus(
        "attack", quadrop.Evaluator(solid), "lee", rules="tetrio", pps=2, nodes=300, games=2
    )
    assert (result["ranking"][0]["player"], len(result["pairs"])) == ("attack", 3)
