"""Where cpbench's own code is. Whatever hashes or names that code asks here, so that files are free to move."""

from pathlib import Path

PACKAGES = ("solvers", "experiments")
ROOT = Path(__file__).parents[__name__.count(".")]  # the folder that holds the packages


def source_files(package: str, suffix: str = ".py") -> list[Path]:
    """Every file of one language in a package, at any depth, in a fixed order."""
    return sorted(ROOT.joinpath(*package.split(".")).rglob(f"*{suffix}"))
