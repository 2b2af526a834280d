"""Reading files as people really save them: plain or compressed, in any common encoding, with any line ending."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from reprlib import repr as brief
from typing import NamedTuple, cast

from solvers.errors import InputError

LARGEST_UNPACKED = 256 * 2**20  # bytes; the model of such a file takes several gigabytes
DEEPEST_NESTING = 64  # of elements, brackets or calls within a file

_OPENERS: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
    ".lzma": lzma.LZMAFile,
}

LONGEST_LINE = 4_000_000  # characters
LARGEST_DOCUMENT = 16_000_000  # characters, for files that are read whole

_PAGE_BYTES = 2**16
_WIDEST_CHARACTER = 4  # bytes
_INVISIBLE = {0xFEFF: None, 0x200B: None, 0xA0: " ", 0x202F: " "}  # marks of no width, and spaces that do not break
_END_OF_FILE = "\x1a"  # DOS ends a file with it


def plain_suffix(path: Path) -> str:
    """The suffix that says what a file holds, in lower case: ".xml" for both a.xml and a.XML.gz."""
    if path.suffix.lower() in _OPENERS:
        path = path.with_suffix("")
    if path.name.lower().endswith(".fzn.json"):
        return ".fzn.json"
    return path.suffix.lower()


@contextmanager
def unpacking(path: Path) -> Iterator[BufferedIOBase]:
    """The file, open for reading, and unpacked if its suffix says so. A failure to read it is an InputError."""
    opener = _OPENERS.get(path.suffix.lower())
    try:
        with opener(path) if opener else path.open("rb") as file:
            yield file
    except EOFError:
        raise InputError(f"{path}: the compressed data is cut off") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        raise InputError(f"{path}: the data is damaged, or is not in the format {path.suffix}") from None


def read_bytes(path: Path) -> bytes:
    """The whole file, unpacked. Raises InputError if it cannot be read, or as soon as it passes the limit."""
    with unpacking(path) as file:
        data = file.read(LARGEST_UNPACKED + 1)
    if len(data) > LARGEST_UNPACKED:
        raise InputError(f"{path}: it holds more than {LARGEST_UNPACKED >> 20} MB, the limit for an instance")
    return data


class Decoded(NamedTuple):
    """Text, with the encoding that it was saved in."""

    text: str
    encoding: str


def decode(data: bytes) -> Decoded:
    """Bytes as text, without any byte-order mark. Every reader that needs text gets it here.

    The library takes the first of these encodings that fits; Latin-1 fits anything. Libraries that guess
    by statistics misread short files, such as a grid of four letters.
    """
    import logging

    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it would warn of an empty file as if it were damaged
    result = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252", "latin-1"])
    return Decoded(result.unicode_markup or "", result.original_encoding or "utf-8")


class Page(NamedTuple):
    """Lines that follow each other, with a line feed between each two."""

    number: int  # of the first
    text: str

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line, with its number."""
        return enumerate(self.text.split("\n"), self.number)


class TextFile:
    """A text file, with any line ending. `name` is a path from `folder`, or "-" for standard input.

    Reading it raises InputError if it is missing, is not text, or passes a limit.
    """

    def __init__(self, name: str, folder: Path) -> None:
        self.path = None if name == "-" else folder / name
        self.name = name if self.path else "stdin"
        self.encoding = "utf-8"  # known once reading has begun

    def error(self, line: int, cause: object) -> InputError:
        """An error that names the file and the line."""
        return InputError(f"{self.name}:{line}: {cause}")

    def whole(self) -> str:
        """All the text, with a line feed between each two lines."""
        with self._opened() as file:
            text, self.encoding = decode(file.read(_WIDEST_CHARACTER * (LARGEST_DOCUMENT + 1)))
        lines = []
        size = 0
        for number, line in enumerate(io.StringIO(text, newline=None), 1):
            lines.append(self._checked(number, line.removesuffix("\n")))
            size += len(line)
            if size > LARGEST_DOCUMENT:
                raise self.error(number, f"the file is larger than {LARGEST_DOCUMENT:,} characters")
        return "\n".join(lines)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, as it arrives."""
        for page in self.pages():
            yield from page.lines()

    def pages(self) -> Iterator[Page]:
        """The same lines, as many at a time as have arrived."""
        number = 0
        with self._opened() as file:
            for text in self._whole_lines(file):
                if text.isascii() and "\0" not in text and _END_OF_FILE not in text and len(text) < LONGEST_LINE:
                    yield Page(number + 1, text)
                    number += text.count("\n") + 1
                    continue
                for line in text.split("\n"):
                    number += 1
                    yield Page(number, self._checked(number, line))

    @contextmanager
    def _opened(self) -> Iterator[BufferedIOBase]:
        if self.path:
            with unpacking(self.path) as file:
                yield file
            return
        try:
            yield cast(BufferedIOBase, sys.stdin.buffer)
        except OSError as error:
            raise InputError(f"cannot read {self.name}: {error.strerror}") from None

    def _whole_lines(self, file: BufferedIOBase) -> Iterator[str]:
        """The text in pieces that each stop just before a line's end. A line that passes the limit is the last."""
        # The first piece shows the encoding of the rest, so it must not stop in the middle of a character.
        data = file.read1(_PAGE_BYTES)
        if data and not data.endswith(b"\n"):
            data += file.readline(LONGEST_LINE)
        self.encoding = decode(data + b" " * (len(data) % 2)).encoding
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self.encoding)("replace"), translate=True)
        rest = ""
        while True:
            whole, end, rest = (rest + decoder.decode(data, final=not data)).rpartition("\n")
            if end:
                yield whole
            if not data or len(rest) > LONGEST_LINE:
                break
            data = file.read1(_PAGE_BYTES)
        if rest:
            yield rest

    def _checked(self, number: int, line: str) -> str:
        if "\0" in line:
            raise self.error(number, "this is not a text file; save it as plain text or CSV")
        if len(line) > LONGEST_LINE:
            raise self.error(number, f"the line is longer than {LONGEST_LINE:,} characters")
        if not line.isascii():
            line = line.translate(_INVISIBLE)
        return line.rstrip(_END_OF_FILE)


def is_file(name: str, folder: Path) -> bool:
    """Whether `name` is "-", or the path from `folder` of something that exists."""
    try:
        return name == "-" or (bool(name) and (folder / name).exists())
    except (OSError, ValueError):  # such as a puzzle that is too long to be a name
        return False


def whole_numbers(words: Iterable[str]) -> list[int]:
    """The words as numbers. Raises InputError for one that is not plain digits."""
    numbers = []
    for word in words:
        if not re.fullmatch("[0-9]{1,18}", word):
            raise InputError(f"expected a whole number from 0, not {brief(word)}")
        numbers.append(int(word))
    return numbers
