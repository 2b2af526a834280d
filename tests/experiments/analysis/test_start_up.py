"""No margin is quoted from times that are largely a program's start-up."""

from experiments.analysis.summary import summarise
from experiments.records import Case, Results, Run
from experiments.report.tables import _ratio, time_entry
from experiments.report.winners import win


def series_of(*times, starts=1):
    """Each pair has the seconds of `ours`, and those of `program`, which takes 0.1 s to start."""
    results = Results()
    for number, (ours, program) in enumerate(times):
        names = {"problem": "model", "instance": str(number)}
        results.add(Case(**names, series="s"))
        done = names | {"status": "complete", "count": 1, "found": 1, "timeout": 10}
        for _ in range(6):
            results.add(Run(**done, backend="ours", solve_seconds=ours))
            results.add(
                Run(**done, backend="program", solve_seconds=program, start_up_seconds=0.1, program_starts=starts)
            )
    [series] = summarise(results)
    return series


def test_the_margin_leaves_out_instances_that_are_largely_start_up():
    series = series_of((0.001, 0.11), (0.001, 0.49), (0.2, 0.6))
    outcome = win(series, series.backends)
    assert (outcome.winner, outcome.margin[:4]) == ("ours", "3.00")
    assert "no margin is taken from 2 instances" in outcome.sentence


def test_the_report_says_so_if_no_margin_is_left():
    series = series_of((0.001, 0.11), (0.001, 0.12))
    outcome = win(series, series.backends)
    assert (outcome.winner, outcome.margin) == (None, "no margin, because of start-up")


def test_each_start_of_the_program_counts():
    [row] = series_of((0.2, 0.6), starts=2).rows
    assert row.cells["program"].is_mostly_start_up


def test_a_table_of_ratios_shows_such_a_time_as_it_is():
    [row] = series_of((0.001, 0.11)).rows
    assert _ratio(time_entry(row.cells["program"]), time_entry(row.cells["ours"])).text == "110 ms"
