"""The modules of solvers.modelling can be imported in any order, and by the names that exported files use."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from solvers import get_solver
from solvers.sources import ROOT, source_files

PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in source_files("solvers.modelling")
    if path.stem != "__init__"
}

# Empty packages stand in for the two whose __init__ would otherwise choose what is imported first.
IMPORT_FIRST = """
import importlib, sys, types
for package in ("solvers", "solvers.modelling"):
    sys.modules[package] = types.ModuleType(package)
    sys.modules[package].__path__ = [package.replace(".", "/")]
importlib.import_module(sys.argv[1])
"""


@pytest.mark.slow
@pytest.mark.parametrize("module", PATHS)
def test_each_module_can_be_imported_first(module):
    subprocess.run([sys.executable, "-c", IMPORT_FIRST, module], cwd=ROOT, check=True)


def modules_imported_by(path):
    """Wherever the import stands, even in a function, unless only the type checker sees it."""
    for statement in ast.parse(path.read_text()).body:
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING":
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_modules_import_each_other():
    imports = {module: set(modules_imported_by(path)) & set(PATHS) for module, path in PATHS.items()}
    order = list(TopologicalSorter(imports).static_order())  # raises CycleError
    assert order.index("solvers.modelling.expression") < order.index("solvers.modelling.variables")


EXPORTED_BY_RELEASE_1_1 = """
from solvers import Model
from solvers.modelling.arithmetic import Quotient, Remainder
from solvers.modelling.domain import Domain
from solvers.modelling.logic import And, Or, Within
from solvers.modelling.variables import Constant

model = Model()
x = model.int_var('x', Domain([(-20, -1), (1, 20)]))
model.add(And([Quotient(x, 3, truncates=True) == -1]))
model.add(Or([Remainder(x, 2, truncates=True) < Constant(0)]))
model.add(Within(x, range(-4, 0)))
"""


def test_a_model_that_release_1_1_exported_still_runs():
    names = {}
    exec(EXPORTED_BY_RELEASE_1_1, names)
    assert list(get_solver("backtracking").solutions(names["model"])) == [(-3,)]
