from experiments.analysis.summary import summarise
from experiments.records import Case, Results, Run
from experiments.report.tables import time_outs_table


def test_a_time_out_shows_how_far_it_got():
    results = Results()
    key = {"problem": "p", "instance": "hard"}
    results.add(Case(**key, series="s"))
    results.add(Run(**key, backend="quick", status="complete", count=1, build_seconds=0, solve_seconds=1))
    spent = {"cpu_seconds": 4.5, "statistics": {"nodes": 12_345}}
    results.add(Run(**key, backend="slow", status="timeout", timeout=5, **spent))
    table = time_outs_table(summarise(results)[0], "p")
    assert [[entry.text for entry in row] for row in table.rows] == [["hard", "slow", "12,345", "4.50 s", ""]]
