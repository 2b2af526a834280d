"""An XCSP3 instance as a Model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from solvers.errors import InputError
from solvers.formats.files import DEEPEST_NESTING, read_bytes
from solvers.formats.instance import Source
from solvers.formats.xcsp3 import words
from solvers.formats.xcsp3.constraints import CONSTRAINTS, DECOMPOSED
from solvers.formats.xcsp3.constraints.counting import distinct_values, weighted_sum
from solvers.formats.xcsp3.document import Document, Node
from solvers.formats.xcsp3.expressions import product
from solvers.formats.xcsp3.parts import Parts
from solvers.formats.xcsp3.variables import Names, Xcsp3Model
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Condition, Expression, Sum
from solvers.modelling.model import no_collection
from solvers.modelling.origins import Origin
from solvers.modelling.selection import Maximum, Minimum

Readers: TypeAlias = Mapping[str, Callable[[Parts], Iterator[Condition]]]  # by the tag of a constraint

_OBJECTIVES = ["expression", "sum", "product", "minimum", "maximum", "nValues", "lex"]
_ADVICE = ["varHeuristic", "valHeuristic", "filtering", "prepro", "search", "restarts"]  # these change no answer


def read_model(path: Path) -> Xcsp3Model:
    return model_of(read_bytes(path), path, CONSTRAINTS)


def model_of(data: bytes, path: Path, constraints: Readers) -> Xcsp3Model:
    """The model in a file's content. `constraints` has the function that reads each kind. Raises InputError."""
    document = Document()
    try:
        with no_collection():
            return _Reader(Xcsp3Model(Source("xcsp3", data)), path, constraints).instance(document.parse(data))
    except InputError as error:
        raise InputError(f"{path}:{document.line}: {error}") from None


class _Reader:
    def __init__(self, model: Xcsp3Model, path: Path, constraints: Readers) -> None:
        self._readers = constraints
        self._model = model
        self._path = path
        self._names = Names(model)
        self._objective: tuple[str, Expression] | None = None
        self._decisions: list[str] = []
        self._outputs: list[Expression] | None = None

    def instance(self, root: Node) -> Xcsp3Model:
        if root.tag != "instance":
            raise InputError(f"this is not an XCSP3 instance: it starts with <{root.tag[:40]}>, not <instance>")
        root.attribute("format", among=["XCSP3"])
        kind = root.attribute("type", among=["CSP", "COP"])
        root.finish()
        sections: dict[str, Callable[[Node], None]] = {
            "variables": self._variables,
            "constraints": self._constraints,
            "objectives": self._objectives,
            "annotations": self._annotations,
        }
        for section in root.each_child():
            if section.tag not in sections:
                raise section.unsupported(root)
            sections.pop(section.tag)(section)
        root.document.line = root.line
        if "variables" in sections:
            raise InputError("the instance has no <variables>")
        if kind == "COP" and not self._objective:
            raise InputError("the instance is of type COP, but has no objective")
        return self._finished()

    def _finished(self) -> Xcsp3Model:
        model = self._model
        self._names.hand_over()
        if self._objective:
            sense, objective = self._objective
            getattr(model, sense)(objective)
        if decisions := [self._names.used[name] for name in self._decisions if name in self._names.used]:
            model.search(decisions, order="first-fail")
        if self._outputs is not None:
            model.output(self._outputs)
        if model.has_hidden_variables:
            model.notes.append("solutions that agree on the variables in <output> count as one")
        return model

    def _variables(self, section: Node) -> None:
        for node in section.each_child():
            if node.tag not in ("var", "array"):
                raise node.unsupported(section)
            self._names.declare(node)

    # Constraints

    def _constraints(self, parent: Node, depth: int = 0, block_name: str | None = None) -> None:
        """A constraint with no name of its own has that of the nearest block around it."""
        if depth > DEEPEST_NESTING:
            raise InputError(f"blocks are nested more than {DEEPEST_NESTING} deep, the limit")
        for node in parent.each_child():
            name = node.title or block_name
            if node.tag == "block":
                self._constraints(node, depth + 1, name)
            elif node.tag == "group":
                self._group(node, name)
            elif node.tag == "slide":
                self._slide(node, name)
            else:
                _require_known(node)
                self._post(node, None, name, node.line)

    def _post(self, node: Node, arguments: Sequence[str] | None, name: str | None, line: int) -> None:
        origin = Origin(name, f"{self._path}:{line}")
        self._model.adopt_constraints(origin, self._readers[node.tag](Parts(node, self._names, arguments)))
        if node.tag in DECOMPOSED:
            self._model.note_decomposed(node.tag)

    def _group(self, group: Node, name: str | None) -> None:
        if len(group.content) < 2:
            raise InputError("<group> needs a constraint, and then <args>")
        children = group.walk()
        template = next(children)
        _require_known(template)
        numbered, takes_more = template.parameters
        for node in children:
            if node.tag != "args":
                raise node.unsupported(group)
            arguments = self._names.spelled_out(node.text)
            if len(arguments) < numbered or (len(arguments) > numbered and not takes_more):
                raise InputError(f"<args> has {len(arguments)} items, but its constraint takes {numbered}")
            self._post(template, arguments, node.title or template.title or name, node.line)
            node.finish()
        template.finish()

    def _slide(self, slide: Node, name: str | None) -> None:
        if len(slide.children) < 2:
            raise InputError("<slide> needs a <list>, and then a constraint")
        *lists, template = slide.children
        _require_known(template)
        arguments = None
        for arguments in self._windows(slide, lists, template.parameters[0]):
            self._post(template, arguments, template.title or name, slide.line)
        if arguments is None:  # the list is shorter than one window
            template.excuse()

    def _windows(self, slide: Node, lists: list[Node], arity: int) -> Iterator[list[str]]:
        """The arguments of each constraint of a slide."""
        is_circular = slide.flag("circular")
        tracks = []
        for node in lists:
            if node.tag != "list":
                raise node.unsupported(slide)
            offset = words.number(node.attribute("offset", "1"))
            collect = words.number(node.attribute("collect", str(arity if len(lists) == 1 else 1)))
            if min(offset, collect) < 1:
                raise InputError("in <slide>, offset and collect must be at least 1")
            words.require_few(collect)
            items = self._names.spelled_out(node.text)
            starts = range(0, len(items) if is_circular else len(items) - collect + 1, offset)
            tracks.append((items, starts, collect))
        collected = sum(collect for _, _, collect in tracks)
        if collected < arity or (collected > arity and not slide.children[-1].parameters[1]):
            raise InputError(f"<slide> collects {collected} items, but its constraint takes {arity}")
        steps = len(tracks[0][1])
        if any(len(starts) < steps for _, starts, _ in tracks):
            raise InputError("a list of <slide> runs out before its first list does")
        for step in range(steps):
            yield [items[(starts[step] + k) % len(items)] for items, starts, collect in tracks for k in range(collect)]

    # What is asked

    def _objectives(self, section: Node) -> None:
        for node in section.each_child():
            if node.tag not in ("minimize", "maximize"):
                raise node.unsupported(section)
            if self._objective:
                raise InputError("several objectives are not supported")
            self._objective = node.tag, self._objective_in(Parts(node, self._names))

    def _objective_in(self, parts: Parts) -> Expression:
        kind = parts.node.attribute("type", "expression", _OBJECTIVES)
        if kind == "expression":
            return parts.term("function")
        terms = parts.terms()
        if kind == "sum":
            return weighted_sum(parts, terms, "coeffs") if parts.has("coeffs") else Sum((1, term) for term in terms)
        if parts.has("coeffs"):
            coefficients = parts.terms("coeffs")
            parts.require_one_length(terms, coefficients)
            terms = [term * factor for term, factor in zip(terms, coefficients, strict=True)]
        match kind:
            case "product":
                return product(*terms)
            case "minimum":
                return Minimum(terms)
            case "maximum":
                return Maximum(terms)
            case "nValues":
                return distinct_values(terms, Domain())
        self._model.has_lex_objective = True
        self._model.notes.append("the lex objective is shown as one number, whose digits are its terms")
        return _as_digits(terms)

    def _annotations(self, section: Node) -> None:
        for node in section.each_child():
            if node.tag == "decision":
                self._decisions += map(self._names.one_name, self._names.spelled_out(node.text))
            elif node.tag == "output" and self._outputs is None:
                names = map(self._names.one_name, self._names.spelled_out(node.text))
                self._outputs = list(map(self._names.leaf, names))
            elif node.tag in _ADVICE:
                self._model.notes.append(f"the annotation <{node.tag}> changes no answer, and is not followed")
                self._model.hint_losses.append(f"the annotation <{node.tag}> was dropped")
                node.excuse()
            else:
                raise node.unsupported(section)


def _require_known(node: Node) -> None:
    if node.tag not in CONSTRAINTS:
        node.document.line = node.line
        raise InputError(f"the constraint <{node.tag[:40]}> is not supported")


def _as_digits(terms: Sequence[Expression]) -> Expression:
    """A number that orders lists of values as a dictionary does."""
    number = Sum()
    weight = 1
    for term in reversed(terms):
        low, high = term.span
        number = number.plus(term - low, weight)
        weight *= high - low + 1
    return number
