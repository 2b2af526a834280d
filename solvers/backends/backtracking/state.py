"""What the search knows so far, kept so that it can be undone."""

from collections.abc import Iterable


class State:
    """The domains, the assignments, and a trail of their changes."""

    def __init__(self, domains: Iterable[Iterable[int]]) -> None:
        self.domains = [frozenset(domain) for domain in domains]  # the values each variable may still take
        self.assigned: dict[int, int] = {}
        self.trail: list[tuple[int, frozenset[int]]] = []  # (variable, its domain before a change)
        self.marks: list[int] = []  # the trail's length before each assignment
        self.checks = 0  # values and rows tested against a constraint

    def is_fixed(self, variable: int) -> bool:
        """Whether it has one value left, assigned or not."""
        return len(self.domains[variable]) == 1

    def narrow(self, variable: int, kept: frozenset[int]) -> bool:
        """Shrink a domain to its subset `kept`. False means that nothing is left."""
        if len(kept) < len(self.domains[variable]):
            self.trail.append((variable, self.domains[variable]))
            self.domains[variable] = kept
        return bool(kept)

    def narrowed_since(self, mark: int) -> list[int]:
        """The variables whose domains have shrunk since the trail was this long."""
        return [variable for variable, _ in self.trail[mark:]]

    def assign(self, variable: int, value: int) -> None:
        self.marks.append(len(self.trail))
        self.assigned[variable] = value
        self.narrow(variable, frozenset((value,)))

    def undo(self) -> None:
        """Take back the latest assignment, and all the narrowing since."""
        self.assigned.popitem()
        for _ in range(len(self.trail) - self.marks.pop()):
            variable, domain = self.trail.pop()
            self.domains[variable] = domain
