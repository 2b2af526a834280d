"""A model's name and parameters, and the labels that are made of them."""

from collections.abc import Collection, Mapping
from math import isfinite
from reprlib import repr as brief
from typing import Any, NamedTuple, Self, TypeAlias

from solvers.errors import InputError

Value: TypeAlias = int | float | bool | str


class Naming(NamedTuple):
    """Such as grid-colouring, with n=5 and colours=4."""

    name: str
    parameters: Mapping[str, Value]

    @classmethod
    def checked(cls, name: object, parameters: Mapping[str, Any]) -> Self:
        """From what a user wrote. NumPy's numbers become Python's."""
        if not isinstance(name, str) or not name:
            raise InputError(f"a model's name must be a string that is not empty, not {brief(name)}")
        return cls(name, {key: checked_value(key, given) for key, given in parameters.items()})

    @property
    def label(self) -> str:
        return self.label_without(())

    def label_without(self, left_out: Collection[str | None]) -> str:
        """The parameters are sorted, so that the order in which they were given changes no label."""
        names = sorted(name for name in self.parameters if name not in left_out)
        settings = ",".join(f"{name}={spelt(self.parameters[name])}" for name in names)
        return f"{self.name}:{settings}" if settings else self.name


def spelt(value: Value) -> str:
    """A value as it is typed."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def checked_value(name: str, given: Any) -> Value:
    """What a user gave for a parameter, as a plain Python value. Raises InputError."""
    value = given.tolist() if hasattr(given, "tolist") else given
    if not isinstance(value, int | float | str) or (isinstance(value, float) and not isfinite(value)):
        raise InputError(f"the parameter {name} must be a finite number, a string or a bool, not {brief(given)}")
    return value
