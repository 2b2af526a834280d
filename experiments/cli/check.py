"""`cpbench check`: marks each solver, model or student, and shows the smallest input on which it fails."""

import sys
from argparse import Namespace
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.cli.terminal import Bar, Exit, note, say, show, show_json, show_table, worst
from experiments.isolation.backend import Backend
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.planning.plan import Settings
from experiments.planning.reading import instances_in, read
from experiments.storage.files import check_output
from experiments.teaching.check.archives import Unpacker
from experiments.teaching.check.checking import mark_of
from experiments.teaching.check.diagnosis import LARGEST_SIZE
from experiments.teaching.check.entries import CODE, model_in, solver_in
from experiments.teaching.check.marking import Mark
from experiments.teaching.check.models import Flags, Reference
from experiments.teaching.check.sheet import Feedback, details, headline, write_sheet
from experiments.teaching.check.students import Student, students_in
from experiments.teaching.check.trials import Assignment, Trial
from experiments.units import format_seconds, plural, three_figures
from solvers.errors import InputError
from solvers.formats.files import is_file
from solvers.formats.ranges import parse_sizes
from solvers.registry import BUILT_IN, Spec

_DEFAULT_TIMEOUT = "10"
_DEFAULT_MEMORY = "2GB"
_FOR_SOLVERS = ("problem", "function", "task", "sizes", "instances", "word", "words")
_MOST_LEFT_OUT = 5  # files that a row names


def check(options: Namespace) -> Exit:
    _check_flags(options)
    works = _works(options)
    is_class = len(works) > 1 or isinstance(works[0], Student)
    marks: list[Mark] = []
    codes = []
    with ExitStack() as stack:
        examiner = _Examiner(options, is_class, stack)
        feedback = options.feedback and Feedback(Path(options.feedback))
        bar = stack.enter_context(Bar())
        for work, name in zip(works, _names(works), strict=True):
            bar.update(f"checking {name}", len(marks) / len(works) if is_class else None)
            try:
                mark = examiner.of_student(work) if isinstance(work, Student) else examiner.of_spec(work)
                codes.append(Exit.DONE if mark.passed else Exit.WRONG)
            except InputError as error:
                if not is_class:
                    raise
                mark = Mark(str(work), "error", reason=str(error))
                codes.append(Exit.BAD_INPUT)
            bar.clear()
            mark.student = name
            marks.append(mark)
            if options.json:
                show_json({"passed": mark.passed, **vars(mark)})
            else:
                _show(mark, name if isinstance(work, Student) else mark.backend, brief=is_class)
            sys.stdout.flush()
            if options.csv:  # after each one, so that an interrupted marking keeps its rows
                write_sheet(Path(options.csv), marks)
            if feedback:
                feedback.write(mark)
    if len(marks) > 1:
        _sum_up(marks, "student" if isinstance(works[0], Student) else "model" if options.reference else "solver")
    return worst(codes)


def _check_flags(options: Namespace) -> None:
    if options.csv:
        sheet = Path(options.csv)
        if sheet.suffix in (*CODE, ".zip") or not sheet.parent.is_dir():
            raise InputError(f"cannot write the marks to {sheet}: name a .csv file in a folder that exists")
        check_output(sheet)
    if options.feedback and any(Path(options.feedback).resolve() == Path(text).resolve() for text in options.backends):
        raise InputError("--feedback needs a folder of its own, and not the class's")
    for flag in _FOR_SOLVERS if options.reference else ("param", "data"):
        if getattr(options, flag):
            raise InputError(
                f"--{flag} does not go with --reference" if options.reference else f"--{flag} needs --reference"
            )


def _works(options: Namespace) -> list[str | Student]:
    """What is to be marked: each spec, and each student of a folder or a zip."""
    named = [
        options.csv,
        options.feedback,
        options.reference,
        options.words,
        *(options.data or options.instances or []),
    ]
    ours = [Path(text) for text in named if text and is_file(text, Path())]
    works: list[str | Student] = []
    for text in options.backends:
        is_folder = text not in BUILT_IN and is_file(text, Path()) and Path(text).is_dir()
        if is_folder or (text.lower().endswith(".zip") and not text.startswith("cmd:")):
            works += students_in(Path(text), ours, note)
        else:
            works.append(text)
    return works


def _names(works: list[str | Student]) -> list[str]:
    """A name for each row: the student's, or the file's without its suffix. No two are the same."""
    names = []
    for work in works:
        if isinstance(work, Student):
            names.append(work.name)
        else:
            names.append(Path(work).stem if work.endswith(CODE) and ":" not in work else work)
    uses = Counter(names)
    seen = Counter[str]()
    for place, (work, name) in enumerate(zip(works, names, strict=True)):
        if uses[name] > 1 and isinstance(work, str):
            name = work
        seen[name] += 1
        names[place] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


class _Examiner:
    """Marks one piece of work at a time, as the flags ask."""

    def __init__(self, options: Namespace, is_class: bool, stack: ExitStack) -> None:
        self._function = options.function
        self._assignment = _assignment(options, is_class)
        self._limits = Settings.checked(
            timeout=options.timeout or _DEFAULT_TIMEOUT, memory=options.memory or _DEFAULT_MEMORY
        ).limits
        self._reference = None
        if options.reference:
            pool = stack.enter_context(Pool("nothing"))
            scratch = Path(stack.enter_context(TemporaryDirectory(prefix="cpbench-")))
            data = [str(Path(file).absolute()) for file in options.data or []]
            self._reference = Reference(
                pool, options.reference, Flags(options.param or [], data, scratch), self._limits
            )

    def of_spec(self, spec: str) -> Mark:
        """Raises InputError if it names nothing that exists."""
        if self._reference:
            if not is_file(spec, Path()):
                raise InputError(f"cannot read {spec}: no such file")
            return self._reference.mark_of(spec, Path(spec), None)
        backend = Backend.of(spec)
        if self._function and backend.spec and backend.file and not backend.spec.member:
            backend = replace(backend, spec=replace(backend.spec, member=self._function))
        return mark_of(backend, self._limits, self._assignment)

    def of_student(self, student: Student) -> Mark:
        """The work is run in a copy of its own, so that it can change neither itself nor anyone else's."""
        unpacker = Unpacker()
        with TemporaryDirectory(prefix="cpbench-", ignore_cleanup_errors=True) as scratch:
            try:
                mark = self._of_copy(student, unpacker, Path(scratch, "work"))
            except InputError as error:
                reason = str(error)
                if unpacker.left_out and not reason.startswith("it "):
                    reason = f"there is nothing to run: {unpacker.left_out.pop(0)}"
                mark = Mark(student.label, "error", reason=reason)
            except Exception as error:  # Whatever one student's work does, the others are marked.
                mark = Mark(student.label, "error", reason=f"cpbench could not mark it: {error!r}")
        mark.notes += unpacker.left_out[:_MOST_LEFT_OUT]
        return mark

    def _of_copy(self, student: Student, unpacker: Unpacker, folder: Path) -> Mark:
        unpacker.copy(student.items, folder)
        file = model_in(folder) if self._reference else solver_in(folder, self._assignment.puzzle, self._function)
        Unpacker().copy([item for item in student.shared if not (file.parent / item.path).exists()], file.parent)
        label = student.label
        if not label.lower().endswith(CODE):
            label += f"/{file.relative_to(folder)}".removeprefix(f"/{label}")
        if self._reference:
            return self._reference.mark_of(label, Path(file.name), file.parent)
        backend = Backend(label, Spec(file.name, self._function or "", {}), folder=file.parent)
        return mark_of(backend, self._limits, self._assignment)


def _assignment(options: Namespace, is_class: bool) -> Assignment:
    sizes = None
    if options.sizes is not None:
        least = 1 if options.problem == "knights-tour" else 0
        sizes = list(parse_sizes(options.sizes, "a size", least, LARGEST_SIZE))
    if sizes and options.problem in ("sudoku", "word-search"):
        raise InputError(f"--sizes does not apply to {options.problem}; add instances with --instances")
    flags = {name: value for name in ("word", "words") if (value := getattr(options, name))}
    if flags and not options.instances:
        raise InputError("--word and --words need --instances, with the grid to find them in")
    if options.instances and not options.problem:
        raise InputError("--instances needs --problem, to say how they are read")
    added = []
    if options.instances:
        reading = read(options.problem, options.instances, flags, Path(), Limits())
        added = [Trial(one.problem, one.label, is_added=True) for one in instances_in(reading, note)]
    is_scored = bool(is_class or options.json or options.csv or options.feedback)
    return Assignment(options.problem, sizes, options.task, added, is_scored)


def _show(mark: Mark, name: str, brief: bool) -> None:
    show(f"{name}: {headline(mark)}", "good" if mark.status == "pass" else None if mark.passed else "bad")
    for line in details(mark):
        show(line)
    rows = []
    for timing in mark.timings:
        own, sets = timing["seconds"], timing["sets_seconds"]
        rows.append([str(timing["n"]), format_seconds(own), format_seconds(sets), three_figures(own / sets)])
    if rows and brief:
        show("  N={}: {}, against {} for sets".format(*rows[-1]))
    elif rows:
        show()
        show_table(["N", mark.backend, "sets", "ratio"], rows)


def _sum_up(marks: list[Mark], noun: str) -> None:
    passed = sum(mark.passed for mark in marks)
    to_review = [mark.student for mark in marks if mark.review]
    say(f"{passed} of {plural(len(marks), noun)} passed" + (f"; review {', '.join(to_review)}" if to_review else ""))
