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
_PAIR = re.compile(r"\[\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\s*(?:;[^\]]*)?\]")


def read(
    text: str, folder: Path, place: Sequence[str] = (), block: Sequence[str] = (), distinct: bool = False
) -> Reading:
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
    source = re.sub(r"(?m)[$#].*|^\s*?language .*", "", file.whole())

    def error(position: int, cause: object) -> InputError:
        return file.error(source.count("\n", 0, position) + 1, cause)

    if stray := re.match(r"\s*+(?!letting\b)", source):
        raise error(stray.end(), "expected a line such as 'letting n = 8'")
    values: dict[str, re.Match[str]] = {}
    for letting in re.finditer(r"(?s)letting\s*(\w*)\s*(?:=|be\b)?(.*?)(?=letting\b|\Z)", source):
        if letting[1] not in ("n", *_COUNTED_FROM):
            raise error(letting.start(), unknown("parameter", letting[1], ["n", *_COUNTED_FROM]))
        if values.setdefault(letting[1], letting) is not letting:
            raise error(letting.start(), f"{letting[1]} is given twice")
    if "n" not in values or not re.fullmatch(r"\s*\d{1,9}\s*", values["n"][2]):
        raise error(values["n"].start() if "n" in values else 0, "expected 'letting n =' and a whole number")

    n = int(values["n"][2])
    squares: dict[str, list[Square]] = {name: [] for name in _COUNTED_FROM}
    for name in values.keys() - {"n"}:
        body = values[name][2]
        start = values[name].start(2)
        origin = _COUNTED_FROM[name]
        rest = _PAIR.sub(lambda pair: " " * len(pair[0]), body)
        frame = re.match(r"\s*(?:(\[)[\s,]*(?:;[^\]]*)?(\]\s*)?)?", rest)
        assert frame
        if not frame[2] or frame.end() < len(rest):
            at = start + min(frame.end(), len(body.rstrip()))
            raise error(at, f"{name} must be a closed list of [row, column] pairs")
        for pair in _PAIR.finditer(body):
            row = int(pair[1]) - origin
            column = int(pair[2]) - origin
            if not (0 <= row < n and 0 <= column < n):
                raise error(start + pair.start(), f"{pair[0]} is off the board; {name} counts from {origin}")
            squares[name].append((row, column))
    return n, squares
