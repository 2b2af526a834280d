"""Who won a series, in words that claim no more than was measured."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from experiments.analysis.ranking import Duel, Ranking, closest, podium, rank
from experiments.analysis.statistics import SpeedUp
from experiments.analysis.summary import Series
from experiments.report.document import Block, Entry, Paragraph, Table
from experiments.report.sentences import TIMES
from experiments.units import in_words, plural, three_figures

_CLOSE = 1.5  # if a ratio this large is still no clear win, the runs are too few or too noisy
_MOST_NAMED = 3  # backends in one cell of the table


class Win(NamedTuple):
    """How a series came out."""

    winner: str | None
    margin: str  # short, for a table
    sentence: str
    leaders: Sequence[str] = ()  # where there is no winner, those that could not be told apart


def winners(every: list[Series], general: list[str]) -> Iterator[Block]:
    """The headline table. The evidence for each row opens that row's section."""
    every = [series for series in every if not series.is_blank]
    if not every:
        return
    mixed = any(_is_mixed(series, general) for series in every)
    header = ["Problem", "Best", "Margin"]
    caption = (
        f"The best backend for each problem. A name in bold is a clear winner, and a margin of 2{TIMES} means twice "
        "as fast as the runner-up. Solving more instances counts before speed."
    )
    for note in dict.fromkeys(series.task.ranking_note for series in every):
        if note:
            caption += f" {note}"
    if mixed:
        header += ["Best general backend", "Margin"]
        caption += " The general backends also solve models of your own."
    body = []
    for series in every:
        line = [Entry(series.title, is_section=True), *win_entries(win(series, series.backends))]
        if mixed:
            line += win_entries(_general_win(series, general))
        body.append(line)
    yield Table("winners", caption, header, body, range(len(header)))


def evidence(series: Series, general: list[str]) -> Iterator[Paragraph]:
    """Who won the series and by what, or why nobody did."""
    yield Paragraph(f"{win(series, series.backends).sentence}.", lead="Overall.")
    if _is_mixed(series, general):
        yield Paragraph(f"{_general_win(series, general).sentence}.", lead="General backends.")


def _is_mixed(series: Series, general: list[str]) -> bool:
    """Whether the series has a specialised backend and at least two general ones, which are then ranked apart too."""
    return len(series.backends) > len(set(series.backends) & set(general)) > 1


def _general_win(series: Series, general: list[str]) -> Win:
    return win(series, [backend for backend in series.backends if backend in general])


def win_entries(one: Win) -> list[Entry]:
    """The best, and its margin."""
    if one.winner:
        return [Entry(one.winner, style="best"), Entry(one.margin)]
    names = list(one.leaders)
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} others"]
    return [Entry(in_words(names) or "none"), Entry(one.margin)]


def win(series: Series, backends: Sequence[str]) -> Win:
    """The outcome among these backends, with a word on each that is not ranked."""
    ranking = rank(series.rows, backends)
    blamed = [f"{backend} is {series.blame[backend]}" for backend in backends if backend in series.blame]
    remarks = [f"{in_words(blamed)}, so not ranked"] if blamed else []
    if ranking is None:
        outcome = Win(None, in_words(blamed), "no backend can be ranked")
    elif not ranking.virtual_best.times and not _has_objectives(ranking):
        outcome = Win(None, "nothing solved", "no ranked backend solved an instance")
    else:
        order = podium(ranking)
        outcome = _among(ranking, order) if len(order) > 1 else _alone(ranking, blamed)
        remarks += [_apart_in_words(series, backend, order[0]) for backend in ranking.apart]
    return outcome._replace(sentence="; ".join([outcome.sentence, *remarks]))


def _has_objectives(ranking: Ranking) -> bool:
    cells = [row.cells[backend] for row in ranking.rows for backend in ranking.backends]
    return any(run.objective is not None for cell in cells for run in cell.runs)


def _alone(ranking: Ranking, blamed: list[str]) -> Win:
    [only] = ranking.standings
    solved = f"{only.backend} solved {len(only.times):,} of {plural(len(ranking.rows), 'instance')}"
    return Win(
        None,
        in_words(blamed) or "no rival",
        f"{solved}, and there is no other backend to rank it against",
        [only.backend],
    )


def _among(ranking: Ranking, order: list[str]) -> Win:
    """The first wins only if it beats every other."""
    duels = [Duel.on(ranking.rows, order[0], rival) for rival in order[1:]]
    if undecided := [duel for duel in duels if not duel.is_won]:
        return _undecided(undecided)
    duel = closest(duels)
    if duel.lead:
        margin = f"{duel.lead:,} more solved than {duel.rival}"
        return Win(duel.backend, margin, f"{duel.backend} won: it {_lead_in_words(duel)}")
    if duel.objective_lead:
        margin = f"a better objective than {duel.rival} on {duel.objective_lead:,}"
        return Win(duel.backend, margin, f"{duel.backend} won: it {_objectives_in_words(duel)}")
    return _by_speed(duel)


def _objectives_in_words(duel: Duel) -> str:
    better = (
        f"had the better objective on {duel.better_objectives:,} and the worse on {duel.reverse.better_objectives:,}"
    )
    return f"{_solved_in_words(duel)}, and {better}"


def _by_speed(duel: Duel) -> Win:
    """A time-out of the winner's own would flatter it, so then only the instances that both solved are quoted."""
    speed = duel.on_both_solved if duel.time_outs else duel.with_time_outs
    assert speed
    factor = three_figures(speed.value)
    evidence = _spread(speed)
    rival = duel.rival
    if duel.time_outs:
        rival += " where both finished"
        evidence += f"; it {_solved_in_words(duel)}"
    elif duel.reverse.time_outs:
        factor = f"at least {factor}"
        evidence += f"; {plural(duel.reverse.time_outs, 'time-out')} of {rival} counted as the limit"
    if duel.left_to_start_up:
        evidence += f"; {_start_up_in_words(duel)}"
    sentence = f"{duel.backend} won: it was {factor} times as fast as {rival} ({evidence})"
    return Win(duel.backend, f"{factor}{TIMES} {rival}", sentence)


def _undecided(duels: list[Duel]) -> Win:
    leaders = [duels[0].backend, *(duel.rival for duel in duels)]
    duel = duels[0].reverse if duels[0].reverse.is_ahead else duels[0]
    speed = duel.with_time_outs
    objectives_differ = duel.better_objectives or duel.reverse.better_objectives
    if not objectives_differ and all(row.cells[one].status == "error" for row in duel.rows for one in leaders):
        reason = "they all crashed"
    elif duel.is_won:
        reason = "none beats all the others"
    elif duel.outdone and duel.reverse.outdone:
        reason = "each solved what the other did not"
    elif objectives_differ:
        reason = "the lead in objectives is mixed, or was gained only near the limit"
    elif speed is None and duel.left_to_start_up:
        reason = "no margin, because of start-up"
    elif speed and speed.value >= _CLOSE:
        reason = "the runs are too few or too noisy"
    else:
        reason = "too close to call"
    sentence = f"no winner among {in_words(leaders)}: {reason}"
    if objectives_differ:
        sentence += f"; {duel.backend} {_objectives_in_words(duel)}{_on_both_solved(duel)}"
    elif duel.time_outs or duel.reverse.time_outs or duel.outdone:
        sentence += f"; {duel.backend} {_solved_in_words(duel)}{_on_both_solved(duel)}"
    elif speed:
        ratio = three_figures(speed.value)
        sentence += f" ({duel.rival} took {ratio} times as long as {duel.backend}; {_spread(speed)})"
    if duel.left_to_start_up:
        sentence += f"; {_start_up_in_words(duel)}"
    return Win(None, reason, sentence, leaders)


def _start_up_in_words(duel: Duel) -> str:
    instances = plural(duel.left_to_start_up, "instance")
    return f"no margin is taken from {instances} where start-up is more than a fifth of a program's time"


def _solved_in_words(duel: Duel) -> str:
    instances = plural(len(duel.rows), "instance")
    return f"solved {duel.solved:,} of {instances}, against {duel.reverse.solved:,} for {duel.rival}"


def _lead_in_words(duel: Duel) -> str:
    text = _solved_in_words(duel)
    if duel.lead != duel.solved - duel.reverse.solved:
        text += f" (a lead of {duel.lead:,}, leaving out those that it finished near the limit)"
    return text + _on_both_solved(duel)


def _on_both_solved(duel: Duel) -> str:
    """Always from the side of the faster, whichever that is."""
    for side in (duel, duel.reverse):
        speed = side.on_both_solved
        if speed and speed.is_clear:
            factor = three_figures(speed.value)
            return f"; where both finished, {side.backend} was {factor} times as fast ({_spread(speed)})"
    return "; where both finished, neither was clearly faster" if duel.on_both_solved else ""


def _spread(speed: SpeedUp) -> str:
    if len(speed.ratios) == 1:
        return "on one instance"
    least = three_figures(min(speed.ratios))
    greatest = three_figures(max(speed.ratios))
    return f"the geometric mean of {len(speed.ratios):,} instances, with ratios from {least} to {greatest}"


def _apart_in_words(series: Series, backend: str, first: str) -> str:
    taken = sum(row.attempted_by(backend) for row in series.rows)
    text = f"{backend} attempted only {taken:,} of {plural(len(series.rows), 'instance')}, so it is not ranked"
    if Duel.on(series.rows, backend, first).is_won:
        text += f", but it beat {first} where both ran"
    return text
