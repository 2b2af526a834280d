"""A user's N-Queens answer, in any of the accepted forms, as a Search."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from reprlib import repr as brief
from typing import Any

from solvers.errors import BadAnswer, Unsupported
from solvers.interface import Search, Solver, taking
from solvers.problem import Problem, Solution
from solvers.problems.queens import Queens
from solvers.validation import as_integers


class PlainQueensSolver(Solver):
    """A user's function or program, which is given N and nothing else."""

    scope = "queens on a plain board"

    @abstractmethod
    def answer(self, n: int) -> Any:
        """A count, or the solutions."""

    def supports(self, problem: Problem) -> bool:
        return type(problem) is Queens and problem.plain and not problem.distinct

    def prepare(self, problem: Problem) -> "AnswerSearch":
        assert isinstance(problem, Queens)
        return AnswerSearch(lambda: self.answer(problem.n))


class AnswerSearch(Search):
    """A search that is one call of a user's code."""

    def __init__(self, ask: Callable[[], Any]) -> None:
        self._ask = ask

    def answer(self) -> int | Iterator[Any]:
        """One call of the user's code: a count, or the solutions as they were given."""
        answer = self._ask()
        if isinstance(answer, Iterable) and not isinstance(answer, str | bytes | dict):
            return iter(answer)
        if hasattr(answer, "__index__") and not isinstance(answer, bool) and answer >= 0:
            return int(answer)
        hint = "; it must return its answer, not only print it" if answer is None else ""
        raise BadAnswer(f"the answer {brief(answer)} is neither a count nor a list of solutions{hint}")

    def count(self, limit: int | None = None) -> int:
        answer = self.answer()
        if isinstance(answer, int):
            return answer if limit is None else min(answer, limit)
        with taking(answer, limit) as boards:
            return sum(1 for _ in boards)

    def solutions(self) -> Iterator[Solution]:
        answer = self.answer()
        if isinstance(answer, int):
            raise Unsupported("returns a count, so it has no solutions to show")
        yield from map(as_columns, answer)


def as_columns(board: Any) -> Any:
    """Column numbers, from those or from a drawn board. Anything else is left for the rules to reject."""
    if (columns := as_integers(board)) is not None:
        return columns
    rows = drawn_rows(board)
    if rows and all(len(row) == len(rows) and row.count("Q") == 1 for row in rows):
        return tuple(row.index("Q") for row in rows)
    return board


def drawn_rows(board: Any) -> list[str] | None:
    """A board of strings, characters, or ones and zeros, as rows such as ".Q..". None if it is none of those."""
    plain = board.tolist() if hasattr(board, "tolist") else board
    if not isinstance(plain, list | tuple) or not all(isinstance(row, str | list | tuple) for row in plain):
        return None
    if not all(isinstance(cell, str) or cell in (0, 1) for row in plain for cell in row):
        return None
    return ["".join("Q" if cell in (1, "1", "Q", "q") else "." for cell in _cells(row)) for row in plain]


def _cells(row: Sequence[Any]) -> Sequence[Any]:
    return row.replace(" ", "") if isinstance(row, str) else row
