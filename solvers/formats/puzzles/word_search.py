"""Word Search from text. Each word is one instance.

A grid has one row to a line, or is a nested list. A list of words has one on each line, or several with commas
between them, perhaps numbered or with bullets.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from solvers.errors import InputError
from solvers.formats.files import TextFile, is_file
from solvers.formats.instance import Instance, Note, Reading
from solvers.formats.puzzles.nested_lists import LIST_START, parse_list
from solvers.letters import clusters_of, syllables_of
from solvers.problems.word_search import LARGEST_SIDE, Grid, Moves, WordSearch, cells_of

ErrorAt: TypeAlias = Callable[[int, object], InputError]  # makes an error that names a line

_SEPARATORS = re.compile(r"[,;|\t│┃║]")
_WORDS_KEY = re.compile(r"word|answer|solution", re.IGNORECASE)

_NO_ROW = re.compile(r"""[\s"]*#.*|sep=.|[-\s,;|+="\u2500-\u257f]*""")  # a comment, a rule or an empty line
_GRID_KEYS = {"grid", "puzzle", "board", "letters", "rows"}
_LONGEST_TILE = 3  # letters; anything longer is more likely a word of a title

_QUOTES = " \"'[]\u201c\u201d\u2018\u2019"
_NUMBER = r"\(? \d+ [.):\]]+"  # 1. or (2)
_BULLET = r"""
    \[ [ xX]? \]  # a check box
    | [-*+>·\u2010-\u2015\u2022\u2023\u2043\u2190-\u21ff\u2212\u2219\u25a0-\u27bf\uf0a7\uf0b7]+  # dashes, dots, arrows
"""
_LETTER = r"\(? [A-Za-z] \)"  # a) or (b)

# A marker starts an entry of a list. It has a space after it, or stands right before the word.
_SPACED_MARKER = re.compile(
    rf"""
    (?: ^ | \s ) ["']?
    (?: (?: {_NUMBER} | {_LETTER} | {_BULLET} ) (?: \s+ | $ ) )+
    """,
    re.VERBOSE,
)
_TIGHT_MARKER = re.compile(rf"(?: {_NUMBER} | {_BULLET} ) (?= [^\W\d] )", re.VERBOSE)

# These are markers only if most entries have one, since "7 up" and "J. Smith" are entries.
_WEAK_MARKER = re.compile(
    r"""
    \d+ \s+ (?= [^\W\d] )                      # a bare number
    | (?: [A-Za-z] | [ivx]+ | [IVX]+ ) \. \s+  # a letter or a Roman numeral, and a dot
    """,
    re.VERBOSE,
)


def read(
    text: str, folder: Path, word: Sequence[str] = (), words: str | None = None, moves: Moves = "adjacent"
) -> Reading:
    """An instance for each of `word`, and for each word in the file `words`. Paths start from `folder`.

    `text` is the grid's file, or its rows joined by /. Raises InputError for a bad grid, bad moves, or no words.
    """
    if not word and words is None:
        raise InputError("word-search needs --word WORD or --words FILE")
    # A name that ends in an extension is taken for a file, so that a misspelt one is not searched as a grid.
    grid_file = None
    if is_file(text, folder) or re.search(r"\.\w+$", text):
        grid_file = TextFile(text, folder)
        grid = _read_grid(grid_file.whole(), grid_file.error)
    else:
        grid = _read_grid(text.replace("/", "\n"), lambda row, cause: InputError(f"row {row} of the grid: {cause}"))
    # Making one problem refuses a bad grid or bad moves once, and not for each word.
    symbols = set("".join(map("".join, WordSearch(grid, "a", moves).grid)))

    entries = [("", given) for given in word]  # each with its place, as the start of a message
    list_file = None
    if words is not None:
        list_file = TextFile(words, folder)
        entries += [(f"{list_file.name}:{line}: ", entry) for line, entry in _read_words(list_file, symbols)]
    for file in (grid_file, list_file):
        if file and not file.encoding.startswith("utf"):
            yield Note(f"{file.name} is not UTF-8, and was read as Windows-1252")
    if list_file and all(_is_no_word(entry, symbols) for _, entry in entries[len(word) :]):
        raise InputError(f"{list_file.name} holds no words")

    seen: Counter[str] = Counter()
    for place, spelling in entries:
        if place and _is_no_word(spelling, symbols):
            yield Note(f"{place}{spelling!r} has no letters, and is skipped")
            continue
        try:
            problem = WordSearch(grid, spelling, moves)
        except InputError as error:
            yield InputError(f"{place}{error}")
            continue
        label = unicodedata.normalize("NFC", spelling.strip())
        if remark := _remark_on(label, symbols):
            yield Note(place + remark)
        seen[label] += 1
        if seen[label] > 1:
            label += f" #{seen[label]}"
        yield Instance(label, problem)


def _read_grid(document: str, error: ErrorAt) -> Grid:
    """The cells as they are written, for their case may matter."""
    document = _without_fences(document)
    if not document.lstrip().startswith("[") and not LIST_START.match(document):
        return _rows(dict(enumerate(document.split("\n"), 1)), error)
    try:
        return cells_of(_grid_in(parse_list(document)))
    except InputError as cause:
        raise error(1, cause) from None


def _without_fences(document: str) -> str:
    """With empty lines for Markdown's ``` around text that was pasted."""
    return re.sub(r"(?m)^```\w* *$", "", document)


def _grid_in(value: Any) -> Any:
    """In an object, the key's name tells where the grid is. Failing that, it is the only list but for the words."""
    if not isinstance(value, dict):
        return value
    entries = {str(key).lower(): item for key, item in value.items() if isinstance(item, str | list | tuple | dict)}
    lists = {key: item for key, item in entries.items() if not isinstance(item, str)}
    for candidates in (
        [item for key, item in lists.items() if key in _GRID_KEYS],
        [item for key, item in entries.items() if key == "grid"],
        [item for key, item in lists.items() if not _WORDS_KEY.search(key)],
    ):
        if len(candidates) == 1:
            return _grid_in(candidates[0])
    raise InputError('an object must have its grid under one key, such as "grid"')


def _rows(lines: dict[int, str], error: ErrorAt) -> Grid:
    """Any line could be a row, so whatever is unlike the other rows is an error, and never skipped."""
    texts = {number: line for number, line in lines.items() if not _NO_ROW.fullmatch(line)}
    if not texts:
        raise error(1, "there is no grid")
    for index, (number, line) in enumerate(texts.items()):
        if index == LARGEST_SIDE or len(line) > 20 * LARGEST_SIDE:
            raise error(number, f"the grid has more than {LARGEST_SIDE} rows or columns, the limit")
    rows = _split(texts, syllables_of)
    if len(set(map(len, rows.values()))) > 1:
        rows = _split(texts, clusters_of)  # a mark may have a cell of its own

    shapes = {number: (len(cells), len(cells) > 1 and _is_packed(lines[number])) for number, cells in rows.items()}
    [((width, packed), _)] = Counter(shapes.values()).most_common(1)
    for number, line in lines.items():
        if number not in rows:
            if packed and len(line.strip()) == width and _is_packed(line) and "+" not in line:
                raise error(number, "is this a row? A row cannot start with #, or be all dashes")
        elif odd := [cell for cell in rows[number] if not _is_cell(cell)]:
            held = repr(odd[0]) if odd[0] else "nothing"
            raise error(number, f"a cell holds {held}, not a letter or a tile such as Qu")
        elif len(rows[number]) != width:
            raise error(number, f"this row has {len(rows[number])} letters, not {width}; start a title with #")
        elif shapes[number] != (width, packed):
            raise error(number, "this row is spaced unlike the others; start a title with #")
    _check_tiles(rows, lines, error)
    return tuple(map(tuple, rows.values()))


def _split(texts: dict[int, str], letters: Callable[[str], list[str]]) -> dict[int, list[str]]:
    rows = {number: _cells(line, letters) for number, line in texts.items()}
    for edge in (0, -1):  # bars around the grid, or a spreadsheet's empty columns
        while all(len(cells) > 1 and not cells[edge] for cells in rows.values()):
            for cells in rows.values():
                del cells[edge]
    return rows


def _cells(line: str, letters: Callable[[str], list[str]]) -> list[str]:
    if _is_packed(line):
        return letters(line.strip().strip('"'))
    cells = _SEPARATORS.split(line.strip(" \t"))
    if len(cells) == 1:
        return line.split()
    if sum(bool(cell.strip()) for cell in cells) == 1:  # the separators only frame the row
        return _cells("".join(cells), letters)
    return [re.sub(r"""^(["'])(.*)\1$""", r"\2", cell.strip()) for cell in cells]


def _is_packed(line: str) -> bool:
    return not _SEPARATORS.search(line.strip()) and len(line.split()) == 1


def _is_cell(cell: str) -> bool:
    letters = syllables_of(cell)
    if len(letters) <= 1:
        return bool(letters)
    return len(letters) <= _LONGEST_TILE and " " not in cell and all(letter[0].isalpha() for letter in letters)


def _check_tiles(rows: dict[int, list[str]], lines: dict[int, str], error: ErrorAt) -> None:
    """A row of nothing but tiles is more likely a title, or letters in groups, unless a whole table is written so."""
    all_tiles = [number for number, cells in rows.items() if all(len(syllables_of(cell)) > 1 for cell in cells)]
    is_table_of_tiles = len(all_tiles) == len(rows) and all(_SEPARATORS.search(lines[number]) for number in rows)
    if all_tiles and not is_table_of_tiles:
        cause = "every cell of this row has several letters; start a title with #, or write tiles as a JSON list"
        raise error(all_tiles[0], cause)


def _read_words(file: TextFile, symbols: set[str]) -> list[tuple[int, str]]:
    """Each entry, with its line. `symbols` are the grid's characters, which cannot be told from a marker's."""
    document = _without_fences(file.whole())
    if document.lstrip().startswith("{"):
        return [(1, word) for word in _words_of_object(document, file)]
    entries = list(_entries(document, symbols))
    marked = [entry for _, entry in entries if _marker(_WEAK_MARKER, entry, symbols)]
    if len(marked) > 1 and 2 * len(marked) > len(entries):
        return [(line, entry.removeprefix(_marker(_WEAK_MARKER, entry, symbols))) for line, entry in entries]
    return entries


def _remark_on(word: str, symbols: set[str]) -> str | None:
    """What a user should know if an entry is not searched as it looks, or cannot be found for what it holds."""
    strange = [character for character in word if _is_strange(character, symbols)]
    if strange:
        return f"{word!r} cannot be found: {strange[0]!r} is not a letter, and is not in the grid"
    if len(word.split()) > 1:
        return f"{word!r} is searched as one word, {''.join(word.split())!r}; put a comma between two words"
    return None


def _is_no_word(entry: str, symbols: set[str]) -> bool:
    """Whether an entry is only figures and punctuation, such as a rule, though the grid is all letters."""
    return entry.isascii() and not any(map(_is_letter, entry)) and all(map(_is_letter, symbols))


def _entries(document: str, symbols: set[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(document.split("\n"), 1):
        if re.fullmatch(r'"?sep=."?', line.strip()):
            continue
        for field in _SEPARATORS.split(line.partition("#")[0]):
            for part in _without_markers(field.strip(), symbols):
                entry = part.strip(_QUOTES)
                entry = entry.removeprefix(_marker(_TIGHT_MARKER, entry, symbols))
                if entry:
                    yield number, entry


def _without_markers(field: str, symbols: set[str]) -> list[str]:
    """A field that starts with a marker may hold several entries, as in "1. cat   2. dog"."""
    field = re.sub(r"^(\d+) [-\u2013] ", r"\1. ", field)
    if not _marker(_SPACED_MARKER, field, symbols):
        return [field]
    return _SPACED_MARKER.split(field)


def _marker(pattern: re.Pattern[str], entry: str, symbols: set[str]) -> str:
    """The marker that the entry starts with, or "". What the grid could spell is no marker."""
    marker = pattern.match(entry)
    if not marker or set(marker[0].strip()) <= symbols:
        return ""
    return marker[0]


def _words_of_object(document: str, file: TextFile) -> list[str]:
    try:
        value = parse_list(document)
    except InputError as cause:
        raise file.error(1, cause) from None
    entries = value.items() if isinstance(value, dict) else [("words", value)]
    lists = [item for key, item in entries if _WORDS_KEY.search(str(key)) and isinstance(item, list)]
    lists = [words for words in lists if all(isinstance(word, str) for word in words)]
    if len(lists) != 1:
        raise file.error(1, 'an object must have its list of words under one key, such as "words"')
    return lists[0]


def _is_letter(character: str) -> bool:
    """Marks and joiners are parts of letters."""
    return character.isalpha() or unicodedata.category(character) in ("Mn", "Mc", "Cf")


def _is_strange(character: str, symbols: set[str]) -> bool:
    return not (_is_letter(character) or character.isspace() or character in symbols)
