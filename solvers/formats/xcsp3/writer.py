"""Any problem as an XCSP3 instance, with the same count and optimum.

It is written from the flat model, in which no index is out of range, no divisor is zero and no automaton has a
choice. Solvers differ on all of those.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import get_args

from solvers import flat
from solvers.errors import InputError, unknown_kind
from solvers.flat.constraints import Constraint
from solvers.flat.flatten import flatten
from solvers.flat.model import Cost
from solvers.formats.xcsp3.expressions import is_defined, made_total
from solvers.formats.xcsp3.scopes import Scopes, as_note, spaced, spelled
from solvers.modelling.constraints.scheduling import in_parts
from solvers.modelling.domain import Domain
from solvers.modelling.model import Model
from solvers.problem import Problem

TAKES = get_args(Constraint)  # XCSP3 has every kind
_OPERATORS = {"<=": "le", "==": "eq", "!=": "ne"}


def write(problem: Problem) -> Iterator[str]:
    """The file's lines."""
    if problem.drops_solutions:
        raise InputError(f"{problem.name} {problem.label} filters its model's solutions, so no instance has its count")
    stated = problem.to_model()
    has_gaps = stated.objective is not None and stated.objective.partial
    model = flatten(_with_total_objective(stated) if has_gaps else stated, TAKES, optimize=True)
    if model.impossible:
        instance = Writing(_contradiction(stated))
    else:
        instance = Writing(model, divisor=len(stated.variables) if has_gaps else None)
    yield from instance.lines(f"{problem.name} {problem.label}")


def _with_total_objective(model: Model) -> Model:
    """With one more variable, which says whether the objective is defined. Where it is not, a solution still counts."""
    assert model.objective is not None and model.sense
    total = copy(model)
    vars(total).update(_variables=dict(model._variables), _constraints=list(model.constraints))
    total._origins = copy(model._origins)
    name = "defined"
    while name in model._variables:
        name += "_"
    flag = total.bool_var(name)
    total.add(flag == is_defined(model.objective))
    if not model.has_hidden_variables:
        total._outputs = None
    total._goal = model.sense, made_total(model.objective)
    return total


def _contradiction(stated: Model) -> flat.FlatModel:
    """XCSP3 has no plain way to say false."""
    constraints: list[Constraint] = [flat.Linear((0, 1), (side, -side), "<=", -1) for side in (1, -1)]
    model = flat.FlatModel([Domain.of([0, 1])] * 2, ["no", "solution"], 2, (0, 1), constraints)
    if stated.sense:
        model.cost = Cost((0,), (1,), 0, 1 if stated.sense == "minimize" else -1)
    return model


class Writing:
    """A flat model as XCSP3. With `divisor`, the objective is undefined where that variable is 0."""

    def __init__(self, model: flat.FlatModel, divisor: int | None = None) -> None:
        self._model = model
        self.scopes = Scopes(model)
        self._constraints = [line for constraint in model.constraints for line in self._constraint(constraint)]
        self._constraints += map(_formula, self.scopes.equations)
        for variable, domain in enumerate(model.domains):
            # A variable that is in no constraint would not be counted.
            if variable not in self.scopes.used and (variable < model.declared or len(domain) > 1):
                self._constraints.append(
                    _element("extension", list=self.scopes.name(variable), supports=spelled(domain))
                )
        if not self._constraints:  # XCSP3 needs a variable
            nothing = self.scopes.declarations.auxiliary(Domain.of([0]))
            self._constraints.append(_element("extension", list=nothing, supports="0"))
        self._objective = model.cost and self._objective_for(model.cost, divisor)

    def lines(self, title: str = "") -> Iterator[str]:
        model = self._model
        annotations = []
        if decisions := dict.fromkeys(variable for hint in model.hints for variable in hint.variables):
            annotations.append(f"<decision> {self.scopes.listed(decisions)} </decision>")
        if model.hides_choices:
            annotations.append(f"<output> {self.scopes.listed(model.outputs)} </output>")
        kind = "COP" if self._objective else "CSP"
        note = f" note={as_note(title)}" if title else ""
        yield f'<instance format="XCSP3" type="{kind}"{note}>'
        yield from _section("variables", self.scopes.declarations.lines())
        yield from _section("constraints", self._constraints)
        if self._objective:
            yield from _section("objectives", [self._objective])
        if annotations:
            yield from _section("annotations", annotations)
        yield "</instance>"

    def _constraint(self, constraint: Constraint) -> Iterator[str]:
        scopes = self.scopes
        name = scopes.name
        match constraint:
            case flat.Linear():
                yield from self._linear(constraint)
            case flat.Reified(flag, linear):
                yield from self._through_formula(linear, f"eq({name(flag)},{{}})")
            case flat.Clause():
                literals = [name(flag) if wanted else f"not({name(flag)})" for flag, wanted in constraint.parts]
                yield f"<clause> {spaced(literals)} </clause>"
            case flat.Table(variables, rows):
                yield _element("extension", list=scopes.listed(variables), supports=_tuples(rows))
            case flat.ForbiddenTable(variables, rows):
                if rows and all(len(self._model.domains[variable]) == 1 for variable in variables):
                    yield _formula(f"lt({name(variables[0])},{name(variables[1])})")  # false; ACE fails on the table
                    yield _formula(f"lt({name(variables[1])},{name(variables[0])})")
                elif rows:
                    yield _element("extension", list=scopes.listed(variables), conflicts=_tuples(rows))
            case flat.Product(result, left, right):
                yield _formula(f"eq({name(result)},mul({name(left)},{name(right)}))")
            case flat.Absolute(result, operand):
                yield _formula(f"eq({name(result)},abs({name(operand)}))")
            case flat.AllDifferent(variables, offsets):
                terms = scopes.differing(variables, offsets)
                if len(terms) == 2:
                    yield _formula(f"ne({terms[0]},{terms[1]})")
                else:
                    yield f"<allDifferent> {spaced(terms)} </allDifferent>"
            case flat.Circuit(variables):
                yield f"<circuit> {scopes.listed(variables)} </circuit>"
            case flat.Maximum(result, operands) | flat.Minimum(result, operands):
                tag = type(constraint).__name__.lower()
                *terms, extreme = scopes.apart([*operands, result])
                scopes.results.add(result)
                yield _element(tag, list=spaced(terms), condition=f"(eq,{extreme})")
            case flat.Element(result, index, entries):
                place, value, *terms = scopes.for_element(index, result, entries)
                yield _element("element", list=spaced(terms), index=place, value=value)
            case flat.Inverse(forward, backward):
                indexes = Domain.between(0, len(forward) - 1)
                if len(forward) > 1:  # with one, the domains say it all
                    lists = _two_lists(scopes.over(forward, indexes), scopes.over(backward, indexes))
                    yield f"<channel> {lists} </channel>"
            case flat.LexLess(first, second, or_equal):
                operator = "le" if or_equal else "lt"
                if len(first) == 1:
                    yield _formula(f"{operator}({name(first[0])},{name(second[0])})")
                else:
                    lists = _two_lists(scopes.listed(first), scopes.listed(second))
                    yield f"<lex> {lists} <operator> {operator} </operator> </lex>"
            case flat.Regular():
                yield self._regular(constraint)
            case flat.NoOverlap():
                yield from self._no_overlap(constraint)
            case flat.Cumulative():
                yield from self._cumulative(constraint)
            case flat.NoOverlap2D(xs, ys, widths, heights):
                corners = zip(map(name, xs), map(name, ys), strict=True)
                sides = zip(*in_parts(scopes.amounts([*widths, *heights]).split(), 2), strict=True)
                yield _element("noOverlap", origins=_tuples(corners), lengths=_tuples(sides))
            case flat.GlobalCardinality(counted, values, counts):
                occurs = scopes.amounts(counts)
                yield _element("cardinality", list=scopes.listed(counted), values=spaced(values), occurs=occurs)
            case _:
                raise unknown_kind(constraint)

    def _short_formula(self, linear: flat.Linear) -> str | None:
        """For a sum such as x, -x or x - y."""
        operator = _OPERATORS[linear.relation]
        opposite = "ge" if operator == "le" else operator
        first = linear.variables[0]
        last = linear.variables[-1]
        match linear.coefficients:
            case (1,):
                return f"{operator}({self.scopes.name(first)},{linear.bound})"
            case (-1,):
                return f"{opposite}({self.scopes.name(first)},{-linear.bound})"
            case (1, -1):
                return f"{operator}({self.scopes.name(first)},{self.scopes.shifted(last, linear.bound)})"
            case (-1, 1):
                return f"{opposite}({self.scopes.name(first)},{self.scopes.shifted(last, -linear.bound)})"
        return None

    def _linear(self, linear: flat.Linear) -> Iterator[str]:
        has_fixed = any(len(self._model.domains[variable]) == 1 for variable in linear.variables)
        if self._short_formula(linear) or (linear.relation == "!=" and has_fixed):  # ACE has no such <sum>
            yield from self._through_formula(linear, "{}")
        else:
            self.scopes.note_size(linear.variables, linear.coefficients, linear.bound)
            yield self._sum(linear.variables, linear.coefficients, f"({_OPERATORS[linear.relation]},{linear.bound})")

    def _through_formula(self, linear: flat.Linear, template: str) -> Iterator[str]:
        """A long sum gets a variable, since solvers try all the values in a long formula."""
        self.scopes.note_size(linear.variables, linear.coefficients, linear.bound)
        formula = self._short_formula(linear)
        if not formula:
            values = Domain.between(*self._model.span(linear.variables, linear.coefficients))
            total = self.scopes.declarations.auxiliary(values)
            yield self._sum(linear.variables, linear.coefficients, f"(eq,{total})")
            formula = f"{_OPERATORS[linear.relation]}({total},{linear.bound})"
        yield _formula(template.format(formula))

    def _sum(self, variables: Sequence[int], coefficients: Sequence[int], condition: str) -> str:
        if set(coefficients) == {1}:
            return _element("sum", list=self.scopes.listed(variables), condition=condition)
        return _element("sum", list=self.scopes.listed(variables), coeffs=spaced(coefficients), condition=condition)

    def _regular(self, constraint: flat.Regular) -> str:
        domains = [self._model.domains[variable] for variable in constraint.variables]
        alphabet = Domain.covering(span for domain in domains for span in domain.intervals)
        moves = _tuples((f"q{state}", value, f"q{following}") for state, value, following in constraint.transitions)
        final = spaced(f"q{state}" for state in constraint.accepting)
        terms = self.scopes.over(constraint.variables, alphabet)
        return _element("regular", list=terms, transitions=moves, start="q0", final=final)

    def _no_overlap(self, constraint: flat.NoOverlap) -> Iterator[str]:
        tasks = self._real_tasks(constraint.starts, constraint.durations)
        if len(tasks) < 2:
            return
        starts, durations = zip(*tasks, strict=True)
        if all(self._model.domains[duration].low > 0 for duration in durations):
            yield _element("noOverlap", origins=self.scopes.listed(starts), lengths=self.scopes.amounts(durations))
        else:  # in its noOverlap, ACE keeps a task that takes no time from lying within another
            yield self._resource(starts, durations, spaced([1] * len(starts)), "1")

    def _cumulative(self, constraint: flat.Cumulative) -> Iterator[str]:
        tasks = self._real_tasks(constraint.starts, constraint.durations, constraint.demands)
        if len(tasks) == 1:
            duration, demand, capacity = map(self.scopes.name, [*tasks[0][1:], constraint.capacity])
            yield _formula(f"or(eq({duration},0),le({demand},{capacity}))")
        elif tasks:
            starts, durations, demands = zip(*tasks, strict=True)
            capacity = self.scopes.amounts([constraint.capacity])
            yield self._resource(starts, durations, self.scopes.amounts(demands), capacity)

    def _real_tasks(self, starts: Sequence[int], *amounts: Sequence[int]) -> list[tuple[int, ...]]:
        """Without those whose duration or demand is always 0."""
        tasks = zip(starts, *amounts, strict=True)
        return [task for task in tasks if all(self._model.domains[amount].high > 0 for amount in task[1:])]

    def _resource(self, starts: Sequence[int], durations: Sequence[int], heights: str, capacity: str) -> str:
        origins = self.scopes.from_zero(starts)
        lengths = self.scopes.amounts(durations)
        return _element("cumulative", origins=origins, lengths=lengths, heights=heights, condition=f"(le,{capacity})")

    def _objective_for(self, cost: Cost, divisor: int | None) -> str:
        sense = "minimize" if cost.sign > 0 else "maximize"
        self.scopes.note_size(cost.variables, cost.coefficients, cost.constant)
        names = list(map(self.scopes.name, cost.variables))
        coefficients = [cost.sign * coefficient for coefficient in cost.coefficients]
        if cost.constant or not names:
            names.append(self.scopes.declarations.auxiliary(Domain.of([cost.sign * cost.constant])))
            coefficients.append(1)
        if divisor is not None and 0 in self._model.domains[divisor]:
            terms = ",".join(f"mul({name},{factor})" for name, factor in zip(names, coefficients, strict=True))
            return f"<{sense}> div(add({terms},0),{self.scopes.name(divisor)}) </{sense}>"
        if len(names) == 1:
            return f"<{sense}> {names[0] if coefficients == [1] else f'mul({names[0]},{coefficients[0]})'} </{sense}>"
        weighted = f"<list> {spaced(names)} </list> <coeffs> {spaced(coefficients)} </coeffs>"
        return f'<{sense} type="sum"> {weighted} </{sense}>'


def _two_lists(first: str, second: str) -> str:
    return f"<list> {first} </list> <list> {second} </list>"


def _tuples(rows: Iterable[Iterable[object]]) -> str:
    return "".join(f"({','.join(map(str, row))})" for row in rows)


def _formula(text: str) -> str:
    return f"<intension> {text} </intension>"


def _element(tag: str, **children: str) -> str:
    return f"<{tag}> {spaced(f'<{child}> {text} </{child}>' for child, text in children.items())} </{tag}>"


def _section(tag: str, lines: Iterable[str]) -> Iterator[str]:
    yield f"  <{tag}>"
    yield from (f"    {line}" for line in lines)
    yield f"  </{tag}>"
