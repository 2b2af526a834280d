"""Someone's function, script or program, as a Solver."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from itertools import islice
from typing import ClassVar

from solvers.errors import BadAnswer, Unclear, Unshown, Unsupported
from solvers.interface import SAMPLE_SIZE, Search, Solver, keep_sample, taking
from solvers.problem import Problem, Solution
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.sudoku import Sudoku
from solvers.submissions.choosing import SIGNATURES, NoEntry, Outline, choose, leetcode_puzzle
from solvers.submissions.puzzles import PUZZLES
from solvers.submissions.puzzles.sudoku import nearly_solved
from solvers.submissions.questions import Caller, Kind, Question, Reading, Reply

_FINDS_ONE = "finds one solution and cannot count or list them all; compare it with --task solve"
_COMPARES_WITH_A_DOT = r"""[=!]= *['"]\.['"]"""  # as in cell == "."
_READS_A_SIZE = r"""(cin *>> *|scanf\("%d", *&)(n|size)\b|\b(n|size) *= *(int\(input|\w+\.nextInt)"""
_USUAL_SUDOKU = Sudoku([[0] * 9] * 9)


class Submission(Solver):
    """Each file or command gets a subclass of its own, which says how to call it."""

    outline: ClassVar[Outline | None] = None
    declared: ClassVar[str | None] = None  # the puzzle that LeetCode's names or a command's placeholders show
    _callers: ClassVar[dict[str, Caller]]
    _forms: ClassVar[dict[tuple[int, int], str | None]]  # how it wants a Sudoku with boxes of each shape

    def __init_subclass__(cls) -> None:
        cls._callers = {}
        cls._forms = {}

    @classmethod
    @abstractmethod
    def new_caller(cls, puzzle: str) -> Caller:
        """A caller that shares no state with any other. Raises Unclear if there is nothing to call, or two things."""

    @classmethod
    def caller(cls, puzzle: str) -> Caller:
        """The caller that its answers come from."""
        if puzzle not in cls._callers:
            cls._callers[puzzle] = cls.new_caller(puzzle)
        return cls._callers[puzzle]

    def ask(self, caller: Caller, question: Question) -> Reply:
        """A subclass may add its options to the call."""
        return caller(question)

    def supports(self, problem: Problem) -> bool:
        puzzle = PUZZLES.get(problem.name)
        if puzzle is None or not puzzle.takes(problem) or self._is_for_another(problem.name):
            return False
        try:
            self.caller(problem.name)
        except NoEntry:
            return False
        except Unclear as error:
            raise Unsupported(f"cannot be called: {error}") from None
        return self.form_for(problem) is not None

    def can_be_given(self, problem: Problem) -> bool:
        """As `supports`, for a puzzle that the solver is known to be meant for."""
        return PUZZLES[problem.name].takes(problem) and self.form_for(problem) is not None

    def _is_for_another(self, puzzle: str) -> bool:
        """A function of n may be for queens or for tours, and a script for anything."""
        if self.declared:
            return puzzle != self.declared
        if puzzle == "queens" or not self.outline:
            return False
        return self.outline.speaks_of("queen") and not self.outline.speaks_of(SIGNATURES[puzzle].words)

    def form_for(self, problem: Problem) -> str | None:
        """How it wants the instance written. None for a Sudoku of another size, if it takes only 9x9."""
        if not isinstance(problem, Sudoku):
            return ""
        if problem.box not in self._forms:
            self._forms[problem.box] = self._find_form(nearly_solved(problem))
        return self._forms[problem.box]

    def _find_form(self, trial: Sudoku) -> str | None:
        """The form in which it solves `trial`. For a wrong solver, one in which it at least writes a digit."""
        puzzle = PUZZLES["sudoku"]
        forms = list(puzzle.forms)
        if trial.size != 9:
            forms = list(filter(None, [self.form_for(_USUAL_SUDOKU)]))
        elif self.outline and self.outline.speaks_of(_COMPARES_WITH_A_DOT):
            forms.sort(key=lambda form: "." not in form)  # the likeliest comes first, since a wrong one may hang it
        if self.outline and self.outline.speaks_of(_READS_A_SIZE):
            forms.sort(key=lambda form: "size" not in form)
        begun = []
        for form in forms:
            question = puzzle.question(trial, form)
            try:
                reply = self.ask(self.new_caller("sudoku"), question)
                solutions = list(puzzle.read(reply, trial, None).solutions())
            except Exception:  # a grid in the wrong form may break it in any way
                continue
            if reply.fixed or any(map(trial.is_solution, solutions)):
                return form
            if any(solution != trial.rows for solution in solutions):
                begun.append(form)
        if trial.size != 9:
            return None
        return [*begun, *forms][0]

    def answer(self, problem: Problem, expected: Kind | None = None) -> tuple[Problem, Reading]:
        """One call, and the instance that it answered. That is not `problem` if the instance is fixed in its code."""
        puzzle = PUZZLES[problem.name]
        question = puzzle.question(problem, self.form_for(problem) or "")
        reply = self.ask(self.caller(problem.name), question)
        if reply.fixed:
            own = puzzle.own_instance(reply, self.outline)
            if own is None:
                raise Unsupported(self._lacks_input(problem.name))
            problem = own
        answer = puzzle.read(reply, problem, expected)
        answer.is_fixed = reply.fixed
        return problem, answer

    def _lacks_input(self, puzzle: str) -> str:
        advice = f"add a function of {SIGNATURES[puzzle].given}"
        if not self.outline:
            advice = "put {n}, {grid} or {word} in the command, or read standard input"
        return f"takes no input, and its output does not show which instance it solves: {advice}"

    def prepare(self, problem: Problem) -> Search:
        return _OneCall(lambda: self.answer_to(problem))

    def answer_to(self, problem: Problem) -> Reading:
        """One call, which must answer this very instance."""
        answered, answer = self.answer(problem)
        if answered != problem:
            raise Unsupported(f"solves only the instance that is fixed in it, {answered.name} {answered.label}")
        solvable = PUZZLES[problem.name].is_solvable(problem)
        if (answer.kind == "silent" and solvable) or (answer.kind == "unreadable" and solvable is not False):
            raise BadAnswer(answer.remark)
        return answer

    def warm_up(self, problem: Problem) -> None:
        miniature = KnightsTour(1) if isinstance(problem, KnightsTour) else problem.miniature()
        is_fixed = self.outline and not self.outline.takes_input
        if self.supports(miniature) and (self.caller(problem.name).name or not is_fixed):
            with taking(self.answer(miniature)[1].solutions()) as solutions:
                list(solutions)


def likeliest_puzzle(outline: Outline, member: str) -> str:
    """The puzzle to load a file for, before any is named. If it could be for none, that is an error."""
    errors: list[Unclear] = []
    declared = leetcode_puzzle(outline, member)
    spoken_of = [puzzle for puzzle, signature in SIGNATURES.items() if outline.speaks_of(signature.words)]
    entries = {}
    for puzzle in [declared] if declared else [*spoken_of, *SIGNATURES]:
        try:
            entries[puzzle] = choose(outline, puzzle, member)
        except Unclear as error:
            errors.append(error)
    with_functions = [puzzle for puzzle in (*spoken_of, "queens") if entries.get(puzzle)]
    if entries:
        return [*with_functions, *entries][0]
    raise next((error for error in errors if not isinstance(error, NoEntry)), errors[0])


class _OneCall(Search):
    """A search that is one call of a user's code."""

    def __init__(self, ask: Callable[[], Reading]) -> None:
        self._ask = ask

    def count(self, limit: int | None = None) -> int:
        answer = self._ask()
        if answer.count is not None:
            if SAMPLE_SIZE.get():  # just one, since it may print the same example twice
                keep_sample(self, list(islice(answer.solutions(), 1)))
            return answer.count if limit is None else min(answer.count, limit)
        if answer.kind in ("one", "exists"):
            if limit == 1:
                return 1
            raise Unsupported(_FINDS_ONE)
        with taking(iter(answer.boards), limit) as boards:
            sample = list(map(answer.convert, islice(boards, SAMPLE_SIZE.get())))
            keep_sample(self, sample)
            return len(sample) + sum(1 for _ in boards)

    def solutions(self) -> Iterator[Solution]:
        answer = self._ask()
        yield from answer.solutions()
        if answer.kind == "count":
            raise Unsupported("returns a count, so it has no solutions to show")
        if answer.kind == "exists":
            raise Unshown("says that there is a solution, but does not show it")
        if answer.kind == "one":
            raise Unsupported(_FINDS_ONE)
