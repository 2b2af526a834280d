"""The tables of one series: its answers, its times, and those times as ratios to one backend's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from experiments.analysis.statistics import FEWEST_FOR_INTERVAL, fit_growth, median_interval
from experiments.analysis.summary import Cell, Row, Series, median_of_numbers
from experiments.analysis.verdict import Verdict
from experiments.records import MOST_AUDITED
from experiments.report.document import Block, Entry, Fold, Table, Tier
from experiments.report.sentences import DASH, TIMES, name_of, sole_source
from experiments.units import format_bytes, format_seconds, in_words, plural, three_figures

MOST_ROWS = 200
_NOT_COUNTERS = ("parts", "splits", "shards")


def number(value: float | None, write: Callable[[float], str] = lambda value: f"{value:,.0f}") -> Entry:
    return Entry("", style="faint") if value is None else Entry(write(value), value)


def whole_number(value: int | None) -> Entry:
    """Written exactly, however large."""
    return number(value, "{:,}".format)


def rows_shown(series: Series) -> tuple[list[Row], str]:
    """The rows that a table has room for, never leaving out one with a finding."""
    rows = [row for index, row in enumerate(series.rows) if index < MOST_ROWS or row.verdict.findings]
    cut = f" Only {len(rows):,} of {len(series.rows):,} instances are shown; runs.csv has them all."
    return rows, cut if len(rows) < len(series.rows) else ""


def instance_heading(rows: Sequence[Row]) -> str:
    """For the column of their labels: "N" only if each label is nothing but its size."""
    return "N" if all(row.case.instance == str(row.case.size) for row in rows) else "Instance"


def agreement_table(series: Series, name: str) -> Table:
    """Each instance's answer and verdict, and the check that they rest on."""
    rows, cut = rows_shown(series)
    published = any(row.verdict.published for row in rows)
    columns = series.task.answer_columns
    header = [instance_heading(rows), *map(str.capitalize, columns)]
    if published:
        header.append("Published")
    header += ["Backends finished", "Verdict", "Compared"]
    body = []
    for row in rows:
        line = [Entry(row.case.instance, row.case.size)]
        line += [Entry(*row.shown_in(column)) for column in columns]
        if published:
            line.append(_published(row))
        finished = len({cell.run.backend for cell in row.all_cells.values() if cell.times})
        body.append([*line, number(finished), _verdict(row.verdict), Entry(_checks(row))])
    caption = f"Agreement on {series.title}."
    if any(row.verdict.compared == "counts" for row in rows):
        caption += " The solutions themselves are compared where two backends can list them all in time,"
        caption += f" and there are at most {MOST_AUDITED:,}."
    return Table(f"{name}-agreement", caption + cut, header, body, (0, len(header) - 2, len(header) - 1))


def _published(row: Row) -> Entry:
    figure = row.task.published_figure(row.case)
    if figure is None:
        return Entry("")
    return Entry(f"{figure:,} ({row.case.published_source})", figure)


def _verdict(verdict: Verdict) -> Entry:
    if verdict.verdict == "unconfirmed":
        return Entry(verdict.verdict, style="faint")
    if verdict.verdict == "agree" and verdict.independent:
        return Entry(verdict.verdict, style="good")
    if verdict.verdict == "agree":
        return Entry(verdict.verdict, detail=sole_source(verdict))
    blamed = {
        "wrong": verdict.wrong,
        "disputed": verdict.disputed,
        "wrong formulation": verdict.wrong_formulations,
        "disputed formulations": verdict.disputed_formulations,
    }
    detail = "; ".join(f"{blame}: {in_words(sorted(names))}" for blame, names in blamed.items() if names)
    return Entry(verdict.verdict, style="bad", detail=detail)


def _checks(row: Row) -> str:
    if row.verdict.cut_short_at is not None:
        tried = plural(row.verdict.cut_short_at, "solution")
        return f"{row.verdict.compared}; the check between formulations stopped after {tried}"
    audits = [cell.audit for cell in row.cells.values() if cell.audit]
    in_part = [audit.checked for audit in audits if audit.status == "skipped" and audit.checked]
    if in_part and row.verdict.compared != "solutions" and not any(audit.fault for audit in audits):
        return f"{row.verdict.compared}; the first {min(*in_part, MOST_AUDITED):,} listed are valid"
    return row.verdict.compared


def time_entry(cell: Cell | None, best: bool = False) -> Entry:
    """A median with its spread, or else why there is none to rank."""
    if cell is None:
        return Entry("not run", style="faint")
    text, _, remarks = cell.in_words().partition(" (")
    spread = _spread(cell) if cell.finished else ""
    is_start_up = cell.is_mostly_start_up
    detail = "; ".join(filter(None, [remarks.removesuffix(")"), spread, "much start-up" if is_start_up else ""]))
    if cell.solved:
        return Entry(text, cell.seconds, "best" if best else "", detail, is_start_up=is_start_up)
    is_bad = cell.blame or cell.status == "error"
    style: Literal["bad", "faint"] = "bad" if is_bad else "faint"
    if cell.finished:
        return Entry(text, cell.seconds, style, detail, tier=Tier.TIME_ONLY)
    never_in_time = cell.status == "timeout" and not cell.times and not cell.blame_anywhere and not is_start_up
    return Entry(text, None, style, detail, exceeds=cell.limit if never_in_time else None)


def _spread(cell: Cell) -> str:
    if len(cell.times) == 1:
        return ""
    low, high = map(format_seconds, median_interval(cell.times))
    unit = high[high.index(" ") :]
    return f"{low.removesuffix(unit)}{DASH}{high}"


def spread_of(series: Series) -> str:
    """What the figures beside each median are."""
    counts = {len(cell.times) for row in series.rows for cell in row.cells.values() if cell.finished}
    if not counts:
        return "though no backend finished all its runs"
    if max(counts) == 1:
        return "from one run each, so with no interval"
    if min(counts) >= FEWEST_FOR_INTERVAL:
        return "with the 95% interval of each median"
    if max(counts) < FEWEST_FOR_INTERVAL:
        return f"with the range of the runs, since a 95% interval needs {FEWEST_FOR_INTERVAL} repetitions"
    return f"with the 95% interval of each median, or the range where there are fewer than {FEWEST_FOR_INTERVAL} runs"


def times_table(series: Series, name: str) -> Table:
    rows, cut = rows_shown(series)
    body = []
    for row in rows:
        times = [time_entry(row.cells.get(backend), backend == row.fastest) for backend in series.backends]
        body.append([Entry(row.case.instance, row.case.size), *times])
    caption = f"Median time on {series.subject}, {spread_of(series)}. "
    caption += "The lowest is in bold, even where its lead could be noise."
    if series.blame.keys() & series.backends:
        caption += " A backend that is wrong or disputed is never in bold."
    header = [instance_heading(rows), *series.backends]
    return Table(f"{name}-times", caption + cut, header, body, holds_times=True)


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
        build = cell.median_of("build_seconds") or 0.0
        search = cell.median_of("solve_seconds") or 0.0
        share = number(build / ((build + search) or 1), lambda value: f"{value:.0%}")
        times = [number(seconds, format_seconds) for seconds in (build, search)]
        body.append([Entry(backend), *times, share, number(cell.median_of("peak_memory_bytes"), format_bytes)])
    caption = (
        f"The time to build and to search, and the peak resident memory, on {name_of(row.case)}. "
        "Memory includes Python and the backend's library."
    )
    return Table(f"{name}-costs", caption, ["Backend", "Build", "Search", "Share in build", "Peak memory"], body)


def counters_table(series: Series, row: Row, name: str) -> Table | None:
    cells = {backend: row.cells[backend] for backend in series.backends if row.solved_by(backend)}
    names = dict.fromkeys(key for cell in cells.values() for key in cell.runs[0].statistics if key not in _NOT_COUNTERS)
    names = {key: None for key in names if any(cell.median_counter(key) is not None for cell in cells.values())}
    body = [
        [
            Entry(backend),
            number(cell.seconds, format_seconds),
            *(_counter(cell, key) for key in names),
        ]
        for backend, cell in cells.items()
        if names.keys() & cell.runs[0].statistics
    ]
    caption = f"Each backend's time and its own counters, on {name_of(row.case)}. Each is the median over its runs."
    header = ["Backend", "Time", *(key.replace("_", " ").capitalize() for key in names)]
    return Table(f"{name}-counters", caption, header, body) if body else None


def time_outs_table(series: Series, name: str) -> Table | None:
    """How far the runs got that met the time limit."""
    body = []
    for row in series.rows:
        for backend, cell in row.cells.items():
            stopped = [run for run in cell.runs if run.status == "timeout"]
            measures = [
                number(median_of_numbers(run.statistics.get("nodes") for run in stopped)),
                number(median_of_numbers(run.cpu_seconds for run in stopped), format_seconds),
                number(median_of_numbers(run.peak_memory_bytes for run in stopped), format_bytes),
            ]
            if any(measure.text for measure in measures):
                body.append([Entry(row.case.instance, row.case.size), Entry(backend), *measures])
    caption = "How far each backend got where it met the time limit. Each is the median over the runs that did."
    if len(body) > MOST_ROWS:
        caption += f" These are the first {MOST_ROWS} of {len(body):,}; runs.csv has them all."
    header = [instance_heading(series.rows), "Backend", "Nodes", "Processor time", "Peak memory"]
    return Table(f"{name}-time-outs", caption, header, body[:MOST_ROWS], (0, 1), labels=2) if body else None


def _counter(cell: Cell, key: str) -> Entry:
    value = cell.median_counter(key)
    if isinstance(cell.runs[0].statistics.get(key), bool):
        return Entry("yes" if all(run.statistics.get(key) for run in cell.runs if run.finished) else "no")
    if key.endswith("_seconds"):
        return number(value, format_seconds)
    if value is not None and abs(value) < 100 and value % 1:  # rounding would turn a short time into 0
        return number(value, three_figures)
    return number(value)


def growth_table(series: Series, name: str) -> Table | None:
    """The factor by which time and nodes grow with each step of N."""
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
    caption = f"Growth on {series.title}: the fitted factor by which time and nodes grow when {series.axis} rises by 1."
    header = ["Backend", "Time", "Nodes", f"{series.axis} fitted"]
    return Table(f"{name}-growth", caption, header, body) if body else None


def with_ratios(blocks: Iterable[Block], baseline: str) -> Iterator[Block]:
    """The blocks, with a table of ratios after each table of times that has the baseline.

    The page's baseline.js follows the same rules.
    """
    for block in blocks:
        if isinstance(block, Fold):
            yield replace(block, blocks=list(with_ratios(block.blocks, baseline)))
            continue
        yield block
        if isinstance(block, Table) and block.holds_times and baseline in block.header[block.labels :]:
            yield _ratios(block, baseline)


def _ratios(times: Table, baseline: str) -> Table:
    labels = times.labels
    column = times.header.index(baseline, labels)
    rows = [[*row[:labels], *(_ratio(entry, row[column]) for entry in row[labels:])] for row in times.rows]
    caption = (
        f"The times in the previous table, as multiples of those of {baseline}: under 1{TIMES} is faster. "
        "A time-out gives only a bound, and where there is no ratio the time is shown."
    )
    name = times.name.removesuffix("-times") + "-ratios"
    return replace(times, name=name, caption=caption, rows=rows, holds_times=False)


def _ratio(own: Entry, base: Entry) -> Entry:
    if _gives_ratios(own) and _gives_ratios(base):
        if own.order and base.order:
            ratio = own.order / base.order
            return Entry(three_figures(ratio) + TIMES, ratio)
        if own.exceeds and base.order:
            ratio = own.exceeds / base.order
            return Entry(f"> {three_figures(ratio)}{TIMES}", ratio, "faint", tier=Tier.LOWER_BOUND)
        if own.order and base.exceeds:
            ratio = own.order / base.exceeds
            return Entry(f"< {three_figures(ratio)}{TIMES}", ratio, "faint")
    return own._replace(tier=Tier.TIME_ONLY, style="bad" if own.style == "bad" else "faint")


def _gives_ratios(time: Entry) -> bool:
    return time.tier == Tier.COMPARABLE and not time.is_start_up
