"""A report's tables as LaTeX. They need booktabs and nothing else."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from textwrap import wrap

from experiments.report.document import Entry, Table

_ROWS = 44  # that fit a page
_ROWS_WITH_DETAIL = 22
_FLOATS_AT_ONCE = 12  # LaTeX holds only so many
_LINE_WIDTH = 84  # characters, at this type size
_WRAP = 24  # characters in a column before its text is broken
_PIECE = re.compile(rf".{{1,{_WRAP}}}?(?:[,: ]+|$)|.{{1,{_WRAP}}}")  # a spec breaks between its options

_SPECIAL = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: "{" + character + "}" for character in "[]*`'"},  # they mean something after \\, or join up
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "µ": r"\ensuremath{\mu}",
    "ß": r"\ss{}",
    "\N{MULTIPLICATION SIGN}": r"\ensuremath{\times}",
    "\N{EN DASH}": "--",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)

_OPENING = r"""% Compile this file on its own, or \input it in a document that loads booktabs.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\cpbenchbegin{}\def\cpbenchend{}
\else
  \def\cpbenchbegin{\documentclass{article}\usepackage{booktabs}\begin{document}\null}
  \def\cpbenchend{\end{document}}
\fi
\cpbenchbegin
"""


def render(tables: Sequence[Table]) -> str:
    """Every table as a float with its caption, in a file that compiles alone or inside a paper."""
    floats: list[str] = []
    for table in tables:
        for part, tabular in enumerate(_parts(table)):
            caption = _caption(table, continued=part > 0)
            floats.append(f"\\begin{{table}}[htbp]\n\\centering\n{caption}\\smallskip\n{tabular}\\end{{table}}\n")
            if len(floats) % _FLOATS_AT_ONCE == 0:
                floats[-1] += "\\clearpage\n"
    return "\n".join([_OPENING, *floats, "\\cpbenchend\n"])


def _caption(table: Table, continued: bool) -> str:
    text = escape(table.caption)
    if continued:
        return f"\\addtocounter{{table}}{{-1}}\\caption{{{text} (Continued.)}}"
    return f"\\caption{{{text}}}\\label{{tab:{table.name}}}"


def tabulars(table: Table) -> str:
    """One table with no float around it, for a paper to place and caption."""
    return "\\par\\medskip\n".join(_parts(table))


def escape(text: str) -> str:
    return "".join(map(_character, " ".join(text.split()))).replace("---", "-{}-{}-")


def _character(character: str) -> str:
    if character in _SPECIAL or " " <= character <= "~":
        return _SPECIAL.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"  # pdfLaTeX would stop at it


def _parts(table: Table) -> Iterator[str]:
    """The table in pieces that each fit a page, all starting with its row labels."""
    header = [Entry(name) for name in table.header]
    has_tall_rows = any(len(_lines(entry)) > 1 for row in table.rows for entry in row)
    rows_a_page = _ROWS_WITH_DETAIL if has_tall_rows else _ROWS
    for columns in _side_by_side([header, *table.rows], table.labels):
        sides = {column: "l" if column in table.text_columns else "r" for column in columns}
        for start in range(0, len(table.rows), rows_a_page):
            yield _tabular(header, table.rows[start : start + rows_a_page], sides)


def _side_by_side(rows: Sequence[Sequence[Entry]], labels: int) -> list[list[int]]:
    """The columns in groups that each fit the width of a page."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    groups = [list(range(labels))]
    for column in range(labels, len(widths)):
        taken = sum(widths[each] for each in groups[-1])
        if len(groups[-1]) > labels and taken + widths[column] > _LINE_WIDTH:
            groups.append(list(range(labels)))
        groups[-1].append(column)
    return groups


def _width(entry: Entry) -> int:
    return max(map(len, _lines(entry))) + 3  # with the gap between columns


def _tabular(header: Sequence[Entry], rows: Sequence[Sequence[Entry]], sides: dict[int, str]) -> str:
    """The columns in `sides`, each set to its side."""

    def line(row: Sequence[Entry]) -> str:
        return " & ".join(_entry(row[column], side) for column, side in sides.items()) + " \\\\"

    opening = f"{{\\footnotesize\\begin{{tabular}}{{{''.join(sides.values())}}}"
    closing = "\\end{tabular}}\n"
    return "\n".join([opening, "\\toprule", line(header), "\\midrule", *map(line, rows), "\\bottomrule", closing])


def _lines(entry: Entry) -> list[str]:
    lines = [""]
    for piece in _PIECE.findall(entry.text):
        if lines[-1] and len(lines[-1] + piece) > _WRAP:
            lines.append("")
        lines[-1] += piece
    return lines + wrap(entry.detail, _WRAP)


def _entry(entry: Entry, side: str) -> str:
    lines = list(map(escape, _lines(entry)))
    if entry.style == "best":
        lines[0] = f"\\textbf{{{lines[0]}}}"
    if len(lines) == 1:
        return lines[0]
    if entry.detail and len(lines) == 2:
        lines[1] = f"{{\\scriptsize {lines[1]}}}"
    return f"\\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}" + "\\\\".join(lines) + "\\end{tabular}"
