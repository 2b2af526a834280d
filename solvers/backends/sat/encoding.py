"""A model as CNF: a Number for each variable, and clauses for each constraint."""

from collections.abc import Iterable
from itertools import combinations, product, zip_longest
from typing import TypeAlias, cast

from solvers.backends.sat.cnf import ENCODINGS, AtMostOne, Cnf
from solvers.backends.sat.numbers import (
    Binary,
    Bit,
    Direct,
    Ladder,
    Number,
    Truths,
    kinds_of_number,
    require_affordable,
)
from solvers.backends.sat.sums import Total, bits_from, multiply, total_of
from solvers.errors import unknown_kind
from solvers.flat import AllDifferent, Circuit, Clause, FlatModel, ForbiddenTable, Linear, Product, Reified, Table
from solvers.flat.constraints import Basic
from solvers.problem import Solution

Taken: TypeAlias = Basic | AllDifferent | Circuit | ForbiddenTable

TAKES = (AllDifferent, Circuit, ForbiddenTable)
_MOST_PRODUCTS = 4096  # pairs of values that get a clause each; past that, factors are multiplied in binary
_MOST_MATCHED = 256  # values of two variables in an equation that is written value by value


class Encoding:
    """The formula has exactly one model for each assignment of the variables that meets the constraints."""

    def __init__(self, model: FlatModel, amo: AtMostOne) -> None:
        kinds = kinds_of_number(model)
        require_affordable(model, kinds, amo)
        self.cnf = Cnf()
        self._domains = model.domains
        self._at_most_one = ENCODINGS[amo]
        self.numbers = self._declare(kinds)
        # Where every declared variable is direct, a solution is read in one pass over the first literals.
        self._first_values: list[int] | None = None
        if all(kind is Direct for kind in kinds[: model.declared]):
            self._first_values = [value for domain in model.domains[: model.declared] for value in domain]
        self._is_all_bits = all(kind is Bit for kind in kinds)
        self._declared = self.numbers[: model.declared]
        for constraint in cast("list[Taken]", model.constraints):
            self._add(constraint)
        self._mention_idle_bits(model, kinds)

    def _declare(self, kinds: list[type[Number]]) -> list[Number]:
        """The direct literals are numbered first."""
        direct = {v: Direct(self.cnf, self._domains[v]) for v, kind in enumerate(kinds) if kind is Direct}
        for number in direct.values():
            self.cnf.add(*number.literals.values())
            self._at_most_one(self.cnf, list(number.literals.values()))
        numbers: list[Number] = []
        for variable, domain in enumerate(self._domains):
            if variable in direct:
                numbers.append(direct[variable])
            elif kinds[variable] is Bit:
                numbers.append(Bit(self.cnf, domain))
            elif kinds[variable] is Ladder:
                numbers.append(Ladder(self.cnf, domain))
            else:
                numbers.append(Binary.new(self.cnf, domain))
        return numbers

    def _mention_idle_bits(self, model: FlatModel, kinds: list[type[Number]]) -> None:
        """An engine would not know of a variable that is in no clause, and so halve the count."""
        idle = {variable for variable, kind in enumerate(kinds) if kind is Bit and len(self._domains[variable]) > 1}
        for constraint in model.constraints if idle else ():
            if isinstance(constraint, Clause) and all(kinds[variable] is Bit for variable in constraint.variables):
                idle.difference_update(constraint.variables)
        for variable in sorted(idle):
            literal = self.numbers[variable].equals(1)
            self.cnf.clauses.append([literal, -literal])

    def variables_of(self, variables: Iterable[int]) -> list[int]:
        """The formula's variables that spell these of the model's."""
        return [abs(literal) for variable in variables for literal, _ in self.numbers[variable].legend()]

    def decode(self, truths: Truths) -> Solution:
        """The values of the declared variables."""
        if self._is_all_bits:
            return tuple([1 if literal > 0 else 0 for literal in truths[: len(self._declared)]])
        if (values := self._first_values) is not None:
            return tuple([values[literal - 1] for literal in truths[: len(values)] if literal > 0])
        return tuple([number.read(truths) for number in self._declared])

    def excluding(self, solution: Solution, variables: Iterable[int]) -> list[int]:
        """The clause that one of these variables has another value."""
        return [-literal for v in variables for literal in self.numbers[v].spelling(solution[v])]

    def total(self, parts: Iterable[tuple[int, int]], near: int | None = None) -> Total:
        return total_of(self.cnf, [(self.numbers[variable], coefficient) for variable, coefficient in parts], near)

    def _add(self, constraint: Taken) -> None:
        numbers = self.numbers
        match constraint:
            case AllDifferent():
                self._all_different(constraint)
            case Circuit():
                self._circuit(constraint)
            case Table():
                self._table(constraint)
            case ForbiddenTable(variables, rows):
                for row in rows:
                    self.cnf.add(*(-numbers[v].equals(value) for v, value in zip(variables, row, strict=True)))
            case Clause():
                self.cnf.add(*(numbers[variable].equals(wanted) for variable, wanted in constraint.parts))
            case Linear(relation="!="):
                self._linear(constraint.negated(), -self.cnf.true)
            case Linear():
                self._linear(constraint, self.cnf.true)
            case Reified(flag, linear):
                self._linear(linear, numbers[flag].equals(1))
            case Product():
                self._product(constraint)
            case _:
                raise unknown_kind(constraint)

    def _linear(self, linear: Linear, truth: int) -> None:
        """The sum is in its relation, "<=" or "==", exactly when the literal `truth` is true."""
        cnf = self.cnf
        numbers = [self.numbers[variable] for variable in linear.variables]
        if len(numbers) == 1 and linear.coefficients == (1,):
            compare = numbers[0].at_most if linear.relation == "<=" else numbers[0].equals
            cnf.add_equal(truth, compare(linear.bound))
        elif linear.relation == "==" and len(numbers) == 2 and all(map(_is_narrow, numbers)):
            self._equal_pair(linear, truth)
        else:
            total = self.total(linear.parts, linear.bound)
            if linear.relation == "==" and truth != cnf.true:
                cnf.add_equal(truth, total.equals(linear.bound))
            elif linear.relation == "==":
                total.require_at_most(linear.bound, truth)
                total.require_at_least(linear.bound, truth)
            else:
                total.define_at_most(linear.bound, truth)

    def _equal_pair(self, linear: Linear, truth: int) -> None:
        """Each value of one variable has at most one partner among the other's."""
        parts = list(linear.parts)
        for (one, factor), (other, other_factor) in (parts, parts[::-1]):
            for value in self._domains[one]:
                partner, remainder = divmod(linear.bound - factor * value, other_factor)
                has_value = self.numbers[one].equals(value)
                has_partner = -self.cnf.true if remainder else self.numbers[other].equals(partner)
                self.cnf.add(-truth, -has_value, has_partner)
                if one < other:
                    self.cnf.add(truth, -has_value, -has_partner)

    def _product(self, constraint: Product) -> None:
        result, left, right = (self.numbers[v] for v in (constraint.result, constraint.left, constraint.right))
        lefts = self._domains[constraint.left]
        rights = self._domains[constraint.right]
        if left is right and len(lefts) <= _MOST_PRODUCTS:
            for value in lefts:
                self.cnf.add(-left.equals(value), result.equals(value * value))
        elif len(lefts) * len(rights) <= _MOST_PRODUCTS:
            for one, other in product(lefts, rights):
                self.cnf.add(-left.equals(one), -right.equals(other), result.equals(one * other))
        else:
            self.cnf.add(multiply(self.cnf, left, right, less=result).equals(0))

    def _all_different(self, constraint: AllDifferent) -> None:
        if any(isinstance(self.numbers[variable], Binary) for variable in constraint.variables):
            self._different_bits(constraint)
            return
        takers = constraint.takers(self._domains)
        if len(takers) < len(constraint.variables):
            self.cnf.add()  # clause learning needs exponential time to see the pigeonhole principle
        for choices in takers.values():
            literals = [self.numbers[variable].equals(value) for variable, value in choices]
            self._at_most_one(self.cnf, literals)
            if len(takers) == len(constraint.variables):
                self.cnf.add(*literals)

    def _different_bits(self, constraint: AllDifferent) -> None:
        """Each two terms differ in some bit."""
        cnf = self.cnf
        terms = [(self.numbers[v], offset) for v, offset in zip(constraint.variables, constraint.offsets, strict=True)]
        base = min(number.low + offset for number, offset in terms)
        written = [bits_from(cnf, number, base - offset) for number, offset in terms]
        for one, other in combinations(written, 2):
            cnf.add(*(cnf.odd(a, b) for a, b in zip_longest(one, other, fillvalue=-cnf.true)))

    def _table(self, table: Table) -> None:
        """Each value needs a row that supports it. In a pair, the other value stands for the row."""
        numbers = [self.numbers[variable] for variable in table.variables]
        if any(isinstance(number, Binary) for number in numbers):  # too many values to give each its supports
            rows = [[number.equals(value) for number, value in zip(numbers, row, strict=True)] for row in table.rows]
            self.cnf.add(*map(self.cnf.all_of, rows))
            return
        supports: list[dict[int, list[int]]] = [{value: [] for value in number.values} for number in numbers]
        for row in table.rows:
            literals = [number.equals(value) for number, value in zip(numbers, row, strict=True)]
            witnesses = literals[::-1] if len(row) == 2 else [self.cnf.all_of(literals)] * len(row)
            for column, value, witness in zip(supports, row, witnesses, strict=True):
                column[value].append(witness)
        for number, column in zip(numbers, supports, strict=True):
            for value, witnesses in column.items():
                self.cnf.add(-number.equals(value), *witnesses)

    def _circuit(self, circuit: Circuit) -> None:
        """A permutation in which every node has a distance from node 0, so that no other cycle exists."""
        self._all_different(circuit.all_different())
        arcs = [{node: self.numbers[v].equals(node) for node in self._domains[v]} for v in circuit.variables]
        nodes = range(1, len(arcs))
        at = {node: [self.cnf.new_variable() for _ in nodes] for node in nodes}  # at[node][distance - 1]
        for node in nodes:
            self.cnf.add(*at[node])
            self._at_most_one(self.cnf, at[node])
            for position, arc in ((at[node][0], arcs[0].get(node)), (at[node][-1], arcs[node].get(0))):
                if arc is None:
                    self.cnf.add(-position)
                else:
                    self.cnf.add_equal(arc, position)
            for after, arc in arcs[node].items():
                for here, there in zip(at[node], at[after][1:], strict=False) if after else ():
                    self.cnf.clauses += [[-arc, -here, there], [-arc, here, -there]]


def _is_narrow(number: Number) -> bool:
    return not isinstance(number, Binary) and len(number.values) <= _MOST_MATCHED
