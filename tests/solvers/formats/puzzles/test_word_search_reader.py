# ruff: noqa: RUF001
"""Grids and lists of words, as people write them."""

import unicodedata

import pytest

from solvers import InputError, WordSearch, get_solver, loading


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


def test_the_command(cpbench, write):
    result = cpbench("count", "word-search", "ab/ba", "--word", "ab", "--word", "ab", "--moves", "king", "--json")
    assert [(record["instance"], record["count"]) for record in result.records] == [("ab", 4), ("ab #2", 4)]
    write("grid.txt", "abc\nab\nabc")
    assert cpbench("count", "word-search", "grid.txt", "--word", "a").is_refusal("grid.txt:2")
    assert cpbench("count", "word-search", "gird.txt", "--word", "a").is_refusal("cannot read gird.txt")
    assert cpbench("count", "word-search", "ab", "--word", "").is_refusal("empty")
    assert cpbench("count", "word-search", "ab").is_refusal("--word")
