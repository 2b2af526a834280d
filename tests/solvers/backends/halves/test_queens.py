import sys

import numpy as np
import pytest

from experiments.analysis.published import published_count
from solvers import Queens, Unsupported, get_solver
from solvers.backends.auto import candidates
from solvers.backends.halves.queens.layout import layout_for
from solvers.backends.halves.queens.listing import strips_for
from solvers.backends.halves.queens.search import SplitCounter


@pytest.mark.parametrize("n", range(18))  # test_long_counts.py counts 18
def test_counts(n):
    problems = [Queens(n), Queens(n, distinct=True)] if n else [Queens(n)]
    for problem in problems:
        assert get_solver("halves:threads=2").count(problem) == published_count(problem)[0]


def by_search(n, top, middle, ranks, outer_rows):
    """What one split is worth, from plain backtracking and the rules that splits.py states."""
    half = n // 2
    blocked = [(r, c) for r in range(n) for c in range(n) if (r < half) != (c in top)]
    if n % 2:
        blocked += [(row, half) for row in range(middle)]
        return 8 * get_solver("compiled").count(Queens(n, [(half, middle)], blocked))

    def rank(pattern):
        ends = (pattern[:outer_rows], pattern[::-1][:outer_rows])
        return max(sum((side != end[0]) << at for at, side in enumerate(end[1:])) % ranks for end in ends)

    columns = [c in top for c in range(n)]
    orbit = len({tuple(side != flip for side in image) for image in (columns, columns[::-1]) for flip in (False, True)})
    row_ranks = [rank([c < half for c in board]) for board in get_solver("compiled").solutions(Queens(n, (), blocked))]
    return orbit * sum(2 if other < rank(columns) else other == rank(columns) for other in row_ranks)


@pytest.mark.parametrize(
    ("n", "top", "middle"),
    [
        (21, [7, 9, 10, 11, 14, 16, 17, 18, 19, 20], 4),
        (22, [0, 1, 2, 3, 6, 7, 8, 11, 12, 13, 14], 0),
        (23, [0, 1, 2, 3, 7, 8, 9, 10, 11, 13, 16], 6),
        (24, [0, 1, 2, 3, 5, 6, 7, 8, 11, 12, 15, 17], 0),
    ],
)
@pytest.mark.slow
def test_wide_keys_against_an_independent_search(n, top, middle):
    layout = layout_for(n)
    split = np.array([sum(1 << column for column in top) | middle << 24], np.int32)
    halves_of_solutions = sum(SplitCounter(layout, strips_for(layout)).count(split))
    assert halves_of_solutions == 2 * by_search(n, top, middle, layout.ranks, layout.outer_rows) > 0


def test_totals_past_2_to_the_53_are_exact():
    search = get_solver("halves").prepare(Queens(4))
    assert search.total([2**62, 2**62, 2]) == 2**62 + 1
    with pytest.raises(ArithmeticError):
        search.total([3])


def test_what_will_not_fit_is_refused_before_any_work():
    with pytest.raises(Unsupported, match="N=24"):
        get_solver("halves").count(Queens(25))
    with pytest.raises(Unsupported, match="MB"):
        get_solver("halves:threads=1024").count(Queens(24))
    with pytest.raises(Unsupported):
        next(get_solver("halves").solutions(Queens(8)))


def test_auto_uses_it_where_it_is_fastest():
    assert candidates(Queens(16), "count") == candidates(Queens(16, distinct=True), "count") == ("halves",)
    assert candidates(Queens(8), "count") == ("bitmask",)
    assert candidates(Queens(16, ["a1"]), "count") == candidates(Queens(16), "count", limit=5) == ("compiled",)


@pytest.mark.slow
def test_every_kernel_on_a_generic_cpu_with_bounds_checks(processes, tmp_path):
    script = """
from solvers import *
from solvers.kernels.vectors import lane, load
import numba, numpy
halves, compiled = get_solver("halves"), get_solver("compiled")
print([halves.count(Queens(n)) for n in (0, 1, 5, 13, 14, 16)], halves.count(Queens(12, distinct=True)))
print(halves.count(KnightsTour(6, 14, closed=True)), halves.count(KnightsTour(5, start=(2, 2))))
grids = [Sudoku([[0] * n] * n) for n in (4, 9)]
print([compiled.count(p, 900) for p in (Queens(9), *grids, KnightsTour(3, 7), WordSearch("aa/aa", "aaa", "king"))])
numba.njit(lambda array: lane(load(array, 1), 0))(numpy.zeros(8, numpy.int64))"""
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    result = processes.run("-c", script, program=sys.executable, env=settings)
    expected = ["[1, 1, 10, 73712, 365596, 14772512] 1787", "4005716717182224826 64", "[352, 288, 900, 104, 24]"]
    assert result.out.splitlines() == expected, result.err
    assert "IndexError" in result.err


def test_a_lost_shard_is_no_count():
    search = get_solver("halves").prepare(Queens(14))
    with pytest.raises(ArithmeticError, match="6 shards were counted, of 7"):
        search.add_up(search.count_shards(range(6)), None)
