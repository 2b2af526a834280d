"""The first step at which a solver breaks a rule, or skips a square that leads to a solution."""

from collections.abc import Collection, Iterable
from itertools import pairwise

from experiments.teaching.trace.own.reading import is_legal
from experiments.teaching.trace.own.replay import Node, Replay
from experiments.teaching.trace.puzzles import shared_line
from experiments.teaching.trace.steps import Fault, Pair
from solvers.problem import Solution


def first_break(replay: Replay, listed: Collection[Solution]) -> Fault | None:
    """A solver may place a queen first, and test it in the next call. So an attack counts only if its like gets by."""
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
            reason = f"it places a queen at row {step.variable}, column {step.value}, which {step.reason[len('it ') :]}"
            return Fault(node.placed_at, reason, (node.board[-1], step.rival))
    return None


def _attacks(node: Node) -> set[Pair]:
    """How far down and across the newest queen is from each queen that attacks it."""
    *others, (row, column) = node.board
    return {(row - other[0], column - other[1]) for other in others if shared_line((row, column), other)}


def first_skip(replay: Replay, solutions: Iterable[Solution], needs_last_queen: bool) -> Fault | None:
    """Without `needs_last_queen`, a solver that makes no call for that queen is taken to count it."""
    unreached = {solution: node for solution in solutions if len((node := _deepest(replay, solution)).board) < replay.n}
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
    if not uses_mirror(replay):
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


def uses_mirror(replay: Replay) -> bool:
    """Whether the first queen is tried on just half of its line, with or without the middle square."""
    if replay.order is None or replay.root.rejected:
        return False
    places = sorted(square[1 - replay.order.axis] for square in replay.root.children)
    halves = [list(range(size)) for size in (replay.n // 2, (replay.n + 1) // 2)]
    return replay.n > 3 and (places in halves or sorted(replay.n - 1 - place for place in places) in halves)


def ends_on_an_attack(replay: Replay) -> bool:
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
