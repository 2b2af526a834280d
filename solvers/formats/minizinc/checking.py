"""Giving a solution back to MiniZinc as data, as the MiniZinc Challenge does.

MiniZinc then evaluates the constraints and does not rewrite them. Only for variables that the solution does not show is
anything compiled, without simplifying, and searched by Gecode, which comes with MiniZinc.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.files import read_bytes
from solvers.formats.minizinc.compiler import Compiler

# The standard library evaluates a global constraint whose variables are all fixed. A solver's would pass it on.
STANDARD_LIBRARY = ("-G", "std")
# With -O0 the compiler does not simplify what the solution leaves open, which is where its known faults are.
_CHECKING = ("--solver", "gecode", "-O0", "--output-mode", "dzn", "--allow-multiple-assignments")
# With these, a model is another one once its variables are fixed, or each time that it is compiled.
_UNSTABLE_CALL = re.compile(
    rb"""
    \b( (?:lb|ub|dom)(?:_array|_size|_bounds_array|_array_occurring)? | is_fixed | has_bounds | has_ub_set
      | uniform | bernoulli | binomial | discrete_distribution | poisson | normal | lognormal | exponential
      | cauchy | chisquared | fdistribution | gamma | tdistribution | weibull
    ) \s* \(
    """,
    re.VERBOSE,
)
_STRING_OR_COMMENT = re.compile(rb'"(?:[^"\\\n]|\\.)*"|%.*|/\*(?s:.*?)\*/')
_PAST_32_BITS = re.compile(r"invalid integer literal|out of limits", re.IGNORECASE)


@dataclass(frozen=True)
class Acceptance:
    """True if MiniZinc accepts a solution."""

    is_accepted: bool
    where: str | None = None  # the constraint that the solution breaks, if MiniZinc says

    def __bool__(self) -> bool:
        return self.is_accepted


def code_in(files: Sequence[Path]) -> bytes:
    """The text of the files, without strings and comments."""
    return b"\n".join(_STRING_OR_COMMENT.sub(b" ", read_bytes(file)) for file in files)


def accepts(compiler: Compiler, arguments: Sequence[str], sources: Sequence[Path], timeout: float) -> Acceptance:
    """Whether the model has a solution, with the further files and flags in `arguments`. `sources` are its files.

    Raises InputError if MiniZinc cannot say, and TimeoutExpired if it does not heed `timeout`, in seconds.
    """
    flags = [*_CHECKING, "--time-limit", str(round(1000 * timeout))]
    try:
        ended = compiler.run(*flags, *arguments, timeout=2 * timeout)
    except InputError as error:
        if _PAST_32_BITS.search(str(error)):
            raise InputError("the check needs Gecode, and the model's numbers are past Gecode's 32 bits") from None
        raise
    printed = ended.stdout.splitlines()
    if "----------" in printed:
        return Acceptance(True)
    if "=====UNSATISFIABLE=====" not in printed:
        raise InputError(f"no answer within {timeout:g} s")
    if call := _UNSTABLE_CALL.search(code_in(sources)):
        cause = f"the model calls {call[1].decode()}, whose value may then be another"
        raise InputError(f"it rejects the solution as data, but {cause}")
    if "undefined result becomes false" in ended.stderr:
        # MiniZinc 2.6.4 can let this falsify more of a constraint when it evaluates it than when it compiles it.
        raise InputError("it rejects the solution as data, but met an undefined expression, on which it can err")
    return Acceptance(False, compiler.place_of_inconsistency(ended.stderr))
