"""On instances of the MiniZinc Challenge: a solver through cpbench and by hand, and `bitset` against Gecode."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

from experiments.benchmarks.side_by_side import Contender, race, report, timed
from experiments.units import format_seconds, three_figures
from solvers import Model, get_solver
from solvers.backends.programs.gecode import PROGRAM as GECODE
from solvers.formats.minizinc.compiler import PROGRAM
from solvers.formats.minizinc.reader import read_model

_TARGET = 1.1  # cpbench's time, over the time by hand
_TIMEOUT = 120  # seconds for one run
_LONG_ENOUGH = 0.2  # seconds of Gecode's; a shorter run would time little but building


class _Run(NamedTuple):
    seconds: float  # of compiling and searching
    nodes: int | None
    objective: int | None


class _Failed(Exception):
    """A run gave no answer."""


def challenge(options: Namespace) -> None:
    """Does a solver search and take the same through cpbench as when `minizinc` is run by hand?"""
    if missing := _missing(options, options.solver):
        print(*missing, sep="\n")
        return
    entries = json.loads(Path(options.challenge).read_text())
    print(f"{'':62} {'nodes':>10} {'by hand':>10} {'time':>9} {'by hand':>9} {'ratio':>6}")
    ratios = []
    alike = 0
    for entry in entries:
        name, files = _name_and_files(options, entry)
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


def _name_and_files(options: Namespace, entry: dict[str, Any]) -> tuple[str, list[Path]]:
    parts = [entry[part] for part in ("model", "data") if entry.get(part)]
    return parts[-1], [Path(options.archive, part) for part in parts]


def _missing(options: Namespace, solver: str) -> list[str]:
    """A sentence for each thing that the section lacks."""
    missing = []
    if not options.challenge or not Path(options.challenge).is_file():
        missing.append("The list of instances is missing: name its JSON file with CHALLENGE=FILE.")
    if not options.archive or not Path(options.archive).is_dir():
        missing.append("The MiniZinc Challenge's archive is missing: name a checkout of it with ARCHIVE=DIR.")
    if not shutil.which(PROGRAM):
        missing.append(f"The program {PROGRAM} is not on the PATH.")
    elif subprocess.run([PROGRAM, "--solver-json", solver], capture_output=True).returncode:
        missing.append(f"MiniZinc has no solver {solver}: put the folder of its .msc file in MZN_SOLVER_PATH.")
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


# `bitset` against Gecode with its own global constraints. Both follow the model's hint.


def bitset_on_challenge(options: Namespace) -> None:
    """Our time is that of building and searching. Gecode's is what it reports for reading its file and searching."""
    if missing := _missing(options, "gecode"):
        print(*missing, sep="\n")
        return
    ratios = []
    for entry in json.loads(Path(options.challenge).read_text()):
        if entry.get("gecode", {}).get("seconds", 0) <= _LONG_ENOUGH:
            continue
        name, files = _name_and_files(options, entry)
        with TemporaryDirectory() as folder:
            contenders = {"bitset": _bitset(read_model(*files)), "Gecode": _native_gecode(files, Path(folder))}
            for contender, run in contenders.items():  # which warms both up
                if run()[1] != {entry["objective"] if entry["objective"] is not None else entry["satisfiable"]}:
                    raise SystemExit(f"{contender} did not give the listed answer for {name}")
            times = race(contenders, options.rounds)
        report(name, times, {"Gecode": 0.5})
        ratios.append(times["Gecode"] / times["bitset"])
    if ratios:
        mean = geometric_mean(ratios)
        print(f"The geometric mean is {three_figures(mean)}  target 2: {'met' if mean >= 2 else 'MISSED'}")


def _bitset(model: Model) -> Contender:
    """Its answer is the optimum, or else whether there is a solution."""
    solver = get_solver("bitset:threads=1")

    def work() -> int:
        if not model.sense:
            return next(solver.solutions(model), None) is not None
        best = solver.optimize(model)
        return best.objective if best else False

    return timed(work)


def _native_gecode(files: list[Path], folder: Path) -> Contender:
    """Gecode 6.2's library fails on globals.mzn. So one of that name includes just the globals in the model."""
    configuration = subprocess.run([PROGRAM, "--config-dirs"], capture_output=True, check=True).stdout
    includes = Path(json.loads(configuration)["mznStdlibDir"], "std", "globals.mzn").read_text()
    words = set(re.findall(r"\w+", files[0].read_text()))
    named = [line for line, name in re.findall(r'(include "(\w+)\.mzn";)', includes) if name in words]
    (folder / "globals.mzn").write_text("\n".join(named))
    flat = folder / "model.fzn"
    flags = ["--solver", "gecode", "--compile", "--no-output-ozn"]
    subprocess.run([PROGRAM, *flags, "-I", folder, "--fzn", flat, *files], capture_output=True, check=True)
    text = flat.read_text()
    objective = re.search(r"(?:minimize|maximize) (\w+);\s*$", text)
    if objective:  # so that it is printed
        flat.write_text(re.sub(rf"(?m)^(var [^:]*: {objective[1]})\b", r"\1 :: output_var", text))

    def run() -> tuple[float, set[int]]:
        printed = subprocess.run([GECODE, "-s", flat], capture_output=True, text=True, check=True).stdout
        seconds = sum(map(float, re.findall(r"(?:init|solve)Time=(\S+)", printed)))
        optimum = _last_number(f"{objective[1]} = ", printed) if objective else None
        return seconds, {"----------" in printed if optimum is None else optimum}

    return run
