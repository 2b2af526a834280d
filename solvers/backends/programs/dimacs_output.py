"""What one run of a SAT solver or a model counter says, in the competitions' lines and exit codes."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from solvers.backends.programs.process import ProgramRun
from solvers.errors import GaveUp, Unsupported

_EXIT_CODES = {0: None, 10: True, 20: False}  # whether each says that the formula is satisfiable
_STATUSES = {"s SATISFIABLE": True, "s UNSATISFIABLE": False}
_EXACT = re.compile(r"c s exact arb int (-?[0-9]+)")
_PLAIN_COUNT = re.compile(r"s p?mc (-?[0-9]+)")
# An estimate, or a count in floating point. ApproxMC gives its estimate on an "s mc" line, after one that names it.
_INEXACT = re.compile(
    r"c s approx\b.*|c (o )?\[appmc\] Number of solutions.*"
    r"|(c s exact (?!arb int)[a-z -]+|s p?mc) [0-9]+([./][0-9]+)?([eE][-+]?[0-9]+)?"
)
_ANSWER = re.compile(r"(s|v|c s exact)( |$)")  # how a line begins that must be understood
_VALUES = re.compile(r"v(\s+-?[0-9]{1,10})*")
_SECONDS = re.compile(
    r"c (?:o )?(?:total process time since initialization|process-time|CPU time|Total time[^:]*)"
    r"\s*:.*?([0-9]+\.[0-9]+)(?:\s+s|\s+seconds)?"
)
_COUNTER = re.compile(r"c (?:o )?(conflicts|decisions|propagations|restarts)\s*:\s*([0-9]{1,30})\b")


@dataclass
class Answer:
    """It is complete: an exact count, a proof that there is no model, or word that there is one."""

    satisfiable: bool | None = None
    count: int | None = None
    is_unprojected: bool = False  # whether the counter says that it counted all the variables
    literals: list[int] = field(default_factory=list)  # from the v lines, with the closing 0
    statistics: dict[str, int | float] = field(default_factory=dict)


def answer_of(run: ProgramRun) -> Answer:
    answer = Answer()
    claims: set[bool | None] = set()
    exact: set[int] = set()
    plain: set[int] = set()
    is_inexact = has_given_up = False
    for printed in run.lines():
        line = " ".join(printed.split())
        if line in _STATUSES:
            claims.add(_STATUSES[line])
        elif line in ("s UNKNOWN", "s INDETERMINATE"):
            has_given_up = True
        elif _VALUES.fullmatch(line):
            answer.literals += map(int, line.split()[1:])
        elif found := _EXACT.fullmatch(line):
            exact.add(int(Decimal(found[1])))  # int() alone refuses more than 4,300 digits
        elif found := _PLAIN_COUNT.fullmatch(line):
            plain.add(int(Decimal(found[1])))
        elif _INEXACT.fullmatch(line):
            is_inexact = True
        elif _ANSWER.match(line):
            raise run.unreadable(line)
        elif line == "c s type mc":
            answer.is_unprojected = True
        elif found := _SECONDS.fullmatch(line):
            answer.statistics["own_seconds"] = float(found[1])
        elif found := _COUNTER.match(line):
            answer.statistics[found[1]] = int(found[2])

    code = run.exit_code()
    if code not in _EXIT_CODES:
        raise run.failure(f"ended with code {code}")
    if has_given_up:
        raise GaveUp("the program stopped without an answer")
    if is_inexact and not exact:
        raise Unsupported("gives an approximate count, which is no count")
    counts = exact if is_inexact else exact | plain
    claims.update([_EXIT_CODES[code]], (count != 0 for count in counts))
    claims.discard(None)
    if len(claims) > 1 or len(counts) > 1 or (False in claims and any(answer.literals)):
        raise run.failure("contradicted itself, in its lines or its exit code")
    if not claims:
        raise run.failure("printed no answer: neither an s line nor a count")
    answer.satisfiable = claims.pop()
    answer.count = counts.pop() if counts else None
    return answer
