import json
import random
import unicodedata
from itertools import product

import pytest

from solvers import InputError, WordSearch, get_solver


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


def test_turkish_is_respelled_only_where_it_matters():
    same = WordSearch("KIZ/BİR", "BİR")
    assert (same.grid[0], same.word) == (("k", "i", "z"), "BİR")
    assert WordSearch("KIZ/BİR", "iyi").word == "iyi"
    assert WordSearch("BİR", "BIR") != WordSearch("bir", "BIR")
    dotted = WordSearch("BİR", "bir")
    assert dotted.label == "bir"
    assert dotted.draw([(0, 0), (0, 1), (0, 2)]).startswith("B İ R")


def test_a_search_with_tiles_can_be_traced(cpbench):
    result = cpbench("trace", "word-search", "Qu i/e t", "--word", "quit", "--moves", "straight", "--html", "t.html")
    assert result.code == 0


def test_exercism_cases(shared_data):
    for case in json.loads((shared_data / "word-search/exercism-canonical-data.json").read_text())["cases"]:
        for word, place in case["expected"].items():
            paths = get_solver("auto").solutions(WordSearch(case["input"]["grid"], word, "straight"))
            ends = [[{"row": r + 1, "column": c + 1} for r, c in (path[0], path[-1])] for path in paths]
            assert [place["start"], place["end"]] in ends if place else ends == []
