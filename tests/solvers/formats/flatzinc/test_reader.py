"""Reading FlatZinc. Each constraint is held to its meaning in plain Python."""

import gzip
import json
import random
import re
from fractions import Fraction
from itertools import permutations, product

import pytest

from solvers import InputError, get_solver
from solvers.formats.flatzinc.reader import read_model

SAMPLE = """\
% a comment; with "a semicolon
predicate fzn_table_int(array [int] of var int: x, array [int, int] of int: t);
int: two = 0x2;
set of int: odd = {1, 3};
array [1..2] of int: signs = [1, -0o1];
var 1..3: x :: output_var :: mzn_path("a;b%\\"c");
var {1, 3, 4}: y;
var bool: b :: var_is_introduced :: is_defined_var;
var int: total;
var 0..3: same :: output_var = y;
array [1..4] of var int: grid :: output_array([1..2, 0..1]) = [x, 7, total, x];
constraint int_lin_le(signs, [x, y], 0) :: domain;
constraint set_in_reif(x, odd, b) :: defines_var(b) :: "a name";
constraint int_plus(x, y, total);
constraint int_ne(grid[1], two);
constraint fzn_table_int([x, y], [1, 1, 1, 3, 3, 3, 2, 3, 1, 4]);
constraint gecode_regular([x], 1, 3, [1, 1, 1], 1, 1..1);
solve :: seq_search([int_search([x, 2], first_fail, indomain_max, complete), bool_search([b], input_order, indomain)])
  :: restart_geometric(1.5e0, 100) maximize total;
"""


@pytest.fixture
def read(write):
    return lambda text: read_model(write("a.fzn", text))


def solutions(model):
    return sorted(get_solver("backtracking").solutions(model))


def test_tables_that_name_one_array_keep_their_own_variables_and_widths(read):
    model = read("""
        array [1..6] of int: rows = [2,3,1,2,3,1];
        var 1..3: x :: output_var; var 1..3: y :: output_var; var 1..3: z :: output_var;
        constraint fzn_table_int([x,y],rows);
        constraint fzn_table_int([y,z],rows);
        constraint fzn_table_int([x,y,z],rows);
        solve satisfy;
    """)
    assert solutions(model) == [(2, 3, 1)]


def test_every_kind_of_item(read):
    model = read(SAMPLE)
    assert solutions(model) == [(1, 1, 1, 7, 2, 1), (1, 3, 1, 7, 4, 1), (3, 3, 3, 7, 6, 3)]
    best = get_solver("backtracking").optimize(model)
    assert best.objective == 6
    assert model.draw(best.solution) == "x = 3\nsame = 3\ngrid =\n  3 7\n  6 3"
    hints = [(hint.variables[0].name, hint.order, hint.values) for hint in model.hints]
    assert hints == [("x", "first-fail", "max"), ("b", "input", "ascending")]
    assert (model.restarts.schedule, model.notes) == ("geometric", [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(read, encoding):
    assert len(solutions(read(SAMPLE.replace("\n", "\r\n").encode(encoding)))) == 3


def div(a, b):
    return int(Fraction(a, b))


def power(a, b):
    return a**b if b >= 0 else div(1, a**-b)


MEANINGS = {
    "int_abs(x, y)": "abs(x) == y",
    "int_eq(x, y)": "x == y",
    "int_ne(x, 1)": "x != 1",
    "int_le(x, y)": "x <= y",
    "int_lt(x, y)": "x < y",
    "int_plus(x, y, z)": "x + y == z",
    "int_times(x, y, z)": "x * y == z",
    "int_div(x, y, z)": "y and div(x, y) == z",
    "int_mod(x, y, z)": "y and x - y * div(x, y) == z",
    "int_pow(x, y, z)": "(x or y >= 0) and power(x, y) == z",
    "int_pow_fixed(x, 3, z)": "x**3 == z",
    "int_pow_fixed(x, 101, z)": "x**101 == z",
    "int_pow_fixed(x, -1, z)": "x and div(1, x) == z",
    "int_max(x, y, z)": "max(x, y) == z",
    "int_min(x, y, z)": "min(x, y) == z",
    "int_lin_eq([2, -1, 1], [x, y, 2], 1)": "2 * x - y == -1",
    "int_lin_le([2, -1], [x, y], 1)": "2 * x - y <= 1",
    "int_lin_ne([1, 1], [x, x], 2)": "x != 1",
    "array_int_maximum(x, [y, z, 0])": "x == max(y, z, 0)",
    "array_int_minimum(x, [y, z])": "x == min(y, z)",
    "array_int_element(x, [2, -1], y)": "(x, y) in [(1, 2), (2, -1)]",
    "array_var_int_element(x, [y, 1], z)": "(x, z) in [(1, y), (2, 1)]",
    "array_var_int_element_nonshifted(x, [y, 1], z)": "(x, z) in [(1, y), (2, 1)]",
    "array_bool_element(x, [true, false], p)": "(x, p) in [(1, 1), (2, 0)]",
    "array_var_bool_element(x, [q, false], p)": "(x, p) in [(1, q), (2, 0)]",
    "set_in(x, {-2, 1})": "x in (-2, 1)",
    "set_in(x, 1..0)": "False",
    "bool2int(p, x)": "p == x",
    "bool_eq(p, q)": "p == q",
    "bool_le(p, q)": "p <= q",
    "bool_lt(p, q)": "p < q",
    "bool_not(p, q)": "p != q",
    "bool_xor(p, q)": "p != q",
    "bool_and(p, q)": "p and q",
    "bool_or(p, q)": "p or q",
    "bool_clause([p, false], [q, true])": "p or not q",
    "bool_clause([], [])": "False",
    "bool_lin_eq([2, -1], [p, q], x)": "2 * p - q == x",
    "bool_lin_le([2, -1], [p, q], 0)": "2 * p <= q",
    "array_bool_and([p, q, true])": "p and q",
    "array_bool_or([p, q])": "p or q",
    "array_bool_xor([p, q, true])": "p == q",
    "fzn_all_different_int([x, y, 1])": "len({x, y, 1}) == 3",
    "fzn_table_bool([p, q], [true, false, true, false])": "p and not q",
    "fzn_lex_less_int([x, y], [z, 0])": "[x, y] < [z, 0]",
    "fzn_lex_lesseq_bool([p], [q])": "p <= q",
    "cpbench_circuit(-1, [x, y, z])": "(x, y, z) in [(0, 1, -1), (1, -1, 0)]",
    "cpbench_inverse([x, y], 2, [z, 0], -1)": "(x, y, z) == (2, 3, -1)",
    "fzn_regular([x, y], 2, 2, [1, 2, 0, 2], 1, {2})": "(x, y) in [(1, 2), (2, 2)]",
    "fzn_regular_set([x, y], 2, {-1, 3}, [1, 2, 0, 2], 1, {2})": "(x, y) in [(-1, 3), (3, 3)]",
    "fzn_disjunctive([x, 0], [y, 2])": "y == 0 or (y > 0 and (x + y <= 0 or x >= 2))",
    "fzn_disjunctive_strict([x, 0], [y, 2])": "y >= 0 and (x + y <= 0 or x >= 2)",
    "fzn_cumulative([x, 0], [1, 2], [1, 1], y)": "y >= 1 + (0 <= x < 2)",
    "set_in(x, 1..infinity)": "x >= 1",
    "set_in(x, -infinity..+infinity)": "True",
    "set_in(x, -infinity..-2 union {0} union {} union 3..infinity)": "x in (-2, 0, 3)",
    "gecode_int_element(x, -1, [y, 1], z)": "(x, z) in [(-1, y), (0, 1)]",
    "gecode_bool_element(x, 2, [q, false], p)": "(x, p) in [(2, q), (3, 0)]",
    "gecode_int_element2d(x, y, [0, 1, 2, 3, 0, 1], 0..1, -1..1, z)": (
        "x in (0, 1) and abs(y) <= 1 and z == (3 * x + y + 1) % 4"
    ),
    "gecode_bool_element2d(x, y, [q, true], 1..2, 3..3, p)": "y == 3 and (x, p) in [(1, q), (2, 1)]",
    "gecode_int_pow(x, 2, y)": "x * x == y",
    "gecode_maximum_arg_int_offset([x, 1, y], 0, z)": "z == [x, 1, y].index(max(x, 1, y))",
    "gecode_minimum_arg_bool_offset([p, q], -1, z)": "z == (q < p) - 1",
    "gecode_maximum_arg_int([x, y], z)": "z == (y > x)",
    "gecode_precede([x, y], [2, 0, 1])": "x != 0 and 1 not in (x, y) and (y != 0 or x == 2)",
    "gecode_all_different_int([x, y])": "x != y",
    "fzn_all_equal_int([x, y, z])": "x == y == z",
    "fzn_increasing_int([x, y, 2])": "x <= y <= 2",
    "decreasing_bool([p, q])": "p >= q",
    "fzn_sort([x, 1, y], [0, z, 1])": "sorted([x, 1, y]) == [0, z, 1]",
    "gecode_precede([x, y, z], 2, 0)": "[x, y, z, 2].index(2) <= [x, y, z, 0].index(0)",
    "gecode_member_int([x, 1], y)": "y in (x, 1)",
    "fzn_count_eq([x, 1], y, z)": "[x, 1].count(y) == z",
    "fzn_at_least_int(2, [x, y, z], 1)": "[x, y, z].count(1) >= 2",
    "fzn_at_most_int(1, [x, y, z], 1)": "[x, y, z].count(1) <= 1",
    "fzn_among(x, [y, z], 1..infinity)": "x == (y > 0) + (z > 0)",
    "gecode_among_seq_int([x, y, z], {0, 2}, 2, 1, 1)": "(x in (0, 2)) != (y in (0, 2)) != (z in (0, 2))",
    "gecode_among_seq_bool([p, q, true], false, 2, 0, 1)": "p or q",
    "fzn_nvalue(x, [y, z, 1])": "x == len({y, z, 1})",
    "gecode_global_cardinality([x, y], [1, 3], [z, 0])": "[x, y].count(1) == z and 3 not in (x, y)",
    "gecode_global_cardinality_closed([x, y], [1, 3], [z, 1])": "{x, y} == {1, 3} and z == 1",
    "fzn_global_cardinality_low_up([x, y], [1, 3], [1, 0], [1, 2])": "[x, y].count(1) == 1",
    "fzn_global_cardinality_low_up_closed([x, y], [1, 3], [1, 0], [1, 2])": "{x, y} == {1, 3}",
    "gecode_bin_packing_load([z, 1], [x, y], [1, 2], -1)": "(x, y, z) == (0, -1, 2)",
    "gecode_nooverlap([x, 0], [z, 2], [y, 0], [1, 1])": "z >= 0 and (x + z <= 0 or x >= 2 or y != 0)",
    "gecode_schedule_unary_optional([x, 0, y], [0, 2, 1], [p, q, true])": (
        "not q or (y not in (0, 1) and (x, p) != (1, 1))"
    ),
    "gecode_schedule_cumulative_optional([x, 0], [1, 2], [2, 1], [p, q], 2)": "not (p and q and 0 <= x < 2)",
    "gecode_cumulatives([x, 0], [1, 2], [1, 1], y)": "y >= 1 + (0 <= x < 2)",
    "gecode_cumulatives([x, 0], [1, 2], [1, 1], [y, 0], [1, 1], true)": "y == 1 or (y == 0 and x not in (0, 1))",
    "gecode_cumulatives([x, 0], [y, 2], [1, 1], [0, 0], [2], false)": "(x, y) == (0, 2)",
    "gecode_circuit_cost([0, 1, 2, 0], [x, y], z)": "(x, y, z) == (1, 0, 3)",
    "gecode_circuit_cost_array([0, 1, 2, 0], [x, 0], [1, y], z)": "(x, y, z) == (1, 2, 3)",
}
LINKS = {"": lambda holds, r: holds, "_reif": lambda holds, r: holds == r, "_imp": lambda holds, r: holds or not r}


@pytest.mark.parametrize(("call", "meaning"), MEANINGS.items())
def test_each_constraint_plain_reified_and_half_reified(read, call, meaning):
    name, arguments = call[:-1].split("(")
    used = [letter for letter in "xyzpq" if re.search(rf"\b{letter}\b", arguments)] + ["r"]
    domains = [range(-2, 4) if letter in "xyz" else range(2) for letter in used]
    head = "".join(f"var {'-2..3' if letter in 'xyz' else 'bool'}: {letter} :: output_var;" for letter in used)
    holds = eval(f"lambda {', '.join(used)}: bool({meaning})")
    calls = [(f"{name}{suffix}({arguments}{', r' * bool(suffix)})", suffix) for suffix in LINKS]
    if name in ("bool_and", "bool_or", "bool_xor", "array_bool_and", "array_bool_or"):
        calls.append((f"{name}({arguments}, r)", "_reif"))
    for text, suffix in calls:
        expected = [values for values in product(*domains) if LINKS[suffix](holds(*values), values[-1])]
        assert solutions(read(f"{head} constraint {text}; solve satisfy;")) == expected, text


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ("var 1..3: x :: output_var; var 1..4: hidden;", [1, 2, 3]),
        ("var 1..3: x :: output_var; var int: unused;", [1, 2, 3]),
        ("var 1..3: x :: output_var = 2;", [2]),
        ("var 1..3: x :: output_var = 4;", []),
        ("var 1..3: x :: output_var; array [1..1] of var 2..9: a = [x];", [2, 3]),
        ("array [1..1] of var 1..2: a :: output_array([1..1]);", [1, 2]),
        ("var bool: x :: output_var; constraint array_bool_or([x], false);", [0]),
        ("var int: x :: output_var; constraint int_lt(-2, x); constraint int_lin_le([3], [x], 4);", [-1, 0, 1]),
        ("var int: x :: output_var; constraint int_lin_le([-2], [x], 3); constraint int_le(x, 0);", [-1, 0]),
        ("var int: x :: output_var; constraint int_abs(x, 2);", [-2, 2]),
        ("var int: x :: output_var; constraint int_times(x, x, 9);", [-3, 3]),
        ("var int: x :: output_var; constraint int_div(x, -2, 1);", [-3, -2]),
        ("var int: x :: output_var; var -3..-2: y; constraint int_pow(y, 3, x);", [-27, -8]),
        ("var int: x :: output_var; var int: i; constraint array_int_element(i, [9, 4], x);", [4, 9]),
        ("var int: x :: output_var; constraint fzn_table_int([1, x], [1, 5, 2, 6]);", [5]),
        ("var int: x :: output_var; constraint int_lt(x, 0); constraint int_lt(0, x);", []),
        ("var 0..9999999999: x :: output_var; var int: y; constraint int_plus(y, y, x); constraint set_in(y, 1..2);",
         [2, 4]),
    ],
)  # fmt: skip
def test_outputs_assignments_and_inferred_bounds(read, items, expected):
    assert solutions(read(items + "solve satisfy;")) == [(value,) for value in expected]


@pytest.mark.parametrize(
    ("domain", "constraint", "values"),
    [
        ("1..infinity", "int_le(x, 2)", [1, 2]),
        ("-infinity..-1 union 2..infinity", "int_abs(x, 1)", [-1]),
        ("-infinity..3", "set_in(x, 2..infinity)", [2, 3]),
        ("int", "gecode_int_element(x, -3, [5, 6, 5], 5)", [-3, -1]),
        ("int", "gecode_int_element2d(1, i, [9, -4], 1..1, 0..1, x)", [-4, 9]),
        ("int", "gecode_int_pow(i, 2, x)", [0, 1]),
        ("int", "fzn_count_eq([i, 1], 1, x)", [1, 2]),
        ("int", "fzn_nvalue(x, [i, 1])", [1, 2]),
        ("int", "gecode_bin_packing_load([x, 4], [i, 1], [3, 4], 0)", [3]),
        ("int", "gecode_circuit_cost([0, 5, 7, 0], [1, i], x)", [12]),
    ],
)
def test_a_variable_with_no_end_is_bounded_by_its_constraints(read, domain, constraint, values):
    model = read(f"var 0..1: i; var {domain}: x :: output_var; constraint {constraint}; solve satisfy;")
    assert [x for (x,) in solutions(model)] == values


def test_a_program_is_not_given_an_infinite_range(read):
    assert read("var 0..1: x; constraint set_in(x, 1..infinity); solve satisfy;").source is None


def test_a_hidden_variable_may_pass_32_bits(read):
    model = read("""
        var -3..2: x :: output_var; var int: square; var int: wide;
        constraint int_times(x, x, square); constraint int_times(square, 1000000007, wide);
        solve maximize wide;
    """)
    solver = get_solver("sat")
    assert (solver.count(model), solver.optimize(model).objective) == (6, 9000000063)


def test_a_circuit_starts_at_one(read):
    model = read("array [1..3] of var 1..3: a :: output_array([1..3]); constraint fzn_circuit(a); solve satisfy;")
    assert solutions(model) == [order for order in permutations([1, 2, 3]) if order in [(2, 3, 1), (3, 1, 2)]]


def test_no_outputs_and_a_constant_objective(read):
    model = read("var 1..3: x; solve minimize 5;")
    assert (solutions(model), get_solver("backtracking").optimize(model).objective) == ([()], 5)
    assert "no variable is an output" in model.notes[0]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("var float: f;", "f is a float"),
        ("var 0.5..1e3: f;", "f is a float"),
        ("array [1..1] of float: f = [1.0];", "f is a float"),
        ("var set of 1..3: s;", "s is a set variable"),
        ("constraint gecode_blackbox(x);", "the constraint gecode_blackbox is not supported"),
        ("constraint gecode_nooverlap([x], [1], [x], []);", "arrays of 0 and of 1 entries"),
        ("constraint gecode_int_element2d(x, x, [1], 1..1, 1..2, x);", "do not fill a range of rows"),
        ("constraint int_le(x, -infinity);", "only as the end of a range"),
        ("var 1..infinity: y :: output_var;", "y has no upper bound, and"),
        ("var 0..infinity: y; var 0..infinity: z; constraint int_lin_le([1099511627776, -1], [y, z], 0);", "y has no"),
        ("constraint set_in(x, " + "{1..2 union " * 5000 + ";", "nested more than 64"),
        ("constraint int_le(x, 1.5);", "floats are not supported"),
        ("constraint int_le(x, y);", "y is not declared"),
        ("constraint int_le(x);", "int_le takes 2 arguments, not 1"),
        ("constraint int_lin_le([x], [x], 1);", "argument 1 of int_lin_le must be an array of whole numbers"),
        ("constraint int_lin_le([1, 2], [x], 1);", "2 coefficients for 1 variables"),
        ("constraint bool_clause([x], []);", "x is not a Boolean"),
        ("constraint fzn_circuit([x, x]);", "does not say its first index"),
        ("var int: y; constraint int_le(x, y);", "y has no upper bound"),
        ("var int: y :: output_var;", "y has no upper bound"),
        ("var int: y; constraint int_times(x, y, 0);", "y has no upper bound"),
        ("var int: y; var bool: b; constraint int_eq_reif(x, y, b);", "y has no upper bound"),
        ("var 0..9999999999: y :: output_var;", "y has no upper bound within ±2,147,483,647"),
        ("var 1..3: x;", "x is declared twice"),
        ("array [1..2] of int: a = [1];", "a must be an array of length 2"),
        ("array [1..9999999999] of var bool: a;", "the limit"),
        ("int: n = " + "9" * 5000 + ";", "the limit"),
        ("constraint int_le(" + "[" * 5000 + ";", "nested more than 64"),
        ('var bool: b :: name("open);', "a stray quote"),
        ("solve satisfy; solve satisfy;", "nothing may follow"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals_name_the_line(read, item, cause):
    with pytest.raises(InputError, match=f"a.fzn:3: .*{cause}"):
        read(f"var 0..3: x;\n% ;\n{item}\nsolve satisfy;")


def test_a_file_cut_off_anywhere_is_refused(read):
    for length in range(0, len(SAMPLE.rstrip()), 7):
        with pytest.raises(InputError, match="cut off"):
            read(SAMPLE[:length])


def mutated(chance, text=SAMPLE):
    pieces = text.replace("(", " ( ").replace("[", " [ ").replace("]", " ] ").replace(",", " , ").split(" ")
    extras = ["-1", "0", "[]", "{}", "1..0", "2.5", "4611686018427387903", "\0", "é", "int", "true", ""]
    for _ in range(chance.randint(1, 3)):
        pieces[chance.randrange(len(pieces))] = chance.choice(chance.choice([pieces, extras]))
    return " ".join(pieces)


def test_damage_raises_nothing_but_input_error(read):
    chance = random.Random(0)
    refused = 0
    for _ in range(500):
        try:
            read(mutated(chance))
        except InputError:
            refused += 1
    assert 250 < refused < 500


def test_the_command_reads_it_compressed(cpbench, write):
    write("a.fzn.gz", gzip.compress(SAMPLE.encode()))
    assert cpbench("count", "model", "a.fzn.gz", "-b", "backtracking", "--json").record["count"] == 3


@pytest.mark.parametrize("name", ["queens", "magicseq", "golomb", "partial-functions", "duplicate-table-rows", "nfc"])
def test_public_instances(shared_data, name):
    entries = json.loads((shared_data / "instances" / "answers.json").read_text())
    [entry] = [entry for entry in entries if entry["file"] == f"flatzinc/{name}.fzn"]
    model = read_model(shared_data / "instances" / entry["file"])
    solver = get_solver("cpsat")
    assert (solver.optimize(model).objective if model.sense else solver.count(model)) == entry["answer"]
