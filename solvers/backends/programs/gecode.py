"""Gecode, through its FlatZinc interpreter."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Literal, TypeAlias, get_args

import solvers.flat as flat
from solvers.backends.programs.base import Program
from solvers.backends.programs.flatzinc import LARGEST_INTEGER, SEPARATOR, FlatZincProgram, Printout, TranslatedSearch
from solvers.errors import Unsupported, unknown
from solvers.flat.constraints import Constraint
from solvers.flat.model import FlatModel, Hint
from solvers.flat.overflow import MustFit, require_within
from solvers.formats.flatzinc.reader import FlatZincModel
from solvers.formats.flatzinc.writer import Translation, array
from solvers.interface import Search, keep_found, taking
from solvers.losses import HIDDEN_DROPPED, HINT_IGNORED, record_hint_loss
from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import weighted_span
from solvers.modelling.hints import Propagation
from solvers.problem import Problem
from solvers.unread import UnreadProblem
from solvers.validation import integer

Strength: TypeAlias = Literal["auto", Propagation]
Order: TypeAlias = Literal["first-fail", "weighted"]

PROGRAM = "fzn-gecode"
_STRENGTHS: dict[Propagation, str] = {"value": "val", "bounds": "bounds", "domain": "domain"}
_ORDERS = {"first-fail": "first_fail", "weighted": "dom_w_deg"}


class GecodeTranslation(Translation):
    """A model with Gecode's own global constraints, under the names that its FlatZinc interpreter gives them.

    `strength` is the annotation that sets the propagation strength of all-different, circuit and inverse.
    """

    takes = (
        *Translation.takes,
        flat.AllDifferent,
        flat.Cumulative,
        flat.ForbiddenTable,
        flat.GlobalCardinality,
        flat.Inverse,
        flat.LexLess,
        flat.NoOverlap,
        flat.NoOverlap2D,
        flat.Regular,
    )
    propagation_names = _STRENGTHS

    def __init__(self, model: FlatModel, strength: str) -> None:
        self._strength = strength
        self._sums: list[tuple[flat.Linear, bool]] = []  # each with whether it is reified
        super().__init__(model)

    def boolean_sums(self) -> Iterator[int]:
        """How large each sum can grow that Gecode adds in 32 bits, once it has moved the bound to the left side.

        Those are the sums of Booleans, and the comparisons of such a sum with one integer variable.
        """
        for linear, is_reified in self._sums:
            integers = [coefficient for variable, coefficient in linear.parts if variable not in self.booleans]
            if integers and (integers not in ([1], [-1]) or linear.bound != 0):
                continue
            if is_reified:  # it equates the Booleans' sum with a new variable, and their difference can be this large
                yield sum(abs(coefficient) for variable, coefficient in linear.parts if variable in self.booleans)
                continue
            spans = [(coefficient, self._span_of(variable)) for variable, coefficient in linear.parts]
            low, high = weighted_span(spans)
            yield max(high - linear.bound, linear.bound - low)

    def _span_of(self, variable: int) -> Span:
        if variable in self.booleans:
            return 0, 1
        return self.domains[variable].low, self.domains[variable].high

    def add_linear(self, linear: flat.Linear) -> None:
        self._sums.append((linear, False))
        super().add_linear(linear)

    def add(self, constraint: Constraint) -> None:
        listed = self.integer_array
        match constraint:
            case flat.Reified(_, linear):
                self._sums.append((linear, True))
                super().add(constraint)
            case flat.AllDifferent((one, other), (one_offset, other_offset)):
                self.add_linear(flat.Linear((one, other), (1, -1), "!=", other_offset - one_offset))
            case flat.AllDifferent(variables, offsets) if any(offsets):
                self.post("all_different_offset", array(offsets), listed(variables), annotation=self._strength)
            case flat.AllDifferent(variables):
                self.post("all_different_int", listed(variables), annotation=self._strength)
            case flat.Table(variables, rows):
                self.post("gecode_table_int", listed(variables), _entries(rows))
            case flat.ForbiddenTable(variables, rows):
                if rows:
                    self.post("gecode_table_int_reif", listed(variables), _entries(rows), "false")
            case flat.Circuit(variables):
                self.post("gecode_circuit", 0, listed(variables), annotation=self._strength)
            case flat.Inverse(forward, backward):
                self.post("inverse_offsets", listed(forward), 0, listed(backward), 0, annotation=self._strength)
            case flat.LexLess(first, second, or_equal):
                self.post("array_int_lq" if or_equal else "array_int_lt", listed(first), listed(second))
            case flat.Maximum(result, operands):
                self.post("array_int_maximum", self.integer(result), listed(operands))
            case flat.Minimum(result, operands):
                self.post("array_int_minimum", self.integer(result), listed(operands))
            case flat.Regular():
                self._add_regular(constraint)
            case flat.NoOverlap(starts, durations):
                one = self.new_variable(Domain.between(1, 1))
                self._add_cumulative(flat.Cumulative(starts, durations, (one,) * len(starts), one))
            case flat.Cumulative():
                self._add_cumulative(constraint)
            case flat.NoOverlap2D(xs, ys, widths, heights):
                self.post("gecode_nooverlap", listed(xs), listed(widths), listed(ys), listed(heights))
            case flat.GlobalCardinality(terms, values, counts):
                self.post("gecode_global_cardinality", listed(terms), array(values), listed(counts))
            case _:
                super().add(constraint)

    def _add_regular(self, regular: flat.Regular) -> None:
        """Its automaton numbers both states and symbols from 1, and 0 is no state."""
        alphabet, moves, accepting = regular.numbered_from_one()
        numbers = Domain.between(1, len(alphabet))
        symbols = list(regular.variables)
        if numbers != tuple(alphabet):
            symbols = [self.new_variable(numbers) for _ in regular.variables]
            for symbol, variable in zip(symbols, regular.variables, strict=True):
                self.post("array_int_element", self.integer(symbol), array(alphabet), self.integer(variable))
        final = "{" + ",".join(map(str, accepting)) + "}"
        self.post("gecode_regular", self.integer_array(symbols), len(moves), len(alphabet), _entries(moves), 1, final)

    def _add_cumulative(self, cumulative: flat.Cumulative) -> None:
        """Gecode turns this into its unary resource where it can."""
        every = zip(cumulative.starts, cumulative.durations, cumulative.demands, strict=True)
        tasks = [task for task in every if self.domains[task[1]].high and self.domains[task[2]].high]
        if not tasks:
            return
        starts, durations, demands = zip(*tasks, strict=True)
        if self._are_optional(durations) and all(len(self.domains[v]) == 1 for v in (*demands, cumulative.capacity)):
            self._add_optional(starts, durations, demands, self.domains[cumulative.capacity].high)
            return
        needs = list(map(self._demand_while_running, durations, demands))
        columns = map(self.integer_array, (starts, durations, needs))
        self.post("cumulatives", *columns, self.integer(cumulative.capacity))

    def _are_optional(self, durations: Sequence[int]) -> bool:
        """Whether some may be 0, and they are otherwise fixed."""
        lengths = [self.domains[duration] for duration in durations]
        return any(0 in values for values in lengths) and all(len(values.without(0)) == 1 for values in lengths)

    def _add_optional(
        self, starts: Sequence[int], durations: Sequence[int], demands: Sequence[int], capacity: int
    ) -> None:
        """Gecode's optional tasks have fixed durations and demands."""
        lengths = array(self.domains[duration].high for duration in durations)
        heights = [self.domains[demand].high for demand in demands]
        present = array(self.boolean(self._runs(duration)) for duration in durations)
        begins = self.integer_array(starts)
        if set(heights) == {capacity}:
            self.post("gecode_schedule_unary_optional", begins, lengths, present)
        else:
            self.post("gecode_schedule_cumulative_optional", begins, lengths, array(heights), present, capacity)

    def _runs(self, duration: int) -> int:
        """A flag for whether the duration is positive."""
        runs = self.new_variable(Domain.between(0, 1))
        self.add(flat.Reified(runs, flat.Linear((duration,), (-1,), "<=", -1)))
        return runs

    def _demand_while_running(self, duration: int, demand: int) -> int:
        """To Gecode, a task that takes no time may still need room. So it must demand nothing."""
        if self.domains[duration].low > 0:
            return demand
        runs = self._runs(duration)
        needed = self.new_variable(Domain.between(0, self.domains[demand].high))
        self.add(flat.Product(needed, runs, demand))
        return needed


def _entries(rows: Sequence[Sequence[int]]) -> str:
    return array(entry for row in rows for entry in row)


def _as_gecode_reads(constraint: Constraint) -> Constraint:
    if isinstance(constraint, flat.AllDifferent) and len(constraint.variables) > 2 and not constraint.propagation:
        return replace(constraint, propagation="bounds")
    return constraint


class Gecode(FlatZincProgram):
    """Gecode, with its own global constraints."""

    programs = (PROGRAM,)
    takes = GecodeTranslation.takes
    words = (PROGRAM,)
    own_format = None  # a FlatZinc file is written again too, so that it gets those constraints
    must_fit = MustFit.TERMS  # it adds integers in 64 bits; for Booleans, see boolean_sums

    def __init__(
        self, propagation: Strength = "auto", order: Order = "weighted", hint: bool = True, seed: int = 0
    ) -> None:
        """`propagation` is the strength of all-different, circuit and inverse, where the model suggests none.
        "auto" is by value; but in a FlatZinc file all-different is by bounds, as Gecode itself reads it.

        `order` chooses among the variables that the hint leaves out. "weighted" is dom/wdeg (Boussemart, Hemery,
        Lecoutre and Sais, "Boosting systematic search by weighting constraints", ECAI 2004).

        Without `hint` the search is free: `order` chooses among all the variables, and `seed` breaks its ties.
        The seed is also that of a hint's random choices.
        """
        for option, given, known in (("propagation", propagation, Strength), ("order", order, Order)):
            if given not in get_args(known):
                raise unknown(f"gecode {option}", given, get_args(known))
        self.propagation = propagation
        self.order = order
        self.hint = hint
        self.seed = integer(seed, "seed", 0)

    def filled_words(self) -> list[str]:
        return [*self.words, "-r", str(self.seed % 2**31)]

    def _flattened(self, problem: Problem, optimize: bool = False) -> FlatModel:
        model = super()._flattened(problem, optimize)
        if self.propagation == "auto" and isinstance(problem, FlatZincModel) and not problem.is_from_minizinc:
            model.constraints = list(map(_as_gecode_reads, model.constraints))
        if not self.hint and (model.hints or model.restart):
            return replace(model, hints=(), restart=None, hint_losses=[HINT_IGNORED])
        return model

    def _on_own_file(self, problem: Problem, optimize: bool) -> Search | None:
        has_options = (self.propagation, self.order, self.hint) != ("auto", "weighted", True)
        if has_options and isinstance(problem, UnreadProblem):
            raise Unsupported("takes no option but seed on a file that cpbench cannot read, which it runs as it is")
        return super()._on_own_file(problem, optimize)

    def written_search(self, model: FlatModel) -> TranslatedSearch:
        strength = "value" if self.propagation == "auto" else self.propagation
        translation = GecodeTranslation(model, _STRENGTHS[strength])
        require_within(LARGEST_INTEGER, ("a sum of Booleans", max(translation.boolean_sums(), default=0)))
        tie_seed = None if self.hint else self.seed
        return _GecodeSearch(self.program(), translation, _ORDERS[self.order], tie_seed)


class _GecodeSearch(TranslatedSearch):
    """Gecode lists each assignment of the variables that it is told to branch on.

    It fills in the other variables in just one way. So it can count the outputs exactly without printing them.
    """

    def __init__(self, program: Program, translation: GecodeTranslation, order: str, tie_seed: int | None) -> None:
        super().__init__(program, translation)
        self._order = order
        self._tie_seed = tie_seed

    def count(self, limit: int | None = None) -> int:
        if limit is not None and limit > LARGEST_INTEGER:  # more than its own counter holds
            return min(self.count(), limit)
        self.drop_restarts()
        printout = Printout(self.program, self.file_to_count(), "-n", str(limit or 0))
        found = 0
        with taking(printout.blocks(enough=limit)) as blocks:
            for block in blocks:
                found += block.count(SEPARATOR)
                keep_found(self, found)
        return found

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
            record_hint_loss(self.statistics, HIDDEN_DROPPED)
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
            if self._tie_seed is not None:  # of equally good variables, Gecode takes the first
                Random(self._tie_seed).shuffle(rest)
            stages.append(f"int_search({self.translation.integer_array(rest)},{self._order},indomain_min,complete)")
        return stages
