"""Which function of a file solves a puzzle. Where two could, none is chosen."""

import re
from copy import deepcopy
from typing import Any, NamedTuple

from solvers.submissions.calling import Question, Unclear
from solvers.submissions.outline import SIZE_NAMES, Definition, Outline


class Signature(NamedTuple):
    """What a puzzle's function is given, and how it is known."""

    given: str
    arguments: int
    leetcode: tuple[str, ...]  # its names there
    words: str  # a pattern that files about this puzzle tend to match


SIGNATURES = {
    "queens": Signature("n", 1, ("solveNQueens", "totalNQueens"), "queen"),
    "sudoku": Signature("a grid", 1, ("solveSudoku",), "sudoku"),
    "word-search": Signature("a board and a word", 2, ("exist",), r"(?<![a-z])word"),
    "knights-tour": Signature("n", 1, (), "knight|tour"),
}

_HELPER = re.compile(
    r"(print|show|display|draw|render|format|is|check|valid|validate|verify|safe|can|read|parse|copy)( .*)?"
    r"|(print|show|display|draw|is|check)(board|grid|solution|sol|safe|valid).*"
    r"|(create|make|init\w*|new|empty|build|generate|get|reset|setup) ?(\w+ )?(board|grid|matrix|chessboard)"
)
_DRIVER = re.compile(r"(main|test|demo|bench|benchmark|time|timed|run)( .*)?")
_GRID_NAME = re.compile(r"b|bo|brd|.*(board|grid|puzzle|matrix|sudoku)|mat|arr")
_PLACE_NAME = re.compile(r".|.*(row|col|column|size|pos|position|index|idx|depth|cell|square|start|num|number)s?")
_WORD_NAME = re.compile(r".*word|target|w|s|string|text|pattern")


class NoEntry(Unclear):
    """Nothing in the file could be meant for this puzzle."""


def choose(outline: Outline, puzzle: str, name: str = "") -> Definition | None:
    """The function that solves `puzzle`, or None if the file is to be run as a script."""
    signature = SIGNATURES[puzzle]
    if name:
        return _named(outline, puzzle, outline.definitions[name])
    fitting = [one for one in outline.definitions.values() if _fits(one, puzzle)]
    candidates = [one for one in fitting if one.name in signature.leetcode]
    candidates = candidates or _likeliest(outline, puzzle, fitting)
    if outline.is_script:
        candidates = [one for one in candidates if _stands_alone(outline, puzzle, one)]
    if len(candidates) > 1:
        names = [one.name for one in candidates]
        advice = f"name one, as {outline.path}:{names[-1]}"
        raise Unclear(f"{outline.path} has several candidates ({', '.join(names)}): {advice}")
    if candidates:
        return candidates[0]
    if outline.is_script:
        return None
    raise NoEntry(
        f"{outline.path} has no function of {signature.given}, and prints nothing when run{advice_on(outline)}"
    )


def leetcode_puzzle(outline: Outline, name: str = "") -> str | None:
    """The puzzle that LeetCode's names show the file, or its function `name`, to be for."""
    names = {name} if name else outline.definitions.keys()
    puzzles = [puzzle for puzzle, signature in SIGNATURES.items() if names & set(signature.leetcode)]
    if len(puzzles) != 1 or (puzzles != ["queens"] and not name and _has_queens_function(outline)):
        return None
    return puzzles[0]


def _has_queens_function(outline: Outline) -> bool:
    of_size = [one for one in outline.definitions.values() if _fits(one, "queens") and _is_of_size(one)]
    return bool(of_size) and outline.speaks_of("queen")


def arguments_for(function: Definition, puzzle: str, question: Question) -> tuple[Any, ...]:
    """What to call the function with."""
    if not function.parameters:
        return ()
    if puzzle == "word-search" and _takes_word_first(function):
        return question.arguments[::-1]
    if function.further and function.required > len(question.arguments):
        return question.arguments + deepcopy(function.further)
    return question.arguments


def _takes_word_first(function: Definition) -> bool:
    return bool(function.parameters and _WORD_NAME.fullmatch(function.parameters[0].lower()))


def advice_on(outline: Outline) -> str:
    """What to do with a file that has no entry, as a sentence to follow another."""
    classes = [one.name for one in outline.definitions.values() if one.is_class and one.name != "Solution"]
    if classes:
        return f". To use the class {classes[0]}, add a function that calls it"
    for function in outline.definitions.values():
        if not function.parameters and not function.is_class and _searches(outline, function):
            return f". To call {function.name}() on its own instance, name it, as {outline.path}:{function.name}"
    if searches := [one for one in outline.definitions.values() if one.recurses and not one.is_class]:
        return f". To use {searches[0].name}({', '.join(searches[0].parameters)}), add a function that calls it"
    return ""


def _named(outline: Outline, puzzle: str, function: Definition) -> Definition:
    if _takes(function, puzzle) or not function.parameters:
        return function
    given = SIGNATURES[puzzle].given
    raise NoEntry(f"{outline.path}: {function.name} is neither a Solver subclass nor a function of {given} alone")


def _takes(function: Definition, puzzle: str) -> bool:
    """Whether it can be called with the puzzle's arguments."""
    if function.is_class:
        return False
    if function.required <= SIGNATURES[puzzle].arguments <= len(function.parameters):
        return True
    if function.further is None or puzzle == "word-search":
        return False
    return puzzle == "sudoku" or (_is_of_size(function) and not any(function.further))  # zeros suit every size


def _fits(function: Definition, puzzle: str) -> bool:
    """Whether its parameters are of the kind that the puzzle has to give."""
    if function.name.startswith("_") or not _takes(function, puzzle):
        return False
    first = function.parameters[0].lower()
    if puzzle == "sudoku":
        return not _is_of_size(function) and not function.steps_first
    if puzzle == "word-search":
        second = function.parameters[1].lower()
        follows_a_grid = _GRID_NAME.fullmatch(first) and not _PLACE_NAME.fullmatch(second)
        return _takes_word_first(function) or bool(_WORD_NAME.fullmatch(second) or follows_a_grid)
    if function.steps_first or function.indexes_first:
        return False
    if not _is_of_size(function) and SIZE_NAMES.intersection(function.parameters):
        return False
    return function.returns_data or not _GRID_NAME.fullmatch(first)


def _is_of_size(function: Definition) -> bool:
    return function.parameters[0].lower() in SIZE_NAMES


def _likeliest(outline: Outline, puzzle: str, fitting: list[Definition]) -> list[Definition]:
    """Those that are left when the helpers, and the functions that only try the solver out, are set aside."""
    candidates = [one for one in fitting if not _is_helper(outline, one)]
    if not outline.is_script and not any(one.recurses for one in outline.definitions.values()):
        candidates = candidates or [one for one in fitting if one.returns_data and _is_of_size(one)]
    if puzzle == "sudoku":
        candidates = [one for one in candidates if _searches(outline, one)] or _solvers_by_name(candidates)
    elif puzzle != "word-search":
        named = [one for one in candidates if _is_of_size(one)]
        candidates = named or [one for one in candidates if not _serves_a_search(outline, one)]
    candidates = [one for one in candidates if not _DRIVER.fullmatch(_words(one.name))] or candidates
    inner = {used.name for one in candidates for used in outline.reached_from(one.uses) if used is not one}
    return [one for one in candidates if one.name not in inner] or candidates


def _solvers_by_name(functions: list[Definition]) -> list[Definition]:
    return [one for one in functions if re.search("solv|sudoku", one.name, re.IGNORECASE)]


def _words(name: str) -> str:
    """printSolution and print_solution, as "print solution"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()


def _searches(outline: Outline, function: Definition) -> bool:
    return any(one.recurses for one in outline.reached_from([function.name]))


def _is_helper(outline: Outline, function: Definition) -> bool:
    return bool(_HELPER.fullmatch(_words(function.name))) and not _searches(outline, function)


def _serves_a_search(outline: Outline, function: Definition) -> bool:
    """Whether a recursive function calls it, as one calls `promising(row)`."""
    others = [one for one in outline.definitions.values() if one.recurses and one is not function]
    return any(function.name in one.uses for one in others)


def _stands_alone(outline: Outline, puzzle: str, function: Definition) -> bool:
    """False if it works only on the script's own instance, or leaves its answer for the script to print."""
    reached = outline.reached_from([function.name])
    if puzzle in ("sudoku", "word-search"):
        return not any(one.uses & outline.instance_names - SIZE_NAMES - {"N"} for one in reached)
    if any(one.uses & outline.instance_names for one in reached):
        return False
    return function.returns_data or any(one.prints for one in reached)
