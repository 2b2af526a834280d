"""Solvers in the shapes that people write, for `trace` to follow. All are right."""

GROWING = """
def solve(n):
    found, board = [], []
    def is_safe(row, column):
        return all(c != column and r + c != row + column and r - c != row - column for r, c in enumerate(board))
    def fill(row):
        if row == n:
            found.append(board[:])
            return
        for column in range(n):
            if is_safe(row, column):
                board.append(column)
                fill(row + 1)
                board.pop()
    fill(0)
    return found
"""

STALE = """
def count(n):
    queen = [0] * n
    def go(k):
        if k == n:
            return 1
        total = 0
        for c in range(n):
            queen[k] = c
            if all(queen[i] != c and abs(queen[i] - c) != k - i for i in range(k)):
                total += go(k + 1)
        return total
    return go(0)
"""

GRID_BY_COLUMNS = """
def fits(grid, row, col):
    n = len(grid)
    return not any(grid[r][c] and (r == row or abs(r - row) == abs(c - col)) for r in range(n) for c in range(n))
def extend(grid, col):
    if col == len(grid):
        return True
    for i in range(len(grid)):
        if fits(grid, i, col):
            grid[i][col] = 1
            if extend(grid, col + 1):
                return True
            grid[i][col] = 0
    return False
def solve(n):
    grid = [[0] * n for _ in range(n)]
    return grid if extend(grid, 0) else None
"""

LEETCODE = """
class Solution:
    def solveNQueens(self, n: int) -> List[List[str]]:
        self.out, self.used = [], set()
        self.grid = [["."] * n for _ in range(n)]
        self.walk(0, n)
        return self.out
    def walk(self, r, n):
        if r == n:
            self.out.append(["".join(line) for line in self.grid])
            return
        for c in range(n):
            lines = {("c", c), ("+", r + c), ("-", r - c)}
            if not lines & self.used:
                self.used |= lines
                self.grid[r][c] = "Q"
                self.walk(r + 1, n)
                self.grid[r][c] = "."
                self.used -= lines
"""

STRINGS = """
def solve(n, rows=()):
    if len(rows) == n:
        yield list(rows)
    for c in range(n if len(rows) < n else 0):
        if all(abs(row.index("Q") - c) not in (0, len(rows) - r) for r, row in enumerate(rows)):
            yield from solve(n, rows + ("." * c + "Q" + "." * (n - c - 1),))
"""

TUPLE = """
def count(n):
    def below(placed):
        free = [c for c in range(n) if all(abs(c - q) not in (0, gap) for gap, q in enumerate(placed, 1))]
        return 1 if len(placed) == n else sum(below((c,) + placed) for c in free)
    return below(())
"""

SCRIPT_FROM_ONE = """
n = int(input("Queens? "))
x = [0] * 20
def place(k):
    i = 1
    while i <= n:
        if all(x[j] != i and abs(x[j] - i) != k - j for j in range(1, k)):
            x[k] = i
            if k == n:
                print([c - 1 for c in x[1 : n + 1]])
            else:
                place(k + 1)
        i += 1
place(1)
"""

SETS = """
def count(n):
    rising, columns, falling = set(), set(), set()
    def fill(row):
        total = int(row == n)
        for column in range(n):
            if column not in columns and row + column not in rising and row - column not in falling:
                columns.add(column), rising.add(row + column), falling.add(row - column)
                total += fill(row + 1)
                columns.remove(column), rising.remove(row + column), falling.remove(row - column)
        return total
    return fill(0)
"""

MIRROR = """
def count(n):
    def fill(board):
        safe = [c for c in range(n) if all(abs(c - q) not in (0, len(board) - r) for r, q in enumerate(board))]
        return 1 if len(board) == n else sum(fill(board + [c]) for c in safe)
    return 2 * sum(fill([c]) for c in range(n // 2)) + (fill([n // 2]) if n % 2 else 0)
"""

TESTS_ON_ENTRY = """
def count(n):
    def visit(queens):
        if any(a[1] == b[1] or abs(a[1] - b[1]) == b[0] - a[0] for b in queens[-1:] for a in queens[:-1]):
            return 0
        if len(queens) == n:
            return 1
        total = 0
        for column in range(n):
            total += visit(queens + [(len(queens), column)])
        return total
    return visit([])
"""

PERMUTATIONS = """
def solve(n):
    order, found = list(range(n)), []
    def shuffle(k):
        if k == n and all(len({c + way * r for r, c in enumerate(order)}) == n for way in (1, -1)):
            found.append(order[:])
        for i in range(k, n):
            order[k], order[i] = order[i], order[k]
            shuffle(k + 1)
            order[k], order[i] = order[i], order[k]
    shuffle(0)
    return found
"""

FEWEST_FIRST = """
def count(n):
    at = {}
    def free(row):
        return [c for c in range(n) if all(abs(c - q) not in (0, abs(row - r)) for r, q in at.items())]
    def search():
        if len(at) == n:
            return 1
        row = min((r for r in range(n) if r not in at), key=lambda r: (len(free(r)), -r))
        total = 0
        for column in free(row):
            at[row] = column
            total += search()
            del at[row]
        return total
    return search()
"""

SQUARE_BY_SQUARE = """
def count(n):
    board = [-1] * n
    def at(row, col):
        if row == n or col == n:
            return int(row == n)
        total = 0
        if all(abs(board[r] - col) not in (0, row - r) for r in range(row)):
            board[row] = col
            total = at(row + 1, 0)
        return total + at(row, col + 1)
    return at(0, 0)
"""

BITS = """
def count(n):
    def fill(columns, left, right):
        free = ~(columns | left | right) & (2**n - 1)
        bits = [1 << c for c in range(n) if free >> c & 1]
        return int(columns == 2**n - 1) + sum(fill(columns | b, (left | b) << 1, (right | b) >> 1) for b in bits)
    return fill(0, 0, 0)
"""

WITH_A_MODULE = """
from board_rules import Board
def solutions(n):
    def extend(board):
        if len(board.queens) == n:
            yield list(board.queens)
            return
        for column in range(n):
            if board.is_attacked(column):
                continue
            board.queens.append(column)
            yield from extend(board)
            board.queens.pop()
    return extend(Board())
"""

BOARD_RULES = """
class Board:
    def __init__(self):
        self.queens = []
    def is_attacked(self, column):
        for distance, other in enumerate(reversed(self.queens), 1):
            if column in (other, other + distance, other - distance):
                return True
        return False
"""

LEAST_CONSTRAINING = """
def count(n):
    def after(domains, row, column):
        return [{c for c in left if abs(c - column) not in (0, gap)} for gap, left in enumerate(domains[1:], 1)]
    def search(board, domains):
        if not domains:
            return 1
        total = 0
        for column in sorted(domains[0], key=lambda c: -sum(map(len, after(domains, len(board), c)))):
            total += search(board + [column], after(domains, len(board), column))
        return total
    return search([], [set(range(n)) for _ in range(n)])
"""

SUDOKU = """
def fits(grid, row, col, digit):
    if digit in grid[row] or any(line[col] == digit for line in grid):
        return False
    top, left = row - row % 3, col - col % 3
    return all(grid[r][c] != digit for r in range(top, top + 3) for c in range(left, left + 3))
def solve(grid):
    for row in range(9):
        for col in range(9):
            if grid[row][col] == 0:
                for digit in range(1, 10):
                    if fits(grid, row, col, digit):
                        grid[row][col] = digit
                        if solve(grid):
                            return True
                        grid[row][col] = 0
                return False
    return True
"""

LEETCODE_SUDOKU = """
class Solution:
    def solveSudoku(self, board: List[List[str]]) -> None:
        self.board = board
        self.fill(0)
    def fill(self, cell):
        if cell == 81:
            return True
        r, c = divmod(cell, 9)
        if self.board[r][c] != ".":
            return self.fill(cell + 1)
        peers = [(i, j) for i in range(9) for j in range(9) if i == r or j == c or (i // 3, j // 3) == (r // 3, c // 3)]
        seen = {self.board[i][j] for i, j in peers}
        for digit in sorted(set("123456789") - seen):
            self.board[r][c] = digit
            if self.fill(cell + 1):
                return True
        self.board[r][c] = "."
        return False
"""

TOUR = """
MOVES = [(2, 1), (1, 2), (-1, 2), (-2, 1), (-2, -1), (-1, -2), (1, -2), (2, -1)]
def knights_tour(n):
    board = [[-1] * n for _ in range(n)]
    def onward(r, c):
        return [(r + a, c + b) for a, b in MOVES if 0 <= r + a < n and 0 <= c + b < n and board[r + a][c + b] < 0]
    def go(r, c, move):
        if move == n * n:
            return True
        for row, col in sorted(onward(r, c), key=lambda square: len(onward(*square))):
            board[row][col] = move
            if go(row, col, move + 1):
                return True
            board[row][col] = -1
        return False
    board[0][0] = 0
    return board if go(0, 0, 1) else None
"""

TOUR_AS_A_PATH = """
def knights_tour(n):
    squares = [(r, c) for r in range(n) for c in range(n)]
    def onward(path):
        r, c = path[-1]
        return [s for s in squares if abs((s[0] - r) * (s[1] - c)) == 2 and s not in path]
    def tours(path):
        if len(path) == n * n:
            yield path
        for square in sorted(onward(path), key=lambda s: len(onward(path + [s]))):
            yield from tours(path + [square])
    return next(tours([(0, 0)]), None)
"""

THREE_TESTS = """
def rising_free(board, c):
    return all(r + q != len(board) + c for r, q in enumerate(board))

def falling_free(board, c):
    return all(r - q != len(board) - c for r, q in enumerate(board))

def column_free(board, c):
    return c not in board

def count(n, board=()):
    if len(board) == n:
        return 1
    total = 0
    for c in range(n):
        if rising_free(board, c) and falling_free(board, c) and column_free(board, c):
            total += count(n, (*board, c))
    return total
"""

LOOKS_AHEAD = """
def count(n):
    def fill(board, left):
        if not left:
            return 1
        total = 0
        for c in left[0]:
            rest = [[d for d in row if d != c and abs(d - c) != k] for k, row in enumerate(left[1:], 1)]
            if all(rest):
                total += fill([*board, c], rest)
        return total
    return fill([], [list(range(n))] * n)
"""

SUDOKU_THREE_TESTS = """
def row_ok(g, r, d):
    return d not in g[r]
def col_ok(g, c, d):
    return all(row[c] != d for row in g[:2])
def box_ok(g, r, c, d):
    return all(g[r//3*3+i][c//3*3+j] != d for i in range(3) for j in range(3))
def solve(g):
    for r in range(9):
        for c in range(9):
            if g[r][c] == 0:
                for d in range(1, 10):
                    if row_ok(g, r, d) and col_ok(g, c, d) and box_ok(g, r, c, d):
                        g[r][c] = d
                        if solve(g):
                            return True
                        g[r][c] = 0
                return False
    return True
"""
