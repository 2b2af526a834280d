"""What a source file defines, found without running it. Each language has its own way to fill this in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

SIZE_NAMES = {"n", "size", "board_size", "boardsize"}


@dataclass
class Definition:
    """A function at the top of a file, a method of its class `Solution`, or another class."""

    name: str
    parameters: list[str]  # those that have a default too
    required: int  # how many have none
    uses: set[str]  # the names in its body that it does not bind itself
    is_class: bool = False
    is_method: bool = False
    recurses: bool = False  # it calls itself, or holds a function that does
    returns_data: bool = False  # something other than None, True or False
    prints: bool = False
    indexes_first: bool = False  # it treats its first parameter as a list
    steps_first: bool = False  # it calls itself with its first parameter plus one, as with a row
    further: tuple[Any, ...] | None = None  # the constants after the first argument, where the file calls it so


@dataclass
class Outline:
    """One file."""

    path: str
    source: str
    definitions: dict[str, Definition] = field(default_factory=dict)
    is_script: bool = False  # run from the top, it would do some work and print
    takes_input: bool = False  # it reads standard input or its command line
    instance_names: set[str] = field(default_factory=set)  # globals that are set for the script's own instance
    size: int | None = None  # the value of a global such as N
    grid: Any = None  # the first square grid that is written out in it

    def reached_from(self, names: Iterable[str]) -> list[Definition]:
        """The definitions of these names, and all that they use in turn."""
        reached: dict[str, Definition] = {}
        waiting = list(names)
        while waiting:
            name = waiting.pop()
            if name in self.definitions and name not in reached:
                reached[name] = self.definitions[name]
                waiting += reached[name].uses
        return list(reached.values())

    def speaks_of(self, pattern: str) -> bool:
        """Whether the file's name or its text has a word such as "queen"."""
        name = self.path.rpartition("/")[2]
        return bool(re.search(pattern, f"{name} {self.source}", re.IGNORECASE))
