import json
import random
import unicodedata

import pytest

from solvers import InputError, WordSearch, formats, get_solver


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
        item for item in formats.read("word-search", "grid.txt", {"words": "words.txt"}) if not isinstance(item, str)
    ]
    assert [item.label for item in items] == ["Cat", "été", "ét", "cat"]
    assert [get_solver("compiled").count(item.problem) for item in items] == [1, 0, 1, 1]


@pytest.mark.parametrize(
    "grid", ["c,a,t/f,o,x", "'c','a','t'/'f','o','x'", "│c│a│t│/│f│o│x│", "| c a t |/| f o x |", "cat,/fox,"]
)
def test_separators_are_not_letters(grid):
    [instance] = formats.read("word-search", grid, {"word": ["cat"]})
    assert instance.problem == WordSearch("cat/fox", "cat")


@pytest.mark.parametrize("grid", [",a,b/c,d,", "Qu,a/b,Qu", "#at/fox/dog", "cat/---/fox", "PETS/c a t s/d o g s"])
def test_a_doubtful_grid_is_refused(grid):
    with pytest.raises(InputError, match=r"row [12] of the grid"):
        list(formats.read("word-search", grid, {"word": ["a"]}))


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
