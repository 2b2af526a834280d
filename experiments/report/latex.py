"""A report's tables as LaTeX. They need booktabs and nothing else."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from textwrap import wrap

from experiments.report.document import Entry, Table

_ROWS, _ROWS_WITH_DETAIL = 44, 22  # that fit a page
_LINE_WIDTH = 84  # characters, at this type size
_WRAP = 24  # characters in a column before its text is broken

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
    floats: list[str] = []
    for table in tables:
        for part, tabular in enumerate(_parts(table)):
            caption = f"\\caption{{{escape(table.caption)}{' (Continued.)' if part else ''}}}"
            caption = f"\\addtocounter{{table}}{{-1}}{caption}" if part else f"{caption}\\label{{tab:{table.name}}}"
            flush = "\\clearpage\n" if len(floats) % 12 == 11 else ""  # LaTeX holds only so many floats
            floats.append(
                f"\\begin{{table}}[htbp]\n\\centering\n{caption}\\smallskip\n{tabular}\\end{{table}}\n{flush}"
            )
    return "\n".join([_OPENING, *floats, "\\cpbenchend\n"])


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
    """The table in pieces that each fit a page, all starting with its first column."""
    header = [Entry(name) for name in table.header]
    lines = [header, *table.rows]
    widths = [max(len(line) for row in lines for line in _lines(row[c])) + 3 for c in range(len(header))]
    groups = [[0]]
    for column in range(1, len(header)):
        if len(groups[-1]) > 1 and sum(widths[c] for c in groups[-1]) + widths[column] > _LINE_WIDTH:
            groups.append([0])
        groups[-1].append(column)
    step = _ROWS_WITH_DETAIL if any(len(_lines(entry)) > 1 for row in table.rows for entry in row) else _ROWS
    for columns in groups:
        sides = ["l" if column in table.text_columns else "r" for column in columns]
        for start in range(0, len(table.rows), step):
            top, *body = (
                " & ".join(_entry(row[column], side) for column, side in zip(columns, sides, strict=True)) + " \\\\"
                for row in (header, *table.rows[start : start + step])
            )
            opening = f"{{\\footnotesize\\begin{{tabular}}{{{''.join(sides)}}}"
            yield "\n".join([opening, "\\toprule", top, "\\midrule", *body, "\\bottomrule", "\\end{tabular}}\n"])


def _lines(entry: Entry) -> list[str]:
    lines = [""]
    for piece in re.findall(
        rf".{{1,{_WRAP}}}?(?:[,: ]+|$)|.{{1,{_WRAP}}}", entry.text
    ):  # a spec breaks between options
        if lines[-1] and len(lines[-1] + piece) > _WRAP:
            lines.append("")
        lines[-1] += piece
    return lines + (wrap(entry.detail, _WRAP) if entry.detail else [])


def _entry(entry: Entry, side: str) -> str:
    lines = list(map(escape, _lines(entry)))
    if entry.style == "best":
        lines[0] = f"\\textbf{{{lines[0]}}}"
    if len(lines) == 1:
        return lines[0]
    if entry.detail and len(lines) == 2:
        lines[1] = f"{{\\scriptsize {lines[1]}}}"
    return f"\\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}" + "\\\\".join(lines) + "\\end{tabular}"
