"""Seats a `Bot` or a function in a job."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from quadrop._bot import Bot
from quadrop._calls import Loans, word
from quadrop._checks import whole
from quadrop._functions import Policy, checked_policy, name_of
from quadrop._model import Model, ModelLike

Player: TypeAlias = Bot | Policy
Side: TypeAlias = Player | ModelLike

_TEXT = (str, bytes, os.PathLike)
# The keywords that tell a function how far to see, and the rest of those that make a model's search.
_SIGHT = ("preset", "preview")
_SEARCH = ("chance", "beam", "search", "simulations", "backend")


def with_player(player: Player | None, **keywords: Any) -> tuple[Any, dict[str, Any]]:
    """The native form of a job's one player, and the keywords that go with it."""
    if player is None:
        return None, keywords
    if keywords["client"] is not None and not (isinstance(player, Bot) and isinstance(player.model, Model)):
        raise ValueError("only a model can be sent to a cluster, so `client` cannot go with a function")
    if isinstance(player, Bot):
        if keywords["preview"] is not None:
            raise ValueError("a Bot has its own search, so give `preview` to the Bot")
    elif keywords["threads"] is None:
        # Python runs one call at a time anyway, and this way a function sees each game from start to end.
        keywords["threads"] = 1
    loans = Loans()
    own = _seat(player, keywords.pop("preview"), loans)
    return own, {**keywords, **_settings_of_bots([player], keywords), "loans": loans}


def with_sides(sides: list[Side], keywords: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """The native form of each side of a comparison, and the keywords that go with them."""
    texts = [word(side) for side in sides if isinstance(side, _TEXT)]
    # A model must not take the name of another side's file, whatever settings follow that.
    loans = Loans(*texts, *(text.split(",")[0] for text in texts))
    has_no_preview = keywords["preview"] is None and str(keywords["preset"]).lower() in ("greedy", "java")
    preview = 0 if has_no_preview else keywords["preview"]
    seated = [
        word(loans.name(side)) if isinstance(side, (*_TEXT, Model, Mapping)) else _seat(side, preview, loans)
        for side in sides
    ]
    if not any(isinstance(side, str) for side in seated):
        for name in _SEARCH if any(map(callable, sides)) else _SIGHT + _SEARCH:
            if keywords[name] is not None:
                raise ValueError(f"`{name}` is for the sides that are models, and there are none")
    shared = _settings_of_bots(sides, keywords)
    # A bot would make the rules guideline for all, and a function can only drop.
    if shared["rules"] is None and any(map(callable, sides)) and any("bot=" in text for text in texts):
        shared["rules"] = "classic"
    return seated, {**keywords, **shared, "loans": loans}


def _seat(player: object, preview: int | None, loans: Loans) -> Any:
    """The native form of a player. A function sees one piece ahead unless it is told otherwise."""
    if isinstance(player, Bot):
        if isinstance(player.model, Model):
            loans.name(player.model)
        return player._native, player._evaluator()
    if not callable(player):
        advice = "a model or an Evaluator plays as Bot(...)"
        raise TypeError(f"a player is a Bot or a function of a board and a queue, not {player!r}; {advice}")
    return name_of(player), checked_policy(player), 1 if preview is None else whole("preview", preview)


def _settings_of_bots(players: Iterable[object], keywords: dict[str, Any]) -> dict[str, Any]:
    """What the bots were told of the game, which the job must not contradict, and of the threads."""
    found = {name: keywords[name] for name in ("rules", "randomizer", "threads")}
    for bot in (player for player in players if isinstance(player, Bot)):
        for name in found.keys() & bot._settings.keys():
            own = bot._settings[name]
            if found[name] is None:
                found[name] = own
            elif name != "threads" and found[name].lower() != own.lower():
                raise ValueError(f"a Bot was made with {name}={own!r}, and this job has {found[name]!r}")
    return found
