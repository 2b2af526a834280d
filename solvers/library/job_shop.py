"""Job-shop scheduling."""

from collections import defaultdict
from pathlib import Path

from solvers import Model, maximum
from solvers.formats.jobs import read_jobs


def model(data: Path) -> Model:
    """Finish all the jobs soonest, when each takes its steps in order and a machine does one at a time.

    The data is in OR-Library's layout or Taillard's. A solution is the time at which each step starts, job by job.
    """
    jobs = read_jobs(data)
    horizon = sum(step.duration for job in jobs for step in job)  # enough to do one step at a time

    m = Model()
    start = m.int_vars("start", (len(jobs), len(jobs[0])), range(horizon + 1))
    starts_on = defaultdict(list)
    durations_on = defaultdict(list)
    ends = []
    for job, starts in zip(jobs, start, strict=True):
        end = 0
        for step, begins in zip(job, starts, strict=True):
            m.add(begins >= end)
            end = begins + step.duration
            starts_on[step.machine].append(begins)
            durations_on[step.machine].append(step.duration)
        ends.append(end)
    for machine in sorted(starts_on):
        m.no_overlap(starts_on[machine], durations_on[machine])

    m.search(start, order="smallest")
    m.minimize(maximum(ends))
    return m
