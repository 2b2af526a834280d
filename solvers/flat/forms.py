"""What an expression and a condition flatten to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Form:
    """A linear form: a constant, plus each variable times its weight, which is not 0."""

    weights: Mapping[int, int]
    constant: int = 0

    @staticmethod
    def of(variable: int, offset: int = 0) -> "Form":
        return Form({variable: 1}, offset)

    @staticmethod
    def total(parts: Iterable[tuple[int, "Form"]], constant: int = 0) -> "Form":
        """The sum of each form times its factor."""
        weights: dict[int, int] = {}
        for factor, form in parts:
            constant += factor * form.constant
            for variable, weight in form.weights.items():
                weights[variable] = weights.get(variable, 0) + factor * weight
        return Form({variable: weight for variable, weight in weights.items() if weight}, constant)

    def __add__(self, other: "Form | int") -> "Form":
        if isinstance(other, int):
            return Form(self.weights, self.constant + other)
        return Form.total([(1, self), (1, other)])

    def __sub__(self, other: "Form | int") -> "Form":
        return self + other * -1

    def __mul__(self, factor: int) -> "Form":
        return Form.total([(factor, self)])

    def __neg__(self) -> "Form":
        return self * -1


class Literal(NamedTuple):
    """The claim that a variable, which is 0 or 1, has this value."""

    variable: int
    value: int

    def __invert__(self) -> "Literal":
        return Literal(self.variable, 1 - self.value)

    @property
    def form(self) -> Form:
        """1 if the claim is true, and 0 if not."""
        if self.variable < 0:
            return Form({}, self.value)
        return Form.of(self.variable) if self.value else Form({self.variable: -1}, 1)


TRUE = Literal(-1, 1)
FALSE = ~TRUE
