"""Model files through the command: parameters, data, several inputs, and mistakes."""

import gzip

import pytest

from solvers import InputError, loading

ANY = """
    from solvers import Model

    def model(**given):
        return Model()
    """
PRODUCT = """
    from solvers import Model

    def model(n, k=2):
        m = Model()
        m.int_var("x", range(n))
        m.int_var("y", range(k))
        return m
    """
LINES = """
    from solvers import Model

    def model(data, times=1):
        m = Model()
        m.int_var("x", range(times * len(data.read_text().split())))
        return m
    """


@pytest.fixture
def read(write):
    def read(source, **flags):
        items = list(loading.read("model", "m.py", flags, write("m.py", source).parent))
        for item in items:
            if isinstance(item, InputError):
                raise item
        return items

    return read


def counts(result):
    return {record["instance"]: record["count"] for record in result.records}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("4..6", [4, 5, 6]),
        ("3,5", [3, 5]),
        ("-2..0, 7,-1", [-2, -1, 0, 7]),
        ("0..25:10", [0, 10, 20]),
        ("0.1..0.9:0.1", [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]),
        ("0..1:.5", [0.0, 0.5, 1.0]),
        ("1e-3,0.50", [0.001, 0.5]),
        ("true,False,1", [True, False, 1]),
        ("dual,../up,a=b", ["dual", "../up", "a=b"]),
    ],
)
def test_values_of_a_parameter(read, text, values):
    instances = read(ANY, param=[f"p={text}"])
    assert repr([instance.parameters["p"] for instance in instances]) == repr(values)
    assert len({instance.label for instance in instances}) == len(values)


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["n"], "NAME=VALUES"),
        (["n="], "n: a value is missing"),
        (["n=3,"], "n: a value is missing"),
        (["n=9..4"], "reversed"),
        (["n=4..x"], "a range is written"),
        (["n=..4"], "a range is written"),
        (["p=0.1..0.9"], "needs a step"),
        (["n=1..5:0"], "above 0"),
        (["p=1e999"], "too large"),
        (["n=4..,2"], "must come last"),
        (["n=4..", "k=1.."], "only one"),
        (["n=1", "n=2"], "n is given twice"),
        (["data=x"], "--data"),
    ],
)
def test_bad_parameters(read, texts, words):
    with pytest.raises(InputError, match=words):
        read(ANY, param=texts)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"size": "3"}, ("m.py:3", 3, "m.py", {"n": 3, "k": 2})),
        ({"param": ["n=3"]}, ("m.py:n=3", 3, "m.py", {"n": 3, "k": 2})),
        ({"param": ["n=3..4", "k=5"]}, ("m.py:k=5,n=3", 3, "m.py:k=5", {"n": 3, "k": 5})),
        ({"param": ["k=5,6", "n=3"]}, ("m.py:k=5,n=3", 5, "m.py:n=3", {"n": 3, "k": 5})),
        ({"param": ["k=5,6", "n=3,4"]}, ("m.py:k=5,n=3", None, "m.py", {"n": 3, "k": 5})),
        ({"size": "3..4", "param": ["k=5,6"]}, ("m.py:3:k=5", 3, "m.py:k=5", {"n": 3, "k": 5})),
    ],
)
def test_labels_and_series(read, flags, expected):
    first = read(PRODUCT, **flags)[0]
    assert (first.label, first.size, first.family, first.parameters) == expected


def test_every_combination_is_counted(cpbench, write):
    write("m.py", PRODUCT)
    result = cpbench("count", "model", "m.py", "--param", "n=2..3", "--param", "k=5,7", "-b", "backtracking", "--json")
    assert counts(result) == {"m.py:k=5,n=2": 10, "m.py:k=7,n=2": 14, "m.py:k=5,n=3": 15, "m.py:k=7,n=3": 21}


def test_a_parameter_with_no_end_stops_at_the_first_limit(cpbench, write):
    write("m.py", PRODUCT.replace("m = Model()", "m = Model()\n        while n > 2: pass"))
    result = cpbench("count", "model", "m.py", "--param", "n=1..", "-b", "backtracking", "--timeout", 1, "--json")
    assert (result.code, counts(result)) == (3, {"m.py:n=1": 2, "m.py:n=2": 4, "m.py:n=3": None})
    assert [record["parameters"] for record in result.records[1:]] == [{"n": 2, "k": 2}, {"n": 3}]


@pytest.mark.slow
def test_too_many_combinations_are_refused_before_any_is_built(cpbench, write):
    write("m.py", "raise SystemExit('it was built')")
    command = ["compare", "model", "m.py", "--param", "p=0.001..1:0.001", "--param"]
    assert cpbench(*command, "n=1..201").is_refusal("at most 200,000")
    assert cpbench(*command, "n=1..101", "--data", "m.py", "--data", "./m.py").is_refusal("at most 200,000")
    assert cpbench(*command, "n=1..200").is_refusal("it was built")


def test_each_data_file_is_an_instance_and_a_broken_one_spares_the_rest(cpbench, write):
    write("m.py", LINES)
    write("a/x.txt", "1")
    write("b/x.txt", "1 2")
    write("b/y.txt", "1 2 3")
    data = [word for path in ("a/x.txt", "gone.txt", "b/x.txt", "b/y.txt") for word in ("--data", path)]
    result = cpbench("count", "model", "m.py", *data, "-b", "backtracking", "--json")
    assert counts(result) == {"m.py:a/x.txt": 1, "m.py:b/x.txt": 2, "m.py:y.txt": 3}
    assert result.is_refusal("gone.txt")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a.opb", "OPB .* is not supported"),
        ("a.WCNF.gz", "WCNF .* is not supported"),
        ("a.col", "colouring --data"),
        ("a.dzn", "MiniZinc model; .* --data"),
        ("a.json", "--data .* .fzn.json"),
        ("a.txt", "a model file ends in .py"),
        ("a.py.bak", "a model file ends in .py"),
        ("a.gz", "a model file ends in .py"),
    ],
)
def test_only_a_python_file_is_run(write, name, words):
    code = b"open(__file__ + '.ran', 'w')\nfrom solvers import Model\nmodel = Model()\n"
    folder = write(name, gzip.compress(code) if name.endswith(".gz") else code).parent
    write("plain", code)
    refusal, instance = loading.read("model", [name, "plain"], {}, folder)
    with pytest.raises(InputError, match=f"^{name}: .*{words}"):
        raise refusal
    assert instance.label == "plain"
    assert [path.name for path in folder.glob("*.ran")] == ["plain.ran"]


def test_several_files(cpbench, write):
    for name in ("a/m.py", "b/m.py", "other.py"):
        write(name, PRODUCT)
    write("broken.py", "1 / 0")
    flags = ["--size", "2..3", "-b", "backtracking", "--json"]
    result = cpbench("count", "model", "a/m.py", "broken.py", "b/m.py", *flags)
    assert counts(result) == {"a/m.py:2": 4, "a/m.py:3": 6, "b/m.py:2": 4, "b/m.py:3": 6}
    assert result.is_refusal("broken.py:1: ZeroDivisionError")
    result = cpbench("compare", "model", "a/m.py", *flags, "other.py", "--repeats", 1)
    assert counts(result) == {"m.py:2": 4, "m.py:3": 6, "other.py:2": 4, "other.py:3": 6}
    assert cpbench("count", "model", "a/m.py", "other.py", "--size", "2..").is_refusal("no end takes one model")
    assert cpbench("count", "queens", "4", "5").is_refusal("unexpected argument '5'")


@pytest.mark.slow
def test_parameters_and_data_in_a_suite(cpbench, write):
    write("s/lines.py", LINES)
    write("s/product.py", PRODUCT)
    write("s/D/1", "1")
    write("s/D/2", "1 2")
    suite = """
        backends = ["backtracking"]
        repeats = 1
        [[instances]]
        problem = "model"
        input = "lines.py"
        data = "D/*"
        param = {times = 10}
        [[instances]]
        problem = "model"
        input = "product.py"
        param = {n = "2..3", k = [5, 7]}
        """
    result = cpbench("run", write("s/suite.toml", suite), "--out", "out", "--json")
    assert list(counts(result).values()) == [10, 20, 10, 14, 15, 21]
    write("s/suite.toml", suite.replace("[5, 7]", "[[5], 7]"))
    assert cpbench("run", "s/suite.toml", "--out", "out").is_refusal("[[instances]] 2", "the parameter k")


MISTAKEN = """
    from solvers import Model

    def model(n: int, width=3):
        m = Model()
        x, y = m.int_vars("x", 2, range(n))
        {}
        return m
    """


@pytest.mark.parametrize(
    ("line", "flags", "words"),
    [
        ("m.add(x <= 1.5)", "--size 3", ["m.py:6:", "1.5"]),
        ("m.add(x / 2 == y)", "--size 3", ["m.py:6:", "float"]),
        ("m.add(x * width <= y)", "--size 3 --param width=0.5", ["m.py:6:", "0.5"]),
        ("m.add(x < Model().bool_var('z'))", "--size 3", ["m.py:6:", "'z' belongs to another model"]),
        ("m.add(n > 2)", "--size 3", ["m.py:6:", "a plain True"]),
        ("m.add(x * y * x == 1)", "--size 2000000000", ["m.py:6:", "overflow"]),
        ("m.add(0 <= x <= 1)", "--size 3", ["m.py:6:", "(a <= x) & (x <= b)"]),
        ("", "--param n=1..9 --param widht=2", ["m.py:3:", "unknown parameter 'widht'", "'width'"]),
        ("", "--param width=1..9", ["m.py:3:", "the parameter n is missing"]),
        ("", "--param n=many", ["m.py:3:", "n must be a whole number, not many"]),
        ("", "--param n=3 --size 3", ["m.py:3:", "--size gives n"]),
        ("", "--size 3 --data m.py", ["m.py:3:", "takes no --data"]),
    ],
)
def test_a_mistake_gets_one_line_with_its_place(cpbench, write, line, flags, words):
    write("m.py", MISTAKEN.format(line))
    assert cpbench("count", "model", "m.py", *flags.split()).is_refusal(*words)


def test_a_warning_is_one_note(cpbench, write):
    write("m.py", MISTAKEN.format("m.add(v == n or x < y for v in (x, y))"))
    result = cpbench("count", "model", "m.py", "--size", "2..4", "-b", "backtracking")
    [note] = result.err.splitlines()
    assert note.startswith("note: m.py:6: Python takes x[0] == 2 for False")
    assert result.code == 0
