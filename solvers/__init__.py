"""Interchangeable constraint solvers behind one interface, and the puzzles that they solve."""

from solvers.errors import GaveUp, InputError, Unsupported
from solvers.interface import Search, Solver
from solvers.modelling.model import Model
from solvers.problem import Problem
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.queens import Queens
from solvers.problems.sudoku import Sudoku
from solvers.problems.word_search import WordSearch
from solvers.registry import get_solver

__all__ = [
    "GaveUp",
    "InputError",
    "KnightsTour",
    "Model",
    "Problem",
    "Queens",
    "Search",
    "Solver",
    "Sudoku",
    "Unsupported",
    "WordSearch",
    "get_solver",
]
