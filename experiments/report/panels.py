"""Small multiples: where one plot would have too many lines to tell apart, several with the same scales."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from experiments.report.document import PLOT_SIZE, Figure, Legend
from experiments.report.plotting import Styles, label, style_number
from solvers.registry import BUILT_IN, Spec

# It draws the backends that have a style, and fixes its scales from all the data, so that panels are alike.
Draw: TypeAlias = Callable[..., Legend]

_MOST_VARIANTS = 8  # options of one backend in one plot
_MOST_LINES = 16  # of any kind
_IN_A_PANEL = 8
_PANEL_HEIGHT = 2.1  # inches


class Panel(NamedTuple):
    """One of the small plots."""

    title: str
    styles: Styles


def plot(name: str, caption: str, draw: Draw, styles: Styles, height: float | None = None) -> Figure:
    """A figure of the backends in `styles`, in as many panels as they need. `height` is that of one."""
    panels = panels_of(styles)
    if len(panels) == 1:
        return Figure(name, caption, partial(draw, styles=styles), (PLOT_SIZE[0], height or PLOT_SIZE[1]))
    return in_panels(name, caption, draw, panels, height)


def in_panels(name: str, caption: str, draw: Draw, panels: list[Panel], height: float | None = None) -> Figure:
    """A figure of these panels."""
    rows = math.ceil(len(panels) / 2)
    size = PLOT_SIZE[0], 0.4 + rows * (height or _PANEL_HEIGHT)
    return Figure(
        name, f"{caption} The panels share their scales.", partial(_in_a_grid, draw=draw, panels=panels), size
    )


def panels_of(styles: Styles) -> list[Panel]:
    """Many options of one backend are set out by option, and the other backends a few to a panel."""
    families: dict[str, list[str]] = {}
    for backend in styles:
        families.setdefault(backend.partition(":")[0], []).append(backend)
    large = {name: them for name, them in families.items() if name in BUILT_IN and len(them) > _MOST_VARIANTS}
    others = [backend for backend in styles if backend.partition(":")[0] not in large]
    taken = [styles[backend] for backend in others]
    spare = (style for style in map(style_number, count()) if style not in taken)
    panels = [panel for name, variants in large.items() for panel in _by_option(name, variants, spare)]
    if not panels and len(others) <= _MOST_LINES:
        return [Panel("", styles)]
    groups = math.ceil(len(others) / _IN_A_PANEL)
    return panels + [Panel("", {backend: styles[backend] for backend in others[at::groups]}) for at in range(groups)]


def _by_option(name: str, variants: Sequence[str], spare: Iterator[dict[str, Any]]) -> list[Panel]:
    """A line for each value of the option that has the most, and a panel for each setting of the rest."""
    options = {variant: Spec.parse(variant).options for variant in variants}
    keys = dict.fromkeys(key for given in options.values() for key in given)
    values = {key: list(dict.fromkeys(given.get(key, "default") for given in options.values())) for key in keys}
    along = max(keys, key=lambda key: len(values[key]))
    looks = {value: next(spare) | {"label": f"{along}={value}"} for value in values[along]}
    panels: dict[str, Styles] = {}
    for variant, given in options.items():
        rest = ",".join(f"{key}={value}" for key, value in given.items() if key != along)
        panels.setdefault(f"{name}:{rest}" if rest else name, {})[variant] = looks[given.get(along, "default")]
    return [Panel(title, styles) for title, styles in panels.items()]


def _in_a_grid(whole: Any, draw: Draw, panels: list[Panel]) -> Legend:
    """Two panels to a row, with the axes labelled on the outside, and one legend for all."""
    canvas = whole.figure
    whole.remove()
    grid = canvas.add_gridspec(math.ceil(len(panels) / 2), 2)
    handles: dict[str, Any] = {}
    for place, panel in enumerate(panels):
        axes = canvas.add_subplot(grid[place])
        handles |= {name: handle for handle, name in draw(axes, styles=panel.styles)}
        axes.set_title(label(panel.title, 30), fontsize="medium", pad=12)
        if place % 2:
            axes.tick_params(labelleft=False)
            axes.set_ylabel("")
        if place + 2 < len(panels):
            axes.tick_params(labelbottom=False)
            axes.set_xlabel("")
    return [(handle, name) for name, handle in handles.items()]
