"""`cpbench export`."""

import sys
from argparse import Namespace

from experiments.cli.inputs import one_instance, one_spec
from experiments.cli.terminal import Exit, note
from experiments.isolation.backend import Backend
from solvers.backends.sat import Sat
from solvers.backends.sat.dimacs import dimacs
from solvers.errors import InputError, Unsupported


def export(options: Namespace) -> Exit:
    backend = Backend.of(one_spec(options, "sat"))
    if not backend.capabilities.trusted or not isinstance(solver := backend.create()[0], Sat):
        raise InputError(f"export writes the encoding of sat, such as -b sat:amo=product, not that of {backend.label}")
    problem = one_instance(options, "export").problem
    if reason := backend.refusal(problem, "count"):
        raise InputError(f"sat {reason}")
    if problem.sense:
        note("DIMACS has no objective, so only the constraints are written")
    try:
        sys.stdout.writelines(f"{line}\n" for line in dimacs(problem, solver.amo))
    except Unsupported as error:
        raise InputError(f"sat {error}") from None
    return Exit.DONE
