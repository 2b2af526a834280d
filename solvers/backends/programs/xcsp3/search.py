"""One run of a program on an instance, as a Search."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from solvers.backends.programs.process import ProgramRun, possible_count
from solvers.backends.programs.xcsp3.instances import Instance
from solvers.backends.programs.xcsp3.output import Output
from solvers.errors import BadAnswer, GaveUp, Unsupported
from solvers.interface import SAMPLE_SIZE, Search
from solvers.problem import Solution

LARGEST_NUMBER = 2**31 - 1  # the solvers of the competition are written with 32 bits

_NOT_COMPLETE = "did not print d COMPLETE EXPLORATION, so there may be more solutions; ACE looks for all with -s=all"


class ProgramSearch(Search):
    """What counting and optimising share. `decode` makes a solution of the variables' values."""

    def __init__(self, words: Sequence[str], instance: Instance, decode: Callable[[Solution], Solution]) -> None:
        if instance.largest_number > LARGEST_NUMBER:
            raise Unsupported(f"takes numbers that fit 32 bits, and this model reaches {instance.largest_number:,}")
        self.run = ProgramRun(words, instance.text, ".xml")
        self.output = Output(self.run, self.statistics)
        self.instance = instance
        self.decode = decode
        self.domains = [variable.values for variable in instance.wanted]

    def require_consistent_status(self, printed: int) -> None:
        if self.output.found is not None:
            possible_count(self.output.found, self.domains)
        if self.output.status == "UNSATISFIABLE" and (printed or self.output.found):
            raise self.run.failure("found a solution, and then said UNSATISFIABLE")
        if self.output.status != "UNSATISFIABLE" and not printed and self.output.found == 0:
            raise self.run.failure(f"found no solution, and yet said {self.output.status}")


class Listing(ProgramSearch):
    """The program's flags decide whether it finds one solution or all, and whether it prints each."""

    def solutions(self) -> Iterator[Solution]:
        listed = 0
        with self.run:
            for text in self.output.instantiations():
                for values in self.instance.assignments(text):
                    listed += 1
                    yield self.decode(values)
            self.require_consistent_status(listed)
        if not self.output.is_complete:
            raise Unsupported(_NOT_COMPLETE if listed else "printed no solution")
        if self._number_found(listed) > listed:
            raise Unsupported(f"printed only {listed:,} of the solutions that it counted; ACE prints each with -xe")

    def count(self, limit: int | None = None) -> int:
        listed = 0
        printed = 0
        sample: list[Solution] = []
        self.first_counted = sample
        with self.run:
            for text in self.output.instantiations():
                printed += 1
                listed += self.instance.count(text)
                if len(sample) < SAMPLE_SIZE.get():
                    sample += map(self.decode, islice(self.instance.assignments(text), SAMPLE_SIZE.get() - len(sample)))
                if limit is not None and listed >= limit:
                    return limit
            self.require_consistent_status(listed)
            if self.output.found is not None and self.output.found < printed:
                raise self.run.failure(f"counted {self.output.found:,}, and yet printed {printed:,} solutions")
        if limit is not None and max(self.output.found or 0, self.output.status != "UNSATISFIABLE") >= limit:
            return limit
        if not self.output.is_complete:
            raise Unsupported(_NOT_COMPLETE)
        return possible_count(self._number_found(listed), self.domains)

    def _number_found(self, listed: int) -> int:
        """By its own word; or if it gave none, as many as it printed."""
        if self.output.found is not None:
            return self.output.found
        if not listed and self.output.status != "UNSATISFIABLE":
            raise Unsupported("printed neither a solution nor d FOUND SOLUTIONS")
        return listed


class Optimizing(ProgramSearch):
    """`objective_of` gives a solution's objective as stated, and `sign` is 1 if less is better."""

    def __init__(
        self,
        words: Sequence[str],
        instance: Instance,
        decode: Callable[[Solution], Solution],
        objective_of: Callable[[Solution], int | None],
        sign: int,
    ) -> None:
        super().__init__(words, instance, decode)
        self._objective_of = objective_of
        self._sign = sign

    def solutions(self) -> Iterator[Solution]:
        best = None
        with self.run:
            for text in self.output.instantiations():
                solution = self.decode(next(self.instance.assignments(text)))
                objective = self._objective_of(solution)
                if objective is None:
                    raise BadAnswer("it printed a solution for which the objective is undefined")
                if best is None or self._sign * objective < self._sign * best:
                    best = objective
                    yield solution
            self.require_consistent_status(int(best is not None))
            if self.output.status == "SATISFIABLE":
                raise GaveUp("it stopped without printing s OPTIMUM FOUND")
            if self.output.status == "OPTIMUM FOUND" and best is None:
                raise Unsupported("printed no solution with its optimum")
            if self.instance.has_plain_objective and self.output.objective not in (None, best):
                raise self.run.failure(f"claimed the objective {self.output.objective}, but its solution has {best}")
