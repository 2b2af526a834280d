"""Text files as people really save them: any common encoding, any line ending."""

import codecs
import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from reprlib import repr as brief
from typing import Any, NamedTuple

from solvers.errors import InputError
from solvers.formats.packed import unpacking

LONGEST_LINE = 4_000_000  # characters
LARGEST_DOCUMENT = 16_000_000  # characters, for files that are read whole

_PAGE_BYTES = 2**16
_INVISIBLE = {0xFEFF: None, 0x200B: None, 0xA0: " ", 0x202F: " "}
_UNDECODED = re.compile("[\udc80-\udcff]")


class Page(NamedTuple):
    """Lines that follow each other, with a line feed between each two."""

    number: int  # of the first
    text: str

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line, with its number."""
        return enumerate(self.text.split("\n"), self.number)


class TextFile:
    """A file's numbered lines, read lazily. The name "-" is standard input."""

    def __init__(self, name: str, folder: Path) -> None:
        self.path = None if name == "-" else folder / name
        self.name = name if self.path else "stdin"
        self.guessed_encoding = False

    def error(self, line: int, cause: object) -> InputError:
        return InputError(f"{self.name}:{line}: {cause}")

    def lines(self) -> Iterator[tuple[int, str]]:
        for page in self.pages():
            yield from page.lines()

    def pages(self) -> Iterator[Page]:
        """The same lines, as many at a time as have arrived."""
        number = 0
        try:
            with ExitStack() as stack:
                raw: Any = stack.enter_context(unpacking(self.path)) if self.path else sys.stdin.buffer
                for text in _whole_lines(raw):
                    if text.isascii() and "\0" not in text and "\x1a" not in text and len(text) < LONGEST_LINE:
                        yield Page(number + 1, text)
                        number += text.count("\n") + 1
                        continue
                    for line in text.split("\n"):
                        number += 1
                        yield Page(number, self._checked(number, line))
        except OSError as error:
            raise InputError(f"cannot read {self.name}: {error.strerror}") from None
        except UnicodeError:
            raise self.error(number + 1, "the text is damaged; save it again as UTF-8") from None

    def whole(self) -> str:
        lines = []
        size = 0
        for number, line in self.lines():
            size += len(line) + 1
            if size > LARGEST_DOCUMENT:
                raise self.error(number, f"the file is larger than {LARGEST_DOCUMENT:,} characters")
            lines.append(line)
        return "\n".join(lines)

    def _checked(self, number: int, line: str) -> str:
        if "\0" in line:
            raise self.error(number, "this is not a text file; save it as plain text or CSV")
        if len(line) > LONGEST_LINE:
            raise self.error(number, f"the line is longer than {LONGEST_LINE:,} characters")
        return (line if line.isascii() else self._clean(line)).rstrip("\x1a")

    def _clean(self, line: str) -> str:
        if _UNDECODED.search(line):
            self.guessed_encoding = True
            line = line.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
        return line.translate(_INVISIBLE)


def _whole_lines(raw: io.BufferedReader) -> Iterator[str]:
    """The text in pieces that each stop just before a line's end. A line that passes the limit is the last."""
    encoding = _encoding(raw.peek(4)[:4])
    errors = "surrogateescape"
    size = _PAGE_BYTES
    if encoding != "utf-8":
        errors = "strict"
        size = io.DEFAULT_BUFFER_SIZE  # damage costs the whole piece that it is in
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)
    rest = ""
    is_over = False
    while not is_over and len(rest) <= LONGEST_LINE:
        data = raw.read1(size)
        is_over = not data
        whole, end, rest = (rest + decoder.decode(data, is_over)).rpartition("\n")
        if end:
            yield whole
    if rest:
        yield rest


def _encoding(head: bytes) -> str:
    if head in (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE):
        return "utf-32"
    if head[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "utf-16"
    if len(head) == 4 and head.count(0) == 2 and head[0] != head[1] and 0 in (head[0] | head[2], head[1] | head[3]):
        return "utf-16-le" if head[0] else "utf-16-be"
    return "utf-8"


def is_file(name: str, folder: Path) -> bool:
    try:
        return name == "-" or (bool(name) and (folder / name).exists())
    except (OSError, ValueError):  # such as a puzzle that is too long to be a name
        return False


def whole_numbers(words: Iterable[str]) -> list[int]:
    """Words that must each be plain digits."""
    numbers = []
    for word in words:
        if not re.fullmatch("[0-9]{1,18}", word):
            raise InputError(f"expected a whole number from 0, not {brief(word)}")
        numbers.append(int(word))
    return numbers
