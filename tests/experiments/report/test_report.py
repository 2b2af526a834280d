import csv
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from experiments import compare, load
from experiments.cli import main
from experiments.planning.suite import read_suite, shipped_suites
from experiments.report import latex
from experiments.report.document import Entry, Table
from experiments.report.plotting import styles_for
from solvers import Queens
from solvers.registry import BUILT_IN

TITLE = "<script>alert(1)</script> 50% & $x_$ \\input{y} | *b* [l](u) # ~^ é 漢"
WORD = "=cmd|<b>$a_$"
BACKEND = "@_odd $x_$ <i>&#.py"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One experiment with a time-out, a crash, a wrong answer and awkward text everywhere."""
    home = tmp_path_factory.mktemp("report")
    (home / BACKEND).write_text("def solve(n):\n    while n == 7: pass\n    return {4: 2, 5: 11}.get(n) or 1 / 0\n")
    suite = f"""
        title = {json.dumps(TITLE)}
        repeats = 6
        timeout = 0.5
        backends = {json.dumps(["sets", "backtracking", "sat", BACKEND])}
        [[instances]]
        problem = "queens"
        input = "4..7"
        [[instances]]
        problem = "word-search"
        title = {json.dumps(TITLE)}
        input = {json.dumps(json.dumps([WORD]))}
        word = {json.dumps(WORD)}
        """
    (home / "suite.toml").write_text(suite)
    assert main(["run", str(home / "suite.toml"), "--out", str(home / "out")]) == 1
    return home / "out"


@pytest.mark.slow
def test_trouble_comes_first_and_everything_is_there(folder):
    text = (folder / "report.md").read_text()
    in_order = [
        "disagree on 1 of 5",
        "10 in OEIS A000170",
        "ZeroDivisionError",
        "The best backend for each problem",
        "## queens",
        "One solution",
        "95% interval of each median",
        "> 0.5 s",
        "40 (OEIS A000170)",
        "Peak memory",
        "fitted factor",
        "Not ranked",
        "PAR-2",
        "figures/cactus.svg",
        "Pairwise speed-ups",
        "ortools",
        "cpbench run",
    ]
    position = 0
    for words in in_order:
        position = text.index(words, position)
    assert {path.stem for path in folder.glob("figures/*.svg")} == {path.stem for path in folder.glob("figures/*.pdf")}


@pytest.mark.slow
def test_the_report_is_rebuilt_from_stored_runs_alone(folder, cpbench, tmp_path):
    for path in [*folder.glob("*.jsonl"), folder / "experiment.json"]:
        shutil.copy(path, tmp_path)
    assert cpbench("report", ".").code == 1
    for name in ("report.md", "report.html", "tables.tex", "runs.csv"):
        assert (tmp_path / name).read_bytes() == (folder / name).read_bytes()


def test_an_unknown_baseline_is_refused(folder, cpbench):
    assert cpbench("report", folder, "--baseline", "set").is_refusal("baseline", "did you mean 'sets'")


def test_a_wrong_backend_is_refused_as_the_baseline(folder, cpbench):
    assert cpbench("report", folder, "--baseline", BACKEND).is_refusal("is wrong", "baseline")


def test_text_stays_text_in_markdown_plots_and_csv(folder):
    tokens = MarkdownIt().enable("table").parse((folder / "report.md").read_text())
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text", "strong_open", "strong_close", "image"}
    assert {TITLE, WORD, BACKEND} <= {"".join(child.content for child in children) for children in inline}

    assert f"{BACKEND} (wrong)" in ElementTree.parse(folder / "figures/queens-times.svg").getroot().itertext()

    rows = list(csv.DictReader((folder / "runs.csv").read_text().splitlines(keepends=True)))
    assert len(rows) == len((folder / "runs.jsonl").read_text().splitlines())
    assert {f"'{WORD}", f"'{BACKEND}"} <= {cell for row in rows for cell in row.values()}
    assert {"option_amo", "statistic_nodes"} <= rows[0].keys()


@pytest.mark.parametrize("document", ["tables.tex", "paper.tex"])
def test_latex_compiles_alone_and_in_a_paper(folder, program, tmp_path, document):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    body = r"\input{tables}\input{tables/queens-times}\includegraphics{figures/queens-times.pdf}"
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{body}\end{{document}}"
    )
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", document]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
    assert result.returncode == 0, result.stdout
    assert (tmp_path / document).with_suffix(".pdf").exists()


@pytest.mark.parametrize("width", [1300, 360])
@pytest.mark.slow
def test_the_page_in_a_browser(folder, open_page, width):
    page = open_page(folder / "report.html", width)
    assert page.inner_text("h1") == TITLE
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("document.images.length > 3 && [...document.images].every(image => image.naturalWidth)")

    table = page.locator("table[aria-labelledby=queens-agreement]")  # it has a finding, so it is not folded
    table.get_by_text("Published").click()
    assert table.locator("td:first-child").all_inner_texts() == ["4", "6", "5", "7"]  # 2, 4, 10, 40
    table.get_by_text("Published").press("Enter")
    assert table.locator("td:first-child").all_inner_texts() == ["7", "5", "6", "4"]


def test_load_has_the_columns_of_compare(folder):
    stored, fresh = load(folder), compare([Queens(4)], ["sets"], repeats=1)
    assert list(stored.columns) == list(fresh.columns)
    assert str(stored["count"].dtype) == "Int64"
    assert stored[stored.status == "timeout"][["count", "seconds"]].isna().all(axis=None)
    assert set(stored[stored.instance == "5"].verdict) == {"disagree"}


def test_latex_breaks_a_spec_between_its_options():
    table = Table("t", "", ["Backend"], [[Entry("sat:engine=cadical,amo=sequential")], [Entry("x" * 30)]])
    assert r"sat:engine=cadical,\\amo=sequential" in latex.tabulars(table)
    assert latex.tabulars(table).count("x") == 30


def test_a_dozen_backends_each_keep_a_marker_of_their_own():
    styles = styles_for([*(f"mine{index}" for index in range(8)), *list(BUILT_IN)[:4]])
    assert (
        len({style["marker"] for style in styles.values()}) == len({style["color"] for style in styles.values()}) == 12
    )
    assert styles["sets"] == styles_for(["sets"])["sets"]


def test_each_built_in_backend_has_a_marker_and_a_colour_of_its_own():
    styles = styles_for(list(BUILT_IN)).values()
    assert len({style["marker"] for style in styles}) == len({style["color"] for style in styles}) == len(BUILT_IN)


@pytest.mark.slow
def test_the_coursework_sections(cpbench, write, tmp_path):
    suite = """
        repeats = 1
        [[instances]]
        problem = "queens"
        input = "6..8"
        heap = true
        backends = ["scan", "sets", "sets:keep=true", "backtracking:order=static,inference=none|forward"]
        """
    cpbench("run", write("suite.toml", suite), "--out", "out")
    text = (tmp_path / "out/report.md").read_text()
    assert "| 8 | 2,056 | 46,752 | 15,720 | 2.97" in text
    assert "| static | static | forward | 1,724 | 0.839" in text
    assert "N!" in ElementTree.parse(tmp_path / "out/figures/queens-nodes.svg").getroot().itertext()
    audits = map(json.loads, (tmp_path / "out/audits.jsonl").read_text().splitlines())
    heap = {audit["backend"]: audit["heap_bytes"] for audit in audits if audit["instance"] == "8"}
    assert heap["sets:keep=true"] - heap["sets"] > 92 * 8 * 8  # at least the 92 boards' own pointers


@pytest.mark.parametrize("name", shipped_suites())
@pytest.mark.slow
def test_the_shipped_suites_are_valid(name, installed, root, write):
    if name == "phase-transition":  # its other seeds take seconds to build, and show nothing more
        text = (root / f"experiments/suites/{name}.toml").read_text()
        name = str(write("one_seed.toml", re.sub(r"(?m)^seed = .*", "seed = 0", text)))
    plan = read_suite(name, {}, pytest.fail)
    assert all(group.instances and group.backends for group in plan.groups)
    if name == "standard":
        assert set(plan.backends) >= set(installed)
        assert all(group.grows for group in plan.groups)
        assert {group.task_of(group.instances[0]).name for group in plan.groups} == {"count", "solve", "optimize"}


def test_a_statistic_keeps_its_fraction(cpbench, write, tmp_path):
    write("none.sh", "echo =====UNSATISFIABLE=====; echo '%%%mzn-stat: initTime=0.025'; echo '%%%mzn-stat: nodes=1234'")
    assert cpbench("compare", "queens", 3, "-b", "fzn:sh none.sh", "--repeats", 1, "--out", "out").code == 0
    report = (tmp_path / "out/report.md").read_text()
    assert "| 0.0250 |" in report
    assert "| 1,234 |" in report
