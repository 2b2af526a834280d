"""Changes to the text of a model, so that a solver lists its solutions. MiniZinc has no flag for them."""

import re
from codecs import BOM_UTF8

from solvers.errors import Unsupported
from solvers.unread import OBJECTIVE

_COMMENT_STRING_OR_NAME = rb"""%.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\])*"|'[^'\n]*'"""
_GOAL = rb"\b(?:minimize|maximize)\b"
_RESTART = rb"\brestart_(?:constant|linear|luby|geometric)(?=\s*\()"
# MiniZinc removes an empty annotation. Given restart_none, Chuffed would ignore the whole search annotation.
_NO_RESTART = b"""
function ann: cpbench_no_restart(int: scale) = empty_annotation;
function ann: cpbench_no_restart(float: base, int: scale) = empty_annotation;
"""


def without_objective(model: bytes) -> bytes:
    """The objective becomes a mere definition, so a solution for which it is undefined stays excluded.

    Raises Unsupported if this text has no objective.
    """
    changed = _replaced(model, _GOAL, f"satisfy; any: {OBJECTIVE} =".encode())
    if changed == model:
        raise Unsupported("cannot ignore an objective that is stated in an included file")
    return changed


def restart_in(model: bytes) -> str | None:
    """The first annotation in this text that asks for restarts, such as restart_luby."""
    found = re.search(_RESTART, re.sub(_COMMENT_STRING_OR_NAME, b" ", model))
    return found[0].decode() if found else None


def without_restarts(model: bytes) -> bytes:
    """Raises Unsupported if this text asks for no restarts."""
    changed = _replaced(model, _RESTART, b"cpbench_no_restart")
    if changed == model:
        raise Unsupported("cannot list solutions with restarts that are stated in an included file or in the data")
    # A last item needs no semicolon, so nothing can safely follow it. All stays on its line, for MiniZinc's messages.
    return _NO_RESTART.replace(b"\n", b" ") + changed.removeprefix(BOM_UTF8)


def _replaced(model: bytes, pattern: bytes, replacement: bytes) -> bytes:
    """Comments, strings and quoted names stay as they are."""

    def replace(token: re.Match[bytes]) -> bytes:
        return token["kept"] or replacement

    return re.sub(b"(?P<kept>" + _COMMENT_STRING_OR_NAME + b")|" + pattern, replace, model)
