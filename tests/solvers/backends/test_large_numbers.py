"""Sums past 32 bits, counts too long to print, and libraries that need more than they may have."""

import sys
from itertools import compress, product

import pytest

from solvers import Model, Unsupported, get_solver, implies

GENERAL = ["backtracking", "python-constraint", "sat", "bitset", "ortools-cp"]
CP_SAT = ["cpsat", "cpsat:threads=2", "cpsat:split=1", "cpsat:tuned=false"]


def budget(prices, most, binds_when, values=(0, 1)):
    model = Model()
    buy = model.int_vars("buy", len(prices), list(values))
    plan = model.int_vars("plan", 3, range(2))
    model.add(sum(plan) == 1)
    spent = sum(price * bought for price, bought in zip(prices, buy, strict=True))
    model.add(implies(plan[0] == binds_when, spent <= most))
    return model, buy, plan


@pytest.mark.parametrize("spec", ["auto", *CP_SAT, *GENERAL])
def test_the_best_budget_past_32_bits(solver_for, spec):
    model, buy, plan = budget([1_400_000_003, 1_000_000_002, 700_000_003, 2_000_000_001], 3_000_000_000, 0)
    model.add(buy[0] + buy[3] + plan[2] <= 2)
    model.maximize(sum(gain * chosen for gain, chosen in zip([5, 8, 8, 4, 9, 7, 10], buy + plan, strict=True)))
    assert solver_for(spec).optimize(model).objective == 34


@pytest.mark.parametrize("spec", [*CP_SAT, *GENERAL])
def test_the_count_of_budgets_past_32_bits(solver_for, spec):
    model, _, _ = budget([900_000_007, 1_700_000_001, 800_000_009, 800_000_006], 1_949_103_478, 1)
    assert solver_for(spec).count(model) == len(set(solver_for(spec).solutions(model))) == 40


def test_cpsat_on_a_sum_that_passes_32_bits_only_once_it_is_on_booleans():
    """Under plan 0, at most two of the four are 1, which is 11 ways; under each other plan there are 16."""
    model, _, _ = budget([400_000_007, 400_000_001, 400_000_009, 400_000_006], 1000, 1, values=(-1, 1))
    assert get_solver("cpsat").count(model) == 11 + 2 * 16


def test_choco_refuses_a_budget_past_its_integers(solver_for):
    model, _, _ = budget([900_000_007, 1_700_000_001], 1_949_103_478, 1)
    with pytest.raises(Unsupported, match="up to ±1,073,741,823"):
        solver_for("choco").count(model)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cause"),
    [("backtracking", "4,000,000 values"), ("python-constraint", "4,000,000 values"), ("sat", "limit is 2,000,000")],
)
def test_a_count_too_long_to_print_is_refused(cpbench, write, name, cause):
    path = write("long.py", "from solvers import Model\nmodel = Model()\nmodel.int_vars('x', 230_000, range(10**9))\n")
    assert cpbench("count", "model", path, "-b", name).is_refusal(cause)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_choco_is_refused_where_it_could_not_reserve_its_heap(solver_for, processes):
    import resource

    solver_for("choco")

    def limit_address_space():
        resource.setrlimit(resource.RLIMIT_AS, (8 * 2**30, 8 * 2**30))

    result = processes.run("count", "queens", "6", "-b", "choco", preexec_fn=limit_address_space)
    assert result.is_refusal("choco", "ulimit -v allows 8.0 GiB")


@pytest.mark.parametrize("spec", ["cpsat", *GENERAL])
def test_coefficients_of_both_signs_past_32_bits(solver_for, spec):
    weights = [8_350_923_663, -5_688_395_665, 4_725_864_868, -6_954_306_739, 2_371_775_351]
    model = Model()
    chosen = model.int_vars("chosen", len(weights), range(2))
    total = sum(weight * variable for weight, variable in zip(weights, chosen, strict=True))
    model.add(total <= 10**9)
    model.maximize(total)
    totals = [sum(compress(weights, bits)) for bits in product((0, 1), repeat=len(weights))]
    allowed = [amount for amount in totals if amount <= 10**9]
    assert solver_for(spec).count(model) == len(allowed)
    assert solver_for(spec).optimize(model).objective == max(allowed)


@pytest.mark.parametrize("spec", CP_SAT)
@pytest.mark.parametrize("price", [3_100_000_000, 7_430_525_954])
def test_cpsat_on_a_large_product_in_a_condition(spec, price):
    """The fee is never 0, so it is paid in full exactly when `paid` is 1. That leaves `bought` free."""
    model = Model()
    bought, paid, waived = model.int_vars("x", 3, range(2))
    fee = -price * bought - 12
    model.add((fee == fee * paid) | (waived == 1))
    assert get_solver(spec).count(model) == 6


@pytest.mark.parametrize("command", ["count", "compare"])
@pytest.mark.parametrize(
    ("most_digits", "cause"), [(2_000_000, "this model has 6,000,000"), (10, "count could have over 10 digits")]
)
def test_a_model_that_is_too_wide_is_refused_by_its_name(cpbench, write, monkeypatch, command, most_digits, cause):
    monkeypatch.setattr("solvers.search.general.MOST_DIGITS", most_digits)
    text = "from solvers import Model\nmodel = Model()\nx, y = model.int_vars('x', 2, range(3_000_000))\n"
    path = write("wide.py", text + "model.add(x != y)")
    assert cpbench(command, "model", path, "-b", "backtracking").is_refusal("wide.py", cause)
