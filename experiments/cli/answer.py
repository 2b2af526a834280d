"""`cpbench solve` and `cpbench count`."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from experiments.cli.inputs import one_instance, one_spec
from experiments.cli.printer import Printer
from experiments.cli.terminal import Bar, Exit, note
from experiments.isolation.backend import Backend
from experiments.isolation.pool import Pool
from experiments.planning.backends import choose
from experiments.planning.reading import Unbuilt, read, reading_limits
from experiments.records import Answer
from experiments.running.answering import checked_answers, conditions_for
from experiments.running.batch import Event, Work
from experiments.running.bundles import Answers, takes_bundles
from experiments.running.chunk import Found, Progress, Request
from experiments.running.improvements import Improvement
from experiments.running.long_count import LongCount
from experiments.tasks import Count, Solve, Task, task_asked, task_for
from experiments.units import parse_seconds
from solvers import loading
from solvers.errors import InputError
from solvers.formats.bundle import Bundle, BundledReading
from solvers.formats.instance import Instance, Note
from solvers.formats.ranges import is_sizes
from solvers.registry import AUTO
from solvers.validation import integer

_CHECKED_AHEAD = 5000  # sizes of a range, so that one past a backend's limit is refused before any work


def solve(options: Namespace) -> Exit:
    if options.all and options.limit is not None:
        raise InputError("give --all or --limit, not both")
    asked = task_asked(options.task) if options.task else None
    if asked and not asked.shows_solutions:
        raise InputError(f"solve shows solutions; for --task {asked.name}, use cpbench {asked.name}")
    if options.all or options.limit is not None:
        asked = (asked or Solve()).with_limit(_limit(options))
    return _Command(options, asked).run()


def count(options: Namespace) -> Exit:
    long_count = None
    if options.checkpoint or options.scheduler:
        long_count = LongCount(options.checkpoint and Path(options.checkpoint), options.scheduler)
    return _Command(options, Count(_limit(options)), long_count).run()


def _limit(options: Namespace) -> int | None:
    return None if options.limit is None else integer(options.limit, "the limit", 1)


class _Command:
    """Leads the input's instances to the batch, and the batch's answers to the printer."""

    def __init__(self, options: Namespace, asked: Task | None, long_count: LongCount | None = None) -> None:
        """With no task `asked`, each instance is solved, or optimised if it has an objective."""
        task = asked or Solve()
        self._asked = asked
        self._remarks: set[str] = set()
        self._options = options
        self._backend = Backend.of(one_spec(options, AUTO))
        self._endless = loading.is_endless(options.problem, options.inputs, options.flags)
        self._bar = Bar()
        self._printer = Printer(task, options.json, self._bar)
        limits, settings = conditions_for(self._backend, options.timeout, options.memory, options.threads, options.seed)
        self._request = Request(task, limits, settings, self._bar.enabled, long_count)

    def run(self) -> Exit:
        reading = self._checked_reading()
        with Pool("everything", warm_outsiders=False, timeout=self._request.limits.seconds) as pool, self._bar:
            for task, work in groupby(self._work(reading), lambda job: self._task_for(job[0])):
                self._printer.task = task
                if not self._show(checked_answers(pool, replace(self._request, task=task), self._backend, work, note)):
                    break
        return self._printer.exit_code

    def _show(self, events: Iterator[Event | Answers]) -> bool:
        """Whether to go on afterwards."""
        for item in events:
            if isinstance(item, Answers):
                self._printer.answers(item)
                continue
            instance, event = item
            name = f"{instance.problem.name} {instance.label}"
            if isinstance(event, Progress):
                self._bar.update(name, event.share, after=0.3)
            elif isinstance(event, Improvement):
                self._bar.update(f"{name}: best so far {event.objective:,}")
            elif isinstance(event, Found):
                self._printer.solution(instance, event.solution)
            else:
                self._printer.answer(event, instance)
                if self._endless and not event.finished:
                    return False
        return True

    def _task_for(self, item: Instance | Bundle) -> Task:
        instance = item.first if isinstance(item, Bundle) else item
        return task_for(instance.problem, self._asked, self._request.task)

    def _read(self) -> BundledReading:
        options = self._options
        if loading.format_of(options.problem).reads_bundles:
            return loading.read_bundles(options.problem, options.inputs, options.flags)
        limits = reading_limits(self._request.limits, [self._backend])
        if options.build_timeout:
            limits = replace(limits, seconds=parse_seconds(options.build_timeout))
        return read(options.problem, options.inputs, options.flags, Path(), limits, [self._backend])

    def _checked_reading(self) -> BundledReading:
        if self._request.long_count and self._request.long_count.checkpoint:
            return iter([one_instance(self._options, "a checkpoint")])
        if is_sizes(self._options.input) and not self._endless:
            for item in islice(self._read(), _CHECKED_AHEAD):
                if isinstance(item, Instance):
                    self._backends_for(item)
        return self._read()

    def _backends_for(self, instance: Instance) -> Sequence[Backend]:
        task = self._task_for(instance)
        task.require_fit(instance.problem, instance.label)
        remark = task.note_on(instance.problem)
        if remark and remark not in self._remarks:
            self._remarks.add(remark)
            note(remark)
        return choose(self._backend, instance, task, bool(self._request.long_count))

    def _work(self, reading: BundledReading) -> Work:
        """The instances that can be attempted. Each of the others is reported, and the batch goes on."""
        try:
            for item in reading:
                if isinstance(item, Note):
                    note(item)
                elif isinstance(item, Bundle):
                    yield from self._bundled_work(item)
                elif isinstance(item, InputError):
                    self._report(item)
                    if self._endless:
                        return
                elif backends := self._backends_or_complaint(item):
                    yield item, backends
                elif item.size is not None and item.rises:  # larger sizes would be refused too
                    return
        except InputError as error:  # what was read before it is still answered
            self._printer.complaint(error)

    def _bundled_work(self, bundle: Bundle) -> Work:
        """The bundle whole, if its backend takes it so. Any other backend is asked about each puzzle."""
        with suppress(InputError):
            backends = self._backends_for(bundle.first)
            if takes_bundles(backends, self._request):
                return [(bundle, backends)]
        return self._work(bundle.instances())

    def _backends_or_complaint(self, instance: Instance) -> Sequence[Backend]:
        try:
            return self._backends_for(instance)
        except InputError as error:
            self._printer.complaint(error)
            return ()

    def _report(self, error: InputError) -> None:
        if isinstance(error, Unbuilt):
            names: dict[str, Any] = {
                "problem": self._options.problem,
                "instance": error.label,
                "parameters": error.parameters,
                "backend": self._backend.label,
            }
            self._printer.answer(Answer(**names, status=error.status, message=str(error)))
        else:
            self._printer.complaint(error)
