"""The `cpbench` command. All its imports come after Ctrl-C can be caught."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_INTERRUPTED = 130


def main(arguments: "Sequence[str] | None" = None) -> int:
    """Run the command with these arguments, or with the program's own, and return its exit code."""
    try:
        from experiments.cli.dispatch import dispatch

        return dispatch(arguments)
    except BaseException as error:
        if not _came_from_ctrl_c(error):
            raise
        print("cpbench: interrupted", file=sys.stderr)
        return _INTERRUPTED


def _came_from_ctrl_c(error: BaseException | None) -> bool:
    """In the midst of an import, Python or a library may wrap it in another exception."""
    while error is not None:
        if isinstance(error, KeyboardInterrupt):
            return True
        error = error.__cause__ or error.__context__
    return False
