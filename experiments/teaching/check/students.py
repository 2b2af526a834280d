"""Who handed in what, in a class as Moodle or Canvas downloads it, or with a folder, a zip or a file for each."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from experiments.teaching.check.archives import Item, items_in
from experiments.teaching.check.entries import CODE, LARGEST_SOURCE, names_used_in
from experiments.units import in_words
from solvers.errors import InputError

# NAME_123_assignsubmission_file/, with or without a last underscore; or NAME_123_assignsubmission_file_queens.py
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS = re.compile(
    r"""
    (?P<name> .+? ) _ (?: (?:LATE|late) _ )? (?P<id> [1-9]\d* | (?<=anon_) [A-Za-z0-9]+ )
    _ (?: [1-9]\d* _ | (?= (?:text|link) \.html $ ) )  # the number of the upload, which online text lacks
    (?P<file> .+ )
    """,
    re.VERBOSE,
)
_UPLOADED_AGAIN = re.compile(r"-\d+(?=\.\w+$)")  # Canvas makes queens-1.py of a second queens.py.
_NO_STUDENT = re.compile(
    r"(readme|license|makefile|requirements|index)\b.*|.*\.(csv|xlsx?|ods|dzn|json|md|class)", re.I
)


@dataclass
class Student:
    """One student's work."""

    name: str
    label: str  # where it is in the class
    id: str = ""  # on the course site
    items: list[Item] = field(default_factory=list)
    shared: list[Item] = field(default_factory=list)  # helper modules from the top of the class


def students_in(path: Path, ours: Collection[Path], note: Callable[[str], None]) -> list[Student]:
    """Everyone in a folder or a zip, by name. `ours` are the teacher's files, which may be in the same folder.

    Raises InputError if it cannot be read, or holds nobody.
    """
    home = path.resolve()
    skipped = [file.resolve().relative_to(home) for file in ours if home in file.resolve().parents]
    items = [item for item in items_in(path) if not any(map(item.path.is_relative_to, skipped))]
    students, others = _in_class(items)
    if not students:
        raise InputError(f"{path} has no submissions")
    if others:
        note(f"in {path}, these are taken for no student's work: {in_words(others)}")
    namesakes = Counter(student.name for student in students)
    for student in students:
        if namesakes[student.name] > 1:
            student.name = f"{student.name} ({student.id})" if student.id else student.label
    return sorted(students, key=lambda student: student.name.casefold())


def _in_class(items: Sequence[Item]) -> tuple[list[Student], list[str]]:
    """The students, and the names of the entries that are nobody's. A folder around the whole class is looked into."""
    entries: dict[str, list[Item]] = defaultdict(list)
    strays = [str(item.path) for item in items if item.parts[0] in ("/", "..")]
    for item in items:
        if item.parts[0] not in ("/", ".."):
            entries[item.parts[0]].append(item)
    matches = _named_by_a_course_site(entries)
    students = _from_course_site(matches, entries)
    taken = {match[0] for match in matches}
    rest = {name: own for name, own in entries.items() if name not in taken}
    helpers = _helpers_among(rest, items)
    others = [name for name in rest if name in helpers or (_NO_STUDENT.fullmatch(name) and not _is_folder(rest[name]))]
    students += _by_their_names({name: own for name, own in rest.items() if name not in others})
    for student in students:
        student.shared = [item for name in helpers for item in rest[name]]
    if len(students) == 1 and not students[0].id and _is_folder(entries[students[0].label]):
        inner, more = _in_class([item._replace(parts=item.parts[1:]) for item in items if _is_in(item, students[0])])
        if len(inner) > 1 or any(student.id for student in inner):
            return inner, [*strays, *others, *more]
    return students, [*strays, *others]


def _is_in(item: Item, student: Student) -> bool:
    return len(item.parts) > 1 and item.parts[0] == student.label


def _is_folder(entry: Sequence[Item]) -> bool:
    return len(entry[0].parts) > 1 or not (entry[0].open or entry[0].refusal)


def _named_by_a_course_site(entries: Collection[str]) -> list[re.Match[str]]:
    matches = [match for name in entries if (match := _MOODLE.fullmatch(name))]
    if not matches:
        matches = [match for name in entries if (match := _CANVAS.fullmatch(name))]
        if len(matches) > 1 and len({match["id"] for match in matches}) == 1 and not _are_uploads(matches):
            return []
    return matches


def _from_course_site(matches: Sequence[re.Match[str]], entries: dict[str, list[Item]]) -> list[Student]:
    students: dict[tuple[str, str], Student] = {}
    for match in matches:
        name, id, file = match["name"], match["id"] or "", match["file"]
        student = students.setdefault((name, id), Student(name, match[0], id))
        for item in entries[match[0]]:
            parts = (file, *item.parts[1:]) if file else item.parts[1:]
            student.items += [item._replace(parts=parts)] if parts else []
    if matches and matches[0].re is _CANVAS:
        for student in students.values():
            _restore_names(student)
    return list(students.values())


def _are_uploads(matches: Sequence[re.Match[str]]) -> bool:
    """Whether each has an upload's number of its own. The files lab_1_2_alpha.py and lab_1_2_beta.py do not."""
    return len({match[0][: match.start("file")] for match in matches}) == len(matches)


def _restore_names(student: Student) -> None:
    """The student's files import each other by their first names."""
    first = [(_UPLOADED_AGAIN.sub("", item.parts[0]), *item.parts[1:]) for item in student.items]
    if len(set(first)) == len(first):
        student.items = [item._replace(parts=parts) for item, parts in zip(student.items, first, strict=True)]


def _by_their_names(entries: dict[str, list[Item]]) -> list[Student]:
    """A report such as alpha.pdf goes with alpha.py, or alpha.zip, or the folder alpha."""
    students = []
    documents = {}
    for entry, items in entries.items():
        path = PurePosixPath(entry)
        if _is_folder(items):
            inside = [item._replace(parts=item.parts[1:]) for item in items if item.parts[1:]]
            students.append(Student(entry, entry, items=inside))
        elif path.suffix.lower() in (*CODE, ".zip"):
            students.append(Student(path.stem, entry, items=list(items)))
        else:
            documents[entry] = items
    for entry, items in documents.items():
        name = entry.partition(".")[0] if entry.endswith(".tar.gz") else PurePosixPath(entry).stem
        owner = next((student for student in students if student.name == name), None)
        if owner is None:
            students.append(Student(name, entry, items=list(items)))
        else:
            owner.items += items
    return students


def _helpers_among(entries: dict[str, list[Item]], everything: Sequence[Item]) -> list[str]:
    """The entries at the top of the class that someone imports, and does not have in a folder of their own."""
    own_names: dict[str, set[str]] = defaultdict(set)
    for item in everything:
        own_names[item.parts[0]].update(PurePosixPath(part).stem for part in item.parts)
    used: set[tuple[str, str]] = set()
    for item in everything:
        if item.open and item.path.suffix in CODE and item.size <= LARGEST_SOURCE:
            with suppress(Exception), item.open() as file:  # A damaged file is told of in its student's row.
                names = names_used_in(item.path.suffix, file.read().decode(errors="replace"))
                used |= {(name, item.path.suffix) for name in names - own_names[item.parts[0]]}
    imported = {name for name, suffix in used if suffix != ".java"} - sys.stdlib_module_names
    helpers = []
    for entry, items in entries.items():
        path = PurePosixPath(entry)
        is_source = _is_folder(items) or path.suffix in (*CODE, ".h", ".hpp")
        if (path.stem in imported and is_source) or (path.suffix == ".java" and (path.stem, ".java") in used):
            helpers.append(entry)
    return helpers
