"""Copy a report's headline table into a Markdown file: python -m experiments.report.headline DIR FILE."""

import re
import sys
from pathlib import Path

from experiments.report import markdown
from experiments.report.contents import contents
from experiments.report.document import Table
from experiments.storage.store import read_results


def with_headline(text: str, folder: Path) -> str:
    """`text`, with the table between its two headline comments replaced."""
    blocks = contents(read_results(folder))
    table = next(block for block in blocks if isinstance(block, Table) and block.name == "winners")
    return re.sub(r"(?s)(?<=<!-- headline -->\n).*(?=<!-- /headline -->)", lambda _: f"{markdown.table(table)}\n", text)


if __name__ == "__main__":
    report, target = map(Path, sys.argv[1:])
    target.write_text(with_headline(target.read_text(encoding="utf-8"), report), encoding="utf-8")
