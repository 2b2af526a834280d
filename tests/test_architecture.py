import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    "solvers",
    "solvers.problems",
    "solvers.formats",
    "solvers.backends",
    "experiments",
    "experiments.analysis",
    "experiments.table",
    "experiments.harness",
    "experiments.report",
    "experiments.check",
    "experiments.trace",
    "experiments.benchmarks",
    "experiments.api",
    "experiments.cli",
]
GENERAL = ["backtracking", "cpsat", "sat", "python_constraint", "flat.py", "general.py", "splitting.py"]


def imports(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    return [node.module for node in nodes if isinstance(node, ast.ImportFrom)] + [
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    ]


def layer(module):
    return max((index for index, name in enumerate(LAYERS) if f"{module}.".startswith(f"{name}.")), default=-1)


def test_dependencies_run_one_way():
    for path in [*ROOT.glob("solvers/**/*.py"), *ROOT.glob("experiments/**/*.py")]:
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        if module not in ("solvers.__init__", "experiments.__init__"):  # they gather the public names
            assert [name for name in imports(path) if layer(name) > layer(module)] == [], module


@pytest.mark.parametrize("name", GENERAL)
def test_no_general_backend_knows_a_puzzle(name):
    place = ROOT / "solvers/backends" / name
    for path in place.rglob("*.py") if place.is_dir() else [place]:
        assert not any(module == "solvers" or module.startswith("solvers.problems") for module in imports(path))


def test_only_one_file_knows_llvm():
    assert [path.name for path in ROOT.glob("solvers/**/*.py") if "llvmlite" in imports(path)] == ["vectors.py"]


@pytest.mark.parametrize(
    ("setting", "advice"), [("PYTHON=false", "Python 3.11"), ("CC=no-such-compiler", "C compiler")]
)
def test_make_says_what_to_install(tmp_path, setting, advice):
    for name in ("Makefile", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("MAKE", "MFLAGS"))}
    command = ["make", "experiments", f"PYTHON={sys.executable}", setting]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    [line] = [line for line in (result.stdout + result.stderr).splitlines() if not re.match(r"make.*\*\*\*", line)]
    assert result.returncode != 0
    assert advice in line
