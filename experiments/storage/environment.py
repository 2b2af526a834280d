"""The code and the machine that a measurement came from."""

import json
import os
import platform
import re
import socket
import subprocess
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, distribution, version
from pathlib import Path
from typing import Any

from solvers.sources import PACKAGES, ROOT, source_files

# Listing what is left out, and not what is hashed, means that a new or moved file is hashed.
_NOT_MEASURING = ("analysis", "benchmarks", "check", "cli", "report", "trace")
_DISTRIBUTIONS = (
    "cpbench",
    "ortools",
    "pycosat",
    "python-sat",
    "python-constraint2",
    "numba",
    "llvmlite",
    "numpy",
)


def host() -> str:
    return socket.gethostname()


@cache
def processor() -> str:
    """The model's name, with the widest vector instructions, since cloud machines share vague names."""
    with suppress(OSError):
        info = Path("/proc/cpuinfo").read_text()
        if name := re.search(r"model name\s*:\s*(.+)", info):
            vectors = "AVX-512" if " avx512f" in info else "AVX2" if " avx2" in info else None
            return f"{name[1].strip()} ({vectors})" if vectors else name[1].strip()
    return platform.processor() or platform.machine()


@cache
def machine() -> str:
    """Timings are comparable where this is the same."""
    return f"{processor()}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def measuring_files() -> list[Path]:
    """The code that can affect a measurement."""
    left_out = {path for folder in _NOT_MEASURING for path in source_files(f"experiments.{folder}")}
    return [path for package in PACKAGES for path in source_files(package) if path not in left_out]


@cache
def source_digest() -> str:
    return sha256(b"".join(map(Path.read_bytes, measuring_files()))).hexdigest()[:16]


def _revision() -> str | None:
    """The commit of the checkout, or the one that was installed from a git URL."""
    if (ROOT / ".git").exists():
        commit = _git("rev-parse", "--short=12", "HEAD")
        return commit and commit + ("-dirty" if _git("status", "--porcelain", "--untracked-files=no") else "")
    with suppress(PackageNotFoundError, KeyError, ValueError):
        return str(json.loads(distribution("cpbench").read_text("direct_url.json") or "")["vcs_info"]["commit_id"])[:12]
    return None


def _git(*arguments: str) -> str | None:
    # Without the option, git may lock the index, and a kill at that moment would leave the lock behind.
    command = ["git", "--no-optional-locks", "-C", str(ROOT), *arguments]
    with suppress(OSError):
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None
    return None


def package_version(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None


@cache
def software() -> dict[str, Any]:
    return {**{name: package_version(name) for name in _DISTRIBUTIONS}, "source": source_digest()}


def environment() -> dict[str, Any]:
    return {
        "processor": processor(),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "kernel": platform.release().partition("-")[0],
        "python": platform.python_version(),
        **software(),
        "revision": _revision(),
    }


def differences(
    old: dict[str, Any], new: dict[str, Any], wording: str = "was {}, and is now {}", ignoring: tuple[str, ...] = ()
) -> list[str]:
    names = [name for name in old | new if name not in ignoring and old.get(name) != new.get(name)]
    return [f"{name} {wording.format(old.get(name), new.get(name))}" for name in names]
