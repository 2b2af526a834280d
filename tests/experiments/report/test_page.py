"""The report in a browser. Its runs are written here and not measured, so that every figure is known."""

import re
import subprocess

import pytest

from experiments.records import Case, Results, Run
from experiments.report import html, write_report
from experiments.report.contents import contents
from experiments.report.document import Entry, Figure, Heading, Paragraph, Table
from experiments.report.document import unfolded as unfolded_blocks
from experiments.report.plotting import styles_for
from experiments.report.tables import with_ratios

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
                elif seconds and backend == "liar":
                    outcome = {"status": "complete", "count": 99, "found": 99, "solve_seconds": seconds}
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
    for table in [table_of(page, "heat-map")] + ([winners] if width == 1300 else []):  # a phone has room for one
        assert table.bounding_box()["y"] + table.bounding_box()["height"] < 700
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


@pytest.mark.slow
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


@pytest.fixture
def page_of(open_page, tmp_path):
    """Open a page of these blocks alone."""

    def page_of(*blocks, drawings=None):
        path = tmp_path / "page.html"
        path.write_text(html.render([Heading(1, "Title"), *blocks], drawings or {}), encoding="utf-8")
        return open_page(path)

    return page_of


def times_of(title, instances):
    blocks = unfolded_blocks(contents(results_of(("model", title, instances))))
    return next(block for block in blocks if isinstance(block, Table) and block.name == f"{title}-times")


def sorted_by(table, heading):
    table.get_by_role("button", name=heading).click()
    return column(table, 1)


def test_cells_with_no_exact_ratio_still_sort_and_come_before_time_outs(page_of):
    pairs = {
        "skipped": (0.1, "skipped"),
        "both out": (TIME_OUT, TIME_OUT),
        "over 10": (0.1, TIME_OUT),
        "over 5": (0.2, TIME_OUT),
        "300 ms": ("skipped", 0.3),
        "200 ms": ("skipped", 0.2),
        "twice": (0.1, 0.2),
        "under 0.5": (TIME_OUT, 0.5),
        "under 0.4": (TIME_OUT, 0.4),
    }
    times = times_of("s", [(label, None, {"base": base, "own": own}) for label, (base, own) in pairs.items()])
    page = page_of(*with_ratios([times], "base"))
    page.get_by_label("Baseline").select_option("base")
    falling = ["twice", "under 0.5", "under 0.4", "300 ms", "200 ms", "over 10", "over 5", "both out", "skipped"]
    for table in (table_of(page, "s-times"), table_of(page, "s-ratios")):
        assert sorted_by(table, "own") == list(reversed(pairs))
        assert sorted_by(table, "own") == falling


def test_truth_values_and_words_sort(page_of):
    rows = [("a", True, "some"), ("b", False, "none"), ("c", True, "some")]
    body = [[Entry(name), Entry(str(truth), truth), Entry(words)] for name, truth, words in rows]
    table = table_of(page_of(Table("t", "Caption.", ["Name", "Truth", "Solutions"], body)), "t")
    for heading in ("Truth", "Solutions"):
        assert sorted_by(table, heading) == ["b", "a", "c"]
        assert sorted_by(table, heading) == ["a", "c", "b"]


def test_a_wrong_backend_cannot_be_the_baseline_but_its_times_sort(page_of):
    instances = [(str(n), n, {"sets": 0.1, "scan": 0.2, "liar": seconds}) for n, seconds in ((4, 0.5), (5, 0.01))]
    page = page_of(times_of("s", instances))
    assert page.locator("option:enabled").all_text_contents() == ["none", "sets", "scan"]
    table = table_of(page, "s-times")
    assert sorted_by(table, "liar") == ["5", "4"]
    assert table.locator("td:nth-child(2)").first.evaluate("cell => cell.style.backgroundColor") == ""
    page.get_by_label("Baseline").select_option("sets")
    assert column(table, 4) == ["10.0 ms", "500 ms"]


@pytest.mark.slow
def test_the_contents_mark_the_link_that_was_followed(page_of):
    text = Paragraph("Many words. " * 1500)
    page = page_of(text, Heading(2, "Empty"), Heading(2, "Long"), text, Heading(2, "Short"), Heading(2, "Last"))

    def marked():
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return page.inner_text("nav [aria-current]")

    for name in ("Last", "Short", "Empty", "Long", "Summary"):
        page.locator("nav").get_by_role("link", name=name).click()
        assert marked() == name
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    assert marked() == "Last"


def test_a_printed_caption_stays_whole_and_with_its_table_or_figure(page_of, program, tmp_path):
    blocks = []
    for place in range(20):  # of growing length, so that pages end at many places
        caption = f"Start{place}. {'Many words. ' * 100} End{place}."
        rows = [[Entry(f"Row{place}."), Entry("1"), Entry("2")]] * (1 + place)
        blocks.append(Table(f"t{place}", caption, ["Name", "a", "b"], rows, holds_times=place % 2 == 0))
    blocks.append(Figure("tall", f"Start20. {'Many words. ' * 40} End20.", draw=None, size=(5, 12)))
    drawing = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 500 1200"><text y="20">Row20.</text></svg>'
    page_of(*blocks, drawings={"tall": drawing}).pdf(path=tmp_path / "page.pdf", format="A4")
    sheets = subprocess.check_output([program("pdftotext"), tmp_path / "page.pdf", "-"], text=True).split("\f")
    for place in range(21):
        [sheet] = [sheet for sheet in sheets if f"Start{place}." in sheet]
        assert f"End{place}." in sheet
        assert f"Row{place}." in sheet


@pytest.mark.slow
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


@pytest.mark.slow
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
