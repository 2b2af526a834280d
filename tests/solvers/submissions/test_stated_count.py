"""Reading a count of solutions from among the words that a solver prints."""

import pytest

from solvers.errors import Unclear
from solvers.submissions.printed import stated_count


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Found 2,680 distinct solutions.", 2680),
        ("The total number of solutions are: 92", 92),
        ("Solution 3:\nSolutions for N = 8\nNumber of queens: 8\nTotal steps: 876\nThe first 3 solutions", None),
    ],
)
def test_a_count_among_words(text, count):
    assert stated_count(text) == count


def test_two_counts_are_not_chosen_between():
    with pytest.raises(Unclear, match="several counts"):
        stated_count("12 solutions\n92 solutions")
