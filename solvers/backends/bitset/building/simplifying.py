"""Changes to a flat model that suit the engine, and leave its solutions as they are."""

from collections import Counter
from itertools import combinations, product

from solvers.backends.bitset.building.expanding import expand
from solvers.backends.bitset.core.layout import NARROW
from solvers.flat import Absolute, AllDifferent, FlatModel, ForbiddenTable, Linear, Product, Table
from solvers.flat.components import scope_of
from solvers.flat.constraints import Constraint
from solvers.modelling.domain import Domain

# A product of up to this many pairs of values becomes a table, which removes more values than bounds do.
_MOST_PRODUCTS = 400
_LONGEST_FACTOR = 20  # values. A table costs a step for each, and bounds lose little if the other factor is a flag


def simplified(model: FlatModel) -> FlatModel:
    """A copy. An auxiliary variable that is not in the cost may be left with a value that means nothing."""
    if model.impossible:
        return model
    model = model.copy()
    if not model.domains:  # an engine needs a variable
        model.domains.append(Domain.between(0, 0))
    _fold_copies(model)
    model.constraints = [_listed(model, c) if isinstance(c, Product) else c for c in model.constraints]
    if all(model.domains):
        expand(model)
    for constraint in model.constraints:
        if type(constraint) is Table:  # an automaton's steps share their rows, and are left to propagation
            for place, x in enumerate(constraint.variables):
                model.domains[x] &= Domain.of([row[place] for row in constraint.rows])
    model.impossible = not all(model.domains)
    if not model.impossible:
        model.constraints += _through_absolutes(model)
    return model


def with_cost_variable(model: FlatModel) -> tuple[FlatModel, int]:
    """A copy in which one variable is the cost, and that variable."""
    assert model.cost
    if model.cost.coefficients == (1,):
        return model, model.cost.variables[0]
    variables = model.cost.variables
    coefficients = model.cost.coefficients
    model = model.copy()
    cost = len(model.domains)
    model.domains.append(Domain.between(*model.span(variables, coefficients)))
    model.meanings.append("the cost")
    if variables:
        model.constraints.append(Linear((*variables, cost), (*coefficients, -1), "==", 0))
    return model, cost


def _fold_copies(model: FlatModel) -> None:
    """A flat all-different has no variable twice, so x and x + 3 come as x and a copy. Rows can take x twice."""
    terms_of_all_different = {x for c in model.constraints if isinstance(c, AllDifferent) for x in c.variables}
    copies = {
        constraint.variables[1]: constraint
        for constraint in model.constraints
        if isinstance(constraint, Linear) and constraint.relation == "==" and constraint.coefficients == (1, -1)
        if constraint.variables[1] in terms_of_all_different
    }
    if not copies:
        return
    others = [constraint for constraint in model.constraints if not isinstance(constraint, AllDifferent)]
    uses = Counter(x for constraint in others for x in scope_of(constraint))
    uses.update(model.cost.variables if model.cost else ())
    copies = {copy: link for copy, link in copies.items() if copy >= model.declared and uses[copy] == 1}
    constraints: list[Constraint] = []
    for constraint in model.constraints:
        if isinstance(constraint, AllDifferent):
            terms = [_unfolded(copies, *term) for term in zip(constraint.variables, constraint.offsets, strict=True)]
            if len(set(terms)) < len(terms):
                return  # there is no solution, which the search will find
            variables, offsets = zip(*terms, strict=True)
            constraints.append(AllDifferent(variables, offsets, propagation=constraint.propagation))
        elif not isinstance(constraint, Linear) or copies.get(constraint.variables[-1]) is not constraint:
            constraints.append(constraint)
    model.constraints = constraints
    for copy, link in copies.items():
        model.domains[link.variables[0]] &= model.domains[copy].shifted(link.bound)
        model.domains[copy] = Domain.between(0, 0)


def _unfolded(copies: dict[int, Linear], x: int, offset: int) -> tuple[int, int]:
    if x in copies:
        return copies[x].variables[0], offset - copies[x].bound
    return x, offset


def _through_absolutes(model: FlatModel) -> list[Constraint]:
    """If abs(x) and abs(y) differ, say so of x and y too. Fixing x then narrows y even under weak propagation."""
    operands = {c.result: c.operand for c in model.constraints if isinstance(c, Absolute)}
    implied: list[Constraint] = []
    for constraint in model.constraints if operands else ():
        if isinstance(constraint, AllDifferent) and not any(constraint.offsets):
            signed = {operands[x] for x in constraint.variables if x in operands}
            narrow = sorted(x for x in signed if model.domains[x].high - model.domains[x].low < NARROW)
            for x, y in combinations(narrow[:NARROW], 2):  # no more can all differ
                rows = [(value, sign * value) for value in model.domains[x] for sign in (1, -1)]
                implied.append(ForbiddenTable((x, y), tuple(rows)))
    return implied


def _listed(model: FlatModel, constraint: Product) -> Constraint:
    if constraint.result in (constraint.left, constraint.right):
        return constraint
    left = model.domains[constraint.left]
    right = model.domains[constraint.right]
    if constraint.left == constraint.right and len(left) <= _MOST_PRODUCTS:
        return Table(constraint.variables, tuple((value * value, value) for value in left))
    is_lopsided = min(len(left), len(right)) <= 2 and max(len(left), len(right)) > _LONGEST_FACTOR
    if 4 < len(left) * len(right) <= _MOST_PRODUCTS and not is_lopsided:
        return Table(constraint.variables, tuple((one * other, one, other) for one, other in product(left, right)))
    return constraint
