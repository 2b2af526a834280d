"""Time contenders in alternation, and print one line for each ratio."""

import re
import shlex
import subprocess
from collections.abc import Callable, Mapping
from statistics import median
from time import perf_counter
from typing import TypeAlias

from experiments.units import format_seconds, three_figures
from solvers import Problem, get_solver

Contender: TypeAlias = Callable[[], tuple[float, set[int]]]  # seconds, and the numbers in its answer

_ENOUGH_SECONDS = 20.0  # a contender that has used this much is not run again


def timed(work: Callable[[], int]) -> Contender:
    """A call in this process, which returns its answer."""

    def run() -> tuple[float, set[int]]:
        began = perf_counter()
        answer = work()
        return perf_counter() - began, {answer}

    return run


def backend(spec: str, problem: Problem, limit: int | None = None) -> Contender:
    """A backend's count, up to `limit`. Building and searching are both timed, after a warm-up."""
    solver = get_solver(spec)
    solver.warm_up(problem)
    return timed(lambda: solver.count(problem, limit))


def program(command: str, **values: object) -> Contender:
    """A command, timed as a whole process. `{name}` in the command stands for each of `values`."""

    def fill_in(placeholder: re.Match[str]) -> str:
        return str(values.get(placeholder[1], placeholder[0]))

    words = [re.sub(r"\{(\w+)\}", fill_in, word) for word in shlex.split(command)]

    def run() -> tuple[float, set[int]]:
        began = perf_counter()
        output = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout
        seconds = perf_counter() - began
        numbers = {int(digits) for digits in re.findall(r"\d+", output)}
        return seconds, numbers

    return run


def race(
    contenders: Mapping[str, Contender],
    rounds: int,
    same_answer: bool = True,
    summary: Callable[[list[float]], float] = median,
) -> dict[str, float]:
    """The `summary` of each contender's times, over `rounds` runs in alternation.

    With `same_answer`, raises SystemExit if one of them does not give the first one's answer.
    """
    times: dict[str, list[float]] = {name: [] for name in contenders}
    expected: set[int] | None = None
    for _ in range(rounds):
        for name, contender in contenders.items():
            if sum(times[name]) >= _ENOUGH_SECONDS:
                continue
            seconds, answer = contender()
            if expected is None:
                expected = answer
            if same_answer and not expected <= answer:
                raise SystemExit(f"{name} did not answer {min(expected)}")
            times[name].append(seconds)
    return {name: summary(seconds) for name, seconds in times.items()}


def report(job: str, times: Mapping[str, float], targets: Mapping[str, float]) -> None:
    """Print how much faster the first of `times` is than each of the others, and whether that meets its target."""
    (ours, seconds), *others = times.items()
    print(f"{job}: {ours} {format_seconds(seconds)}")
    for name, theirs in others:
        ratio = theirs / seconds
        line = f"    {three_figures(ratio):>6} times as fast as {name} ({format_seconds(theirs)})"
        target = targets.get(name)
        if target:
            verdict = "met" if ratio >= target else "MISSED"
            line += f"  target {target:g}: {verdict}"
        print(line, flush=True)
