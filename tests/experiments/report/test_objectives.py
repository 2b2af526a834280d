"""The tables and plots of an optimisation, with one formulation and with several."""

from itertools import combinations

import pytest
from matplotlib.figure import Figure as Canvas

from experiments.records import Case, Results, Run
from experiments.report.contents import contents
from experiments.report.document import Figure, Table, unfolded
from experiments.report.plotting import styles_for


def proved(objective, seconds):
    return {"status": "complete", "bound": objective, "solve_seconds": seconds, "improvements": [[0.1, objective]]}


def stopped(*objectives):
    return {"status": "timeout", "improvements": [[0.1 * step, value] for step, value in enumerate(objectives, 1)]}


def report_of(formulations, sense="maximize"):
    """The tables and figures of one instance, by name. Each formulation maps backends to how they ended."""
    results = Results()
    names = {"problem": "model", "instance": "one", "task": "optimize"}
    results.add(Case(**names, series="s", formulations={name: {"fingerprint": name} for name in formulations if name}))
    for formulation, endings in formulations.items():
        for backend, ending in endings.items():
            found = {"sense": sense, "objective": ending["improvements"][-1][1]}
            results.add(Run(**names, **ending, **found, backend=backend, formulation=formulation, timeout=10))
    return {block.name: block for block in unfolded(contents(results)) if isinstance(block, Table | Figure)}


def drawn(figure):
    canvas = Canvas(figsize=figure.size, dpi=72)  # so that a pixel is a point
    figure.draw(canvas.add_subplot())
    return canvas.axes


def markers(axes, backend, backends):
    """Where the markers in a backend's colour are, and how large, in points."""
    colour = styles_for(backends)[backend]["color"]
    for line in axes.lines:
        if line.get_color() == colour:
            points = axes.transData.transform(line.get_xydata())
            for x, y in points[line.get_markevery() or slice(None)]:
                yield complex(x, y), line.get_markersize()


def in_bold(table):
    """Each as the labels of its row, and its column."""
    return [
        (*(label.text for label in row[: table.labels]), heading)
        for row in table.rows
        for heading, entry in zip(table.header, row, strict=True)
        if entry.style == "best"
    ]


@pytest.mark.parametrize(("sense", "sign"), [("maximize", 1), ("minimize", -1)])
def test_a_poor_first_solution_does_not_hide_a_near_miss(sense, sign):
    endings = {"a": stopped(sign * 4412), "b": stopped(sign * 4411), "c": stopped(0, sign * 2800)}
    [axes] = drawn(report_of({None: endings}, sense)["s-objective-1"])
    heights = {backend: [place.imag for place, _ in markers(axes, backend, list(endings))] for backend in endings}
    assert sign * (heights["a"][0] - heights["b"][0]) > 10
    assert all(axes.bbox.y0 < height < axes.bbox.y1 for height in heights["c"])
    names = [tick.get_text() for tick in axes.get_yticklabels()]
    ticks = dict(zip(names, axes.get_yticks(), strict=True))
    assert axes.transData.transform((1, ticks[f"{sign * 4411:,}"]))[1] == pytest.approx(heights["b"][0])


@pytest.mark.parametrize("sense", ["maximize", "minimize"])
def test_the_mark_of_a_proof_touches_no_other_marker(sense):
    endings = {"a": proved(7, 0.2), "b": proved(7, 0.2), "c": {"status": "timeout", "improvements": [[0.2, 7]]}}
    [axes] = drawn(report_of({None: endings}, sense)["s-objective-1"])
    at_the_proofs = axes.transData.transform((0.2, 0))[0]
    marks = [mark for backend in endings for mark in markers(axes, backend, list(endings))]
    marks = [(place, size) for place, size in marks if place.real == pytest.approx(at_the_proofs)]
    assert len(marks) == 3
    for (one, size), (other, other_size) in combinations(marks, 2):
        assert abs(one - other) > (size + other_size) / 2
    assert "proved" in [tick.get_text() for tick in axes.get_yticklabels()]


def test_the_best_value_is_marked_and_a_count_is_called_one():
    report = report_of({None: {"a": stopped(9), "b": stopped(8), "c": stopped(9), "wrong": proved(7, 1)}})
    assert in_bold(report["s-objectives"]) == [("one", "a", "Objective"), ("one", "c", "Objective")]
    assert report["s-order"].header[2] == "Instances with the best value"


FORMULATIONS = {
    "primal": {"a": proved(9, 1), "b": proved(9, 4), "c": stopped(5), "d": stopped(3)},
    "dual": {"a": proved(9, 2), "b": proved(9, 3), "c": stopped(6), "d": stopped(3)},
}


def test_every_formulation_has_its_objectives_shown():
    report = report_of(FORMULATIONS)
    table = report["s-objectives"]
    shown = {(row[1].text, row[2].text): row[table.header.index("Objective")].text for row in table.rows}
    assert (len(shown), shown["c", "primal"], shown["c", "dual"]) == (8, "5", "6")
    assert [row[0].text for row in report["s-order"].rows[:3]] == ["a [primal]", "a [dual]", "b [dual]"]
    primal, dual = drawn(report["s-objective-1"])
    assert (primal.get_title(), dual.get_title()) == ("primal", "dual")
    assert primal.get_ylim() == dual.get_ylim()
    [(lower, _)], [(higher, _)] = (markers(axes, "c", list("abcd")) for axes in (primal, dual))
    assert lower.imag < higher.imag


def test_each_backend_has_its_best_formulation_marked():
    """By time, or by objective where it proved nothing. The two are level for d."""
    assert in_bold(report_of(FORMULATIONS)["s-formulations"]) == [("primal", "a"), ("dual", "b"), ("dual", "c")]
