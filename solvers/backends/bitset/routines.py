"""Compiling the whole engine at once, so that no later model has to wait for a part of it."""

import gc
import logging
from functools import cache
from importlib import import_module

from solvers.kernels.records import Routine
from solvers.sources import ROOT, source_files


@cache
def load_routines() -> None:
    """From disk, if they have been compiled before."""
    names = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in source_files(__package__)]
    members = [member for name in names for member in vars(import_module(name.removesuffix(".__init__"))).values()]
    routines = dict.fromkeys(member for member in members if isinstance(member, Routine))
    if not all(routine.is_on_disk() for routine in routines):
        logging.getLogger("solvers").warning("compiling bitset, once for all models; it takes up to a minute")
    was_collecting = gc.isenabled()
    gc.disable()  # the compiler makes many objects that last, and would spend seconds looking them over
    try:
        for routine in routines:
            routine.load()
    finally:
        if was_collecting:
            gc.enable()
