"""Times, sizes and counts, as people write and read them."""

import math
import re

from solvers.errors import InputError

_BYTES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def parse_bytes(value: object) -> int:
    """2GB, 512MiB or 1.5g. All are powers of 1024."""
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([kmgt]?)(?:i?b)?\s*", str(value).lower())
    size = int(float(match[1]) * _BYTES[match[2]]) if match else 0
    if size < 2**20:
        raise InputError(f"the memory limit must be a size of at least 1MB, such as 2GB, not {value!r}")
    return size


def parse_seconds(value: object) -> float:
    try:
        seconds = float(str(value).removesuffix("s"))
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise InputError(f"the timeout must be a positive number of seconds, not {value!r}")
    return seconds


def three_figures(value: float) -> str:
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 or rounded == 0 else f"{rounded:#.3g}"


def format_seconds(seconds: float) -> str:
    for unit, scale in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * scale:
            return f"{three_figures(seconds / scale)} {unit}"
    return f"{three_figures(seconds)} s"


def format_bytes(size: float) -> str:
    for unit, scale in (("GB", 2**30), ("MB", 2**20), ("kB", 2**10)):
        if size >= scale:
            return f"{three_figures(size / scale)} {unit}"
    return f"{size:.0f} B"


def format_gap(gap: float | None) -> str:
    """As a percentage, which reads 0% only if it is."""
    return "" if gap is None else f"{three_figures(100 * gap)}%"


def best_in_words(objective: int | None, bound: int | None, gap: float | None) -> str:
    """How far a search got that proved no optimum."""
    parts = ["no solution found" if objective is None else f"best {objective:,}"]
    if bound is not None:
        parts.append(f"bound {bound:,}")
    if gap is not None:
        parts.append(f"gap {format_gap(gap)}")
    return ", ".join(parts)


def printable(text: str) -> str:
    """Users' text must not drive the terminal."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def in_words(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
