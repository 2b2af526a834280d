"""Job shops in the format of OR-Library."""

from pathlib import Path
from typing import NamedTuple, TypeAlias

from solvers.errors import InputError
from solvers.formats.text import TextFile, whole_numbers


class Step(NamedTuple):
    """A job's stay on one machine."""

    machine: int
    duration: int


Job: TypeAlias = list[Step]


def read_jobs(path: Path) -> list[Job]:
    """The file has a description, the numbers of jobs and of machines, and then a line for each job."""
    file = TextFile(str(path), Path())
    promised = None
    machines = 0
    jobs: list[Job] = []
    number = 1
    for number, line in file.lines():
        words = line.split()
        if not words or words[0].startswith(("#", "++")):
            continue
        try:
            if promised is None:
                if not words[0][0].isalpha():  # or else it is the description
                    promised, machines = _sizes(words)
            elif len(jobs) < promised:
                jobs.append(_job(words, machines))
            else:
                raise InputError(f"there is more after job {promised}, the last; a file holds one instance")
        except InputError as error:
            raise file.error(number, error) from None
    if promised is None:
        raise file.error(number, "the file ends with no line for the numbers of jobs and machines, such as '10 5'")
    if len(jobs) < promised:
        raise file.error(number, f"the file ends after {len(jobs):,} of its {promised:,} jobs")
    return jobs


def _sizes(words: list[str]) -> tuple[int, int]:
    if len(words) != 2:
        raise InputError("expected the numbers of jobs and machines, such as '10 5'")
    jobs, machines = whole_numbers(words)
    if not jobs or not machines:
        raise InputError("a job shop needs at least one job and one machine")
    return jobs, machines


def _job(words: list[str], machines: int) -> Job:
    numbers = whole_numbers(words)
    if len(numbers) != 2 * machines:
        wanted = f"{2 * machines} numbers, a machine and a duration for each step"
        raise InputError(f"a job is {wanted}, but this line has {len(numbers)}")
    job = list(map(Step, numbers[::2], numbers[1::2]))
    for step in job:
        if step.machine >= machines:
            raise InputError(f"there is no machine {step.machine}: they are 0 to {machines - 1}")
    return job
