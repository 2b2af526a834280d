"""The verdict on a user's solver. There are many right ways to search, so no step is a fault if the answer is right."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise

from experiments.teaching.trace.own.boards import Reading, is_legal
from experiments.teaching.trace.own.replay import Node, Replay
from experiments.teaching.trace.own.watching import Call, Run
from experiments.teaching.trace.puzzles import shared_line
from experiments.teaching.trace.steps import Fault, Pair, Trace
from experiments.units import in_words, plural
from solvers import Queens, get_solver
from solvers.problem import Solution


@dataclass
class Case:
    """What is known of a solver, once its board is found."""

    run: Run
    function: str
    calls: list[Call]
    reading: Reading
    replay: Replay
    is_whole: bool  # the replay goes to the end of the search
    stop: int | None  # the step of its first solution, if it stops there


def on_answer(run: Run) -> str:
    """A sentence that says whether the solver's answer is right."""
    if run.failure:
        return f"It fails: {run.finding.text}." if run.finding else f"It is stopped: {run.failure.message}."
    if run.finding and run.attempt and run.attempt.kind in ("silent", "unreadable"):
        return f"Its answer cannot be judged: {run.finding.text}."
    return f"Its answer is wrong: {run.finding.text}." if run.finding else "Its answer is right."


def judge(case: Case, problem: Queens, trace: Trace) -> None:
    """Fill in the trace's verdict and its fault."""
    run = case.run
    attempt = run.attempt
    listed = attempt.solutions if attempt else []
    if case.stop and attempt and attempt.count is None and len(listed) == 1 and problem.is_solution(listed[0]):
        trace.verdict = "It stops at its first solution, which is right."
        return
    if case.stop and run.has_exited:
        trace.verdict = "It exits at its first solution, which is right. For `check`, it must return instead."
        return
    is_unread = bool(run.finding and attempt and attempt.kind in ("silent", "unreadable"))
    trace.fault = _first_fault(case, problem) if run.finding else None
    trace.is_wrong = bool(trace.fault or (run.finding and not is_unread))
    sentences = [on_answer(run)]
    if trace.fault:
        sentences.append(f"The first fault is at step {trace.fault.step:,}: {trace.fault.reason}.")
    elif (attack := _first_break(case.replay, [])) and not trace.is_wrong:
        sentences.append(f"It goes on from attacked squares, first at step {attack.step:,}.")
    elif is_unread and not trace.is_wrong:
        sentences.append("No step of its search is at fault.")
    elif run.finding:
        sentences.append(_where_else(case))
    if case.is_whole and _uses_mirror(case.replay) and not case.stop:
        sentences.append("Its first queen keeps to one half of the board, as for mirror symmetry.")
    trace.verdict = " ".join(sentences)


def _first_fault(case: Case, problem: Queens) -> Fault | None:
    attempt = case.run.attempt
    replay = case.replay
    listed = attempt.solutions if attempt else []
    counts = bool(attempt and attempt.count is not None)
    finds_none = bool(attempt and (attempt.kind == "none" or attempt.count == 0))
    faults = []
    skip = _first_skip(replay, get_solver("bitmask").solutions(problem), finds_none)
    if skip and (counts or not case.stop or skip.step <= case.stop):
        faults.append(skip._replace(reason=skip.reason + _not_undone(case)))
    # An attack that the solver sorts out later explains nothing, so the answer must show that one got through.
    has_too_much = not attempt or attempt.count or not all(map(problem.is_solution, listed))
    if (has_too_much or _ends_on_an_attack(replay)) and (attack := _first_break(replay, listed)):
        faults.append(attack)
    if mistake := case.reading.mistake:
        faults.append(
            Fault(len(replay.steps), f"at the next call, `{case.reading.holder}` {mistake}", case.reading.stale)
        )
    return min(faults, default=None)


def _not_undone(case: Case) -> str:
    """The usual cause of a skip: a variable that placing a queen changes, and that a call leaves changed."""
    child = next(call for call in case.calls if call.parent is not None)
    before = case.calls[child.parent or 0].holders
    changed = {name for name, copy in child.holders.items() if before.get(name) != copy}
    names = changed & case.run.unrestored.get(case.function, set())
    if case.reading.guess.window:  # its stale entries are not looked at
        names.discard(case.reading.holder)
    if case.stop or not names:
        return ""
    holders = in_words([f"`{name}`" for name in sorted(names)])
    return f". Placing a queen changes {holders}, and a call returns without undoing that"


def _where_else(case: Case) -> str:
    if case.run.attempt and case.run.attempt.aliased:
        return "No step is at fault, but it keeps the same list for every solution: keep a copy of the board."
    if not case.is_whole:
        return "None of the steps that were seen is at fault."
    if not case.replay.sees_full_boards:
        return "No step is at fault, but no call has all the queens: look at how it ends the last row."
    reached = plural(case.replay.root.solutions, "solution")
    return f"No step is at fault, and it reaches {reached}: look at how it counts, keeps or prints a solution."


# The first step that breaks a rule, or skips a square that leads to a solution


def _first_break(replay: Replay, listed: Collection[Solution]) -> Fault | None:
    """The first step that places a queen on an attacked square and gets away with it, if there is one.

    A solver may place a queen first, and test it in the next call. So an attack is a fault only if the solver
    somewhere goes on from an attack of the same direction and distance, or has one among its `listed` solutions.
    """
    attacked = [node for node in replay.nodes if _attacks(node)]
    tests_late = any(len(node.board) < replay.n for node in attacked)
    let_through: set[Pair] = set()
    for node in attacked:
        columns = tuple(column for _, column in sorted(node.board))
        if node.goes_on or not tests_late or (len(columns) == replay.n and columns in listed):
            let_through |= _attacks(node)
    for node in attacked:
        if _attacks(node) <= let_through:
            step = replay.steps[node.placed_at - 1]
            assert step.rival
            attack = step.reason.removeprefix("it ")
            reason = f"it places a queen at row {step.variable}, column {step.value}, which {attack}"
            return Fault(node.placed_at, reason, (node.board[-1], step.rival))
    return None


def _attacks(node: Node) -> set[Pair]:
    """How far down and across the newest queen is from each queen that attacks it."""
    *others, (row, column) = node.board
    return {(row - other[0], column - other[1]) for other in others if shared_line((row, column), other)}


def _first_skip(replay: Replay, solutions: Iterable[Solution], needs_last_queen: bool) -> Fault | None:
    """The first step that passes over a square that leads to one of the `solutions`, if there is one.

    Unless `needs_last_queen`, a solver that makes no call for the last queen is taken to have counted it.
    """
    deepest = {solution: _deepest(replay, solution) for solution in solutions}
    unreached = {solution: node for solution, node in deepest.items() if len(node.board) < replay.n}
    if not replay.sees_full_boards and not needs_last_queen:
        unreached = {solution: node for solution, node in unreached.items() if len(node.board) < replay.n - 1}
    excused = _left_to_the_mirror(replay, unreached)
    is_in_order = all(_is_ascending(node) for node in [replay.root, *replay.nodes])
    skips = []
    for solution, node in unreached.items():
        square = _next_square(replay, node, solution)
        steps = [node.rejected.get(square), node.left_at]
        if is_in_order:
            steps += [child.placed_at for other, child in node.children.items() if other > square]
        if solution not in excused and (known := [step for step in steps if step is not None]):
            where = f"row {square[0]}, column {square[1]}"
            reason = f"it skips {where}, which is safe and leads to the solution {list(solution)}"
            skips.append(Fault(min(known), reason, (square,)))
    return min(skips, default=None)


def _deepest(replay: Replay, solution: Solution) -> Node:
    """The fullest board that the solver reached on the way to a solution."""
    branch = [replay.root]
    for node in branch:
        branch += [child for (row, column), child in node.children.items() if solution[row] == column]
    return branch[-1]


def _next_square(replay: Replay, node: Node, solution: Solution) -> Pair:
    missing = [square for square in enumerate(solution) if square not in node.board]
    if replay.order:
        return next(square for square in missing if square[replay.order.axis] == replay.order.lines[len(node.board)])
    rows = {row for row, _ in node.children}
    return min(missing, key=lambda square: square[0] not in rows)


def _is_ascending(node: Node) -> bool:
    return all(earlier < later for earlier, later in pairwise(node.children))


def _left_to_the_mirror(replay: Replay, unreached: Collection[Solution]) -> set[Solution]:
    """If the first queen keeps to one half of its line, the solutions whose mirror images are reached."""
    if not _uses_mirror(replay):
        return set()
    assert replay.order
    last = replay.n - 1

    def mirrored(solution: Solution) -> Solution:
        if replay.order and replay.order.axis:
            return solution[::-1]
        return tuple(last - column for column in solution)

    def start_of(solution: Solution) -> Pair:
        return _next_square(replay, replay.root, solution)

    middle = replay.order.square(0, last // 2) if replay.n % 2 else None
    return {
        solution
        for solution in unreached
        if mirrored(solution) not in unreached
        # If both are missed, the one to point at is in the half that the solver searches.
        or (start_of(solution) not in replay.root.children and start_of(solution) != middle)
    }


def _uses_mirror(replay: Replay) -> bool:
    """Whether the first queen is tried on just half of its line, with or without the middle square."""
    if replay.order is None or replay.root.rejected:
        return False
    places = sorted(square[1 - replay.order.axis] for square in replay.root.children)
    halves = [list(range(size)) for size in (replay.n // 2, (replay.n + 1) // 2)]
    return replay.n > 3 and (places in halves or sorted(replay.n - 1 - place for place in places) in halves)


def _ends_on_an_attack(replay: Replay) -> bool:
    """Whether it stops at its first full board, which is no solution."""
    full = [node for node in replay.nodes if len(node.board) == replay.n]
    return len(full) == 1 and not is_legal(full[0].board) and _only_returns(replay, full[0].placed_at)


def _only_returns(replay: Replay, after: int) -> bool:
    return all(step.kind == "remove" for step in replay.steps[after:])


def stops_at_first(replay: Replay) -> int | None:
    """The step of its only full board, if after that the solver does nothing but return."""
    full = [node for node in replay.nodes if len(node.board) == replay.n and is_legal(node.board)]
    if len(full) == 1 and _only_returns(replay, full[0].placed_at + 1):
        return full[0].placed_at + 1
    return None
