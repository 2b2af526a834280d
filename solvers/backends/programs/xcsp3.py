"""The protocol xcsp3:PROGRAM {file}, for any solver that reads XCSP3 and answers as in the XCSP competitions."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from math import prod
from typing import NamedTuple

from lxml import etree

from solvers.backends.programs.base import Program, ProgramSolver, possible_count
from solvers.backends.programs.process import FileContent
from solvers.backends.programs.xcsp3_output import Output
from solvers.errors import BadAnswer, GaveUp, InputError, Unsupported
from solvers.flat.model import FlatModel
from solvers.flat.overflow import require_within
from solvers.formats.xcsp3 import words
from solvers.formats.xcsp3.document import parser
from solvers.formats.xcsp3.scopes import spelled
from solvers.formats.xcsp3.variables import Xcsp3Model
from solvers.formats.xcsp3.writer import TAKES, Writing
from solvers.interface import SAMPLE_SIZE, Search, keep_found, keep_sample
from solvers.modelling.domain import Domain
from solvers.problem import Problem, Solution

_LARGEST_INTEGER = 2**31 - 1  # the solvers of the competition are written with 32 bits
_PARTS = re.compile(r"<list>([^<]*)</list>\s*<values>([^<]*)</values>")
_NOT_COMPLETE = "did not print d COMPLETE EXPLORATION, so there may be more solutions; ACE looks for all with -s=all"


class Xcsp3Program(ProgramSolver):
    """A program of the user's, which reads XCSP3."""

    takes = TAKES
    suffix = ".xml"
    own_format = "xcsp3"
    largest_integer = _LARGEST_INTEGER

    def search_of_file(self, problem: Problem, data: bytes, optimize: bool) -> Search:
        assert isinstance(problem, Xcsp3Model)
        instance = _as_it_is(problem, data, optimize)
        if not optimize:
            return _Listing(self.program(), instance, problem.decode)
        sign = 1 if problem.sense == "minimize" else -1
        return _Optimizing(self.program(), instance, problem.decode, problem.objective_of, sign)

    def search_of_model(self, model: FlatModel) -> Search:
        cost = model.cost
        if cost is None:
            return _Listing(self.program(), _written(model), tuple)

        def objective_of(values: Solution) -> int:
            return cost.as_stated(cost.of(values))

        return _Optimizing(self.program(), _written(model), tuple, objective_of, cost.sign)

    def warm_up(self, problem: Problem) -> None:
        """Each run starts the program afresh, so nothing stays warm."""


class _Wanted(NamedTuple):
    """A variable whose value is a part of each solution."""

    name: str
    values: Domain


@dataclass
class _Instance:
    """The text of a file, with the variables to look for in its solutions."""

    text: FileContent
    wanted: Sequence[_Wanted]
    shapes: words.Shapes
    largest_number: int  # counting the variables that the writer adds to the flat model's
    symbols: Mapping[str, int] = field(default_factory=dict)
    has_plain_objective: bool = True  # whether the program's objective is the same number as ours

    def __post_init__(self) -> None:
        self._names: dict[str, list[str]] = {}  # by the text of a <list>, which is the same in each solution

    def assignments(self, instantiation: str) -> Iterator[Solution]:
        """There are several if the value of a variable is *, which stands for any."""
        return _combinations(self._all_options(instantiation))

    def count(self, instantiation: str) -> int:
        """How many assignments it stands for."""
        return prod(map(len, self._all_options(instantiation)))

    def _all_options(self, instantiation: str) -> list[Sequence[int]]:
        try:
            given = self._words_by_name(instantiation)
            return [self._options(variable, given.get(variable.name)) for variable in self.wanted]
        except InputError as error:
            raise BadAnswer(f"its solution cannot be read: {error}") from None

    def _words_by_name(self, instantiation: str) -> dict[str, str]:
        parts = _PARTS.search(instantiation)
        if not parts:
            raise InputError("it has no <list> and <values>")
        if parts[1] not in self._names:
            self._names = {parts[1]: [name for word in parts[1].split() for name in self._cells(word)]}
        names = self._names[parts[1]]
        values = [value for word in parts[2].split() for value in words.repeated(word)]
        if len(values) < len(names):  # then x[] has left out the cells that are undefined or unused
            known = {variable.name for variable in self.wanted}
            names = [name for name in names if name in known or "[" not in name]
        if len(values) != len(names):
            raise InputError(f"it has {len(values):,} values for {len(self._names[parts[1]]):,} variables")
        return dict(zip(names, values, strict=True))

    def _cells(self, word: str) -> list[str]:
        return words.cell_names(*words.index_ranges(word, self.shapes)) if words.is_compact(word) else [word]

    def _options(self, variable: _Wanted, word: str | None) -> Sequence[int]:
        if word == "*" or (word is None and len(variable.values) == 1):
            return variable.values
        if word is None:
            raise InputError(f"it has no value for {variable.name}")
        return [self.symbols[word] if word in self.symbols else words.number(word)]


def _combinations(options: Sequence[Sequence[int]]) -> Iterator[Solution]:
    """As itertools.product, which would first list every value of a wide domain."""
    if not all(options):
        raise BadAnswer("it printed a solution, though a variable has no values")
    values = [choices[0] for choices in options]
    open_places = [place for place, choices in enumerate(options) if len(choices) > 1]
    positions = dict.fromkeys(open_places, 0)
    while True:
        yield tuple(values)
        for place in open_places:
            positions[place] = (positions[place] + 1) % len(options[place])
            values[place] = options[place][positions[place]]
            if positions[place]:
                break
        else:
            return


def _written(model: FlatModel) -> _Instance:
    writing = Writing(model)
    scopes = writing.scopes
    wanted = [_Wanted(scopes.names.get(variable, ""), domain) for variable, domain in enumerate(model.domains)]
    return _Instance(list(writing.lines()), wanted, scopes.declarations.shapes, scopes.largest_number)


def _as_it_is(model: Xcsp3Model, data: bytes, optimize: bool) -> _Instance:
    """The file that the model was read from."""
    if model.sense and not optimize:
        data = _without_objective(model, data)
    wanted = [_Wanted(variable.name, variable.values) for variable in model.variables]
    largest = max((max(-variable.span[0], variable.span[1]) for variable in model.variables), default=0)
    return _Instance(data, wanted, model.shapes, largest, model.symbols, not model.has_lex_objective)


def _without_objective(model: Xcsp3Model, data: bytes) -> bytes:
    """A program would optimise instead of counting. A variable that only the objective has must still count."""
    root = etree.fromstring(data, parser())
    root.set("type", "CSP")
    etree.strip_elements(root, "objectives")
    constraints = root.find("constraints")
    if constraints is None:
        constraints = etree.SubElement(root, "constraints")
    constrained = {variable.index for constraint in model.constraints for variable in constraint.variables()}
    symbols = list(model.symbols)
    for variable in model.variables:
        if variable.index not in constrained:
            values = spelled(variable.values)
            if variable.name in model.symbolic:
                values = " ".join(symbols[number] for number in variable.values)
            table = etree.SubElement(constraints, "extension")
            etree.SubElement(table, "list").text = variable.name
            etree.SubElement(table, "supports").text = values
    return etree.tostring(root)


class _Xcsp3Search(Search):
    """What counting and optimising share. `decode` makes a solution of the variables' values."""

    def __init__(self, program: Program, instance: _Instance, decode: Callable[[Solution], Solution]) -> None:
        require_within(_LARGEST_INTEGER, ("a number in its file", instance.largest_number))
        self.statistics = program.statistics
        self._program = program
        self.run = program.run(instance.text)
        self.output = Output(self.run)
        self.instance = instance
        self.decode = decode
        self.domains = [variable.values for variable in instance.wanted]

    @contextmanager
    def running(self) -> Iterator[None]:
        """The program runs within this block. Its counters are kept even if the search is closed early."""
        try:
            with self.run:
                yield
        finally:
            self._program.add_counters(self.output.counters)

    def require_consistent_status(self, printed: int) -> None:
        if self.output.found is not None:
            possible_count(self.output.found, self.domains)
        if self.output.status == "UNSATISFIABLE" and (printed or self.output.found):
            raise self.run.failure("found a solution, and then said UNSATISFIABLE")
        if self.output.status != "UNSATISFIABLE" and not printed and self.output.found == 0:
            raise self.run.failure(f"found no solution, and yet said {self.output.status}")


class _Listing(_Xcsp3Search):
    """The program's flags decide whether it finds one solution or all, and whether it prints each."""

    def solutions(self) -> Iterator[Solution]:
        listed = 0
        with self.running():
            for text in self.output.instantiations():
                for values in self.instance.assignments(text):
                    listed += 1
                    yield self.decode(values)
            self.require_consistent_status(listed)
        if not self.output.is_complete:
            raise Unsupported(_NOT_COMPLETE if listed else "printed no solution")
        if self._number_found(listed) > listed:
            raise Unsupported(f"printed only {listed:,} of the solutions that it counted; ACE prints each with -xe")

    def count(self, limit: int | None = None) -> int:
        listed = 0
        printed = 0
        sample: list[Solution] = []
        keep_sample(self, sample)
        with self.running():
            for text in self.output.instantiations():
                printed += 1
                listed += self.instance.count(text)
                if len(sample) < SAMPLE_SIZE.get():
                    sample += map(self.decode, islice(self.instance.assignments(text), SAMPLE_SIZE.get() - len(sample)))
                if limit is not None and listed >= limit:
                    return limit
                keep_found(self, listed)
            keep_found(self, self.output.found or listed)
            self.require_consistent_status(listed)
            if self.output.found is not None and self.output.found < printed:
                raise self.run.failure(f"counted {self.output.found:,}, and yet printed {printed:,} solutions")
        at_least = 0 if self.output.status == "UNSATISFIABLE" else max(self.output.found or 0, 1)
        if limit is not None and at_least >= limit:
            return limit
        if not self.output.is_complete:
            raise Unsupported(_NOT_COMPLETE)
        return possible_count(self._number_found(listed), self.domains)

    def _number_found(self, listed: int) -> int:
        """The count that the program stated. If it stated none, the number of solutions that it printed."""
        if self.output.found is not None:
            return self.output.found
        if not listed and self.output.status != "UNSATISFIABLE":
            raise Unsupported("printed neither a solution nor d FOUND SOLUTIONS")
        return listed


class _Optimizing(_Xcsp3Search):
    """`objective_of` gives a solution's objective as stated, and `sign` is 1 if less is better."""

    def __init__(
        self,
        program: Program,
        instance: _Instance,
        decode: Callable[[Solution], Solution],
        objective_of: Callable[[Solution], int | None],
        sign: int,
    ) -> None:
        super().__init__(program, instance, decode)
        self._objective_of = objective_of
        self._sign = sign

    def solutions(self) -> Iterator[Solution]:
        best = None
        with self.running():
            for text in self.output.instantiations():
                solution = self.decode(next(self.instance.assignments(text)))
                objective = self._objective_of(solution)
                if objective is None:
                    raise BadAnswer("it printed a solution for which the objective is undefined")
                if best is None or self._sign * objective < self._sign * best:
                    best = objective
                    yield solution
            self.require_consistent_status(int(best is not None))
            if self.output.status == "SATISFIABLE":
                raise GaveUp("it stopped without printing s OPTIMUM FOUND")
            if self.output.status == "OPTIMUM FOUND" and best is None:
                raise Unsupported("printed no solution with its optimum")
            if self.instance.has_plain_objective and self.output.objective not in (None, best):
                raise self.run.failure(f"claimed the objective {self.output.objective}, but its solution has {best}")
