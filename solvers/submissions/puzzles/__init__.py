"""For each puzzle: how an instance is put to someone's solver, and how its answer is read."""

from typing import Any

from solvers.submissions.puzzles.knights_tour import TourPuzzle
from solvers.submissions.puzzles.queens import QueensPuzzle
from solvers.submissions.puzzles.sudoku import SudokuPuzzle
from solvers.submissions.puzzles.word_search import WordPuzzle
from solvers.submissions.questions import Puzzle

PUZZLES: dict[str, Puzzle[Any]] = {
    "queens": QueensPuzzle(),
    "sudoku": SudokuPuzzle(),
    "word-search": WordPuzzle(),
    "knights-tour": TourPuzzle(),
}
