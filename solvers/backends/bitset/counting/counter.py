"""Counting by components. A component's count is the sum over its branches, and a branch's count is the product over
the components that it leaves.

That recursion is written as a loop over steps, with a frame for each component that is being counted, so that it can
pause. A frame's sum is on the stack of numbers, with the product of its current branch above it.
See Bayardo and Pehoushek, "Counting models using connected components", AAAI 2000.
"""

from solvers.backends.bitset.core.branching import HALVED, choose_variable
from solvers.backends.bitset.core.depth_first import NEVER
from solvers.backends.bitset.core.domains import high, is_fixed, low, next_value
from solvers.backends.bitset.core.engine import FINISHED, PAUSED, Engine, go_back, go_deeper
from solvers.backends.bitset.core.narrowing import restrict
from solvers.backends.bitset.core.propagation import propagate
from solvers.backends.bitset.core.schedule import STRONG, clear_queues
from solvers.backends.bitset.counting import tuning
from solvers.backends.bitset.counting.cache import COUNT, EFFORT, FRAME_OF, look_up, make_room, recall, remember
from solvers.backends.bitset.counting.components import LENGTH, MEMBERS, SEPARATOR, STATES, has_unseen_holes, split
from solvers.backends.bitset.counting.numbers import add, multiply, push, top_length
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine, call

# Steps
_NEXT_BRANCH = 0
_PROPAGATE = 1
_SEARCH = 2
_NEXT_COMPONENT = 3
_DONE = 4

# A frame
_ENTRY = 0  # in the cache, which keeps this word up to date when it evicts
_COMPONENT = 1
_BEGAN = 2  # as _effort_so_far gave it
_VARIABLE = 3
FIRST_VALUE = 4
LAST_VALUE = 5
VALUE = 6  # the first of the current branch
STRIDE = 7  # how many values a branch takes
_ROOM = 8  # where its branches can write their components
# and its current branch
_OPEN = 9
_BRANCH_BEGAN = 10
_SEARCH_BEGAN = 11
_PATIENCE = 12
_CURRENT_COMPONENT = 13
_COMPONENTS_END = 14
FRAME = 15

_LENGTH_FOR_A_STATE = 60  # variables: see _is_worth_cutting


@inlined
def _get(engine: Engine, field: int) -> int:
    return engine.frames[engine.frame + field]


@inlined
def _set(engine: Engine, field: int, value: int) -> None:
    engine.frames[engine.frame + field] = value


@inlined
def _effort_so_far(engine: Engine) -> int:
    """The work that a search with no cache would have done."""
    return engine.work + engine.credit


@Routine
def begin_count(engine: Engine, _: int) -> int:
    """The first frame has all the variables, and one branch that removes nothing."""
    engine.components[LENGTH] = engine.variables
    for x in range(engine.variables):
        engine.components[MEMBERS + x] = x
    engine.frame = 0
    engine.is_trial = 0
    engine.numbers_end = 0
    _open_frame(engine, 0, MEMBERS + engine.variables, 0, NEVER)
    return 0


@Routine
def count_on(engine: Engine, _: int) -> int:
    """When it has finished, the count is on top of the stack of numbers."""
    while engine.work < engine.work_limit:
        if engine.step == _NEXT_BRANCH:
            _next_branch(engine)
        elif engine.step == _PROPAGATE:
            if propagate(engine):
                _begin_branch(engine)
        elif engine.step == _SEARCH:
            _search(engine)
        elif engine.step == _NEXT_COMPONENT:
            _next_component(engine)
        else:
            return FINISHED
    return PAUSED


@called
def _open_frame(engine: Engine, component: int, room: int, x: int, stride: int) -> None:
    _set(engine, _COMPONENT, component)
    _set(engine, _ROOM, room)
    _set(engine, _BEGAN, _effort_so_far(engine))
    _set(engine, _VARIABLE, x)
    _set(engine, FIRST_VALUE, low(engine, x))
    _set(engine, LAST_VALUE, high(engine, x))
    _set(engine, STRIDE, stride)
    _set(engine, VALUE, low(engine, x) - stride)
    push(engine, 0)
    engine.step = _NEXT_BRANCH


@inlined
def _next_branch(engine: Engine) -> None:
    x = _get(engine, _VARIABLE)
    value = next_value(engine, x, _get(engine, VALUE) + _get(engine, STRIDE))
    if value <= _get(engine, LAST_VALUE):
        _set(engine, VALUE, value)
        go_deeper(engine)
        restrict(engine, x, value, min(value + _get(engine, STRIDE) - 1, _get(engine, LAST_VALUE)))
        engine.nodes += engine.frame > 0
        engine.work += 10
        engine.step = _PROPAGATE
    elif engine.frame == 0:
        engine.step = _DONE
    else:
        make_room(engine)
        if _get(engine, _ENTRY):
            effort = _effort_so_far(engine) - _get(engine, _BEGAN)
            variables = engine.components[_get(engine, _COMPONENT) + LENGTH]
            remember(engine, _get(engine, _ENTRY), variables, min(effort, tuning.MOST_EFFORT))
        engine.frame -= FRAME
        multiply(engine)
        engine.step = _NEXT_COMPONENT


@called
def _gather(engine: Engine, component: int) -> None:
    """Make the component's open variables the candidates."""
    count = 0
    for place in range(component + MEMBERS, component + MEMBERS + engine.components[component + LENGTH]):
        engine.candidates[count] = engine.components[place]
        count += not is_fixed(engine, engine.components[place])
    engine.candidate_count = count
    engine.cursor = 0
    engine.last_conflict = -1  # it may be in another component
    engine.work += engine.components[component + LENGTH] // 2


@inlined
def _begin_branch(engine: Engine) -> None:
    if engine.failed:
        engine.failures += 1
        go_back(engine)
        engine.step = _NEXT_BRANCH
        return
    _gather(engine, _get(engine, _COMPONENT))
    variables = engine.candidate_count
    _set(engine, _OPEN, variables)
    _set(engine, _BRANCH_BEGAN, _effort_so_far(engine))
    has_room = _get(engine, _ROOM) + (MEMBERS + 1) * variables <= engine.components_room
    if variables == 0 or engine.candidates[0] >= engine.outputs or not has_room:
        _begin_search(engine, NEVER)
    elif tuning.is_worth_a_look(engine, variables):
        _look(engine)
    else:
        tuning.choose_strength(engine)
        _begin_search(engine, tuning.patience(engine, variables))


@called
def _begin_search(engine: Engine, patience: int) -> None:
    _set(engine, _SEARCH_BEGAN, engine.work)
    _set(engine, _PATIENCE, patience)
    engine.cursor = 0
    go_deeper(engine)
    engine.floor = engine.depth
    engine.found = 0
    engine.is_exhausted = 0
    engine.step = _SEARCH


@inlined
def _search(engine: Engine) -> None:
    """Count the branch by plain search. If that takes far longer than expected, look for components after all."""
    work_limit = engine.work_limit
    patience = _get(engine, _PATIENCE)
    engine.work_limit = min(work_limit, _get(engine, _SEARCH_BEGAN) + patience)
    outcome = call(engine.depth_first, engine, 0)
    if engine.work_limit:
        engine.work_limit = work_limit
    work = engine.work - _get(engine, _SEARCH_BEGAN)
    if outcome == PAUSED and work < patience:
        return
    while engine.depth >= engine.floor:
        go_back(engine)
    if outcome == PAUSED:
        clear_queues(engine)
        tuning.note_giving_up(engine, work)
        _look(engine)
    elif tuning.wants_another_run(engine, work):
        engine.credit -= work
        _begin_search(engine, patience)
        return
    else:
        engine.seen += engine.found
        push(engine, engine.found)
        _end_branch(engine)
    engine.strength = STRONG
    engine.is_trial = 0


@called
def _look(engine: Engine) -> None:
    before = engine.work
    start = _get(engine, _ROOM)
    end = split(engine, start)
    _set(engine, _CURRENT_COMPONENT, start)
    _set(engine, _COMPONENTS_END, end)
    engine.credit -= engine.work - before
    variables = _get(engine, _OPEN)
    tuning.note_look(engine, variables, engine.work - before)
    if end == start or engine.components[start + LENGTH] < variables - 1:
        tuning.note_gain(engine, variables)
    engine.step = _NEXT_COMPONENT


@called
def _end_branch(engine: Engine) -> None:
    add(engine)
    tuning.note_effort(engine, _get(engine, _OPEN), _effort_so_far(engine) - _get(engine, _BRANCH_BEGAN))
    go_back(engine)
    engine.step = _NEXT_BRANCH


@inlined
def _is_worth_cutting(engine: Engine, states: int) -> bool:
    """A piece that is cut at both ends is counted once for each pair of states. Only a very long whole repays that."""
    whole = engine.components[engine.frames[FRAME + _COMPONENT] + LENGTH]
    return whole // states >= _LENGTH_FOR_A_STATE + 2 * states


@inlined
def _next_component(engine: Engine) -> None:
    component = _get(engine, _CURRENT_COMPONENT)
    room = _get(engine, _COMPONENTS_END)
    if component == room or top_length(engine) == 0:
        _end_branch(engine)
        return
    _set(engine, _CURRENT_COMPONENT, component + MEMBERS + engine.components[component + LENGTH])
    before = engine.work
    make_room(engine)
    entry = look_up(engine, component)
    engine.credit -= engine.work - before
    if engine.cache[entry + COUNT]:
        recall(engine, entry)
        multiply(engine)
        engine.hits += 1
        engine.credit += engine.cache[entry + EFFORT]
        tuning.note_gain(engine, _get(engine, _OPEN))
        return
    engine.frame += FRAME
    _set(engine, _ENTRY, entry)
    engine.cache[entry + FRAME_OF] = engine.frame
    _set(engine, _COMPONENT, component)
    _gather(engine, component)
    x = engine.components[component + SEPARATOR]
    if not (0 <= x < engine.outputs and _is_worth_cutting(engine, engine.components[component + STATES])):
        x = choose_variable(engine)
    width = high(engine, x) - low(engine, x) + 1
    stride = 1
    if x >= engine.outputs:
        stride = width  # one branch, in which a plain search stops at the first solution
    elif width > HALVED or has_unseen_holes(engine, x):
        stride = (width + 1) // 2
    _open_frame(engine, component, room, x, stride)
