"""How much memory a search may take. psutil speaks for the whole host, even in a container or a batch job."""

import os
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import psutil

from solvers.errors import Unsupported

# The resident bytes at which the harness would end this process, if it was given a limit.
MEMORY_LIMIT: ContextVar[int | None] = ContextVar("memory_limit", default=None)


class _Names(NamedTuple):
    """What one version of Linux's control groups calls things."""

    limits: tuple[str, ...]  # files
    usage: str
    page_cache: tuple[str, ...]  # lines of memory.stat


_VERSION_1 = _Names(("memory.limit_in_bytes",), "memory.usage_in_bytes", ("total_active_file", "total_inactive_file"))
_VERSION_2 = _Names(("memory.max", "memory.high"), "memory.current", ("active_file", "inactive_file"))

# SLURM grants megabytes for the node, or for each of something that another variable counts.
_SLURM_SHARES = {"SLURM_MEM_PER_CPU": "SLURM_CPUS_ON_NODE", "SLURM_MEM_PER_GPU": "SLURM_GPUS_ON_NODE"}


def free_memory(process: Path = Path("/proc/self")) -> int:
    """The bytes that are left under the tightest limit: the host's, a control group's or a SLURM job's."""
    left = [psutil.virtual_memory().available, *_left_in_job()]
    for folder, names in _control_groups(process):
        left += _left_in_group(folder, names)
    return max(0, min(left))


def require_memory(needed: int, board: str, threads: int) -> None:
    """Refuse at once a count that would run out of memory later."""
    free = free_memory()
    where = "free"
    if limit := MEMORY_LIMIT.get():
        allowed = max(0, limit - psutil.Process().memory_info().rss)
        free, where = min((free, where), (allowed, "left under the memory limit"))
    if needed > free:
        job = f"{board} on {threads} thread{'s' * (threads != 1)}"
        raise Unsupported(f"needs {needed >> 20:,} MB for {job}, but {free >> 20:,} MB are {where}")


def _left_in_job() -> Iterator[int]:
    """Not every cluster holds its jobs in control groups. Zero megabytes means the whole node."""
    megabytes = [_setting("SLURM_MEM_PER_NODE")]
    for share, how_many in _SLURM_SHARES.items():
        megabytes.append(_setting(share) * max(1, _setting(how_many)))
    for granted in filter(None, megabytes):
        yield (granted << 20) - psutil.Process().memory_info().rss


def _setting(name: str) -> int:
    return _number(os.environ.get(name, "")) or 0


def _control_groups(process: Path) -> Iterator[tuple[Path, _Names]]:
    """The folders of the process's groups, and of all the groups above them that can be seen."""
    groups = {}
    for line in _text(process / "cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            groups[_VERSION_2] = PurePosixPath(group)
        elif "memory" in controllers.split(","):
            groups[_VERSION_1] = PurePosixPath(group)
    for names, top, mount_point in _mounts(process):
        if names in groups and groups[names].is_relative_to(top):
            below = groups[names].relative_to(top)
            for level in (below, *below.parents):
                yield mount_point / level, names


def _mounts(process: Path) -> Iterator[tuple[_Names, str, Path]]:
    """Each mount of control groups for memory: its version, the group at its top, and where it is."""
    for line in _text(process / "mountinfo").splitlines():
        mount, _, file_system = line.partition(" - ")
        _, _, _, top, mount_point, *_ = mount.split(" ")
        kind, *_, options = file_system.split(" ")
        if kind == "cgroup2":
            yield _VERSION_2, top, Path(mount_point)
        elif kind == "cgroup" and "memory" in options.split(","):
            yield _VERSION_1, top, Path(mount_point)


def _left_in_group(folder: Path, names: _Names) -> list[int]:
    statistics = dict(line.split() for line in _text(folder / "memory.stat").splitlines())
    # Cached files count as used, but give way when their memory is wanted.
    cached = sum(int(statistics.get(name, 0)) for name in names.page_cache)
    used = max(0, (_number(_text(folder / names.usage)) or 0) - cached)
    limits = [_number(_text(folder / name)) for name in names.limits]
    # In version 1, this includes the groups above the mount, which a container cannot see.
    limits.append(_number(statistics.get("hierarchical_memory_limit", "")))
    return [limit - used for limit in limits if limit is not None]


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def _number(text: str) -> int | None:
    """None for anything else, such as the "max" of a group with no limit."""
    if text.strip().isdecimal():
        return int(text)
    return None
