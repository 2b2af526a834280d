"""What will be called in a student's file, and for which puzzle. It is found in a child process."""

from dataclasses import dataclass

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel
from solvers.submissions.backend import Submission
from solvers.submissions.calling import Unclear
from solvers.submissions.choosing import SIGNATURES, NoEntry, choose
from solvers.submissions.outline import Outline


@dataclass
class Entry:
    """The function, script or program that is to be checked."""

    puzzle: str
    function: str = ""  # empty for a script or a program
    source: str = ""  # empty for a program
    takes_input: bool = True  # False for a script that is known to have its instance fixed in it
    obstacle: str = ""  # why nothing can be called
    seems_for: str | None = None  # the puzzle that the file looks meant for, if queens was only the default


@dataclass
class FindEntry:
    """A job that sends the Entry; or nothing, for a Solver class."""

    backend: Backend
    puzzle: str | None

    def __call__(self, channel: Channel) -> None:
        channel.send(clock="start")
        solver, _ = self.backend.create(threads=1)
        if not isinstance(solver, Submission):
            return
        entry = Entry(self.puzzle or solver.declared or "queens")
        if solver.outline:
            entry.source = solver.outline.source
            if not self.puzzle and not solver.declared:
                entry.seems_for = _other_puzzle(solver.outline)
        try:
            entry.function = solver.caller(entry.puzzle).name
            entry.takes_input = bool(entry.function or not solver.outline or solver.outline.takes_input)
        except Unclear as error:
            entry.obstacle = str(error)
        if solver.declared not in (None, entry.puzzle):
            entry.obstacle = f"it is written for {solver.declared}, and not for {entry.puzzle}"
        channel.send(entry)


def _other_puzzle(outline: Outline) -> str | None:
    if outline.speaks_of("queen"):
        return None
    if outline.speaks_of("knight"):
        return "knights-tour"
    if outline.speaks_of("sudoku") or (outline.grid and len(outline.grid) == 9):
        return "sudoku"
    try:
        takes_word = outline.speaks_of(SIGNATURES["word-search"].words) and choose(outline, "word-search")
    except NoEntry:
        return None
    except Unclear:
        return "word-search"
    return "word-search" if takes_word else None
