"""A user's Python backend: a Solver subclass, a function for one of the four puzzles, or a script."""

import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

from solvers.errors import InputError, unknown
from solvers.interface import Solver
from solvers.submissions.backend import Submission, likeliest_puzzle
from solvers.submissions.calling import Caller, Question, Reply
from solvers.submissions.choosing import NoEntry, advice_on, leetcode_puzzle
from solvers.submissions.puzzles import PUZZLES
from solvers.submissions.python_file import FunctionCaller, PythonFile
from solvers.submissions.python_syntax import may_define_a_solver


def file_backend(path: str, name: str) -> type[Solver]:
    """The backend of the class or function called `name`; with no name, of the file's only candidate."""
    file = PythonFile(path)
    definition = file.outline.definitions.get(name)
    if name and (definition is None or definition.is_class):
        return as_backend(_named(file, name), path)
    if not name and may_define_a_solver(file.tree) and (solvers := _solver_classes(file.load())):
        return as_backend(_only(solvers, path), path)
    try:
        puzzle = likeliest_puzzle(file.outline, name)
    except NoEntry:
        if name or not (made := _made_functions(file)):
            raise
        return as_backend(_only(made, path), path)
    backend = _submission(puzzle, lambda puzzle: file.caller(puzzle, name))
    backend.outline = file.outline
    backend.declared = leetcode_puzzle(file.outline, name)
    return backend


def as_backend(target: Any, origin: str) -> type[Solver]:
    """The backend of a Solver subclass, or of a function of n whose source is not at hand."""
    if isinstance(target, type) and issubclass(target, Solver):
        if inspect.isabstract(target):
            missing = " and ".join(sorted(target.__abstractmethods__))
            raise InputError(f"{origin}: {target.__name__} must define {missing}")
        return target
    if not _takes_one(target):
        name = getattr(target, "__name__", type(target).__name__)
        raise InputError(f"{origin}: {name} is neither a Solver subclass nor a function of n alone")
    backend = _submission("queens", lambda puzzle: FunctionCaller(target, puzzle))
    backend.declared = "queens"
    return backend


def _submission(likeliest: str, make_caller: Callable[[str], Caller]) -> type[Submission]:
    """The file is loaded now, for its likeliest puzzle. That function's further parameters are the options."""

    class Function(Submission):
        scope = PUZZLES[likeliest].scope

        def __init__(self, **options: Any) -> None:
            self._options = options

        @classmethod
        def new_caller(cls, puzzle: str) -> Caller:
            return make_caller(puzzle)

        def ask(self, caller: Caller, question: Question) -> Reply:
            if isinstance(caller, FunctionCaller) and caller.name == first.name:
                return caller(question, **self._options)
            return caller(question)

    first = Function.caller(likeliest)
    options = []
    if isinstance(first, FunctionCaller):
        Function.__doc__ = first.function.__doc__
        options = first.options
    Function.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    return Function


def _named(file: PythonFile, name: str) -> Any:
    module = file.load()
    if not hasattr(module, name):
        error = unknown("function or class", name, file.outline.definitions)
        raise InputError(f"{file.outline.path}: {error}{advice_on(file.outline)}")
    return getattr(module, name)


def _own(module: ModuleType) -> dict[str, Any]:
    return {key: value for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__}


def _solver_classes(module: ModuleType) -> dict[str, Any]:
    classes = {
        key: value for key, value in _own(module).items() if isinstance(value, type) and issubclass(value, Solver)
    }
    return {key: value for key, value in classes.items() if not inspect.isabstract(value)} or classes


def _made_functions(file: PythonFile) -> dict[str, Any]:
    """The functions of one argument that come to be only when the file is run."""
    made = {key: value for key, value in _own(file.load()).items() if key not in file.outline.definitions}
    return {key: value for key, value in made.items() if not key.startswith("_") and _takes_one(value)}


def _only(candidates: dict[str, Any], path: str) -> Any:
    *others, last = candidates
    if others:
        raise InputError(f"{path} has several candidates ({', '.join(candidates)}): name one, as {path}:{last}")
    return candidates[last]


def _takes_one(function: Any) -> bool:
    if isinstance(function, type) or not callable(function):
        return False
    try:
        inspect.signature(function).bind(0)
    except (TypeError, ValueError):
        return False
    return True
