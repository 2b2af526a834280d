import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from experiments.storage.environment import measuring_files
from solvers.kernels.compiling import engine_of, kernel_files

ROOT = Path(__file__).parents[1]
LAYERS = [
    "solvers",
    "solvers.modelling",
    "solvers.flat",
    "solvers.problems",
    "solvers.formats",
    "solvers.library",
    "solvers.loading",
    "solvers.search",
    "solvers.kernels",
    "solvers.backends",
    "solvers.submissions",
    "experiments",
    "experiments.storage",
    "experiments.tasks",
    "experiments.analysis",
    "experiments.table",
    "experiments.report",
    "experiments.isolation",
    "experiments.planning",
    "experiments.running",
    "experiments.proofs",
    "experiments.fuzzing",
    "experiments.teaching",
    "experiments.benchmarks",
    "experiments.api",
    "experiments.cli",
]
GENERAL = [
    *(f"backends/{name}" for name in ("backtracking", "cpsat", "sat", "python_constraint")),
    *(f"backends/{name}" for name in ("bitset", "ortools_cp", "choco", "programs")),
    "modelling",
    "flat",
    "search",
]


def is_for_the_type_checker(node):
    return isinstance(node, ast.If) and ast.unparse(node.test).startswith("TYPE_CHECKING")


@cache
def imports(path):
    """What a file imports when it runs. An import for the type checker alone is no dependency."""
    parts = [node for node in ast.parse(path.read_text()).body if not is_for_the_type_checker(node)]
    nodes = [node for part in parts for node in ast.walk(part)]
    return [node.module for node in nodes if isinstance(node, ast.ImportFrom)] + [
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    ]


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts)


def modules_imported_by(path):
    """Also "a.b" for each `from a import b`, since b may be a module."""
    statements = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
    return imports(path) + [f"{node.module}.{alias.name}" for node in statements for alias in node.names]


def layer(module):
    return max((index for index, name in enumerate(LAYERS) if f"{module}.".startswith(f"{name}.")), default=-1)


def test_dependencies_run_one_way():
    for path in [*ROOT.glob("solvers/**/*.py"), *ROOT.glob("experiments/**/*.py")]:
        module = module_of(path)
        if module not in ("solvers.__init__", "experiments.__init__"):  # they gather the public names
            assert [name for name in imports(path) if layer(name) > layer(module)] == [], module


@pytest.mark.parametrize("name", GENERAL)
def test_no_general_backend_knows_a_puzzle(name):
    paths = list((ROOT / "solvers" / name).rglob("*.py"))
    assert paths
    for path in paths:
        assert not any(module == "solvers" or module.startswith("solvers.problems") for module in imports(path))


def test_the_checker_of_certificates_is_short_and_shares_no_code():
    paths = [ROOT / f"experiments/proofs/{name}.py" for name in ("__init__", "drat", "verifier")]
    used = {name for path in paths for name in imports(path) if name not in sys.stdlib_module_names}
    assert used == {
        "collections.abc",
        "numba",
        "numpy",
        "numpy.typing",
        "experiments.proofs",
        "experiments.proofs.drat",
    }
    assert sum(len(path.read_text().splitlines()) for path in paths) < 550
    probe = "import sys, experiments.proofs.verifier; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout.split()
    ours = {name for name in loaded if name.partition(".")[0] in ("solvers", "experiments", "pysat", "pycosat")}
    assert ours == {"experiments", "experiments.proofs", "experiments.proofs.drat", "experiments.proofs.verifier"}


def test_every_file_that_can_change_a_measurement_is_hashed():
    folders = ["solvers", *(f"experiments/{name}" for name in ("tasks", "isolation", "planning", "running"))]
    assert {path for folder in folders for path in ROOT.glob(f"{folder}/**/*.py")} <= set(measuring_files())
    assert ROOT / "experiments/report/tables.py" not in measuring_files()
    minizinc = {*ROOT.glob("solvers/formats/minizinc/library/*"), ROOT / "solvers/formats/minizinc/cpbench.msc"}
    assert len(minizinc) > 10
    assert minizinc <= set(measuring_files())


def test_every_file_with_compiled_code_names_the_cache():
    compiled = {
        path for path in ROOT.glob("solvers/**/*.py") if re.search(r"@(kernel|inlined)|numba", path.read_text())
    }
    solvers = {path for path in compiled if path.name == "__init__.py"}  # these only say that they require Numba
    assert len(compiled - solvers) > 10
    for path in compiled - solvers:
        assert path in kernel_files(engine_of(module_of(path)))


def test_no_engine_imports_compiled_code_that_does_not_name_its_cache():
    """Otherwise an edit to that code would leave the engine's kernels as they were."""
    compiled = {module_of(path): path for path in kernel_files("solvers")}
    for module, path in compiled.items():
        if re.search(r"@(kernel|inlined|called|Routine)", path.read_text()):
            used = {compiled[name] for name in modules_imported_by(path) if name in compiled}
            assert used <= set(kernel_files(engine_of(module))), module


def test_no_two_packages_of_bitset_import_each_other():
    order = ["core", "propagators", "counting", "building", "driver", "search", "shards"]
    prefix = "solvers.backends.bitset."

    def place(module):
        return order.index(module.removeprefix(prefix).partition(".")[0])

    folder = ROOT / "solvers/backends/bitset"
    paths = set(folder.rglob("*.py")) - {folder / "__init__.py"}
    assert len(paths) > 30
    for path in paths:
        own = [name for name in modules_imported_by(path) if name.startswith(prefix)]
        assert [name for name in own if place(name) > place(module_of(path))] == [], path


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = project["dependencies"] + [
        line for extra in ("cluster", "more") for line in project["optional-dependencies"][extra]
    ]
    declared = {name.lower() for line in wanted for name in re.findall(r"[\w-]+", line.partition(">")[0])}
    paths = [*ROOT.glob("solvers/**/*.py"), *ROOT.glob("experiments/**/*.py")]
    modules = {name.partition(".")[0] for path in paths for name in imports(path)}
    libraries = modules - sys.stdlib_module_names - {"solvers", "experiments"}
    providers = packages_distributions()
    assert "llvmlite" in libraries
    assert [
        name for name in libraries if not declared & {n.lower().replace("_", "-") for n in providers.get(name, [name])}
    ] == []


def test_only_two_files_know_llvm():
    knowing = {path.name for path in ROOT.glob("solvers/**/*.py") if "llvmlite" in imports(path)}
    assert knowing == {"records.py", "vectors.py"}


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
