"""What `experiments.solve` returns, and how it is shown in a terminal and in a notebook."""

from collections.abc import Iterable, Mapping
from html import escape
from reprlib import repr as brief
from typing import Any

from experiments.records import Answer
from experiments.units import best_in_words, format_seconds, printable
from solvers.errors import InputError
from solvers.modelling.checker import Witnessed
from solvers.modelling.expression import Condition, Expression, Undefined, as_expression
from solvers.modelling.model import Model
from solvers.modelling.variables import Variable
from solvers.problem import Problem, Solution
from solvers.unread import as_shown

_MOST_SHOWN = 50  # names, rows or columns in a notebook's table
_LONGEST_TEXT = 10_000  # characters of a solution that are shown


class Result:
    """How a search ended, with its first or best solution.

    Attributes:
        status: As in `cpbench solve --json`. "complete" is a proof: of the optimum, or that there is no solution.
            "limit" means that a solution was found, and no other was sought.
        objective: That of `solution`. It is the optimum only if the status is "complete".
        bound: The backend's claim that no solution is better than this.
        solution: A tuple that has passed the checks, or None.
        values: The solution by name, in the shapes declared, or None.
        backend: The one that was named, or that `auto` chose.
        seconds: How long it took to build and to search.
        message: Why it did not finish.
        problem: What was solved. None if a file met a limit while it was being read.
    """

    __iter__ = None  # or Python would try result[0], result[1] and so on

    def __init__(self, answer: Answer, problem: Problem | None = None, solution: Solution | None = None) -> None:
        self.status = answer.status
        self.objective = answer.objective
        self.bound = answer.bound
        self.backend = answer.backend
        self.seconds = answer.seconds
        self.message = answer.message
        self.problem = problem
        self.solution: Solution | None = None
        self.values: dict[str, Any] | None = None
        self._answer = answer
        self._drawing = ""
        self._known: dict[int, int] = {}  # the values that the backend gave, by their variables' indexes
        self._variables = problem.variables if isinstance(problem, Model) else ()
        if problem is None or solution is None:
            return
        # All this is worked out now, since the user may go on to change the model.
        self.solution = as_shown(problem, solution)
        self.values = problem.values_of(solution)
        self._drawing = problem.draw(solution)
        if isinstance(solution, Witnessed):
            self._known = dict(enumerate(solution.assignment))
        elif isinstance(problem, Model):
            self._known = {output.index: value for output, value in zip(problem.outputs, solution, strict=True)}

    def __getitem__(self, wanted: Any) -> Any:
        """The value of a variable, an expression or a name in `values`; or nested lists or dicts of those.

        A condition is True or False. Raises InputError if there is no solution, if the backend gave no value for a
        variable, or if the expression is undefined.
        """
        if self.values is None:
            raise InputError(f"there is no solution to take values from: {self._headline()}")
        if isinstance(wanted, int | slice):
            raise InputError("a result takes variables, not positions; for a position, index its .solution")
        return self._value_of(wanted, self.values)

    def _value_of(self, wanted: Any, by_name: Mapping[str, Any]) -> Any:
        if isinstance(wanted, str):
            if wanted not in by_name:
                raise InputError(f"the solution has nothing named {wanted!r}; its names are {brief(list(by_name))}")
            return by_name[wanted]
        if isinstance(wanted, Mapping):
            return {key: self._value_of(item, by_name) for key, item in wanted.items()}
        if isinstance(wanted, Iterable):
            return [self._value_of(item, by_name) for item in wanted]
        return self._evaluated(as_expression(wanted))

    def _evaluated(self, expression: Expression) -> Any:
        for variable in expression.variables():
            if variable.index >= len(self._variables) or self._variables[variable.index] is not variable:
                raise InputError(f"{variable.name} is not a variable of the model that was solved")
            if variable.index not in self._known:
                raise InputError(f"{self.backend} gave no value for {variable.name}, which is not an output")
        try:
            value = expression.value(self._known)
        except Undefined:
            cause = "it divides by zero, or an index is out of range"
            raise InputError(f"{expression.briefly()} is undefined in this solution: {cause}") from None
        if isinstance(expression, Variable) and isinstance(self.problem, Model):
            return self.problem.as_declared(expression, value)
        return bool(value) if isinstance(expression, Condition) else int(value)

    # Showing

    def _headline(self) -> str:
        answer = self._answer
        if not answer.finished:
            outcome = f"{self.status}: {self.message}"
            if (self.objective, self.bound) != (None, None):
                outcome += f"; {best_in_words(self.objective, self.bound, answer.gap)}; no optimum is proved"
        elif self.solution is None:
            outcome = "no solution"
        elif self.objective is None:
            outcome = "a solution"
        else:
            outcome = f"the optimum {self.objective:,}"
        if not self.seconds:  # a run that was killed has no time
            return f"{outcome} ({self.backend})"
        return f"{outcome} ({self.backend}, {format_seconds(self.seconds)})"

    def __repr__(self) -> str:
        return printable(f"{self._headline()}\n{_shortened(self._drawing)}".rstrip())

    def _repr_html_(self) -> str:
        """Notebooks call this."""
        headline = f"<p><strong>{escape(self._headline())}</strong></p>"
        if self.values is None:
            return headline
        if not isinstance(self.problem, Model):
            return f"{headline}<pre>{escape(_shortened(self._drawing))}</pre>"
        rows = [f"<tr><th>{escape(name)}</th><td>{_as_html(value)}</td></tr>" for name, value in self.values.items()]
        if len(rows) > _MOST_SHOWN:
            rows[_MOST_SHOWN:] = [f"<tr><th>…</th><td>{len(rows) - _MOST_SHOWN:,} more in .values</td></tr>"]
        return f"{headline}<table>{''.join(rows)}</table>"


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_TEXT:
        return text
    return f"{text[:_LONGEST_TEXT]} ... (the rest is in .values)"


def _as_html(value: Any) -> str:
    """A small grid is a table, and anything else is shown as Python shows it."""
    if not _is_small_grid(value):
        return escape(_shortened(str(value)))
    rows = ["".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in value]
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def _is_small_grid(value: Any) -> bool:
    if not isinstance(value, list) or not all(isinstance(row, list) for row in value):
        return False
    widths = set(map(len, value))
    return len(widths) == 1 and len(value) <= _MOST_SHOWN and 0 < widths.pop() <= _MOST_SHOWN
