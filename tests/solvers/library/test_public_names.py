"""The shipped models, reached from Python."""

import subprocess
import sys

import pytest

import solvers
from solvers.sources import ROOT

FRESH_SESSION = """
import sys, solvers
assert not [name for name in sys.modules if name.startswith("solvers.library.")]
model = solvers.library.langford.model(4)
from solvers.library import langford
assert langford is solvers.library.langford
print(solvers.get_solver("backtracking").count(model))
"""


def test_a_model_is_imported_when_it_is_first_used():
    assert subprocess.check_output([sys.executable, "-c", FRESH_SESSION], cwd=ROOT, text=True) == "2\n"


def test_every_public_name_is_a_model():
    assert {"golomb", "job_shop", "langford"} <= set(solvers.library.__all__)
    for name in solvers.library.__all__:
        assert callable(getattr(solvers.library, name).model)


def test_an_unknown_name_is_answered_with_the_known_ones():
    with pytest.raises(AttributeError, match=r"no model 'langfrod'.*langford"):
        solvers.library.langfrod.model(4)
