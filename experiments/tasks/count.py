"""The task `count`: how many solutions there are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log10
from reprlib import repr as brief
from time import perf_counter
from typing import Any

from experiments.records import Answer, Run
from experiments.tasks.solve import Solve
from experiments.tasks.tally import Tally
from experiments.tasks.task import Claim, Settled, Task
from experiments.units import plural
from solvers.errors import BadAnswer, Unsupported
from solvers.interface import Search
from solvers.problem import Solution
from solvers.search.general import MOST_DIGITS


@dataclass(frozen=True)
class Count(Tally):
    """Backends must agree on the number, and list the same solutions."""

    name = "count"
    shows_solutions = False
    grows_with_size = True
    compares_sets = True
    compared = "counts"

    def search(self, search: Search, on_solution: Callable[[Solution], None]) -> tuple[int, float]:
        began = perf_counter()
        count = search.count() if self.limit is None else search.count(self.limit)
        seconds = perf_counter() - began
        return _whole_number(count), seconds

    def in_words(self, answer: Answer) -> str:
        found = plural(answer.found or 0, "solution")
        return found if answer.status == "complete" else f"at least {found}"

    @property
    def listing(self) -> Task:
        return Solve(limit=None)

    def to_audit(self, finished: Sequence[Run], audited: Sequence[str]) -> list[Run]:
        return [run for run in finished if run.backend not in audited]

    def answer_from(self, solutions: int) -> int:
        return solutions

    def settle(self, answer: Claim) -> Settled:
        return Settled(solvable=answer > 0, count=int(answer))

    def phrase(self, answer: Claim) -> str:
        return f"{answer:,}"


def _whole_number(count: Any) -> int:
    if isinstance(count, bool) or not hasattr(count, "__index__") or count < 0:
        raise BadAnswer(f"its count is {brief(count)}, not a whole number")
    _require_printable(int(count))
    return int(count)


def _require_printable(count: int) -> None:
    """Here, before it is sent or stored. Turning so long a number into text takes many seconds, and then fails."""
    if count and (digits := int(log10(count)) + 1) > MOST_DIGITS:
        raise Unsupported(f"has a count of {digits:,} digits, and the limit is {MOST_DIGITS:,}; use --limit")
