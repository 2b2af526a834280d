"""A list of words: one on each line, or several with commas between, perhaps numbered or with bullets."""

import re
import unicodedata
from collections.abc import Iterator

from solvers.errors import InputError
from solvers.formats.files import TextFile
from solvers.formats.puzzles.nested_lists import parse_list
from solvers.formats.puzzles.word_search.grids import SEPARATORS, WORDS_KEY, without_fences

_QUOTES = " \"'[]\u201c\u201d\u2018\u2019"
_NUMBER = r"\(?\d+[.):\]]+"
_BULLET = r"\[[ xX]?\]|[-*+>·\u2010-\u2015\u2022\u2023\u2043\u2190-\u21ff\u2212\u2219\u25a0-\u27bf\uf0a7\uf0b7]+"
_SPACED_MARKER = re.compile(rf"(?:^|\s)[\"']?(?:(?:{_NUMBER}|\(?[A-Za-z]\)|{_BULLET})(?:\s+|$))+")
_TIGHT_MARKER = re.compile(rf"(?:{_NUMBER}|{_BULLET})(?=[^\W\d])")
_WEAK_MARKER = re.compile(r"\d+\s+(?=[^\W\d])|(?:[A-Za-z]|[ivx]+|[IVX]+)\.\s+")  # but "7 up" and "J. Smith" are entries


def read_words(file: TextFile, symbols: set[str]) -> list[tuple[int, str]]:
    """Each entry, with its line. `symbols` are the grid's characters, which cannot be told from a marker's."""
    document = without_fences(file.whole())
    if document.lstrip().startswith("{"):
        return [(1, word) for word in _words_of_object(document, file)]
    entries = list(_entries(document, symbols))
    marked = [entry for _, entry in entries if _marker(_WEAK_MARKER, entry, symbols)]
    if len(marked) > 1 and 2 * len(marked) > len(entries):
        return [(line, entry.removeprefix(_marker(_WEAK_MARKER, entry, symbols))) for line, entry in entries]
    return entries


def remark_on(word: str, symbols: set[str]) -> str | None:
    """What a user should know if an entry is not searched as it looks, or cannot be found for what it holds."""
    strange = [character for character in word if _is_strange(character, symbols)]
    if strange:
        return f"{word!r} cannot be found: {strange[0]!r} is not a letter, and is not in the grid"
    if len(word.split()) > 1:
        return f"{word!r} is searched as one word, {''.join(word.split())!r}; put a comma between two words"
    return None


def is_no_word(entry: str, symbols: set[str]) -> bool:
    """Whether an entry is only figures and punctuation, such as a rule, though the grid is all letters."""
    return entry.isascii() and not any(map(_is_letter, entry)) and all(map(_is_letter, symbols))


def _entries(document: str, symbols: set[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(document.split("\n"), 1):
        if re.fullmatch(r'"?sep=."?', line.strip()):
            continue
        for field in SEPARATORS.split(line.partition("#")[0]):
            for part in _without_markers(field.strip(), symbols):
                entry = part.strip(_QUOTES)
                entry = entry.removeprefix(_marker(_TIGHT_MARKER, entry, symbols))
                if entry:
                    yield number, entry


def _without_markers(field: str, symbols: set[str]) -> list[str]:
    """A field that starts with a marker may hold several entries, as in "1. cat   2. dog"."""
    field = re.sub(r"^(\d+) [-\u2013] ", r"\1. ", field)
    marker = _SPACED_MARKER.match(field)
    if not marker or set(marker[0].strip()) <= symbols:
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
    lists = [item for key, item in entries if WORDS_KEY.search(str(key)) and isinstance(item, list)]
    lists = [words for words in lists if all(isinstance(word, str) for word in words)]
    if len(lists) != 1:
        raise file.error(1, 'an object must have its list of words under one key, such as "words"')
    return lists[0]


def _is_letter(character: str) -> bool:
    """Marks and joiners are parts of letters."""
    return character.isalpha() or unicodedata.category(character) in ("Mn", "Mc", "Cf")


def _is_strange(character: str, symbols: set[str]) -> bool:
    return not (_is_letter(character) or character.isspace() or character in symbols)
