"""The hash by which results folders and checkpoints know an instance.

Version 1 is 16 hex digits: the hash of the text in identity_1.py. Version 2 is "2:" and the hash of the problem's
identity as JSON. A problem keeps version 1 wherever that tells it from every other, so that `diff` can match the
folders of any two releases.
"""

import json
from hashlib import sha256
from typing import Any

from experiments.storage import identity_1
from solvers.errors import InputError
from solvers.formats.instance import source_of
from solvers.problem import Problem


def fingerprint(problem: Problem) -> str:
    if identity_1.is_reliable(problem) and (text := identity_1.text_of(problem)):
        return _hash(text)
    return _version_2(problem.name, problem.identity())


def fingerprint_in_release_1_1(problem: Problem) -> str | None:
    """For an instance file that was read otherwise then, but to the same count. The file is read again."""
    from solvers.loading.release_1_1 import identity_in_release_1_1

    identity = identity_in_release_1_1(problem)
    return _version_2(problem.name, identity) if identity else None


def _version_2(name: str, identity: dict[str, Any]) -> str:
    return "2:" + _hash(json.dumps([name, identity], sort_keys=True, default=_listed))


def was_stored_as(problem: Problem, stored: str) -> bool:
    """Whether an earlier release gave this hash to the problem, and listed its solutions as we do."""
    if ":" in stored:
        return source_of(problem, "xcsp3") is not None and fingerprint_in_release_1_1(problem) == stored
    text = identity_1.text_of(problem)
    return text is not None and _hash(text) == stored


def _hash(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def _listed(value: object) -> list[object]:
    """JSON has no bytes or sets. Anything else has no spelling that is sure to stay the same."""
    if isinstance(value, bytes):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    raise InputError(f"a problem's identity must be plain data, not {type(value).__name__}")
