"""Sweeps: which parameter is the axis, what a point comes to, and how it is drawn."""

import math

import numpy as np
import pytest
from matplotlib.figure import Figure as Canvas

from experiments import compare
from experiments.analysis.regrouping import sweeps_of
from experiments.analysis.summary import rows_of, summarise
from experiments.planning.objects import groups_of
from experiments.records import Case, Results, Run
from experiments.report.contents import contents
from experiments.report.document import Figure, Table, unfolded
from experiments.table import data_frame
from solvers import InputError, Model, loading
from solvers.library import random_binary


def read(**flags):
    return list(loading.read("model", "random-binary", flags))


@pytest.mark.parametrize(
    ("flags", "axis", "families"),
    [
        ({"param": ["n=2..3"]}, "n", ["random-binary"]),
        ({"size": "2..3"}, "n", ["random-binary"]),
        ({"size": "2..3", "param": ["seed=0,1"]}, "n", ["random-binary"]),
        ({"param": ["n=2", "seed=0,1"]}, "seed", ["random-binary:n=2"]),
        ({"param": ["n=2", "density=0.1,0.2", "seed=0,1"]}, "density", ["random-binary:n=2"]),
        ({"param": ["n=2,3", "density=0.1,0.2"]}, None, ["random-binary"]),
        ({"param": ["n=2,3", "density=0,1"], "axis": "density"}, "density", ["random-binary:n=2", "random-binary:n=3"]),
        (
            {"size": "2..3", "param": ["density=0,1"], "axis": "density"},
            "density",
            ["random-binary:2", "random-binary:3"],
        ),
    ],
)
def test_the_axis_and_the_series(flags, axis, families):
    instances = read(**flags)
    assert {instance.axis for instance in instances} == {axis}
    assert sorted({instance.family for instance in instances}) == families


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"param": ["n=2", "density=0.1"], "axis": "densty"}, "did you mean 'density'"),
        ({"param": ["n=2,many"], "axis": "n"}, "must have numbers"),
        ({"size": "2", "axis": "density"}, "--param density="),
    ],
)
def test_a_bad_axis_is_refused(flags, message):
    with pytest.raises(InputError, match=message):
        read(**flags)


def test_named_models_are_placed_as_those_of_a_file_are():
    points = [{"n": 2, "density": density, "seed": seed} for density in (0.1, 0.2) for seed in np.arange(2)]
    [group] = groups_of([Model().named("random-binary", **point) for point in points], None)
    expected = read(param=["n=2", "density=0.1,0.2", "seed=0,1"])
    assert [(i.label, i.family, i.axis, i.size) for i in group.instances] == [
        (i.label, i.family, i.axis, i.size) for i in expected
    ]
    with pytest.raises(InputError, match="parameter n must be a finite number"):
        Model().named("mine", n=[1])
    with pytest.raises(InputError, match="unknown axis 'm'"):
        compare([Model().named("mine", n=1)], axis="m")


def test_parameters_and_counters_are_columns():
    models = [random_binary.model(3, seed=seed).named("mine", seed=seed, kind="a") for seed in (5, 6)]
    frame = compare([*models, random_binary.model(3)], "backtracking", task="solve", repeats=1)
    assert frame.instance.tolist() == ["mine:kind=a,seed=5", "mine:kind=a,seed=6", "model"]
    assert frame.parameter_seed.dtype == frame.statistic_nodes.dtype == "Int64"
    assert frame.parameter_seed.fillna(-1).tolist() == [5, 6, -1]
    assert frame.seed.isna().all()  # the run's seed, which backtracking is not given
    assert frame.statistic_nodes.tolist() == [counters["nodes"] for counters in frame.statistics]


# For each value of p and each seed: whether it has a solution, and the seconds of two backends, or None past the limit.
MEASURED = {
    0.3: [(False, 0.3, 0.1), (False, 0.1, 0.2), (False, 0.2, 0.3)],
    0.1: [(True, 0.01, 0.02), (True, 0.03, 0.04), (True, 0.02, None)],
    0.2: [(True, 1.0, None), (False, 2.0, 4.0), (None, None, None)],
}


@pytest.fixture
def results():
    results = Results()
    for p, instances in MEASURED.items():
        for seed, (solvable, *times) in enumerate(instances):
            key = {"problem": "model", "instance": f"m:p={p},seed={seed}", "task": "solve"}
            results.add(Case(**key, series="m", family="m", axis="p", parameters={"p": p, "seed": seed}))
            for backend, seconds in zip(("cpsat", "sat"), times, strict=True):
                ending = {"status": "limit", "found": 1} if solvable else {"status": "complete", "count": 0}
                if seconds is None:
                    ending = {"status": "timeout"}
                results.add(Run(**key, **ending, backend=backend, solve_seconds=seconds, timeout=5))
    return results


def test_a_time_out_is_slow_and_never_a_time_or_an_answer(results):
    [sweep] = sweeps_of(summarise(results)[0])
    assert [point.value for point in sweep.points] == [0.1, 0.2, 0.3]
    assert [point.spread("cpsat").median for point in sweep.points] == [0.02, 2.0, 0.2]
    assert [point.spread("sat").median for point in sweep.points] == [0.04, math.inf, 0.2]
    assert [point.shares for point in sweep.points] == [(1, 1), (1 / 3, 2 / 3), (0, 0)]
    assert data_frame(rows_of(results)).seconds.isna().sum() == 4


def block(results, kind, name):
    return next(one for one in unfolded(contents(results)) if isinstance(one, kind) and one.name == name)


def drawn(results, name):
    canvas = Canvas()
    block(results, Figure, name).draw(canvas.add_subplot())
    return canvas.axes


def test_the_sweep_is_drawn_and_tabulated(results):
    times, shares = drawn(results, "m-sweep")
    assert shares.get_xlabel() == "p"
    np.testing.assert_equal(times.lines[1].get_ydata(), [0.04, math.nan, 0.2])
    np.testing.assert_equal(shares.lines[0].get_ydata(), [1, math.nan, 0])
    row = block(results, Table, "m-sweep").rows[1]
    assert [entry.text for entry in row] == ["0.2", "33% to 67%", "2.00 s", "unsolved"]


def test_the_scatter_has_each_instance_with_time_outs_hollow_at_the_limit(results):
    [axes] = drawn(results, "scatter-1")
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("cpsat", "sat")
    assert axes.get_xlim() == axes.get_ylim()
    marks = [line for line in axes.lines if line.get_linestyle() == "None"]
    points = {(x, y): line.get_markerfacecolor() == "none" for line in marks for x, y in line.get_xydata()}
    expected = [times for instances in MEASURED.values() for _, *times in instances]
    assert points == {(x or 5, y or 5): None in (x, y) for x, y in expected}


def test_sizes_go_by_the_name_of_their_parameter():
    results = Results()
    for k in (1, 2):
        key = {"problem": "model", "instance": f"m:k={k}"}
        results.add(Case(**key, series="m", size=k, axis="k", parameters={"k": k}))
        results.add(Run(**key, backend="sat", status="complete", count=1, solve_seconds=k))
    assert drawn(results, "m-times")[0].get_xlabel() == "k"
