"""A report as Markdown."""

import re
from collections.abc import Sequence

from experiments.report.document import Block, Bullets, Entry, Figure, Heading, Paragraph, Table, Verbatim

_ENTITIES = {"<": "&lt;", "&": "&amp;"}


def render(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def escape(text: str) -> str:
    """For text within a line. An underscore between letters and a lone > mean nothing, and stay readable."""
    special = r"[\\`*\[\]|~$<&#]|(?<![^\W_])_|_(?![^\W_])|(?<=\S)>|:(?=//)|(?<=www)\."
    return re.sub(special, lambda match: _ENTITIES.get(match[0], "\\" + match[0]), " ".join(text.split()))


def _line(text: str) -> str:
    return re.sub(r"^(\d*)([-+=>.)])(?=[\s=-]|$)|^(?=>)", lambda m: f"{m[1] or ''}\\{m[2] or ''}", escape(text))


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {escape(text)}"
        case Paragraph(text, tone):
            return _line(text) if tone == "plain" else f"**{escape(text)}**"
        case Bullets(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case Verbatim(text):
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
            return f"{fence}\n{text}\n{fence}"
        case Figure(name, caption):
            return f"![{escape(caption)}](figures/{name}.svg)\n\n{_line(caption)}"
        case Table():
            return f"{_line(block.caption)}\n\n{table(block)}"


def table(block: Table) -> str:
    alignment = ["---" if column in block.text_columns else "--:" for column in range(len(block.header))]
    lines = [list(map(escape, block.header)), alignment, *([_entry(e) for e in row] for row in block.rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _entry(entry: Entry) -> str:
    text = f"**{escape(entry.text)}**" if entry.style == "best" else escape(entry.text)
    return f"{text} ({escape(entry.detail)})" if entry.detail else text
