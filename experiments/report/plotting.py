"""What all figures share: the look, each backend's colour and marker, and the files."""

import io
import warnings
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from textwrap import fill
from typing import Any, TypeAlias

import matplotlib as mpl
from matplotlib import figure, ticker

from experiments.report.document import Figure
from solvers.registry import BUILT_IN

Styles: TypeAlias = dict[str, dict[str, Any]]

GUIDE = "#5f6670"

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
    "#117733",
    "#cc6677",
    "#661100",
    "#6699cc",
    "#997700",
    "#ee3377",
]
_MARKERS = ["o", "s", "v", "D", "P", "^", "X", "<", "*", ">", "p", "h", "d", "H", "x", "+", "1", "8", "2", "3"]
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
    "lines.linewidth": 1.3,
    "lines.markersize": 5.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "cpbench",  # the same runs give the same files
    "pdf.fonttype": 42,
}


def styles_for(backends: Sequence[str]) -> Styles:
    """A built-in backend looks the same in every report; the others take the styles that are left."""
    fixed = {name: index for index, name in enumerate(BUILT_IN) if name in backends}
    spare = (index for index in count() if index not in fixed.values())
    indexes = {backend: fixed[backend] if backend in fixed else next(spare) for backend in backends}
    return {
        backend: {
            "color": _COLOURS[index % len(_COLOURS)],
            "marker": _MARKERS[index % len(_MARKERS)],
            "linestyle": _DASHES[index % len(_DASHES)],
        }
        for backend, index in indexes.items()
    }


def label(text: str, width: int = 38) -> str:
    text = "".join(character if character.isprintable() else " " for character in text)
    if len(text) > width:  # a long spec is broken between its options
        text = text.replace(",", ", ").replace(":", ": ")
    return fill(text, width, max_lines=3, placeholder="…")


def plot_size(backends: Sequence[str]) -> tuple[float, float]:
    """In inches, with room for the legend."""
    width = 9.0 if any(len(backend) > 24 for backend in backends) else 7.5
    return width, max(3.8, 0.8 + sum(0.08 + 0.13 * len(label(backend).splitlines()) for backend in backends))


def legend(axes: Any, entries: Sequence[tuple[Any, str]]) -> None:
    handles = [handle for handle, _ in entries]
    names = [label(name) for _, name in entries]
    axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=3.2, fontsize=8.5)


def log_scale(axes: Any, which: str, name: str, write: Callable[[float], str]) -> None:
    """Call this after plotting."""
    axis = getattr(axes, f"{which}axis")
    getattr(axes, f"set_{which}scale")("log")
    low, high = axis.get_view_interval()
    axis.set_major_locator(ticker.LogLocator(subs=(1,) if high / low > 200 else (1, 2, 5), numticks=9))
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: _short(write(value))))
    axis.set_minor_formatter(ticker.NullFormatter())
    axis.set_label_text(name)


def _short(text: str) -> str:
    number, space, unit = text.partition(" ")
    if "." in number and "e" not in number:
        number = number.rstrip("0").rstrip(".")
    return number + space + unit


def whole_numbers(axis: Any, name: str) -> None:
    axis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_label_text(name)


def save(block: Figure, folder: Path) -> bytes:
    """Write the figure as SVG and PDF, and return the SVG."""
    with mpl.rc_context(_LOOK), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        canvas = figure.Figure(figsize=block.size, layout="constrained")
        block.draw(canvas.add_subplot())
        svg = io.BytesIO()
        canvas.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        canvas.set_layout_engine("none")  # laid out once is enough
        canvas.savefig(folder / f"{block.name}.pdf", metadata={"CreationDate": None})
    (folder / f"{block.name}.svg").write_bytes(svg.getvalue())
    return svg.getvalue()
