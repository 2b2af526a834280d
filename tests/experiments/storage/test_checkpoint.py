import pytest

from experiments.storage.checkpoint import open_checkpoint
from solvers import InputError


def test_a_checkpoint_of_an_edited_model_says_what_differs(tmp_path):
    header = {"instance": "model model", "fingerprint": "before", "plan": "bitset-1", "shards": 4}
    with open_checkpoint(tmp_path / "m.ckpt", header):
        pass
    edited = header | {"fingerprint": "after"}
    cause = "same name but other variables, constraints or data"
    with pytest.raises(InputError, match=cause), open_checkpoint(tmp_path / "m.ckpt", edited):
        pass
