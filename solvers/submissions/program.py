"""A user's program in any language, which prints its answer to one of the four puzzles."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from solvers.backends.programs.base import possible_count
from solvers.backends.programs.command_line import CommandLine
from solvers.backends.programs.process import ProgramRun, command_words
from solvers.interface import Solver
from solvers.problem import Problem
from solvers.search.general import LARGEST_MODEL
from solvers.submissions.backend import Submission
from solvers.submissions.choosing import NoEntry
from solvers.submissions.printed import last_line, says_none
from solvers.submissions.puzzles import PUZZLES
from solvers.submissions.questions import Caller, Question, Reading, Reply

_PLACEHOLDER = re.compile(r"\{(?:n|grid|word)\}")
_LIST_OF_LISTS = re.compile(r"\s*\[\s*\[")
_NEEDED = {"queens": {"{n}"}, "sudoku": {"{grid}"}, "word-search": {"{grid}", "{word}"}, "knights-tour": {"{n}"}}


def program_backend(command: str) -> type[Solver]:
    """The backend of a `cmd:` spec."""
    placeholders = set(_PLACEHOLDER.findall(command))
    puzzles = [puzzle for puzzle, needed in _NEEDED.items() if placeholders in (needed, set())]

    class Program(CommandLine, Submission):
        """A program of the user's."""

        words = command_words(command)
        scope = "; ".join(PUZZLES[puzzle].scope for puzzle in puzzles)
        declared = puzzles[0] if len(puzzles) == 1 else None

        @classmethod
        def new_caller(cls, puzzle: str) -> Caller:
            if puzzle not in puzzles:
                needed = " and ".join(sorted(_NEEDED[puzzle]))
                raise NoEntry(f"for {puzzle}, the command needs {needed} and no other placeholder, or none at all")
            return ProgramCaller(cls.words)

        def ask(self, caller: Caller, question: Question) -> Reply:
            """A caller is shared by the class, and so cannot know this run's seed."""
            return ProgramCaller(self.filled_words())(question)

        def answer_to(self, problem: Problem) -> Reading:
            answer = super().answer_to(problem)
            if answer.kind == "count" and answer.count and problem.model_size <= LARGEST_MODEL:
                possible_count(answer.count, [variable.values for variable in problem.to_model().variables])
            return answer

    return Program


class ProgramCaller:
    """Runs a command. One with no placeholder gets the instance on its standard input."""

    name = ""

    def __init__(self, words: Sequence[str], always_feeds: bool = False) -> None:
        self._words = words
        self._names_file = any("{file}" in word for word in words)
        has_placeholder = self._names_file or any(map(_PLACEHOLDER.search, words))
        self._feeds = always_feeds or not has_placeholder

    def __call__(self, question: Question) -> Reply:
        words = [_PLACEHOLDER.sub(lambda match: question.words[match[0]], word) for word in self._words]
        text = question.text.encode()
        with ProgramRun(words, text if self._names_file else None, stdin=text if self._feeds else None) as program:
            printed = program.text()
            code = program.exit_code()
            means_no_solution = code == 1 and says_none(last_line(printed)) and not program.has_complained()
            if code and not means_no_solution:
                raise program.failure(f"ended with code {code}")
            return Reply(_json_answer(printed), printed, fixed=self._feeds and not program.has_read())


def _json_answer(printed: str) -> Any:
    """A last line that is a JSON list of lists is the whole answer, unless the line before it is one too."""
    lines = printed.strip().rsplit("\n", 2)[-2:]
    if lines[-1].strip() == "[]":
        return []
    *before, last = [bool(_LIST_OF_LISTS.match(line)) for line in lines]
    if last and not any(before):
        with suppress(ValueError):
            return json.loads(lines[-1])
    return None
