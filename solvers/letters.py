"""Text as a reader sees it: letters, in one case and one encoding."""

import unicodedata
from functools import lru_cache

DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"
_CAPITAL_DOTTED_I = "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}"
DOTTED_I = "i\N{COMBINING DOT ABOVE}"  # the lower case of that capital, in every language but Turkish


def clusters_of(text: str) -> list[str]:
    """Unicode's grapheme clusters, such as a letter with its accents. Spaces are left out."""
    text = "".join(text.split())
    if text.isascii():
        return list(text)
    import regex

    return list(regex.findall(r"\X", text))


def syllables_of(text: str) -> list[str]:
    """Like `clusters_of`, but the few marks that Unicode sets apart, as in Burmese, stay with their letter."""
    syllables: list[str] = []
    for cluster in clusters_of(text):
        if syllables and unicodedata.category(cluster[0]).startswith("M"):
            syllables[-1] += cluster
        else:
            syllables.append(cluster)
    return syllables


def folded(text: str) -> str:
    """In lower case and one encoding, without spaces."""
    if text.isascii():
        return "".join(text.lower().split())
    return "".join(map(_folded_cluster, clusters_of(text)))


@lru_cache(maxsize=4096)
def letters_of(text: str) -> tuple[str, ...]:
    """The smallest parts of the text that a cell could hold, folded. An Indic conjunct is split after its virama."""
    if text.isascii():
        return tuple(folded(text))
    import regex

    clusters = clusters_of(folded(text))
    return tuple(letter for cluster in clusters for letter in regex.split(r"(?<=\p{ccc=9})(?=\p{L})", cluster))


def is_turkish(text: str) -> bool:
    """Whether the text has a letter that shows I to be the capital of the dotless i, and not of i."""
    text = unicodedata.normalize("NFC", text)
    return DOTLESS_I in text or _CAPITAL_DOTTED_I in text


def turkish(text: str) -> str:
    """With I and i respelled so that ordinary folding keeps them apart, and pairs them as Turkish does."""
    respelled = {"I": DOTLESS_I, "i": DOTTED_I}
    parts = unicodedata.normalize("NFC", text).split(" ")
    return " ".join("".join(respelled.get(cluster, cluster) for cluster in clusters_of(part)) for part in parts)


def _folded_cluster(cluster: str) -> str:
    result = unicodedata.normalize("NFC", unicodedata.normalize("NFD", cluster).casefold())
    return "ß" if result == "ss" else result
