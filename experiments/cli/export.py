"""`cpbench export`, and the formats that a problem can be written in."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

from experiments.cli.inputs import one_instance, one_spec
from experiments.cli.terminal import Exit, note
from experiments.isolation.backend import Backend
from solvers.backends.sat import Sat
from solvers.backends.sat.dimacs import dimacs
from solvers.errors import InputError, Unsupported, unknown
from solvers.formats.flatzinc.writer import write as write_flatzinc
from solvers.formats.instance import ReadModel
from solvers.formats.minizinc.writer import write as write_minizinc
from solvers.formats.python_writer import write as write_python
from solvers.formats.xcsp3.writer import write as write_xcsp3
from solvers.modelling.model import Model
from solvers.problem import Problem
from solvers.search.general import LARGEST_MODEL

Writer: TypeAlias = Callable[[Problem], Iterator[str]]  # from a problem to the lines of its file

WRITERS: dict[str, Writer] = {
    "dimacs": dimacs,
    "flatzinc": write_flatzinc,
    "minizinc": write_minizinc,
    "python": write_python,
    "xcsp3": write_xcsp3,
}


def writer_for(format: str) -> Writer:
    """The writer of the format with this name. Raises InputError if there is none."""
    if format not in WRITERS:
        raise unknown("format", format, WRITERS)
    return WRITERS[format]


def export(options: Namespace) -> Exit:
    options.format = options.format or "dimacs"
    write = _writer(options)
    problem = one_instance(options, "export").problem
    if not isinstance(problem, Model) and problem.model_size > LARGEST_MODEL:
        raise InputError(f"the model of {problem.name} {problem.label} has over {LARGEST_MODEL:,} values, the limit")
    for loss in [*problem.losses, *problem.hint_losses] if isinstance(problem, ReadModel) else ():
        note(loss)
    try:
        sys.stdout.writelines(f"{line}\n" for line in write(problem))
    except Unsupported as error:
        raise InputError(f"the writer of {options.format} {error}") from None
    return Exit.DONE


def _writer(options: Namespace) -> Writer:
    write = writer_for(options.format)
    if not options.backend:
        return write
    if write is not dimacs:
        raise InputError(f"-b chooses the SAT encoding, so it does not go with --format {options.format}")
    backend = Backend.of(one_spec(options, "sat"))
    if not backend.capabilities.trusted or not isinstance(solver := backend.create()[0], Sat):
        raise InputError(f"export writes the encoding of sat, such as -b sat:amo=product, not that of {backend.label}")
    return partial(dimacs, amo=solver.amo)
