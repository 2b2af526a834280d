"""What a reader of model files is asked for, and how its instance is named."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from solvers.formats.instance import Instance, Note
from solvers.formats.models.parameters import spelt
from solvers.formats.models.sweep import Point
from solvers.formats.source import ReadModel
from solvers.problem import Problem


@dataclass(frozen=True)
class Request:
    """One instance: a model's file, with its data and one value for each parameter."""

    text: str  # the input as it was typed, for messages
    path: Path
    name: str  # the start of its label
    data: Path | None = None
    data_text: str = ""
    point: Point = field(default_factory=Point)
    rises: bool = False

    def with_data(self, text: str, folder: Path, name: str) -> Self:
        return replace(self, data=folder / text, data_text=text, name=f"{self.name}:{name}")

    def at(self, point: Point) -> Self:
        return replace(self, point=point)

    @property
    def label(self) -> str:
        """Such as mine.py:8, colouring:huck.col or grid-colouring:colours=4,n=5."""
        if self.point.size is None:
            return self._with_parameters(self.name)
        return self._with_parameters(f"{self.name}:{self.point.size}")

    def instance(self, problem: Problem, parameters: Mapping[str, Any] | None = None) -> Instance:
        """What the reader made, with its label and its place in a series. `parameters` include the defaults."""
        size = self.point.place_in_series
        family = ""
        if size is not None or self.point.parameters:
            family = self._family()
        return Instance(
            self.label, problem, size, family, dict(parameters or {}), arguments=self._arguments(), rises=self.rises
        )

    def results(self, model: ReadModel) -> Iterator[Instance | Note]:
        """What `read` yields for an instance file."""
        yield from (Note(f"{self.text}: {note}") for note in model.notes)
        yield self.instance(model)

    def _arguments(self) -> tuple[str, ...]:
        flags = [f"--param={name}={spelt(value)}" for name, value in self.point.parameters.items()]
        if self.point.size is not None:
            flags.append(f"--size={self.point.size}")
        if self.data_text:
            flags.append(f"--data={self.data_text}")
        return (self.text, *flags)

    def _family(self) -> str:
        if self.point.place_in_series is None:
            return self.name
        return self._with_parameters(self.name, but=self.point.axis)

    def _with_parameters(self, start: str, but: str | None = None) -> str:
        """They are sorted, so that the order of the flags changes no label."""
        names = sorted(self.point.parameters.keys() - {but})
        settings = ",".join(f"{name}={spelt(self.point.parameters[name])}" for name in names)
        return f"{start}:{settings}" if settings else start
