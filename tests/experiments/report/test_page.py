"""The report in a browser. Its runs are written here and not measured, so that every figure is known."""

import re
import subprocess

import pytest

from experiments.records import Case, Results, Run
from experiments.report import write_report
from experiments.report.plotting import styles_for

ENCODINGS = [f"sat:engine={engine},amo={amo}" for engine in "abcd" for amo in "vwxyz"]
BACKENDS = ["sets", "scan", "mine.py", *ENCODINGS]
TIME_OUT = None


def results_of(*series):
    """Each is a problem, a title, and each instance's label, size and seconds for each backend."""
    results = Results({"title": "Made up", "backends": {}})
    for problem, title, instances in series:
        for label, size, times in instances:
            results.add(Case(problem=problem, instance=label, series=title, size=size))
            for backend, seconds in times.items():
                outcome = {"status": "timeout"}
                if seconds == "skipped":
                    outcome = {"status": "skipped"}
                elif seconds:
                    outcome = {"status": "complete", "count": size or 0, "found": size or 0, "solve_seconds": seconds}
                nodes = {"nodes": 3**size} if title == "queens" else {}
                results.add(
                    Run(problem=problem, instance=label, backend=backend, timeout=1, statistics=nodes, **outcome)
                )
    return results


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    queens = [
        ("4", 4, {"sets": 0.002, "scan": 0.3, "mine.py": 0.001}),
        ("5", 5, {"sets": 0.004, "scan": 0.1, "mine.py": 0.002}),
        ("6", 6, {"sets": 0.008, "scan": TIME_OUT, "mine.py": 0.004}),
        ("7", 7, {"sets": 0.016, "scan": 0.2, "mine.py": 0.008}),
        ("8", 8, {"sets": TIME_OUT, "scan": 0.5, "mine.py": 0.016}),
        ("12", 12, {"sets": TIME_OUT, "scan": "skipped", "mine.py": 0.032}),
    ]
    puzzles = [("sudoku.txt:2", None, {backend: 0.01 * place for place, backend in enumerate(ENCODINGS, 1)})]
    placed = [(f"{n} placed a2", n, {"sets": 0.1 * n, "scan": 0.11 * n}) for n in (4, 5)]
    results = results_of(("queens", "queens", queens), ("sudoku", "sudoku", puzzles), ("queens", "placed", placed))
    facts = {"general": False, "built_in": False, "program": False, "summary": "Row by <b>row</b>."}
    results.manifest["backends"] = {"mine.py": facts}
    folder = tmp_path_factory.mktemp("page")
    write_report(results, folder, baseline="sets")
    return folder


def unfolded(page):
    page.evaluate("document.querySelectorAll('main details').forEach(fold => fold.open = true)")
    return page


def table_of(page, name):
    return page.locator(f"table[aria-labelledby={name}]")


def column(table, number):
    return [text.partition("\n")[0] for text in table.locator(f"td:nth-child({number})").all_inner_texts()]


def right_edge(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"]


@pytest.mark.parametrize("width", [1300, 390])
@pytest.mark.slow
def test_the_page_fits_the_screen_and_opens_with_the_winners(folder, open_page, width):
    page = open_page(folder / "report.html", width)
    winners = table_of(page, "winners")
    assert page.inner_text("main > p").startswith("All answers agree")
    assert winners.bounding_box()["y"] + winners.bounding_box()["height"] < 700
    assert right_edge(winners) <= width
    assert " won:" not in page.inner_text("main").partition("The backends")[0]
    assert column(table_of(page, "general-backends"), 1) == ["sat"]
    assert column(table_of(page, "specialised-backends"), 2)[0] == "Row by <b>row</b>."
    assert not table_of(page, "queens-times").is_visible()

    winners.get_by_role("link", name="placed").click()
    assert 0 <= page.get_by_role("heading", name="placed").bounding_box()["y"] < 100
    if width == 390:
        page.click("nav summary")
    link = page.locator("nav").get_by_text("sudoku", exact=True).last
    assert 0 <= link.bounding_box()["y"] < 400
    link.click()
    assert 0 <= page.get_by_role("heading", name="sudoku").bounding_box()["y"] < 100

    assert unfolded(page).evaluate("document.documentElement.scrollWidth") <= width
    for image in page.locator("img").all():
        assert right_edge(image) <= width
        assert image.evaluate("image => image.width / image.naturalWidth") > 0.7  # so its text can still be read

    wide = table_of(page, "sudoku-times")
    page.wait_for_selector(".goes-on > [aria-labelledby=sudoku-times]")
    before = wide.locator("td").first.bounding_box()["x"]
    wide.evaluate("table => table.parentElement.scrollLeft = table.offsetWidth")
    assert right_edge(wide.locator("td").last) <= width
    assert wide.locator("td").first.bounding_box()["x"] == before


def test_sorting_labels_and_the_baseline(folder, open_page):
    page = unfolded(open_page(folder / "report.html"))
    times = table_of(page, "queens-times")
    head = times.get_by_role("button", name="scan")
    assert "↕" in head.evaluate("head => getComputedStyle(head, '::after').content")
    head.click()
    assert column(times, 1) == ["5", "7", "4", "8", "6", "12"]
    head.click()
    assert column(times, 1) == ["8", "4", "7", "5", "6", "12"]
    times.get_by_role("button", name="N", exact=False).first.click()

    assert times.locator("th").first.inner_text() == "N"
    assert table_of(page, "placed-checks").locator("th").first.inner_text() == "Instance"
    assert "on sudoku.txt:2" in page.inner_text("#sudoku-costs")

    page.get_by_label("Baseline").first.select_option("sets")
    ratios = ["150x", "25.0x", "> 125x", "12.5x", "< 0.500x", "skipped"]
    assert column(times, 4) == [ratio.replace("x", "\N{MULTIPLICATION SIGN}") for ratio in ratios]
    for number in (2, 3, 4):  # the same as `report --baseline` gives
        assert column(times, number) == column(table_of(page, "queens-ratios"), number)
    assert column(table_of(page, "placed-times"), 3)[0].startswith("1.10")
    page.get_by_label("Baseline").first.select_option("none")
    assert column(times, 4)[:3] == ["300 ms", "100 ms", "> 1 s"]


def test_a4_has_every_column_of_a_folded_table(folder, open_page, program, tmp_path):
    page = open_page(folder / "report.html")
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.check_output([program("pdftotext"), "-layout", tmp_path / "report.pdf", "-"], text=True)
    rows = [line for line in text.splitlines() if line.strip().startswith("sudoku.txt:2") and " ms" in line]
    assert [float(time) for row in rows for time in re.findall(r"([\d.]+) ms", row)] == list(range(10, 201, 10))
    assert page.locator("table.part").count() == 0


def test_markdown_and_latex_keep_the_row_labels_and_gain_the_ratios(folder):
    text = (folder / "report.md").read_text()
    assert len(re.findall(r"\| sudoku.txt:2 \| \**[\d.]+ ms", text)) == 3
    assert "<summary>Times and ratios</summary>" in text
    assert r"\textgreater{} 125\ensuremath{\times}" in (folder / "tables/queens-ratios.tex").read_text()


def test_the_plots(folder, open_page):
    def lines(page, colour):
        """The data's, which are clipped to their panel as the legend's are not."""
        return page.locator(f"path[clip-path][style*='stroke: {colour}'][style*='stroke-width: 1.3']")

    def texts(page):
        return page.locator("text").all_text_contents()

    styles = styles_for(BACKENDS)
    page = open_page(folder / "figures/queens-times.svg")
    assert lines(page, styles["scan"]["color"]).get_attribute("d").count("M") == 2  # it breaks at 6
    assert "limit, 1 s" in texts(page)

    page = open_page(folder / "figures/queens-nodes.svg")
    data = lines(page, styles["mine.py"]["color"]).evaluate("line => line.getBBox().height")
    assert {"N!", "N^N"} <= set(texts(page))
    assert data > 0.85 * float(page.locator("clipPath rect").get_attribute("height"))

    page = open_page(folder / "figures/cactus.svg")  # of one instance
    assert page.locator("clipPath").count() == 4
    assert {"sat:engine=d", "amo=z"} <= set(texts(page))
    for style in styles_for(list("vwxyz")).values():
        heights = lines(page, style["color"]).evaluate_all("lines => lines.map(line => line.getBBox().height)")
        assert len(heights) == 4
        assert min(heights) > 50
