"""FlatZinc's text: items that end in semicolons, and the values within them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from solvers.errors import InputError, Unreadable
from solvers.formats.files import DEEPEST_NESTING
from solvers.modelling.domain import Domain
from solvers.modelling.expression import LARGEST_SUM

_STRING_OR_COMMENT = re.compile(r'"[^"\\\n]*(?:\\.[^"\\\n]*)*("?)|%[^\r\n]*')
_TOKEN = re.compile(
    r'[A-Za-z_]\w*|[,()\[\]]|::|\.\.|-?\d\w*(?:\.\d\w*)?(?:(?<=[eE])[-+]\d+)?|[-+]infinity\b|" *"|\S', re.ASCII
)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_INTEGER = re.compile(r"-?(?:(\d+)|0x[0-9A-Fa-f]+|0o[0-7]+)", re.ASCII)
_FLOAT = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?", re.ASCII)
_PLAIN_NUMBERS = re.compile(r"(-?\d{1,18})(?:\.\.(-?\d{1,18}))?", re.ASCII)  # one, or a range; far below the limit
_LONGEST_NUMBER = 40  # characters

END = ";"
INFINITY = LARGEST_SUM  # stands for it at the end of a range: no variable comes near
_INFINITE_ENDS = {"infinity": INFINITY, "+infinity": INFINITY, "-infinity": -INFINITY}


@dataclass(eq=False, slots=True)
class Unknown:
    """A variable as the file declares it. A domain of None is no bound at all."""

    name: str
    line: int
    domain: Domain | None
    is_boolean: bool


@dataclass(slots=True)
class Call:
    """A constraint or an annotation."""

    name: str
    arguments: list[Any]
    line: int
    annotations: tuple[str, ...] = ()  # the names of a constraint's
    title: str | None = None  # the name that a MiniZinc model gave the constraint
    path: str = ""  # the places in that model which led to it, if MiniZinc was asked to keep them


@dataclass(slots=True)
class Item:
    """What stands before one semicolon, with its strings and comments blanked."""

    text: str
    line: int
    start: int  # its offset in the file


class LineError(Exception):
    """What is wrong, and where. The reader adds the file's name."""

    def __init__(self, line: int, cause: object) -> None:
        super().__init__(str(cause))
        self.line = line
        self.kind = Unreadable if isinstance(cause, Unreadable) else InputError  # what the reader raises for it


def items(data: bytes) -> Iterator[Item]:
    # In Latin-1 a character is a byte, so offsets carry over. Only strings and comments may go beyond ASCII.
    text = _STRING_OR_COMMENT.sub(_blanked, data.decode("latin-1"))
    *ended, rest = text.split(END)
    line = 1
    end = 0
    for whole in ended:
        body = whole.lstrip()
        line += whole.count("\n")
        end += len(whole)
        yield Item(body, line - body.count("\n"), end - len(body))
        end += len(END)
    if body := rest.lstrip():
        line += rest.count("\n") - body.count("\n")
        raise LineError(line, "the last item has no semicolon: the file is cut off, or is not FlatZinc")


def _blanked(match: re.Match[str]) -> str:
    if match[1]:
        return '"' + " " * (len(match[0]) - 2) + '"'
    is_open_string = match[1] is not None
    return ("'" if is_open_string else " ").ljust(len(match[0]))


class Names(dict[str, Any]):
    """The value of each name declared so far, and of each number seen. Looking up a plain number or range reads it."""

    def __init__(self) -> None:
        super().__init__(false=0, true=1)

    def __missing__(self, word: str) -> int | Domain:
        if not (numbers := _PLAIN_NUMBERS.fullmatch(word)):
            raise KeyError(word)
        low, high = numbers.groups()
        value = self[word] = Domain.between(int(low), int(high)) if high else int(low)
        return value

    def listed(self, words: str) -> list[Any]:
        """The values of words with only commas between them. Raises KeyError for any other text."""
        return list(map(self.__getitem__, words.split(","))) if words else []


class Tokens:
    """The tokens of one item.

    A value is an int, a float, a Domain, an Unknown, a Call or a list; any other word stays a string.
    """

    def __init__(self, item: Item, names: Names) -> None:
        self.line = item.line
        self._names = names
        self._left = [END, END, *reversed(_TOKEN.findall(item.text))]  # the next one is last

    def peek(self) -> str:
        return self._left[-1]

    def accept(self, token: str) -> bool:
        """Take the next token if it is this one."""
        if self._left[-1] != token:
            return False
        self._left.pop()
        return True

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.accept(token):
                raise _unexpected(self.peek(), repr(token))

    def name(self) -> str:
        if not _NAME.match(self.peek()):
            raise _unexpected(self.peek(), "a name")
        return self._left.pop()

    def annotations(self) -> list[Call]:
        found = []
        while self.accept("::"):
            if self.peek().startswith('"'):
                self._left.pop()
                continue
            name = self.name()
            arguments = self.values(")") if self.accept("(") else []
            found.append(Call(name, arguments, self.line))
        return found

    def values(self, closing: str, depth: int = 0) -> list[Any]:
        """Values with commas between them, up to the closing bracket."""
        if depth > DEEPEST_NESTING:
            raise InputError(f"brackets are nested more than {DEEPEST_NESTING} deep, the limit")
        left = self._left
        values = []
        while left[-1] != closing:
            values.append(self.value(depth))
            if left[-1] == ",":
                left.pop()
            elif left[-1] != closing:
                raise _unexpected(left[-1], f"',' or {closing!r}")
        left.pop()
        return values

    def value(self, depth: int = 0) -> Any:
        token = self._left.pop()
        if token == "[":
            return self.values("]", depth + 1)
        if token == "{":
            return self._united(_set_of(self.values("}", depth + 1)), depth)
        value = self._names.get(token)
        if value is None:
            value = self._new_word(token)
        following = self._left[-1]
        if following not in ("(", "[", ".."):
            return value
        self._left.pop()
        if following == "(":
            return Call(token, self.values(")", depth + 1), self.line)
        if following == "[":
            return _entry(token, value, self.values("]", depth + 1))
        return self._united(_range(_INFINITE_ENDS.get(token, value), self._range_end()), depth)

    def _range_end(self) -> Any:
        token = self._left.pop()
        if token in self._names:
            return self._names[token]
        return _INFINITE_ENDS.get(token) or self._new_word(token)

    def _united(self, first: Domain | float, depth: int) -> Domain | float:
        """The set, with the ranges that `union` joins to it. That is how a set with gaps and no end is written."""
        if self.peek() != "union":
            return first
        parts = [first]
        while self.accept("union"):
            if self.accept("{"):
                parts.append(_set_of(self.values("}", depth + 1)))
            else:
                low = self._range_end()
                self.expect("..")
                parts.append(_range(low, self._range_end()))
        sets = [part for part in parts if isinstance(part, Domain)]
        if len(sets) < len(parts):
            return 0.0
        return Domain.covering(span for part in sets for span in part.intervals)

    def _new_word(self, token: str) -> int | float | str:
        if _NAME.match(token) or token in _INFINITE_ENDS or (token.startswith('"') and len(token) > 1):
            return token
        if whole := _INTEGER.fullmatch(token):
            if len(token) > _LONGEST_NUMBER or abs(number := int(token, 10 if whole[1] else 0)) > LARGEST_SUM:
                raise InputError(f"the number {token[:_LONGEST_NUMBER]} reaches 2**62, the limit")
            self._names[token] = number
            return number
        if _FLOAT.fullmatch(token):
            return float(token)
        raise _unexpected(token, "a value")


def _unexpected(token: str, wanted: str) -> InputError:
    found = "a stray quote" if token == "'" else ascii(token[:40])
    return InputError(f"expected {wanted}, but found {found}")


def _set_of(members: list[Any]) -> Domain | float:
    """A set of floats is one of its floats, which is refused wherever it matters."""
    for member in members:
        if isinstance(member, float):
            return member
        if not isinstance(member, int):
            raise InputError("a set holds only whole numbers")
    return Domain.of(members)


def _range(low: Any, high: Any) -> Domain | float:
    if isinstance(low, int) and isinstance(high, int):
        return Domain.between(low, high)
    if isinstance(low, float) or isinstance(high, float):
        return 0.0
    raise InputError("the ends of a range must be numbers")


def _entry(name: str, array: Any, indexes: list[Any]) -> Any:
    """name[index], which FlatZinc had before version 2."""
    if not isinstance(array, list):
        raise InputError(f"{name} is not a declared array")
    if len(indexes) != 1 or not isinstance(indexes[0], int) or not 1 <= indexes[0] <= len(array):
        raise InputError(f"an index of {name} must be a number from 1 to {len(array)}")
    return array[indexes[0] - 1]
