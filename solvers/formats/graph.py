"""Graphs in the DIMACS format of .col files."""

import warnings
from pathlib import Path
from typing import NamedTuple

from solvers.errors import InputError
from solvers.formats.files import TextFile, whole_numbers

MOST_VERTICES = 1_000_000

_KINDS = ("edge", "edges", "col")


class Graph(NamedTuple):
    """The vertices count from 0. The edges are sorted, each once, with the lesser end first."""

    vertices: int
    edges: list[tuple[int, int]]


def read_graph(path: Path) -> Graph:
    """Read a file of `c` comments, one line `p edge VERTICES EDGES`, and then `e FROM TO` lines that count from 1.

    An edge from a vertex to itself is left out, with a warning: published colourings of such graphs ignore it.
    Raises InputError, with the line, for a file of another form.
    """
    file = TextFile(str(path), Path())
    vertices = None
    promised = 0
    listed = []
    loops = []  # the numbers of their lines
    number = 1
    for number, line in file.lines():
        words = line.lower().split()
        if not words or words[0] == "c":
            continue
        try:
            if vertices is None:
                vertices, promised = _header(words)
                continue
            one, other = _edge(words, vertices)
        except InputError as error:
            raise file.error(number, error) from None
        if one == other:
            loops.append(number)
        else:
            listed.append((one, other))
    if vertices is None:
        raise file.error(number, "the file ends with no line such as 'p edge 25 160'")
    edges = sorted(set(listed))
    lines = len(listed) + len(loops)
    fewest = len(edges) if len(listed) == 2 * len(edges) else len(listed)  # edges listed twice may count once
    if lines < promised:
        raise file.error(number, f"the file ends after {lines:,} of its {promised:,} edges")
    if not any(count <= promised <= count + len(loops) for count in (fewest, len(listed))):
        raise file.error(number, f"the file has {lines:,} edges, but its p line says {promised:,}")
    if loops:
        note = f"self-loops are left out, since no colouring could have one: {len(loops):,}, from this line on"
        warnings.warn_explicit(note, UserWarning, file.name, loops[0])
    return Graph(vertices, edges)


def _header(words: list[str]) -> tuple[int, int]:
    if len(words) != 4 or words[0] != "p" or words[1] not in _KINDS:
        raise InputError("expected a comment that starts with 'c ', or a line such as 'p edge 25 160'")
    vertices, edges = whole_numbers(words[2:])
    if not 1 <= vertices <= MOST_VERTICES:
        raise InputError(f"a graph has 1 to {MOST_VERTICES:,} vertices, not {vertices:,}")
    return vertices, edges


def _edge(words: list[str], vertices: int) -> tuple[int, int]:
    if len(words) != 3 or words[0] != "e":
        raise InputError("expected a comment that starts with 'c ', or an edge such as 'e 1 2'")
    ends = whole_numbers(words[1:])
    for end in ends:
        if not 1 <= end <= vertices:
            raise InputError(f"there is no vertex {end}: they are 1 to {vertices}")
    return min(ends) - 1, max(ends) - 1
