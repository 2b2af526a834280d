"""The protocol minizinc:, on Gecode and on small solvers of our own."""

import json
import re
import subprocess

import pytest

from solvers import GaveUp, InputError, Model, Queens, Unsupported, get_solver
from solvers.formats.minizinc.editing import without_objective
from solvers.formats.minizinc.reader import read_model
from solvers.losses import losses_in

PAIRS = """
    % To minimize is not the aim.
    var 1..3: x; var 0..2: y; var int: hidden = x + y;
    constraint x != y;
    solve :: int_search([x, y], input_order, indomain_min) maximize 6 div y + x;
    output ["only \\(x)"];
    """
QUEENS = """
    include "all_different.mzn";
    int: n; array[1..n] of var 1..n: q;
    constraint all_different(q) /\\ all_different([q[i] + i | i in 1..n]) /\\ all_different([q[i] - i | i in 1..n]);
    solve :: int_search(q, first_fail, indomain_median) satisfy;
    """
LEAST = "var 1..9: x; solve minimize x;"


@pytest.fixture(autouse=True)
def needs_minizinc(program):
    program("minizinc")


@pytest.fixture
def configured(write, script, tmp_path):
    """The spec of a solver that declares these flags, prints `text`, and keeps each command line in `calls`."""

    def configured(flags, text, name="mine"):
        executable = script(text, f'echo "$@" >> {tmp_path}/calls', name=f"{name}.sh")
        described = {"id": f"org.example.{name}", "name": name, "version": "1.2", "executable": str(executable)}
        return f"minizinc:{write(f'{name}.msc', json.dumps(described | {'stdFlags': flags}))}"

    return configured


def test_a_model_is_searched_as_it_is_by_hand(cpbench, write):
    model, data = write("queens.mzn", QUEENS), write("n.dzn", "n = 14;")
    by_hand = subprocess.run(["minizinc", "--solver", "gecode", "-s", model, data], capture_output=True, text=True)
    record = cpbench("solve", "model", model, "--data", data, "-b", "minizinc:gecode", "--json").record
    assert record["statistics"]["nodes"] == int(re.search(r"nodes=(\d+)", by_hand.stdout)[1]) > 0
    assert record["statistics"]["hint_followed"]
    assert record["options"]["threads"] == 1
    assert record["build_seconds"] == pytest.approx(record["statistics"]["flat_time"])


def test_counting_ignores_the_objective_and_the_output_item(minizinc, write):
    model, gecode = read_model(write("pairs.mzn", PAIRS)), get_solver("minizinc:gecode")
    assert gecode.count(model) == 4  # the objective is undefined where y is 0
    assert gecode.optimize(model) == (9, (3, 1))


def test_only_the_goal_is_edited():
    model = b"/* minimize */ int: 'maximize' = 1; string: s = \"minimize\"; solve minimize x % maximize"
    assert without_objective(model) == model.replace(b"solve minimize", b"solve satisfy; any: _objective =")
    with pytest.raises(Unsupported, match="included file"):
        without_objective(b'include "goal.mzn"; % minimize')


def test_a_listing_has_no_restarts_and_finds_what_the_model_includes(write):
    write("rule.mzn", "constraint sum(x) = 4;")
    text = 'include "rule.mzn"; array[1..4] of var 0..2: x; solve :: restart_constant(1) minimize x[1]'
    assert get_solver("minizinc:gecode").count(read_model(write("restarts.mzn", text))) == 19


def test_names_that_look_like_comments_or_statuses(write):
    model = read_model(write("names.mzn", "enum E = {'a b', '5%', '----------'}; var E: e; solve satisfy;"))
    assert sorted(get_solver("minizinc:gecode").solutions(model)) == [(1,), (2,), (3,)]


def test_a_flatzinc_file_counts_its_distinct_outputs(cpbench, write):
    text = (
        "var 1..2: x :: output_var; var 1..3: y;\nsolve :: int_search([y,x],input_order,indomain_min,complete) satisfy;"
    )
    assert cpbench("count", "model", write("a.fzn", text), "-b", "minizinc:gecode", "--json").record["count"] == 2


@pytest.mark.parametrize(
    ("declared", "typed", "passed", "given"),
    [
        (["-r", "-p", "-t"], "", r"-r 7 -p 2 -t \d+", {"seed", "threads", "timeout"}),
        ([], "", "", set()),
        (["-r", "-p"], " --random-seed 3", "-r 3 -p 2", {"threads"}),
    ],
)
def test_it_gets_only_the_flags_that_it_declares(configured, write, tmp_path, declared, typed, passed, given):
    solver = get_solver(configured(declared, "x = 1;\n----------\n==========") + typed)
    solver.seed, solver.threads, solver.timeout = 7, 2, 100
    assert solver.optimize(read_model(write("least.mzn", LEAST))).objective == 1
    assert re.fullmatch(rf"{passed} ?\S+\.fzn\n", (tmp_path / "calls").read_text())
    assert solver.given() == given


def test_a_listing_is_one_run(cpbench, configured, write, tmp_path):
    spec = configured(["-a"], "x = 1;\n----------\nx = 2;\n----------\nx = 1;\n----------\n==========")
    record = cpbench("solve", "model", write("two.mzn", "var 1..2: x;"), "--all", "-b", spec, "--json").record
    assert record["solutions"] == [[1], [2]]
    assert len((tmp_path / "calls").read_text().splitlines()) == 1


def test_an_unfinished_search_gives_its_bound_but_no_optimum_or_count(configured, write):
    solver = get_solver(configured(["-a", "-s"], "x = 5;\n----------\n%%%mzn-stat: objectiveBound=2.0"))
    model = read_model(write("least.mzn", LEAST))
    search = solver.prepare_to_optimize(model)
    solutions = search.solutions()
    assert next(solutions) == (5,)
    with pytest.raises(GaveUp):
        next(solutions)
    assert search.bound() == 2
    with pytest.raises(GaveUp):
        solver.count(model)


def test_a_solver_without_the_flag_for_all_solutions_cannot_count(configured):
    with pytest.raises(Unsupported, match="cannot count"):
        get_solver(configured([], "")).count(Queens(4))


def test_a_library_that_fails_is_not_the_solvers_fault(cpbench, write):
    write(
        "library/fzn_all_different_int.mzn", "predicate fzn_all_different_int(array[int] of var int: x) = no_such(x);"
    )
    described = {"id": "org.example.old", "name": "Old", "version": "1", "executable": "true", "mznlib": "library"}
    spec = f"minizinc:{write('old.msc', json.dumps(described))}"
    result = cpbench("solve", "queens", 4, "-b", spec)
    assert result.is_refusal("that solver's library", "no_such"), result


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("minizinc:", "name a solver"),
        ("minizinc:nothing", "no solver 'nothing'.*org.gecode.gecode"),
        ("minizinc:absent.msc", "no such file"),
        ("minizinc:gecode {file}", "needs no {file}"),
    ],
)
def test_a_bad_spec_is_refused_at_once(spec, cause):
    with pytest.raises(InputError, match=cause):
        get_solver(spec)


def test_a_missing_minizinc_is_refused_at_once(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="minizinc is not on the PATH"):
        get_solver("minizinc:gecode")


def test_its_solvers_are_listed(cpbench, configured, monkeypatch, tmp_path):
    configured(["-a"], "")
    monkeypatch.setenv("MZN_SOLVER_PATH", str(tmp_path))
    entries = {entry["name"]: entry for entry in cpbench("backends", "--json").records}
    mine = entries["minizinc:org.example.mine"]
    assert mine["available"]
    assert mine["versions"]["mine"] == "1.2"
    assert mine.keys() == entries["sets"].keys()


@pytest.mark.slow
def test_a_folder_records_the_solver_and_its_vote(cpbench, configured, write, tmp_path):
    mine = configured(["-a"], "x = 1;\n----------\n==========")
    specs = ["minizinc:gecode", "gecode", "fzn:fzn-gecode", mine]
    flags = [word for spec in specs for word in ("-b", spec)]
    assert cpbench("compare", "model", write("least.mzn", LEAST), *flags, "--repeats", 1, "--out", "out").code == 0
    backends = json.loads((tmp_path / "out/experiment.json").read_text())["backends"]
    voters = [backends[spec]["voter"] for spec in specs]
    assert voters[0] == voters[1] == voters[2] != voters[3]
    solver, driver = backends[mine]["programs"]
    assert (solver["name"], solver["version"], driver["name"]) == ("org.example.mine", "1.2", "minizinc")
    report = (tmp_path / "out/report.md").read_text()
    assert f"all share the compiler MiniZinc {driver['version']}. " in report


def test_chuffed_is_never_left_to_pick_its_own_seed(configured, write, tmp_path):
    solver = get_solver(configured(["-r"], "x = 1;\n----------\n==========", name="chuffed"))
    model = read_model(write("least.mzn", LEAST))
    for seed in (0, 1):
        solver.seed = seed
        solver.optimize(model)
    assert re.findall(r"-r (\d+)", (tmp_path / "calls").read_text()) == ["2147483646", "1"]


@pytest.mark.parametrize(
    ("name", "losses"),
    [
        ("mine", ["dom_w_deg was replaced by first_fail", "indomain_middle was replaced by indomain_min"]),
        ("gecode", ["indomain_middle was replaced by indomain_median"]),
    ],
)
def test_a_written_model_has_only_the_choices_that_its_solver_takes(configured, name, losses):
    model = Model()
    x, y = model.int_vars("x", 2, range(5))
    model.add(x != y)
    model.search([x, y], "dom-w-deg", "middle")
    search = get_solver(configured([], "", name=name)).prepare(model)
    assert losses_in(search.statistics) == losses
    assert not any("indomain_middle" in line for line in search.inner.file_to_solve())


def test_a_hint_that_the_solver_says_it_ignored_was_not_followed(cpbench, write):
    model = write("queens.mzn", QUEENS.replace("first_fail", "impact") + "n = 6;")
    record = cpbench("solve", "model", model, "-b", "minizinc:gecode", "--json").record
    assert record["statistics"]["hint_followed"] is False
    assert "impact" in record["losses"][0]


@pytest.mark.parametrize(("name", "spec"), [("floats.mzn", "minizinc:gecode"), ("floats.fzn", "gecode")])
def test_a_file_that_we_cannot_read_is_counted_without_its_restarts(cpbench, write, name, spec):
    text = """var 1..3: x :: output_var; var 0.0..9.0: f; constraint int2float(x, f);
        solve :: int_search([x], input_order, indomain_min, complete) :: restart_constant(1) satisfy;"""
    if name.endswith(".mzn"):
        text = text.replace(":: output_var", "").replace("; constraint int2float(x, f)", " = int2float(x)")
    record = cpbench("count", "model", write(name, text), "-b", spec, "--timeout", 20, "--json").record
    assert record["count"] == 3
    assert [loss.split()[0] for loss in record["losses"]] == ["restart_constant"]


def test_gecode_refuses_options_that_it_cannot_apply(cpbench, write):
    path = write("floats.fzn", "var 0.0..9.0: f :: output_var; solve satisfy;")
    assert cpbench("solve", "model", path, "-b", "gecode:hint=false").is_refusal("no option but seed")


@pytest.mark.parametrize("name", ["restarts.mzn", "restarts.fzn"])
def test_a_count_keeps_the_search_and_nothing_of_the_restarts(cpbench, configured, write, tmp_path, name):
    spec = configured(["-a"], "==========")
    with (tmp_path / "mine.sh").open("a") as script:
        script.write(f'\nfor last; do :; done; cp "$last" {tmp_path}/given.fzn\n')
    mark = ":: output_var" if name.endswith(".fzn") else ""
    search = "int_search([x], input_order, indomain_max, complete)"
    path = write(name, f"var 1..3: x {mark};\nsolve :: {search} :: restart_luby(1) satisfy;\n")
    cpbench("count", "model", path, "-b", spec)
    given = (tmp_path / "given.fzn").read_text()
    assert "indomain_max" in given
    assert "restart" not in given
