"""The lesson explains what it uses. Its examples are run with the rest of the manual."""

import re
from pathlib import Path

import pytest

LESSON = (Path(__file__).parents[4] / "docs/lesson.md").read_text()
PROSE_AND_CODE = re.split(r"(?ms)^```\w*\n(.*?)^```", LESSON)


def test_each_command_flag_and_option_is_explained_before_it_is_run():
    prose = ""
    used = []
    for text, code in zip(PROSE_AND_CODE[::2], PROSE_AND_CODE[1::2], strict=False):
        prose += text
        commands = " ".join(re.findall(r"(?m)^\$ (.*)", code))
        words = re.findall(r"cpbench \w+|(?<= )--?[a-z-]+", commands)
        words += re.findall(r"\b(?:order|inference|values)=[a-z]+", code)
        assert [word for word in words if f"`{word}" not in prose] == []
        used += words
    assert {"-b", "--html", "inference=mac", "values=lcv"} <= set(used)


@pytest.mark.parametrize(
    "word",
    ["backend", "node", "model", "domain", "inference", "dead end", "support", "heuristic", "clause", "SAT solver"],
)
def test_a_word_is_defined_where_it_first_appears(word):
    prose = re.sub(r"(?m)^#.*", "", "".join(PROSE_AND_CODE[::2]))
    assert re.search(rf"(..)\b{word}", prose)[1] == "**"
