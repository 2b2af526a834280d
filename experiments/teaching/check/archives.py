"""The files in a folder or a zip, and copying one student's out of it, within limits."""

import os
import re
import shutil
import stat
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from io import FileIO
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from solvers.errors import InputError

MOST_BYTES = 100 * 2**20  # of one student, unpacked
MOST_FILES = 2000  # of one student
MOST_NESTED = 3  # zips within each other, in one student's work
DEEPEST = 20  # folders within each other
MOST_LISTED = 200_000  # files and folders in a class

_CLUTTER = re.compile(
    r"\..*|__MACOSX|__pycache__|node_modules|site-packages|CMakeFiles|Thumbs\.db|desktop\.ini|~\$.*", re.DOTALL
)
_OF_A_VIRTUAL_ENVIRONMENT = "pyvenv.cfg"
_ENCRYPTED = 0x1  # These two are flags of a zip's member.
_NAMED_IN_UTF_8 = 0x800
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError)


class Item(NamedTuple):
    """A file or a folder, on disk or in a zip."""

    parts: tuple[str, ...]
    size: int = 0
    open: Callable[[], IO[bytes]] | None = None  # None for a folder
    refusal: str = ""  # why it will not be copied

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(*self.parts)


def items_in(path: Path) -> list[Item]:
    """What a folder or a zip holds, less the clutter that tools leave. Raises InputError if it cannot be read."""
    try:
        items = list(islice(_in_folder(path, ()) if path.is_dir() else _in_zip(path), MOST_LISTED + 1))
    except _DAMAGE as error:
        raise InputError(f"cannot read {path.name}: {getattr(error, 'strerror', None) or error}") from None
    if len(items) > MOST_LISTED:
        raise InputError(f"{path.name} has more than {MOST_LISTED:,} files, which is the limit")
    return items


def _in_folder(folder: Path, parents: tuple[str, ...]) -> Iterator[Item]:
    for path in sorted(folder.iterdir()):
        parts = (*parents, _as_text(os.fsencode(path.name)))
        if _CLUTTER.fullmatch(path.name):
            continue
        if path.is_symlink():
            yield Item(parts, refusal="it is a link")
        elif path.is_file():
            yield Item(parts, path.stat().st_size, partial(FileIO, path))
        elif not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
            yield Item(parts, refusal="it cannot be read")
        elif len(parts) > DEEPEST:
            yield Item(parts, refusal=f"it is more than {DEEPEST} folders deep")
        else:
            yield Item(parts)
            if not (path / _OF_A_VIRTUAL_ENVIRONMENT).exists() or not parents:
                yield from _in_folder(path, parts)


def _in_zip(path: Path) -> Iterator[Item]:
    """The zip stays open for as long as any of its items is kept."""
    archive = ZipFile(path)
    members = [(_name_of(member), member) for member in archive.infolist()]
    environments = {name.parent for name, _ in members if name.name == _OF_A_VIRTUAL_ENVIRONMENT and name.parent.name}
    for name, member in members:
        parts = name.parts
        clutter = [place for place, part in enumerate(parts) if _CLUTTER.fullmatch(part) and part != ".."]
        if not parts or (environments and not environments.isdisjoint(name.parents)):
            continue
        if name.is_absolute() or ".." in parts:
            yield Item(parts, refusal="its path leads out of its folder")
        elif clutter:
            yield from [Item(parts[: clutter[0]])] if clutter[0] else []  # The folder may be all that names a student.
        elif len(parts) > DEEPEST:
            yield Item(parts[:DEEPEST], refusal=f"it is more than {DEEPEST} folders deep")
        elif stat.S_ISLNK(member.external_attr >> 16):
            yield Item(parts, refusal="it is a link")
        elif member.filename.endswith(("/", "\\")):
            yield Item(parts)
        elif member.flag_bits & _ENCRYPTED:
            yield Item(parts, refusal="it is encrypted")
        elif member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Only these stop at the size that they state.
            yield Item(parts, refusal="it is compressed by another method than the usual one, deflate")
        else:
            yield Item(parts, member.file_size, partial(archive.open, member))


def _name_of(member: ZipInfo) -> PurePosixPath:
    """macOS writes names in UTF-8 without saying so, and some tools on Windows write backslashes."""
    encoding = "utf-8" if member.flag_bits & _NAMED_IN_UTF_8 else "cp437"
    return PurePosixPath(_as_text(member.filename.encode(encoding)).replace("\\", "/"))


def _as_text(name: bytes) -> str:
    with suppress(UnicodeDecodeError):
        return unicodedata.normalize("NFC", name.decode())
    return name.decode("cp437")


class Unpacker:
    """Copies one student's items into a folder, and unpacks the zips among them."""

    def __init__(self) -> None:
        self.left_out: list[str] = []  # a sentence for each item that was not copied
        self._bytes = 0
        self._files = 0

    def copy(self, items: Sequence[Item], folder: Path, depth: int = 0) -> None:
        """Raises InputError, before it writes them, if the items would pass a limit."""
        files = [item for item in items if item.open]
        self.left_out += [f"{item.path} is left out: {item.refusal}" for item in items if item.refusal]
        self._bytes += sum(item.size for item in files)
        self._files += len(files)
        if self._bytes > MOST_BYTES:
            raise InputError(f"it is over {MOST_BYTES >> 20} MB when unpacked, which is the limit for a student")
        if self._files > MOST_FILES:
            raise InputError(f"it has over {MOST_FILES:,} files, which is the limit for a student")
        for target in [target for item in files if (target := self._written(item, folder))]:
            if target.suffix.lower() == ".zip":
                self._unzip(target, depth + 1)

    def _written(self, item: Item, folder: Path) -> Path | None:
        assert item.open
        target = folder.joinpath(*item.parts)
        target = target.with_name(target.stem + target.suffix.lower())
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with item.open() as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        except _DAMAGE as error:
            self.left_out.append(f"{item.path} is left out: {getattr(error, 'strerror', None) or error}")
            with suppress(OSError):
                target.unlink()
            return None
        return target

    def _unzip(self, path: Path, depth: int) -> None:
        if depth > MOST_NESTED:
            raise InputError(f"it has zips more than {MOST_NESTED} deep within each other, which is the limit")
        try:
            items = items_in(path)
        except InputError as error:
            self.left_out.append(str(error))
            return
        path.unlink()
        self.copy(items, path, depth)  # The folder takes the zip's name, which nothing else can have.
