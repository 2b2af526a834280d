"""The variables of a MiniZinc file that we write: their names, their arrays and their domains."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, product
from math import prod
from typing import NamedTuple

from solvers.flat.model import FlatModel
from solvers.formats.flatzinc.writer import LONGEST_SET, SHOWN, gaps_in, numbered_name, type_of
from solvers.modelling.domain import Domain

# MiniZinc's keywords, those of FlatZinc's parsers, and what the standard library and Gecode's declare.
_RESERVED = re.compile(
    rf"""
      ann | annotation | any | array | bool | case | constraint | default | diff | div | else | elseif | endif | enum
    | false | float | function | if | in | include | infinity | int | intersect | let | list | maximize | minimize
    | mod | not | of | op | opt | output | par | predicate | record | satisfy | set | show | show_cond | solve | string
    | subset | superset | symdiff | test | then | true | tuple | type | union | var | variant_record | where | xor
    | (anti_)?first_fail | dom_w_deg | impact | (input|random)_order | largest(_smallest)? | smallest(_largest)?
    | max_regret | most_constrained | occurrence | random | complete | restart_none | (in|out)domain(_\w+)?
    | (action|activity|afc)_(size_)?(min|max) | bounds | domain | (bounds|domain|value)_propagation
    | add_to_output | annotated_expression | array_check_form | cache_result | computed_domain | debug_mode
    | domain_change_constraint | empty_annotation | is_defined_var | is_reverse_map | maybe_partial | no_cse
    | no_output | output_only | output_var | var_is_introduced | explain_(greedy|minimal) | (discard|store)_explanations
    | (cpbench|ctx|fzn|mzn|promise)_\w+ | X_INTRODUCED\w* | NEURON_TYPE | NT_\w+ | {SHOWN}
    """,
    re.VERBOSE,
)
_IDENTIFIER = re.compile("[A-Za-z][A-Za-z0-9_]*")
_ARRAY_ENTRY = re.compile(r"([^[]+)((?:\[(?:0|[1-9][0-9]{0,8})\]){1,6})")  # MiniZinc has up to six dimensions


class Declaration(NamedTuple):
    """One variable, or an array of them, which has `index_sets`."""

    given: str  # the name in the model
    variables: Sequence[int]
    index_sets: Sequence[range] = ()


def declarations_of(model: FlatModel) -> Iterator[Declaration]:
    """The model's own variables. Those with names such as x[0][0], x[0][1] and so on make an array again."""
    outputs = set(model.outputs)

    def array_of(variable: int) -> tuple[str, bool]:
        entry = _ARRAY_ENTRY.fullmatch(model.name(variable))
        return entry[1] if entry else "", variable in outputs  # an array is shown whole, or not at all

    for (name, _), group in groupby(range(model.declared), array_of):
        variables = list(group)
        if name and (index_sets := _index_sets([model.name(variable) for variable in variables])):
            yield Declaration(name, variables, index_sets)
        else:
            yield from one_by_one(model, variables)


def one_by_one(model: FlatModel, variables: Sequence[int]) -> list[Declaration]:
    return [Declaration(model.name(variable), [variable]) for variable in variables]


def _index_sets(names: Sequence[str]) -> list[range]:
    """The ranges that these entries fill, row by row. There are none if they do not."""
    places = [tuple(map(int, re.findall(r"\[(\d+)\]", name))) for name in names]
    ranges = [range(first, last + 1) for first, last in zip(places[0], places[-1], strict=False)]
    if prod(map(len, ranges)) == len(places) and list(product(*ranges)) == places:
        return ranges
    return []


def identifiers_for(declarations: Sequence[Declaration], kept: int) -> list[str]:
    """A different identifier for each. The first `kept` keep their names where MiniZinc allows."""
    chosen: dict[str, int] = {}  # for each identifier, the place of its declaration
    for place, declaration in enumerate(declarations[:kept]):
        if _IDENTIFIER.fullmatch(declaration.given) and not _RESERVED.fullmatch(declaration.given):
            chosen.setdefault(declaration.given, place)
    settled = set(chosen.values())
    for place, declaration in enumerate(declarations):
        if place not in settled:
            name = numbered_name(declaration.given, declaration.variables[0])
            while name in chosen:
                name += "_"
            chosen[name] = place
    return sorted(chosen, key=chosen.__getitem__)


def entry_names(identifier: str, declaration: Declaration) -> list[str]:
    """How each of its variables is written."""
    if not declaration.index_sets:
        return [identifier]
    return [f"{identifier}[{','.join(map(str, place))}]" for place in product(*declaration.index_sets)]


def declaration_lines(
    identifier: str, declaration: Declaration, domains: Sequence[Domain], annotation: str, remark: str
) -> Iterator[str]:
    """An array has one domain, so an entry with fewer values gets a constraint. `remark` becomes a comment."""
    own = [domains[variable] for variable in declaration.variables]
    common = Domain.covering(span for domain in set(own) for span in domain.intervals)
    kind = f"var {type_of(common)}"
    if declaration.index_sets:
        index_sets = ", ".join(f"{indexes[0]}..{indexes[-1]}" for indexes in declaration.index_sets)
        kind = f"array[{index_sets}] of {kind}"
    comment = remark and f"  % {json.dumps(remark)}"  # as a JSON string, it cannot break out of its line
    yield f"{kind}: {identifier}{annotation};{comment}"

    for name, domain in zip(entry_names(identifier, declaration), own, strict=True):
        if len(domain) == 1 and domain != common:
            yield f"constraint {name} = {domain.low};"
        elif domain != common:
            yield f"constraint {name} in {type_of(domain)};"
        if len(domain) > LONGEST_SET:
            for low, high in gaps_in(domain):
                yield f"constraint {name} < {low} \\/ {name} > {high};"
