"""The section that ranks backends across all problems."""

from collections.abc import Iterator
from functools import partial

from experiments.analysis.ranking import NOISE_FLOOR, Ranking, Standing, rank, speed_up, standing
from experiments.analysis.summary import Row
from experiments.report import figures
from experiments.report.document import Block, Entry, Figure, Heading, Paragraph, Table
from experiments.report.plotting import Styles, plot_size
from experiments.report.sentences import TIMES, ratio_interval
from experiments.report.tables import number
from experiments.units import format_seconds, in_words, plural, three_figures


def across_problems(
    rows: list[Row], backends: list[str], general: list[str], wrong: set[str], styles: Styles
) -> Iterator[Block]:
    yield Heading(2, "Across problems")
    if wrong:
        yield Paragraph(f"Not ranked, because of a wrong or disputed answer: {in_words(sorted(wrong))}.", "bad")
    header = ["Backend", "Solved", "Instances", "PAR-2"]
    ranking = rank(rows, general, wrong)
    if ranking:
        standings = [*ranking.standings, ranking.virtual_best]
        caption = (
            f"The general backends, on the {plural(len(ranking.rows), 'instance')} that they all support. PAR-2 is the "
            "mean time, counting twice the limit for each instance not solved. "
            "The virtual best takes the fastest on each."
        )
        yield Table("ranking", caption, header, [_entries(one, len(ranking.rows)) for one in standings])
        if ranking.virtual_best.times:
            caption = "How many instances each general backend solves within a given time. Higher is better."
            yield Figure(
                "cactus",
                caption,
                partial(figures.cactus, ranking=ranking, styles=styles),
                plot_size([one.backend for one in standings]),
            )
        if len(ranking.standings) > 1:
            yield _speed_ups(ranking)
    elif general:
        yield Paragraph("The general backends have no instance in common to be ranked on.")
    apart = []
    for backend in backends:
        own = [row for row in rows if row.attempted_by(backend)]
        if own and backend not in wrong and (backend not in general or not ranking):
            apart.append(_entries(standing(backend, own, [backend]), len(own)))
    if apart:
        caption = "The specialised backends, each on its own instances, so these rows are not a ranking."
        yield Table("specialised", caption, header, apart)


def _entries(one: Standing, instances: int) -> list[Entry]:
    return [Entry(one.backend), number(len(one.times)), number(instances), number(one.par2, format_seconds)]


def _speed_ups(ranking: Ranking) -> Table:
    names = [one.backend for one in ranking.standings]
    body = []
    for backend in names:
        body.append([Entry(backend)])
        for other in names:
            if backend == other or not (ratio := speed_up(ranking.rows, backend, other)):
                body[-1].append(number(None))
                continue
            detail = ", ".join(filter(None, [ratio_interval(ratio), f"n={ratio.pairs:,}"]))
            clear = ratio.value > 1 and ratio.differs(NOISE_FLOOR)
            body[-1].append(Entry(three_figures(ratio.value) + TIMES, ratio.value, "best" if clear else "", detail))
    caption = (
        "Pairwise speed-ups: how many times as fast the row is as the column. Each is the geometric mean over the n "
        "instances that both solved, with its 95% interval; bold where the statistics support it."
    )
    return Table("speed-ups", caption, ["Backend", *names], body)
