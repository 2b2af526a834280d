"""Small XCSP3 constraints over x[0..3], each in 0..3 unless it says otherwise, with the same rule in Python."""

from itertools import groupby, pairwise

from solvers import Model, element, maximum, minimum


def instance(constraints, variables='<array id="x" size="[4]"> 0..3 </array>', rest=""):
    kind = "COP" if "<objectives" in rest else "CSP"
    return (
        f'<instance format="XCSP3" type="{kind}">\n<variables>{variables}</variables>\n'
        f"<constraints>\n{constraints}\n</constraints>\n{rest}</instance>\n"
    )


def tag(name, attributes="", **children):
    inner = "".join(f"<{child.rstrip('_')}> {text} </{child.rstrip('_')}>" for child, text in children.items())
    return f"<{name} {attributes}>{inner}</{name}>"


def formula(text):
    return f"<intension> {text} </intension>"


def distinct(items):
    items = list(items)
    return len(set(items)) == len(items)


def cycle_length(x):
    """Of the one cycle that is longer than a loop; or 0."""
    moved = [node for node in range(len(x)) if x[node] != node]
    if not moved or sorted(x) != list(range(len(x))):
        return 0
    seen = [moved[0]]
    while x[seen[-1]] != seen[0]:
        seen.append(x[seen[-1]])
    return len(seen) if len(seen) == len(moved) else 0


def load(x, sizes, number):
    return sum(size for size, chosen in zip(sizes, x, strict=True) if chosen == number)


def apart(start, length, other, other_length):
    return start + length <= other or other + other_length <= start


def runs(x):
    return [(value, len(list(run))) for value, run in groupby(x)]


def firsts(x):
    return list(dict.fromkeys(x))


SQUARE = "(x[0],x[1])(x[2],x[3])"
RULES = {
    "div": (formula("eq(div(sub(x[0],x[1]),2),neg(x[2]))"), lambda a, b, c, d: int((a - b) / 2) == -c),
    "mod": (formula("eq(mod(sub(x[0],3),2),neg(x[1]))"), lambda a, b, c, d: (3 - a) % 2 == b),
    "zero divisor": (formula("or(eq(x[2],1),ne(div(x[0],x[1]),1))"), lambda a, b, c, d: c == 1 or (b and a // b != 1)),
    "lazy if": (formula("eq(if(gt(x[1],0),div(x[0],x[1]),1),1)"), lambda a, b, c, d: not b or a // b == 1),
    "pow": (formula("lt(pow(x[0], x[1]), add(sqr(x[2]), 1, x[3]))"), lambda a, b, c, d: a**b < c * c + 1 + d),
    "dist": (formula("ge(dist(x[0],x[1]),mul(x[2],x[3],2))"), lambda a, b, c, d: abs(a - b) >= c * d * 2),
    "sets": (
        formula("imp(in(x[0],set(1,3)),notin(x[1],set(0,x[2])))"),
        lambda a, b, c, d: a % 2 == 0 or b not in (0, c),
    ),
    "xor": (formula("xor(eq(x[0],1),lt(x[1],2),gt(x[2],0))"), lambda a, b, c, d: (a == 1) ^ (b < 2) ^ (c > 0)),
    "iff": (formula("iff(eq(x[0],1),lt(x[1],2),gt(x[2],0))"), lambda a, b, c, d: (a == 1) == (b < 2) == (c > 0)),
    "function": (tag("intension", function="eq(x[0],x[1],min(x[2],x[3]))"), lambda a, b, c, d: a == b == min(c, d)),
    "unary table": (tag("extension", list="x[0]", conflicts="0 2..9"), lambda a, b, c, d: a == 1),
    "stars": (tag("extension", list="x[0..1]", supports="(0,*) (*, 1)(7,7)"), lambda a, b, c, d: a == 0 or b == 1),
    "ranges": (
        tag("extension", list="x[0..1]", supports="(1..2,{0,3})(0,1)"),
        lambda a, b, c, d: (a in (1, 2) and b in (0, 3)) or (a, b) == (0, 1),
    ),
    "conflicts": (
        tag("extension", list="x[0..1]", conflicts="(1..2,*)(0,1)"),
        lambda a, b, c, d: a not in (1, 2) and (a, b) != (0, 1),
    ),
    "no supports": (tag("extension", list="x[0..1]", supports=""), lambda *x: False),
    "regular": (
        tag("regular", list="x[]", transitions="(a,0,a)(a,1,a)(a,1,b)(b,2,b)", start="a", final="b"),
        lambda *x: any(x[k] == 1 and set(x[:k]) <= {0, 1} and set(x[k + 1 :]) <= {2} for k in range(4)),
    ),
    "mdd": (
        tag("mdd", list="x[0..1]", transitions="(a,2,t)(r,0,a)(r,1,b)(b,3,t)"),
        lambda *x: x[:2] in ((0, 2), (1, 3)),
    ),
    "instantiation": (tag("instantiation", list="x[]", values="2x2 * 1"), lambda a, b, c, d: (a, b, d) == (2, 2, 1)),
    "clause": ("<clause> eq(x[0],1) not(eq(x[1],2)) </clause>", lambda a, b, c, d: a == 1 or b != 2),
    "except": (tag("allDifferent", list="x[]", except_="0 3"), lambda *x: distinct(v for v in x if v in (1, 2))),
    "lists": (
        tag("allDifferent", list="x[0..1]", list_="x[2..3]", except_="(0,0)"),
        lambda *x: x[:2] != x[2:] or not any(x),
    ),
    "matrix": (tag("allDifferent", matrix=SQUARE), lambda a, b, c, d: a != b != d != c != a),
    "expressions": (
        "<allDifferent> x[0] add(x[1], 1) dist(x[2],x[3]) </allDifferent>",
        lambda a, b, c, d: distinct([a, b + 1, abs(c - d)]),
    ),
    "allEqual": (tag("allEqual", list="x[]", except_="1"), lambda *x: len(set(x) - {1}) <= 1),
    "ordered": (tag("ordered", list="x[0..2]", lengths="x[3] -1", operator="ge"), lambda a, b, c, d: a + d >= b > c),
    "case": ('<ordered case="increasing"> x[] </ordered>', lambda *x: list(x) == sorted(x)),
    "lex": (tag("lex", list="x[0..1]", list_="x[2..3]", operator="gt"), lambda *x: x[:2] > x[2:]),
    "lex limit": (tag("lex", list="x[0..1]", list_="2 1", operator="le"), lambda *x: x[:2] <= (2, 1)),
    "lex matrix": (tag("lex", matrix=SQUARE, operator="lt"), lambda a, b, c, d: (a, b) < (c, d) and (a, c) < (b, d)),
    "precedence": (tag("precedence", list="x[]", values="3 1"), lambda *x: 1 not in x or 3 in x[: x.index(1)]),
    "covered": (
        '<precedence><list>x[]</list><values covered="true">0 1 2</values></precedence>',
        lambda *x: [v for v in firsts(x) if v < 3] == [0, 1, 2],
    ),
    "sum": (
        tag("sum", list="x[0..2]", coeffs="2 -1 x[3]", condition="(notin,1..4)"),
        lambda a, b, c, d: not 1 <= 2 * a - b + c * d <= 4,
    ),
    "count": (
        tag("count", list="x[0..2]", values="x[3] 0", condition="(in,{0,2})"),
        lambda *x: sum(v in (x[3], 0) for v in x[:3]) in (0, 2),
    ),
    "nValues": (
        tag("nValues", list="x[0..2]", except_="0", condition="(eq,x[3])"),
        lambda *x: len(set(x[:3]) - {0}) == x[3],
    ),
    "wide nValues": (
        tag("nValues", list="mul(x[0],50) mul(x[1],25)", except_="0", condition="(eq,x[2])"),
        lambda a, b, c, d: len({2 * a, b} - {0}) == c,
    ),
    "cardinality": (
        '<cardinality><list>x[0..2]</list><values closed="true">0 2</values><occurs>1..2 x[3]</occurs></cardinality>',
        lambda *x: set(x[:3]) == {0, 2} and x[:3].count(2) == x[3],
    ),
    "maximum": (
        '<maximum><list startIndex="1">x[0..2]</list><index rank="last">x[3]</index></maximum>',
        lambda *x: x[3] == max((x[k], k + 1) for k in range(3))[1],
    ),
    "minimumArg": (
        tag("minimumArg", 'rank="first"', list="x[0..2]", condition="(eq,x[3])"),
        lambda *x: x.index(min(x[:3])) == x[3],
    ),
    "maximumArg": (tag("maximumArg", list="x[]", condition="(gt,1)"), lambda *x: max(x) in x[2:]),
    "element": (
        '<element><list startIndex="1">x[0..1] 2</list><index rank="first">x[2]</index><value>x[3]</value></element>',
        lambda a, b, c, d: d in (a, b, 2) and (a, b, 2).index(d) + 1 == c,
    ),
    "member": (tag("element", list="x[0..2]", value="x[3]"), lambda *x: x[3] in x[:3]),
    "element matrix": (
        tag("element", matrix="(1,2)(3,0)(2,2)", index="x[0] x[1]", condition="(lt,x[2])"),
        lambda a, b, c, d: a < 3 and b < 2 and [[1, 2], [3, 0], [2, 2]][a][b] < c,
    ),
    "channel": ("<channel> x[] </channel>", lambda *x: all(x[x[k]] == k for k in range(4))),
    "channel from 1": (
        '<channel><list startIndex="1">x[0..1]</list><list>x[2..3]</list></channel>',
        lambda *x: x in ((0, 1, 1, 2), (1, 0, 2, 1)),
    ),
    "channel value": (
        tag("channel", list="eq(x[0],1) eq(x[1],1)", value="x[2]"),
        lambda a, b, c, d: (a == 1, b == 1, c) in ((1, 0, 0), (0, 1, 1)),
    ),
    "circuit": ("<circuit> x[] </circuit>", lambda *x: cycle_length(x) > 0),
    "circuit size": (tag("circuit", list="x[0..2]", size="x[3]"), lambda *x: 0 < cycle_length(x[:3]) == x[3]),
    "stretch": (
        tag("stretch", list="x[]", values="0 1 2", widths="1..2 2..3 1", patterns="(0,1)(1,2)(2,0)"),
        lambda *x: (
            all(n in {0: (1, 2), 1: (2, 3), 2: (1,), 3: ()}[v] for v, n in runs(x))
            and all(q in (p, (p + 1) % 3) for p, q in pairwise(x))
        ),
    ),
    "noOverlap": (
        tag("noOverlap", origins="x[0..1]", lengths="x[2..3]"),
        lambda a, b, c, d: c * d == 0 or apart(a, c, b, d),
    ),
    "zero counts": (
        tag("noOverlap", 'zeroIgnored="false"', origins="x[0..1]", lengths="x[2..3]"),
        lambda a, b, c, d: apart(a, c, b, d),
    ),
    "boxes": (
        tag("noOverlap", origins=SQUARE, lengths="(2,1)(x[0],2)"),
        lambda a, b, c, d: a == 0 or apart(a, 2, c, a) or apart(b, 1, d, 2),
    ),
    "cumulative": (
        tag(
            "cumulative",
            origins="x[0..1]",
            lengths="2 1",
            ends="x[2] add(x[1],1)",
            heights="1 2",
            condition="(lt,x[3])",
        ),
        lambda a, b, c, d: c == a + 2 and d == 3 and apart(a, 2, b, 1),
    ),
    "cumulative in": (
        tag("cumulative", origins="x[0..1]", lengths="x[2..3]", heights="1x2", condition="(ne,1)"),
        lambda a, b, c, d: c == d and (a == b or c == 0),
    ),
    "used bins": (
        tag("binPacking", list="x[]", sizes="1 2 3 1", condition="(ge,3)"),
        lambda *x: all(load(x, [1, 2, 3, 1], k) >= 3 for k in x),
    ),
    "loads": (
        tag("binPacking", list="x[0..2]", sizes="1 2 3", loads="x[3] 3"),
        lambda *x: [load(x[:3], [1, 2, 3], k) for k in (0, 1)] == [x[3], 3],
    ),
    "knapsack": (
        tag("knapsack", list="x[0..1]", weights="2 3", condition="(le,7)", profits="3 1", condition_="(ge,x[2])"),
        lambda a, b, c, d: 2 * a + 3 * b <= 7 and 3 * a + b >= c,
    ),
    "flow": (
        tag("flow", list="x[0..2]", balance="2 0 -2", arcs="(1,2)(2,3)(1,3)", weights="1 1 1", condition="(eq,x[3])"),
        lambda a, b, c, d: a == b and a + c == 2 and a + b + c == d,
    ),
    "group": (
        "<block><group><sum><list>%...</list><condition>(lt,%0)</condition></sum>"
        "<args>x[]</args><args>2 x[1] mul(x[2],2)</args></group></block>",
        lambda a, b, c, d: b + c + d < a and b + 2 * c < 2,
    ),
    "rest in a formula": (
        f"<group>{formula('eq(add(%...),%0)')}<args>x[]</args></group>",
        lambda a, b, c, d: a == b + c + d,
    ),
    "shared table": (
        f"<group>{tag('extension', list='%1 %0', supports='(0,1)(2,*)')}"
        "<args>x[0..1]</args><args>x[3] x[2]</args></group>",
        lambda a, b, c, d: all(p == (0, 1) or p[0] == 2 for p in ((b, a), (c, d))),
    ),
    "slide": (
        f"<slide><list>x[]</list>{formula('le(add(%0,%1),%2)')}</slide>",
        lambda a, b, c, d: a + b <= c and b + c <= d,
    ),
    "circular": (
        f'<slide circular="true"><list offset="3">x[]</list>{formula("lt(%0,%1)")}</slide>',
        lambda a, b, c, d: d < a < b,
    ),
    "two lists": (
        f"<slide><list>x[0..1]</list><list>x[2..3]</list>{formula('lt(%0,%1)')}</slide>",
        lambda a, b, c, d: a < c and b < d,
    ),
    "alias": (
        '<extension><list>x[0..1]</list><supports id="t">(0,1)(1,2)</supports></extension>'
        '<extension><list>x[2..3]</list><supports as="t"/></extension>',
        lambda a, b, c, d: a + 1 == b < 3 and c + 1 == d < 3,
    ),
}
USES_ALL = tag("sum", list="x[]", condition="(ge,0)")  # so that every variable counts


def every_global():
    """A model that makes the writer use each of its constraints."""
    model = Model()
    x = model.int_vars("x", 4, range(4))
    y = model.int_vars("y", 4, range(4))
    z = model.int_var("c_0", range(-2, 3))
    model.int_var("in no constraint", [1, 5])
    model.circuit(x)
    model.inverse(x, y)
    model.lex_less(x[:2], y[:2], or_equal=True)
    model.all_different([x[0], x[1] + 4, z])
    model.table([x[0], z], [(1, 2), (2, -2)], forbidden=True)
    model.table([y[0], z], [(None, 0), (3, None), (2, -1)])
    model.regular(x, [(0, value, 0) for value in range(4)], 0, [0])
    model.no_overlap(y, [1, 1, 1, 1])
    model.no_overlap(x[:2], [abs(z), 1])
    model.cumulative(x, [2, 2, 1, 1], [1, 1, 1, 2], 3)
    model.add((element(y, x[2]) * z <= maximum(x[1:]) - minimum(y[1:])) | (x[0] + y[1] + z == 4), z // 2 <= x[3] % 2)
    return model
