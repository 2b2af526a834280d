"""The text that release 1.0 hashed to know an instance. Stored data depends on every character, so it never changes."""

import re
from collections.abc import Sequence
from typing import Any

from solvers import KnightsTour, Model, Problem, Queens, Sudoku, WordSearch

_PUZZLES = {Queens: "Queens", Sudoku: "Sudoku", WordSearch: "WordSearch", KnightsTour: "KnightsTour"}
_ADDRESS = re.compile(r" at 0x[0-9a-f]+", re.IGNORECASE)
_AFTER_A_NAME = re.compile(r"(?= [-+]( |$)| $|,( |$)|,?\))")  # where the text could go on from a variable's name


def text_of(problem: Problem) -> str | None:
    """None for a problem that release 1.0 could not have known again."""
    if type(problem) in _PUZZLES:
        fields = ", ".join(f"{key}={value!r}" for key, value in problem.identity().items())
        return f"{_PUZZLES[type(problem)]}({fields})"
    if isinstance(problem, Model):
        return _model(problem.identity())
    text = repr(problem)
    return None if _ADDRESS.search(text) else text


def is_reliable(problem: Problem) -> bool:
    """Whether no other problem has this one's text."""
    if isinstance(problem, Model):
        # Names were not quoted, so a variable named "x + 1" read the same as the term x + 1.
        names = {variable.name for variable in problem.variables}
        return not any(name[: place.start()] in names for name in names for place in _AFTER_A_NAME.finditer(name))
    states_its_own = type(problem).identity is not Problem.identity
    return type(problem) in _PUZZLES or not states_its_own


def _model(identity: dict[str, Any]) -> str:
    names = [name for name, _ in identity["variables"]]
    constraints = ", ".join(_constraint(names, *constraint) for constraint in identity["constraints"])
    return f"Model({dict(identity['variables'])}, [{constraints}])"


def _constraint(names: list[str], kind: str, terms: Sequence[tuple[int, int]], *details: Any) -> str:
    scope = ", ".join(_term(names[index], offset) for index, offset in terms)
    scope = f"({scope},)" if len(terms) == 1 else f"({scope})"
    spellings = {
        "all_different": "AllDifferent(terms={})",
        "table": "Table(terms={}, rows={})",
        "linear": "Linear(terms={}, coefficients={}, relation={!r}, bound={})",
        "circuit": "Circuit(terms={})",
    }
    return spellings[kind].format(scope, *details)


def _term(name: str, offset: int) -> str:
    if offset == 0:
        return name
    return f"{name} + {offset}" if offset > 0 else f"{name} - {-offset}"
