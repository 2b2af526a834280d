"""Cross-check and time the backends of `solvers`."""

from experiments.api import compare, load

__all__ = ["compare", "load"]
