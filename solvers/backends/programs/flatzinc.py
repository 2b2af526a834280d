"""The protocol fzn:PROGRAM ARG, for any program that follows the FlatZinc specification."""

import math
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from pathlib import PurePath
from typing import ClassVar

from solvers.backends.programs.base import Program, ProgramSolver, possible_count
from solvers.backends.programs.process import FileContent, ProgramRun, command_words
from solvers.errors import BadAnswer, GaveUp, InputError
from solvers.flat.model import FlatModel, Hint
from solvers.flat.repertoire import EVERYTHING, Repertoire
from solvers.formats.flatzinc.reader import FlatZincModel
from solvers.formats.flatzinc.unread import UnreadFlatZinc, with_output
from solvers.formats.flatzinc.writer import SHOWN, Translation
from solvers.interface import SAMPLE_SIZE, Search, found_by, keep_found, keep_sample, kept_sample, taking
from solvers.losses import HINT_FOLLOWED, record_hint_loss, record_loss, record_restarts_dropped
from solvers.problem import Problem, Solution
from solvers.search.general import LARGEST_MODEL
from solvers.search.improving import add_counters
from solvers.search.projection import ProjectedSearch
from solvers.search.statistics import Statistic, snake_case, statistic
from solvers.unread import Printed

LARGEST_INTEGER = 2**31 - 2  # Gecode's limit. Some other solvers overflow 32 bits without saying so
SEPARATOR = b"----------"  # follows each solution
LONGEST_COMPLAINT = 2**18  # bytes of a program's standard error that are searched

# A solver may abort on a choice that it lacks, as Chuffed does on indomain_random, and on indomain_median in a wide
# domain. So a model that we write has only the choices that all of them take, unless the solver is known to have more.
_COMMON = replace(EVERYTHING, orders=("anti-first-fail",), values=("ascending", "split", "reverse-split"))
_REPERTOIRES = {
    "chuffed": replace(_COMMON, orders=(*_COMMON.orders, "occurrence", "max-regret")),
    "gecode": replace(
        _COMMON,
        orders=(*_COMMON.orders, "occurrence", "most-constrained", "max-regret", "dom-w-deg"),
        values=(*_COMMON.values, "median", "random"),
    ),
}

_RESTART = re.compile(rb"(?P<colons>::\s*)?\b(?P<name>restart_(?:constant|linear|geometric|luby))\s*\([^()]*\)")
_IGNORED_HINT = re.compile(r"(?:Warning|Error).*(?:[Ii]gnor|replac).* annotation.*")  # as Gecode and Chuffed word it
_COMMENT = re.compile(rb"%.*")
_STATISTIC = re.compile(rb"%%%mzn-stat(?::| ) *([^=\n]+?) *= *(.*)")
_STATUS = re.compile(rb"=====([A-Za-z]*)=====")
_ASSIGNMENT = re.compile(  # once the spaces are gone, as in x=3; or q=array1d(1..2,[0,1]);
    rb"""
    (?P<name> \w+ ) =
    (?: array\d+d\( [^\[;]* )?  # an array's dimensions
    \[? (?P<values> [^\];]* ) \]? \)? ;
    """,
    re.VERBOSE,
)
_COMPLETE = ("", "UNSATISFIABLE")  # the statuses that end a complete search; ========== has no word in it
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
_PAUSE = 0.0005  # seconds. A solver writes each solution by itself, and waking for each one would slow it


class FlatZincProgram(ProgramSolver):
    """A FlatZinc solver of the user's."""

    scope = f"any model within 32 bits, and any puzzle whose model has at most {LARGEST_MODEL:,} values"
    takes = Translation.takes
    suffix = ".fzn"
    own_format: ClassVar[str | None] = "flatzinc"
    largest_integer = LARGEST_INTEGER
    runs_unread: ClassVar[tuple[str, ...]] = (".fzn",)

    @classmethod
    def words_of(cls, command: str) -> list[str]:
        words = command_words(command)
        if words[-1] == "{file}":
            words.pop()
        if any("{file}" in word for word in words):
            raise InputError(f"the command {command!r} needs no {{file}}: a FlatZinc solver gets its file last")
        return words

    def _repertoire(self, model: FlatModel) -> Repertoire | None:
        if not _follows_hints(self.words):
            return None
        return _REPERTOIRES.get(self._solver_name, _COMMON)

    @property
    def _solver_name(self) -> str:
        """Such as gecode, for the program fzn-gecode."""
        return PurePath(self.words[0]).name.removeprefix("fzn-")

    def _on_own_file(self, problem: Problem, optimize: bool) -> Search | None:
        if isinstance(problem, UnreadFlatZinc):
            return UnreadSearch(self.program(), problem, optimize)
        return super()._on_own_file(problem, optimize)

    def search_of_file(self, problem: Problem, data: bytes, optimize: bool) -> Search:
        assert isinstance(problem, FlatZincModel)
        return _FileSearch(self.program(), problem, data, optimize)

    def search_of_model(self, model: FlatModel) -> Search:
        if model.cost:  # only the weighted sum is written, since its constant might not fit
            return self.written_search(replace(model, cost=model.cost._replace(constant=0, sign=1)))
        if model.hides_choices:
            return _OnOutputs(model, self.written_search)
        return self.written_search(model)

    def written_search(self, model: FlatModel) -> "WrittenSearch":
        """A search on the model, written with the constraints that this solver has."""
        return TranslatedSearch(self.program(), Translation(model))


class FlatZincSearch(Search):
    """Counts, lists or optimises by the standard flags: -a for all solutions, and -s for statistics.

    A subclass says which file the program gets. `printed` has the name and the size of each output in it.
    """

    domains: Sequence[Sized]  # of the outputs
    maximizes = False
    restart: str | None = None  # the annotation that asks for restarts, such as restart_luby

    def __init__(self, program: Program, printed: Sequence[tuple[str, int]], optimizes: bool) -> None:
        self.program = program
        self.statistics = program.statistics
        self._printed = printed
        self._optimizes = optimizes

    @abstractmethod
    def file_to_list(self) -> FileContent:
        """It has no restarts, after which a solver would find the same solutions again, perhaps for ever."""

    def file_to_solve(self) -> FileContent:
        """For one solution, or for ever better ones. It has the model's restarts."""
        return self.file_to_list()

    def drop_restarts(self) -> None:
        if self.restart:
            record_restarts_dropped(self.statistics, self.restart)

    def file_to_count(self) -> FileContent:
        return self.file_to_list()

    def count(self, limit: int | None = None) -> int:
        self.drop_restarts()
        distinct: set[bytes] = set()
        readable: set[bytes] = set()  # one solution of each layout is read, since reading all would be too slow
        first: dict[bytes, None] = {}  # a set that keeps its order
        with taking(Printout(self.program, self.file_to_count(), "-a").blocks()) as blocks:
            for block in blocks:
                solutions = block.split(SEPARATOR)[:-1]
                for layout, solution in dict(zip(_layouts_in(block), solutions, strict=True)).items():
                    if layout not in readable:
                        self.counted_values(solution)
                        readable.add(layout)
                if len(first) < SAMPLE_SIZE.get():
                    first.update(dict.fromkeys(solutions[: SAMPLE_SIZE.get()]))
                distinct.update(solutions)
                keep_found(self, len(distinct))
                if limit is not None and len(distinct) >= limit:
                    break
        keep_sample(self, list(map(self.counted_values, first)))
        count = possible_count(len(distinct), self.domains)
        return count if limit is None else min(count, limit)

    def counted_values(self, solution: bytes) -> Solution:
        """A solution as the program prints it for `file_to_count`."""
        return self.listed_values(solution)

    def bound(self) -> int | None:
        """A fraction is rounded to the weaker side, since a solver's floats are not exact."""
        if self.program.bound is None:
            return None
        return math.ceil(self.program.bound) if self.maximizes else math.floor(self.program.bound)

    def solutions(self) -> Iterator[Solution]:
        if self._optimizes:
            return self._found(self.file_to_solve(), *self.program.flags_to_improve)
        return self._first_and_rest()

    def _first_and_rest(self) -> Iterator[Solution]:
        """The first has a run of its own: a program reports its time and counters only if it ends by itself."""
        first = list(self._found(self.file_to_solve(), enough=1))[:1]
        if first:
            yield first[0]
            yield from self._listed_without(set(first))

    def _listed_without(self, seen: set[Solution]) -> Iterator[Solution]:
        self.drop_restarts()
        with taking(self._found(self.file_to_list(), "-a")) as solutions:
            for solution in solutions:
                if solution not in seen:
                    seen.add(solution)
                    yield solution

    def _found(self, file: FileContent, *flags: str, enough: int | None = None) -> Iterator[Solution]:
        with taking(Printout(self.program, file, *flags).blocks(enough)) as blocks:
            for block in blocks:
                for solution in block.split(SEPARATOR)[:-1]:
                    yield self.listed_values(solution)

    def listed_values(self, solution: bytes) -> Solution:
        """A solution as the program prints it for `file_to_list`."""
        return _values_in(solution, self._printed)


class _FileSearch(FlatZincSearch):
    """The program gets the user's own file. Only the objective is taken out, or made an output, as the task needs."""

    projects = True

    def __init__(self, program: Program, model: FlatZincModel, data: bytes, optimizes: bool) -> None:
        super().__init__(program, [(array.name, size) for array, size in model.printed], optimizes)
        if model.goal_offsets and not optimizes:
            start, end = model.goal_offsets
            data = data[:start] + b"satisfy" + data[end:]
        self._is_checked = not model.unchecked
        self._objective = None  # the variable whose printed value is taken for the objective
        if optimizes and model.unchecked and (name := model.objective_name):
            self._objective = name
            if (name, 1) not in self._printed:
                data = with_output(data, name)
        self._data = data
        self.maximizes = model.sense == "maximize"
        self.domains = [variable.values for variable in model.outputs]
        self.restart = _restart_in(data)
        if model.has_hint:
            self.statistics[HINT_FOLLOWED] = _follows_hints(program.words)

    def file_to_list(self) -> bytes:
        return _without_restarts(self._data)

    def file_to_solve(self) -> bytes:
        return self._data

    def listed_values(self, solution: bytes) -> Solution:
        values = super().listed_values(solution)
        if self._objective:
            return Printed.of(values, *_values_in(solution, [(self._objective, 1)]))
        return values if self._is_checked or self._optimizes else Printed.of(values)


class UnreadSearch(FlatZincSearch):
    """The same, for a file that we cannot read."""

    projects = True

    def __init__(self, program: Program, problem: UnreadFlatZinc, optimizes: bool) -> None:
        super().__init__(program, [], optimizes)
        self._problem = problem
        self._data = problem.file_for(optimizes)
        self.maximizes = problem.sense == "maximize"
        self.restart = _restart_in(self._data)

    def file_to_list(self) -> bytes:
        return _without_restarts(self._data)

    def file_to_solve(self) -> bytes:
        return self._data

    def listed_values(self, solution: bytes) -> Solution:
        return self._problem.solution_in(solution)

    def count(self, limit: int | None = None) -> int:
        with taking(self._listed_without(set()), limit) as solutions:
            return sum(1 for _ in solutions)


class WrittenSearch(FlatZincSearch):
    """It lists the values of all the declared variables, and counts those of the outputs."""

    def __init__(self, program: Program, model: FlatModel) -> None:
        self.model = model
        super().__init__(program, [(SHOWN, self.model.declared)], self.model.cost is not None)
        self.domains = [self.model.domains[output] for output in self.model.outputs]
        self.restart = model.restart.name if model.restart else None
        for kind in self.model.decomposed:  # a component has a count of its own, which no other search sees
            record_loss(self.statistics, f"{kind} was decomposed")

    def file_to_list(self) -> Iterable[str]:
        return self._file(range(self.model.declared))

    def file_to_solve(self) -> Iterable[str]:
        return self._file(range(self.model.declared), restarts=True)

    def file_to_count(self) -> Iterable[str]:
        return self._file(self.model.outputs)

    def counted_values(self, solution: bytes) -> Solution:
        """Only the outputs are printed. A hidden variable has None, unless it has just one value."""
        outputs = self.model.outputs
        known = dict(zip(outputs, _values_in(solution, [(SHOWN, len(outputs))]), strict=True))
        for variable, domain in enumerate(self.model.domains[: self.model.declared]):
            if len(domain) == 1:
                known.setdefault(variable, domain.low)
        return tuple(map(known.get, range(self.model.declared)))

    @abstractmethod
    def _file(self, shown: Sequence[int], restarts: bool = False) -> Iterable[str]:
        """The model's lines, with the variables in `shown` as the array SHOWN, which is its only output."""


class TranslatedSearch(WrittenSearch):
    """The model is written as FlatZinc."""

    def __init__(self, program: Program, translation: Translation) -> None:
        self.translation = translation
        super().__init__(program, translation.model)

    def _file(self, shown: Sequence[int], restarts: bool = False) -> Iterable[str]:
        return self.translation.lines(shown, self.stages(self.model.hints, shown), as_one_array=True, restarts=restarts)

    def stages(self, hints: Iterable[Hint], needed: Sequence[int]) -> list[str]:
        """The search annotations. A standard solver goes on by itself to the `needed` variables that they leave out."""
        return [self.translation.stage(hint) for hint in hints if hint.variables]


def _restart_in(flatzinc: bytes) -> str | None:
    if b"restart_" in flatzinc and (found := _RESTART.search(_COMMENT.sub(b"", flatzinc))):
        return found["name"].decode()
    return None


def _without_restarts(flatzinc: bytes) -> bytes:
    """The annotation is taken out where it can be, since Chuffed takes restart_none for a mistake."""
    if not _restart_in(flatzinc):
        return flatzinc
    return _RESTART.sub(lambda found: b" " if found["colons"] else b"restart_none", flatzinc)


def _follows_hints(words: Sequence[str]) -> bool:
    """A solver must follow the search annotations, unless it is given the flag for a free search."""
    return "-f" not in words


class _OnOutputs(Search):
    """For a model with hidden variables. A count leaves those to the program, but a listed solution shows them."""

    projects = True

    def __init__(self, model: FlatModel, search_of: Callable[[FlatModel], WrittenSearch]) -> None:
        self._whole = search_of(model)
        self._listing = ProjectedSearch(model, self._whole, search_of)
        self.statistics = self._listing.statistics

    def count(self, limit: int | None = None) -> int:
        try:
            return self._whole.count(limit)
        finally:
            keep_sample(self, kept_sample(self._whole))
            keep_found(self, found_by(self._whole))
            add_counters(self, self._whole)

    def solutions(self) -> Iterator[Solution]:
        return self._listing.solutions()


class Printout:
    """What one run prints. It is cut up in blocks, so that a count makes no call for each solution."""

    def __init__(self, program: Program, instance: FileContent, *flags: str) -> None:
        self._program = program
        self._run = program.run(instance, *flags, "-s", "{file}")
        self._counters: dict[str, Statistic] = {}
        self._status: str | None = None  # the word in its line of equals signs

    def blocks(self, enough: int | None = None) -> Iterator[bytes]:
        """Blocks of whole solutions, with no comments or spaces. Each solution ends with SEPARATOR.

        It raises at the end unless the program declared its search complete, or printed `enough` solutions.
        """
        found = 0
        unfinished = bytearray()
        with self._run as run:
            for lines in run.batches_of_lines(_PAUSE):
                text = self._solutions_in(lines)
                solutions, separator, rest = text.rpartition(SEPARATOR)
                if separator:
                    found += text.count(SEPARATOR)
                    yield bytes(unfinished) + solutions + separator
                    unfinished.clear()
                unfinished += rest
            self._program.add_counters(self._counters)
            self._note_ignored_hints(run)
            if code := run.exit_code():
                raise run.failure(f"ended with code {code}")
            self._check_ending(found, enough)
            if b";" in unfinished or b"---" in unfinished:
                raise run.failure(f"printed a solution with no {SEPARATOR.decode()} after it")

    def _note_ignored_hints(self, run: ProgramRun) -> None:
        for warning in _IGNORED_HINT.findall(run.complaint(LONGEST_COMPLAINT)):
            if "restart_none" not in warning:  # a solver that ignores this one has done as it asks
                record_hint_loss(self._program.statistics, f'the solver said "{warning[:160].strip()}"')

    def _check_ending(self, found: int, enough: int | None) -> None:
        if self._status not in (None, "UNKNOWN", *_COMPLETE):
            raise self._run.failure(f"reported {self._status}")
        if self._status == "UNSATISFIABLE" and found:
            raise self._run.failure("printed a solution, and then that there is none")
        if self._status in _COMPLETE or (enough is not None and found >= enough):
            return
        if self._status is None and not found:
            raise self._run.failure("printed neither a solution nor a status")
        solutions = "1 solution" if found == 1 else f"{found:,} solutions"
        raise GaveUp(f"the program stopped after {solutions}, and did not declare its search complete")

    def _note_statistic(self, name: str, printed: str) -> None:
        value = self._counters[name] = statistic(printed)
        if name == "solve_time" and not isinstance(value, str):
            self._counters["own_seconds"] = value

    def _solutions_in(self, lines: bytes) -> bytes:
        """Takes note of the statistics and the status, and returns the rest."""
        if b"%" in lines:
            for name, value in dict(_STATISTIC.findall(lines)).items():
                self._note_statistic(snake_case(name.decode(errors="replace")), value.decode(errors="replace"))
            lines = _COMMENT.sub(b"", lines)
        if b"=====" in lines:
            for status in _STATUS.findall(lines):
                if self._status in (None, "UNKNOWN", ""):  # an error or UNSATISFIABLE is final
                    self._status = status.decode()
            lines = _STATUS.sub(b"", lines)
        return lines.translate(None, b" \t\r\n")


def _values_in(solution: bytes, wanted: Iterable[tuple[str, int]]) -> tuple[int, ...]:
    """The values of the wanted outputs, each given by its name and its size."""
    assignments = _ASSIGNMENT.findall(solution)
    printed = dict(assignments)
    if len(printed) < len(assignments):
        raise BadAnswer(f"it printed a solution with two values for one variable: {_shown(solution)}")
    values: list[int] = []
    for name, size in wanted:
        entries = printed.get(name.encode(), b"").replace(b"true", b"1").replace(b"false", b"0")
        try:
            own = list(map(int, filter(None, entries.split(b","))))
        except ValueError:
            own = []
        if len(own) != size:
            raise BadAnswer(f"it printed a solution without {size} whole numbers for {name}: {_shown(solution)}")
        values += own
    return tuple(values)


def _shown(solution: bytes) -> str:
    return repr(solution[:80].decode(errors="replace"))


def _layouts_in(block: bytes) -> list[bytes]:
    """Each solution with its values as 0. If one can be read, so can any other that has the same layout."""
    layouts = block.translate(_DIGITS_AS_ZERO).replace(b"true", b"0").replace(b"false", b"0")
    while b"00" in layouts:
        layouts = layouts.replace(b"00", b"0")
    return layouts.replace(b",-0", b",0").replace(b"=-0", b"=0").split(SEPARATOR)[:-1]
