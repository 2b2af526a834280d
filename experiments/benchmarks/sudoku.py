"""The Sudoku sections: the rate of solving against a peer's, and a whole command against its solving."""

import shlex
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from math import ceil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from experiments.benchmarks.side_by_side import Contender, program, race, report, timed
from experiments.isolation.worker import cpu_seconds
from experiments.planning.reading import instances_in
from experiments.planning.suite import SHIPPED
from experiments.units import format_seconds, plural, three_figures
from solvers import Solver, Sudoku, get_solver, loading
from solvers.backends.compiled.sudoku_bulk import answer_leading
from solvers.formats.bundle import BOX, CELLS
from solvers.formats.files import is_file
from solvers.search.cores import available_cores

_CPBENCH = str(Path(sys.executable).with_name("cpbench"))
_LEAST_SECONDS = 0.4  # of solving, so that a peer's start-up is lost in it
_IN_A_FILE = 1_000_000
_AT_ONCE = 5000
_MOST_TIMES_THE_SOLVING = 2
_AS_TEXT = bytes.maketrans(bytes(range(10)), b".123456789")


def sudoku(options: Namespace) -> None:
    """Solve each file's puzzles and prove them unique, on one thread."""
    print("These are processor times.")
    solver = get_solver("compiled:threads=1")
    for source in _sources(options):
        puzzles = _read(source)
        solver.warm_up(puzzles[0])
        _count_in_bundles(puzzles[0].cells)
        once, _ = _on_the_processor(timed(partial(_count_in_bundles, _cells(puzzles))))()
        puzzles *= ceil(_LEAST_SECONDS / max(once, 1e-5))
        contenders = {
            "compiled": timed(partial(_count_in_bundles, _cells(puzzles))),
            "a call from Python for each": timed(partial(_count_each, solver, puzzles)),
        }
        with TemporaryDirectory() as folder:
            if options.sudoku_peer:
                contenders["the peer"] = program(options.sudoku_peer, file=_written(puzzles, folder))
            measured = {name: _on_the_processor(contender) for name, contender in contenders.items()}
            times = race(measured, options.rounds, same_answer=False)
        each = {name: seconds / len(puzzles) for name, seconds in times.items()}
        report(f"one Sudoku of {Path(source).name}", each, {"the peer": 1})


def sudoku_file(options: Namespace) -> None:
    """A million puzzles through `cpbench count` on all cores, against the kernel alone on one."""
    source = _sources(options)[0]
    puzzles = list(islice(cycle(_read(source)), _IN_A_FILE))
    _count_in_bundles(puzzles[0].cells)
    work: dict[str, Callable[[], int]] = {"solving": partial(_count_in_bundles, _cells(puzzles))}
    with TemporaryDirectory() as folder:
        command = [_CPBENCH, "count", "sudoku", str(_written(puzzles, folder)), "--limit", "2"]
        work["cpbench count"] = partial(_run, command)
        work["cpbench count --json"] = partial(_run, [*command, "--json"])
        used: dict[str, list[float]] = {name: [] for name in work}
        contenders = {name: _noting_the_processor(timed(call), used[name]) for name, call in work.items()}
        times = race(contenders, options.rounds, same_answer=False)
    solving = times.pop("solving")
    print(f"{len(puzzles):,} Sudoku from {Path(source).name}: solving {format_seconds(solving)} on one thread")
    for name, seconds in times.items():
        ratio = seconds / solving
        verdict = "met" if ratio <= _MOST_TIMES_THE_SOLVING else "MISSED"
        in_processor_time = median(used[name]) / median(used["solving"])
        print(
            f"    {three_figures(ratio):>6} times as long through {name} on {plural(available_cores(), 'core')} "
            f"({format_seconds(seconds)}; {three_figures(in_processor_time)} times the processor time)  "
            f"target at most {_MOST_TIMES_THE_SOLVING}: {verdict}",
            flush=True,
        )


def _sources(options: Namespace) -> list[str]:
    given = options.puzzles or str(SHIPPED / "puzzles/sudoku.txt")
    if is_file(given, Path()):
        return [given]
    return shlex.split(given)


def _read(source: str) -> list[Sudoku]:
    read = (instance.problem for instance in instances_in(loading.read("sudoku", source, {}), print))
    puzzles = [puzzle for puzzle in read if isinstance(puzzle, Sudoku) and puzzle.box == BOX]
    if not puzzles:
        raise SystemExit(f"{source} has no 9x9 Sudoku")
    return puzzles


def _cells(puzzles: list[Sudoku]) -> bytes:
    return b"".join(puzzle.cells for puzzle in puzzles)


def _written(puzzles: list[Sudoku], folder: str) -> Path:
    file = Path(folder) / "puzzles.txt"
    file.write_bytes(b"".join(puzzle.cells.translate(_AS_TEXT) + b"\n" for puzzle in puzzles))
    return file


def _count_in_bundles(cells: bytes) -> int:
    """Up to two solutions of each puzzle, as the command finds them."""
    solutions = 0
    start = 0
    while start < len(cells):
        found = answer_leading(cells[start : start + _AT_ONCE * CELLS], 2, False, None, threads=1).found
        if not found:
            raise SystemExit(f"puzzle {start // CELLS + 1} is too hard to be solved in a bundle")
        solutions += sum(found)
        start += CELLS * len(found)
    return solutions


def _count_each(solver: Solver, puzzles: list[Sudoku]) -> int:
    return sum(solver.prepare(puzzle).count(2) for puzzle in puzzles)


def _run(command: list[str]) -> int:
    return subprocess.run(command, stdout=subprocess.DEVNULL, check=True).returncode


def _on_the_processor(contender: Contender) -> Contender:
    """The same contender, with processor time in the place of elapsed time."""

    def run() -> tuple[float, set[int]]:
        before = cpu_seconds()
        _, answer = contender()
        return cpu_seconds() - before, answer

    return run


def _noting_the_processor(contender: Contender, used: list[float]) -> Contender:
    """The same contender, which adds the processor time of each run to `used`."""

    def run() -> tuple[float, set[int]]:
        before = cpu_seconds()
        outcome = contender()
        used.append(cpu_seconds() - before)
        return outcome

    return run
