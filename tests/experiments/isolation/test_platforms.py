"""What differs between machines, and must not reach a run or be lost from its record."""

import os
import platform
import socket
from pathlib import Path

import pytest

from experiments.isolation.server import FORK
from experiments.isolation.worker import Limits, Worker
from experiments.storage.environment import processor, processor_in


def in_a_worker(job):
    worker = Worker(None, 2, None)
    try:
        return list(worker.run(job, Limits(), FORK))
    finally:
        worker.close()


@pytest.mark.slow
def test_a_run_inherits_none_of_the_settings_of_dasks_nanny(monkeypatch):
    import dask
    import distributed  # noqa: F401

    names = list(dask.config.get("distributed.nanny.pre-spawn-environ"))
    assert "MALLOC_TRIM_THRESHOLD_" in names
    for name in [*names, "THE_USERS_OWN"]:
        monkeypatch.setenv(name, "65536")
    [seen] = in_a_worker(lambda channel: channel.send(dict(os.environ)))
    assert [name for name in [*names, "THE_USERS_OWN"] if seen.get(name) == "65536"] == ["THE_USERS_OWN"]


def test_a_descriptor_stays_open_until_the_worker_answers(monkeypatch):
    send_fds, number = socket.send_fds, Worker._number
    sent, is_open = [], []

    def sending(connection, data, descriptors):
        sent.extend(descriptors)
        return send_fds(connection, data, descriptors)

    def answering(worker):
        answer = number(worker)
        is_open.append(Path(f"/dev/fd/{sent[0]}").exists())
        return answer

    monkeypatch.setattr(socket, "send_fds", sending)
    monkeypatch.setattr(Worker, "_number", answering)
    assert in_a_worker(lambda channel: channel.send("hello")) == ["hello"]
    assert is_open == [True, False]


def test_a_mac_is_named_by_its_chip(write, monkeypatch):
    sysctl = write("bin/sysctl", '#!/bin/sh\n[ "$*" = "-n machdep.cpu.brand_string" ] && echo "Apple M2 Pro"\n')
    sysctl.chmod(0o755)
    monkeypatch.setenv("PATH", str(sysctl.parent))
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    assert processor.__wrapped__() == "Apple M2 Pro"


def test_linux_names_a_processor_by_its_model_or_its_numbers():
    assert processor_in("model name\t: Some CPU \nflags\t: fpu avx2 avx512f\n") == "Some CPU (AVX-512)"
    arm = "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x3\nCPU part\t: 0xd0c\n"
    assert processor_in(arm) == "ARM implementer 0x41, part 0xd0c"
    assert processor_in("") is None
