"""The protocol dimacs:PROGRAM {file}, for any SAT solver or model counter.

Which of the two a program is shows in its first answer. A SAT solver lists and optimises by being run again with
more clauses.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain
from typing import Any

from solvers.backends.programs.base import Program, ProgramSolver, possible_count
from solvers.backends.programs.process import ProgramRun
from solvers.backends.sat.encoding import TAKES, Encoding
from solvers.backends.sat.engines import Session
from solvers.backends.sat.numbers import Truths
from solvers.backends.sat.search import SatDescent
from solvers.errors import BadAnswer, GaveUp, Unsupported
from solvers.flat import FlatModel
from solvers.formats.dimacs.formula import parse
from solvers.interface import Search, count_up, taking
from solvers.modelling.model import Model
from solvers.problem import Problem, Solution
from solvers.search.general import LARGEST_MODEL
from solvers.search.statistics import Statistic, leading_statistic, snake_case

_EXIT_CODES = {0: None, 10: True, 20: False}  # whether each says that the formula is satisfiable
_STATUSES = {"s SATISFIABLE": True, "s UNSATISFIABLE": False}
_EXACT = re.compile(r"c s exact arb int (-?[0-9]+)")
_PLAIN_COUNT = re.compile(r"s p?mc (-?[0-9]+)")
_INEXACT = re.compile(
    r"""
      c[ ]s[ ]approx\b.*                                  # an estimate
    | c[ ](o[ ])?\[appmc\][ ]Number[ ]of[ ]solutions.*    # ApproxMC says this, and then gives its estimate as "s mc"
    | (c[ ]s[ ]exact[ ](?!arb[ ]int)[a-z -]+ | s[ ]p?mc)  # a count that is not an integer, but
      [ ][0-9]+ ([./][0-9]+)? ([eE][-+]?[0-9]+)?          # a fraction or a number in floating point
    """,
    re.VERBOSE,
)
_ANSWER = re.compile(r"(s|v|c s exact)( |$)")  # how a line begins that must be understood
_VALUES = re.compile(r"v(\s+-?[0-9]{1,10})*")
_TIME_LABELS = "total process time since initialization|process-time|CPU time|Total time[^:]*"  # of several solvers
_SECONDS = re.compile(rf"c (?:o )?(?:{_TIME_LABELS})\s*:.*?([0-9]+\.[0-9]+)(?:\s+s|\s+seconds)?")
_COUNTER = re.compile(r"c (?:o )?(conflicts|decisions|propagations|restarts)\s*:\s*([0-9]{1,30})\b")
# Any other "c name: value". A number among the words of the name marks a line of a log, such as "c restart 12: ...".
_STATISTIC = re.compile(r"c (?:o )?(?P<name>[A-Za-z][\w./()-]*(?: [A-Za-z(][\w./()-]*){0,5}) ?: ?(?P<value>(?!//).+)")


class DimacsProgram(ProgramSolver):
    """A SAT solver or a model counter of the user's."""

    scope = f"any model, and any puzzle whose model has at most {LARGEST_MODEL:,} values"
    takes = TAKES
    suffix = ".cnf"
    own_format = "dimacs"

    def search_of_file(self, problem: Problem, data: bytes, optimize: bool) -> Search | None:
        if optimize:  # a bound on the objective needs clauses that are not in the file
            return None
        assert isinstance(problem, Model)
        parsed = parse(data, problem.label)
        formula = _Formula(self.program(), parsed.variables, parsed.shown)
        formula.add(parsed.clauses)
        if parsed.is_standard:
            formula.verbatim = data
        return _DimacsSearch(formula, lambda truths: problem.decode(tuple([int(each > 0) for each in truths])))

    def search_of_model(self, model: FlatModel) -> Search:
        encoding = Encoding(model, "pairwise")
        if model.cost:
            return SatDescent(model, encoding, _Formula(self.program(), encoding.cnf.variables))
        outputs = encoding.variables_of(model.outputs)
        formula = _Formula(self.program(), encoding.cnf.variables, outputs if model.hides_choices else None)
        formula.add(encoding.cnf.clauses)
        return _DimacsSearch(formula, encoding.decode, outputs, [model.domains[each] for each in model.outputs])


@dataclass
class _Result:
    """What one run says: an exact count, that the formula is unsatisfiable, or that it is satisfiable."""

    satisfiable: bool | None = None
    count: int | None = None
    is_unprojected: bool = False  # whether the counter says that it counted all the variables
    literals: list[int] = field(default_factory=list)  # from the v lines, with the closing 0
    statistics: dict[str, Statistic] = field(default_factory=dict)


def _read_into(answer: _Result, run: ProgramRun) -> None:
    """Read the lines and the exit code of the SAT and model counting competitions."""
    claims: set[bool | None] = set()
    exact: set[int] = set()
    plain: set[int] = set()
    is_inexact = has_given_up = False
    for printed in run.lines():
        line = " ".join(printed.split())
        if line in _STATUSES:
            claims.add(_STATUSES[line])
        elif line in ("s UNKNOWN", "s INDETERMINATE"):
            has_given_up = True
        elif _VALUES.fullmatch(line):
            answer.literals += map(int, line.split()[1:])
        elif found := _EXACT.fullmatch(line):
            exact.add(int(Decimal(found[1])))  # int() alone refuses more than 4,300 digits
        elif found := _PLAIN_COUNT.fullmatch(line):
            plain.add(int(Decimal(found[1])))
        elif _INEXACT.fullmatch(line):
            is_inexact = True
        elif _ANSWER.match(line):
            raise run.unreadable(line)
        elif line == "c s type mc":
            answer.is_unprojected = True
        elif found := _SECONDS.fullmatch(line):
            answer.statistics["own_seconds"] = float(found[1])
        elif found := _COUNTER.match(line):
            answer.statistics[found[1]] = int(found[2])
        elif found := _STATISTIC.fullmatch(line):
            answer.statistics[snake_case(found["name"])] = leading_statistic(found["value"])

    code = run.exit_code()
    if code not in _EXIT_CODES:
        raise run.failure(f"ended with code {code}")
    if has_given_up:
        raise GaveUp("the program stopped without an answer")
    if is_inexact and not exact:
        raise Unsupported("gives an approximate count, which is no count")
    counts = exact if is_inexact else exact | plain
    claims.update([_EXIT_CODES[code]], (count != 0 for count in counts))
    claims.discard(None)
    if len(claims) > 1 or len(counts) > 1 or (False in claims and any(answer.literals)):
        raise run.failure("contradicted itself, in its lines or its exit code")
    if not claims:
        raise run.failure("printed no answer: neither an s line nor a count")
    answer.satisfiable = claims.pop()
    answer.count = counts.pop() if counts else None


class _Formula(Session):
    """A formula, and a program that is run afresh on it for each question."""

    def __init__(self, program: Program, variables: int, shown: Iterable[int] | None = None) -> None:
        self.program = program
        self.variables = variables
        self.shown = None if shown is None else sorted(set(shown))
        self.clauses: list[Sequence[int]] = []
        self.verbatim: bytes | None = None  # the user's own file, for as long as it is the whole formula
        self._text = bytearray()

    def add(self, clauses: Iterable[Sequence[int]]) -> None:
        added = list(clauses)
        self.clauses += added
        self.variables = max(self.variables, max(map(abs, chain.from_iterable(added)), default=0))
        self._text += _written(added)
        self.verbatim = None

    def ask(self, assumptions: Sequence[int] = ()) -> _Result:
        variables = max([self.variables, *map(abs, assumptions)])
        header = f"p cnf {variables} {len(self.clauses) + len(assumptions)}\n"
        if self.shown is not None:
            header = f"c t pmc\n{header}" + " ".join(["c p show", *map(str, self.shown), "0\n"])
        text = self.verbatim or header.encode() + self._text + _written([literal] for literal in assumptions)
        answer = _Result()
        with self.program.run(text) as run:
            try:
                _read_into(answer, run)
            finally:
                self.program.add_counters(answer.statistics | {"runs": 1})
        return answer

    def solve(self, assumptions: Sequence[int] = ()) -> list[int] | None:
        return self.model_in(self.ask(assumptions), assumptions)

    def model_in(self, answer: _Result, assumptions: Sequence[int] = ()) -> list[int] | None:
        """The model that the program printed, in which a variable that it left out is false.

        The model is checked. Otherwise a wrong one could come back for ever, however often it is ruled out.
        """
        if not answer.satisfiable:
            return None
        if not answer.literals and answer.count is not None:
            raise Unsupported("counts solutions but cannot show them")
        if answer.literals[-1:] != [0]:
            raise BadAnswer("it found the formula satisfiable, but printed no v lines that end with 0")
        given = set(answer.literals)
        if any(-literal in given for literal in given if literal):
            raise BadAnswer("it printed a variable as both true and false")
        variables = max([self.variables, *map(abs, assumptions)])
        truths = [variable if variable in given else -variable for variable in range(1, variables + 1)]
        true = set(truths)
        if any(map(true.isdisjoint, self.clauses)) or not true.issuperset(assumptions):
            raise BadAnswer("the values that it printed do not satisfy the formula")
        return truths

    def counters(self) -> dict[str, Any]:
        return self.program.statistics


def _written(clauses: Iterable[Sequence[int]]) -> bytes:
    return "".join([" ".join([*map(str, clause), "0\n"]) for clause in clauses]).encode()


class _DimacsSearch(Search):
    """Solutions differ on the `deciding` variables: by default, those that the formula shows.

    `domains` are those of the model's outputs, if the formula encodes a model.
    """

    projects = True

    def __init__(
        self,
        formula: _Formula,
        decode: Callable[[Truths], Solution],
        deciding: Sequence[int] | None = None,
        domains: Sequence[Sized] = (),
    ) -> None:
        self._formula = formula
        self.statistics = formula.program.statistics
        self._decode = decode
        if deciding is None:
            deciding = range(1, formula.variables + 1) if formula.shown is None else formula.shown
        self._deciding = deciding
        self._domains = domains or [(False, True)] * len(deciding)
        self.statistics.update(variables=formula.variables, clauses=len(formula.clauses))

    def solutions(self) -> Iterator[Solution]:
        yield from map(self._decode, self._models(self._formula.ask(), self._deciding))

    def count(self, limit: int | None = None) -> int:
        formula = self._formula
        first = self._formula.ask()
        hides_variables = formula.shown is not None and len(formula.shown) < formula.variables
        if first.count is None:
            count = self._count_by_listing(first, limit)
        elif first.count > 0 and first.is_unprojected and hides_variables:
            raise Unsupported("counted all the variables, and not just the outputs: it cannot project")
        else:
            count = possible_count(first.count, self._domains)
            if first.literals:
                formula.model_in(first)  # a counter need not print a solution, but one that it prints must be right
        return count if limit is None else min(count, limit)

    def _count_by_listing(self, first: _Result, limit: int | None) -> int:
        """Each variable that is in no clause doubles the count, and is not listed."""
        used = set(map(abs, chain.from_iterable(self._formula.clauses)))
        listed = [variable for variable in self._deciding if variable in used]
        factor: int = 2 ** (len(self._deciding) - len(listed))
        most = None if limit is None else (limit + factor - 1) // factor
        with taking(self._models(first, listed), most) as models:
            return factor * count_up(self, models)

    def _models(self, answer: _Result, variables: Sequence[int]) -> Iterator[Truths]:
        while (truths := self._formula.model_in(answer)) is not None:
            yield truths
            if not variables:
                return
            self._formula.add([[-truths[variable - 1] for variable in variables]])
            answer = self._formula.ask()
