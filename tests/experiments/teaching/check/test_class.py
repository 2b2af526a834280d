"""A class, from its download to the grade sheet and the feedback."""

import csv

import pytest

from tests.experiments.teaching.check.samples import IN_C, IN_JAVA, QUEENS, SUDOKU, TOURS, notebook, queens, zipped

RIGHT = queens("return found")


def sheet(tmp_path):
    with (tmp_path / "marks.csv").open(newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.mark.slow
def test_ten_unlike_submissions(cpbench, write, program, tmp_path):
    for name in ("javac", "cc", "c++"):
        program(name)
    work = {
        "function": ("q.py", RIGHT, "pass", 1),
        "notebook": ("q.ipynb", notebook("%matplotlib inline", RIGHT, "%time solve(30)"), "pass", 1),
        "zipped": ("q.zip", zipped({"q/q.py": queens("return len(found)")}), "pass", 1),
        "java": ("Queens-1.java", IN_JAVA, "pass", 1),
        "c": ("q.c", IN_C, "pass", 1),
        "uncompiled": ("q.cpp", "int main() {\n  return missing;\n}", "error", 0),
        "wrong": ("q.py", queens("return found[:4]"), "wrong", 5 / 6),
        "table": ("q.py", "def solve(n):\n    return [1, 1, 0, 0, 2, 10, 4][n]", "review", 1),
        "=1+1": ("report.pdf", "", "error", 0),
        "damaged": ("q.zip", "PK", "error", 0),
    }
    write("class.zip", zipped({f"{name}_7_assignsubmission_file_/{one[0]}": one[1] for name, one in work.items()}))
    result = cpbench("check", "class.zip", "--sizes", "1..6", "--csv", "marks.csv", "--feedback", "feedback")
    rows = {name.lstrip("'"): row for name, row in sheet(tmp_path).items()}
    assert (result.code, result.err) == (1, "6 of 10 students passed; review table\n")
    assert {name: (row["status"], float(row["score"])) for name, row in rows.items()} == {
        name: (status, round(score, 4)) for name, (_, _, status, score) in work.items()
    }
    feedback = {path.stem: path.read_text() for path in (tmp_path / "feedback").iterdir()}
    assert len(feedback) == 10
    assert "q.cpp:2:10: error" in feedback["uncompiled"]
    assert "is missing\n\n    . . Q" in feedback["wrong"]


def test_each_student_is_apart_from_the_others(cpbench, write, tmp_path):
    for name, helper in [("=alpha", "len(found)"), ("Alpha", "len(found) % 2")]:
        write(
            f"class/{name}/main.py",
            "from util import tell\nopen('util.py', 'a').write('#')" + queens("return tell(found)"),
        )
        write(f"class/{name}/util.py", f"def tell(found): return {helper}")
    (tmp_path / "class/empty").mkdir()
    write("class/feedback/Alpha.txt", "from an earlier run")
    before = {path: path.read_bytes() for path in tmp_path.glob("class/*lpha/**/*")}
    result = cpbench("check", "class", "--sizes", "1..4", "--csv", "marks.csv", "--feedback", "class/feedback")
    assert result.code == 1
    assert {name: row["score"] for name, row in sheet(tmp_path).items()} == {
        "'=alpha": "1.0",
        "Alpha": "0.75",
        "empty": "0.0",
    }
    assert "it counts 0 solutions" in (tmp_path / "class/feedback/Alpha_2.txt").read_text()
    assert before == {path: path.read_bytes() for path in tmp_path.glob("class/*lpha/**/*")}
    assert cpbench("check", "class", "--feedback", "class").is_refusal("a folder of its own")
    assert cpbench("check", write("bad.zip", "PK")).is_refusal("cannot read bad.zip")


@pytest.mark.slow
def test_the_marking_goes_on_after_a_timeout_but_not_for_ever(cpbench, write):
    write("twice.py", queens("while not found: pass\nreturn found"))
    write("always.py", queens("while n > 1: pass\nreturn found"))
    twice, always = cpbench("check", "twice.py", "always.py", "--sizes", "1..8", "--timeout", 1, "--json").records
    assert [(mark["status"], mark["instance"], mark["score"]) for mark in (twice, always)] == [
        ("timeout", "2", 0.75),
        ("timeout", "2", 0.125),
    ]
    assert "any instances left count as failed" in always["notes"][0]


@pytest.mark.parametrize(
    ("source", "is_written"),
    [
        (queens("return {5: 10}.get(n, len(found))"), True),
        (queens("return [0, 2, 4, 1, 3] if n == 5 else found and found[0]"), True),
        (queens("if n < 5: return [1, 1, 0, 0, 2][n]\nreturn len(found)") + "KNOWN = {5: 10}", False),
        (queens("assert n != 5 or found[0] == [0, 2, 4, 1, 3]\nreturn found"), False),
    ],
    ids=["a count", "a board", "base cases", "a test"],
)
@pytest.mark.slow
def test_an_answer_that_is_written_in_the_file(cpbench, write, source, is_written):
    mark = cpbench("check", write("mine.py", source), "--sizes", "5", "--json").record
    assert (mark["status"], mark["passed"]) == ("review" if is_written else "pass", True)
    assert mark["review"] == ["its answer to queens 5 is written in mine.py"] * is_written


def test_a_table_that_stops_short_is_marked_too(cpbench, write):
    write("mine.py", "def solve(n): return [1, 1, 0, 0, 2, 10][n]")
    mark = cpbench("check", "mine.py", "--sizes", "5..6", "--json").record
    assert (mark["status"], mark["score"]) == ("error", 0.5)
    assert mark["review"] == ["its answer to queens 5 is written in mine.py"]


def test_time_alone_changes_no_status(cpbench, write):
    write("mine.py", "def solve(n): return [1, 1, 0, 0, 2, 5 + 5, 4, 4 * 10, 4 * 23][n]")
    mark = cpbench("check", "mine.py", "--sizes", "6..8", "--json").record
    assert (mark["status"], mark["review"]) == ("pass", [])


def test_a_table_in_a_package_and_a_stub(cpbench, write):
    write("class/table/src/counts.py", "COUNTS = [1, 1, 0, 0, 2, 10]")
    write("class/table/src/mine.py", "from .counts import COUNTS\ndef solve(n): return COUNTS[n]")
    write("class/stub.py", "def solve(n): pass")
    stub, table = cpbench("check", "class", "--sizes", "3..5", "--json").records
    assert (stub["score"], table["review"][-1]) == (0, "its answer to queens 5 is written in counts.py")


def test_a_fixed_board_passes_only_its_own_size(cpbench, write):
    write("mine.py", "print([0, 4, 7, 5, 2, 6, 1, 3])")  # With its first two swapped, it is still a solution.
    result = cpbench("check", "mine.py", "--json")
    mark = result.record
    assert (result.code, mark["status"], mark["score"], len(mark["review"])) == (0, "review", 0.1111, 2)
    for sizes, score in [("4..7", 0), ("7..8", 0.5)]:
        mark = cpbench("check", "mine.py", "--task", "solve", "--sizes", sizes, "--json").record
        assert (mark["status"], mark["score"]) == ("error", score)


@pytest.mark.parametrize(
    "ending",
    [
        "for board in boards(int(input()), []):\n    print(board)\n    exit()\nprint('No solution')",
        "seen = []\ndef solve(n):\n    for board in boards(n, []):\n        seen.append(board)\n        print(*seen)\n"
        "        quit()\n    return []\nsolve(4)\nexit()",
    ],
    ids=["a script", "a function"],
)
def test_a_solver_may_exit(cpbench, write, ending):
    assert cpbench("check", write("mine.py", QUEENS + ending), "--sizes", "1..4").code == 0


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "status"), [("path", "pass"), ("path and sorted(path)", "timeout")])
def test_a_tour_that_is_too_slow_on_its_own_size(cpbench, write, ending, status):
    slow = TOURS.replace("def tour(n):", "def tour():\n    n = N\n    while n == 8: pass")
    write("mine.py", f"N = 8\n{slow}path = tour()\nprint({ending} or 'No tour')")
    mark = cpbench("check", "mine.py", "--problem", "knights-tour", "--timeout", 2, "--json").record
    assert mark["status"] == status
    assert status != "pass" or "a copy was checked on other sizes" in mark["notes"][-1]


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [("r // 3 * 3 + i", "r // 3 + i", ""), ("c // 3 * 3 + j", "c % 3 * 3 + j", ""), ("(1, 10)", "(1, 9)", "but 9")],
)
def test_a_sudoku_gets_no_hint_rather_than_a_wrong_one(cpbench, write, old, new, hint):
    result = cpbench("check", write("mine.py", SUDOKU.replace(old, new)), "--problem", "sudoku")
    assert result.code == 1
    assert hint in result.out
    assert ("hint:" in result.out) == bool(hint)


@pytest.mark.slow
@pytest.mark.parametrize(("work", "status"), [(0.5, "pass"), (3, "timeout")])
def test_the_limit_is_on_the_time_that_a_solver_had_the_processor(cpbench, write, work, status):
    """This one has the processor for a fifth of the time at most, as on a busy machine."""
    source = f"""
import time
def take_turns():
    began = time.process_time()
    for turn in range({round(work * 100)}):
        time.sleep(0.04)
        while time.process_time() < began + turn / 100: pass
"""
    write("mine.py", source + queens("if n == 2: take_turns()\nreturn found"))
    mark = cpbench("check", "mine.py", "--function", "solve", "--sizes", "2", "--timeout", 1, "--json").record
    assert (mark["status"], mark["reason"]) == (status, None if status == "pass" else "no answer within 1 s")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "ending", "status"),
    [
        ("def tour():\n    n = N\n    while n == 8: pass", "", "pass"),
        ("def tour(n):\n    n = N * (n // N)", "", "pass"),
        ("def tour(n):\n    n = N * (n // N)", "if __name__ == '__main__': print(tour(N) or 'No tour')", "pass"),
        ("def tour(n):\n    n = N * (n // N) + 1", "", "wrong"),
    ],
    ids=["no argument", "a global size", "and a driver", "wrong"],
)
def test_a_tour_whose_function_has_its_size_fixed(cpbench, write, function, ending, status):
    write("mine.py", "N = 8\n" + TOURS.replace("def tour(n):", function) + ending)
    mark = cpbench("check", "mine.py:tour", "--problem", "knights-tour", "--timeout", 1, "--json").record
    assert mark["status"] == status
    assert status != "pass" or (mark["score"], "a copy was checked on other sizes" in mark["notes"][-1]) == (1, True)
