"""What every global constraint offers."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from solvers.errors import InputError
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Condition, Expression


class Auxiliaries(Protocol):
    """New variables for a decomposition. The model's own variables fix each of them, so no count changes."""

    def define(self, expression: Expression) -> Expression:
        """A variable that equals an expression, which must be defined everywhere."""

    def determine(self, values: Domain, definition: Callable[[Expression], Condition]) -> Expression:
        """A variable for which, whatever the others take, exactly one of `values` meets the definition."""


class Global(Condition):
    """A global constraint, which a backend may support natively. A subclass writes `allows` and `decompose`."""

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        """Simpler conditions that all hold exactly when this does. `terms` stand for the operands, and are defined."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.operands)})"

    def bracketed(self) -> str:
        return repr(self)


def require_equal_lengths(constraint: str, **lists: Sequence[Expression]) -> None:
    if len({len(items) for items in lists.values()}) > 1:
        lengths = " and ".join(f"{len(items)} {name}" for name, items in lists.items())
        raise InputError(f"{constraint} needs lists of one length, but has {lengths}")
