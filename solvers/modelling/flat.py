"""A Model reduced to the regular form that the general backends translate.

Libraries differ on odd cases, so those are settled here, once. In a FlatModel, variables are
indexes, every constraint has at least two of them, and none appears twice in one constraint.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from solvers.errors import unknown_kind
from solvers.modelling import model as stated
from solvers.modelling.model import Model, Term


@dataclass(frozen=True)
class AllDifferent:
    """The values of variable + offset all differ."""

    variables: tuple[int, ...]
    offsets: tuple[int, ...]

    def takers(self, domains: Sequence[Iterable[int]]) -> dict[int, list[tuple[int, int]]]:
        """For each value that some term can take, the (variable, value) pairs that take it.

        With as many entries as variables, every one of them must be taken.
        """
        takers: dict[int, list[tuple[int, int]]] = {}
        for variable, offset in zip(self.variables, self.offsets, strict=True):
            for value in domains[variable]:
                takers.setdefault(value + offset, []).append((variable, value))
        return takers


@dataclass(frozen=True)
class Table:
    """The variables' values are one of the rows, all of which lie within the domains."""

    variables: tuple[int, ...]
    rows: tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Linear:
    """The weighted sum equals `bound` if `exact`, and is at most `bound` if not. No coefficient is 0."""

    variables: tuple[int, ...]
    coefficients: tuple[int, ...]
    bound: int
    exact: bool


@dataclass(frozen=True)
class Circuit:
    """variables[i] is the node after node i. Domains hold only other nodes."""

    variables: tuple[int, ...]

    def all_different(self) -> AllDifferent:
        return AllDifferent(self.variables, (0,) * len(self.variables))


Constraint: TypeAlias = AllDifferent | Table | Linear | Circuit


@dataclass
class FlatModel:
    names: list[str]
    domains: list[tuple[int, ...]]
    declared: int  # variables from here on are copies, each fixed by a declared one
    constraints: list[Constraint] = field(default_factory=list)
    impossible: bool = False  # if so, nothing else here is meaningful


def flatten(model: Model) -> FlatModel:
    variables = model.variables
    flat = FlatModel([v.name for v in variables], [v.domain for v in variables], len(variables))
    for constraint in model.constraints:
        match constraint:
            case stated.Linear():
                _add_linear(flat, constraint)
            case _ if len(constraint.terms) < 2:
                _apply_small(flat, constraint)
            case stated.AllDifferent(terms):
                offsets = tuple(term.offset for term in terms)
                flat.constraints.append(AllDifferent(_apart(flat, [Term(t.variable) for t in terms]), offsets))
            case stated.Table(terms, rows):
                flat.constraints.append(Table(_apart(flat, terms), tuple(sorted(rows))))
            case stated.Circuit(terms):
                successors = _apart(flat, terms)
                for node, variable in enumerate(successors):
                    others = (v for v in flat.domains[variable] if 0 <= v < len(terms) and v != node)
                    flat.domains[variable] = tuple(others)
                flat.constraints.append(Circuit(successors))
            case _:
                raise unknown_kind(constraint)
    flat.constraints = [_trim(flat, c) if isinstance(c, Table) else c for c in flat.constraints]
    flat.impossible |= not all(flat.domains)
    return flat


def _apart(flat: FlatModel, terms: Sequence[Term]) -> tuple[int, ...]:
    """One variable for each term: its own, or a linked copy if it has an offset or came up before."""
    scope: dict[int, None] = {}
    for term in terms:
        variable = term.variable.index
        if term.offset or variable in scope:
            link = tuple((value, value + term.offset) for value in flat.domains[variable])
            flat.constraints.append(Table((variable, len(flat.domains)), link))
            variable = len(flat.domains)
            flat.names.append(f"({term})")
            flat.domains.append(tuple(shifted for _, shifted in link))
        scope[variable] = None
    return tuple(scope)


def _apply_small(flat: FlatModel, constraint: stated.Constraint) -> None:
    """A constraint on one variable narrows its domain; one on none is simply true or false."""
    if not constraint.terms:
        flat.impossible |= not constraint.holds([])
    for term in constraint.terms:
        domain = flat.domains[term.variable.index]
        flat.domains[term.variable.index] = tuple(v for v in domain if constraint.holds([v + term.offset]))


def _add_linear(flat: FlatModel, linear: stated.Linear) -> None:
    sign = -1 if linear.relation == ">=" else 1
    bound, exact = sign * linear.bound, linear.relation == "=="
    merged: dict[stated.Variable, int] = {}
    for term, coefficient in zip(linear.terms, linear.coefficients, strict=True):
        merged[term.variable] = merged.get(term.variable, 0) + sign * coefficient
        bound -= sign * coefficient * term.offset
    variables = [variable for variable, coefficient in merged.items() if coefficient]
    coefficients = tuple(merged[variable] for variable in variables)
    if len(variables) < 2:
        terms = tuple(map(Term, variables))
        _apply_small(flat, stated.Linear(terms, coefficients, "==" if exact else "<=", bound))
    else:
        flat.constraints.append(Linear(tuple(v.index for v in variables), coefficients, bound, exact))


def _trim(flat: FlatModel, table: Table) -> Table:
    domains = [set(flat.domains[variable]) for variable in table.variables]
    rows = tuple(row for row in table.rows if all(map(set.__contains__, domains, row)))
    flat.impossible |= not rows
    return Table(table.variables, rows)
