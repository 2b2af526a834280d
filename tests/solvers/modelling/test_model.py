import math
from itertools import product
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solvers import InputError, Model, Unsupported, get_solver
from solvers.flat.flatten import flatten

GENERAL = [
    *(
        f"backtracking:order={order},values={values},inference={inference}"
        for order, values, inference in product(["static", "mrv"], ["static", "lcv"], ["none", "forward", "mac"])
    ),
    *(f"sat:amo={amo}" for amo in ["pairwise", "sequential", "commander", "product", "binary"]),
    "sat:engine=cadical,split=1",
    "sat:engine=glucose,split=0",
    "sat:engine=minisat,split=2",
    "cpsat",
    "cpsat:tuned=false",
    "python-constraint",
    "python-constraint:tuned=false",
]


def is_circuit(successors):
    orbit = [0]
    for _ in successors:
        if not 0 <= orbit[-1] < len(successors):
            return False
        orbit.append(successors[orbit[-1]])
    return len(successors) != 1 and orbit[-1] == 0 and sorted(orbit[:-1]) == list(range(len(successors)))


@st.composite
def models(draw):
    """A model, and its solutions by brute force, with tests that are written here and not taken from it."""
    random = draw(st.randoms(use_true_random=True))
    model, tests = Model(), []
    sizes = [random.choice([0, 1, 1, 2, 2] + [3, 4, 5] * 8) for _ in range(random.choice([0, 1, 2, 3, 3, 4, 4, 5]))]
    domains = [random.sample(range(-2, 4), size) for size in sizes]
    variables = [model.int_var(f"x{index}", domain + domain[:1]) for index, domain in enumerate(domains)]
    for _ in range(random.choice([0, 1, 1, 1, 2, 2, 3])):
        pick = random.choices if variables and random.random() < 0.3 else random.sample
        indexes = pick(
            range(len(variables)), k=random.randint(min(2, len(variables)) * (random.random() < 0.9), len(variables))
        )
        scope = [(index, random.choice([0, 0, 0, 1, -1])) for index in indexes]
        kind = random.choice(["all_different", "table", "linear", "circuit"])
        scope = list(dict.fromkeys(scope)) if kind == "linear" else scope
        terms = [variables[index] + offset for index, offset in scope]
        if kind == "all_different":
            model.all_different(terms)
            tests.append((scope, lambda values: len(set(values)) == len(values)))
        elif kind == "circuit":
            model.circuit(terms)
            tests.append((scope, is_circuit))
        elif kind == "table":
            rows = [[random.randint(-2, 3) for _ in scope] for _ in range(random.choice([0, 5, 30, 200]))]
            model.table(terms, rows)
            tests.append((scope, rows.__contains__))
        else:
            weights, bound = [random.randint(-3, 3) for _ in scope], random.randint(-4, 4)
            relation, signs = random.choice([("<=", {-1, 0}), ("==", {0}), (">=", {0, 1})])
            model.linear(dict(zip(terms, weights, strict=True)), relation, bound)
            tests.append((scope, lambda v, w=weights, b=bound, s=signs: sign(sum(map(int.__mul__, v, w)) - b) in s))
    everything = list(product(*domains))
    valid = [row for row in everything if all(test([row[i] + k for i, k in scope]) for scope, test in tests)]
    return model, everything, sorted(valid)


def sign(number):
    return (number > 0) - (number < 0)


@settings(max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=["too_slow"])
@given(models())
@pytest.mark.slow
def test_every_backend_matches_brute_force(drawn):
    model, everything, expected = drawn
    assert sorted(filter(model.is_solution, everything)) == expected
    for spec in GENERAL:
        assert sorted(get_solver(spec).solutions(model)) == expected, spec
    assert get_solver("cpsat:threads=2").count(model) == len(expected)


@pytest.mark.parametrize("backend", ["backtracking", "cpsat", "sat", "python-constraint"])
@pytest.mark.slow
def test_the_shipped_examples(cpbench, root, backend):
    def answers(name, *flags):
        path = root / "experiments/suites/models" / name
        return cpbench("solve", "model", path, *flags, "--all", "-b", backend, "--json").records

    assert answers("send_more_money.py")[0]["solutions"] == [[9, 5, 6, 7, 1, 0, 8, 2]]
    assert answers("map_colouring.py")[0]["count"] == 18
    assert [record["count"] for record in answers("magic_square.py", "--size", "1..3")] == [1, 0, 8]


@pytest.mark.parametrize("backend", ["backtracking", "cpsat", "sat", "python-constraint"])
def test_a_constraint_of_an_unknown_kind_is_never_dropped(backend):
    model = Model()
    terms = model.int_var("x", range(3)), model.int_var("y", range(3))
    never = SimpleNamespace(terms=terms, variables=(0, 1), holds=lambda values: False)
    flat = flatten(model)
    flat.constraints.append(never)
    with pytest.raises(Unsupported, match="does not know the constraint"):
        get_solver(backend).translate(flat).count()
    model._constraints.append(never)
    with pytest.raises(Unsupported, match="does not know the constraint"):
        get_solver(backend).count(model)


def test_many_solutions_survive_splitting():
    model = Model()
    model.all_different([model.int_var(f"x{index}", range(7)) for index in range(7)])
    for spec in ("sat", "sat:engine=cadical", "cpsat"):
        search = get_solver(spec).prepare(model)
        solutions = list(search.solutions())
        assert len(solutions) == len(set(solutions)) == math.factorial(7)
        assert search.statistics["splits"] > 1


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda m, x: m.int_var("x", [1]), "already"),
        (lambda m, x: m.int_var("y", 5), "range or a list"),
        (lambda m, x: m.int_var("y", [1.5]), "whole number"),
        (lambda m, x: m.int_var("y", [2**40]), "at most"),
        (lambda m, x: m.all_different([x, "y"]), "not a variable"),
        (lambda m, x: m.all_different([x, Model().int_var("x", [1])]), "another model"),
        (lambda m, x: m.table([x], [(1, 2)]), "2 values for 1"),
        (lambda m, x: m.linear({x: 1}, "<", 1), "relation"),
        (lambda m, x: m.linear({x: 0.5}, "<=", 1), "whole number"),
        (lambda m, x: x + 0.5, "whole number"),
    ],
)
def test_misuse_is_named(misuse, cause):
    model = Model()
    with pytest.raises(InputError, match=cause):
        misuse(model, model.int_var("x", range(3)))


@pytest.mark.parametrize(
    ("source", "flags", "cause"),
    [
        ("x = 1", [], "must define `model`"),
        ("def model(n): pass", [], "--size"),
        ("def model(n): pass", ["--size", "2"], "NoneType"),
        ("model = (", [], "mine.py:1: SyntaxError"),
        ("\nx = 1\nmodel = 1 / 0", [], "mine.py:2: ZeroDivisionError"),
        ("import solvers\nmodel = solvers.Model()", ["--size", "2"], "no size"),
    ],
)
def test_a_bad_model_file_gets_one_line(cpbench, write, source, flags, cause):
    write("mine.py", source)
    assert cpbench("count", "model", "mine.py", *flags).is_refusal(cause)


def test_a_model_file_is_held_to_the_limits(cpbench, write):
    write("mine.py", "import solvers\ndef model(n):\n    while n == 2: pass\n    return solvers.Model()")
    result = cpbench("count", "model", "mine.py", "--size", "1..3", "-b", "sat", "--timeout", 0.5, "--json")
    assert (result.code, [row["status"] for row in result.records]) == (3, ["complete", "timeout", "complete"])
    assert cpbench("compare", "model", "mine.py", "--size", 2, "--timeout", 0.3).is_refusal("mine.py:2 was not built")


def test_what_a_model_file_prints_stays_out_of_the_json(cpbench, write):
    write(
        "mine.py", "import os, solvers\nprint(1)\nos.system('echo 2')\nclass Mine(solvers.Model): pass\nmodel = Mine()"
    )
    assert cpbench("count", "model", "mine.py", "-b", "sat", "--json").record["count"] == 1
