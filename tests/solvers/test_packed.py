import bz2
import gzip
import lzma
from functools import partial

import pytest

from solvers import InputError
from solvers.formats import packed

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
    assert (packed.plain_suffix(path), packed.read_bytes(path)) == (".cnf", DATA)
    with pytest.raises(InputError, match="cut off"):
        packed.read_bytes(write(f"b.cnf{suffix}", whole[:-20]))
    with pytest.raises(InputError, match="damaged"):
        packed.read_bytes(write(f"c.cnf{suffix}", b"p cnf 1 0" + DATA))
    monkeypatch.setattr(packed, "LARGEST_UNPACKED", len(DATA) - 1)
    with pytest.raises(InputError, match="the limit"):
        packed.read_bytes(path)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*No such file"):
        packed.read_bytes(tmp_path / "a.xml.gz")
