"""The words of a search hint, which changes no answer. They are FlatZinc's standard search annotations."""

from typing import Literal, NamedTuple, TypeAlias, get_args

Order: TypeAlias = Literal[
    "input",
    "first-fail",
    "anti-first-fail",
    "smallest",
    "largest",
    "occurrence",
    "most-constrained",
    "max-regret",
    "dom-w-deg",
    "impact",
]
Values: TypeAlias = Literal[
    "min",
    "max",
    "ascending",
    "median",
    "middle",
    "random",
    "split",
    "reverse-split",
    "split-random",
    "interval",
    "outdomain-min",
    "outdomain-max",
    "outdomain-median",
    "outdomain-random",
]
Schedule: TypeAlias = Literal["constant", "linear", "geometric", "luby"]
Propagation: TypeAlias = Literal["value", "bounds", "domain"]


class Restart(NamedTuple):
    """The search starts again after `scale` failures, times the next number of the schedule."""

    schedule: Schedule
    scale: int
    base: float  # of a geometric schedule

    @property
    def name(self) -> str:
        return f"restart_{self.schedule}"

    @property
    def annotation(self) -> str:
        """As FlatZinc and MiniZinc write it."""
        if self.schedule == "geometric":
            return f"{self.name}({self.base!r},{self.scale})"
        return f"{self.name}({self.scale})"


def _values_name(values: str) -> str:
    if values == "ascending":
        return "indomain"
    name = values.replace("-", "_")
    return name if name.startswith("outdomain") else f"indomain_{name}"


# FlatZinc's name for each word.
ORDER_NAMES: dict[Order, str] = {order: order.replace("-", "_") for order in get_args(Order)} | {"input": "input_order"}
VALUES_NAMES: dict[Values, str] = {values: _values_name(values) for values in get_args(Values)}
PROPAGATION_NAMES: dict[Propagation, str] = {"value": "value_propagation", "bounds": "bounds", "domain": "domain"}
