"""Who takes part: which backends are general, and a line on what each one is."""

from collections.abc import Iterator
from typing import Any

from experiments.analysis.summary import Row
from experiments.records import Results
from experiments.report.document import Block, Entry, Heading, Table
from solvers.registry import BUILT_IN, Spec


def general_among(results: Results, rows: list[Row], backends: list[str]) -> list[str]:
    """The backends that translate any model. An outside one counts if it took on every problem, of several."""
    facts = results.manifest.get("backends", {})
    problems = {row.case.problem for row in rows}

    def is_general(backend: str) -> bool:
        if backend not in facts:
            return backend.partition(":")[0] in ("backtracking", "cpsat", "sat", "python-constraint")
        taken = {row.case.problem for row in rows if row.attempted_by(backend)}
        takes_all = taken == problems and len(problems) > 1
        return bool(facts[backend]["general"] or (takes_all and not facts[backend]["built_in"]))

    return list(filter(is_general, backends))


def introductions(results: Results, backends: list[str], general: list[str]) -> Iterator[Block]:
    """The section on the backends. The options of a built-in one share its line."""
    facts = results.manifest.get("backends", {})
    lines = {}
    for backend in sorted(backends, key=lambda backend: backend not in general):
        name = backend.partition(":")[0]
        if name not in BUILT_IN:
            name = backend
        kind = "general" if backend in general else "specialised"
        lines[name] = [Entry(name), Entry(_summary(name, facts.get(backend, {}))), Entry(kind)]
    if lines:
        caption = "What each backend is. A general one takes any model, and a specialised one only certain puzzles."
        yield Heading(2, "The backends")
        yield Table("introductions", caption, ["Backend", "What it is", "Kind"], list(lines.values()), range(3))


def _summary(name: str, facts: dict[str, Any]) -> str:
    """The first line of its docstring, which older folders did not store."""
    if facts.get("summary"):
        return str(facts["summary"])
    if name in BUILT_IN:
        return (Spec.parse(name).load().__doc__ or "").strip().partition("\n")[0]
    return "An outside program." if facts.get("program") else "Outside code, with no docstring."
