"""How each figure is drawn, on Matplotlib axes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from experiments.analysis.ranking import Ranking
from experiments.analysis.statistics import median_interval
from experiments.analysis.summary import Cell, Series
from experiments.report.plotting import GUIDE, Styles, label, legend, log_scale, whole_numbers
from experiments.units import format_seconds
from solvers.picture import Picture

_TIMED_OUT = (
    Line2D([], [], linestyle="", marker="o", color=GUIDE, markerfacecolor="white"),
    "hollow: timed out",
)


def times(axes: Any, series: Series, styles: Styles) -> None:
    """Time against size; or, where the instances have no sizes, one line of markers for each."""
    sized, entries, limits = series.is_sized, [], set()
    spans = [cell.seconds if cell.solved else cell.limit for row in series.rows for cell in row.cells.values()]
    spans = [seconds for seconds in spans if seconds]
    step = max(1.05, (max(spans) / min(spans)) ** 0.035)
    stacked: Counter[float] = Counter()
    for position, backend in enumerate(series.backends):
        style = styles[backend] if sized else styles[backend] | {"linestyle": ""}
        nudge = (position + 0.5) / len(series.backends) - 0.5  # so that markers do not hide each other
        placed = [
            ((row.case.size or 0) if sized else index + 0.7 * nudge, row.cells[backend])
            for index, row in enumerate(series.rows)
            if backend in row.cells
        ]
        solved = [(at, cell) for at, cell in placed if cell.solved]
        late = [(at, cell.limit) for at, cell in placed if cell.status == "timeout"]
        limits |= {limit for _, limit in late}
        stacked.update(at for at, _ in late)
        late = [(at, limit * step ** stacked[at]) for at, limit in late]  # past the limit, and clear of each other
        for at, cell in solved:
            _plot(
                axes,
                sized,
                [(at, end) for end in median_interval(cell.times)],
                color=style["color"],
                linewidth=0.8,
            )
        _plot(axes, sized, late, **style | {"linestyle": "", "markerfacecolor": "white", "zorder": 3})
        entries.append((_plot(axes, sized, [(at, cell.seconds) for at, cell in solved], **style), backend))
    for limit in limits:
        (axes.axhline if sized else axes.axvline)(limit, color=GUIDE, linewidth=0.8, zorder=1)
    log_scale(axes, "y" if sized else "x", "time (build plus search)", format_seconds)
    if sized:
        _size_axis(axes, series)
        if limits:  # the markers above the limit are stacked, not measured, so no scale runs beside them
            bottom, top = axes.get_ylim()
            for minor in (False, True):
                ticks = [tick for tick in axes.get_yticks(minor=minor) if bottom <= tick <= 1.001 * max(limits)]
                axes.set_yticks(ticks, minor=minor)
            axes.set_ylim(bottom, top)
    else:
        axes.set_yticks(range(len(series.rows)), [label(row.case.instance, 24) for row in series.rows])
        axes.set_ylim(len(series.rows) - 0.5, -0.5)
        axes.grid(False, axis="y")
        axes.tick_params(axis="y", length=0)
        for index in range(0, len(series.rows), 2):
            axes.axhspan(index - 0.5, index + 0.5, color="#f4f6f9", zorder=0, linewidth=0)
    legend(axes, [*entries, _TIMED_OUT] if limits else entries)


def _size_axis(axes: Any, series: Series) -> None:
    smallest, largest = series.rows[0].case.size or 0, series.rows[-1].case.size or 0
    if smallest and largest > 20 * smallest and largest > 4 * len(series.rows):
        log_scale(axes, "x", "N", lambda size: f"{size:,.0f}")
    else:
        whole_numbers(axes.xaxis, "N")


def _plot(axes: Any, upright: bool, points: Sequence[tuple[float, float]], **style: Any) -> Any:
    across, up = [at for at, _ in points], [value for _, value in points]
    return axes.plot(*((across, up) if upright else (up, across)), **style)[0]


def against_size(
    axes: Any,
    series: Series,
    styles: Styles,
    value: Callable[[Cell], float | None],
    axis: tuple[str, Callable[[float], str]],
    guides: Mapping[str, Callable[[int], float]],
) -> None:
    """Any measure against size, with `guides` such as N! for scale."""
    entries, sizes = [], set()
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


def board(axes: Any, picture: Picture) -> None:
    rows, columns = len(picture.cells), len(picture.cells[0])
    marked = set(map(tuple, picture.marked))
    points = 72 * min(axes.figure.get_figwidth() / columns, axes.figure.get_figheight() / rows)
    shades = [[2 if (r, c) in marked else picture.chequered * (r + c) % 2 for c in range(columns)] for r in range(rows)]
    for r, row in enumerate(picture.cells):
        for c, text in enumerate(row):
            if shades[r][c]:
                axes.add_artist(
                    Rectangle(
                        (c - 0.5, r - 0.5),
                        1,
                        1,
                        color=("#dfe4ea", "#ffe3a3")[shades[r][c] - 1],
                        linewidth=0,
                        zorder=0,
                    )
                )
            if text:
                queen = text == "Q" and picture.chequered
                size = points * (0.75 if queen else 0.42 if len(text) < 3 else 0.3)
                axes.text(
                    c,
                    r,
                    "♛" if queen else label(text),
                    ha="center",
                    va="center",
                    fontsize=size,
                    in_layout=False,
                )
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
