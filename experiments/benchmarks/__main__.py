"""python -m experiments.benchmarks [SECTION ...]. Peers are given as command lines."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from time import perf_counter

from experiments.benchmarks import tutorials
from experiments.benchmarks.challenge import challenge
from experiments.benchmarks.models import bitset, instances
from experiments.benchmarks.reading import reading
from experiments.benchmarks.side_by_side import backend, program, race, report, timed
from experiments.benchmarks.sudoku import sudoku, sudoku_file
from experiments.isolation.worker import peak_memory
from experiments.storage.environment import machine
from experiments.units import format_bytes, format_seconds
from solvers import KnightsTour, Queens, get_solver
from solvers.backends.halves.queens.search import HalvesSearch, SplitCounter
from solvers.formats.ranges import parse_sizes
from solvers.search.usage import own_peak_memory

_COMPILED = "compiled:threads=1"
_HALVES = "halves:threads=1"
_CPBENCH = shlex.quote(str(Path(sys.executable).with_name("cpbench")))
_HALVES_TARGETS = {16: (50, 3), 17: (45, 5), 18: (160, 5)}  # against the baseline and the peer, on AVX-512


def compiled(options: Namespace) -> None:
    for job, problem, n in (("15-queens", Queens(15), 15), ("all tours of 6x6", KnightsTour(6), 16)):
        name = f"the baseline on {n}-queens"
        rivals = {name: program(options.baseline, n=n)} if options.baseline else {}
        times = race({"compiled": backend(_COMPILED, problem), **rivals}, options.rounds, isinstance(problem, Queens))
        report(job, times, {name: 1})


def halves(options: Namespace) -> None:
    for n in parse_sizes(options.sizes, "N", 1, 24):
        commands = {"the baseline": options.baseline if n <= 18 else None, "the peer": options.queens_peer}
        rivals = {name: program(command, n=n) for name, command in commands.items() if command}
        ours = {"halves": backend(_HALVES, Queens(n)), "two threads": backend("halves:threads=2", Queens(n))}
        times = race(ours | rivals, options.rounds)
        pair = {"two threads": times.pop("two threads"), "one thread": times["halves"]}
        report(f"{n}-queens", times, dict(zip(commands, _HALVES_TARGETS.get(n, ()), strict=False)))
        report(f"{n}-queens", pair, {"one thread": 1.8})


def tours(options: Namespace) -> None:
    """Closed tours. The peer is given the longer side first."""
    for rows, columns in options.boards:
        problem = KnightsTour(rows, columns, closed=True)
        contenders = {"halves": backend(_HALVES, problem), "two threads": backend("halves:threads=2", problem)}
        if options.tours_peer:
            contenders["the peer"] = program(options.tours_peer, rows=max(rows, columns), columns=min(rows, columns))
        times = race(contenders, options.rounds)
        pair = {"two threads": times.pop("two threads"), "one thread": times["halves"]}
        report(f"tours of {problem.label}", times, {"the peer": 2})
        report(f"tours of {problem.label}", pair, {"one thread": 1.7})
        print(f"    {format_bytes(own_peak_memory())} at the peak so far (target: under 4 GB)", flush=True)


def board(text: str) -> tuple[int, int]:
    rows, columns = text.split("x")
    return int(rows), int(columns)


def projection(options: Namespace) -> None:
    """Time a seeded sample of the column splits of boards that are too large to count here."""
    for n, sampled in ((21, 400), (22, 150), (23, 200), (24, 20)):
        get_solver(_HALVES).warm_up(Queens(n))
        search = HalvesSearch(Queens(n), 1)
        counter = SplitCounter(search.layout, search.strips)
        seconds = []
        for index in Random(n).sample(range(len(search.splits)), sampled):
            began = perf_counter()
            sum(counter.count(search.splits[index : index + 1]))
            seconds.append(perf_counter() - began)
        hours, error = (value * len(search.splits) / 3600 for value in (fmean(seconds), stdev(seconds) / sampled**0.5))
        print(
            f"{n}-queens: {hours:.3g} ± {2 * error:.2g} core-hours, from {sampled} of {len(search.splits):,} splits; "
            f"{format_bytes(peak_memory())} at the peak so far",
            flush=True,
        )
        del search, counter


def libraries(options: Namespace) -> None:
    for spec, n, tutorial, target in (
        ("sat", 12, tutorials.with_pycosat, 10),
        ("cpsat", 12, tutorials.with_cpsat, 2),
        ("python-constraint", 10, tutorials.with_python_constraint, 1),
    ):
        contenders = {spec: backend(spec, Queens(n)), "its tutorial's way": timed(partial(tutorial, n))}
        report(f"{n}-queens", race(contenders, options.rounds), {"its tutorial's way": target})
    print("These take milliseconds, so each time is the best of three times as many runs.")
    for problem in (Queens(6), Queens(8), Queens(12, placed=["a2", "c5", "f1"]), KnightsTour(3, 4)):
        contenders = {spec: backend(spec, problem) for spec in ("cpsat", "cpsat:tuned=false")}
        times = race(contenders, 3 * options.rounds, summary=min)
        report(f"{problem.name} {problem.label}", times, {"cpsat:tuned=false": 0.83})


def commands(options: Namespace) -> None:
    def seconds(arguments: str) -> float:
        return race({"": program(f"{_CPBENCH} {arguments}")}, options.rounds, same_answer=False)[""]

    for arguments in (
        "--help",
        "solve queens 1000000",
        "solve queens 100000 -b min-conflicts",
        "solve knights-tour 500 --closed",
    ):
        print(f"cpbench {arguments}: {format_seconds(seconds(arguments))}", flush=True)
    for name in ("sets", "compiled", "cpsat"):
        few, many = (seconds(f"compare queens 4 -b {name} --repeats {repeats}") for repeats in (1, 51))
        print(
            f"one more run of {name} in compare: {format_seconds((many - few) / 50)} (target: under 50 ms)", flush=True
        )


def main() -> None:
    puzzles = (compiled, halves, tours, projection)
    in_order = (*puzzles, libraries, bitset, instances, challenge, reading, sudoku, sudoku_file, commands)
    sections = {section.__name__: section for section in in_order}
    parser = ArgumentParser(prog="python -m experiments.benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; the default is all")
    parser.add_argument("--baseline", metavar="'CMD {n}'", help="the C bitmask counter")
    parser.add_argument("--queens-peer", metavar="'CMD {n}'", help="another N-Queens counter, on one thread")
    parser.add_argument("--tours-peer", metavar="'CMD {rows} {columns}'", help="counts closed tours, on one thread")
    parser.add_argument("--sudoku-peer", metavar="'CMD {file}'", help="counts up to 2 solutions of each line")
    parser.add_argument("--puzzles", metavar="'FILE ...'", help="files of 9x9 Sudoku; sudoku_file takes the first")
    parser.add_argument("--instances", metavar="DIR", help="instance files, with an answers.json")
    parser.add_argument("--backends", default="bitset ortools-cp", help="for instances")
    parser.add_argument("--seconds", type=float, default=10, help="for each of the instances")
    parser.add_argument("--challenge", metavar="FILE", help="JSON that lists instances of the MiniZinc Challenge")
    parser.add_argument("--archive", metavar="DIR", help="a checkout of the MiniZinc Challenge's archive")
    parser.add_argument("--solver", default="chuffed", help="for challenge, as MiniZinc names it")
    parser.add_argument("--sizes", default="16..18", help="for halves")
    parser.add_argument("--boards", type=board, nargs="+", default=[(7, 8), (8, 8)], metavar="7x8", help="for tours")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"unknown section {min(unknown)!r}")
    print(f"{machine()}. Medians of up to {options.rounds} alternating runs.")
    for name in options.sections or sections:
        print(f"\n== {name} ==")
        sections[name](options)


if __name__ == "__main__":
    main()
