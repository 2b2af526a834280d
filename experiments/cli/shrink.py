"""`cpbench shrink`: finds the smallest model on which two backends disagree, and says who is right."""

from argparse import Namespace
from pathlib import Path

from experiments.cli.export import writer_for
from experiments.cli.inputs import one_instance, readable
from experiments.cli.terminal import Bar, Exit, note, say, show
from experiments.fuzzing.dispute import Dispute, disagree, questions_for
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.planning.backends import named_backends
from experiments.planning.plan import Settings
from experiments.planning.reading import MOST_INSTANCES, read
from experiments.tasks import task_asked, task_for
from experiments.units import in_words, plural
from solvers.errors import InputError, Unsupported, unknown
from solvers.formats.instance import Instance, source_of
from solvers.problem import Problem

_DEFAULT_TIMEOUT = "30"


def shrink(options: Namespace) -> Exit:
    backends = named_backends(options.backend) if options.backend else []
    if len(backends) != 2:
        raise InputError("shrink takes two backends: -b ONE -b OTHER")
    format = options.format or "python"
    writer_for(format)  # an unknown one is refused before the work
    limits = Settings.checked(timeout=options.timeout or _DEFAULT_TIMEOUT, memory=options.memory).limits
    instance = _labelled(options, limits) if options.instance else one_instance(options, "shrink", limits)
    task = task_for(instance.problem, task_asked(options.task) if options.task else None)
    task.require_fit(instance.problem, instance.label)
    with Pool("nothing", timeout=limits.seconds) as pool:
        for backend in backends:
            _require_loadable(pool, backend)
        disputes = []
        for question in questions_for(task):
            dispute = Dispute(pool, (backends[0], backends[1]), question, limits, instance.problem)
            if dispute.is_real:
                _settle(dispute, format)
                return Exit.WRONG
            disputes.append(dispute)
    is_compared = all(reply.kind == "answer" for reply in disputes[0].replies)
    say(f"{'They agree' if is_compared else 'No disagreement was found'}: {_sides(disputes[0])}.")
    return Exit.DONE


def _labelled(options: Namespace, limits: Limits) -> Instance:
    labels = []
    for item in read(options.problem, options.inputs, options.flags, Path(), limits):
        if isinstance(item, Instance) and item.label == options.instance:
            return readable(item)
        if isinstance(item, Instance):
            labels.append(item.label)
        if len(labels) > MOST_INSTANCES:
            break
    raise unknown("instance", options.instance, labels[:20])


def _require_loadable(pool: Pool, backend: Backend) -> None:
    try:
        pool.describe(backend)
    except Failure as failure:
        raise InputError(failure.message.rpartition("\n")[2]) from None


def _settle(dispute: Dispute, format: str) -> None:
    """Shrink it, and print the model and who is right. On Ctrl-C, the smallest model so far is still printed."""
    original = dispute.problem
    say(f"They disagree on {_size(original)}: {_sides(dispute)}.")
    try:
        with Bar() as bar:
            for _ in dispute.shrink():
                bar.update(f"shrinking: {_size(dispute.problem)}")
    finally:
        _print(dispute.problem, format)
    if dispute.problem is original:
        note("they disagree only on the instance in its own form, and not on its model, so nothing was taken away")
        if source_of(original, format) is None:
            note("what is printed is its model, so report the instance itself")
    else:
        say(f"They still do on {_size(dispute.problem)}: {_sides(dispute)}.")
    say(_ruling(dispute))


def _print(problem: Problem, format: str) -> None:
    """A file that was not shrunk keeps its own wording, which may be all that shows the fault."""
    if source := source_of(problem, format):
        show(source.decode(errors="replace").rstrip())
        return
    try:
        show("\n".join(writer_for(format)(problem)))
    except (Unsupported, InputError) as error:
        note(f"the model cannot be written: {error}")


def _ruling(dispute: Dispute) -> str:
    ruling = dispute.ruling()
    if ruling.kind != "answer":
        return f"Brute force {ruling.words}, so it cannot say who is right."
    sides = list(zip(dispute.backends, dispute.replies, strict=True))
    right = [backend.label for backend, reply in sides if not disagree(reply, ruling)]
    wrong = [backend.label for backend, reply in sides if disagree(reply, ruling)]
    if not right:
        return f"Brute force {ruling.words}: {in_words(wrong)} are both wrong."
    return f"Brute force {ruling.words}: {right[0]} is right, and {wrong[0]} is wrong."


def _sides(dispute: Dispute) -> str:
    sides = zip(dispute.backends, dispute.replies, strict=True)
    return "; ".join(f"{backend.label} {reply.words}" for backend, reply in sides)


def _size(problem: Problem) -> str:
    model = problem.to_model()
    return f"{plural(len(model.variables), 'variable')} and {plural(len(model.constraints), 'constraint')}"
