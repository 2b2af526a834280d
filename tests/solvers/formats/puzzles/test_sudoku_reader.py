import io
import json
import random
import sys
from types import SimpleNamespace

import pytest

from solvers import InputError, Sudoku, loading
from solvers.formats.instance import Instance, Note


def grid_of(height, width, blanks=0.5, seed=1):
    size, chance = height * width, random.Random(seed)
    full = [[(r % height * width + r // height + c) % size + 1 for c in range(size)] for r in range(size)]
    return [[0 if chance.random() < blanks else digit for digit in row] for row in full]


NINE, SIXTEEN, TALL = grid_of(3, 3), grid_of(4, 4), grid_of(3, 2)
NINE[4] = [0] * 9  # an empty row looks like a gap or a rule
LINE = "".join(str(digit or ".") for row in NINE for digit in row)
SOLVED = "".join(str(digit) for row in grid_of(3, 3, 0) for digit in row)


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
    **{f"line with {blank}": LINE.replace(".", blank) for blank in ".0_*-?xX#%/+"},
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
    **{f"grid with {blank}": rows(NINE, blank=blank) for blank in "-?xX#·"},
    **{f"spaced grid with {blank}": rows(NINE, " ", blank) for blank in ("-", "o", "#", "-1")},
    "ruled with dashes for blanks": boxed(NINE, 3, 3).replace(".", "-"),
    "framed with spaces for blanks": boxed(NINE, 3, 3, edge="|").replace(".", " "),
    **{f"solution beside {blank!r}": f"{SOLVED},{LINE.replace('.', blank)},\n" for blank in "-?x #"},
    "long header and empty rows": f"source,question,answer,rating\n,,,\nme,{LINE},{SOLVED},3\n" + ",,,\n" * 4,
    "no header and empty rows": f"me,{LINE},{SOLVED},3\n" + ",,,\n" * 4,
    "unfinished solution": f"puzzle;solution\n{LINE};{SOLVED[:40]}{'.' * 41}\n",
    "spreadsheet with empty rows": ",,,,,,,,\n" + rows(NINE, ",", "") + ",,,,,,,,\n" * 2,
    **{f"under {title}": f"{title}\n{rows(NINE)}" for title in ("2024", "1234", "1.3.2026", "--- 12 ---", "No. 1234")},
    "c": "int grid[9][9] = {  // mine\n" + "".join(f"  {{{row}}},\n" for row in rows(NINE, ",", "0").split()) + "};\n",
    "java": "int[][] grid = new int[][] " + json.dumps(NINE).replace("[", "{").replace("]", "}") + ";",
    "wide characters": "Wide\n" + rows(NINE).translate({code: code + 0xFEE0 for code in range(ord("."), ord("9") + 1)}),
    "numpy": f"grid = np.array({NINE}, dtype=int)",
    "brackets around each row": "".join(f"{row},\n" for row in NINE),
    "only grid of an object": json.dumps({"n": 9, "tags": ["easy"], "start": NINE, "end": grid_of(3, 3, 0)}),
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
    "1-G and x": rows(SIXTEEN, blank="x", alphabet="123456789ABCDEFG"),
    "0-F and dashes": rows(SIXTEEN, " ", "-", "0123456789ABCDEF"),
    "A-P and spaces": "\n".join(
        "| " + " | ".join("   ".join(row[at : at + 4]) for at in range(0, 16, 4)) + " |\n" + "+   " * 16 + "+"
        for row in rows(SIXTEEN, blank=" ", alphabet="ABCDEFGHIJKLMNOP").splitlines()
    ),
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
        items = loading.read("sudoku", path.name, flags, path.parent)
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


@pytest.mark.parametrize("box", ["3x2", [3, 2]])
def test_an_object_may_give_its_boxes(read, box):
    text = json.dumps({"box": box, "puzzle": TALL})
    assert read(text) == read(text, box="3x2") == [Sudoku(TALL, (3, 2))]
    assert "boxes of 3x2" in read(text, box="2x3")[0]


def test_sixteen_cells_are_a_small_puzzle_or_a_row(read):
    assert [puzzle.size for puzzle in read("1...2..1........\n" * 16 + "1...............\n")] == [4] * 17
    assert "give the box" in read("1...2...........\n" * 16)[0]
    assert len(read("1...2...........\n" * 16, box="2x2")) == 16


def test_thirty_six_cells_are_a_puzzle_if_the_box_or_a_repeated_digit_says_so(read):
    assert [puzzle.size for puzzle in read(rows([[0] * 36] * 36, " "), box="2x3")] == [6] * 36
    last = [digit for row in TALL for digit in row]
    assert [puzzle.size for puzzle in read(rows([[0] * 36] * 35 + [last]))] == [6] * 36


def test_a_year_above_a_small_grid_is_a_title_unless_it_could_be_a_row(read):
    small = grid_of(2, 2)
    assert read(("2024\n" + rows(small)) * 4) == [Sudoku(small)] * 4
    assert read("1999\n" + rows(small, blank="0")) == [Sudoku(small)]
    assert "5 rows of 4 cells" in read("2013\n" + rows(small, blank="0"))[0]


def test_a_spreadsheets_empty_rows_are_a_puzzle_only_if_it_has_no_other(read):
    assert read(",,,\n" * 4) == [Sudoku([[0] * 4] * 4)]
    assert read(rows(NINE, ",", "") + ",,,,,,,,\n" * 9) == [Sudoku(NINE)]
    for copies in (9, 450):
        assert read((rows(NINE, ",", "") + ",,,,,,,,\n") * copies) == [Sudoku(NINE)] * copies


def test_a_full_grid_beside_other_text_gets_a_note(cpbench, write):
    write("p.txt", f"{SOLVED}\nlost {SOLVED}\n")
    result = cpbench("count", "sudoku", "p.txt", "-b", "backtracking")
    assert (result.code, result.err.count("has no blanks")) == (0, 1)
    assert "p.txt:2" in result.err


def test_a_dashed_puzzle_is_counted_and_not_its_solution(cpbench, write):
    write("p.csv", "puzzle,solution\n1-----1--1-----1,1234341221434321\n")
    assert cpbench("count", "sudoku", "p.csv", "-b", "backtracking", "--json").records[0]["count"] == 288 // 16


@pytest.mark.parametrize("form", ["line with .", "csv with solutions", "compact", "ruled", "titled", "json"])
def test_a_file_is_read_as_a_stream(monkeypatch, form):
    text = FORMS[form].rstrip("\n") + "\n"
    stream = io.BufferedReader(io.BytesIO(text.encode() * 20_000))
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=stream))
    puzzles = loading.read("sudoku", "-", {})
    assert next(puzzles).problem == Sudoku(NINE)
    assert stream.tell() < len(text) * 1000


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (LINE[:-1], "p.txt:3: 80 cells"),
        (f"{LINE[:-1]},{'123456789' * 9}", "p.txt:3: 80 cells"),
        (rows(NINE, " ", "-").replace("-", "?", 1), "p.txt:3: '?' is not a digit"),
        (rows(NINE, "", "x").replace("x", ".", 1), "p.txt:3: 'x' is not a digit"),
        (f"{LINE.replace('.', '-')[1:]},{SOLVED}", "p.txt:3: 80 cells"),
        (f"{' '.join(LINE)},{SOLVED}", "p.txt:3: this line has a solution, and beside it"),
        (f"2.3E+79,{SOLVED}", "p.txt:3: a spreadsheet has rounded the puzzle"),
        (f"id,puzzle,solution\n1,,{SOLVED}", "p.txt:4: this line has a solution, but its puzzle is missing"),
        (f"id,puzzle,solution\n1,n/a,{SOLVED}", "p.txt:4: 3 cells"),
        (f"easy,hard\n{LINE},{LINE[::-1]}", "p.txt:4: there is more than one puzzle"),
        (f"{LINE} {LINE.replace('.', '-')}", "more than one puzzle"),
        (LINE.translate(str.maketrans("123456789", "WORDPLAYS")), "p.txt:3: a field is as long as a puzzle"),
        (rows(NINE, alphabet="WORDPLAYS", blank="Z").replace("ZZZZZZZZZ", "ZZZZZZZZW"), "this looks like a grid"),
        (rows(NINE[:8]) + "\n" + rows([NINE[0], *NINE]), "p.txt:3: the grid that starts here has 8 rows"),
        ("1030\n2004\n3001", "p.txt:3: the grid that starts here has 3 rows"),
        ("0030", "p.txt:3: the grid that starts here has 1 row"),
        (boxed([[*row[:2], 0] * 3 for row in NINE], 3, 3).replace(".", " "), "seem to be spaces"),
        (rows(SIXTEEN, " ", " ", "123456789ABCDEFG"), "seem to be spaces"),
        (f"{SOLVED} easy {LINE.replace('.', ' ')} 12", "p.txt:3: this line has a solution, and beside it"),
        (rows(NINE, ",", "").replace("2", "#DIV/0!", 1), "p.txt:3: '#DIV/0"),
        (f"puzzle,solution\n#N/A,{SOLVED}", "p.txt:4: 4 cells"),
        (boxed(NINE, 3, 3, bar=" ! "), "p.txt:3: the grid that starts here has 9 rows of 11 cells"),
        (rows(grid_of(3, 3), blank=" "), "seem to be spaces"),
        ("easy 1---2--1-------", "p.txt:3: 15 cells"),
        (json.dumps({"easy": NINE, "hard": NINE[::-1]}), "p.txt:3: an object must have its puzzle under one key"),
        (json.dumps({"start": NINE[:8], "end": grid_of(3, 3, 0)}), "p.txt:3: the list has 8 rows"),
        (json.dumps(NINE)[:-1], "p.txt:3: the list that starts here is never closed"),
        (rows([[0] * 36] * 36, " "), "past the limit of 25x25"),
        (rows([[0] * 36] * 36), "past the limit of 25x25"),
        (rows(grid_of(6, 6), " "), "p.txt:3: this grid is 36x36, and the limit is 25x25"),
        (rows(NINE).replace("\n", " is a row\n"), "p.txt:3: this looks like a grid"),
        ("Puzzle 2: " + " ".join(rows(NINE).split()), "p.txt:3: this line has the digits of a puzzle"),
        ("," + "123456789" * 9, "p.txt:3: this line has a solution"),
        ("1...2..1........ 2...1..2........", "more than one puzzle"),
        (LINE.replace(".", "#")[:-1], "p.txt:3: 80 cells"),
        (LINE.replace(".", "-", 1), "p.txt:3: '-' is not a digit"),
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
