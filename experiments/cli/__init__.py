"""The `cpbench` command. All its imports come after Ctrl-C can be caught."""

import _thread
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MOST_DIGITS = 2_000_000  # free variables make counts far longer than the 4,300 digits that Python prints
_INTERRUPTED = 130


def main(arguments: "Sequence[str] | None" = None) -> int:
    """Run the command with these arguments, or with the program's own, and return its exit code."""
    earlier_digits = sys.get_int_max_str_digits()
    earlier_hook = sys.unraisablehook

    def repeat_a_lost_ctrl_c(lost: "sys.UnraisableHookArgs") -> None:
        """Python prints and drops an exception that arises in a finaliser, and every import runs one."""
        if isinstance(lost.exc_value, KeyboardInterrupt):
            _thread.start_new_thread(_interrupt_soon, ())
        else:
            earlier_hook(lost)

    try:
        sys.unraisablehook = repeat_a_lost_ctrl_c
        sys.set_int_max_str_digits(_MOST_DIGITS)
        from experiments.cli.arguments import dispatch

        return dispatch(arguments)
    except BaseException as error:
        if not _came_from_ctrl_c(error):
            raise
        print("cpbench: interrupted", file=sys.stderr)
        return _INTERRUPTED
    finally:
        sys.unraisablehook = earlier_hook
        sys.set_int_max_str_digits(earlier_digits)


def _interrupt_soon() -> None:
    import os
    import signal
    import time

    time.sleep(0.01)  # until the finaliser is over
    os.kill(os.getpid(), signal.SIGINT)


def _came_from_ctrl_c(error: BaseException | None) -> bool:
    """In the midst of an import, Python or a library may wrap it in another exception."""
    while error is not None:
        if isinstance(error, KeyboardInterrupt):
            return True
        error = error.__cause__ or error.__context__
    return False
