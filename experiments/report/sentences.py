"""The sentences about answers that the report and the terminal share."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from experiments.analysis.regrouping import Point, Spread
from experiments.analysis.statistics import Ratio
from experiments.analysis.summary import Row, Series, rows_in
from experiments.analysis.verdict import Verdict
from experiments.records import Case, Record, Results
from experiments.units import format_seconds, in_words, plural, three_figures

TIMES = "\N{MULTIPLICATION SIGN}"
DASH = "\N{EN DASH}"
_MOST_NAMED_WITH_LOSS = 3  # instances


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
        sentences.append(
            f"{in_words(disputed)} are disputed on {_where(in_dispute)}: they differ, and nothing shows which is right."
        )
    if miscompiled := [row for row in rows if row.verdict.miscompiled_by]:
        compiler = miscompiled[0].verdict.miscompiled_by
        sentences.append(f"{compiler} miscompiles {_where(miscompiled)}, so its FlatZinc is the wrong model.")
    return sentences + _against_formulations(rows)


def unchecked_in_words(results: Results, cases: Iterable[Case]) -> Iterator[str]:
    """Sentences that say what could not be checked of the answers on these instances."""
    for case in cases:
        if case.unchecked:
            yield f"{name_of(case)}: {case.unchecked}."
        for recheck in results.rechecks_of(case.key):
            source = f" from {recheck.backend}" if recheck.backend else ""
            if recheck.message and recheck.compiler:
                yield f"MiniZinc could not check a solution of {name_of(case)}{source}: {recheck.message}."
            elif recheck.message:
                yield f"The solutions of {name_of(case)}{source} were not checked in full: {recheck.message}."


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
    crashes = sum(bool(row.verdict.crashes) for row in rows)
    parts = accusations(rows)
    if verdicts["disagree"]:
        parts.append(f"The answers disagree on {verdicts['disagree']:,} of {plural(len(rows), 'instance')}.")
    if crashes:
        parts.append(f"A backend crashed on {plural(crashes, 'instance')}.")
    if verdicts["agree"] and not verdicts["disagree"]:
        parts.append("The other answers agree." if crashes else "All answers agree.")
    parts += _confirmations(rows)

    blanks = sum(row.case.is_blank for row in rows)
    unconfirmed = [row for row in rows if row.verdict.verdict == "unconfirmed" and not row.case.is_blank]
    unanswered = sum(not any(cell.times for cell in row.all_cells.values()) for row in unconfirmed)
    if alone := len(unconfirmed) - unanswered:
        parts.append(f"On {plural(alone, 'instance')}, only one backend finished, so its answer is unconfirmed.")
    if unanswered > 0:
        parts.append(f"No backend finished {plural(unanswered, 'other instance' if parts else 'instance')}.")
    if blanks:
        parts.append(f"{plural(blanks, 'instance')} could not be built.")
    return " ".join(parts)


def unbuilt_in_words(rows: Iterable[Row]) -> list[str]:
    """A sentence for each instance that could not be built, unless every backend ran its file unread."""
    sentences = []
    for row in rows:
        if row.case.unbuilt is None:
            continue
        if row.case.read_as != "unread":
            sentences.append(f"{name_of(row.case)} was not built: {row.case.unbuilt}")
        elif left_out := [backend for backend in row.cells if not row.attempted_by(backend)]:
            sentences.append(f"{name_of(row.case)} was not built for {in_words(left_out)}: {row.case.unbuilt}")
    return sentences


def _confirmations(rows: list[Row]) -> list[str]:
    """How many answers are confirmed and by what, and how many only seem to be."""
    agreed = [row.verdict for row in rows if row.verdict.verdict == "agree"]
    confirmed = sum(verdict.independent for verdict in agreed)
    published = sum(verdict.published for verdict in agreed)
    parts = []
    if confirmed:
        verb = "was" if confirmed == 1 else "were"
        opening = f"{confirmed:,} of {plural(len(rows), 'instance')} {verb} confirmed"
        if published == confirmed:
            parts.append(f"{opening} by a published answer.")
        elif published:
            others = confirmed - published
            parts.append(f"{opening}: {published:,} by a published answer, and {others:,} by a second backend.")
        else:
            parts.append(f"{opening} by a second backend.")
    sources = Counter(sole_source(verdict) for verdict in agreed if not verdict.independent)
    for source, instances in sources.items():
        parts.append(f"On {plural(instances, 'instance')}, every answer came from {source}, so none is confirmed.")
    return parts


def sole_source(verdict: Verdict) -> str:
    """Where the answers came from, if they agree but are not independent."""
    if len(verdict.parts) > 1:
        return "one backend on several formulations"
    return "one backend with different options"


def missing_in_words(parts: list[str]) -> str:
    named = parts if len(parts) <= 6 else [*parts[:5], f"{len(parts) - 5:,} more"]
    return f"these are only some parts of the suite; {in_words(named)} {'is' if len(parts) == 1 else 'are'} missing"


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


def losses_in_words(series: Series) -> list[str]:
    """A sentence for each backend that lost something in translation. A loss on only some instances names them."""
    places: dict[str, dict[str, dict[str, None]]] = {}  # by backend and loss, the instances in order
    for row in series.rows:
        for name, cell in row.all_cells.items():
            for run in cell.runs:
                for loss in run.losses:
                    places.setdefault(name, {}).setdefault(loss, {})[run.instance] = None
    sentences = []
    for name, losses in sorted(places.items()):
        parts = [loss + _only_on(list(instances), series) for loss, instances in losses.items()]
        sentences.append(f"For {name}, {'; '.join(parts)}.")
    return sentences


def _only_on(instances: list[str], series: Series) -> str:
    if len(instances) == len(series.rows):
        return ""
    if len(instances) > _MOST_NAMED_WITH_LOSS:
        return f" (on {len(instances):,} of {len(series.rows):,} instances)"
    return f" (on {', '.join(instances)})"
