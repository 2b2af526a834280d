"""bitset follows a hint exactly: its solutions come in the order in which a plain search would reach them."""

from itertools import islice
from random import Random
from typing import get_args

import pytest

from solvers import Model, get_solver
from solvers.backends.bitset.driver import _gaps_of
from solvers.losses import losses_in
from solvers.modelling import AllDifferent, LexLess
from solvers.modelling.hints import Order, Restart, Values

RANKS = {
    "input": lambda values: 0,
    "first-fail": len,
    "anti-first-fail": lambda values: -len(values),
    "smallest": min,
    "largest": lambda values: -values[-1],
    "max-regret": lambda values: values[0] - values[1],
}


def lower_half(values):
    return [value for value in values if 2 * value <= values[0] + values[-1]]


def first_interval(values):
    interval = [value for place, value in enumerate(values) if value == values[0] + place]
    return interval if interval != values else lower_half(values)


FIRST_TRIED = {
    "min": lambda values: values[:1],
    "max": lambda values: values[-1:],
    "median": lambda values: [values[(len(values) - 1) // 2]],
    "middle": lambda values: [min(values, key=lambda value: abs(2 * value - values[0] - values[-1]))],
    "split": lower_half,
    "reverse-split": lambda values: values[len(lower_half(values)) :],
    "interval": first_interval,
    "outdomain-min": lambda values: values[1:],
    "outdomain-max": lambda values: values[:-1],
    "outdomain-median": lambda values: [value for value in values if value != values[(len(values) - 1) // 2]],
}


def plain_search(domains, order, choice):
    still_open = [place for place, values in enumerate(domains) if len(values) > 1]
    if not still_open:
        yield tuple(values[0] for values in domains)
        return
    place = min(still_open, key=lambda place: RANKS[order](domains[place]))
    first = FIRST_TRIED[choice](domains[place])
    for values in (first, [value for value in domains[place] if value not in first]):
        yield from plain_search([*domains[:place], values, *domains[place + 1 :]], order, choice)


@pytest.mark.parametrize("choice", FIRST_TRIED)
@pytest.mark.parametrize("order", RANKS)
def test_solutions_come_in_the_hinted_order(order, choice):
    random = Random(f"{order} {choice}")
    domains = [sorted(random.sample(range(-width, width), size)) for width, size in ((4, 5), (90, 4), (3, 3))]
    model = Model()
    model.search([model.int_var(f"x{i}", values) for i, values in enumerate(domains)], order, choice)
    search = get_solver("bitset").prepare(model)
    assert list(search.solutions()) == list(plain_search(domains, order, choice))
    assert (search.statistics["hint_followed"], losses_in(search.statistics)) == (True, [])


def queens(order, choice):
    model = Model()
    rows = model.int_vars("row", 7, range(7))
    for slope in (-1, 0, 1):
        model.all_different([row + slope * column for column, row in enumerate(rows)])
    model.search(rows, order, choice)
    return model


@pytest.mark.parametrize("order", get_args(Order))
def test_no_choice_loses_or_repeats_a_solution(order):
    for choice in get_args(Values):
        search = get_solver("bitset:threads=1").prepare(queens(order, choice))
        solutions = list(search.solutions())
        assert len(solutions) == len(set(solutions)) == search.count() == 40
        assert search.statistics["hint_followed"]


@pytest.mark.parametrize("order", ["occurrence", "most-constrained", "dom-w-deg"])
def test_the_variable_in_most_constraints_comes_first(order):
    model = Model()
    x, y, z = model.int_vars("x", 3, range(100))
    model.add(x != z, y != z)
    model.search([x, y, z], order)
    assert next(get_solver("bitset").solutions(model)) == (1, 1, 0)


def test_the_schedules_of_restarts():
    def gaps(schedule):
        return list(islice(_gaps_of(Restart(schedule, 10, 1.5)), 7))

    assert gaps("constant") == [10] * 7
    assert gaps("linear") == [10, 20, 30, 40, 50, 60, 70]
    assert gaps("geometric") == [10, 15, 22, 33, 50, 75, 113]
    assert gaps("luby") == [10, 10, 20, 10, 10, 20, 40]


def test_it_restarts_when_asked():
    model = Model()
    pigeons = model.int_vars("pigeon", 6, range(5))
    model.add(AllDifferent(pigeons), propagation="value")
    model.search(pigeons, "dom-w-deg")
    model.restart("luby", 2)
    search = get_solver("bitset").prepare(model)
    assert list(search.solutions()) == []
    assert search.statistics["restarts"] > 0
    assert search.statistics["hint_followed"]


def test_what_a_wide_domain_rules_out_is_a_loss():
    model = Model()
    x, y, z = model.int_vars("x", 3, range(10**6))
    model.add(AllDifferent([x, y, z]), x + 2 * y == z, propagation="domain")
    model.search([x, y, z], values="median")
    search = get_solver("bitset").prepare(model)
    assert model.is_solution(next(search.solutions()))
    assert search.statistics["hint_followed"] is False
    assert losses_in(search.statistics) == [
        "domain propagation of all_different was dropped",
        "domain propagation of linear was dropped",
        "indomain_median was replaced by indomain_split on a wide domain",
    ]


def test_an_equation_by_domain_never_fails():
    model = Model()
    x, y, z = (model.int_var(name, [0, 1, 4, 6, 9, 14, 20]) for name in "xyz")
    model.add(3 * x + y == z, propagation="domain")
    model.search([z, y, x])
    search = get_solver("bitset").prepare(model)
    assert len(list(search.solutions())) == get_solver("backtracking").count(model)
    assert (search.statistics["failures"], search.statistics["hint_followed"]) == (0, True)


def test_a_huge_domain_is_not_refuted_value_by_value():
    model = Model()
    x = model.int_var("x", range(2**31))
    model.add((x == 2**30) | (x == 2**30 + 5))
    model.search([x], "smallest")
    search = get_solver("bitset").prepare(model)
    assert next(search.solutions()) == (2**30,)
    assert search.statistics["nodes"] < 2**22
    assert losses_in(search.statistics) == ["indomain_min was replaced by indomain_split on a wide domain"]


def crowded(strength):
    """Five of the variables have four values between them, which only a matching sees at once."""
    model = Model()
    few = model.int_vars("few", 5, [0, 2, 4, 6])
    model.add(AllDifferent([*few, model.int_var("many", range(9))]), propagation=strength)
    return model


def test_the_strengths_are_ignored_with_the_hint():
    def nodes(spec, strength):
        search = get_solver(spec).prepare(crowded(strength))
        assert list(search.solutions()) == []
        return search.statistics["nodes"]

    assert nodes("bitset", "domain") == 0
    assert nodes("bitset:hint=false", "domain") == nodes("bitset", None) > 0


def test_a_count_propagates_as_strongly_as_asked():
    model = Model()
    ring = [model.int_var(f"x{i}", [(i + step) % 13 for step in (0, 1, 3, 6)]) for i in range(12)]
    model.add(AllDifferent(ring), propagation="domain")
    model.search(ring)
    search = get_solver("bitset:threads=1").prepare(model)
    assert search.count() == get_solver("bitset:hint=false,cache=0").count(model)
    assert (search.statistics["failures"], search.statistics["hint_followed"]) == (0, True)


@pytest.mark.parametrize(
    ("values", "condition", "losses"),
    [
        ([0, 3, 5000], lambda x, y: x == y + 3, []),
        ([0, 3, 9000, 20000, 20003], lambda x, y: x == y + 3, ["domain propagation of linear was dropped"]),
        (range(100), lambda x, y: LexLess([x], [y], False), []),
    ],
)
def test_domain_propagation_is_a_loss_only_where_it_is_lost(values, condition, losses):
    model = Model()
    model.add(condition(*model.int_vars("x", 2, values)), propagation="domain")
    search = get_solver("bitset").prepare(model)
    assert model.is_solution(next(search.solutions()))
    assert losses_in(search.statistics) == losses


@pytest.mark.parametrize(("length", "losses"), [(4, []), (5, ["domain propagation of linear was dropped"])])
def test_only_so_many_equations_become_tables(length, losses, monkeypatch):
    monkeypatch.setattr("solvers.backends.bitset.building.expanding._MOST_LISTED_IN_ALL", 200)
    model = Model()
    x = model.int_vars("x", length, range(10))
    model.add((x[i] + 2 * x[i + 1] - x[i + 2] == 5 for i in range(length - 2)), propagation="domain")
    search = get_solver("bitset").prepare(model)
    assert search.count() == get_solver("backtracking").count(model)
    assert losses_in(search.statistics) == losses
