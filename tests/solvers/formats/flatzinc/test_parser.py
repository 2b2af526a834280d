"""The plain forms of items, which are read without tokens, against the same items with spaces in them."""

import random
import re

import pytest

from solvers.formats.flatzinc.reader import model_of
from solvers.formats.flatzinc.syntax import LineError

PLAIN = """\
array [1..2] of int: signs = [1,-1];
array [1..2] of 0..5: small = [007,5];
var 1..3: x:: output_var;
var -2..3: y;
var -2..3: z ::var_is_introduced :: is_defined_var;
var {1,4}: v;
var {1,4}: w;
var bool: a;
var bool: b ::var_is_introduced;
array [1..3] of var int: all:: output_array([1..3]) = [y,4,w];
constraint int_lin_le(signs,[x,y],0):: domain;
constraint int_eq_reif(x,2,a):: defines_var(a):: bounds;
constraint set_in_reif(z,-1..1,b):: odd:: defines_var(b);
constraint bool_clause([a,b,false],[]);
constraint int_ne(v,0x4);
solve satisfy;
"""
WORDS = ["", "x", "a", "all", "signs", "nobody", "1", "-0", "1.5", "2..1", "1..", "9" * 19, "[]", "[x]", "[x,]", "int"]


def outcome(text):
    try:
        model = model_of(text.encode())
    except LineError as error:
        return error.line, error.kind, str(error)
    return model.identity(), dict(model.propagation), model.hint_losses, model.origin(-1)


def spaced(text):
    return text.replace(";", " ;")


def test_plain_items_mean_what_their_tokens_do():
    identity, propagation, losses, _ = outcome(PLAIN)
    assert outcome(PLAIN) == outcome(spaced(PLAIN))
    assert identity["variables"][1] == ("y", ((-2, 3),))
    assert (propagation, losses) == ({1: "domain", 2: "bounds"}, ["the annotation odd was dropped"])


@pytest.mark.parametrize("seed", range(3))
def test_a_changed_word_is_read_or_refused_alike(seed):
    chance = random.Random(seed)
    for word in re.finditer(r"[\w.-]+", PLAIN):
        text = PLAIN[: word.start()] + chance.choice(WORDS) + PLAIN[word.end() :]
        assert outcome(text) == outcome(spaced(text)), text
