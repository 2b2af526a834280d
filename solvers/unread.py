"""What cpbench cannot check by itself: a file that it cannot read, and a solution that a program printed."""

import json
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar, NoReturn, Self

from solvers.errors import BadAnswer, InputError
from solvers.problem import Problem, Sense, Solution

OBJECTIVE = "_objective"  # the name under which MiniZinc prints it
FLOAT_TOLERANCE = 0.001  # solvers stop at different precisions, so float optima this close are the same


class Printed(tuple[Any, ...]):
    """The outputs that a program printed, with the objective that it claims for them. The other values are unknown."""

    objective: Any = None  # a float only for a file that we cannot read

    @classmethod
    def of(cls, values: Iterable[Any], objective: Any = None) -> Self:
        """Raises BadAnswer if there is an objective, and it is no number."""
        if not isinstance(objective, int | float | None):
            raise BadAnswer(f"its objective is {objective!r}, not a number")
        solution = cls(values)
        solution.objective = int(objective) if isinstance(objective, bool) else objective
        return solution


class UnreadProblem(Problem):
    """A file that only a program can run. A solution has a text for each output: its name and its value, in JSON."""

    name = "model"
    suffix: ClassVar[str]  # a backend that can run such files lists this in its `runs_unread`
    checks: ClassVar[str]  # what is checked instead, as a sentence with no full stop

    def __init__(self, files: Sequence[Path], contents: Iterable[bytes], reason: str, sense: Sense | None) -> None:
        self.files = tuple(file.absolute() for file in files)
        self.reason = reason  # why we cannot read it
        self.has_floats = False
        self._hashes = [sha256(content).hexdigest() for content in contents]
        self._sense = sense

    @property
    def refusal(self) -> str:
        """What the user is told when no backend that can run it is named."""
        return f"{self.reason}; -b minizinc:SOLVER can still run this file"

    @property
    def unchecked(self) -> str:
        """What the user must be told of any answer."""
        text = f"cpbench cannot read it ({self.reason}), so its solutions are not checked by cpbench. {self.checks}"
        if self.has_floats:
            text += f". Sets of solutions with floats are not compared, and float optima only to {FLOAT_TOLERANCE:.1%}"
        return text

    def solution_from(self, printed: Mapping[str, Any]) -> Printed:
        """From the object that `minizinc --output-mode json --output-objective` prints. Raises BadAnswer."""
        texts = [json.dumps({name: value}) for name, value in printed.items() if name not in (OBJECTIVE, "_checker")]
        return Printed.of(texts, printed.get(OBJECTIVE))

    def as_printed(self, solution: Solution) -> dict[str, Any]:
        """Each output's value by its name, as MiniZinc writes it in JSON."""
        return {name: value for text in solution for name, value in json.loads(text).items()}

    def in_shape(self, solution: Solution) -> dict[str, Any]:
        """As `as_printed`, with each array as nested lists. MiniZinc prints them so."""
        return self.as_printed(solution)

    def values_of(self, solution: Solution) -> dict[str, Any]:
        return {name: plain_value(value) for name, value in self.in_shape(solution).items()}

    def violation(self, solution: Any) -> str | None:
        if isinstance(solution, Printed):
            return None
        return "a solution of this file is what a program printed for it"

    def objective_of(self, solution: Solution) -> Any:
        return getattr(solution, "objective", None)

    def draw(self, solution: Solution) -> str:
        lines = [f"{name} = {_as_text(value)}" for name, value in self.in_shape(solution).items()]
        return "\n".join(lines) or "(no variables)"

    def to_model(self) -> NoReturn:
        raise InputError(self.refusal)

    @property
    def sense(self) -> Sense | None:
        return self._sense

    @property
    def model_size(self) -> int:
        return 0

    @property
    def label(self) -> str:
        return self.files[0].name

    def identity(self) -> dict[str, Any]:
        return {"unread": self._hashes}


def as_shown(problem: Problem, solution: Solution) -> Solution:
    """A solution as the user gets it. For a file that we cannot read, that is the printed values."""
    if isinstance(problem, UnreadProblem):
        return tuple(problem.as_printed(solution).values())
    return solution


def members_of(printed_set: Mapping[str, Any]) -> list[Any]:
    """The members of a set in MiniZinc's JSON, where a pair stands for a range."""
    members: list[Any] = []
    for part in printed_set["set"]:
        if isinstance(part, list):
            members += range(part[0], part[1] + 1)
        else:
            members.append(part)
    return members


def plain_value(value: Any) -> Any:
    """A value of MiniZinc's JSON, with a set as the list of its members, and an enum's member as its name."""
    match value:
        case list():
            return list(map(plain_value, value))
        case {"set": list(parts)} if len(value) == 1:
            if any(isinstance(part, list) and isinstance(part[0], float) for part in parts):
                return parts  # a range of floats cannot be listed
            return list(map(plain_value, members_of(value)))
        case dict() if _is_enum_member(value):
            return _as_text(value).strip("'")
        case dict():
            return {name: plain_value(field) for name, field in value.items()}
    return value


def _is_enum_member(value: Mapping[str, Any]) -> bool:
    """A record may have fields of these names too, but hardly with a string in them."""
    if value.keys() == {"c", "e"}:
        return isinstance(value["c"], str)
    return value.keys() <= {"e", "i"} and isinstance(value.get("e"), str)


def _as_text(value: Any) -> str:
    """A value of MiniZinc's JSON, as a model would write it."""
    match value:
        case None:
            return "<>"
        case list():
            return "[" + ", ".join(map(_as_text, value)) + "]"
        case {"set": list(parts)}:
            texts = ["..".join(map(_as_text, part)) if isinstance(part, list) else _as_text(part) for part in parts]
            return "{" + ", ".join(texts) + "}"
        case {"c": str(constructor), "e": argument}:
            return f"{constructor}({_as_text(argument)})"
        case {"e": str(enum), "i": int(number)}:
            return f"to_enum({enum}, {number})"
        case {"e": str(member)}:
            return member
        case dict():
            return "(" + ", ".join(f"{name}: {_as_text(field)}" for name, field in value.items()) + ")"
    return json.dumps(value)
