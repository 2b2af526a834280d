"""What every problem offers to backends and to the cross-check."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

from solvers.picture import Picture

if TYPE_CHECKING:
    from solvers.modelling.model import Model

Solution: TypeAlias = tuple[Any, ...]
Sense: TypeAlias = Literal["minimize", "maximize"]


class Problem(ABC):
    """One instance of a puzzle."""

    name: ClassVar[str]

    @abstractmethod
    def violation(self, solution: Any) -> str | None:
        """The first rule that `solution` breaks, in words, or None.

        Written from the rules alone: it must share no code with `to_model`.
        """

    def is_solution(self, solution: Any) -> bool:
        return self.violation(solution) is None

    @abstractmethod
    def to_model(self) -> "Model":
        """The problem as constraints, for the general backends."""

    def decode(self, values: tuple[int, ...]) -> Solution | None:
        """The solution that these values of the model's variables spell, or None to drop it."""
        return tuple(values)

    @property
    def drops_solutions(self) -> bool:
        """Whether `decode` can return None, so that the model has more solutions than the problem."""
        return False

    @property
    def has_hidden_variables(self) -> bool:
        """Whether several assignments of the model's variables can decode to one solution."""
        return False

    @property
    def sense(self) -> Sense | None:
        """Which way its objective is to go, or None if it has none."""
        return None

    def objective_of(self, solution: Solution) -> int | None:
        """The objective's value for a valid solution. None if there is no objective, or it is undefined there."""
        return None

    @property
    @abstractmethod
    def model_size(self) -> int:
        """An upper bound on the sum of the model's domain sizes, known without building it."""

    @property
    @abstractmethod
    def label(self) -> str:
        """A short name for this instance."""

    @property
    def variant(self) -> str:
        """What sets this kind of instance apart from the plain puzzle, such as "closed"."""
        return ""

    @property
    def series_size(self) -> int | None:
        """Its place on the axis of a series, where one number tells the instances of its kind apart."""
        return None

    @property
    def harder_with_size(self) -> bool:
        """Whether a larger instance of this kind always takes longer to count."""
        return False

    def identity(self) -> dict[str, Any]:
        """Plain data that states this instance in full. Stored runs are matched on it, so its keys never change."""
        return {"label": self.label, "model": self.to_model().identity()}

    @abstractmethod
    def miniature(self) -> "Problem":
        """A tiny instance that takes the same code paths, for warming a backend up."""

    def clash(self) -> str | None:
        """Two givens that contradict each other, in words, or None."""
        return None

    def picture(self, solution: Solution | None = None) -> Picture | None:
        """The board with `solution` on it, or with the givens alone. None if it cannot be drawn."""
        return None

    def draw(self, solution: Solution) -> str:
        picture = self.picture(solution)
        if picture:
            return str(picture)
        return str([list(part) if isinstance(part, tuple) else part for part in solution])
