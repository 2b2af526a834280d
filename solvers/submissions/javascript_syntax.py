"""The outline of a JavaScript file. Patterns and matched brackets find its functions; `node` does the parsing."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from solvers.submissions.outline import SIZE_NAMES, Definition, Outline

_NAME = r"[A-Za-z_$][\w$]*"
_COMMENT_OR_STRING = re.compile(r"""(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
# These are matched where all that is inside brackets has been blanked out.
_FUNCTIONS = re.compile(
    rf"(?:(?:var|let|const)\s+)?(?P<name>{_NAME})\s*=\s*(?:async\s+)?"
    rf"(?:function[\s*]*(?:{_NAME})?\s*(?P<list>\( *\))\s*|(?P<arrow>\( *\)|{_NAME})\s*=>\s*)(?P<body>\{{ *\}}|[^;\n]+)"
    rf"|function[\s*]+(?P<name2>{_NAME})\s*(?P<list2>\( *\))\s*(?P<body2>\{{ *\}})"
)
_CLASSES = re.compile(rf"class\s+({_NAME})[^{{]*(\{{ *\}})")
_METHODS = re.compile(rf"({_NAME})\s*(\( *\))\s*(\{{ *\}})")
_LONE_CALLS = re.compile(r"(?m)^[ \t]*((?:console\.)?[\w$]+\( *\))[ \t]*;?[ \t\r]*$")
_PRINTS = re.compile(r"console\s*\.\s*(log|table|info)|stdout\s*\.\s*write|document\s*\.\s*write")
_READS = re.compile(r"process\s*\.\s*(argv|stdin)|readFileSync")


def outline_of(path: str, source: str) -> Outline:
    """What the file defines, and what its other statements do."""
    outline = Outline(path, source)
    code = _code_of(source)
    rest = code
    for definition, start, end in _definitions(code):
        outline.definitions[definition.name] = definition
        rest = rest[:start] + " " * (end - start) + rest[end:]
    reached = outline.reached_from(re.findall(rf"({_NAME})\s*\(", rest))
    outline.is_script = bool(_PRINTS.search(rest)) or any(one.prints for one in reached)
    outline.takes_input = bool(_READS.search(code))
    outline.grid = _first_grid(source)
    for definition in outline.definitions.values():
        definition.recurses |= definition in outline.reached_from(definition.uses) and not definition.is_class
        definition.further = _further_arguments(code, definition)
    _find_instance(outline, rest)
    return outline


def without_driver(outline: Outline, function: str) -> str:
    """The source, less the calls at its top level that try `function` out. No line moves."""
    source = outline.source
    code = _code_of(source)
    for call in _LONE_CALLS.finditer(_surface(code)):
        start, end = call.span(1)
        called = outline.reached_from(re.findall(rf"({_NAME})\s*\(", code[start:end]))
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
        parameters = next(group for group in ("list", "arrow", "list2") if match[group])
        body = "body" if match["body"] else "body2"
        parameter_list, text = (code[slice(*match.span(group))] for group in (parameters, body))
        yield _function(match["name"] or match["name2"], parameter_list, text), *match.span()


def _function(name: str, parameter_list: str, body: str, is_method: bool = False) -> Definition:
    listed = [one.strip() for one in _surface(parameter_list.removeprefix("(").removesuffix(")")).split(",")]
    parameters = [one.partition("=")[0].strip() for one in listed if one]
    first = re.escape(parameters[0]) if parameters else "(?!)"
    inner = re.findall(rf"function[\s*]+({_NAME})|({_NAME})\s*=\s*(?:function|\([^()]*\)\s*=>)", body)
    local = {*parameters, *re.findall(rf"(?:var|let|const)\s+({_NAME})", body)}
    return Definition(
        name,
        parameters,
        sum("=" not in one for one in listed if one),
        set(re.findall(_NAME, body)) - local,
        is_method=is_method,
        recurses=any(len(re.findall(rf"\b{re.escape(''.join(one))}\b", body)) > 2 for one in inner),
        returns_data=body[0] != "{" or bool(re.search(r"\b(return|yield)\b(?! *(true\b|false\b|[;}\n]))", body)),
        prints=bool(_PRINTS.search(body)),
        indexes_first=not inner and bool(re.search(rf"(?<![\w.]){first}(\[|\.(length|map|forEach)\b)", body)),
        steps_first=bool(re.search(rf"\b{re.escape(name)}\(\s*{first}\s*\+", body)),
    )


def _further_arguments(code: str, function: Definition) -> tuple[int, ...] | None:
    """For solve(grid, row, column), the zeros with which the file itself begins the search."""
    if function.required < 2:
        return None
    call = re.search(rf"\b{re.escape(function.name)}\(\s*\w+((\s*,\s*\d+){{{function.required - 1}}})\s*\)", code)
    return call and tuple(map(int, re.findall(r"\d+", call[1])))


def _first_grid(source: str) -> Any:
    for text in re.findall(r"\[\s*(?:\[[^\[\]]*\]\s*,?\s*){4,}\]", source):
        with suppress(ValueError):
            rows = json.loads(re.sub(r",\s*\]", "]", text).replace("'", '"'))
            if all(len(row) == len(rows) for row in rows):
                return rows
    return None


def _find_instance(outline: Outline, rest: str) -> None:
    """The globals that come from input, or from a size that the script hands to a function."""
    names = outline.instance_names
    for name, value in re.findall(rf"(?:var|let|const)\s+({_NAME})\s*=\s*([^;\n]+)", rest):
        if name.lower() in SIZE_NAMES and value.strip().isdecimal():
            outline.size = int(value)
            if any(
                re.search(rf"\b{re.escape(one)}\(\s*({name}|{outline.size})\b", rest) for one in outline.definitions
            ):
                names.add(name)
        if _READS.search(value) or names & set(re.findall(_NAME, value)):
            names.add(name)
