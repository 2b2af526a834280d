"""The harness, from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from solvers import InputError, Model, Problem, Solver

if TYPE_CHECKING:
    from pandas import DataFrame

    from experiments.result import Result

_Given: TypeAlias = Problem | Mapping[str, Model] | str | os.PathLike[str]


def solve(
    problem: Problem | str | os.PathLike[str],
    backend: str | Solver = "auto",
    *,
    data: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    threads: int | None = None,
    seed: int | None = None,
) -> "Result":
    """Find a solution, or the best if there is an objective, as `cpbench solve` does: in a child process, checked.

    A limit or a crash raises nothing. It is shown in the result's `status`, and the best solution so far is kept.
    A backend's failure, and what the command notes, are also given as warnings.

    Args:
        problem: A problem, or the path of a file that `cpbench solve model` takes.
        backend: A spec such as "cpsat", or a Solver object.
        data: The data file for such a path.
        timeout: The seconds that the search may take, and also the reading of a file. By default, any.
        memory: The resident memory that it may use, in bytes or as text such as "2GB". By default, any.
        threads: The threads for a backend that can use them. The default is one for each core, and 1 for MiniZinc.
        seed: The seed for a backend that takes one. The default is 0.

    Raises:
        InputError: If an argument is invalid, the file cannot be read, or a built-in backend cannot do the job.
    """
    import warnings

    from experiments.isolation.backend import Backend
    from experiments.running.answering import conditions_for, solve_file, solve_instance
    from solvers.formats.instance import Instance
    from solvers.loading.one_file import as_text

    if not isinstance(backend, str | Solver):
        raise InputError("solve takes one backend, as a spec or a Solver; compare takes several")
    named = Backend.of(backend)
    limits, settings = conditions_for(named, timeout, memory, threads, seed)
    notes: list[str] = []
    if isinstance(problem, str | os.PathLike):
        flags = {} if data is None else {"data": [as_text(data)]}
        result = solve_file(as_text(problem), flags, named, limits, settings, notes)
    elif not isinstance(problem, Problem):
        raise InputError("solve needs one problem, such as Queens(8) or a Model, or the path of a file")
    elif data is not None:
        raise InputError("data goes with the path of a file, and not with a problem that is already made")
    else:
        result = solve_instance(Instance(problem.label, problem), named, limits, settings, notes)
    if result.status in ("error", "unsupported"):
        notes.append(f"{result.backend} failed: {result.message}")
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return result


def compare(
    problems: _Given | Iterable[_Given],
    backends: str | Solver | Iterable[str | Solver] | None = None,
    *,
    task: str | None = None,
    repeats: int | None = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    jobs: int | None = None,
    axis: str | None = None,
    out: str | os.PathLike[str] | None = None,
) -> "DataFrame":
    """Cross-check and time backends, as `cpbench compare` does. The result has one row for each run.

    A disagreement or a crash raises nothing. It is shown in the columns `verdict` and `status`, and in a warning.

    Args:
        problems: One problem or several, whose rows come in this order. A dict from names to models is one problem
            in several formulations. A path is a file or a folder that `cpbench compare model` takes.
        backends: Specs such as "cpsat" or "sat:amo=pairwise", or Solver objects. By default, every registered
            backend that can do the task.
        task: "count", "solve", "optimize" or "best". By default a problem is optimised if it has an objective, and
            otherwise counted. With "best" it is otherwise solved.
        repeats: How many times each backend is timed on each problem. The default is 3.
        timeout: The seconds that one run may take. The default is 5.
        memory: The resident memory that one run may use, in bytes or as text such as "2GB". By default, any.
        seed: The seed for the order of the runs, and for backends that take one. The default is 0.
        threads: The threads for each backend that can use them. The default is 1.
        jobs: How many runs go on side by side. The default is 1, which gives the fairest times.
        axis: The parameter of named models that the report's plots run along.
        out: A folder for the runs and the report. Runs that it already holds are not made again.

    Raises:
        InputError: If an argument is invalid, or no backend can do the task. Also if `out` cannot be written, is
            in use, or was measured under other conditions.
    """
    import warnings

    from experiments.analysis.summary import rows_of
    from experiments.isolation.pool import Pool
    from experiments.planning.backends import default_backends, named_backends
    from experiments.planning.objects import groups_of
    from experiments.planning.plan import Plan, Settings
    from experiments.report.sentences import accusations, name_of, unbuilt_in_words
    from experiments.running.runner import Runner
    from experiments.storage.store import open_store
    from experiments.table import data_frame
    from experiments.tasks import task_asked
    from solvers.validation import listed

    settings = Settings.checked(repeats=repeats, timeout=timeout, memory=memory, seed=seed, threads=threads, jobs=jobs)
    is_single = isinstance(problems, Problem | Mapping | str | os.PathLike)
    given = [problems] if is_single else listed(problems, "the problems")
    notes: list[str] = []
    groups = groups_of(given, None if task is None else task_asked(task), axis, notes.append)
    named = None if backends is None else named_backends([backends] if isinstance(backends, str | Solver) else backends)
    for group in groups:
        group.check_tasks(note=lambda _: None)
        group.backends = named or []
        group.try_first(settings.build_limits, notes.append, is_whole_plan=len(groups) == 1)
        group.backends = named or default_backends(group.problems, group.task)

    folder = None if out is None else Path(out)
    with open_store(folder) as store, Pool(timeout=settings.timeout) as pool:
        plan = Plan("Comparison", groups, settings, "experiments.compare(...), from Python", note=notes.append)
        cases = list(Runner(plan, store, pool).run())
        if folder:
            from experiments.report import write_report

            write_report(store.results, folder)
    rows = rows_of(store.results, cases)
    for note in [*notes, *unbuilt_in_words(rows)]:
        warnings.warn(note, stacklevel=2)
    if sentences := accusations(rows):
        warnings.warn(" ".join(sentences), stacklevel=2)
    for row in rows:
        for finding in row.verdict.findings:
            warnings.warn(f"{name_of(row.case)}: {finding.text}", stacklevel=2)
    return data_frame(rows)


def load(directory: str | os.PathLike[str]) -> "DataFrame":
    """The runs stored in a results folder, in the columns of `compare`. Nothing is solved.

    Args:
        directory: The folder that was given as `out` to `compare`, or as --out to a command.

    Raises:
        InputError: If it is not a results folder, cannot be read, is damaged, or needs a newer cpbench.
    """
    from experiments.analysis.summary import rows_of
    from experiments.storage.store import read_results
    from experiments.table import data_frame

    return data_frame(rows_of(read_results(Path(directory))))
