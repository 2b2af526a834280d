"""One model of each shape that release 1.1 added. fingerprints.json has the hashes that it gave them."""

from solvers import Model, element, implies, maximum, minimum
from solvers.modelling import (
    AllDifferent,
    Circuit,
    Cumulative,
    ForbiddenTable,
    Inverse,
    LexLess,
    Linear,
    NoOverlap,
    Regular,
    Table,
)

MOVES = [("a", 0, "a"), ("a", 1, "b"), ("a", 1, "a"), ("b", 2, "a")]
STATEMENTS = {
    "sum": lambda m, x, y, z, b: m.add(2 * x - y + sum([z, b, 3]) == -x),
    "product": lambda m, x, y, z, b: m.add(x * y == z),
    "quotient": lambda m, x, y, z, b: m.add(x // y == 7 // z),
    "remainder": lambda m, x, y, z, b: m.add(x % y == z % 2),
    "power": lambda m, x, y, z, b: m.add(y**3 > x**2),
    "absolute value": lambda m, x, y, z, b: m.add(abs(x - y) == 1),
    "element": lambda m, x, y, z, b: m.add(element([4, y, z + 1], x) == element([1, 2], b)),
    "minimum": lambda m, x, y, z, b: m.add(minimum(x, y, 1) == b),
    "maximum": lambda m, x, y, z, b: m.add(maximum([x, y]) == z),
    "comparisons": lambda m, x, y, z, b: m.add(x == y, x != y, x < y, x <= y, x > z, x >= 1),
    "and": lambda m, x, y, z, b: m.add((x < y) & b),
    "or": lambda m, x, y, z, b: m.add((x < y) | b | (z == 2)),
    "exclusive or": lambda m, x, y, z, b: m.add((x < y) ^ b),
    "not": lambda m, x, y, z, b: m.add(~b, ~(x < y)),
    "implies": lambda m, x, y, z, b: m.add(implies(b, x < y)),
    "a Boolean": lambda m, x, y, z, b: m.add(b),
    "conditions as numbers": lambda m, x, y, z, b: m.add((x == 1) + (y == 2) == 1, b == (x < z)),
    "all-different": lambda m, x, y, z, b: m.all_different([x * 2, y + z, 3]),
    "linear": lambda m, x, y, z, b: m.linear({x * y: 2, z: -1}, "<=", 4),
    "table": lambda m, x, y, z, b: m.table([x, y], [(1, None), (0, 5)]),
    "forbidden table": lambda m, x, y, z, b: m.table([x, y], [(1, None), (0, 5)], forbidden=True),
    "circuit": lambda m, x, y, z, b: m.circuit([x, 2 * b, 1]),
    "inverse": lambda m, x, y, z, b: m.inverse([x, b], [y, z - 2]),
    "lex-less": lambda m, x, y, z, b: m.lex_less([x, y], [z, b]),
    "lex-less or equal": lambda m, x, y, z, b: m.lex_less([x, y], [z, b], or_equal=True),
    "regular": lambda m, x, y, z, b: m.regular([x, b, y], MOVES, "a", ["b", "a"]),
    "no-overlap": lambda m, x, y, z, b: m.no_overlap([x, y], [2, z]),
    "cumulative": lambda m, x, y, z, b: m.cumulative([x, y], [2, z], [b, 1], x + 1),
    "not all-different": lambda m, x, y, z, b: m.add(~AllDifferent([x, y, z])),
    "not linear": lambda m, x, y, z, b: m.add(~Linear({x: 1, y: 2}, "==", 4)),
    "not table": lambda m, x, y, z, b: m.add(~Table([x, y], [(0, 5)])),
    "not forbidden table": lambda m, x, y, z, b: m.add(~ForbiddenTable([x, y], [(0, 5)])),
    "not circuit": lambda m, x, y, z, b: m.add(~Circuit([x, y, b])),
    "not inverse": lambda m, x, y, z, b: m.add(~Inverse([x, b], [y, z])),
    "not lex-less": lambda m, x, y, z, b: m.add(~LexLess([x, y], [z, b])),
    "not regular": lambda m, x, y, z, b: m.add(~Regular([x, y], MOVES, "a", ["b"])),
    "not no-overlap": lambda m, x, y, z, b: m.add(~NoOverlap([x, y], [2, 1])),
    "not cumulative": lambda m, x, y, z, b: m.add(~Cumulative([x, y], [2, 1], [1, 1], 1)),
    "a wide variable": lambda m, x, y, z, b: m.int_var("wide", range(-(10**8), 10**8)),
    "an array": lambda m, x, y, z, b: m.int_vars("grid", (2, 2), range(2)),
    "a name like a term": lambda m, x, y, z, b: m.int_var("x + 1", range(2)),
    "outputs": lambda m, x, y, z, b: m.output([z, x]),
    "minimize": lambda m, x, y, z, b: m.minimize(x + y),
    "maximize": lambda m, x, y, z, b: m.maximize(x + y),
    "symmetry": lambda m, x, y, z, b: m.break_symmetry(x < z),
    "named": lambda m, x, y, z, b: m.named("mine", n=3),
    "hint": lambda m, x, y, z, b: m.search([y, x]),
    "hint, first-fail": lambda m, x, y, z, b: m.search([y, x], order="first-fail", values="max"),
    "hints in turn": lambda m, x, y, z, b: (m.search([y], order="smallest"), m.search([z, x], order="largest")),
}


def model_of(state):
    m = Model()
    state(m, m.int_var("x", range(3)), m.int_var("y", [5, -1, 2]), m.int_var("z", range(2, 9, 3)), m.bool_var("b"))
    return m


PROBLEMS = {name: model_of(state) for name, state in STATEMENTS.items()}
