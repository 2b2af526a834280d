"""What a series of optimisations adds to the report: a ranking, each backend's best, and its way there."""

from collections.abc import Iterator
from functools import partial

from experiments.analysis.ranking import rank
from experiments.analysis.summary import Cell, Row, Series
from experiments.report import figures
from experiments.report.document import Block, Entry, Paragraph, Table, folded
from experiments.report.plotting import Styles, only, plot
from experiments.report.sentences import name_of
from experiments.report.tables import number, rows_shown, whole_number
from experiments.units import format_gap, format_seconds, plural

MOST_PLOTS = 6  # in one series


def objectives(series: Series, name: str, styles: Styles) -> Iterator[Block]:
    """Nothing, unless the series optimises."""
    if not series.task.improves or not series.backends:
        return
    yield from folded("Objectives, bounds and gaps", [*_ranking(series, name), _bests(series, name)])
    yield from folded("The objective against time", _plots(series, name, styles))


def _ranking(series: Series, name: str) -> Iterator[Table]:
    ranking = rank([row for row in series.rows if row.task.improves], series.backends)
    if ranking is None or len(ranking.standings) < 2:
        return
    standings = sorted(ranking.standings, key=lambda one: (-len(one.times), -one.bests, one.par2))
    body = [
        [Entry(one.backend), number(len(one.times)), number(one.bests), number(one.par2, format_seconds)]
        for one in standings
    ]
    caption = (
        f"The backends on {plural(len(ranking.rows), 'instance')} of {series.title}. They are ordered by the optima "
        "that they proved, then by how often they had the best objective, then by time. A small lead could be noise. "
        "PAR-2 counts twice the limit for each instance not proved."
    )
    yield Table(f"{name}-order", caption, ["Backend", "Proved", "Best objective", "PAR-2"], body)


def _bests(series: Series, name: str) -> Table:
    rows, cut = rows_shown(series)
    body = [
        [Entry(row.case.instance, row.case.size), Entry(backend), *_entries(row.cells[backend])]
        for row in rows
        for backend in series.backends
        if row.task.improves and row.attempted_by(backend)
    ]
    caption = (
        f"Each backend's best valid solution on {series.title}, and its own bound. "
        "The gap is the distance between the two, as a share of the objective."
    )
    header = ["Instance", "Backend", "Outcome", "Objective", "Bound", "Gap", "Found after"]
    return Table(f"{name}-objectives", caption + cut, header, body, (0, 1, 2), labels=2)


def _entries(cell: Cell) -> list[Entry]:
    run = cell.run
    found_after = run.improvements[-1][0] if run.improvements else None
    amounts = [whole_number(run.objective), whole_number(run.bound), number(run.gap, format_gap)]
    return [_outcome(cell), *amounts, number(found_after, format_seconds)]


def _outcome(cell: Cell) -> Entry:
    if cell.blame:
        return Entry(cell.blame, style="bad")
    if not cell.finished:
        return Entry(f"not proved ({cell.status})", style="bad" if cell.status == "error" else "faint")
    return Entry("no solution" if cell.run.objective is None else "proved")


def _plots(series: Series, name: str, styles: Styles) -> Iterator[Block]:
    plottable = [row for row in series.rows if any(cell.run.improvements for cell in row.cells.values())]
    hardest = {row.case.key for row in sorted(plottable, key=_time_spent)[-MOST_PLOTS:]}
    for place, row in enumerate(plottable, 1):
        if row.case.key in hardest:
            caption = (
                f"The best objective so far against time, on {name_of(row.case)}, "
                "from one run of each backend that found a solution."
            )
            draw = partial(figures.objective_against_time, series=series, row=row)
            yield plot(f"{name}-objective-{place}", caption, draw, only(series.backends, styles))
    if len(plottable) > MOST_PLOTS:
        yield Paragraph(f"Only the {MOST_PLOTS} slowest instances are plotted; runs.csv has every run's improvements.")


def _time_spent(row: Row) -> float:
    return sum(max(cell.times_or_limit, default=0.0) for cell in row.cells.values())
