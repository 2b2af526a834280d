"""Gecode's own global constraints, under the names that its FlatZinc interpreter gives them."""

from collections.abc import Sequence

import solvers.flat as flat
from solvers.flat.constraints import Constraint
from solvers.flat.model import FlatModel
from solvers.formats.flatzinc.writer import Translation, array
from solvers.modelling.domain import Domain


class GecodeTranslation(Translation):
    """`strength` is the annotation that says how much an all-different, a circuit or an inverse prunes."""

    takes = (
        *Translation.takes,
        flat.AllDifferent,
        flat.Cumulative,
        flat.ForbiddenTable,
        flat.Inverse,
        flat.LexLess,
        flat.NoOverlap,
        flat.Regular,
    )

    def __init__(self, model: FlatModel, strength: str) -> None:
        self._strength = strength
        super().__init__(model)

    def add(self, constraint: Constraint) -> None:
        listed = self.integer_array
        match constraint:
            case flat.AllDifferent((one, other), (one_offset, other_offset)):
                self.add_linear(flat.Linear((one, other), (1, -1), "!=", other_offset - one_offset))
            case flat.AllDifferent(variables, offsets) if any(offsets):
                self.post("all_different_offset", array(offsets), listed(variables), annotation=self._strength)
            case flat.AllDifferent(variables):
                self.post("all_different_int", listed(variables), annotation=self._strength)
            case flat.Table(variables, rows):
                self.post("gecode_table_int", listed(variables), _entries(rows))
            case flat.ForbiddenTable(variables, rows):
                if rows:
                    self.post("gecode_table_int_reif", listed(variables), _entries(rows), "false")
            case flat.Circuit(variables):
                self.post("gecode_circuit", 0, listed(variables), annotation=self._strength)
            case flat.Inverse(forward, backward):
                self.post("inverse_offsets", listed(forward), 0, listed(backward), 0, annotation=self._strength)
            case flat.LexLess(first, second, or_equal):
                self.post("array_int_lq" if or_equal else "array_int_lt", listed(first), listed(second))
            case flat.Maximum(result, operands):
                self.post("array_int_maximum", self.integer(result), listed(operands))
            case flat.Minimum(result, operands):
                self.post("array_int_minimum", self.integer(result), listed(operands))
            case flat.Regular():
                self._add_regular(constraint)
            case flat.NoOverlap(starts, durations):
                one = self.new_variable(Domain.between(1, 1))
                self._add_cumulative(flat.Cumulative(starts, durations, (one,) * len(starts), one))
            case flat.Cumulative():
                self._add_cumulative(constraint)
            case _:
                super().add(constraint)

    def _add_regular(self, regular: flat.Regular) -> None:
        """Its automaton numbers both states and symbols from 1, and 0 is no state."""
        alphabet = sorted({value for _, value, _ in regular.transitions})
        numbers = Domain.between(1, len(alphabet))
        symbols = list(regular.variables)
        if numbers != tuple(alphabet):
            symbols = [self.new_variable(numbers) for _ in regular.variables]
            for symbol, variable in zip(symbols, regular.variables, strict=True):
                self.post("array_int_element", self.integer(symbol), array(alphabet), self.integer(variable))
        moves = {(state, value): following + 1 for state, value, following in regular.transitions}
        states = max(moves.values())
        table = [moves.get((state, value), 0) for state in range(states) for value in alphabet]
        accepting = "{" + ",".join(str(state + 1) for state in regular.accepting) + "}"
        self.post("gecode_regular", self.integer_array(symbols), states, len(alphabet), array(table), 1, accepting)

    def _add_cumulative(self, cumulative: flat.Cumulative) -> None:
        """Gecode turns this into its unary resource where it can."""
        tasks = []
        for start, duration, demand in zip(cumulative.starts, cumulative.durations, cumulative.demands, strict=True):
            if self.domains[duration].high and self.domains[demand].high:
                tasks.append((start, duration, self._demand_while_running(duration, demand)))
        if tasks:
            columns = map(self.integer_array, zip(*tasks, strict=True))
            self.post("cumulatives", *columns, self.integer(cumulative.capacity))

    def _demand_while_running(self, duration: int, demand: int) -> int:
        """To Gecode, a task that takes no time may still need room. So it must demand nothing."""
        if self.domains[duration].low > 0:
            return demand
        runs = self.new_variable(Domain.between(0, 1))
        self.add(flat.Reified(runs, flat.Linear((duration,), (-1,), "<=", -1)))
        needed = self.new_variable(Domain.between(0, self.domains[demand].high))
        self.add(flat.Product(needed, runs, demand))
        return needed


def _entries(rows: Sequence[Sequence[int]]) -> str:
    return array(entry for row in rows for entry in row)
