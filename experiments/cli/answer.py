"""`cpbench solve` and `cpbench count`."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from experiments.cli.inputs import one_instance, one_spec
from experiments.cli.progress import Bar
from experiments.cli.terminal import Exit, note, say, show, show_json, worst
from experiments.isolation.backend import Backend
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.planning.plan import Settings
from experiments.planning.reading import Unbuilt, read
from experiments.records import Answer
from experiments.running.batch import Found, Progress, Request, answers
from experiments.running.long_count import LongCount
from experiments.units import format_seconds, plural
from solvers import Model
from solvers.backends.auto import candidates
from solvers.errors import InputError
from solvers.formats.instance import Instance, Note, Reading
from solvers.formats.sizes import is_endless, is_sizes
from solvers.interface import TaskName
from solvers.problem import Problem, Solution
from solvers.registry import AUTO
from solvers.search.cores import available_cores
from solvers.validation import integer

_EXITS = {"error": Exit.WRONG, "unsupported": Exit.BAD_INPUT, "complete": Exit.DONE, "limit": Exit.DONE}
_CHECKED_AHEAD = 5000  # sizes of a range, so that one past a backend's limit is refused before any work


def solve(options: Namespace) -> Exit:
    if options.all and options.limit is not None:
        raise InputError("give --all or --limit, not both")
    limit = None if options.all else 1 if options.limit is None else options.limit
    return _Batch(options, "solve" if limit == 1 else "enumerate", limit, None).run()


def count(options: Namespace) -> Exit:
    long_count = None
    if options.checkpoint or options.scheduler:
        long_count = LongCount(options.checkpoint and Path(options.checkpoint), options.scheduler)
    return _Batch(options, "count", options.limit, long_count).run()


class _Batch:
    def __init__(self, options: Namespace, task: TaskName, limit: int | None, long_count: LongCount | None) -> None:
        self.options, self.task = options, task
        self.backend = Backend.of(one_spec(options, AUTO))
        self.bar, self.exits = Bar(), {Exit.DONE}
        given = Settings.checked(
            timeout=options.timeout, memory=options.memory, seed=options.seed, threads=options.threads
        )
        self.request = Request(
            task,
            None if limit is None else integer(limit, "the limit", 1),
            Limits(given.timeout if options.timeout else None, given.memory),
            {"threads": options.threads or available_cores(), "seed": given.seed},
            self.bar.enabled,
            long_count,
        )

    def run(self) -> Exit:
        options = self.options
        endless = is_endless(options.input) or is_endless(options.flags.get("size", ""))
        reading = read(options.problem, options.input, options.flags, Path(), self.request.limits)
        if self.request.long_count and options.checkpoint:
            reading = iter([one_instance(options, "a checkpoint")])
        elif is_sizes(options.input) and not endless:
            ahead = read(options.problem, options.input, options.flags, Path(), self.request.limits)
            for instance in islice(ahead, _CHECKED_AHEAD):
                if isinstance(instance, Instance) and (reason := self._refusal(instance.problem)):
                    raise InputError(reason)
        solutions: list[Solution] = []
        with Pool("everything", warm_outsiders=False, timeout=self.request.limits.seconds) as pool, self.bar:
            for instance, event in answers(pool, self._instances(reading, endless), self._choose, self.request):
                if isinstance(event, Progress):
                    self.bar.update(f"{instance.problem.name} {instance.label}", event.share, after=0.3)
                elif isinstance(event, Found) and options.json:
                    solutions.append(event.solution)
                elif isinstance(event, Found):
                    show(instance.problem.draw(event.solution) + "\n")
                    sys.stdout.flush()
                else:
                    self._report(instance, event, solutions)
                    solutions = []
                    if endless and not event.finished:
                        break
        return worst(self.exits)

    def _instances(self, reading: Reading, endless: bool) -> Iterator[Instance]:
        """The instances that can be attempted. Each of the others is reported, and the batch goes on."""
        try:
            for item in reading:
                if isinstance(item, Note):
                    note(item)
                elif isinstance(item, Unbuilt):
                    unbuilt = Answer(
                        problem="model",
                        instance=item.label,
                        backend=self.backend.label,
                        status=item.status,
                        message=str(item),
                    )
                    self._report(Instance(item.label, Model()), unbuilt, [])
                    if endless:
                        return
                elif reason := str(item) if isinstance(item, InputError) else self._refusal(item.problem):
                    self._complain(reason)
                    if endless or (isinstance(item, Instance) and item.size is not None):
                        return
                else:
                    assert isinstance(item, Instance)
                    yield item
        except InputError as error:  # what was read before it is still answered
            self._complain(str(error))

    def _complain(self, reason: str) -> None:
        say(f"cpbench: {reason}")
        self.exits.add(Exit.BAD_INPUT)

    def _refusal(self, problem: Problem) -> str | None:
        if self.backend.label != AUTO:
            reason = self.backend.refusal(problem, self.task)
            return reason and f"{self.backend.label} {reason}"
        if not self._choose(problem):
            return f"no backend can {self.task} {problem.name} {problem.label}: it is past their limits"
        return None

    def _choose(self, problem: Problem) -> Sequence[Backend]:
        if self.backend.label != AUTO:
            return (self.backend,)
        return _backends(candidates(problem, self.task, self.request.limit, bool(self.request.long_count)))

    def _report(self, instance: Instance, answer: Answer, solutions: list[Solution]) -> None:
        self.bar.clear()
        self.exits.add(_EXITS.get(answer.status, Exit.UNFINISHED))
        name = f"{answer.problem} {answer.instance}"
        if answer.count == 0 and (clash := instance.problem.clash()):
            note(f"{name}: {clash}")
        if self.options.json:
            show_json(vars(answer) if self.task == "count" else vars(answer) | {"solutions": solutions})
        if answer.status == "unsupported":
            say(f"cpbench: {answer.backend} {answer.message}")
        elif not answer.finished:
            verb = {"error": "failed", "gave-up": "gave up"}.get(answer.status, "did not finish")
            say(f"{name}: {answer.backend} {verb}: {answer.message}")
        elif not self.options.json:
            show(f"{name}: {self._outcome(answer)} ({answer.backend}, {format_seconds(answer.seconds)})")
        if instance.size is not None or answer.seconds > 0.01:
            sys.stdout.flush()

    def _outcome(self, answer: Answer) -> str:
        found = plural(answer.found or 0, "solution")
        if self.task == "count":
            return found if answer.status == "complete" else f"at least {found}"
        if answer.status == "limit":
            return f"{found} shown"
        return f"{found} in all" if answer.found else "no solution"


@cache
def _backends(specs: tuple[str, ...]) -> tuple[Backend, ...]:
    return tuple(map(Backend.of, specs))
