"""Cross-check and time the backends of `solvers`."""

# The command imports this before it can catch Ctrl-C, so nothing is imported here, not even `typing`.
TYPE_CHECKING = False

__all__ = ["compare", "load", "solve"]

if TYPE_CHECKING:
    from experiments.api import compare, load, solve
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from experiments import api

        return getattr(api, name)

    def __dir__():
        return [*globals(), *__all__]
