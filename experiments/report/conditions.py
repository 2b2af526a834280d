"""What took part, how it was measured, and what a reader should be careful of."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Any

from experiments.analysis.summary import Row, backends_of, options_of
from experiments.analysis.verdict import backend_behind
from experiments.records import Case, Results, Run
from experiments.report.document import Block, Bullets, Entry, Heading, Paragraph, Table, Verbatim, folded
from experiments.report.sentences import missing_in_words, name_of, unchecked_in_words
from experiments.units import format_bytes, format_seconds, in_words, plural
from solvers.registry import BUILT_IN, Spec
from solvers.search.general import GeneralSolver

# Each format, with its name and the protocol whose programs are given such a file as it is.
_FORMATS = {"flatzinc": ("FlatZinc", "fzn"), "xcsp3": ("XCSP3", "xcsp3"), "dimacs": ("DIMACS", "dimacs")}
_ON_CNF = ("sat", "ganak", "dimacs")

_SETTINGS = ("repeats", "timeout", "memory", "seed", "threads", "jobs")
_NEW_FOLDER = "NEW_DIR"


def general_among(results: Results, rows: list[Row], backends: list[str]) -> list[str]:
    """The backends that translate any model. An outside one counts if it attempted every problem, of several."""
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
        own = facts.get(backend, {})
        if "spec" in own:
            summaries[backend] = f"A name for {own['spec']}. {_summary('', own)}"
        else:
            shown = family if family in BUILT_IN else backend
            summaries.setdefault(shown, _summary(shown, own))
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
        text = "The backends that agree are not known to share any reader, model, encoding or library."
        yield Paragraph(text, "note")


def _relied_on(results: Results, case: Case, run: Run) -> list[str]:
    """The code that this run's answer relies on, between the user's input and the search."""
    name = backend_behind(results, run).partition(":")[0]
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
    if case.read_as == "unread" or (case.compiler and name == "minizinc"):
        return parts
    if name == "minizinc":
        versions = [program["version"] for program in facts.get("programs", []) if program["name"] == "minizinc"]
        parts += [f"the compiler MiniZinc {version}" for version in versions]
        if case.read_as == "flatzinc" and case.is_passed_on:
            return parts
        parts.append("cpbench's MiniZinc writer")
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


def cautions(results: Results, rows: list[Row]) -> Iterator[Block]:
    """Whatever makes the timings less than like for like."""
    runs = results.all_runs()
    manifest = results.manifest
    texts = []
    if manifest.get("finished") is False:
        texts.append("This experiment has not finished. To resume it, run its command again into this same folder.")
    if missing := results.missing_parts:
        texts.append(f"{missing_in_words(missing).capitalize()}.")
    if unlike := [row for row in rows if len(_machines(row)) > 1]:
        example = name_of(unlike[0].case)
        texts.append(
            f"The timings of {plural(len(unlike), 'instance')}, such as {example}, "
            "come from different kinds of machine, and may not be comparable."
        )
    if (jobs := max((run.jobs for run in runs), default=1)) > 1:
        texts.append(f"Up to {jobs} jobs ran side by side, so runs may have slowed each other.")
    if changes := manifest.get("changes"):
        texts.append(f"These runs were measured under mixed conditions: {'; '.join(changes[:6])}.")
    return (Paragraph(text, "caution") for text in texts)


def caveats(results: Results) -> Iterator[Block]:
    """What a reader of the winners must know of single backends."""
    backends = results.manifest.get("backends", {})
    missing = sorted({run.backend for run in results.all_runs() if run.lacks_library})
    texts = []
    if missing:
        texts.append(f"Not installed, so not measured: {in_words(missing)}.")
    if programs := [label for label, facts in backends.items() if facts["program"]]:
        others = " For the others, start-up is not timed." if len(programs) < len(backends) else ""
        texts.append(f"The times of {in_words(programs)} include starting the program.{others}")
    start_ups = {run.backend: run.start_up_seconds for run in results.all_runs() if run.start_up_seconds}
    if start_ups:
        each = in_words([f"{format_seconds(seconds)} for {label}" for label, seconds in start_ups.items()])
        texts.append(f"Start-up took {each}. No margin is quoted where it is more than a fifth of the time.")
    texts += [f"{label} {facts['caveat']}." for label, facts in backends.items() if facts.get("caveat")]
    texts += _acceptances(results)
    texts += unchecked_in_words(results, results.cases.values())
    return (Paragraph(text, "note") for text in texts)


def _acceptances(results: Results) -> Iterator[str]:
    rechecks = [recheck for key in results.cases for recheck in results.rechecks_of(key)]
    if passed := [recheck for recheck in rechecks if recheck.accepted and recheck.rejected is None]:
        solutions = plural(sum(recheck.accepted for recheck in passed), "solution")
        instances = plural(len({recheck.key for recheck in passed}), "instance")
        yield f"MiniZinc was given back {solutions} of {instances} as data, and accepted them."


def _machines(row: Row) -> set[str]:
    return {run.machine for cell in row.all_cells.values() for run in cell.runs if run.machine}


def conditions(results: Results, rows: list[Row]) -> Iterator[Block]:
    """The last section: the runs, the backends, the machine, and how to do it all again."""
    yield Heading(2, "How this was measured")
    history = results.manifest.get("conditions")
    if history:
        yield from _runs_in_words(results, history)
    if compilers := sorted({row.case.compiler for row in rows if row.case.compiler}):
        yield Paragraph(f"The MiniZinc models were compiled by {in_words(compilers)}.")
    if rows:
        yield from folded("Options and libraries", [_backends_table(results, rows)])
    yield from folded("The machine", _machine(results))
    yield from folded("How to repeat it", _to_repeat(results))


def _machine(results: Results) -> Iterator[Block]:
    if history := results.manifest.get("conditions"):
        yield _environment_table(history)
    if hosts := sorted({(run.host, run.machine) for run in results.all_runs() if run.host}):
        yield Bullets([f"Host {host}: {machine}" for host, machine in hosts])


def _runs_in_words(results: Results, history: list[dict[str, Any]]) -> Iterator[Block]:
    statuses = Counter(run.status for run in results.all_runs())
    made = statuses.total() - statuses["skipped"] - statuses["unsupported"]
    repeats = max(part["repeats"] for part in history)
    limits = " or ".join(dict.fromkeys(map(_limits_in_words, history)))
    seeds = " or ".join(dict.fromkeys(str(part["seed"]) for part in history))
    yield Paragraph(
        f"{plural(made, 'run')}, each in a process of its own, limited to {limits}. "
        f"Each backend had up to {plural(repeats, 'run')} on each instance, "
        f"in an order that was shuffled with the seed {seeds}. "
        "Imports and Numba's compilation are not timed."
    )
    yield from _given_in_words(results, history)
    if statuses["skipped"]:
        skipped = plural(statuses["skipped"], "further run")
        yield Paragraph(f"The harness skipped {skipped}, where the backend had hit a limit on the two previous sizes.")


def _given_in_words(results: Results, history: list[dict[str, Any]]) -> Iterator[Block]:
    """The seeds, and which backends the seeds and the threads did not reach."""
    runs = [run for run in results.all_runs() if run.status not in ("skipped", "unsupported")]
    unseeded = sorted({run.backend for run in runs} - {run.backend for run in runs if run.seed is not None})
    unthreaded = sorted({run.backend for run in runs} - {run.backend for run in runs if run.threads is not None})
    if seeds := sorted({run.seed for run in runs if run.seed is not None}):
        yield Paragraph(f"The backends that take a seed were given {_seeds_in_words(seeds)}.")
    if unseeded and any(run.repeat for run in runs):
        yield Paragraph(f"No seed was given to {in_words(unseeded)}.")
    if unthreaded and any(part["threads"] > 1 for part in history):
        yield Paragraph(f"No number of threads was given to {in_words(unthreaded)}.")


def _seeds_in_words(seeds: list[int]) -> str:
    if len(seeds) == 1:
        return f"the seed {seeds[0]}"
    if len(seeds) == seeds[-1] - seeds[0] + 1:
        return f"the seeds {seeds[0]} to {seeds[-1]}"
    return f"the seeds {in_words(list(map(str, seeds)))}"


def _limits_in_words(part: dict[str, Any]) -> str:
    memory = f" and {format_bytes(part['memory'])}" if part["memory"] else ""
    return f"{part['timeout']:g} s{memory}, on {plural(part['threads'], 'thread')}"


def _backends_table(results: Results, rows: list[Row]) -> Table:
    facts = results.manifest.get("backends", {})
    body = []
    for backend in backends_of(results):
        versions = facts.get(backend, {}).get("versions", {})
        libraries = ", ".join(f"{package} {version}" for package, version in versions.items())
        programs = map(_program_in_words, facts.get(backend, {}).get("programs", []))
        libraries = "; ".join(filter(None, [libraries, *programs]))
        body.append([Entry(backend), Entry(options_of(rows, backend)), Entry(libraries)])
    caption = "What each name stands for: the options that it ran with, defaults included."
    return Table("backends", caption, ["Backend", "Options", "Libraries and programs"], body, range(3))


def _program_in_words(program: dict[str, Any]) -> str:
    name = " ".join(filter(None, [program["name"], program["version"]]))
    return f"{name} (SHA-256 {program['sha256'][:12]})"


def _environment_table(history: list[dict[str, Any]]) -> Table:
    header = ["Item", "Value"]
    if len(history) > 1:
        header[1:] = [f"Part {number}" for number in range(1, len(history) + 1)]
    body = []
    for item in history[-1]:
        if item not in _SETTINGS:
            body.append([Entry(item), *(Entry(str(part.get(item) or "none")) for part in history)])
    return Table("environment", "The machine and the versions.", header, body, range(len(header)))


def _to_repeat(results: Results) -> Iterator[Block]:
    commands = [_into_a_new_folder(request["command"]) for request in results.requests]
    if commands:
        yield Paragraph("To repeat the experiment, name a new folder. With the same folder, the command only resumes.")
        yield Verbatim("\n".join(dict.fromkeys(commands)))
    suites = list(dict.fromkeys(request["suite"].strip() for request in results.requests if request["suite"]))
    if suites:
        yield Paragraph("The suite:" if len(suites) == 1 else "The suites, in the order that they were run:")
        yield from map(Verbatim, suites)


def _into_a_new_folder(command: str) -> str:
    try:
        words = shlex.split(command)
    except ValueError:
        return command
    if words[:1] != ["cpbench"]:
        return command
    for index, word in enumerate(words):
        if flag := re.fullmatch(r"(?s)--o(?:ut?)?(=.*)?", word):
            if flag[1]:
                words[index] = f"--out={_NEW_FOLDER}"
            else:
                words[index + 1 : index + 2] = [_NEW_FOLDER]
    return shlex.join(words)
