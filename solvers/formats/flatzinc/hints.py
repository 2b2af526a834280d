"""Search annotations, as hints. They change no answer, so one that has no equal here gets a note and no refusal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from solvers.formats.flatzinc.syntax import Call, Unknown
from solvers.formats.instance import ReadModel
from solvers.modelling.expression import Expression
from solvers.modelling.model import Order, Values

ORDER_NAMES: dict[Order, str] = {
    "input": "input_order",
    "first-fail": "first_fail",
    "smallest": "smallest",
    "largest": "largest",
}
VALUES_NAMES: dict[Values, str] = {"min": "indomain_min", "max": "indomain_max"}

_ORDERS = {name: order for order, name in ORDER_NAMES.items()}
_VALUES: dict[str, Values] = {"indomain": "min", "indomain_min": "min", "indomain_max": "max"}
_NEAREST = {
    "dom_w_deg": "first_fail",
    "most_constrained": "first_fail",
    "indomain_reverse_split": "indomain_max",
    "outdomain_min": "indomain_max",
}


def add_hints(model: ReadModel, annotations: Sequence[Call], variables: Mapping[Unknown, Expression]) -> None:
    changes: list[str] = []
    for stage in _stages(annotations):
        match stage:
            case Call("int_search" | "bool_search", [list(terms), str(order), str(values), *_]):
                chosen = [part for term in terms if isinstance(term, Unknown) for part in variables[term].variables()]
                order = _known(order, _ORDERS, "input_order", changes)
                values = _known(values, _VALUES, "indomain_min", changes)
                if chosen:
                    model.search(chosen, _ORDERS[order], _VALUES[values])
            case Call(name) | str(name):
                changes.append(f"{name} is left out")
    if changes:
        model.notes.append(f"in the search hint, {', '.join(dict.fromkeys(changes))}")


def _stages(annotations: Sequence[Any]) -> Iterator[Any]:
    for annotation in annotations:
        match annotation:
            case Call("seq_search", [list(stages)]):
                yield from _stages(stages)
            case _:
                yield annotation


def _known(name: str, known: Mapping[str, object], default: str, changes: list[str]) -> str:
    if name in known:
        return name
    nearest = _NEAREST[name] if _NEAREST.get(name) in known else default
    changes.append(f"{name} is taken as {nearest}")
    return nearest
