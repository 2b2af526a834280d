"""What the answers come to, in words."""

import math
import re
from collections import Counter

from experiments.analysis.regrouping import Point, Spread
from experiments.analysis.statistics import Ratio
from experiments.analysis.summary import Row, Series, rows_in
from experiments.analysis.verdict import Verdict
from experiments.records import Record
from experiments.units import format_seconds, in_words, plural, three_figures

TIMES = "\N{MULTIPLICATION SIGN}"
DASH = "\N{EN DASH}"


def name_of(record: Record) -> str:
    """An instance with its problem, such as "queens 8", unless its label says that already."""
    if re.search(rf"(?<![a-z]){re.escape(record.problem)}(?![a-z])", record.instance.lower()):
        return record.instance
    return f"{record.problem} {record.instance}"


def accusations(rows: list[Row]) -> list[str]:
    """A sentence for each backend or formulation that is wrong, and one for those that are only disputed."""
    wrong = sorted({backend for row in rows for backend in row.verdict.wrong})
    sentences = []
    for backend in wrong:
        where = _where([row for row in rows if backend in row.verdict.wrong])
        sentences.append(f"{backend} is wrong on {where}.")
    if in_dispute := [row for row in rows if row.verdict.disputed]:
        disputed = sorted({backend for row in in_dispute for backend in row.verdict.disputed})
        sentences.append(f"{in_words(disputed)} are disputed on {_where(in_dispute)}: nothing shows who is right.")
    if miscompiled := [row for row in rows if row.verdict.miscompiled_by]:
        compiler = miscompiled[0].verdict.miscompiled_by
        sentences.append(f"{compiler} miscompiles {_where(miscompiled)}, so no backend was given the right model.")
    return sentences + _against_formulations(rows)


def _against_formulations(rows: list[Row]) -> list[str]:
    sentences = []
    for name in sorted({name for row in rows for name in row.verdict.wrong_formulations}):
        where = _where([row for row in rows if name in row.verdict.wrong_formulations])
        sentences.append(f"The formulation {name} is wrong on {where}.")
    if in_dispute := [row for row in rows if row.verdict.disputed_formulations]:
        names = in_words(sorted({name for row in in_dispute for name in row.verdict.disputed_formulations}))
        sentences.append(
            f"The formulations {names} are disputed on {_where(in_dispute)}: nothing shows which is right."
        )
    return sentences


def _where(rows: list[Row]) -> str:
    first = name_of(rows[0].case)
    return first if len(rows) == 1 else f"{first} and {plural(len(rows) - 1, 'other instance')}"


def agreement(every: list[Series]) -> str:
    """The summary that opens a report: who is wrong, and then how much is confirmed."""
    rows = rows_in(every)
    if not rows:
        return "Nothing has been measured yet."
    verdicts = Counter(row.verdict.verdict for row in rows)
    crashes = sum(len(row.verdict.crashes) for row in rows)
    parts = accusations(rows)
    if verdicts["disagree"]:
        parts.append(f"The witnesses disagree on {verdicts['disagree']:,} of {plural(len(rows), 'instance')}.")
    if crashes:
        parts.append(f"A backend failed in {plural(crashes, 'cell')}.")
    if verdicts["agree"] and not verdicts["disagree"]:
        parts.append("The other answers agree." if crashes else "All answers agree.")
    parts += _confirmations([row for row in rows if row.verdict.verdict == "agree"])

    unanswered = sum(not any(cell.times for cell in row.all_cells.values()) for row in rows)
    if alone := verdicts["unconfirmed"] - unanswered:
        parts.append(f"Unconfirmed, with one witness only: {plural(alone, 'instance')}.")
    if unanswered > 0:
        parts.append(f"No backend finished {plural(unanswered, 'other instance' if parts else 'instance')}.")
    return " ".join(parts)


def _confirmations(agreed: list[Row]) -> list[str]:
    confirmed = sum(row.verdict.independent for row in agreed)
    published = sum(row.verdict.published for row in agreed)
    parts = []
    if confirmed:
        figure = "answer" if any(row.task.improves for row in agreed) else "count"
        backed = f", {published:,} of them by a published {figure}" if published else ""
        parts.append(f"A second witness confirms {plural(confirmed, 'instance')}{backed}.")
    for kin, related in Counter(kinship(row.verdict) for row in agreed if not row.verdict.independent).items():
        parts.append(f"On {plural(related, 'instance')}, the only witnesses are {kin}.")
    return parts


def kinship(verdict: Verdict) -> str:
    """What the witnesses are, where they are not independent."""
    return "formulations on one backend" if len(verdict.parts) > 1 else "options of one backend"


def share_in_words(point: Point) -> str:
    """The share of a point's instances that have a solution: a range, if some are undecided."""
    least, most = point.shares
    return f"{least:.0%} to {most:.0%}" if point.undecided else f"{least:.0%}"


def median_in_words(spread: Spread | None) -> str:
    if spread is None:
        return "n/a"
    return "unsolved" if math.isinf(spread.median) else format_seconds(spread.median)


def ratio_evidence(ratio: Ratio) -> str:
    interval = DASH.join(map(three_figures, ratio.interval or ()))
    return f"95% interval {interval}, over {plural(ratio.pairs, 'instance')}"
