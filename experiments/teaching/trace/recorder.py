"""Turns what a search does into steps, and works out why each value is taken back."""

from dataclasses import dataclass

from experiments.teaching.trace.narrator import Narrator
from experiments.teaching.trace.steps import Step, Trace
from solvers.problem import Solution


@dataclass
class _Level:
    """One variable's turn."""

    variable: int
    width: int  # how many values there are to try
    why: str  # the reason for choosing this variable, and this order of values
    rejected: int = 0
    placed: int = 0
    fruitful: int = 0  # placements that led to a solution
    solutions_before: int = 0  # how many had been found at the latest placement


class Recorder:
    """Is told what a search does, and adds the steps to a trace. Placing or removing a given is no step."""

    def __init__(self, trace: Trace, narrator: Narrator) -> None:
        self.trace = trace
        self.narrator = narrator
        self.assigned: dict[int, int] = {}
        self.solutions = 0
        self._depth = 0
        self._held: list[Step] | None = None
        self._levels: list[_Level] = []
        self._why_back = ""  # empty while the latest placement has come to nothing yet

    def hold(self) -> None:
        """Keep the steps out of the trace, until `release`."""
        self._held = []

    def release(self) -> list[Step]:
        held = self._held or []
        self._held = None
        return held

    def _add(self, step: Step) -> None:
        if self._held is None:
            self.trace.add(step)
        else:
            self._held.append(step)

    def chose(self, variable: int, width: int, why: str = "") -> None:
        self._levels.append(_Level(variable, width, why))

    def tried(self, variable: int, value: int) -> None:
        level = self._levels[-1]
        if variable not in self.trace.givens:
            self._add(Step("try", self._depth, variable, value, level.why))
        level.why = ""

    def rejected(self, step: Step) -> None:
        """A value has failed a check, before it was placed."""
        self._levels[-1].rejected += 1
        if step.variable in self.trace.givens:
            self._why_back = f"the given at {self.narrator.choice(step.variable, step.value)} {step.reason}"
            step = step._replace(reason=f"this given is checked only now, and {step.reason}")
        self._add(step._replace(depth=self._depth))

    def placed(self, step: Step) -> None:
        level = self._levels[-1]
        level.placed += 1
        level.solutions_before = self.solutions
        self._why_back = ""
        self.assigned[step.variable] = step.value
        if step.variable not in self.trace.givens:
            self._add(step._replace(depth=self._depth))
            self._depth += 1

    def failed(self, step: Step) -> None:
        """Inference has shown the latest placement to be a dead end."""
        self._why_back = f"it {step.reason}"
        self._add(step._replace(depth=self._depth - 1))

    def solved(self, solution: Solution) -> None:
        self.solutions += 1
        self._why_back = f"it completed solution {self.solutions:,}, and the search goes on for more"
        self._add(Step("solution", self._depth, solution=solution))

    def removed(self, variable: int) -> None:
        if self._levels[-1].variable != variable:
            self._leave_level()
        if not self._why_back:
            self._why_back = self.narrator.dropped(tuple(value for _, value in sorted(self.assigned.items())))
        level = self._levels[-1]
        level.fruitful += self.solutions > level.solutions_before
        value = self.assigned.pop(variable)
        if variable not in self.trace.givens:
            self._depth -= 1
            self._add(Step("remove", self._depth, variable, value, self._why_back))

    def why_over(self) -> str:
        """Why the search has nothing left to try, once it has run to its end."""
        if not self._levels:
            return "there is nothing to place"
        self._leave_level()
        if any(step.kind != "solution" for step in self.trace.steps):
            return f"{self._why_back}, and there is no earlier choice to change"
        return "the givens leave nothing to choose" if self.solutions else self._why_back

    def _leave_level(self) -> None:
        level = self._levels.pop()
        name = self.narrator.name(level.variable)
        if level.width == 0:
            self._why_back = self.narrator.no_values(level.variable)
        elif level.rejected + level.placed < level.width:
            self._why_back = f"{name} is not an output, so its other values could only repeat a solution"
        elif level.variable not in self.trace.givens:
            self._why_back = f"{name} has no {self.narrator.noun} left to try ({self._fates(level)})"

    def _fates(self, level: _Level) -> str:
        problem = self.narrator.problem
        new = "new " if problem.drops_solutions or problem.has_hidden_variables else ""
        fates = {
            "ruled out": len(self.trace.domains[level.variable]) - level.width,
            "rejected": level.rejected,
            f"led to no {new}solution": level.placed - level.fruitful,
            "led to a solution": level.fruitful,
        }
        return ", ".join(f"{count:,} {fate}" for fate, count in fates.items() if count)
