# ruff: noqa: RUF001
import json
import random
import unicodedata
from itertools import product

import pytest

from solvers import InputError, WordSearch, get_solver, loading


@pytest.mark.parametrize("moves", ["adjacent", "king", "straight"])
def test_the_kernel_matches_the_model_on_random_grids(moves):
    chance = random.Random(moves)
    for _ in range(60):
        width = chance.randint(1, 4)
        grid = ["".join(chance.choices("aab", k=width)) for _ in range(chance.randint(1, 4))]
        problem = WordSearch(grid, "".join(chance.choices("aab", k=chance.randint(1, 4))), moves)
        found = sorted(get_solver("compiled").solutions(problem))
        assert found == sorted(get_solver("backtracking").solutions(problem))
        assert all(map(problem.is_solution, found))


@pytest.mark.parametrize("grid_form", ["NFC", "NFD"])
@pytest.mark.parametrize("word_form", ["NFC", "NFD"])
def test_an_accented_letter_is_one_cell(grid_form, word_form):
    grid = unicodedata.normalize(grid_form, "CAFÉ/eẞq̃x")
    for word, cells in {"café": 4, "ßQ̃": 2, "cafe": 0}.items():
        found = list(get_solver("compiled").solutions(WordSearch(grid, unicodedata.normalize(word_form, word))))
        assert list(map(len, found)) == ([cells] if cells else [])


@pytest.mark.parametrize("word", ["a" * 100 + "z", "a" * 226, "a" * 60 + "bb", "b" + "a" * 60 + "bab" + "c"])
def test_an_absent_word_on_a_uniform_grid_takes_no_search(word):
    search = get_solver("compiled").prepare(
        WordSearch(["b" + "a" * 14, *["a" * 15] * 13, "a" * 14 + "b"], word, "king")
    )
    assert (search.count(), search.statistics["nodes"]) == (0, 0)


def test_the_rules_name_the_fault():
    problem = WordSearch("aaa/aaa/aab", "aaa", "straight")
    assert problem.is_solution([(2, 0), (1, 1), (0, 2)])
    assert "straight" in problem.violation([(0, 0), (0, 1), (1, 1)])
    assert "twice" in problem.violation([(0, 0), (0, 1), (0, 0)])
    assert "neighbour" in problem.violation([(0, 0), (0, 2), (1, 2)])
    assert "holds 'b'" in problem.violation([(0, 0), (1, 1), (2, 2)])
    assert "off the grid" in problem.violation([(0, -1), (0, 0), (0, 1)])
    assert "neighbour" in WordSearch("aa/aa", "aa").violation([(0, 0), (1, 1)])


@pytest.mark.parametrize(
    "arguments",
    [("ab/c", "a"), ("", "a"), ([[["a"]]], "a"), ([[1]], "a"), ("ab", " "), ("ab", "a", "knight"), (["a" * 201], "a")],
)
def test_bad_input(arguments):
    with pytest.raises(InputError):
        WordSearch(*arguments)


@pytest.mark.parametrize(
    "grid",
    ["cat\nxét\n", "# a title\nC A T\n\nX É T  \n", "c;a;t\nx;é;t", '"c","a","t",\n"x","é","t",', '["cat", "xét"]'],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files(cpbench, write, grid, encoding):
    write("grid.txt", grid.replace("\n", "\r\n").encode(encoding))
    write("words.txt", "# mine\r\nCat \r\n\r\nété, ét\r\ncat".encode(encoding))
    items = [
        item for item in loading.read("word-search", "grid.txt", {"words": "words.txt"}) if not isinstance(item, str)
    ]
    assert [item.label for item in items] == ["Cat", "été", "ét", "cat"]
    assert [get_solver("compiled").count(item.problem) for item in items] == [1, 0, 1, 1]


@pytest.mark.parametrize(
    "grid", ["c,a,t/f,o,x", "'c','a','t'/'f','o','x'", "│c│a│t│/│f│o│x│", "| c a t |/| f o x |", "cat,/fox,"]
)
def test_separators_are_not_letters(grid):
    [instance] = loading.read("word-search", grid, {"word": ["cat"]})
    assert instance.problem == WordSearch("cat/fox", "cat")


@pytest.mark.parametrize(
    "grid",
    [
        ",a,b/c,d,",
        "Quiz,a/b,Qu",
        "ab cd/ef gh",
        "My ABC/a b",
        "c1,c2/a,b",
        "#at/fox/dog",
        "cat/---/fox",
        "PETS/c a t s/d o g s",
    ],
)
def test_a_doubtful_grid_is_refused(grid):
    with pytest.raises(InputError, match=r"row [12] of the grid"):
        list(loading.read("word-search", grid, {"word": ["a"]}))


def spellings(grid, word, moves):
    """Every path that spells the word, found by plain recursion on the text."""
    steps = [step for step in product((-1, 0, 1), repeat=2) if any(step) and (moves != "adjacent" or 0 in step)]
    cells = {(r, c): cell for r, row in enumerate(grid) for c, cell in enumerate(row)}

    def extend(path, allowed):
        text = "".join(cells[cell] for cell in path)
        if text == word:
            yield tuple(path)
        elif word.startswith(text):
            for step in allowed:
                cell = (path[-1][0] + step[0], path[-1][1] + step[1])
                if cell in cells and cell not in path:
                    yield from extend([*path, cell], [step] if moves == "straight" else allowed)

    return sorted(path for cell in cells for path in extend([cell], steps))


@pytest.mark.parametrize("backend", ["compiled", "backtracking", "sat", "cpsat", "python-constraint"])
@pytest.mark.parametrize("moves", ["adjacent", "king", "straight"])
def test_tiles_are_used_whole_however_the_word_can_be_cut(moves, backend):
    chance = random.Random(moves)
    lengths = set()
    for _ in range(30):
        width = chance.randint(1, 3)
        grid = [chance.choices(["a", "a", "b", "ab", "aa", "aba"], k=width) for _ in range(chance.randint(1, 3))]
        word = "".join(chance.choices("aab", k=chance.randint(1, 5)))
        problem = WordSearch(grid, word, moves)
        expected = spellings(grid, word, moves)
        assert sorted(get_solver(backend).solutions(problem)) == expected
        assert get_solver(backend).count(problem) == len(expected)
        assert all(map(problem.is_solution, expected))
        lengths.add(len(set(map(len, expected))))
    assert max(lengths) > 1


def test_the_rules_know_tiles():
    problem = WordSearch([["Qu", "i"], ["q", "t"]], "quit")
    assert problem.is_solution([(0, 0), (0, 1), (1, 1)])
    assert "'t' unspelled" in problem.violation([(0, 0), (0, 1)])
    assert "ends before" in problem.violation([(0, 0), (0, 1), (1, 1), (1, 0)])
    assert "holds 'qu'" in WordSearch(problem.grid, "qi").violation([(0, 0), (0, 1)])
    assert problem.draw([(0, 0), (0, 1), (1, 1)]).startswith("QU  I\n .  T")


def counts(grid, **flags):
    """The count of each word, by its label, and the notes."""
    items = list(loading.read("word-search", grid, flags))
    notes = [item for item in items if isinstance(item, str)]
    return {item.label: get_solver("compiled").count(item.problem) for item in items if item not in notes}, notes


@pytest.mark.parametrize(
    ("grid", "expected"),
    [
        ("ILIK/İLİK", {"ılık": 1, "ILIK": 1, "ilik": 1, "İLİK": 1, "İlik": 1, "ıi": 2}),
        ("ılık/ilik", {"ILIK": 1, "İLİK": 1, "ii": 0}),
        (unicodedata.normalize("NFD", "İP/IS"), {"ip": 1, "ıs": 1, "is": 0}),
        ("KIL", {"kıl": 1, "kil": 1, "KİL": 0}),
        ("kil", {"kıl": 0, "KIL": 1, "KİL": 1}),
        ("Qu A/D Th", {"quad": 0, "quathd": 1, "qa": 0}),
        ("ka,ki/ku,ke", {"kaki": 1, "aki": 0}),
        ("လ မ်း/စ ာ", {"လမ်း": 1, "စာ": 1}),
        ("လမ်း/ကခ", {"လမ်း": 1, "မ်းခ": 1}),
        ("क् ष/क्ष म", {"क्ष": 2}),
    ],
)
def test_turkish_case_tiles_and_clusters(grid, expected):
    assert counts(grid, word=list(expected)) == (expected, [])


def test_turkish_is_respelled_only_where_it_matters():
    same = WordSearch("KIZ/BİR", "BİR")
    assert (same.grid[0], same.word) == (("k", "i", "z"), "BİR")
    assert WordSearch("KIZ/BİR", "iyi").word == "iyi"
    assert WordSearch("BİR", "BIR") != WordSearch("bir", "BIR")
    dotted = WordSearch("BİR", "bir")
    assert dotted.label == "bir"
    assert dotted.draw([(0, 0), (0, 1), (0, 2)]).startswith("B İ R")


@pytest.mark.parametrize(
    "listing",
    [
        "1. owl\n2. hen",
        "1) owl   2) hen",
        "(1) owl\n(2) hen",
        "1.owl\n2.hen",
        "1 owl\n2 hen",
        "```text\nowl\nhen\n```",
        "1 - owl\n2 - hen",
        "a) owl\nb) hen",
        "a. owl\nb. hen",
        "1.\towl\n2.\then",
        "- owl\n- hen",
        "•owl\n•\then",
        "- [ ] owl\n- [x] hen",
        '"1. owl","2. hen"',
        "sep=;\n“owl”;“hen”",
        '{"grid": ["owl", "hen"], "words": ["owl", "hen"]}',
    ],
)
def test_numbering_and_bullets_are_not_letters(write, listing):
    path = write("words.txt", listing.encode())
    assert counts("owl/hen", words=str(path)) == ({"owl": 1, "hen": 1}, [])


def test_what_the_grid_can_spell_is_no_numbering(write):
    path = write("words.txt", "1.a\n-a\n99\n2. a1")
    assert counts("1.a/xx-", words=str(path))[0] == {"1.a": 1, "-a": 1, "99": 0, "a1": 0}


def test_an_odd_entry_gets_a_note(write):
    path = write("words.txt", "Words:\n=====\now l\n7 up\nhen")
    found, notes = counts("owl/hen", words=str(path))
    assert found == {"Words:": 0, "ow l": 1, "7 up": 0, "hen": 1}
    causes = [":1: 'Words:' cannot be found", ":2: '=====' has no letters", ":3: 'ow l' is searched as one word", "'7'"]
    assert all(cause in note for cause, note in zip(causes, notes, strict=True))


@pytest.mark.parametrize(
    "document",
    [
        '{"words": ["owl"], "board": [["O", "W", "L"], ["H", "E", "N"]]}',
        "```\nowl\nhen\n```",
        '{"size": 3, "cells": ["owl", "hen"], "words": ["owl"]}',
        "char grid[2][3] = {{'o', 'w', 'l'},\n {'h', 'e', 'n'}};",
    ],
)
def test_a_grid_in_an_object_or_in_code(write, document):
    path = write("grid.txt", document)
    [instance] = loading.read("word-search", str(path), {"word": ["owl"]})
    assert instance.problem == WordSearch("owl/hen", "owl")


def test_an_object_with_two_grids_is_refused(cpbench, write):
    write("grid.json", '{"one": ["ab"], "two": ["cd"]}')
    assert cpbench("count", "word-search", "grid.json", "--word", "a").is_refusal("under one key")


def test_a_search_with_tiles_can_be_traced(cpbench):
    result = cpbench("trace", "word-search", "Qu i/e t", "--word", "quit", "--moves", "straight", "--html", "t.html")
    assert result.code == 0


def test_the_command(cpbench, write):
    result = cpbench("count", "word-search", "ab/ba", "--word", "ab", "--word", "ab", "--moves", "king", "--json")
    assert [(record["instance"], record["count"]) for record in result.records] == [("ab", 4), ("ab #2", 4)]
    write("grid.txt", "abc\nab\nabc")
    assert cpbench("count", "word-search", "grid.txt", "--word", "a").is_refusal("grid.txt:2")
    assert cpbench("count", "word-search", "gird.txt", "--word", "a").is_refusal("cannot read gird.txt")
    assert cpbench("count", "word-search", "ab", "--word", "").is_refusal("empty")
    assert cpbench("count", "word-search", "ab").is_refusal("--word")


def test_exercism_cases(shared_data):
    for case in json.loads((shared_data / "word-search/exercism-canonical-data.json").read_text())["cases"]:
        for word, place in case["expected"].items():
            paths = get_solver("auto").solutions(WordSearch(case["input"]["grid"], word, "straight"))
            ends = [[{"row": r + 1, "column": c + 1} for r, c in (path[0], path[-1])] for path in paths]
            assert [place["start"], place["end"]] in ends if place else ends == []
