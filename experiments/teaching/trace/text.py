"""A trace as lines for a terminal, and as JSON."""

import json
from collections.abc import Iterable, Iterator

from experiments.teaching.trace.narrator import Narrator
from experiments.teaching.trace.steps import Removal, Step, Trace
from experiments.units import plural

_DEEPEST_INDENT = 20
_MOST_REMOVALS = 8  # lines under a placement; a dead end's chain is always whole


def line_of(step: Step, narrator: Narrator) -> str:
    what = json.dumps(step.solution) if step.kind == "solution" else narrator.choice(step.variable, step.value)
    return f"{_indent(step)}{step.kind:<6} {what}{step.reason and ': '}{step.reason}"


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


def _indent(step: Step) -> str:
    return "  " * min(step.depth, _DEEPEST_INDENT)


def summary_of(trace: Trace) -> str:
    steps = plural(len(trace.steps), "step")
    found = plural(trace.count("solution"), "solution")
    done = f"{trace.count('try'):,} tried, {trace.count('place'):,} placed"
    if trace.ending == "cut":
        advice = "; --max-steps shows more" * trace.has_more
        return f"cut at {steps}, before the search had finished ({done}, {found} so far){advice}"
    return f"{'stopped at ' if trace.ending == 'limit' else ''}{found} in {steps} ({done})"


def step_json(step: Step, narrator: Narrator) -> dict[str, object]:
    if step.kind == "solution":
        return {"kind": step.kind, "solution": step.solution}
    record: dict[str, object] = {
        "kind": step.kind,
        "variable": step.variable,
        "value": step.value,
        "reason": step.reason or None,
    }
    if removals := step.dead_end.chain if step.dead_end else step.removals:
        record["removals"] = [{"reason": narrator.removal(removal), "values": removal.pairs} for removal in removals]
    return record
