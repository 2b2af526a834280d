"""From a watched run to a trace."""

from experiments.teaching.trace.own.boards import Reading, is_legal, read_board
from experiments.teaching.trace.own.replay import Replay
from experiments.teaching.trace.own.verdict import Case, judge, on_answer, stops_at_first
from experiments.teaching.trace.own.watching import Call, Run
from experiments.teaching.trace.steps import Cut, Trace
from experiments.units import in_words
from solvers import Queens
from solvers.errors import InputError

_WHAT_IS_FOUND = (
    "trace looks for a list or a set of columns, a grid, or a list of squares, that has one more queen at each "
    "call; it does not read the bits of a number"
)


def own_trace(run: Run, label: str, problem: Queens, most_steps: int, limit: int | None) -> Trace:
    """The trace of a watched run, with its verdict, up to `most_steps` steps or to the `limit`-th solution.

    Raises InputError, which names the solver by its `label`, if its board cannot be found.
    """
    case = _case_of(run, label, problem)
    trace = Trace(most_steps, domains=[list(range(problem.n)) for _ in range(problem.n)])
    trace.introduction = _introduction(case)
    judge(case, problem, trace)
    trace.conclusion = _conclusion(case)
    if case.stop and not (trace.fault and trace.fault.step > case.stop):
        del case.replay.steps[case.stop :]  # its calls return, but it takes no queen back
        trace.conclusion = "The solver stops at its first solution."
    trace.ending = "complete" if case.is_whole else "cut"
    trace.has_more = case.reading.is_whole and case.function in run.unfinished and not run.failure
    _fill(trace, case.replay, limit)
    return trace


def _case_of(run: Run, label: str, problem: Queens) -> Case:
    calls = {function: [e for e in events if isinstance(e, Call)] for function, events in run.events.items()}
    recursive = [function for function in calls if any(call.parent is not None for call in calls[function])]
    readings = {}
    for function in recursive:
        reading = read_board(calls[function], problem.n, bool(run.finding))
        if reading and (run.finding or not run.saw_all_of(function) or _could_be_right(reading, problem.n)):
            readings[function] = reading
    if not readings:
        raise InputError(f"cannot find the board in {label}: {_why_not(recursive, problem)}. {on_answer(run)}")

    function = max(readings, key=lambda function: readings[function].merit)
    reading = readings[function]
    events = run.events[function]
    is_whole = reading.is_whole and run.saw_all_of(function)
    lost = None if reading.is_whole else calls[function][len(reading.boards)]
    seen = events[: events.index(lost)] if lost else events
    replay = Replay(seen, reading.boards, problem.n, is_right=is_whole and not run.finding)
    if lost:
        replay.break_off(() if lost.parent is None else reading.boards[lost.parent])
    elif is_whole:
        replay.finish()
    stop = stops_at_first(replay) if is_whole else None
    return Case(run, function, calls[function], reading, replay, is_whole, stop)


def _could_be_right(reading: Reading, n: int) -> bool:
    """A right solver's board comes within a queen of a solution, if there is one."""
    return n <= 3 or any(len(board) >= n - 1 and is_legal(board) for board in reading.boards)


def _why_not(recursive: list[str], problem: Queens) -> str:
    if not recursive:
        return f"no function of it calls itself for N={problem.n}, and trace follows only recursive solvers"
    if problem.n < 4:
        return f"too little happens for N={problem.n}; try 4 or more"
    return f"no variable of {in_words(list(map(_name, recursive)))} reads as one ({_WHAT_IS_FOUND})"


def _name(function: str) -> str:
    return f"{function.partition(':')[0]}()"


def _introduction(case: Case) -> str:
    source = f"The board is read from `{case.reading.holder}`, at each call of {_name(case.function)}."
    if case.replay.calls_with_all or not case.replay.root.solutions:
        return source
    return f"{source} No call has the last queen; as the answer is right, it is shown on the one safe square."


def _conclusion(case: Case) -> str:
    if case.is_whole:
        return "The solver exits." if case.run.has_exited else "The solver returns."
    if case.reading.mistake:
        return f"The replay stops here, as `{case.reading.holder}` no longer shows the search."
    if case.function in case.run.unfinished:
        return "The solver goes on, and is watched no further."
    return "Nothing more was seen before the solver ended."


def _fill(trace: Trace, replay: Replay, limit: int | None) -> None:
    solutions = 0
    try:
        for step in replay.steps:
            trace.add(step)
            solutions += step.kind == "solution"
            if solutions == limit:
                trace.ending = "limit"
                trace.conclusion = f"The replay stops here, because of --limit {limit}."
                return
    except Cut:
        trace.ending = "cut"
        trace.conclusion = "The replay stops before the solver does: --max-steps is reached."
