import errno
import fcntl
import os

import pytest

from experiments.storage.checkpoint import open_checkpoint
from experiments.storage.store import open_store
from solvers import InputError

HEADER = {"instance": "queens 8", "fingerprint": "f", "plan": "p", "shards": 1}


def test_a_writer_that_waited_holds_the_same_lock_as_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr("experiments.storage.checkpoint._LOCK_SECONDS", 0)
    with open_checkpoint(tmp_path / "q.ckpt", HEADER):
        waiting = (tmp_path / ".q.ckpt.lock").open("w")
    with waiting:
        fcntl.flock(waiting, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with pytest.raises(InputError, match="in use"), open_checkpoint(tmp_path / "q.ckpt", HEADER):
            pass


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_flock_still_has_one_writer(tmp_path, monkeypatch, number):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    with open_store(tmp_path):  # leaves the file of an ordinary lock
        pass
    monkeypatch.setattr(fcntl, "flock", flock)
    for _ in range(2):
        with (
            open_store(tmp_path),
            pytest.raises(InputError, match=r"in use.*delete .*\.lock\.held"),
            open_store(tmp_path),
        ):
            pass
