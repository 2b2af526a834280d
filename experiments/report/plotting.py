"""What all figures share: the look, each backend's colour and marker, panels, and the files."""

import io
import math
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from textwrap import fill
from typing import Any, NamedTuple, TypeAlias

import matplotlib as mpl
from matplotlib import figure, layout_engine, ticker

from experiments.report.document import PLOT_SIZE, Figure, Legend
from solvers.registry import BUILT_IN, Spec

Styles: TypeAlias = dict[str, dict[str, Any]]

GUIDE = "#5f6670"

_LEAST_RANGE = 6  # of a log scale, so that it has two ticks
_LEGEND_CHARACTERS = 60  # on one line
_CHARACTER_INCHES = 0.058  # in a legend
_HANDLE_INCHES = 0.5  # for a legend's sample of a line, and the gaps around it

# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol. In greyscale the marker,
# which no two of the first twenty backends share, and the dashes tell them apart.
_COLOURS = [
    "#e69f00",
    "#882255",
    "#56b4e9",
    "#009e73",
    "#000000",
    "#0072b2",
    "#d55e00",
    "#cc79a7",
    "#332288",
    "#999933",
    "#44aa99",
    "#aa4499",
    "#777777",
    "#a6611a",
    "#cc6677",
    "#661100",
    "#6699cc",
    "#997700",
    "#ee3377",
]
# All are filled, so that a hollow one can stand for a time-out. (points, 1, angle) is a star.
_MARKERS: list[Any] = [*"osvDP^X<*>phdH", (4, 1, 0), (6, 1, 0), (5, 0, 180), (4, 1, 45), (5, 1, 180), "8"]
_DASHES = ["-", (0, (5, 2)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5))]

_LOOK: Any = {
    "font.size": 9,
    "font.family": ["DejaVu Sans", "sans-serif"],
    "text.parse_math": False,  # users' text stays text
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handlelength": 2.8,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.35,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.8,
    "svg.fonttype": "none",
    "svg.hashsalt": "cpbench",  # the same runs give the same files
    "pdf.fonttype": 42,
}

# It draws the backends that have a style, and fixes its scales from all the data, so that panels are alike.
Draw: TypeAlias = Callable[..., Legend]

_MOST_VARIANTS = 8  # options of one backend in one plot
_MOST_LINES = 16  # of any kind
_IN_A_PANEL = 8
_PANEL_HEIGHT = 2.1  # inches


def styles_for(backends: Sequence[str]) -> Styles:
    """A built-in backend looks the same in every report; the others take the styles that are left."""
    fixed = {name: index for index, name in enumerate(BUILT_IN) if name in backends}
    spare = (index for index in count() if index not in fixed.values())
    indexes = {backend: fixed[backend] if backend in fixed else next(spare) for backend in backends}
    return {backend: style_number(index) for backend, index in indexes.items()}


def only(backends: Collection[str], styles: Styles) -> Styles:
    """The styles of these backends, in the report's order."""
    return {backend: style for backend, style in styles.items() if backend in backends}


def style_number(index: int) -> dict[str, Any]:
    """The look of one line."""
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
    }


def label(text: str, width: int = 38) -> str:
    text = "".join(character if character.isprintable() else " " for character in text)
    if len(text) > width:  # a long spec is broken between its options
        text = text.replace(",", ", ").replace(":", ": ")
    return fill(text, width, max_lines=3, placeholder="…")


def legend(axes: Any, entries: Sequence[tuple[Any, str]]) -> None:
    """Below the plot, in as many columns as fit. The figure grows to make room."""
    canvas = axes.figure
    names = [label(name, _LEGEND_CHARACTERS) for _, name in entries]
    longest = max(len(line) for name in names for line in name.splitlines() or [""])
    columns = max(1, int(canvas.get_figwidth() / (_HANDLE_INCHES + _CHARACTER_INCHES * longest)))
    handles = [handle for handle, _ in entries]
    box = canvas.legend(handles, names, loc="outside lower center", ncols=columns)
    canvas.set_figheight(canvas.get_figheight() + box.get_window_extent().height / canvas.dpi)


def log_scale(axes: Any, which: str, name: str, write: Callable[[float], str], span: Sequence[float] = ()) -> None:
    """It covers the values in `span`, or else those that have been plotted."""
    axis = getattr(axes, f"{which}axis")
    getattr(axes, f"set_{which}scale")("log")
    low, high = (min(span), max(span)) if span else axis.get_view_interval()
    margin = max((high / low) ** 0.04 if span else 1, math.sqrt(_LEAST_RANGE * low / high))
    axes.set(**{f"{which}lim": (low / margin, high * margin)})
    axis.set_major_locator(_log_ticks(math.log10(high / low * margin**2), axis.get_tick_space()))
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: _short(write(value))))
    axis.set_minor_locator(ticker.NullLocator())  # they take longer to draw than all the rest
    axis.set_label_text(name)


def _log_ticks(decades: float, space: int) -> ticker.Locator:
    room = min(9, max(3, space * 3 // 4))
    for within_a_decade in ((1, 2, 5), (1, 3)):
        if decades * len(within_a_decade) <= room:
            return ticker.LogLocator(subs=within_a_decade, numticks=20)
    return ticker.LogLocator(numticks=room + 1)


def limit_line(axes: Any, seconds: float, upright: bool = False, is_crowded: bool = False) -> None:
    """The time limit, with its label. It is `upright` where time runs along the bottom.

    If the left end of a level line `is_crowded`, the label goes in the margin at the other.
    """
    text = f"limit, {seconds:g} s"
    look = {"textcoords": "offset points", "color": GUIDE, "fontsize": "small", "annotation_clip": False}
    if upright:
        axes.axvline(seconds, color=GUIDE, linewidth=0.8, zorder=1)
        axes.annotate(text, (seconds, 1), (0, 2), xycoords=("data", "axes fraction"), ha="right", **look)
        return
    axes.axhline(seconds, color=GUIDE, linewidth=0.8, zorder=1)
    if is_crowded:
        axes.annotate(
            text.replace(" ", "\n", 1), (1, seconds), (3, 0), xycoords=("axes fraction", "data"), va="center", **look
        )
    else:
        axes.annotate(text, (0, seconds), (3, 3), xycoords=("axes fraction", "data"), **look)


def _short(text: str) -> str:
    number, space, unit = text.partition(" ")
    if "." in number and "e" not in number:
        number = number.rstrip("0").rstrip(".")
    return number + space + unit


def whole_numbers(axis: Any, name: str) -> None:
    axis.set_major_locator(ticker.MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_label_text(name)


def save(block: Figure, folder: Path) -> bytes:
    """Write the figure as SVG and PDF, and return the SVG."""
    with mpl.rc_context(_LOOK), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        canvas = figure.Figure(figsize=block.size, layout="constrained")
        if entries := block.draw(canvas.add_subplot()):
            legend(canvas.axes[0], entries)
        layout_engine.ConstrainedLayoutEngine().execute(canvas)
        canvas.set_layout_engine(None)  # or each format would be drawn twice, first to lay it out again
        svg = io.BytesIO()
        canvas.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        canvas.savefig(folder / f"{block.name}.pdf", metadata={"CreationDate": None})
    (folder / f"{block.name}.svg").write_bytes(svg.getvalue())
    return svg.getvalue()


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
