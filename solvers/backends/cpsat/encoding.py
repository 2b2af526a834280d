"""A model in CP-SAT's terms. Every variable added here is fixed by the model's own, as counting needs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ortools.sat.python import cp_model

from solvers.errors import unknown_kind
from solvers.modelling.flat import AllDifferent, Circuit, Constraint, FlatModel, Linear, Table
from solvers.problem import Solution


class Encoding:
    """Circuits work on one Boolean for each value; with `booleans`, all-different constraints do too."""

    def __init__(self, model: FlatModel, booleans: bool) -> None:
        self.model, self._domains = cp_model.CpModel(), model.domains
        self._booleans = booleans
        self._open = [variable for variable, domain in enumerate(model.domains) if len(domain) > 1]
        self._integers: dict[int, cp_model.IntVar] = {}
        self._literals: dict[int, dict[int, cp_model.IntVar]] = {}
        for constraint in model.constraints:
            self._add(constraint)
        self._values = [self._value(variable) for variable in range(len(model.domains))]

    @property
    def can_exclude(self) -> bool:
        """Whether a clause can rule a solution out, which takes Booleans for every open variable."""
        return all(variable in self._literals for variable in self._open)

    def read(self, callback: cp_model.CpSolverSolutionCallback) -> Solution:
        return tuple(map(callback.value, self._values))

    def restricted(self, fixed: Mapping[int, int], excluded: Sequence[Solution]) -> cp_model.CpModel:
        if not fixed and not excluded:
            return self.model
        part = self.model.clone()
        for variable, value in fixed.items():
            if variable in self._literals:
                part.add_bool_or([self._literals[variable][value]])
            else:
                part.add(self._integers[variable] == value)
        for solution in excluded:
            part.add_bool_or([~self._literals[variable][solution[variable]] for variable in self._open])
        return part

    def _value(self, variable: int) -> cp_model.LinearExprT:
        if variable not in self._literals:
            domain = self._domains[variable]
            return domain[0] if len(domain) == 1 else self._integer(variable)
        literals = self._literals[variable]
        total = cp_model.LinearExpr.weighted_sum(list(literals.values()), list(literals))
        if variable not in self._integers:
            return total
        for value, literal in literals.items():
            self.model.add(self._integers[variable] == value).only_enforce_if(literal)
            self.model.add(self._integers[variable] != value).only_enforce_if(~literal)
        return self._integers[variable]

    def _integer(self, variable: int) -> cp_model.IntVar:
        if variable not in self._integers:
            domain = cp_model.Domain.from_values(self._domains[variable])
            self._integers[variable] = self.model.new_int_var_from_domain(domain, "")
        return self._integers[variable]

    def _literal(self, variable: int, value: int) -> cp_model.IntVar:
        if variable not in self._literals:
            self._literals[variable] = {v: self.model.new_bool_var("") for v in self._domains[variable]}
            self.model.add_exactly_one(list(self._literals[variable].values()))
        return self._literals[variable][value]

    def _add(self, constraint: Constraint) -> None:
        match constraint:
            case AllDifferent():
                self._all_different(constraint)
            case Table(variables, rows):
                self.model.add_allowed_assignments(list(map(self._integer, variables)), rows)
            case Linear(variables, coefficients, bound, exact):
                total = cp_model.LinearExpr.weighted_sum(list(map(self._integer, variables)), coefficients)
                self.model.add(total == bound if exact else total <= bound)
            case Circuit(variables):
                # add_circuit would skip a node with no arcs, but no domain is empty here.
                arcs = [(i, j, self._literal(v, j)) for i, v in enumerate(variables) for j in self._domains[v]]
                self.model.add_circuit(arcs)
            case _:
                raise unknown_kind(constraint)

    def _all_different(self, constraint: AllDifferent) -> None:
        variables = constraint.variables
        if not self._booleans:
            terms = zip(variables, constraint.offsets, strict=True)
            self.model.add_all_different([self._integer(variable) + offset for variable, offset in terms])
            return
        takers = constraint.takers(self._domains)
        if len(takers) < len(variables):
            self.model.add_bool_or([])
        each_taken = len(takers) == len(variables)
        add = self.model.add_exactly_one if each_taken else self.model.add_at_most_one
        for choices in takers.values():
            if len(choices) > 1 or (each_taken and len(self._domains[choices[0][0]]) > 1):
                add([self._literal(variable, value) for variable, value in choices])


def without_taken_values(model: FlatModel) -> FlatModel:
    """Drop the values that fixed variables rule out, so that no Boolean is made for them."""
    domains = model.domains[:]
    for constraint in model.constraints:
        if isinstance(constraint, AllDifferent):
            terms = list(zip(constraint.variables, constraint.offsets, strict=True))
            taken = {domains[variable][0] + offset for variable, offset in terms if len(domains[variable]) == 1}
            for variable, offset in terms if taken else ():
                # If nothing is left, one clashing value stays, and the constraint rejects it.
                domains[variable] = (
                    tuple([v for v in domains[variable] if v + offset not in taken]) or domains[variable][:1]
                )
    return replace(model, domains=domains)
