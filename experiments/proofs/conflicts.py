"""Finds constraints that cannot hold together, of which none can be left out: a minimal unsatisfiable subset.

The method is deletion with clause-set refinement (Marques-Silva and Lynce, SAT 2011). One engine is asked about ever
fewer switches, as assumptions. Each time that they fail, only those that its refutation used are kept.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from experiments.proofs.files import switched_flatzinc, switched_minizinc
from experiments.proofs.switches import Part, Switched, switched
from solvers.backends.sat import Sat
from solvers.backends.sat.encoding import TAKES, Encoding
from solvers.backends.sat.engines import Cadical
from solvers.backends.sat.numbers import fitting_at_most_one
from solvers.errors import BadAnswer
from solvers.flat.flatten import flatten
from solvers.formats.dimacs.formula import parse
from solvers.formats.flatzinc.reader import FlatZincModel
from solvers.formats.instance import Instance, source_of
from solvers.formats.minizinc.reader import MiniZincModel
from solvers.interface import taking
from solvers.problem import Problem


class Conflict(NamedTuple):
    """Parts that cannot hold together. With none, the rules or the declarations alone have no solution."""

    parts: list[Part]
    is_minimal: bool


def conflicts(instance: Instance, note: Callable[[str], None]) -> Iterator[Conflict]:
    """Ever smaller conflicts, and at last a minimal one. There are none if the problem has a solution.

    Raises InputError or Unsupported for a problem that cannot be taken apart or encoded.
    """
    if _has_solution(instance.problem):
        return
    clauses, parts = _formula(instance, note)
    engine = Cadical()
    engine.add(clauses)

    kept = list(parts)
    yield Conflict(list(parts.values()), is_minimal=False)
    if engine.solve(kept) is not None:
        raise BadAnswer("the model has no solution, and yet it has one once its constraints are made optional")
    core = engine.core(kept)
    fewest = len(kept)
    # What shares a name or a line is first kept or left out whole. So no name is spare, and then no part of one.
    by_author: dict[int, object] = {switch: part.name or part.where or switch for switch, part in parts.items()}
    by_itself: dict[int, object] = {switch: switch for switch in parts}
    shares_names = len(set(by_author.values())) < len(parts)
    for group_of in [by_author, by_itself] if shares_names else [by_itself]:
        needed: set[object] = set()
        while True:
            if len(core) < fewest:
                fewest = len(core)
                yield Conflict([parts[switch] for switch in core], is_minimal=False)
            used = {group_of[switch] for switch in core}
            engine.add([-switch] for switch in kept if group_of[switch] not in used)
            kept = [switch for switch in kept if group_of[switch] in used]
            if not (untried := [switch for switch in kept if group_of[switch] not in needed]):
                break
            group = group_of[untried[0]]
            others = [switch for switch in kept if group_of[switch] != group]
            if engine.solve(others) is None:
                core = engine.core(others)
            else:
                needed.add(group)
    yield Conflict([parts[switch] for switch in kept], is_minimal=True)


def _has_solution(problem: Problem) -> bool:
    """The plain encoding is stronger than the switched one, so it is asked first."""
    sat = Sat("cadical", "product", split=0)
    search = sat.prepare_to_optimize(problem) if problem.sense else sat.prepare(problem)
    with taking(search.solutions(), 1) as solutions:
        for solution in solutions:
            if violation := problem.violation(solution):
                raise BadAnswer(f"the formula has a solution that is invalid: {violation}")
            return True
    return False


def _formula(instance: Instance, note: Callable[[str], None]) -> tuple[list[list[int]], dict[int, Part]]:
    """The clauses, and the part that each switch's literal stands for."""
    path = instance.arguments[0] if instance.arguments else ""
    is_file = Path(path).suffix != ".py"  # and not a script that has read one
    if is_file and (data := source_of(instance.problem, "dimacs")):
        return _dimacs(data, path)
    model = _switched(instance.problem, Path(path) if is_file else None, note)
    model.add_counting()
    flat = flatten(model, TAKES)
    if flat.impossible:
        return [[]], {}
    encoding = Encoding(flat, fitting_at_most_one(flat))
    switches = [encoding.numbers[switch.index].equals(1) for switch in model.switches]
    return encoding.cnf.clauses, dict(zip(switches, model.parts, strict=True))


def _switched(problem: Problem, path: Path | None, note: Callable[[str], None]) -> Switched:
    if isinstance(problem, FlatZincModel):
        if isinstance(problem, MiniZincModel) and not problem.is_changed:
            return switched_minizinc(problem, note)
        if path:
            return switched_flatzinc(problem, path, note)
        note("the domains are those that reading the file left, which its constraints may have narrowed")
    return switched(problem)


def _dimacs(data: bytes, file: str) -> tuple[list[list[int]], dict[int, Part]]:
    """The model of a large file has all its clauses as one constraint, so they are taken from the file."""
    formula = parse(data, file)
    clauses = []
    parts = {}
    for switch, (clause, line) in enumerate(zip(formula.clauses, formula.lines, strict=True), formula.variables + 1):
        clauses.append([-switch, *clause])
        parts[switch] = Part(None, f"{file}:{line}", " ".join(map(str, [*clause, 0])))
    for switch, literal in enumerate(formula.defined, formula.variables + len(parts) + 1):
        clauses.append([-switch, literal])
        parts[switch] = Part("the objective has a value", file, f"c cpbench defined {literal}")
    return clauses, parts
