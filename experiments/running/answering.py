"""What `cpbench solve`, `cpbench count` and `experiments.solve` share: their limits, and their checks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from experiments.isolation.backend import Backend
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.planning.backends import choose
from experiments.planning.plan import Settings
from experiments.planning.reading import Unbuilt, read, reading_limits
from experiments.records import Answer
from experiments.result import Result
from experiments.running.audit import untimed_limits
from experiments.running.batch import Batch, Event, Work
from experiments.running.bundles import Answers
from experiments.running.chunk import Found, Request
from experiments.running.recheck import FIRST_SOLUTIONS, is_native, rechecked
from experiments.tasks import Solve, task_for
from solvers.backends.auto import candidates
from solvers.formats.instance import Instance
from solvers.interface import taking
from solvers.loading.one_file import only_instance
from solvers.problem import Solution
from solvers.registry import AUTO
from solvers.search.cores import available_cores


def conditions_for(
    backend: Backend, timeout: object, memory: object, threads: object, seed: object
) -> tuple[Limits, dict[str, int]]:
    """The limits and the settings of a Request, from what a user wrote. Raises InputError."""
    given = Settings.checked(timeout=timeout, memory=memory, seed=seed, threads=threads)
    limits = Limits(None if timeout is None else given.timeout, given.memory)
    # More threads would change the search of a MiniZinc solver from what it is by hand.
    is_minizinc = backend.spec is not None and backend.spec.name == "minizinc"
    usual_threads = 1 if is_minizinc else available_cores()
    return limits, {"threads": usual_threads if threads is None else given.threads, "seed": given.seed}


def checked_answers(
    pool: Pool, request: Request, named: Backend, work: Work, note: Callable[[str], None]
) -> Iterator[Event | Answers]:
    """The events of a batch, once they have passed every check. `named` is the backend that the user asked for."""
    if (long_count := request.long_count) and named.written == AUTO:
        work = (
            (item, long_count.resuming(item.problem, chosen) if isinstance(item, Instance) else chosen)
            for item, chosen in work
        )
    events = Batch(pool, request).answers(work)
    return rechecked(events, named, partial(_first_solutions, pool, request, named), note)


def solve_file(
    path: str, flags: Mapping[str, Any], named: Backend, limits: Limits, settings: dict[str, int], notes: list[str]
) -> Result:
    """As `solve_instance`, for a file that is first read under the limits."""
    try:
        with taking(read("model", path, flags, Path(), reading_limits(limits, [named]), [named])) as reading:
            instance = only_instance(reading, path, notes)
    except Unbuilt as error:
        names: dict[str, Any] = {"problem": "model", "instance": error.label, "backend": named.label}
        return Result(Answer(**names, status=error.status, message=str(error)))
    return solve_instance(instance, named, limits, settings, notes)


def solve_instance(
    instance: Instance, named: Backend, limits: Limits, settings: dict[str, int], notes: list[str]
) -> Result:
    """One solution, or the best. What the user should be told is added to `notes`. Raises InputError."""
    task = task_for(instance.problem, None, Solve())
    work = [(instance, choose(named, instance, task, sharded=False))]
    solution = None
    with Pool("everything", warm_outsiders=False, timeout=limits.seconds) as pool:
        for item in checked_answers(pool, Request(task, limits, settings), named, work, notes.append):
            match item:
                case (_, Found() as found):
                    solution = found.solution
                case (_, Answer() as ending):
                    answer = ending
    if answer.count == 0 and (clash := instance.problem.clash()):
        notes.append(clash)
    return Result(answer, instance.problem, solution)


def _first_solutions(
    pool: Pool, request: Request, named: Backend, instance: Instance, counted: Answer
) -> list[Solution]:
    """Some of those that were counted, from the same backend if it can list them."""
    task = Solve(FIRST_SOLUTIONS)
    limits = untimed_limits(replace(request.limits, seconds=counted.seconds))
    counter = named if named.stands_for else Backend.of(counted.backend)
    backends = [counter]
    if not is_native(counter, instance.problem):  # no other can stand in for a compilation of its own
        backends += map(Backend.of, candidates(instance.problem, task.ability))
    able = [backend for backend in backends if not backend.refusal(instance.problem, task.ability)]
    if not able:
        return []
    events = Batch(pool, Request(task, limits, request.settings)).answers([(instance, able)])
    return [item[1].solution for item in events if not isinstance(item, Answers) and isinstance(item[1], Found)]
