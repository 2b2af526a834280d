"""What the harness may assume of a backend before it has run any of its code."""

from dataclasses import dataclass

from solvers.registry import Origin, Spec


@dataclass(frozen=True)
class Capabilities:
    """The defaults assume the least, as befits code from outside."""

    trusted: bool = False  # it may be loaded in the command's own process, gives plain data, and remembers no answer
    fork_safe: bool = False  # it keeps no threads, so a warm worker may be forked without looking for any
    warms_up: bool = True  # it has imports or compilation to pay for before a run is timed
    starts_program: bool = False  # each search is a new process: start-up is in its time, and no state outlives it


def capabilities_of(spec: Spec | None) -> Capabilities:
    """`spec` is None for a Solver object of the user's."""
    if spec and spec.origin is Origin.CPBENCH:
        declared = spec.load()
        return Capabilities(trusted=True, fork_safe=not declared.keeps_threads, starts_program=bool(declared.programs))
    if spec and (spec.origin is Origin.PROGRAM or spec.is_javascript):
        return Capabilities(fork_safe=True, warms_up=False, starts_program=True)
    return Capabilities()
