"""The manual's examples are run, page by page, in an empty folder. The README's also see `experiments/`, as in a clone.

A block whose first line is a comment with a file name is saved as that file. `pycon` blocks are doctests.
A solver's configuration can have no comment, so it is saved under the last name that the text gave one.
`console` blocks are run, and must print the lines shown, in order; times may differ, and `> FILE` saves the output.
In `sh` blocks, which need a cluster or minutes, commands are only parsed.
"""

import doctest
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import experiments
import solvers
from experiments.cli.arguments import COMMANDS, parse
from experiments.report.headline import with_headline
from solvers.registry import BUILT_IN

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text())


def plain(text):
    lines = (re.sub(r"[\d.,]+ (µs|ms|s)\b", "TIME", line).split() for line in text.splitlines())
    return [line for line in lines if line not in ([], ["..."])]


def with_its_pace(page):
    is_slow = page.name in ("suites.md", "outside-solvers.md", "lesson.md", "own-solver.md")  # each runs many commands
    return pytest.param(page, id=page.name, marks=[pytest.mark.slow] * is_slow)


@pytest.mark.parametrize("page", [with_its_pace(page) for page in PAGES if blocks(page)])
def test_the_examples(page, cpbench, write, program, tmp_path):
    if page.name == "README.md":
        (tmp_path / "experiments").symlink_to(ROOT / "experiments")
    names = {}
    for language, text in blocks(page):
        if file := re.match(r"[#%$] (\w+\.(py|toml|txt|param|tex|mzn))\b", text):
            write(file[1], text.encode())
        elif language == "json" and '"stdFlags"' in text:
            before = page.read_text().partition(text)[0]
            write(re.findall(r"`(\w+\.msc)`", before)[-1], text.encode())
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
            names = test.globs
        elif language == "console":
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text):
                command, _, saved_as = command.partition(" > ")
                name, *arguments = shlex.split(command, comments=True)
                if name != "cpbench":
                    subprocess.run([program(name), *arguments], check=True, stdin=subprocess.DEVNULL)
                    continue
                if "fzn:fzn-gecode" in arguments:
                    program("fzn-gecode")
                if any("minizinc:" in argument for argument in arguments):
                    program("minizinc")
                result = cpbench(*arguments)
                if saved_as:
                    write(saved_as, result.out.encode())
                assert result.code == int(command.partition("# exits with ")[2] or 0), result
                printed = iter(plain(result.err + result.out))
                assert all(line in printed for line in plain(shown)), result.err + result.out
        elif language == "sh":
            for command in re.findall(r"(?m)^cpbench (.*)", text):
                assert parse(shlex.split(command, comments=True)).command in COMMANDS
        else:
            assert language in ("text", "toml")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_make_targets_exist(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    for name in re.findall(r"(?m)(?:^|`)make ([a-z-]+)", page.read_text()):
        assert f"\n{name}:" in (ROOT / "Makefile").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_opens_with_an_example_that_is_run(page):
    opening = page.read_text().partition("\n## ")[0]
    if page.name != "lesson.md":  # it states the puzzle first
        assert re.search(r"(?m)^```(console|pycon)$", opening)


def test_the_architecture_names_every_package_and_only_what_exists():
    text = (ROOT / "docs/architecture.md").read_text()
    for package in ("solvers", "experiments"):
        table = text.partition(f"| In `{package}/` |")[2].partition("\n\n")[0]
        first_column = " ".join(re.findall(r"(?m)^\| (.*?) \|", table))
        named = re.findall(r"`(.*?)`", first_column)
        assert [name for name in named if not any((ROOT / package).glob(name))] == []
        assert {f"{path.parent.name}/" for path in (ROOT / package).glob("*/__init__.py")} <= set(named)
    assert [path for path in re.findall(r"`((?:solvers|experiments)/.*?)`", text) if not (ROOT / path).exists()] == []
    for name, path in re.findall(r"`(\w+)`, in `(.*?)`", text):
        assert re.search(rf"(?m)^(def )?{name}\b", (ROOT / path).read_text()), name


def test_everything_public_is_documented():
    for page, names in {
        "backends": BUILT_IN,
        "commands": COMMANDS,
        "python": solvers.__all__ + experiments.__all__,
    }.items():
        text = (ROOT / f"docs/{page}.md").read_text()
        assert [name for name in names if not re.search(rf"[`.]{name}\b", text)] == []
    assert all(f"docs/{page.name}" in PAGES[0].read_text() for page in PAGES[1:])


def test_a_backend_takes_under_30_lines():
    [source] = [text for _, text in blocks(ROOT / "docs/own-solver.md") if text.startswith("# rows.py")]
    assert len(source.splitlines()) < 30


def test_the_readme_shows_the_reference_report():
    readme = PAGES[0].read_text()
    assert with_headline(readme, ROOT / "results/reference") == readme


def test_the_two_models_take_under_30_lines():
    examples = [text for _, text in blocks(ROOT / "docs/modelling.md") if "= solve(m" in text]
    assert [len(text.splitlines()) < 30 for text in examples] == [True, True]
