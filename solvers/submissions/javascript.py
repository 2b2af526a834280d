"""A student's JavaScript file, which `node` runs afresh for each call.

Its outline comes from patterns and matched brackets. Only `node` really parses it.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from solvers.backends.programs.process import ProgramRun
from solvers.errors import BadAnswer, unknown
from solvers.formats.files import TextFile
from solvers.interface import Solver
from solvers.submissions.backend import Submission, likeliest_puzzle
from solvers.submissions.choosing import SIZE_NAMES, Definition, Outline, arguments_for, choose, leetcode_puzzle
from solvers.submissions.program import ProgramCaller
from solvers.submissions.puzzles import PUZZLES
from solvers.submissions.questions import Caller, Question, Reply

_RUNNER = Path(__file__).with_name("call.cjs")

_NAME = r"[A-Za-z_$][\w$]*"
_CALL = re.compile(rf"({_NAME})\s*\(")
_DECLARATION = rf"(?:var|let|const)\s+({_NAME})"
_COMMENT_OR_STRING = re.compile(
    r"""
      //[^\n]* | /\*.*?\*/
    | " (?: \\. | [^"\\\n] )* "
    | ' (?: \\. | [^'\\\n] )* '
    """,
    re.VERBOSE | re.DOTALL,
)
_INNER_FUNCTION = re.compile(
    rf"""
      function [\s*]+ ({_NAME})                            # function place
    | ({_NAME}) \s*=\s* (?: function | \([^()]*\) \s* => ) # place = function, or place = (row) =>
    """,
    re.VERBOSE,
)
_RETURNS_DATA = re.compile(r"\b(return|yield)\b(?! *(true\b|false\b|[;}\n]))")
_FOUR_OR_MORE_ROWS = re.compile(r"\[ \s* (?: \[ [^\[\]]* \] \s* ,? \s* ){4,} \]", re.VERBOSE)
_PRINTS = re.compile(r"console\s*\.\s*(log|table|info)|stdout\s*\.\s*write|document\s*\.\s*write")
_READS = re.compile(r"process\s*\.\s*(argv|stdin)|readFileSync")

# The rest are matched against the surface of the code, where all that is inside brackets has become spaces.
_PARENTHESES = r"\([ ]*\)"
_BRACES = r"\{[ ]*\}"
_FUNCTIONS = re.compile(
    rf"""
      (?: (?:var|let|const) \s+ )? (?P<assigned>{_NAME}) \s*=\s* (?:async\s+)?
      (?: function [\s*]* (?:{_NAME})? \s* (?P<list>{_PARENTHESES}) \s*   # solve = function (n)
        | (?P<arrow_list> {_PARENTHESES} | {_NAME} ) \s*=>\s*             # solve = (n) =>
      )
      (?P<body> {_BRACES} | [^;\n]+ )
    | function [\s*]+ (?P<declared>{_NAME}) \s*                           # function solve(n)
      (?P<declared_list>{_PARENTHESES}) \s* (?P<declared_body>{_BRACES})
    """,
    re.VERBOSE,
)
_CLASSES = re.compile(rf"class\s+({_NAME})[^{{]*({_BRACES})")
_METHODS = re.compile(rf"({_NAME})\s*({_PARENTHESES})\s*({_BRACES})")
_LONE_CALLS = re.compile(  # a call that is a whole line
    rf"^ [ \t]* ( (?:console\.)? [\w$]+ {_PARENTHESES} ) [ \t]* ;? [ \t\r]* $", re.VERBOSE | re.MULTILINE
)


def javascript_backend(path: str, name: str) -> type[Solver]:
    """The backend of a file, or of its function `name`."""
    its_outline = outline_of(path, TextFile(path, Path()).whole())
    if name and name not in its_outline.definitions:
        raise unknown(f"function in {path}", name, its_outline.definitions)

    class JavaScript(Submission):
        """A JavaScript file of the user's."""

        programs = ("node",)
        scope = PUZZLES[likeliest_puzzle(its_outline, name)].scope
        outline = its_outline
        declared = leetcode_puzzle(its_outline, name)

        @classmethod
        def new_caller(cls, puzzle: str) -> Caller:
            if function := choose(its_outline, puzzle, name):
                return _FunctionCaller(its_outline, puzzle, function)
            return _ScriptCaller(path, its_outline.takes_input)

    return JavaScript


class _FunctionCaller:
    def __init__(self, outline: Outline, puzzle: str, function: Definition) -> None:
        self.name = function.name
        self._path = outline.path
        self._source = _without_driver(outline, function.name)
        self._puzzle = puzzle
        self._function = function

    def __call__(self, question: Question) -> Reply:
        function = self._function
        arguments = arguments_for(function, self._puzzle, question.arguments)
        target = f"new Solution().{function.name}" if function.is_method else function.name
        fields = {"source": self._source, "target": target, "arguments": arguments}
        request = json.dumps(fields, default=lambda array: array.tolist())
        with ProgramRun(["node", str(_RUNNER), self._path, "{file}"], request.encode()) as program:
            printed, mark, ending = program.text().partition("\0")
            code = program.exit_code()
            if not mark and not program.has_complained() and code in (0, 1):  # it called process.exit
                return Reply(printed=printed, fixed=not arguments)
            if not mark:
                raise program.failure(f"ended with code {code} before {function.name} returned")
        result = json.loads(ending.partition("\n")[0])
        if "crashed" in result:
            raise BadAnswer(result["crashed"])
        reply = Reply(result.get("returned"), printed, result.get("filled"), result.get("raised"), not arguments)
        reply.returns_answers = function.returns_data
        return reply


class _ScriptCaller:
    name = ""

    def __init__(self, path: str, takes_input: bool) -> None:
        self._path = str(Path(path).absolute())
        self._takes_input = takes_input

    def __call__(self, question: Question) -> Reply:
        reply = ProgramCaller(["node", self._path, *question.words], always_feeds=True)(question)
        reply.fixed = not self._takes_input
        return reply


def outline_of(path: str, source: str) -> Outline:
    """What the file defines, and what its other statements do."""
    outline = Outline(path, source)
    code = _code_of(source)
    rest = code
    for definition, start, end in _definitions(code):
        outline.definitions[definition.name] = definition
        rest = rest[:start] + " " * (end - start) + rest[end:]
    reached = outline.reached_from(_CALL.findall(rest))
    outline.is_script = bool(_PRINTS.search(rest)) or any(one.prints for one in reached)
    outline.takes_input = bool(_READS.search(code))
    outline.grid = _first_grid(source)
    for definition in outline.definitions.values():
        definition.recurses |= definition in outline.reached_from(definition.uses) and not definition.is_class
        definition.further = _further_arguments(code, definition)
    _find_instance(outline, rest)
    return outline


def _without_driver(outline: Outline, function: str) -> str:
    """The source, less the calls at its top level that try `function` out. No line moves."""
    source = outline.source
    code = _code_of(source)
    for call in _LONE_CALLS.finditer(_surface(code)):
        start, end = call.span(1)
        called = outline.reached_from(_CALL.findall(code[start:end]))
        if any(one.name == function for one in called):
            source = source[:start] + "0" + re.sub(r"[^\n]", " ", source[start + 1 : end]) + source[end:]
    return source


def _code_of(source: str) -> str:
    """The source, with spaces for its comments and for the text of its strings."""
    return _COMMENT_OR_STRING.sub(lambda match: ("" if match[0][0] == "/" else "''").ljust(len(match[0])), source)


def _surface(code: str) -> str:
    """The code, with spaces for all that is inside brackets."""
    depth = 0
    letters = []
    for letter in code:
        depth -= letter in ")]}"
        letters.append(" " if depth > 0 else letter)
        depth += letter in "([{"
    return "".join(letters)


def _definitions(code: str) -> Iterator[tuple[Definition, int, int]]:
    """Each, with where it begins and ends."""
    surface = _surface(code)
    for match in _CLASSES.finditer(surface):
        inside = code[match.start(2) + 1 : match.end(2) - 1]
        methods = [
            _function(one[1], inside[slice(*one.span(2))], inside[slice(*one.span(3))], is_method=True)
            for one in _METHODS.finditer(_surface(inside))
        ]
        whole = Definition(match[1], [], 0, set(re.findall(_NAME, inside)), is_class=True)
        whole.prints = any(method.prints for method in methods)
        for definition in [whole, *methods] if match[1] == "Solution" else [whole]:
            yield definition, *match.span()
    for match in _FUNCTIONS.finditer(surface):
        if match["declared"]:
            name, list_group, body_group = match["declared"], "declared_list", "declared_body"
        else:
            name, list_group, body_group = match["assigned"], "list" if match["list"] else "arrow_list", "body"
        parameter_list = code[match.start(list_group) : match.end(list_group)]
        body = code[match.start(body_group) : match.end(body_group)]
        yield _function(name, parameter_list, body), *match.span()


def _function(name: str, parameter_list: str, body: str, is_method: bool = False) -> Definition:
    listed = [one.strip() for one in _surface(parameter_list.removeprefix("(").removesuffix(")")).split(",")]
    parameters = [one.partition("=")[0].strip() for one in listed if one]
    inner = ["".join(groups) for groups in _INNER_FUNCTION.findall(body)]
    local = {*parameters, *re.findall(_DECLARATION, body)}
    indexes_first = steps_first = False
    if parameters:
        first = re.escape(parameters[0])
        indexes_first = not inner and bool(re.search(rf"(?<![\w.]){first}(\[|\.(length|map|forEach)\b)", body))
        steps_first = bool(re.search(rf"\b{re.escape(name)}\(\s*{first}\s*\+", body))
    return Definition(
        name,
        parameters,
        sum("=" not in one for one in listed if one),
        set(re.findall(_NAME, body)) - local,
        is_method=is_method,
        # An inner function that recurses is named where it is defined, in itself, and where it is first called.
        recurses=any(len(re.findall(rf"\b{re.escape(one)}\b", body)) > 2 for one in inner),
        returns_data=body[0] != "{" or bool(_RETURNS_DATA.search(body)),
        prints=bool(_PRINTS.search(body)),
        indexes_first=indexes_first,
        steps_first=steps_first,
    )


def _further_arguments(code: str, function: Definition) -> tuple[int, ...] | None:
    """For solve(grid, row, column), the zeros with which the file itself begins the search."""
    if function.required < 2:
        return None
    numbers = r"\s*,\s*\d+" * (function.required - 1)
    call = re.search(rf"\b{re.escape(function.name)}\(\s*\w+({numbers})\s*\)", code)
    return call and tuple(map(int, re.findall(r"\d+", call[1])))


def _first_grid(source: str) -> Any:
    for text in _FOUR_OR_MORE_ROWS.findall(source):
        with suppress(ValueError):
            rows = json.loads(re.sub(r",\s*\]", "]", text).replace("'", '"'))
            if all(len(row) == len(rows) for row in rows):
                return rows
    return None


def _find_instance(outline: Outline, rest: str) -> None:
    """The globals that come from input, or from a size that the script hands to a function."""
    names = outline.instance_names
    for name, value in re.findall(rf"{_DECLARATION}\s*=\s*([^;\n]+)", rest):
        if name.lower() in SIZE_NAMES and value.strip().isdecimal():
            outline.size = int(value)
            as_argument = rf"\(\s*({name}|{outline.size})\b"
            if any(re.search(rf"\b{re.escape(one)}{as_argument}", rest) for one in outline.definitions):
                names.add(name)
        if _READS.search(value) or names & set(re.findall(_NAME, value)):
            names.add(name)
