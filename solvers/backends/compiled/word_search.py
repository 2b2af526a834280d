"""Compiled Word Search.

A backward pass first marks, for each letter of the word and each cell, the directions from which the
rest of the word can be spelled if cells may repeat. The search then follows marked directions only,
so a word that cannot be finished is dropped at once, not after every path to its last letter.
"""

import numpy as np

from solvers.kernels.bits import lowest_bit, without_lowest
from solvers.kernels.bursts import BurstSearch
from solvers.kernels.compiling import Array, kernel
from solvers.kernels.vectors import lowest_index
from solvers.problem import Solution
from solvers.problems.word_search import WordSearch

BURST = 2_000_000  # letters placed in one call
_ANY_DIRECTION = 0xFF

# The path is a table with a line for each letter. These are its columns.
CELL = 0
UNTRIED = 1  # directions, as a bitmask


@kernel
def _mark_exits(grid: Array, word: Array, steps: Array, exits: Array) -> None:
    """Set bit d of exits[index, cell] if word[index:] can be spelled from that cell, leaving in direction d."""
    for letter in word:
        if np.sum(word == letter) > np.sum(grid == letter):
            return
    for index in range(len(word) - 1, -1, -1):
        for cell in range(len(grid)):
            if grid[cell] != word[index]:
                continue
            for direction in range(len(steps)):
                if index == len(word) - 1 or exits[index + 1, cell + steps[direction]]:
                    exits[index, cell] |= 1 << direction


@kernel
def _advance(
    exits: Array, steps: Array, straight: bool, path: Array, used: Array, depth: int, wanted: int
) -> tuple[int, int, int]:
    """`depth` letters are on the path. Returns the depth to go on from (-1 at the end), solutions and nodes."""
    found = nodes = 0
    while found < wanted and nodes < BURST:
        directions = _ANY_DIRECTION
        if depth == 0:
            cell = path[0, CELL] + 1
            while cell < len(used) and not exits[0, cell]:
                cell += 1
            if cell == len(used):
                return -1, found, nodes
        elif path[depth - 1, UNTRIED]:
            untried = path[depth - 1, UNTRIED]
            path[depth - 1, UNTRIED] = without_lowest(untried)
            cell = path[depth - 1, CELL] + steps[lowest_index(untried)]
            if straight:
                directions = lowest_bit(untried)
        else:
            depth -= 1
            used[path[depth, CELL]] = False
            continue
        if not used[cell]:
            path[depth, CELL] = cell
            path[depth, UNTRIED] = exits[depth, cell] & directions
            nodes += 1
            if depth == len(path) - 1:
                found += 1
            else:
                used[cell] = True
                depth += 1
    return depth, found, nodes


class _PathSearch(BurstSearch):
    def __init__(self, problem: WordSearch) -> None:
        letters = problem.letters
        codes = {letter: code for code, letter in enumerate(letters, 1)}
        # A border of zeros, which match no letter, keeps every step within the array.
        width = self._width = len(problem.grid[0]) + 1
        border = [0] * (width + 1)
        cells = [codes.get(letter, 0) for row in problem.grid for letter in (*row, "")]
        grid = np.array(border + cells + border, np.int64)
        steps = [1, -1, width, -width]
        if problem.moves != "adjacent":
            steps += [width + 1, width - 1, 1 - width, -1 - width]
        self._steps = np.array(steps)
        self._straight = problem.moves == "straight"
        self._exits = np.zeros((len(letters), len(grid)), np.uint8)
        _mark_exits(grid, np.array([codes[letter] for letter in letters]), self._steps, self._exits)
        self._path = np.zeros((len(letters), 2), np.int64)
        self._used = np.zeros(len(grid), np.bool_)
        self._depth = 0

    def advance(self, wanted: int) -> tuple[bool, int, int]:
        self._depth, found, nodes = _advance(
            self._exits, self._steps, self._straight, self._path, self._used, self._depth, wanted
        )
        return self._depth >= 0, found, nodes

    def latest(self) -> Solution:
        border = self._width + 1
        return tuple([divmod(cell - border, self._width) for cell in self._path[:, CELL].tolist()])


def prepare(problem: WordSearch, threads: int) -> BurstSearch:
    """The search for one word. It runs on one thread."""
    return _PathSearch(problem)
