"""The section `challenge`: does a solver search and take the same through cpbench as when `minizinc` is run by hand?"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path
from statistics import geometric_mean, median
from time import perf_counter
from typing import NamedTuple

from experiments.units import format_seconds
from solvers.formats.minizinc.compiler import PROGRAM

_TARGET = 1.1  # cpbench's time, over the time by hand
_TIMEOUT = 120  # seconds for one run


class _Run(NamedTuple):
    seconds: float  # of compiling and searching
    nodes: int | None
    objective: int | None


class _Failed(Exception):
    """A run gave no answer."""


def challenge(options: Namespace) -> None:
    if missing := _missing(options):
        print(*missing, sep="\n")
        return
    entries = json.loads(Path(options.challenge).read_text())
    print(f"{'':62} {'nodes':>10} {'by hand':>10} {'time':>9} {'by hand':>9} {'ratio':>6}")
    ratios = []
    alike = 0
    for entry in entries:
        files = [Path(options.archive, entry[part]) for part in ("model", "data") if entry.get(part)]
        name = str(entry.get("data") or entry["model"])
        try:
            ours, theirs = _in_alternation(files, options.solver, options.rounds)
        except _Failed as failure:
            print(f"{name:62} {failure}", flush=True)
            continue
        ratios.append(ours.seconds / theirs.seconds)
        alike += ours.nodes is not None and ours.nodes == theirs.nodes
        times = f"{format_seconds(ours.seconds):>9} {format_seconds(theirs.seconds):>9}"
        print(f"{name:62} {ours.nodes!s:>10} {theirs.nodes!s:>10} {times} {ratios[-1]:6.2f}", flush=True)

    in_time = sum(ratio <= _TARGET for ratio in ratios)
    for target, reached in (("The same nodes", alike), (f"At most {_TARGET} times the time", in_time)):
        print(f"{target} on {reached} of {len(entries)}  target all: {'met' if reached == len(entries) else 'MISSED'}")
    if ratios:
        print(f"The geometric mean of the {len(ratios)} ratios is {geometric_mean(ratios):.2f}")


def _missing(options: Namespace) -> list[str]:
    """A sentence for each thing that the section lacks."""
    missing = []
    if not options.challenge or not Path(options.challenge).is_file():
        missing.append("The list of instances is missing: name its JSON file with CHALLENGE=FILE.")
    if not options.archive or not Path(options.archive).is_dir():
        missing.append("The MiniZinc Challenge's archive is missing: name a checkout of it with ARCHIVE=DIR.")
    if not shutil.which(PROGRAM):
        missing.append(f"The program {PROGRAM} is not on the PATH.")
    elif subprocess.run([PROGRAM, "--solver-json", options.solver], capture_output=True).returncode:
        missing.append(f"MiniZinc has no solver {options.solver}: put the folder of its .msc file in MZN_SOLVER_PATH.")
    return missing


def _in_alternation(files: list[Path], solver: str, rounds: int) -> tuple[_Run, _Run]:
    """A run through cpbench and one by hand, each with the median of its times."""
    for file in files:
        if not file.is_file():
            raise _Failed(f"{file} is missing")
    pairs = [(_through_cpbench(files, solver), _by_hand(files, solver)) for _ in range(rounds)]
    for ours, theirs in pairs:
        if ours.objective != theirs.objective:
            raise _Failed(f"the objective is {ours.objective} through cpbench, and {theirs.objective} by hand")
    ours, theirs = pairs[0]
    return (
        ours._replace(seconds=median(run.seconds for run, _ in pairs)),
        theirs._replace(seconds=median(run.seconds for _, run in pairs)),
    )


def _through_cpbench(files: list[Path], solver: str) -> _Run:
    """The time is the one that cpbench reports."""
    command: list[str | Path] = [Path(sys.executable).with_name("cpbench"), "solve", "model", files[0]]
    if files[1:]:
        command += ["--data", files[1]]
    command += ["-b", f"minizinc:{shlex.quote(solver)}", "--timeout", str(_TIMEOUT), "--json"]
    ended = subprocess.run(command, capture_output=True, text=True)
    if not ended.stdout:
        raise _Failed(f"through cpbench: {_last_line(ended.stderr)}")
    answer = json.loads(_last_line(ended.stdout))
    if answer["status"] not in ("complete", "limit"):
        raise _Failed(f"through cpbench: {answer.get('message') or answer['status']}")
    seconds = answer["build_seconds"] + answer["solve_seconds"]
    return _Run(seconds, answer["statistics"].get("nodes"), answer.get("objective"))


def _by_hand(files: list[Path], solver: str) -> _Run:
    """The time is that of the whole process."""
    flags = ["--solver", solver, "--statistics", "--output-mode", "dzn", "--output-objective"]
    began = perf_counter()
    try:
        ended = subprocess.run([PROGRAM, *flags, *files], capture_output=True, text=True, timeout=_TIMEOUT)
    except subprocess.TimeoutExpired:
        raise _Failed("by hand: timeout") from None
    seconds = perf_counter() - began
    if ended.returncode:
        raise _Failed(f"by hand: {_last_line(ended.stderr)}")
    return _Run(seconds, _last_number("%%%mzn-stat: nodes=", ended.stdout), _last_number("_objective = ", ended.stdout))


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def _last_number(prefix: str, printed: str) -> int | None:
    numbers = re.findall(rf"(?m)^{prefix}(-?\d+)", printed)
    return int(numbers[-1]) if numbers else None
