"""What a report holds, in order: the summary, each series, the ranking, and how it was measured."""

import re
from collections.abc import Iterator
from functools import partial

from experiments.analysis.ranking import rank
from experiments.analysis.summary import Row, Series, backends_of, summarise
from experiments.records import Results
from experiments.report import figures, tables
from experiments.report.across import across_problems
from experiments.report.conditions import cautions, conditions
from experiments.report.document import Block, Bullets, Entry, Figure, Heading, Paragraph, Table, Verbatim
from experiments.report.effort import effort
from experiments.report.plotting import Styles, plot_size, styles_for
from experiments.report.sentences import agreement, win
from solvers.picture import Picture

MOST_FINDINGS = 40
_MOST_PLOTTED = 24  # instances without sizes; more are shown as a cactus plot
_IDEAL_CELLS = 64  # in the board that is pictured


def contents(results: Results) -> list[Block]:
    every, backends = summarise(results), backends_of(results)
    rows = [row for series in every for row in series.rows]
    wrong = {backend for row in rows for backend in row.verdict.wrong}
    general, styles = _general(results, rows, backends), styles_for(backends)
    troubled = any(row.verdict.findings for row in rows)
    confirmed = any(row.verdict.verdict == "agree" for row in rows)
    blocks: list[Block] = [
        Heading(1, results.manifest.get("title", "Results")),
        Paragraph(agreement(every), "bad" if troubled else "good" if confirmed else "caution"),
        *_findings(rows),
        *cautions(results, rows),
        *_winners(every, general, wrong),
    ]
    names: set[str] = set()
    for series in every:
        name = "-".join(re.findall(r"[a-z0-9]+", series.title.lower()))[:60] or "series"
        while name in names:
            name += "-2"
        names.add(name)
        blocks += _section(series, name, wrong, styles)
    if rows:
        blocks += across_problems(rows, backends, general, wrong, styles)
    return [*blocks, *conditions(results)]


def _general(results: Results, rows: list[Row], backends: list[str]) -> list[str]:
    """The backends that translate any model. An outside one counts if it took on every problem, of several."""
    facts, problems = results.manifest.get("backends", {}), {row.case.problem for row in rows}

    def is_general(backend: str) -> bool:
        if backend not in facts:
            return backend.partition(":")[0] in ("backtracking", "cpsat", "sat", "python-constraint")
        taken = {row.case.problem for row in rows if row.attempted_by(backend)}
        return facts[backend]["general"] or (not facts[backend]["built_in"] and taken == problems and len(taken) > 1)

    return list(filter(is_general, backends))


def _findings(rows: list[Row]) -> Iterator[Block]:
    findings = [(row.case, finding) for row in rows for finding in row.verdict.disagreements]
    findings += [(row.case, finding) for row in rows for finding in row.verdict.crashes]
    for case, finding in findings[:MOST_FINDINGS]:
        yield Bullets([f"{case.problem} {case.instance}: {finding.text}"])
        if finding.evidence:
            yield Verbatim(finding.evidence)
    if len(findings) > MOST_FINDINGS:
        yield Paragraph(f"There are {len(findings) - MOST_FINDINGS:,} more; cpbench report prints them all.")


def _winners(every: list[Series], general: list[str], wrong: set[str]) -> Iterator[Block]:
    sentences, body = [], []
    mixed = any(len(series.backends) > len(set(series.backends) & set(general)) > 1 for series in every)
    for series in every:
        overall = win(series, rank(series.rows, series.backends, wrong))
        sentences.append(f"{series.title}: {overall.sentence if overall else 'no backend can be ranked'}.")
        body.append([Entry(series.title)])
        for one in [overall, win(series, rank(series.rows, general, wrong))] if mixed else [overall]:
            body[-1] += [Entry(one.backend, style="best"), Entry(one.margin)] if one else [Entry("none"), Entry("")]
    if every:
        yield Bullets(sentences)
        header = ["Problem", "Fastest", "Margin", *(["Fastest general backend", "Margin"] if mixed else [])]
        caption = "Which backend to use for what." + mixed * " The general backends also solve models of your own."
        yield Table("winners", caption, header, body, range(len(header)))


def _section(series: Series, name: str, wrong: set[str], styles: Styles) -> Iterator[Block]:
    yield Heading(2, series.title)
    size = plot_size(series.backends)
    timed = any(cell.solved or cell.status == "timeout" for row in series.rows for cell in row.cells.values())
    if timed and (series.is_sized or len(series.rows) <= _MOST_PLOTTED):
        caption = f"Median time on {series.title}, on a log scale, {tables.spread_of(series)}."
        if not series.is_sized:
            size = size[0], max(0.9 + 0.5 * len(series.rows), size[1] if len(series.backends) > 8 else 2.6)
        yield Figure(f"{name}-times", caption, partial(figures.times, series=series, styles=styles), size)
    elif (ranking := rank(series.rows, series.backends, wrong)) and ranking.virtual_best.times:
        caption = f"How many instances of {series.title} each backend solves within a given time."
        yield Figure(f"{name}-times", caption, partial(figures.cactus, ranking=ranking, styles=styles), size)
    yield tables.agreement_table(series, name)
    if series.backends:
        yield tables.times_table(series, name)
    if row := tables.hardest_shared(series, series.backends):
        yield tables.cost_table(series, row, name)
        yield from filter(None, [tables.counters_table(series, row, name), tables.growth_table(series, name)])
    yield from effort(series, name, styles)
    yield from _example(series, name)


def _example(series: Series, name: str) -> Iterator[Block]:
    audits = [
        cell.audit
        for row in series.rows
        for _, cell in sorted(row.cells.items())
        if cell.audit and cell.audit.drawing and not cell.audit.fault
    ]
    pictures = [(audit, Picture(**audit.picture)) for audit in audits if audit.picture]
    if pictures:
        audit, picture = min(pictures, key=lambda pair: abs(sum(map(len, pair[1].cells)) - _IDEAL_CELLS))
        rows, columns = len(picture.cells), len(picture.cells[0])
        inches = min(0.34, 6 / max(rows, columns))
        caption = f"One solution of {audit.problem} {audit.instance}."
        size = 0.2 + inches * columns, 0.2 + inches * rows
        yield Figure(f"{name}-solution", caption, partial(figures.board, picture=picture), size)
    elif audits:
        yield Paragraph(f"One solution of {audits[-1].instance}:")
        yield Verbatim(audits[-1].drawing or "")
