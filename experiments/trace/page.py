"""A recorded search as one page that needs no other file and no network."""

from dataclasses import asdict

from experiments.pages import render_page
from experiments.trace.recorder import Recorder
from solvers.errors import InputError
from solvers.problem import Problem

MOST_VALUES = 20_000


def _fits_a_page(problem: Problem, view: str) -> bool:
    if view == "model":
        return problem.model_size <= MOST_VALUES
    return problem.picture() is not None


def check_drawable(problem: Problem, view: str) -> None:
    """Raise InputError, before any search, if a page could not show the problem."""
    if not _fits_a_page(problem, view):
        raise InputError(
            f"{problem.name} {problem.label} cannot be drawn: a page takes boards from 1x1 to 40x40, "
            f"and models of up to {MOST_VALUES:,} values"
        )


def page(recorder: Recorder, title: str, backend: str, summary: str) -> str:
    """The HTML that replays what `recorder` saw."""
    narrator = recorder.narrator
    picture = narrator.problem.picture()
    texts: dict[str, int] = {}  # the same few sentences come up thousands of times

    def number_of(text: str) -> int:
        return texts.setdefault(text, len(texts))

    steps = []
    for step in recorder.steps:
        words = ""
        if step.kind != "solution":
            words = narrator.choice(step.variable, step.value)
        steps.append([step.kind, step.variable, step.value, number_of(words), number_of(step.reason), step.pruned or 0])
    trace = {
        "view": narrator.view,
        "picture": picture and asdict(picture),
        "names": [narrator.name(variable) for variable in range(len(recorder.domains))],
        "domains": recorder.domains,
        "texts": list(texts),
        "steps": steps,
    }
    return render_page(
        "trace/templates/trace.html",
        title=title,
        backend=backend,
        summary=summary,
        cut=recorder.ending == "cut",
        trace=trace,
    )
