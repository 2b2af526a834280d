"""A constraint's element, read as terms, matrices and conditions."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from math import prod
from typing import Any

from solvers.errors import InputError
from solvers.formats.xcsp3 import expressions, words
from solvers.formats.xcsp3.document import Node, substituted
from solvers.formats.xcsp3.variables import Names
from solvers.formats.xcsp3.words import quoted
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Comparison, Condition, Expression
from solvers.modelling.logic import Within
from solvers.modelling.variables import Term


@dataclass(frozen=True, eq=False)
class Test:
    """What a <condition> such as (le,5) asks of a value."""

    operator: str
    operand: Expression | Domain

    def __call__(self, value: Expression) -> Condition:
        if not isinstance(self.operand, Domain):
            return Comparison(value, expressions.RELATIONS[self.operator], self.operand)
        possible = Domain.between(*value.span)
        return Within(value, possible & self.operand if self.operator == "in" else possible - self.operand)


class Parts:
    """One constraint: an element, with the arguments that fill it in if it is a template."""

    def __init__(self, node: Node, names: Names, arguments: Sequence[str] | None = None) -> None:
        self.node = node
        self.names = names
        self._arguments = arguments

    # Elements

    def all(self, tag: str) -> list[Node]:
        if not self.node.has_children:
            return []
        return [child for child in self.node.children if child.tag == tag]

    def has(self, tag: str) -> bool:
        return bool(self.all(tag))

    def one(self, tag: str) -> Node:
        """Its only child of this name. A lone <list> or <function> may be left out around its text."""
        if tag in ("list", "function") and not self.node.has_children:
            return self.node
        found = self.all(tag)
        if len(found) != 1:
            self.node.document.line = self.node.line
            present = ", ".join(f"<{child.tag[:40]}>" for child in self.node.children[:8]) or "nothing"
            raise InputError(f"<{self.node.tag}> is supported with one <{tag}>, but has {present}")
        return found[0]

    def text(self, part: str | Node) -> str:
        node = self.one(part) if isinstance(part, str) else part
        if self._arguments is None:
            node.document.line = node.line
            return node.text
        if "%" not in node.text:
            return node.text
        return substituted(node.text, self._arguments, self.node.parameters[0])

    def start(self, part: str | Node, attribute: str = "startIndex") -> int:
        """The number that its first item has."""
        node = self.one(part) if isinstance(part, str) else part
        return words.number(node.attribute(attribute, "0"))

    def remembered(self, key: Any, make: Callable[[], Any]) -> Any:
        """What `make` gave for an earlier use of this template, so that a group's table is read once."""
        memory = self.node.memory
        if key not in memory:
            memory[key] = make()
        return memory[key]

    # Values

    def words(self, part: str | Node) -> list[str]:
        return self.names.spelled_out(self.text(part))

    def numbers(self, part: str | Node) -> list[int]:
        return [words.number(word) for word in self.words(part)]

    def parse(self, word: str, symbolic: bool = False) -> Expression:
        term = expressions.parse(word, self.names)
        if not symbolic and self.names.is_symbolic(term):
            raise InputError(f"<{self.node.tag}> is supported on numbers here, and {quoted(word)} is symbolic")
        return term

    def term(self, part: str | Node) -> Expression:
        return self.parse(self.text(part))

    def terms(self, part: str | Node = "list", symbolic: bool = False) -> list[Expression]:
        return [self.parse(word, symbolic) for word in self.words(part)]

    def alike(self, part: str | Node = "list") -> list[Expression]:
        """Terms that are all numbers or all symbolic."""
        terms = self.terms(part, symbolic=True)
        if len(set(map(self.names.is_symbolic, terms))) > 1:
            raise InputError(f"<{self.node.tag}> mixes symbols and numbers")
        return terms

    def matrix(self, part: str | Node = "matrix") -> list[list[Expression]]:
        """From (a,b)(c,d), or from x[][]."""
        text = self.text(part)
        if words.is_compact(text):
            rows = self._rows_of_array(text)
        else:
            rows = [self.names.spelled_out(" ".join(words.entries(row))) for row in words.tuple_texts(text)]
        self.require_one_length(*rows)
        return [[self.parse(word) for word in row] for row in rows]

    def _rows_of_array(self, text: str) -> list[list[str]]:
        array, ranges = words.index_ranges(text, self.names.model.shapes)
        indexes = text[:-1].partition("[")[2].split("][")
        sides = [len(axis) for axis, index in zip(ranges, indexes, strict=True) if not index.isdigit()]
        if len(sides) != 2 or not prod(sides):
            raise InputError(f"{quoted(text)} stands where a matrix is wanted")
        cells = words.cell_names(array, ranges)
        return [cells[start : start + sides[1]] for start in range(0, len(cells), sides[1])]

    def test(self, part: str | Node = "condition") -> Test:
        tests = self.tests(part)
        if len(tests) != 1:
            raise InputError(f"a condition is written as (le,5), not {quoted(self.text(part))}")
        return tests[0]

    def tests(self, part: str | Node) -> list[Test]:
        return [self._test(text) for text in words.tuple_texts(self.text(part))]

    def _test(self, text: str) -> Test:
        operator, _, operand = text.partition(",")
        if operator in ("in", "notin"):
            return Test(operator, words.value_set(operand))
        if operator not in expressions.RELATIONS:
            raise InputError(f"the operator {quoted(operator)} is not supported in a condition")
        return Test(operator, self.parse(operand))

    def require_one_length(self, *lists: Sized) -> None:
        lengths = list(dict.fromkeys(map(len, lists)))
        if len(lengths) > 1:
            raise InputError(f"<{self.node.tag}> has lists of {lengths[0]} and of {lengths[1]} items, which must match")


def possible_values(terms: Sequence[Expression]) -> Domain:
    """A domain that holds every value of any of the terms."""
    return Domain.covering(span for term in terms for span in values_of(term).intervals)


def values_of(term: Expression) -> Domain:
    if isinstance(term, Term):
        return term.variable.values.shifted(term.offset)
    return Domain.between(*term.span)
