"""Starting positions, saved states, seeds and threads."""

import copy
import multiprocessing
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import quadrop

TETRIS, GUIDELINE, TWENTY48 = "quadrop/Tetris-v0", "quadrop/Guideline-v0", "quadrop/2048-v0"
BOARD = quadrop.parse_board("##....####\n###..#####")
DATA = Path(__file__).parent / "data"


def make(name, count, **settings):
    return gymnasium.make_vec(name, count, **settings) if count else gymnasium.make(name, **settings)


def rollout(env, steps=12):
    """Plays the first and the last legal action by turns."""
    seen = []
    for step in range(steps):
        masks = env.unwrapped.action_masks()
        seen.append(
            env.step(masks.shape[-1] - 1 - masks[..., ::-1].argmax(-1) if step % 2 else masks.argmax(-1))
        )
    return seen


def same(a, b):
    return data_equivalence(a, b, exact=True)


every_kind = pytest.mark.parametrize(
    ("name", "count"), [(name, count) for name in (TETRIS, GUIDELINE, TWENTY48) for count in (0, 3)]
)


@pytest.mark.parametrize("board", [BOARD, BOARD[-2:].tolist(), "##....####\n###..#####"])
@pytest.mark.parametrize("queue", ["OTI", "o, t, i", ["O", "T", "I"], np.array([1, 2, 0])])
def test_a_game_starts_from_its_board_and_queue_and_then_deals_the_seeds_pieces(board, queue):
    env = gymnasium.make(TETRIS, preview=1)
    own = env.reset(seed=4)[0]["queue"].tolist()
    seen, _ = env.reset(seed=4, options={"board": board, "queue": queue})
    assert (seen["board"] == BOARD).all()
    assert seen["queue"].tolist() == [1, 2]
    steps = [env.step(action) for action in (12, 0, 0)]
    assert [reward for _, reward, *_ in steps] == [1, 0, 0]
    assert [seen["queue"].tolist() for seen, *_ in steps] == [[2, 0], [0, own[0]], own]
    assert not env.reset()[0]["board"].any()


def test_a_vector_environment_takes_one_position_for_all_or_one_for_each():
    envs, boards = gymnasium.make_vec(GUIDELINE, 2, preview=1), np.stack([BOARD, BOARD[:, ::-1]])
    seen, _ = envs.reset(seed=0, options={"board": boards, "queue": "TI", "hold": ["O", None]})
    assert (seen["board"][:, 4:] == boards).all()
    assert (seen["queue"].tolist(), seen["hold"].tolist()) == ([[2, 0], [2, 0]], [1, 7])
    assert same(envs.reset(options={key: seen[key] for key in ("board", "queue", "hold")})[0], seen)
    seen, _ = envs.reset(options={"queue": ["SZ", "JL"], "reset_mask": np.array([False, True])})
    assert (seen["queue"].tolist(), seen["board"].any(axis=(1, 2)).tolist()) == (
        [[2, 0], [5, 6]],
        [True, False],
    )


def test_2048_starts_from_exponents_or_tiles_or_text():
    exponents = np.array([[1, 1, 0, 0], [0] * 4, [0] * 4, [15, 0, 0, 3]], np.uint8)
    tiles = [[2, 2, 0, 0], [0] * 4, [0] * 4, [32768, 0, 0, 8]]
    for options in ({"board": exponents}, {"tiles": tiles}, {"board": str(tiles)}):
        for env in (make(TWENTY48, 0), make(TWENTY48, 4)):
            assert (env.reset(options=options)[0] == exponents).all()


@pytest.mark.parametrize("illegal", ["end", "ignore", "raise"])
def test_a_lost_position_has_no_action_and_its_first_step_ends_it(illegal):
    for name, board in [
        (TETRIS, np.tile(np.arange(10), (20, 1))),
        (TWENTY48, np.arange(16).reshape(4, 4).clip(1)),
    ]:
        board[0, 0] = 9 if name == TWENTY48 else 0
        env = gymnasium.make(name, illegal=illegal)
        assert not env.reset(options={"board": board, **({"queue": "O"} if name == TETRIS else {})})[1][
            "action_mask"
        ].any()
        assert env.step(0)[1:3] == (0, True)


@pytest.mark.parametrize(
    ("name", "count", "options", "cause"),
    [
        (TETRIS, 0, {"bord": BOARD}, "no option called 'bord'"),
        (TETRIS, 2, {"seed": 1}, "no option called 'seed'"),
        (TWENTY48, 0, {"queue": "T"}, "no option called 'queue'"),
        (TETRIS, 0, {"board": np.ones((1, 10))}, "is full"),
        (TETRIS, 0, {"board": np.eye(21, 10)}, "21 rows high"),
        (TETRIS, 0, {"board": BOARD.T}, "shape"),
        (TETRIS, 0, {"queue": "TX"}, "not a piece"),
        (TETRIS, 0, {"hold": "T"}, "no piece can be held"),
        (GUIDELINE, 0, {"hold": "TI"}, "one piece"),
        (TETRIS, 2, {"queue": ["T"] * 3}, "3 values for 2"),
        (TETRIS, 2, {"board": [BOARD, np.eye(21, 10)]}, "environment 1: the stack"),
        (TWENTY48, 0, {"board": np.eye(4) * 2048}, "give values as tiles"),
        (TWENTY48, 0, {"tiles": np.eye(4) * 3}, "not 3"),
        (TWENTY48, 0, {"board": np.zeros((4, 4))}, "no tile"),
    ],
)
def test_a_bad_option_names_its_cause_and_changes_nothing(name, count, options, cause):
    env = make(name, count)
    env.reset(seed=0)
    before = env.get_state()
    with pytest.raises(ValueError, match=cause):
        env.reset(seed=1, options=options)
    assert (env.get_state(), env.np_random_seed) == (before, 0)


@every_kind
def test_a_state_a_pickle_and_a_copy_all_play_on_as_the_original_does(name, count):
    settings = {"render_mode": "ansi", "max_episode_steps": 7}
    env = pickle.loads(pickle.dumps(make(name, count, **settings)))
    env.reset(seed=1)
    *_, last = rollout(env, 3)
    state, twins = env.unwrapped.get_state(), [pickle.loads(pickle.dumps(env)), copy.deepcopy(env)]
    future = rollout(env), env.render(), env.reset()
    for twin in twins:
        assert same((rollout(twin), twin.render(), twin.reset()), future)
    assert same(env.unwrapped.set_state(state), (last[0], last[4]))
    assert same(rollout(env, 3), future[0][:3])


@pytest.mark.parametrize("name", [TETRIS, GUIDELINE, TWENTY48])
def test_a_stored_state_plays_on_as_its_seed_does(name):
    env, stored = make(name, 2), make(name, 2)
    env.reset(seed=1)
    rollout(env, 4)
    stored.set_state((DATA / f"{name.split('/')[1][:-3].lower()}-v1.state").read_bytes())
    assert same(rollout(stored, 30), rollout(env, 30))


def test_a_state_of_other_games_is_refused():
    env = make(TETRIS, 2)
    env.reset(seed=0)
    state = env.get_state()
    for other, given, cause in [
        (make(TETRIS, 2, height=10), state, "10x20"),
        (make(TWENTY48, 2), state, "has 2048"),
        (make(TETRIS, 3), state, "2 saved games for 3"),
        (env, state[:-9], "damaged"),
        (env, b"", "not the state"),
    ]:
        with pytest.raises(ValueError, match=cause):
            other.set_state(given)


@every_kind
def test_reseeded_copies_differ_by_their_seeds_alone(name, count):
    env = make(name, count)
    env.reset(seed=1)
    futures = []
    for seed in (1, 1, 2, None):
        twin = copy.deepcopy(env)
        twin.reseed(seed)
        futures.append(rollout(twin))
    assert [same(futures[0], other) for other in [*futures[1:], rollout(env)]] == [True, False, False, False]


def test_one_state_fills_a_vector_environment_whose_rollouts_keep_the_preview_and_the_bag():
    env, envs = (make(TETRIS, count, preview=2, randomizer="bag") for count in (0, 30))
    queue = env.reset(seed=0)[0]["queue"]
    assert (envs.set_state(env.get_state())[0]["queue"] == queue).all()
    envs.reseed(0)
    pieces = np.stack([seen["queue"][:, 0] for seen, *_ in rollout(envs, 6)], axis=1)
    assert (pieces[:, :2] == queue[1:]).all()
    assert all(sorted([queue[0], *row]) == list(range(7)) for row in pieces)
    assert len(np.unique(pieces, axis=0)) > 8


@every_kind
def test_gymnasiums_own_seed_repeats_a_run_and_all_its_bits_count(name, count):
    env = make(name, count)
    first = env.reset(), rollout(env)
    seed = env.np_random_seed
    assert same((env.reset(seed=seed), rollout(env)), first)
    assert not same((env.reset(seed=seed ^ 1 << 100), rollout(env)), first)


@every_kind
def test_a_generator_that_is_set_decides_the_games(name, count):
    def games(seed, env):
        env.np_random = np.random.default_rng(seed)
        return env.reset(), rollout(env)

    used = make(name, count)
    used.reset(seed=9)
    assert same(games(1, make(name, count)), games(1, used))
    assert not same(games(1, used), games(2, used))


@pytest.mark.parametrize(
    ("name", "count", "settings"),
    [
        (TETRIS, 601, {"observation": "features", "height": 5}),
        (TETRIS, 1201, {"height": 5, "autoreset_mode": "SameStep"}),
        (GUIDELINE, 101, {"height": 4, "randomizer": "sz"}),
        (TWENTY48, 6200, {"max_episode_steps": 3}),
    ],
)
def test_threads_change_no_result(name, count, settings):
    def run(threads):
        envs = make(name, count, threads=threads, **settings)
        return envs.reset(seed=0), rollout(envs, 8)

    assert same(run(1), run(3))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_plays_on_with_threads_of_its_own():
    envs = make(TETRIS, 400, observation="features", threads=2)
    envs.reset(seed=0)
    expected = rollout(copy.deepcopy(envs), 2)

    def play_on():
        assert same(rollout(envs, 2), expected)

    child = multiprocessing.get_context("fork").Process(target=play_on, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0
    play_on()
