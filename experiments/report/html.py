"""HTML from templates, and a report as one page that needs no other file and no network."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from experiments.report.document import Block, Heading, Table

_PRINTED_COLUMNS = 7  # that fit across A4, beside the row labels
_PRINTED_COMPACT_COLUMNS = 18
_UNBROKEN = 12  # characters in a label
_PIECE = re.compile(rf"(?s)[^\s,:=_/-]{{1,{_UNBROKEN}}}[,:=_/-]?|.")


def render_page(template: str, **values: Any) -> str:
    """Fill in a template, whose path starts at the package `experiments`. Every value is escaped."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parents[1]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values)


def render(blocks: Sequence[Block], drawings: Mapping[str, bytes]) -> str:
    """`drawings` holds each figure's SVG."""
    headings = [block for block in blocks if isinstance(block, Heading)]
    anchors = {id(heading): f"part-{number}" for number, heading in enumerate(headings, 1)}
    page = render_page(
        "report/templates/report.html",
        blocks=blocks,
        headings=[heading for heading in headings if heading.level <= 2],
        sections={heading.text: anchors[id(heading)] for heading in headings if heading.level == 2},
        images={name: b64encode(svg).decode() for name, svg in drawings.items()},
        printed_groups=_printed_groups,
        pieces_of=_pieces_of,
        kind_of=lambda block: type(block).__name__,
        anchor_of=lambda heading: anchors.get(id(heading), ""),
    )
    return page.lstrip()


def _printed_groups(table: Table) -> list[list[int]]:
    return table.column_groups(_PRINTED_COMPACT_COLUMNS if table.is_compact else _PRINTED_COLUMNS)


def _pieces_of(label: str) -> list[str]:
    """Where a long label, such as a spec, may be broken so that its column fits."""
    if all(len(word) <= _UNBROKEN for word in label.split()):
        return [label]
    return _PIECE.findall(label)
