import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

import quadrop

TETRIS, GUIDELINE, TWENTY48 = "quadrop/Tetris-v0", "quadrop/Guideline-v0", "quadrop/2048-v0"
SETTINGS = [
    (TETRIS, {"preview": 2, "height": 6, "randomizer": "bag", "reward": "survival"}),
    (TETRIS, {"observation": "features", "features": quadrop.feature_names(), "height": 24}),
    (TETRIS, {"observation": "features", "rules": "reference", "randomizer": "java", "reward": "score"}),
    (GUIDELINE, {"height": 5}),
    (
        GUIDELINE,
        {"observation": "features", "features": "mlp", "height": 4, "hold": False, "randomizer": "sz"},
    ),
    (TWENTY48, {}),
]


def random_game(env, seed=None, choices=0):
    observation, info = env.reset(seed=seed)
    random, terminated, seen = np.random.default_rng(choices), False, [observation]
    while not terminated:
        assert (env.action_masks() == info["action_mask"]).all()
        observation, _, terminated, _, info = env.step(random.choice(np.flatnonzero(info["action_mask"])))
        seen.append(observation)
    assert not info["action_mask"].any()
    return seen


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "settings"), SETTINGS)
def test_gymnasiums_checks_pass_and_every_observation_lies_in_its_space(name, settings):
    check_env(gymnasium.make(name, **settings).unwrapped)
    env = gymnasium.make(name, **settings)
    assert all(seen in env.observation_space for seed in range(20) for seen in random_game(env, seed))


@pytest.mark.parametrize("name", [TETRIS, TWENTY48])
@pytest.mark.parametrize("seed", [0, 2**64 - 1])
def test_every_seed_repeats_exactly(name, seed):
    env = gymnasium.make(name)
    first, second = random_game(env, seed), random_game(env)
    assert data_equivalence([first, second], [random_game(env, seed), random_game(env)])
    assert not data_equivalence(first, second)


def test_pieces_depend_on_the_seed_alone():
    env = gymnasium.make(TETRIS)
    a, b = ([seen["queue"][0] for seen in random_game(env, 5, choices)[:12]] for choices in (1, 2))
    assert a == b


def test_an_i_has_17_actions_on_an_empty_board():
    env = gymnasium.make(TETRIS)
    info = next(info for seen, info in (env.reset(seed=s) for s in range(99)) if seen["queue"][0] == 0)
    assert np.flatnonzero(info["action_mask"]).tolist() == sorted([*range(0, 28, 4), *range(1, 40, 4)])


@pytest.mark.parametrize(
    ("reward", "total"), [("lines", "lines"), ("score", "score"), ("survival", "pieces")]
)
@pytest.mark.parametrize("rules", [{"height": 5, "randomizer": "bag"}, {"rules": "reference"}])
def test_the_engines_moves_replay_its_games(rules, reward, total):
    player = {"model": "lee" if "height" in rules else "demo", "preset": "greedy", **rules}
    env = gymnasium.make(TETRIS, reward=reward, **rules)
    for game in quadrop.play(**player, games=3, seed=7)["games"]:
        seen, info = env.reset(seed=None if game["game"] else 7)
        rewards, terminated = 0, False
        while not terminated:
            move = quadrop.analyze(seen["board"], seen["queue"], **player)["moves"][0]
            seen, gain, terminated, _, info = env.step(4 * move["cells"][0][0] + move["rotation"])
            rewards += gain
        assert rewards == info[total] == game[total]
        assert (seen["board"] == quadrop.board_from_rows(game["board"], len(seen["board"]))).all()


@pytest.mark.parametrize("width", [1, 10, 16, 17, 32, 35])
@pytest.mark.parametrize(("rules", "height"), [("classic", 8), ("classic", 24), ("reference", 20)])
def test_the_features_are_those_of_each_actions_afterstate(rules, height, width):
    names = quadrop.feature_names()[:width]
    env = gymnasium.make(TETRIS, rules=rules, height=height)
    rows = gymnasium.make(TETRIS, rules=rules, height=height, observation="features", features=names)
    for seen, features in list(zip(random_game(env, 3), random_game(rows, 3), strict=True))[:-1]:
        found = quadrop.placements(seen["board"], seen["queue"][0], rules=rules, features=names)
        expected = np.zeros((40, width))
        expected[found.actions] = found.features
        assert (features == expected).all()


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(("name", "settings"), [*SETTINGS[:-1], (TWENTY48, {"illegal": "end"})])
def test_the_native_vector_env_matches_gymnasiums_own(name, settings, mode):
    settings = {**settings, "max_episode_steps": 9}
    ours = gymnasium.make_vec(name, 5, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(name, 5, "sync", {"autoreset_mode": mode}, **settings)
    assert isinstance(ours, quadrop.TetrisVectorEnv | quadrop.Twenty48VectorEnv)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert data_equivalence(ours.reset(seed=3), theirs.reset(seed=3), exact=True)
    random, ends = np.random.default_rng(0), np.zeros(2)
    for _ in range(100):
        masks = ours.action_masks()
        actions = (0.7 * masks + random.random(masks.shape) ** 4).argmax(axis=1)
        a, b = ours.step(actions), theirs.step(actions)
        assert a[0] in ours.observation_space
        assert data_equivalence(a, b, exact=True)
        ends += a[2].any(), a[3].any()
        if mode is AutoresetMode.DISABLED and (a[2] | a[3]).any():
            a, b = (envs.reset(options={"reset_mask": a[2] | a[3]}) for envs in (ours, theirs))
            assert data_equivalence(a, b, exact=True)
    assert ends.all()


def test_an_illegal_action_ends_the_game_or_is_ignored_or_raises():
    envs = {way: gymnasium.make(TETRIS, illegal=way) for way in ("end", "ignore", "raise")}
    starts = {way: env.reset(seed=0)[0] for way, env in envs.items()}
    assert envs["end"].step(38)[1:3] == (0.0, True)
    assert data_equivalence(envs["ignore"].step(38)[:3], (starts["ignore"], 0.0, False))
    with pytest.raises(ValueError, match="action 38 is illegal"):
        envs["raise"].step(38)
    with pytest.raises(ValueError, match="from 0 to 39"):
        envs["ignore"].step(40)


@pytest.mark.parametrize("action", [-1, 2**63, 2**70, -(2**70)])
@pytest.mark.parametrize("name", [TETRIS, GUIDELINE, TWENTY48])
def test_an_action_of_any_size_is_refused_as_a_value(name, action):
    for env, step in [(gymnasium.make(name), action), (gymnasium.make_vec(name, 1), [action])]:
        env.reset(seed=0)
        with pytest.raises(ValueError, match="action"):
            env.step(step)


def test_a_mix_deals_only_its_pieces():
    for name in (TETRIS, GUIDELINE):
        queues = gymnasium.make_vec(name, 50, randomizer="sz", preview=3).reset(seed=0)[0]["queue"]
        assert np.unique(queues).tolist() == [3, 4]


def test_2048_deals_fours_as_often_as_it_is_told():
    for chance in (0, 0.5, 1):
        boards = gymnasium.make_vec(TWENTY48, 1000, four_chance=chance).reset(seed=0)[0]
        assert (boards == 2).sum() / 2000 == pytest.approx(chance, abs=0.04 * (0 < chance < 1))
    with pytest.raises(ValueError, match="from 0 to 1"):
        gymnasium.make(TWENTY48, four_chance=10)


def test_2048_slides_as_its_actions_say():
    env = gymnasium.make(TWENTY48)
    for action, edge in enumerate([np.s_[0], np.s_[:, 3], np.s_[3], np.s_[:, 0]]):
        before, _ = env.reset(seed=1)
        after, reward, *_ = env.step(action)
        assert (2 ** after[edge].astype(int) & ~1).sum() >= (2 ** before.astype(int) & ~1).sum()
        assert reward in (0, 4, 8)


def test_pictures_show_the_pieces():
    text, pixels = (gymnasium.make(TETRIS, height=4, render_mode=mode) for mode in ("ansi", "rgb_array"))
    for env in (text, pixels):
        env.reset(seed=0)
        env.step(0)
    cells = np.array([[cell.isalpha() for cell in line.ljust(10)] for line in text.render().splitlines()])
    assert cells[:3].sum() == cells[3:].sum() == 4
    assert ((pixels.render()[8::16, 8::16].max(axis=2) > 100) == cells).all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"height": 3}, "from 4 to 24"),
        ({"height": -1}, "height"),
        ({"rules": "nes"}, "classic, reference, guideline or tetrio"),
        ({"hold": True}, "for guideline rules"),
        ({"actions": 50}, "for guideline rules"),
        ({"rules": "guideline", "actions": 0}, "from 1 to 680"),
        ({"threads": 0}, "from 1 to 1024"),
        ({"reward": "fun"}, "lines, score, survival or attack"),
        ({"randomizer": "nes"}, "uniform, bag or java"),
        ({"observation": "pixels"}, "board or features"),
        ({"observation": "features", "features": "holez"}, "not a feature"),
        ({"preview": 8}, "from 0 to 7"),
        ({"num_envs": 0}, "num_envs"),
    ],
)
def test_bad_settings_name_their_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        quadrop.TetrisVectorEnv(**settings)
