"""Counting, listing and optimising with a FlatZinc program, by the standard flags: -a for all, -s for statistics."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence, Sized

from solvers.backends.programs.flatzinc.output import SEPARATOR, Printout, layouts_in, values_in
from solvers.backends.programs.process import possible_count
from solvers.flat.model import Hint
from solvers.formats.flatzinc.reader import FlatZincModel
from solvers.formats.flatzinc.writer import SHOWN, Translation
from solvers.interface import SAMPLE_SIZE, Search, taking
from solvers.problem import Solution


class ProgramSearch(Search):
    """A subclass says which file the program gets, and what it prints of a solution."""

    domains: Sequence[Sized]  # of the outputs

    def __init__(self, words: Sequence[str], printed: Sequence[tuple[str, int]], optimizes: bool) -> None:
        self._words = words
        self._printed = printed
        self._optimizes = optimizes

    @abstractmethod
    def file_to_list(self) -> bytes | Iterable[str]: ...

    def file_to_count(self) -> bytes | Iterable[str]:
        return self.file_to_list()

    def printout(self, file: bytes | Iterable[str], *flags: str) -> Printout:
        return Printout([*self._words, *flags, "-s", "{file}"], file, self.statistics)

    def count(self, limit: int | None = None) -> int:
        distinct: set[bytes] = set()
        readable: set[bytes] = set()  # layouts; to read every solution would take longer than to find it
        first: dict[bytes, None] = {}  # a set that keeps its order
        with taking(self.printout(self.file_to_count(), "-a").blocks()) as blocks:
            for block in blocks:
                solutions = block.split(SEPARATOR)[:-1]
                for layout, solution in dict(zip(layouts_in(block), solutions, strict=True)).items():
                    if layout not in readable:
                        self.counted_values(solution)
                        readable.add(layout)
                if len(first) < SAMPLE_SIZE.get():
                    first.update(dict.fromkeys(solutions[: SAMPLE_SIZE.get()]))
                distinct.update(solutions)
                if limit is not None and len(distinct) >= limit:
                    break
        self.first_counted = list(map(self.counted_values, first))
        count = possible_count(len(distinct), self.domains)
        return count if limit is None else min(count, limit)

    def counted_values(self, solution: bytes) -> Solution:
        """A solution as the program prints it for `file_to_count`."""
        return values_in(solution, self._printed)

    def solutions(self) -> Iterator[Solution]:
        if self._optimizes:
            return self._found("-a")
        return self._first_and_rest()

    def _first_and_rest(self) -> Iterator[Solution]:
        """The first has a run of its own: a program reports its time and counters only if it ends by itself."""
        first = list(self._found(enough=1))[:1]
        if first:
            yield first[0]
            yield from self.listed_without(set(first))

    def listed_without(self, seen: set[Solution]) -> Iterator[Solution]:
        with taking(self._found("-a")) as solutions:
            for solution in solutions:
                if solution not in seen:
                    seen.add(solution)
                    yield solution

    def _found(self, *flags: str, enough: int | None = None) -> Iterator[Solution]:
        with taking(self.printout(self.file_to_list(), *flags).blocks(enough)) as blocks:
            for block in blocks:
                for solution in block.split(SEPARATOR)[:-1]:
                    yield values_in(solution, self._printed)


class FileSearch(ProgramSearch):
    """The program gets the user's own file. Only the objective is taken out, where the task ignores it."""

    projects = True

    def __init__(self, words: Sequence[str], model: FlatZincModel, data: bytes, optimizes: bool) -> None:
        super().__init__(words, [(array.name, size) for array, size in model.printed], optimizes)
        if model.goal_offsets and not optimizes:
            start, end = model.goal_offsets
            data = data[:start] + b"satisfy" + data[end:]
        self._data = data
        self.domains = [variable.values for variable in model.outputs]
        if model.hints:
            self.statistics["hint_followed"] = follows_hints(words)

    def file_to_list(self) -> bytes:
        return self._data


class TranslatedSearch(ProgramSearch):
    """It lists the values of all the declared variables, and counts those of the outputs."""

    def __init__(self, words: Sequence[str], translation: Translation) -> None:
        self.translation = translation
        self.model = translation.model
        super().__init__(words, [(SHOWN, self.model.declared)], self.model.cost is not None)
        self.domains = [self.model.domains[output] for output in self.model.outputs]
        if self.model.hints:
            self.statistics["hint_followed"] = follows_hints(words)

    def file_to_list(self) -> Iterable[str]:
        return self._file(range(self.model.declared))

    def file_to_count(self) -> Iterable[str]:
        return self._file(self.model.outputs)

    def counted_values(self, solution: bytes) -> Solution:
        """Only the outputs are printed. A hidden variable has None, unless it has just one value."""
        outputs = self.model.outputs
        known = dict(zip(outputs, values_in(solution, [(SHOWN, len(outputs))]), strict=True))
        for variable, domain in enumerate(self.model.domains[: self.model.declared]):
            if len(domain) == 1:
                known.setdefault(variable, domain.low)
        return tuple(map(known.get, range(self.model.declared)))

    def _file(self, shown: Sequence[int]) -> Iterable[str]:
        return self.translation.lines(shown, self.stages(self.model.hints, shown), as_one_array=True)

    def stages(self, hints: Iterable[Hint], needed: Sequence[int]) -> list[str]:
        """The search annotations. A standard solver goes on by itself to the `needed` variables that they leave out."""
        return [self.translation.stage(hint) for hint in hints if hint.variables]


def follows_hints(words: Sequence[str]) -> bool:
    """A solver must follow the search annotations, unless it is given the flag for a free search."""
    return "-f" not in words
