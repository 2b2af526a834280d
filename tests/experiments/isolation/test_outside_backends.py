import sys
from statistics import median

import pytest

from solvers import Queens, get_solver


def test_a_function_with_options_that_prints(cpbench, write):
    write(
        "mine.py",
        "import os\ndef solve(n, extra=0):\n    print('a'); os.system('echo b')\n    return 2 + extra",
    )
    result = cpbench("count", "queens", 4, "-b", "mine.py:solve:extra=3", "--json")
    assert (result.record["count"], result.record["options"]) == (5, {"extra": 3})
    assert sorted(result.err.split()) == ["a", "b"]
    assert cpbench("solve", "queens", 4, "-b", "mine.py").code == 2
    assert cpbench("count", "queens", 4, "--distinct", "-b", "mine.py").is_refusal("plain board")
    assert cpbench("count", "queens", 4, "-b", "mine.py:solve:extar=3").is_refusal("did you mean 'extra'")


def test_a_method_of_a_class_named_solution(write):
    path = write(
        "mine.py", "class Solution:\n    def solveNQueens(self, n):\n        return [['.Q..', '...Q', 'Q...', '..Q.']]"
    )
    assert list(get_solver(str(path)).solutions(Queens(4))) == [(1, 3, 0, 2)]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def a(n): pass\ndef b(n): pass", "several candidates (a, b)"),
        ("class Board: pass", "To use the class Board"),
        ("x = 1", "no function of n"),
        ("def a(n:", "mine.py:1: SyntaxError"),
        ("from solvers import Solver\nclass A(Solver): pass", "must define prepare and supports"),
    ],
)
def test_a_file_that_is_no_backend(cpbench, write, source, cause):
    write("mine.py", source)
    assert cpbench("compare", "queens", 4, "-b", "sets", "-b", "mine.py").is_refusal(cause)


def test_a_remembered_answer_is_not_timed(cpbench, write):
    write(
        "mine.py",
        "import time\nseen = set()\ndef solve(n):\n    if n not in seen: time.sleep(0.004); seen.add(n)\n    return 2",
    )
    runs = cpbench("compare", "queens", 4, "-b", "mine.py", "--json").record["runs"]
    assert median(run["solve_seconds"] for run in runs) >= 0.004
    # A busy machine can slow one run's warm passes until they are not 20 times as fast.
    assert all(run["build_seconds"] + run["solve_seconds"] >= 0.004 / 20 for run in runs)


def test_a_backend_with_threads_of_its_own_is_not_forked(cpbench, write):
    source = """
        from concurrent.futures import ThreadPoolExecutor
        pool = ThreadPoolExecutor(1)
        pool.submit(int).result()

        def solve(n):
            return pool.submit(int, 2).result()
        """
    write("mine.py", source)
    runs = cpbench("compare", "queens", 4, "-b", "mine.py", "--repeats", 2, "--json").record["runs"]
    assert [run["count"] for run in runs] == [2, 2]


def test_a_program_is_run_with_no_shell_and_the_report_says_how_it_is_timed(cpbench, write, tmp_path):
    write("q.py", "import sys\nassert sys.argv[1:] == ['n=4', '$HOME;a|b,c=d']\nprint(2)")
    spec = f"cmd:{sys.executable} q.py n={{n}} $HOME;a|b,c=d"
    result = cpbench("compare", "queens", 4, "-b", spec, "-b", "sets", "--repeats", 1, "--out", "out", "--json")
    assert (result.record["verdict"], result.record["compared"]) == ("agree", "counts")
    assert "include starting the program" in (tmp_path / "out/report.md").read_text()


@pytest.mark.parametrize(
    ("spec", "code", "cause"),
    [
        ("cmd:no-such-program {n}", 2, "not found"),
        ("cmd:echo 2", 2, "{n}"),
        ("cmd:echo {n} queens", 1, "neither a count"),
        ("cmd:false {n}", 1, "code 1"),
    ],
)
def test_a_program_that_fails(cpbench, spec, code, cause):
    result = cpbench("count", "queens", 4, "-b", spec)
    assert (result.code, result.out) == (code, "")
    assert cause in result.err


def test_a_change_in_what_a_backend_imports_is_noticed(cpbench, write):
    write("mine.py", "import its_helper\ndef solve(n): return its_helper.ANSWER")
    command = ["compare", "queens", 4, "-b", "mine.py", "--repeats", 1, "--out", "out"]
    write("its_helper.py", "ANSWER = 2")
    assert cpbench(*command).code == 0
    write("its_helper.py", "ANSWER = 1 + 1")
    assert cpbench(*command).is_refusal("mine.py has changed")


@pytest.mark.slow
def test_an_entry_point(processes, write):
    site = write("site/extra.py", "def count(n):\n    'Says two.'\n    return 2").parent
    write("site/extra-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: extra\nVersion: 1")
    write("site/extra-1.dist-info/entry_points.txt", "[cpbench.solvers]\ntwo = extra:count\nbroken = nowhere:count")
    environment = {"PYTHONPATH": str(site)}
    listed = {entry["name"]: entry for entry in processes.run("backends", "--json", env=environment).records}
    assert (listed["two"]["summary"], listed["broken"]["available"]) == ("Says two.", False)
    assert listed["two"]["versions"] == {"extra": "1"}
    result = processes.run(
        "compare", "queens", "4..5", "-b", "two", "-b", "sets", "--repeats", 1, "--json", env=environment
    )
    assert [row["verdict"] for row in result.records] == ["agree", "disagree"]


def test_an_answer_that_changes_between_passes_is_no_count(cpbench, write):
    write("mine.py", "calls = []\ndef solve(n):\n    calls.append(n)\n    return 2 * calls.count(4)")
    result = cpbench("compare", "queens", 4, "-b", "mine.py", "--json")
    assert (result.code, result.record["count"]) == (1, None)
    assert "answered 2, then 4" in result.record["findings"][0]


def test_a_backend_may_need_a_program(cpbench, write, tmp_path):
    source = """
        from solvers import Solver, get_solver

        class Needy(Solver):
            programs = ({!r},)

            def supports(self, problem):
                return True

            def prepare(self, problem):
                return get_solver("sets").prepare(problem)
        """
    write("lacks.py", source.format("no-such-program"))
    write("has.py", source.format("sh"))
    assert cpbench("count", "queens", 4, "-b", "lacks.py").is_refusal("not installed", "no-such-program")
    result = cpbench("compare", "queens", 4, "-b", "lacks.py", "-b", "has.py", "--repeats", 1, "--out", "out", "--json")
    assert [run["status"] for run in result.record["runs"]] == ["unsupported", "complete"]
    assert "Not installed, so not measured: lacks.py" in (tmp_path / "out/report.md").read_text()
