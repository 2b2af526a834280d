"""Several models of one problem: a broken model is named, and so is a broken backend, but never one for the other."""

import runpy

import pytest
from matplotlib.figure import Figure as Canvas

from experiments import compare
from experiments.analysis.changes import changes_between
from experiments.analysis.summary import rows_of
from experiments.isolation.pool import Pool
from experiments.planning.backends import named_backends
from experiments.planning.objects import groups_of
from experiments.planning.plan import Group, Plan, Settings
from experiments.report.contents import contents
from experiments.report.document import Figure, Table, unfolded
from experiments.running.runner import Runner
from experiments.storage.store import Store
from experiments.tasks import task_named
from solvers import InputError, Model, get_solver, loading

# Two different numbers below n, whose sum is to be least if `aim`.
PAIRS = """
from solvers import Model

def primal(n=3, aim=False, weight=1):
    m = Model()
    m.x, m.y = m.int_var("x", range(n)), m.int_var("y", range(n))
    m.add(m.x != m.y)
    if aim:
        m.minimize(m.x + weight * m.y)
    return m

def dual(n=3, aim=False):
    m = Model()
    gap = m.int_var("gap", range(1, n))
    x, y = m.int_var("x", range(n)), m.int_var("y", range(n))
    m.add(gap == abs(x - y))
    m.output(x, y)
    if aim:
        m.minimize(x + y)
    return m

def narrowed(rule, declared):
    def model(n=3, aim=False):
        m = primal(n, aim)
        (m.break_symmetry if declared else m.add)(rule(m.x, m.y))
        return m
    return model

def unruled(rule, declared):
    def model(n=3, aim=False):
        m = Model()
        x, y = m.int_var("x", range(n)), m.int_var("y", range(n))
        (m.break_symmetry if declared else m.add)(rule(x, y))
        if aim:
            m.minimize(x + y)
        return m
    return model

formulations = {
    "primal": primal,
    "dual": dual,
    "twin": lambda n=3, aim=False: primal(n, aim),
    "loses": narrowed(lambda x, y: x + y != 1, False),
    "invents": unruled(lambda x, y: (x != y) | (x == 0), False),
    "swaps": unruled(lambda x, y: ((x != y) | (x == 2)) & (x + 2 * y != 4), False),
    "weighs": lambda n=3, aim=False: primal(n, aim, weight=2),
    "half": narrowed(lambda x, y: x < y, True),
    "too-few": narrowed(lambda x, y: x + y > 1, True),
    "none": narrowed(lambda x, y: x < 0, True),
    "too-many": unruled(lambda x, y: x <= y, True),
}
"""
CARELESS = """
from solvers import Search, Solver, get_solver

class Careless(Solver):
    "Right, except on a model with the variable gap, where it keeps only some solutions."
    tasks = frozenset({tasks})

    def supports(self, problem):
        return True

    def prepare(self, problem):
        found = sorted(get_solver("backtracking").solutions(problem), key=sum, reverse=True)
        return Listed(found[:{keep}] if problem.variables[0].name == "gap" else found)

class Listed(Search):
    def __init__(self, found):
        self._found = found

    def solutions(self):
        yield from self._found
"""


@pytest.fixture
def pairs(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return runpy.run_path(write("pairs.py", PAIRS))["formulations"]


@pytest.fixture(scope="module")
def pool():
    with Pool(timeout=30) as pool:
        yield pool


def measured(pool, groups, backends=("backtracking",), store=None):
    """For real, in workers that the tests share."""
    store = store or Store()
    for group in groups:
        group.backends = named_backends(backends)
    list(Runner(Plan("", groups, Settings(repeats=1, timeout=30), ""), store, pool).run())
    return store


@pytest.fixture
def judged(pairs, pool):
    def judged(names, task="count", backends=("backtracking",)):
        models = {name: pairs[name](aim=task == "optimize") for name in names.split()}
        results = measured(pool, groups_of([models], task_named(task)), backends).results
        [row] = rows_of(results)
        row.results = results
        return row

    return judged


def findings(row):
    return "\n".join(finding.text for finding in row.verdict.findings)


@pytest.mark.parametrize(
    ("task", "names", "answer", "compared"),
    [
        ("count", "primal dual", "6", "solutions"),
        ("count", "half primal dual", "6", "solutions"),
        ("count", "half primal", "6", "existence"),
        ("count", "half too-few", "some", "existence"),
        ("solve", "primal dual half", "some", "existence"),
        ("optimize", "half primal dual", "optimum 1", "optima"),
    ],
)
def test_right_formulations_agree(judged, task, names, answer, compared):
    row = judged(names, task)
    assert (row.verdict.verdict, row.answer, row.verdict.compared) == ("agree", answer, compared)


@pytest.mark.parametrize(
    ("task", "broken", "evidence"),
    [
        ("count", "loses", "loses the solution [0, 1]"),
        ("count", "invents", "invents the solution [0, 0]"),
        ("count", "swaps", "invents the solution [2, 2]"),
        ("count", "too-many", "invents the solution [0, 0]"),
        ("count", "none", "gives no solution, and so loses the solution [0, 1]"),
        ("solve", "invents", "invents the solution [0, 0]"),
        ("solve", "none", "gives no solution"),
        ("optimize", "loses", "loses the solution [0, 1]"),
        ("optimize", "invents", "invents the solution [0, 0]"),
        ("optimize", "weighs", "gives the solution [0, 1] the objective 2, against 1"),
        ("optimize", "too-few", "gives the optimum 2, and so loses the solution [0, 1]"),
    ],
)
def test_a_broken_formulation_is_named_and_its_backend_is_not(judged, task, broken, evidence):
    row = judged(f"{broken} primal dual", task)
    verdict = row.verdict
    assert (verdict.verdict, verdict.wrong_formulations, verdict.disputed_formulations) == ("disagree", {broken}, set())
    assert not verdict.wrong | verdict.disputed
    assert evidence in findings(row)
    assert row.formulation == "primal"
    assert row.best == (1 if task == "optimize" else None)


@pytest.mark.parametrize(
    ("names", "wrong", "disputed"),
    [
        ("primal loses", "", "primal loses"),
        ("primal twin loses", "", "primal twin loses"),  # one model under two names is one vote
        ("primal loses invents", "", "primal loses invents"),
        ("primal dual loses invents", "loses invents", ""),
        ("primal half loses", "loses", ""),
    ],
)
def test_a_formulation_is_wrong_only_if_it_is_outvoted(judged, names, wrong, disputed):
    verdict = judged(names).verdict
    assert (verdict.wrong_formulations, verdict.disputed_formulations) == (set(wrong.split()), set(disputed.split()))


@pytest.mark.parametrize(
    ("task", "abilities", "keep", "evidence"),
    [
        ("count", ["count", "enumerate"], 5, "is missing the solution"),
        ("count", ["count"], 5, "answers 5, but cpsat, asked for a second opinion, answers 6"),
        ("solve", ["solve"], 0, "claims no solution, but the model allows"),
        ("optimize", ["optimize", "enumerate"], 1, "claims the optimum 3, but the model allows"),
    ],
)
def test_a_broken_backend_is_named_and_its_formulation_is_not(judged, write, task, abilities, keep, evidence):
    backend = str(write("careless.py", CARELESS.format(tasks=abilities, keep=keep)))
    row = judged("primal half dual" if task != "count" else "primal twin dual", task, [backend])
    assert (row.verdict.verdict, row.verdict.wrong) == ("disagree", {backend})
    assert not row.verdict.wrong_formulations | row.verdict.disputed_formulations | row.verdict.unexplained
    assert f"on the formulation dual, {backend} {evidence}" in findings(row)


def test_two_backends_uphold_the_answer_of_the_right_formulations(judged):
    row = judged("loses primal dual", backends=["backtracking", "cpsat"])
    assert (row.verdict.verdict, row.verdict.count, row.result) == ("disagree", None, "6")

    [contrast] = row.results.contrasts[row.case.key].values()
    contrast.message = "no answer within 10 s"
    assert "the check between formulations stopped after 2 solutions" in str(contents(row.results))


def test_a_backend_that_is_added_later_is_not_charged_with_an_earlier_fault(pairs, pool, write):
    careless = str(write("careless.py", CARELESS.format(tasks=["count", "enumerate"], keep=5)))
    dual = {"dual": pairs["dual"]()}
    store = measured(pool, groups_of([dual | {"primal": pairs["primal"]()}], None), [careless])
    [row] = rows_of(measured(pool, groups_of([dual], None), store=store).results)
    assert (list(row.parts["dual"].cells), row.verdict.wrong) == ([careless, "backtracking"], {careless})


def test_counts_alone_convict_a_formulation_after_a_second_opinion(judged, write):
    counter = str(write("counter.py", CARELESS.format(tasks=["count"], keep=None)))
    row = judged("primal dual loses", backends=[counter])
    assert (row.verdict.wrong_formulations, row.verdict.wrong) == ({"loses"}, set())
    assert "It gives 4, against 6 from primal" in findings(row)


def test_an_edited_formulation_is_not_mixed_in_but_diff_follows_it(pairs, pool):
    before = {"primal": pairs["primal"](), "dual": pairs["dual"]()}
    after = before | {"dual": pairs["loses"]()}
    old = measured(pool, groups_of([before], None))
    with pytest.raises(InputError, match="the instance model model has changed"):
        measured(pool, groups_of([after], None), store=old)
    changes = changes_between(old.results, measured(pool, groups_of([after], None)).results)
    assert [change[1:] for change in changes.answers] == [("backtracking [dual]", 6, 4)]
    assert [name for name, *_ in changes.environment] == ["the formulation dual, as on model model"]
    assert changes.times == {}


def test_groups_that_share_an_instance_are_held_to_each_other(pairs, pool):
    groups = [Group([read("pairs.py", formulation=[names])], []) for names in ("dual", "primal,loses")]
    [row] = rows_of(measured(pool, groups).results)
    assert (list(row.parts), row.verdict.wrong_formulations) == (["dual", "primal", "loses"], {"loses"})


def test_the_report_sets_formulation_against_backend(judged):
    row = judged("loses primal dual half")
    every = list(unfolded(contents(row.results)))
    blocks = {block.name: block for block in every if isinstance(block, Table)}
    [plot] = [block for block in every if isinstance(block, Figure) and block.name == "model-times"]
    overview = {line[0].text: (line[0].detail, line[1].order) for line in blocks["model-formulations"].rows}
    seconds = {name: part.cells["backtracking"].seconds for name, part in row.parts.items()}
    assert overview == {
        "loses": ("wrong", None),
        "primal": ("", seconds["primal"]),
        "dual": ("", seconds["dual"]),
        "half": ("breaks symmetry", seconds["half"]),
    }
    assert blocks["model-formulation-times"].rows[0][1].detail == "solutions: 4; wrong"
    assert "loses" not in str(blocks["best-pairs"].rows)
    canvas = Canvas()
    plot.draw(canvas.add_subplot())
    assert [axes.get_title() for axes in canvas.axes] == ["loses (wrong)", "primal", "dual", "half (breaks symmetry)"]


def test_the_other_commands_take_one_formulation(cpbench, write, pairs):
    count = ["count", "model", "pairs.py", "-b", "backtracking", "--json"]
    note, instance = loading.read("model", "pairs.py", {})
    assert (instance.formulation, instance.formulations) == ("primal", {})
    assert "this is the formulation primal" in note
    result = cpbench(*count, "--formulation", "half")
    assert (result.record["formulation"], result.record["count"]) == ("half", 3)
    assert "half breaks symmetry" in result.err
    assert cpbench(*count, "--formulation", "half,dual").is_refusal("one formulation", "compare")
    assert "gap" in cpbench("export", "model", "pairs.py", "--formulation", "dual", "--format", "python").out


def read(text, compares=True, **flags):
    [item] = [item for item in loading.read("model", text, flags, compares=compares) if not isinstance(item, str)]
    return item


@pytest.mark.parametrize(
    ("ending", "flags", "message"),
    [
        ("", {"formulation": ["duel"]}, "unknown formulation 'duel'; did you mean 'dual'?"),
        ("formulations = [primal]", {}, "must be a dict from names"),
        ("formulations = {}", {}, "must be a dict from names"),
        ("formulations = {1: primal}", {}, "name must be one line of text"),
        ("formulations = {'a': 3}", {}, "the formulation a must be a Model or a function, not int"),
        ("formulations = {'a': primal, 'b': lambda: 1 / 0}", {}, "division by zero (in the formulation b)"),
        (
            "formulations = {'a': primal, 'b': lambda: None}",
            {},
            "returned NoneType, not a Model (in the formulation b)",
        ),
        ("formulations = {'a': primal, 'b': Model()}", {}, "a has 2 and b has 0: name the same values"),
        ("formulations = {'a': primal, 'b': primal(aim=True)}", {}, "a has no objective, but b minimizes"),
        ("model = primal; del formulations", {"formulation": ["a"]}, "defines no `formulations`"),
    ],
)
def test_bad_formulations_are_refused(write, ending, flags, message):
    error = read(str(write("bad.py", PAIRS + ending)), **flags)
    assert isinstance(error, InputError)
    assert message in str(error)


def test_model_stays_the_default_where_a_file_has_both(write):
    both = str(write("both.py", PAIRS + "model = dual"))
    assert read(both, compares=False).formulation == "dual"
    unrelated = str(write("old.py", PAIRS + "model = dual; formulations = 'a word of its own'"))
    assert read(unrelated).formulations == {}


@pytest.mark.parametrize(("name", "sizes"), [("langford", [1, 2, 3, 4]), ("golomb", [1, 2, 3])])
def test_shipped_formulations_have_the_same_solutions(name, sizes):
    for n in sizes:
        first, second = read(name, size=str(n)).formulations.values()
        assert set(get_solver("sat").solutions(first)) == set(get_solver("sat").solutions(second))
        assert read(name, compares=False, size=str(n)).problem.identity() == first.identity()


def test_from_python_a_dict_is_one_problem(pairs):
    models = {"primal": pairs["primal"]().named("pairs", n=3), "half": pairs["half"]()}
    frame = compare(models, "backtracking", repeats=1)
    assert frame[["instance", "formulation", "count", "verdict", "parameter_n"]].values.tolist() == [
        ["pairs:n=3", "primal", 6, "agree", 3],
        ["pairs:n=3", "half", 3, "agree", 3],
    ]
    with pytest.raises(InputError, match="compared on their outputs"):
        compare([models | {"empty": Model()}])
