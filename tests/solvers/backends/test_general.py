"""What every general backend must do with a Model."""

import pickle
from itertools import product
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solvers import Model, Unsupported, get_solver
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


def pair(values=range(-3, 4)):
    model = Model()
    return model, model.int_var("x", values), model.int_var("y", values)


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


@pytest.mark.parametrize("spec", ["backtracking", "cpsat:hint=true", "cpsat", "sat", "python-constraint"])
def test_a_run_says_whether_it_followed_the_hint(spec):
    model, x, y = pair(range(4))
    model.add(x + y <= 4)
    model.search([y, x], values="max")
    search = get_solver(spec).prepare(model)
    solutions = list(search.solutions())
    assert search.statistics["hint_followed"] == (spec in ("backtracking", "cpsat:hint=true"))
    assert solutions[0] == (1, 3) or not search.statistics["hint_followed"]


def test_a_run_says_what_was_decomposed():
    model = Model()
    model.no_overlap(model.int_vars("start", 3, range(4)), [1, 2, 1])
    assert get_solver("sat").prepare(model).statistics["decomposed_no_overlap"] == 1
    assert "decomposed_no_overlap" not in get_solver("cpsat").prepare(model).statistics


def test_wide_domains_are_never_listed():
    model = Model()
    amounts = model.int_vars("amount", 100, range(10**6))
    model.add(sum(amounts) == 99 * 10**6, amounts[0] < amounts[1])
    assert len(pickle.dumps(model)) < 20_000
    assert model.is_solution(next(get_solver("cpsat").solutions(model)))
    for backend in ("backtracking", "python-constraint"):
        with pytest.raises(Unsupported, match="4,000,000 values"):
            get_solver(backend).count(model)


def test_a_model_whose_parts_are_too_wide_is_refused_with_the_reason():
    model, x, y = pair(range(5000))
    model.add(x * y % 7 == 3)
    with pytest.raises(Unsupported, match=r"lists every value.* \(x \* y\)"):
        get_solver("backtracking").count(model)
    crowd = Model()
    crowd.all_different(crowd.int_vars("x", 1000, range(1000)))
    with pytest.raises(Unsupported, match="clauses for this model"):
        get_solver("sat").count(crowd)
