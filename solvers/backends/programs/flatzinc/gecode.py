"""Gecode, through its FlatZinc interpreter."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, get_args

from solvers.backends.programs.flatzinc.dialect import GecodeTranslation
from solvers.backends.programs.flatzinc.output import SEPARATOR
from solvers.backends.programs.flatzinc.protocol import LARGEST_INTEGER, FlatZincSolver
from solvers.backends.programs.flatzinc.search import TranslatedSearch
from solvers.errors import unknown
from solvers.flat.model import FlatModel, Hint
from solvers.formats.flatzinc.writer import array
from solvers.interface import taking

Propagation: TypeAlias = Literal["value", "bounds", "domain"]
Order: TypeAlias = Literal["first-fail", "weighted"]

PROGRAM = "fzn-gecode"
_STRENGTHS = {"value": "val", "bounds": "bounds", "domain": "domain"}
_ORDERS = {"first-fail": "first_fail", "weighted": "dom_w_deg"}


class Gecode(FlatZincSolver):
    """Gecode, with its own global constraints."""

    programs = (PROGRAM,)
    takes = GecodeTranslation.takes
    has_wide_sums = True

    def __init__(self, propagation: Propagation = "value", order: Order = "weighted") -> None:
        """`propagation` is that of all-different, circuit and inverse. `order` is for what the hint leaves out."""
        for option, given, known in (("propagation", propagation, Propagation), ("order", order, Order)):
            if given not in get_args(known):
                raise unknown(f"gecode {option}", given, get_args(known))
        self.propagation = propagation
        self.order = order

    def search_of(self, model: FlatModel) -> TranslatedSearch:
        return _GecodeSearch(GecodeTranslation(model, _STRENGTHS[self.propagation]), _ORDERS[self.order])


class _GecodeSearch(TranslatedSearch):
    """Gecode lists each assignment of the variables that it is told to branch on.

    For the others it finds one way to fill them in. So it counts on the outputs exactly, with none of them printed.
    """

    def __init__(self, translation: GecodeTranslation, order: str) -> None:
        super().__init__([PROGRAM], translation)
        self._order = order

    def count(self, limit: int | None = None) -> int:
        if limit is not None and limit > LARGEST_INTEGER:  # more than its own counter holds
            return min(self.count(), limit)
        printout = self.printout(self.file_to_count(), "-n", str(limit or 0))
        with taking(printout.blocks(enough=limit)) as blocks:
            return sum(block.count(SEPARATOR) for block in blocks)

    def file_to_count(self) -> Iterable[str]:
        if not self.model.hides_choices:
            return self.translation.lines([], self.stages(self.model.hints, self.model.outputs))
        hints = [self._on_outputs(hint) for hint in self.model.hints]
        return self.translation.lines([], self._deciding(hints, self.model.outputs))

    def _on_outputs(self, hint: Hint) -> Hint:
        """To branch on a hidden variable would count a solution once for each of its values."""
        outputs = set(self.model.outputs)
        kept = [variable for variable in hint.variables if variable in outputs]
        if any(len(self.model.domains[variable]) > 1 for variable in set(hint.variables) - outputs):
            self.statistics["hint_followed"] = False
        return hint._replace(variables=tuple(kept))

    def stages(self, hints: Iterable[Hint], needed: Sequence[int]) -> list[str]:
        """Every variable has a stage. The auxiliary ones come last, and propagation has mostly fixed them by then."""
        stages = self._deciding(hints, needed)
        integers = sorted(self.translation.integers.keys() - set(needed))
        if integers:
            stages.append(self.translation.stage(Hint(tuple(integers), "input", "min")))
        if booleans := self.translation.booleans.values():
            stages.append(f"bool_search({array(booleans)},input_order,indomain_min,complete)")
        return stages

    def _deciding(self, hints: Iterable[Hint], needed: Sequence[int]) -> list[str]:
        hints = list(hints)
        stages = super().stages(hints, needed)
        hinted = {variable for hint in hints for variable in hint.variables}
        if rest := [variable for variable in needed if variable not in hinted]:
            stages.append(f"int_search({self.translation.integer_array(rest)},{self._order},indomain_min,complete)")
        return stages
