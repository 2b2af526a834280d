"""The small notations of XCSP3: numbers, ranges, tuples and compact lists."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import TypeAlias

from solvers.errors import InputError
from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import LARGEST_SUM

MOST_ITEMS = 5_000_000  # in an array, or in a list once its compact forms are written out

Shapes: TypeAlias = Mapping[str, Sequence[int]]  # each array's lengths, by its name

IDENTIFIER = re.compile(r"[^\W\d]\w*")
_INTEGER = re.compile(r"[+-]?[0-9]+")
_LONGEST_NUMBER = 40  # characters
_REPEAT = re.compile(r"([+-]?[0-9]+|\*)x([0-9]+)")
_CELLS = re.compile(r"(\w+)\[([][0-9.]*)\]")


def quoted(text: str) -> str:
    """A piece of the file, short enough for a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def tidy(text: str) -> str:
    """With single spaces, and none within brackets, so that spaces alone divide a list."""
    text = " ".join(text.split())
    if "(" in text or "{" in text:
        for loose in (" ,", ", ", "( ", " )", "{ ", " }"):
            text = text.replace(loose, loose.strip())
    return text


def number(word: str) -> int:
    if not _INTEGER.fullmatch(word):
        raise InputError(f"{quoted(word)} is not a whole number")
    if len(word) > _LONGEST_NUMBER or abs(int(word)) > LARGEST_SUM:
        raise InputError(f"overflow: {quoted(word)} reaches 2**62, the limit for a number")
    return int(word)


def span(word: str) -> Span:
    """From 3 or from 1..5."""
    low, dots, high = word.partition("..")
    return number(low), number(high if dots else low)


def value_set(text: str) -> Domain:
    """From 1 3..5, or from {1,3,4,5}, or from set(1,3,4,5)."""
    if listed := re.fullmatch(r"\{(.*)\}|set\((.*)\)", text):
        text = (listed[1] or listed[2] or "").replace(",", " ")
    return Domain.covering(map(span, text.split()))


def tuple_texts(text: str) -> list[str]:
    """What is within each pair of brackets in (a,b)(c,d)."""
    if not text:
        return []
    if not (text.startswith("(") and text.endswith(")")):
        raise InputError(f"{quoted(text)} is not a list of tuples, such as (1,2)(3,4)")
    return text[1:-1].replace(") (", ")(").split(")(")


def entries(text: str) -> list[str]:
    """A tuple's text, cut at the commas that are within no brackets."""
    if "(" not in text and "{" not in text:
        return text.split(",")
    cuts = [-1]
    depth = 0
    for place, character in enumerate(text):
        depth += (character in "({") - (character in ")}")
        if character == "," and depth == 0:
            cuts.append(place)
    return [text[start + 1 : end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def repeated(word: str) -> list[str]:
    """0x3 stands for 0 0 0."""
    repeat = _REPEAT.fullmatch(word)
    if not repeat:
        return [word]
    times = number(repeat[2])
    require_few(times)
    return [repeat[1]] * times


def require_few(items: int) -> None:
    if items > MOST_ITEMS:
        raise InputError(f"a list or an array has more than {MOST_ITEMS:,} items, the limit")


def is_compact(word: str) -> bool:
    """Whether it stands for several cells of an array, as x[] and x[0][2..4] do."""
    return word.endswith("]") and ("[]" in word or ".." in word)


def index_ranges(word: str, shapes: Shapes) -> tuple[str, list[range]]:
    """The array that x[][2..4] names, and its indexes along each axis."""
    cells = _CELLS.fullmatch(word)
    if not cells or cells[1] not in shapes:
        raise InputError(f"{quoted(word)} is not a declared variable")
    shape = shapes[cells[1]]
    indexes = cells[2].split("][")
    if len(indexes) != len(shape):
        raise InputError(f"{quoted(word)} does not have one index for each of its array's {len(shape)} dimensions")
    ranges = []
    for index, length in zip(indexes, shape, strict=True):
        first, last = span(index) if index else (0, length - 1)
        if index and not first <= last < length:
            raise InputError(f"{quoted(word)} is outside its array, whose size is {''.join(f'[{n}]' for n in shape)}")
        ranges.append(range(first, last + 1))
    return cells[1], ranges


def cell_names(array: str, ranges: Sequence[range]) -> list[str]:
    """In order, with the last index moving fastest."""
    if not all(ranges):
        return []
    axes = [[f"[{index}]" for index in indexes] for indexes in ranges]
    return [array + "".join(place) for place in product(*axes)]
