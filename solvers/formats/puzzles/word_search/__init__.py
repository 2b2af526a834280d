"""Word Search from text: a grid, and the words to find in it. Each word is one instance."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.files import TextFile, is_file
from solvers.formats.instance import Instance, Note, Reading
from solvers.formats.puzzles.word_search.grids import read_grid
from solvers.formats.puzzles.word_search.words import is_no_word, read_words, remark_on
from solvers.problems.word_search import Moves, WordSearch


def read(
    text: str, folder: Path, word: Sequence[str] = (), words: str | None = None, moves: Moves = "adjacent"
) -> Reading:
    if not word and words is None:
        raise InputError("word-search needs --word WORD or --words FILE")
    # A name that ends in an extension is taken for a file, so that a misspelt one is not searched as a grid.
    grid_file = None
    if is_file(text, folder) or re.search(r"\.\w+$", text):
        grid_file = TextFile(text, folder)
        grid = read_grid(grid_file.whole(), grid_file.error)
    else:
        grid = read_grid(text.replace("/", "\n"), lambda row, cause: InputError(f"row {row} of the grid: {cause}"))
    # Making one problem refuses a bad grid or bad moves once, and not for each word.
    symbols = set("".join(map("".join, WordSearch(grid, "a", moves).grid)))

    entries = [("", given) for given in word]  # each with its place, as the start of a message
    list_file = None
    if words is not None:
        list_file = TextFile(words, folder)
        entries += [(f"{list_file.name}:{line}: ", entry) for line, entry in read_words(list_file, symbols)]
    for file in (grid_file, list_file):
        if file and not file.encoding.startswith("utf"):
            yield Note(f"{file.name} is not UTF-8, and was read as Windows-1252")
    if list_file and all(is_no_word(entry, symbols) for _, entry in entries[len(word) :]):
        raise InputError(f"{list_file.name} holds no words")

    seen: Counter[str] = Counter()
    for place, spelling in entries:
        if place and is_no_word(spelling, symbols):
            yield Note(f"{place}{spelling!r} has no letters, and is skipped")
            continue
        try:
            problem = WordSearch(grid, spelling, moves)
        except InputError as error:
            yield InputError(f"{place}{error}")
            continue
        label = unicodedata.normalize("NFC", spelling.strip())
        if remark := remark_on(label, symbols):
            yield Note(place + remark)
        seen[label] += 1
        if seen[label] > 1:
            label += f" #{seen[label]}"
        yield Instance(label, problem)
