"""An experiment takes at most 200,000 instances from one input."""

from pathlib import Path

import pytest

from experiments.planning.plan import Group
from experiments.planning.reading import instances_in
from solvers import InputError, Queens
from solvers.formats.instance import Instance, Note


@pytest.mark.slow
def test_exactly_200_000_instances_pass_however_many_notes_there_are():
    instance = Instance("4", Queens(4))
    most = [Note("first"), Note("second"), *[instance] * 200_000, Note("last")]
    assert len(list(instances_in(iter(most), print))) == 200_000
    with pytest.raises(InputError, match="at most 200,000"):
        list(instances_in(iter([instance] * 200_001), print))
    group = Group([], [])
    group.add_input("queens", "1..200000", {}, Path(), print)
    assert len(group.instances) == 200_000


@pytest.mark.slow
def test_a_range_past_the_limit_is_refused_before_anything_is_built(cpbench, write):
    write("family.py", "raise SystemExit('it was built')")
    write("suite.toml", '[[instances]]\nproblem = "model"\ninput = "family.py"\nsize = "0..200000"')
    assert cpbench("compare", "model", "family.py", "--size", "1..200001").is_refusal("at most 200,000")
    assert cpbench("compare", "model", "family.py", "--size", "1..200000").is_refusal("it was built")
    assert cpbench("run", "suite.toml", "--out", "out").is_refusal("at most 200,000")
    assert cpbench("compare", "queens", "0..200000").is_refusal("at most 200,000")
