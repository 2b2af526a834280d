"""A general solver against brute force, on seeded random models of every kind of constraint."""

from collections import Counter, deque
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

from experiments.analysis.verdict import Finding
from experiments.fuzzing.random_models import random_mirror, stated
from experiments.fuzzing.shrink.brute_force import BruteForce
from experiments.fuzzing.shrink.dispute import REFEREE, Dispute, disagree
from experiments.fuzzing.shrink.replies import LISTING, Replies, Reply, questions_for, reply_of
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.tasks import Count, Optimize, Solve, Task
from solvers import modelling
from solvers.formats import python_writer
from solvers.interface import taking
from solvers.modelling.model import Model

MODELS = 150
_LEAST_USES = 3  # models for each kind of global constraint


class Trial(NamedTuple):
    """One task on one random model."""

    seed: int
    model: Model
    task: Task


class Failed(NamedTuple):
    """The first trial that a solver failed, and how."""

    trial: Trial
    cause: Finding | Failure


def _models() -> Iterator[tuple[int, Model]]:
    """The last places are kept for the kinds of constraint that are still rare. Wide models are left out."""
    uses = Counter[str]()
    chosen = 0
    for seed in count():
        mirror = random_mirror(seed)
        if mirror.is_wide:  # the solver may try every value
            continue
        model = stated(mirror)
        kinds = {type(constraint).__name__ for constraint in model.constraints}
        rare = {kind for kind in modelling.__all__ if uses[kind] < _LEAST_USES}
        if chosen < MODELS - _LEAST_USES * len(rare) or kinds & rare:
            uses.update(kinds)
            chosen += 1
            yield seed, model


def trials(lists: bool) -> Iterator[Trial]:
    """A solver that cannot list is asked for one solution."""
    for seed, model in islice(_models(), MODELS):
        tasks = questions_for(Count())
        if not lists:
            tasks.append(Solve())
        if model.sense:
            tasks.append(Optimize())
        yield from (Trial(seed, model, task) for task in tasks)


def first_failure(pool: Pool, backend: Backend, limits: Limits) -> Failed | None:
    """A job that the solver refuses is no failure."""
    waiting = deque(trials(LISTING.ability in pool.describe(backend)["tasks"]))
    job = Replies(backend, [(trial.model, trial.task) for trial in waiting])
    try:
        with taking(pool.run(backend, job, limits, waiting[0].model)) as replies:
            for reply in replies:
                trial = waiting.popleft()
                if disagree(reply, reply_of(BruteForce(), trial.model, trial.task)):
                    break
            else:
                return None
    except Failure as failure:
        return Failed(waiting[0], failure) if waiting else None
    return _shrunk(pool, backend, limits, trial, reply)


def _shrunk(pool: Pool, backend: Backend, limits: Limits, trial: Trial, first: Reply) -> Failed:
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
