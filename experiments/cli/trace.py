"""`cpbench trace`."""

import json
from argparse import Namespace
from pathlib import Path

from experiments.cli.inputs import one_instance, one_spec
from experiments.cli.terminal import Exit, note, say, show, show_json
from experiments.isolation.backend import Backend
from experiments.storage.files import check_output, write_whole
from experiments.trace.narrators import Narrator, narrator_for
from experiments.trace.page import check_drawable, page
from experiments.trace.recorder import Recorder, Step
from experiments.units import plural
from solvers import Queens
from solvers.errors import InputError
from solvers.validation import integer

TRACEABLE = ("scan", "sets", "backtracking")
MOST_STEPS = 2_000_000
_DEEPEST_INDENT = 20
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
    if problem.sense:
        note("the objective is ignored: trace follows the search for every solution, with no branch and bound")
    narrator = narrator_for(problem)
    recorder = Recorder(narrator, integer(options.max_steps, "--max-steps", 1, MOST_STEPS))
    if options.html:
        check_output(Path(options.html))
        check_drawable(problem, narrator.view)
    elif not options.json:
        recorder.watch = lambda step: show(_line(narrator, step), _STYLES.get(step.kind))
    solver, resolved = backend.create()
    recorder.record(solver.prepare(problem), limit)

    title = f"{problem.name} {instance.label}"
    summary = _summary(recorder)
    if options.html:
        write_whole(Path(options.html), page(recorder, title, backend.label, summary), "Name another file")
        say(f"wrote {options.html}")
    if options.json:
        show_json(
            {
                "problem": problem.name,
                "instance": instance.label,
                "backend": backend.label,
                "options": resolved,
                "status": recorder.ending,
                "steps": [_step_json(step) for step in recorder.steps],
            }
        )
    else:
        show(f"{title}, {backend.label}: {summary}")
    return Exit.DONE


def _line(narrator: Narrator, step: Step) -> str:
    what = json.dumps(step.solution) if step.kind == "solution" else narrator.choice(step.variable, step.value)
    return f"{'  ' * min(step.depth, _DEEPEST_INDENT)}{step.kind:<6} {what}{step.reason and ': '}{step.reason}"


def _step_json(step: Step) -> dict[str, object]:
    if step.kind == "solution":
        return {"kind": step.kind, "solution": step.solution}
    return {"kind": step.kind, "variable": step.variable, "value": step.value, "reason": step.reason or None}


def _summary(recorder: Recorder) -> str:
    steps = plural(len(recorder.steps), "step")
    found = plural(recorder.count("solution"), "solution")
    done = f"{recorder.count('try'):,} tried, {recorder.count('place'):,} placed"
    if recorder.ending == "cut":
        return f"cut at {steps}, before the search had finished ({done}, {found} so far); --max-steps shows more"
    return f"{'stopped at ' if recorder.ending == 'limit' else ''}{found} in {steps} ({done})"
