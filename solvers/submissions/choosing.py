"""Which function of a file solves a puzzle, judged from the file's outline. Where two could, none is chosen."""

import re
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from solvers.errors import Unclear

SIZE_NAMES = {"n", "size", "board_size", "boardsize"}


@dataclass
class Definition:
    """A function at the top of a file, a method of its class `Solution`, or another class."""

    name: str
    parameters: list[str]  # those that have a default too
    required: int  # how many have none
    uses: set[str]  # the names in its body that it does not bind itself
    is_class: bool = False
    is_method: bool = False
    recurses: bool = False  # it calls itself, or holds a function that does
    returns_data: bool = False  # something other than None, True or False
    prints: bool = False
    indexes_first: bool = False  # it treats its first parameter as a list
    steps_first: bool = False  # it calls itself with its first parameter plus one, as with a row
    further: tuple[Any, ...] | None = None  # the constants after the first argument, where the file calls it so


@dataclass
class Outline:
    """What a source file defines, found without running it. Each language has its own way to fill this in."""

    path: str
    source: str
    definitions: dict[str, Definition] = field(default_factory=dict)
    is_script: bool = False  # run from the top, it would do some work and print
    takes_input: bool = False  # it reads standard input or its command line
    instance_names: set[str] = field(default_factory=set)  # globals that are set for the script's own instance
    size: int | None = None  # the value of a global such as N
    grid: Any = None  # the first square grid that is written out in it

    def reached_from(self, names: Iterable[str]) -> list[Definition]:
        """The definitions of these names, and all that they use in turn."""
        reached: dict[str, Definition] = {}
        waiting = list(names)
        while waiting:
            name = waiting.pop()
            if name in self.definitions and name not in reached:
                reached[name] = self.definitions[name]
                waiting += reached[name].uses
        return list(reached.values())

    def speaks_of(self, pattern: str) -> bool:
        """Whether the file's name or its text has a word such as "queen"."""
        name = self.path.rpartition("/")[2]
        return bool(re.search(pattern, f"{name} {self.source}", re.IGNORECASE))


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

# These are matched against a function's name in words, such as "print solution".
_HELPER = re.compile(
    r"""
      (print|show|display|draw|render|format|read|parse|copy) ([ ].*)?
    | (is|can|check|valid|validate|verify|safe) ([ ].*)?
    | (print|show|display|draw|is|check) (board|grid|solution|sol|safe|valid) .*  # run together, as in "issafe"
    | (create|make|init\w*|new|empty|build|generate|get|reset|setup) [ ]? (\w+[ ])? (board|grid|matrix|chessboard)
    """,
    re.VERBOSE,
)
_DRIVER = re.compile(r"(main|test|demo|bench|benchmark|time|timed|run)( .*)?")

# These are matched against a parameter's name in lower case.
_GRID_NAME = re.compile(r"b|bo|brd|mat|arr|.*(board|grid|puzzle|matrix|sudoku)")
_WORD_NAME = re.compile(r"w|s|target|string|text|pattern|.*word")
_PLACE_NAME = re.compile(
    r"""
      .  # one letter
    | .* (row|col|column|size|pos|position|index|idx|depth|cell|square|start|num|number) s?
    """,
    re.VERBOSE,
)
_START_SQUARE = re.compile(r"(start|initial|first)?_?(pos|position|square|start)")
_START_LINE = re.compile(r"(start|initial|s)?_?(x|y|r|c|row|col|column)_?(0|start)?")


class NoEntry(Unclear):
    """Nothing in the file could be meant for this puzzle."""


def choose(outline: Outline, puzzle: str, name: str = "") -> Definition | None:
    """The function `name`, or else the one that solves `puzzle`. None if the file is to be run as a script.

    Raises NoEntry if nothing fits, and Unclear if several functions do.
    """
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
    advice = advice_on(outline) or ". Define one in the file itself, even if it only calls the solver"
    raise NoEntry(f"{outline.path} has no function of {signature.given}, and prints nothing when run{advice}")


def leetcode_puzzle(outline: Outline, name: str = "") -> str | None:
    """The puzzle that LeetCode's names show the file, or its function `name`, to be for."""
    names = {name} if name else outline.definitions.keys()
    puzzles = [puzzle for puzzle, signature in SIGNATURES.items() if names & set(signature.leetcode)]
    if len(puzzles) != 1:
        return None
    if not name and puzzles != ["queens"] and _has_queens_function(outline):  # the file solves two puzzles
        return None
    return puzzles[0]


def _has_queens_function(outline: Outline) -> bool:
    of_size = [one for one in outline.definitions.values() if _fits(one, "queens") and _is_of_size(one)]
    return bool(of_size) and outline.speaks_of("queen")


def arguments_for(function: Definition, puzzle: str, given: tuple[Any, ...]) -> tuple[Any, ...]:
    """What to call the function with, where `given` are the puzzle's own arguments."""
    if not function.parameters:
        return ()
    if puzzle == "word-search" and _takes_word_first(function):
        return given[::-1]
    if function.further and function.required > len(given):
        return given + deepcopy(function.further)
    if puzzle == "knights-tour":
        return given + _corner_for(function)
    return given


def _corner_for(function: Definition) -> tuple[Any, ...]:
    """The further arguments of tour(n, start) or tour(n, row, column), for a tour from a corner; or else none."""
    further = [name.lower() for name in function.parameters[1 : function.required]]
    if not further or not _is_of_size(function) or function.recurses:
        return ()
    if len(further) == 1 and _START_SQUARE.fullmatch(further[0]):
        return ((0, 0),)
    return (0, 0) if len(further) == 2 and all(map(_START_LINE.fullmatch, further)) else ()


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
    if puzzle == "knights-tour" and function.further is None:
        return bool(_corner_for(function))
    if function.further is None or puzzle == "word-search":
        return False
    if puzzle == "sudoku":
        return True
    return _is_of_size(function) and not any(function.further)  # only zeros are right for every size


def _fits(function: Definition, puzzle: str) -> bool:
    """Whether its parameters are of the kind that the puzzle has to give."""
    if function.name.startswith("_") or not _takes(function, puzzle):
        return False
    first = function.parameters[0].lower()
    if puzzle == "sudoku":
        takes_many = first.endswith("s") and _GRID_NAME.fullmatch(first[:-1])
        return not (_is_of_size(function) or function.steps_first or takes_many)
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
        candidates = [one for one in candidates if one.required] or candidates  # The others may make up a puzzle.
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
        boards = outline.instance_names - SIZE_NAMES - {"N"}
        return not any(one.uses & boards for one in reached)
    if any(one.uses & outline.instance_names for one in reached):
        return False
    return function.returns_data or any(one.prints for one in reached)
