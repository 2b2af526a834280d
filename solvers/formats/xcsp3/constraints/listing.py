"""The constraints that spell out what they allow: by a formula, a table or an automaton."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple, TypeAlias

from solvers.errors import InputError
from solvers.formats.xcsp3 import words
from solvers.formats.xcsp3.expressions import truth
from solvers.formats.xcsp3.parts import Parts
from solvers.modelling import ForbiddenTable, Regular, Table
from solvers.modelling.domain import Domain
from solvers.modelling.expression import And, Comparison, Condition, Expression, Not, Or, Relation, Sum
from solvers.modelling.logic import Within

_PLAIN_ROW = re.compile(r"[-0-9,]*")

# In a hybrid table, an entry may compare its column with a number or with other columns, as ≠1 and ≥c0+2 do.
_SIGNS: dict[str, Relation] = {
    "=": "==",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "<": "<",
    ">": ">",
    "\N{SMALL LESS-THAN SIGN}": "<",
    "\N{SMALL GREATER-THAN SIGN}": ">",
}
_COMPLEMENT = "\N{COMPLEMENT}"
_OPERAND = re.compile(r"([+-]?c?[0-9]+)(?:([+-])(-?c?[0-9]+))?")


class _Outside(NamedTuple):
    """An entry that allows any value but these."""

    values: Domain


class _Compared(NamedTuple):
    """An entry that compares its column with a constant plus other columns, each with its sign."""

    relation: Relation
    constant: int
    columns: list[tuple[int, int]]


_Entry: TypeAlias = int | Domain | _Outside | _Compared | None  # None is a star


def intension(parts: Parts) -> Iterator[Condition]:
    yield truth(parts.term("function"))


def clause(parts: Parts) -> Iterator[Condition]:
    yield Or(map(truth, parts.terms()))


def instantiation(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms(symbolic=True)
    values = parts.words("values")
    parts.require_one_length(terms, values)
    for term, word in zip(terms, values, strict=True):
        if word != "*":
            yield term == (parts.names.symbol(word) if parts.names.is_symbolic(term) else words.number(word))


def extension(parts: Parts) -> Iterator[Condition]:
    parts.node.attribute("type", "hybrid-1", ["hybrid-1", "hybrid-2"])  # the entries themselves show which it is
    terms = parts.terms(symbolic=True)
    forbids = parts.has("conflicts")
    text = parts.text("conflicts" if forbids else "supports")
    symbolic = tuple(map(parts.names.is_symbolic, terms))
    if len(terms) == 1 and not text.startswith("(") and not text.isascii() and not symbolic[0]:
        text = "".join(f"({word})" for word in text.split())
    if len(terms) == 1 and not text.startswith("("):
        values = Domain.of(map(parts.names.symbol, text.split())) if symbolic[0] else words.value_set(text)
        yield ~Within(terms[0], values) if forbids else Within(terms[0], values)
        return
    table, ranged = parts.remembered((text, symbolic), lambda: _table(parts, text, symbolic, forbids))
    matches = [And(_matches(terms, row)) for row in ranged]
    if forbids:
        yield _over(table, terms)
        yield from (~match for match in matches)
    elif matches:
        yield Or([_over(table, terms), *matches])
    else:
        yield _over(table, terms)


def _table(parts: Parts, text: str, symbolic: Sequence[bool], forbids: bool) -> tuple[Condition, list[list[_Entry]]]:
    """A table of the rows that have values and stars, over no variables yet; and the hybrid rows."""
    plain: list[Any] = []
    ranged = []
    has_symbols = any(symbolic)
    for row_text in words.tuple_texts(text):
        entries = words.entries(row_text)
        if len(entries) != len(symbolic):
            raise InputError(f"the tuple {words.quoted(row_text)} must have {len(symbolic)} values, as its list has")
        if not has_symbols and (numbers := _plain_numbers(row_text, entries)):
            plain.append(numbers)
            continue
        row = [_entry(parts, word, place, symbolic) for place, word in enumerate(entries)]
        if not all(isinstance(entry, int | None) for entry in row):
            ranged.append(row)
        else:
            plain.append(row)
    kind = ForbiddenTable if forbids else Table
    return kind([0] * len(symbolic), plain), ranged


def _plain_numbers(text: str, entries: list[str]) -> tuple[int, ...] | None:
    """The short way, for the usual row."""
    try:
        return tuple(map(int, entries)) if _PLAIN_ROW.fullmatch(text) else None
    except ValueError:
        return None


def _entry(parts: Parts, word: str, place: int, symbolic: Sequence[bool]) -> _Entry:
    if word == "*":
        return None
    if symbolic[place]:
        return parts.names.symbol(word)
    if word.startswith(_COMPLEMENT):
        return _Outside(words.value_set(word[1:]))
    if word[:1] in _SIGNS:
        return _compared(_SIGNS[word[0]], word[1:], symbolic)
    if "c" in word:
        return _compared("==", word, symbolic)
    if ".." in word or word.startswith("{"):
        return words.value_set(word)
    return words.number(word)


def _compared(relation: Relation, text: str, symbolic: Sequence[bool]) -> _Compared:
    operand = _OPERAND.fullmatch(text)
    if not operand:
        raise InputError(f"{words.quoted(text)} is not a number, a column such as c0, or a sum or difference of two")
    first, operator, second = operand.groups()
    constant = 0
    columns = []
    for sign, word in [(1, first), (-1 if operator == "-" else 1, second or "0")]:
        if not word.startswith("c"):
            constant += sign * words.number(word)
            continue
        column = words.number(word[1:])
        if column >= len(symbolic) or symbolic[column]:
            raise InputError(f"the table has no column {word} of numbers; its columns count from c0")
        columns.append((sign, column))
    return _Compared(relation, constant, columns)


def _matches(terms: Sequence[Expression], row: Sequence[_Entry]) -> Iterator[Condition]:
    for term, entry in zip(terms, row, strict=True):
        match entry:
            case int():
                yield term == entry
            case Domain():
                yield Within(term, entry)
            case _Outside(values):
                yield Not(Within(term, values))
            case _Compared(relation, constant, columns):
                yield Comparison(term, relation, Sum([(sign, terms[column]) for sign, column in columns], constant))


def _over(constraint: Condition, terms: Sequence[Expression]) -> Condition:
    """The same table or automaton over other terms. The two share their rows, as a group's constraints should."""
    same = copy(constraint)
    Condition.__init__(same, *terms)
    return same


def regular(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms()
    text = parts.text("transitions")
    start = parts.text("start")
    final = parts.text("final")
    if len(start.split()) != 1:
        raise InputError(f"<start> must name one state, not {words.quoted(start)}")
    automaton = parts.remembered((text, start, final), lambda: Regular([], _transitions(text), start, final.split()))
    yield _over(automaton, terms)


def mdd(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms()
    text = parts.text("transitions")
    yield _over(parts.remembered(text, lambda: _diagram(text)), terms)


def _diagram(text: str) -> Regular:
    """A decision diagram is an automaton that goes from its root to its terminal node."""
    transitions = _transitions(text)
    sources = {state for state, _, _ in transitions}
    targets = {state for _, _, state in transitions}
    roots = sources - targets
    terminals = targets - sources
    if len(roots) != 1 or len(terminals) != 1:
        raise InputError(f"<mdd> must have one root and one terminal node, not {len(roots)} and {len(terminals)}")
    return Regular([], transitions, roots.pop(), terminals)


def _transitions(text: str) -> list[tuple[str, int, str]]:
    transitions: list[tuple[str, int, str]] = []
    for transition in words.tuple_texts(text):
        entries = words.entries(transition)
        if len(entries) != 3 or not all(re.fullmatch(r"[^() ]+", state) for state in entries[::2]):
            raise InputError(f"a transition is (state,value,state), not {words.quoted(transition)}")
        state, label, following = entries
        values = words.value_set(label) if label.startswith("{") else Domain.between(*words.span(label))
        words.require_few(len(transitions) + sum(high - low for low, high in values.intervals))
        transitions += [(state, value, following) for value in values]
    return transitions
