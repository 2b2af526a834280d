"""What a run lost in translation: whatever was replaced, dropped or decomposed on the way to the solver.

A loss is a flag among a search's statistics, so that it passes through every search that wraps another.
A stored run has its losses apart, as sentences.
"""

from typing import Any

HINT_FOLLOWED = "hint_followed"
HINT_IGNORED = "the search hint was not followed"
HIDDEN_DROPPED = "the hint on variables that are not outputs was dropped"

_LOST = "lost: "
_LOST_FROM_HINT = "lost from the hint: "
_DECOMPOSED = "decomposed_"


def record_loss(statistics: dict[str, Any], sentence: str) -> None:
    """Record a change to the model, such as "MiniZinc decomposed diffn"."""
    statistics[_LOST + sentence] = True


def record_hint_loss(statistics: dict[str, Any], sentence: str) -> None:
    """Record a part of the hint that was not followed, such as "restart_luby was dropped"."""
    statistics[_LOST_FROM_HINT + sentence] = True
    statistics[HINT_FOLLOWED] = False


def record_restarts_dropped(statistics: dict[str, Any], annotation: str) -> None:
    record_hint_loss(statistics, f"{annotation} was dropped, since it would repeat solutions in a count or a listing")


def has_hint_loss(statistics: dict[str, Any]) -> bool:
    return any(name.startswith(_LOST_FROM_HINT) for name in statistics)


def losses_in(statistics: dict[str, Any]) -> list[str]:
    """A sentence for each loss."""
    losses = []
    for name in statistics:
        if name.startswith((_LOST, _LOST_FROM_HINT)):
            losses.append(name.partition(": ")[2])
        elif name.startswith(_DECOMPOSED):
            losses.append(f"{name.removeprefix(_DECOMPOSED)} was decomposed")
    if statistics.get(HINT_FOLLOWED) is False and not has_hint_loss(statistics):
        losses.append(HINT_IGNORED)
    return list(dict.fromkeys(losses))


def without_losses(statistics: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in statistics.items() if not name.startswith((_LOST, _LOST_FROM_HINT))}
