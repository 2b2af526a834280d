"""The verdict on a solver. There are many right ways to search, so no step is a fault if the answer is right."""

from dataclasses import dataclass

from experiments.teaching.trace.own.faults import ends_on_an_attack, first_break, first_skip, uses_mirror
from experiments.teaching.trace.own.reading import Reading
from experiments.teaching.trace.own.replay import Replay
from experiments.teaching.trace.own.running import Run
from experiments.teaching.trace.own.watching import Call
from experiments.teaching.trace.steps import Fault, Trace
from experiments.units import in_words, plural
from solvers import Queens, get_solver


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
    elif (attack := first_break(case.replay, [])) and not trace.is_wrong:
        sentences.append(f"It goes on from attacked squares, first at step {attack.step:,}.")
    elif is_unread and not trace.is_wrong:
        sentences.append("No step of its search is at fault.")
    elif run.finding:
        sentences.append(_where_else(case))
    if case.is_whole and uses_mirror(case.replay) and not case.stop:
        sentences.append("Its first queen keeps to one half of the board, as for mirror symmetry.")
    trace.verdict = " ".join(sentences)


def _first_fault(case: Case, problem: Queens) -> Fault | None:
    attempt = case.run.attempt
    replay = case.replay
    listed = attempt.solutions if attempt else []
    counts = bool(attempt and attempt.count is not None)
    finds_none = bool(attempt and (attempt.kind == "none" or attempt.count == 0))
    faults = []
    skip = first_skip(replay, get_solver("bitmask").solutions(problem), finds_none)
    if skip and (counts or not case.stop or skip.step <= case.stop):
        faults.append(skip._replace(reason=skip.reason + _not_undone(case)))
    # An attack that the solver sorts out later explains nothing, so the answer must show that one got through.
    has_too_much = not attempt or attempt.count or not all(map(problem.is_solution, listed))
    if (has_too_much or ends_on_an_attack(replay)) and (attack := first_break(replay, listed)):
        faults.append(attack)
    if slip := case.reading.slip:
        faults.append(Fault(len(replay.steps), f"at the next call, `{case.reading.holder}` {slip}", case.reading.stale))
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
