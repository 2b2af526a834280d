"""What each puzzle has to say: how an instance is put to a solver, and what the reply means."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any, ClassVar, Generic, Literal, TypeAlias, TypeVar

from solvers.problem import Problem
from solvers.submissions.calling import Question, Reply
from solvers.submissions.outline import Outline
from solvers.submissions.printed import last_line, says_none

Instance = TypeVar("Instance", bound=Problem)

Kind: TypeAlias = Literal[
    "count",
    "all",  # every solution
    "one",  # a solution, with no claim about others
    "exists",  # that there is a solution, which it does not show
    "none",  # that there is no solution
    "silent",  # nothing, or a ValueError. That too means "none", on an instance that has no solution
    "unreadable",  # words that are not understood
]


@dataclass
class Answer:
    """What a reply says."""

    kind: Kind
    boards: Iterable[Any] = ()  # as they were given, and perhaps lazily
    convert: Callable[[Any], Any] = lambda board: board  # what cannot be converted is left for the rules to reject
    count: int | None = None  # if it is stated
    is_printed: bool = False
    is_fixed: bool = False  # it is to an instance of the solver's own
    remark: str = ""  # what is amiss with its form; the last line says the most

    def solutions(self) -> Iterator[Any]:
        """The boards, in the form that the rules check takes."""
        return map(self.convert, self.boards)


class Puzzle(ABC, Generic[Instance]):
    """One of the four puzzles, as people's own solvers take it."""

    scope: ClassVar[str]
    wanted: ClassVar[str]  # what an answer may be, to follow "neither"
    forms: ClassVar[tuple[str, ...]] = ("",)  # the ways to write an instance, if a solver may want any one of several

    @abstractmethod
    def takes(self, problem: Instance) -> bool:
        """Whether a Question can state all of this instance."""

    @abstractmethod
    def question(self, problem: Instance, form: str) -> Question:
        """The instance, in one of the `forms`. Its lists are new, so the solver may change them."""

    @abstractmethod
    def read(self, reply: Reply, problem: Instance, expected: Kind | None) -> Answer:
        """`expected` is the kind of answer that it gives elsewhere. It settles what a tiny board leaves open."""

    def own_instance(self, reply: Reply, outline: Outline | None) -> Instance | None:
        """The instance that is fixed in a script, if that can be told."""
        return None

    def is_solvable(self, problem: Instance) -> bool | None:
        """Where a theorem says so. It is used to tell "no solution" from no answer, and never as an answer."""
        return None

    def without_boards(self, reply: Reply) -> Answer:
        """The meaning of a reply in which no solution was found."""
        returned = plain(reply.returned)
        text = text_of(reply)
        if reply.raised:
            return Answer("silent", remark=reply.raised)
        if returned is None or isinstance(returned, str):
            if says_none(text):
                return Answer("none", is_printed=True)
            if not text.strip():
                return Answer(
                    "silent", remark="it gives no answer: it must return one or print one, not only print words"
                )
            line = last_line(text)[:80]
            return Answer("unreadable", remark=f"its output, which ends {line!r}, is neither {self.wanted}")
        if returned in (False, -1, [], [-1]):
            return Answer("none")
        return Answer("unreadable", remark=f"the answer {brief(reply.returned)} is neither {self.wanted}")


def plain(value: Any) -> Any:
    """An array or a tuple as a list, and NumPy's scalars as Python's. Of a pair (True, board), the board."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, list | tuple) and len(value) == 2 and isinstance(value[0], bool):
        return plain(value[1]) if value[0] else False
    return list(value) if isinstance(value, tuple) else value


def text_of(reply: Reply) -> str:
    """A string that is returned is read as if it had been printed."""
    return reply.returned if isinstance(reply.returned, str) else reply.printed


def first_of(value: Any) -> Any:
    """Of a generator of solutions, the first; of a generator of one path's squares, them all. Anything else stays."""
    if not isinstance(value, Iterator):
        return value
    first = plain(next(value, False))
    if isinstance(first, list) and len(first) == 2 and all(isinstance(number, int) for number in first):
        return [first, *value]
    return first
