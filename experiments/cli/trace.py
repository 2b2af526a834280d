"""`cpbench trace`: shows a search step by step, on the terminal, as a page or as JSON."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from experiments.cli.inputs import one_instance, one_spec
from experiments.cli.terminal import Exit, indented, note, say, show, show_json
from experiments.isolation.backend import Backend
from experiments.planning.plan import Settings
from experiments.storage.files import check_output, write_whole
from experiments.teaching.trace.following import follow
from experiments.teaching.trace.narrator import Narrator
from experiments.teaching.trace.output import (
    OBJECTIVE_IGNORED,
    chain_lines,
    check_drawable,
    details_of,
    fault_json,
    fault_lines,
    line_of,
    model_json,
    page,
    step_json,
    summary_of,
)
from experiments.teaching.trace.own.calls import Watchable
from experiments.teaching.trace.own.tracing import own_trace
from experiments.teaching.trace.own.watching import run_watched
from experiments.teaching.trace.puzzles import narrator_for
from experiments.teaching.trace.steps import Step, Trace
from solvers import Queens
from solvers.errors import InputError
from solvers.validation import integer

TRACEABLE = ("scan", "sets", "backtracking")
MOST_STEPS = 2_000_000
LARGEST_OWN_BOARD = 12
_DEFAULT_TIMEOUT = "20"
_DEFAULT_MEMORY = "2GB"
_STEPS_PER_CALL = 6  # fewer than most solvers take, so that the steps run out before the calls do
_LEAST_CALLS = 3000  # enough to judge the whole of 8-queens, however few steps are shown
_STYLES = {"try": "faint", "reject": "faint", "place": "best", "solution": "good", "invalid": "bad"}


def trace(options: Namespace) -> Exit:
    instance = one_instance(options, "trace")
    problem = instance.problem
    backend = Backend.of(one_spec(options, "sets" if isinstance(problem, Queens) else "backtracking"))
    is_own = backend.file is not None and backend.file.suffix == ".py"
    if not is_own and backend.family not in TRACEABLE:
        raise InputError(f"trace follows {', '.join(TRACEABLE)} and your own Python file, not {backend.label}")
    if reason := backend.refusal(problem, "enumerate"):
        raise InputError(f"{backend.label} {reason}")
    limit = None if options.limit is None else integer(options.limit, "the limit", 1)
    most_steps = integer(options.max_steps, "--max-steps", 1, MOST_STEPS)
    narrator = narrator_for(problem)
    if options.html:
        check_output(Path(options.html))
        check_drawable(problem, narrator.view)
    output = _Output(options, narrator, instance.label, backend)
    if is_own:
        return _trace_own(output, most_steps, limit)
    if options.timeout or options.memory:
        raise InputError("--timeout and --memory are for tracing your own solver; --max-steps limits any trace")
    if problem.sense:
        note(OBJECTIVE_IGNORED)
    _trace_built_in(output, most_steps, limit)
    return Exit.DONE


@dataclass
class _Output:
    """Where a trace goes: the terminal, a page, or JSON."""

    options: Namespace
    narrator: Narrator
    instance: str
    backend: Backend

    @property
    def lists_steps(self) -> bool:
        return not self.options.html and not self.options.json

    def show_step(self, trace: Trace, number: int, step: Step) -> None:
        if number == 1 and trace.introduction:
            show(trace.introduction)
        show(line_of(step, self.narrator), _STYLES.get(step.kind))
        for line in details_of(step, self.narrator):
            show(line, "faint")
        if trace.fault and trace.fault.step == number:
            show(f"^^^ step {number:,}, the first fault: {trace.fault.reason}", "bad")
            for line in fault_lines(trace):
                show(f"    {line}")

    def finish(self, trace: Trace) -> None:
        title = f"{self.narrator.problem.name} {self.instance}"
        summary = summary_of(trace)
        if self.options.html:
            html = page(trace, self.narrator, title, self.backend.label, summary)
            write_whole(Path(self.options.html), html, "Name another file")
            say(f"wrote {self.options.html}")
        if self.options.json:
            return
        is_stopped = trace.ending == "limit" or trace.has_more
        if self.lists_steps and not is_stopped:  # The summary already says that it was stopped.
            show(trace.conclusion)
            for line in chain_lines(trace.dead_end.chain if trace.dead_end else (), self.narrator):
                show(f"  {line}")
        show(f"{title}, {self.backend.label}: {summary}")
        if trace.verdict:
            show(trace.verdict, "bad" if trace.is_wrong else None)
        for hint in trace.hints:
            show(f"hint: {hint}")

    def show_json(self, trace: Trace, resolved: dict[str, Any]) -> None:
        record: dict[str, Any] = {
            "problem": self.narrator.problem.name,
            "instance": self.instance,
            "backend": self.backend.label,
            "options": resolved,
            "status": trace.ending,
            "conclusion": trace.conclusion,
        }
        if self.narrator.view == "model":
            record |= model_json(self.narrator)
        if trace.verdict:
            fault = trace.fault and fault_json(trace.fault)
            record |= {"verdict": trace.verdict, "answer": trace.answer or None, "hints": trace.hints, "fault": fault}
        show_json(record | {"steps": [step_json(step, self.narrator) for step in trace.steps]})


def _trace_built_in(output: _Output, most_steps: int, limit: int | None) -> None:
    narrator = output.narrator
    if output.options.html or not output.options.json:
        told = Trace(most_steps, givens=narrator.givens(), helpers=narrator.stated.helpers)
        if output.lists_steps:
            for line in narrator.long_constraints():
                show(line)
            told.watch = lambda step: output.show_step(told, len(told.steps), step)
        follow(output.backend.create()[0], narrator, told, limit)
        output.finish(told)
    if output.options.json:
        # A program gets every placement, those of the givens too, so that the steps add up to the search's counters.
        whole = Trace(most_steps)
        solver, resolved = output.backend.create()
        follow(solver, narrator, whole, limit)
        output.show_json(whole, resolved)


def _trace_own(output: _Output, most_steps: int, limit: int | None) -> Exit:
    problem = output.narrator.problem
    options = output.options
    is_plain = not isinstance(problem, Queens) or (problem == Queens(problem.n) and 1 <= problem.n <= LARGEST_OWN_BOARD)
    if not isinstance(problem, Watchable) or not is_plain:
        boards = f"plain boards of 1 to {LARGEST_OWN_BOARD} queens"
        raise InputError(f"trace follows your own solver on Sudoku, on tours, and on {boards}")
    settings = Settings.checked(timeout=options.timeout or _DEFAULT_TIMEOUT, memory=options.memory or _DEFAULT_MEMORY)
    run = run_watched(output.backend, problem, settings.limits, max(_LEAST_CALLS, most_steps // _STEPS_PER_CALL))
    told = own_trace(run, output.backend.label, problem, most_steps, limit)
    if output.lists_steps:
        for number, step in enumerate(told.steps, 1):
            output.show_step(told, number, step)
    output.finish(told)
    if options.json:
        output.show_json(told, run.options)
    if told.is_wrong and run.failure and run.finding and run.finding.evidence:
        say(indented(run.finding.evidence))
    if told.is_wrong:
        return Exit.WRONG
    return Exit.UNFINISHED if run.failure and not run.finding else Exit.DONE
