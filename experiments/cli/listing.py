"""`cpbench backends` and `cpbench models`."""

import inspect
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from experiments.cli.terminal import Exit, show, show_json
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import LOAD_SECONDS, Pool
from experiments.units import in_words
from solvers.backends.programs.minizinc import MiniZincProgram
from solvers.backends.programs.minizinc_solvers import configurations
from solvers.errors import InputError
from solvers.formats.minizinc import compiler
from solvers.loading.python import DATA, shipped_module, shipped_names
from solvers.modelling.naming import spelt
from solvers.registry import registered

# The fields that describe a backend, as they are for one that cannot be loaded.
_UNKNOWN = {"summary": "", "solves": "", "tasks": [], "general": False, "versions": {}, "options": {}}


def backends(options: Namespace) -> Exit:
    """List the backends, whether each is available, and their options."""
    with Pool("nothing", timeout=LOAD_SECONDS) as pool:
        for entry in chain((_backend_entry(pool, name) for name in registered()), _minizinc_entries()):
            if options.json:
                show_json(entry)
            else:
                _show_backend(entry)
    if not options.json:
        show("Also: auto, FILE.py[:NAME[:key=value]], FILE.js and 'cmd:PROGRAM {n}'. An option's default is first.")
        show("Outside solvers: 'minizinc:SOLVER', 'fzn:PROGRAM', 'xcsp3:PROGRAM {file}' and 'dimacs:PROGRAM {file}'.")
    return Exit.DONE


def _backend_entry(pool: Pool, name: str) -> dict[str, Any]:
    try:
        description = pool.describe(Backend.of(name))
    except Failure as failure:
        return {"name": name, "available": False, "reason": failure.message.rpartition("\n")[2], **_UNKNOWN}
    missing = [package for package, version in description["versions"].items() if version is None]
    reason = description["lacks"] or (f"install {in_words(missing)}" if missing else None)
    return {"name": name, "available": not reason, "reason": reason, **{key: description[key] for key in _UNKNOWN}}


def _minizinc_entries() -> Iterator[dict[str, Any]]:
    """One for each solver that MiniZinc has, and none if there is no MiniZinc."""
    with suppress(InputError):
        for solver in configurations():
            reason = solver.lack
            if solver.needs and not reason:
                reason = f"it needs the flag {in_words(list(solver.needs))}"
            yield {
                "name": f"minizinc:{solver.id}",
                "available": not reason,
                "reason": reason,
                "summary": solver.summary,
                "solves": MiniZincProgram.scope,
                "tasks": list(solver.tasks),
                "general": True,
                "versions": {solver.name: solver.version, "MiniZinc": compiler.version()},
                "options": {},
            }


def _show_backend(entry: dict[str, Any]) -> None:
    versions = ", ".join(f"{package} {version}" for package, version in entry["versions"].items() if version)
    state = f"not available: {entry['reason']}" if entry["reason"] else versions
    show(entry["name"] + (state and f" ({state})"), "best" if entry["available"] else "bad")
    options = []
    for name, option in entry["options"].items():
        default = str(option["default"]).lower() if isinstance(option["default"], bool) else str(option["default"])
        options.append(f"{name}={'|'.join(dict.fromkeys([default, *option['choices']]))}")
    for line in (
        entry["summary"],
        entry["solves"] and f"solves:  {entry['solves']}",
        entry["tasks"] and f"tasks:   {', '.join(entry['tasks'])}",
        options and f"options: {'  '.join(options)}",
    ):
        if line:
            show(f"  {line}")
    show()


def models(options: Namespace) -> Exit:
    """List the shipped models and their parameters."""
    for entry in map(_model_entry, shipped_names()):
        if options.json:
            show_json(entry)
        else:
            _show_model(entry)
    if not options.json:
        show("A parameter is shown with its default, if it has one. Try: cpbench count model langford --param n=7")
    return Exit.DONE


def _model_entry(name: str) -> dict[str, Any]:
    module = shipped_module(name)
    function = module.model
    summary, _, details = (inspect.getdoc(function) or "").partition("\n\n")
    declared = inspect.signature(function).parameters
    parameters = {}
    for parameter in declared.values():
        if parameter.name != DATA:
            default = None if parameter.default is parameter.empty else parameter.default
            parameters[parameter.name] = {"type": parameter.annotation.__name__, "default": default}
    return {
        "name": name,
        "summary": summary,
        "details": " ".join(details.split()),
        "parameters": parameters,
        "data": DATA in declared,
        "formulations": list(getattr(module, "formulations", ())),
        "file": inspect.getfile(function),
    }


def _show_model(entry: dict[str, Any]) -> None:
    takes = ["--data FILE"] if entry["data"] else []
    for name, parameter in entry["parameters"].items():
        takes.append(name if parameter["default"] is None else f"{name}={spelt(parameter['default'])}")
    show(f"{entry['name']} ({', '.join(takes)})", "best")
    show(f"  {entry['summary']}")
    if entry["formulations"]:
        show(f"  Formulations: {', '.join(entry['formulations'])}.")
    show()
