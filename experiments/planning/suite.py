"""Suite files, in TOML."""

import glob
import shlex
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from experiments.isolation.backend import Backend
from experiments.planning.backends import default_backends, named_backends
from experiments.planning.plan import Group, Plan, Settings
from experiments.storage.files import check_version
from experiments.tasks import task_asked
from solvers import loading
from solvers.errors import InputError, unknown
from solvers.formats.files import TextFile, is_file
from solvers.validation import boolean

FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "suites"

_SETTINGS = [field.name for field in fields(Settings)]
_SUITE_KEYS = ["format", "title", "backends", "instances", *_SETTINGS]
_GROUP_KEYS = ["problem", "input", "task", "backends", "title", "growing", "heap"]


def shipped_suites() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def read_suite(name: str, overrides: Mapping[str, Any], note: Callable[[str], None]) -> Plan:
    """`name` is a file, or else one of the shipped suites. `overrides` are settings from the command line."""
    path = Path(name)
    if not path.is_file() and name in shipped_suites():
        path = SHIPPED / f"{name}.toml"
    elif not path.exists() and not path.suffix:
        raise unknown("suite", name, shipped_suites())
    text = TextFile(str(path), Path()).whole()
    overrides = {key: value for key, value in overrides.items() if value is not None}
    Settings.checked(**overrides)
    try:
        suite = tomllib.loads(text + "\n")
        check_version(suite.get("format", FORMAT), FORMAT, "format")
        _only(suite, _SUITE_KEYS)
        settings = Settings.checked(**{key: suite.get(key) for key in _SETTINGS} | overrides)
        entries = suite.get("instances")
        if not entries or not isinstance(entries, list) or not all(isinstance(e, dict) for e in entries):
            raise InputError("a suite needs at least one [[instances]] table")
        shared = _backends(suite, path.parent)
        groups = []
        for number, entry in enumerate(entries, 1):
            try:
                groups.append(_group(entry, shared, path.parent, settings, note, is_whole_plan=len(entries) == 1))
            except InputError as error:
                raise InputError(f"[[instances]] {number}: {error}") from None
        title = _text(suite.get("title", path.stem), "title")
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{name}: {error}") from None
    flags = [word for key, value in overrides.items() for word in (f"--{key.replace('_', '-')}", str(value))]
    return Plan(title, groups, settings, shlex.join(["cpbench", "run", name, *flags, "--out", "DIR"]), text)


def _group(
    entry: dict[str, Any],
    shared: list[Backend] | None,
    folder: Path,
    settings: Settings,
    note: Callable[[str], None],
    is_whole_plan: bool,
) -> Group:
    if "problem" not in entry:
        _only(entry, [*_GROUP_KEYS, *(flag.name for f in loading.FORMATS.values() for flag in f.flags)])
        raise InputError("the key 'problem' is missing")
    problem = _text(entry["problem"], "problem")
    own_flags = loading.format_of(problem).flags
    _only(entry, [*_GROUP_KEYS, *(flag.name for flag in own_flags)])
    if not (inputs := _texts(entry.get("input", []), "input")):
        raise InputError("the key 'input' is missing or empty")
    task = task_asked(entry["task"]) if "task" in entry else None
    flags = {flag.name: _flag_value(flag, entry[flag.name], folder) for flag in own_flags if flag.name in entry}

    own = _backends(entry, folder)
    group = Group([], own or shared or [], task, heap=boolean(entry.get("heap", False), "heap"))
    group.title = _text(entry["title"], "title") if "title" in entry else None
    group.growing = boolean(entry["growing"], "growing") if "growing" in entry else None
    for text in (text for pattern in inputs for text in _matches(pattern, folder)):
        group.add_input(problem, text, flags, folder, note)

    group.check_tasks(note)
    group.try_first(settings.build_limits, note, is_whole_plan)

    for backend in own or ():
        reasons = [group.refusal(backend, instance) for instance in group.built]
        if reasons and all(reasons) and not group.has_pending:
            raise InputError(f"{backend.label} {reasons[0]}")
    group.backends = group.backends or default_backends(group.problems, task)
    return group


def _flag_value(flag: loading.Flag, value: Any, folder: Path) -> bool | str | list[str]:
    """A key's value, as the command line would have given it."""
    if flag.metavar is None:
        return boolean(value, flag.name)
    if flag.kind == "parameters" and isinstance(value, dict):
        return [f"{name}={_parameter_values(values, name)}" for name, values in value.items()]
    if flag.kind == "paths":
        if not (patterns := _texts(value, flag.name)):
            raise InputError(f"the key {flag.name!r} is empty")
        return [path for pattern in patterns for path in _files(pattern, folder)]
    if flag.name == "formulation" and value == []:
        raise InputError(f"the key {flag.name!r} is empty")
    return _texts(value, flag.name) if flag.repeatable else _text(value, flag.name)


def _parameter_values(values: Any, name: str) -> str:
    listed = values if isinstance(values, list) else [values]
    for value in listed:
        if not isinstance(value, str | int | float):
            raise InputError(f"the parameter {name} takes numbers, strings, true and false, not {value!r}")
    return ",".join(map(str, listed))


def _matches(pattern: str, folder: Path) -> list[str]:
    """The files that a glob names. Puzzles use * and [ too, so one with no letter is left alone."""
    return _files(pattern, folder) if any(map(str.islower, pattern)) else [pattern]


def _files(pattern: str, folder: Path) -> list[str]:
    if is_file(pattern, folder) or not glob.has_magic(pattern):
        return [pattern]
    return sorted(glob.glob(pattern, root_dir=folder, recursive=True)) or [pattern]  # noqa: PTH207


def _backends(table: dict[str, Any], folder: Path) -> list[Backend] | None:
    if "backends" not in table:
        return None
    return named_backends(_texts(table["backends"], "backends"), folder.absolute())


def _only(table: dict[str, Any], keys: list[str]) -> None:
    for key in table:
        if key not in keys:
            if key in _SETTINGS:
                raise InputError(f"{key!r} applies to the whole suite: put it above the first [[instances]]")
            raise unknown("key", key, keys)


def _text(value: Any, key: str) -> str:
    if isinstance(value, list) and len(value) == 2 and all(type(part) is int for part in value):
        return f"{value[0]}{'x' if key == 'box' else ','}{value[1]}"  # a box, or a square
    if type(value) not in (str, int):
        raise InputError(f"{key} must be a string, not {value!r}")
    return str(value)


def _texts(value: Any, key: str) -> list[str]:
    return [_text(item, key) for item in (value if isinstance(value, list) else [value])]
