import bz2
import gzip
import lzma
from functools import partial
from pathlib import Path

import pytest

from solvers import InputError
from solvers.formats import files
from solvers.loading.models import read_model

PACKERS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".lzma": partial(lzma.compress, format=lzma.FORMAT_ALONE),
}
DATA = b"".join(b"%d 0\n" % number for number in range(1, 3000))


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files(write, monkeypatch, suffix):
    whole = PACKERS[suffix](DATA)
    path = write(f"a.CNF{suffix}", whole)
    assert (files.plain_suffix(path), files.read_bytes(path)) == (".cnf", DATA)
    with pytest.raises(InputError, match="cut off"):
        files.read_bytes(write(f"b.cnf{suffix}", whole[:-20]))
    with pytest.raises(InputError, match="damaged"):
        files.read_bytes(write(f"c.cnf{suffix}", b"p cnf 1 0" + DATA))
    monkeypatch.setattr(files, "LARGEST_UNPACKED", len(DATA) - 1)
    with pytest.raises(InputError, match="the limit"):
        files.read_bytes(path)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*No such file"):
        files.read_bytes(tmp_path / "a.xml.gz")


def test_a_folder_of_models_plain_and_compressed(cpbench, write):
    source = b"import solvers\nmodel = solvers.Model()\nmodel.int_var('x', range(%d))"
    write("set/m-10.py.gz", gzip.compress(source % 10))
    write("set/m-9.py", source % 9)
    write("set/more/m-9.py", source % 3)
    write("set/notes.txt", "mine")
    write("set/.hidden.py", "raise SystemExit")
    result = cpbench("count", "model", "set", "-b", "sat", "--json")
    assert [(record["instance"], record["count"]) for record in result.records] == [
        ("set/m-9.py", 9),
        ("m-10.py.gz", 10),
        ("set/more/m-9.py", 3),
    ]
    assert (result.code, result.err) == (0, "note: set: left out, as no kind of model file: notes.txt\n")
    write("empty/notes.txt", "mine")
    assert cpbench("count", "model", "empty").is_refusal("empty has no file", ".py")


ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def lines_of(path):
    return [line for _, line in files.TextFile(str(path), Path()).lines()]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("text", ["é", "café", "ÀÉ\nÎÕ", "ÄÖ\nÜß", "1·3·\n····", "12…4", "a\n• cat", "\n1.3", ""])
def test_tiny_files_read_as_they_were_written(write, caplog, text, encoding):
    """Libraries that guess by statistics misread some of these."""
    path = write("a.txt", text.encode(encoding))
    assert files.TextFile(str(path), Path()).whole() == text
    assert "\n".join(lines_of(path)) == text
    assert not caplog.records


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_page_may_end_in_the_middle_of_a_character(write, monkeypatch, encoding):
    lines = ["1│é│\U0001f600"] * 5
    path = write("a.txt", "\r\n".join(lines).encode(encoding))
    for size in range(1, 40):
        monkeypatch.setattr(files, "_PAGE_BYTES", size)
        assert lines_of(path) == lines, size


def test_a_windows_letter_far_into_a_list_of_words(write):
    path = write("a.txt", ("cat\n" * 20_000 + "été").encode("cp1252"))
    assert files.TextFile(str(path), Path()).whole().endswith("cat\nété")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_formula_in_any_encoding(write, encoding):
    model = read_model(write("a.cnf", "c by Müller\np cnf 3 1\n1 -2 0\n".encode(encoding)))
    assert (len(model.outputs), len(model.constraints)) == (3, 1)
