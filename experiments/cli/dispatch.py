"""From arguments to an exit code. Each subcommand's module is imported only when it is run."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from experiments.cli.arguments import parse
from experiments.cli.terminal import Exit, say
from solvers.errors import InputError


def dispatch(arguments: Sequence[str] | None) -> int:
    """Run the subcommand, and turn what is wrong with its input or its files into one line."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = parse(sys.argv[1:] if arguments is None else list(arguments))
        if not hasattr(os, "fork"):
            raise InputError("the commands need Linux or macOS; on Windows, use WSL")
        code: Exit = getattr(import_module(f"experiments.cli.{options.module}"), options.command)(options)
        sys.stdout.flush()
    except InputError as error:
        say(f"cpbench: {error}")
        return Exit.BAD_INPUT
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again, flushing at exit
        if isinstance(error, BrokenPipeError):  # the reader has all that it wants, as with `| head`
            return Exit.DONE
        say(f"cpbench: {error}")
        return Exit.BAD_INPUT
    return code
