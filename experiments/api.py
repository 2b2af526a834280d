"""The harness, from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from solvers import Model, Problem, Solver

if TYPE_CHECKING:
    from pandas import DataFrame


def compare(
    problems: Problem | Mapping[str, Model] | Iterable[Problem | Mapping[str, Model]],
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
            in several formulations.
        backends: Specs such as "cpsat" or "sat:amo=pairwise", or Solver objects. By default, every registered
            backend that can do the task.
        task: "count", "solve" or "optimize". By default a problem is optimised if it has an objective, and
            otherwise counted.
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
    from experiments.report.sentences import accusations, name_of
    from experiments.running.runner import Runner
    from experiments.storage.store import open_store
    from experiments.table import data_frame
    from experiments.tasks import task_named
    from solvers.validation import listed

    settings = Settings.checked(repeats=repeats, timeout=timeout, memory=memory, seed=seed, threads=threads, jobs=jobs)
    given = [problems] if isinstance(problems, Problem | Mapping) else listed(problems, "the problems")
    groups = groups_of(given, None if task is None else task_named(task), axis)
    named = None if backends is None else named_backends([backends] if isinstance(backends, str | Solver) else backends)
    for group in groups:
        group.check_tasks(note=lambda _: None)
        group.backends = named or default_backends(group.problems, group.task)

    folder = None if out is None else Path(out)
    with open_store(folder) as store, Pool(timeout=settings.timeout) as pool:
        plan = Plan("Comparison", groups, settings, "experiments.compare(...), from Python")
        cases = list(Runner(plan, store, pool).run())
        if folder:
            from experiments.report import write_report

            write_report(store.results, folder)
    rows = rows_of(store.results, cases)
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
