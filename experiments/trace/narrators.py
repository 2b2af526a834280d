"""A search's variables and values, in each puzzle's own words."""

from collections.abc import Mapping
from functools import cached_property

from solvers import KnightsTour, Problem, Queens, Sudoku, WordSearch
from solvers.backends.backtracking import Backtracking
from solvers.backends.backtracking.arithmetic import AtMostRule
from solvers.backends.backtracking.rules import AllDifferentRule, NoSubtourRule, Rule, TableRule
from solvers.flat import FlatModel
from solvers.flat.flatten import flatten


class Narrator:
    """For any model. `view` names the drawing that the page uses."""

    view = "model"

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @cached_property
    def _model(self) -> FlatModel:
        return flatten(self.problem.to_model(), Backtracking.takes)

    def name(self, variable: int) -> str:
        return self._model.name(variable)

    def choice(self, variable: int, value: int) -> str:
        """Giving a variable a value."""
        return f"{self.name(variable)} = {value}"

    def objection(self, assigned: Mapping[int, int], variable: int, value: int, rule: Rule | None) -> str:
        """Why `rule` refuses the value, beside those already assigned."""
        assert rule
        if isinstance(rule, AllDifferentRule):
            rival = rule.rival(assigned, variable, value)[0]
            assert rival is not None
            return self.taken(rival, assigned[rival], variable)
        if isinstance(rule, NoSubtourRule):
            return "closes a loop that leaves something out"
        others = ", ".join(self.name(other) for other in rule.variables if other != variable)
        if isinstance(rule, AtMostRule):
            return f"puts the sum with {others} out of reach"
        if isinstance(rule, TableRule):
            return self.no_row(others)
        return f"breaks a constraint with {others}"

    def taken(self, rival: int, value: int, variable: int) -> str:
        """The objection when `rival` has the value already."""
        return f"breaks an all-different with {self.choice(rival, value)}"

    def no_row(self, others: str) -> str:
        """The objection of a table on the variables named in `others`."""
        return f"fits no row of the table with {others}"

    def dead_end(self, emptied: int | None) -> str:
        """Why inference failed: it left the variable `emptied` no value, or else a constraint cannot be met."""
        if emptied is None:
            return "leaves a constraint no way to hold"
        return f"leaves no choice for {self.name(emptied)}"


class _Queens(Narrator):
    view = "queens"

    def name(self, variable: int) -> str:
        return f"row {variable}"

    def choice(self, variable: int, value: int) -> str:
        return f"row {variable}, column {value}"

    def objection(self, assigned: Mapping[int, int], variable: int, value: int, rule: Rule | None) -> str:
        for row, column in assigned.items():
            if column == value:
                line = f"column {value}"
            elif row + column == variable + value:
                line = f"diagonal r + c = {variable + value}"
            elif row - column == variable - value:
                line = f"diagonal r - c = {variable - value}"
            else:
                continue
            return f"shares {line} with the queen in row {row}"
        raise AssertionError("a square was refused that no queen attacks")


class _Sudoku(Narrator):
    view = "sudoku"
    problem: Sudoku

    def taken(self, rival: int, value: int, variable: int) -> str:
        row, column = divmod(variable, self.problem.size)
        rival_row, rival_column = divmod(rival, self.problem.size)
        if row == rival_row:
            unit = "row"
        elif column == rival_column:
            unit = "column"
        else:
            unit = "box"
        return f"its {unit} already has a {value}, at {self.name(rival)}"


class _WordSearch(Narrator):
    view = "word-search"
    problem: WordSearch

    def name(self, variable: int) -> str:
        return f"letter {variable + 1} ({self.problem.letters[variable]})"

    def choice(self, variable: int, value: int) -> str:
        row, column = divmod(value, len(self.problem.grid[0]))
        return f"{self.name(variable)} at {row},{column}"

    def taken(self, rival: int, value: int, variable: int) -> str:
        return f"that cell is already used for {self.name(rival)}"

    def no_row(self, others: str) -> str:
        return f"does not join up with {others}"


class _KnightsTour(Narrator):
    """The model has a variable for each square: where the knight goes from it."""

    view = "knights-tour"
    problem: KnightsTour

    def _square(self, node: int, off_the_board: str) -> str:
        row, column = divmod(node, self.problem.columns)
        if row == self.problem.rows:
            return off_the_board
        return f"{row},{column}"

    def name(self, variable: int) -> str:
        return f"the move from {self._square(variable, 'the start')}"

    def choice(self, variable: int, value: int) -> str:
        return f"{self._square(variable, 'start')} -> {self._square(value, 'end')}"

    def taken(self, rival: int, value: int, variable: int) -> str:
        return f"the tour already has {self.choice(rival, value)}"

    def no_row(self, others: str) -> str:
        return "would give the cycle backwards, and each is counted one way only"


_NARRATORS = {Queens: _Queens, Sudoku: _Sudoku, WordSearch: _WordSearch, KnightsTour: _KnightsTour}


def narrator_for(problem: Problem) -> Narrator:
    """The puzzle's own narrator, or the one for any model."""
    if isinstance(problem, WordSearch) and problem.has_tiles:
        return Narrator(problem)  # its values are not simply cells
    for kind, narrator in _NARRATORS.items():
        if isinstance(problem, kind):
            return narrator(problem)
    return Narrator(problem)
