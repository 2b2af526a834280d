"""Nested lists as people paste them: from JSON, Python, C or Java."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from solvers.errors import InputError

_STRING = r"""
    (?P<string>
        " (?: [^"\\\n] | \\. )*+ "?
        | ' (?: [^'\\\n] | \\. )*+ '?
    )
"""
_STRING_OR_COMMENT = re.compile(
    rf"""
    {_STRING}
    | (?: // | \# ) .*              # to the end of the line
    | /\* (?s:.*?) (?: \*/ | \Z )  # as in C
    """,
    re.VERBOSE,
)
_NEW_ARRAY = r"new [ ] \w+ [ ]? (?: \[ \w* \] )+"  # Java's new int[][]
_TOKEN = re.compile(rf"{_STRING} | {_NEW_ARRAY} | \b (?:null|true|false) \b | [{{}}]", re.VERBOSE)
_AS_PYTHON = {"null": "None", "true": "True", "false": "False", "{": "{", "}": "}"}
_BRACES = {"{": "[", "}": "]"}
_LIST_END = re.compile(
    r"""
    (?: (?<=\]) (?: ,[ ]?dtype=[\w.]+ )? \) )?  # the end of NumPy's array(
    [;,]? \Z
    """,
    re.VERBOSE,
)

# What stands before a list's first bracket.
LIST_START = re.compile(
    rf"""
    \s* (?: \w [\w \[\]<>:,*]{{0,80}} = \s* )?      # a declaration, such as int grid[9][9] =
    (?: {_NEW_ARRAY} \s* | (?:\w+\.)? array\( )?
    (?=
        [\[{{] \s*                                 # the bracket, and after it
        (?: [\[\]{{}}("'\d\#/-] | null | None | new[ ] | \w+\s*: | $ )  # data, a comment or the line's end
        | \(\( \d+ ,                               # or a tuple of tuples
    )
    """,
    re.VERBOSE,
)


def parse_list(text: str) -> Any:
    """A list or an object in JSON, Python, C or Java, perhaps with its declaration. Nothing in it is executed.

    Raises InputError if it is not valid.
    """
    text = LIST_START.sub("", text, count=1)
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    code = _STRING_OR_COMMENT.sub(lambda part: part["string"] or " ", text)
    is_object = ":" in _STRING_OR_COMMENT.sub("", code)
    spellings = _AS_PYTHON if is_object else _AS_PYTHON | _BRACES
    code = _TOKEN.sub(lambda token: spellings.get(token[0], token["string"] or ""), _LIST_END.sub("", code.strip()))
    try:
        with warnings.catch_warnings(action="ignore"):  # about odd escapes in strings
            return ast.literal_eval(code)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        raise InputError("this is not a valid list in JSON, Python, C or Java") from None


def brackets_left_open(line: str) -> int:
    """How many more brackets a line of code opens than it closes."""
    code = _STRING_OR_COMMENT.sub("", line)
    return sum(map(code.count, "[{(")) - sum(map(code.count, "]})"))
