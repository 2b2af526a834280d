"""The text of a DIMACS CNF file, checked against its header."""

import re
from array import array
from collections.abc import MutableSequence
from dataclasses import dataclass, field

from solvers.errors import InputError
from solvers.formats.files import decode
from solvers.problem import Sense

MOST_VARIABLES = 5_000_000

_NUMBER = re.compile(rb"-?[0-9]{1,30}")
_NOT_IN_A_CLAUSE = re.compile(rb"[^-0-9\s]")
_LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")
# Arjun simplifies a formula and leaves a factor for its count in a comment. Its first versions misspelt the verb.
_FACTOR = re.compile(rb"c (?:o )?must mul?tiply by ?(\S*)", re.IGNORECASE)
_FACTORS_OF_ONE = (b"1", b"1/1", b"2**0")
_DECIMAL = re.compile(rb"-?[0-9.]+(?:[eE][-+]?[0-9]+)?")
_MEANINGFUL_COMMENTS = {  # when only numbers follow
    b"c weights": "weighted counting",
    b"c weight": "weighted counting",
    b"c w": "weighted counting",
    b"cw": "weighted counting",
    b"c max": "maximum model counting",
    b"cr": "a projection that is not written c p show",
}
_OTHER_HEADERS = {
    b"wcnf": "weighted MaxSAT",
    b"pwcnf": "weighted MaxSAT",
    b"gcnf": "grouped clauses",
    b"inccnf": "incremental CNF",
    b"knf": "cardinality constraints",
    b"cnf+": "cardinality constraints",
    b"dnf": "disjunctive normal form",
    b"sat": "a formula that is not in clauses",
    b"edge": "a graph",
}
_OTHER_LINES = {
    b"a": "a quantifier (QDIMACS)",
    b"e": "a quantifier (QDIMACS)",
    b"h": "a hard clause (weighted MaxSAT)",
    b"k": "a cardinality constraint",
    b"w": "a weight (weighted counting)",
    b"x": "an XOR clause",
}


@dataclass
class Formula:
    """Literals are numbered as in the file."""

    variables: int = 0
    clauses: list[tuple[int, ...]] = field(default_factory=list)
    lines: MutableSequence[int] = field(default_factory=lambda: array("I"))  # on which each clause starts
    shown: list[int] | None = None  # the projection, if there is one
    sense: Sense | None = None
    constant: int = 0  # the objective is this, plus the weight of each of these literals that is true
    weights: list[tuple[int, int]] = field(default_factory=list)
    defined: list[int] = field(default_factory=list)  # the objective has a value only if these literals are true
    is_standard: bool = True  # whether the competitions' programs read the text as we do


def parse(data: bytes, name: str) -> Formula:
    """Raises InputError as `name`:LINE: cause."""
    parser = _Parser()
    try:
        parser.read(data)
    except InputError as error:
        raise InputError(f"{name}:{parser.line}: {error}") from None
    return parser.formula


class _Parser:
    def __init__(self) -> None:
        self.formula = Formula()
        self.line = 1
        self._promised: int | None = None  # clauses, by the header
        self._projected: tuple[int, int] | None = None  # the header's line, and its third number
        self._open: list[int] = []  # a clause that has not ended yet
        self._mentions: list[tuple[int, list[int]]] = []  # literals in comments, which may come before the header
        self._has_ended = False

    def read(self, data: bytes) -> None:
        text = _LONE_CARRIAGE_RETURN.sub(b"\n", decode(data).text.encode())
        self.formula.is_standard = text == data
        for number, line in enumerate(text.split(b"\n"), 1):
            if words := line.split():
                self.line = number
                self._read_line(line, words)
        self._finish()

    def _read_line(self, line: bytes, words: list[bytes]) -> None:
        first = words[0]
        if first.startswith(b"c"):
            self._comment(words)
        elif self._has_ended:
            if words != [b"0"]:
                raise InputError("there is more text after the % that ends the formula")
        elif not _NOT_IN_A_CLAUSE.search(line):
            self._literals(words)
        elif first == b"p":
            self._header(words)
        elif first == b"vp":  # a projection, as the counting competition of 2020 wrote it
            self._show(words[1:])
            self.formula.is_standard = False
        elif words == [b"%"]:
            self._has_ended = True
            self.formula.is_standard = False
        elif kind := _OTHER_LINES.get(first.rstrip(b"-0123456789")):
            raise InputError(f"{kind} is not supported")
        else:
            _numbers(words)

    def _header(self, words: list[bytes]) -> None:
        if self._promised is not None:
            raise InputError("there is a second header")
        if len(words) > 1 and words[1] in _OTHER_HEADERS:
            raise InputError(f"p {words[1].decode()}, {_OTHER_HEADERS[words[1]]}, is not supported")
        if len(words) not in (4, 5) or words[1] not in (b"cnf", b"pcnf") or min(sizes := _numbers(words[2:])) < 0:
            raise InputError(f"the header must be p cnf VARIABLES CLAUSES, not {_shown(b' '.join(words[:6]))}")
        self.formula.variables, self._promised, *more = sizes
        if more:
            self._projected = self.line, more[0]
        if more or words[1] == b"pcnf":
            self.formula.is_standard = False
        if self.formula.variables > MOST_VARIABLES:
            raise InputError(f"it has {self.formula.variables:,} variables, and the limit is {MOST_VARIABLES:,}")

    def _literals(self, words: list[bytes]) -> None:
        if self._promised is None:
            raise InputError("a clause comes before the header, p cnf VARIABLES CLAUSES")
        try:
            literals = list(map(int, words))
        except ValueError:
            literals = _numbers(words)
        self._require_declared(literals)
        clauses = self.formula.clauses
        for literal in literals:
            if not self._open:
                self.formula.lines.append(self.line)
            if literal:
                self._open.append(literal)
            else:
                clauses.append(tuple(self._open))
                self._open.clear()
        if len(clauses) > self._promised:
            raise InputError(f"there are more clauses than the header's {self._promised:,}")

    def _require_declared(self, literals: list[int]) -> None:
        if literals and (highest := max(map(abs, literals))) > self.formula.variables:
            raise InputError(f"the variable {str(highest)[:30]} is past the header's {self.formula.variables:,}")

    def _comment(self, words: list[bytes]) -> None:
        match words:
            case [b"c", b"p", b"show", *rest]:
                self._show(rest)
            case [b"c", b"ind", *rest] if not rest or _NUMBER.fullmatch(rest[0]):
                self._show(rest)
                self.formula.is_standard = False
            case [b"c", b"p", b"weight", *_] | [b"c", b"t", b"wmc" | b"pwmc" | b"wpmc" | b"amc-complex"]:
                raise InputError("weighted counting is not supported")
            case [b"c", b"cpbench", b"minimize" | b"maximize" | b"term" | b"defined" as keyword, *rest]:
                self._objective(keyword, _numbers(rest))
            case _:
                _refuse_if_meaningful(words)

    def _show(self, words: list[bytes]) -> None:
        variables = _numbers(words)
        if not variables or variables.pop() != 0 or min(variables, default=1) < 1:
            raise InputError("a projection lists variables, which are positive, and ends with 0")
        if self.formula.shown is None:
            self.formula.shown = []
        self.formula.shown += variables
        self._mentions.append((self.line, variables))

    def _objective(self, keyword: bytes, numbers: list[int]) -> None:
        formula = self.formula
        match keyword, numbers:
            case b"minimize" | b"maximize", [constant] if not formula.sense:
                formula.sense = "minimize" if keyword == b"minimize" else "maximize"
                formula.constant = constant
            case b"term", [weight, literal] if formula.sense and literal:
                formula.weights.append((weight, literal))
                self._mentions.append((self.line, [literal]))
            case b"defined", [literal] if formula.sense and literal:
                formula.defined.append(literal)
                self._mentions.append((self.line, [literal]))
            case _:
                raise InputError("one objective is written minimize or maximize CONSTANT, and then term WEIGHT LITERAL")

    def _finish(self) -> None:
        if self._promised is None:
            raise InputError("there is no header, p cnf VARIABLES CLAUSES")
        if self._open:
            raise InputError("the last clause has no closing 0: the file may be cut off")
        if (found := len(self.formula.clauses)) < self._promised:
            raise InputError(f"the header has {self._promised:,} clauses and the file {found:,}: it may be cut off")
        for line, literals in self._mentions:
            self.line = line
            self._require_declared(literals)
        if self._projected:
            self.line, promised = self._projected
            if (found := len(set(self.formula.shown or ()))) != promised:
                cause = f"the header's third number says that {promised:,} variables are projected"
                raise InputError(f"{cause}, but the file shows {found:,}")


def _refuse_if_meaningful(words: list[bytes]) -> None:
    """Some programs take these comments to change the answer, so none is passed over."""
    comment = b" ".join(words)
    if (factor := _FACTOR.match(comment)) and factor[1] not in _FACTORS_OF_ONE:
        cause = f"a factor for the count, here {_shown(factor[1])}, is not supported"
        raise InputError(f"{cause}; remove the line, and multiply the count yourself")
    for start, meaning in _MEANINGFUL_COMMENTS.items():
        if comment.startswith(start + b" "):
            rest = comment.removeprefix(start).split()
            is_whole = "weighted" in meaning or rest[-1] == b"0"  # a list of variables ends with 0
            if len(rest) > 1 and all(map(_DECIMAL.fullmatch, rest)) and is_whole:
                raise InputError(f"{meaning} is not supported; if the line is a mere comment, remove it")


def _numbers(words: list[bytes]) -> list[int]:
    for word in words:
        if not _NUMBER.fullmatch(word):
            raise InputError(f"{_shown(word)} stands where a whole number is wanted")
    return list(map(int, words))


def _shown(text: bytes) -> str:
    return repr(text[:40].decode(errors="replace"))
