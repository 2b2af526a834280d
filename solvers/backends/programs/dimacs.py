"""The protocol dimacs:PROGRAM {file}, for any SAT solver or model counter.

Which of the two a program is shows in its first answer. A SAT solver lists and optimises by being run again with
more clauses.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from itertools import chain
from typing import Any

from solvers.backends.programs.dimacs_output import Answer, answer_of
from solvers.backends.programs.process import ProgramRun, command_words, possible_count
from solvers.backends.sat.encoding import TAKES, Encoding
from solvers.backends.sat.engines import Session
from solvers.backends.sat.numbers import Truths
from solvers.backends.sat.search import SatDescent
from solvers.errors import BadAnswer, Unsupported
from solvers.flat import FlatModel
from solvers.formats.dimacs.formula import parse
from solvers.formats.source import source_of
from solvers.interface import Search, Solver, taking
from solvers.modelling.model import Model
from solvers.problem import Problem, Solution
from solvers.search.general import LARGEST_MODEL, GeneralSolver


def dimacs_backend(command: str) -> type[Solver]:
    words = command_words(command, "{file}")

    class DimacsProgram(GeneralSolver):
        """A SAT solver or a model counter of the user's."""

        scope = f"any model, and any puzzle whose model has at most {LARGEST_MODEL:,} values"
        lists_domains = False
        takes = TAKES

        def prepare(self, problem: Problem) -> Search:
            source = source_of(problem, "dimacs")
            if source is None or not isinstance(problem, Model):
                return super().prepare(problem)
            formula = parse(source, problem.label)
            program = _Program(words, formula.variables, formula.shown)
            program.add(formula.clauses)
            program.verbatim = source if formula.is_standard else None
            return _ProgramSearch(program, lambda truths: problem.decode(tuple([int(each > 0) for each in truths])))

        def translate(self, model: FlatModel) -> Search:
            encoding = Encoding(model, "pairwise")
            outputs = encoding.variables_of(model.outputs)
            program = _Program(words, encoding.cnf.variables, outputs if model.hides_choices else None)
            program.add(encoding.cnf.clauses)
            return _ProgramSearch(program, encoding.decode, outputs, [model.domains[each] for each in model.outputs])

        def translate_to_optimize(self, model: FlatModel) -> Search:
            encoding = Encoding(model, "pairwise")
            return SatDescent(model, encoding, _Program(words, encoding.cnf.variables))

    return DimacsProgram


class _Program(Session):
    """A formula, and a program that is run afresh on it for each question."""

    def __init__(self, words: Sequence[str], variables: int, shown: Iterable[int] | None = None) -> None:
        self._words = words
        self.variables = variables
        self.shown = None if shown is None else sorted(set(shown))
        self.clauses: list[Sequence[int]] = []
        self.verbatim: bytes | None = None  # the user's own file, for as long as it is the whole formula
        self._text = bytearray()
        self._totals: dict[str, int | float] = {}

    def add(self, clauses: Iterable[Sequence[int]]) -> None:
        added = list(clauses)
        self.clauses += added
        self.variables = max(self.variables, max(map(abs, chain.from_iterable(added)), default=0))
        self._text += _written(added)
        self.verbatim = None

    def ask(self, assumptions: Sequence[int] = ()) -> Answer:
        variables = max([self.variables, *map(abs, assumptions)])
        header = f"p cnf {variables} {len(self.clauses) + len(assumptions)}\n"
        if self.shown is not None:
            header = f"c t pmc\n{header}" + " ".join(["c p show", *map(str, self.shown), "0\n"])
        text = self.verbatim or header.encode() + self._text + _written([literal] for literal in assumptions)
        with ProgramRun(self._words, text, ".cnf") as run:
            answer = answer_of(run)
        for name, amount in (answer.statistics | {"runs": 1}).items():
            self._totals[name] = self._totals.get(name, 0) + amount
        return answer

    def solve(self, assumptions: Sequence[int] = ()) -> list[int] | None:
        return self.model_in(self.ask(assumptions), assumptions)

    def model_in(self, answer: Answer, assumptions: Sequence[int] = ()) -> list[int] | None:
        """It is checked, since a false one could come back for ever. A variable that it leaves out is false."""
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
        return self._totals


def _written(clauses: Iterable[Sequence[int]]) -> bytes:
    return "".join([" ".join([*map(str, clause), "0\n"]) for clause in clauses]).encode()


class _ProgramSearch(Search):
    """Solutions differ on the `deciding` variables: by default, those that the formula shows.

    `domains` are those of the model's outputs, if the formula encodes a model.
    """

    projects = True

    def __init__(
        self,
        program: _Program,
        decode: Callable[[Truths], Solution],
        deciding: Sequence[int] | None = None,
        domains: Sequence[Sized] = (),
    ) -> None:
        self._program = program
        self._decode = decode
        if deciding is None:
            deciding = range(1, program.variables + 1) if program.shown is None else program.shown
        self._deciding = deciding
        self._domains = domains or [(False, True)] * len(deciding)
        self.statistics.update(variables=program.variables, clauses=len(program.clauses))

    def solutions(self) -> Iterator[Solution]:
        yield from map(self._decode, self._models(self._ask(), self._deciding))

    def count(self, limit: int | None = None) -> int:
        program = self._program
        first = self._ask()
        hides_variables = program.shown is not None and len(program.shown) < program.variables
        if first.count is None:
            count = self._count_by_listing(first, limit)
        elif first.count > 0 and first.is_unprojected and hides_variables:
            raise Unsupported("counted all the variables, and not just the outputs: it cannot project")
        else:
            count = possible_count(first.count, self._domains)
            if first.literals:
                program.model_in(first)  # a counter need not print a solution, but one that it prints must be right
        return count if limit is None else min(count, limit)

    def _count_by_listing(self, first: Answer, limit: int | None) -> int:
        """Each variable that is in no clause doubles the count, and is not listed."""
        used = set(map(abs, chain.from_iterable(self._program.clauses)))
        listed = [variable for variable in self._deciding if variable in used]
        factor: int = 2 ** (len(self._deciding) - len(listed))
        with taking(self._models(first, listed), None if limit is None else -(-limit // factor)) as models:
            return factor * sum(1 for _ in models)

    def _models(self, answer: Answer, variables: Sequence[int]) -> Iterator[Truths]:
        while (truths := self._program.model_in(answer)) is not None:
            yield truths
            if not variables:
                return
            self._program.add([[-truths[variable - 1] for variable in variables]])
            answer = self._ask()

    def _ask(self) -> Answer:
        answer = self._program.ask()
        self.statistics.update(self._program.counters())
        return answer
