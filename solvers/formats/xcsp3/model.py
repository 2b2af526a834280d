"""The model of an XCSP3 instance."""

from collections.abc import Iterable, Sequence
from typing import Any

from solvers.formats.source import ReadModel, Source
from solvers.modelling import drawing
from solvers.modelling.logic import Condition
from solvers.modelling.variables import Variable
from solvers.problem import Solution


class Xcsp3Model(ReadModel):
    """A symbolic variable's values are numbered, in the order that the file first has them."""

    def __init__(self, source: Source | None = None) -> None:
        super().__init__(source)
        self.shapes: dict[str, tuple[int, ...]] = {}  # of the file's arrays, with the cells that are left out
        self.symbols: dict[str, int] = {}
        self.symbolic: set[str] = set()  # the names of the variables whose values are symbols
        self.has_lex_objective = False

    def adopt(self, variables: Sequence[Variable], whole_array: str | None = None) -> None:
        """Declare variables that are in use already. Only then is it known which of the file's are wanted."""
        if whole_array and variables:
            self._arrays[len(self._variables)] = drawing.Array(whole_array, self.shapes[whole_array])
        for variable in variables:
            variable.index = len(self._variables)
            self._variables[variable.name] = variable

    def adopt_constraints(self, constraints: Iterable[Condition]) -> None:
        """As `add`, without its walk to see that the variables are this model's."""
        self._constraints += constraints

    def draw(self, solution: Solution) -> str:
        names = {number: _Unquoted(symbol) for symbol, number in self.symbols.items()}
        shown: list[Any] = [
            names.get(value, value) if variable.name in self.symbolic else value
            for variable, value in zip(self.outputs, solution, strict=True)
        ]
        return super().draw(tuple(shown))


class _Unquoted(str):
    def __repr__(self) -> str:
        return str(self)
