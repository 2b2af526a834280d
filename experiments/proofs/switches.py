"""A model in which each constraint, or each given of a puzzle, holds only if its switch is on.

A constraint is switched as `switch implies constraint`, before any flattening. So all that it implies goes off with it:
its decomposition, the domains that it would narrow, and that its divisors and indexes are valid.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from solvers.errors import InputError
from solvers.modelling.constraints.permutations import AllDifferent, Circuit
from solvers.modelling.domain import Domain
from solvers.modelling.expression import And, Condition, Expression, Or
from solvers.modelling.logic import Within, implies
from solvers.modelling.model import Model
from solvers.modelling.origins import UNKNOWN
from solvers.modelling.variables import Term, Variable
from solvers.problem import Problem
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.queens import Queens
from solvers.problems.squares import Square, square_name
from solvers.problems.sudoku import Sudoku, from_cells
from solvers.problems.word_search import WordSearch


class Part(NamedTuple):
    """A constraint or a given, as its author knows it."""

    name: str | None
    where: str | None
    text: str = ""
    constraint: str | None = None  # with its own variables and numbers, if one line of text can state many
    squares: Sequence[Square] = ()  # of a puzzle's board


class Switched(Model):
    """It shares the variables of `model`. The `rules` always hold."""

    def __init__(self, model: Model, rules: Iterable[Condition] = ()) -> None:
        super().__init__()
        self._variables = {variable.name: variable for variable in model.variables}
        self.add_from(UNKNOWN, rules)
        self.parts: list[Part] = []
        self.switches: list[Variable] = []  # one for each part

    def add_switched(self, part: Part, condition: Expression) -> None:
        switch = self.bool_var(f"\0switch {len(self.parts)}")  # no user's variable has such a name
        self.add_from(UNKNOWN, [Or([switch == 0, condition])])
        self.parts.append(part)
        self.switches.append(switch)

    def add_counting(self) -> None:
        """Add what the encoding knows of an all-different that must hold, for those that need not.

        Clause learning would need exponential time to see that there are too few values, or none to spare.
        """
        for constraint in self.constraints:
            for inner in _permutations_in(constraint):
                values = Domain.covering(span for term in inner.operands for span in _values_of(term).intervals)
                if len(values) < len(inner.operands):
                    self.add_from(UNKNOWN, [~inner])
                elif len(values) == len(inner.operands):
                    each_is_used = And(Or(term == value for term in inner.operands) for value in values)
                    self.add_from(UNKNOWN, [implies(inner, each_is_used)])


def _permutations_in(condition: Expression) -> Iterator[Condition]:
    for operand in condition.operands:
        if isinstance(operand, AllDifferent | Circuit):
            yield operand
        elif isinstance(operand, Condition):
            yield from _permutations_in(operand)


def _values_of(term: Expression) -> Domain:
    return term.variable.values.shifted(term.offset) if isinstance(term, Term) else Domain.between(*term.span)


def switched(problem: Problem) -> Switched:
    """Raises InputError for a puzzle whose givens cannot be told from its rules."""
    match problem:
        case Queens():
            return _queens(problem)
        case Sudoku():
            return _sudoku(problem)
        case KnightsTour():
            return _tour(problem)
        case WordSearch():
            return _word_search(problem)
    return _constraints(problem.to_model())


def _constraints(model: Model) -> Switched:
    result = Switched(model)
    for index, constraint in enumerate(model.constraints):
        result.add_switched(Part(*model.origin(index), constraint.briefly()), constraint)
    if (objective := model.objective) is not None and objective.partial:
        # A comparison is false where an operand is undefined.
        result.add_switched(Part("the objective has a value", None, objective.briefly()), objective == objective)
    return result


def _rules_of(blank: Problem) -> tuple[Switched, Sequence[Variable]]:
    model = blank.to_model()
    return Switched(model, model.constraints), model.variables


def _queens(queens: Queens) -> Switched:
    result, columns = _rules_of(Queens(queens.n))
    for name, squares in (("placed queen", queens.placed), ("blocked square", queens.blocked)):
        for row, column in squares:
            part = Part(name, square_name(queens.n, queens.n, (row, column)), squares=[(row, column)])
            result.add_switched(part, columns[row] == column if name == "placed queen" else columns[row] != column)
    return result


def _sudoku(sudoku: Sudoku) -> Switched:
    result, cells = _rules_of(from_cells(bytes(len(sudoku.cells)), sudoku.box))
    for index, given in enumerate(sudoku.cells):
        if given:
            row, column = divmod(index, sudoku.size)
            part = Part(f"given {given}", f"row {row + 1}, column {column + 1}", squares=[(row, column)])
            result.add_switched(part, cells[index] == given)
    return result


def _tour(tour: KnightsTour) -> Switched:
    """A closed tour passes every square, so its start rules nothing out."""
    result, variables = _rules_of(KnightsTour(tour.rows, tour.columns, closed=tour.closed))
    if tour.start and not tour.closed:
        row, column = tour.start
        part = Part("start", square_name(tour.rows, tour.columns, tour.start), squares=[tour.start])
        result.add_switched(part, variables[-1] == row * tour.columns + column)
    return result


def _word_search(search: WordSearch) -> Switched:
    """The rules ask for a path as long as the word. The givens are the word's letters."""
    if search.has_tiles:
        raise InputError("explain cannot take a word that a tile of several letters spells a part of")
    width = len(search.grid[0])
    result, path = _rules_of(WordSearch(["a" * width] * len(search.grid), "a" * len(search.letters), search.moves))
    homes = search.to_model().variables
    for place, letter in enumerate(search.letters):
        cells = homes[place].values
        part = Part(f"letter {letter}", f"place {place + 1} of the word", squares=[divmod(c, width) for c in cells])
        result.add_switched(part, Within(path[place], cells))
    return result
