"""Counts that rest on the cache, against trying every assignment or against variable elimination."""

from collections import Counter
from itertools import pairwise, product
from math import comb, prod
from random import Random

import pytest

from solvers import Model, element, get_solver, maximum, minimum
from solvers.backends.bitset.core import layout
from solvers.backends.bitset.counting import ordering
from solvers.backends.bitset.search import BitsetSearch
from solvers.flat import FlatModel, LexLess
from solvers.flat.model import Hint
from solvers.library import grid_colouring
from solvers.modelling.domain import Domain
from tests.solvers.backends.bitset.propagators.brute_force import LIMITS, dense_forms

ROWS = [row for row in product(range(3), repeat=3) if Random(str(row)).random() < 0.7]
MOVES = {(state, value): (state + value) % 3 for state in range(3) for value in range(3) if (state, value) != (1, 2)}

# Each constraint is stated twice: to a model, and as a function of three values.
KINDS = {
    "element": (lambda m, a, b, c: m.add(element([1, b, 0], a) != c), lambda a, b, c: [1, b, 0][a] != c),
    "table": (lambda m, *abc: m.table(abc, ROWS), lambda *abc: abc in ROWS),
    "forbidden": (lambda m, *abc: m.table(abc, ROWS[::3], forbidden=True), lambda *abc: abc not in ROWS[::3]),
    "linear": (lambda m, a, b, c: m.add(a + 2 * b - c <= 3), lambda a, b, c: a + 2 * b - c <= 3),
    "remainder": (lambda m, a, b, c: m.add((a + b + c) % 3 != 1), lambda a, b, c: (a + b + c) % 3 != 1),
    "extremes": (lambda m, a, b, c: m.add(maximum(a, b) > minimum(b, c)), lambda a, b, c: max(a, b) > min(b, c)),
    "product": (lambda m, a, b, c: m.add(a * b != c + 1), lambda a, b, c: a * b != c + 1),
    "abs": (lambda m, a, b, c: m.add(abs(a - b) != c + 1), lambda a, b, c: abs(a - b) != c + 1),
    "reified": (lambda m, a, b, c: m.add((a < b) + (b != c) >= 1), lambda a, b, c: a < b or b != c),
    "clause": (lambda m, a, b, c: m.add((a == 1) | (b != 2) | (c < b)), lambda a, b, c: a == 1 or b != 2 or c < b),
    "regular": (
        lambda m, *abc: m.regular(abc, MOVES, 0, [0, 1]),
        lambda a, b, c: MOVES.get((MOVES.get((a, b)), c)) in (0, 1),
    ),
}
SHAPES = {  # of an odd number of variables
    "chain": lambda n: [(i, i + 1, i + 2) for i in range(n - 2)],
    "ring": lambda n: [(i, (i + 1) % n, (i + 2) % n) for i in range(n)],
    "tree": lambda n: [(i, 2 * i + 1, 2 * i + 2) for i in range(n // 2)],
    "grid": lambda n: [(i, i + 1, i + 3) for i in range(n - 3) if i % 3 < 2],
}


def shuffled(shape, n, seed):
    """A model whose variables are declared in no order, its variables, and each constraint's scope and function."""
    random = Random(seed)
    m = Model()
    xs = random.sample(m.int_vars("x", n, range(3)), n)
    factors = []
    for scope in SHAPES[shape](n):
        state, holds = KINDS[random.choice(list(KINDS))]
        state(m, *[xs[i] for i in scope])
        factors.append((scope, holds))
    return m, xs, factors


def by_elimination(n, factors):
    """Sums out the variables from the last to the first."""
    for x in reversed(range(n)):
        bucket = [factor for factor in factors if x in factor[0]]
        rest = sorted({y for scope, _ in bucket for y in scope} - {x})
        sums = Counter()
        for values in product(range(3), repeat=len(rest) + 1):
            given = dict(zip([x, *rest], values, strict=True))
            sums[values[1:]] += prod(weight(*map(given.get, scope)) for scope, weight in bucket)
        factors = [factor for factor in factors if x not in factor[0]]
        factors.append((rest, lambda *values, sums=sums: sums[values]))
    return prod(weight() for _, weight in factors)


def prepared(model, threads=1):
    return get_solver(f"bitset:threads={threads}").prepare(model)


def count_within(model, most_nodes):
    search = prepared(model)
    count = search.count()
    assert search.statistics["nodes"] <= most_nodes
    return count


@pytest.mark.parametrize("shape", SHAPES)
def test_a_narrow_model_is_counted_along_its_graph(shape):
    for seed in range(4):
        model, _, factors = shuffled(shape, 61, seed)
        assert count_within(model, 200_000) == by_elimination(61, factors) > 10**9


@pytest.mark.parametrize("shape", SHAPES)
def test_hidden_variables_do_not_add_to_a_count_along_the_graph(shape, monkeypatch):
    monkeypatch.setattr(ordering, "_LEAST_SAVING", -8)  # so that it takes a model this small
    for seed in range(5):
        model, xs, factors = shuffled(shape, 9, seed)
        shown = Random(seed).sample(range(9), 6)
        model.output([xs[i] for i in shown])
        solutions = [()]
        for last in range(9):
            due = [(scope, holds) for scope, holds in factors if max(scope) == last]
            longer = [(*values, value) for values in solutions for value in range(3)]
            solutions = [v for v in longer if all(holds(*[v[i] for i in scope]) for scope, holds in due)]
        search = prepared(model)
        assert search.count() == len({tuple([values[i] for i in shown]) for values in solutions})
        assert search._counting is not search.inner


def test_hidden_partial_sums_are_branched_on():
    m = Model()
    xs = m.int_vars("x", 60, range(2))
    sums = m.int_vars("sum", 61, range(61))
    m.add(sums[0] == 0, sums[60] == 2)
    m.add(after == before + x for x, (before, after) in zip(xs, pairwise(sums), strict=True))
    m.output(xs)
    assert count_within(m, 10_000) == 60 * 59 // 2


def test_the_shards_of_a_count_along_the_graph_add_up():
    model, _, factors = shuffled("chain", 31, 0)
    search = prepared(model, threads=2)
    assert search.add_up(search.count_shards(search.order()), None) == by_elimination(31, factors)
    assert search._counting is not search.inner


def test_a_count_along_the_graph_is_not_shared_among_threads(monkeypatch):
    monkeypatch.setattr("solvers.backends.bitset.shards._is_worth_threads", lambda _: True)
    model, _, factors = shuffled("ring", 31, 0)
    search = prepared(model, threads=2)
    assert search.count() == by_elimination(31, factors)
    assert search._shards_done is None


def test_a_long_chain_is_cut_in_the_middle_only_if_it_has_few_states():
    m = Model()
    xs = m.int_vars("x", 220, range(8))
    m.add((a != b) for i, a in enumerate(xs) for b in xs[i + 1 : i + 3])
    assert count_within(m, 200_000) == 8 * 7 * 6**218


def test_a_chain_of_elements():
    m = Model()
    xs = m.int_vars("x", 30, range(4))
    m.add(element([1, 2, b, 0], a) != c for a, b, c in zip(xs, xs[1:], xs[2:], strict=False))
    assert count_within(m, 20_000) == 366_028_679_279_376


def test_the_maximum_of_many_variables():
    m = Model()
    m.add(maximum(m.int_vars("x", 40, range(4))) >= 2)
    assert count_within(m, 5_000) == 4**40 - 2**40


def test_a_long_automaton():
    m = Model()
    m.regular(Random(0).sample(m.int_vars("x", 80, range(3)), 80), MOVES, 0, [0, 1])
    ways = Counter([0])
    for _ in range(80):
        ways = sum((Counter({after: ways[state]}) for (state, _), after in MOVES.items()), Counter())
    assert count_within(m, 20_000) == ways[0] + ways[1]


@pytest.mark.parametrize("or_equal", [False, True])
def test_a_lexicographic_order_becomes_a_chain(or_equal):
    domains = [Domain.between(0, 2)] * 80
    order = LexLess(tuple(range(40)), tuple(range(40, 80)), or_equal)
    model = ordering.with_states(FlatModel(domains, ["x"] * 80, 80, tuple(range(80)), [order]))
    assert ordering.graph_order(model).branches < 100_000
    model.hints = (Hint(tuple(x for i in range(40) for x in (i, 40 + i)), "input", "min"),)
    assert BitsetSearch(model, True, 2**20).count() == comb(3**40, 2) + or_equal * 3**40


def test_the_holes_of_wide_domains_are_not_stepped_through():
    m = Model()
    xs = m.int_vars("x", 20, [0, 3000, 6000, 9000, 50_000])
    m.add(a != b for a, b in pairwise(xs))
    m.search(xs)
    assert count_within(m, 20_000) == 5 * 4**19


@dense_forms
@pytest.mark.parametrize("kind", ["maximum", "minimum", "element"])
def test_a_key_tells_apart_all_that_differs(kind, form, monkeypatch):
    for name, limit in LIMITS.get(form, {}).items():
        monkeypatch.setattr(layout, name, limit)
    hits = 0
    for seed in range(20):
        random = Random(seed)
        domains = [random.sample(range(-2, 3), 3) for _ in range(6)] + [range(6), random.sample(range(-2, 3), 4)]
        picks = random.choices([0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5, 6, 7], k=5)
        m = Model()
        xs = [m.int_var(f"x{i}", domain) for i, domain in enumerate(domains)]
        stated, plain = {
            "maximum": (lambda terms, _: maximum(terms[:5]), lambda terms, _: max(terms[:5])),
            "minimum": (lambda terms, _: minimum(terms[:5]), lambda terms, _: min(terms[:5])),
            "element": (element, lambda terms, index: terms[index]),
        }[kind]
        m.add(stated([*(xs[i] for i in picks), 1], xs[6]) == xs[7], xs[0] != xs[1], sum(xs) != 1)
        m.search(random.sample(xs, 8))
        search = prepared(m)
        assert search.count() == sum(
            v[0] != v[1] and sum(v) != 1 and plain([*(v[i] for i in picks), 1], v[6]) == v[7] for v in product(*domains)
        )
        hits += search.statistics.get("cache_hits", 0)
    assert hits > 150


def test_entries_that_do_not_fit_a_word_are_kept_by_their_values():
    m = Model()
    values = [0, 2**29, 2**30]
    xs = m.int_vars("x", 8, values)
    index = m.int_var("index", range(8))
    result = m.int_var("result", values[::2])
    m.add(element(xs, index) == result, index + (result > 0) != 3)
    m.search([*xs, index, result])
    assert prepared(m).count() == (8 * 2 - 2) * 3**7


@pytest.mark.parametrize("cache", [100, 1_500, 4_000])
def test_a_count_is_exact_however_often_its_cache_evicts(cache):
    evictions = 0
    hits = 0
    for shape, seed in product(SHAPES, range(3)):
        model, xs, factors = shuffled(shape, 13, seed)
        model.search(xs)
        search = prepared(model)
        search.inner.cache = cache  # bytes
        assert search.count() == by_elimination(13, factors)
        evictions += search.inner._whole.engine.flushes
        hits += search.inner._whole.engine.hits
    assert evictions > 20
    assert hits > 100 or cache == 100


def test_a_cache_that_is_too_small_still_does_most_of_the_work():
    model = grid_colouring.model(8)
    model.search(model.variables)
    roomy = prepared(model)
    count = roomy.count()
    cramped = prepared(model)
    cramped.inner.cache = 8 * roomy.inner._whole.engine.cache_end // 2
    assert cramped.count() == count
    assert cramped.inner._whole.engine.flushes > 0
    assert cramped.statistics["nodes"] < 3 * roomy.statistics["nodes"]
