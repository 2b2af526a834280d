"""Any problem as a MiniZinc model with the same count and optimum, and with the standard global constraints.

No Boolean is ever used as a number, since MiniZinc before 2.9.4 miscompiles some comparisons of those. A variable that
is needed as both is an integer, and `x = 1` is its truth.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import ClassVar

import solvers.flat as flat
from solvers.errors import Unsupported
from solvers.flat.components import scope_of
from solvers.flat.constraints import Constraint
from solvers.flat.model import Cost, FlatModel, Hint
from solvers.formats.flatzinc.writer import SHOWN, flattened, heading, is_link
from solvers.formats.minizinc.declarations import (
    Declaration,
    declaration_lines,
    declarations_of,
    entry_names,
    identifiers_for,
    one_by_one,
)
from solvers.modelling.hints import ORDER_NAMES, PROPAGATION_NAMES, VALUES_NAMES
from solvers.problem import Problem

_OUTPUT = " :: add_to_output"
_RELATIONS = {"<=": "<=", "==": "=", "!=": "!="}
_LONGEST_CHAIN = 20  # operands of + or \/; more go into an array, since MiniZinc recurses once for each operator


def write(problem: Problem) -> Iterator[str]:
    """The file's lines. Raises InputError for a problem that filters its model's solutions."""
    stated = problem.to_model()
    yield from heading(problem, stated)
    model = flattened(stated, MiniZincWriting.takes)
    if model.impossible:
        yield "% Simplifying the model showed that it has no solution."
        yield "constraint false;"
        yield f"solve {stated.sense} 0;" if stated.sense else "solve satisfy;"
    else:
        yield from MiniZincWriting(model, keep_names=True).lines(restarts=True)


class MiniZincWriting:
    """A flat model that is not `impossible`, as MiniZinc. What is added to it is fixed by its own variables.

    `keep_names` is for a person to read. Without it each name ends in a number, and so clashes with nothing that a
    solver's library declares.
    """

    takes: ClassVar[Collection[type]] = (
        flat.Absolute,
        flat.AllDifferent,
        flat.Circuit,
        flat.Cumulative,
        flat.Element,
        flat.GlobalCardinality,
        flat.Inverse,
        flat.LexLess,
        flat.Maximum,
        flat.Minimum,
        flat.NoOverlap,
        flat.NoOverlap2D,
        flat.Regular,
    )

    def __init__(self, model: FlatModel, keep_names: bool = False) -> None:
        self.model = model
        self._booleans = _only_truths(model)
        self._includes: set[str] = set()

        own = list(declarations_of(model)) if keep_names else one_by_one(model, range(model.declared))
        auxiliary = range(model.declared, len(model.domains))
        declarations = own + [Declaration("aux", [variable]) for variable in auxiliary if not self._is_fixed(variable)]
        identifiers = identifiers_for(declarations, kept=len(own) if keep_names else 0)
        self._declarations = dict(zip(identifiers, declarations, strict=True))
        self._names = [str(domain.low) for domain in model.domains]  # a fixed auxiliary variable is just a number
        for identifier, declaration in self._declarations.items():
            for variable, name in zip(declaration.variables, entry_names(identifier, declaration), strict=True):
                self._names[variable] = name

        self._constraints = [self._item(constraint) for constraint in model.constraints]

    def lines(self, shown: Sequence[int] | None = None, restarts: bool = False) -> Iterator[str]:
        """With `shown`, the only output is those variables, as the array SHOWN. Otherwise it is the model's outputs.

        Restarts are written only when optimising or with `restarts`, since a solver that lists would repeat solutions.
        """
        for name in sorted(self._includes):
            yield f'include "{name}.mzn";'
        yield ""
        outputs = set(self.model.outputs if shown is None else ())
        for identifier, declaration in self._declarations.items():
            yield from self._declared(identifier, declaration, declaration.variables[0] in outputs)
        if not outputs:  # even if it is empty, since with no output marked MiniZinc would show every variable
            yield f"array[int] of var int: {SHOWN}{_OUTPUT} = {self._array(shown or [])};"
        yield ""
        yield from self._constraints
        yield ""
        search = self._search()
        if self.model.restart and (restarts or self.model.cost):
            search += f":: {self.model.restart.annotation} "
        yield f"solve {search}{self._goal(self.model.cost)};"

    # Variables

    def _declared(self, identifier: str, declaration: Declaration, is_output: bool) -> Iterator[str]:
        first = declaration.variables[0]
        if first in self._booleans:
            yield f"var bool: {identifier};"
            return
        meaning = declaration.given if first < self.model.declared else self.model.name(first)
        remark = meaning if meaning != identifier else ""
        annotation = _OUTPUT if is_output else ""
        yield from declaration_lines(identifier, declaration, self.model.domains, annotation, remark)

    def _is_fixed(self, variable: int) -> bool:
        return len(self.model.domains[variable]) == 1

    def _array(self, variables: Iterable[int]) -> str:
        return _listed(self._names[variable] for variable in variables)

    def _from_zero(self, variables: Sequence[int]) -> str:
        """An array whose indexes start at 0, as ours do. MiniZinc's start at 1."""
        return f"array1d(0..{len(variables) - 1}, {self._array(variables)})"

    def _truth(self, variable: int, wanted: int = 1) -> str:
        if variable not in self._booleans:
            return f"{self._names[variable]} = {wanted}"
        return self._names[variable] if wanted else f"not {self._names[variable]}"

    def _sum(self, parts: Iterable[tuple[int, int]], constant: int = 0) -> str:
        """`parts` are variables with their coefficients."""
        terms = [_times(coefficient, self._names[variable]) for variable, coefficient in parts]
        if constant or not terms:
            terms.append(str(constant))
        if len(terms) > _LONGEST_CHAIN:
            return f"sum({_listed(terms)})"
        return " + ".join(terms).replace("+ -", "- ")

    # Constraints

    def _item(self, constraint: Constraint) -> str:
        strength = getattr(constraint, "propagation", None)
        if not strength and isinstance(constraint, flat.Linear) and is_link(constraint):
            strength = "domain"
        if strength:
            return f"constraint ({self._constraint(constraint)}) :: {PROPAGATION_NAMES[strength]};"
        return f"constraint {self._constraint(constraint)};"

    def _constraint(self, constraint: Constraint) -> str:
        names, array = self._names, self._array
        match constraint:
            case flat.Linear():
                return self._comparison(constraint)
            case flat.Reified(flag, linear):
                return f"{self._truth(flag)} <-> {self._comparison(linear)}"
            case flat.Clause():
                literals = [self._truth(variable, wanted) for variable, wanted in constraint.parts]
                if len(literals) > _LONGEST_CHAIN:
                    return f"exists({_listed(literals)})"
                return " \\/ ".join(literals)
            case flat.Table(variables, rows):
                return self._global("table", array(variables), _matrix(rows))
            case flat.Product(result, left, right):
                return f"{names[result]} = {names[left]} * {names[right]}"
            case flat.Absolute(result, operand):
                return f"{names[result]} = abs({names[operand]})"
            case flat.Maximum(result, operands):
                return f"{names[result]} = max({array(operands)})"
            case flat.Minimum(result, operands):
                return f"{names[result]} = min({array(operands)})"
            case flat.Element(result, index, entries):
                return f"{names[result]} = {self._from_zero(entries)}[{names[index]}]"
            case flat.AllDifferent(variables, offsets):
                terms = [
                    self._sum([(variable, 1)], offset) for variable, offset in zip(variables, offsets, strict=True)
                ]
                if len(terms) == 2:
                    return " != ".join(terms)
                return self._global("all_different", _listed(terms))
            case flat.Circuit(successors):
                return self._global("circuit", self._from_zero(successors))
            case flat.Inverse(forward, backward):
                return self._global("inverse", self._from_zero(forward), self._from_zero(backward))
            case flat.LexLess(first, second, or_equal):
                return self._global("lex_lesseq" if or_equal else "lex_less", array(first), array(second))
            case flat.Regular():
                return self._regular(constraint)
            case flat.NoOverlap(starts, durations):
                return self._global("disjunctive", array(starts), array(durations))
            case flat.Cumulative(starts, durations, demands, capacity):
                needs = _listed(map(self._demand_while_running, durations, demands))
                return self._global("cumulative", array(starts), array(durations), needs, names[capacity])
            case flat.NoOverlap2D(xs, ys, widths, heights):
                return self._global("diffn", array(xs), array(ys), array(widths), array(heights))
            case flat.GlobalCardinality(terms, values, counts):
                return self._global("global_cardinality", array(terms), _listed(values), array(counts))
            case _:
                raise Unsupported(f"does not know the constraint {type(constraint).__name__}")

    def _global(self, name: str, *arguments: object) -> str:
        """Each has its own include, since globals.mzn fails with the library of Gecode 6.2."""
        self._includes.add(name)
        return f"{name}({', '.join(map(str, arguments))})"

    def _comparison(self, linear: flat.Linear) -> str:
        """What would be subtracted is added on the other side."""
        added = [(variable, coefficient) for variable, coefficient in linear.parts if coefficient > 0]
        subtracted = [(variable, -coefficient) for variable, coefficient in linear.parts if coefficient < 0]
        relation = _RELATIONS[linear.relation]
        if not added:
            return f"{-linear.bound} {relation} {self._sum(subtracted)}"
        if subtracted and (relation, linear.bound) == ("<=", -1):
            return f"{self._sum(added)} < {self._sum(subtracted)}"
        return f"{self._sum(added)} {relation} {self._sum(subtracted, linear.bound)}"

    def _regular(self, regular: flat.Regular) -> str:
        """MiniZinc's automata read the symbols 1, 2 and so on. Other values are numbered in order."""
        alphabet, moves, accepting = regular.numbered_from_one()
        automaton = (len(moves), len(alphabet), _matrix(moves), 1, "{" + ", ".join(map(str, accepting)) + "}")
        symbols = self._array(regular.variables)
        if alphabet != list(range(1, len(alphabet) + 1)):
            place = f"var 1..{len(alphabet)}: cpbench_place; constraint cpbench_value = {alphabet}[cpbench_place];"
            symbols = f"[let {{ {place} }} in cpbench_place | cpbench_value in {symbols}]"
        return self._global("regular", symbols, *automaton)

    def _demand_while_running(self, duration: int, demand: int) -> str:
        """To Gecode, a task that takes no time may still need room. So it must demand nothing."""
        if self.model.domains[duration].low > 0:
            return self._names[demand]
        return f"{self._names[demand]} * min({self._names[duration]}, 1)"

    # The solve item

    def _search(self) -> str:
        stages = [self._stage(hint) for hint in self.model.hints if hint.variables]
        if len(stages) > 1:
            return f":: seq_search({_listed(stages)}) "
        return "".join(f":: {stage} " for stage in stages)

    def _stage(self, hint: Hint) -> str:
        return f"int_search({self._array(hint.variables)}, {ORDER_NAMES[hint.order]}, {VALUES_NAMES[hint.values]})"

    def _goal(self, cost: Cost | None) -> str:
        if cost is None:
            return "satisfy"
        sense = "minimize" if cost.sign > 0 else "maximize"
        stated = [cost.sign * coefficient for coefficient in cost.coefficients]
        return f"{sense} {self._sum(zip(cost.variables, stated, strict=True), cost.sign * cost.constant)}"


def _only_truths(model: FlatModel) -> set[int]:
    """The auxiliary variables that are never used as numbers, and so can be Booleans."""
    truths = {variable for variable in range(model.declared, len(model.domains)) if model.domains[variable] == (0, 1)}
    for constraint in model.constraints:
        if isinstance(constraint, flat.Reified):
            truths.difference_update(constraint.linear.variables)
        elif not isinstance(constraint, flat.Clause):
            truths.difference_update(scope_of(constraint))
    return truths.difference(model.cost.variables if model.cost else ())


def _times(coefficient: int, name: str) -> str:
    return {1: name, -1: f"-{name}"}.get(coefficient, f"{coefficient}*{name}")


def _listed(entries: Iterable[object]) -> str:
    return f"[{', '.join(map(str, entries))}]"


def _matrix(rows: Iterable[Iterable[int]]) -> str:
    return "[| " + " | ".join(", ".join(map(str, row)) for row in rows) + " |]"
