import os

import psutil
import pytest

from solvers import Queens, Unsupported, get_solver
from solvers.search.memory import free_memory

MB = 1 << 20


@pytest.fixture(autouse=True)
def outside_any_job(monkeypatch):
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def megabytes_free(write, tmp_path):
    """What is free for a process in `group`, given a mount of control groups and its files."""

    def megabytes_free(group, top, file_system, files):
        write("proc/cgroup", f"3:cpu,cpuacct:/elsewhere\n{group}\n")
        mounts = (
            f"21 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 21 0:26 {top} {tmp_path}/groups rw shared:4 - {file_system}\n"
        )
        write("proc/mountinfo", mounts)
        for name, content in files.items():
            write(f"groups/{name}", f"{content}\n")
        return free_memory(tmp_path / "proc") / MB

    return megabytes_free


@pytest.mark.parametrize(
    ("group", "files", "free"),
    [
        ("/", {"memory.max": 100 * MB, "memory.current": 30 * MB}, 70),
        ("/", {"memory.max": "max", "memory.high": 50 * MB, "memory.current": 60 * MB}, 0),
        ("/job/step", {"job/memory.max": 90 * MB, "job/memory.current": 50 * MB, "job/step/memory.max": 80 * MB}, 40),
        ("/job/step", {"job/memory.max": "max", "job/step/memory.max": 80 * MB, "other/memory.max": MB}, 80),
        (
            "/",
            {"memory.max": 99 * MB, "memory.current": 99 * MB, "memory.stat": f"anon 5\ninactive_file {60 * MB}"},
            60,
        ),
    ],
)
def test_control_groups_version_2(megabytes_free, group, files, free):
    assert megabytes_free(f"0::{group}", "/", "cgroup2 cgroup2 rw", files) == free


@pytest.mark.parametrize(
    ("top", "files", "free"),
    [
        ("/", {"pod/box/memory.limit_in_bytes": 2**63 - 4096, "pod/memory.limit_in_bytes": 64 * MB}, 64),
        ("/pod/box", {"memory.limit_in_bytes": 64 * MB, "memory.usage_in_bytes": 4 * MB}, 60),
        ("/pod/box", {"memory.stat": f"hierarchical_memory_limit {32 * MB}"}, 32),
    ],
)
def test_control_groups_version_1(megabytes_free, top, files, free):
    assert megabytes_free("4:memory:/pod/box", top, "cgroup cgroup rw,memory", files) == free


def test_with_no_control_groups_it_is_the_hosts(tmp_path):
    assert 100 * MB < free_memory(tmp_path) <= psutil.virtual_memory().total


@pytest.mark.parametrize(
    "job",
    [
        {"SLURM_MEM_PER_NODE": "100"},
        {"SLURM_MEM_PER_CPU": "25", "SLURM_CPUS_ON_NODE": "4"},
        {"SLURM_MEM_PER_GPU": "100"},
    ],
)
def test_halves_keeps_within_a_slurm_job(monkeypatch, job):
    for name, value in job.items():
        monkeypatch.setenv(name, value)
    assert free_memory() < 100 * MB
    with pytest.raises(Unsupported, match="needs 110 MB"):
        get_solver("halves:threads=1").prepare(Queens(20))


@pytest.mark.parametrize(
    "job",
    [
        {"SLURM_MEM_PER_NODE": "0"},
        {"SLURM_MEM_PER_NODE": ""},
        {"SLURM_MEM_PER_CPU": "1", "SLURM_CPUS_ON_NODE": "99999"},
    ],
)
def test_a_slurm_job_with_room(monkeypatch, job):
    for name, value in job.items():
        monkeypatch.setenv(name, value)
    assert free_memory() > 100 * MB
