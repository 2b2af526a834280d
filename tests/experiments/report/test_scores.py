"""The scores and the heat map, against figures worked out by hand."""

import csv
import re
import subprocess
import sys

import pytest

from experiments.analysis.scores import scores_by_family
from experiments.analysis.summary import backends_of, rows_of, summarise
from experiments.cli.terminal import show_prose
from experiments.records import Case, Results, Run
from experiments.report import html, latex, markdown
from experiments.report.contents import contents
from experiments.report.document import Figure, Table, unfolded
from experiments.report.scoreboard import heat_map, leader_in_words, scores_csv

LIMIT = 10
TIME_OUT = {"status": "timeout"}
REFUSED = {"status": "unsupported"}


def counted(seconds, count=1, **more):
    return {"status": "complete", "count": count, "found": count, "solve_seconds": seconds, **more}


def reached(objective, sense="minimize"):
    """A best solution at a time-out."""
    return {"status": "timeout", "sense": sense, "objective": objective, "improvements": [[1, objective]]}


def proved(objective, seconds):
    return reached(objective) | {"status": "complete", "found": 1, "solve_seconds": seconds}


def results_of(*instances, results=None, **case):
    """An instance has each backend's run, or a list of its repetitions."""
    results = results or Results()
    for instance in instances:
        key = {"problem": "p", "instance": str(len(results.cases))}
        results.add(Case(**key, **{"series": "s"} | case))
        for backend, runs in instance.items():
            for run in runs if isinstance(runs, list) else [runs]:
                results.add(Run(**key, backend=backend, timeout=LIMIT, **run))
    return results


def totals(results):
    scores = scores_by_family(rows_of(results), backends_of(results))["all"]
    return {one.backend: (one.solved, one.par2, round(one.borda, 9), one.borda_incomplete) for one in scores}


OPTIMISING = {  # for a and for b: solved, PAR-2, Borda and incomplete Borda
    "equal proofs share by time": (proved(5, 1), proved(5, 3), (1, 1, 0.75, 0.5), (1, 3, 0.25, 0.5)),
    "equal zero times": (proved(5, 0), proved(5, 0), (1, 1e-9, 0.5, 0.5), (1, 1e-9, 0.5, 0.5)),
    "a proof beats none": (proved(5, 9), reached(5), (1, 9, 1, 0.5), (0, 20, 0, 0.5)),
    "the lower objective": (reached(0), reached(7), (0, 20, 1, 1), (0, 20, 0, 0)),
    "the higher objective": (reached(5, "maximize"), reached(7, "maximize"), (0, 20, 0, 0), (0, 20, 1, 1)),
    "equal objectives": (reached(5), reached(5), (0, 20, 0.5, 0.5), (0, 20, 0.5, 0.5)),
    "an answer beats none": (reached(5), TIME_OUT, (0, 20, 1, 1), (0, 20, 0, 0)),
    "no answers": (TIME_OUT, TIME_OUT, (0, 20, 0, 0), (0, 20, 0, 0)),
    "no solution is an answer": (counted(2, count=0), TIME_OUT, (1, 2, 1, 1), (0, 20, 0, 0)),
    "a false optimum": (proved(7, 1), reached(5), (0, 20, 0, 0), (0, 20, 1, 1)),
    "a crash": (reached(5) | {"status": "error"}, reached(7), (0, 20, 0, 0), (0, 20, 1, 1)),
    "not taken": (REFUSED, reached(7), (0, 20, 0, 0), (0, 20, 1, 1)),
    "the median time": ([proved(5, 9), proved(5, 1), proved(5, 2)], proved(5, 8), (1, 2, 0.8, 0.5), (1, 8, 0.2, 0.5)),
    "one repetition short": ([proved(5, 1), reached(7)], reached(6), (0, 20, 0, 0), (0, 20, 1, 1)),
}


@pytest.mark.parametrize(("run_a", "run_b", "a", "b"), OPTIMISING.values(), ids=OPTIMISING)
def test_one_meeting(run_a, run_b, a, b):
    assert totals(results_of({"a": run_a, "b": run_b}, task="optimize")) == {"a": a, "b": b}


def test_a_wrong_backend_keeps_only_its_confirmed_answers():
    results = results_of({"a": counted(4), "liar": counted(1, count=2)}, published=1)
    results_of({"a": counted(3), "liar": counted(1)}, {"a": TIME_OUT, "liar": counted(1)}, results=results)
    assert totals(results) == {"a": (2, 27 / 3, 1.25, 1.5), "liar": (1, 41 / 3, 0.75, 0.5)}


def test_disputed_answers_score_nothing():
    assert totals(results_of({"a": counted(1), "b": counted(1, count=2)})) == {"a": (0, 20, 0, 0), "b": (0, 20, 0, 0)}


def test_the_csv_has_each_family_and_the_totals():
    first = {"a": counted(1), "b": counted(3), "c": TIME_OUT}
    second = {"a": TIME_OUT, "b": counted(4), "c": REFUSED}
    nobodys = dict.fromkeys("abc", REFUSED)
    results = results_of(first, second, nobodys, folder="=jobs")
    results_of({"a": reached(6), "b": reached(5), "c": proved(5, 8)}, results=results, task="optimize", folder="all")
    header, *lines = csv.reader(scores_csv(results).splitlines())
    assert header == ["family", "backend", "solved", "par2", "borda", "borda_incomplete", "solved_alone", "par2_saved"]
    assert [(family, backend, *map(float, figures)) for family, backend, *figures in lines] == [
        ("'=jobs", "a", 1, 21 / 2, 1.75, 1.5, 0, 2 / 2),
        ("'=jobs", "b", 2, 7 / 2, 3.25, 3.5, 1, 16 / 2),
        ("'=jobs", "c", 0, 20, 0, 0, 0, 0),
        ("all (family)", "a", 0, 20, 0, 0, 0, 0),
        ("all (family)", "b", 0, 20, 1, 1.5, 0, 0),
        ("all (family)", "c", 1, 8, 2, 1.5, 1, 12),
        ("all", "a", 1, 41 / 3, 1.75, 1.5, 0, 2 / 3),
        ("all", "b", 2, 27 / 3, 4.25, 5, 1, 16 / 3),
        ("all", "c", 1, 48 / 3, 2, 1.5, 1, 12 / 3),
    ]


def test_without_a_folder_the_family_is_the_model_or_the_problem():
    results = results_of({"a": counted(1)}, family="golomb")
    results_of({"a": counted(1)}, results=results)
    assert list(scores_by_family(rows_of(results), ["a"])) == ["golomb", "p", "all"]


def heat_of(*instances, **case):
    results = results_of(*instances, **case)
    [table] = heat_map(summarise(results), backends_of(results), [])
    [[_, *entries]] = table.rows
    texts = [f"{entry.text} {entry.detail}".strip() for entry in entries]
    return [text.replace("\N{MULTIPLICATION SIGN}", "x").replace("\N{EN DASH}", "-") for text in texts]


def test_a_ratio_claims_no_more_than_was_measured():
    runs = {  # on two instances, which the fastest solves in 0.01 s and in 1 s
        "1x 2/2": [counted(0.01), counted(1)],
        "4x 2/2": [counted(0.02), counted(8)],
        ">19x 1/2": [counted(0.399), TIME_OUT],  # the root of 39.9 times 10 is 19.97
        ">100x 0/2": [TIME_OUT, TIME_OUT],
        "1kx 1/2": [counted(9.99), {"status": "skipped"}],
        "- 0/2": [{"status": "memory"}, {"status": "error"}],
        "2x* 2/2": [counted(0.2, start_up_seconds=0.1, program_starts=1), counted(2)],
        "wrong 1/2": [counted(0.001), counted(0.001, count=2)],
    }
    instances = [{text: pair[index] for text, pair in runs.items()} for index in range(2)]
    assert heat_of(*instances, published=1) == list(runs)


def test_start_up_in_the_best_time_makes_a_ratio_a_bound():
    program = counted(0.2, start_up_seconds=0.1, program_starts=1)
    assert heat_of({"a": program, "b": counted(1)}) == ["1x 1/1", ">5x 1/1"]


def test_without_a_proof_the_best_objectives_are_counted():
    instances = [{"a": reached(5), "b": reached(objective), "c": TIME_OUT} for objective in (5, 6)]
    assert heat_of(*instances, task="optimize") == ["2 best 0/2", "1 best 0/2", "- 0/2"]


def test_the_overall_winner_is_never_a_wrong_backend():
    right = {"a": counted(3), "b": counted(1), "liar": counted(1e-6)}
    results = results_of(right, right, right | {"liar": counted(1, count=2)}, published=1)
    sentence = leader_in_words(rows_of(results), backends_of(results))
    assert "b won on the Borda score, with 3.25 points and 3 solved, against 1.75 and 3 for a" in sentence


@pytest.fixture(scope="module")
def year():
    """The blocks of a report on 20 families and 17 backends."""
    backends = ["backtracking", "cpsat", "sat", "python-constraint", *(f"solver-{number}" for number in range(13))]
    results = Results({"title": "A year"})
    for number in range(20):
        times = {backend: counted(0.001 * 2 ** ((place + number) % 14)) for place, backend in enumerate(backends)}
        name = f"project_planning-{number}"
        results_of(times, times | {"sat": TIME_OUT}, results=results, folder=name, series=name)
    return contents(results)


@pytest.mark.slow
def test_twenty_families_fit_a_page_of_latex(year, program, tmp_path):
    tables = [block for block in unfolded(year) if isinstance(block, Table) and re.match("scores|heat", block.name)]
    assert len(tables) == 6
    (tmp_path / "tables.tex").write_text(latex.render(tables))
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "tables.tex"]
    log = subprocess.check_output(command, cwd=tmp_path, text=True, errors="replace")
    assert re.findall("Overfull.*|Float too large.*", log) == []
    assert markdown.render(year).index("| virtual best | 40 |") < markdown.render(year).index("## project")


@pytest.mark.parametrize("width", [1300, 390])
@pytest.mark.slow
def test_the_heat_map_is_on_the_first_screen(year, open_page, tmp_path, width):
    drawings = {block.name: b"" for block in unfolded(year) if isinstance(block, Figure)}
    (tmp_path / "report.html").write_text(html.render(year, drawings), encoding="utf-8")
    page = open_page(tmp_path / "report.html", width)
    table = page.locator("table[aria-labelledby=heat-map]")
    assert table.bounding_box()["y"] < 300
    last_in_view = table.locator("th").nth(17 if width == 1300 else 4).bounding_box()
    assert last_in_view["x"] + last_in_view["width"] <= width

    def lightness(shade):
        cell = table.locator(f"[data-shade='{shade}']").first
        red, green, blue = map(int, re.findall(r"\d+", cell.evaluate("td => getComputedStyle(td).backgroundColor")))
        return 0.3 * red + 0.59 * green + 0.11 * blue

    assert all(lightness(shade) > lightness(shade + 1) + 20 for shade in range(4))


@pytest.mark.slow
def test_compare_ends_with_the_winner_and_writes_the_scores(cpbench, write, tmp_path):
    write("stuck.py", "def solve(n):\n    while n > 4: pass\n    return 2")
    result = cpbench("compare", "queens", "5", "-b", "sets", "-b", "stuck.py", "--timeout", 0.3, "--out", "out")
    assert result.out.splitlines()[-1].startswith("queens: sets won: it solved 1 of 1 instance")
    lines = csv.DictReader((tmp_path / "out/scores.csv").read_text().splitlines())
    scores = {line["backend"]: float(line["borda"]) for line in lines if line["family"] == "all"}
    assert scores == {"sets": 1, "stuck.py": 0}


@pytest.mark.parametrize(
    ("is_terminal", "shown"),
    [(True, "sat beat\npython-constraint\ntwice.\n"), (False, "sat beat python-constraint twice.\n")],
)
def test_a_terminal_wraps_between_words(capsys, monkeypatch, is_terminal, shown):
    monkeypatch.setenv("COLUMNS", "16")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    show_prose("sat beat python-constraint twice.")
    assert capsys.readouterr().out == shown
