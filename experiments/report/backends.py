"""Who takes part: which backends are general, a line on what each one is, and what they share."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from experiments.analysis.summary import Row
from experiments.analysis.voters import backend_behind
from experiments.records import Case, Results, Run
from experiments.report.document import Block, Entry, Heading, Paragraph, Table
from experiments.units import in_words, plural
from solvers.registry import BUILT_IN, Spec
from solvers.search.general import GeneralSolver

# Each format, with its name and the protocol whose programs are given such a file as it is.
_FORMATS = {"flatzinc": ("FlatZinc", "fzn"), "xcsp3": ("XCSP3", "xcsp3"), "dimacs": ("DIMACS", "dimacs")}
_ON_CNF = ("sat", "ganak", "dimacs")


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


def common_ground(results: Results, rows: list[Row]) -> Iterator[Block]:
    """What all the backends that agree on an instance rely on. Their agreement cannot show a fault in that."""
    shared: Counter[str] = Counter()
    instances = 0
    for row in rows:
        runs = [cell.run for cell in row.all_cells.values() if cell.finished]
        if row.verdict.verdict == "agree" and len(runs) > 1 and row.case.read_as:
            instances += 1
            first, *others = (_relied_on(results, row.case, run) for run in runs)
            shared.update(part for part in first if all(part in other for other in others))
    if shared:
        parts = []
        for part, times in shared.items():
            parts.append(part if times == instances else f"{part} (on {plural(times, 'instance')})")
        text = f"The backends that confirm an answer all share {in_words(parts)}."
        yield Paragraph(f"{text} Their agreement cannot show a fault in what they share.", "note")
    elif instances:
        yield Paragraph("No reader, model, encoding or library is known to be shared by all that agree.", "note")


def _relied_on(results: Results, case: Case, run: Run) -> list[str]:
    """What stands between the user's input and this run's answer."""
    name = backend_behind(run).partition(":")[0]
    facts = results.manifest.get("backends", {}).get(run.backend, {})
    is_general = facts.get("general")
    libraries = list(facts.get("versions", {}))
    if name in BUILT_IN:
        backend = Spec.parse(name).load()
        is_general = issubclass(backend, GeneralSolver)
        libraries = [] if name == "sat" else list(backend.requires)
    if name == "sat":
        libraries = ["pycosat" if run.options.get("engine") == "pycosat" else "python-sat"]

    parts = []
    if case.compiler:
        parts.append(f"the compiler {case.compiler}")
    if case.read_as in _FORMATS:
        title, protocol = _FORMATS[case.read_as]
        if name == protocol and case.is_passed_on:
            return []
        parts.append(f"cpbench's {title} reader")
    if is_general and case.read_as == "puzzle":
        parts.append("cpbench's model of the puzzle")
    if is_general:
        parts.append("cpbench's flattening")
    if name in _ON_CNF:
        parts.append("cpbench's CNF encoding")
    return parts + [f"the library {library}" for library in libraries]
