"""How `solve` and `count` print their answers, and the exit code that those add up to."""

import sys
from typing import Any

from experiments.cli.terminal import Bar, Exit, note, say, show, show_json, worst
from experiments.records import Answer
from experiments.running.bundles import Answers, printed
from experiments.running.recheck import Rejected
from experiments.tasks import Task
from experiments.units import best_in_words, format_seconds, printable
from solvers.formats.instance import Instance, Note
from solvers.problem import Solution
from solvers.unread import UnreadProblem, as_shown

_EXITS = {"error": Exit.WRONG, "unsupported": Exit.BAD_INPUT, "complete": Exit.DONE, "limit": Exit.DONE}
_FAILURES = {"error": "failed", "gave-up": "gave up"}


class Printer:
    """Prints each instance's solutions and then its answer, as text or as one JSON object."""

    def __init__(self, task: Task, as_json: bool, bar: Bar) -> None:
        self.task = task
        self._as_json = as_json
        self._bar = bar
        self._exits: set[Exit] = set()
        self._solutions: list[Solution] = []  # held for the JSON object
        self._values: dict[str, Any] | None = None  # of the first of those
        self._last_losses = ""
        self._has_offered_explain = False

    @property
    def exit_code(self) -> Exit:
        return worst(self._exits)

    def complaint(self, error: Exception) -> None:
        say(f"cpbench: {error}")
        self._exits.add(Exit.BAD_INPUT)

    def solution(self, instance: Instance, solution: Solution) -> None:
        if self._as_json:
            if not self._solutions:
                self._values = instance.problem.values_of(solution)
            self._solutions.append(as_shown(instance.problem, solution))
        else:
            self._bar.clear()
            show(instance.problem.draw(solution) + "\n")
            sys.stdout.flush()

    def answer(self, answer: Answer, instance: Instance | None = None) -> None:
        """`instance` is None for one that could not be built."""
        self._bar.clear()
        self._exits.add(_EXITS.get(answer.status, Exit.UNFINISHED))
        name = f"{answer.problem} {answer.instance}"
        if instance and answer.count == 0 and (clash := instance.problem.clash()):
            note(f"{name}: {clash}")
        if self._as_json:
            self._show_json(answer)
        if answer.status == "unsupported":
            say(f"cpbench: {answer.backend} {answer.message}")
        elif isinstance(answer, Rejected):
            say(f"{name}: {answer.message}")
        elif not answer.finished:
            say(f"{name}: {answer.backend} {_FAILURES.get(answer.status, 'did not finish')}: {answer.message}")
            if not self._as_json and (answer.objective, answer.bound) != (None, None):
                show(f"{name}: {best_in_words(answer.objective, answer.bound, answer.gap)}; no optimum is proved")
        elif not self._as_json:
            show(f"{name}: {self.task.in_words(answer)} ({answer.backend}, {format_seconds(answer.seconds)})")
            if instance and answer.count == 0 and not isinstance(instance.problem, UnreadProblem):
                self._offer_explain()
        if answer.losses and not self._as_json:
            self._note_losses(answer)
        # Flushing after each of many easy puzzles would cost more than solving them.
        if instance is None or instance.size is not None or answer.seconds > 0.01:
            sys.stdout.flush()

    def answers(self, answers: Answers) -> None:
        """What `solution` and `answer` would print for each puzzle of a bundle."""
        self._bar.clear()
        for text in printed(answers, self.task, self._as_json, printable):
            if isinstance(text, Note):
                note(text)
            else:
                sys.stdout.write(text)
        sys.stdout.flush()
        if not self._as_json and answers.unsolvable():
            self._offer_explain()

    def _offer_explain(self) -> None:
        """`solve` says it once, after the first instance that has no solution."""
        if self.task.shows_solutions and not self._has_offered_explain:
            self._has_offered_explain = True
            sys.stdout.flush()
            note("cpbench explain, with the same problem and input, shows why there is no solution")

    def _note_losses(self, answer: Answer) -> None:
        """A run of instances that lose the same is told once."""
        losses = f"for {answer.backend}, {'; '.join(answer.losses)}"
        if losses != self._last_losses:
            sys.stdout.flush()
            note(losses)
        self._last_losses = losses

    def _show_json(self, answer: Answer) -> None:
        if self.task.shows_solutions:
            show_json(vars(answer) | {"solutions": self._solutions, "values": self._values})
            self._solutions = []
            self._values = None
        else:
            show_json(vars(answer))
