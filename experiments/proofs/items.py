"""Rewrites the text of a MiniZinc model, so that each constraint item holds only while a switch is on.

`constraint C` becomes `constraint switch -> (C)`. If all of C is `forall(i in S)(B)`, then B gets a switch too, for
each i. That one turns on the switch around it, under which S is evaluated, since S may be undefined.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from experiments.proofs.switches import Part
from solvers.modelling.origins import excerpt

SWITCH = "cpbench_switch"
# The call with no body carries the switch into the FlatZinc. `label` has the values of the generators.
# Our library keeps maximum and minimum whole, and has no reified form of them.
DEFINITIONS = f"""
predicate {SWITCH}(int: item, string: label, var bool: on);
function var bool: cpbench_new_switch(int: item, string: label, var bool: outer) :: promise_total =
  let {{ var bool: on; constraint {SWITCH}(item, label, on); constraint on -> outer }} in on;
"""

_STRING = r'"(?:\\.|[^"\\])*"'
_COMMENT_OR_QUOTED = re.compile(rf"(%.*|/\*(?s:.*?)\*/)|{_STRING}|'[^'\n]*'")
_KEYWORD = re.compile(r'\s*constraint\b(?:\s*::\s*"(?P<name>[^"]*)")?')
_NAME = r"\s*[A-Za-z]\w*\s*"
_GENERATOR = re.compile(rf"(?:^|,)({_NAME}(?:,{_NAME})*)\bin\b")
_FORALL = re.compile(r"\s*forall\s*\((?P<generators> *)\)\s*\((?P<body> *)\)\s*")


def with_switches(text: str, file: Path, items: list[Part]) -> Iterator[str]:
    """The new text, in pieces. Adds each constraint item to `items`, where a switch's `item` is its index."""
    code = _COMMENT_OR_QUOTED.sub(_blanked, text)
    copied = 0
    line = 1
    for item in re.finditer("[^;]+", _outermost(code)):
        if keyword := _KEYWORD.match(code, *item.span()):
            start = code.index("constraint", item.start())
            end = item.start() + len(code[item.start() : item.end()].rstrip())
            line += text.count("\n", copied, start)
            written = _COMMENT_OR_QUOTED.sub(lambda match: "" if match[1] else match[0], text[start : item.end() + 1])
            name = keyword["name"] and text[slice(*keyword.span("name"))]
            condition = slice(keyword.end(), end)
            yield text[copied : keyword.end()] + _switched(text[condition], code[condition], len(items))
            items.append(Part(name, f"{file}:{line}", excerpt([" ".join(written.split())], 1, 1)))
            line += text.count("\n", start, end)
            copied = end
    yield text[copied:]


def _switched(text: str, code: str, item: int, names: Sequence[str] = (), depth: int = 0) -> str:
    """`names` are those of the generators of the `depth` foralls that are around this condition."""
    if forall := _FORALL.fullmatch(_outermost(code)):
        generators = _GENERATOR.findall(_outermost(code[slice(*forall.span("generators"))]))
        if inner := re.findall(r"\w+", " ".join(generators)):
            start, end = forall.span("body")
            body = _switched(text[start:end], code[start:end], item, [*names, *inner], depth + 1)
            text = text[:start] + body + text[end:]
    values = (f'if is_fixed({name}) then "{name} = \\({name})" else "each {name}" endif' for name in names)
    label = '"for " ++ ' + ' ++ ", " ++ '.join(values) if names else '""'
    outer = f"cpbench_on_{depth - 1}" if depth else "true"
    switch = f"cpbench_on_{depth}"
    return f" let {{ var bool: {switch} = cpbench_new_switch({item}, {label}, {outer}) }} in {switch} -> ({text})"


def _blanked(match: re.Match[str]) -> str:
    """Spaces for a comment, and for what stands between quotes. Every character keeps its place."""
    return " " * len(match[0]) if match[1] else match[0][0] + " " * (len(match[0]) - 2) + match[0][-1]


def _outermost(code: str) -> str:
    """With spaces for all that stands between brackets."""
    pieces = []
    depth = 0
    for piece in re.split(r"([][(){}])", code):
        depth -= piece in (")", "]", "}")
        pieces.append(" " * len(piece) if depth else piece)
        depth += piece in ("(", "[", "{")
    return "".join(pieces)
