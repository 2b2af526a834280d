"""The heat map that opens a report, and the scores: as tables, as `scores.csv` and in a sentence."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean

from experiments.analysis.scores import (
    TOTAL,
    RelativeTime,
    Score,
    attempt_of,
    contested,
    relative_time,
    scores_by_family,
    scores_on,
    virtual_best,
)
from experiments.analysis.summary import Row, Series, backends_of, rows_in, rows_of
from experiments.analysis.verdict import Blame, blame_in
from experiments.records import Results
from experiments.report.document import Block, Entry, Paragraph, Table, folded
from experiments.report.sentences import DASH, TIMES
from experiments.report.tables import number
from experiments.table import csv_text
from experiments.units import format_seconds, in_words, plural

_SHADES_FROM = (2, 10, 100, 1000)  # the ratios at which a cell gets darker
_CSV_COLUMNS = ("backend", "solved", "par2", "borda", "borda_incomplete", "solved_alone", "par2_saved")
_RULES = (
    "On each instance a backend meets each rival, as in the MiniZinc Challenge. No answer scores 0. Otherwise the "
    "better answer scores 1: an answer beats none, a proof beats none, and then the better objective wins. Equal "
    "answers share the point by time, which unlike the Challenge we do not round down to seconds. The incomplete score "
    "ignores proofs, and gives equals a half each. The best solution at a limit is an answer without a proof. A wrong "
    "or disputed answer scores nothing, and neither does an instance that the backend did not attempt."
)


def heat_map(every: list[Series], backends: list[str], general: list[str]) -> Iterator[Table]:
    """Every family, or else series, against every backend. The general backends come first."""
    rows = contested(rows_in(every))
    shown = [backend for backend in backends if any(row.attempted_by(backend) for row in rows)]
    shown.sort(key=lambda backend: backend not in general)
    if len(shown) < 2:
        return
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.case.folder or row.case.series, []).append(row)
    titles = {series.title for series in every}
    body = []
    for name, members in groups.items():
        body.append([Entry(name, is_section=name in titles), *(_heat(members, backend) for backend in shown)])
    caption = (
        "Time as a multiple of the fastest backend's on each instance (the geometric mean), and instances solved. "
        "After > it is a lower bound, as when a time-out counts as the limit. Skipped runs and other failures are left "
        "out of the mean, k is a thousand, and a blank was not attempted."
    )
    if any(row.best is not None and not row.fastest for row in rows):
        caption += ' Where there is no ratio, "3 best" means the best objective on 3 instances that none proved.'
    if any(cell.is_mostly_start_up for row in rows for cell in row.cells.values()):
        caption += " A * leaves out instances where start-up was over a fifth of the time."
    heading = "Family" if any(row.case.folder for row in rows) else "Problem"
    yield Table("heat-map", caption, [heading, *shown], body, is_compact=True)


def _heat(rows: list[Row], backend: str) -> Entry:
    cells = [row.cells[backend] for row in rows if row.attempted_by(backend)]
    if not cells:
        return Entry("")
    solved = sum(attempt_of(row, backend).is_solved for row in rows)
    share = f"{solved:,}/{len(rows):,}"
    if blame := blame_in(row.verdict for row in rows).get(backend):
        return Entry(blame, style="bad", detail=share)
    if cells[0].blame_anywhere:
        return Entry("unranked", style="faint", detail=share)
    time = relative_time(rows, backend)
    mark = "*" if time.omits_start_up else ""
    if time.factor is None:
        bests = sum(row.has_best(backend) and not row.fastest for row in rows)
        text = f"{bests:,} best" if bests else DASH
        return Entry(text + mark, style="faint", detail=share)
    shade = bisect_right(_SHADES_FROM, time.factor)
    is_always_fastest = all(row.fastest in (backend, None) for row in rows)
    return Entry(_factor_in_words(time) + mark, time.factor, "best" if is_always_fastest else "", share, shade=shade)


def _factor_in_words(time: RelativeTime) -> str:
    """To two figures, with k for thousands. A lower bound is rounded down, so that it stays true."""
    assert time.factor
    step = 10.0 ** (math.floor(math.log10(time.factor)) - 1)
    steps = round(time.factor / step, 6)  # a mean of logarithms is a little off
    value = step * (math.floor(steps) if time.is_lower_bound else round(steps))
    figures = f"{value / 1000:,g}k" if value >= 1000 else f"{value:g}"
    return f">{figures}{TIMES}" if time.is_lower_bound else f"{figures}{TIMES}"


def score_tables(rows: list[Row], backends: list[str]) -> Iterator[Block]:
    """The totals, and then each score by family."""
    families = scores_by_family(rows, backends)
    if not families:
        return
    blame = blame_in(row.verdict for row in rows)
    yield _totals(contested(rows), families[TOTAL], blame)
    yield Paragraph(_RULES, "note", lead="Borda.")
    if len(families) > 2:
        yield _by_family("borda", "The Borda score", families, blame, _points)
        others = [
            _by_family("borda_incomplete", "The incomplete Borda score", families, blame, _points),
            _by_family("solved", "Instances solved", families, blame, "{:,}".format),
            _by_family("par2", "PAR-2", families, blame, format_seconds),
        ]
        yield from folded("The other scores, by family", others)


def _points(score: float) -> str:
    return f"{score:,.2f}"


def _in_order(scores: Sequence[Score], blame: Mapping[str, Blame]) -> list[Score]:
    """The highest Borda score first, but last of all any backend that is wrong or disputed."""
    return sorted(scores, key=lambda score: (score.backend in blame, -score.borda))


def _totals(rows: list[Row], scores: list[Score], blame: Mapping[str, Blame]) -> Table:
    body = []
    for score in _in_order(scores, blame):
        attempted = f"of {score.attempted:,} tried" if score.attempted < len(rows) else ""
        body.append(
            [
                Entry(score.backend, detail=blame.get(score.backend, "")),
                number(score.solved)._replace(detail=attempted),
                number(score.par2, format_seconds),
                number(score.borda, _points),
                number(score.borda_incomplete, _points),
                number(score.solved_alone),
                Entry(format_seconds(score.par2_saved) if score.par2_saved else "0", score.par2_saved),
            ]
        )
    best = virtual_best(rows)
    solved = number(sum(attempt.is_solved for attempt in best))
    par2 = number(fmean(attempt.par2 for attempt in best), format_seconds)
    body.append([Entry("virtual best"), solved, par2, *[number(None)] * 4])
    caption = (
        f"Scores on {plural(len(rows), 'instance')}. PAR-2 is the mean time, counting twice the limit for each "
        "instance not solved. Borda and its incomplete form are the MiniZinc Challenge's scores, with times not "
        "rounded. The virtual best is the fastest backend on each instance. A backend adds to it the instances that it "
        "alone solved, and the PAR-2 that it saves."
    )
    header = ["Backend", "Solved", "PAR-2", "Borda", "Incomplete", "Alone", "Saves"]
    return Table("scores", caption, header, body)


def _by_family(
    field: str, title: str, families: dict[str, list[Score]], blame: Mapping[str, Blame], write: Callable[[float], str]
) -> Table:
    """One field of the scores."""
    best_of = min if field == "par2" else max
    body = []
    for family, scores in families.items():
        values = {score.backend: getattr(score, field) for score in scores if score.attempted}
        best = best_of((value for backend, value in values.items() if backend not in blame), default=None)
        line = [Entry(family)]
        for score in scores:
            entry = number(values.get(score.backend), write)
            is_best = entry.order == best and score.backend not in blame and len(set(values.values())) > 1
            line.append(entry._replace(style="best") if is_best and score.attempted else entry)
        body.append(line)
    caption = f"{title}, by family. The best is in bold, even where its lead could be noise."
    header = ["Family", *(score.backend for score in families[TOTAL])]
    return Table(f"scores-{field.replace('_', '-')}", caption, header, body)


def leader_in_words(rows: list[Row], backends: list[str]) -> str | None:
    """Who has the highest Borda score. None unless two backends can be ranked, and one has scored."""
    rows = contested(rows)
    blame = blame_in(row.verdict for row in rows)
    scores = _in_order(scores_on(rows, backends), blame) if rows else []
    ranked = [score for score in scores if score.backend not in blame]
    if len(ranked) < 2 or not ranked[0].borda:
        return None
    highest = _points(ranked[0].borda)
    leaders = [score.backend for score in ranked if _points(score.borda) == highest]
    opening = f"Over all {plural(len(rows), 'instance')}"
    if len(leaders) > 1:
        return f"{opening}, {in_words(leaders)} share the highest Borda score, {highest}."
    first, second = ranked[:2]
    return (
        f"{opening}, {first.backend} won on the Borda score, with {highest} points and {first.solved:,} solved, "
        f"against {_points(second.borda)} and {second.solved:,} for {second.backend}."
    )


def scores_csv(results: Results) -> str:
    """A row for each family and backend, and last the totals."""
    lines = []
    for family, scores in scores_by_family(rows_of(results), backends_of(results)).items():
        lines += [[family, *(getattr(score, name) for name in _CSV_COLUMNS)] for score in scores]
    return csv_text(["family", *_CSV_COLUMNS], lines)
