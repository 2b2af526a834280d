"""The commands and their flags, and the way from arguments to an exit code.

Each command's module is imported only when that command is run.
"""

import os
import re
import shlex
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from experiments.cli.terminal import Exit, discard, outliving_the_reader, say
from experiments.tasks import ASKABLE
from solvers.errors import InputError, unknown
from solvers.formats.files import is_file, plain_suffix
from solvers.loading import FORMATS, Flag


class Command(NamedTuple):
    """A subcommand. It is run by the function of its name in experiments.cli.`module`."""

    module: str
    help: str
    example: str
    arguments: str  # keys of _ARGUMENTS, and "problem" for PROBLEM INPUT with the problems' flags


_ONE_RUN = "problem -b --limit --timeout --build-timeout --memory --seed --threads"
_TIMED = "--timeout --build-timeout --memory --repeats --seed --threads --jobs --allow-changes"

COMMANDS = {
    "solve": Command("answer", "show one solution, several or the best", "queens 8", f"{_ONE_RUN} --all --task --json"),
    "count": Command("answer", "count the solutions", "queens 4..12", f"{_ONE_RUN} --checkpoint --scheduler --json"),
    "compare": Command(
        "experiment",
        "cross-check backends and tabulate their timings",
        "queens 4..9 -b sets -b cpsat",
        f"problem -b --task --out {_TIMED} --json",
    ),
    "run": Command(
        "experiment",
        "run a suite, or resume it, and write its report",
        "standard --out results/mine",
        f"suite --out --part {_TIMED} --scheduler --json",
    ),
    "report": Command("experiment", "rebuild a report from stored runs", "results/latest", "folder --baseline --json"),
    "merge": Command(
        "experiment", "join results folders, and write their report", "parts/* --out whole", "folders --out --json"
    ),
    "diff": Command(
        "diff", "show what became faster, slower or different", "before after", "old new --threshold --json"
    ),
    "check": Command(
        "check",
        "test solvers or models: your own, or a whole class's",
        "my_queens.py",
        "backends --problem --function --task:check --sizes --instances --word --words --reference --param:check "
        "--data:check --csv --feedback --timeout --memory --json",
    ),
    "trace": Command(
        "trace",
        "watch a backtracking search",
        "queens 6 --html trace.html",
        "problem -b --html --limit --max-steps --timeout --memory --json",
    ),
    "explain": Command(
        "proofs",
        "name the constraints that leave no solution",
        "queens 4 --place a1",
        "problem --timeout --memory --json",
    ),
    "prove": Command(
        "proofs",
        "write a certificate of the count or the optimum",
        "queens 8 --out eight",
        "problem --out:prove --timeout --memory --json",
    ),
    "verify": Command(
        "proofs", "check a certificate, with no solver", "eight", "certificate --timeout --memory --json"
    ),
    "export": Command("export", "write a problem as an instance file", "queens 8 > queens.cnf", "problem --format -b"),
    "shrink": Command(
        "shrink",
        "find a small model on which two backends disagree",
        "model big.xml -b cpsat -b mine.py > small.py",
        "problem -b --task --instance --format --timeout --memory",
    ),
    "backends": Command("listing", "list the backends, what they solve, and their options", "", "--json"),
    "models": Command("listing", "list the shipped models and their parameters", "", "--json"),
}

_PROGRAMS = "'minizinc:SOLVER', 'fzn:PROGRAM', 'xcsp3:PROGRAM {file}', 'dimacs:PROGRAM {file}' or 'cmd:PROGRAM {n}'"

# A key is a flag's name. Where a command has a flag of its own by that name, a colon and the command follow.
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "-b": {
        "action": "append",
        "metavar": "SPEC",
        "help": f"NAME[:key=value,...], FILE.py[:NAME], FILE.js[:NAME], or a program: {_PROGRAMS}",
    },
    "--all": {"action": "store_true", "help": "show every solution"},
    "--limit": {"type": int, "metavar": "K", "help": "stop at K solutions"},
    "--task": {
        "choices": list(ASKABLE),
        "help": "solve finds one solution; optimize is the default with an objective; best is optimize, or else solve",
    },
    "--timeout": {"metavar": "SECONDS", "help": "a hard limit on one run, model building included"},
    "--build-timeout": {"metavar": "SECONDS", "help": "a hard limit on reading or building one instance"},
    "--memory": {"metavar": "2GB", "help": "a hard limit on one run's resident memory"},
    "--repeats": {"type": int, "metavar": "K", "help": "timed repetitions"},
    "--seed": {"type": int, "metavar": "S", "help": "for shuffles and for backends that take a seed"},
    "--threads": {"type": int, "metavar": "T", "help": "for backends that can use them"},
    "--jobs": {"type": int, "metavar": "J", "help": "runs to make side by side"},
    "--allow-changes": {
        "action": "store_true",
        "help": "add to a folder even if the code or the machine has changed",
    },
    "--checkpoint": {"metavar": "FILE", "help": "save finished shards here, and resume from them"},
    "--scheduler": {"metavar": "ADDRESS", "help": "use this Dask cluster"},
    "--part": {"metavar": "K/N", "help": "run only the K-th of N parts of the instances, as in a job array"},
    "--out": {"metavar": "DIR", "help": "the folder for the runs and the report"},
    "--out:prove": {"metavar": "DIR", "required": True, "help": "the folder for the certificate"},
    "certificate": {"metavar": "DIR", "help": "a folder that prove wrote"},
    "--json": {"action": "store_true", "help": "one JSON object on each line of standard output"},
    "suite": {
        "metavar": "SUITE",
        "help": "a TOML file, or a shipped suite: standard, encodings, phase-transition, coursework",
    },
    "old": {"metavar": "OLD_DIR", "help": "the earlier results folder"},
    "new": {"metavar": "NEW_DIR", "help": "the later one"},
    "--threshold": {"type": float, "metavar": "RATIO", "help": "the least change in time to report (default: 1.5)"},
    "backends": {
        "nargs": "+",
        "metavar": "BACKEND",
        "help": f"FILE[:NAME], a class's folder or zip, a name, or a program: {_PROGRAMS}",
    },
    "--function": {"metavar": "NAME", "help": "the function or class to test in each file"},
    "--problem": {
        "choices": [name for name in FORMATS if name != "model"],
        "help": "the puzzle (default: the one that LeetCode's method names show, or else queens)",
    },
    "--task:check": {
        "choices": ["count", "solve", "enumerate"],
        "help": "require the count, a solution, or all the solutions (default: any of them)",
    },
    "--sizes": {"metavar": "1..9", "help": "the sizes of board to test, for queens and tours"},
    "--instances": {"action": "append", "metavar": "INPUT", "help": "also test on these, written as for solve"},
    "--word": {"action": "append", "metavar": "WORD", "help": "a word to find in the grid of --instances"},
    "--words": {"metavar": "FILE", "help": "a file of such words"},
    "--reference": {"metavar": "MODEL", "help": "hold each file, as a model, to this one"},
    "--param:check": {"action": "append", "metavar": "NAME=VALUE", "help": "a parameter of the models"},
    "--data:check": {"action": "append", "metavar": "FILE", "help": "data for the models"},
    "--csv": {"metavar": "FILE", "help": "write one row for each solver or student"},
    "--feedback": {"metavar": "DIR", "help": "write a file of feedback for each student"},
    "--format": {"help": "dimacs, flatzinc, minizinc, python, xcsp3 (default: dimacs in export, python in shrink)"},
    "--instance": {"metavar": "LABEL", "help": "the one to take, if the input has several"},
    "--html": {"metavar": "FILE", "help": "write a page to play the search in"},
    "--max-steps": {"type": int, "default": 50_000, "metavar": "K", "help": "cut the trace here (default: 50000)"},
    "--baseline": {"metavar": "BACKEND", "help": "add tables of each time as a multiple of this backend's"},
    "folders": {"nargs": "+", "metavar": "DIR", "help": "results folders, such as the parts of a job array"},
    "folder": {"metavar": "DIR", "help": "a results folder"},
}

_FLAG = "flag_"
# These only print, perhaps for ever. Any other command goes on to its verdict when its output is no longer read.
_ENDED_BY_READER = ("solve", "count", "export")


class _Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, formatter_class=RawDescriptionHelpFormatter, allow_abbrev=False)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1..4 reaches the check that names its fault

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message.replace('invalid int value', 'not a whole number')} (see {self.prog} --help)")


def parse(arguments: list[str]) -> Namespace:
    """The parsed arguments, with `command`, `module`, `typed`, and the problem's own flags in `flags`."""
    if not arguments or arguments[0] in ("-h", "--help"):
        _overview().parse_args(["--help"])
    if arguments[0] == "--version":
        from importlib.metadata import version

        _overview().exit(print(f"cpbench {version('cpbench')}") or 0)
    name, *rest = arguments
    if name not in COMMANDS:
        raise unknown("command", name, COMMANDS)
    rest = _spread_data(rest)
    parser = _command_parser(name, _problem_in(name, rest))
    options, extra = parser.parse_known_intermixed_args(rest)
    if extra and extra[0].startswith("-"):
        raise unknown(
            f"{name} flag",
            extra[0].partition("=")[0],
            re.findall(r"--[a-z-]+", parser.format_usage() + " --backend"),
        )
    if extra:
        parser.error(f"unexpected argument {extra[0]!r}")
    options.flags = _flags_in(options)
    options.input = " ".join(getattr(options, "inputs", []))  # for titles and messages
    options.command = name
    options.module = COMMANDS[name].module
    options.typed = shlex.join(["cpbench", *arguments])
    return options


def _spread_data(words: list[str]) -> list[str]:
    """A shell's glob puts several files after one --data. Each gets the flag, but a model stays an input."""
    spread: list[str] = []
    first = None  # the value of the --data that these words follow
    for word in words:
        if word.startswith("-"):
            first = None
        elif spread[-1:] == ["--data"]:
            first = Path(word)
        elif first and _is_more_data(word, first):
            spread.append("--data")
        spread.append(word)
    return spread


def _is_more_data(word: str, first: Path) -> bool:
    path = Path(word)
    if word in FORMATS or not is_file(word, Path()) or plain_suffix(path) in (".py", ".mzn"):
        return False
    if path.is_dir():
        return first.is_dir() and path.parent == first.parent != Path()
    return bool(path.suffix) or path.parent == first.parent


def _flags_in(options: Namespace) -> dict[str, Any]:
    return {key.removeprefix(_FLAG): value for key, value in vars(options).items() if key.startswith(_FLAG)}


def _problem_in(command: str, arguments: list[str]) -> str | None:
    """The problem that the arguments name. A problem's name can also be a flag's value, so each is tried."""
    named = [word for word in arguments if word in FORMATS]
    for word in named[:-1]:
        with suppress(InputError):
            options, extra = _command_parser(command, word).parse_known_intermixed_args(arguments)
            own_flags = {flag.name for flag in FORMATS[word].flags}
            if getattr(options, "problem", None) == word and not extra and _flags_in(options).keys() <= own_flags:
                return word
    return named[-1] if named else None


def _overview() -> ArgumentParser:
    commands = "\n".join(f"  {name:<10}{command.help}" for name, command in COMMANDS.items())
    parser = _Parser(
        prog="cpbench",
        usage="cpbench COMMAND ...",
        description=f"Cross-check and time constraint solvers.\n\ncommands:\n{commands}",
        epilog=f"problems: {', '.join(FORMATS)}\n\ntry:\n  cpbench compare queens 4..8\n  cpbench COMMAND --help",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    return parser


def _command_parser(name: str, problem: str | None) -> ArgumentParser:
    command = COMMANDS[name]
    parser = _Parser(
        prog=f"cpbench {name}",
        description=f"{command.help[0].upper()}{command.help[1:]}.",
        epilog=f"example: cpbench {name} {command.example}",
    )
    for key in command.arguments.split():
        if key == "problem":
            _add_problems(parser, problem)
        else:
            parser.add_argument(*(("-b", "--backend") if key == "-b" else (key.partition(":")[0],)), **_ARGUMENTS[key])
    return parser


def _add_problems(parser: ArgumentParser, chosen: str | None) -> None:
    """Every problem's flags. Where two share a name, the `chosen` problem's is the one that is parsed."""
    parser.add_argument("problem", metavar="PROBLEM", help=", ".join(FORMATS))
    several = chosen is not None and FORMATS[chosen].reads_recipes
    parser.add_argument("inputs", nargs="+" if several else 1, metavar="INPUT", help="see each problem below")
    groups = {name: parser.add_argument_group(name, f"INPUT is {entry.input}") for name, entry in FORMATS.items()}
    added = set()
    for name in sorted(FORMATS, key=lambda name: name != chosen):
        for flag in FORMATS[name].flags:
            if flag.name in added:
                groups[name].description = f"{groups[name].description}; --{flag.name} is {flag.help}"
                continue
            added.add(flag.name)
            groups[name].add_argument(f"--{flag.name}", dest=_FLAG + flag.name, default=SUPPRESS, **_how(flag))


def _how(flag: Flag) -> dict[str, Any]:
    if flag.metavar is None:
        return {"action": "store_true", "help": flag.help}
    return {"action": "append" if flag.repeatable else "store", "metavar": flag.metavar, "help": flag.help}


def dispatch(arguments: Sequence[str] | None) -> int:
    """Run the subcommand, and turn what is wrong with its input or its files into one line."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    code = Exit.DONE
    try:
        options = parse(sys.argv[1:] if arguments is None else list(arguments))
        if not hasattr(os, "fork"):
            raise InputError("the commands need Linux or macOS; on Windows, use WSL")
        module = import_module(f"experiments.cli.{options.module}")
        run: Callable[[Namespace], Exit] = getattr(module, options.command)
        with nullcontext() if options.command in _ENDED_BY_READER else outliving_the_reader():
            code = run(options)
            sys.stdout.flush()
    except InputError as error:
        say(f"cpbench: {error}")
        return Exit.BAD_INPUT
    except OSError as error:
        discard(sys.stdout)
        if isinstance(error, BrokenPipeError):  # the reader has all that it wants, as with `| head`
            return code
        say(f"cpbench: {error}")
        return Exit.BAD_INPUT
    return code
