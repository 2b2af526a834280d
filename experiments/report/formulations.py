"""Formulation against backend: the best pair, a table of all pairs, and a panel for each formulation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from experiments.analysis.ranking import standing
from experiments.analysis.regrouping import (
    best_formulations,
    fastest_cell,
    formulation_in_words,
    on_formulation,
    paired,
    standing_of,
)
from experiments.analysis.summary import Row, Series
from experiments.analysis.verdict import Blame
from experiments.records import cell_name
from experiments.report import figures
from experiments.report.document import Block, Entry, Figure, Paragraph, Table, folded
from experiments.report.plotting import Panel, Styles, in_panels
from experiments.report.tables import rows_shown, spread_of, time_entry
from experiments.report.winners import Win, win, win_entries
from experiments.units import format_seconds, plural

_MOST_PLOTTED = 12  # instances without sizes


def best_pairs(every: list[Series]) -> Iterator[Table]:
    """The headline of the series that have several formulations."""
    body = []
    for series in every:
        if len(series.formulations) > 1:
            body.append([Entry(series.title, is_section=True), *win_entries(_win(series)), Entry(series.ranked_on)])
    if body:
        caption = "The best pair of a backend and a formulation, which is in square brackets. "
        caption += "The other rankings use only the formulation in the last column."
        header = ["Problem", "Best pair", "Margin", "Backends ranked on"]
        yield Table("best-pairs", caption, header, body, range(len(header)))


def _win(series: Series) -> Win:
    pairs = paired(series)
    if not any(row.cells for row in pairs.rows):
        return Win(None, "every formulation is in doubt", "every formulation is in doubt, so none is ranked")
    return win(pairs, pairs.backends)


def formulation_evidence(series: Series) -> Iterator[Paragraph]:
    """Which pair won the series, if it has formulations."""
    if len(series.formulations) == 1:
        yield Paragraph(f"Only {_title(series, series.formulations[0])} was run.", lead="Formulation.")
    elif series.formulations:
        ranked_on = f"Where no formulation is named, the figures are for {series.ranked_on}."
        yield Paragraph(f"{_win(series).sentence}. {ranked_on}", lead="Formulations.")


def formulation_tables(series: Series, name: str, is_open: bool) -> Iterator[Block]:
    """Nothing, unless the series has several formulations."""
    if len(series.formulations) > 1 and series.backends:
        yield _overview(series, name)
        yield from folded("Each formulation, instance by instance", [_details(series, name)], is_open)


def _title(series: Series, formulation: str) -> str:
    remark = standing_of(series, formulation)
    return f"{formulation} ({remark})" if remark else formulation


def _overview(series: Series, name: str) -> Table:
    """On the instances that have every formulation."""
    shared = replace(series, rows=[row for row in series.rows if len(row.parts) == len(series.formulations)])
    best = {backend: best_formulations(shared, backend) for backend in series.backends}
    body = []
    for formulation in series.formulations:
        rows = on_formulation(shared, formulation).rows
        is_doubted = any(row.parts[formulation].is_doubted for row in rows)
        remark = standing_of(series, formulation)
        line = [Entry(formulation, style="bad" if is_doubted else "", detail=remark)]
        for backend in series.backends:
            entry = _par2(rows, backend, series, is_doubted)
            line.append(entry._replace(style="best") if formulation in best[backend] else entry)
        body.append(line)
    caption = (
        f"Formulation against backend, on {plural(len(shared.rows), 'instance')} of {series.title}: PAR-2, the mean "
        "time, counting twice the limit for each instance not solved. "
        "Each backend's best formulation is in bold, even where its lead could be noise. "
    )
    if series.task.improves:
        caption += "Proofs count first, then objectives, then time."
    else:
        caption += "Solving more counts before time."
    return Table(f"{name}-formulations", caption, ["Formulation", *series.backends], body, holds_times=True)


def _par2(rows: list[Row], backend: str, series: Series, is_doubted: bool) -> Entry:
    taken = sum(row.attempted_by(backend) for row in rows)
    if not taken or taken < len(rows):
        return Entry("n/a", style="faint", detail=f"attempted {taken:,}" if taken else "")
    if is_doubted or backend in series.blame:
        return Entry("not ranked", style="faint")
    own = standing(backend, rows, [backend])
    return Entry(format_seconds(own.par2), own.par2, detail=f"{len(own.times):,} solved")


def _details(series: Series, name: str) -> Table:
    rows, cut = rows_shown(series)
    body = []
    for row in rows:
        fastest = fastest_cell(row)
        for formulation, part in row.parts.items():
            blame = row.verdict.blame_of_formulation(formulation)
            answer = series.task.answer_prefix + part.result
            detail = f"{answer}; {blame}" if blame else answer
            labels = [
                Entry(row.case.instance, row.case.size),
                Entry(formulation_in_words(part), style="bad" if blame else "", detail=detail),
            ]
            cells = [part.cells.get(backend) for backend in series.backends]
            body.append([*labels, *(time_entry(cell, cell is fastest) for cell in cells)])
    caption = f"Each formulation's answer on {series.title}, and the median times, {spread_of(series)}. "
    caption += f"The lowest on each instance is in bold.{cut}"
    header = ["Instance", "Formulation", *series.backends]
    return Table(f"{name}-formulation-times", caption, header, body, (0, 1), labels=2, holds_times=True)


def formulation_plot(series: Series, name: str, styles: Styles) -> Iterator[Figure]:
    """The plot of times, once for each formulation, if there are several and the instances fit."""
    if len(series.formulations) < 2 or not (series.is_sized or len(series.rows) <= _MOST_PLOTTED):
        return
    together, panels = formulation_panels(series, styles)
    if any(cell.finished or cell.status == "timeout" for row in together.rows for cell in row.cells.values()):
        caption = f"Median time on {series.title} for each formulation, on a log scale, {spread_of(together)}."
        height = 2.8 if series.is_sized else 0.7 + 0.5 * len(series.rows)
        yield in_panels(f"{name}-times", caption, partial(figures.times, series=together), panels, height)


def formulation_panels(series: Series, styles: Styles) -> tuple[Series, list[Panel]]:
    """The series with the cells of every formulation, and a panel for each formulation that draws its own."""
    panels = []
    blame: dict[str, Blame] = {}
    for formulation in series.formulations:
        names = {cell_name(backend, formulation): backend for backend in series.backends}
        looks = {cell: styles[backend] | {"label": backend} for cell, backend in names.items()}
        panels.append(Panel(_title(series, formulation), looks))
        blame |= {cell: series.blame[backend] for cell, backend in names.items() if backend in series.blame}
    rows = [replace(row, cells=row.all_cells) for row in series.rows]
    return replace(series, rows=rows, blame=blame), panels
