"""The section that ranks backends across all problems."""

from collections.abc import Iterator
from functools import partial

from experiments.analysis.duel import Duel
from experiments.analysis.ranking import Ranking, Standing, rank, standing
from experiments.analysis.summary import Row
from experiments.analysis.verdict import blame_in
from experiments.report import figures
from experiments.report.document import Block, Entry, Heading, Paragraph, Table, folded
from experiments.report.panels import plot
from experiments.report.plotting import Styles, only
from experiments.report.sentences import DASH, TIMES
from experiments.report.tables import number
from experiments.units import format_seconds, in_words, plural, three_figures

_HEADER = ["Backend", "Solved", "Instances", "PAR-2"]


def across_problems(rows: list[Row], backends: list[str], general: list[str], styles: Styles) -> Iterator[Block]:
    """The general backends ranked together, and the others each on its own."""
    yield Heading(2, "Across problems")
    blame = blame_in(row.verdict for row in rows)
    if blame:
        names = [f"{backend} ({blame[backend]})" for backend in sorted(blame)]
        yield Paragraph(f"Not ranked, because of an answer: {in_words(names)}.", "bad")
    apart: list[Table] = []
    if ranking := rank(rows, general):
        yield from _ranked(ranking, styles)
        apart += _each_on_its_own("other-general", "The other general backends", rows, ranking.apart)
    specialised = [backend for backend in backends if backend not in general and backend not in blame]
    apart += _each_on_its_own("specialised", "The specialised backends", rows, specialised)
    yield from folded("Backends that are not in the ranking", apart)


def _ranked(ranking: Ranking, styles: Styles) -> Iterator[Block]:
    standings = [*ranking.standings, ranking.virtual_best]
    caption = (
        f"General backends, on the {plural(len(ranking.rows), 'instance')} that all of these took on. PAR-2 is the "
        "mean time, counting twice the limit for each instance not solved. "
        "The virtual best takes the fastest on each."
    )
    yield Table("ranking", caption, _HEADER, [_entries(one, len(ranking.rows)) for one in standings])
    if ranking.virtual_best.times:
        caption = "How many instances each general backend solves within a given time. Higher is better."
        yield plot("cactus", caption, partial(figures.cactus, ranking=ranking), only(ranking.backends, styles))
    if len(ranking.standings) > 1:
        yield from folded("Each against each", [_speed_ups(ranking)])


def _each_on_its_own(name: str, subject: str, rows: list[Row], backends: list[str]) -> Iterator[Table]:
    body = []
    for backend in backends:
        if own := [row for row in rows if row.attempted_by(backend)]:
            body.append(_entries(standing(backend, own, [backend]), len(own)))
    if body:
        yield Table(name, f"{subject}, each on its own instances, so these rows are not a ranking.", _HEADER, body)


def _entries(one: Standing, instances: int) -> list[Entry]:
    return [Entry(one.backend), number(len(one.times)), number(instances), number(one.par2, format_seconds)]


def _speed_ups(ranking: Ranking) -> Table:
    body = []
    for backend in ranking.backends:
        duels = [Duel.on(ranking.rows, backend, rival) for rival in ranking.backends]
        body.append([Entry(backend), *map(_speed_up, duels)])
    caption = (
        "Pairwise speed-ups: how many times as fast the row is as the column. Each is the geometric mean over the n "
        "instances that both solved, with the least and greatest ratio; bold where it is clear of the noise."
    )
    return Table("speed-ups", caption, ["Backend", *ranking.backends], body)


def _speed_up(duel: Duel) -> Entry:
    speed = duel.on_both_solved
    if duel.backend == duel.rival or speed is None:
        return number(None)
    detail = f"{three_figures(min(speed.ratios))}{DASH}{three_figures(max(speed.ratios))}, n={len(speed.ratios):,}"
    return Entry(three_figures(speed.value) + TIMES, speed.value, "best" if speed.is_clear else "", detail)
