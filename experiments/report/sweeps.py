"""A sweep: time against a parameter, over the share of the instances that have a solution."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from experiments.analysis.regrouping import Point, Spread, Sweep, on_formulation, standing_of, sweeps_of
from experiments.analysis.summary import Series
from experiments.report.document import PLOT_SIZE, Block, Entry, Figure, Legend, Table, folded
from experiments.report.figures import legend_name
from experiments.report.plotting import GUIDE, Styles, label, limit_line, log_scale, only, whole_numbers
from experiments.report.sentences import median_in_words, share_in_words
from experiments.report.tables import number
from experiments.units import format_seconds

_SIZE = (PLOT_SIZE[0], 4.4)
_MOST_BANDS = 4  # more would hide each other
_FADED = 0.35
_HOLLOW: dict[str, Any] = {"linestyle": "", "markerfacecolor": "white", "zorder": 3}
_UNSOLVED = (Line2D([], [], marker="o", color=GUIDE, **_HOLLOW), "hollow: half or more unsolved")


def sweeps(series: Series, name: str, styles: Styles) -> Iterator[Block]:
    """A plot and a table for each sweep in the series, and each formulation. Most series have none."""
    views = {"": series}
    if len(series.formulations) > 1:
        views = {_subject(series, one): on_formulation(series, one) for one in series.formulations}
    found = [(sweep, view, subject) for subject, view in views.items() for sweep in sweeps_of(view)]
    tables = []
    for place, (sweep, view, subject) in enumerate(found, 1):
        stem = f"{name}-sweep" if len(found) == 1 else f"{name}-sweep-{place}"
        what = f"Median time on {sweep.family}{subject} against {sweep.axis}, {_sample(sweep)}"
        if _measured(sweep, view):
            draw = partial(_draw, sweep=sweep, series=view, styles=only(view.backends, styles))
            yield Figure(stem, _caption(what, sweep, view), draw, _SIZE)
        tables.append(_table(stem, what, sweep, view))
    yield from folded("The sweep as a table", tables)


def _subject(series: Series, formulation: str) -> str:
    standing = standing_of(series, formulation)
    return f" (the formulation {formulation}{standing and ', '}{standing})"


def _sample(sweep: Sweep) -> str:
    sizes = [len(point.rows) for point in sweep.points]
    if max(sizes) == 1:
        return "with one instance at each value"
    many = f"{max(sizes):,}" if min(sizes) == max(sizes) else f"{min(sizes):,} to {max(sizes):,}"
    return f"over {many} instances at each value"


def _has_bands(sweep: Sweep, series: Series) -> bool:
    return len(series.backends) <= _MOST_BANDS and any(len(point.rows) > 1 for point in sweep.points)


def _caption(what: str, sweep: Sweep, series: Series) -> str:
    bands = "; a band spans the middle half of them" if _has_bands(sweep, series) else ""
    return f"{what}{bands}. The lower plot shows the share of the instances that have a solution."


def _table(name: str, what: str, sweep: Sweep, series: Series) -> Table:
    body = []
    for point in sweep.points:
        share = Entry(share_in_words(point), point.shares[0])
        times = [_entry(point.spread(backend), backend in series.blame) for backend in series.backends]
        body.append([number(point.value, str), share, *times])
    header = [sweep.axis, "With a solution", *(legend_name(series, backend) for backend in series.backends)]
    caption = f"{what}. An instance that was not solved counts as slower than any that was."
    return Table(name, caption, header, body, (), labels=2, holds_times=True)


def _entry(spread: Spread | None, is_blamed: bool) -> Entry:
    text = median_in_words(spread)
    if spread is None:
        return Entry(text, style="faint")
    detail = f"{spread.finished:,} of {spread.attempted:,} solved" if spread.finished < spread.attempted else ""
    if is_blamed or math.isinf(spread.median):
        return Entry(text, None, "faint", detail)
    return Entry(text, spread.median, "", detail)


def _measured(sweep: Sweep, series: Series) -> list[float]:
    """Every time that the plot must have room for."""
    spreads = [point.spread(backend) for point in sweep.points for backend in series.backends]
    times = [time for spread in spreads if spread for time in spread[:3]]
    finite = [time for time in times if time < math.inf]
    if len(finite) < len(times) and (limit := _limit(sweep)):
        finite.append(limit)
    return finite


def _limit(sweep: Sweep) -> float:
    return max(cell.limit for point in sweep.points for row in point.rows for cell in row.cells.values())


def _draw(whole: Any, sweep: Sweep, series: Series, styles: Styles) -> Legend:
    canvas = whole.figure
    whole.remove()
    above, below = canvas.subplots(2, sharex=True, height_ratios=(5, 2))
    entries = _times(above, sweep, series, styles) + _shares(below, sweep.points)
    if all(isinstance(point.value, int) for point in sweep.points):
        whole_numbers(below.xaxis, label(sweep.axis))
    else:
        below.set_xlabel(label(sweep.axis))
    canvas.align_ylabels()
    return entries


def _times(axes: Any, sweep: Sweep, series: Series, styles: Styles) -> Legend:
    span = _measured(sweep, series)
    limit = _limit(sweep)
    step = max(1.08, (max(span) / min(span)) ** 0.04)
    stacks = {point.value: 0 for point in sweep.points}
    entries: Legend = []
    for backend, style in styles.items():
        spreads = {point.value: point.spread(backend) for point in sweep.points}
        look = style | {"alpha": _FADED if backend in series.blame else None}
        medians = [spread.median if spread and spread.median < math.inf else math.nan for spread in spreads.values()]
        entries.append((axes.plot(list(spreads), medians, **look)[0], legend_name(series, backend)))
        if _has_bands(sweep, series):
            _band(axes, spreads, limit, style["color"])
        for value, spread in spreads.items():
            if spread and math.isinf(spread.median) and limit:
                stacks[value] += 1
                axes.plot([value], [limit * step ** stacks[value]], **(style | _HOLLOW))
    if tallest := max(stacks.values()):
        entries.append(_UNSOLVED)
    if limit in span:
        limit_line(axes, limit)
        span.append(limit * step ** max(1, tallest))
    log_scale(axes, "y", "time (build plus search)", format_seconds, span)
    return entries


def _band(axes: Any, spreads: dict[float, Spread | None], limit: float, colour: str) -> None:
    """From quartile to quartile, cut off at the limit."""
    ceiling = limit or math.nan
    lows = [min(ceiling, spread.lower_quartile) if spread else math.nan for spread in spreads.values()]
    highs = [min(ceiling, spread.upper_quartile) if spread else math.nan for spread in spreads.values()]
    axes.fill_between(list(spreads), lows, highs, color=colour, alpha=0.14, linewidth=0)


def _shares(axes: Any, points: list[Point]) -> Legend:
    """Where some instances are undecided, the share is a range, and no line claims to know more."""
    least = [point.shares[0] if not point.undecided else math.nan for point in points]
    axes.plot([point.value for point in points], least, color="#39424e", marker="o", markersize=3.5)
    entries: Legend = []
    if vague := [point for point in points if point.undecided]:
        lows, highs = zip(*(point.shares for point in vague), strict=True)
        bars = axes.vlines([point.value for point in vague], lows, highs, color="#aab2bd", linewidth=5)
        entries.append((bars, "share, with undecided instances"))
    axes.set(ylim=(-0.08, 1.08), yticks=[0, 0.5, 1], ylabel="with a solution")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return entries
