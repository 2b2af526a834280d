"""The text that release 1.0 hashed to know an instance. Stored data depends on every character, so it never changes."""

import re
from collections.abc import Sequence
from typing import Any

from solvers import KnightsTour, Model, Problem, Queens, Sudoku, WordSearch
from solvers.modelling.domain import Domain

_PUZZLES = {Queens: "Queens", Sudoku: "Sudoku", WordSearch: "WordSearch", KnightsTour: "KnightsTour"}
_CONSTRAINTS = {
    "AllDifferent": "AllDifferent(terms={})",
    "Table": "Table(terms={}, rows={})",
    "Linear": "Linear(terms={}, coefficients={}, relation={!r}, bound={})",
    "Circuit": "Circuit(terms={})",
}
_MOST_VALUES = 1_000_000  # of a variable
_MOST_LISTED = 4_000_000  # values in all; past that, the text is too long to make for every instance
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
    """Whether no other problem has this one's text, and the text is of a modest length."""
    if isinstance(problem, Model):
        if problem.model_size > _MOST_LISTED:
            return False
        # Names were not quoted, so a variable named "x + 1" read the same as the term x + 1.
        names = {variable.name for variable in problem.variables}
        return not any(name[: place.start()] in names for name in names for place in _AFTER_A_NAME.finditer(name))
    states_its_own = type(problem).identity is not Problem.identity
    return type(problem) in _PUZZLES or not states_its_own


def _model(identity: dict[str, Any]) -> str | None:
    """None if the model uses anything that came later."""
    domains = {name: Domain(intervals) for name, intervals in identity["variables"]}
    is_as_of_old = (
        identity.keys() == {"variables", "constraints"}
        and all(len(domain) <= _MOST_VALUES for domain in domains.values())
        and all(_is_as_of_old(*constraint) for constraint in identity["constraints"])
    )
    if not is_as_of_old:
        return None
    names = list(domains)
    constraints = ", ".join(_constraint(names, *constraint) for constraint in identity["constraints"])
    return f"Model({ {name: tuple(domain) for name, domain in domains.items()} }, [{constraints}])"


def _is_as_of_old(kind: str, operands: Sequence[Any], *_: Any) -> bool:
    return kind in _CONSTRAINTS and all(isinstance(operand[0], int) for operand in operands)


def _constraint(names: list[str], kind: str, terms: Sequence[tuple[int, int]], *details: Any) -> str:
    scope = ", ".join(_term(names[index], offset) for index, offset in terms)
    scope = f"({scope},)" if len(terms) == 1 else f"({scope})"
    return _CONSTRAINTS[kind].format(scope, *details)


def _term(name: str, offset: int) -> str:
    if offset == 0:
        return name
    return f"{name} + {offset}" if offset > 0 else f"{name} - {-offset}"
