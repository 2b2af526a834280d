"""The section that ranks backends across all problems, and plots one against another."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice
from typing import Any

from matplotlib.lines import Line2D

from experiments.analysis.ranking import Duel, Ranking, Standing, rank
from experiments.analysis.scores import contested
from experiments.analysis.summary import Cell, Row
from experiments.analysis.verdict import blame_in
from experiments.report import figures
from experiments.report.document import Block, Entry, Figure, Heading, Legend, Paragraph, Table, folded
from experiments.report.plotting import GUIDE, Styles, label, limit_line, log_scale, only, plot
from experiments.report.scoreboard import score_tables
from experiments.report.sentences import DASH, TIMES
from experiments.report.tables import number
from experiments.units import format_seconds, in_words, plural, three_figures

FEWEST_POINTS = 4
_FEWEST_FOR_ALL_PAIRS = 10  # instances; with fewer, only the best two are plotted
_MOST_PLOTS = 6
_SIZE = (4.2, 4.0)
_TEN_TIMES = 10
_KINDS: dict[bool | None, dict[str, Any]] = {
    True: {"label": "has a solution", "color": "#0072b2", "marker": "o"},
    False: {"label": "has none", "color": "#d55e00", "marker": "^"},
    None: {"label": "undecided", "color": GUIDE, "marker": "s"},
}
_UNSOLVED = (Line2D([], [], linestyle="", marker="o", color=GUIDE, markerfacecolor="none"), "hollow: unsolved")


def across_problems(rows: list[Row], backends: list[str], general: list[str], styles: Styles) -> Iterator[Block]:
    """The scores of all the backends, and then the general ones against each other."""
    yield Heading(2, "Across problems")
    blame = blame_in(row.verdict for row in rows)
    if blame:
        names = [f"{backend} ({blame[backend]})" for backend in sorted(blame)]
        yield Paragraph(f"Not ranked, because an answer was wrong or disputed: {in_words(names)}.", "bad")
    yield from score_tables(rows, backends)
    if ranking := rank(rows, general):
        yield from _ranked(ranking, len(contested(rows)), styles)


def _ranked(ranking: Ranking, instances: int, styles: Styles) -> Iterator[Block]:
    if len(ranking.rows) < instances:  # otherwise the scores say the same
        standings = [*ranking.standings, ranking.virtual_best]
        caption = f"General backends, on only the {plural(len(ranking.rows), 'instance')} that all of them attempted."
        yield Table("ranking", caption, ["Backend", "Solved", "PAR-2"], list(map(_entries, standings)))
    if ranking.virtual_best.times:
        caption = "How many instances each general backend solves within a given time. Higher is better."
        yield plot("cactus", caption, partial(figures.cactus, ranking=ranking), only(ranking.backends, styles))
    if len(ranking.standings) > 1:
        yield from folded("Speed-ups between pairs of backends", [_speed_ups(ranking)])


def _entries(one: Standing) -> list[Entry]:
    return [Entry(one.backend), number(len(one.times)), number(one.par2, format_seconds)]


def _speed_ups(ranking: Ranking) -> Table:
    body = []
    for backend in ranking.backends:
        duels = [Duel.on(ranking.rows, backend, rival) for rival in ranking.backends]
        body.append([Entry(backend), *map(_speed_up, duels)])
    caption = (
        "Pairwise speed-ups: how many times as fast the row is as the column. Each is the geometric mean over the n "
        "instances that both solved, with the least and greatest ratio. "
        "It is in bold where noise cannot explain it."
    )
    if any(cell.is_mostly_start_up for row in ranking.rows for cell in row.cells.values()):
        caption += " An instance is left out where start-up is more than a fifth of either's time."
    return Table("speed-ups", caption, ["Backend", *ranking.backends], body)


def _speed_up(duel: Duel) -> Entry:
    speed = duel.on_both_solved
    if duel.backend == duel.rival or speed is None:
        return number(None)
    detail = f"{three_figures(min(speed.ratios))}{DASH}{three_figures(max(speed.ratios))}, n={len(speed.ratios):,}"
    return Entry(three_figures(speed.value) + TIMES, speed.value, "best" if speed.is_clear else "", detail)


def scatters(rows: list[Row], backends: list[str], general: list[str]) -> Iterator[Block]:
    """The best two of the ranking in view, and other pairs folded."""
    ranking = rank(rows, general if len(general) > 1 else backends)
    if ranking is None or len(ranking.rows) < FEWEST_POINTS or not ranking.virtual_best.times:
        return
    most = _MOST_PLOTS if len(ranking.rows) >= _FEWEST_FOR_ALL_PAIRS else 1
    pairs = islice(combinations(ranking.backends, 2), most)
    plots = [_scatter(place, ranking.rows, *pair) for place, pair in enumerate(pairs, 1)]
    yield from plots[:1]
    yield from folded("More pairs, instance by instance", plots[1:])


def _scatter(place: int, rows: list[Row], across: str, upright: str) -> Figure:
    ahead = sum(_is_ahead(row.cells[across], row.cells[upright]) for row in rows)
    behind = sum(_is_ahead(row.cells[upright], row.cells[across]) for row in rows)
    caption = (
        f"{across} against {upright}, with a point for each of {plural(len(rows), 'instance')}. "
        f"{across} was faster on the {ahead:,} above the diagonal, and {upright} on the {behind:,} below it. "
        "The dotted lines mark a factor of ten, and what was not solved is drawn at the limit."
    )
    return Figure(f"scatter-{place}", caption, partial(_draw, rows=rows, across=across, upright=upright), _SIZE)


def _is_ahead(own: Cell, rival: Cell) -> bool:
    return own.finished and (not rival.finished or own.seconds < rival.seconds)


def _seconds(cell: Cell) -> float:
    return cell.seconds if cell.finished else cell.limit


def _draw(axes: Any, rows: list[Row], across: str, upright: str) -> Legend:
    groups: dict[tuple[bool | None, bool], list[tuple[float, float]]] = {}
    limits = set()
    for row in rows:
        pair = row.cells[across], row.cells[upright]
        limits |= {cell.limit for cell in pair if not cell.finished}
        kind = row.verdict.solvable, all(cell.finished for cell in pair)
        groups.setdefault(kind, []).append((_seconds(pair[0]), _seconds(pair[1])))
    for (solvable, is_solved), points in groups.items():
        filling = {} if is_solved else {"markerfacecolor": "none"}
        axes.plot(*zip(*points, strict=True), linestyle="", alpha=0.7, **_KINDS[solvable], **filling)

    span = [time for points in groups.values() for point in points for time in point if time]
    for which, backend in (("x", across), ("y", upright)):
        log_scale(axes, which, label(backend, 48), format_seconds, span)
    _diagonals(axes)
    for limit in filter(None, limits):
        limit_line(axes, limit)
        axes.axvline(limit, color=GUIDE, linewidth=0.8, zorder=1)

    shown = [look for solvable, look in _KINDS.items() if any(solvable is kind for kind, _ in groups)]
    entries: Legend = [(Line2D([], [], linestyle="", **look), look["label"]) for look in shown]
    return [*entries, _UNSOLVED] if limits else entries


def _diagonals(axes: Any) -> None:
    ends = axes.get_xlim()
    for factor, dashes in ((1, "-"), (_TEN_TIMES, ":"), (1 / _TEN_TIMES, ":")):
        axes.plot(ends, [end * factor for end in ends], color=GUIDE, linewidth=0.8, linestyle=dashes, zorder=1)
    axes.set_yticks([tick for tick in axes.get_xticks() if ends[0] <= tick <= ends[1]])
    axes.set_box_aspect(1)
