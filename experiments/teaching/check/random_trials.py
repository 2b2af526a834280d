"""Tries a general solver against brute force, on seeded random models with every kind of constraint."""

from collections import Counter, deque
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from experiments.analysis.verdict import Finding
from experiments.fuzzing.dispute import (
    LISTING,
    REFEREE,
    BruteForce,
    Dispute,
    Reply,
    disagree,
    questions_for,
    reply_of,
)
from experiments.fuzzing.random_models import random_mirror, stated
from experiments.isolation.asking import answers
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.tasks import Count, Optimize, Solve, Task
from experiments.units import in_words
from solvers import modelling
from solvers.formats import python_writer
from solvers.interface import taking
from solvers.modelling.model import Model

MODELS = 150
_LEAST_USES = 3  # Each kind of global constraint is in at least this many of the models.
_MOST_SEEDS = 3000  # Under 1,000 are needed, unless some kind is never drawn.


class ModelTrial(NamedTuple):
    """One task on one random model."""

    seed: int
    model: Model
    task: Task


class Failed(NamedTuple):
    """The first trial that a solver failed, and how."""

    trial: ModelTrial
    cause: Finding | Failure


def _models() -> Iterator[tuple[int, Model]]:
    """MODELS models with their seeds. The last places are kept for kinds of constraint that have been drawn too seldom.

    Raises RuntimeError if there is a kind of constraint that the random generator does not draw.
    """
    uses = Counter[str]()
    chosen = 0
    for seed in range(_MOST_SEEDS):
        mirror = random_mirror(seed)
        if mirror.is_wide:  # A simple solver tries every value, and would never finish.
            continue
        model = stated(mirror)
        kinds = {type(constraint).__name__ for constraint in model.constraints}
        rare = {kind for kind in modelling.__all__ if uses[kind] < _LEAST_USES}
        if chosen < MODELS - _LEAST_USES * len(rare) or kinds & rare:
            uses.update(kinds)
            chosen += 1
            yield seed, model
        if chosen == MODELS:
            return
    raise RuntimeError(
        f"fewer than {_LEAST_USES} of {_MOST_SEEDS:,} random models have {in_words(sorted(rare))}; "
        "every constraint of solvers.modelling must be added to experiments.fuzzing.random_models"
    )


def trials(lists: bool) -> Iterator[ModelTrial]:
    """The tasks to set on each model. Unless the solver `lists` all solutions, it is also asked for just one."""
    for seed, model in _models():
        tasks = questions_for(Count())
        if not lists:
            tasks.append(Solve())
        if model.sense:
            tasks.append(Optimize())
        yield from (ModelTrial(seed, model, task) for task in tasks)


def first_failure(pool: Pool, backend: Backend, limits: Limits) -> Failed | int:
    """The first trial on which the backend crashes, passes a limit or differs from brute force, with its model shrunk.

    If there is no such trial, the number of models that it answered. A model that it refuses is no failure.
    """
    answered = set()
    waiting = deque(trials(LISTING.ability in pool.describe(backend)["tasks"]))
    questions = [partial(reply_of, problem=trial.model, task=trial.task) for trial in waiting]
    try:
        with taking(answers(pool, backend, questions, limits, like=waiting[0].model)) as replies:
            for reply in replies:
                trial = waiting.popleft()
                if disagree(reply, reply_of(BruteForce(), trial.model, trial.task)):
                    break
                if reply.kind == "answer":
                    answered.add(trial.seed)
            else:
                return len(answered)
    except Failure as failure:
        return Failed(waiting[0], failure) if waiting else len(answered)
    return _shrunk(pool, backend, limits, trial, reply)


def _shrunk(pool: Pool, backend: Backend, limits: Limits, trial: ModelTrial, first: Reply) -> Failed:
    dispute = Dispute(pool, (backend, REFEREE), trial.task, limits, trial.model)
    if not dispute.is_real:
        text = f"it is right on this model alone, but after other models it {first.words}"
        return Failed(trial, Finding(text, _text(trial.model)))
    for _ in dispute.shrink():
        pass
    reply, ruling = dispute.replies
    text = f"on the model below it {reply.words}; brute force {ruling.words}"
    return Failed(trial, Finding(text, _text(dispute.problem.to_model())))


def _text(model: Model) -> str:
    return "\n".join(python_writer.write(model))
