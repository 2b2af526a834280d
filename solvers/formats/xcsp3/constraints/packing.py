"""The constraints of packing, scheduling and flow."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from solvers.errors import InputError
from solvers.formats.xcsp3 import words
from solvers.formats.xcsp3.constraints.counting import weighted_sum
from solvers.formats.xcsp3.constraints.globals import DisjointBoxes, disjoint_rectangles
from solvers.formats.xcsp3.parts import Parts, Test, possible_values
from solvers.modelling import Cumulative, NoOverlap, Regular, Table
from solvers.modelling.expression import Condition, Constant, Expression, Or, Sum
from solvers.modelling.logic import implies


def _least(terms: Sequence[Expression]) -> int:
    return min((term.span[0] for term in terms), default=0)


def no_overlap(parts: Parts) -> Iterator[Condition]:
    ignores_empty = parts.node.flag("zeroIgnored", True)
    if parts.text("lengths").startswith("(") or parts.text("origins").startswith("("):
        corners = parts.matrix("origins")
        sides = parts.matrix("lengths")
        parts.require_one_length(corners, sides)
        parts.require_one_length(*corners, *sides)
        if corners and len(corners[0]) == 2:
            xs, ys = zip(*corners, strict=True)
            widths, heights = zip(*sides, strict=True)
            yield disjoint_rectangles(xs, ys, widths, heights, ignores_empty)
        else:
            yield DisjointBoxes(corners, sides, ignores_empty)
        return
    starts = parts.terms("origins")
    lengths = parts.terms("lengths")
    parts.require_one_length(starts, lengths)
    if _least(lengths) >= (0 if ignores_empty else 1):
        yield NoOverlap(starts, lengths)
    else:
        yield DisjointBoxes([[start] for start in starts], [[length] for length in lengths], ignores_empty)


def cumulative(parts: Parts) -> Iterator[Condition]:
    starts = parts.terms("origins")
    lengths = parts.terms("lengths")
    heights = parts.terms("heights")
    test = parts.test()
    parts.require_one_length(starts, lengths, heights)
    ends = [start + length for start, length in zip(starts, lengths, strict=True)]
    if parts.has("ends"):
        stated = parts.terms("ends")
        parts.require_one_length(starts, stated)
        yield from (end == named for end, named in zip(ends, stated, strict=True))
    if test.operator in ("le", "lt") and isinstance(test.operand, Expression) and _least(lengths + heights) >= 0:
        yield Cumulative(starts, lengths, heights, test.operand - int(test.operator == "lt"))
        return
    # The condition must hold at all times: when nothing runs, and whenever the load changes.
    words.require_few(len(starts) ** 2)
    yield test(Constant(0))
    tasks = list(zip(starts, ends, heights, strict=True))
    for time in [*starts, *ends]:
        yield test(Sum((1, height * ((start <= time) & (time < end))) for start, end, height in tasks))


def bin_packing(parts: Parts) -> Iterator[Condition]:
    bins = parts.terms()
    sizes = parts.numbers("sizes")
    parts.require_one_length(bins, sizes)

    def load(number: int) -> Expression:
        return Sum((size, chosen == number) for size, chosen in zip(sizes, bins, strict=True))

    if parts.has("condition"):
        test = parts.test()
        numbers = possible_values(bins)
        words.require_few(len(numbers) * len(bins))
        is_met_when_empty = test.operator == "le" and isinstance(test.operand, Expression) and test.operand.span[0] >= 0
        for number in numbers:  # only a bin that is used must meet it
            is_met = test(load(number))
            yield is_met if is_met_when_empty else implies(Or(chosen == number for chosen in bins), is_met)
        return
    first = 0
    if parts.has("limits"):
        tests = [Test("le", limit) for limit in parts.terms("limits")]
    elif parts.has("loads"):
        tests = [Test("eq", stated) for stated in parts.terms("loads")]
    else:
        tests = parts.tests("conditions")
        first = parts.start("conditions")
    words.require_few(len(tests) * len(bins))
    for number, test in enumerate(tests, first):
        yield test(load(number))


def knapsack(parts: Parts) -> Iterator[Condition]:
    amounts = parts.terms()
    conditions = parts.all("condition")
    if len(conditions) != 2:
        raise InputError("<knapsack> is supported with two of <condition>: for its weights, and for its profits")
    for tag, condition in zip(("weights", "profits"), conditions, strict=True):
        yield parts.test(condition)(weighted_sum(parts, amounts, tag))


def flow(parts: Parts) -> Iterator[Condition]:
    amounts = parts.terms()
    balances = parts.terms("balance")
    arcs = _pairs(parts, "arcs")
    parts.require_one_length(amounts, arcs)
    leaving: dict[int, list[tuple[int, Expression]]] = {}
    for (tail, head), amount in zip(arcs, amounts, strict=True):
        leaving.setdefault(tail, []).append((1, amount))
        leaving.setdefault(head, []).append((-1, amount))
    parts.require_one_length(leaving, balances)
    for node, balance in zip(sorted(leaving), balances, strict=True):
        yield Sum(leaving[node]) == balance
    if parts.has("weights"):
        yield parts.test()(weighted_sum(parts, amounts, "weights"))


def _pairs(parts: Parts, tag: str) -> list[tuple[int, ...]]:
    pairs = [tuple(map(words.number, words.entries(text))) for text in words.tuple_texts(parts.text(tag))]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError(f"<{tag}> must hold pairs")
    return pairs


def stretch(parts: Parts) -> Iterator[Condition]:
    """An automaton, whose state is the last value with the length of its run so far."""
    terms = parts.terms()
    values = parts.numbers("values")
    widths = [words.span(word) for word in parts.words("widths")]
    parts.require_one_length(set(values), values, widths)
    words.require_few(len(values) ** 2 * len(terms))
    start = (0, 0)
    transitions = [(start, value, (value, 1)) for value in values]
    accepting = [start]
    for value, (shortest, longest) in zip(values, widths, strict=True):
        for run in range(1, min(longest, len(terms)) + 1):
            transitions.append(((value, run), value, (value, run + 1)))
            if run >= shortest:
                accepting.append((value, run))
                transitions += [((value, run), other, (other, 1)) for other in values if other != value]
    yield Regular(terms, transitions, start, accepting)
    if parts.has("patterns"):
        allowed = [*_pairs(parts, "patterns"), *((value, value) for value in values)]
        for neighbours in pairwise(terms):
            yield Table(neighbours, allowed)
