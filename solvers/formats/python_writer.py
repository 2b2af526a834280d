"""A model as a Python file that states it again, in the words that a user would write."""

import builtins
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from keyword import iskeyword
from math import prod

import solvers.modelling as stated
from solvers.errors import InputError, Unsupported
from solvers.modelling.constraints.scheduling import in_parts
from solvers.modelling.constraints.tables import Listing
from solvers.modelling.domain import Domain
from solvers.modelling.expression import (
    Absolute,
    Comparison,
    Condition,
    Constant,
    Division,
    Expression,
    Junction,
    Not,
    Product,
    Quotient,
    Sum,
)
from solvers.modelling.logic import Within
from solvers.modelling.model import Model
from solvers.modelling.selection import Element, Extreme
from solvers.modelling.variables import Term
from solvers.problem import Problem

_MOST_TRIED = 100_000  # assignments, for a constraint that can be written only as a table
_PUBLIC = ("Model", "element", "maximum", "minimum")


def write(problem: Problem) -> Iterator[str]:
    """The file's lines."""
    if problem.drops_solutions:
        raise InputError(f"{problem.name} {problem.label} filters its model's solutions, so no model has its count")
    writer = _Writer(problem.to_model())
    body = list(writer.body())
    for module, names in sorted(writer.imports.items()):
        yield f"from {module} import {', '.join(sorted(names))}"
    yield ""
    yield from body


class _Writer:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._names = [_identifier(variable.name, variable.index) for variable in model.variables]
        if len(set(self._names)) < len(self._names):
            self._names = [f"v{variable.index}" for variable in model.variables]
        self.imports: dict[str, set[str]] = {"solvers": {"Model"}}

    def body(self) -> Iterator[str]:
        model = self._model
        yield "model = Model()"
        for name, variable in zip(self._names, model.variables, strict=True):
            yield f"{name} = model.int_var({variable.name!a}, {self._domain(variable.values)})"
        for index, constraint in enumerate(model.constraints):
            strength = f", propagation={model.propagation[index]!r}" if index in model.propagation else ""
            title = model.origin(index).name
            named = f", name={title!a}" if title else ""
            yield f"model.add({self._text(constraint)}{strength}{named})"
        if [output.index for output in model.outputs] != list(range(len(self._names))):
            yield f"model.output({self._list(model.outputs)})"
        for hint in model.hints:
            yield f"model.search({self._list(hint.variables)}, order={hint.order!r}, values={hint.values!r})"
        if model.restarts:
            yield f"model.restart{tuple(model.restarts)!r}"
        if model.objective is not None:
            yield f"model.{model.sense}({self._text(model.objective)})"

    def _imported(self, thing: type | str) -> str:
        name = thing if isinstance(thing, str) else thing.__name__
        module = "solvers"
        if not isinstance(thing, str):
            module = stated.__name__ if name in stated.__all__ else thing.__module__
        self.imports.setdefault(module, set()).add(name)
        return name

    def _domain(self, domain: Domain) -> str:
        if len(domain.intervals) == 1 and len(domain) > 2:
            return f"range({domain.low}, {domain.high + 1})"
        if len(domain) > 10 * len(domain.intervals):
            return f"{self._imported(Domain)}({list(domain.intervals)})"
        return str(list(domain))

    def _list(self, expressions: Iterable[Expression]) -> str:
        return f"[{', '.join(map(self._text, expressions))}]"

    def _operands(self, operands: Sequence[Expression]) -> list[str]:
        """For an operator. On numbers alone Python would work it out, so the first is then made an expression."""
        texts = [
            text if re.fullmatch(r"\w+(\[[\w, ]+\])*", text) else f"({text})" for text in map(self._text, operands)
        ]
        if operands and all(isinstance(operand, Constant) for operand in operands):
            texts[0] = f"{self._imported(Constant)}({self._text(operands[0])})"
        return texts

    def _text(self, expression: Expression) -> str:
        operands = expression.operands
        match expression:
            case Constant():
                return str(expression.number)
            case Term():
                name = self._names[expression.variable.index]
                return plus(name, expression.offset)
            case Sum():
                return self._sum(expression)
            case Product():
                return " * ".join(self._operands(operands))
            case Division(truncates=True):
                return f"{self._imported(type(expression))}({self._list(operands)[1:-1]}, truncates=True)"
            case Division():
                return (" // " if isinstance(expression, Quotient) else " % ").join(self._operands(operands))
            case Absolute() if isinstance(operands[0], Constant):
                return f"abs({self._operands(operands)[0]})"
            case Absolute():
                return f"abs({self._text(operands[0])})"
            case Element():
                return f"{self._imported('element')}({self._list(operands[1:])}, {self._text(operands[0])})"
            case Extreme():
                return f"{self._imported(type(expression).__name__.lower())}({self._list(operands)})"
            case Condition():
                return self._condition(expression)
            case _:
                raise Unsupported(f"has no Python for the expression {type(expression).__name__}")

    def _sum(self, total: Sum) -> str:
        if all(isinstance(operand, Constant) for operand in total.operands):
            return f"{self._imported(Constant)}({total.value({})})"
        text = ""
        for coefficient, operand in zip(total.coefficients, self._operands(total.operands), strict=True):
            factor = "" if abs(coefficient) == 1 else f"{abs(coefficient)} * "
            text += f" {'-' if coefficient < 0 else '+'} {factor}{operand}"
        return plus(text.removeprefix(" + ").replace(" - ", "-", text.startswith(" - ")), total.constant)

    def _condition(self, condition: Condition) -> str:
        operands = condition.operands
        match condition:
            case Comparison():
                sides = self._operands(operands)
                for place, side in enumerate(operands):
                    if not isinstance(side, Condition | Constant):
                        sides[place] = self._text(side)
                return f" {condition.relation} ".join(sides)
            case Not():
                return f"~{self._operands(operands)[0]}"
            case Junction() if len(operands) > 1:
                return f" {condition.symbol} ".join(self._operands(operands))
        if (arguments := self._arguments(condition)) is not None:
            return f"{self._imported(type(condition))}({', '.join(arguments)})"
        return self._as_table(condition)

    def _arguments(self, condition: Condition) -> list[str] | None:
        """Those of its class. None for a class that only a reader of files knows."""
        operands = condition.operands
        match condition:
            case Junction() | stated.AllDifferent() | stated.Circuit():
                return [self._list(operands)]
            case Within():
                return [self._text(operands[0]), self._domain(condition.values)]
            case Listing():
                return [self._list(operands), str(condition.ordered)]
            case stated.Inverse():
                return list(map(self._list, in_parts(operands, 2)))
            case stated.NoOverlap2D():
                return list(map(self._list, in_parts(operands, 4)))
            case stated.NoOverlap():
                tasks, flags = condition.split(operands)
                return [*map(self._list, in_parts(tasks, 2)), *self._present(flags)]
            case stated.GlobalCardinality():
                terms, counts = condition.split(operands)
                entries = [f"{value}: {self._text(count)}" for value, count in counts.items()]
                entries += [f"{value}: {allowed}" for value, allowed in condition.ranges.items()]
                return [self._list(terms), f"{{{', '.join(entries)}}}"]
            case stated.LexLess():
                halves = operands[: condition.length], operands[condition.length :]
                return [*map(self._list, halves), f"or_equal={condition.or_equal}"]
            case stated.Regular():
                return [self._list(operands), str(condition.transitions), "0", str(sorted(condition.accepting))]
            case stated.Cumulative():
                (*tasks, capacity), flags = condition.split(operands)
                return [*map(self._list, in_parts(tasks, 3)), self._text(capacity), *self._present(flags)]
            case stated.Linear():
                weights: dict[str, int] = {}
                for text, coefficient in zip(map(self._text, operands), condition.coefficients, strict=True):
                    weights[text] = weights.get(text, 0) + coefficient
                pairs = ", ".join(f"{text}: {weight}" for text, weight in weights.items())
                return [f"{{{pairs}}}", repr(condition.relation), str(condition.bound)]
        return None

    def _present(self, flags: Sequence[Expression]) -> list[str]:
        return [f"present={self._list(flags)}"] if flags else []

    def _as_table(self, condition: Condition) -> str:
        domains = [term.variable.values.shifted(term.offset) for term in condition.terms]
        if prod(map(len, domains)) > _MOST_TRIED:
            raise Unsupported(f"has no Python for the constraint {type(condition).__name__}; choose another --format")
        rows = [values for values in product(*domains) if condition.holds(values)]
        return f"{self._imported(stated.Table)}({self._list(condition.terms)}, {rows})"


class Notation(_Writer):
    """A model's constraints for a person to read, with these `names` for its variables. `spelt` writes a value."""

    def __init__(self, model: Model, names: Sequence[str], spelt: Callable[[int, int], str]) -> None:
        super().__init__(model)
        self._names = list(names)
        self._spelt = spelt

    def of(self, constraint: Condition) -> str:
        return self._text(constraint)

    def _imported(self, thing: type | str) -> str:
        """A global constraint has the name of the method that adds it."""
        name = thing if isinstance(thing, str) else thing.__name__
        return "_".join(re.findall(r"2D|.[a-z]*", name)).lower()

    def _condition(self, condition: Condition) -> str:
        match condition, condition.operands:
            case Comparison(relation="==" | "!=" as relation), [Term(offset=0) as term, Constant(number=number)]:
                return f"{self._text(term)} {relation} {self._spelt(term.variable.index, number)}"
            case stated.Linear() as linear, operands:
                total = Sum(zip(linear.coefficients, operands, strict=True))
                return f"{self._text(total)} {linear.relation} {linear.bound}"
            case Junction(symbol=symbol), [_, _, *_] as operands:
                return f" {symbol} ".join(map(self._claim, operands))
            case Not(), _:
                return self._claim(condition)
            case Within() as within, operands:
                return f"{self._operands(operands)[0]} in {self._domain(within.values)}"
        return super()._condition(condition)

    def _claim(self, condition: Expression) -> str:
        """An operand of &, | or ~. A Boolean variable stands for itself."""
        match condition, condition.operands:
            case Not(), [operand]:
                return f"~{self._claim(operand)}"
            case Comparison(relation="=="), [Term(offset=0, span=(0, 1)) as flag, Constant(number=0 | 1 as value)]:
                if self._spelt(flag.variable.index, value) == str(value):
                    return "~" * (1 - value) + self._text(flag)
        return f"({self._text(condition)})"

    def _as_table(self, condition: Condition) -> str:
        return f"{self._imported(type(condition))}({self._list(condition.operands)})"


def plus(text: str, constant: int) -> str:
    """The text of a sum, such as x + 1 or x - 1."""
    if constant == 0:
        return text
    return f"{text} + {constant}" if constant > 0 else f"{text} - {-constant}"


def _identifier(name: str, index: int) -> str:
    """A name for Python that hides nothing that the file needs, such as a class."""
    plain = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
    is_taken = iskeyword(plain) or hasattr(builtins, plain) or plain in ("model", *_PUBLIC)
    if not plain.isidentifier() or is_taken or re.match(r"[A-Z][a-z]", plain):
        return f"v{index}"
    return plain
