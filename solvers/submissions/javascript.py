"""A student's JavaScript file, which `node` runs afresh for each call."""

import json
from pathlib import Path

from solvers.backends.programs.process import ProgramRun
from solvers.errors import BadAnswer, unknown
from solvers.formats.text import TextFile
from solvers.interface import Solver
from solvers.submissions.backend import Submission, likeliest_puzzle
from solvers.submissions.calling import Caller, Question, Reply
from solvers.submissions.choosing import arguments_for, choose, leetcode_puzzle
from solvers.submissions.javascript_syntax import outline_of, without_driver
from solvers.submissions.outline import Definition, Outline
from solvers.submissions.program import ProgramCaller
from solvers.submissions.puzzles import PUZZLES

_RUNNER = Path(__file__).with_name("call.cjs")


def javascript_backend(path: str, name: str) -> type[Solver]:
    """The backend of a file, or of its function `name`."""
    its_outline = outline_of(path, TextFile(path, Path()).whole())
    if name and name not in its_outline.definitions:
        raise unknown(f"function in {path}", name, its_outline.definitions)

    class JavaScript(Submission):
        """A JavaScript file of the user's."""

        programs = ("node",)
        scope = PUZZLES[likeliest_puzzle(its_outline, name)].scope
        outline = its_outline
        declared = leetcode_puzzle(its_outline, name)

        @classmethod
        def new_caller(cls, puzzle: str) -> Caller:
            if function := choose(its_outline, puzzle, name):
                return _FunctionCaller(its_outline, puzzle, function)
            return _ScriptCaller(path, its_outline.takes_input)

    return JavaScript


class _FunctionCaller:
    def __init__(self, outline: Outline, puzzle: str, function: Definition) -> None:
        self.name = function.name
        self._path = outline.path
        self._source = without_driver(outline, function.name)
        self._puzzle = puzzle
        self._function = function

    def __call__(self, question: Question) -> Reply:
        function = self._function
        arguments = arguments_for(function, self._puzzle, question)
        target = f"new Solution().{function.name}" if function.is_method else function.name
        fields = {"source": self._source, "target": target, "arguments": arguments}
        request = json.dumps(fields, default=lambda array: array.tolist())
        with ProgramRun(["node", str(_RUNNER), self._path, "{file}"], request.encode()) as program:
            printed, mark, ending = program.text().partition("\0")
            code = program.exit_code()
            if not mark:
                raise program.failure(f"ended with code {code} before {function.name} returned")
        result = json.loads(ending.partition("\n")[0])
        if "crashed" in result:
            raise BadAnswer(result["crashed"])
        return Reply(result.get("returned"), printed, result.get("filled"), result.get("raised"), not arguments)


class _ScriptCaller:
    name = ""

    def __init__(self, path: str, takes_input: bool) -> None:
        self._path = str(Path(path).absolute())
        self._takes_input = takes_input

    def __call__(self, question: Question) -> Reply:
        reply = ProgramCaller(["node", self._path, *question.words], always_feeds=True)(question)
        reply.fixed = not self._takes_input
        return reply
