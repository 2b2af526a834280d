"""Following an optimising search, so that a run which is killed still has its best solution and its bound."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from reprlib import repr as brief
from threading import Event, Lock, Thread
from time import perf_counter, thread_time
from typing import Any, NamedTuple

from experiments.isolation.channel import Channel, Failure
from experiments.records import is_better
from experiments.running.audit import canonical, portable
from experiments.running.stopping import Timekeeper
from experiments.tasks.task import Outcome, Task
from solvers.errors import BadAnswer
from solvers.interface import Search, Solver
from solvers.problem import Problem, Sense, Solution

MOST_KEPT = 10_000  # improvements of one run. Past this, every other one is dropped
_POLL_SECONDS = 0.05


class Improvement(NamedTuple):
    """A solution that has passed the solution checker."""

    seconds: float
    objective: int
    solution: Solution


class Bound(NamedTuple):
    """The backend's claim that no solution is better than this."""

    value: int


class Fault(NamedTuple):
    """A solution that breaks a rule, and which rule."""

    text: str


@dataclass
class Log:
    """What a search has found so far. The job keeps one, and the harness keeps a copy from the job's messages."""

    sense: Sense | None
    best: Improvement | None = None
    bound: int | None = None
    fault: str | None = None
    found: int = 0
    history: list[tuple[float, int]] = field(default_factory=list)

    @property
    def objective(self) -> int | None:
        return self.best.objective if self.best else None

    def take(self, news: Improvement | Bound | Fault) -> bool:
        """Whether it was new. The tightest bound is kept, since it is the strongest claim."""
        if isinstance(news, Fault):
            self.fault = news.text
        elif isinstance(news, Bound):
            if self.bound is not None and not is_better(self.bound, news.value, self.sense):
                return False
            self.bound = news.value
        else:
            if not is_better(news.objective, self.objective, self.sense):
                return False
            if len(self.history) == MOST_KEPT:
                del self.history[1::2]
            self.history.append((news.seconds, news.objective))
            self.best = news
            self.found += 1
        return True

    def close(self, seconds: float) -> None:
        """The search ended after this long, which proves its best solution optimal, or that there is none."""
        self.history = [(min(moment, seconds), objective) for moment, objective in self.history]
        if self.best:
            self.take(Bound(self.best.objective))
        else:
            self.bound = None

    def fields(self) -> dict[str, Any]:
        """As the fields of an Answer."""
        improvements = [list(improvement) for improvement in self.history]
        best = {"sense": self.sense, "objective": self.objective, "bound": self.bound}
        return best | {"found": self.found, "improvements": improvements}


def checked(problem: Problem, given: Any, seconds: float) -> Improvement | Fault:
    """Check a solution, and compute its objective from the problem as it was stated."""
    solution = portable(given)
    if reason := problem.violation(solution):
        return Fault(f"{brief(canonical(given))}: {reason}")
    objective = problem.objective_of(solution)
    if objective is None:
        return Fault(f"{brief(tuple(solution))}: the objective is undefined for it")
    return Improvement(seconds, objective, solution)


def invalid(fault: Fault, channel: Channel) -> Failure:
    """Send the fault, and give the failure that ends the job."""
    channel.send(fault)
    return Failure("error", f"it returned an invalid solution, {fault.text}")


class Follower:
    """The job's side of one search. It checks each solution with the timer stopped, and sends on what is new.

    Up to `allowance` seconds of that checking are not charged to the time limit either. An outside program runs
    on meanwhile, by its own clock, and what it prints when it is stopped counts as found at the limit.
    """

    def __init__(self, problem: Problem, keeper: Timekeeper, allowance: float = 0.0) -> None:
        self.log = Log(problem.sense)
        self.checking_cpu_seconds = 0.0
        self._problem = problem
        self._keeper = keeper
        self._channel = keeper.channel
        self._limit = keeper.limit or math.inf
        self._allowance = allowance
        self._began = 0.0
        self._untimed = 0.0
        self._latest: int | None = None  # the objective of the last solution, better or not
        self._search = Search()
        self._ended = Event()
        self._telling = Lock()

    def perform(self, task: Task, solver: Solver) -> Outcome:
        """As `task.perform`. Afterwards `log` has the optimum."""
        self._began = perf_counter()
        try:
            outcome = self._keeper.perform(task, solver, self._problem, self._examine, self._watch)
            self._read_bound(outcome.seconds)
        except Failure:
            with suppress(Exception):  # a program may print its last bound as it stops
                self._read_bound(self._seconds())
            raise
        finally:
            with self._telling:
                self._ended.set()
        if self._latest != self.log.objective:
            ending = f"it ended on the objective {self._latest:,}"
            raise BadAnswer(f"{ending}, after a better solution with {self.log.objective:,}")
        self.log.close(outcome.seconds)
        return outcome

    def _seconds(self) -> float:
        if self._keeper.times_program:
            return min(self._keeper.stopwatch.program_seconds, self._limit)
        return perf_counter() - self._began - self._untimed

    def _watch(self, search: Search) -> Search:
        paused = perf_counter()
        self._search = search
        self._read_bound(self._seconds())
        Thread(target=self._poll, daemon=True).start()
        self._untimed += perf_counter() - paused
        return search

    def _poll(self) -> None:
        while not self._ended.wait(_POLL_SECONDS):
            with suppress(Exception):  # the search's own thread asks too, and reports what goes wrong
                self._read_bound(self._seconds())

    def _read_bound(self, seconds: float) -> None:
        bound = self._search.bound()
        if bound is None:
            return
        if isinstance(bound, bool) or not hasattr(bound, "__index__"):
            raise BadAnswer(f"its bound is {brief(bound)}, not a whole number")
        self._tell(Bound(int(bound)), seconds)

    def _examine(self, solution: Solution) -> None:
        paused = perf_counter()
        paused_cpu = thread_time()
        seconds = self._seconds()
        is_allowed = self._untimed < self._allowance and seconds <= self._limit and not self._keeper.times_program
        if is_allowed:
            self._channel.send(clock="stop")
        news = checked(self._problem, solution, seconds)
        if isinstance(news, Fault):
            raise invalid(news, self._channel)
        self._latest = news.objective
        self._tell(news, seconds)
        self._read_bound(seconds)
        if is_allowed:
            self._channel.send(clock=seconds)
        self.checking_cpu_seconds += thread_time() - paused_cpu
        self._untimed += perf_counter() - paused

    def _tell(self, news: Improvement | Bound, seconds: float) -> None:
        """What comes after the limit is not sent, though the kill may be a moment late."""
        with self._telling:
            if self._ended.is_set() or (isinstance(news, Bound) and seconds > self._limit):
                return
            if self.log.take(news) and seconds <= self._limit:
                self._channel.send(news)
