"""The tables of one series."""

from collections.abc import Callable, Sequence

from experiments.analysis.statistics import FEWEST_FOR_INTERVAL, fit_growth, median_interval
from experiments.analysis.summary import Cell, Row, Series
from experiments.records import MOST_AUDITED
from experiments.report.document import Entry, Table
from experiments.report.sentences import DASH, TIMES
from experiments.units import format_bytes, format_seconds, three_figures

MOST_ROWS = 200
_LAST = 1e300  # sorts what was not solved after every time
_NOT_COUNTERS = ("parts", "splits", "shards")


def number(value: float | None, write: Callable[[float], str] = lambda value: f"{value:,.0f}") -> Entry:
    return Entry("", style="faint") if value is None else Entry(write(value), value)


def _shown(series: Series) -> tuple[list[Row], str]:
    """The rows that a table has room for, never leaving out one with a finding."""
    rows = [row for index, row in enumerate(series.rows) if index < MOST_ROWS or row.verdict.findings]
    cut = f" Only {len(rows):,} of {len(series.rows):,} instances are shown; runs.csv has them all."
    return rows, cut if len(rows) < len(series.rows) else ""


def agreement_table(series: Series, name: str) -> Table:
    rows, cut = _shown(series)
    published = any(row.case.published is not None for row in rows)
    body = []
    for row in rows:
        case, verdict = row.case, row.verdict
        source = "" if case.published is None else f"{case.published:,} ({case.published_in})"
        body.append(
            [
                Entry(case.instance, case.size),
                Entry(row.answer, verdict.count),
                *([Entry(source, case.published)] if published else []),
                number(sum(cell.finished for cell in row.cells.values())),
                Entry(
                    verdict.verdict,
                    None,
                    "good" if verdict.verdict == "agree" else "bad" if verdict.disagreements else "faint",
                ),
                Entry(verdict.compared),
            ]
        )
    header = [
        "Instance",
        "Solutions",
        *(["Published (OEIS)"] if published else []),
        "Backends finished",
        "Verdict",
        "Compared",
    ]
    caption = f"Agreement on {series.title}."
    if any(row.verdict.compared == "counts" for row in rows):
        caption += f" Sets of solutions are compared where two backends can list them in time, up to {MOST_AUDITED:,}."
    return Table(f"{name}-agreement", caption + cut, header, body, (0, len(header) - 2, len(header) - 1))


def time_entry(cell: Cell | None, best: bool = False) -> Entry:
    if cell is None:
        return Entry("not run", _LAST, "faint")
    if not cell.solved:
        return Entry(str(cell), _LAST, "bad" if cell.wrong or cell.status == "error" else "faint")
    detail = ""
    if len(cell.times) > 1:
        low, high = map(format_seconds, median_interval(cell.times))
        detail = f"{low.removesuffix(high[high.index(' ') :])}{DASH}{high}"
    return Entry(str(cell), cell.seconds, "best" if best else "", detail)


def spread_of(series: Series) -> str:
    """What the figures beside each median are."""
    counts = {len(cell.times) for row in series.rows for cell in row.cells.values() if cell.solved}
    if max(counts, default=1) == 1:
        return "from one run each, so with no interval"
    if min(counts) >= FEWEST_FOR_INTERVAL:
        return "with the 95% interval of each median"
    if max(counts) < FEWEST_FOR_INTERVAL:
        return f"with the range of the runs, since a 95% interval needs {FEWEST_FOR_INTERVAL} repetitions"
    return f"with the 95% interval of each median, or the range where there are fewer than {FEWEST_FOR_INTERVAL} runs"


def times_table(series: Series, name: str) -> Table:
    rows, cut = _shown(series)
    body = []
    for row in rows:
        solved = [backend for backend in series.backends if row.solved_by(backend)]
        best = min(solved, key=lambda backend: row.cells[backend].seconds, default=None)
        body.append(
            [
                Entry(row.case.instance, row.case.size),
                *(time_entry(row.cells.get(b), b == best) for b in series.backends),
            ]
        )
    caption = f"Median time on {series.title}, {spread_of(series)}. The fastest is in bold.{cut}"
    return Table(f"{name}-times", caption, ["Instance", *series.backends], body)


def hardest_shared(series: Series, backends: Sequence[str]) -> Row | None:
    """Of the instances that most of `backends` solved, the one that took them longest."""

    def merit(row: Row) -> tuple[int, float]:
        times = [row.cells[backend].seconds for backend in backends if row.solved_by(backend)]
        return len(times), sum(times)

    row = max(series.rows, key=merit)
    return row if merit(row)[0] else None


def cost_table(series: Series, row: Row, name: str) -> Table:
    body = []
    for backend in filter(row.solved_by, series.backends):
        cell = row.cells[backend]
        build, search = (cell.median_of(field) or 0.0 for field in ("build_seconds", "solve_seconds"))
        share = number(build / ((build + search) or 1), lambda value: f"{value:.0%}")
        times = [number(seconds, format_seconds) for seconds in (build, search)]
        body.append([Entry(backend), *times, share, number(cell.median_of("peak_memory_bytes"), format_bytes)])
    caption = (
        f"Build against search time, and peak resident memory, on {row.case.problem} {row.case.instance}. "
        "Memory includes Python and the backend's library."
    )
    return Table(f"{name}-costs", caption, ["Backend", "Build", "Search", "Share in build", "Peak memory"], body)


def counters_table(series: Series, row: Row, name: str) -> Table | None:
    cells = {backend: row.cells[backend] for backend in series.backends if row.solved_by(backend)}
    names = dict.fromkeys(key for cell in cells.values() for key in cell.runs[0].statistics if key not in _NOT_COUNTERS)
    body = [
        [
            Entry(backend),
            number(cell.seconds, format_seconds),
            *(number(cell.median_of(key)) for key in names),
        ]
        for backend, cell in cells.items()
        if names.keys() & cell.runs[0].statistics
    ]
    caption = f"Time beside each backend's own counters, on {row.case.problem} {row.case.instance}."
    return Table(f"{name}-counters", caption, ["Backend", "Time", *map(str.capitalize, names)], body) if body else None


def growth_table(series: Series, name: str) -> Table | None:
    sizes = [row.case.size or 0 for row in series.rows]
    if not series.is_sized or sizes[-1] - sizes[0] > 4 * len(sizes):  # a factor for each step needs close sizes
        return None
    body = []
    for backend in series.backends:
        solved = [(row.case.size or 0, row.cells[backend]) for row in series.rows if row.solved_by(backend)]
        time = fit_growth([(size, cell.seconds) for size, cell in solved])
        if time:
            nodes = fit_growth([(size, cell.median_of("nodes") or 0) for size, cell in solved if size >= time.smallest])
            factors = [number(fit and fit.factor, lambda value: three_figures(value) + TIMES) for fit in (time, nodes)]
            body.append([Entry(backend), *factors, Entry(f"{time.smallest}{DASH}{time.largest}", time.largest)])
    caption = f"Growth on {series.title}: the fitted factor for each step of N."
    return Table(f"{name}-growth", caption, ["Backend", "Time", "Nodes", "N fitted"], body) if body else None
