"""The shipped models, as in `solvers.library.langford.model(7)`.

Each is a file that a user could have written. It is found by its name, and imported when it is first used.
"""

from importlib import import_module
from types import ModuleType

from solvers.sources import source_files

__all__ = [path.stem for path in source_files(__name__) if path.stem != "__init__"]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(f"solvers.library has no model {name!r}; it has {', '.join(__all__)}")
    return import_module(f"{__name__}.{name}")


def __dir__() -> list[str]:
    return __all__
