"""Pages of plain lines are read in bulk. That must give just what reading them line by line gives."""

import gzip
import random
from contextlib import suppress

import pytest

from solvers import InputError, loading
from solvers.formats import files
from solvers.formats.bundle import Bundle
from solvers.formats.instance import Instance
from solvers.formats.puzzles.sudoku.lines import Lines

SOLVED = "".join(str((r % 3 * 3 + r // 3 + c) % 9 + 1) for r in range(9) for c in range(9))
STRAYS = ["", " ", ",,", "\t\t\t", "# why", "Grid 01", "[Solution]", "[[1, 2,", "puzzle,solution", "1..4" * 4, "\0"]
SLIPS = [*"x-#%/ ,;\t\n\r\x01\x1a\0é\uff15\u200b[", "", "", "55"]


def puzzle_line(chance):
    blanks = chance.choice([".", "0", "_", "*", ".0_*"])
    kept = chance.choice([0, 0.3, 0.3, 0.3, 0.99, 1])
    return "".join(digit if chance.random() < kept else chance.choice(blanks) for digit in SOLVED)


def random_text(chance):
    extra = chance.choice(["", "", "", f",{SOLVED}", " 7.2", ",easy,3", " # why"])
    lines = []
    for _ in range(chance.randint(1, 40)):
        line = puzzle_line(chance) + extra
        at = chance.randrange(len(line))
        slipped = line[:at] + chance.choice(SLIPS) + line[at + 1 :]
        broken_early = f"{line[:at]}\n{line[at:]}{line}"
        rows = "\n".join(line[start : start + 9] for start in range(0, 81, 9))
        lines += chance.choices([line, slipped, broken_early, rows, chance.choice(STRAYS)], [60, 3, 1, 1, 3])
    return chance.choice(["\n", "\r\n"]).join(lines) + chance.choice(["", "\n"])


def all_that_is_read(path, **flags):
    seen = []
    try:
        for item in loading.read("sudoku", str(path), flags):
            seen.append(item if isinstance(item, Instance) else (type(item), str(item)))
    except InputError as error:
        seen.append(str(error))
    return seen


def bundled(path):
    return sum(len(item) for item in loading.read_bundles("sudoku", str(path), {}) if isinstance(item, Bundle))


def test_pages_in_bulk_read_as_they_do_line_by_line(write, monkeypatch):
    chance = random.Random(0)
    in_bulk = 0
    for _ in range(250):
        content = random_text(chance)
        path = write("p.txt", content.encode())
        flags = chance.choice([{}, {}, {}, {"box": "3x3"}, {"box": "1x9"}, {"box": "2x2"}])
        with monkeypatch.context() as careful:
            careful.setattr(Lines, "next_page", lambda _: None)
            expected = all_that_is_read(path, **flags)
        with monkeypatch.context() as small_pages:
            small_pages.setattr(files, "_PAGE_BYTES", chance.randint(50, 500))
            assert all_that_is_read(path, **flags) == expected, content
            with suppress(InputError):
                in_bulk += bundled(path)
    assert in_bulk > 1000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_long_file_comes_mostly_in_bundles(write, encoding):
    path = write("p.txt", (f".{SOLVED[1:]}\r\n" * 4000).encode(encoding))
    assert bundled(path) > 3000


def test_the_puzzles_before_a_cut_are_kept(write):
    path = write("p.txt.gz", gzip.compress(f".{SOLVED[1:]}\n".encode() * 2000)[:-8])
    *puzzles, error = all_that_is_read(path)
    assert [puzzle.label for puzzle in puzzles] == [f"p.txt.gz:{line}" for line in range(1, 2001)]
    assert "cut off" in error
