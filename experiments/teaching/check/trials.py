"""The instances that a solver is tried on. Each comes after those that a simpler mistake would fail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

from solvers import KnightsTour, Model, Problem, Queens, Sudoku, WordSearch

QUEENS_SIZES = range(1, 10)
TOUR_SIZES = range(1, 6)
LARGER_TOURS = range(6, 9)  # plain backtracking may need hours for these


class Trial(NamedTuple):
    """One instance, with a hint for the mistake that it is there to catch."""

    problem: Problem
    label: str
    hint: str = ""
    is_optional: bool = False  # running out of time on it is no failure
    is_added: bool = False  # by the teacher


@dataclass(frozen=True)
class Assignment:
    """What the teacher has fixed. None leaves it to the solver, or to the default."""

    puzzle: str | None = None
    sizes: Sequence[int] | None = None
    task: Literal["count", "solve", "enumerate"] | None = None
    added: Sequence[Trial] = ()
    is_scored: bool = False  # the marking goes on after a failure, to find the share of the instances passed

    def trials(self, puzzle: str) -> list[Trial]:
        """The puzzle's own instances, and then those that were added."""
        match puzzle:
            case "queens":
                own = _queens(self.sizes)
            case "knights-tour":
                own = _tours(self.sizes)
            case "sudoku":
                own = _sudokus()
            case _:
                own = _word_searches()
        return [*own, *self.added]


def _queens(sizes: Sequence[int] | None) -> Iterator[Trial]:
    return (Trial(Queens(n), str(n)) for n in sizes or QUEENS_SIZES if n)


def _tours(sizes: Sequence[int] | None) -> Iterator[Trial]:
    none = "It takes a path that is too short, or a move that is not a knight's, for a tour."
    lost = (
        "A tour exists from every corner. Check that all eight moves are there, that a square is freed when "
        "the search backs out of it, and that it backs out at all: Warnsdorff's rule alone can get stuck."
    )
    hints = {1: "On a board of one square, the knight has finished before it moves.", 2: none, 3: none, 4: none}
    for n in sizes or [*TOUR_SIZES, *LARGER_TOURS]:
        if n:
            yield Trial(KnightsTour(n), f"{n}x{n}", hints.get(n, lost), is_optional=not sizes and n in LARGER_TOURS)


_UNDO = (
    "A digit that fits may still be wrong. After a dead end, blank the cell again and try the next digit, "
    "up to and including 9."
)
_GUESS = "Where no cell is forced, the solver must try a digit and be ready to take it back."
_DEAD_END = "When no digit fits a cell, the search has failed, and must say so: return False or None."

# None has several solutions, and plain backtracking settles each at once.
_SUDOKUS = {
    # Each blank here has one digit that fits. Too many mistakes fail it for any one hint to be right.
    "": [
        "329.46587145728639876953214..3281976298467351761395842.8.6194239328.4165614532798",
    ],
    "A grid with no blanks is solved already.": [
        "329146587145728639876953214453281976298467351761395842587619423932874165614532798",
    ],
    # These have many solutions if the rows, the columns or the boxes are not checked.
    _UNDO: [
        "7..1.46.....38.1......9..4321.......5.986..2..83271459352.1896.876.395.2.91.523.7",
        "53.1.689.9.2.74.5.16.5.83.4.458.79....865.4.2..1..9......9..245...71.6898594..713",
        "5.7...8.6136..84.794.5.71..31..2.5.86....5.4.895...721453..12.92.1.34...76..52.14",
    ],
    # These need a guess, or catch a check that skips one cell of a row or of a column.
    _GUESS: [
        ".48.5.7.99.72.63..65..9...4.7.6....582693.41....487....39..46...6....5..7....1...",
        "743......2.567931...6..4..8.1..4.........68...3.5.26..8..7.34.5.6945.2..5...68..3",
        "..8.....943..2...52...1....57.38..1.1.25...3..83.4.6.2627.5934.8..1..2........578",
        "..4.962815.6.2.79.....415.6...362475.3..5482...59..1...89...3.2.532.961...2.37958",
        ".5..1...91.83..7.4237...6188.9....217...215.65.2.8.4973.6.7.145...45..73.7513.9.2",
        "8.9....644...625896.54.873.....17.5335..4.82.1...83947..6.5149....6342155..8...7.",
    ],
    # These have no solution, and would have one if the rows, the columns or the boxes were not checked.
    _DEAD_END: [
        ".3...2.891...38......56.17429518.7363.4.5.89..1839..4262.8.591.54197362.9836.14.7",
        ".21.4569.3..2.9..7..9.18.422.69543..457832...893.764.5638..1.749754.3.1.1..6875.9",
        ".312..67848..71...75.89.3412....4789....8.5.389..3.46262975.1345749.3..631.4.2957",
    ],
}


def _sudokus() -> Iterator[Trial]:
    puzzles = [(text, hint) for hint, texts in _SUDOKUS.items() for text in texts]
    for number, (text, hint) in enumerate(puzzles, 1):
        cells = [int(cell) for cell in text.replace(".", "0")]
        label = f"9x9 #{number}"
        if hint == _DEAD_END:
            label += ", which has no solution"
        yield Trial(Sudoku([cells[start : start + 9] for start in range(0, 81, 9)]), label, hint)


def single_blanks() -> dict[int, list[Sudoku]]:
    """Grids with one blank, by the digit that belongs there. The blanks are spread over every row, column and box."""
    [full] = [trial.problem for trial in _sudokus() if isinstance(trial.problem, Sudoku) and all(trial.problem.cells)]
    grids: dict[int, list[Sudoku]] = {digit: [] for digit in range(1, 10)}
    for row, column in product(range(9), repeat=2):
        if (row + column) % 3 == 0:
            rows = [list(line) for line in full.rows]
            rows[row][column] = 0
            grids[full.rows[row][column]].append(Sudoku(rows))
    return grids


_SQUARE = "abc/def/ghi"
_WORD_SEARCHES = {
    "A word is found once its last letter matches, even if that cell has no neighbour left.": ["a in a"],
    "Every letter must match, the first and the last too.": ["x in ab/cd", "abx in ab/cd", "xb in ab/cd"],
    "The word may begin in any cell, the last row and column included.": ["d in ab/cd"],
    "A move is missing: to the right.": ["ab in ab/cd"],
    "A move is missing: down.": ["ac in ab/cd"],
    "A move is missing: to the left, as far as column 0.": ["ba in ab/cd"],
    "A move is missing: up, as far as row 0.": ["ca in ab/cd"],
    "Cells are neighbours only side by side, or one above the other: never diagonally.": ["ad in ab/cd", "bc in ab/cd"],
    "It steps off one edge and comes back at another. In Python, the index -1 is the last: test for 0 <= index.": [
        f"{word} in {_SQUARE}" for word in ("ac", "ag", "ca", "ga")
    ],
    "The path may turn at every cell, and may fill the board.": [f"abcfihgde in {_SQUARE}"],
    "The board need not be square: keep its rows and its columns apart.": ["cfe in abc/def", "efd in ab/cd/ef"],
    "A cell is used twice. Mark each cell while it is on the path, the first one too.": [
        f"{word} in {_SQUARE}" for word in ("aa", "aba", "abcb", "abeda", "abcfeb")
    ],
    "If the word cannot be finished from one cell with its first letter, go on to the next.": ["ac in ab/xy/ac"],
    "If one neighbour leads nowhere, try the others.": ["sae in sae/axx", "sae in sa/ax/ex"],
    "A cell is never freed. When the search backs out of a cell, unmark it, so that another path may use it.": [
        "saaae in sae/aax",
        "saaae in sa/aa/ex",
        "aab in baa",
        "aab in aaa/xxb/aax",
    ],
}


def _word_searches() -> Iterator[Trial]:
    for hint, labels in _WORD_SEARCHES.items():
        for label in labels:
            word, _, grid = label.partition(" in ")
            yield Trial(WordSearch(grid, word), label, hint)


def variants() -> list[Problem]:
    """Small instances of the variants that a Solver class may support, but that a plain function cannot be given."""
    empty_domain = Model()
    empty_domain.int_var("x", [])
    return [
        Queens(5, placed=[(1, 1)]),
        Queens(5, blocked=[(0, 0)]),
        Queens(5, distinct=True),
        Model(),
        empty_domain,
        Sudoku([[1, 1, 0, 0]] + [[0] * 4] * 3),
        Sudoku([[1, 2, 3, 4]] + [[0] * 4] * 3),
        *(WordSearch("aba/bab", word) for word in ("a", "aba", "abc")),
        *(WordSearch("aba/bab", "aba", moves) for moves in ("king", "straight")),
        KnightsTour(1),
        KnightsTour(3),
        KnightsTour(3, 4),
        KnightsTour(3, 10, closed=True),
    ]
