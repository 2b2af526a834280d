"""Giving solutions of a MiniZinc model back to MiniZinc, off the clock.

Every backend solves what the compiler made of the model. If that is wrong, they agree on a wrong answer, and our own
solution checker agrees too, since it reads the same FlatZinc.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from subprocess import TimeoutExpired
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeAlias

from experiments.records import Answer, Recheck
from experiments.running.batch import Event
from experiments.running.bundles import Answers
from experiments.running.chunk import Found
from solvers.errors import InputError
from solvers.formats.instance import Instance, is_minizinc
from solvers.problem import Solution

if TYPE_CHECKING:
    from solvers.formats.minizinc.reader import MiniZincModel

FIRST_SOLUTIONS = 100  # a command takes its sample from these
_MOST_SAMPLED = 12  # each costs a run of the compiler
_SAMPLING_SECONDS = 5.0  # after this long, the rest of a sample is left out
_LONGEST_CHECK = 120.0  # seconds

Scored: TypeAlias = tuple[Solution, int | None]  # a solution, with its objective if it was found by optimising


class Rejected(Answer):
    """An error that is the compiler's, and not the backend's."""


def sample_of(solutions: Iterable[Solution]) -> list[Scored]:
    """Some of the solutions, spread over them all, and the same ones each time."""
    every = sorted(map(tuple, solutions))
    chosen = random.Random(0).sample(every, min(len(every), _MOST_SAMPLED))
    return [(solution, None) for solution in chosen]


def recheck(model: "MiniZincModel", label: str, sample: Sequence[Scored]) -> Recheck:
    """Check the sample in its order, until a solution is rejected or the time is used. The first is always tried."""
    record = Recheck(problem=model.name, instance=label, compiler=model.compiler, objective=sample[0][1])
    until = monotonic() + _SAMPLING_SECONDS
    for solution, objective in sample:
        try:
            is_accepted = model.is_accepted(solution, objective, _LONGEST_CHECK)
        except InputError as error:
            return replace(record, message=str(error))
        except TimeoutExpired:
            return replace(record, message=f"no answer within {_LONGEST_CHECK:g} s")
        if not is_accepted:
            return replace(record, rejected=model.draw(solution), objective=objective)
        record.accepted += 1
        if monotonic() > until:
            break
    return record


def rechecked(
    events: Iterable[Event | Answers],
    first_solutions: Callable[[Instance, Answer], list[Solution]],
    note: Callable[[str], None],
) -> Iterator[Event | Answers]:
    """The events of `solve` or `count`, with an error in place of an answer that MiniZinc rejects.

    Solutions are held back until the search has ended, so that checking them takes nothing from it. Only a long
    listing is shown before its check. `first_solutions` lists some for a count, which has shown none.
    """
    found: list[Found] = []
    for item in events:
        if isinstance(item, Answers) or not is_minizinc(model := item[0].problem):
            yield item
            continue
        instance, event = item
        if isinstance(event, Found) and len(found) < FIRST_SOLUTIONS:
            found.append(event)
            if len(found) == FIRST_SOLUTIONS:
                yield from ((instance, held) for held in found)
        elif isinstance(event, Answer):
            solutions = [held.solution for held in found]
            if event.finished and event.found and not solutions:
                solutions = first_solutions(instance, event)
            answer = _judged(model, event, solutions, note)
            if len(found) < FIRST_SOLUTIONS and answer is event:
                yield from ((instance, held) for held in found)
            found = []
            yield instance, answer
        else:
            yield item


def _judged(model: "MiniZincModel", answer: Answer, solutions: list[Solution], note: Callable[[str], None]) -> Answer:
    """The same answer, or an error if MiniZinc rejects one of its solutions."""
    name = f"{answer.problem} {answer.instance}"
    if not solutions:
        if answer.finished and answer.found:
            note(f"{name}: MiniZinc did not check the count: no solution could be listed")
        return answer
    sample = [(solution, answer.objective) for solution, _ in sample_of(solutions)]
    record = recheck(model, answer.instance, sample)
    if record.message:
        note(f"{name}: MiniZinc could not check a solution: {record.message}")
    if record.rejected is None:
        return answer
    message = f"{record.accusation}\n{record.rejected}"
    withdrawn: dict[str, Any] = dict.fromkeys(("count", "found", "objective", "bound", "improvements"))
    return Rejected(**vars(replace(answer, status="error", message=message, **withdrawn)))
