"""What a report holds, in order: the summary, each series, the ranking, and how it was measured."""

import re
from collections.abc import Iterator
from functools import partial

from experiments.analysis.ranking import rank
from experiments.analysis.regrouping import sweeps_of
from experiments.analysis.summary import Row, Series, backends_of, rows_in, summarise
from experiments.analysis.verdict import Finding
from experiments.records import Results
from experiments.report import figures, tables
from experiments.report.across import across_problems, scatters
from experiments.report.conditions import cautions, caveats, common_ground, conditions, general_among, introductions
from experiments.report.document import Block, Bullets, Figure, Heading, Paragraph, Verbatim, folded
from experiments.report.effort import effort
from experiments.report.formulations import best_pairs, formulation_evidence, formulation_plot, formulation_tables
from experiments.report.objectives import objectives
from experiments.report.plotting import Styles, only, plot, styles_for
from experiments.report.scoreboard import heat_map
from experiments.report.sentences import agreement, losses_in_words, name_of, unbuilt_in_words
from experiments.report.sweeps import sweeps
from experiments.report.winners import evidence, winners
from experiments.units import plural
from solvers.problem import Picture

MOST_FINDINGS = 40
_LOG_LINES_IN_VIEW = 12  # a longer log would push the results off the first screen
_FINDINGS_IN_VIEW = 3  # the others are folded
_MOST_OPEN = 2  # in a report with more series than this, the tables of times start folded
_MOST_TITLES = 3
_MOST_PLOTTED = 24  # a series with no sizes and more instances than this gets a cactus plot
_SMALL_BOARD = 16  # cells along a side; such a board fits beside a plot
_IDEAL_CELLS = 64  # the board that is pictured is the one with nearest this many cells


def contents(results: Results) -> list[Block]:
    """The whole report, as blocks that any format can render."""
    every = summarise(results)
    rows = rows_in(every)
    backends = backends_of(results)
    general = general_among(results, rows, backends)
    styles = styles_for(backends)
    blocks: list[Block] = [
        Heading(1, _title(results)),
        _summary(every),
        *_findings(rows),
        *_unbuilt(rows),
        *cautions(results, rows),
        *heat_map(every, backends, general),
        *winners(every, general),
        *best_pairs(every),
        *common_ground(results, rows),
        *caveats(results),
    ]
    across = [*across_problems(rows, backends, general, styles), *scatters(rows, backends, general)] if rows else []
    sections = [*introductions(results, backends, general)]
    names: set[str] = set()
    for series in every:
        name = "-".join(re.findall(r"[a-z0-9]+", series.title.lower()))[:60] or "series"
        while name in names:
            name += "-2"
        names.add(name)
        if series.is_blank:
            sections += [Heading(2, series.title), Bullets(unbuilt_in_words(series.rows))]
            continue
        sections += [Heading(2, series.title), *evidence(series, general)]
        sections += _section(series, name, styles, is_open=len(every) <= _MOST_OPEN and not sweeps_of(series))
    if any(row.case.folder for row in rows):  # the scores are what a competition is run for
        blocks += across + sections
    else:
        blocks += sections + across
    return [*blocks, *conditions(results, rows)]


def _title(results: Results) -> str:
    """A folder that several commands filled is named for them all."""
    latest = {request["command"]: request["title"] for request in results.requests}
    titles = list(dict.fromkeys(latest.values()))
    if len(titles) > _MOST_TITLES:
        return f"{titles[0]}, and {len(titles) - 1} other comparisons"
    return "; ".join(titles) or results.manifest.get("title", "Results")


def _summary(every: list[Series]) -> Paragraph:
    verdicts = [row.verdict for row in rows_in(every)]
    if any(verdict.findings for verdict in verdicts):
        return Paragraph(agreement(every), "bad")
    is_whole = not unbuilt_in_words(rows_in(every))
    if is_whole and any(verdict.verdict == "agree" and verdict.independent for verdict in verdicts):
        return Paragraph(agreement(every), "good")
    return Paragraph(agreement(every), "caution")


def _findings(rows: list[Row]) -> Iterator[Block]:
    findings = [(row, finding) for row in rows for finding in row.verdict.disagreements]
    findings += [(row, finding) for row in rows for finding in row.verdict.crashes]
    yield from _in_full(findings[:_FINDINGS_IN_VIEW])
    others = findings[_FINDINGS_IN_VIEW:MOST_FINDINGS]
    yield from folded(plural(len(others), "more finding"), _in_full(others))
    if len(findings) > MOST_FINDINGS:
        yield Paragraph(f"There are {len(findings) - MOST_FINDINGS:,} more; cpbench report prints them all.")


def _unbuilt(rows: list[Row]) -> Iterator[Block]:
    if sentences := unbuilt_in_words(rows):
        title = f"{plural(len(sentences), 'instance')} that could not be built for some or all backends"
        yield from folded(title, [Bullets(sentences)], len(sentences) <= _FINDINGS_IN_VIEW)


def _in_full(findings: list[tuple[Row, Finding]]) -> Iterator[Block]:
    for row, finding in findings:
        yield Bullets([f"{name_of(row.case)}: {finding.text}"])
        if finding.evidence and finding in row.verdict.crashes and finding.evidence.count("\n") >= _LOG_LINES_IN_VIEW:
            yield from folded("What it printed", [Verbatim(finding.evidence)])
        elif finding.evidence:
            yield Verbatim(finding.evidence)
        if row.shrink_command and finding is row.verdict.disagreements[-1]:
            yield Paragraph("To shrink this disagreement to a small model:")
            yield Verbatim(row.shrink_command)


def _times_figure(series: Series, name: str, styles: Styles) -> Iterator[Figure]:
    timed = any(cell.finished or cell.status == "timeout" for row in series.rows for cell in row.cells.values())
    if timed and (series.is_sized or len(series.rows) <= _MOST_PLOTTED):
        caption = f"Median time on {series.subject}, on a log scale, {tables.spread_of(series)}."
        height = None if series.is_sized else 0.7 + 0.5 * len(series.rows)
        draw = partial(figures.times, series=series)
        yield plot(f"{name}-times", caption, draw, only(series.backends, styles), height)
    elif (ranking := rank(series.rows, series.backends)) and ranking.virtual_best.times:
        caption = f"How many instances of {series.subject} each ranked backend solves within a given time."
        draw = partial(figures.cactus, ranking=ranking)
        yield plot(f"{name}-times", caption, draw, only(ranking.backends, styles))


def _section(series: Series, name: str, styles: Styles, is_open: bool) -> Iterator[Block]:
    """The plot is in view, and the detail folded. `is_open` unfolds the times."""
    yield from formulation_evidence(series)
    plots = [*sweeps(series, name, styles)] or [*formulation_plot(series, name, styles)]
    yield from plots or _times_figure(series, name, styles)
    if losses := losses_in_words(series):
        yield Bullets(losses)
    yield from formulation_tables(series, name, is_open)
    yield from _example(series, name)
    if series.backends:
        yield from folded(
            "Times and ratios", [tables.times_table(series, name)], is_open and len(series.formulations) < 2
        )
    has_findings = any(row.verdict.findings for row in series.rows)
    yield from folded("Answers, and how they were checked", [tables.agreement_table(series, name)], has_findings)
    yield from objectives(series, name, styles)
    if row := tables.hardest_shared(series, series.backends):
        costs = [tables.cost_table(series, row, name), tables.counters_table(series, row, name)]
        yield from folded("Where the time goes", [*costs, tables.growth_table(series, name)])
    yield from folded("At the time limit", [tables.time_outs_table(series, name)])
    yield from folded("The effort of the search", effort(series, name, styles))


def _example(series: Series, name: str) -> Iterator[Block]:
    """One valid solution, on the board that is nearest a chessboard in size."""
    audits = [
        cell.audit
        for row in series.rows
        for _, cell in sorted(row.cells.items())
        if cell.audit and cell.audit.drawing and not cell.audit.fault
        if row.best is None or any(run.objective == row.best for run in cell.runs)
    ]
    pictures = [(audit, Picture(**audit.picture)) for audit in audits if audit.picture]
    if pictures:
        audit, picture = min(pictures, key=lambda pair: abs(sum(map(len, pair[1].cells)) - _IDEAL_CELLS))
        rows = len(picture.cells)
        columns = len(picture.cells[0])
        side = max(rows, columns)
        inches = min(0.3, (2.4 if side <= _SMALL_BOARD else 4.8) / side)
        caption = f"One solution of {name_of(audit)}."
        size = 0.2 + inches * columns, 0.2 + inches * rows
        yield Figure(f"{name}-solution", caption, partial(figures.board, picture=picture), size)
    elif audits:
        audit = audits[-1]
        task = next(row.task for row in series.rows if row.case.key == audit.key)
        yield from folded(f"{task.example_title} {audit.instance}", [Verbatim(audit.drawing or "")])
