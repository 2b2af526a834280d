"""Any problem as a FlatZinc file with the same count and optimum, in the builtins that every solver takes."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import combinations
from typing import ClassVar

import solvers.flat as flat
from solvers.errors import InputError, Unsupported
from solvers.flat.constraints import Constraint
from solvers.flat.flatten import flatten
from solvers.flat.model import Cost, FlatModel, Hint
from solvers.formats.flatzinc.bounds import declare
from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import Sum
from solvers.modelling.hints import ORDER_NAMES, PROPAGATION_NAMES, VALUES_NAMES, Propagation
from solvers.modelling.model import Model
from solvers.problem import Problem

SHOWN = "shown"  # the one array that a program is asked to print
_BOOLEAN = Domain.between(0, 1)
_RELATIONS = {"<=": "le", "==": "eq", "!=": "ne"}
_LONGEST_NAME = 40
LONGEST_SET = 10_000  # values; a larger domain with gaps is a range, and constraints that rule out the gaps


def write(problem: Problem) -> Iterator[str]:
    """The file's lines. Raises InputError as `heading` does."""
    stated = problem.to_model()
    yield from heading(problem, stated)
    model = flattened(stated, Translation.takes)
    if model.impossible:
        yield "% Simplifying the model showed that it has no solution."
        yield "var 0..0: nothing :: output_var;"
        yield "constraint int_ne(nothing,0);"
        yield f"solve {stated.sense} nothing;" if stated.sense else "solve satisfy;"
        return
    translation = Translation(model)
    stages = [translation.stage(hint) for hint in model.hints if hint.variables]
    yield from translation.lines(model.outputs, stages, restarts=True)


def heading(problem: Problem, stated: Model) -> Iterator[str]:
    """The comments that open a file. Raises InputError if the problem filters the solutions of `stated`, its model."""
    if problem.drops_solutions:
        raise InputError(f"{problem.name} {problem.label} filters its model's solutions, so no file has its count")
    yield f"% cpbench: {problem.name} {json.dumps(problem.label)}"  # as a JSON string, it cannot break out of its line
    if stated.objective is not None and stated.objective.partial:
        yield f"% A score of {_worst(stated)} means that the objective is undefined."


def flattened(model: Model, takes: Collection[type]) -> FlatModel:
    """A solution still counts where the objective is undefined. It gets a score there that is worse than any other."""
    if model.objective is None or not model.objective.partial:
        return flatten(model, takes, optimize=True)
    scored = deepcopy(model)
    scored.output(scored.outputs)
    objective = scored.objective
    assert objective is not None
    sign = 1 if model.sense == "minimize" else -1
    low, high = objective.span
    name = "score"
    while any(variable.name.startswith(name) for variable in model.variables):
        name += "_"
    score = declare(scored, name, Domain.between(low - 1, high + 1))
    is_defined = objective == objective
    scored.add((score == objective) | (~is_defined & (score == _worst(model))))
    flat = flatten(scored, takes)
    cost = Sum.of(score * sign)
    flat.cost = Cost(tuple(digit.index for digit in cost.variables()), cost.coefficients, 0, sign)
    return flat


def _worst(model: Model) -> int:
    assert model.objective is not None
    low, high = model.objective.span
    return high + 1 if model.sense == "minimize" else low - 1


def array(entries: Iterable[object]) -> str:
    return f"[{','.join(map(str, entries))}]"


def numbered_name(given: str, variable: int) -> str:
    """Of a user's name only letters and digits are kept. The variable's index makes it unique, and no keyword."""
    stem = "_".join(re.findall("[A-Za-z0-9]+", given[:_LONGEST_NAME]))
    if not stem[:1].isalpha():
        stem = f"v{stem}"
    return f"{stem}_{variable}"


def is_link(linear: flat.Linear) -> bool:
    """Whether it makes two variables stand for each other. They should share every value that they lose."""
    return linear.relation == "==" and [abs(factor) for factor in linear.coefficients] == [1, 1]


class Translation:
    """FlatZinc tells integers from Booleans, so a variable may be declared as either, or as both with a link.

    Each variable that is added here is fixed by the model's own, so none changes a count.
    """

    takes: ClassVar[Collection[type]] = (flat.Absolute, flat.Circuit, flat.Element, flat.Maximum, flat.Minimum)
    propagation_names: ClassVar[Mapping[Propagation, str]] = PROPAGATION_NAMES

    def __init__(self, model: FlatModel) -> None:
        self.model = model
        self.domains = model.domains[:]
        self.integers: dict[int, str] = {}  # the names of the variables that are used as integers
        self.booleans: dict[int, str] = {}
        self._constraints: list[str] = []
        self._asked: Propagation | None = None  # of the constraint that is being added
        for constraint in model.constraints:
            self._asked = getattr(constraint, "propagation", None)
            self.add(constraint)
        self._asked = None
        self._goal = self._goal_for(model.cost) if model.cost else "satisfy"

    # Variables

    def integer(self, variable: int) -> str:
        if variable not in self.integers:
            given = self.model.name(variable) if variable < self.model.declared else "aux"
            self.integers[variable] = numbered_name(given, variable)
        return self.integers[variable]

    def boolean(self, variable: int) -> str:
        return self.booleans.setdefault(variable, f"b{variable}")

    def integer_array(self, variables: Iterable[int]) -> str:
        return array(map(self.integer, variables))

    def new_variable(self, domain: Domain) -> int:
        self.domains.append(domain)
        return len(self.domains) - 1

    # Constraints

    def post(self, name: str, *arguments: object, annotation: str = "") -> None:
        """The `annotation` gives way to a strength of propagation that the model asks for."""
        if self._asked:
            annotation = self.propagation_names[self._asked]
        annotated = annotation and f" :: {annotation}"
        self._constraints.append(f"constraint {name}({','.join(map(str, arguments))}){annotated};")

    def add(self, constraint: Constraint) -> None:
        integer = self.integer
        match constraint:
            case flat.Linear():
                self.add_linear(constraint)
            case flat.Reified(flag, linear):
                name, *arguments = self._comparison(linear)
                self.post(f"{name}_reif", *arguments, self.boolean(flag))
            case flat.Clause():
                positive = [self.boolean(variable) for variable, wanted in constraint.parts if wanted]
                negative = [self.boolean(variable) for variable, wanted in constraint.parts if not wanted]
                self.post("bool_clause", array(positive), array(negative))
            case flat.Table(variables, rows):
                self.model.decomposed["table"] += 1
                row = integer(self.new_variable(Domain.between(1, len(rows))))
                for variable, column in zip(variables, zip(*rows, strict=True), strict=True):
                    self.post("array_int_element", row, array(column), integer(variable))
            case flat.Product(result, left, right):
                self.post("int_times", integer(left), integer(right), integer(result))
            case flat.Absolute(result, operand):
                self.post("int_abs", integer(operand), integer(result))
            case flat.Maximum(result, operands):
                self._add_chain("int_max", result, operands)
            case flat.Minimum(result, operands):
                self._add_chain("int_min", result, operands)
            case flat.Element(result, index, entries):
                from_one = self.new_variable(self.domains[index].shifted(1))
                self.add_linear(flat.Linear((from_one, index), (1, -1), "==", 1))
                self.post("array_var_int_element", integer(from_one), self.integer_array(entries), integer(result))
            case flat.Circuit(successors):
                self._add_circuit(successors)
            case _:
                raise Unsupported(f"does not know the constraint {type(constraint).__name__}")

    def add_linear(self, linear: flat.Linear) -> None:
        if not is_link(linear):
            self.post(*self._comparison(linear))
            return
        are_booleans = all(self.domains[variable] == _BOOLEAN for variable in linear.variables)
        if are_booleans and 2 * linear.bound == sum(linear.coefficients):
            self.post("bool_not" if linear.bound else "bool_eq", *map(self.boolean, linear.variables))
        else:
            self.post(*self._comparison(linear), annotation="domain")

    def _comparison(self, linear: flat.Linear) -> list[str]:
        """The name and the arguments of the simplest builtin that says it."""
        relation = _RELATIONS[linear.relation]
        names = [self.integer(variable) for variable in linear.variables]
        match linear.coefficients, linear.bound:
            case (1,), bound:
                return [f"int_{relation}", names[0], str(bound)]
            case (-1,), bound:
                return [f"int_{relation}", str(-bound), names[0]]
            case (1, -1), 0:
                return [f"int_{relation}", *names]
            case (-1, 1), 0:
                return [f"int_{relation}", *reversed(names)]
        return [f"int_lin_{relation}", array(linear.coefficients), array(names), str(linear.bound)]

    def _add_chain(self, name: str, result: int, operands: Sequence[int]) -> None:
        """The builtins for whole arrays are optional, so a solver may know only those for two."""
        low = min(self.domains[operand].low for operand in operands)
        high = max(self.domains[operand].high for operand in operands)
        so_far = operands[0]
        for operand in operands[1:-1]:
            following = self.new_variable(Domain.between(low, high))
            self.post(name, *map(self.integer, (so_far, operand, following)))
            so_far = following
        self.post(name, *map(self.integer, (so_far, operands[-1], result)))

    def _add_circuit(self, successors: Sequence[int]) -> None:
        """Node 0 is at place 0, and each node's successor is one place further on. Only the last leads back."""
        self.model.decomposed["circuit"] += 1
        self._asked = None
        nodes = len(successors)
        for one, other in combinations(successors, 2):
            if self.domains[one] & self.domains[other]:
                self.add_linear(flat.Linear((one, other), (1, -1), "!=", 0))
        places = [self.new_variable(Domain.between(1, nodes - 1)) for _ in range(nodes - 1)]
        start = self.new_variable(Domain.between(0, 0))
        end = self.new_variable(Domain.between(nodes, nodes))
        for place, successor in zip([start, *places], successors, strict=True):
            following = self.new_variable(self.domains[place].shifted(1))
            self.add_linear(flat.Linear((following, place), (1, -1), "==", 1))
            self.add(flat.Element(following, successor, (end, *places)))

    def _goal_for(self, cost: Cost) -> str:
        sense = "minimize" if cost.sign > 0 else "maximize"
        if cost.coefficients == (cost.sign,) and not cost.constant:
            return f"{sense} {self.integer(cost.variables[0])}"
        ends = sorted(map(cost.as_stated, self.model.span(cost.variables, cost.coefficients)))
        objective = self.new_variable(Domain.between(*ends))
        if cost.variables:
            variables = (*cost.variables, objective)
            self.add_linear(flat.Linear(variables, (*cost.coefficients, -cost.sign), "==", -cost.constant))
        return f"{sense} {self.integer(objective)}"

    # The file

    def stage(self, hint: Hint) -> str:
        variables = self.integer_array(hint.variables)
        return f"int_search({variables},{ORDER_NAMES[hint.order]},{VALUES_NAMES[hint.values]},complete)"

    def lines(
        self, outputs: Sequence[int], stages: Sequence[str], as_one_array: bool = False, restarts: bool = False
    ) -> Iterator[str]:
        """The outputs are printed one by one, or more briefly as the array SHOWN.

        The model's restarts are written only with `restarts`, since a solver that lists would repeat solutions.
        """
        shown = self.integer_array(outputs)
        for variable in self.booleans:
            if self.domains[variable] != _BOOLEAN:
                self.integer(variable)

        annotations = dict.fromkeys(outputs, "" if as_one_array else " :: output_var")
        for variable, name in sorted(self.integers.items()):
            yield f"var {type_of(self.domains[variable])}: {name}{annotations.get(variable, ' :: var_is_introduced')};"
        for name in self.booleans.values():
            yield f"var bool: {name} :: var_is_introduced;"
        if as_one_array and outputs:
            yield f"array [1..{len(outputs)}] of var int: {SHOWN} :: output_array([1..{len(outputs)}]) = {shown};"
        yield from self._gaps()
        for variable, name in self.booleans.items():
            if variable in self.integers:
                yield f"constraint bool2int({name},{self.integers[variable]});"
        yield from self._constraints
        search = f":: seq_search({array(stages)}) " if stages else ""
        if restarts and self.model.restart:
            search += f":: {self.model.restart.annotation} "
        yield f"solve {search}{self._goal};"

    def _gaps(self) -> Iterator[str]:
        for variable, name in self.integers.items():
            domain = self.domains[variable]
            if len(domain) > LONGEST_SET:
                for low, high in gaps_in(domain):
                    yield f"constraint set_in_reif({name},{low}..{high},false);"


def gaps_in(domain: Domain) -> Sequence[Span]:
    return (Domain.between(domain.low, domain.high) - domain).intervals


def type_of(domain: Domain) -> str:
    if len(domain.intervals) == 1 or len(domain) > LONGEST_SET:
        return f"{domain.low}..{domain.high}"
    return "{" + ",".join(map(str, domain)) + "}"
