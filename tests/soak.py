"""Holds every general backend to brute force, or to a transfer matrix, on random models. `make soak` runs this file."""

import argparse
import re
import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import contextmanager
from functools import cache
from itertools import count, product
from pathlib import Path
from random import Random
from typing import get_args

import constraint  # noqa: F401  (now, so that no limit on a search falls during its import)
import ortools.sat.python.cp_model  # noqa: F401
import pycosat
import pytest

from experiments.fuzzing.random_models import budget_mirror, large_mirror, random_lattice, random_mirror, stated
from solvers import get_solver
from solvers.backends.backtracking import Backtracking
from solvers.backends.bitset import Bitset
from solvers.backends.bitset.driver import load_routines
from solvers.backends.choco import Choco
from solvers.backends.cpsat import CpSat
from solvers.backends.ganak import Ganak
from solvers.backends.ortools_cp import OrToolsCp
from solvers.backends.programs.gecode import Gecode
from solvers.backends.python_constraint import PythonConstraint
from solvers.backends.sat import Sat
from solvers.backends.sat.cnf import AtMostOne
from solvers.backends.sat.dimacs import dimacs
from solvers.backends.sat.engines import Engine
from solvers.errors import BadAnswer, Unsupported
from solvers.flat import LexLess, Table
from solvers.interface import lack_of
from solvers.search.general import GeneralSolver

# Small models reach the code for large ones only if these are lowered.
THRESHOLDS = {
    "solvers.backends.sat.numbers.ALWAYS_DIRECT": (0, 0, 3),
    "solvers.backends.sat.numbers.WIDEST_DIRECT": (0, 3),
    "solvers.backends.sat.numbers.WIDEST_LADDER": (2, 4, 16),
    "solvers.backends.sat.numbers.WIDEST_LADDER_OF_MANY": (2, 4),
    "solvers.backends.sat.numbers.MOST_RUNGS": (0,),
    "solvers.backends.sat.sums._MOST_PAIRS": (0, 12),
    "solvers.backends.sat.sums._MOST_PAIRS_LATER": (0, 12),
    "solvers.backends.sat.sums._LARGE_FORMULA": (20,),
    "solvers.backends.sat.encoding._MOST_PRODUCTS": (0, 6),
    "solvers.backends.sat.encoding._MOST_MATCHED": (0, 3),
    "solvers.backends.sat.search.SatSearch.patience": (2, 3, 7),
    "solvers.backends.cpsat.search.CpSatSearch.patience": (3, 7),
    "solvers.backends.cpsat.search.FEW": (2, 10),
    "solvers.backends.cpsat.search.LARGEST_BOOLEAN_DOMAIN": (3,),
    "solvers.search.splitting._WIDE": (1, 3),
    "solvers.search.splitting._SLICES": (2, 3),
    "solvers.search.projection._REPEATS_ALLOWED": (0, 1),
    "solvers.search.propagating._WIDE": (3,),
    "solvers.flat.predicates._MOST_TRIED": (0, 8, 20),
    "solvers.flat.tighten._MODEST": (0, 3),
    "solvers.flat.tighten._MOST_ROUNDS": (1, 2),
    "solvers.flat.native._MOST_EXPANDED": (0, 3),
    "solvers.flat.native._WIDEST_COUNTED": (4,),
    "solvers.backends.cpsat.encoding._MOST_COUNTED_BY_BOOLEANS": (0, 2),
    "solvers.flat.functions._MOST_LISTED": (0, 6),
    "solvers.modelling.checker._FEW": (1, 3),
    "solvers.backends.bitset.core.layout.NARROW": (1, 2, 4),
    "solvers.backends.bitset.core.layout.LONG": (0, 5),
    "solvers.backends.bitset.building.pairs.MOST_ROW_WORDS": (0, 100),
    "solvers.backends.bitset.building.simplifying._MOST_PRODUCTS": (0,),
    "solvers.backends.bitset.building.expanding._MOST_ORDERED": (0,),
    "solvers.backends.bitset.search._WIDE_COST": (0,),
    "solvers.backends.bitset.search._PATIENCE": (1,),
    "solvers.backends.bitset.search._WORK_ON_STARTS": (1,),
    "solvers.backends.bitset.propagators.linear.LONG": (3,),
    "solvers.backends.bitset.driver.BURST": (1, 50),
    "solvers.backends.bitset.driver.FIRST_RESTART": (4,),
    "solvers.backends.bitset.shards._WORK_ALONE": (0,),
    "solvers.backends.bitset.driver._LEAD": (0,),
    "solvers.backends.bitset.shards._WORK_FOR_EACH_WORD": (0,),
    "solvers.backends.bitset.shards._SHARDS": (6,),
}
MOST_LISTED = 2000  # values; a backend that lists them all is made to refuse more, which would take it seconds

# Seconds of CPU. Some searches guess auxiliary variables, and a wide product can be hard for any solver.
# Those are given up and tallied. Any other that does not end is a failure.
GIVE_UP_AFTER = 0.4
STUCK_AFTER = 60

# How a backend that lists no domain says that a model's numbers are past its own.
OUT_OF_RANGE = r"overflow|takes integers up to|2\*\*(30|6[12])|32 bits|2,147,483,64"


class OutOfTime(Exception):
    pass


@contextmanager
def cpu_limit(seconds):
    """An alarm looks at the clock, since a signal for CPU time would go to a library's thread and wake nobody."""
    deadline = time.process_time() + seconds
    latest = time.monotonic() + 20 * seconds  # for an outside program, whose CPU time is not ours

    def look(*_):
        if time.process_time() > deadline or time.monotonic() > latest:
            signal.setitimer(signal.ITIMER_REAL, 5)  # time to stop, before it is told again
            raise OutOfTime(f"no answer in {seconds} s of CPU")

    handler = signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)


class Decomposing(GeneralSolver):
    """It takes no constraint whole, and leaves outputs and optimising to GeneralSolver."""

    def translate(self, model):
        search = Backtracking().translate(model)
        search.projects = False
        search.hidden = set()
        return search


class TakingLexLess(GeneralSolver):
    """No backend takes this flat constraint yet, so here it is listed as a table."""

    takes = (LexLess,)

    def translate(self, model):
        listed = model.copy()
        listed.constraints = [self.as_table(model, c) if isinstance(c, LexLess) else c for c in model.constraints]
        return Backtracking().translate(listed)

    @staticmethod
    def as_table(model, lex):
        firsts, seconds = (list(product(*(model.domains[v] for v in side))) for side in (lex.first, lex.second))
        rows = [one + other for one in firsts for other in seconds if one < other or (lex.or_equal and one == other)]
        return Table(lex.first + lex.second, tuple(rows))


@cache
def everything():
    """The manual's solver, which knows only `terms` and `holds`."""
    manual = (Path(__file__).parents[1] / "docs/own-solver.md").read_text()
    names = {}
    exec(re.search(r"# everything\.py\n(.*?)```", manual, re.DOTALL)[1], names)
    return names["Everything"]()


@cache
def outside_program(spec):
    return get_solver(spec)


def installed_rivals(random, is_hard=False):
    choice = random.choice
    rivals = [
        OrToolsCp(hint=choice((True, False)), bounds=choice((True, False))),
        Choco(hint=choice((True, False))),
        Gecode(propagation=choice(("value", "bounds", "domain")), order=choice(("weighted", "first-fail"))),
    ]
    if not is_hard:  # nothing can stop Ganak
        rivals.append(Ganak(amo=choice(get_args(AtMostOne)), seed=random.randrange(100)))
    return [solver for solver in rivals if not lack_of(solver)]


def backends(random, mirror):
    choice = random.choice
    splits = ("auto",) * 6 + (0, 1)
    wide_splits = splits if not mirror.is_wide else ("auto", 0)  # a part for each of 2,000 values is slow
    # Nothing can stop pycosat, so it gets no wide model.
    engines = [engine for engine in get_args(Engine) if engine != "pycosat" or not mirror.is_wide]
    yield Backtracking(
        order=choice(("static", "mrv")),
        values=choice(("static", "lcv")),
        inference=choice(("none", "forward", "mac")),
    )
    yield Sat(engine=choice(engines), amo=choice(get_args(AtMostOne)), split=choice(wide_splits))
    yield CpSat(
        tuned=choice((True, True, False)),
        hint=choice((True, False)),
        threads=choice((1,) * 7 + (2,)),
        split=choice(wide_splits),
        seed=random.randrange(100),
    )
    yield PythonConstraint(tuned=choice((True, False)))
    if random.random() < 0.5:
        yield Decomposing()
    if not mirror.is_wide:
        yield everything()
        if any(node.kind == "lex_less" for node in mirror.constraints):
            yield TakingLexLess()
    load_routines()  # before any limit on a search
    yield Bitset(hint=choice((True, False)), cache=choice((0, 1, 1, 1)), threads=choice((1, 2)))


def require_equal(what, found, expected, reference="brute force"):
    if found != expected:
        raise AssertionError(f"{what}: {found}, but {reference} gives {expected}")


def check_rules(random, mirror, model):
    """On a few solutions, and a few assignments of any kind."""
    tried = list(product(*mirror.candidates))
    sample = [values for pool in (tried, mirror.assignments) for values in random.sample(pool, min(2, len(pool)))]
    for values in sample:
        for node, condition in zip(mirror.constraints, model.constraints, strict=True):
            holds = condition.holds([values[term.variable.index] + term.offset for term in condition.terms])
            require_equal(f"{condition} on {values}", holds, bool(node.value(values)))
        found = model.decode(values)
        require_equal(f"is_solution of all of {values}", model.is_solution(found), values in mirror.assignments)
        shown = mirror.shown(values)
        require_equal(f"is_solution{shown}", model.is_solution(shown), shown in mirror.solutions)
        if mirror.objective and values in mirror.assignments:
            require_equal(f"objective_of all of {values}", model.objective_of(found), mirror.objective.value(values))
            require_equal(f"objective_of{shown}", model.objective_of(shown), mirror.scores.get(shown))


def check_backend(random, mirror, model, solver):
    if "solve" not in solver.tasks:
        require_equal("the count", solver.count(model), len(mirror.solutions))
        return
    solutions = list(solver.solutions(model))
    require_equal("the solutions", sorted(map(tuple, solutions)), sorted(mirror.solutions))
    for solution in solutions[-1:]:
        require_equal(f"the fault in {solution}", model.violation(solution), None)
    if random.random() < 0.15 or isinstance(solver, Bitset | Choco | Gecode | OrToolsCp):  # they count unlisted
        require_equal("the count", solver.count(model), len(mirror.solutions))
    if random.random() < 0.03:
        require_equal("the count up to 3", solver.count(model, 3), min(3, len(mirror.solutions)))
    if mirror.objective:
        best = solver.optimize(model)
        require_equal("the optimum", best and best.objective, mirror.optimum)
        if best:
            require_equal(f"the score of {best}", mirror.scores.get(tuple(best.solution)), mirror.optimum)
            require_equal(f"the fault in {best}", model.violation(best.solution), None)


def attempt(random, mirror, model, solver):
    """None if the backend was checked, or else the excuse for it. Any other outcome is an error."""
    lists_domains = getattr(solver, "lists_domains", False)
    guesses = isinstance(solver, PythonConstraint | TakingLexLess) or solver.options.get("inference") == "none"
    may_be_slow = guesses or mirror.is_wide
    try:
        with cpu_limit(GIVE_UP_AFTER if may_be_slow else STUCK_AFTER):
            check_backend(random, mirror, model, solver)
    except OutOfTime:
        if not may_be_slow:
            raise
        return "too slow for"
    except Unsupported as refusal:
        if not re.search("lists every value|can list at most" if lists_domains else OUT_OF_RANGE, str(refusal)):
            raise
        if not (lists_domains or mirror.is_wide):
            raise
        return "too large for"
    except BadAnswer as error:
        # Gecode adds Booleans in 32 bits. The backend gecode refuses first, but fzn: cannot know what it runs.
        if isinstance(solver, Gecode) or not (mirror.is_wide and "Int::linear: Number out of limits" in str(error)):
            raise
        return "too large for"
    return None


def check_dimacs(random, mirror, model):
    lines = list(dimacs(model, random.choice(get_args(AtMostOne))))
    [shown] = [list(map(int, line.split()[3:-1])) for line in lines if line.startswith("c p show")]
    [variables] = [int(line.split()[2]) for line in lines if line.startswith("p cnf")]
    clauses = [list(map(int, line.split()[:-1])) for line in lines if line[0] not in "cp"]
    truths = list(pycosat.itersolve(clauses, vars=variables))
    require_equal("the formula's models", len(truths), len(mirror.assignments))
    projected = {tuple(each[variable - 1] for variable in shown) for each in truths}
    require_equal("the formula's projected count", len(projected), len(mirror.solutions))


def check(seed, only=None, draw=random_mirror, rivals=False):
    """Returns what to tally. An error gets notes with the seed, the model and what was being checked."""
    random = Random(f"options {seed}")
    mirror = draw(seed)
    share = random.choice((0, 0.3, 0.7))
    lowered = {name: random.choice(values) for name, values in THRESHOLDS.items() if random.random() < share}
    tally = Counter(models=1, wide=mirror.is_wide, optimised=bool(mirror.objective))
    tally["satisfiable"] += bool(mirror.solutions)
    tally["neither all nor none"] += 0 < len(mirror.assignments) < len(list(product(*mirror.candidates)))
    stage = "the rules"
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("solvers.search.general.LARGEST_MODEL", MOST_LISTED)
            for name, value in lowered.items():
                patch.setattr(name, value)
            model = stated(mirror)
            check_rules(random, mirror, model)
            solvers = list(backends(random, mirror))
            if rivals:
                solvers += installed_rivals(random, is_hard=mirror.is_wide and draw is not budget_mirror)
            is_program = ":" in (only or "")
            if is_program:
                solvers = [outside_program(only)]
            for solver in solvers:
                if not is_program and only not in (None, type(solver).__name__):
                    continue
                stage = f"{type(solver).__name__} {solver.options}"
                if excuse := attempt(Random(f"{seed} {stage}"), mirror, model, solver):
                    tally[f"{excuse} {type(solver).__name__}"] += 1
            if random.random() < 0.15 and not mirror.is_wide and only is None:
                stage = "the DIMACS export"
                check_dimacs(random, mirror, model)
    except BaseException as error:
        error.add_note(f"Seed {seed}, checking {stage}, with {lowered or 'the usual thresholds'}:\n{mirror}")
        raise
    return tally


def check_lattice(seed, only=None):
    """The count and the optimum of a chain or a grid, on every general backend."""
    random = Random(f"options {seed}")
    lattice = random_lattice(seed)
    solutions, optimum = lattice.answers()
    model = lattice.stated()
    tally = Counter(models=1, lattices=1)
    load_routines()
    bitset = Bitset(cache=random.choice((0, 1, 1)), threads=random.choice((1, 2)))
    ours = [Backtracking(inference="mac"), PythonConstraint(), Sat(engine="cadical"), CpSat(), bitset]
    for solver in [*ours, *installed_rivals(random)]:
        name = type(solver).__name__
        if only not in (None, name):
            continue
        may_be_slow = isinstance(solver, Backtracking | PythonConstraint)  # they learn nothing from a failure
        try:
            with cpu_limit(GIVE_UP_AFTER if may_be_slow else STUCK_AFTER):
                require_equal("the count", solver.count(model), solutions, "the transfer matrix")
                if "optimize" in solver.tasks:
                    best = solver.optimize(model)
                    require_equal("the optimum", best and best.objective, optimum, "the transfer matrix")
        except BaseException as error:
            if isinstance(error, OutOfTime) and may_be_slow:
                tally[f"too slow for {name}"] += 1
            elif isinstance(error, Unsupported) and lattice.is_wide and re.search(OUT_OF_RANGE, str(error)):
                tally[f"too large for {name}"] += 1
            else:
                error.add_note(f"Seed {seed}, checking {name} {solver.options}:\n{lattice}")
                raise
    return tally


def check_any_kind(seed, only=None):
    """Of every ten seeds one is a chain or a grid, two are budgets, and one has large numbers anywhere."""
    if seed % 10 == 0:
        return check_lattice(seed, only)
    if seed % 10 in (1, 2):
        return check(seed, only, budget_mirror, rivals=True) + Counter(budgets=1)
    if seed % 10 == 3:
        return check(seed, only, large_mirror, rivals=True) + Counter(large=1)
    return check(seed, only, rivals=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, help="stop after this many")
    parser.add_argument("--seconds", type=float, help="stop after this long; with neither limit, Ctrl-C stops it")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", metavar="CLASS", help="one backend, such as Bitset, or a program: minizinc:gecode")
    arguments = parser.parse_args()
    started = time.monotonic()
    tally = Counter(models=0, failed=0)

    def report(heading):
        counts = ", ".join(f"{name} {amount:,}" for name, amount in tally.items())
        print(f"{heading} after {time.monotonic() - started:.0f} s ({time.process_time():.0f} s of CPU): {counts}")
        sys.stdout.flush()

    try:
        for seed in count(arguments.first_seed):
            is_late = arguments.seconds is not None and time.monotonic() - started >= arguments.seconds
            if is_late or (arguments.models is not None and tally["models"] >= arguments.models):
                break
            try:
                tally.update(check_any_kind(seed, arguments.only))
            except Exception:
                traceback.print_exc(file=sys.stdout)
                tally.update(models=1, failed=1)
            if tally["models"] % 500 == 0:
                report(f"At seed {seed}")
    except KeyboardInterrupt as interrupt:
        print(*getattr(interrupt, "__notes__", []))
    report("Done")
    return int(tally["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
