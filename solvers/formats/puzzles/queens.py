"""Queens from sizes, or from the .param files of CSPLib problems 79 and 80."""

import re
from collections.abc import Sequence
from pathlib import Path

from solvers.errors import InputError, unknown
from solvers.formats.files import TextFile, is_file
from solvers.formats.instance import Instance, Reading
from solvers.formats.ranges import parse_sizes
from solvers.problems.queens import LARGEST_BOARD, Queens
from solvers.problems.squares import Square

_COUNTED_FROM = {"init": 0, "blocks": 1}  # the two CSPLib problems differ
_INDICES = r"(?: ; [^\]]* )?"  # Essence may end a list with its indices, as in [1, 2; int(1..2)]
_PAIR = re.compile(rf"\[ \s* (?P<row> -?\d{{1,9}} ) \s*,\s* (?P<column> -?\d{{1,9}} ) \s* {_INDICES} \]", re.VERBOSE)
_EMPTY_LIST = re.compile(rf"\s* (?: \[ [\s,]* {_INDICES} (?P<end> \] \s* )? )?", re.VERBOSE)  # or its valid start
_COMMENT_OR_LANGUAGE = re.compile(r"[$#].* | ^\s*? language[ ].*", re.VERBOSE | re.MULTILINE)
_LETTING = re.compile(
    r"""
    letting \s* (?P<name> \w* ) \s* (?: = | be\b )?
    (?P<value> .*? ) (?= letting\b | \Z )
    """,
    re.VERBOSE | re.DOTALL,
)


def read(
    text: str, folder: Path, place: Sequence[str] = (), block: Sequence[str] = (), distinct: bool = False
) -> Reading:
    """An instance for each size in `text`, or for the .param file that it names in `folder`. Raises InputError."""
    if re.search(r"[^-+.\d\s]|^-$", text) and (text.lower().endswith(".param") or is_file(text, folder)):
        file = TextFile(text, folder)
        n, squares = _parameters(file)
        problem = Queens(n, [*squares["init"], *place], [*squares["blocks"], *block], distinct)
        yield Instance(Path(file.name).name, problem)
        return
    for n in parse_sizes(text, "N", 0, LARGEST_BOARD):
        problem = Queens(n, place, block, distinct)
        yield Instance(problem.label, problem, n)


def _parameters(file: TextFile) -> tuple[int, dict[str, list[Square]]]:
    source = _COMMENT_OR_LANGUAGE.sub("", file.whole())

    def error(position: int, cause: object) -> InputError:
        return file.error(source.count("\n", 0, position) + 1, cause)

    if stray := re.match(r"\s*+(?!letting\b)", source):
        raise error(stray.end(), "expected a line such as 'letting n = 8'")
    values: dict[str, re.Match[str]] = {}
    for letting in _LETTING.finditer(source):
        name = letting["name"]
        if name not in ("n", *_COUNTED_FROM):
            raise error(letting.start(), unknown("parameter", name, ["n", *_COUNTED_FROM]))
        if values.setdefault(name, letting) is not letting:
            raise error(letting.start(), f"{name} is given twice")
    if "n" not in values or not re.fullmatch(r"\s*\d{1,9}\s*", values["n"]["value"]):
        raise error(values["n"].start() if "n" in values else 0, "expected 'letting n =' and a whole number")

    n = int(values["n"]["value"])
    squares: dict[str, list[Square]] = {name: [] for name in _COUNTED_FROM}
    for name in values.keys() - {"n"}:
        body = values[name]["value"]
        start = values[name].start("value")
        origin = _COUNTED_FROM[name]
        rest = _PAIR.sub(lambda pair: " " * len(pair[0]), body)
        frame = _EMPTY_LIST.match(rest)
        assert frame
        if not frame["end"] or frame.end() < len(rest):
            at = start + min(frame.end(), len(body.rstrip()))
            raise error(at, f"{name} must be a closed list of [row, column] pairs")
        for pair in _PAIR.finditer(body):
            row = int(pair["row"]) - origin
            column = int(pair["column"]) - origin
            if not (0 <= row < n and 0 <= column < n):
                raise error(start + pair.start(), f"{pair[0]} is off the board; {name} counts from {origin}")
            squares[name].append((row, column))
    return n, squares
