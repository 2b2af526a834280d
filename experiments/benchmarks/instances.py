"""How many of a folder's instances each backend answers in time, with the answers held to the folder's answers.json."""

import json
from argparse import Namespace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.planning.reading import instances_in
from experiments.units import format_seconds
from solvers import Problem, formats

_READ_BY = {".col": "colouring", ".txt": "job-shop"}  # data for a shipped model


def instances(options: Namespace) -> None:
    """One thread each, with reading left out of the time."""
    if not options.instances:
        print("Name a folder that has an answers.json with --instances.")
        return
    folder = Path(options.instances)
    entries = [entry for entry in json.loads((folder / "answers.json").read_text()) if entry["file"]]
    backends = [Backend.of(spec) for spec in options.backends.split()]
    answered = dict.fromkeys(backends, 0)
    with Pool() as pool:
        for entry in entries:
            problem = _read(folder / entry["file"])
            outcomes = []
            for backend in backends:
                try:
                    outcomes.append(format_seconds(_seconds(pool, backend, problem, entry, options.seconds)))
                    answered[backend] += 1
                except Failure as failure:
                    outcomes.append(failure.status)
            print(f"{entry['file']:60} {entry['task']:8}", *(f"{text:>12}" for text in outcomes), flush=True)
    for backend, count in answered.items():
        print(f"{backend.label} answers {count} of {len(entries)} within {options.seconds:g} s")


def _read(file: Path) -> Problem:
    if file.suffix in _READ_BY:
        reading = formats.read("model", _READ_BY[file.suffix], {"data": [str(file)]})
    else:
        reading = formats.read("model", str(file), {})
    [instance] = instances_in(reading, lambda _: None)
    return instance.problem


def _seconds(pool: Pool, backend: Backend, problem: Problem, entry: dict[str, Any], limit: float) -> float:
    job = partial(_answer, backend, problem, entry["task"])
    [(answer, seconds)] = pool.run(backend, job, Limits(limit), problem)
    if answer != entry["answer"]:
        raise SystemExit(f"{backend.label} gave {answer} for {entry['file']}, not {entry['answer']}")
    return float(seconds)


def _answer(backend: Backend, problem: Problem, task: str, channel: Channel) -> None:
    solver, _ = backend.create(threads=1)
    channel.send(clock="start")
    began = perf_counter()
    answer: int | None
    if task == "count":
        answer = solver.count(problem)
    else:
        best = solver.optimize(problem)
        answer = best.objective if best else None
    channel.send((answer, perf_counter() - began))
