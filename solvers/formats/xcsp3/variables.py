"""The variables of an instance: their declarations, what each name stands for, and the model that holds them."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

from solvers.errors import InputError
from solvers.formats.files import DEEPEST_NESTING
from solvers.formats.instance import ReadModel, Source
from solvers.formats.xcsp3 import words
from solvers.formats.xcsp3.document import Node
from solvers.formats.xcsp3.words import quoted
from solvers.modelling import drawing
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Condition, Constant, Expression
from solvers.modelling.origins import Origin
from solvers.modelling.variables import Variable
from solvers.problem import Solution

_SYMBOL = re.compile(r"[^\W\d][\w-]*")  # public instances have hyphens in them
_MOST_NAMED = 3  # unused variables, in the note about them


class Xcsp3Model(ReadModel):
    """A symbolic variable's values are numbered, in the order that the file first has them."""

    def __init__(self, source: Source | None = None) -> None:
        super().__init__(source)
        self.shapes: dict[str, tuple[int, ...]] = {}  # of the file's arrays, with the cells that are left out
        self.symbols: dict[str, int] = {}
        self.symbolic: set[str] = set()  # the names of the variables whose values are symbols
        self.has_lex_objective = False

    def adopt(self, name: str, variables: Sequence[Variable]) -> None:
        """Declare what is in use of one variable or array. Only then is it known which of the file's are wanted."""
        if name in self.shapes and variables:
            self._arrays.append(drawing.Array(name, self.shapes[name]))
        for variable in variables:
            variable.index = len(self._variables)
            self._variables[variable.name] = variable

    def adopt_constraints(self, origin: Origin, constraints: Iterable[Condition]) -> None:
        """As `add_from`, without its walk to see that the variables are this model's."""
        self._constraints += constraints
        self._origins += [origin] * (len(self._constraints) - len(self._origins))

    @cached_property
    def _symbol_of(self) -> dict[int, str]:
        return {number: symbol for symbol, number in self.symbols.items()}

    def as_declared(self, variable: Variable, value: int) -> Any:
        return self._symbol_of.get(value, value) if variable.name in self.symbolic else value

    def draw(self, solution: Solution) -> str:
        return drawing.draw_groups(self._groups(solution))


class Declaration(NamedTuple):
    """A variable or an array."""

    is_symbolic: bool
    special: dict[str, Domain]  # the cells that a <domain for> names
    others: Domain | None  # None if the other cells are undefined


class Names:
    """A variable is made when it is first used, since one that is in no constraint is no part of a solution."""

    def __init__(self, model: Xcsp3Model) -> None:
        self.model = model
        self.used: dict[str, Variable] = {}
        self._declared: dict[str, Declaration] = {}
        self._leaves: dict[str, Expression] = {}
        self._symbolic_leaves: set[int] = set()  # by id
        self._domains: dict[tuple[str, bool], Domain] = {}  # by text, since many variables share one

    # Declaring

    def declare(self, node: Node) -> None:
        """From a <var> or an <array>."""
        name = node.attribute("id")
        if not words.IDENTIFIER.fullmatch(name):
            raise InputError(f"<{node.tag}> needs an id of letters, digits and _, not {quoted(name)}")
        if name in self._declared:
            raise InputError(f"{quoted(name)} is declared twice")
        kind = node.attribute("type", node.content.get("type", "integer"), ["integer", "symbolic"])
        is_symbolic = kind == "symbolic"
        if node.tag == "array":
            self.model.shapes[name] = _shape(node.attribute("size", node.content.get("size", "")))
        if node.tag == "array" and node.has_children:
            self._declared[name] = self._mixed_array(name, node, is_symbolic)
        else:
            self._declared[name] = Declaration(is_symbolic, {}, self._domain(node.text, is_symbolic))

    def _mixed_array(self, name: str, node: Node, is_symbolic: bool) -> Declaration:
        special: dict[str, Domain] = {}
        others = None
        for child in node.each_child():
            if child.tag != "domain":
                raise child.unsupported(node)
            domain = self._domain(child.text, is_symbolic)
            for word in child.attribute("for").split() or [""]:
                if word == "others" and others is None:
                    others = domain
                    continue
                if not word.startswith(f"{name}["):
                    raise InputError(f"for={quoted(word)} must name cells of {name}, or once the word others")
                for cell in words.cell_names(*words.index_ranges(word, self.model.shapes)):
                    if special.setdefault(cell, domain) is not domain:
                        raise InputError(f"{cell} is given two domains")
        return Declaration(is_symbolic, special, others)

    def _domain(self, text: str, is_symbolic: bool) -> Domain:
        if (text, is_symbolic) not in self._domains:
            domain = Domain.of(map(self.symbol, text.split())) if is_symbolic else words.value_set(text)
            self._domains[text, is_symbolic] = domain
        return self._domains[text, is_symbolic]

    def symbol(self, word: str) -> int:
        if not _SYMBOL.fullmatch(word):
            raise InputError(f"{quoted(word)} stands where a symbol is wanted")
        return self.model.symbols.setdefault(word, len(self.model.symbols))

    # Using

    def leaf(self, word: str) -> Expression:
        """A variable, a number or a symbol."""
        if word not in self._leaves:
            self._leaves[word] = self._new_leaf(word)
        return self._leaves[word]

    def _new_leaf(self, word: str) -> Expression:
        if word[:1] in "+-0123456789":
            return Constant(words.number(word))
        if word in self.model.symbols and word not in self._declared:
            symbol = Constant(self.model.symbols[word])
            self._symbolic_leaves.add(id(symbol))
            return symbol
        name = self.one_name(word)
        if name not in self.used:
            self.used[name] = self._new_variable(name)
        return self.used[name]

    def one_name(self, word: str) -> str:
        """The name of the one variable that a word stands for."""
        if word in self._declared and word not in self.model.shapes:
            return word
        array, ranges = words.index_ranges(word, self.model.shapes)
        if prod(map(len, ranges)) != 1:
            raise InputError(f"{quoted(word)} stands where one variable is wanted")
        return words.cell_names(array, ranges)[0]

    def _new_variable(self, name: str) -> Variable:
        domain = self._domain_of(name)
        if domain is None:
            raise InputError(f"{name} is undefined: its array gives it no domain")
        variable = Variable(-1, name, domain)
        if self._declared[name.partition("[")[0]].is_symbolic:
            self._symbolic_leaves.add(id(variable))
            self.model.symbolic.add(name)
        return variable

    def _domain_of(self, name: str) -> Domain | None:
        declaration = self._declared[name.partition("[")[0]]
        return declaration.special.get(name, declaration.others)

    def is_symbolic(self, expression: Expression) -> bool:
        return id(expression) in self._symbolic_leaves

    def spelled_out(self, text: str) -> list[str]:
        """A list's words, with its compact forms written out. Those leave out an array's undefined cells."""
        items = []
        for word in text.split():
            if word in self._leaves:
                items.append(word)
            elif words.is_compact(word):
                cells = words.cell_names(*words.index_ranges(word, self.model.shapes))
                items += [cell for cell in cells if self._domain_of(cell) is not None]
            else:
                items += words.repeated(word)
            words.require_few(len(items))
        return items

    # When all is read

    def hand_over(self) -> None:
        """Give the model the variables that were used, in the order of their declarations."""
        members: dict[str, list[Variable]] = {name: [] for name in self._declared}
        for name, variable in self.used.items():
            members[name.partition("[")[0]].append(variable)
        unused = 0
        holders = []
        for name, variables in members.items():
            cells = prod(self.model.shapes.get(name, ()))
            self.model.adopt(name, sorted(variables, key=_place))
            declaration = self._declared[name]
            defined = len(declaration.special) if declaration.others is None else cells
            if len(variables) < defined:
                unused += defined - len(variables)
                holders.append(name)
        if unused:
            self.model.notes.append(self._note_on_unused(unused, holders))

    def _note_on_unused(self, unused: int, holders: list[str]) -> str:
        named = [f"part of {name}" if name in self.model.shapes else name for name in holders[:_MOST_NAMED]]
        which = ", ".join(named) + ", ..." * (len(holders) > _MOST_NAMED)
        if unused == 1:
            return f"1 variable is in no constraint, and is not counted ({which})"
        return f"{unused:,} variables are in no constraint, and are not counted ({which})"


def _place(variable: Variable) -> list[int]:
    return [int(index[:-1]) for index in variable.name.split("[")[1:]]


def _shape(size: str) -> tuple[int, ...]:
    size = size.replace(" ", "")
    if size.count("[") > DEEPEST_NESTING or not re.fullmatch(r"(\[[0-9]+\])+", size):
        raise InputError(f"an array's size is written as [3] or [3][4], not {quoted(size)}")
    shape = tuple(map(words.number, size[1:-1].split("][")))
    words.require_few(prod(max(1, length) for length in shape))
    return shape
