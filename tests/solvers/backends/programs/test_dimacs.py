"""Running SAT solvers and model counters: real ones, and scripts that misbehave."""

import shlex
import sys

import pytest

from experiments.fuzzing.random_models import random_mirror, stated
from solvers import GaveUp, Queens, Unsupported, get_solver
from solvers.errors import BadAnswer
from solvers.formats.dimacs.reader import read_model
from tests.solvers.formats.test_dimacs import COUNTS

COUNTER = """
    import sys, pyganak
    counter, clauses, shown = pyganak.Counter(), [], None
    for words in map(str.split, open(sys.argv[1])):
        if words[:2] == ["p", "cnf"]:
            counter.new_vars(int(words[2]))
        elif words[:3] == ["c", "p", "show"]:
            shown = (shown or []) + list(map(int, words[3:-1]))
        elif words[0] != "c":
            counter.add_clause(list(map(int, words[:-1])))
    if shown is not None:
        counter.set_sampling_set(shown)
    count = counter.count()
    print("s SATISFIABLE" if count else "s UNSATISFIABLE")
    print("c s exact arb int", count)
    """


@pytest.fixture
def cnf(write):
    return lambda text: read_model(write("a.cnf", text.encode()))


@pytest.fixture
def cadical(program):
    return get_solver(f"dimacs:{program('cadical')} {{file}}")


@pytest.mark.parametrize(("text", "count"), [(text, count) for text, count in COUNTS.items() if "within" not in text])
def test_cadical_on_files(cnf, cadical, text, count):
    model = cnf(text)
    assert cadical.count(model) == len(set(cadical.solutions(model))) == count


def test_cadical_on_models(cadical):
    search = cadical.prepare(Queens(6))
    assert (search.count(), search.statistics["runs"]) == (4, 5)
    assert "own_seconds" in search.statistics
    assert cadical.count(Queens(5, distinct=True)) == 2
    small = [mirror for mirror in map(random_mirror, range(25)) if len(mirror.solutions) < 12 and not mirror.is_wide]
    assert any(mirror.objective for mirror in small)
    for mirror in small:
        assert sorted(map(tuple, cadical.solutions(stated(mirror)))) == sorted(mirror.solutions)
        if mirror.objective:
            best = cadical.optimize(stated(mirror))
            assert (best and best.objective) == mirror.optimum


def test_a_real_counter(solver_for, write, cnf, cpbench):
    solver_for("ganak")
    spec = f"dimacs:{shlex.join([sys.executable, str(write('counter.py', COUNTER))])} {{file}}"
    counter = get_solver(spec)
    assert counter.count(cnf("p cnf 100 1\n1 2 0\n")) == 3 * 2**98
    assert counter.count(cnf("c ind 1 2 0\np cnf 3 2\n1 3 0\n2 -3 0\n")) == 3
    with pytest.raises(Unsupported, match="cannot show"):
        next(counter.solutions(Queens(5)))
    result = cpbench("compare", "queens", 5, "-b", spec, "-b", "sets", "--repeats", 1, "--json")
    assert (result.code, result.record["verdict"], result.record["count"]) == (0, "agree", 10)


@pytest.mark.parametrize(
    ("printed", "code", "outcome"),
    [
        ("s mc 2", 0, 2),
        ("s mc 7", 0, BadAnswer),  # the one variable that is shown has two values
        ("", 20, 0),
        ("s SATISFIABLE\nc s approx arb int 2", 0, Unsupported),
        ("c [appmc] Number of solutions is: 2*2**0\ns mc 2", 0, Unsupported),
        ("s SATISFIABLE\nc s exact double prec-sci 2.0e+0", 0, Unsupported),
        ("c s type mc\nc s exact arb int 3", 0, Unsupported),
        ("s UNKNOWN", 0, GaveUp),
        ("", 0, BadAnswer),
        ("s mc 2", 1, BadAnswer),
        ("s UNSATISFIABLE", 10, BadAnswer),
        ("s SATISFIABLE\nv 1 2", 10, BadAnswer),
        ("s SATISFIABLE\nv -1 -2 0", 10, BadAnswer),
        ("s SATISFIABLE\nv 1 2 0", 10, BadAnswer),  # the same model, after it has been ruled out
    ],
)
def test_only_a_complete_answer_is_a_count(cnf, write, printed, code, outcome):
    script = write("answer.sh", f"echo '{printed}'\nexit {code}\n")
    solver = get_solver(f"dimacs:sh {shlex.quote(str(script))} {{file}}")
    model = cnf("p cnf 2 1\nc p show 1 0\n1 2 0\n")
    if isinstance(outcome, int):
        assert solver.count(model) == outcome
    else:
        with pytest.raises(outcome):
            solver.count(model)
