"""Seats a `Bot` or a function in a job."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from quadrop._bot import Bot
from quadrop._calls import Loans
from quadrop._checks import whole
from quadrop._functions import Policy, checked_policy, name_of
from quadrop._model import Model

Player: TypeAlias = Bot | Policy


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
    own = seat(player, keywords.pop("preview"), loans)
    return own, {**keywords, **settings_of_bots([player], keywords), "loans": loans}


def seat(player: object, preview: int | None, loans: Loans) -> Any:
    """The native form of a player. A function sees one piece ahead unless it is told otherwise."""
    if isinstance(player, Bot):
        if isinstance(player.model, Model):
            loans.name(player.model)
        return player._native, player._evaluator()
    if not callable(player):
        advice = "a model or an Evaluator plays as Bot(...)"
        raise TypeError(f"a player is a Bot or a function of a board and a queue, not {player!r}; {advice}")
    return name_of(player), checked_policy(player), 1 if preview is None else whole("preview", preview)


def settings_of_bots(players: Iterable[object], keywords: dict[str, Any]) -> dict[str, Any]:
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
