"""How each figure is drawn, on Matplotlib axes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from experiments.analysis.ranking import Ranking
from experiments.analysis.statistics import median_interval
from experiments.analysis.summary import Cell, Row, Series
from experiments.report.plotting import GUIDE, Styles, label, legend, log_scale, whole_numbers
from experiments.units import format_seconds
from solvers.picture import Picture

_TIMED_OUT = (
    Line2D([], [], linestyle="", marker="o", color=GUIDE, markerfacecolor="white"),
    "hollow: timed out",
)
_CROSS: dict[str, Any] = {"linestyle": "", "marker": "x", "color": "#b3261e", "markersize": 11, "markeredgewidth": 1.8}
_BLAMED = (Line2D([], [], **_CROSS), "wrong or disputed answer")
_RING: dict[str, Any] = {"linestyle": "", "marker": "o", "markersize": 12, "markerfacecolor": "none"}
_PROVED = (Line2D([], [], color=GUIDE, **_RING), "proved optimal")
_MOST_MARKERS = 25  # on one line
_FADED = 0.35
_SHADED = "#dfe4ea"
_MARKED = "#ffe3a3"


def legend_name(series: Series, backend: str) -> str:
    if backend in series.blame:
        return f"{backend} ({series.blame[backend]})"
    return backend


def times(axes: Any, series: Series, styles: Styles) -> None:
    """Time against size; or, where the instances have no sizes, one line of markers for each."""
    sized = series.is_sized
    cells = [cell for row in series.rows for cell in row.cells.values()]
    entries = []
    for backend in series.backends:
        line = _backend_times(axes, series, backend, styles)
        entries.append((line, legend_name(series, backend)))
    _time_outs(axes, series, styles)
    limits = {cell.limit for cell in cells if cell.status == "timeout"}
    draw_limit = axes.axhline if sized else axes.axvline
    for limit in limits:
        draw_limit(limit, color=GUIDE, linewidth=0.8, zorder=1)
    log_scale(axes, "y" if sized else "x", "time (build plus search)", format_seconds)
    if sized:
        _size_axis(axes, series)
    else:
        _instance_axis(axes, series)
    if sized and limits:
        _end_scale_at(axes, max(limits))
    if limits:
        entries.append(_TIMED_OUT)
    if any(cell.blame and cell.finished for cell in cells):
        entries.append(_BLAMED)
    legend(axes, entries)


def _placed(series: Series, backend: str) -> list[tuple[float, Cell]]:
    """A backend's cells, each with its place on the axis of instances."""
    if series.is_sized:
        places: list[float] = [row.case.size or 0 for row in series.rows]
    else:  # nudged, so that markers do not hide each other
        nudge = (series.backends.index(backend) + 0.5) / len(series.backends) - 0.5
        places = [index + 0.7 * nudge for index in range(len(series.rows))]
    return [(at, row.cells[backend]) for at, row in zip(places, series.rows, strict=True) if backend in row.cells]


def _backend_times(axes: Any, series: Series, backend: str, styles: Styles) -> Any:
    """One backend's medians and their spread. A blamed one is faded, with a cross on each answer at fault."""
    sized = series.is_sized
    style = styles[backend] | {"alpha": _FADED if backend in series.blame else None}
    if not sized:
        style["linestyle"] = ""
    finished = [(at, cell) for at, cell in _placed(series, backend) if cell.finished]
    for at, cell in finished:
        spread = [(at, end) for end in median_interval(cell.times)]
        _plot(axes, sized, spread, color=style["color"], alpha=style["alpha"], linewidth=0.8)
    if blamed := [(at, cell.seconds) for at, cell in finished if cell.blame]:
        _plot(axes, sized, blamed, **_CROSS, zorder=4)
    return _plot(axes, sized, [(at, cell.seconds) for at, cell in finished], **style)


def _time_outs(axes: Any, series: Series, styles: Styles) -> None:
    """Hollow markers past the limit, and clear of each other."""
    spans = [cell.seconds if cell.finished else cell.limit for row in series.rows for cell in row.cells.values()]
    spans = [seconds for seconds in spans if seconds]
    step = max(1.05, (max(spans) / min(spans)) ** 0.035)
    hollow = {"linestyle": "", "markerfacecolor": "white", "zorder": 3}
    stacked: Counter[float] = Counter()
    for backend in series.backends:
        points = []
        for at, cell in _placed(series, backend):
            if cell.status == "timeout":
                stacked[at] += 1
                points.append((at, cell.limit * step ** stacked[at]))
        _plot(axes, series.is_sized, points, **(styles[backend] | hollow))


def _end_scale_at(axes: Any, limit: float) -> None:
    """The markers above the limit are stacked, not measured, so no scale runs beside them."""
    bottom, top = axes.get_ylim()
    for minor in (False, True):
        ticks = [tick for tick in axes.get_yticks(minor=minor) if bottom <= tick <= 1.001 * limit]
        axes.set_yticks(ticks, minor=minor)
    axes.set_ylim(bottom, top)


def _instance_axis(axes: Any, series: Series) -> None:
    axes.set_yticks(range(len(series.rows)), [label(row.case.instance, 24) for row in series.rows])
    axes.set_ylim(len(series.rows) - 0.5, -0.5)
    axes.grid(False, axis="y")
    axes.tick_params(axis="y", length=0)
    for index in range(0, len(series.rows), 2):
        axes.axhspan(index - 0.5, index + 0.5, color="#f4f6f9", zorder=0, linewidth=0)


def _size_axis(axes: Any, series: Series) -> None:
    smallest = series.rows[0].case.size or 0
    largest = series.rows[-1].case.size or 0
    if smallest and largest > 20 * smallest and largest > 4 * len(series.rows):
        log_scale(axes, "x", "N", lambda size: f"{size:,.0f}")
    else:
        whole_numbers(axes.xaxis, "N")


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
) -> None:
    """Any measure against size, with `guides` such as N! for scale."""
    entries = []
    sizes = set()
    for backend in series.backends:
        solved = [(row.case.size or 0, value(row.cells[backend])) for row in series.rows if row.solved_by(backend)]
        if points := [(size, amount) for size, amount in solved if amount]:
            entries.append((_plot(axes, True, points, **styles[backend]), backend))
            sizes |= {size for size, _ in points}
    for name, guide in guides.items():
        curve = [(size, guide(size)) for size in sorted(sizes)]
        _plot(axes, True, curve, color=GUIDE, linewidth=0.9)
        axes.annotate(name, curve[-1], (-4, 0), textcoords="offset points", color=GUIDE, ha="right", va="bottom")
    log_scale(axes, "y", *axis)
    _size_axis(axes, series)
    legend(axes, entries)


def cactus(axes: Any, ranking: Ranking, styles: Styles) -> None:
    """How many instances each backend solves within each time."""
    best = ranking.virtual_best
    wide = {"color": "#c3c9d1", "linewidth": 5, "zorder": 1}
    entries = []
    for standing in [*ranking.standings, best] if len(ranking.standings) > 1 else ranking.standings:
        style = wide if standing is best else styles[standing.backend] | {"markevery": 0.08}
        solved = range(1, len(standing.times) + 1)
        entries.append((axes.step(sorted(standing.times), solved, where="post", **style)[0], standing.backend))
    log_scale(axes, "x", "time allowed for one instance", format_seconds)
    whole_numbers(axes.yaxis, f"instances solved, of {len(ranking.rows):,}")
    axes.set_ylim(bottom=0)
    legend(axes, entries)


def objective_against_time(axes: Any, series: Series, row: Row, styles: Styles) -> None:
    """Each backend's best objective so far, from its first solution to the end of its run."""
    cells = {backend: row.cells[backend] for backend in series.backends if backend in row.cells}
    entries = []
    for backend, cell in cells.items():
        if cell.run.improvements:
            style = styles[backend] | {"alpha": _FADED if backend in series.blame else None}
            entries.append((_improvements(axes, cell, style), legend_name(series, backend)))
    if any(cell.finished and not cell.blame and cell.run.improvements for cell in cells.values()):
        entries.append(_PROVED)
    if any(cell.finished and cell.blame and cell.run.improvements for cell in cells.values()):
        entries.append(_BLAMED)
    if row.bound is not None:
        name = "bound" if row.verdict.objective is None else "optimum"
        entries.append((axes.axhline(float(row.bound), color=GUIDE, linewidth=0.8, zorder=1), f"{name} {row.bound:,}"))
    if limits := [cell.limit for cell in cells.values() if cell.status == "timeout"]:
        entries.append((axes.axvline(max(limits), color=GUIDE, linewidth=0.8, linestyle=":", zorder=1), "time limit"))
    log_scale(axes, "x", "time (build plus search)", format_seconds)
    whole_numbers(axes.yaxis, f"objective ({'higher' if row.sense == 'maximize' else 'lower'} is better)")
    legend(axes, entries)


def _improvements(axes: Any, cell: Cell, style: dict[str, Any]) -> Any:
    """A staircase, with a ring where the run proved its optimum."""
    run = cell.run
    moments = [seconds for seconds, _ in run.improvements or ()]
    values = [float(objective) for _, objective in run.improvements or ()]
    end = moments[-1]  # all that is known of a run that crashed or ran out of memory
    if run.status == "timeout":
        end = cell.limit
    elif run.finished:
        end = run.seconds
        axes.plot([end], values[-1:], **(_CROSS if cell.blame else _RING | {"color": style["color"]}), zorder=4)
    stride = 1 + len(moments) // _MOST_MARKERS
    marked = list(range(len(moments) - 1, -1, -stride))
    return axes.step([*moments, end], [*values, values[-1]], where="post", markevery=marked, **style)[0]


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
