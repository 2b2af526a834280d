"""Solvers in the shapes that students write them, for the tests to change and mark."""

import io
import json
import textwrap
import zipfile

QUEENS = """
import sys

def boards(side, board):
    if len(board) == side:
        yield board
    for column in range(side):
        if all(c != column and abs(c - column) != len(board) - r for r, c in enumerate(board)):
            yield from boards(side, [*board, column])

def grid(board, queen, blank):
    return [[queen if c == column else blank for c in range(len(board))] for column in board]
"""
SUDOKU = """
def fits(grid, r, c, digit):
    row = grid[r]
    column = [line[c] for line in grid]
    box = [grid[r // 3 * 3 + i][c // 3 * 3 + j] for i in range(3) for j in range(3)]
    return digit not in row and digit not in column and digit not in box

def fill(grid):
    for r in range(9):
        for c in range(9):
            if grid[r][c] == 0:
                for digit in range(1, 10):
                    if fits(grid, r, c, digit):
                        grid[r][c] = digit
                        if fill(grid):
                            return True
                        grid[r][c] = 0
                return False
    return True
"""
WORDS = """
def find(board, word):
    path = []

    def follow(r, c):
        if not (0 <= r < len(board) and 0 <= c < len(board[0])):
            return False
        if (r, c) in path or board[r][c] != word[len(path)]:
            return False
        path.append((r, c))
        if len(path) == len(word) or any(follow(r + a, c + b) for a, b in [(0, 1), (1, 0), (0, -1), (-1, 0)]):
            return True
        path.pop()
        return False

    found = any(follow(r, c) for r in range(len(board)) for c in range(len(board[0])))
    return found
"""
TOURS = """
MOVES = [(2, 1), (1, 2), (-1, 2), (-2, 1), (-2, -1), (-1, -2), (1, -2), (2, -1)]

def extend(path, n):
    def free(r, c):
        return [(r + a, c + b) for a, b in MOVES if 0 <= r + a < n and 0 <= c + b < n and (r + a, c + b) not in path]

    for square in sorted(free(*path[-1]), key=lambda square: len(free(*square))):
        if found := extend([*path, square], n):
            return found
    return path if len(path) == n * n else None

def numbered(path, n, first):
    return [[path.index((r, c)) + first for c in range(n)] for r in range(n)]

def tour(n):
    path = extend([(0, 0)], n)
    return path
"""
JAVASCRIPT = """
const safe = (board, column) => board.every((c, r) => c !== column && Math.abs(c - column) !== board.length - r);
function* boards(size, board) {
  if (board.length === size) yield board;
  for (let column = 0; column < size; column++) if (safe(board, column)) yield* boards(size, [...board, column]);
}
function printBoard(board) {
  for (const column of board) console.log(board.map((_, c) => (c === column ? "Q" : ".")).join(" "));
}
"""


def changed(source, old, new):
    assert old in source
    return source.replace(old, new)


def queens(body):
    return f"{QUEENS}\ndef solve(n):\n    found = list(boards(n, []))\n{textwrap.indent(body, '    ')}\n"


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": []} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Queens"}, *code]}, indent=1)


def zipped(files):
    """The bytes of a zip. A name may be a ZipInfo."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


# The search, in words that Java, C and C++ share.
IN_BRACES = """
static int count(int n, int row, int columns, int rising, int falling) {
    int found = row == n ? 1 : 0;
    for (int bit = 1; bit < 1 << n; bit *= 2)
        if (((columns | rising | falling) & bit) == 0)
            found += count(n, row + 1, columns | bit, (rising | bit) * 2, (falling | bit) / 2);
    return found;
}
"""
IN_C = (
    f"#include <stdio.h>\n{IN_BRACES}"
    'void main() { int n; printf("No of queens = "); scanf("%d", &n); printf("%d", count(n, 0, 0, 0, 0)); }'
)
IN_JAVA = f"""package week.one;
public class Queens {{ {IN_BRACES}
    static class Unused {{ }}
    public static void main(String[] args) {{ System.out.println(count(Integer.parseInt(args[0]), 0, 0, 0, 0)); }}
}}"""
