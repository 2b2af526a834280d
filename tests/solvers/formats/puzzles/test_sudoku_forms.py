"""Random puzzles, written in random forms, come back the same or are refused. They are never read as others."""

import json
import random
import re
from typing import NamedTuple

import pytest

from solvers import InputError, Sudoku, loading
from solvers.formats.instance import Instance

BOXES = [(2, 2), (2, 3), (3, 3), (3, 3), (3, 3), (3, 4), (4, 4)]
BLANKS = ".0_*-?xX#+·"
ODD_BLANKS = " %/!=:~o@"
TITLES = ["Grid 01", "Puzzle 123", "# mine", "Sudoku of the day, no. 1234", "2026-03-01", "classic_16x16", "Hard", "7."]
ODD_TITLES = ["2024", "1234", "20240301", "-----", "1 2 3 4", "x", "123456789", "A B C D E F G H I", "0.5", "[3]"]
HEADERS = [
    ("id", "puzzle", "solution", "rating"),
    ("source", "question", "answer", "difficulty"),
    ("Nr", "Aufgabe", "Lösung", "Stufe"),
]


class Written(NamedTuple):
    puzzle: Sudoku
    cells: list[list[str]]
    solution: list[list[str]]


def random_puzzle(chance, box, blank):
    """A puzzle with several solutions: no 1 or 2 is given, so the two can change places."""
    height, width = box
    size = height * width
    digits = chance.sample(range(1, size + 1), size)
    full = [[digits[(r % height * width + r // height + c) % size] for c in range(size)] for r in range(size)]
    kept = chance.uniform(0.4, 0.9)
    rows = [[digit if digit > 2 and chance.random() < kept else 0 for digit in row] for row in full]
    if size > 4 and chance.random() < 0.3:
        rows[chance.randrange(size)] = [0] * size
    if sum(digit > 0 for row in rows for digit in row) < 4:
        return random_puzzle(chance, box, blank)

    def spelled(grid):
        return [["0123456789ABCDEFG"[digit] if digit else blank for digit in row] for row in grid]

    return Written(Sudoku(rows), spelled(rows), spelled(full))


def flat(cells):
    return "".join(map("".join, cells))


def one_line(chance, puzzles):
    between = chance.choice([",", ";", "\t", " ", " | "])
    extras = chance.sample(["solution", "name", "count"], chance.randint(0, 3))
    columns = chance.sample(["puzzle", *extras], len(extras) + 1)
    for written in puzzles:
        fields = {"puzzle": flat(written.cells), "solution": flat(written.solution), "name": "easy", "count": "12"}
        yield between.join(fields[column] for column in columns)


def table(chance, puzzles):
    delimiter = chance.choice(",;\t")
    quote = chance.choice(["", '"'])
    columns = [1, *chance.sample([0, 2, 3], chance.randint(1, 3))]
    chance.shuffle(columns)

    def record(fields):
        return delimiter.join(quote + fields[column] + quote for column in columns)

    yield record(chance.choice(HEADERS))
    for number, written in enumerate(puzzles):
        yield record([str(number), flat(written.cells), flat(written.solution), "3.5"])
        yield from [record([""] * 4)] * chance.choice([0, 0, 1, 4])


def grid(chance, puzzles):
    between = chance.choice(["", " ", ",", ";", "\t", "|"])
    for written in puzzles:
        yield from (between.join(row) for row in written.cells)
        yield ""


def ruled_grid(chance, puzzles):
    between = chance.choice(["", " "])
    bar = chance.choice(["|", " | "])
    edge = chance.choice(["", "|"])
    for written in puzzles:
        height, width = written.puzzle.box
        for index, row in enumerate(written.cells):
            if index and index % height == 0:
                yield "+".join(["-" * (2 * width + 1)] * height)
            yield edge + bar.join(between.join(row[at : at + width]) for at in range(0, len(row), width)) + edge
        yield ""


def spreadsheet(chance, puzzles):
    for written in puzzles:
        yield from (",".join(str(digit or "") for digit in row) for row in written.puzzle.rows)
        yield "," * (written.puzzle.size - 1)


def nested_list(chance, puzzles):
    for written in puzzles:
        rows = chance.choice([written.cells, [list(row) for row in written.puzzle.rows]])
        in_braces = repr(rows).replace("[", "{").replace("], ", "},\n ").replace("]", "}")
        entries = [("n", len(rows)), (chance.choice(["puzzle", "start"]), rows), ("solution", written.solution)]
        yield chance.choice(
            [
                json.dumps(rows, indent=chance.choice([None, 1])),
                json.dumps(dict(chance.sample(entries, 3))),
                f"board = {rows}",
                f"int[][] board = {in_braces};",
            ]
        )


DOCUMENTED = [one_line, table, grid, ruled_grid, nested_list]


def random_file(chance, forms, blanks, titles):
    """Its lines, and the puzzles that they hold."""
    lines = []
    expected = []
    for _ in range(chance.randint(1, 3)):
        box = chance.choice(BOXES)
        blank = chance.choice(blanks)
        puzzles = [random_puzzle(chance, box, blank) for _ in range(chance.randint(1, 3))]
        lines += chance.sample(titles, chance.randint(0, 2))
        lines += "\n".join(chance.choice(forms)(chance, puzzles)).split("\n")
        lines += ["", "Next"]
        expected += [written.puzzle for written in puzzles]
    return lines, expected


def with_a_digit_lost(chance, lines):
    """But not from a list or from between two delimiters, where what is left would be a sound puzzle."""
    places = [
        (row, digit.start())
        for row, line in enumerate(lines)
        if not re.search(r"[\[{]|^ ", line)
        for digit in re.finditer(r"(?<=[^,;\t|])[3-9]|[3-9](?=[^,;\t|])", line)
    ]
    if not places:
        return lines
    row, at = chance.choice(places)
    return [*lines[:row], lines[row][:at] + lines[row][at + 1 :], *lines[row + 1 :]]


def read(folder, lines):
    """The puzzles, and the errors."""
    (folder / "p.txt").write_text("\n".join(lines), encoding="utf-8")
    try:
        items = list(loading.read("sudoku", "p.txt", {}, folder))
    except InputError as error:
        items = [error]
    puzzles = [item.problem for item in items if isinstance(item, Instance)]
    return puzzles, [str(item) for item in items if isinstance(item, InputError)]


def kept_of(folder, lines, expected):
    """How many of the puzzles were read. None may be read as another, or be missing without an error."""
    puzzles, errors = read(folder, lines)
    if errors:
        assert set(puzzles) <= set(expected), "\n".join(lines)
    else:
        assert puzzles == expected, "\n".join(lines)
    return len(puzzles)


@pytest.mark.parametrize("seed", range(4))
def test_the_documented_forms_come_back_the_same(tmp_path, seed):
    chance = random.Random(seed)
    for _ in range(100):
        lines, expected = random_file(chance, DOCUMENTED, BLANKS, TITLES)
        assert read(tmp_path, lines) == (expected, []), "\n".join(lines)


@pytest.mark.parametrize("seed", range(4))
def test_odd_blanks_and_titles_come_back_the_same_or_are_refused(tmp_path, seed):
    chance = random.Random(seed)
    written = kept = 0
    for _ in range(100):
        lines, expected = random_file(chance, [*DOCUMENTED, spreadsheet], BLANKS + ODD_BLANKS * 2, TITLES + ODD_TITLES)
        written += len(expected)
        kept += kept_of(tmp_path, lines, expected)
    assert kept > 0.7 * written


@pytest.mark.parametrize("seed", range(4))
def test_a_lost_character_never_makes_another_puzzle(tmp_path, seed):
    chance = random.Random(seed)
    written = kept = 0
    for _ in range(100):
        lines, expected = random_file(chance, DOCUMENTED, BLANKS, TITLES)
        written += len(expected)
        kept += kept_of(tmp_path, with_a_digit_lost(chance, lines), expected)
    assert written - 120 <= kept < written  # each file loses about one puzzle at most
