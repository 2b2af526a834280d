"""Instance files as release 1.1 read them, so that its checkpoints and results folders still know them.

That release decomposed cardinalities, rectangles and optional tasks, and put a MiniZinc model's outputs in another
order. The count was the same, but the hash in a checkpoint was not.
"""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from solvers.errors import InputError
from solvers.formats.minizinc import reader as minizinc
from solvers.formats.minizinc.compiler import CONFIGURATION
from solvers.formats.xcsp3 import reader as xcsp3
from solvers.formats.xcsp3 import words
from solvers.formats.xcsp3.constraints import CONSTRAINTS
from solvers.formats.xcsp3.constraints.globals import DisjointBoxes
from solvers.formats.xcsp3.expressions import among
from solvers.formats.xcsp3.parts import Parts
from solvers.formats.xcsp3.variables import Xcsp3Model
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Condition, Sum
from solvers.modelling.logic import Within
from solvers.problem import Problem

_NEWER_LIBRARY_FILES = ("fzn_diffn*", "fzn_global_cardinality*", "fzn_*_opt*")
_NUMBER = re.compile(r"-?[0-9]+")  # as the name of a variable that stands for a fixed output


def identity_in_release_1_1(problem: Problem) -> dict[str, Any] | None:
    """It reads the file again. None if the problem is no such file, or had other solutions in that release."""
    try:
        if isinstance(problem, minizinc.MiniZincModel):
            return _of_minizinc(problem)
        if isinstance(problem, Xcsp3Model) and problem.source:
            constraints = CONSTRAINTS | {"cardinality": _cardinality, "noOverlap": _no_overlap}
            return xcsp3.model_of(problem.source.data, Path(), constraints).identity()
    except InputError:  # then that release could not read it either
        pass
    return None


def _of_minizinc(model: minizinc.MiniZincModel) -> dict[str, Any] | None:
    with TemporaryDirectory(prefix="cpbench-") as folder:
        ignored = shutil.ignore_patterns(*_NEWER_LIBRARY_FILES)
        shutil.copytree(CONFIGURATION.with_name("library"), Path(folder, "library"), ignore=ignored)
        former = minizinc.compile_model(model.files, model.shown_as, Path(shutil.copy(CONFIGURATION, folder)))
    if _open_outputs(former) != _open_outputs(model):  # a shard knows its variables by their indexes
        return None

    # The outputs were the variables that the FlatZinc marks, and a variable for each number among them.
    identity = former.identity()
    variables = [(name, values) for name, values in identity["variables"] if not _NUMBER.fullmatch(name)]
    if {name for name in former.marked if not _NUMBER.fullmatch(name)} != set(_open_outputs(former).values()):
        return None
    for number in dict.fromkeys(filter(_NUMBER.fullmatch, former.marked)):
        variables.append((number, [(int(number), int(number))]))
    places = {name: place for place, (name, _) in enumerate(variables)}
    return identity | {"variables": variables, "outputs": [places[name] for name in former.marked]}


def _open_outputs(model: minizinc.MiniZincModel) -> dict[int, str]:
    names = {output.index: model.compiled_names.get(output.name, output.name) for output in model.outputs}
    return {index: name for index, name in names.items() if not _NUMBER.fullmatch(name)}


def _cardinality(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms()
    values = parts.terms("values")
    for value, wanted in zip(values, parts.words("occurs"), strict=True):
        times = Sum((1, among(term, [value])) for term in terms)
        if ".." in wanted:
            yield Within(times, Domain.between(*words.span(wanted)) & Domain.between(0, len(terms)))
        else:
            yield times == parts.parse(wanted)
    if parts.one("values").flag("closed"):
        yield from (among(term, values) for term in terms)


def _no_overlap(parts: Parts) -> Iterator[Condition]:
    if parts.text("origins").startswith("("):
        yield DisjointBoxes(parts.matrix("origins"), parts.matrix("lengths"), parts.node.flag("zeroIgnored", True))
    else:
        yield from CONSTRAINTS["noOverlap"](parts)
