"""What the propagators on tasks share. Their variables are each task's start, duration and demand, and a capacity."""

from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.schedule import variable
from solvers.flat import Cumulative
from solvers.kernels.compiling import called, inlined


def variables_of(constraint: Cumulative) -> tuple[int, ...]:
    tasks = zip(constraint.starts, constraint.durations, constraint.demands, strict=True)
    return (*(x for task in tasks for x in task), constraint.capacity)


@inlined
def task_at(engine: Engine, propagator: int, task: int) -> tuple[int, int, int]:
    """Its start, duration and demand."""
    first = 3 * task
    return (
        variable(engine, propagator, first),
        variable(engine, propagator, first + 1),
        variable(engine, propagator, first + 2),
    )


@called
def sort(engine: Engine, order: int, count: int, field: int) -> None:
    """The program has a list of places in the scratch array. Sort it by the words that are `field` further on.

    It is still in the order of the last run, and little has moved since, so insertion takes about linear time.
    """
    for end in range(order + 1, order + count):
        item = engine.program[end]
        key = engine.scratch[item + field]
        place = end
        while place > order and engine.scratch[engine.program[place - 1] + field] > key:
            engine.program[place] = engine.program[place - 1]
            place -= 1
        engine.program[place] = item
        engine.work += 1 + end - place
