"""The single instance that some commands work on."""

from argparse import Namespace
from itertools import islice
from pathlib import Path

from experiments.cli.terminal import note
from experiments.isolation.worker import Limits
from experiments.planning.reading import instances_in, read
from solvers.errors import InputError
from solvers.formats.instance import Instance
from solvers.unread import UnreadProblem


def one_instance(options: Namespace, what: str, limits: Limits | None = None) -> Instance:
    reading = read(options.problem, options.inputs, options.flags, Path(), limits or Limits())
    instances = list(islice(instances_in(reading, note), 2))
    if len(instances) > 1:
        raise InputError(f"{what} takes one instance, but {options.input} gives several")
    return readable(instances[0])


def readable(instance: Instance) -> Instance:
    """The same instance. Raises InputError if it is a file that only a program can run."""
    if isinstance(instance.problem, UnreadProblem):
        raise InputError(instance.problem.reason)
    return instance


def one_spec(options: Namespace, default: str) -> str:
    specs: list[str] = options.backend or [default]
    if len(specs) > 1:
        raise InputError(f"{options.command} takes one backend; use compare for several")
    return specs[0]
