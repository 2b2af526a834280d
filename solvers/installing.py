"""What a backend may find missing on a machine, and how to get it."""

import shutil
from collections.abc import Iterable
from importlib.util import find_spec

_MORE = 'in the checkout, pip install ".[more]"'
_HOW_TO_GET = {
    "ortools.constraint_solver.pywrapcp": 'pip install "ortools>=9.15,<10"',
    "pychoco": _MORE,
    "pyganak": _MORE,
    "fzn-gecode": "on Debian or Ubuntu, apt install flatzinc",
}


def first_missing(modules: Iterable[str], programs: Iterable[str]) -> str | None:
    """The first of them that this machine lacks, and how to get it. No module is loaded."""
    for module in modules:
        if not _is_present(module):
            return _with_advice(f"the module {module} is missing", module)
    for program in programs:
        if not shutil.which(program):
            return _with_advice(f"the program {program} is not on the PATH", program)
    return None


def _is_present(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ImportError:  # the package around it is missing too
        return False


def _with_advice(fact: str, name: str) -> str:
    return f"{fact}; {_HOW_TO_GET[name]}" if name in _HOW_TO_GET else fact
