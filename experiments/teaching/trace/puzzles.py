"""Each puzzle's own words for a search."""

from collections.abc import Iterable, Mapping

from experiments.teaching.trace.narrator import MOST_LISTED, Narrator, shortened
from experiments.teaching.trace.steps import DeadEnd, Pair, Removal
from solvers import KnightsTour, Problem, Queens, Sudoku, WordSearch
from solvers.backends.backtracking.rules import AllDifferentRule, NoSubtourRule, Rule
from solvers.modelling.expression import Condition
from solvers.problems.queens import images

# In the order of `images`.
_SYMMETRIES = (
    "as it is",
    "mirrored left to right",
    "mirrored top to bottom",
    "turned half round",
    "mirrored in the falling diagonal",
    "turned a quarter clockwise",
    "turned a quarter anticlockwise",
    "mirrored in the rising diagonal",
)


def shared_line(square: Pair, other: Pair) -> str | None:
    """The row, column or diagonal that two squares are both on."""
    row, column = square
    other_row, other_column = other
    if row == other_row:
        return f"row {row}"
    if column == other_column:
        return f"column {column}"
    if row + column == other_row + other_column:
        return f"diagonal r + c = {row + column}"
    if row - column == other_row - other_column:
        return f"diagonal r - c = {row - column}"
    return None


class QueensNarrator(Narrator):
    """A variable is a row, and its value is the queen's column."""

    view = "queens"
    noun = "square"
    problem: Queens

    def givens(self) -> dict[int, int]:
        return dict(self.problem.placed)

    def name(self, variable: int) -> str:
        return f"row {variable}"

    def choice(self, variable: int, value: int) -> str:
        return f"row {variable}, column {value}"

    def value(self, variable: int, value: int) -> str:
        return f"column {value}"

    def choices(self, variable: int, values: list[int]) -> str:
        return f"row {variable} at column{'s' * (len(values) > 1)} {shortened(values)}"

    def attack(self, square: Pair, rival: Pair) -> str:
        """The objection to a square that the queen on `rival` attacks."""
        if square[0] == rival[0]:
            return f"shares row {rival[0]} with the queen in column {rival[1]}"
        return f"shares {shared_line(square, rival)} with {self._queen(rival)}"

    def _queen(self, square: Pair) -> str:
        return f"the {'given ' * (square in self.problem.placed)}queen in row {square[0]}"

    def taken(self, rule: Rule, refused: Pair, rival: Pair) -> str:
        return self.attack(refused, rival)

    def cause(self, removal: Removal) -> str:
        if removal.value is None:
            which = "either" if len(removal.left) == 2 else "any of them"
            return f"{self.premise(removal)}, and a queen on {which} would attack"
        if removal.is_direct:
            return f"{self._queen((removal.source, removal.value))} attacks"
        return f"{self.premise(removal)}, and a queen there would attack"

    def dropped(self, values: tuple[int, ...]) -> str:
        least, symmetry = min(zip(images(values), _SYMMETRIES, strict=True))
        return f"the board is full, but --distinct drops it: {symmetry} it is {list(least)}, which stands for both"

    def no_values(self, variable: int) -> str:
        if sum(row == variable for row, _ in self.problem.placed) > 1:
            return f"row {variable} has more than one given queen"
        if variable in self.givens():
            return f"the given queen in row {variable} is on a blocked square"
        return f"every square of row {variable} is blocked"


class _Sudoku(Narrator):
    view = "sudoku"
    noun = "digit"
    problem: Sudoku

    def taken(self, rule: Rule, refused: Pair, rival: Pair) -> str:
        size = self.problem.size
        unit = "box"
        if len({cell // size for cell in rule.variables}) == 1:
            unit = "row"
        elif len({cell % size for cell in rule.variables}) == 1:
            unit = "column"
        return f"its {unit} already has a {rival[1]}, at {self.name(rival[0])}"

    def cause(self, removal: Removal) -> str:
        if removal.is_direct:
            given = "given " * (removal.standing == "given")
            return f"the {given}{removal.value} at {self.name(removal.source)} rules out"
        return f"{self.premise(removal)}, which rules out"

    def listing(self, pairs: Iterable[Pair]) -> str:
        """One cause removes only its own digit."""
        cells, digits = zip(*sorted(pairs), strict=True)
        return f"{digits[0]} at {shortened(map(self.name, cells), most=MOST_LISTED)}"


class _WordSearch(Narrator):
    """A variable is a letter of the word, and its value is a cell."""

    view = "word-search"
    noun = "cell"
    problem: WordSearch

    def givens(self) -> dict[int, int]:
        return {}

    def name(self, variable: int) -> str:
        return f"letter {variable + 1} ({self.problem.letters[variable]})"

    def value(self, variable: int, value: int) -> str:
        row, column = divmod(value, len(self.problem.grid[0]))
        return f"{row},{column}"

    def choices(self, variable: int, values: list[int]) -> str:
        return f"{self.name(variable)} at {shortened((self.value(variable, each) for each in values), ' and ')}"

    def _joined(self, letters: Iterable[int]) -> str:
        *others, last = map(self.name, letters)
        return f"{', '.join(others)} and {last} must be neighbours{' in a line' * (len(others) > 1)}"

    def taken(self, rule: Rule, refused: Pair, rival: Pair) -> str:
        return f"that cell is already used for {self.name(rival[0])}"

    def objection(self, rule: Rule, assigned: Mapping[int, int]) -> str:
        return f"{self._joined(rule.variables)}, and from here they cannot be"

    def cause(self, removal: Removal) -> str:
        if isinstance(removal.rule, AllDifferentRule):
            return f"{self.premise(removal)}, and no cell is used twice, which rules out"
        if removal.value is None:
            return f"{self._joined(removal.rule.variables)}, which rules out"
        return f"{self.premise(removal)}, and {self._joined(removal.rule.variables)}, which rules out"

    def dead_end(self, dead_end: DeadEnd) -> str:
        if dead_end.emptied is None:
            return f"no way on, as {self._joined(dead_end.rule.variables)}"
        return super().dead_end(dead_end)

    def no_values(self, variable: int) -> str:
        return f"{self.name(variable)} is nowhere in the grid"

    def cannot_hold(self, constraint: Condition, text: str) -> str:
        letters = sorted(variable.index for variable in constraint.variables())
        return f"{self._joined(letters)}, and nowhere in the grid are they"


class _KnightsTour(Narrator):
    """The model has a variable for each square: where the knight goes from it."""

    view = "knights-tour"
    noun = "move"
    problem: KnightsTour

    def givens(self) -> dict[int, int]:
        if self.problem.closed or not self.problem.start:
            return {}
        row, column = self.problem.start
        return {self.problem.rows * self.problem.columns: row * self.problem.columns + column}

    def _square(self, node: int, off_the_board: str) -> str:
        row, column = divmod(node, self.problem.columns)
        if row == self.problem.rows:
            return off_the_board
        return f"{row},{column}"

    def name(self, variable: int) -> str:
        if square := self._square(variable, ""):
            return f"square {square}"
        return "the start"

    def value(self, variable: int, value: int) -> str:
        return self._square(value, "end")

    def choices(self, variable: int, values: list[int]) -> str:
        return (
            f"{self._square(variable, 'start')} -> {shortened((self.value(variable, each) for each in values), ' or ')}"
        )

    def taken(self, rule: Rule, refused: Pair, rival: Pair) -> str:
        return f"the tour already has {self.choice(*rival)}"

    def objection(self, rule: Rule, assigned: Mapping[int, int]) -> str:
        if isinstance(rule, NoSubtourRule):
            return "finishes a tour that leaves squares out, or closes a loop that does"
        return "would give the cycle backwards, and each is counted one way only"

    def cause(self, removal: Removal) -> str:
        if isinstance(removal.rule, NoSubtourRule):
            return "the path must not finish or close while it leaves squares out, which rules out"
        if not isinstance(removal.rule, AllDifferentRule):
            return "each cycle is counted one way round only, which rules out"
        assert removal.value is not None
        once = "no square is entered twice" if self._square(removal.value, "") else "a tour has one end"
        if removal.is_direct:
            return f"{self.premise(removal)}, and {once}, which rules out"
        return f"only {self.choice(removal.source, removal.value)} is left from there, and {once}, which rules out"

    def dead_end(self, dead_end: DeadEnd) -> str:
        if dead_end.emptied is None:
            return "only the cycle's other direction, and each is counted one way only"
        return f"no move from {self.name(dead_end.emptied)}"

    def no_values(self, variable: int) -> str:
        return f"a knight has no move from {self.name(variable)}"


_NARRATORS = {Queens: QueensNarrator, Sudoku: _Sudoku, WordSearch: _WordSearch, KnightsTour: _KnightsTour}


def narrator_for(problem: Problem) -> Narrator:
    """The puzzle's own narrator, or the one for any model."""
    if isinstance(problem, WordSearch) and problem.has_tiles:
        return Narrator(problem)  # its values are not simply cells
    for kind, narrator in _NARRATORS.items():
        if isinstance(problem, kind):
            return narrator(problem)
    return Narrator(problem)
