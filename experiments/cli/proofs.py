"""`cpbench explain`, `prove` and `verify`. Each does its work in a child process, under the limits."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from experiments.cli.inputs import one_instance
from experiments.cli.terminal import Bar, Exit, indented, note, say, show, show_json, show_prose
from experiments.isolation.channel import Failure
from experiments.isolation.worker import Limits
from experiments.planning.reading import Unbuilt
from experiments.proofs import jobs
from experiments.proofs.conflicts import Conflict, conflicts
from experiments.proofs.folders import publish, require_room
from experiments.proofs.switches import Part
from experiments.units import format_seconds, parse_bytes, parse_seconds, plural
from solvers.errors import InputError
from solvers.formats.instance import Instance
from solvers.modelling.model import Model
from solvers.modelling.origins import Origin
from solvers.problem import Problem
from solvers.search.general import LARGEST_MODEL

_TRUSTED = "Not checked: that the formula's encoding states this problem. Its digest is {digest}."


def explain(options: Namespace) -> Exit:
    limits = _limits(options)
    record: dict[str, Any] = {"problem": options.problem, "instance": options.input, "status": "complete"}
    conflict = None
    code = Exit.DONE
    try:
        instance = _instance(options, limits, record)
        with jobs.Workshop(limits, note) as workshop, Bar() as bar:
            bar.update("looking for a solution")
            for conflict in workshop.run(conflicts, instance):
                bar.update(f"the smallest conflict so far has {len(conflict.parts):,}")
    except Failure as failure:
        code = _report(failure, options, record)
        if code != Exit.UNFINISHED:
            conflict = None
    if options.json:
        is_solvable = conflict is None and code == Exit.DONE
        parts = conflict and [part._asdict() for part in conflict.parts]
        show_json(
            record | {"conflict": parts, "minimal": None if is_solvable else bool(conflict and conflict.is_minimal)}
        )
    elif conflict:
        _show_conflict(_name(record), instance.problem, conflict)
    elif code == Exit.DONE:
        show(f"{_name(record)}: it has a solution, so there is nothing to explain")
    return code


def _show_conflict(name: str, problem: Problem, conflict: Conflict) -> None:
    parts = conflict.parts
    noun = "constraint" if isinstance(problem, Model) else "given"
    if not parts:
        show_prose(f"{name}: no solution. {_without_any(problem)}.")
        return
    rules = "" if isinstance(problem, Model) else " under the rules"
    if len(parts) == 1:
        show_prose(f"{name}: no solution. This {noun} cannot hold{rules}:")
    else:
        show_prose(f"{name}: no solution. These {plural(len(parts), noun)} cannot hold together{rules}:")
    show(indented("\n".join(_lines(parts))))
    if board := _board(problem, parts):
        show(f"\n{board}\n")
    if not conflict.is_minimal:
        show_prose("This is the smallest set that was found in time. It may not be minimal.")
    elif len(parts) > 1:
        show_prose("Without any one of them, the others can.")


def _without_any(problem: Problem) -> str:
    if not isinstance(problem, Model):
        return "The rules alone have none, whatever is given"
    for variable in problem.variables:
        if not variable.values:
            return f"No constraint is to blame: {variable.name} is declared with no values"
    return "No constraint is to blame: the declarations alone have none"


def _lines(parts: list[Part]) -> Iterator[str]:
    """A line of source may state many constraints, as in a loop. Those that matter are listed below it."""
    for (name, where, text), same_source in groupby(parts, lambda part: part[:3]):
        constraints = [part.constraint for part in same_source if part.constraint]
        if constraints[:1] == [text] and len(constraints) > 1:  # it has no text but that of its first constraint
            text = ""
        yield Origin(name, where).before(text).removesuffix(": ")
        yield from (f"    {constraint}" for constraint in constraints if constraint not in text)


def _board(problem: Problem, parts: list[Part]) -> str | None:
    """The puzzle, with the squares of these givens in brackets."""
    picture = problem.picture()
    if not picture:
        return None
    marked = {square for part in parts for square in part.squares}
    cells = [
        [f"[{cell or '.'}]" if (r, c) in marked else f" {cell or '.'} " for c, cell in enumerate(row)]
        for r, row in enumerate(picture.cells)
    ]
    return "\n".join(line.rstrip() for line in str(replace(picture, cells=cells)).splitlines())


def prove(options: Namespace) -> Exit:
    limits = _limits(options)
    out = Path(options.out)
    require_room(out)
    record = _unverified(options.problem, options.input)
    record["solve_seconds"] = None
    try:
        instance = _instance(options, limits, record)
        if instance.problem.drops_solutions:
            raise InputError(f"{_name(record)} filters its model's solutions, so no formula has its count")
        with jobs.Workshop(limits, note) as workshop, Bar() as bar:
            bar.update("solving")
            [folder] = workshop.run(jobs.proving, instance)
            record["solve_seconds"] = workshop.seconds
            bar.update("verifying")
            record |= _verdict(workshop, folder)
            if not record["verified"]:
                raise Failure("error", f"the certificate that was written does not hold: {record['reason']}")
            publish(folder, out)
    except Failure as failure:
        code = _report(failure, options, record)
    else:
        code = Exit.DONE
    if options.json:
        show_json(record)
    elif code == Exit.DONE:
        times = f"proved in {format_seconds(record['solve_seconds'])}, verified in {_verify_time(record)}"
        show(f"{_claim(record)} ({times})")
        show_prose(f"The certificate is in {out}. {_TRUSTED.format_map(record)}")
    return code


def verify(options: Namespace) -> Exit:
    limits = _limits(options)
    folder = Path(options.certificate)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    record = _unverified(None, None)
    try:
        with jobs.Workshop(limits, note) as workshop, Bar() as bar:
            bar.update("verifying")
            record |= _verdict(workshop, folder)
    except Failure as failure:
        code = _report(failure, options, record, str(folder))
    else:
        code = Exit.DONE if record["verified"] else Exit.WRONG
    if options.json:
        show_json(record)
    elif record["verified"]:
        show(f"{_claim(record)} (verified in {_verify_time(record)})", "good")
        show_prose(_TRUSTED.format_map(record))
    elif record["status"] == "complete":
        show(f"{folder}: the certificate does not hold: {record['reason']}", "bad")
    return code


def _unverified(problem: str | None, instance: str | None) -> dict[str, Any]:
    nothing = dict.fromkeys(["count", "objective", "sense", "digest", "reason", "verify_seconds"])
    return {"problem": problem, "instance": instance, "status": "complete", "verified": False, **nothing}


def _verdict(workshop: jobs.Workshop, folder: Path) -> dict[str, Any]:
    workshop.prepare(jobs.load_checker)
    [verdict] = workshop.run(jobs.verifying, folder)
    return {**verdict, "verify_seconds": workshop.seconds}


def _claim(record: dict[str, Any]) -> str:
    if record["sense"]:
        best = "minimum" if record["sense"] == "minimize" else "maximum"
        return f"{_name(record)}: the {best} is {record['objective']:,}"
    if record["count"]:
        return f"{_name(record)}: exactly {plural(record['count'], 'solution')}"
    return f"{_name(record)}: no solution"


def _verify_time(record: dict[str, Any]) -> str:
    return format_seconds(record["verify_seconds"])


def _name(record: dict[str, Any]) -> str:
    return f"{record['problem']} {record['instance']}"


def _limits(options: Namespace) -> Limits:
    seconds = None if options.timeout is None else parse_seconds(options.timeout)
    return Limits(seconds, None if options.memory is None else parse_bytes(options.memory))


def _instance(options: Namespace, limits: Limits, record: dict[str, Any]) -> Instance:
    """Its label goes into the record. Raises Failure if reading it passes a limit."""
    try:
        instance = one_instance(options, options.command, limits)
    except Unbuilt as error:
        record["instance"] = error.label
        raise (limits.out_of_time() if error.status == "timeout" else limits.out_of_memory()) from None
    record["instance"] = instance.label
    if not isinstance(instance.problem, Model) and instance.problem.model_size > LARGEST_MODEL:
        raise InputError(f"the model of {_name(record)} has over {LARGEST_MODEL:,} values, the limit")
    return instance


def _report(failure: Failure, options: Namespace, record: dict[str, Any], name: str | None = None) -> Exit:
    """Say how the work ended, and put that in the record. Raises InputError if the input was at fault."""
    name = name or _name(record)
    if failure.bad_input:
        raise InputError(failure.message)
    if failure.status == "unsupported":
        raise InputError(f"{name}: {options.command} {failure.message}")
    record["status"] = failure.status
    is_limit = failure.status in ("timeout", "memory")
    say(f"{name}: {options.command} {'did not finish' if is_limit else 'failed'}: {failure.message}")
    return Exit.UNFINISHED if is_limit else Exit.WRONG
