"""The code and the machine that a measurement came from."""

import json
import os
import platform
import re
import shutil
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
_NOT_MEASURING = ("analysis", "benchmarks", "cli", "fuzzing", "report", "teaching")
_CODE_SUFFIXES = (".py", ".mzn", ".msc")  # the MiniZinc library decides which constraints a backend is given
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
    """The model's name, or failing that the architecture's."""
    name = None
    if platform.system() == "Darwin":
        name = _output_of(shutil.which("sysctl") or "/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string")
    else:
        with suppress(OSError):
            name = processor_in(Path("/proc/cpuinfo").read_text())
    return name or platform.processor() or platform.machine()


def processor_in(cpuinfo: str) -> str | None:
    """The name that Linux gives, with the widest vector instructions, since cloud machines share vague names."""
    if model := re.search(r"model name\s*:\s*(.+)", cpuinfo):
        name = model[1].strip()
        for flag, vectors in ((" avx512f", "AVX-512"), (" avx2", "AVX2")):
            if flag in cpuinfo:
                return f"{name} ({vectors})"
        return name
    if numbers := re.search(r"(?s)CPU implementer\s*:\s*(\w+).*?CPU part\s*:\s*(\w+)", cpuinfo):
        return f"ARM implementer {numbers[1]}, part {numbers[2]}"
    return None


@cache
def machine() -> str:
    """Timings are comparable where this is the same."""
    return f"{processor()}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def measuring_files() -> list[Path]:
    """The code that can affect a measurement."""
    left_out = {path for folder in _NOT_MEASURING for path in source_files(f"experiments.{folder}")}
    files = [path for package in PACKAGES for suffix in _CODE_SUFFIXES for path in source_files(package, suffix)]
    return [path for path in files if path not in left_out]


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
    return _output_of("git", "--no-optional-locks", "-C", str(ROOT), *arguments)


def _output_of(*command: str) -> str | None:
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
