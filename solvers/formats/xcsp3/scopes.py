"""The variables of a flat model as the lists of XCSP3 constraints, in the plain forms that solvers insist on."""

from collections.abc import Iterable, Sequence

from solvers.flat.model import FlatModel
from solvers.formats.xcsp3.declaring import Declarations
from solvers.modelling.domain import Domain


class Scopes:
    """An auxiliary variable is declared when it is first used."""

    def __init__(self, model: FlatModel) -> None:
        self._model = model
        declared = range(model.declared)
        self.declarations = Declarations(list(map(model.name, declared)), model.domains[: model.declared])
        self.names = dict(zip(declared, self.declarations.names, strict=True))
        self.used: set[int] = set()
        self.equations: list[str] = []  # the formulas that tie each copy to its original
        self.results: set[int] = set()  # of the elements, minima and maxima so far
        self._largest_sum = 0

    @property
    def largest_number(self) -> int:
        """The size that a value or a sum can reach."""
        return max(self._largest_sum, self.declarations.largest_value)

    def name(self, variable: int) -> str:
        self.used.add(variable)
        if variable not in self.names:
            self.names[variable] = self.declarations.auxiliary(self._model.domains[variable])
        return self.names[variable]

    def listed(self, variables: Iterable[int]) -> str:
        return " ".join(map(self.name, variables))

    def amounts(self, variables: Sequence[int]) -> str:
        """Numbers if the variables are all fixed. XCSP3 takes a list of either, but not of both."""
        domains = [self._model.domains[variable] for variable in variables]
        if all(len(domain) == 1 for domain in domains):
            return spaced(domain.low for domain in domains)
        return self.listed(variables)

    def shifted(self, variable: int, offset: int) -> str:
        self.note_size([variable], [1], offset)
        if not offset:
            return self.name(variable)
        return f"{'add' if offset > 0 else 'sub'}({self.name(variable)},{abs(offset)})"

    def note_size(self, variables: Sequence[int], coefficients: Sequence[int], constant: int) -> None:
        low, high = self._model.span(variables, coefficients)
        self._largest_sum = max(self._largest_sum, max(-low, high) + abs(constant))

    def apart(self, variables: Iterable[int]) -> list[str]:
        """A different name for each: its own, or that of a copy if it came up before."""
        names: dict[str, None] = {}
        for variable in variables:
            name = self.name(variable)
            names[self._copy(name, self._model.domains[variable]) if name in names else name] = None
        return list(names)

    def for_element(self, index: int, result: int, entries: Sequence[int]) -> list[str]:
        """Their names, in that order. ACE narrows a result as it reads, and then cannot use it as an index."""
        names = self.apart([index, result, *entries])
        if index in self.results:
            names[0] = self._copy(names[0], self._model.domains[index])
        self.results.add(result)
        return names

    def over(self, variables: Iterable[int], values: Domain) -> str:
        """A list in which each has all these values in its domain."""
        domains = self._model.domains
        return spaced(self.name(v) if domains[v] == values else self._copy(self.name(v), values) for v in variables)

    def differing(self, variables: Sequence[int], offsets: Sequence[int]) -> list[str]:
        """The terms of an allDifferent. ACE makes a table of a small permutation, and then needs equal domains."""
        terms = list(map(self.shifted, variables, offsets))
        if len(terms) not in (3, 4):
            return terms
        domains = [self._model.domains[v].shifted(offset) for v, offset in zip(variables, offsets, strict=True)]
        values = Domain.covering(span for domain in domains for span in domain.intervals)
        if len(values) != len(terms) or (not any(offsets) and all(domain == values for domain in domains)):
            return terms
        return [self._copy(term, values) for term in terms]

    def from_zero(self, starts: Sequence[int]) -> str:
        """A list of times, all delayed alike if any could be negative."""
        delay = -min(self._model.domains[start].low for start in starts)
        if delay <= 0:
            return self.listed(starts)
        return spaced(self._copy(self.shifted(s, delay), self._model.domains[s].shifted(delay)) for s in starts)

    def _copy(self, original: str, values: Domain) -> str:
        copy = self.declarations.auxiliary(values)
        self.equations.append(f"eq({copy},{original})")
        return copy


def spaced(items: Iterable[object]) -> str:
    return " ".join(map(str, items))
