"""`cpbench models`."""

import inspect
from argparse import Namespace
from typing import Any

from experiments.cli.terminal import Exit, show, show_json
from solvers.loading import shipped
from solvers.loading.arguments import DATA
from solvers.modelling.naming import spelt


def models(options: Namespace) -> Exit:
    for entry in map(_entry, shipped.names()):
        if options.json:
            show_json(entry)
        else:
            _show(entry)
    if not options.json:
        show("A parameter is shown with its default, if it has one. Try: cpbench count model langford --param n=7")
    return Exit.DONE


def _entry(name: str) -> dict[str, Any]:
    module = shipped.module_of(name)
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


def _show(entry: dict[str, Any]) -> None:
    takes = ["--data FILE"] if entry["data"] else []
    for name, parameter in entry["parameters"].items():
        takes.append(name if parameter["default"] is None else f"{name}={spelt(parameter['default'])}")
    show(f"{entry['name']} ({', '.join(takes)})", "best")
    show(f"  {entry['summary']}")
    if entry["formulations"]:
        show(f"  Formulations: {', '.join(entry['formulations'])}.")
    show()
