"""A Jupyter notebook as one Python source: its code cells in order, without what only IPython understands."""

import json
import re

from solvers.errors import InputError

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_RUN_AS_PYTHON = {"time", "timeit", "capture", "prun"}  # The body of any other cell magic is another language, or text.
_TIMED = re.compile(r"^([ \t]*(?:[\w, ]+=[ ]*)?)%time[ ]+", re.MULTILINE)  # as in: boards = %time solve(8)
_FOR_IPYTHON = re.compile(
    r"""
    ^ ([ \t]*)
    (?: (?: \w+ [ ]*=[ ]* )? (?: %%?[A-Za-z] | !(?!=) ) .*  # a magic or a shell command
      | \?{1,2} [\w.]+ | [\w.]+ \?{1,2}                     # a request for help
      | pip [ ] install [ ] .*
    ) $
    """,
    re.VERBOSE | re.MULTILINE,
)


def source_of_notebook(path: str, text: str) -> str:
    """The code of the notebook whose file holds `text`. Raises InputError if it is no notebook, or is not Python."""
    try:
        cells = ["".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged, or is not a Jupyter notebook") from None
    return "\n".join(_as_python(cell, f"{path}, code cell {number}") for number, cell in enumerate(cells, 1))


def _as_python(cell: str, place: str) -> str:
    magic = _CELL_MAGIC.match(cell)
    if magic and magic[1] not in _RUN_AS_PYTHON:
        return ""
    if _syntax_error(cell):  # A cell that is Python already stays as it is, since a line of it may begin with %.
        cell = _FOR_IPYTHON.sub(r"\1pass", _TIMED.sub(r"\1", cell))
    if error := _syntax_error(cell):
        raise InputError(f"{place}, line {error.lineno}: {type(error).__name__}: {error.msg}")
    return cell


def _syntax_error(cell: str) -> SyntaxError | None:
    try:
        compile(cell, "cell", "exec")
    except SyntaxError as error:
        return error
    return None
