"""What readers produce."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from solvers.errors import InputError
from solvers.modelling.model import Model
from solvers.problem import Problem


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
    rises: bool = True  # if it has a size: whether all that follow it in the input are larger
    axis: str | None = None  # the parameter that its family runs along
    formulation: str | None = None  # the name of `problem`, where there are several models of it
    formulations: Mapping[str, Model] = {}  # those that an experiment compares, with `problem` first
    source: str | None = None  # a hash of the input that names them, and of their data

    @property
    def problems(self) -> dict[str | None, Problem]:
        """What each backend of an experiment is given, by the formulation's name or under None."""
        return dict(self.formulations.items()) or {None: self.problem}


class Note(str):
    """Something that the user should know about how the input was read."""

    subject = ""  # of the notes from recipes that share one, only the first is shown


class Recipe(NamedTuple):
    """An instance that may take any time or memory to make, so that the caller decides where it is made."""

    label: str
    make: Callable[[], Iterable[Instance | Note]]
    parameters: Mapping[str, Any] = {}  # those that were given; the defaults are known only once it is made


class Recipes(NamedTuple):
    """The recipes from one source. If one is bad input, the rest are dropped, and the next source is read."""

    each: Iterable[Recipe]
    notes: Iterable[Note] = ()  # about the source itself


# A broken puzzle is yielded as an error, not raised, so that the rest of its file is still read.
Reading: TypeAlias = Iterator[Instance | Note | InputError]
