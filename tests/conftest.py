import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from experiments.cli import main
from solvers import get_solver
from solvers.interface import lack_of
from solvers.registry import BUILT_IN

ROOT = Path(__file__).parents[1]
COMMAND = str(Path(sys.executable).with_name("cpbench"))

# Container images often set this. Each of the hundreds of workers would then compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.environ.get("CI"):
        pytest.skip("it is slow; CI=true runs it")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def record(self):
        [record] = self.records
        return record

    def is_refusal(self, *words):
        """Exit 2 and one line that names the cause."""
        return self.code == 2 and len(self.err.splitlines()) == 1 and all(word in self.err for word in words)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def cpbench(capfd, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder. Its workers are real child processes."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capfd.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capfd.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return path

    return write


@pytest.fixture
def script(write):
    """An executable that prints `text`, and then does `after`."""

    def script(text, after="", name="solver.sh"):
        path = write(name, f"#!/bin/sh\nprintf '%s\\n' {shlex.quote(text)}\n{after}\n".encode())
        path.chmod(0o755)
        return path

    return script


@pytest.fixture
def plant(write):
    """A backend in a file: `sets`, with its solutions passed through `body`, which sees `found` and `n`."""

    def plant(name, body):
        head = """\
            import os, signal, subprocess, time
            from solvers import Queens, Search, Solver, get_solver

            class Planted(Solver):
                def supports(self, problem):
                    return isinstance(problem, Queens)

                def prepare(self, problem):
                    return PlantedSearch(problem)

            class PlantedSearch(Search):
                def __init__(self, problem):
                    self.problem = problem

                def solutions(self):
                    n, found = self.problem.n, list(get_solver("sets").solutions(self.problem))
            """
        lines = textwrap.indent(textwrap.dedent(body).strip() + "\nyield from found\n", " " * 8)
        return write(name, textwrap.dedent(head) + lines).name

    return plant


class Processes:
    """Starts the installed command, and finds whatever it leaves behind by a mark in the environment."""

    def __init__(self, folder):
        self.folder, self.started = folder, []

    def start(self, *arguments, program=COMMAND, **settings):
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": self.folder} | settings
        environment = os.environ | {"STARTED_BY_TEST": str(self.folder)} | settings.pop("env", {})
        self.started.append(subprocess.Popen([program, *map(str, arguments)], env=environment, **settings))
        return self.started[-1]

    def run(self, *arguments, input=None, **settings):
        process = self.start(*arguments, stdin=subprocess.PIPE, **settings)
        out, err = process.communicate(input, timeout=300)
        return Outcome(process.returncode, out, err)

    def alive(self):
        marked = psutil.process_iter(["environ"])
        return [one for one in marked if (one.info["environ"] or {}).get("STARTED_BY_TEST") == str(self.folder)]

    @staticmethod
    def wait_until(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)

    def all_end(self):
        self.wait_until(lambda: not self.alive(), 10)
        return True


@pytest.fixture
def processes(tmp_path):
    processes = Processes(tmp_path)
    yield processes
    for process in processes.started:
        process.kill()
        process.communicate()


@pytest.fixture
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public instances are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def program():
    def find(name):
        if path := shutil.which(name):
            return path
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")

    return find


@pytest.fixture(params=["first", "second"])
def minizinc(request, program, monkeypatch):
    """The MiniZinc on the PATH, and then another version, from the folder that SECOND_MINIZINC names."""
    if request.param == "second":
        folder = os.environ.get("SECOND_MINIZINC") or pytest.skip("SECOND_MINIZINC is not set")
        monkeypatch.setenv("PATH", folder, prepend=os.pathsep)
    said = subprocess.run([program("minizinc"), "--version"], capture_output=True, text=True, check=True).stdout
    return tuple(map(int, re.search(r"version (\d+)\.(\d+)", said).groups()))


@pytest.fixture(scope="session")
def installed():
    """The names of the built-in backends that this machine has. CI must have them all."""
    return [name for name in BUILT_IN if os.environ.get("CI") or not lack_of(get_solver(name))]


@pytest.fixture(scope="session")
def solver_for(installed):
    """`get_solver`, which skips the test if a built-in backend is not installed."""

    def solver_for(spec):
        name = spec.partition(":")[0]
        if name in BUILT_IN and name not in installed:
            pytest.skip(f"{name} is not installed")
        return get_solver(spec)

    return solver_for


@pytest.fixture(scope="module")
def browser(program):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """Open a file in Chromium, offline. Any request, dialog or script error fails the test."""
    trouble = []

    def open_page(path, width=1300, height=900):
        page = browser.new_page(viewport={"width": width, "height": height}, offline=True)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert trouble == []
