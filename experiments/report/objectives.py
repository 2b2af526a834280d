"""What a series of optimisations adds to the report: a ranking, each backend's best, and its way there."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from experiments.analysis.ranking import rank
from experiments.analysis.regrouping import formulation_in_words, paired
from experiments.analysis.summary import Cell, Row, Series
from experiments.report import figures
from experiments.report.document import Block, Entry, Paragraph, Table, folded
from experiments.report.formulations import formulation_panels
from experiments.report.plotting import Styles, in_panels, only, plot
from experiments.report.sentences import name_of
from experiments.report.tables import number, rows_shown, whole_number
from experiments.units import format_gap, format_seconds, plural

MOST_PLOTS = 6  # in one series
_PANEL_HEIGHT = 2.8  # inches


def objectives(series: Series, name: str, styles: Styles) -> Iterator[Block]:
    """Nothing, unless the series optimises."""
    if not series.task.improves or not series.backends:
        return
    yield from folded("Objectives, bounds and gaps", [*_ranking(paired(series), name), _bests(series, name)])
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
    yield Table(f"{name}-order", caption, ["Backend", "Proved", "Instances with the best value", "PAR-2"], body)


def _bests(series: Series, name: str) -> Table:
    rows, cut = rows_shown(series)
    labels = ["Instance", "Backend"]
    has_formulations = len(series.formulations) > 1
    if has_formulations:
        labels.append("Formulation")
    body = []
    for row in rows:
        for backend, part in product(series.backends, row.parts.values() or [row]):
            if row.task.improves and part.attempted_by(backend):
                line = [Entry(row.case.instance, row.case.size), Entry(backend)]
                if has_formulations:
                    line.append(_formulation(row, part))
                cell = part.cells[backend]
                is_best = cell.objective == row.best and not cell.blame_anywhere and not part.is_doubted
                body.append([*line, *_entries(cell, is_best)])
    caption = (
        f"Each backend's best valid solution on {series.title}, and its own bound. "
        "The best objective on each instance is in bold. "
        "The gap is the distance from the objective to the bound, as a share of the objective. "
        "Of several runs, the one with the median objective is shown, with the range if they differ."
    )
    header = [*labels, "Outcome", "Objective", "Bound", "Gap", "Found after"]
    return Table(f"{name}-objectives", caption + cut, header, body, range(len(labels) + 1), labels=len(labels))


def _formulation(row: Row, part: Row) -> Entry:
    if part.is_doubted:
        blame = row.verdict.blame_of_formulation(part.formulation or "")
        return Entry(formulation_in_words(part), style="bad", detail=blame or "in doubt")
    return Entry(formulation_in_words(part))


def _entries(cell: Cell, is_best: bool) -> list[Entry]:
    run = cell.median_run
    found_after = run.improvements[-1][0] if run.improvements else None
    objective = whole_number(run.objective)._replace(detail=cell.objective_range)
    if is_best and run.objective is not None:
        objective = objective._replace(style="best")
    amounts = [objective, whole_number(run.bound), number(run.gap, format_gap)]
    return [_outcome(cell), *amounts, number(found_after, format_seconds)]


def _outcome(cell: Cell) -> Entry:
    if cell.blame:
        return Entry(cell.blame, style="bad")
    if not cell.finished:
        return Entry(f"not proved ({cell.status})", style="bad" if cell.status == "error" else "faint")
    return Entry("no solution" if cell.run.objective is None else "proved")


def _plots(series: Series, name: str, styles: Styles) -> Iterator[Block]:
    panels = None
    if len(series.formulations) > 1:
        series, panels = formulation_panels(series, styles)
    plottable = [row for row in series.rows if any(cell.median_run.improvements for cell in row.cells.values())]
    hardest = {row.case.key for row in sorted(plottable, key=_time_spent)[-MOST_PLOTS:]}
    for place, row in enumerate(plottable, 1):
        if row.case.key in hardest:
            caption = (
                f"The best objective so far against time, on {name_of(row.case)}, "
                "from one run of each backend that found a solution. "
                "The scale is logarithmic in the distance from the best value. "
                "A marker in a shaded band shows when that backend proved the optimum."
            )
            draw = partial(figures.objective_against_time, series=series, row=row)
            if panels:
                yield in_panels(f"{name}-objective-{place}", caption, draw, panels, _PANEL_HEIGHT)
            else:
                yield plot(f"{name}-objective-{place}", caption, draw, only(series.backends, styles))
    if len(plottable) > MOST_PLOTS:
        yield Paragraph(f"Only the {MOST_PLOTS} slowest instances are plotted; runs.csv has every run's improvements.")


def _time_spent(row: Row) -> float:
    return sum(max(cell.times_or_limit, default=0.0) for cell in row.cells.values())
