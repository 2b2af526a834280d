"""Whose answer a run gives. Variants of one backend or program share its mistakes, so together they have one vote."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from experiments.records import Results, Run
from solvers.backends.programs.process import program_in
from solvers.registry import AUTO, BUILT_IN, PROTOCOLS, Spec, choice_counter


@dataclass
class Voters:
    """The voter behind each backend, on one model of an instance."""

    by_label: dict[str, str] = field(default_factory=dict)

    @classmethod
    def on(cls, results: Results, cells: Mapping[str, Sequence[Run]]) -> Self:
        """From each backend's runs."""
        by_label = {}
        for label, runs in cells.items():
            finished = [run for run in runs if run.finished]
            by_label[label] = voter_of(results, (finished or runs)[0])
        return cls(by_label)

    def of(self, label: str) -> str:
        return self.by_label[label]

    def votes(self, labels: Iterable[str]) -> int:
        return votes_among(map(self.of, labels))


def votes_among(voters: Iterable[str]) -> int:
    """Older runs of `auto` do not say what it chose. That may be any of the others, so it adds no vote to theirs."""
    distinct = set(voters)
    return len(distinct - {AUTO}) or len(distinct)


def voter_of(results: Results, run: Run) -> str:
    """A name that is the same for all the variants of one backend or program."""
    if stored := results.manifest.get("backends", {}).get(run.backend, {}).get("voter"):
        return str(stored)
    # An older folder has only labels to go by.
    name = backend_behind(run)
    protocol, _, command = name.partition(":")
    if protocol in PROTOCOLS:
        try:
            return program_in(shlex.split(command)) or name
        except ValueError:
            return name
    if name in BUILT_IN and (programs := Spec.parse(name).load().programs):
        return programs[0]
    return name


def backend_behind(run: Run) -> str:
    """The run's backend without its options; for `auto`, the backend that it chose."""
    if run.backend.partition(":")[0] in PROTOCOLS:
        return run.backend
    name = re.sub(r":\w[\w-]*\s*=.*| #\d+$|:$", "", run.backend)
    is_auto = name in (AUTO, "Auto")
    for registered, path in BUILT_IN.items():
        if path.endswith(f":{name}"):  # a Solver object is labelled by its class
            return registered
        if is_auto and run.statistics.get(choice_counter(registered)):
            return registered
    return AUTO if is_auto else name
