"""CP-SAT's own parameters as options of `cpsat`: which are refused and why, and the types of the rest.

A parameter that merely stopped a search early could not pass for an answer, since search.py accepts only the statuses
OPTIMAL and INFEASIBLE. The dangerous ones are those with which CP-SAT gives such a status untruly.
"""

import json
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from solvers.errors import InputError, unknown
from solvers.registry import TRUTH

_REASONS = {
    "several workers on one enumeration lose and repeat solutions; use threads": (
        "workers num_workers num_search_workers"
    ),
    "the count would be partial; use --timeout or --limit": (
        "max_time_in_seconds max_deterministic_time max_num_deterministic_batches max_number_of_conflicts "
        "stop_after_first_solution stop_after_presolve stop_after_root_propagation"
    ),
    "the count would be partial; use --memory": "max_memory_in_mb",
    "with a gap, CP-SAT calls a solution optimal that is not": "absolute_gap_limit relative_gap_limit",
    "counting needs it": "enumerate_all_solutions",
    "without it, presolve removes solutions": "keep_all_feasible_solutions_in_presolve",
    "without it, a solution may leave variables open, and stand for several": "instantiate_all_variables",
    "with it, CP-SAT leaves out solutions that are symmetric to others": "fill_tightened_domains_in_response",
    "fixing variables removes solutions": "fix_variables_to_their_hinted_value",
    "it can leave no complete search, and so no proof": (
        "use_lns_only use_ls_only use_probing_search filter_subsolvers ignore_subsolvers"
    ),
    "without it, rounding errors can remove solutions": "use_exact_lp_reason",
    "CP-SAT's own notes say that it can give wrong answers": "use_optional_variables use_pb_resolution",
    "an interrupt would pass a partial count off as the end": "catch_sigint_signal",
    "the parameters within it could not be checked": "subsolver_params",
    "CP-SAT sets it for its own workers": "use_shared_tree_search",
    "it is for testing CP-SAT itself, and can cut a search short or crash it": (
        "disable_constraint_expansion debug_postsolve_with_full_solver debug_max_num_presolve_operations "
        "debug_crash_on_bad_hint debug_crash_if_presolve_breaks_hint debug_crash_if_lrat_check_fails"
    ),
    "its proofs cover only some models, and it stops on the others": (
        "check_lrat_proof check_merged_lrat_proof output_lrat_proof check_drat_proof output_drat_proof"
    ),
}
REFUSED = {name: reason for reason, names in _REASONS.items() for name in names.split()}

# These replace the search that lists each solution once. They are sound when optimising.
ONLY_TO_OPTIMIZE = ("interleave_search", "subsolvers", "extra_subsolvers")


def checked(given: Mapping[str, Any], other_options: Sequence[str]) -> dict[str, Any]:
    """Each parameter's value in its own type, with a choice as its name.

    Raises InputError for a parameter that is refused or unknown, or a value that CP-SAT does not accept.
    """
    from ortools.sat.python import cp_model

    fields = _fields()
    parameters: dict[str, Any] = {}
    for name, value in given.items():
        if name in REFUSED:
            raise InputError(f"cpsat refuses the option {name!r}: {REFUSED[name]}")
        if name not in fields:
            near = get_close_matches(name.lower(), [*other_options, *fields], n=1)
            raise unknown("cpsat option", name, near or [*other_options, "or CP-SAT's own parameters"])
        if fields[name].is_repeated:  # a comma would end the option
            values = value.split("+") if isinstance(value, str) else value
            parameters[name] = [_typed(fields[name], str(each)) for each in values]
        else:
            parameters[name] = _typed(fields[name], str(value))

    solver = cp_model.CpSolver()
    set_parameters(solver, parameters | {"num_workers": 1, "log_search_progress": False})
    if solver.solve(cp_model.CpModel()) == cp_model.MODEL_INVALID:
        raise InputError(f"CP-SAT refuses these parameters: {solver.solution_info()}")
    return parameters


def _typed(field: Any, text: str) -> bool | int | float | str:
    if field.enum_type:
        for choice in field.enum_type.values:
            if text.upper() in (choice.name, str(choice.number)):
                return str(choice.name)
        raise unknown(f"cpsat {field.name}", text, map(str.lower, field.enum_type.values_by_name))
    if field.type == field.TYPE_STRING:
        return text
    if field.type == field.TYPE_BOOL:
        if text.lower() not in TRUTH:
            raise unknown(f"cpsat {field.name}", text, ["true", "false"])
        return TRUTH[text.lower()]
    is_fraction = field.type == field.TYPE_DOUBLE
    try:
        number = float(text) if is_fraction else int(text)
    except ValueError:
        kind = "a number" if is_fraction else "a whole number"
        raise InputError(f"cpsat {field.name} must be {kind}, not {text!r}") from None
    bits = 32 if field.type == field.TYPE_INT32 else 64
    if not is_fraction and not -(2 ** (bits - 1)) <= number < 2 ** (bits - 1):
        raise InputError(f"cpsat {field.name} must fit in {bits} bits, and {text} does not")
    return number


def set_parameters(solver: Any, parameters: Mapping[str, Any]) -> None:
    """Give a CpSolver these parameters. A choice is given by its name, which only their text format can take."""
    for name, value in parameters.items():
        if isinstance(value, str | list):
            text = json.dumps(value, ensure_ascii=False)
            if _fields()[name].enum_type:
                text = text.replace('"', "")
            solver.parameters.merge_text_format(f"{name}: {text}")
        else:
            setattr(solver.parameters, name, value)


def _fields() -> Any:
    from ortools.sat.sat_parameters_pb2 import SatParameters

    return SatParameters.DESCRIPTOR.fields_by_name
