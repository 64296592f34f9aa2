"""Seats players of any kind in a job."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from quadrop._bot import Bot
from quadrop._calls import word
from quadrop._functions import Evaluator, Policy, takes
from quadrop._model import Model, ModelLike

Player: TypeAlias = Bot | Evaluator | Policy
Side: TypeAlias = Player | ModelLike

# The keywords that make an Evaluator's search, beside `preview`.
_SEARCH = ("preset", "chance", "beam", "search", "simulations")
# What a Bot may have been told, and its job must not contradict.
_GAME = ("rules", "randomizer", "no_hold", "no_tucks")


def with_player(
    player: Player | None, flags: Mapping[str, Any], client: object
) -> tuple[Any, dict[str, Any]]:
    """The native form of a job's one player, and the keywords that go with it."""
    keywords = {**flags, "client": client}
    if player is None:
        return None, keywords
    bot = _bot(player, keywords)
    if client is not None and not isinstance(bot.model, Model):
        raise ValueError(
            "only a model can be sent to a cluster, so `client` cannot go with a function or a program"
        )
    if keywords.pop("preview", None) is not None and bot is player:
        raise ValueError("a Bot has its own search, so give `preview` to the Bot")
    keywords = _unspent(keywords, [player]) | _of_bots([bot], keywords)
    # Python runs one call at a time anyway, and this way a function sees each game from start to end.
    if callable(bot.model) and keywords["threads"] is None:
        keywords["threads"] = 1
    return (bot._native, bot._own), keywords


def with_sides(sides: Sequence[Side], flags: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """The native form of each side of a comparison or a match, and the keywords that go with them."""
    keywords, seated = dict(flags), list[str | Model | Bot]()
    if keywords.get("preview") is None and str(keywords.get("preset")).lower() in ("greedy", "java"):
        flags = {**flags, "preview": 0}
    for side in sides:
        if isinstance(side, str | bytes | os.PathLike):
            seated.append(word(side))
        elif isinstance(side, Model | Mapping):
            objective = flags.get("objective") if isinstance(side, Mapping) else None
            seated.append(_told_apart(Model(side, objective=objective), seated))
        else:
            seated.append(_bot(side, flags))
    bots = [side for side in seated if isinstance(side, Bot)]
    if all(isinstance(side, Bot) for side in sides) and keywords.get("preview") is not None:
        raise ValueError("a Bot has its own search, so give `preview` to the Bot")
    if not any(map(_takes_a_search, seated)):
        keywords = _unspent(keywords, sides, ("preset",) if any(map(callable, sides)) else ())
    has_program = any(
        "bot" in side._settings if isinstance(side, Bot) else "bot=" in str(side) for side in seated
    )
    # A program would make the rules guideline for all, and such a function can only drop.
    usual = (
        "classic"
        if has_program and any(callable(bot.model) and takes(bot.model, 2) for bot in bots)
        else None
    )
    natives = [
        (side._native, side._own) if isinstance(side, Bot) else getattr(side, "_native", side)
        for side in seated
    ]
    return natives, keywords | _of_bots(bots, keywords, usual)


def _bot(player: object, flags: Mapping[str, Any]) -> Bot:
    """A function and an Evaluator take those of the job's keywords that suit them."""
    if isinstance(player, Bot):
        return player
    if not (isinstance(player, Evaluator) or callable(player)):
        raise TypeError(
            f"a player is an Evaluator, a Bot or a function, not {player!r}; a model plays as Bot(...)"
        )
    names = ("rules", "preview", *_SEARCH * isinstance(player, Evaluator))
    return Bot(player, **{name: flags[name] for name in names if name in flags})


def _unspent(keywords: dict[str, Any], players: Sequence[Side], spent: Sequence[str] = ()) -> dict[str, Any]:
    """The library refuses a keyword that suits none of its own players, so those that ours obeyed must go."""
    spent = _SEARCH if any(isinstance(player, Evaluator) for player in players) else spent
    # The Java program's preset names a game too.
    is_java = str(keywords.get("preset")).lower() == "java"
    return {
        name: own for name, own in keywords.items() if name not in spent or (is_java and name == "preset")
    }


def _told_apart(model: Model, others: Sequence[object]) -> Model:
    is_taken = any(model.name == getattr(other, "name", other) for other in others)
    return _told_apart(Model(model, name=f"{model.name}'"), others) if is_taken else model


def _takes_a_search(side: str | Model | Bot) -> bool:
    if isinstance(side, Bot) or "bot=" in str(side):
        return False
    try:
        return Model(side.split(",")[0] if isinstance(side, str) else side).objective != "attack"
    except (ValueError, OSError):
        # The library reads it again, and says what is wrong.
        return True


def _of_bots(
    bots: Sequence[Bot], keywords: Mapping[str, Any], usual_rules: str | None = None
) -> dict[str, Any]:
    """The game, the threads and the models of a job that these bots play in."""
    found = {name: keywords.get(name) for name in (*_GAME, "threads")}
    for bot in bots:
        for name in found.keys() & bot._settings.keys():
            own = bot._settings[name]
            if found[name] is None:
                found[name] = own
            elif name in _GAME and str(found[name]).lower() != str(own).lower():
                raise ValueError(f"a Bot was made with {name}={own!r}, and this job has {found[name]!r}")
    implied = next((bot._native.rules for bot in bots if bot._native.rules != "classic"), None)
    return found | {"rules": found["rules"] or usual_rules or implied, "models": [bot.model for bot in bots]}
