"""What hand-written searches spend: nodes against N, checks, memory, and what each heuristic changes."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from experiments.analysis.summary import Cell, Row, Series
from experiments.report import figures
from experiments.report.document import Block, Entry, Figure, Paragraph, Table
from experiments.report.plotting import Styles, plot_size
from experiments.report.sentences import TIMES, name_of
from experiments.report.tables import hardest_shared, instance_heading, number
from experiments.units import format_bytes, format_seconds, three_figures

_PLAIN = {"order": "static", "values": "static", "inference": "none"}
_LARGEST_GUIDED = 30  # beyond this N, N! would flatten every other line


def effort(series: Series, name: str, styles: Styles) -> Iterator[Block]:
    """Those of the figures and tables that the series has the runs for."""

    def plot(kind: str, caption: str, value: Callable[[Cell], float | None], **how: object) -> Iterator[Figure]:
        measured = [row for row in series.rows if any(cell.solved and value(cell) for cell in row.cells.values())]
        if series.is_sized and len(measured) > 2:
            draw = partial(figures.against_size, series=series, styles=styles, value=value, **how)  # type: ignore[arg-type]
            yield Figure(f"{name}-{kind}", caption, draw, plot_size(series.backends))

    guided = series.rows[0].case.problem == "queens" and all(
        (row.case.size or 0) <= _LARGEST_GUIDED for row in series.rows
    )
    caption = "Nodes (values placed) against N. Searches that make the same choices share one line."
    guides = {}
    if guided:
        caption += " N^N counts the boards with one queen in each row, and N! those with one in each column too."
        guides = {"N!": lambda n: float(math.factorial(n)), "N^N": lambda n: float(n**n)}
    yield from plot("nodes", caption, lambda cell: cell.median_of("nodes"), axis=("nodes", _magnitude), guides=guides)
    yield from _scan_against_sets(series, name)
    yield from _memory_in_words(series)
    yield from plot("heap", "The peak of Python's heap while counting.", _heap, axis=("bytes", _magnitude), guides={})
    yield from _heuristics(series, name)


def _magnitude(value: float) -> str:
    if value < 1e6:
        return f"{value:,g}"
    leading, exponent = f"{value:.0e}".split("e+")
    power = "10" + str(int(exponent)).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return power if leading == "1" else f"{leading}{TIMES}{power}"


def _heap(cell: Cell) -> float | None:
    return cell.audit.heap_bytes if cell.audit else None


def _ratio(value: float | None, base: float | None) -> Entry:
    return number(value / base if value and base else None, lambda ratio: three_figures(ratio) + TIMES)


def _both(series: Series, *backends: str) -> list[tuple[Row, list[Cell]]]:
    return [(row, [row.cells[b] for b in backends]) for row in series.rows if all(map(row.solved_by, backends))]


def _scan_against_sets(series: Series, name: str) -> Iterator[Block]:
    body = []
    for row, (scan, sets) in _both(series, "scan", "sets")[-6:]:
        checks = [cell.median_of("checks") for cell in (scan, sets)]
        times = [number(cell.seconds, format_seconds) for cell in (scan, sets)]
        body.append(
            [
                Entry(row.case.instance, row.case.size),
                number(sets.median_of("nodes")),
                *map(number, checks),
                _ratio(*checks),
                *times,
                _ratio(scan.seconds, sets.seconds),
            ]
        )
    if series.is_sized and len(body) > 1:
        caption = (
            "What the O(1) check of sets saves over the O(N) check of scan. Both place the same queens, "
            "but scan compares a square with each earlier queen, and sets looks it up once."
        )
        header = [instance_heading(series.rows), "Nodes"]
        header += ["Checks, scan", "Checks, sets", "Ratio", "Time, scan", "Time, sets", "Ratio"]
        yield Table(f"{name}-checks", caption, header, body)


def _memory_in_words(series: Series) -> Iterator[Block]:
    for keeper in (backend for backend in series.backends if backend.endswith(":keep=true")):
        pairs = [(row, list(map(_heap, cells))) for row, cells in _both(series, keeper.partition(":")[0], keeper)]
        for row, (counting, keeping) in [pair for pair in pairs if all(pair[1])][-1:]:
            yield Paragraph(
                f"Counting needs O(N) memory: one board and one frame for each row, {format_bytes(counting or 0)} on "
                f"{name_of(row.case)}. Keeping all {row.answer} solutions, as {keeper} does, "
                f"takes {format_bytes(keeping or 0)}."
            )


def _heuristics(series: Series, name: str) -> Iterator[Block]:
    variants = [backend for backend in series.backends if backend.partition(":")[0] == "backtracking"]
    row = hardest_shared(series, variants) if len(variants) > 1 else None
    if row is None:
        return
    cells = [row.cells[backend] for backend in variants if row.solved_by(backend)]
    base = next((cell for cell in cells if cell.runs[0].options == _PLAIN), cells[0])
    body = []
    for cell in cells:
        nodes = cell.median_of("nodes")
        body.append(
            [
                *(Entry(str(cell.runs[0].options.get(option))) for option in _PLAIN),
                number(nodes),
                _ratio(nodes, base.median_of("nodes")),
                number(cell.seconds, format_seconds),
                _ratio(cell.seconds, base.seconds),
                number(nodes and cell.seconds / nodes, format_seconds),
            ]
        )
    caption = (
        f"What each heuristic saves in nodes and costs in time, on {name_of(row.case)}. "
        f"Ratios are to {base.runs[0].backend}; less is better."
    )
    header = ["Order", "Values", "Inference", "Nodes", "Ratio", "Time", "Ratio", "Time for each node"]
    yield Table(f"{name}-heuristics", caption, header, body, (0, 1, 2), labels=3)
