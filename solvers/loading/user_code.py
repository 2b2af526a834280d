"""Running a user's Python file: a model, or a backend."""

import sys
import traceback
from pathlib import Path
from types import CodeType, ModuleType
from zlib import crc32

from solvers.errors import InputError
from solvers.formats.files import TextFile
from solvers.sources import PACKAGES, ROOT


def load_file(path: Path) -> ModuleType:
    """Run the file as a fresh module, so that its `__main__` block does not run.

    Raises InputError if it cannot be read or compiled, and whatever its own code raises.
    """
    code = compiled(TextFile(str(path), Path()).whole(), path)
    module = new_module(path)
    exec(code, module.__dict__)
    return module


def compiled(source: str, path: Path) -> CodeType:
    """The code of `source`, which was read from `path`. Raises InputError for a syntax error."""
    try:
        return compile(source, str(path), "exec")
    except SyntaxError as error:
        raise InputError(f"{path}:{error.lineno}: {type(error).__name__}: {error.msg}") from None


def new_module(path: Path) -> ModuleType:
    """An empty module for the file's code to run in."""
    module = ModuleType(f"cpbench_user_{crc32(bytes(path.resolve())):08x}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pickle look a module up by name
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # last, so that its neighbours can be imported but hide nothing
    return module


def located(error: BaseException, path: Path) -> str:
    """An error as one line, with the last line of the user's file that it passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return f"{path}:{lines[-1]}: {cause}" if lines else cause


def users_traceback(error: BaseException) -> str:
    """The traceback from the first frame that is not cpbench's own, or all of it if there is none."""
    report = traceback.TracebackException.from_exception(error)
    ours = tuple(f"{ROOT / package}/" for package in PACKAGES)
    if theirs := [frame for frame in report.stack if not frame.filename.startswith(ours)]:
        report.stack = traceback.StackSummary.from_list(report.stack[report.stack.index(theirs[0]) :])
    return "".join(report.format()).rstrip()
