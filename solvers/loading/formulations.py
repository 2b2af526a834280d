"""Several models of one problem: which of them are wanted, and whether they can be compared."""

import os
from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from solvers.errors import InputError, unknown
from solvers.formats.instance import Instance, Note
from solvers.loading.sweep import Request
from solvers.modelling.model import Model

_SHAPE = 'a dict from names to models or their functions, such as {"primal": f, "dual": g}'


class Built(NamedTuple):
    """A model, with the arguments that made it."""

    model: Model
    parameters: Mapping[str, Any] = {}  # defaults included
    size_name: str | None = None  # the parameter that --size gave


class Definitions:
    """What a Python module offers: its `model`, its `formulations`, or both."""

    def __init__(self, module: object, request: Request) -> None:
        self._request = request
        self._model = getattr(module, "model", None)
        self._named: Mapping[str, Any] = {}
        self._fault = None
        if hasattr(module, "formulations"):
            self._fault = _fault_in(module.formulations)
            if not self._fault:
                self._named = module.formulations

    def read(self, build: Callable[[str | None, Any], Built]) -> tuple[Instance, list[Note]]:
        """The instance and its notes. `build` makes a model from a formulation's name and its definition.

        Raises InputError if the module defines no such model, or its formulations cannot be compared.
        """
        request = self._request
        built = {name: build(name, defined) for name, defined in self._wanted().items()}
        [(name, first), *_] = built.items()
        parameters = dict(first.parameters)
        for other in built.values():
            parameters |= {key: value for key, value in other.parameters.items() if key not in parameters}
        instance = request.instance(first.model, parameters)
        instance = instance._replace(formulation=name, axis=instance.axis or first.size_name)
        if request.compares and name is not None:
            models = {str(name): one.model for name, one in built.items()}
            if fault := fault_in_comparing(models):
                raise InputError(f"{request.label}: {fault}")
            instance = instance._replace(formulations=models, source=_source(request))
        return instance, list(self._notes(name, first.model))

    def _wanted(self) -> dict[str | None, Any]:
        """The models or functions to build, by name. A `model` that is no formulation has the name None."""
        request = self._request
        if self._fault and (request.formulations or not _is_definition(self._model)):
            raise InputError(f"{request.text}: {self._fault}")
        if request.formulations:
            return self._asked_for()
        if self._named and request.compares:
            return dict(self._named.items())
        if _is_definition(self._model):
            name = next((name for name, defined in self._named.items() if defined is self._model), None)
            return {name: self._model}
        if not self._named:
            raise InputError(f"{request.text} must define `model`: a Model, or a function that returns one")
        first = next(iter(self._named))
        return {first: self._named[first]}

    def _asked_for(self) -> dict[str | None, Any]:
        """In the file's order, so that the order of the flags changes nothing."""
        if not self._named:
            raise InputError(f"--formulation does not apply to {self._request.text}, which defines no `formulations`")
        for name in self._request.formulations:
            if name not in self._named:
                raise InputError(f"{self._request.text}: {unknown('formulation', name, self._named)}")
        return {name: defined for name, defined in self._named.items() if name in self._request.formulations}

    def _notes(self, name: str | None, model: Model) -> Iterator[Note]:
        """What a user might not expect of the choice."""
        request = self._request
        if self._fault:
            yield Note(f"{request.text}: only `model` is used, since {self._fault}")
        if request.compares or name is None:
            return
        if not request.formulations and self._model is not self._named[name] and len(self._named) > 1:
            yield Note(f"{request.text}: this is the formulation {name}; --formulation takes {', '.join(self._named)}")
        if model.breaks_symmetry:
            yield Note(f"{request.text}: the formulation {name} breaks symmetry, so it has only some of the solutions")


def _source(request: Request) -> str | None:
    if request.data and not request.data.is_file():  # a pipe cannot be read again
        return None
    data = request.data.read_bytes() if request.data else b""
    return sha256(os.fsencode(request.text) + b"\0" + data).hexdigest()[:16]


def _is_definition(defined: object) -> bool:
    return isinstance(defined, Model) or callable(defined)


def _fault_in(formulations: object) -> str | None:
    if not isinstance(formulations, Mapping) or not formulations:
        return f"`formulations` must be {_SHAPE}"
    for name, defined in formulations.items():
        if fault := fault_in_name(name):
            return fault
        if not _is_definition(defined):
            return f"the formulation {name} must be a Model or a function, not {type(defined).__name__}"
    return None


def fault_in_name(name: object) -> str | None:
    """Why a formulation cannot have this name, or None if it can."""
    if isinstance(name, str) and name and name.isprintable() and name == name.strip() and "," not in name:
        return None
    return f"a formulation's name must be one line of text with no comma, not {name!r}"


def fault_in_comparing(models: Mapping[str, Model]) -> str | None:
    """Why these models cannot be compared, or None. They need as many outputs, and objectives of the same sense."""
    [(first_name, first), *others] = models.items()
    for name, model in others:
        if len(model.outputs) != len(first.outputs):
            return (
                f"formulations are compared on their outputs, but {first_name} has {len(first.outputs):,} and "
                f"{name} has {len(model.outputs):,}: name the same values in each with m.output(...)"
            )
        if model.sense != first.sense:
            return f"the formulation {first_name} {_aim(first)}, but {name} {_aim(model)}"
    return None


def _aim(model: Model) -> str:
    return f"{model.sense}s" if model.sense else "has no objective"
