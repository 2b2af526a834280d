"""A user's Python file as a backend: a Solver subclass, a function for one of the four puzzles, or a script."""

import ast
import dis
import inspect
import io
import linecache
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from solvers.errors import BadAnswer, InputError, Unclear, unknown
from solvers.formats.files import TextFile
from solvers.interface import Solver
from solvers.loading.user_code import compiled, new_module, users_traceback
from solvers.submissions.backend import Submission, likeliest_puzzle
from solvers.submissions.choosing import (
    SIGNATURES,
    Definition,
    advice_on,
    arguments_for,
    choose,
    leetcode_puzzle,
)
from solvers.submissions.notebook import source_of_notebook
from solvers.submissions.puzzles import PUZZLES
from solvers.submissions.python_syntax import EXITING, may_define_a_solver, only_needed, outline_of, without_driver
from solvers.submissions.questions import WANTS_MORE, Caller, Question, Reply

# LeetCode imports these modules, and all their names. Where two share a name, the later wins.
_LEETCODE_MODULES = (
    *("typing", "string", "re", "copy", "random", "operator", "math", "bisect", "heapq"),
    *("functools", "itertools", "collections"),
)


class PythonFile:
    """A student's file. None of its code runs until a caller is asked for."""

    def __init__(self, path: str) -> None:
        self.path = Path(path)
        source = TextFile(path, Path()).whole()
        self._is_notebook = self.path.suffix == ".ipynb"
        if self._is_notebook:
            source = source_of_notebook(path, source)
            lines = source.splitlines(keepends=True)
            linecache.cache[str(self.path)] = (len(source), None, lines, path)  # or a traceback would quote its JSON
        self.code = compiled(source, self.path)
        self._codes = {"": self.code}
        self.tree = ast.parse(source)
        self.outline = outline_of(path, source, self.tree)

    def caller(self, puzzle: str, name: str = "") -> "FunctionCaller | ScriptCaller":
        """Calls the function `name`, or else the one that solves `puzzle`, or else the whole file. Loads it afresh."""
        definition = choose(self.outline, puzzle, name)
        if definition is None:
            return ScriptCaller(self)
        module = self.load(without=definition.name)
        caller = FunctionCaller(_function_in(module, definition), puzzle, definition, vars(module))
        reached = self.outline.reached_from([definition.name])
        only_prints = any(one.prints for one in reached) and not definition.returns_data and not definition.is_method
        if only_prints or any(one.uses & EXITING for one in reached):
            # Code that only prints, or that exits, is written to be run once, so its globals must be new for each call.
            caller.renew = lambda: _function_in(self.load(without=definition.name), definition)
        return caller

    def load(self, without: str = "") -> ModuleType:
        """The file as a module. With `without`, the statements that try that function out are not run."""
        if without not in self._codes:
            tree = without_driver(self.outline, self.tree, without)
            if self._is_notebook:
                tree = only_needed(self.outline, tree, without)
            self._codes[without] = compile(tree, str(self.path), "exec")
        module = self.empty_module()
        exec(self._codes[without], vars(module))
        return module

    def empty_module(self) -> ModuleType:
        """A file for LeetCode finds the names that it would find there."""
        module = new_module(self.path)
        vars(module).update(self._provided)
        self._find_packages(module)
        if self._is_notebook:
            vars(module)["display"] = print
        return module

    def _find_packages(self, module: ModuleType) -> None:
        """A file in the folder src may import its neighbour as `.board`, or as `src.board`."""
        folder = self.path.resolve().parent
        for node in self.tree.body:
            if isinstance(node, ast.ImportFrom) and node.level:
                module.__package__ = module.__name__
                module.__path__ = [str(folder)]
            elif isinstance(node, ast.ImportFrom) and str(node.module).partition(".")[0] == folder.name:
                sys.path += [] if str(folder.parent) in sys.path else [str(folder.parent)]

    @cached_property
    def _provided(self) -> dict[str, Any]:
        if "Solution" not in self.outline.definitions and not leetcode_puzzle(self.outline):
            return {}
        used = {node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name)}
        return {name: value for name, value in _leetcode_names().items() if name in used}


class FunctionCaller:
    """Calls a function. Its further parameters are `options`, if their defaults are plain values."""

    def __init__(
        self,
        function: Callable[..., Any],
        puzzle: str,
        definition: Definition | None = None,
        neighbours: dict[str, Any] | None = None,
    ) -> None:
        self.function = function
        self.renew: Callable[[], Callable[..., Any]] | None = None  # loads the function afresh
        self.name: str = definition.name if definition else getattr(function, "__name__", "")
        parameters = list(inspect.signature(function).parameters.values())
        taken = SIGNATURES[puzzle].arguments
        self.options = [one for one in parameters[taken:] if type(one.default) in (bool, int, float, str)]
        self._puzzle = puzzle
        self._definition = definition
        neighbours = neighbours or getattr(inspect.unwrap(function), "__globals__", {})
        self._memoised = [value for value in neighbours.values() if _is_memoised(value)]

    def __call__(self, question: Question, **options: Any) -> Reply:
        for helper in self._memoised:  # an answer remembered from one timed pass must not speed up the next
            helper.cache_clear()
        arguments = question.arguments
        if self._definition:
            arguments = arguments_for(self._definition, self._puzzle, question.arguments)
        reply = Reply(filled=question.arguments[0])
        reply.returns_answers = bool(self._definition and self._definition.returns_data)
        with _listening(reply, "" if arguments else question.text) as stdin:
            if self.renew:
                self.function = self.renew()
            try:
                reply.returned = self.function(*arguments, **options)
            except SystemExit as stop:  # a way to leave the recursion at the first solution
                if not self.renew:
                    raise
                _accept_exit(stop)
        reply.fixed = not arguments and not stdin.tell()
        return reply


class ScriptCaller:
    """Runs a whole file, with the instance both on its command line and on its standard input."""

    name = ""

    def __init__(self, file: PythonFile) -> None:
        self._file = file

    def __call__(self, question: Question) -> Reply:
        names = vars(self._file.empty_module())
        names["__name__"] = "__main__"
        names["input"] = _input_without_prompt
        names["open"] = _open
        reply = Reply(fixed=not self._file.outline.takes_input)
        command_line = sys.argv
        sys.argv = [str(self._file.path), *question.words.values()]
        try:
            with _listening(reply, question.text):
                try:
                    exec(self._file.code, names)
                except SystemExit as stop:
                    _accept_exit(stop)
        except EOFError:
            raise Unclear(f"{WANTS_MORE}: add a function of the instance") from None
        finally:
            sys.argv = command_line
        return reply


def _accept_exit(stop: SystemExit) -> None:
    if isinstance(stop.code, str):
        print(stop.code)
    elif stop.code not in (None, 0, 1):  # 1 often goes with "no solution"
        raise BadAnswer(f"it exited with code {stop.code}; if it needs flags, give it as 'cmd:python FILE FLAG {{n}}'")


def _input_without_prompt(prompt: object = "") -> str:
    """A prompt would run into the first row of a board. A bare `input()` at the end waits for a key, and gets one."""
    line: str = sys.stdin.readline()
    if not line and not _is_pause(inspect.stack(0)[1]):
        raise EOFError
    return line.rstrip("\n")


def _open(file: Any, *arguments: Any, **options: Any) -> Any:
    if file in (0, "/dev/stdin"):
        return io.StringIO(sys.stdin.read())
    return open(file, *arguments, **options)  # noqa: PTH123


def _is_pause(call: inspect.FrameInfo) -> bool:
    """Whether the caller drops the result of this call of `input`."""
    later = [one for one in dis.get_instructions(call.frame.f_code) if one.offset > call.frame.f_lasti]
    return later[0].opname == "POP_TOP"


class _Unclosable(io.BytesIO):
    """`exit()` closes the standard input, and we have still to see how much of it was read."""

    def close(self) -> None:
        pass


@contextmanager
def _listening(reply: Reply, text: str) -> Iterator[io.BytesIO]:
    """Give the code `text` to read, and keep in `reply` what it prints, and a ValueError that it raises."""
    given = _Unclosable(text.encode())
    printed = _Unclosable()
    stdin = io.TextIOWrapper(given, "utf-8")
    stdout = io.TextIOWrapper(printed, "utf-8", "replace")
    real_stdin = sys.stdin
    real_stdout = sys.stdout
    sys.stdin = stdin
    sys.stdout = stdout
    try:
        yield given
    except ValueError as error:
        if not _is_deliberate(error):
            raise
        reply.raised = users_traceback(error)
    finally:
        sys.stdin = real_stdin
        sys.stdout = real_stdout
        stdin.detach()
        stdout.detach()
        reply.printed = printed.getvalue().decode(errors="replace")
        real_stdout.write(reply.printed)


def _is_deliberate(error: ValueError) -> bool:
    """Whether a `raise` statement threw it. One from `int("x")` or `list.remove` is a crash."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"


def _function_in(module: ModuleType, definition: Definition) -> Any:
    if definition.is_method:
        return _on_a_new(module.Solution, definition.name)
    return getattr(module, definition.name)


def _on_a_new(holder: type, name: str) -> Callable[..., Any]:
    """A method, called on a new object each time."""

    def function(*arguments: Any, **options: Any) -> Any:
        return getattr(holder(), name)(*arguments, **options)

    function.__signature__ = inspect.signature(getattr(holder(), name))  # type: ignore[attr-defined]
    function.__doc__ = getattr(holder, name).__doc__
    return function


def _is_memoised(value: Any) -> bool:
    return callable(value) and not isinstance(value, type) and hasattr(value, "cache_clear")


def _leetcode_names() -> dict[str, Any]:
    modules = {name: import_module(name) for name in _LEETCODE_MODULES}
    names = {name: value for module in modules.values() for name, value in vars(module).items() if name[0] != "_"}
    names |= modules | {"sys": sys}
    return {name: value for name, value in names.items() if name not in vars(import_module("builtins"))}


def file_backend(path: str, name: str) -> type[Solver]:
    """The backend of the class or function called `name`; with no name, of the file's only candidate."""
    file = PythonFile(path)
    definition = file.outline.definitions.get(name)
    if name and (definition is None or definition.is_class):
        return as_backend(_named(file, name), path)
    if not name and may_define_a_solver(file.tree) and (solvers := _solver_classes(file.load())):
        return as_backend(_only(solvers, path), path)
    puzzle = likeliest_puzzle(file.outline, name)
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


def _solver_classes(module: ModuleType) -> dict[str, Any]:
    """The subclasses of Solver that it defines. Abstract ones count only if there are no others."""
    classes = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Solver) and value.__module__ == module.__name__
    }
    return {key: value for key, value in classes.items() if not inspect.isabstract(value)} or classes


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
