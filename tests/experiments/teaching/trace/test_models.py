"""The trace of a model speaks of its own variables and constraints, and what it says of them is true."""

import re
from itertools import product

import pytest

from experiments.teaching.trace import following
from experiments.teaching.trace.following import follow
from experiments.teaching.trace.puzzles import narrator_for
from experiments.teaching.trace.steps import Trace
from solvers import Model, element, get_solver, implies, maximum
from solvers.library import all_interval, costas, golomb, langford, magic_sequence
from solvers.modelling.constraints.clauses import Clauses

ROSTER = """include "globals.mzn";
enum Shift = {Off, Day, Night};
array[0..2] of var Shift: shift;
array[1..2] of var 1..3: x;
constraint all_different(x);  % no two alike
constraint forall(i in 0..1)(shift[i] = Night -> shift[i+1] != Day);
constraint sum(i in 0..2)(shift[i] = Off) = x[1];
solve maximize x[2];
"""
QUEENS = """include "globals.mzn";
array[1..5] of var 1..5: q;
constraint all_different(q);
constraint forall(i, j in 1..5 where i < j)(abs(q[i] - q[j]) != j - i);
solve satisfy;
"""
PAINT = """<instance format="XCSP3" type="CSP">
<variables><array id="x" size="[2]"> 0..3 </array><var id="c" type="symbolic"> red green </var></variables>
<constraints>
<intension> ne(dist(x[0],x[1]),1) </intension>
<intension id="paint"> or(eq(c,green),gt(x[1],1)) </intension>
</constraints></instance>"""


def shared_helper():
    model = Model()
    x, y, z = (model.int_var(name, range(4)) for name in "xyz")
    model.add(abs(x - y) != 1, abs(x - y) != 2, abs(y - z) == 2, abs(x - y) < z + 1)
    return model


def nested():
    model = Model()
    x, y, z = (model.int_var(name, range(4)) for name in "xyz")
    given = model.int_var("given", [2])
    model.add(implies(x < y, z % 2 == 1), element([y, z, given, x], x) >= 1, maximum([x, y]) != z * given)
    model.no_overlap([x, y], [1, given])
    return model


def narrowed_by_another():
    model = Model()
    x, y, z = (model.int_var(name, range(size)) for name, size in (("x", 2), ("y", 4), ("z", 2)))
    model.add(z == y * y + 1)
    model.all_different([y * y, x])
    return model


def settled_by_another():
    model = Model()
    x, y, z = (model.int_var(name, range(size)) for name, size in (("x", 2), ("y", 2), ("z", 4)))
    model.add(x <= z, implies(z < y, y > 2))
    model.cumulative([z, y, x], [1, 2, 2], [1, 1, 1], 2)
    return model


def settled_afterwards():
    model = Model()
    x, y, z = (model.int_var(name, range(size)) for name, size in (("x", 3), ("y", 3), ("z", 2)))
    model.lex_less([z, y], [x, z])
    model.lex_less([y, z], [z, x])
    return model


def two_at_once():
    model = Model()
    x, y, z = (model.int_var(name, range(size)) for name, size in (("x", 4), ("y", 3), ("z", 3)))
    model.lex_less([x, z], [z, y])
    model.cumulative([x, z, y], [1, 2, 0], [1, 1, 1], 1)
    return model


def left_as_unequal():
    model = Model()
    x, y, z = (model.int_var(name, range(size)) for name, size in (("x", 2), ("y", 4), ("z", 2)))
    model.lex_less([x, y], [z, x])
    model.lex_less([z, x], [x, y])
    model.no_overlap([x, y], [1, 2])
    return model


def hopeless():
    model = Model()
    x, y = (model.int_var(name, [0, 3]) for name in "xy")
    model.add(abs(x - y) == 2)
    return model


MODELS = {
    "langford": lambda: langford.model(3),
    "langford-dual": lambda: langford.dual(3),
    "all-interval": lambda: all_interval.model(4),
    "costas": lambda: costas.model(4),
    "magic-sequence": lambda: magic_sequence.model(4),
    "golomb": lambda: golomb.model(3),
    "shared": shared_helper,
    "narrowed": narrowed_by_another,
    "settled": settled_by_another,
    "settled-afterwards": settled_afterwards,
    "two-at-once": two_at_once,
    "left-as-unequal": left_as_unequal,
    "nested": nested,
    "hopeless": hopeless,
}


@pytest.mark.parametrize("inference", ["none", "forward", "mac"])
@pytest.mark.parametrize("name", MODELS)
def test_helpers_are_folded_away_and_each_reason_is_true(name, inference):
    assert held_to_the_model(MODELS[name](), inference).helpers


def held_to_the_model(model, inference):
    narrator = narrator_for(model)
    stated = narrator.stated
    trace = Trace(100_000, givens=narrator.givens(), helpers=stated.helpers)
    spec = f"backtracking:inference={inference}"
    follow(get_solver(spec), narrator, trace, None)
    assert [step.solution for step in trace.steps if step.kind == "solution"] == list(get_solver(spec).solutions(model))
    assert "helper" not in trace.conclusion

    def can_hold(numbers, domains):
        """Whether these constraints have a solution within the domains, by trying every assignment."""
        constraints = [part for number in numbers for part in stated.statements[number].parts]
        scope = sorted({variable.index for constraint in constraints for variable in constraint.variables()})
        rows = (dict(zip(scope, row, strict=True)) for row in product(*(domains[variable] for variable in scope)))
        return any(all(constraint.value(row) for constraint in constraints) for row in rows)

    def take_out(removals, domains):
        for removal in removals:
            assert "helper" not in narrator.removal(removal)
            for variable, value in removal.pairs:
                domains[variable] = domains[variable] - {value}
            for variable, value in removal.pairs:
                assert not can_hold(removal.constraints, domains | {variable: {value}}), narrator.removal(removal)
        return domains

    branch = [take_out(trace.opening, dict(enumerate(map(set, trace.domains))))]
    for step in trace.steps:
        assert step.variable not in stated.helpers and "helper" not in step.reason
        if step.kind == "place":
            branch.append(take_out(step.removals, branch[-1] | {step.variable: {step.value}}))
        elif step.kind == "remove":
            branch.pop()
        elif step.dead_end:
            assert not can_hold(step.dead_end.constraints, branch[-1]), step.reason
    return trace


def test_a_constraint_is_shown_whole(cpbench):
    text = cpbench("trace", "model", "langford", "--param", "n=3").out
    whole = "all_different([first1, first2, first3, first1 + 2, first2 + 3, first3 + 4])"
    assert f"- first3 = 0 is placed, so {whole} rules out first1 = 0; first2 = 0" in text
    assert not re.search(r"meaning|helper|\(first|more\)", text)


def test_a_long_constraint_is_written_out_once(cpbench):
    lines = cpbench("trace", "model", "magic-square", "--param", "n=4", "--max-steps", 2).out.splitlines()
    assert lines[0].startswith("Constraint 1 is all_different([") and lines[0].count("][") == 16
    assert any("is placed, so constraint 1 rules out" in line for line in lines)


def test_json_keeps_the_helpers_and_defines_them(cpbench):
    record = cpbench("trace", "model", "all-interval", "--param", "n=3", "--json").record
    search = get_solver("backtracking").prepare(all_interval.model(3))
    search.count()
    assert sum(step["kind"] == "place" for step in record["steps"]) == search.statistics["nodes"]
    assert record["variables"][2:4] == ["series[2]", "helper 4 (for abs(series[1] - series[0]))"]
    assert record["constraints"][0] == "all_different([series[0], series[1], series[2]])"


@pytest.mark.parametrize("inference", ["none", "forward"])
def test_a_minizinc_model_keeps_its_own_words(cpbench, write, program, inference):
    program("minizinc")
    write("roster.mzn", ROSTER)
    result = cpbench("trace", "model", "roster.mzn", "-b", f"backtracking:inference={inference}")
    assert "the objective is ignored" in result.err
    assert "place  shift[0] = Night" in result.out
    assert re.search(
        r"(so|leaves) forall\(i in 0..1\)\(shift\[i\] = Night -> shift\[i\+1\] != Day\) (rules|no)", result.out
    )
    assert re.search(r"(so|breaks) all_different\(x\)[ ,]", result.out)
    assert not re.search("INTRODUCED|helper|unnamed", result.out)


@pytest.mark.parametrize("inference", ["none", "mac"])
def test_queens_in_minizinc_places_what_the_lesson_does(cpbench, write, program, inference):
    program("minizinc")
    write("queens.mzn", QUEENS)
    backend = f"backtracking:order=static,inference={inference}"
    totals = [
        cpbench("trace", *what, "-b", backend).out.rpartition(": ")[2]
        for what in (("model", "queens.mzn"), ("queens", 5))
    ]
    assert totals[0] == totals[1] and totals[0].startswith("10 solutions")


def test_a_minizinc_constraint_is_whole_and_has_no_comments(cpbench, write, program):
    program("minizinc")
    long = " + ".join(["0 * a"] * 50)
    lines = [
        "var 1..3: a; var 1..3: b; var 1..3: c; constraint a != b; constraint b != c;",
        "constraint  % the ends; both of them",
        "  let { int: gap = 1; } in /* apart; */",
        "  a + gap <= c;",
        f"constraint {long} + a + b + c != 6;",
        "solve satisfy;",
    ]
    write("laid_out.mzn", "\r\n".join(lines))
    assert cpbench("trace", "model", "laid_out.mzn", "--json").record["constraints"] == [
        "a != b and b != c",
        "let { int: gap = 1; } in a + gap <= c",
        f"{long} + a + b + c != 6",
    ]


def test_an_xcsp3_model_keeps_its_symbols_and_names(cpbench, write):
    write("paint.xml", PAINT)
    text = cpbench("trace", "model", "paint.xml").out
    assert 'c = red is placed, so "paint": (c == green) | (x[1] > 1) rules out x[1] = 0, 1' in text
    assert "x[1] = 2 is placed, so abs(x[0] - x[1]) != 1 rules out x[0] = 1, 3" in text


def test_a_formula_is_shown_clause_by_clause(cpbench, write):
    write("two.cnf", "p cnf 3 2\n1 2 0\n-2 3 0\n")
    assert "x2 = 1 is placed, so ~x2 | x3 rules out x3 = 0" in cpbench("trace", "model", "two.cnf").out


def test_the_page_has_no_helpers_and_says_that_the_objective_is_ignored(cpbench, open_page, tmp_path):
    cpbench("trace", "model", "golomb", "--param", "n=3", "--html", "t.html")
    page = open_page(tmp_path / "t.html")
    assert "the objective is ignored" in page.inner_text("#note")
    assert page.locator("#board th").all_inner_texts() == ["marks[0]", "marks[1]", "marks[2]"]
    whole = "all_different([marks[1] - marks[0], marks[2] - marks[0], marks[2] - marks[1]])"
    assert re.search(rf"{re.escape(whole)} constraint 4, solvers/library/golomb.py:\d+", page.inner_text("#formulas"))


def test_a_large_formula_too():
    model = Model()
    model.add(Clauses([model.bool_var(name) for name in "abc"], [(1, 2), (-2, 3)]))
    held_to_the_model(model, "forward")
    assert [statement.text for statement in narrator_for(model).stated.statements] == ["a | b", "~b | c"]


def test_max_steps_also_limits_what_is_folded_away(monkeypatch):
    monkeypatch.setattr(following, "_LEAST_FOLDED", 10)
    narrator = narrator_for(golomb.model(4))
    trace = Trace(40, givens=narrator.givens(), helpers=narrator.stated.helpers)
    follow(get_solver("backtracking:inference=none"), narrator, trace, None)
    assert (trace.ending, trace.has_more) == ("cut", True)
    assert "too many values of helper variables" in trace.conclusion
