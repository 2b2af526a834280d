"""Make a model smaller for as long as something stays true of it. The search is delta debugging (Zeller)."""

from collections.abc import Callable, Iterator

from experiments.fuzzing.shrink.draft import Draft
from experiments.fuzzing.shrink.reductions import REDUCTIONS, Reduction
from solvers.errors import InputError
from solvers.modelling.model import Model


def ever_smaller(model: Model, still_fails: Callable[[Model], bool]) -> Iterator[Model]:
    """Models that fail, each smaller than the last. No one reduction makes the last one smaller."""
    shrinker = _Shrinker(Draft.of(model), still_fails)
    before = None
    while shrinker.draft is not before:
        before = shrinker.draft
        for reduction in REDUCTIONS:
            yield from shrinker.reduce(reduction)


class _Shrinker:
    def __init__(self, draft: Draft, still_fails: Callable[[Model], bool]) -> None:
        self.draft = draft
        self._still_fails = still_fails
        self._tried: set[str] = set()

    def reduce(self, reduction: Reduction) -> Iterator[Model]:
        """Take items away in chunks: all of them, then halves, and so on down to one at a time."""
        items = reduction.items(self.draft)
        chunk = len(items) if reduction.in_bulk else 1
        while chunk:
            start = 0
            while start < len(items):
                if smaller := self._attempt(reduction.apply(self.draft, items[start : start + chunk])):
                    yield smaller
                    items = reduction.items(self.draft)
                else:
                    start += chunk
            chunk = min(chunk // 2, len(items))

    def _attempt(self, draft: Draft) -> Model | None:
        try:
            model = draft.model()
        except InputError:  # such as an overflow, once a part that cancelled another is gone
            return None
        identity = repr(model.identity())
        if identity in self._tried:
            return None
        self._tried.add(identity)
        if not self._still_fails(model):
            return None
        self.draft = draft
        return model
