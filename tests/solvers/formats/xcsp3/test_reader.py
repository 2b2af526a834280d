import gzip
import json
import random
import re
from itertools import product

import pytest

from solvers import InputError, get_solver
from solvers.formats.xcsp3.reader import read_model
from tests.xcsp3_samples import RULES, USES_ALL, formula, instance, tag


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        path = tmp_path / "a.xml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_model(path)

    return read_text


def solutions(model):
    return sorted(get_solver("backtracking").solutions(model))


@pytest.mark.parametrize("name", RULES)
def test_each_constraint_means_what_its_rule_says(read, name):
    text, rule = RULES[name]
    model = read(instance(text + USES_ALL))
    expected = [x for x in product(range(4), repeat=4) if rule(*x)]
    assert expected or name == "no supports"
    assert [x for x in product(range(4), repeat=4) if model.is_solution(x)] == expected
    assert solutions(model) == expected


def test_a_circuit_of_six_with_loops_has_every_cycle_once(read):
    model = read(instance("<circuit> x[] </circuit>", '<array id="x" size="[6]"> 0..5 </array>'))
    assert get_solver("cpsat").count(model) == 15 * 1 + 20 * 2 + 15 * 6 + 6 * 24 + 120


@pytest.mark.parametrize("on_list", ["", 'startIndex="1"'])
def test_a_circuit_may_state_its_own_first_index(read, on_list):
    circuit = f'<circuit startIndex="1"><list {on_list}> x[] </list><size> 3 </size></circuit>'
    assert solutions(read(instance(circuit, '<array id="x" size="[3]"> 1..3 </array>'))) == [(2, 3, 1), (3, 1, 2)]


HYBRID = {
    "(0,≠1,*)(1,≥1,≤-1)": lambda a, b, c: (a == 0 and b != 1) or (a == 1 and b >= 1 and c == -1),
    "(﹤1,﹥0,=2)(&lt;0,&gt;1,1)(2,2,2)": lambda a, b, c: (
        (a < 1 and b > 0 and c == 2) or (a, b, c) in [(-1, 2, 1), (2, 2, 2)]
    ),
    "(∁0..1,∁{-1,2},{0,2})": lambda a, b, c: a in (-1, 2) and b in (0, 1) and c in (0, 2),
    "(*,c0,≠c1)(c2+1,0,*)": lambda a, b, c: a == b != c or (a == c + 1 and b == 0),
    "(≥c1+c2,﹤c2-1,*)(=c1-c2,*,1-c1)": lambda a, b, c: (a >= b + c and b < c - 1) or (a == b - c and c == 1 - b),
}


@pytest.mark.parametrize("kind", ["supports", "conflicts"])
@pytest.mark.parametrize("rows", HYBRID)
def test_hybrid_tables(read, rows, kind):
    table = tag("extension", 'type="hybrid-2"', list="x[]", **{kind: rows})
    model = read(instance(table, '<array id="x" size="[3]"> -1..2 </array>'))
    assert solutions(model) == [x for x in product(range(-1, 3), repeat=3) if HYBRID[rows](*x) == (kind == "supports")]


@pytest.mark.parametrize(
    ("row", "cause"), [("(c2,0)", "no column c2"), ("(≠,0)", "not a number"), ("(c0*2,0)", "a sum")]
)
def test_a_hybrid_entry_that_means_nothing_is_refused(read, row, cause):
    with pytest.raises(InputError, match=cause):
        read(instance(tag("extension", 'type="hybrid-2"', list="x[0..1]", supports=row)))


def test_a_variable_in_no_constraint_is_not_counted(read):
    model = read(instance(formula("lt(x[2],x[0])"), rest="<annotations><decision> x[1..2] </decision></annotations>"))
    assert [variable.name for variable in model.variables] == ["x[0]", "x[2]"]
    assert len(solutions(model)) == 6
    assert model.notes == ["2 variables are in no constraint, and are not counted (part of x)"]
    assert [variable.name for variable in model.hints[0].variables] == ["x[2]"]


def test_arrays_with_mixed_domains_and_undefined_cells(read):
    variables = """<array id="x" size="[2][2]"><domain for="x[0][]"> 1 3..4 </domain><domain for="x[1][1]"> 4 </domain>
    </array> <array id="y" size="[2]"><domain for="others"> 7 </domain><domain for="y[0]"> 7 8 </domain></array>"""
    model = read(instance("<allDifferent> x[][] y[] </allDifferent>", variables))
    assert solutions(model) == [(1, 3, 4, 8, 7), (3, 1, 4, 8, 7)]
    assert not model.notes
    with pytest.raises(InputError, match=r"x\[1\]\[0\] is undefined"):
        read(instance(formula("eq(x[1][0],1)"), variables))


def test_a_matrix_may_be_a_slice_of_a_larger_array(read):
    model = read(instance(tag("allDifferent", matrix="x[][1][0..1]"), '<array id="x" size="[2][2][3]"> 0 1 </array>'))
    assert solutions(model) == [(0, 1, 1, 0), (1, 0, 0, 1)]


def test_symbols_are_drawn_by_name(read):
    variables = """<var id="a" type="symbolic"> red green </var> <var id="b" as="a"/>
    <array id="c" size="[2]" type="symbolic"> blue red </array>"""
    table = tag("extension", list="b c[0]", supports="(red,blue)(green,red)(pale-pink,*)")
    model = read(
        instance(
            f"{formula('eq(a,green)')}<allDifferent>a b</allDifferent>{table}{formula('ne(c[0],c[1])')}", variables
        )
    )
    assert list(map(model.draw, solutions(model))) == ["a = green, b = red, c = [blue, red]"]
    for wrong in (formula("lt(a,b)"), formula("eq(a,0)"), tag("sum", list="a b", condition="(eq,1)")):
        with pytest.raises(InputError, match="symbol"):
            read(instance(wrong, variables))


@pytest.mark.parametrize(
    ("objective", "best"),
    [
        ("<maximize> sub(x[0],x[3]) </maximize>", 3),
        ('<maximize type="sum"> x[] </maximize>', 6),
        (tag("minimize", 'type="sum"', list="x[0..1]", coeffs="-2 1"), -6),
        ('<maximize type="product"> x[0..2] </maximize>', 6),
        ('<maximize type="minimum"> x[0..1] </maximize>', 2),
        (tag("minimize", 'type="maximum"', list="x[0..1]", coeffs="5 2"), 2),
        ('<minimize type="nValues"> x[0..1] div(x[2],2) </minimize>', 2),
        ('<maximize type="lex"> x[0..1] </maximize>', 3 * 4 + 2),
    ],
)
def test_each_type_of_objective(read, objective, best):
    model = read(instance("<allDifferent> x[] </allDifferent>", rest=f"<objectives>{objective}</objectives>"))
    assert get_solver("backtracking").optimize(model).objective == best


def test_compressed_files_comments_and_other_encodings(read, tmp_path):
    text = instance("<allDifferent> x[0] <!-- and --> x[1] </allDifferent>")
    packed = tmp_path / "a.xml.gz"
    packed.write_bytes(gzip.compress(text.encode()))
    for model in (read_model(packed), read(text.encode("utf-16")), read(text.encode("utf-8-sig"))):
        assert len(solutions(model)) == 12
    assert read_model(packed).source == ("xcsp3", text.encode())


DOCTYPE = '<?xml version="1.0"?>\n<!DOCTYPE instance [<!ENTITY e "x[]">]>\n' + instance("<circuit>&e;</circuit>")
REFUSED = [
    (instance("<grammar/>"), "4: the constraint <grammar> is not"),
    (instance('<allEqual reifiedBy="x[0]"> x[] </allEqual>'), "4: the attribute 'reifiedBy' of <allEqual>"),
    (instance(tag("allDifferent", list="x[]", cost="1")), "4: <cost> is not supported here in <allDifferent>"),
    (instance('<allEqual><list startIndex="1">x[]</list></allEqual>'), "4: the attribute 'startIndex' of <list>"),
    (instance("<allEqual> x[0] <list>x[]</list></allEqual>"), "4: <allEqual> holds elements, not the text 'x[0]'"),
    (instance(tag("sum", list="x[]")), "4: <sum> is supported with one <condition>"),
    (instance(tag("sum", list="x[]", coeffs="1 2", condition="(eq,1)")), "4: <sum> has lists of 4 and of 2"),
    (instance(tag("extension", list="x[0..1]", supports="(1,2)(3)")), "4: the tuple '3' must have 2 values"),
    (instance(formula("eq(sqrt(x[0]),1)")), "4: the operator 'sqrt'"),
    (instance(formula("eq(x[0],1.5)")), "4: '1.5' is not a whole number"),
    (instance(formula("eq(x[4],y)")), "4: 'x[4]' is outside its array"),
    (instance(formula("eq(x[0],1))")), "4: the expression 'eq(x[0],1))' is malformed"),
    (instance(formula("or(x[0],x[1])")), "4: x[0] stands for true or false"),
    (instance(formula("not(" * 70 + "1" + ")" * 70)), "4: an expression is nested more than 64"),
    (instance("<block>" * 70 + "</block>" * 70), "4: blocks are nested more than 64"),
    (instance(f"<group>{formula('lt(%0,%1)')}\n<args>x[0]</args></group>"), "5: <args> has 1 items"),
    (instance(tag("instantiation", list="x[]", values="0x99999999999")), "4: a list or an array has more than"),
    (instance("", '<array id="x" size="[99999][99999]"> 0 </array>'), "2: a list or an array has more than"),
    (instance("", '<var id="x" type="real"> [0,1] </var>'), "2: type='real' is not supported"),
    (instance("", '<var id="x"> 0..+infinity </var>'), "2: '+infinity' is not a whole number"),
    (instance("", '<var id="x" as="x"/>'), "2: as='x' names no element"),
    (instance("", rest="<objectives><minimize>x[0]</minimize><maximize>x[1]</maximize></objectives>"), "6: several"),
    (instance("").replace('"CSP', '"WCSP'), "1: type='WCSP' is not supported"),
    (instance(USES_ALL)[:-30], "4: the XML is damaged or cut off"),
    ("", "1: the XML is damaged or cut off"),
    ("<html/>", "1: this is not an XCSP3 instance"),
    (DOCTYPE, "2: a DOCTYPE is not supported"),
    (DOCTYPE.encode("utf-16"), "1: a DOCTYPE is not supported"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_what_is_not_supported_is_refused_by_name_and_line(read, text, cause):
    with pytest.raises(InputError, match=re.escape(f"a.xml:{cause}")):
        read(text)


def mutated(text, rng):
    """With a few of its pieces dropped, doubled or swapped for others."""
    pieces = re.findall(r"<[^>]*>|\w+|.", text, re.S)
    odd = ["", "%0", "%...", "x[]", "*", "-1", "0", "9" * 18, "..", "(", ")", "()", ",", "{}", "[]", "set()", "²", " "]
    inner = [place for place, piece in enumerate(pieces) if not piece.startswith("<") or rng.random() < 0.1]
    for place in rng.sample(inner, rng.randint(1, 3)):
        pieces[place] = rng.choice([*odd, rng.choice(pieces), pieces[place] * 2])
    text = "".join(pieces)
    if rng.random() < 0.3 and (leaves := list(re.finditer(r"<(\w+)>[^<]*</\1>", text))):
        leaf = rng.choice(leaves)
        text = text.replace(leaf[0], rng.choice(["", f"<{leaf[1]}/>", leaf[0] * 2]))
    return text


def test_a_mutated_file_is_read_or_refused(read):
    rng = random.Random(1)
    refused = 0
    for text, _ in list(RULES.values()) * 15:
        try:
            read(mutated(instance(text), rng))
        except InputError:
            refused += 1
    assert 0 < refused < 15 * len(RULES)


def test_the_command_reads_a_file_and_gives_its_note(cpbench, write):
    outcome = cpbench(
        "count", "model", write("a.xml", instance(formula("lt(x[0],x[1])"))), "-b", "backtracking", "--json"
    )
    assert outcome.record["count"] == 6
    assert "2 variables are in no constraint" in outcome.err


def test_the_public_corner_cases(shared_data):
    folder = shared_data / "instances"
    answers = json.loads((folder / "answers.json").read_text())
    cases = {entry["file"]: entry["answer"] for entry in answers if "xcsp3/corner" in (entry.get("file") or "")}
    assert {file: get_solver("backtracking").count(read_model(folder / file)) for file in cases} == cases
