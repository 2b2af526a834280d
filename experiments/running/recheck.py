"""Giving solutions of a MiniZinc model back to MiniZinc, off the clock.

Every backend solves what the compiler made of the model. If that is wrong, they agree on a wrong answer, and our own
solution checker agrees too, since it reads the same FlatZinc. A native backend, which runs the user's own file, is the
exception: it shows no hidden variables for our checker, and a solution of its own that is rejected is its own fault.
"""

import random
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from subprocess import TimeoutExpired
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeAlias

from experiments.isolation.backend import Backend
from experiments.records import Answer, Recheck
from experiments.running.batch import Event
from experiments.running.bundles import Answers
from experiments.running.chunk import Found
from solvers.errors import InputError
from solvers.formats.instance import Instance, is_minizinc
from solvers.problem import Problem, Solution
from solvers.unread import Printed, UnreadProblem

if TYPE_CHECKING:
    from solvers.formats.minizinc.reader import MiniZincModel
    from solvers.formats.minizinc.unread import UnreadMiniZinc

FIRST_SOLUTIONS = 100  # a command takes its sample from these
_MOST_SAMPLED = 12  # each costs a run of the compiler
_SAMPLING_SECONDS = 5.0  # after this long, the rest of a sample is left out
_LONGEST_CHECK = 120.0  # seconds

Scored: TypeAlias = tuple[Solution, int | None]  # a solution, with its objective if it was found by optimising


class Rejected(Answer):
    """An error whose message says whose fault it is: the compiler's, or a native backend's."""


def is_native(backend: Backend, problem: Problem) -> bool:
    """Whether the backend runs the user's own file, and prints solutions that our checker cannot check in full."""
    if isinstance(problem, UnreadProblem):
        return True
    if is_minizinc(problem):
        return backend.protocol == "minizinc"
    return backend.protocol == "fzn" and bool(getattr(problem, "unchecked", None))


def sample_of(solutions: Iterable[Solution], first: Collection[Solution] = ()) -> list[Scored]:
    """Some of the solutions, spread over them all, and the same ones each time. Any among `first` come first."""
    every = sorted(map(tuple, solutions))
    chosen = random.Random(0).sample(every, min(len(every), _MOST_SAMPLED))
    in_order = list(dict.fromkeys([*sorted(first), *chosen]))
    return [(solution, None) for solution in in_order[:_MOST_SAMPLED]]


def recheck(
    model: "MiniZincModel | UnreadMiniZinc",
    label: str,
    sample: Sequence[Scored],
    native: str | None = None,
    seconds: float = _SAMPLING_SECONDS,
) -> Recheck:
    """Check the sample in its order, until a solution is rejected or the time is used. The first is always tried.

    `native` is the backend that gave the sample, if that compiled the model for itself.
    """
    record = Recheck(problem=model.name, instance=label, compiler=model.compiler, backend=native)
    if sample:
        record.objective = sample[0][1]
    until = monotonic() + seconds
    for solution, objective in sample:
        try:
            acceptance = model.is_accepted(solution, objective, _LONGEST_CHECK)
        except InputError as error:
            return replace(record, message=str(error))
        except TimeoutExpired:
            return replace(record, message=f"no answer within {_LONGEST_CHECK:g} s")
        if not acceptance:
            return replace(
                record, rejected=model.draw(solution), where=acceptance.where, lost=None, objective=objective
            )
        if native and not isinstance(model, UnreadProblem) and model.forbids(Printed.of(solution, objective)):
            record.lost = model.draw(solution)
        record.accepted += 1
        if monotonic() > until:
            break
    return record


def rechecked(
    events: Iterable[Event | Answers],
    backend: Backend,
    first_solutions: Callable[[Instance, Answer], list[Solution]],
    note: Callable[[str], None],
) -> Iterator[Event | Answers]:
    """The events of `solve` or `count`, with an error in place of an answer that MiniZinc rejects.

    Solutions are held back until the search has ended, so that checking them takes nothing from it. Only a long
    listing is shown before its check. `first_solutions` lists some for a count, which has shown none.
    """
    found: list[Found] = []
    for item in events:
        if isinstance(item, Answers):
            yield item
            continue
        instance, event = item
        model = instance.problem
        is_own = isinstance(event, Answer) and is_native(backend, model)
        if is_own and isinstance(event, Answer) and (event.finished or event.found):
            _note_unchecked(model, event, note)
        if not is_minizinc(model):
            yield item
        elif isinstance(event, Found) and len(found) < FIRST_SOLUTIONS:
            found.append(event)
            if len(found) == FIRST_SOLUTIONS:
                yield from ((instance, held) for held in found)
        elif isinstance(event, Answer):
            solutions = [held.solution for held in found]
            if event.finished and event.found and not solutions:
                solutions = first_solutions(instance, event)
            answer = _judged(model, event, solutions, is_own, note)
            if len(found) < FIRST_SOLUTIONS and answer is event:
                yield from ((instance, held) for held in found)
            found = []
            yield instance, answer
        else:
            yield item


def _note_unchecked(problem: Problem, answer: Answer, note: Callable[[str], None]) -> None:
    name = f"{answer.problem} {answer.instance}"
    if isinstance(problem, UnreadProblem):
        note(f"{name}: {problem.unchecked}")
    elif answer.found and (cause := getattr(problem, "unchecked", None)):
        note(f"{name}: its solutions were not checked in full: {cause}")


def _judged(
    model: "MiniZincModel | UnreadMiniZinc",
    answer: Answer,
    solutions: list[Solution],
    is_own: bool,
    note: Callable[[str], None],
) -> Answer:
    """The same answer, or an error if MiniZinc rejects one of its solutions."""
    name = f"{answer.problem} {answer.instance}"
    if not solutions:
        if answer.finished and answer.found:
            note(f"{name}: MiniZinc did not check the count: no solution could be listed")
        return answer
    sample = [(solution, answer.objective) for solution, _ in sample_of(solutions)]
    record = recheck(model, answer.instance, sample, answer.backend if is_own else None)
    if record.lost is not None:
        note(f"{name}: {record.accusation}; other backends may give another answer")
    if record.message:
        note(f"{name}: MiniZinc could not check a solution: {record.message}")
    if record.rejected is None:
        return answer
    message = f"{record.accusation}\n{record.rejected}"
    withdrawn: dict[str, Any] = dict.fromkeys(("count", "found", "objective", "bound", "improvements"))
    return Rejected(**vars(replace(answer, status="error", message=message, **withdrawn)))
