"""For each puzzle: how an instance is put to someone's solver, and how its answer is read."""

from typing import Any

from solvers.backends.external.submission.puzzles.base import Puzzle
from solvers.backends.external.submission.puzzles.knights_tour import TourPuzzle
from solvers.backends.external.submission.puzzles.queens import QueensPuzzle
from solvers.backends.external.submission.puzzles.sudoku import SudokuPuzzle
from solvers.backends.external.submission.puzzles.word_search import WordPuzzle

PUZZLES: dict[str, Puzzle[Any]] = {
    "queens": QueensPuzzle(),
    "sudoku": SudokuPuzzle(),
    "word-search": WordPuzzle(),
    "knights-tour": TourPuzzle(),
}
