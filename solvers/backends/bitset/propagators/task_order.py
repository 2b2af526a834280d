"""A flag that says which of two tasks comes first. Branching on it settles more than choosing a start would.

Cost: constant.
See Baptiste, Le Pape and Nuijten, "Constraint-Based Scheduling", 2001, on the disjunctive constraint.
"""

from dataclasses import dataclass

from solvers.backends.bitset.core.domains import high, is_fixed, low
from solvers.backends.bitset.core.engine import FAILURE_WEIGHT, Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import at_least, at_most, restrict
from solvers.backends.bitset.core.schedule import BOUNDS, BY_VALUES, ENTAILED, retire, variable
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine


@dataclass(frozen=True)
class TaskOrder:
    """The flag is 1 if the first task ends before the second starts, and 0 for the reverse. Both take time."""

    variables: tuple[int, ...]  # the flag, and then each task's start and duration


def post(layout: Layout, constraint: TaskOrder) -> None:
    layout.post(task_order, constraint.variables, BOUNDS, (), unless_apart.address)


@inlined
def _in_order(engine: Engine, propagator: int, flag_value: int) -> tuple[int, int, int]:
    """The start and the duration of the earlier task, and the start of the later."""
    earlier = 3 - 2 * flag_value
    start = variable(engine, propagator, earlier)
    return start, variable(engine, propagator, earlier + 1), variable(engine, propagator, 4 - earlier)


@inlined
def _is_possible(engine: Engine, propagator: int, flag_value: int) -> bool:
    start, duration, later = _in_order(engine, propagator, flag_value)
    return low(engine, start) + low(engine, duration) <= high(engine, later)


@inlined
def _is_certain(engine: Engine, propagator: int, flag_value: int) -> bool:
    start, duration, later = _in_order(engine, propagator, flag_value)
    return high(engine, start) + high(engine, duration) <= low(engine, later)


@Routine
def task_order(engine: Engine, propagator: int) -> bool:
    flag = variable(engine, propagator, 0)
    if not is_fixed(engine, flag):
        restrict(engine, flag, 1 - _is_possible(engine, propagator, 0), int(_is_possible(engine, propagator, 1)))
    if is_fixed(engine, flag):
        start, duration, later = _in_order(engine, propagator, low(engine, flag))
        at_least(engine, later, low(engine, start) + low(engine, duration))
        at_most(engine, start, high(engine, later) - low(engine, duration))
        at_most(engine, duration, high(engine, later) - low(engine, start))
        if _is_certain(engine, propagator, low(engine, flag)):
            retire(engine, propagator)
    engine.weights[flag] += FAILURE_WEIGHT * engine.failed
    return True


@Routine
def unless_apart(engine: Engine, propagator: int) -> int:
    flag = variable(engine, propagator, 0)
    return ENTAILED if is_fixed(engine, flag) and _is_certain(engine, propagator, low(engine, flag)) else BY_VALUES
