"""A report as Markdown."""

import html
import re
from collections.abc import Sequence

from experiments.report.document import Block, Bullets, Entry, Figure, Fold, Heading, Paragraph, Table, Verbatim

_ENTITIES = {"<": "&lt;", "&": "&amp;"}
_SHADES = ("", "░ ", "▒ ", "▓ ", "█ ")  # these stand for a heat map's colours
_MOST_COLUMNS = 8  # beside the row labels; a viewer would scroll those out of sight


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
        case Paragraph(text, "good" | "bad" | "caution"):
            return f"**{escape(text)}**"
        case Paragraph(text, _, lead):
            return f"**{escape(lead)}** {escape(text)}" if lead else _line(text)
        case Bullets(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case Verbatim(text):
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
            return f"{fence}\n{text}\n{fence}"
        case Figure(name, caption):
            return f"![{escape(caption)}](figures/{name}.svg)\n\n{_line(caption)}"
        case Fold(title, blocks, is_open):
            opening = "<details open>" if is_open else "<details>"
            return f"{opening}<summary>{html.escape(title)}</summary>\n\n{render(blocks)}\n</details>"
        case Table():
            parts = [_columns(block, columns) for columns in block.column_groups(_MOST_COLUMNS)]
            return "\n\n".join([_line(block.caption), *parts])


def table(block: Table) -> str:
    """A table in one piece, with no caption."""
    return _columns(block, range(len(block.header)))


def _columns(block: Table, columns: Sequence[int]) -> str:
    header = [escape(block.header[column]) for column in columns]
    alignment = ["---" if column in block.text_columns else "--:" for column in columns]
    body = [[_entry(row[column]) for column in columns] for row in block.rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, alignment, *body])


def _entry(entry: Entry) -> str:
    text = f"**{escape(entry.text)}**" if entry.style == "best" else escape(entry.text)
    text = _SHADES[entry.shade or 0] + text
    return f"{text} ({escape(entry.detail)})" if entry.detail else text
