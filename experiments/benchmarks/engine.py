"""`bitset` against Gecode and Ganak, on the shipped models."""

import subprocess
from argparse import Namespace
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import perf_counter

from experiments.benchmarks.side_by_side import Contender, backend, race, report, timed
from experiments.units import three_figures
from solvers import Model, Queens, get_solver
from solvers.backends.programs.flatzinc.gecode import PROGRAM, Gecode, Propagation
from solvers.flat.flatten import flatten
from solvers.interface import lack_of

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


def bitset(options: Namespace) -> None:
    """The targets that need a rival are left out if it is not installed."""
    if lack := lack_of(Gecode()):
        print(f"Gecode is left out: {lack}")
    else:
        ratios = [_against_gecode(name, n, options.rounds, 2) for name, n in _COUNTS.items()]
        mean = geometric_mean(ratios)
        print(f"The geometric mean is {three_figures(mean)}  target 10: {'met' if mean >= 10 else 'MISSED'}")
        _against_gecode("golomb", 10, options.rounds, 1)

    grid = _shipped("grid-colouring", 8)
    rivals = {} if lack_of(get_solver("ganak")) else {"ganak": backend("ganak", grid)}
    report("grid-colouring 8", race({"bitset": backend(_BITSET, grid), **rivals}, options.rounds), {"ganak": 1})
    larger = {"bitset": backend(_BITSET, _shipped("grid-colouring", 11))}
    report("grid-colouring 11 (target: under a minute)", race(larger, options.rounds), {})

    costas = _shipped("costas", 12)
    threads = {"two threads": backend("bitset:threads=2", costas), "one thread": backend(_BITSET, costas)}
    report("costas 12", race(threads, options.rounds), {"one thread": 1.7})


def _shipped(name: str, n: int) -> Model:
    if name == "queens":
        return Queens(n).to_model()
    model: Model = import_module(f"solvers.library.{name.replace('-', '_')}").model(n)
    return model


def _hinted(name: str, n: int) -> Model:
    """With a hint, so that both sides branch alike."""
    model = _shipped(name, n)
    if not model.hints:
        model.search(model.variables, order="first-fail")
    return model


def _against_gecode(name: str, n: int, rounds: int, target: float) -> float:
    model = _hinted(name, n)
    ours = _optimum(_BITSET, model) if model.sense else backend(_BITSET, model)
    theirs = _optimum("gecode", model) if model.sense else backend("gecode", model)
    race({"bitset": ours, "Gecode": theirs}, 1)  # that they agree, since the timed runs print nowhere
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
    search = gecode.search_of(flatten(model, gecode.takes, optimize=True))
    file = folder / f"{level}.fzn"
    file.write_text("".join(f"{line}\n" for line in search.file_to_count()))

    def run() -> tuple[float, set[int]]:
        began = perf_counter()
        subprocess.run([PROGRAM, "-a", file], stdout=subprocess.DEVNULL, check=True)
        return perf_counter() - began, set()

    return run
