import bz2
import gzip
import lzma
from functools import partial

import pytest

from solvers import InputError
from solvers.formats import files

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
