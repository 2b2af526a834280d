"""Variables, constraints and an objective, tied to no solver."""

import gc
import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice, product
from typing import Any, ClassVar, NamedTuple, Self, get_args

from solvers.errors import InputError, unknown
from solvers.modelling import drawing
from solvers.modelling.checker import Completion, Witnessed, first_broken, outside_domain
from solvers.modelling.constraints.cardinality import Count, GlobalCardinality
from solvers.modelling.constraints.linear import Linear
from solvers.modelling.constraints.permutations import AllDifferent, Circuit, Inverse
from solvers.modelling.constraints.scheduling import Cumulative, NoOverlap, NoOverlap2D
from solvers.modelling.constraints.sequences import LexLess, Regular, Transitions
from solvers.modelling.constraints.tables import ForbiddenTable, Table
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Condition, Expression, Operand, Relation, as_condition, as_expression
from solvers.modelling.hints import Order, Propagation, Restart, Schedule, Values
from solvers.modelling.naming import Naming
from solvers.modelling.origins import UNKNOWN, Caller, Origin, Origins, authors_frame
from solvers.modelling.variables import LARGEST_NUMBER, Term, Variable, unnested
from solvers.problem import Problem, Sense, Solution
from solvers.validation import as_integers, boolean, integer

# The most variables in one array, and the most values that a variable may have unless they are one range.
LONGEST_LIST = 1_000_000
_BOOLEAN = Domain.between(0, 1)
_LARGEST_BASE = 1000  # of geometric restarts


class Hint(NamedTuple):
    """One stage of the search that the model suggests."""

    variables: tuple[Variable, ...]
    order: Order
    values: Values


class Model(Problem):
    """Variables, constraints on them, and perhaps an objective. Any general backend can solve it.

    A solution is the values of the outputs: by default, all the variables in the order they were declared.

    Where a method takes `terms`, or another list of them, each item may be a variable, an expression or a whole number.
    Every method that takes those raises InputError for anything else, and for a variable of another model.

    Every method that adds constraints takes a `name`, by which messages know them. It raises InputError unless that is
    None or a string that is not empty.
    """

    name: ClassVar[str] = "model"

    def __init__(self) -> None:
        self._variables: dict[str, Variable] = {}
        self._arrays: list[drawing.Array] = []
        self._booleans: set[str] = set()  # the names of the variables that were declared as Booleans
        self._constraints: list[Condition] = []
        self._origins = Origins()
        self._warned: set[tuple[str, int]] = set()  # the files and lines that gave a pair for values
        self._outputs: list[Variable] | None = None
        self._hints: list[Hint] = []
        self._restart: Restart | None = None
        self._propagation: dict[int, Propagation] = {}
        self._goal: tuple[Sense, Expression] | None = None
        self._breaks_symmetry = False
        self._naming: Naming | None = None

    def named(self, name: str, /, **parameters: Any) -> Self:
        """Say what this is a model of, for the labels and columns of a comparison, and return the model.

        Each of the `parameters` is a finite number, a string or a bool. Raises InputError if one is not, or if
        `name` is empty.
        """
        self._naming = Naming.checked(name, parameters)
        return self

    @property
    def naming(self) -> Naming | None:
        """What `named` was given, if it was called."""
        return self._naming

    @property
    def breaks_symmetry(self) -> bool:
        """Whether `break_symmetry` was called."""
        return self._breaks_symmetry

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The variables, in the order they were declared."""
        return tuple(self._variables.values())

    @property
    def constraints(self) -> tuple[Condition, ...]:
        """The conditions that must hold, in the order they were added."""
        return tuple(self._constraints)

    def origin(self, index: int) -> Origin:
        """The `name`, `where` and `text` of `constraints[index]`. Raises IndexError if there is no such constraint.

        `where` is a file and line, such as "roster.py:12". It and `name` are None if there is none. `text` is the
        source of a Python or MiniZinc model, and otherwise the constraint in Python's notation.
        """
        origin = self._origins.resolved(index)
        return origin if origin.text else origin._replace(text=self._constraints[index].briefly())

    @property
    def outputs(self) -> tuple[Variable, ...]:
        """The variables whose values make up a solution."""
        return self.variables if self._outputs is None else tuple(self._outputs)

    @property
    def hints(self) -> tuple[Hint, ...]:
        """The stages of the suggested search, one for each call of `search`."""
        return tuple(self._hints)

    @property
    def restarts(self) -> Restart | None:
        """What `restart` was given, or None."""
        return self._restart

    @property
    def propagation(self) -> Mapping[int, Propagation]:
        """The strength of each constraint that was given one, by its index in `constraints`."""
        return self._propagation

    @property
    def has_hint(self) -> bool:
        """Whether it suggests an order of search, restarts, or a strength of propagation."""
        return bool(self._hints or self._restart or self._propagation)

    @property
    def objective(self) -> Expression | None:
        """What `minimize` or `maximize` was given, or None."""
        return self._goal[1] if self._goal else None

    @property
    def sense(self) -> Sense | None:
        """Either "minimize" or "maximize", or None if there is no objective."""
        return self._goal[0] if self._goal else None

    # Variables

    def int_var(self, name: str, values: Iterable[int]) -> Variable:
        """Declare and return a variable called `name`, which takes one of `values`: a range, or a list.

        Raises InputError if the name is taken, if a value is not a whole number within 2**31 - 1 of zero, or if there
        are over a million values that are not one range. Warns of a pair such as (0, 5), which is two values.
        """
        self._warn_of_pair(values)
        return self._declare(name, _domain(name, values))

    def bool_var(self, name: str) -> Variable:
        """Declare and return a variable that is 0 or 1, and so can stand as a condition.

        Raises InputError if `name` is taken.
        """
        variable = self.int_var(name, _BOOLEAN)
        self._booleans.add(name)
        return variable

    def int_vars(self, name: str, shape: int | Sequence[int], values: Iterable[int]) -> list[Any]:
        """Declare and return a list of variables, called name[0] and so on, which each take one of `values`.

        `shape` is the list's length, or a tuple of lengths: (3, 3) gives a list of lists. Raises InputError as
        `int_var` does, and for a negative length or over a million variables.
        """
        sides = shape if isinstance(shape, tuple | list) and shape else [shape]
        lengths = tuple(integer(side, f"the shape of {name!r}", 0, LONGEST_LIST) for side in sides)
        self._warn_of_pair(values)
        domain = _domain(name, values)
        places = list(islice(product(*map(range, lengths)), LONGEST_LIST + 1))
        if len(places) > LONGEST_LIST:
            raise InputError(f"{name!r} has more than {LONGEST_LIST:,} variables, the limit for an array")
        variables = [self._declare(name + "".join(f"[{index}]" for index in place), domain) for place in places]
        self._arrays.append(drawing.Array(name, lengths))
        return drawing.nested(variables, lengths)

    def bool_vars(self, name: str, shape: int | Sequence[int]) -> list[Any]:
        """Declare and return a list of variables that are 0 or 1. `name`, `shape` and errors are as for `int_vars`."""
        variables = self.int_vars(name, shape, range(2))
        self._booleans.update(variable.name for variable in unnested(variables))
        return variables

    def _warn_of_pair(self, values: Iterable[int]) -> None:
        """Other libraries take a pair for the least value and the greatest."""
        if not isinstance(values, tuple) or len(values) != 2 or not (pair := as_integers(values)):
            return
        low, high = pair
        frame = authors_frame()
        if high - low < 2 or frame is None:
            return
        place = frame.f_code.co_filename, frame.f_lineno
        if place not in self._warned:
            self._warned.add(place)
            advice = f"write range({low}, {high + 1}) for all from {low} to {high}, or [{low}, {high}] for those two"
            warnings.warn(f"({low}, {high}) means only the two values {low} and {high}: {advice}", stacklevel=3)

    def _declare(self, name: str, domain: Domain) -> Variable:
        if name in self._variables:
            raise InputError(f"the model already has a variable named {name!r}")
        variable = self._variables[name] = Variable(len(self._variables), name, domain)
        return variable

    # Constraints

    def add(
        self,
        *conditions: Expression | bool | Iterable[Expression | bool],
        propagation: Propagation | None = None,
        name: str | None = None,
    ) -> None:
        """Require each of the `conditions`, such as `x + y <= 5`. They may come in lists or generators.

        `propagation` suggests how hard to prune with them: "value", "bounds" or "domain". That changes no answer.
        Raises InputError for what is not a condition, such as `x + y` or a plain True. Then none of them is added.
        """
        if name is not None and not (isinstance(name, str) and name.strip()):
            raise InputError(f"a constraint's name must be a string that is not empty, not {name!r}")
        origin: Origin | Caller = UNKNOWN
        if frame := authors_frame():
            origin = name, frame.f_code, frame.f_lasti
        elif name:
            origin = Origin(name)
        self.add_from(origin, conditions, propagation)

    def add_from(
        self, origin: Origin | Caller, conditions: Iterable[Any], propagation: Propagation | None = None
    ) -> None:
        """As `add`, for code that knows where the `conditions` were stated, such as the reader of a file."""
        # A bool is refused here. It is in `add`'s signature since a type checker thinks `sum(terms) == 3` may be one.
        checked = list(map(as_condition, unnested(conditions)))
        for condition in checked:
            self._require_own(condition)
        if propagation is not None:
            if propagation not in get_args(Propagation):
                raise unknown("propagation strength", propagation, get_args(Propagation))
            for index, _ in enumerate(checked, len(self._constraints)):
                self._propagation[index] = propagation
        self._constraints += checked
        self._origins += [origin] * len(checked)

    def break_symmetry(
        self, *conditions: Expression | bool | Iterable[Expression | bool], name: str | None = None
    ) -> None:
        """Require the `conditions`, and declare that they rule out solutions that other formulations may keep.

        Raises InputError as `add` does.
        """
        self.add(*conditions, name=name)
        self._breaks_symmetry = True

    def all_different(self, terms: Iterable[Operand], *, name: str | None = None) -> None:
        """Require that no two of the `terms` are equal."""
        self.add(AllDifferent(terms), name=name)

    def table(
        self,
        terms: Iterable[Operand],
        rows: Iterable[Sequence[int | None]],
        forbidden: bool = False,
        *,
        name: str | None = None,
    ) -> None:
        """Require that the values of the `terms`, in order, are one of the `rows`; or with `forbidden`, none of them.

        None in a row matches any value. Raises InputError if a row does not have one entry for each term.
        """
        kind = ForbiddenTable if boolean(forbidden, "forbidden") else Table
        self.add(kind(terms, rows), name=name)

    def linear(
        self, coefficients: Mapping[Any, int], relation: Relation, bound: int, *, name: str | None = None
    ) -> None:
        """Require that a weighted sum stands in `relation` to `bound`.

        `coefficients` maps each term to its weight, as in {x: 2, y: 3}, and `relation` is "<=", "==" or ">=". Raises
        InputError for another relation, a number that is not whole, or a sum that can reach 2**62.
        """
        self.add(Linear(coefficients, relation, bound), name=name)

    def circuit(self, successors: Iterable[Operand], *, name: str | None = None) -> None:
        """Require that going from each i to `successors[i]` makes one cycle through all indexes, with no self-loop."""
        self.add(Circuit(successors), name=name)

    def inverse(self, forward: Iterable[Operand], backward: Iterable[Operand], *, name: str | None = None) -> None:
        """Require that both lists are permutations of their indexes, and `forward[i] == j` when `backward[j] == i`.

        Raises InputError if their lengths differ.
        """
        self.add(Inverse(forward, backward), name=name)

    def lex_less(
        self, first: Iterable[Operand], second: Iterable[Operand], or_equal: bool = False, *, name: str | None = None
    ) -> None:
        """Require that `first` comes before `second`, as Python compares lists. With `or_equal`, they may be equal."""
        self.add(LexLess(first, second, or_equal), name=name)

    def regular(
        self,
        terms: Iterable[Operand],
        transitions: Transitions,
        start: Hashable,
        accepting: Iterable[Hashable],
        *,
        name: str | None = None,
    ) -> None:
        """Require that an automaton can read the values of the `terms`, from the state `start` to an `accepting` one.

        `transitions` is a list of (state, value, next state), or a dict from (state, value) to the next state. A state
        is any hashable name. Raises InputError for a transition of another shape.
        """
        self.add(Regular(terms, transitions, start, accepting), name=name)

    def global_cardinality(
        self, terms: Iterable[Operand], counts: Mapping[int, Count], *, name: str | None = None
    ) -> None:
        """Require that each value in `counts` is taken by that many of the `terms`. They may take other values too.

        A count is a number, an expression, or a range of numbers. Raises InputError unless `counts` is a dict whose
        keys are whole numbers.
        """
        self.add(GlobalCardinality(terms, counts), name=name)

    def no_overlap(
        self,
        starts: Iterable[Operand],
        durations: Iterable[Operand],
        present: Iterable[Operand] | None = None,
        *,
        name: str | None = None,
    ) -> None:
        """Require that no two tasks run at once. Task i runs from `starts[i]` for `durations[i]`, which is 0 or more.

        `present` has a condition for each task, and a task whose condition is false is left out. Raises InputError if
        the lists' lengths differ.
        """
        self.add(NoOverlap(starts, durations, present), name=name)

    def cumulative(
        self,
        starts: Iterable[Operand],
        durations: Iterable[Operand],
        demands: Iterable[Operand],
        capacity: Operand,
        present: Iterable[Operand] | None = None,
        *,
        name: str | None = None,
    ) -> None:
        """Require that the tasks that run at any one time demand at most `capacity` between them.

        Task i runs from `starts[i]` for `durations[i]`, and uses `demands[i]`. Only the starts may be negative.
        `present` is as in `no_overlap`. Raises InputError if the lists' lengths differ.
        """
        self.add(Cumulative(starts, durations, demands, capacity, present), name=name)

    def no_overlap_2d(
        self,
        xs: Iterable[Operand],
        ys: Iterable[Operand],
        widths: Iterable[Operand],
        heights: Iterable[Operand],
        *,
        name: str | None = None,
    ) -> None:
        """Require that no two rectangles share any area.

        Rectangle i reaches from (`xs[i]`, `ys[i]`) for `widths[i]` and `heights[i]`, which are 0 or more. Raises
        InputError if the lists' lengths differ.
        """
        self.add(NoOverlap2D(xs, ys, widths, heights), name=name)

    # What is asked

    def output(self, *variables: Term | Iterable[Any]) -> None:
        """Make a solution the values of these `variables`, after any that were named before. They may come in lists.

        Assignments that differ only in the other variables then count as one solution. Raises InputError for an
        expression that is not a variable.
        """
        self._outputs = [*(self._outputs or []), *self._own_variables(variables, "output")]

    def search(self, variables: Iterable[Any], order: Order = "input", values: Values = "min") -> None:
        """Suggest deciding these `variables` next. That changes no answer, and a backend may ignore it.

        `order` picks the next variable, such as "input" as listed, or "first-fail" the one with the fewest values.
        `values` says what is tried first, such as "min", "max" or "split". docs/modelling.md lists them all.
        Raises InputError for another word, or for an expression that is not a variable.
        """
        if order not in get_args(Order):
            raise unknown("search order", order, get_args(Order))
        if values not in get_args(Values):
            raise unknown("value order", values, get_args(Values))
        self._hints.append(Hint(tuple(self._own_variables([variables], "search")), order, values))

    def restart(self, schedule: Schedule, scale: int, base: float = 1.5) -> None:
        """Suggest starting the search again after `scale` failures, times the next number of the `schedule`.

        That is "constant", "linear", "luby", or "geometric", which grows by the factor `base`. It changes no answer,
        and a backend may ignore it. Raises InputError for another word, a scale below 1, or a base that is not above 1.
        """
        if schedule not in get_args(Schedule):
            raise unknown("restart schedule", schedule, get_args(Schedule))
        if not isinstance(base, int | float) or not 1 < base <= _LARGEST_BASE:
            raise InputError(f"the base of restarts must be above 1 and at most {_LARGEST_BASE:,}, not {base!r}")
        self._restart = Restart(schedule, integer(scale, "the scale of restarts", 1, LARGEST_NUMBER), float(base))

    def minimize(self, objective: Operand) -> None:
        """Ask for the least value of `objective`. Raises InputError if the model already has an objective."""
        self._aim("minimize", as_expression(objective))

    def maximize(self, objective: Operand) -> None:
        """Ask for the greatest value of `objective`. Raises InputError if the model already has an objective."""
        self._aim("maximize", as_expression(objective))

    def _aim(self, sense: Sense, objective: Expression) -> None:
        if self._goal:
            raise InputError("the model already has an objective; weigh the two in one sum")
        self._require_own(objective)
        self._goal = sense, objective

    def _require_own(self, expression: Expression) -> None:
        for variable in expression.variables():
            if self._variables.get(variable.name) is not variable:
                raise InputError(f"the variable {variable.name!r} belongs to another model")

    def _own_variables(self, given: Iterable[Any], method: str) -> list[Variable]:
        variables = []
        for term in map(as_expression, unnested(given)):
            if not isinstance(term, Term) or term.offset:
                raise InputError(f"{method} takes variables, not {term.briefly(40)}: declare one that equals it")
            self._require_own(term)
            variables.append(term.variable)
        return variables

    # As a Problem

    @property
    def has_hidden_variables(self) -> bool:
        """Whether some variable is not an output."""
        return self._outputs is not None and len({output.index for output in self._outputs}) < len(self._variables)

    def decode(self, values: tuple[int, ...]) -> Solution:
        return values if self._outputs is None else Witnessed.of(self._outputs, values)

    def violation(self, solution: Any) -> str | None:
        """Why `solution`, the values of the outputs, is not a solution; or None if it is one."""
        outputs = self.outputs
        values = as_integers(solution)
        if values is None or len(values) != len(outputs):
            each = "variable" if self._outputs is None else "output"
            return f"a solution is a list of {len(outputs)} whole numbers, one for each {each}"
        if self._outputs is None:
            return outside_domain(outputs, values) or self._first_broken(values)
        if isinstance(solution, Witnessed):
            assignment = as_integers(solution.assignment) or ()
            if len(assignment) != len(self._variables) or Witnessed.of(outputs, assignment) != values:
                return f"it must come from {len(self._variables)} whole numbers, one for each variable"
            return outside_domain(self.variables, assignment) or self._first_broken(assignment)
        return outside_domain(outputs, values) or self._why_incomplete(values)

    def _first_broken(self, assignment: Sequence[int]) -> str | None:
        """The first constraint that these values of all the variables break, in words."""
        if broken := first_broken(enumerate(self._constraints), assignment):
            index, how = broken
            return self.origin(index).before(how)
        return None

    def _why_incomplete(self, outputs: Sequence[int]) -> str | None:
        """Why no values of the other variables make a solution with these `outputs`; or None if some do."""
        completion = Completion(self._constraints)
        if completion.find(self._domains_given(outputs)) is not None:
            return None
        known = {variable.index: value for variable, value in zip(self.outputs, outputs, strict=True)}
        decided = (
            (index, constraint)
            for index, constraint in enumerate(self._constraints)
            if all(term.variable.index in known for term in constraint.terms)
        )
        if broken := first_broken(decided, known):
            index, how = broken
            return self.origin(index).before(how)
        reason = "no values of the other variables meet the constraints with it"
        if not completion.failures:  # a domain is empty
            return reason
        [(index, _)] = completion.failures.most_common(1)
        return f"{reason}; they fail most often at {self.origin(index).before(self._constraints[index].briefly())}"

    def objective_of(self, solution: Solution) -> int | None:
        """The objective's value at `solution`, or None if there is no objective or it is undefined there.

        If the objective depends on variables that are not outputs, this is the best value that those can give it.
        """
        if self._goal is None:
            return None
        sense, objective = self._goal
        is_defined = objective == objective  # A comparison is false where an operand is undefined.
        if self._outputs is None or isinstance(solution, Witnessed):
            assignment = getattr(solution, "assignment", solution)
            return int(objective.value(assignment)) if is_defined.value(assignment) else None
        best = None
        wanted = is_defined
        while (better := self._completed(solution, wanted)) is not None:
            best = objective.value(better)
            wanted = objective < best if sense == "minimize" else objective > best
        return best

    def _completed(self, outputs: Sequence[int], *also: Condition) -> tuple[int, ...] | None:
        """Values of all the variables that agree with `outputs`, and meet the constraints and `also`; or None."""
        return Completion([*self._constraints, *also]).find(self._domains_given(outputs))

    def _domains_given(self, outputs: Sequence[int]) -> list[Domain]:
        domains = [variable.values for variable in self.variables]
        for variable, value in zip(self.outputs, outputs, strict=True):
            domains[variable.index] = domains[variable.index].within(value, value)
        return domains

    def to_model(self) -> "Model":
        return self

    @property
    def model_size(self) -> int:
        return sum(len(variable.values) for variable in self._variables.values())

    @property
    def label(self) -> str:
        return self._naming.label if self._naming else "model"

    def identity(self) -> dict[str, Any]:
        identity: dict[str, Any] = {
            "variables": [(variable.name, variable.values.intervals) for variable in self.variables],
            "constraints": list(map(_spelled_out, self._constraints)),
        }
        if self._outputs is not None:
            identity["outputs"] = [variable.index for variable in self._outputs]
        if self._hints:
            identity["hints"] = [([v.index for v in hint.variables], hint.order, hint.values) for hint in self._hints]
        if self._restart:
            identity["restart"] = list(self._restart)
        if self._propagation:
            identity["propagation"] = list(self._propagation.items())
        if self._goal:
            identity[self._goal[0]] = _spelled_out(self._goal[1])
        return identity

    def miniature(self) -> "Model":
        model = Model()
        x, y = (model.int_var(name, range(2)) for name in "xy")
        model.all_different([x, y])
        if self._goal:
            model.minimize(x)
        return model

    def values_of(self, solution: Solution) -> dict[str, Any]:
        """The outputs by name, with each array as nested lists. A cell of one that is not an output has None."""
        return drawing.by_name(self._groups(solution))

    def _groups(self, solution: Solution) -> drawing.Groups:
        pairs = zip(self.outputs, solution, strict=True)
        values = {variable.name: self.as_declared(variable, value) for variable, value in pairs}
        return drawing.grouped(values, self._arrays)

    def as_declared(self, variable: Variable, value: int) -> Any:
        """A variable's value in the type that it was declared with, such as True for 1."""
        return bool(value) if variable.name in self._booleans else value

    def draw(self, solution: Solution) -> str:
        """The `solution` as text, with each output's name, and each array as a list or a grid."""
        return drawing.draw(self.outputs, self._arrays, solution)

    def __repr__(self) -> str:
        domains = {name: variable.values for name, variable in self._variables.items()}
        return f"Model({domains}, {self._constraints})"


@contextmanager
def no_collection() -> Iterator[None]:
    """Reading or flattening makes millions of objects and no garbage, which Python would search for again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _spelled_out(expression: Expression) -> list[Any]:
    """An expression as plain data. Stored hashes depend on the names of the classes, and on their `details`."""
    if isinstance(expression, Term):
        return [expression.variable.index, expression.offset]
    return [type(expression).__name__, list(map(_spelled_out, expression.operands)), *expression.details]


def _domain(name: str, values: Iterable[int]) -> Domain:
    if not isinstance(name, str):
        raise InputError(f"a variable's name must be a string, not {name!r}")
    if not isinstance(values, Iterable):
        raise InputError(f"the values of {name!r} must be a range or a list, not {values!r}")
    what = f"a value of {name!r}"
    if isinstance(values, Domain):
        domain = values
    elif isinstance(values, range) and abs(values.step) == 1 and values:
        domain = Domain.between(*sorted([values[0], values[-1]]))
    else:
        given = list(islice(values, LONGEST_LIST + 1))
        if len(given) > LONGEST_LIST:
            raise InputError(f"{name!r} has more than {LONGEST_LIST:,} values, the limit unless they are one range")
        domain = Domain.of(as_integers(given) or [integer(value, what) for value in given])
    if domain:
        integer(domain.low, what, -LARGEST_NUMBER, LARGEST_NUMBER)
        integer(domain.high, what, -LARGEST_NUMBER, LARGEST_NUMBER)
    return domain
