"""Instance files, plain or compressed, and the limits that hold for all of them."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from solvers.errors import InputError

LARGEST_UNPACKED = 256 * 2**20  # bytes; the model of such a file takes several gigabytes
DEEPEST_NESTING = 64  # of elements, brackets or calls within a file

_OPENERS: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
    ".lzma": lzma.LZMAFile,
}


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
    """The whole file. Unpacking stops at the limit."""
    with unpacking(path) as file:
        data = file.read(LARGEST_UNPACKED + 1)
    if len(data) > LARGEST_UNPACKED:
        raise InputError(f"{path}: it holds more than {LARGEST_UNPACKED >> 20} MB, the limit for an instance")
    return data
