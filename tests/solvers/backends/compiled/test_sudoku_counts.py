"""Sudoku of every size, counted by the kernels and held to the model and to published counts."""

import random
from itertools import islice
from pathlib import Path

import pytest

from solvers import Sudoku, get_solver, loading


def grid_of(height, width, blanks=0.5, seed=1):
    size, chance = height * width, random.Random(seed)
    full = [[(r % height * width + r // height + c) % size + 1 for c in range(size)] for r in range(size)]
    return [[0 if chance.random() < blanks else digit for digit in row] for row in full]


@pytest.mark.parametrize(
    ("height", "width", "blanks"), [(3, 3, 0.6), (2, 3, 0.7), (3, 2, 0.7), (3, 4, 0.5), (5, 5, 0.3)]
)
def test_the_kernels_match_the_model_on_random_grids(height, width, blanks):
    for seed in range(40 if width < 4 else 2):
        grid, chance = grid_of(height, width, blanks, seed), random.Random(seed)
        if seed % 2:
            chance.choice(grid)[chance.randrange(len(grid))] = chance.randint(1, len(grid))
        puzzle = Sudoku(grid, (height, width))
        expected = sorted(get_solver("backtracking").solutions(puzzle))
        assert sorted(get_solver("compiled").solutions(puzzle)) == expected
        assert get_solver("compiled").count(puzzle) == len(expected)


def test_a_count_goes_on_across_bursts():
    band = Sudoku([[1, 2, 3, 4, 5, 6]] + [[0] * 6] * 5)
    assert get_solver("compiled").count(band) == 28_200_960 // 720
    empty = Sudoku([[0] * 9] * 9)
    assert get_solver("compiled").count(empty, limit=200_000) == 200_000
    assert all(map(empty.is_solution, islice(get_solver("compiled").solutions(empty), 100)))


def public(folder, name):
    return [item.problem for item in loading.read("sudoku", name, {}, Path(folder) / "sudoku")]


@pytest.mark.parametrize("backend", ["compiled", "sat:engine=cadical"])
def test_published_counts(shared_data, backend):
    counts = [int(line.split(":")[1]) for line in (shared_data / "sudoku/tdoku-counts.txt").read_text().split()]
    assert list(map(get_solver(backend).count, public(shared_data, "tdoku-counts.txt"))) == counts


def test_public_files(shared_data):
    solver = get_solver("auto")
    for size in (4, 6, 12, 16, 25):
        [puzzle], [solution] = (public(shared_data, f"{size}x{size}.{part}.txt") for part in ("puzzle", "solution"))
        assert list(solver.solutions(puzzle)) == [solution.rows]
    for name, puzzles in {
        "norvig-top95.txt": 95,
        "sadman-example.sdk": 1,
        "kaggle-sample.csv": 4,
        "spaced-zeros.txt": 1,
    }.items():
        assert list(map(solver.count, public(shared_data, name))) == [1] * puzzles
