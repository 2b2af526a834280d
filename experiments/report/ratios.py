"""A table of times, divided by those of one backend. The page's baseline.js has the same rules."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from experiments.report.document import Block, Entry, Fold, Table
from experiments.report.sentences import TIMES
from experiments.units import three_figures


def with_ratios(blocks: Iterable[Block], baseline: str) -> Iterator[Block]:
    """The blocks, with a table of ratios after each table of times that has the baseline."""
    for block in blocks:
        if isinstance(block, Fold):
            yield replace(block, blocks=list(with_ratios(block.blocks, baseline)))
            continue
        yield block
        if isinstance(block, Table) and block.holds_times and baseline in block.header[block.labels :]:
            yield _ratios(block, baseline)


def _ratios(times: Table, baseline: str) -> Table:
    labels = times.labels
    column = times.header.index(baseline, labels)
    rows = [[*row[:labels], *(_ratio(entry, row[column]) for entry in row[labels:])] for row in times.rows]
    caption = (
        f"The times of the table before, as multiples of those of {baseline}: under 1{TIMES} is faster. "
        "A time-out gives only a bound, and where there is no ratio the time is shown."
    )
    name = times.name.removesuffix("-times") + "-ratios"
    return replace(times, name=name, caption=caption, rows=rows, holds_times=False)


def _ratio(own: Entry, base: Entry) -> Entry:
    if own.order and base.order:
        return Entry(three_figures(own.order / base.order) + TIMES, own.order / base.order)
    if own.exceeds and base.order:
        return Entry(f"> {three_figures(own.exceeds / base.order)}{TIMES}", style="faint")
    if own.order and base.exceeds:
        return Entry(f"< {three_figures(own.order / base.exceeds)}{TIMES}", style="faint")
    return own._replace(order=None, style="bad" if own.style == "bad" else "faint")
