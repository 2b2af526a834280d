"""Holding a student's model to the teacher's: the same solutions on the outputs, and the same optimum."""

import json
import os
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import NamedTuple, TypeVar

from experiments.analysis.verdict import Finding
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.records import MOST_AUDITED
from experiments.teaching.check.marking import Fails, Mark, Marker
from experiments.teaching.check.outputs import Values, View, views_of
from experiments.teaching.check.patience import patient_answers
from experiments.teaching.check.trials import Assignment, Trial
from experiments.units import plural
from solvers import Model, Solver, loading
from solvers.errors import InputError
from solvers.formats.files import TextFile
from solvers.formats.instance import Instance, Recipe
from solvers.interface import Optimum
from solvers.loading.models import read_model
from solvers.loading.sweep import Request, Sweep
from solvers.submissions.notebook import source_of_notebook

T = TypeVar("T")

SAMPLES = 60  # solutions of each model that are tried in the other, where there are too many to list
_SOLVER = "cpsat"
_COUNTER = "auto"  # It may have kernels to compile first, so it is used only where listing will not do.


@dataclass
class Standard:
    """The reference on one instance, with its answers."""

    label: str
    model: Model
    solutions: list[Values] | None = None  # None if there are too many to list
    count: int | None = None
    optimum: Optimum | None = None


class Flags(NamedTuple):
    """What every model is given."""

    param: list[str]
    data: list[str]  # absolute paths, since each student's model is read in its own folder
    scratch: Path  # a folder that lasts as long as the models do


class Reference:
    """The teacher's model. It is solved once, and is right by definition."""

    def __init__(self, pool: Pool, text: str, flags: Flags, limits: Limits) -> None:
        """Raises InputError if it cannot be read, or its optimum cannot be found within the limits."""
        self.pool = pool
        self.limits = limits
        self.flags = flags
        if Sweep(None, flags.param).is_endless:
            raise InputError("with --reference, each range of --param needs an end")
        self.standards = []
        for place, recipe in enumerate(_recipes(text, self.flags)):
            try:
                self.standards.append(self._solved(recipe.label, self.ask(partial(_built, text, self.flags, place))))
            except Failure as failure:
                cause = failure.message.rpartition("\n")[2]
                raise InputError(f"the reference {recipe.label} cannot be used: {cause}") from None

    def _solved(self, label: str, model: Model) -> Standard:
        standard = Standard(label, model)
        view, _ = views_of(model, model)
        if model.sense:
            standard.optimum = self.ask(lambda solver: solver.optimize(model))
        with suppress(Failure):
            listed = self.ask(lambda solver: view.solutions(solver, MOST_AUDITED + 1))
            if len(listed) <= MOST_AUDITED:
                standard.solutions = listed
            else:
                standard.count = self.ask(view.count, _COUNTER)
        return standard

    def ask(self, question: Callable[[Solver], T], spec: str = _SOLVER) -> T:
        """The answer from a process of its own, under the limits. Raises Failure."""
        questions = [lambda solver: [question(solver)]]  # in a list, since an answer of None is not sent
        [[answer]] = patient_answers(self.pool, Backend.of(spec), questions, self.limits, Model())
        return answer

    def mark_of(self, label: str, file: Path, folder: Path | None) -> Mark:
        """The mark of the model in `file`, whose path starts from `folder`."""
        return _ModelMarker(self, Backend(label, None, folder=folder), file).marked()


def _recipes(text: str, flags: Flags) -> list[Recipe]:
    if text.endswith(".mzn") and flags.param and not flags.data:
        points = Sweep(None, flags.param).points()
        requests = [Request(text, Path(text), Path(text).name, point=point) for point in points]
        return [
            Recipe(one.label, partial(_with_parameters, one, flags.scratch / f"param-{place}.json"), one.instance)
            for place, one in enumerate(requests)
        ]
    given = {name: value for name, value in [("param", flags.param), ("data", flags.data)] if value}
    return [one for one in loading.recipes("model", [text], given, Path()) if isinstance(one, Recipe)]


def _with_parameters(request: Request, data: Path) -> Iterator[Instance]:
    """A MiniZinc model gets --param as its data, so that a class may mix the two languages."""
    data.write_text(json.dumps(request.point.parameters), encoding="utf-8")
    yield request.instance(read_model(request.path, data))


def _built(text: str, flags: Flags, place: int, solver: Solver, folder: Path | None = None) -> Model:
    """One instance of a model. This runs the author's code."""
    os.chdir(folder or ".")
    if text.endswith(".ipynb"):
        with TemporaryDirectory() as scratch:
            script = Path(scratch, f"{Path(text).name}.py")
            script.write_text(source_of_notebook(text, TextFile(text, Path()).whole()), encoding="utf-8")
            os.chdir(scratch)
            model = _built(script.name, flags, place, solver)
            for index in range(len(model.constraints)):
                model.origin(index)  # Its lines are read now, while the script is there.
            return model
    [instance] = [one for one in _recipes(text, flags)[place].make() if isinstance(one, Instance)]
    if not isinstance(instance.problem, Model):
        raise InputError(f"cpbench cannot read it: {getattr(instance.problem, 'refusal', '')}")
    return instance.problem


class _ModelMarker(Marker):
    def __init__(self, reference: Reference, backend: Backend, file: Path) -> None:
        super().__init__(reference.pool, backend, reference.limits, Assignment(is_scored=True))
        self._reference = reference
        self._file = file

    def run(self) -> None:
        self._trials = [Trial(standard.model, standard.label) for standard in self._reference.standards]
        self.passing(self._trials, self._passes)

    def _passes(self, trial: Trial) -> bool:
        reference = self._reference
        place = [one is trial for one in self._trials].index(True)
        standard = reference.standards[place]
        try:
            model = reference.ask(partial(_built, str(self._file), reference.flags, place, folder=self.backend.folder))
            finding = self._difference(standard, model) or reference.ask(partial(_wrong_optimum, standard, model))
        except Failure as failure:
            raise Fails(trial, failure) from None
        except InputError as error:
            raise Fails(trial, Failure("error", str(error))) from None
        if finding:
            raise Fails(trial, finding)
        solutions = "a sample of the solutions"
        if standard.solutions is not None:
            solutions = plural(len(standard.solutions), "solution")
        optimum = f", and the optimum {standard.optimum.objective:,}" if standard.optimum else ""
        self.mark.checked.append(f"{standard.label}: {solutions}{optimum}")
        return True

    def _difference(self, standard: Standard, model: Model) -> Finding | None:
        ask = self._reference.ask
        right, own = views_of(standard.model, model)
        if standard.solutions is not None:
            return ask(partial(_listed_difference, standard.solutions, right, own))
        try:
            if finding := ask(partial(_sampled_difference, right, own, (self.limits.seconds or inf) / 2)):
                return finding
            if standard.count is None:
                self.mark.notes.append(f"{standard.label} cannot be counted in time, so only a sample is compared")
            elif (count := ask(own.count, _COUNTER)) != standard.count:
                return Finding(f"it has {plural(count, 'solution')}, and the reference has {standard.count:,}")
        except Failure as failure:  # These searches are ours, so it is no fault of the model if they are hard.
            self.mark.ask_for_review(f"the comparison with {standard.label} was cut short: {failure.message}")
        return None


def _listed_difference(expected: list[Values], right: View, own: View, solver: Solver) -> Finding | None:
    """With one more solution than the reference has, a model has surely invented one."""
    absent = (0,) * (len(right.names) - len(expected[0])) if expected else ()  # members that its sets cannot have
    wanted = {values + absent for values in expected}
    listed = own.solutions(solver, len(wanted) + 1)
    if invented := set(listed) - wanted:
        return _invents(min(invented), right, own, solver)
    if lost := wanted - set(listed):
        return _loses(
            min(lost), right, own, solver, f"it has {len(listed):,} of {plural(len(wanted), 'solution')}, and"
        )
    return None


def _sampled_difference(right: View, own: View, seconds: float, solver: Solver) -> Finding | None:
    """It stops drawing samples after so many seconds of processor time."""
    deadline = process_time() + seconds
    chance = random.Random(0)
    for number in range(SAMPLES):
        for values in _sample(own, number % 5, chance, solver):
            if not right.allows(solver, values):
                return _invents(values, right, own, solver)
        for values in _sample(right, number % 5, chance, solver):
            if not own.allows(solver, values):
                return _loses(values, right, own, solver, "it")
        if process_time() > deadline:
            break
    return None


def _sample(view: View, drawn: int, chance: random.Random, solver: Solver) -> list[Values]:
    """One solution, or none. A search's first solutions are all alike, so some outputs are `drawn` at random."""
    places = chance.sample(range(len(view.names)), min(len(view.names), drawn))
    domains = {place: view.variables[place].values for place in places}
    fixed = {place: chance.randint(domain.low, domain.high) for place, domain in domains.items() if domain}
    return view.solutions(solver, 1, fixed)


def _invents(values: Values, right: View, own: View, solver: Solver) -> Finding:
    text = f"it invents a solution, which the reference forbids: {right.why_not(values, own.model)}"
    return Finding(text, own.draw(solver, values))


def _loses(values: Values, right: View, own: View, solver: Solver, subject: str) -> Finding:
    return Finding(f"{subject} loses a solution: {own.why_not(values, right.model)}", right.draw(solver, values))


def _wrong_optimum(standard: Standard, model: Model, solver: Solver) -> Finding | None:
    expected = standard.optimum
    if expected is None:
        return None
    if model.sense != standard.model.sense:
        aim = f"it {model.sense}s" if model.sense else "it has no objective"
        return Finding(f"{aim}, and the reference {standard.model.sense}s, to {expected.objective:,}")
    best = solver.optimize(model)
    if best and best.objective == expected.objective:
        return None
    drawings = [f"the reference's best: {standard.model.draw(expected.solution)}"]
    if best:
        drawings.append(f"its best: {model.draw(best.solution)}")
    found = f"{best.objective:,}" if best else "undefined"
    return Finding(f"its optimum is {found}, and the reference's is {expected.objective:,}", "\n".join(drawings))
