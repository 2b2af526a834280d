"""Marking Word Search solvers, right and wrong."""

import pytest

from tests.experiments.teaching.check.samples import WORDS, changed


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("find(board, word)", "find(word, board)", "exists"),
        ("return found", "return path", "one"),
        ("return found", "return found, path", "one"),
        ("return found", "print('Found it' if found else 'Not found')", "exists"),
        ("return found", "print(*path, sep=' -> ')", "one"),
        ("return found", "return path[::-1]", "holds"),
        ("return found", "return True", "Every letter must match"),
        ("(r, c) in path or ", "", "A cell is used twice"),
        ("(r, c) in path or ", "(r, c) in path[-2:] or ", "A cell is used twice"),
        (", (-1, 0)]", "]", "A move is missing: up"),
        ("(-1, 0)]", "(-1, 0), (1, 1)]", "never diagonally"),
        ("0 <= r <", "-len(board) <= r <", "the index -1"),
        ("len(board[0])", "min(len(board), len(board[0]))", "need not be square"),
    ],
)
def test_word_searches(verdict, old, new, result):
    assert result in verdict(changed(WORDS, old, new), "word-search").partition("\n")[0]


@pytest.mark.parametrize("moves", ["(0, 1), (1, 0)", "(1, 0), (0, 1)"])
def test_a_cell_that_is_never_freed_is_caught_in_any_order(verdict, moves):
    source = WORDS.replace("(0, 1), (1, 0)", moves).replace("path = []", "path, seen = [], set()")
    source = source.replace("(r, c) in path", "(r, c) in seen").replace(
        "path.append(", "seen.add((r, c)); path.append("
    )
    source = source.replace("any(follow(r, c)", "any(seen.clear() or follow(r, c)")
    assert "A cell is never freed" in verdict(source, "word-search")


def test_a_truth_value_is_compared_but_proves_nothing(cpbench, write):
    write("yes.py", "def exist(board, word): return True")
    words = ["word-search", "ab/cd", "--word", "ab", "--word", "ad", "-b", "yes.py"]
    there, absent = cpbench(
        "compare", *words, "-b", "backtracking", "--task", "solve", "--repeats", 1, "--json"
    ).records
    assert (there["verdict"], absent["verdict"]) == ("agree", "disagree")
    assert "backtracking" not in absent["wrong"]
    assert cpbench("solve", *words[:4], "-b", "yes.py").is_refusal("does not show it")
