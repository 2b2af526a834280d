"""`cpbench compare`, `cpbench run`, `cpbench report` and `cpbench merge`."""

import sys
from argparse import Namespace
from contextlib import ExitStack, closing
from dataclasses import fields
from pathlib import Path

from experiments.analysis.regrouping import fastest_cell, formulation_in_words, paired, sweeps_of
from experiments.analysis.summary import Cell, Row, Series, backends_of, options_of, row_of, rows_in, summarise
from experiments.cli.terminal import (
    Bar,
    Exit,
    indented,
    note,
    say,
    show,
    show_json,
    show_prose,
    show_table,
    worst,
    wrapped,
)
from experiments.isolation.pool import Pool
from experiments.planning.backends import default_backends, named_backends, require_support
from experiments.planning.plan import Group, Plan, Settings
from experiments.planning.suite import read_suite
from experiments.report import write_report
from experiments.report.scoreboard import leader_in_words
from experiments.report.sentences import (
    accusations,
    agreement,
    losses_in_words,
    median_in_words,
    missing_in_words,
    name_of,
    share_in_words,
    unbuilt_in_words,
    unchecked_in_words,
)
from experiments.report.winners import win
from experiments.running.runner import Runner
from experiments.running.site import Site
from experiments.storage.merging import merge_folders
from experiments.storage.store import open_store, read_results
from experiments.tasks import task_asked
from experiments.units import in_words
from solvers.errors import InputError, unknown

_VERDICT_STYLES = {"agree": "good", "disagree": "bad", "wrong": "bad", "disputed": "bad"}


def compare(options: Namespace) -> Exit:
    settings = Settings.checked(**_settings(options))
    named = named_backends(options.backend) if options.backend else []
    group = Group([], named, options.task and task_asked(options.task), keeps_repeats=True)
    group.add_input(options.problem, options.inputs, options.flags, Path(), note)
    group.check_tasks(note)
    group.try_first(settings.build_limits, note, is_whole_plan=True)
    require_support(group)
    group.backends = group.backends or default_backends(group.problems, group.task)
    title = f"{options.problem} {options.input}" if len(options.input) < 60 else options.problem
    plan = Plan(title, [group], settings, options.typed)
    return _carry_out(plan, options, named=bool(options.backend))


def run(options: Namespace) -> Exit:
    plan = read_suite(options.suite, _settings(options), note)
    if not options.out:
        raise InputError("run needs --out DIR, the folder for the runs and the report")
    if options.part is not None:
        plan.keep_part(options.part)
    return _carry_out(plan, options, named=False)


def _settings(options: Namespace) -> dict[str, object]:
    return {field.name: getattr(options, field.name) for field in fields(Settings)}


def _carry_out(plan: Plan, options: Namespace, named: bool) -> Exit:
    """Measure what the plan asks for, write the report, and show what came of it."""
    plan.allow_changes = options.allow_changes
    plan.note = note
    folder = options.out and Path(options.out)
    with ExitStack() as stack:
        site: Site | None = None
        if address := getattr(options, "scheduler", None):
            from experiments.running.cluster import Cluster

            site = stack.enter_context(closing(Cluster(address, plan.settings.timeout)))
        store = stack.enter_context(open_store(folder))
        pool = stack.enter_context(Pool(timeout=plan.settings.timeout))
        bar = stack.enter_context(Bar())
        cases = []
        for case in stack.enter_context(closing(Runner(plan, store, pool, site, bar.update).run())):
            cases.append(case)
            row = row_of(store.results, case)
            if options.json:
                bar.clear()
                show_json(_row_json(row, list(plan.backends)))
                sys.stdout.flush()
            elif options.command == "run":
                say(f"{case.series}: {case.instance}: {'not built' if case.is_blank else row.verdict.verdict}")
        pool.close()
        if folder:
            bar.update("writing the report")
            write_report(store.results, folder)
    every = summarise(store.results, cases)
    if not options.json:
        _show_series(every)
    for sentence in unchecked_in_words(store.results, cases):
        note(sentence)
    if folder:
        say(f"report: {folder / 'report.html'} and {folder / 'report.md'}")
    code = worst([_show_findings(every, options.json), _show_refusals(every, named), _show_unbuilt(every)])
    if not options.json:
        _show_winners(every)
    return code


def _row_json(row: Row, order: list[str]) -> dict[str, object]:
    cells = []
    for part in row.parts.values() or [row]:
        cells += [part.cells[backend] for backend in dict.fromkeys([*order, *part.cells]) if backend in part.cells]
    return {
        "problem": row.case.problem,
        "instance": row.case.instance,
        "parameters": row.case.parameters,
        "family": row.case.folder,
        "unbuilt": row.case.unbuilt,
        "verdict": row.verdict.verdict,
        "count": row.verdict.count,
        "objective": row.verdict.objective,
        "best": row.best,
        "bound": row.bound,
        "published": row.case.published,
        "published_objective": row.case.published_objective,
        "compared": row.verdict.compared,
        "independent": row.verdict.independent,
        "wrong": sorted(row.verdict.wrong),
        "disputed": sorted(row.verdict.disputed),
        "findings": [finding.text for finding in row.verdict.findings],
        "formulations": {name: _formulation_json(row, name) for name in row.parts},
        "runs": [vars(run) for cell in cells for run in cell.runs],
    }


def _formulation_json(row: Row, name: str) -> dict[str, object]:
    own = row.parts[name].verdict
    return {
        "count": own.count,
        "objective": own.objective,
        "breaks_symmetry": row.case.breaks_symmetry(name),
        "blame": row.verdict.blame_of_formulation(name),
    }


def _show_series(every: list[Series]) -> None:
    """A table for each series, and the summary: first if it blames a backend, and otherwise last."""
    rows = rows_in(every)
    closing = "Each time is a median, and covers both building and searching."
    if accusations(rows):
        show_prose(agreement(every), "bad")
        show()
    else:
        closing = f"{agreement(every)} {closing}"
    for series in every:
        _show_table(series)
        for sentence in losses_in_words(series):
            show_prose(sentence)
        show()
        _show_sweeps(paired(series))
    show_prose(closing)
    backends = dict.fromkeys(backend for series in every for backend in series.backends)
    options = {backend: options_of(rows, backend) for backend in backends}
    if ran_with := [f"{backend} ({spelt})" for backend, spelt in options.items() if spelt]:
        show_prose(f"Options: {'; '.join(ran_with)}.")


def _show_winners(every: list[Series]) -> None:
    """Who won a lone series, with the evidence; or else each in brief, and then who won on them all."""
    contests = [series for series in map(paired, every) if len(series.backends) > 1 and not series.is_blank]
    if contests:
        show()
    for series in contests:
        outcome = win(series, series.backends)
        if len(every) == 1:
            show_prose(f"{series.title}: {outcome.sentence}.", "best")
        elif outcome.winner:
            show_prose(f"{series.title}: {outcome.winner} won ({outcome.margin}).")
        else:
            among = f" among {in_words(list(outcome.leaders))}" if len(outcome.leaders) > 1 else ""
            show_prose(f"{series.title}: no winner{among} ({outcome.margin}).")
    backends = list(dict.fromkeys(backend for series in every for backend in series.backends))
    if len(every) > 1 and (sentence := leader_in_words(rows_in(every), backends)):
        show_prose(sentence, "best")


def _show_table(series: Series) -> None:
    """One line for each instance, or for each of its formulations."""
    names = [series.title, "formulation"] if series.formulations else [series.title]
    lines = []
    for row in series.rows:
        for part in row.parts.values() or [row]:
            labels = [row.case.instance, formulation_in_words(part)]
            lines.append([*labels[: len(names)], *_line(part, row, series)])
    show_table([*names, *series.task.answer_columns, "verdict", *series.backends], lines, len(names))


def _show_sweeps(series: Series) -> None:
    """The medians at each value of the axis, where there are several instances to a value."""
    for sweep in sweeps_of(series):
        if series.backends and any(len(point.rows) > 1 for point in sweep.points):
            lines = []
            for point in sweep.points:
                medians = [median_in_words(point.spread(backend)) for backend in series.backends]
                lines.append([str(point.value), f"{len(point.rows):,}", share_in_words(point), *medians])
            names = [f"{name} ({series.blame[name]})" if name in series.blame else name for name in series.backends]
            show(sweep.family, "best")
            show_table([sweep.axis, "instances", "with a solution", *names], lines, left=0)
            show()


def _line(row: Row, whole: Row, series: Series) -> list[str | tuple[str, str | None]]:
    """`row` is one formulation of the instance `whole`, or else the same."""
    verdict = whole.verdict.blame_of_formulation(row.formulation) or whole.verdict.verdict
    fastest = fastest_cell(whole)
    cells = [row.cells.get(backend) for backend in series.backends]
    times = [_styled_time(cell, cell is fastest) for cell in cells]
    answers = [row.shown_in(column)[0] for column in series.task.answer_columns]
    return [*answers, (verdict, _VERDICT_STYLES.get(verdict)), *times]


def _styled_time(cell: Cell | None, fastest: bool) -> tuple[str, str | None]:
    if cell is None:
        return "", None
    if cell.blame or cell.status == "error":
        return str(cell), "bad"
    if not cell.solved:
        return str(cell), "faint"
    return str(cell), "best" if fastest else None


def _show_findings(every: list[Series], to_errors: bool) -> Exit:
    """Print each disagreement and crash. With `to_errors` they go to standard error, since the output is JSON."""
    code = Exit.DONE
    write = say if to_errors else show
    if to_errors:  # no summary has said who is wrong
        for sentence in accusations(rows_in(every)):
            say(sentence)
    for row in rows_in(every):
        for finding in row.verdict.findings:
            code = Exit.WRONG
            text = wrapped(f"{name_of(row.case)}: {finding.text}", sys.stderr if to_errors else sys.stdout)
            if finding.evidence:
                text += f"\n{indented(finding.evidence)}"
            write(text)
        if row.shrink_command:
            write(f"To shrink this disagreement to a small model:\n{indented(row.shrink_command)}")
    return code


def _show_unbuilt(every: list[Series]) -> Exit:
    sentences = unbuilt_in_words(rows_in(every))
    for sentence in sentences:
        say(f"cpbench: {sentence}")
    return Exit.BAD_INPUT if sentences else Exit.DONE


def _show_refusals(every: list[Series], named: bool) -> Exit:
    """Say which backends could not run. That is only a note, unless the user asked for the backend by name."""
    runs = (cell.runs[0] for series in every for row in series.rows for cell in row.all_cells.values())
    runs = (run for run in runs if not run.lacks_instance)
    refusals = {run.backend: run for run in runs if run.status == "unsupported" and (named or run.lacks_library)}
    if named:
        cells = (cell for row in rows_in(every) for cell in row.all_cells.values())
        attempted = {cell.run.backend for cell in cells if cell.status != "unsupported"}
        refusals = {backend: run for backend, run in refusals.items() if backend not in attempted}
    for run in refusals.values():
        say(f"{'cpbench' if named else 'note'}: {run.backend} {run.message}")
    return Exit.BAD_INPUT if named and refusals else Exit.DONE


def merge(options: Namespace) -> Exit:
    if not options.out:
        raise InputError("merge needs --out DIR, the folder for the joined runs and their report")
    for warning in merge_folders(list(map(Path, options.folders)), Path(options.out)):
        say(f"warning: {warning}")
    return report(Namespace(folder=options.out, baseline=None, json=options.json))


def report(options: Namespace) -> Exit:
    """Rebuild the report from stored runs. Nothing is solved."""
    folder = Path(options.folder)
    results = read_results(folder)
    if options.baseline is not None and options.baseline not in backends_of(results):
        raise unknown("baseline", options.baseline, backends_of(results))
    every = summarise(results)
    for series in every:
        if blame := series.blame.get(options.baseline):
            raise InputError(f"{options.baseline} is {blame}, so its times cannot be the baseline")
    write_report(results, folder, options.baseline)
    if options.json:
        for row in rows_in(every):
            show_json(_row_json(row, backends_of(results)))
    else:
        show_prose(agreement(every))
    for sentence in unchecked_in_words(results, results.cases.values()):
        note(sentence)
    for sentence in unbuilt_in_words(rows_in(every)):
        note(sentence)
    if results.manifest.get("finished") is False:
        note("this experiment has not finished; repeat its command to resume it")
    if missing := results.missing_parts:
        note(missing_in_words(missing))
    say(f"report: {folder / 'report.html'} and {folder / 'report.md'}")
    return _show_findings(every, options.json)
