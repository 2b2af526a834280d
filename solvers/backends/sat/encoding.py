"""A model as CNF, in the direct encoding: one primary variable for each "x takes the value v"."""

from collections.abc import Sequence

from solvers.backends.sat.at_most_one import ENCODINGS, AtMostOne
from solvers.backends.sat.cnf import Cnf
from solvers.errors import unknown_kind
from solvers.modelling.flat import AllDifferent, Circuit, FlatModel, Linear, Table
from solvers.problem import Solution


class Encoding:
    def __init__(self, model: FlatModel, amo: AtMostOne) -> None:
        self.cnf, self._domains, self._at_most_one = Cnf(), model.domains, ENCODINGS[amo]
        self.literals = [{value: self.cnf.new_variable() for value in domain} for domain in model.domains]
        self.primaries = self.cnf.variables  # they are numbered first
        self._values = [0, *(value for domain in model.domains for value in domain)]
        for literals in self.literals:
            self.cnf.add(*literals.values())
            self._at_most_one(self.cnf, list(literals.values()))
        for constraint in model.constraints:
            match constraint:
                case AllDifferent():
                    self._all_different(constraint)
                case Table():
                    self._table(constraint)
                case Linear():
                    self._linear(constraint)
                case Circuit():
                    self._circuit(constraint)
                case _:
                    raise unknown_kind(constraint)

    def decode(self, true_primaries: Sequence[int]) -> Solution:
        return tuple([self._values[literal] for literal in true_primaries])

    def excluding(self, solution: Solution) -> list[int]:
        return [-literals[value] for literals, value in zip(self.literals, solution, strict=True)]

    def _all_different(self, constraint: AllDifferent) -> None:
        takers = constraint.takers(self._domains)
        if len(takers) < len(constraint.variables):
            self.cnf.add()  # clause learning needs exponential time to see the pigeonhole principle
        for choices in takers.values():
            literals = [self.literals[variable][value] for variable, value in choices]
            self._at_most_one(self.cnf, literals)
            if len(takers) == len(constraint.variables):
                self.cnf.add(*literals)

    def _table(self, table: Table) -> None:
        """Each value needs a row that supports it. In a pair, the other value stands for the row."""
        columns = [self.literals[variable] for variable in table.variables]
        supports: dict[int, list[int]] = {literal: [] for column in columns for literal in column.values()}
        for row in table.rows:
            literals = [column[value] for column, value in zip(columns, row, strict=True)]
            witnesses = literals[::-1] if len(row) == 2 else [self.cnf.all_of(literals)] * len(row)
            for literal, witness in zip(literals, witnesses, strict=True):
                supports[literal].append(witness)
        for literal, witnesses in supports.items():
            self.cnf.add(-literal, *witnesses)

    def _linear(self, linear: Linear) -> None:
        """A layer of literals for each partial sum, without those that have already failed or succeeded."""
        terms = sorted(zip(linear.coefficients, linear.variables, strict=True), key=lambda t: -abs(t[0]))
        ends = [sorted(c * self._domains[variable][end] for end in (0, -1)) for c, variable in terms]
        least_to_come, most_to_come = map(sum, zip(*ends, strict=True))
        reached: dict[int, list[int]] = {0: []}  # each sum so far, with the conditions for it
        for (coefficient, variable), (least, most) in zip(terms, ends, strict=True):
            least_to_come, most_to_come = least_to_come - least, most_to_come - most
            ways: dict[int, list[int]] = {}
            for total, conditions in reached.items():
                viable = []
                for value, literal in self.literals[variable].items():
                    after = total + coefficient * value
                    lowest, highest = after + least_to_come, after + most_to_come
                    if lowest > linear.bound or (linear.exact and highest < linear.bound):
                        continue
                    viable.append(literal)
                    if highest > linear.bound or (linear.exact and lowest < linear.bound):
                        ways.setdefault(after, []).append(self.cnf.all_of([*conditions, literal]))
                self.cnf.add(*(-condition for condition in conditions), *viable)
            reached = {total: [self.cnf.any_of(literals)] for total, literals in ways.items()}

    def _circuit(self, circuit: Circuit) -> None:
        """A permutation in which every node has a distance from node 0, so that no other cycle exists."""
        self._all_different(circuit.all_different())
        arcs = [self.literals[variable] for variable in circuit.variables]
        nodes = range(1, len(arcs))
        at = {node: [self.cnf.new_variable() for _ in nodes] for node in nodes}  # at[node][distance - 1]
        for node in nodes:
            self.cnf.add(*at[node])
            self._at_most_one(self.cnf, at[node])
            for position, arc in ((at[node][0], arcs[0].get(node)), (at[node][-1], arcs[node].get(0))):
                if arc is None:
                    self.cnf.add(-position)
                else:
                    self.cnf.clauses += [[-arc, position], [arc, -position]]
            for after, arc in arcs[node].items():
                for here, there in zip(at[node], at[after][1:], strict=False) if after else ():
                    self.cnf.clauses += [[-arc, -here, there], [-arc, here, -there]]
