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
    """The section on the backends."""
    facts = results.manifest.get("backends", {})
    specialised = [backend for backend in backends if backend not in general]
    if backends:
        yield Heading(2, "The backends")
    if general:
        yield _table("general-backends", "A general backend takes any model.", general, facts)
    if specialised:
        yield _table("specialised-backends", "A specialised backend is written for its problems.", specialised, facts)


def _table(name: str, caption: str, backends: list[str], facts: dict[str, Any]) -> Table:
    """The options of a built-in backend share its line."""
    summaries = {}
    for backend in backends:
        family = backend.partition(":")[0]
        shown = family if family in BUILT_IN else backend
        summaries[shown] = _summary(shown, facts.get(backend, {}))
    body = [[Entry(shown), Entry(summary)] for shown, summary in summaries.items()]
    return Table(name, caption, ["Backend", "What it is"], body, (0, 1))


def _summary(name: str, facts: dict[str, Any]) -> str:
    """The first line of its docstring, which older folders did not store."""
    if facts.get("summary"):
        return str(facts["summary"])
    if name in BUILT_IN:
        return (Spec.parse(name).load().__doc__ or "").strip().partition("\n")[0]
    return "An outside program." if facts.get("program") else "Outside code, with no docstring."
