"""Checks a certificate. docs/proofs.md describes its files.

A count of k holds if k solutions differ and satisfy the encoding, and the encoding is refuted once they are excluded.
An optimum holds if one solution has it, and the encoding is refuted once its objective must be better.
The added clauses are worked out here, and compared with those in the formula.
"""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from experiments.proofs import drat
from experiments.proofs.drat import Clauses, Rejected

T = TypeVar("T")

FORMAT = 1
FORMULA = "formula.cnf"
PROOF = "proof.drat"
CERTIFICATE = "certificate.json"

_MOST_BITS = 64
_HEADER = re.compile(rb"^p cnf +([0-9]{1,9}) +([0-9]{1,9})[ \r]*$", re.MULTILINE)
_KINDS = {int: "a whole number", str: "a string", list: "a list", dict: "an object"}


class NewerFormat(Exception):
    """A certificate that this version can neither accept nor reject."""


class Claim(NamedTuple):
    """What a certificate proves: a count, or else an optimum."""

    problem: str
    instance: str
    count: int | None  # type: ignore[assignment]
    objective: int | None
    sense: str | None
    digest: str


class Number(NamedTuple):
    """`low`, plus 2**i for each literal bits[i] that is true."""

    low: int
    bits: list[int]

    def value(self, assignment: str) -> int:
        return self.low + sum(1 << place for place, bit in enumerate(self.bits) if _is_true(bit, assignment))


def _is_true(literal: int, assignment: str) -> bool:
    """An assignment has a 0 or a 1 for each variable."""
    return (assignment[abs(literal) - 1] == "1") == (literal > 0)


def excluding(outputs: Sequence[Number], assignment: str) -> list[int]:
    """The clause that some bit of an output differs from this assignment's."""
    bits = dict.fromkeys(abs(bit) for output in outputs for bit in output.bits)
    return [-bit if _is_true(bit, assignment) else bit for bit in bits]


def improving(objective: Number, sense: str, assignment: str) -> list[list[int]]:
    """The clauses that the objective is better than in this assignment.

    Call a bit bad if it makes the objective worse. Another value is worse if it has all of this one's bad bits above
    some place, and a bad bit there where this has a good one. It is no better if it has all of this one's bad bits.
    """
    clauses = []
    mended: list[int] = []  # true if one of this assignment's bad bits, above the place, has turned good
    for bit in reversed(objective.bits):
        bad = bit if sense == "minimize" else -bit
        if _is_true(bad, assignment):
            mended.append(-bad)
        else:
            clauses.append([*mended, -bad])
    return [*clauses, mended]


def without_empty(clauses: Sequence[list[int]]) -> list[list[int]]:
    """An empty clause becomes 1 and -1, which say the same. Given one, drat-trim verifies, but exits with an error."""
    return [written for clause in clauses for written in ([clause] if clause else [[1], [-1]])]


def digest_of(record: dict[str, Any], formula: Clauses) -> str:
    """A hash of all that stays trusted: the encoding, where it ends, and what its variables are said to mean."""
    starts = formula.starts[: record["encoding_clauses"] + 1]
    meaning = [record.get(name) for name in ("problem", "instance", "encoding_clauses", "outputs", "goal")]
    encoding = starts.astype("<i8").tobytes() + formula.literals[: starts[-1]].astype("<i4").tobytes()
    return sha256(json.dumps(meaning, sort_keys=True).encode() + encoding).hexdigest()[:32]


def verify(folder: Path) -> Claim:
    """What the certificate in the folder proves. Raises Rejected if it does not hold, or NewerFormat."""
    record = _record_in(folder)
    variables, formula = formula_in(folder)
    encoded = _field(record, "encoding_clauses", int)
    if _field(record, "variables", int) != variables or not 0 <= encoded <= len(formula.is_deletion):
        raise Rejected(f"{FORMULA} is not of the size that {CERTIFICATE} states")
    outputs = [_number(output, variables) for output in _field(record, "outputs", list)]
    assignments = _assignments(_field(record, "solutions", list), outputs, variables)
    _check_satisfied(formula, encoded, assignments)

    names = _field(record, "problem", str), _field(record, "instance", str)
    digest = digest_of(record, formula)
    if record.get("objective") is None:
        claim = Claim(*names, _field(record, "count", int), None, None, digest)
        if claim.count != len(assignments):
            raise Rejected(f"the count is {claim.count}, but the solutions that are listed number {len(assignments)}")
        added = [excluding(outputs, assignment) for assignment in assignments]
        purpose = "exclude the listed solutions"
    else:
        goal = _field(record, "goal", dict)
        objective, sense = _number(goal, variables), _field(goal, "sense", str)
        claim = Claim(*names, None, _field(record, "objective", int), sense, digest)
        if sense not in ("minimize", "maximize") or len(assignments) != 1 or record.get("count") is not None:
            raise Rejected("an optimum needs one solution, no count, and the sense minimize or maximize")
        if objective.value(assignments[0]) != claim.objective:
            raise Rejected(f"the solution's objective is not {claim.objective}")
        added = improving(objective, sense, assignments[0])
        purpose = "ask for a better objective"
    if formula.tail(encoded) != without_empty(added):
        raise Rejected(f"the clauses that follow the encoding in {FORMULA} are not those that {purpose}")

    drat.check(formula, drat.parse(_read(folder / PROOF), PROOF))
    if record.get("digest", digest) != digest:
        raise Rejected(f"the encoding, or what {CERTIFICATE} says of it, has changed since its digest was taken")
    return claim


def _assignments(solutions: list[Any], outputs: Sequence[Number], variables: int) -> list[str]:
    """Each must spell its solution's values, and no two solutions may have the same."""
    assignments = []
    seen: dict[tuple[int, ...], int] = {}
    for number, solution in enumerate(solutions, 1):
        assignment = _field(solution, "assignment", str)
        if len(assignment) != variables or assignment.strip("01"):
            raise Rejected(f"solution {number} does not have a 0 or a 1 for each of the {variables:,} variables")
        values = [output.value(assignment) for output in outputs]
        if _field(solution, "values", list) != values:
            raise Rejected(f"solution {number} does not have the values that its assignment spells")
        if (first := seen.setdefault(tuple(values), number)) != number:
            raise Rejected(f"solutions {first} and {number} are the same")
        assignments.append(assignment)
    return assignments


def _check_satisfied(formula: Clauses, encoded: int, assignments: Sequence[str]) -> None:
    """All the assignments are checked at once: a set of them is an integer, with a bit for each."""
    if not assignments:
        return
    everyone = (1 << len(assignments)) - 1
    joined = "".join(reversed(assignments))
    variables = len(assignments[0])
    makes_true = {}
    for variable in range(1, variables + 1):
        makes_true[variable] = int(joined[variable - 1 :: variables], 2)
        makes_true[-variable] = everyone ^ makes_true[variable]
    literals, starts = formula.literals.tolist(), formula.starts.tolist()
    for clause in range(encoded):
        satisfying = 0
        for literal in literals[starts[clause] : starts[clause + 1]]:
            satisfying |= makes_true[literal]
        if satisfying != everyone:
            raise Rejected(f"solution {(everyone ^ satisfying).bit_length()} breaks clause {clause + 1:,} of {FORMULA}")


def _record_in(folder: Path) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(_read(folder / CERTIFICATE))
    except (ValueError, RecursionError) as error:
        raise Rejected(f"{CERTIFICATE} is not valid JSON: {error}") from None
    version = _field(record, "format", int)
    if version > FORMAT:
        raise NewerFormat(f"{folder / CERTIFICATE}: format version {version} needs a newer cpbench")
    if version < 1:
        raise Rejected(f"{CERTIFICATE} has no valid format version")
    return record


def formula_in(folder: Path) -> tuple[int, Clauses]:
    """The number of variables, and the clauses."""
    text = _read(folder / FORMULA)
    header = _HEADER.search(text)
    if not header:
        raise Rejected(f"{FORMULA} has no header, p cnf VARIABLES CLAUSES")
    variables, promised = map(int, header.groups())
    formula = drat.parse(text[: header.start()] + text[header.end() :], FORMULA)
    if len(formula.is_deletion) != promised or formula.is_deletion.any():
        raise Rejected(f"{FORMULA} does not have the {promised:,} clauses of its header")
    if abs(formula.literals).max(initial=0) > variables:
        raise Rejected(f"{FORMULA} has a variable past the {variables:,} of its header")
    return variables, formula


def _number(record: Any, variables: int) -> Number:
    bits = _field(record, "bits", list)
    if len(bits) > _MOST_BITS or not all(type(bit) is int and 0 < abs(bit) <= variables for bit in bits):
        raise Rejected(f"in {CERTIFICATE}, a number's bits must be at most {_MOST_BITS} literals of the formula")
    return Number(_field(record, "low", int), bits)


def _field(record: Any, name: str, kind: type[T]) -> T:
    value = record.get(name) if isinstance(record, dict) else None
    if type(value) is not kind:
        raise Rejected(f"in {CERTIFICATE}, {name} is missing, or is not {_KINDS[kind]}")
    return value


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise Rejected(f"{path.name} is missing")
    return path.read_bytes().removeprefix(BOM_UTF8)
