"""Queens with placed queens and blocked squares, from flags and CSPLib files."""

import csv

import pytest

from solvers import InputError, Queens, get_solver, loading


def problem_in(path):
    [instance] = loading.read("queens", path.name, {}, path.parent)
    return instance.problem


def test_flags(cpbench):
    assert cpbench("count", "queens", 8, "--place", "b4", "--place", "3,3", "--json").record["count"] == 2
    clash = cpbench("count", "queens", 8, "--place", "a1", "--place", "h8", "--json")
    assert (clash.code, clash.record["count"]) == (0, 0)
    assert "h8 and a1 share a diagonal" in clash.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_placed_queens_count_from_0_and_blocks_from_1(write, encoding):
    text = "language ESSENCE' 1.0\r\n$ note\r\nletting n = 5 \r\n\r\n"
    text += "letting init = [[0, 1]]\r\nletting blocks be [[1,1],\r\n[5,5],\r\n]"
    assert problem_in(write("q.param", text.encode(encoding))) == Queens(5, [(0, 1)], [(0, 0), (4, 4)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("letting n = 4\nletting blocks = [[1,1],\n[0,2]]", r"q.param:3: \[0,2\] is off the board"),
        ("letting n = 4\nletting init = [[4,1]]", "q.param:2: .* off the board"),
        ("letting n = 4\nletting blocks = [[1,1],\n[2,2],", "q.param:3: .* closed list"),
        ("letting n = 4\nletting blocks = [[1,1],\n[2,2,2]]", "q.param:3: .* pairs"),
        ("letting n = 4\nletting block = []", "q.param:2: .* did you mean 'blocks'"),
        ("letting n = 4\nletting n = 5", "twice"),
        ("letting init = []", "letting n"),
        ("8", "q.param:1"),
    ],
)
def test_a_broken_file_is_located(write, text, message):
    with pytest.raises(InputError, match=message):
        problem_in(write("q.param", text))


@pytest.mark.parametrize("backend", ["cpsat", "sat"])
def test_published_answers(shared_data, backend):
    folder = shared_data / "queens/blocked"
    answers = [row for row in csv.DictReader((folder / "answers.csv").read_text().splitlines()) if row["n"] == "28"]
    assert answers
    for row in answers:
        problem = problem_in(folder / row["file"])
        solution = next(get_solver(backend).solutions(problem), None)
        assert problem.is_solution(solution) if row["status"] == "SATISFIABLE" else solution is None
