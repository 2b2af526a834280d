"""Interchangeable constraint solvers behind one interface, and the puzzles that they solve."""

from solvers import library
from solvers.errors import GaveUp, InputError, Unsupported
from solvers.interface import Optimum, Search, Solver
from solvers.loading.one_file import read
from solvers.modelling.logic import implies
from solvers.modelling.model import Model
from solvers.modelling.selection import element, maximum, minimum
from solvers.problem import Problem
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.queens import Queens
from solvers.problems.sudoku import Sudoku
from solvers.problems.word_search import WordSearch
from solvers.registry import get_solver
from solvers.search.general import GeneralSolver

__all__ = [
    "GaveUp",
    "GeneralSolver",
    "InputError",
    "KnightsTour",
    "Model",
    "Optimum",
    "Problem",
    "Queens",
    "Search",
    "Solver",
    "Sudoku",
    "Unsupported",
    "WordSearch",
    "element",
    "get_solver",
    "implies",
    "library",
    "maximum",
    "minimum",
    "read",
]
