"""What readers produce: instances, notes, and models that remember the file that they were read from."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeGuard

from solvers.errors import InputError
from solvers.modelling.model import Model
from solvers.problem import Problem

if TYPE_CHECKING:
    from solvers.formats.minizinc.reader import MiniZincModel
    from solvers.formats.minizinc.unread import UnreadMiniZinc


class Shipped(NamedTuple):
    """Which shipped model made an instance."""

    name: str
    data: str | None = None  # a hash of what its data file states, however that is laid out


class Instance(NamedTuple):
    """A problem, with the label that it has in this input."""

    label: str
    problem: Problem
    size: int | None = None  # its place in a family of sizes
    family: str = ""  # the name of that family, where one kind of problem has several
    parameters: Mapping[str, Any] = {}  # a model's, defaults included
    shipped: Shipped | None = None
    arguments: tuple[str, ...] = ()  # the INPUT and the flags that name it alone, if the reader knows them
    rises: bool = True  # whether every later instance of the input has a larger size
    axis: str | None = None  # the parameter that its family runs along
    formulation: str | None = None  # the name of `problem`, where there are several models of it
    formulations: Mapping[str, Model] = {}  # the models that an experiment compares, with `problem` first
    source: str | None = None  # a hash of the input that names the formulations, and of their data
    folder: str = ""  # its family in a benchmark folder
    unbuilt: str | None = None  # why it could not be made; `problem` is then its unread form, or else a blank

    @property
    def is_blank(self) -> bool:
        """Whether it only holds the place of an instance that could not be made."""
        return self.unbuilt is not None and isinstance(self.problem, Model)

    @property
    def problems(self) -> dict[str | None, Problem]:
        """What each backend of an experiment is given, by the formulation's name or under None."""
        return dict(self.formulations.items()) or {None: self.problem}


class Note(str):
    """Something that the user should know about how the input was read."""

    subject = ""  # if several notes have the same subject, only the first is shown


class Recipe(NamedTuple):
    """An instance that may take any time or memory to make, so that the caller decides where it is made."""

    label: str
    make: Callable[[], Iterable[Instance | Note]]
    place: Callable[[Problem], Instance]  # gives a stand-in for it the same label and family
    parameters: Mapping[str, Any] = {}  # those that were given; the defaults are known only once it is made
    make_unread: Callable[[str], Iterable[Instance]] | None = None  # given the reason; for a file that a program runs
    sweep: str | None = None  # the model and data that it shares with the other points, if it has a size or parameters


class Recipes(NamedTuple):
    """The recipes from one source. If one is bad input, the rest are dropped, and the next source is read."""

    each: Iterable[Recipe]
    notes: Iterable[Note] = ()  # about the source itself


# A broken puzzle is yielded as an error, not raised, so that the rest of its file is still read.
Reading: TypeAlias = Iterator[Instance | Note | InputError]


class Source(NamedTuple):
    """An instance file's content, unpacked."""

    format: Literal["xcsp3", "flatzinc", "dimacs"]
    data: bytes


class ReadModel(Model):
    """What the reader of an instance file builds. A program that reads that format is given `source` as it is."""

    # These say what a model was read from, to code that should not have to import a reader.
    is_from_flatzinc = False
    is_from_minizinc = False

    def __init__(self, source: Source | None = None) -> None:
        super().__init__()
        self._source = source
        self._as_read: tuple[object, ...] | None = None
        self.notes: list[str] = []  # what the user should know about how the file was read
        self.losses: list[str] = []  # how reading changed the model, for a backend that is not given the file
        self.hint_losses: list[str] = []  # the same for its search hint

    @property
    def source(self) -> Source | None:
        """The file, as long as it states this very model."""
        return None if self.is_changed else self._source

    @property
    def is_changed(self) -> bool:
        """Whether something was added since `watch_for_changes`."""
        return self._as_read not in (None, self._outline())

    def watch_for_changes(self) -> None:
        """Call this before handing the model to a user. A program that got the file would miss what they add."""
        self._as_read = self._outline()

    def _outline(self) -> tuple[object, ...]:
        """A model only grows, so this shows any change."""
        outputs = None if self._outputs is None else len(self._outputs)
        return len(self._variables), len(self._constraints), len(self._hints), outputs, self.sense, self._restart

    def note_decomposed(self, name: str) -> None:
        """Record that the reader stated a global constraint as simpler ones."""
        if (loss := f"{name} was decomposed") not in self.losses:
            self.losses.append(loss)


def is_minizinc(problem: Problem) -> TypeGuard["MiniZincModel | UnreadMiniZinc"]:
    """Whether the problem is a .mzn file with nothing added, which we may or may not be able to read."""
    if isinstance(problem, ReadModel) and problem.is_changed:
        return False
    return getattr(problem, "is_from_minizinc", False)


def source_of(problem: Problem, format: str) -> bytes | None:
    """The content of the file that `problem` was read from, if it is in this format, or else None."""
    if isinstance(problem, ReadModel) and problem.source and problem.source.format == format:
        return problem.source.data
    return None
