"""Job shops, in the layout of OR-Library or in Taillard's."""

from pathlib import Path
from typing import NamedTuple, TypeAlias

from solvers.errors import InputError
from solvers.formats.files import TextFile, whole_numbers

_TAILLARDS_HEADER = 6  # numbers: the two sizes, two seeds and two bounds


class Step(NamedTuple):
    """A job's stay on one machine."""

    machine: int
    duration: int


Job: TypeAlias = list[Step]


def read_jobs(path: Path) -> list[Job]:
    """Read a file that has a description, the numbers of jobs and of machines, and then the jobs.

    OR-Library has a line for each job, with a machine from 0 and a duration for each step. Taillard has a line of
    durations for each job, and then a line of machines from 1 for each. The length of the first line tells which.
    Raises InputError, with the line, for a file of another form.
    """
    file = TextFile(str(path), Path())
    shop = None
    number = 1
    for number, line in file.lines():
        words = line.split()
        if not words or words[0].startswith(("#", "++")):
            continue
        try:
            if shop:
                shop.read(words)
            elif not words[0][0].isalpha():  # or else it is the description
                shop = _Shop(words)
        except InputError as error:
            raise file.error(number, error) from None
    if shop is None:
        raise file.error(number, "the file ends with no line for the numbers of jobs and machines, such as '10 5'")
    if len(shop.jobs) < shop.promised:
        what = "lines of machines, in Taillard's layout" if shop.durations else "jobs"
        raise file.error(number, f"the file ends after {len(shop.jobs):,} of its {shop.promised:,} {what}")
    return shop.jobs


class _Shop:
    """What has been read so far."""

    def __init__(self, header: list[str]) -> None:
        if len(header) not in (2, _TAILLARDS_HEADER):
            raise InputError("expected the numbers of jobs and machines, such as '10 5'")
        self.promised, self._machines, *_ = whole_numbers(header)
        if not self.promised or not self._machines:
            raise InputError("a job shop needs at least one job and one machine")
        self.jobs: list[Job] = []
        self.durations: list[list[int]] = []  # of each job, in Taillard's layout
        self._is_taillards = len(header) == _TAILLARDS_HEADER

    def read(self, words: list[str]) -> None:
        if len(self.jobs) == self.promised:
            raise InputError(f"there is more after job {self.promised}, the last; a file holds one instance")
        if self._is_title(words):
            self._is_taillards = True
            return
        numbers = whole_numbers(words)
        if not self.jobs and len(numbers) == self._machines:
            self._is_taillards = True
        if self._is_taillards:
            self._read_taillards(numbers)
        else:
            self._read_pairs(numbers)

    def _is_title(self, words: list[str]) -> bool:
        """Whether the line is the title of the part of Taillard's layout that comes next."""
        titles = {0: "times", self.promised: "machines"}
        return not self.jobs and " ".join(words).lower().rstrip(" :") == titles.get(len(self.durations))

    def _read_pairs(self, numbers: list[int]) -> None:
        if len(numbers) != 2 * self._machines:
            wanted = f"{2 * self._machines} numbers, a machine and a duration for each step"
            raise InputError(f"a job is {wanted}, but this line has {len(numbers)}")
        self._add_job(numbers[::2], numbers[1::2], first_machine=0)

    def _read_taillards(self, numbers: list[int]) -> None:
        if len(numbers) != self._machines:
            wanted = f"as many numbers as there are machines, {self._machines}"
            raise InputError(f"in Taillard's layout a line has {wanted}, but this one has {len(numbers)}")
        if len(self.durations) < self.promised:
            self.durations.append(numbers)
        else:
            self._add_job(numbers, self.durations[len(self.jobs)], first_machine=1)

    def _add_job(self, machines: list[int], durations: list[int], first_machine: int) -> None:
        last_machine = first_machine + self._machines - 1
        for machine in machines:
            if not first_machine <= machine <= last_machine:
                raise InputError(f"there is no machine {machine}: they are {first_machine} to {last_machine}")
        self.jobs.append(list(map(Step, [machine - first_machine for machine in machines], durations)))
