"""How the results were measured, and what a reader should be careful of."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Any

from experiments.analysis.summary import Row, backends_of, options_of
from experiments.records import Recheck, Results
from experiments.report.document import Block, Bullets, Entry, Heading, Paragraph, Table, Verbatim, folded
from experiments.report.sentences import name_of
from experiments.units import format_bytes, in_words, plural

_SETTINGS = ("repeats", "timeout", "memory", "seed", "threads", "jobs")
_NEW_FOLDER = "NEW_DIR"


def cautions(results: Results, rows: list[Row]) -> Iterator[Block]:
    """Whatever makes the timings less than like for like."""
    runs = results.all_runs()
    manifest = results.manifest
    texts = []
    if manifest.get("finished") is False:
        texts.append("This experiment has not finished. To go on, run its command again into this same folder.")
    if unlike := [row for row in rows if len(_machines(row)) > 1]:
        example = name_of(unlike[0].case)
        texts.append(
            f"The timings of {plural(len(unlike), 'instance')}, such as {example}, "
            "come from unlike machines and may not be comparable."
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
        texts.append(f"The times of {in_words(programs)} include starting the program; the others' leave start-up out.")
    texts += [f"{label} {facts['caveat']}." for label, facts in backends.items() if facts.get("caveat")]
    texts += _rechecks_in_words(list(results.rechecks.values()))
    return (Paragraph(text, "note") for text in texts)


def _rechecks_in_words(rechecks: list[Recheck]) -> Iterator[str]:
    if passed := [recheck for recheck in rechecks if recheck.accepted and recheck.rejected is None]:
        solutions = plural(sum(recheck.accepted for recheck in passed), "solution")
        yield f"MiniZinc was given back {solutions} of {plural(len(passed), 'instance')} as data, and accepted them."
    for recheck in rechecks:
        if recheck.message:
            yield f"MiniZinc could not check a solution of {name_of(recheck)}: {recheck.message}."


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
    yield from folded("To do it again", _to_repeat(results))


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
        f"Each cell has up to {plural(repeats, 'repetition')}, interleaved in a shuffle with seed {seeds}. "
        "Imports and compilation are not timed."
    )
    if statuses["skipped"]:
        skipped = plural(statuses["skipped"], "cell")
        yield Paragraph(f"Not among the runs: {skipped} skipped, whose backend hit a limit on the two sizes before.")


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
        yield Paragraph("To repeat the experiment, name a new folder, since one that holds the runs is only resumed:")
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
