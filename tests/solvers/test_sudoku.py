import json
import random
from itertools import islice
from pathlib import Path

import pytest

from solvers import InputError, Sudoku, formats, get_solver
from solvers.formats.instance import Instance, Note


def grid_of(height, width, blanks=0.5, seed=1):
    size, chance = height * width, random.Random(seed)
    full = [[(r % height * width + r // height + c) % size + 1 for c in range(size)] for r in range(size)]
    return [[0 if chance.random() < blanks else digit for digit in row] for row in full]


NINE, SIXTEEN, TALL = grid_of(3, 3), grid_of(4, 4), grid_of(3, 2)
NINE[4] = [0] * 9  # an empty row looks like a gap or a rule
LINE = "".join(str(digit or ".") for row in NINE for digit in row)


def rows(grid, between="", blank=".", alphabet=None):
    spell = (lambda digit: alphabet[digit - 1]) if alphabet else str
    return "".join(between.join(spell(digit) if digit else blank for digit in row) + "\n" for row in grid)


def boxed(grid, height, width, space=" ", bar=" | ", rule="------+------", edge=""):
    lines = []
    for index, row in enumerate(grid):
        lines += [rule] if index and index % height == 0 and rule is not None else []
        boxes = [space.join(str(digit or ".") for digit in row[at : at + width]) for at in range(0, len(row), width)]
        lines.append(edge + bar.join(boxes) + edge)
    return "\n".join(lines) + "\n"


FORMS = {
    **{f"line with {blank}": LINE.replace(".", blank) for blank in ".0_*"},
    "line and comment": f"{LINE}  rated 7.2, by nobody\n",
    "line, count and solution": f"{LINE}:1:{'123456789' * 9}\n",
    "line and a long comment": f"{LINE} from puzzles.example/archive_of_hard_ones.of.every.kind\n",
    "line with commas": ",".join(LINE),
    "line in groups": " ".join(LINE[at : at + 9] for at in range(0, 81, 9)),
    "compact": rows(NINE),
    "underscores": rows(NINE, blank="_"),
    "stars": rows(NINE, " ", "*"),
    **{f"separated by {between!r}": rows(NINE, between, "0") for between in (" ", ",", ";", ", ", "\t", "|")},
    **{f"empty cells and {between!r}": rows(NINE, between, "") for between in ",;\t"},
    "trailing commas": rows(NINE, ",", "0").replace("\n", ",\n"),
    "quoted": rows([[f'"{digit}"' for digit in row] for row in NINE], ","),
    "ruled": boxed(NINE, 3, 3),
    "spaced boxes": boxed(NINE, 3, 3, "", " ", ""),
    "ss": "*-----------*\n" + boxed(NINE, 3, 3, "", "|", "|---+---+---|", "|") + "*-----------*\n",
    "titled": "Grid 01\n" + rows(NINE, blank="0"),
    "dated": "Sudoku of the day, no. 1234\n2026-03-01\n\n" + rows(NINE),
    "commented": "# one\n" + rows(NINE).replace("\n", " # why\n", 1),
    "sdk": "#A nobody\n[Puzzle]\n" + rows(NINE) + "[State]\n" + rows(grid_of(3, 3, 0)),
    "csv with solutions": f"id,solution,puzzle\n7,{'123456789' * 9},{LINE.replace('.', '0')}\n",
    "labelled csv": ",1,2,3,4,5,6,7,8,9\n" + rows([[n, *row] for n, row in enumerate(NINE, 1)], ",", ""),
    "row comments": rows(NINE).replace("\n", " // row\n"),
    "solution section": "Grid 02\n" + rows(NINE) + "[Solution]\n" + rows(grid_of(3, 3, 0)),
    "object": json.dumps({"solved": False, "puzzle": NINE, "solution": grid_of(3, 3, 0)}, indent=1),
    "json": json.dumps(NINE),
    "indented json": json.dumps([[digit or None for digit in row] for row in NINE], indent=1),
    "python": "board = " + repr([[str(digit or ".") for digit in row] for row in NINE]).replace("],", "],\n"),
    "list of strings": json.dumps(rows(NINE).split()),
}
LARGE_FORMS = {
    "numbers": rows(SIXTEEN, " "),
    "numbers and zeros": rows(SIXTEEN, ",", "0"),
    "padded numbers": "\n".join(" ".join(f"{digit or '.':>2}" for digit in row) for row in SIXTEEN),
    "1-G": rows(SIXTEEN, alphabet="123456789ABCDEFG"),
    "1-G and zeros": rows(SIXTEEN, blank="0", alphabet="123456789ABCDEFG"),
    "0-F": rows(SIXTEEN, alphabet="0123456789ABCDEF"),
    "0-f": rows(SIXTEEN, " ", alphabet="0123456789abcdef"),
    "A-P": rows(SIXTEEN, alphabet="ABCDEFGHIJKLMNOP"),
    "A-P on one line": rows(SIXTEEN, alphabet="ABCDEFGHIJKLMNOP").replace("\n", ""),
}
SAVED = {
    "plain": str.encode,
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no bom": lambda text: text.encode("utf-16-be"),
    "blanks": lambda text: ("\n" + text.replace("\n", "  \n\n")).encode(),
}


@pytest.fixture
def read(write):
    def read(content, **flags):
        path = write("p.txt", content if isinstance(content, bytes) else content.encode())
        items = formats.read("sudoku", path.name, flags, path.parent)
        return [
            item.problem if isinstance(item, Instance) else str(item) for item in items if not isinstance(item, Note)
        ]

    return read


@pytest.mark.parametrize("form", [*FORMS, *LARGE_FORMS])
def test_every_form_reads_alike_however_it_is_saved(read, form):
    text, expected = (FORMS[form], NINE) if form in FORMS else (LARGE_FORMS[form], SIXTEEN)
    for saved, save in SAVED.items():
        assert read(save(text)) == [Sudoku(expected)], saved
    assert read(f"{text}\n{text}") == [Sudoku(expected)] * 2


@pytest.mark.parametrize(
    "text",
    [
        boxed(TALL, 3, 2),
        boxed(TALL, 3, 2, rule=None),
        boxed(TALL, 3, 6),
        boxed(TALL, 3, 2, "", " ", ""),
        boxed(TALL, 3, 2, ",", ", ", None),
    ],
)
def test_rules_and_spacing_show_the_boxes(read, text):
    assert read(text) == [Sudoku(TALL, (3, 2))]


def test_the_default_box_is_wider_than_tall(read):
    assert read(rows(TALL))[0].box == (2, 3)
    assert read(rows(TALL), box="3x2")[0].box == (3, 2)


def test_sixteen_cells_are_a_small_puzzle_or_a_row(read):
    assert [puzzle.size for puzzle in read("1...2..1........\n" * 16 + "1...............\n")] == [4] * 17
    assert "give the box" in read("1...2...........\n" * 16)[0]
    assert len(read("1...2...........\n" * 16, box="2x2")) == 16


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (LINE[:-1], "p.txt:3: 80 cells"),
        (f"{LINE[:-1]},{'123456789' * 9}", "p.txt:3: 80 cells"),
        *((rows(NINE, between, blank), "p.txt:") for between, blank in [(" ", "-"), ("", "x"), (",", "o"), (" ", "?")]),
        (rows(NINE).replace("\n", " is a row\n"), "p.txt:3: this looks like a grid"),
        ("Puzzle 2: " + " ".join(rows(NINE).split()), "p.txt:3: this line has the digits of a puzzle"),
        ("," + "123456789" * 9, "p.txt:3: this line has a solution"),
        ("1...2..1........ 2...1..2........", "more than one puzzle"),
        (LINE.replace(".", "#"), "p.txt:3: '#' is not a digit"),
        (LINE.replace(".", "-"), "p.txt:3: '-' is not a digit"),
        (LINE[:40] + "Abc" + LINE[43:], "p.txt:3: 'A' is not a digit"),
        (LINE[:40] + "x" + LINE[41:], "p.txt:3: 'x' is not a digit"),
        (rows(NINE[:-1]), "p.txt:3: the grid that starts here has 8 rows"),
        (rows([list(range(1, 10)), *NINE]), "p.txt:3: the grid that starts here has 10 rows"),
        (rows([*NINE[:2], NINE[2][1:], *NINE[3:]]), "p.txt:5: this row has 8 cells"),
        (rows([NINE[0], ["?", *NINE[1][1:]], *NINE[2:]]), "p.txt:4: '?' is not a digit"),
        (rows([[0] * 4, [0, 5, 0, 0], [0] * 4, [0] * 4]), "p.txt:4: '5' is not a digit of this 4x4"),
        (rows([["n/a", 1, 2] + [0] * 6, *[[0] * 9] * 8], ",", ""), "p.txt:3: 'n/a' is not a digit"),
        (rows([[*row[:8], 0] for row in NINE[:8]], ",", ""), "8 rows of 9 cells"),
        (boxed(TALL, 2, 2), "boxes of 2x2"),
        (f"{LINE} {LINE}", "more than one puzzle"),
        ("[[1, 2, 3, 4], [0, 0]]", "p.txt:3: the list has 2 rows"),
        ("." * 26**2, "limit is 25x25"),
        (rows([[0] * 7] * 7), "7x7 grid has no boxes"),
    ],
)
def test_a_broken_puzzle_is_reported_and_its_neighbours_are_kept(read, broken, message):
    first, error, *more, last = read(f"{LINE}\n\n{broken}\n\n{rows(NINE)}")
    assert first == last == Sudoku(NINE)
    assert message in error
    assert all(isinstance(other, str) for other in more)


@pytest.mark.parametrize(("content", "cause"), [(b"", "no Sudoku"), (b"PK\3\4\0\0\0", "not a text file")])
def test_a_file_with_no_puzzle(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_batch_answers_what_it_can(processes):
    clash = "55" + "." * 79
    result = processes.run("count", "sudoku", "-", "--limit", 2, "--json", input=f"{LINE}\n{LINE[1:]}\n{clash}\n")
    assert [record["instance"] for record in result.records] == ["stdin:1", "stdin:3"]
    assert (result.code, result.records[1]["count"]) == (2, 0)
    assert "stdin:2: 80 cells" in result.err
    assert "5 is given more than once in row 1" in result.err


def test_a_puzzle_on_the_command_line(cpbench):
    assert cpbench("solve", "sudoku", "12343412214343..").out.startswith("1 2 | 3 4\n3 4 | 1 2\n----+----\n")
    assert cpbench("count", "sudoku", "missing.txt").is_refusal("cannot read missing.txt")


def test_the_rules_name_the_fault():
    empty, valid = Sudoku([[0] * 4] * 4), [[1, 2, 3, 4], [3, 4, 1, 2], [2, 1, 4, 3], [4, 3, 2, 1]]
    assert empty.is_solution(valid)
    assert "box" in empty.violation([valid[0], valid[2], valid[1], valid[3]])
    assert "column" in empty.violation([valid[0], valid[1]] * 2)
    assert "row" in empty.violation(list(zip(*[valid[0], valid[1]] * 2, strict=True)))
    assert "given" in Sudoku([[2, 0, 0, 0]] + [[0] * 4] * 3).violation(valid)


@pytest.mark.parametrize(
    ("height", "width", "blanks"), [(3, 3, 0.6), (2, 3, 0.7), (3, 2, 0.7), (3, 4, 0.5), (5, 5, 0.3)]
)
def test_the_kernels_match_the_model_on_random_grids(height, width, blanks):
    for seed in range(40 if width < 4 else 2):
        grid, chance = grid_of(height, width, blanks, seed), random.Random(seed)
        if seed % 2:
            chance.choice(grid)[chance.randrange(len(grid))] = chance.randint(1, len(grid))
        puzzle = Sudoku(grid, (height, width))
        expected = sorted(get_solver("backtracking").solutions(puzzle))
        assert sorted(get_solver("compiled").solutions(puzzle)) == expected
        assert get_solver("compiled").count(puzzle) == len(expected)


def test_a_count_goes_on_across_bursts():
    band = Sudoku([[1, 2, 3, 4, 5, 6]] + [[0] * 6] * 5)
    assert get_solver("compiled").count(band) == 28_200_960 // 720
    empty = Sudoku([[0] * 9] * 9)
    assert get_solver("compiled").count(empty, limit=200_000) == 200_000
    assert all(map(empty.is_solution, islice(get_solver("compiled").solutions(empty), 100)))


def public(folder, name):
    return [item.problem for item in formats.read("sudoku", name, {}, Path(folder) / "sudoku")]


@pytest.mark.parametrize("backend", ["compiled", "sat:engine=cadical"])
def test_published_counts(shared_data, backend):
    counts = [int(line.split(":")[1]) for line in (shared_data / "sudoku/tdoku-counts.txt").read_text().split()]
    assert list(map(get_solver(backend).count, public(shared_data, "tdoku-counts.txt"))) == counts


def test_public_files(shared_data):
    solver = get_solver("auto")
    for size in (4, 6, 12, 16, 25):
        [puzzle], [solution] = (public(shared_data, f"{size}x{size}.{part}.txt") for part in ("puzzle", "solution"))
        assert list(solver.solutions(puzzle)) == [solution.rows]
    for name, puzzles in {
        "norvig-top95.txt": 95,
        "sadman-example.sdk": 1,
        "kaggle-sample.csv": 4,
        "spaced-zeros.txt": 1,
    }.items():
        assert list(map(solver.count, public(shared_data, name))) == [1] * puzzles
