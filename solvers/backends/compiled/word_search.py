"""Compiled Word Search.

A backward pass first marks, for each letter of the word and each cell, the directions from which the
rest of the word can be spelled if cells may repeat. The search then follows marked directions only,
so a word that cannot be finished is dropped at once, not after every path to its last letter.
"""

from collections import Counter

import numpy as np

from solvers.kernels.bits import lowest_bit, without_lowest
from solvers.kernels.bursts import BurstSearch
from solvers.kernels.compiling import Array, kernel
from solvers.kernels.vectors import lowest_index
from solvers.letters import letters_of
from solvers.problem import Solution
from solvers.problems.word_search import WordSearch

BURST = 2_000_000  # cells placed in one call
_ANY_DIRECTION = 0xFF

# The path is a table with a line for each of its cells. These are its columns.
CELL = 0
UNTRIED = 1  # directions, as a bitmask


@kernel
def _mark_exits(grid: Array, lengths: Array, spells: Array, steps: Array, exits: Array) -> None:
    """Set bit d of exits[index, cell] if word[index:] can be spelled from that cell, leaving in direction d.

    spells[index, code] says whether the word has, at that index, the text that `grid` gives this code.
    """
    for index in range(len(exits) - 1, -1, -1):
        for cell in range(len(grid)):
            if not spells[index, grid[cell]]:
                continue
            following = index + lengths[cell]
            for direction in range(len(steps)):
                if following == len(exits) or exits[following, cell + steps[direction]]:
                    exits[index, cell] |= 1 << direction


@kernel
def _advance(
    exits: Array, lengths: Array, steps: Array, straight: bool, path: Array, used: Array, depth: int, wanted: int
) -> tuple[int, int, int]:
    """`depth` cells are on the path. Returns the depth to go on from (-1 at the end), solutions and nodes."""
    found = nodes = 0
    spelled = 0  # letters; a tile such as Qu holds several
    for earlier in range(depth):
        spelled += lengths[path[earlier, CELL]]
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
            spelled -= lengths[path[depth, CELL]]
            continue
        if not used[cell]:
            path[depth, CELL] = cell
            path[depth, UNTRIED] = exits[spelled, cell] & directions
            nodes += 1
            if spelled + lengths[cell] == len(exits):
                found += 1
            else:
                used[cell] = True
                spelled += lengths[cell]
                depth += 1
    return depth, found, nodes


class _PathSearch(BurstSearch):
    def __init__(self, problem: WordSearch) -> None:
        letters = problem.letters
        # A border of empty cells, which spell nothing, keeps every step within the array.
        width = self._width = len(problem.grid[0]) + 1
        border = [""] * (width + 1)
        cells = border + [cell for row in problem.grid for cell in (*row, "")] + border
        supply = Counter(cells)
        codes = {cell: code for code, cell in enumerate(supply)}
        texts = [letters_of(cell) for cell in codes]
        grid = np.array([codes[cell] for cell in cells], np.int64)
        self._lengths = np.array([len(text) for text in texts], np.int64)[grid]
        steps = [1, -1, width, -width]
        if problem.moves != "adjacent":
            steps += [width + 1, width - 1, 1 - width, -1 - width]
        self._steps = np.array(steps)
        self._straight = problem.moves == "straight"
        self._exits = np.zeros((len(letters), len(grid)), np.uint8)
        if _has_enough_letters(supply, letters):
            _mark_exits(grid, self._lengths, _spells(texts, letters), self._steps, self._exits)
        self._path = np.zeros((len(letters), 2), np.int64)
        self._used = np.zeros(len(grid), np.bool_)
        self._depth = 0

    def advance(self, wanted: int) -> tuple[bool, int, int]:
        self._depth, found, nodes = _advance(
            self._exits, self._lengths, self._steps, self._straight, self._path, self._used, self._depth, wanted
        )
        return self._depth >= 0, found, nodes

    def latest(self) -> Solution:
        border = self._width + 1
        cells = self._path[: self._depth + 1, CELL].tolist()
        return tuple([divmod(cell - border, self._width) for cell in cells])


def _has_enough_letters(supply: Counter[str], letters: tuple[str, ...]) -> bool:
    missing = Counter(letters)
    for cell, copies in supply.items():
        for letter in letters_of(cell):
            if letter in missing:
                missing[letter] -= copies
    return max(missing.values()) <= 0


def _spells(texts: list[tuple[str, ...]], letters: tuple[str, ...]) -> Array:
    """For each index in the word and each text, whether the word has that text there."""
    spells = np.zeros((len(letters), len(texts)), np.bool_)
    codes = {text: code for code, text in enumerate(texts)}
    for length in {len(text) for text in texts} - {0}:
        for index in range(len(letters) - length + 1):
            if (code := codes.get(letters[index : index + length])) is not None:
                spells[index, code] = True
    return spells


def prepare(problem: WordSearch, threads: int) -> BurstSearch:
    """The search for one word. It runs on one thread."""
    return _PathSearch(problem)
