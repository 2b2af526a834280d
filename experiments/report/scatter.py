"""One backend against another, with a point for each instance."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice
from typing import Any

from matplotlib.lines import Line2D

from experiments.analysis.ranking import rank
from experiments.analysis.summary import Cell, Row
from experiments.report.document import Block, Figure, Legend, folded
from experiments.report.plotting import GUIDE, label, limit_line, log_scale
from experiments.units import format_seconds, plural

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


def scatters(rows: list[Row], backends: list[str], general: list[str]) -> Iterator[Block]:
    """The best two of the ranking in view, and other pairs folded."""
    ranking = rank(rows, general if len(general) > 1 else backends)
    if ranking is None or len(ranking.rows) < FEWEST_POINTS or not ranking.virtual_best.times:
        return
    most = _MOST_PLOTS if len(ranking.rows) >= _FEWEST_FOR_ALL_PAIRS else 1
    pairs = islice(combinations(ranking.backends, 2), most)
    figures = [_figure(place, ranking.rows, *pair) for place, pair in enumerate(pairs, 1)]
    yield from figures[:1]
    yield from folded("More pairs, instance by instance", figures[1:])


def _figure(place: int, rows: list[Row], across: str, upright: str) -> Figure:
    ahead = sum(_is_ahead(row.cells[across], row.cells[upright]) for row in rows)
    behind = sum(_is_ahead(row.cells[upright], row.cells[across]) for row in rows)
    caption = (
        f"{across} against {upright}, with a point for each of {plural(len(rows), 'instance')}. "
        f"Above the diagonal {across} took less time ({ahead:,}), and below it {upright} did ({behind:,}). "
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
