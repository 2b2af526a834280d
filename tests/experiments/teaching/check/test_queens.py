"""Marking N-Queens functions and scripts, right and wrong."""

import pytest

from experiments.teaching.check.attempts import is_flat
from solvers import KnightsTour, Queens, Unsupported, get_solver
from tests.experiments.teaching.check.samples import QUEENS, changed, queens

RIGHT_QUEENS = [
    ("one", "return found[0] if found else None"),
    ("one", "return found and grid(found[0], 1, 0)"),
    ("one", "return grid(found[0], True, False) if found else False"),
    ("one", "return __import__('numpy').array(grid(found[0], 1, 0) if found else [[0] * n] * n)"),
    ("one", "return [''.join(row) for row in grid(found[0], 'Q', '.')] if found else []"),
    ("one", "return (True, list(enumerate(found[0]))) if found else (False, None)"),
    ("one", "return dict(enumerate(found[0])) if found else -1"),
    ("one", "if not found: raise ValueError('none')\nreturn grid(found[0], 'X', '-')"),
    ("one", "for row in grid(found[0], 1, 0) if found else ['No solution']: print(row)"),
    ("one", "for row in grid(found[0], 1, 0) if found else [[0] * n] * n: print(row)"),
    ("one", "for row in grid(found[0], '1', '0') if found else []: print(''.join(row))\nreturn bool(found)"),
    ("one", "for r, c in enumerate(found[0] if found else []): print(f'Queen in row {r + 1}, column {c + 1}')"),
    ("all", "return {tuple(enumerate(board)) for board in found}"),
    ("all", "return ['\\n'.join(map(' '.join, grid(board, 'Q', '.'))) for board in found]"),
    ("all", "for k, b in enumerate(found, 1): print(f'Solution {k}:', [c + 1 for c in b])"),
    ("all", "for b in found: print(*b)\nprint(len(found))"),
    ("all", "print([[''.join(row) for row in grid(b, 'Q', '.')] for b in found])"),
    ("all", "for b in found: print(__import__('numpy').array(grid(b, 1, 0)))"),
    ("all", "for b in found:\n for row in grid(b, '♛', ' '): print('+---' * n + '+\\n|', ' | '.join(row), '|')"),
    ("all", "for b in found:\n for k, row in enumerate(grid(b, 'Q', '.')): print(n - k, *row)"),
    ("all", "for b in found:\n for row in grid(b, 'Q', '_'): print(*row)\nprint(f'{len(found)} solutions in 0.1 s')"),
    ("all", "for k, b in enumerate(found, 1): print(b, f'\\n{k} solutions so far')"),
    ("all", "for b in found: print(dict(enumerate(b)))"),
    ("one", "for b in found[:1]:\n for k, row in enumerate(grid(b, 1, 0)): print(k, *row)"),
    ("one", "for b in found: print(b); sys.exit()"),
    ("count", "print(f'Number of solutions for N = {n}: {len(found)}')\nprint('Total time: 3')"),
    ("count", "return len(found) or None"),
    ("all", "return [grid(b, 'O', 'X') for b in found]"),
    ("all", "for b in found:\n for row in grid(b, 'O', 'X'): print(*row)"),
]


@pytest.mark.parametrize(("kind", "body"), RIGHT_QUEENS)
def test_right_queens_pass_and_fail_without_a_diagonal(verdict, kind, body):
    assert verdict(queens(body)) == kind
    assert verdict(changed(queens(body), "abs(c - column)", "c - column"), name="slip.py").startswith("2: ")


@pytest.mark.parametrize("cell", ["r + 1 if c == b[r] else 0", "f'Q{r + 1}' if c == b[r] else '.'"])
@pytest.mark.parametrize("ending", ["return drawn", "for board in drawn:\n for row in board: print(*row)"])
def test_queens_may_be_numbered(verdict, cell, ending):
    drawing = f"drawn = [[[{cell} for c in range(n)] for r in range(n)] for b in found]\n{ending}"
    assert verdict(queens(drawing)) == "all"
    assert verdict(queens(f"found = list(map(sorted, found))\n{drawing}"), name="slip.py").startswith("4: [0, 1, 2, 3]")


def test_the_size_of_a_fixed_board_is_read_from_its_squares(verdict):
    assert verdict("print([(0, 1), (1, 3), (2, 0), (3, 2)])") == "one, only 4"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return [grid(b, 0, 1) if n > 1 else b for b in found]", "4: row 0 of a board has 3 queens"),
        ("return grid([1, 3, 0, 3], 1, 0) if n == 4 else found and grid(found[0], 1, 0)", "4: [1, 3, 0, 3] is not a"),
        ("if n != 1: raise ValueError('no')\nreturn [0]", "4: ValueError: no"),
        ("return found[0] if n == 1 else None", "4: it finds no solution"),
        ("return {'count': len(found)}", "1: the answer {'count': 1} is neither"),
        ("for b in found[:5]: print(*b, sep='')", "5: it lists 5 of 10"),
        ("return bool(found)", "1: the answer True is neither"),
        ("for b in found[:5]: print(b)", "5: it lists 5 of 10"),
        ("for b in found: print(b)\nprint('Total:', len(found) + (n == 5))", "5: it counts 11"),
        ("for b in found:\n for row in grid(sorted(b), 'Q', '.'): print(*row)\nprint(len(found))", "4: [0, 1, 2, 3]"),
    ],
)
def test_wrong_queens(verdict, body, words):
    assert verdict(queens(body)).startswith(words)


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        ("return len(found)", ["count"]),
        ("return found and found[0]", ["solve"]),
        ("return found", ["count", "solve", "enumerate"]),
    ],
)
def test_a_fixed_task(verdict, body, passes):
    for task in ("count", "solve", "enumerate"):
        assert ("the task asks for" not in verdict(queens(body), task=task)) == (task in passes)


@pytest.mark.parametrize(
    ("size", "result"), [("int(input('N: '))", "all"), ("int(sys.argv[1])", "all"), ("6", "all, only 6")]
)
def test_a_script(verdict, size, result):
    script = f"{QUEENS}\nfor b in boards({size}, []):\n    for row in grid(b, 1, 0): print(*row)\n    print()"
    assert verdict(script) == result
    assert "share a diagonal" in verdict(changed(script, "abs(c - column)", "c - column"), name="slip.py")


def test_a_printing_function_in_a_script_gets_new_globals(write):
    source = f"{QUEENS}\nseen = []\ndef solve(n):\n    seen.extend(boards(n, []))\n    print(len(seen))\nsolve(4)"
    solver = get_solver(str(write("mine.py", source)))
    assert [solver.count(Queens(n)) for n in (5, 5, 6)] == [10, 10, 4]


def test_one_solution_is_never_taken_for_a_count(write):
    solver = get_solver(str(write("mine.py", queens("return found and grid(found[0], 1, 0)"))))
    assert next(solver.solutions(Queens(4))) == (1, 3, 0, 2)
    for ask in (solver.count, lambda problem: list(solver.solutions(problem))):
        with pytest.raises(Unsupported, match="finds one solution"):
            ask(Queens(4))


@pytest.mark.parametrize("body", ["return found", "return len(found)"])
def test_a_solver_of_queens_is_not_blamed_for_tours(write, body):
    solver = get_solver(str(write("mine.py", queens(body).replace("queen", "piece"))))
    with pytest.raises(Unsupported):
        solver.count(KnightsTour(5))


def test_time_that_does_not_grow():
    assert is_flat([2e-5, 2e-5, 2.2e-5], [1e-3, 4e-3, 2e-2])
    assert not is_flat([1e-5, 4e-5, 2e-4], [1e-3, 4e-3, 2e-2])
    assert not is_flat([2e-5, 2e-5], [1e-5, 2e-5])
