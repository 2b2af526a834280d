"""The line of a MiniZinc model that each constraint of its FlatZinc came from.

MiniZinc says so with --keep-paths. But that makes the FlatZinc about ten times as long, and reorders parts of it, which
would change what is timed. So a model is compiled that way only when a place is wanted, and the two are then matched.
"""

import re
from collections.abc import Mapping
from os.path import realpath

from solvers.formats.flatzinc.syntax import Call
from solvers.modelling.model import Model
from solvers.modelling.origins import Origin, excerpt, lines_of

# A step of a path is a file, and the line and column at which an expression starts and at which it ends.
_STEP = re.compile(r"([^;|]+)\|(\d+)\|\d+\|(\d+)\|\d+\|")


class Places:
    """Finds the origin of a call. `files` has the name to show for each of the user's files, with the model first."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self._files = {realpath(file): shown for file, shown in files.items()}
        self._model = next(iter(files.values()))
        self._known: dict[tuple[str, ...], Origin | None] = {}

    def origin_of(self, call: Call) -> Origin:
        """The outermost expression that is the user's; or with no path, the model's file."""
        if not call.path:
            return Origin(call.title, self._model)
        for step in _STEP.finditer(call.path):
            key = step.groups()
            if key not in self._known:
                self._known[key] = self._at(step[1], int(step[2]), int(step[3]))
            if origin := self._known[key]:
                return origin._replace(name=call.title)
        return Origin(call.title, self._model)

    def _at(self, file: str, first: int, last: int) -> Origin | None:
        """A MiniZinc that runs in a container may see the user's files under another root."""
        for path, shown in self._files.items():
            if realpath(file).endswith(path):
                return Origin(None, f"{shown}:{first}", excerpt(lines_of(path), first, last))
        return None


def matched(model: Model, with_paths: Model) -> dict[int, Origin]:
    """The origin of each constraint of `model` that can be recognised in the other compilation, by its index."""
    if [variable.name for variable in model.variables] != [variable.name for variable in with_paths.variables]:
        return {}
    by_text: dict[str, Origin] = {}
    by_words: dict[str, set[Origin]] = {}
    for index, text in enumerate(map(repr, with_paths.constraints)):
        origin = with_paths.origin(index)
        by_text.setdefault(text, origin)
        by_words.setdefault(_sorted_words(text), set()).add(origin)
    origins = {}
    for index, text in enumerate(map(repr, model.constraints)):
        if text in by_text:
            origins[index] = by_text[text]
        elif len(reordered := by_words.get(_sorted_words(text), set())) == 1:
            [origins[index]] = reordered
    return origins


def _sorted_words(text: str) -> str:
    return " ".join(sorted(re.findall(r"\w+|\S", text)))
