"""Annotations, as hints. They change no answer, so one that has no equal here is recorded as lost, and not refused."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from solvers.errors import InputError
from solvers.formats.flatzinc.syntax import Call, Unknown
from solvers.formats.instance import ReadModel
from solvers.modelling.expression import Expression
from solvers.modelling.hints import ORDER_NAMES, PROPAGATION_NAMES, VALUES_NAMES, Propagation

_ORDERS = {name: order for order, name in ORDER_NAMES.items()}
_VALUES = {name: values for values, name in VALUES_NAMES.items()}
_PROPAGATION: dict[str, Propagation] = {
    **{name: strength for strength, name in PROPAGATION_NAMES.items()},
    "val": "value",  # Gecode's name
    "bounds_propagation": "bounds",
    "domain_propagation": "domain",
}
# These annotations of a constraint, and those that start with mzn_ or ctx_, ask nothing of the search.
_REMARKS = ("defines_var", "domain_change_constraint", "constraint_name", "expression_name", "maybe_partial")


def propagation_in(annotations: Sequence[str], model: ReadModel) -> Propagation | None:
    """The strength that a constraint's annotations ask for."""
    strength = None
    for name in annotations:
        if name in _PROPAGATION:
            strength = _PROPAGATION[name]
        elif name not in _REMARKS and not name.startswith(("mzn_", "ctx_")):
            _lose(model, f"the annotation {name} was dropped")
    return strength


def add_hints(model: ReadModel, annotations: Sequence[Call], variables: Mapping[Unknown, Expression]) -> None:
    """Add what the solve item's annotations ask for."""
    for annotation in _in_turn(annotations):
        try:
            _add_hint(model, annotation, variables)
        except InputError:
            name = annotation.name if isinstance(annotation, Call) else annotation
            _lose(model, f"the annotation {str(name)[:40]} was dropped")


def _add_hint(model: ReadModel, annotation: Any, variables: Mapping[Unknown, Expression]) -> None:
    """Raises InputError if the annotation has no equal here."""
    match annotation:
        case Call("int_search" | "bool_search", [list(terms), str(order), str(values), *exploration]):
            chosen = [part for term in terms if isinstance(term, Unknown) for part in variables[term].variables()]
            order = _known(order, _ORDERS, "input_order", model)
            values = _known(values, _VALUES, "indomain_min", model)
            if exploration not in ([], ["complete"]):
                _lose(model, "an incomplete search was replaced by a complete one")
            if chosen:
                model.search(chosen, _ORDERS[order], _VALUES[values])
        case Call("restart_constant", [int(scale)]):
            model.restart("constant", scale)
        case Call("restart_linear", [int(scale)]):
            model.restart("linear", scale)
        case Call("restart_luby", [int(scale)]):
            model.restart("luby", scale)
        case Call("restart_geometric", [base, int(scale)]):
            model.restart("geometric", scale, base)
        case Call("restart_none") | "restart_none":
            pass
        case _:
            raise InputError("it is not a standard search annotation")


def _in_turn(annotations: Sequence[Any]) -> Iterator[Any]:
    for annotation in annotations:
        match annotation:
            case Call("seq_search", [list(stages)]):
                yield from _in_turn(stages)
            case _:
                yield annotation


def _known(name: str, known: Mapping[str, object], default: str, model: ReadModel) -> str:
    if name in known:
        return name
    _lose(model, f"{name} was replaced by {default}")
    return default


def _lose(model: ReadModel, sentence: str) -> None:
    if sentence not in model.hint_losses:
        model.hint_losses.append(sentence)
