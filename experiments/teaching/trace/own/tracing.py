"""From a watched run to a trace."""

from collections.abc import Iterable

from experiments.teaching.trace.own.boards import Reading, is_legal, read_board
from experiments.teaching.trace.own.calls import Watchable
from experiments.teaching.trace.own.grids import grid_replay
from experiments.teaching.trace.own.replay import Replay
from experiments.teaching.trace.own.source import Source
from experiments.teaching.trace.own.verdict import (
    Case,
    judge,
    kept_boards,
    on_answer,
    on_fault,
    own_count,
    stops_at_first,
)
from experiments.teaching.trace.own.watching import Run
from experiments.teaching.trace.puzzles import narrator_for
from experiments.teaching.trace.steps import Cut, Pair, Step, Trace
from experiments.units import in_words
from solvers import KnightsTour, Queens, Sudoku
from solvers.errors import InputError

_WHAT_IS_FOUND = (
    "trace looks for a list or a set of columns, a grid, or a list of squares, that has one more queen at each "
    "call; it does not read the bits of a number"
)


def own_trace(run: Run, label: str, problem: Watchable, most_steps: int, limit: int | None) -> Trace:
    """The trace of a watched run, with its verdict, up to `most_steps` steps or to the `limit`-th solution.

    Raises InputError, which names the solver by its `label`, if its board cannot be found.
    """
    trace = Trace(most_steps, answer=own_count(run))
    if isinstance(problem, Queens):
        steps, source = _queens(run, label, problem, trace)
    else:
        steps, source = _grid(run, label, problem, trace)
    _fill(trace, steps, limit)
    spots = [step.spot for step in trace.steps if step.spot] + list(trace.fault.spots if trace.fault else ())
    trace.sources = {file: source.lines_of(file) for file in dict.fromkeys(spot.file for spot in spots)}
    trace.hints = run.hints if trace.is_wrong else []
    return trace


def _grid(run: Run, label: str, problem: Sudoku | KnightsTour, trace: Trace) -> tuple[list[Step], Source]:
    replay = grid_replay(run, problem)
    if replay is None:
        wanted = "a grid of digits" if isinstance(problem, Sudoku) else "a grid of move numbers, or a list of squares,"
        reason = f"trace looks for {wanted} that fills up as a function calls itself"
        raise InputError(f"cannot find the board in {label}: {reason}. {on_answer(run)}")
    narrator = narrator_for(problem)
    trace.givens = narrator.givens()
    trace.domains = [[] for _ in narrator.model.domains]  # what it knows of candidates is not seen
    trace.introduction = (
        f"The board is read from `{replay.holder}`, at each call of {_name(replay.function)}. "
        "What the solver rejects without placing it is not shown."
    )
    trace.fault = replay.fault if run.finding else None
    is_unread = bool(run.attempt and run.attempt.kind in ("silent", "unreadable"))
    trace.is_wrong = bool(trace.fault or (run.finding and not is_unread))
    trace.verdict = f"{on_answer(run)} {on_fault(trace.fault)}" if trace.fault else on_answer(run)
    _end(trace, run, replay.function, replay.is_whole, replay.holder if replay.is_lost else "")
    return replay.steps, replay.source


def _queens(run: Run, label: str, problem: Queens, trace: Trace) -> tuple[list[Step], Source]:
    case = _case_of(run, label, problem)
    trace.domains = [list(range(problem.n)) for _ in range(problem.n)]
    trace.introduction = _introduction(case)
    judge(case, problem, trace)
    _end(trace, run, case.function, case.is_whole, "" if case.reading.is_whole else case.reading.holder)
    pairs = zip(case.replay.steps, case.replay.passages, strict=True)
    steps = [step._replace(spot=case.source.spot(step.kind, passage)) for step, passage in pairs]
    if case.stop and not (trace.fault and trace.fault.step > case.stop):
        del steps[case.stop :]  # its calls return, but it takes no queen back
        trace.conclusion = "The solver stops at its first solution."
    return steps, case.source


def _case_of(run: Run, label: str, problem: Queens) -> Case:
    calls = run.recursive_calls()
    recursive = list(calls)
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

    def replayed(kept: set[frozenset[Pair]]) -> Replay:
        replay = Replay(seen, reading.boards, problem.n, is_whole and not run.finding, kept)
        if lost:
            replay.break_off(() if lost.parent is None else reading.boards[lost.parent])
        elif is_whole:
            replay.finish()
        return replay

    replay = replayed(set())
    if run.finding and (kept := kept_boards(run, replay, is_whole)):
        replay = replayed(kept)
    stop = stops_at_first(replay) if is_whole else None
    return Case(run, function, calls[function], reading, replay, Source(reading.holder), is_whole, stop)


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
    return f"{source} No call has the last queen, so it is shown where the solver's answer has it."


def _end(trace: Trace, run: Run, function: str, is_whole: bool, lost_holder: str) -> None:
    """Say how far the replay goes. `lost_holder` is the board's variable, if that stops looking like a board."""
    trace.ending = "complete" if is_whole else "cut"
    trace.has_more = not lost_holder and function in run.unfinished and not run.failure
    if is_whole:
        trace.conclusion = "The solver returns."
    elif lost_holder:
        trace.conclusion = f"The replay stops here, as `{lost_holder}` no longer shows the search."
    elif function in run.unfinished:
        trace.conclusion = "The solver goes on, and is watched no further."
    else:
        trace.conclusion = "Nothing more was seen before the solver ended."


def _fill(trace: Trace, steps: Iterable[Step], limit: int | None) -> None:
    solutions = 0
    try:
        for step in steps:
            trace.add(step)
            solutions += step.kind == "solution"
            if solutions == limit:
                trace.ending = "limit"
                trace.conclusion = f"The replay stops here, because of --limit {limit}."
                return
    except Cut:
        trace.ending = "cut"
        trace.conclusion = "The replay stops before the solver does: --max-steps is reached."
