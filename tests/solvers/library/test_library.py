"""The shipped models, against their published answers and against brute force over their statements."""

import json
from itertools import combinations, permutations, product
from random import Random

import pytest

from solvers import InputError, get_solver, loading
from solvers.formats.graph import read_graph
from solvers.formats.jobs import read_jobs

CPSAT = get_solver("cpsat")
GRAPH = "c A wheel with five spokes, and a vertex apart\np edge 7 10\n" + "".join(
    f"e {i} {i % 5 + 1}\ne {i} 6\n" for i in range(1, 6)
)
SHOP = " +++++\n\n instance tiny\n\n +++++\n Three jobs, 2 machines\n 3 2\n 0 3 1 2\n 1 4 0 1\n 0 2 1 3\n +++++\n"


def shipped(name, data=None, **parameters):
    flags = {"param": [f"{key}={value}" for key, value in parameters.items()], "data": [str(data)] if data else []}
    [made] = loading.read("model", name, flags)
    if isinstance(made, InputError):
        raise made
    return made.problem


@pytest.mark.parametrize("backend", ["cpsat", "sat", "backtracking", "python-constraint"])
@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("langford", [0, 0, 2, 2, 0]),
        ("costas", [1, 2, 4, 12, 40]),
        ("all-interval", [1, 2, 4, 4, 8, 24]),
        ("latin-square", [1, 2, 12]),
        ("magic-square", [1, 0, 8]),
        ("magic-sequence", [0, 0, 0, 2, 1, 0, 1]),
        ("grid-colouring", [3, 18, 246]),
    ],
)
def test_counts_from_the_smallest_size(backend, name, counts):
    assert [get_solver(backend).count(shipped(name, n=n)) for n in range(1, len(counts) + 1)] == counts


def test_shortest_rulers():
    best = [CPSAT.optimize(shipped("golomb", n=n)) for n in range(1, 8)]
    assert [one.objective for one in best] == [0, 1, 3, 6, 11, 17, 25]
    assert best[3].solution == (0, 1, 4, 6)


def test_the_implied_constraints_lose_no_ruler():
    rulers = [(0, *marks) for marks in combinations(range(1, 17), 3)]
    valid = [ruler for ruler in rulers if len({b - a for a, b in combinations(ruler, 2)}) == 6]
    assert set(CPSAT.solutions(shipped("golomb", n=4))) == {ruler for ruler in valid if ruler[1] < ruler[3] - ruler[2]}


def test_designs():
    assert CPSAT.count(shipped("bibd", v=7)) == 1
    assert CPSAT.count(shipped("bibd", v=8)) == 0
    assert CPSAT.count(shipped("bibd", v=4, meetings=2, ordered=False)) == 24  # the four triples, in any order
    matrix = next(CPSAT.solutions(shipped("bibd", v=9)))
    blocks = [[point for point in range(9) if matrix[12 * point + block]] for block in range(12)]
    assert sorted(pair for block in blocks for pair in combinations(block, 2)) == list(combinations(range(9), 2))


def test_knapsack():
    random = Random(5).random
    weights, values = ([1 + int(100 * random()) for _ in range(8)] for _ in range(2))
    choices = [[item for item in range(8) if bits[item]] for bits in product((0, 1), repeat=8)]
    fitting = [items for items in choices if sum(weights[item] for item in items) <= round(sum(weights) / 2)]
    model = shipped("knapsack", n=8, seed=5)
    assert CPSAT.count(model) == len(fitting)
    assert CPSAT.optimize(model).objective == max(sum(values[item] for item in items) for items in fitting)


def test_a_quasigroup_with_holes_can_be_completed():
    assert CPSAT.count(shipped("quasigroup-completion", n=3, holes=1)) == 12
    squares = set()
    for seed in range(5):
        [square] = CPSAT.solutions(shipped("quasigroup-completion", n=7, holes=0, seed=seed))
        assert shipped("quasigroup-completion", n=7, seed=seed).is_solution(square)
        assert shipped("latin-square", n=7).is_solution(square)
        squares.add(square)
    assert len(squares) == 5


def test_random_binary_has_a_phase_transition():
    def soluble(tightness):
        models = [shipped("random-binary", n=10, values=5, tightness=tightness, seed=seed) for seed in range(10)]
        return sum(get_solver("backtracking").count(model, limit=1) for model in models)

    assert soluble(0.3) == 10 > soluble(0.48) > soluble(0.7) == 0
    assert CPSAT.count(shipped("random-binary", n=2, density=1, tightness=0.29)) == 71


def test_a_seed_always_gives_the_same_instance():
    assert CPSAT.count(shipped("random-binary", n=6, values=3, seed=1)) == 19
    assert CPSAT.optimize(shipped("knapsack", n=20, seed=1)).objective == 598
    [square] = CPSAT.solutions(shipped("quasigroup-completion", n=6, holes=0, seed=1))
    assert square[:12] == (1, 4, 5, 2, 3, 6, 2, 5, 6, 1, 4, 3)


@pytest.mark.parametrize(
    ("name", "parameters", "words"),
    [
        ("langford", {"n": 0}, "langford: n must be at least 1, not 0"),
        ("costas", {"n": 2.5}, "costas: n must be a whole number, not 2.5"),
        ("golomb", {"n": True}, "n must be a whole number, not true"),
        ("golomb", {"marks": 5}, "unknown parameter 'marks'; choose from n"),
        ("grid-colouring", {"n": 2, "colors": 3}, "did you mean 'colours'"),
        ("grid-colouring", {"colours": 3}, "the parameter n is missing"),
        ("bibd", {"v": 7, "k": 1}, "k must be at least 2"),
        ("bibd", {"v": 7, "ordered": "no"}, "ordered must be true or false"),
        ("knapsack", {"n": 5, "capacity": 50}, "from 0 to 1, not 50"),
        ("quasigroup-completion", {"n": 5, "seed": -1}, "seed must be at least 0"),
        ("random-binary", {"n": 5, "tightness": "high"}, "tightness must be a number"),
        ("colouring", {}, "needs its data"),
        ("langfrod", {}, "unknown model 'langfrod'; did you mean 'langford'"),
    ],
)
def test_bad_parameters(name, parameters, words):
    with pytest.raises(InputError, match=words):
        shipped(name, **parameters)


def test_colouring(write):
    best = CPSAT.optimize(shipped("colouring", write("wheel.col", GRAPH)))
    assert (best.objective, len(best.solution)) == (4, 7)
    assert CPSAT.optimize(shipped("colouring", write("apart.col", "p edge 3 0"))).objective == 1


def test_job_shop(write):
    jobs = read_jobs(write("shop.txt", SHOP))
    assert jobs == [[(0, 3), (1, 2)], [(1, 4), (0, 1)], [(0, 2), (1, 3)]]

    def makespan(order):
        steps = [iter(job) for job in jobs]
        job_free, machine_free = [0, 0, 0], [0, 0]
        for job in order:
            machine, duration = next(steps[job])
            job_free[job] = machine_free[machine] = max(job_free[job], machine_free[machine]) + duration
        return max(job_free)

    least = min(map(makespan, permutations([0, 0, 1, 1, 2, 2])))
    assert CPSAT.optimize(shipped("job-shop", write("shop.txt", SHOP))).objective == least


@pytest.mark.parametrize(
    "layout",
    ["Nb of jobs, Nb of Machines, seeds and bounds\n 3 2 84 39 10 9\nTimes\n{}\nMachines\n{}\n", "3\t2\n{}\n{}"],
)
def test_taillards_layout(write, layout):
    text = layout.format("3 2\n4 1\n2 3", "1 2\n2 1\n1 2")
    assert read_jobs(write("tai.txt", text)) == read_jobs(write("shop.txt", SHOP))


@pytest.mark.parametrize("edges", [1, 2, 4])
def test_self_loops_are_left_out_with_a_note(cpbench, write, edges):
    graph = write("g.col", f"p edge 2 {edges}\ne 1 2\ne 2 2\ne 2 2\ne 2 1")
    result = cpbench("solve", "model", "colouring", "--data", graph, "-b", "backtracking", "--json")
    assert result.records[0]["objective"] == 2
    assert result.err.count("g.col:3: self-loops are left out") == 1


@pytest.mark.parametrize("header", ["p edge 4 4", "p col 4 2"])
def test_edges_may_be_listed_twice(write, header):
    assert read_graph(write("g.col", f"c\r\n{header}\r\n\r\ne 2 1\r\ne 1 2\ne\t2 3\ne 3 2")) == (4, [(0, 1), (1, 2)])


@pytest.mark.parametrize(
    ("read", "text", "words"),
    [
        (read_graph, "", "bad:1: the file ends with no line"),
        (read_graph, "e 1 2", "bad:1: expected a comment"),
        (read_graph, "p cnf 3 1", "bad:1: expected a comment"),
        (read_graph, "p edge 0 0", "bad:1: a graph has 1 to"),
        (read_graph, "p edge 3 2\ne 1 2", "bad:2: the file ends after 1 of its 2 edges"),
        (read_graph, "p edge 3 1\ne 1 2\ne 2 3", "bad:3: the file has 2 edges"),
        (read_graph, "p edge 3 1\ne 1", "bad:2: expected a comment"),
        (read_graph, "p edge 3 1\ne 1 2 7", "bad:2: expected a comment"),
        (read_graph, "p edge 3 1\nn 1 2", "bad:2: expected a comment"),
        (read_graph, "p edge 3 1\np edge 3 1", "bad:2: expected a comment"),
        (read_graph, "p edge 3 1\ne 0 1", "bad:2: there is no vertex 0"),
        (read_graph, "p edge 3 1\ne 1 4", "bad:2: there is no vertex 4"),
        (read_graph, "p edge 3 2\ne 2 2", "bad:2: the file ends after 1 of its 2 edges"),
        (read_graph, "p edge 3 1\ne 1 1_0", "bad:2: expected a whole number"),
        (read_jobs, "# only\nwords", "bad:2: the file ends with no line"),
        (read_jobs, "2 2 1", "bad:1: expected the numbers of jobs and machines"),
        (read_jobs, "0 2", "bad:1: a job shop needs"),
        (read_jobs, "2 2\n0 1 1 1", "bad:2: the file ends after 1 of its 2 jobs"),
        (read_jobs, "1 2\n0 1 1", "bad:2: a job is 4 numbers"),
        (read_jobs, "1 2\n1 1 2 1", "bad:2: there is no machine 2"),
        (read_jobs, "1 1\n0 -1", "bad:2: expected a whole number"),
        (read_jobs, "1 1\nSteps\n0 1", "bad:2: expected a whole number"),
        (read_jobs, "1 1\nTimes\n0 1", "bad:3: in Taillard's layout a line has as many"),
        (read_jobs, "1 2\n5 6\n0 1", "bad:3: there is no machine 0: they are 1 to 2"),
        (read_jobs, "2 1\nTimes\n5\nMachines\n1\n1", "bad:4: expected a whole number"),
        (read_jobs, "2 2\n5 6\n7 8\n1 2", "bad:4: the file ends after 1 of its 2 lines of machines"),
        (read_jobs, SHOP + SHOP, "bad:14: there is more after job 3"),
    ],
)
def test_a_damaged_data_file_is_refused(write, read, text, words):
    with pytest.raises(InputError, match=words):
        read(write("bad", text))


def test_public_instances_have_their_published_optima(shared_data):
    folder = shared_data / "instances"
    models = {"col": "colouring", "job-shop": "job-shop"}
    answers = {entry.get("file") or "": entry["answer"] for entry in json.loads((folder / "answers.json").read_text())}
    files = [file for file in answers if file.partition("/")[0] in models]
    assert len(files) >= 9
    for file in files:
        assert CPSAT.optimize(shipped(models[file.partition("/")[0]], folder / file)).objective == answers[file]


def test_a_file_wins_over_a_shipped_model_and_a_folder_does_not(cpbench, write):
    write("langford", "import solvers\ndef model(n): return solvers.Model()")
    write("costas/data.txt", "")
    result = cpbench("count", "model", "langford", "costas", "--size", 4, "-b", "backtracking", "--json")
    assert [(record["instance"], record["count"]) for record in result.records] == [("langford:4", 1), ("costas:4", 12)]


def test_the_listing_and_a_copy_of_a_listed_file(cpbench):
    listed = {entry["name"]: entry for entry in cpbench("models", "--json").records}
    assert len(listed) == 14
    assert [name for name, entry in listed.items() if entry["data"]] == ["colouring", "job-shop"]
    grid = listed["grid-colouring"]
    assert grid["parameters"] == {"n": {"type": "int", "default": None}, "colours": {"type": "int", "default": 3}}
    assert "grid-colouring (n, colours=3)\n  Colour an n by n grid" in cpbench("models").out
    assert cpbench("count", "model", grid["file"], "--param", "n=2", "-b", "sat", "--json").record["count"] == 18
