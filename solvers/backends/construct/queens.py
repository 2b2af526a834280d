"""Queens a knight's move apart: the odd columns, then the even ones, adjusted when N mod 6 is 2 or 3."""

from solvers.errors import GaveUp
from solvers.problem import Solution
from solvers.problems.queens import Queens, images


def place_queens(problem: Queens) -> Solution | None:
    """A solution, or None if there is certainly none. Raises GaveUp if the pattern does not fit."""
    n = problem.n
    if n in (2, 3) or problem.clash():
        return None
    odd = range(1, n, 2)
    even = range(0, n, 2)
    if n % 6 == 2:
        board = (*odd, 2, 0, *even[3:], 4)
    elif n % 6 == 3:
        board = (*odd[1:], 1, *even[2:], 0, 2)
    else:
        board = (*odd, *even)
    if problem.plain and problem.distinct:
        return min(images(board))
    if problem.plain:
        return board
    for image in images(board):
        keeps_placed = all(image[row] == column for row, column in problem.placed)
        avoids_blocked = all(image[row] != column for row, column in problem.blocked)
        if keeps_placed and avoids_blocked:
            return image
    raise GaveUp("its pattern does not fit the placed queens and blocked squares")
