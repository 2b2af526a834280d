"""Integer variables and a few global constraints, tied to no solver."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar, Literal, TypeAlias

from solvers.errors import InputError, unknown, unknown_kind
from solvers.problem import Problem, Solution
from solvers.validation import as_integers, integer, listed

LARGEST_DOMAIN = 1_000_000
LARGEST_NUMBER = 2**31 - 1  # keeps every product within CP-SAT's 64 bits
LARGEST_SUM = 2**62 - 1

Relation: TypeAlias = Literal["<=", "==", ">="]


@dataclass(frozen=True, eq=False)
class Variable:
    index: int
    name: str
    domain: tuple[int, ...]  # ascending


@dataclass(frozen=True)
class Term:
    """A variable plus a constant."""

    variable: Variable
    offset: int = 0

    def __add__(self, constant: int) -> "Term":
        return Term(self.variable, _number(self.offset + _number(constant, "an offset"), "an offset"))

    __radd__ = __add__

    def __sub__(self, constant: int) -> "Term":
        return self + -_number(constant, "an offset")

    def __repr__(self) -> str:
        sign = "+" if self.offset > 0 else "-"
        return f"{self.variable.name} {sign} {abs(self.offset)}" if self.offset else self.variable.name


@dataclass(frozen=True)
class AllDifferent:
    terms: tuple[Term, ...]

    def holds(self, values: Sequence[int]) -> bool:
        return len(set(values)) == len(values)


@dataclass(frozen=True)
class Table:
    terms: tuple[Term, ...]
    rows: frozenset[tuple[int, ...]]

    def holds(self, values: Sequence[int]) -> bool:
        return tuple(values) in self.rows

    def __repr__(self) -> str:
        return f"Table(terms={self.terms}, rows={sorted(self.rows)})"


@dataclass(frozen=True)
class Linear:
    terms: tuple[Term, ...]
    coefficients: tuple[int, ...]
    relation: Relation
    bound: int

    def holds(self, values: Sequence[int]) -> bool:
        total = sum(factor * value for factor, value in zip(self.coefficients, values, strict=True))
        return {"<=": total <= self.bound, "==": total == self.bound, ">=": total >= self.bound}[self.relation]


@dataclass(frozen=True)
class Circuit:
    terms: tuple[Term, ...]

    def holds(self, values: Sequence[int]) -> bool:
        unvisited, node = set(range(len(values))), 0
        while node in unvisited:
            unvisited.remove(node)
            node = values[node]
        return not unvisited and node == 0 and len(values) != 1


Constraint: TypeAlias = AllDifferent | Table | Linear | Circuit


class Model(Problem):
    """A solution is the variables' values, in the order they were declared."""

    name: ClassVar[str] = "model"

    def __init__(self) -> None:
        self._variables: dict[str, Variable] = {}
        self._constraints: list[Constraint] = []

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(self._variables.values())

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return tuple(self._constraints)

    def int_var(self, name: str, values: Iterable[int]) -> Term:
        """Declare a variable that takes one of `values`."""
        if not isinstance(name, str):
            raise InputError(f"a variable's name must be a string, not {name!r}")
        if name in self._variables:
            raise InputError(f"the model already has a variable named {name!r}")
        if not isinstance(values, Iterable):
            raise InputError(f"the values of {name!r} must be a range or a list, not {values!r}")
        domain = _numbers(list(islice(values, LARGEST_DOMAIN + 1)), f"a value of {name!r}")
        if len(domain) > LARGEST_DOMAIN:
            raise InputError(f"{name!r} has more than {LARGEST_DOMAIN:,} values, the limit for a variable")
        self._variables[name] = Variable(len(self._variables), name, tuple(sorted(set(domain))))
        return Term(self._variables[name])

    def all_different(self, terms: Iterable[Term]) -> None:
        """No two of the terms are equal."""
        self._constraints.append(AllDifferent(self._own(terms)))

    def table(self, terms: Iterable[Term], rows: Iterable[Sequence[int]]) -> None:
        """The terms' values, in order, are one of the rows."""
        scope = self._own(terms)
        allowed = frozenset(_numbers(row, "a table entry") for row in listed(rows, "a table's rows"))
        for row in allowed:
            if len(row) != len(scope):
                raise InputError(f"the table row {row} has {len(row)} values for {len(scope)} variables")
        self._constraints.append(Table(scope, allowed))

    def linear(self, coefficients: Mapping[Term, int], relation: Relation, bound: int) -> None:
        """The sum of coefficient times term stands in `relation` to `bound`."""
        if not isinstance(coefficients, Mapping):
            raise InputError("linear takes a dict from variables to coefficients, such as {x: 2, y: 3}")
        if relation not in ("<=", "==", ">="):
            raise unknown("relation", relation, ["<=", "==", ">="])
        terms = self._own(coefficients)
        factors = _numbers(list(coefficients.values()), "a coefficient")
        reach = sum(
            abs(factor) * (max(map(abs, term.variable.domain), default=0) + abs(term.offset))
            for term, factor in zip(terms, factors, strict=True)
        )
        bound = integer(bound, "the bound")
        if reach + abs(bound) > LARGEST_SUM:
            raise InputError("this linear constraint can reach 2**62, the limit for a sum")
        self._constraints.append(Linear(terms, factors, relation, bound))

    def circuit(self, successors: Iterable[Term]) -> None:
        """Going from each index i to successors[i] makes one cycle through them all, with no self-loop."""
        self._constraints.append(Circuit(self._own(successors)))

    def _own(self, terms: Iterable[Term]) -> tuple[Term, ...]:
        scope = tuple(listed(terms, "a constraint's variables"))
        for term in scope:
            if not isinstance(term, Term):
                raise InputError(f"{term!r} is not a variable; declare one with model.int_var")
            if self._variables.get(term.variable.name) is not term.variable:
                raise InputError(f"the variable {term.variable.name!r} belongs to another model")
        return scope

    def violation(self, solution: Any) -> str | None:
        values = as_integers(solution)
        if values is None or len(values) != len(self._variables):
            return f"a solution is a list of {len(self._variables)} whole numbers, one for each variable"
        for variable, value in zip(self._variables.values(), values, strict=True):
            if value not in variable.domain:
                return f"{value} is not a value of {variable.name}"
        for constraint in self._constraints:
            scope = [values[term.variable.index] + term.offset for term in constraint.terms]
            if not constraint.holds(scope):
                return f"{type(constraint).__name__} on {list(constraint.terms)} does not allow {scope}"
        return None

    def to_model(self) -> "Model":
        return self

    @property
    def model_size(self) -> int:
        return sum(len(variable.domain) for variable in self._variables.values())

    @property
    def label(self) -> str:
        return "model"

    def identity(self) -> dict[str, Any]:
        return {
            "variables": [(variable.name, variable.domain) for variable in self.variables],
            "constraints": [_identity(constraint) for constraint in self._constraints],
        }

    def miniature(self) -> "Model":
        model = Model()
        model.all_different([model.int_var(name, range(2)) for name in "xy"])
        return model

    def draw(self, solution: Solution) -> str:
        pairs = zip(self._variables, solution, strict=True)
        return ", ".join(f"{name} = {value}" for name, value in pairs) or "(no variables)"

    def __repr__(self) -> str:
        domains = {name: variable.domain for name, variable in self._variables.items()}
        return f"Model({domains}, {self._constraints})"


def _identity(constraint: Constraint) -> list[Any]:
    terms = [(term.variable.index, term.offset) for term in constraint.terms]
    match constraint:
        case AllDifferent():
            return ["all_different", terms]
        case Table():
            return ["table", terms, sorted(constraint.rows)]
        case Linear():
            return ["linear", terms, constraint.coefficients, constraint.relation, constraint.bound]
        case Circuit():
            return ["circuit", terms]
        case _:
            raise unknown_kind(constraint)


def _number(value: Any, what: str) -> int:
    return integer(value, what, -LARGEST_NUMBER, LARGEST_NUMBER)


def _numbers(values: Any, what: str) -> tuple[int, ...]:
    numbers = as_integers(values)
    if numbers is None or max(map(abs, numbers), default=0) > LARGEST_NUMBER:
        return tuple(_number(value, what) for value in listed(values, "a table row"))
    return numbers
