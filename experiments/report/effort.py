"""What hand-written searches spend: nodes against N, checks, memory, and what each heuristic changes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from experiments.analysis.summary import Cell, Row, Series
from experiments.report import figures
from experiments.report.document import Block, Entry, Figure, Paragraph, Table
from experiments.report.plotting import Styles, only, plot
from experiments.report.sentences import TIMES, name_of
from experiments.report.tables import hardest_shared, instance_heading, number
from experiments.units import format_bytes, format_seconds, three_figures

_PLAIN = {"order": "static", "values": "static", "inference": "none"}
_GUIDES: dict[str, Callable[[int], float]] = {"N!": lambda n: float(math.factorial(n)), "N^N": lambda n: float(n**n)}
_LARGEST_GUIDED = 100  # not far beyond this N, they overflow a float


def effort(series: Series, name: str, styles: Styles) -> Iterator[Block]:
    """Those of the figures and tables that the series has the runs for."""
    yield from _nodes_figure(series, name, styles)
    yield from _scan_against_sets(series, name)
    yield from _memory_in_words(series)
    if measured := _measured(series, _heap):
        draw = partial(figures.against_size, series=measured, value=_heap, axis=("bytes", _magnitude), guides={})
        yield plot(f"{name}-heap", "The peak of Python's heap while counting.", draw, only(measured.backends, styles))
    yield from _heuristics(series, name)


def _measured(series: Series, value: Callable[[Cell], float | None]) -> Series | None:
    """The series, cut to the backends that have the value and to the sizes up to their last; None if too few."""
    cells = [(row, backend) for row in series.rows for backend in row.cells if row.solved_by(backend)]
    having = [(row, backend) for row, backend in cells if value(row.cells[backend])]
    sizes = {row.case.size or 0 for row, _ in having}
    if not series.is_sized or len(sizes) < 3:
        return None
    rows = [row for row in series.rows if (row.case.size or 0) <= max(sizes)]
    return replace(series, rows=rows, backends=list(dict.fromkeys(backend for _, backend in having)))


def _nodes_figure(series: Series, name: str, styles: Styles) -> Iterator[Figure]:
    measured = _measured(series, _nodes)
    if measured is None:
        return
    caption = f"Nodes (values placed) against {series.axis}. Searches that make the same choices share one line."
    guides = _guides(measured)
    if "N!" in guides:
        caption += " N! counts the boards with one queen in each row and each column."
    if "N^N" in guides:
        caption += " N^N counts those with one in each row."
    draw = partial(figures.against_size, series=measured, value=_nodes, axis=("nodes", _magnitude), guides=guides)
    yield plot(f"{name}-nodes", caption, draw, only(measured.backends, styles))


def _guides(series: Series) -> dict[str, Callable[[int], float]]:
    """For queens, those that start low enough to cross the plot."""
    first = series.rows[0].case
    if first.problem != "queens" or (series.rows[-1].case.size or 0) > _LARGEST_GUIDED:
        return {}
    most = max(_nodes(cell) or 0 for row in series.rows for cell in row.cells.values() if cell.solved)
    return {name: guide for name, guide in _GUIDES.items() if guide(first.size or 0) < most}


def _nodes(cell: Cell) -> float | None:
    return cell.median_of("nodes")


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


def _both(series: Series, *specs: str) -> list[tuple[Row, list[Cell]]]:
    """The rows that the backends with these specs solved, under whatever names, each with their cells."""
    labels = {spec: label for label, spec in series.specs.items()}
    backends = [labels.get(spec, spec) for spec in specs]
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
    keepers = {label: spec for label, spec in series.specs.items() if spec.endswith(":keep=true")}
    for keeper, spec in keepers.items():
        pairs = [(row, list(map(_heap, cells))) for row, cells in _both(series, spec.partition(":")[0], spec)]
        for row, (counting, keeping) in [pair for pair in pairs if all(pair[1])][-1:]:
            yield Paragraph(
                f"Counting needs O(N) memory: one board and one frame for each row, {format_bytes(counting or 0)} on "
                f"{name_of(row.case)}. Keeping all {row.answer} solutions, as {keeper} does, "
                f"takes {format_bytes(keeping or 0)}."
            )


def _heuristics(series: Series, name: str) -> Iterator[Block]:
    variants = [label for label, spec in series.specs.items() if spec.partition(":")[0] == "backtracking"]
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
