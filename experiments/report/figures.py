"""How each figure is drawn, on Matplotlib axes."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, product
from typing import Any

from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import FixedLocator

from experiments.analysis.ranking import Ranking, Standing
from experiments.analysis.statistics import median_interval
from experiments.analysis.summary import Cell, Row, Series
from experiments.report.document import Legend
from experiments.report.plotting import GUIDE, Styles, label, limit_line, log_scale, whole_numbers
from experiments.units import format_seconds, plural
from solvers.problem import Picture

_TIMED_OUT = (
    Line2D([], [], linestyle="", marker="o", color=GUIDE, markerfacecolor="white"),
    "hollow: timed out",
)
_CROSS: dict[str, Any] = {"linestyle": "", "marker": "x", "color": "#b3261e", "markersize": 11, "markeredgewidth": 1.8}
_BLAMED = (Line2D([], [], **_CROSS), "wrong or disputed answer")
_WIDE = {"color": "#c3c9d1", "linewidth": 5, "zorder": 1}
_GUIDE_LINE = {"color": GUIDE, "linewidth": 0.9, "zorder": 1}
_GAP = math.nan  # no line is drawn to or from it
_TIME = "time (build plus search)"
_MOST_MARKERS = 25  # on one line
_MOST_CACTUS_MARKERS = 10
_FADED = 0.35
_LANE = 0.04  # of the range of objectives: the room for one backend's marker in the band of proofs
_MOST_LANES = 8  # more backends than this share the same room
_TICK_GAP = 0.07  # of the range of objectives: the least distance between two ticks
_BAND = "#f4f6f9"
_SHADED = "#dfe4ea"
_MARKED = "#ffe3a3"


def legend_name(series: Series, backend: str, styles: Styles | None = None) -> str:
    """In a panel, a style may carry a shorter name."""
    name: str = styles[backend].get("label", backend) if styles else backend
    if backend in series.blame:
        return f"{name} ({series.blame[backend]})"
    return name


def times(axes: Any, series: Series, styles: Styles) -> Legend:
    """Time against size; or, where the instances have no sizes, one line of markers for each."""
    sized = series.is_sized
    cells = [cell for row in series.rows for cell in row.cells.values()]
    limits = {cell.limit for cell in cells if cell.status == "timeout"}
    span = [*limits, *(end for cell in cells if cell.finished for end in median_interval(cell.times))]
    entries = [(_backend_times(axes, series, one, styles), legend_name(series, one, styles)) for one in styles]
    if limits:
        step = max(1.08, (max(span) / min(span)) ** 0.035)
        _time_outs(axes, series, styles, step)
        span.append(max(limits) * step ** max(2, _tallest_stack(series, len(styles))))
        entries.append(_TIMED_OUT)
    log_scale(axes, "y" if sized else "x", _TIME, format_seconds, span)
    for limit in limits:
        is_crowded = any(cell.status == "timeout" for cell in series.rows[0].cells.values())
        limit_line(axes, limit, upright=not sized, is_crowded=is_crowded)
    if limits:
        _end_scale_at(axes.yaxis if sized else axes.xaxis, max(limits))
    if sized:
        _size_axis(axes, series)
    else:
        _instance_axis(axes, series)
    if any(cell.blame and cell.finished for cell in cells):
        entries.append(_BLAMED)
    return entries


def _placed(series: Series, backend: str, styles: Styles) -> list[tuple[float, Cell | None]]:
    """Each place on the axis of instances, with the backend's cell there."""
    if series.is_sized:
        places: list[float] = [row.case.size or 0 for row in series.rows]
    else:  # nudged, so that markers do not hide each other
        nudge = (list(styles).index(backend) + 0.5) / len(styles) - 0.5
        places = [index + 0.7 * nudge for index in range(len(series.rows))]
    return [(at, row.cells.get(backend)) for at, row in zip(places, series.rows, strict=True)]


def _backend_times(axes: Any, series: Series, backend: str, styles: Styles) -> Any:
    """One backend's medians and their spread. A blamed one is faded, with a cross on each answer at fault."""
    sized = series.is_sized
    style = styles[backend] | {"alpha": _FADED if backend in series.blame else None}
    if not sized:
        style["linestyle"] = ""
    medians = []
    spreads = []
    blamed = []
    for at, cell in _placed(series, backend, styles):
        if cell is None or not cell.finished:
            medians.append((at, _GAP))
            continue
        medians.append((at, cell.seconds))
        spreads += [(at, end) for end in (*median_interval(cell.times), _GAP)]
        if cell.blame:
            blamed.append((at, cell.seconds))
    _plot(axes, sized, spreads, color=style["color"], alpha=style["alpha"], linewidth=0.8)
    if blamed:
        _plot(axes, sized, blamed, **_CROSS, zorder=4)
    return _plot(axes, sized, medians, **style)


def _time_outs(axes: Any, series: Series, styles: Styles, step: float) -> None:
    """Hollow markers past the limit, each `step` times beyond the last so that none is hidden."""
    hollow = {"linestyle": "", "markerfacecolor": "white", "zorder": 3}
    stacked: Counter[float] = Counter()
    for backend, style in styles.items():
        points = []
        for at, cell in _placed(series, backend, styles):
            if cell and cell.status == "timeout":
                stacked[at] += 1
                points.append((at, cell.limit * step ** stacked[at]))
        if points:
            _plot(axes, series.is_sized, points, **(style | hollow))


def _tallest_stack(series: Series, lines: int) -> int:
    """The most time-outs on one size that a plot of so many lines can have."""
    if not series.is_sized:
        return 1
    return min(lines, max(sum(cell.status == "timeout" for cell in row.cells.values()) for row in series.rows))


def _end_scale_at(axis: Any, limit: float) -> None:
    """The markers past the limit are stacked, not measured, so no scale runs beside them."""
    least, _ = axis.get_view_interval()
    ticks = [tick for tick in axis.get_majorticklocs() if least <= tick <= 1.001 * limit]
    axis.set_major_locator(FixedLocator(ticks or [limit]))


def _instance_axis(axes: Any, series: Series) -> None:
    axes.set_yticks(range(len(series.rows)), [label(row.case.instance, 20) for row in series.rows], fontsize=8)
    axes.set_ylim(len(series.rows) - 0.5, -0.5)
    axes.grid(False, axis="y")
    axes.tick_params(axis="y", length=0)
    for index in range(0, len(series.rows), 2):
        axes.axhspan(index - 0.5, index + 0.5, color=_BAND, zorder=0, linewidth=0)


def _size_axis(axes: Any, series: Series) -> None:
    sizes = [row.case.size or 0 for row in series.rows]
    if sizes[0] > 0 and sizes[-1] > 6 * sizes[0] and sizes[-1] > 4 * len(sizes):
        log_scale(axes, "x", label(series.axis), lambda size: f"{size:,.0f}", sizes)
    else:
        whole_numbers(axes.xaxis, label(series.axis))
        margin = 0.05 * (sizes[-1] - sizes[0])
        axes.set_xlim(sizes[0] - margin, sizes[-1] + margin)


def _plot(axes: Any, upright: bool, points: Sequence[tuple[float, float]], **style: Any) -> Any:
    places = [at for at, _ in points]
    values = [value for _, value in points]
    if upright:
        return axes.plot(places, values, **style)[0]
    return axes.plot(values, places, **style)[0]


def against_size(
    axes: Any,
    series: Series,
    styles: Styles,
    value: Callable[[Cell], float | None],
    axis: tuple[str, Callable[[float], str]],
    guides: Mapping[str, Callable[[int], float]],
) -> Legend:
    """Any measure against size. The data set the scale, and `guides` such as N! run off its top."""
    sizes = [row.case.size or 0 for row in series.rows]
    amounts = {
        backend: [value(row.cells[backend]) if row.solved_by(backend) else None for row in series.rows]
        for backend in series.backends
    }
    entries = []
    for backend, style in styles.items():
        if any(amounts[backend]):
            line = axes.plot(sizes, [amount or _GAP for amount in amounts[backend]], **style)[0]
            entries.append((line, legend_name(series, backend, styles)))
    for (name, guide), dashes in zip(guides.items(), cycle(["-", ":"])):
        entries.append((axes.plot(sizes, list(map(guide, sizes)), linestyle=dashes, **_GUIDE_LINE)[0], name))
    log_scale(axes, "y", *axis, [amount for line in amounts.values() for amount in line if amount])
    _size_axis(axes, series)
    return entries


def cactus(axes: Any, ranking: Ranking, styles: Styles) -> Legend:
    """How many instances each backend solves within each time. Each line rises from none, and runs to the edge."""
    span = [seconds for standing in ranking.standings for seconds in standing.times]
    log_scale(axes, "x", "time allowed for one instance", format_seconds, span)
    start, end = axes.get_xlim()

    def staircase(standing: Standing, style: dict[str, Any]) -> Any:
        solved = len(standing.times)
        marked = list(range(solved, 0, -1 - solved // _MOST_CACTUS_MARKERS))
        moments = [start, *sorted(standing.times), end]
        return axes.step(moments, [*range(solved + 1), solved], where="post", markevery=marked, **style)[0]

    entries = []
    for standing in ranking.standings:
        if style := styles.get(standing.backend):
            entries.append((staircase(standing, style), style.get("label", standing.backend)))
    if len(ranking.standings) > 1:
        entries.append((staircase(ranking.virtual_best, _WIDE), ranking.virtual_best.backend))
    whole_numbers(axes.yaxis, f"solved, of {plural(len(ranking.rows), 'instance')}")
    axes.set_ylim(0, 1.06 * len(ranking.virtual_best.times))
    return entries


def objective_against_time(axes: Any, series: Series, row: Row, styles: Styles) -> Legend:
    """Each backend's best objective so far, from its first solution to the end of its run."""
    cells = {backend: cell for backend, cell in row.cells.items() if cell.median_run.improvements}
    steps = [step for cell in cells.values() for step in cell.median_run.improvements or ()]
    best = steps[-1][1] if row.best is None else row.best
    entries = []
    for backend, style in styles.items():
        if backend in cells:
            faded = {"alpha": _FADED if backend in series.blame else None}
            line = _improvements(axes, cells[backend], best, style | faded)
            entries.append((line, legend_name(series, backend, styles)))
    if any(cell.finished and cell.blame for cell in cells.values()):
        entries.append(_BLAMED)
    objectives = [best, *(objective for _, objective in steps)]
    if row.bound is not None:
        name = "bound" if row.verdict.objective is None else "optimum"
        entries.append((axes.axhline(_height(row.bound, best), **_GUIDE_LINE), f"{name} {row.bound:,}"))
        objectives.append(row.bound)
    span = [seconds for seconds, _ in steps] + [_end_of(cell) for cell in cells.values()]
    if limits := [cell.limit for cell in row.cells.values() if cell.status == "timeout"]:
        limit_line(axes, max(limits), upright=True)
    log_scale(axes, "x", _TIME, format_seconds, [seconds for seconds in span + limits if seconds > 0])
    _objective_axis(axes, objectives, best)
    axes.set_ylabel(f"objective ({'higher' if row.sense == 'maximize' else 'lower'} is better)")
    if proofs := {backend: cell for backend, cell in cells.items() if cell.finished and not cell.blame}:
        _band_of_proofs(axes, proofs, best, styles, is_above=row.sense == "maximize")
    return entries


def _height(objective: int, best: int) -> float:
    """Where an objective is drawn. The distance is on a log scale, so that a poor solution cannot hide a near miss."""
    distance = objective - best
    height = math.log10(1 + abs(distance))
    return height if distance >= 0 else -height


def _objective_axis(axes: Any, objectives: Sequence[int], best: int) -> None:
    """Ticks at the best objective and at 1, 3, 10, 30 and so on from it, leaving out those that have no room."""
    low = _height(min(objectives), best)
    high = _height(max(objectives), best)
    span = max(high - low, 1)
    ticks = {best: 0.0}
    for power, digit, sign in product(range(math.ceil(span)), (1, 3), (-1, 1)):
        objective = best + sign * digit * 10**power
        height = _height(objective, best)
        has_room = all(abs(height - other) >= _TICK_GAP * span for other in ticks.values())
        if low <= height <= high and has_room:
            ticks[objective] = height
    axes.set_yticks(list(ticks.values()), [f"{objective:,}" for objective in ticks])
    axes.set_ylim(low - 0.05 * span, high + 0.05 * span)


def _band_of_proofs(axes: Any, proofs: Mapping[str, Cell], best: int, styles: Styles, is_above: bool) -> None:
    """Past the best objective, each backend's own marker at the time of its proof, in a lane of its own."""
    low, high = axes.get_ylim()
    depth = _LANE * (high - low) * (1 + min(len(proofs), _MOST_LANES))
    if is_above:
        start, end = high, high + depth
        axes.set_ylim(low, end)
    else:
        start, end = low, low - depth
        axes.set_ylim(end, high)
    axes.axhspan(start, end, color=_BAND, linewidth=0, zorder=0)
    names = [tick.get_text() for tick in axes.get_yticklabels()]
    axes.set_yticks([*axes.get_yticks(), (start + end) / 2], [*names, "proved"])
    drawn = [backend for backend in styles if backend in proofs]
    for lane, backend in enumerate(drawn, 1):
        cell = proofs[backend]
        heights = [_height(cell.objective or 0, best), start + (end - start) * lane / (len(drawn) + 1)]
        axes.plot([_end_of(cell)] * 2, heights, markevery=[1], **(styles[backend] | {"linewidth": 0.7}))


def _end_of(cell: Cell) -> float:
    """When the plotted run ended. Of one that crashed or ran out of memory, only its last solution's time is known."""
    run = cell.median_run
    if run.status == "timeout":
        return cell.limit
    if run.finished or not run.improvements:
        return run.seconds
    return float(run.improvements[-1][0])


def _improvements(axes: Any, cell: Cell, best: int, style: dict[str, Any]) -> Any:
    """A staircase, with a cross at its end if the optimum that it claims is blamed."""
    steps = cell.median_run.improvements or ()
    moments = [seconds for seconds, _ in steps]
    heights = [_height(objective, best) for _, objective in steps]
    end = _end_of(cell)
    if cell.finished and cell.blame:
        axes.plot([end], heights[-1:], **_CROSS, zorder=4)
    stride = 1 + len(moments) // _MOST_MARKERS
    marked = list(range(len(moments) - 1, -1, -stride))
    return axes.step([*moments, end], [*heights, heights[-1]], where="post", markevery=marked, **style)[0]


def board(axes: Any, picture: Picture) -> None:
    """A solution on its board."""
    rows = len(picture.cells)
    columns = len(picture.cells[0])
    marked = set(map(tuple, picture.marked))
    points = 72 * min(axes.figure.get_figwidth() / columns, axes.figure.get_figheight() / rows)
    for r, row in enumerate(picture.cells):
        for c, text in enumerate(row):
            dark = picture.chequered and (r + c) % 2 == 1
            if dark or (r, c) in marked:
                colour = _MARKED if (r, c) in marked else _SHADED
                axes.add_artist(Rectangle((c - 0.5, r - 0.5), 1, 1, color=colour, linewidth=0, zorder=0))
            if text:
                symbol, share = _symbol(text, picture)
                axes.text(c, r, symbol, ha="center", va="center", fontsize=points * share, in_layout=False)
    if picture.path:
        path = [(column, row) for row, column in picture.path]
        _plot(axes, True, path, color="#56b4e9", linewidth=1.6, zorder=1)
    heavy_rows, heavy_columns = picture.box or (rows, columns)
    for lines, many, heavy, length in (
        (axes.hlines, rows, heavy_rows, columns),
        (axes.vlines, columns, heavy_columns, rows),
    ):
        widths = [0.3 if at % heavy else 1.3 for at in range(many + 1)]
        lines([at - 0.5 for at in range(many + 1)], -0.5, length - 0.5, color="#39424e", linewidths=widths)
    axes.set(xlim=(-0.6, columns - 0.4), ylim=(rows - 0.4, -0.6), aspect="equal")
    axes.set_axis_off()


def _symbol(text: str, picture: Picture) -> tuple[str, float]:
    """What to write in a cell, and its size as a share of the cell's."""
    if text == "Q" and picture.chequered:
        return "♛", 0.75
    return label(text), 0.42 if len(text) < 3 else 0.3
