"""Published answers: a third witness, read by the cross-check and by no solver.

The puzzles' figures are from the On-Line Encyclopedia of Integer Sequences, https://oeis.org.
"""

from typing import NamedTuple

from experiments.analysis import published_models
from solvers import KnightsTour, Problem, Queens, Sudoku
from solvers.formats.instance import Instance

# fmt: off
_QUEENS = (  # from N=0
    1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512, 95815104,
    666090624, 4968057848, 39029188884, 314666222712, 2691008701644, 24233937684440, 227514171973736,
    2207893435808352, 22317699616364044, 234907967154122528,
)
_DISTINCT_QUEENS = (  # from N=1
    1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787, 9233, 45752, 285053, 1846955, 11977939, 83263591,
    621012754, 4878666808, 39333324973, 336376244042, 3029242658210, 28439272956934, 275986683743434,
    2789712466510289, 29363495934315694,
)

# By the board's shorter side: the sequence, and the counts as the longer side grows from that.
_UNDIRECTED_PATHS = {
    3: ("A169696", (0, 8, 0, 0, 52, 396, 560, 3048, 10672, 57248, 128864, 646272, 1838784, 8636880)),
    4: ("A079137", (0, 82, 744, 6378, 31088, 189688, 1213112, 6683852, 36486328)),
    5: ("A083386", (864, 18784, 622868, 18061054, 264895640, 7886117822)),
    6: ("A306281", (3318960, 389969466, 24964893804)),
}
_CYCLES = {
    3: ("A169764", (0, 0, 0, 0, 0, 0, 0, 16, 0, 176, 0, 1536, 0, 15424, 0, 147728, 0, 1448416)),
    5: ("A175855", (None, 8, None, 44202, None, 13311268, None, 4557702762)),
    6: ("A175881", (9862, 1067638, 55488142, 3374967940, 239187240144)),
}
# fmt: on
_SQUARE_PATHS = {1: 1, 2: 0, 3: 0, 4: 0, 5: 1728, 6: 6637920, 7: 165575218320, 8: 19591828170979904}
_SQUARE_CYCLES = {2: 0, 4: 0, 6: 9862, 8: 13267364410532}
_EMPTY_SUDOKU = {
    (2, 2): (288, "A107739"),
    (3, 3): (6670903752021072936960, "A107739"),
    (2, 3): (28200960, "A291187"),
    (2, 4): (29136487207403520, "A291187"),
}


class Published(NamedTuple):
    """What is published about one instance, and where."""

    solutions: int | None = None
    objective: int | None = None
    source: str | None = None


def published_about(instance: Instance) -> Published:
    if instance.shipped:
        if optimum := published_models.optimum_of(instance.shipped, instance.parameters):
            return Published(objective=optimum[0], source=optimum[1])
        count = published_models.count_of(instance.shipped, instance.parameters)
    else:
        count = published_count(instance.problem)
    if count is None:
        return Published()
    return Published(solutions=count[0], source=count[1])


def published_count(problem: Problem) -> tuple[int, str] | None:
    """The count and the OEIS sequence that it is from."""
    if type(problem) is Queens and problem.plain:
        if not problem.distinct:
            return _entry(("A000170", _QUEENS), problem.n)
        return _entry(("A002562", _DISTINCT_QUEENS), problem.n - 1)
    if type(problem) is KnightsTour:
        return _tours(problem)
    if type(problem) is Sudoku and not any(problem.cells):
        return _EMPTY_SUDOKU.get((min(problem.box), max(problem.box)))
    return None


def _tours(problem: KnightsTour) -> tuple[int, str] | None:
    short, long = sorted((problem.rows, problem.columns))
    if problem.closed:  # every cycle passes through the start, so the start changes nothing
        if short == long and short in _SQUARE_CYCLES:
            return _SQUARE_CYCLES[short], "A001230"
        return _entry(_CYCLES.get(short), long - short)
    if problem.start:
        return None
    if short == long and short in _SQUARE_PATHS:
        return _SQUARE_PATHS[short], "A165134"
    undirected = _entry(_UNDIRECTED_PATHS.get(short), long - short)
    return undirected and (2 * undirected[0], undirected[1])


def _entry(sequence: tuple[str, tuple[int | None, ...]] | None, index: int) -> tuple[int, str] | None:
    if sequence is None or not 0 <= index < len(sequence[1]) or (count := sequence[1][index]) is None:
        return None
    return count, sequence[0]
