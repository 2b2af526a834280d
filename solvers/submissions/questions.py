"""One call of a student's code: the Question that it is given, its Reply, and the Reading of that reply."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Protocol, TypeAlias, TypeVar

from solvers.problem import Problem
from solvers.submissions.choosing import Outline
from solvers.submissions.printed import last_line, says_none

Instance = TypeVar("Instance", bound=Problem)

WANTS_MORE = "it asks for more input than the instance, which is all that it is given"


class Question(NamedTuple):
    """One instance, in each of the ways that code can be given it."""

    arguments: tuple[Any, ...]  # for a function
    words: Mapping[str, str]  # for a command line, by placeholder
    text: str  # for standard input

    @classmethod
    def of_size(cls, n: int) -> "Question":
        """The question of a puzzle that is stated by its size alone."""
        return cls((n,), {"{n}": str(n)}, f"{n}\n")


@dataclass
class Reply:
    """All that came of a call."""

    returned: Any = None
    printed: str = ""
    filled: Any = None  # a function's first argument, as the call left it
    raised: str | None = None  # the traceback of an error that it raised on purpose, which may mean "no solution"
    fixed: bool = False  # it never looked at the question, so it has solved an instance of its own
    returns_answers: bool = False  # it is a function that returns data elsewhere, so its None means "no solution"


class Caller(Protocol):
    """Puts a question to a user's code."""

    name: str  # its function's; empty for a script or a program

    def __call__(self, question: Question) -> Reply: ...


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
class Reading:
    """What a reply is understood to say."""

    kind: Kind
    boards: Iterable[Any] = ()  # as they were given, and perhaps lazily
    convert: Callable[[Any], Any] = lambda board: board  # it returns a malformed board unchanged
    count: int | None = None  # if it is stated
    is_printed: bool = False
    is_fixed: bool = False  # it answers an instance that is fixed in the code, not the question
    remark: str = ""  # what is wrong with its form; the last line is the summary

    def solutions(self) -> Iterator[Any]:
        """The boards, in the form that the solution checker takes."""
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
    def read(self, reply: Reply, problem: Instance, expected: Kind | None) -> Reading:
        """`expected` is the kind of answer that it gives elsewhere. It settles what a tiny board leaves open."""

    def own_instance(self, reply: Reply, outline: Outline | None) -> Instance | None:
        """The instance that is fixed in a script, if that can be told."""
        return None

    def is_solvable(self, problem: Instance) -> bool | None:
        """Whether it has a solution, if a theorem tells. This only tells "no solution" from a missing answer."""
        return None

    def without_boards(self, reply: Reply) -> Reading:
        """The meaning of a reply in which no solution was found."""
        returned = plain(reply.returned)
        text = text_of(reply)
        if reply.raised:
            return Reading("silent", remark=reply.raised)
        if returned is None or isinstance(returned, str):
            if says_none(text):
                return Reading("none", is_printed=True)
            if not text.strip() and reply.returns_answers:
                return Reading("none")
            if not text.strip():
                return Reading(
                    "silent", remark="it gives no answer: it must return one or print one, not only print words"
                )
            line = last_line(text)[:80]
            return Reading("unreadable", remark=f"its output, which ends {line!r}, is neither {self.wanted}")
        if returned in (False, -1, [], [-1]):
            return Reading("none")
        return Reading("unreadable", remark=f"the answer {brief(reply.returned)} is neither {self.wanted}")


def plain(value: Any) -> Any:
    """An array or a tuple as a list, and NumPy's scalars as Python's. Of a pair (True, board), the board."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, list | tuple) and len(value) == 2 and isinstance(value[0], bool):
        is_solved, board = value
        return is_solved and plain(board)
    if isinstance(value, tuple):
        return list(value)
    return value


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
