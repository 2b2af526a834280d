"""Compiles the kernels before `make test`, so that no test waits for them and no two workers compile the same one."""

from concurrent.futures import ProcessPoolExecutor

from solvers import KnightsTour, Queens, Sudoku, WordSearch, get_solver

PROBLEMS = [Queens(16), KnightsTour(5), Sudoku([[0] * 9] * 9), WordSearch("ab/cd", "ab")]


def warm_up(spec):
    solver = get_solver(spec)
    for problem in filter(solver.supports, PROBLEMS):
        solver.warm_up(problem)


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(warm_up, ["bitset", "compiled", "halves"]))
