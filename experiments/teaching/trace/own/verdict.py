"""The verdict on a user's solver. There are many right ways to search, so no step is a fault if the answer is right."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import gcd

from experiments.teaching.trace.own.boards import Reading, is_legal
from experiments.teaching.trace.own.calls import Call
from experiments.teaching.trace.own.replay import Node, Replay, clash_in_words, first_clash
from experiments.teaching.trace.own.source import Source, Stretch
from experiments.teaching.trace.own.watching import Run
from experiments.teaching.trace.puzzles import shared_line
from experiments.teaching.trace.steps import Fault, Pair, Spot, Trace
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
    source: Source
    is_whole: bool  # the replay goes to the end of the search
    stop: int | None  # the step of its first solution, if it stops there


def on_answer(run: Run) -> str:
    """A sentence that says whether the solver's answer is right."""
    if run.failure:
        return f"It fails: {run.finding.text}." if run.finding else f"It is stopped: {run.failure.message}."
    if run.finding and run.attempt and run.attempt.kind in ("silent", "unreadable"):
        return f"Its answer cannot be judged: {run.finding.text}."
    return f"Its answer is wrong: {_in_numbers(run, run.finding.text)}." if run.finding else "Its answer is right."


def _in_numbers(run: Run, finding: str) -> str:
    """`check` names squares as in chess, but the board of a trace has numbered rows and columns."""
    attempt = run.attempt
    if not attempt or not isinstance(attempt.problem, Queens):
        return finding
    for columns in attempt.solutions:
        if violation := attempt.problem.violation(columns):
            if violation.startswith("the queens on"):
                return finding.replace(violation, clash_in_words(*first_clash(tuple(enumerate(columns)))))
            break
    return finding


def own_count(run: Run) -> str:
    """A sentence on how many solutions the solver itself gives, which the replay may not match."""
    attempt = run.attempt
    if not attempt or attempt.kind in ("silent", "unreadable", "exists"):
        return ""
    total = len(attempt.solutions)
    if not total:
        return (
            f"It counts {plural(attempt.count, 'solution')}." if attempt.count is not None else "It finds no solution."
        )
    valid = sum(map(attempt.problem.is_solution, attempt.solutions))
    share = f"of which {valid:,} {'is' if valid == 1 else 'are'} valid"
    if valid == total:
        share = "all valid"
    if total == 1:
        share = "which is valid" if valid else "which is invalid"
    counted = f", and counts {attempt.count:,}" if attempt.count not in (None, total) else ""
    return f"It {'prints' if attempt.is_printed else 'returns'} {plural(total, 'board')}, {share}{counted}."


def on_fault(fault: Fault) -> str:
    cause = f" {fault.cause}." if fault.cause else ""
    return f"The first fault is at step {fault.step:,}: {fault.reason}.{cause}"


def judge(case: Case, problem: Queens, trace: Trace) -> None:
    """Fill in the trace's verdict and its fault."""
    run = case.run
    attempt = run.attempt
    listed = attempt.solutions if attempt else []
    if case.stop and attempt and attempt.count is None and len(listed) == 1 and problem.is_solution(listed[0]):
        trace.verdict = "It stops at its first solution, which is right."
        return
    is_unread = bool(run.finding and attempt and attempt.kind in ("silent", "unreadable"))
    trace.fault = _first_fault(case, problem) if run.finding else None
    trace.is_wrong = bool(trace.fault or (run.finding and not is_unread))
    sentences = [on_answer(run)]
    if trace.fault:
        sentences.append(on_fault(trace.fault))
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
    skipped = _first_skip(replay, get_solver("bitmask").solutions(problem), finds_none)
    if skipped and (counts or not case.stop or skipped[0].step <= case.stop):
        faults.append(_blame_for_skip(case, *skipped))
    # An attack that the solver sorts out later explains nothing, so the answer must show that one got through.
    has_too_much = not attempt or attempt.count or not all(map(problem.is_solution, listed))
    if (has_too_much or _ends_on_an_attack(replay)) and (attack := _first_break(replay, listed)):
        faults.append(case.source.allowed(attack, replay.passages[attack.step - 1], _distance_from(attack, case)))
    if mistake := case.reading.mistake:
        fault = Fault(len(replay.steps), f"at the next call, `{case.reading.holder}` {mistake}", case.reading.stale)
        placed = [node for node in replay.nodes if node.board[-1] in case.reading.stale or not case.reading.stale]
        faults.append(case.source.misplaced(fault, replay.passages[placed[-1].placed_at - 1]) if placed else fault)
    return min(faults, default=None)


def _distance_from(attack: Fault, case: Case) -> Callable[[Spot], int]:
    """How far a test's job is from stopping this attack. Its job shows in the squares that it rejects.

    A test that has rejected only squares of a used column is not the one to blame for a diagonal.
    """
    searching = case.function.partition(":")[0]

    def test_at(spot: Spot) -> object:
        return spot if spot.function == searching else (spot.file, spot.function)

    jobs: dict[object, set[Pair]] = {}  # the directions from which all the squares that it rejects are attacked
    for node in [case.replay.root, *case.replay.nodes]:
        for square, step in node.rejected.items():
            if spot := case.source.spot("reject", case.replay.passages[step - 1]):
                directions = _directions(Node((*node.board, square)))
                jobs[test_at(spot)] = jobs.get(test_at(spot), directions) & directions
    queen, rival = attack.squares
    missed = _directions(Node((rival, queen)))
    if len(jobs) < 2:
        return lambda _: 0

    def distance(spot: Spot) -> int:
        job = jobs.get(test_at(spot))
        if job is None:  # it never rejects a square: it may be the broken test, or only ask the others
            return 0 if spot.function != searching else 2
        if not job or job & missed:
            return 0
        return 1 if all(down and across for down, across in job | missed) else 2  # the other diagonal is nearer

    return distance


def _blame_for_skip(case: Case, skip: Fault, node: Node) -> Fault:
    replay = case.replay
    skip = skip._replace(reason=skip.reason + _not_undone(case))
    if skip.step == node.rejected.get(skip.squares[0]):
        return case.source.refused(skip, replay.passages[skip.step - 1])
    return case.source.passed_over(skip, Stretch() if node.call is None else replay.stretches.of(node.call))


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


def kept_boards(run: Run, replay: Replay, is_whole: bool) -> set[frozenset[Pair]]:
    """The full boards in a wrong answer: those that it reaches if it gives as many, or else those that it lists."""
    attempt = run.attempt
    if attempt is None:
        return set()
    full = [node for node in replay.nodes if len(node.board) == replay.n]
    # A solver that places first and tests afterwards drops a board whose last attack is in a direction that it checks.
    unchecked = {direction for node in replay.nodes if node.goes_on for direction in _directions(node)}
    for nodes in (full, [node for node in full if _directions(node) <= unchecked]):
        if is_whole and nodes and len(nodes) == (attempt.count or len(attempt.solutions)):
            return {frozenset(node.board) for node in nodes}
    lists = [columns for columns in attempt.solutions if isinstance(columns, tuple) and len(columns) == replay.n]
    listed = {frozenset(enumerate(columns)) for columns in lists}
    if replay.calls_with_all:
        return listed
    # With no call for the last queen, its list is believed only if the search comes within a queen of each board.
    nearly = {frozenset(node.board) for node in replay.nodes if len(node.board) == replay.n - 1}
    is_reached = all(any(board - {queen} in nearly for queen in board) for board in listed)
    return listed if is_reached and not attempt.aliased else set()


def _directions(node: Node) -> set[Pair]:
    return {(down // gcd(down, across), across // gcd(down, across)) for down, across in _attacks(node) - {(0, 0)}}


def _first_skip(replay: Replay, solutions: Iterable[Solution], needs_last_queen: bool) -> tuple[Fault, Node] | None:
    """The first step, if any, that passes over a square that leads to one of the `solutions`; and the board there.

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
            skips.append((Fault(min(known), reason, (square,)), node))
    return min(skips, key=lambda skip: skip[0], default=None)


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
    return all(step.kind in ("remove", "invalid") for step in replay.steps[after:])


def stops_at_first(replay: Replay) -> int | None:
    """The step of its only full board, if after that the solver does nothing but return."""
    full = [node for node in replay.nodes if len(node.board) == replay.n and is_legal(node.board)]
    if len(full) == 1 and _only_returns(replay, full[0].placed_at + 1):
        return full[0].placed_at + 1
    return None
