"""Finds the line of a solver's source that is behind each step, among the lines that it ran."""

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from experiments.teaching.trace.own.calls import Call, Ran
from experiments.teaching.trace.steps import Fault, Spot
from solvers.formats.files import TextFile


@dataclass
class Stretch:
    """What one call ran between two things that the trace sees it do, such as a try and the next call."""

    earlier: "Stretch | None" = None  # of the same call
    ran: list[Ran] = field(default_factory=list)

    @property
    def lines(self) -> list[Spot]:
        return [each.spot for each in self.ran]


class Passage(NamedTuple):
    """The stretches around one placement."""

    before: Stretch
    within: Stretch  # the start of the call that follows it
    after: Stretch  # once that call has returned


class Stretches:
    """Sorts the lines that were run into stretches. Each goes on filling up after it is handed out."""

    def __init__(self) -> None:
        self._latest: dict[int, Stretch] = {}

    def of(self, call: int) -> Stretch:
        return self._latest.setdefault(call, Stretch())

    def split(self, call: int) -> Stretch:
        self._latest[call] = Stretch(self.of(call))
        return self._latest[call]

    def passage(self, call: Call) -> Passage:
        within = self.of(call.number)
        if call.parent is None:
            return Passage(Stretch(), within, Stretch())
        return Passage(self.of(call.parent), within, self.split(call.parent))


class _File:
    """What each line of a file does, as far as its syntax shows."""

    def __init__(self, path: str) -> None:
        text = TextFile(path, Path()).whole()
        self.lines = re.split(r"\r\n?|\n", text.rstrip())  # as Python counts them, which a form feed does not change
        self.tests: dict[int, int] = {}  # from each line of a condition to its first
        self.filters: set[int] = set()  # the conditions of comprehensions
        self.loops: set[int] = set()
        self.changes: dict[int, set[str]] = {}  # the names that a statement assigns to, or calls a method of
        self.functions: list[range] = []
        for node in ast.walk(ast.parse(text)):
            match node:
                case ast.If(test=test) | ast.While(test=test) if not _only_counts(test):
                    self.tests |= dict.fromkeys(_lines_of(test), test.lineno)
                case ast.comprehension(ifs=conditions):
                    self.filters.update(line for condition in conditions for line in _lines_of(condition))
                case ast.For() | ast.While():
                    self.loops.add(node.lineno)
                case ast.Assign(targets=targets) | ast.Delete(targets=targets):
                    self.changes[node.lineno] = _names_in(targets)
                case ast.AugAssign(target=target) | ast.Expr(ast.Call(func=ast.Attribute(value=target))):
                    self.changes[node.lineno] = _names_in([target])
                case ast.FunctionDef():
                    self.functions.append(_lines_of(node))


def _lines_of(node: ast.expr | ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _only_counts(test: ast.expr) -> bool:
    """A condition such as `row == n` or `len(board) < n` ends a recursion or a loop, and tests no square."""
    return bool(re.fullmatch(r"(not )?(len\([\w.]+\)|[\w.]+) [<>=]=? [\w.+* -]+|True", ast.unparse(test)))


def _names_in(targets: Iterable[ast.expr]) -> set[str]:
    return {name for target in targets for name in re.findall(r"(?<![\[\w])\w+", ast.unparse(target))}


class Source:
    """The files of a solver whose board is in the variable `holder`."""

    def __init__(self, holder: str) -> None:
        self._board = holder.rpartition(".")[2]
        self._file = cache(_File)

    def lines_of(self, file: str) -> list[str]:
        return self._file(file).lines

    def spot(self, kind: str, passage: Passage) -> Spot | None:
        """The line to show for a step of this kind."""
        before = passage.before.lines
        match kind:
            case "try":
                choices = before[:1]
            case "reject":
                choices = self._tests(passage.before)[-1:] or before[-1:]
                choices = [[spot, *self._answers_to(spot, passage.before)][-1] for spot in choices]
            case "place":
                choices = self._changes(before)[-1:] or before[-1:]
            case "remove":
                choices = self._changes(passage.after.lines)[:1] or before[-1:]
            case _:  # a full board
                choices = [spot for spot in passage.within.lines if self._does_something(spot)][-1:]
        return next(iter(choices or passage.within.lines), None)

    def _changes(self, spots: list[Spot]) -> list[Spot]:
        return [spot for spot in spots if self._board in self._file(spot.file).changes.get(spot.line, ())]

    def _does_something(self, spot: Spot) -> bool:
        file = self._file(spot.file)
        return spot.line not in file.loops and spot.line not in file.tests and self._text(spot) != "return"

    def _text(self, spot: Spot) -> str:
        return self.lines_of(spot.file)[spot.line - 1].strip()

    def _tests(self, stretch: Stretch) -> list[Spot]:
        """The conditions that it ran, and the lines that asked another function for a truth value."""
        tests = []
        for each in stretch.ran:
            first = self._file(each.spot.file).tests.get(each.spot.line)
            is_recursion = re.match(rf"if (not )?(\w+\.)?{re.escape(each.spot.function)}\(", self._text(each.spot))
            if (first or each.is_truth) and not is_recursion:
                tests.append(each.spot._replace(line=first or each.spot.line))
        return list(dict.fromkeys(reversed(tests)))[::-1]

    def _answers_to(self, test: Spot, stretch: Stretch) -> list[Spot]:
        """Where the functions that a test calls last returned. `if is_safe:` takes the answer of an earlier line."""
        first_lines = self._file(test.file).tests
        answers = [each for each in stretch.ran if each.answer]
        own = [each for each in answers if first_lines.get(each.spot.line, each.spot.line) == test.line]
        if not own and re.fullmatch(r"if (not )?\w+:.*", self._text(test)):
            own = [each for each in answers if each.is_truth]
        own = [each for each in own if each.is_truth or each is own[-1]]
        latest = {each.answer.function: each.answer for each in own if each.answer}
        return list(latest.values())

    def _tests_in_function(self, spot: Spot) -> list[Spot]:
        file = self._file(spot.file)
        around = min((lines for lines in file.functions if spot.line in lines), key=len, default=range(0))
        return [spot._replace(line=line) for line in sorted(set(file.tests.values())) if line in around]

    def _candidates_from(self, stretch: Stretch | None) -> list[Spot]:
        """With no test of its own, a value came from a comprehension or a function that lists the safe ones."""
        while stretch:
            for each in reversed(stretch.ran):
                if each.answer and not each.is_truth and each.answer.function != "<lambda>":
                    return [each.answer, *self._tests_in_function(each.answer), each.spot]
                if each.spot.line in self._file(each.spot.file).filters:
                    return [each.spot]
            stretch = stretch.earlier
        return []

    # The lines behind a fault. The first is the one to name.

    def allowed(self, fault: Fault, passage: Passage, distance: Callable[[Spot], int] | None = None) -> Fault:
        """A placement breaks a rule. A solver tests it first, lists what is safe, or tests it in the next call.

        It may have passed several tests. `distance` says how far the job of each is from the rule that is broken.
        """
        tests = self._deciding(passage.before)
        if all(map(self._looks_for_a_blank, tests)):
            tests = self._candidates_from(passage.before) or tests
        spots = tests or self._deciding(passage.within)
        answers = [each for each in passage.before.ran if each.is_truth and each.answer in spots]
        if distance:
            spots.sort(key=distance)
        elif len({each.answer for each in answers}) > 1 and len({each.spot for each in answers}) == 1:
            spots.insert(0, answers[0].spot)  # Any of those functions may be at fault, so name the line that asks them.
        if spots:
            return _blamed(fault, "allowed it", spots)
        return _blamed(fault, "placed it with no test", [self.spot("place", passage)])

    def _looks_for_a_blank(self, test: Spot) -> bool:
        return bool(re.fullmatch(rf"if [\w.]*{re.escape(self._board)}(\[\w+\])+ [=!]= \S+:", self._text(test)))

    def _deciding(self, stretch: Stretch) -> list[Spot]:
        tests = self._tests(stretch)
        answers = [answer for test in reversed(tests) for answer in reversed(self._answers_to(test, stretch))]
        within = [spot for answer in answers for spot in self._tests_in_function(answer)]
        worked_out = [spot for test in tests for spot in self._worked_out_for(test, stretch)]
        return answers + within + worked_out + sorted(tests, key=lambda test: -len(self._text(test)))

    def _worked_out_for(self, test: Spot, stretch: Stretch) -> list[Spot]:
        """`if safe:` and `if all(rest):` only read what an earlier line has worked out, if it set no mere flag."""
        read = re.fullmatch(r"if (?:not )?(?:all\(|any\()?(\w+)\)?:.*", self._text(test))
        lines = [spot for spot in stretch.lines if read and read[1] in self._file(spot.file).changes.get(spot.line, ())]
        return [spot for spot in lines[-1:] if not re.search(r"= (True|False|\d)\s*(#.*)?$", self._text(spot))]

    def refused(self, fault: Fault, passage: Passage) -> Fault:
        """A value that leads to a solution is tried, and rejected."""
        return _blamed(fault, "rejected it", [self.spot("reject", passage), *self._tests(passage.before)[-1:]])

    def passed_over(self, fault: Fault, last: Stretch) -> Fault:
        """A value that leads to a solution is not placed. `last` is the end of the call that should have placed it."""
        loops = [spot for spot in last.lines if spot.line in self._file(spot.file).loops]
        if loops:
            return _blamed(fault, "passed it over in the loop", [loops[-1], *self._deciding(last)])
        lines = last.lines or (last.earlier or last).lines  # After `return search(...)`, no further line runs.
        return _blamed(fault, "returned without it", [*lines[-1:], *self._candidates_from(last)])

    def misplaced(self, fault: Fault, passage: Passage) -> Fault:
        """The board holds something that it should not."""
        return _blamed(fault, "put it there", [self.spot("place", passage)])


def _blamed(fault: Fault, deed: str, spots: Iterable[Spot | None]) -> Fault:
    known = tuple(dict.fromkeys(spot for spot in spots if spot))
    if not known:
        return fault
    file, line, function = known[0]
    return fault._replace(cause=f"{function}() {deed}, at line {line} of {Path(file).name}", spots=known)
