"""What happens when Python itself asks whether an expression is true, as `and`, `or`, `not` and `max` do.

No value is known while a model is being written, so that is an error. Release 1.0 did answer for a term, and for
`==` and `!=` between terms. Those answers stand, with a warning.
"""

import sys
import warnings
from dis import opname
from typing import TYPE_CHECKING

from solvers.errors import InputError

if TYPE_CHECKING:
    from solvers.modelling.expression import Expression

_ADVICE = (
    "for and, or and not write &, | and ~, with each condition in brackets; for a <= x <= b write (a <= x) & (x <= b); "
    "for max and min write maximum and minimum; for if write implies"
)
_TRUTH_TESTS = ("POP_JUMP", "JUMP_IF", "TO_BOOL", "UNARY_NOT")


def not_known(expression: "Expression") -> InputError:
    return InputError(f"Python cannot know whether {expression.briefly(40)} holds: {_ADVICE}")


def warn(expression: "Expression", answer: bool) -> bool:
    """For use in `__bool__`."""
    warnings.warn(f"Python takes {expression.briefly(40)} for {answer}, whatever the values: {_ADVICE}", stacklevel=3)
    return answer


def is_asked_outright() -> bool:
    """For use in `__bool__`: whether the caller's own code tests it, and not a dict, a set or `in` on its behalf."""
    caller = sys._getframe(2)
    return opname[caller.f_code.co_code[caller.f_lasti]].startswith(_TRUTH_TESTS)
