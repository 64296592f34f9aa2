import pickle

import gymnasium
import numpy as np
import pytest

import quadrop

GUIDELINE = "quadrop/Guideline-v0"
T_SLOT = "##...#####\n#...######\n##.#######"


def cells_of(cells):
    return sorted(tuple(map(tuple, move)) for move in np.asarray(cells).tolist())


def test_a_t_spin_double_is_an_action_from_the_hold():
    env = gymnasium.make(GUIDELINE)
    seen, _ = env.reset(seed=0, options={"board": T_SLOT, "queue": "OI", "hold": "T"})
    moves = env.legal_moves()
    [action] = moves.actions[moves.cleared == 2]
    assert (moves.spins[action], moves.holds[action], moves.pieces[action]) == (2, True, 2)
    assert moves.cells[action].tolist() == [[1, 1], [2, 0], [2, 1], [3, 1]]
    assert seen["placements"][action].tolist() == [2, 2, 1, 0, 2, 2]
    seen, reward, *_ = env.step(action)
    assert (reward, seen["hold"], seen["queue"][0]) == (2, 1, 0)


@pytest.mark.parametrize("settings", [{"tucks": False}, {"hold": False}])
def test_without_tucks_or_hold_that_spin_is_no_action(settings):
    env = gymnasium.make(GUIDELINE, **settings)
    env.reset(seed=0, options={"board": T_SLOT, "queue": "OT"})
    assert env.legal_moves().cleared.max() < 2


def test_an_empty_hold_offers_the_next_piece():
    env = gymnasium.make(GUIDELINE, preview=1)
    seen, info = env.reset(seed=0, options={"queue": "OISZ"})
    assert (seen["hold"], info["placements"], info["action_mask"].sum()) == (7, 9 + 17, 9 + 17)
    seen, *_ = env.step(9)
    assert (seen["hold"], seen["queue"].tolist(), seen["board"][-1, :4].all()) == (1, [3, 4], True)


def test_the_actions_are_the_engines_moves_and_lead_to_their_afterstates():
    names = ["holes", "row_transitions", "bumpiness"]
    env = gymnasium.make(GUIDELINE, height=8)
    rows = gymnasium.make(GUIDELINE, height=8, observation="features", features=names)
    (seen, _), (features, _) = env.reset(seed=2), rows.reset(seed=2)
    random, terminated = np.random.default_rng(0), False
    while not terminated:
        moves, held = env.legal_moves(), "IOTSZJL"[seen["hold"] if seen["hold"] < 7 else seen["queue"][1]]
        player = {"rules": "guideline", "height": 8, "model": "dt20", "preset": "greedy", "hold": held}
        text = "\n".join("".join(".#"[cell] for cell in row) for row in seen["board"])
        assert cells_of(moves.cells) == cells_of(quadrop.analyze(text, seen["queue"][:1], **player)["cells"])
        assert (features[: len(moves)] == quadrop.features(moves.after, names)).all()
        assert not features[len(moves) :].any()
        action = random.choice(moves.actions)
        (seen, reward, terminated, *_), (features, *_) = env.step(action), rows.step(action)
        assert (seen["board"] == moves.after[action]).all()
        assert reward == moves.cleared[action]
    assert len(env.legal_moves()) == 0


def test_a_vector_environment_lists_each_games_moves_and_counts_those_past_its_actions():
    envs = gymnasium.make_vec(GUIDELINE, 2, actions=20, hold=False)
    _, info = envs.reset(seed=0, options={"queue": ["O", "T"]})
    moves = envs.legal_moves()
    assert (info["placements"].tolist(), np.bincount(moves.games).tolist()) == ([9, 34], [9, 20])
    assert np.argwhere(info["action_mask"]).T.tolist() == [moves.games.tolist(), moves.actions.tolist()]


def test_attack_is_the_reward_and_is_counted():
    env = gymnasium.make(GUIDELINE, reward="attack")
    env.reset(seed=0, options={"board": T_SLOT, "queue": "T"})
    moves = env.legal_moves()
    seen, reward, _, _, info = env.step(moves.actions[moves.cleared.argmax()])
    assert (reward, info["attack"], seen["versus"].tolist()) == (4, 4, [1, 1, 0])


def test_garbage_waits_a_move_and_rises_at_its_rate():
    envs = gymnasium.make_vec(GUIDELINE, 1000, garbage=0.5)
    seen, _ = envs.reset(seed=0)
    sent = 0
    for _ in range(3):
        cells, waiting = seen["board"].sum(axis=(1, 2)), seen["versus"][:, 2]
        seen, _, lost, _, info = envs.step(np.zeros(1000, np.int64))
        is_plain = ~lost & (info["lines"] == 0)
        assert (seen["board"].sum(axis=(1, 2)) == cells + 4 + 9 * waiting)[is_plain].all()
        sent += info["waiting"].sum()
    assert sent / 3000 == pytest.approx(0.5, rel=0.2)


def test_a_state_keeps_its_garbage_and_a_new_seed_changes_what_is_to_come():
    def future(env):
        return [env.step(0)[4]["waiting"] for _ in range(4)]

    env = gymnasium.make(GUIDELINE, garbage=2.0)
    env.reset(seed=0)
    state, futures = env.get_state(), []
    for seed in [None, None, 1, 2, 3]:
        env.set_state(state)
        if seed:
            env.reseed(seed)
        futures.append(future(env))
    assert futures[0] == futures[1]
    assert len(set(map(tuple, futures))) > 2


@pytest.mark.parametrize("settings", [{"reward": "attack"}, {"garbage": 0.5}])
def test_attack_and_garbage_need_guideline_rules(settings):
    with pytest.raises(ValueError, match="guideline"):
        gymnasium.make("quadrop/Tetris-v0", **settings)


@pytest.mark.parametrize(
    "flags",
    [
        {"model": "dt20", "preset": "greedy"},
        {"model": "attack", "nodes": 500, "preview": 3},
        {"model": "score", "preset": "two-piece"},
    ],
)
@pytest.mark.parametrize(
    ("settings", "rules"),
    [({}, {}), ({"hold": False}, {"no_hold": True}), ({"tucks": False}, {"no_tucks": True})],
)
def test_a_bots_values_and_choices_are_those_of_analyze(flags, settings, rules):
    env, game = gymnasium.make(GUIDELINE, height=10, garbage=0.5, **settings), {"rules": "guideline", **rules}
    seen, _ = env.reset(seed=1, options={"board": T_SLOT, "queue": "OT"})
    bot = quadrop.Bot(**flags, **game)
    for _ in range(6):
        combo, back_to_back, waiting = seen["versus"]
        position = {"combo": combo, "back_to_back": back_to_back, "garbage": waiting or None}
        position["hold"] = "IOTSZJL"[seen["hold"]] if seen["hold"] < 7 else None
        ranked = quadrop.analyze(seen["board"], seen["queue"], height=10, **position, **flags, **game)
        moves, values = env.legal_moves(), bot.values(seen)
        expected = {
            cells.tobytes(): value for cells, value in zip(ranked["cells"], ranked["values"], strict=True)
        }
        assert values.tolist() == [expected[cells.tobytes()] for cells in moves.cells] + [-np.inf] * (
            192 - len(moves)
        )
        action = bot.choose(seen)
        assert values[action] == values.max() or flags["model"] != "dt20"
        seen, *_ = env.step(action)


@pytest.mark.parametrize("preview", [0, 1, 5])
@pytest.mark.parametrize(
    "settings", [{}, {"hold": False}, {"tucks": False}, {"actions": 12}, {"actions": 680}]
)
def test_a_bot_answers_with_the_actions_of_the_environment_that_it_is_shown(settings, preview):
    envs = gymnasium.make_vec(GUIDELINE, 8, height=5, preview=preview, **settings)
    seen, info = envs.reset(seed=0, options={"board": T_SLOT})
    weights, random = {"holes": -4, "bumpiness": -1}, np.random.default_rng(0)
    greedy, searching, ends = (
        quadrop.Bot(weights, preset="greedy"),
        quadrop.Bot("dt20", preset="two-piece"),
        0,
    )
    for _ in range(12):
        moves, mask, expected = (
            envs.legal_moves(),
            info["action_mask"],
            np.full(info["action_mask"].shape, -np.inf),
        )
        expected[moves.games, moves.actions] = quadrop.features(moves.after, list(weights)) @ [
            *weights.values()
        ]
        assert (greedy.values(seen) == expected).all()
        assert (expected[range(8), greedy.choose(seen)] == expected.max(axis=1)).all()
        actions = searching.choose(seen)
        assert np.where(mask.any(axis=1), mask[range(8), actions] * (actions >= 0), actions == -1).all()
        ends += (actions == -1).sum()
        seen, *_, info = envs.step((random.random(mask.shape) * mask).argmax(axis=1))
    assert ends


def test_an_evaluator_teaches_as_its_model_does_whether_or_not_the_hold_is_empty():
    seen, _ = gymnasium.make_vec(GUIDELINE, 2, preview=1).reset(seed=0, options={"hold": ["T", None]})
    holes = quadrop.Evaluator(lambda boards: -quadrop.features(boards, "holes,bumpiness").sum(axis=1))
    ours, theirs = (quadrop.Bot(one, preset="two-piece") for one in (holes, {"holes": -1, "bumpiness": -1}))
    assert ours.values(seen) == pytest.approx(theirs.values(seen))


@pytest.mark.parametrize(
    ("flags", "change", "cause"),
    [
        ({"rules": "classic"}, {}, "is for guideline rules, not classic"),
        ({}, {"hold": None}, "depend on the `hold`"),
        ({}, {"hold": 8}, "observation 0: the hold must be"),
        ({}, {"versus": [0, 0]}, r"`versus` must have the shape \(3,\)"),
        ({}, {"versus": [-1, 0, 0]}, "`combo` must be from 0"),
        ({}, {"queue": [6]}, "placements are not those of its board"),
        ({}, {"queue": [2], "placements": None}, "neither the queue nor a list shows it"),
    ],
)
def test_an_observation_that_cannot_tell_the_actions_is_refused(flags, change, cause):
    seen, _ = gymnasium.make(GUIDELINE).reset(seed=0, options={"queue": "TI"})
    with pytest.raises(ValueError, match=cause):
        quadrop.Bot("lee", **flags).choose(
            {key: part for key, part in (seen | change).items() if part is not None}
        )


def test_tetrio_rules_count_the_chain_and_outlast_a_saved_state():
    env = gymnasium.make("quadrop/Tetrio-v0", reward="attack", hold=False)
    env.reset(seed=0, options={"board": "\n".join(["#########."] * 9), "queue": "III"})
    sent = []
    for _ in range(2):
        env = pickle.loads(pickle.dumps(env))
        moves = env.legal_moves()
        seen, reward, *_ = env.step(moves.actions[moves.cleared.argmax()])
        sent.append(reward)
    # The second tetris gets 1 for the chain, and a quarter more for the combo.
    assert (sent, seen["versus"].tolist()) == ([4, 6], [2, 2, 0])
