"""A trace as lines for a terminal, as JSON, and as a page."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from experiments.report.html import render_page
from experiments.teaching.trace.narrator import Narrator
from experiments.teaching.trace.steps import DeadEnd, Fault, Removal, Spot, Step, Trace
from experiments.units import plural
from solvers.errors import InputError
from solvers.problem import Problem

_DEEPEST_INDENT = 20
_MOST_REMOVALS = 8  # lines under a placement; a dead end's chain is always whole
_CHESS_SQUARE = re.compile(r"\b[a-z][0-9]+\b")

MOST_VALUES = 20_000
OBJECTIVE_IGNORED = "the objective is ignored: trace follows the search for every solution, with no branch and bound"


# The terminal, and JSON


def line_of(step: Step, narrator: Narrator) -> str:
    """A step and its reason, indented by its depth."""
    what = json.dumps(step.solution) if step.solution is not None else narrator.choice(step.variable, step.value)
    line = f"{_indent(step)}{step.kind:<6} {what}"
    return f"{line}: {step.reason}" if step.reason else line


def details_of(step: Step, narrator: Narrator) -> Iterator[str]:
    """The lines under a step: what a placement removed, or the chain that led to a dead end."""
    margin = _indent(step) + " " * 7
    for removal in step.removals[:_MOST_REMOVALS]:
        yield f"{margin}- {narrator.removal(removal)}"
    if rest := step.removals[_MOST_REMOVALS:]:
        yield f"{margin}- and {sum(len(removal.pairs) for removal in rest):,} more are ruled out in turn"
    if step.dead_end:
        yield from (margin + line for line in chain_lines(step.dead_end.chain, narrator))


def chain_lines(chain: Iterable[Removal], narrator: Narrator) -> list[str]:
    return [f"{number}. {narrator.removal(removal)}" for number, removal in enumerate(chain, 1)]


def fault_lines(trace: Trace) -> Iterator[str]:
    """What stands under the first fault: its cause, the lines of source behind it, and the hints."""
    fault = trace.fault
    assert fault
    if fault.cause:
        yield f"{fault.cause}:"
    for spot in sorted(fault.spots):
        mark = ">" if spot == fault.spots[0] else " "
        yield f"{mark} {Path(spot.file).name}:{spot.line:<4} {trace.sources[spot.file][spot.line - 1].strip()}"
    yield from (f"hint: {hint}" for hint in trace.hints)


def _indent(step: Step) -> str:
    return "  " * min(step.depth, _DEEPEST_INDENT)


def summary_of(trace: Trace) -> str:
    """How far the search went, in a phrase."""
    steps = plural(len(trace.steps), "step")
    found = plural(trace.count("solution"), "solution")
    if invalid := trace.count("invalid"):
        found = f"{trace.count('solution'):,} valid and {plural(invalid, 'invalid board')}"
    done = f"{trace.count('place'):,} placed"
    if trace.count("try") or not trace.sources:  # the tries of a user's solver are not always seen
        done = f"{trace.count('try'):,} tried, {done}"
    summary = f"{found} in {steps} ({done})"
    if trace.ending == "cut":
        advice = "; --max-steps shows more" if trace.has_more else ""
        summary = f"cut at {steps}, before the search had finished ({done}, {found} so far){advice}"
    if trace.ending == "limit":
        summary = f"stopped at {found} in {steps} ({done})"
    return f"{summary}. {trace.answer}" if trace.answer else summary


def step_json(step: Step, narrator: Narrator) -> dict[str, object]:
    """A step as `trace --json` gives it."""
    spot = step.spot._asdict() if step.spot else {}
    if step.kind == "solution":
        return {"kind": step.kind, "solution": step.solution} | spot
    record: dict[str, object] = {
        "kind": step.kind,
        "variable": step.variable,
        "value": step.value,
        "reason": step.reason or None,
    }
    if step.kind == "invalid":
        record["board"] = step.solution
    removals = step.dead_end.chain if step.dead_end else step.removals
    if removals:
        record["removals"] = [{"reason": narrator.removal(removal), "values": removal.pairs} for removal in removals]
    return record | spot


def fault_json(fault: Fault) -> dict[str, object]:
    spot = fault.spots[0]._asdict() if fault.spots else dict.fromkeys(Spot._fields)
    return {"step": fault.step, "reason": fault.reason, "squares": fault.squares} | spot


def model_json(narrator: Narrator) -> dict[str, object]:
    """What the numbers in a model's steps and reasons stand for."""
    stated = narrator.stated
    return {"variables": stated.names, "constraints": [statement.text for statement in stated.statements]}


# One page that needs no other file and no network


def check_drawable(problem: Problem, view: str) -> None:
    """Raise InputError, before any search, if a page could not show the problem."""
    fits = problem.model_size <= MOST_VALUES if view == "model" else problem.picture() is not None
    if not fits:
        raise InputError(
            f"{problem.name} {problem.label} cannot be drawn: a page takes boards from 1x1 to 40x40, "
            f"and models of up to {MOST_VALUES:,} values"
        )


def page(trace: Trace, narrator: Narrator, title: str, backend: str, summary: str) -> str:
    """The HTML that replays a trace."""
    return render_page(
        "teaching/trace/templates/trace.html",
        title=title,
        backend=backend,
        summary=summary,
        note=OBJECTIVE_IGNORED if narrator.problem.sense else "",
        cut=trace.ending == "cut",
        verdict=trace.verdict,
        hints=trace.hints,
        has_invalid=bool(trace.count("invalid")),
        is_wrong=trace.is_wrong,
        fault=trace.fault if trace.fault and trace.fault.step <= len(trace.steps) else None,
        trace=_Packer(narrator).packed(trace),
    )


class _Packer:
    """Writes what replay.js reads. The same sentences and removals come up thousands of times, so they are numbered."""

    def __init__(self, narrator: Narrator) -> None:
        self._narrator = narrator
        self._files: list[str] = []
        self._texts: dict[str, int] = {}
        self._removals: dict[Removal, int] = {}

    def packed(self, trace: Trace) -> dict[str, Any]:
        narrator = self._narrator
        picture = narrator.problem.picture()
        self._files = list(trace.sources)
        steps = list(map(self._step, trace.steps))
        opening = {"removals": self._numbered(trace.opening)} | self._dead_end(trace.dead_end)
        removals = list(map(self._removal, self._removals))
        return {
            "view": narrator.view,
            "keeps": trace.keeps,
            "picture": picture and asdict(picture),
            "home": getattr(narrator.problem, "first_square", None),
            "chess": bool(picture and picture.chequered and _CHESS_SQUARE.search(narrator.problem.label)),
            "rows": self._rows(trace),
            "domains": trace.domains,
            "givens": list(trace.givens.items()),
            "constraints": self._constraints(trace),
            "introduction": trace.introduction,
            "conclusion": trace.conclusion,
            "fault": trace.fault and trace.fault._asdict() | {"spots": list(map(self._spot, trace.fault.spots))},
            "sources": [(Path(file).name, lines) for file, lines in trace.sources.items()],
            "opening": opening,
            "removals": removals,
            "texts": list(self._texts),
            "steps": steps,
        }

    def _text(self, text: str) -> int:
        return self._texts.setdefault(text, len(self._texts))

    def _spot(self, spot: Spot) -> tuple[int, int, int]:
        return self._files.index(spot.file), spot.line, self._text(spot.function)

    def _numbered(self, removals: Iterable[Removal]) -> list[int]:
        return [self._removals.setdefault(removal, len(self._removals)) for removal in removals]

    def _step(self, step: Step) -> list[Any]:
        words = "" if step.kind == "solution" else self._narrator.choice(step.variable, step.value)
        extras = self._dead_end(step.dead_end)
        if step.removals:
            extras["removals"] = self._numbered(step.removals)
        if step.spot:
            extras["spot"] = self._spot(step.spot)
        if step.rival:
            extras["rival"] = step.rival
        if step.rule:
            extras["constraints"] = self._narrator.statements_of(step.rule)
        return [step.kind, step.variable, step.value, self._text(words), self._text(step.reason), extras]

    def _dead_end(self, dead_end: DeadEnd | None) -> dict[str, Any]:
        if dead_end is None:
            return {}
        return {
            "chain": self._numbered(dead_end.chain),
            "emptied": dead_end.emptied,
            "constraints": dead_end.constraints,
        }

    def _removal(self, removal: Removal) -> list[Any]:
        words = self._text(self._narrator.removal(removal))
        values = removal.left if removal.value is None else [removal.value]
        return [words, removal.source, values, removal.is_direct, removal.constraints, removal.pairs]

    def _rows(self, trace: Trace) -> list[tuple[int, str, list[str]]]:
        """For a model, each variable that is shown, with its name and the words for its values."""
        narrator = self._narrator
        if narrator.view != "model":
            return []
        folded = trace.helpers.difference(step.variable for step in trace.steps if step.kind == "try")
        return [
            (variable, narrator.name(variable), [narrator.value(variable, value) for value in domain])
            for variable, domain in enumerate(trace.domains)
            if variable not in folded
        ]

    def _constraints(self, trace: Trace) -> list[tuple[str, str | None, list[int]]]:
        """Each one's text, place and variables. A puzzle's board shows its rules, so only a model lists them."""
        narrator = self._narrator
        if narrator.view != "model":
            return []
        return [
            (text, where, sorted(variables - trace.helpers)) for text, where, variables, _ in narrator.stated.statements
        ]
