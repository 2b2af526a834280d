"""The solution checker of Sudoku."""

from solvers import Sudoku


def test_the_rules_name_the_fault():
    empty, valid = Sudoku([[0] * 4] * 4), [[1, 2, 3, 4], [3, 4, 1, 2], [2, 1, 4, 3], [4, 3, 2, 1]]
    assert empty.is_solution(valid)
    assert "box" in empty.violation([valid[0], valid[2], valid[1], valid[3]])
    assert "column" in empty.violation([valid[0], valid[1]] * 2)
    assert "row" in empty.violation(list(zip(*[valid[0], valid[1]] * 2, strict=True)))
    assert "given" in Sudoku([[2, 0, 0, 0]] + [[0] * 4] * 3).violation(valid)
