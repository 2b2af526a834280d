"""`cpbench check`: marks each solver, and shows the smallest input on which it fails."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from experiments.cli.terminal import Bar, Exit, indented, note, say, show, show_json, show_table, worst
from experiments.isolation.backend import Backend
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.planning.plan import Settings
from experiments.planning.reading import instances_in, read
from experiments.storage.files import check_output, write_whole
from experiments.table import csv_text
from experiments.teaching.check.checking import mark_of
from experiments.teaching.check.diagnosis import LARGEST_SIZE
from experiments.teaching.check.hints import NOT_UNDERSTOOD
from experiments.teaching.check.marking import Mark
from experiments.teaching.check.trials import Assignment, Trial
from experiments.units import format_seconds, plural, three_figures
from solvers.errors import InputError
from solvers.formats.ranges import parse_sizes

_DEFAULT_TIMEOUT = "10"
_DEFAULT_MEMORY = "2GB"
_LEAST_LOAD_SECONDS = 3.0
_CSV_HEADER = ["backend", "status", "problem", "instance", "reason", "hints", "notes", "n", "seconds", "sets_seconds"]


def check(options: Namespace) -> Exit:
    assignment = _assignment(options)
    limits = Settings.checked(
        timeout=options.timeout or _DEFAULT_TIMEOUT, memory=options.memory or _DEFAULT_MEMORY
    ).limits
    sheet = options.csv and Path(options.csv)
    if sheet and (sheet.suffix in (".py", ".js", ".mjs", ".cjs") or not sheet.parent.is_dir()):
        raise InputError(f"cannot write the marks to {sheet}: name a .csv file in a folder that exists")
    if sheet:
        check_output(sheet)
    is_class = len(options.backends) > 1
    marks: list[Mark] = []
    codes = []
    with Bar() as bar:
        for spec in options.backends:
            bar.update(f"checking {spec}", len(marks) / len(options.backends) if is_class else None)
            try:
                backend = _backend(spec, options.function)
            except InputError as error:
                if not is_class:
                    raise
                marks.append(Mark(spec, "error", reason=str(error)))
                codes.append(Exit.BAD_INPUT)
            else:
                with Pool(
                    "nothing", warm_outsiders=False, timeout=limits.seconds, least_load=_LEAST_LOAD_SECONDS
                ) as pool:
                    marks.append(mark_of(pool, backend, limits, assignment))
            bar.clear()
            codes.append(Exit.DONE if marks[-1].status == "pass" else Exit.WRONG)
            if options.json:
                show_json({"passed": marks[-1].status == "pass", **vars(marks[-1])})
            else:
                _show(marks[-1], brief=is_class)
            sys.stdout.flush()
            if sheet:  # after each one, so that an interrupted marking keeps its rows
                write_whole(sheet, csv_text(_CSV_HEADER, map(_csv_row, marks)), "Name another file")
    if len(marks) > 1:
        say(f"{sum(mark.status == 'pass' for mark in marks)} of {plural(len(marks), 'solver')} passed")
    return worst(codes)


def _assignment(options: Namespace) -> Assignment:
    sizes = None
    if options.sizes is not None:
        least = 1 if options.problem == "knights-tour" else 0
        sizes = list(parse_sizes(options.sizes, "a size", least, LARGEST_SIZE))
    if sizes and options.problem in ("sudoku", "word-search"):
        raise InputError(f"--sizes does not apply to {options.problem}; add instances with --instances")
    flags = {name: value for name in ("word", "words") if (value := getattr(options, name))}
    if flags and not options.instances:
        raise InputError("--word and --words need --instances, with the grid to find them in")
    if options.instances and not options.problem:
        raise InputError("--instances needs --problem, to say how they are read")
    added = []
    if options.instances:
        reading = read(options.problem, options.instances, flags, Path(), Limits())
        added = [Trial(one.problem, one.label, is_added=True) for one in instances_in(reading, note)]
    return Assignment(options.problem, sizes, options.task, added)


def _backend(spec: str, function: str | None) -> Backend:
    backend = Backend.of(spec)
    if function and backend.spec and backend.file and not backend.spec.member:
        return replace(backend, spec=replace(backend.spec, member=function))
    return backend


def _headline(mark: Mark) -> str:
    if mark.status == "pass" and mark.checked:
        return f"passed ({'; '.join(mark.checked)})"
    if mark.status == "pass":
        return "passed"
    where = ""
    if mark.problem == "queens":
        where = f" on N={mark.instance}"
    elif mark.problem:
        where = f" on {mark.problem} {mark.instance}"
    return f"{_how_it_failed(mark)}{where}: {mark.reason}"


def _how_it_failed(mark: Mark) -> str:
    if NOT_UNDERSTOOD in mark.hints:
        return "not understood"
    if mark.status == "timeout":
        return "timed out"
    if mark.status == "memory":
        return "ran out of memory"
    return "failed" if mark.problem or mark.evidence else "not checked"


def _show(mark: Mark, brief: bool) -> None:
    show(f"{mark.backend}: {_headline(mark)}", "good" if mark.status == "pass" else "bad")
    if mark.evidence:
        show(f"\n{indented(mark.evidence)}\n")
    if mark.called:
        show(f"  called: {mark.called}")
    for hint in mark.hints:
        show(f"  hint: {hint}")
    for remark in mark.notes:
        show(f"  note: {remark}")
    rows = []
    for timing in mark.timings:
        own, sets = timing["seconds"], timing["sets_seconds"]
        rows.append([str(timing["n"]), format_seconds(own), format_seconds(sets), three_figures(own / sets)])
    if rows and brief:
        show("  N={}: {}, against {} for sets".format(*rows[-1]))
    elif rows:
        show()
        show_table(["N", mark.backend, "sets", "ratio"], rows)


def _csv_row(mark: Mark) -> list[object]:
    timing = mark.timings[-1] if mark.timings else {}
    values = vars(mark) | timing | {"hints": " ".join(mark.hints), "notes": "; ".join(mark.notes)}
    return [values.get(name) for name in _CSV_HEADER]
