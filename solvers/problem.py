"""What every problem offers to backends, to the cross-check and to whatever draws it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias
from unicodedata import east_asian_width

from solvers.letters import clusters_of

if TYPE_CHECKING:
    from solvers.modelling.model import Model

Solution: TypeAlias = tuple[Any, ...]
Sense: TypeAlias = Literal["minimize", "maximize"]

LARGEST_DRAWN = 40  # rows or columns; larger boards are printed as lists


@dataclass(frozen=True)
class Picture:
    """A board as plain data, so that terminals, figures and pages can each draw it."""

    cells: Sequence[Sequence[str]]  # "" is an empty square
    box: Sequence[int] | None = None  # rows and columns between heavy rules
    path: Sequence[Sequence[int]] = ()  # squares to join with a line
    marked: Sequence[Sequence[int]] = ()  # squares to emphasise, such as givens
    chequered: bool = False

    def __str__(self) -> str:
        width = max(1, *(_width(cell) for row in self.cells for cell in row))
        box_rows, box_columns = self.box or (len(self.cells), len(self.cells[0]))
        lines: list[str] = []
        for index, row in enumerate(self.cells):
            padded = [" " * (width - _width(cell or ".")) + (cell or ".") for cell in row]
            boxes = [padded[at : at + box_columns] for at in range(0, len(row), box_columns)]
            if index and index % box_rows == 0:
                lines.append("-+-".join("-" * ((width + 1) * box_columns - 1) for _ in boxes))
            lines.append(" | ".join(" ".join(box) for box in boxes))
        return "\n".join(lines)


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    return sum(2 if east_asian_width(letter[0]) in "WF" else 1 for letter in clusters_of(cell))


class Problem(ABC):
    """One instance of a problem, such as Queens(8) or a Model. Any backend that supports it can solve it.

    A solution is a tuple, whose form each problem documents. To add a problem, set `name` in a subclass and write
    `violation`, `to_model`, `model_size`, `label` and `miniature`. Every general backend can then solve it.
    """

    name: ClassVar[str]
    solution_name: ClassVar[str] = "solution"  # what `values_of` calls a solution

    @abstractmethod
    def violation(self, solution: Any) -> str | None:
        """The solution checker: the first rule that `solution` breaks, in words, or None if it is a solution.

        `solution` may be any value, since a wrong backend may return anything. Write this from the rules alone,
        sharing no code with `to_model`, so that each checks the other.
        """

    def is_solution(self, solution: Any) -> bool:
        """Whether `solution`, which may be any value, breaks no rule."""
        return self.violation(solution) is None

    @abstractmethod
    def to_model(self) -> "Model":
        """The problem as constraints, for the general backends."""

    def decode(self, values: tuple[int, ...]) -> Solution | None:
        """The solution that these `values` of the model's variables stand for, or None to leave it out."""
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
        """Either "minimize" or "maximize"; or None if it has no objective."""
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
        """Its size, such as N for queens, if that one number tells the instances of its kind apart; or else None."""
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

    def values_of(self, solution: Solution) -> dict[str, Any]:
        """`solution` by name, as plain data that JSON can hold."""
        return {self.solution_name: _as_lists(solution)}

    def draw(self, solution: Solution) -> str:
        """`solution` as text for a terminal: its picture, or else a list."""
        picture = self.picture(solution)
        if picture:
            return str(picture)
        return str(_as_lists(solution))


def _as_lists(solution: Solution) -> list[Any]:
    return [list(part) if isinstance(part, tuple) else part for part in solution]
