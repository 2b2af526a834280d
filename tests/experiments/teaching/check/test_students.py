"""From a download to its students, and from each student's files to the one that is run. No code is run here."""

import stat
from zipfile import ZipInfo

import pytest

from experiments.teaching.check import archives
from experiments.teaching.check.archives import Unpacker
from experiments.teaching.check.entries import solver_in
from experiments.teaching.check.students import students_in
from solvers.errors import InputError
from tests.experiments.teaching.check.samples import IN_C, IN_JAVA, SUDOKU, notebook, queens, zipped

RIGHT = queens("return found")


@pytest.fixture(params=["zip", "folder", "wrapped zip"])
def chosen(request, write, tmp_path):
    """For each student of a class with these files: the name of the file to run, or why there is none."""

    def chosen(files):
        if request.param == "folder":
            for name, content in files.items():
                write(f"class/{name}", content if isinstance(content, bytes) else content.encode())
            path = tmp_path / "class"
        else:
            around = "week 1/" * (request.param != "zip")
            path = write(
                "class.zip", zipped({around + name: text for name, text in files.items()} | {"__MACOSX/._a": ""})
            )
        rows = {}
        for number, student in enumerate(students_in(path, [], lambda note: None)):
            folder = tmp_path / f"copy {number}"
            try:
                Unpacker().copy(student.items, folder)
                rows[student.name] = solver_in(folder, None, None).name
            except InputError as error:
                rows[student.name] = str(error)
        return rows

    return chosen


def test_moodle(chosen):
    rows = chosen(
        {
            "Älpha One_11_assignsubmission_file_/queens.py": RIGHT,
            "Älpha One_11_assignsubmission_onlinetext_/onlinetext.html": "<p>see the file</p>",
            "Beta_12_assignsubmission_file/work.zip": zipped({"work/a.py": RIGHT, "__MACOSX/work/._a.py": "x"}),
            "Beta_13_assignsubmission_file_b.py": RIGHT,
            "Gamma_14_assignsubmission_onlinetext_onlinetext.html": "<p>sorry</p>",
            "Delta_15_assignsubmission_file_/.DS_Store": "",
        }
    )
    assert rows.pop("Gamma").endswith("only onlinetext.html")
    assert rows == {
        "Älpha One": "queens.py",
        "Beta (12)": "a.py",
        "Beta (13)": "b.py",
        "Delta": "nothing was handed in",
    }


def test_canvas(chosen):
    rows = chosen(
        {
            "alpha_LATE_11_501_queens-1.py": "import board\n" + RIGHT,
            "alpha_LATE_11_502_board-2.py": "def empty(n):\n    return [0] * n",
            "beta_12_503_week_1_2_Queens.java": IN_JAVA,
            "anon_x7Gq2_504_main.c": IN_C,
            "gamma_14_text.html": "",
        }
    )
    assert rows.pop("gamma").endswith("only text.html")
    assert rows == {"alpha": "queens.py", "beta": "week_1_2_Queens.java", "anon": "main.c"}


def test_a_file_a_folder_or_a_zip_for_each(chosen):
    files = {
        "alpha.py": "from common import *\nimport random as beta\n" + RIGHT,
        "alpha.pdf": "",
        "common.py": "def empty(n):\n    return [0] * n",
        "random.py": RIGHT,
        "beta.ZIP": zipped({"inner.zip": zipped({"b.PY": RIGHT})}),
        "gamma/g.ipynb": notebook(RIGHT),
        "gamma/.ipynb_checkpoints/g-checkpoint.ipynb": notebook(RIGHT, "pass"),
        "gamma/env/pyvenv.cfg": "",
        "gamma/env/bin/activate_this.py": RIGHT,
        "README.md": "",
    }
    assert chosen(files) == {"alpha": "alpha.py", "beta": "b.py", "gamma": "g.ipynb", "random": "random.py"}


def test_numbers_in_names_do_not_merge_students(chosen):
    assert list(chosen({"lab_1_2_alpha.py": RIGHT, "lab_1_2_beta.py": RIGHT})) == ["lab_1_2_alpha", "lab_1_2_beta"]


def test_which_file_is_run(chosen):
    rows = chosen(
        {
            "demo/main.py": "from work import solve\nprint(solve(8))",
            "demo/work.py": RIGHT,
            "demo/test_work.py": "def test(n):\n    return n",
            "puzzles/queens.py": RIGHT,
            "puzzles/sudoku.py": SUDOKU + "print(fill)",
            "twice/a.py": RIGHT,
            "twice/a.zip": zipped({"a.py": RIGHT}),
            "unclear/first.py": RIGHT,
            "unclear/second.py": queens("return len(found)"),
        }
    )
    assert "unclear which file to run, among first.py and second.py" in rows.pop("unclear")
    assert rows == {"demo": "work.py", "puzzles": "queens.py", "twice": "a.py"}


def unpacked(write, tmp_path, data):
    unpacker = Unpacker()
    unpacker.copy(archives.items_in(write("in/alpha.zip", data).parent), tmp_path / "out" / "copy")
    return unpacker.left_out


def test_nothing_leaves_its_folder(write, tmp_path):
    link = ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    outside = ["../../up.py", "..\\..\\up.py", "a/../../../up.py", f"{tmp_path}/up.py"]
    left_out = unpacked(write, tmp_path, zipped({link: str(tmp_path), "link/in.py": ""} | dict.fromkeys(outside, "")))
    assert len(left_out) == 5
    assert [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.py")] == [
        "out/copy/alpha.zip/link/in.py"
    ]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: data[:40], "cannot read alpha.zip"),
        (lambda data: data[:50] + bytes(20) + data[70:], "a.py is left out"),
        (lambda data: data.replace(b"\x14\x00\x00\x00\x08", b"\x14\x00\x01\x00\x08"), "it is encrypted"),
    ],
)
def test_a_zip_that_cannot_be_read(write, tmp_path, spoil, words):
    [reason] = unpacked(write, tmp_path, spoil(zipped({"a.py": RIGHT})))
    assert words in reason
    assert not list(tmp_path.rglob("a.py"))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (lambda: {"zeros": bytes(archives.MOST_BYTES)}, "over 100 MB"),
        (lambda: dict.fromkeys(map(str, range(archives.MOST_FILES)), ""), "over 2,000 files"),
        (lambda: {"2.zip": zipped({"3.zip": zipped({"4.zip": zipped({"a.py": ""})})})}, "more than 3 deep"),
    ],
)
def test_the_limits(write, tmp_path, files, words):
    with pytest.raises(InputError, match=words):
        unpacked(write, tmp_path, zipped(files()))
    assert sum(path.stat().st_size for path in (tmp_path / "out").rglob("*") if path.is_file()) < 2**20
