"""A report as one page that needs no other file and no network."""

from base64 import b64encode
from collections.abc import Mapping, Sequence

from experiments.pages import render_page
from experiments.report.document import Block, Heading


def render(blocks: Sequence[Block], drawings: Mapping[str, bytes]) -> str:
    """`drawings` holds each figure's SVG."""
    return render_page(
        "report/templates/report.html",
        title=next(block.text for block in blocks if isinstance(block, Heading)),
        blocks=[(type(block).__name__, block) for block in blocks],
        images={name: b64encode(svg).decode() for name, svg in drawings.items()},
    )
