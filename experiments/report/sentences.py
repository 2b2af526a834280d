"""What the results come to, in words."""

from collections import Counter
from typing import NamedTuple

from experiments.analysis.ranking import NOISE_FLOOR, Ranking, podium, speed_up
from experiments.analysis.statistics import Ratio
from experiments.analysis.summary import Series
from experiments.units import plural, three_figures

TIMES = "\N{MULTIPLICATION SIGN}"
DASH = "\N{EN DASH}"


class Win(NamedTuple):
    backend: str
    margin: str  # short, for a table
    sentence: str


def agreement(every: list[Series]) -> str:
    rows = [row for series in every for row in series.rows]
    verdicts = Counter(row.verdict.verdict for row in rows)
    unanswered = sum(not any(cell.finished for cell in row.cells.values()) for row in rows)
    alone = verdicts["unconfirmed"] - unanswered
    crashes = sum(len(row.verdict.crashes) for row in rows)
    if not rows:
        return "Nothing has been measured yet."
    parts = []
    if verdicts["disagree"]:
        parts.append(f"The backends disagree on {verdicts['disagree']:,} of {plural(len(rows), 'instance')}.")
    if crashes:
        parts.append(f"A backend failed in {plural(crashes, 'cell')}.")
    if verdicts["agree"]:
        published = sum(row.case.published is not None for row in rows if row.verdict.verdict == "agree")
        opening = "" if verdicts["disagree"] else "The other answers agree. " if crashes else "All answers agree. "
        backed = f", {published:,} of them by a published count" if published else ""
        parts.append(f"{opening}A second witness confirms {plural(verdicts['agree'], 'instance')}{backed}.")
    if alone:
        parts.append(f"Unconfirmed, with one witness only: {plural(alone, 'instance')}.")
    if unanswered:
        parts.append(f"No backend finished {plural(unanswered, 'other instance' if parts else 'instance')}.")
    return " ".join(parts)


def ratio_interval(ratio: Ratio) -> str:
    return DASH.join(map(three_figures, ratio.interval)) if ratio.interval else ""


def ratio_evidence(ratio: Ratio) -> str:
    return f"95% interval {ratio_interval(ratio)}, over {plural(ratio.pairs, 'instance')}"


def win(series: Series, ranking: Ranking | None) -> Win | None:
    order = podium(ranking) if ranking else []
    if not ranking or not order:
        return None
    best, rows = order[0], ranking.rows
    solved = f"{len(best.times):,} of {plural(len(rows), 'instance')}"
    if len(order) == 1:
        return Win(best.backend, "no rival finished", f"{best.backend} alone solved any: {solved}")
    rival = order[1]
    ratio = speed_up(rows, best.backend, rival.backend)
    if len(best.times) > len(rival.times) or ratio is None:
        lead = f"solved {solved}, against {len(rival.times):,} for {rival.backend}"
        margin = f"{len(best.times) - len(rival.times):,} more solved than {rival.backend}"
        both = [row for row in rows if row.solved_by(best.backend) and row.solved_by(rival.backend)]
        if both:
            hardest = max(both, key=lambda row: row.cells[rival.backend].seconds)
            factor = three_figures(hardest.cells[rival.backend].seconds / hardest.cells[best.backend].seconds)
            name = f"N={hardest.case.size:,}" if series.is_sized else hardest.case.instance
            lead += f"; on {name}, the hardest for both, it was {factor} times as fast"
        return Win(best.backend, margin, f"{best.backend} won: it {lead}")
    factor = three_figures(ratio.value)
    if ratio.interval is None:
        sentence = f"{best.backend} was {factor} times as fast as {rival.backend}, on one instance: too few to judge"
        return Win(best.backend, f"{factor}{TIMES} {rival.backend} (one instance)", sentence)
    evidence = ratio_evidence(ratio)
    if ratio.differs(NOISE_FLOOR) and ratio.value > 1:
        sentence = f"{best.backend} won: it was {factor} times as fast as {rival.backend} ({evidence})"
        return Win(best.backend, f"{factor}{TIMES} {rival.backend}", sentence)
    if ratio.value < NOISE_FLOOR:
        sentence = f"{best.backend} and {rival.backend} led, too close to call (ratio {factor}; {evidence})"
        return Win(best.backend, f"level with {rival.backend}", sentence)
    sentence = f"{best.backend} led, {factor} times as fast as {rival.backend}, but that is uncertain ({evidence})"
    return Win(best.backend, f"{factor}{TIMES} {rival.backend} (uncertain)", sentence)
