"""What a reader of model files is asked for, and how its instance is named."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from solvers.formats.instance import Instance, Note
from solvers.formats.source import ReadModel
from solvers.loading.sweep import SEED, Point
from solvers.modelling.naming import Naming, spelt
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
    formulations: tuple[str, ...] = ()  # those that were asked for by name
    compares: bool = False  # whether several formulations are wanted, and not just one

    def with_data(self, text: str, folder: Path, name: str) -> Self:
        return replace(self, data=folder / text, data_text=text, name=f"{self.name}:{name}")

    def at(self, point: Point) -> Self:
        return replace(self, point=point)

    @property
    def label(self) -> str:
        """Such as mine.py:8, colouring:huck.col or grid-colouring:colours=4,n=5."""
        return self._naming().label

    def instance(self, problem: Problem, parameters: Mapping[str, Any] | None = None) -> Instance:
        """What the reader made, with its label and its place in a series. `parameters` include the defaults."""
        size = self.point.place_in_series
        family = ""
        if size is not None or self.point.parameters:
            family = self._family()
        return Instance(
            self.label,
            problem,
            size,
            family,
            dict(parameters or {}),
            arguments=self._arguments(),
            rises=self.rises,
            axis=self.point.axis,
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

    def _naming(self) -> Naming:
        name = self.name if self.point.size is None else f"{self.name}:{self.point.size}"
        return Naming(name, self.point.parameters)

    def _family(self) -> str:
        """The label, without what changes within a series."""
        point = self.point
        pooled = [SEED] if point.pools_seeds else []
        if point.axis:
            return self._naming().label_without([point.axis, *pooled])
        if point.size is not None:
            return Naming(self.name, point.parameters).label_without(pooled)
        return self.name
