"""`cpbench trace`."""

from argparse import Namespace
from pathlib import Path

from experiments.cli.inputs import one_instance, one_spec
from experiments.cli.terminal import Exit, note, say, show, show_json
from experiments.isolation.backend import Backend
from experiments.storage.files import check_output, write_whole
from experiments.trace.following import follow
from experiments.trace.narrator import Narrator
from experiments.trace.page import check_drawable, page
from experiments.trace.puzzles import narrator_for
from experiments.trace.steps import Step, Trace
from experiments.trace.text import chain_lines, details_of, line_of, step_json, summary_of
from solvers import Queens
from solvers.errors import InputError
from solvers.validation import integer

TRACEABLE = ("scan", "sets", "backtracking")
MOST_STEPS = 2_000_000
_STYLES = {"try": "faint", "reject": "faint", "place": "best", "solution": "good"}


def trace(options: Namespace) -> Exit:
    instance = one_instance(options, "trace")
    problem = instance.problem
    backend = Backend.of(one_spec(options, "sets" if isinstance(problem, Queens) else "backtracking"))
    if backend.family not in TRACEABLE:
        raise InputError(f"trace follows {', '.join(TRACEABLE)}, not {backend.label}")
    if reason := backend.refusal(problem, "enumerate"):
        raise InputError(f"{backend.label} {reason}")
    limit = None if options.limit is None else integer(options.limit, "the limit", 1)
    most_steps = integer(options.max_steps, "--max-steps", 1, MOST_STEPS)
    if problem.sense:
        note("the objective is ignored: trace follows the search for every solution, with no branch and bound")
    narrator = narrator_for(problem)
    if options.html:
        check_output(Path(options.html))
        check_drawable(problem, narrator.view)

    title = f"{problem.name} {instance.label}"
    if options.html or not options.json:
        told = Trace(most_steps, givens=narrator.givens())
        if not options.html:
            told.watch = lambda step: _show_step(step, told, narrator)
        follow(backend.create()[0], narrator, told, limit)
        summary = summary_of(told)
        if options.html:
            write_whole(Path(options.html), page(told, narrator, title, backend.label, summary), "Name another file")
            say(f"wrote {options.html}")
        else:
            _show_end(told, narrator)
        if not options.json:
            show(f"{title}, {backend.label}: {summary}")
    if options.json:
        # A program gets every placement, those of the givens too, so that the steps add up to the search's counters.
        whole = Trace(most_steps)
        solver, resolved = backend.create()
        follow(solver, narrator, whole, limit)
        show_json(
            {
                "problem": problem.name,
                "instance": instance.label,
                "backend": backend.label,
                "options": resolved,
                "status": whole.ending,
                "conclusion": whole.conclusion,
                "steps": [step_json(step, narrator) for step in whole.steps],
            }
        )
    return Exit.DONE


def _show_step(step: Step, trace: Trace, narrator: Narrator) -> None:
    if len(trace.steps) == 1 and trace.introduction:
        show(trace.introduction)
    show(line_of(step, narrator), _STYLES.get(step.kind))
    for line in details_of(step, narrator):
        show(line, "faint")


def _show_end(trace: Trace, narrator: Narrator) -> None:
    """The summary says as much as is needed of a search that was stopped."""
    if trace.ending == "complete" or (trace.ending == "cut" and len(trace.steps) < trace.most_steps):
        show(trace.conclusion)
    if trace.dead_end:
        for line in chain_lines(trace.dead_end.chain, narrator):
            show(f"  {line}")
