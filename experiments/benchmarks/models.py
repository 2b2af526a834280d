"""The sections on general backends: `bitset` against Gecode and Ganak, and a folder of instance files."""

import json
import subprocess
from argparse import Namespace
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from experiments.benchmarks.challenge import bitset_on_challenge
from experiments.benchmarks.side_by_side import Contender, backend, race, report, timed
from experiments.isolation.asking import answers
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.planning.reading import instances_in
from experiments.units import format_seconds, three_figures
from solvers import Model, Problem, Queens, Solver, get_solver, loading
from solvers.backends.programs.gecode import PROGRAM, Gecode
from solvers.flat.flatten import flatten
from solvers.interface import lack_of
from solvers.modelling.hints import Propagation

_BITSET = "bitset:threads=1"
_COUNTS = {
    "queens": 13,
    "latin-square": 5,
    "grid-colouring": 5,
    "langford": 11,
    "magic-square": 4,
    "costas": 10,
    "all-interval": 11,
}
_LEVELS: tuple[Propagation, ...] = ("value", "bounds", "domain")

_JOB_SHOP_SECONDS = 10
_READ_BY = {".col": "colouring", ".txt": "job-shop"}  # data for a shipped model


# The shipped models


def bitset(options: Namespace) -> None:
    """The targets that need a rival are left out if it is not installed."""
    if lack := lack_of(Gecode()):
        print(f"Gecode is left out: {lack}")
    else:
        ratios = {name: _against_gecode(name, n, options.rounds, 2) for name, n in _COUNTS.items()}
        listed = [ratio for name, ratio in ratios.items() if name != "grid-colouring"]
        for which, mean in (("", geometric_mean(ratios.values())), (" without the colourings", geometric_mean(listed))):
            print(f"The geometric mean{which} is {three_figures(mean)}  target 10: {'met' if mean >= 10 else 'MISSED'}")
        _against_gecode("golomb", 10, options.rounds, 1)
        bitset_on_challenge(options)
    _job_shops(options)

    grid = _shipped("grid-colouring", 8)
    rivals = {} if lack_of(get_solver("ganak")) else {"ganak": backend("ganak", grid)}
    report("grid-colouring 8", race({"bitset": backend(_BITSET, grid), **rivals}, options.rounds), {"ganak": 1})
    larger = {"bitset": backend(_BITSET, _shipped("grid-colouring", 11))}
    report("grid-colouring 11 (target: under a minute)", race(larger, options.rounds), {})

    costas = _shipped("costas", 12)
    threads = {"two threads": backend("bitset:threads=2", costas), "one thread": backend(_BITSET, costas)}
    report("costas 12", race(threads, options.rounds), {"one thread": 1.7})


def _job_shops(options: Namespace) -> None:
    if not options.instances:
        print("The job shops are left out: name a folder that has an answers.json with --instances.")
        return
    contender = Backend.of(_BITSET)
    with Pool() as pool:
        for entry in _entries(options):
            if _READ_BY.get(Path(entry["file"]).suffix) == "job-shop":
                problem = _read(Path(options.instances, entry["file"]))
                try:
                    seconds = _seconds(pool, contender, problem, entry, _JOB_SHOP_SECONDS)
                    outcome = f"proved optimal in {format_seconds(seconds)}  target {_JOB_SHOP_SECONDS} s: met"
                except Failure as failure:
                    outcome = f"{failure.status}  target {_JOB_SHOP_SECONDS} s: MISSED"
                print(f"{entry['file']}: {outcome}", flush=True)


def _shipped(name: str, n: int) -> Model:
    if name == "queens":
        return Queens(n).to_model()
    model: Model = import_module(f"solvers.library.{name.replace('-', '_')}").model(n)
    return model


def _hinted(name: str, n: int) -> Model:
    """A shipped model with a search hint, so that both solvers branch alike."""
    model = _shipped(name, n)
    if not model.hints:
        model.search(model.variables, order="first-fail")
    return model


def _against_gecode(name: str, n: int, rounds: int, target: float) -> float:
    model = _hinted(name, n)
    ours = _optimum(_BITSET, model) if model.sense else backend(_BITSET, model)
    theirs = _optimum("gecode", model) if model.sense else backend("gecode", model)
    race({"bitset": ours, "Gecode": theirs}, 1)  # This checks that they agree, which the timed runs cannot.
    with TemporaryDirectory() as folder:
        levels = {f"Gecode, {level}": _yardstick(model, level, Path(folder)) for level in _LEVELS}
        trials = race(levels, 1, same_answer=False)
        best = min(trials, key=trials.__getitem__)
        times = race({"bitset": ours, best: levels[best]}, rounds, same_answer=False)
    report(f"{name} {n}", times, {best: target})
    return times[best] / times["bitset"]


def _optimum(spec: str, model: Model) -> Contender:
    solver = get_solver(spec)
    solver.warm_up(model)

    def work() -> int:
        best = solver.optimize(model)
        assert best
        return best.objective

    return timed(work)


def _yardstick(model: Model, level: Propagation, folder: Path) -> Contender:
    """The whole of `fzn-gecode -a`, on a file that is already written and has no output variables."""
    gecode = Gecode(propagation=level)
    search = gecode.written_search(flatten(model, gecode.takes, optimize=True))
    file = folder / f"{level}.fzn"
    file.write_text("".join(f"{line}\n" for line in search.file_to_count()))

    def run() -> tuple[float, set[int]]:
        began = perf_counter()
        subprocess.run([PROGRAM, "-a", file], stdout=subprocess.DEVNULL, check=True)
        return perf_counter() - began, set()

    return run


# How many of a folder's instances each backend answers in time, checked against the folder's answers.json


def instances(options: Namespace) -> None:
    """One thread each, with reading left out of the time."""
    if not options.instances:
        print("Name a folder that has an answers.json with --instances.")
        return
    folder = Path(options.instances)
    entries = _entries(options)
    backends = [Backend.of(spec) for spec in options.backends.split()]
    answered = dict.fromkeys(backends, 0)
    with Pool() as pool:
        for entry in entries:
            problem = _read(folder / entry["file"])
            outcomes = []
            for contender in backends:
                try:
                    outcomes.append(format_seconds(_seconds(pool, contender, problem, entry, options.seconds)))
                    answered[contender] += 1
                except Failure as failure:
                    outcomes.append(failure.status)
            print(f"{entry['file']:60} {entry['task']:8}", *(f"{text:>12}" for text in outcomes), flush=True)
    for contender, count in answered.items():
        print(f"{contender.label} answers {count} of {len(entries)} within {options.seconds:g} s")


def _entries(options: Namespace) -> list[dict[str, Any]]:
    return [entry for entry in json.loads(Path(options.instances, "answers.json").read_text()) if entry["file"]]


def _read(file: Path) -> Problem:
    if file.suffix in _READ_BY:
        reading = loading.read("model", _READ_BY[file.suffix], {"data": [str(file)]})
    else:
        reading = loading.read("model", str(file), {})
    [instance] = instances_in(reading, lambda _: None)
    return instance.problem


def _seconds(pool: Pool, backend: Backend, problem: Problem, entry: dict[str, Any], limit: float) -> float:
    question = partial(_timed_answer, problem=problem, task=entry["task"])
    [(answer, seconds)] = answers(pool, backend, [question], Limits(limit), like=problem)
    if answer != entry["answer"]:
        raise SystemExit(f"{backend.label} gave {answer} for {entry['file']}, not {entry['answer']}")
    return seconds


def _timed_answer(solver: Solver, problem: Problem, task: str) -> tuple[int | None, float]:
    began = perf_counter()
    answer: int | None
    if task == "count":
        answer = solver.count(problem)
    else:
        best = solver.optimize(problem)
        answer = best.objective if best else None
    return answer, perf_counter() - began
