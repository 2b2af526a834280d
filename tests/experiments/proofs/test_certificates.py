import json
import shutil
import subprocess
from itertools import product

import pytest

from experiments.fuzzing.random_models import random_mirror, stated
from experiments.proofs import prover
from experiments.proofs.drat import Rejected
from experiments.proofs.prover import write_certificate
from experiments.proofs.verifier import Number, improving, verify
from solvers import InputError, KnightsTour, Model, Queens, Sudoku, WordSearch
from solvers.formats.instance import Instance
from solvers.library import golomb, langford

HARD = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."


def proved(problem, folder):
    folder.mkdir(exist_ok=True)
    write_certificate(Instance(problem.label, problem), folder, print)
    return folder


def small(state):
    model = Model()
    state(model, *model.int_vars("x", 2, range(3)))
    return model


CASES = {
    "queens": (Queens(6), 4, None),
    "no variables": (Queens(0), 1, None),
    "found impossible while flattening": (Queens(4, ["a1"], ["a1"]), 0, None),
    "an empty clause": (small(lambda m, x, y: m.all_different([x, y, *m.int_vars("z", 2, range(3))])), 0, None),
    "unit propagation": (Queens(4, ["a1", "b2"]), 0, None),
    "langford": (langford.model(6), 0, None),
    "sudoku": (Sudoku([[int(c.replace(".", "0")) for c in HARD[r : r + 9]] for r in range(0, 81, 9)]), 1, None),
    "tours": (KnightsTour(3, 4), 16, None),
    "tiles": (WordSearch([["qu", "a"], ["a", "q"]], "qua"), 2, None),
    "free variables": (small(lambda m, x, y: None), 9, None),
    "hidden variables": (small(lambda m, x, y: (m.add(x < y), m.output(x))), 2, None),
    "no outputs": (small(lambda m, x, y: m.output()), 1, None),
    "wide numbers": (
        small(lambda m, x, y: m.maximize(3 * m.int_var("z", range(-5, 10**6)) - 10**9 * x)),
        None,
        2_999_997,
    ),
    "golomb": (golomb.model(5), None, 11),
    "the best that its bits can spell": (small(lambda m, x, y: m.minimize(x)), None, 0),
    "a constant objective": (small(lambda m, x, y: m.maximize(7)), None, 7),
    "a partial objective": (small(lambda m, x, y: m.maximize(-6 // x + y)), None, -1),
    "an objective and no solution": (small(lambda m, x, y: (m.add(x < y, y < x), m.minimize(x))), 0, None),
}


@pytest.mark.parametrize("case", CASES)
def test_what_is_proved(case, tmp_path):
    problem, count, objective = CASES[case]
    claim = verify(proved(problem, tmp_path))
    assert (claim.count, claim.objective) == (count, objective)


@pytest.mark.skipif(not shutil.which("drat-trim"), reason="drat-trim is not installed")
@pytest.mark.parametrize("case", CASES)
def test_drat_trim_accepts_the_files(case, tmp_path):
    command = ["drat-trim", "formula.cnf", "proof.drat"]
    ended = subprocess.run(command, cwd=proved(CASES[case][0], tmp_path), capture_output=True, text=True)
    assert "s VERIFIED" in ended.stdout.splitlines()
    assert ended.returncode == 0


def test_random_models_against_brute_force(tmp_path):
    kinds = set()
    for seed in range(80):
        mirror = random_mirror(seed)
        if mirror.is_wide:
            continue
        claim = verify(proved(stated(mirror), tmp_path))
        expected = (len(mirror.solutions), None)
        if mirror.sense:
            expected = (0, None) if mirror.optimum is None else (None, mirror.optimum)
        assert (claim.count, claim.objective) == expected, seed
        kinds.add((claim.sense, bool(claim.count)))
    assert len(kinds) == 4


@pytest.mark.parametrize("sense", ["minimize", "maximize"])
def test_the_improving_clauses_allow_just_the_better_values(sense):
    objective = Number(-3, [2, -1, 4, 3])
    assignments = list(map("".join, product("01", repeat=4)))
    for best, other in product(assignments, repeat=2):
        true = {variable if digit == "1" else -variable for variable, digit in enumerate(other, 1)}
        gain = (objective.value(other) - objective.value(best)) * (1 if sense == "maximize" else -1)
        assert all(true & set(clause) for clause in improving(objective, sense, best)) == (gain > 0)


def test_the_limit_on_solutions(tmp_path, monkeypatch):
    monkeypatch.setattr(prover, "MOST_SOLUTIONS", 10)
    assert verify(proved(Queens(5), tmp_path)).count == 10
    with pytest.raises(InputError, match="at most 10 solutions"):
        proved(Queens(7), tmp_path)


@pytest.mark.parametrize("puzzle", [Queens(14), KnightsTour(6)], ids=["queens", "tours"])
def test_a_puzzle_past_the_limit_is_refused_before_it_is_encoded(puzzle, tmp_path, monkeypatch):
    monkeypatch.delattr(prover, "Encoding")
    with pytest.raises(InputError, match="at most 10,000 solutions"):
        proved(puzzle, tmp_path)


class Forgery:
    """A certificate's parts, to be changed and saved again."""

    def __init__(self, folder):
        self.folder = folder
        self.record = json.loads((folder / "certificate.json").read_text())
        self.solutions = self.record["solutions"]
        self.clauses = (folder / "formula.cnf").read_text().splitlines()[1:]
        self.proof = (folder / "proof.drat").read_text().splitlines()

    def reason(self):
        (self.folder / "certificate.json").write_text(json.dumps(self.record))
        header = f"p cnf {self.record['variables']} {len(self.clauses)}"
        (self.folder / "formula.cnf").write_text("\n".join([header, *self.clauses]))
        (self.folder / "proof.drat").write_text("\n".join(self.proof))
        with pytest.raises(Rejected) as rejection:
            verify(self.folder)
        return str(rejection.value)


@pytest.fixture
def forgery(tmp_path):
    return Forgery(proved(Queens(7), tmp_path))


def test_a_changed_count(forgery):
    forgery.record["count"] += 1
    assert "the count is 41" in forgery.reason()


def test_a_dropped_solution_however_well_it_is_hidden(forgery):
    forgery.solutions.pop()
    assert "the count is 40" in forgery.reason()
    forgery.record["count"] -= 1
    assert "not those that exclude" in forgery.reason()
    forgery.clauses.pop()
    assert "does not follow" in forgery.reason()


def test_a_dropped_solution_whose_clause_is_passed_off_as_encoding(forgery):
    """That is a true claim about another formula, and only the digest can tell."""
    honest = verify(forgery.folder)
    del forgery.solutions[0]
    forgery.record["count"] -= 1
    forgery.record["encoding_clauses"] += 1
    assert "digest" in forgery.reason()
    del forgery.record["digest"]
    (forgery.folder / "certificate.json").write_text(json.dumps(forgery.record))
    assert verify(forgery.folder).digest != honest.digest


def test_a_certificate_that_is_passed_off_as_another_problems(forgery):
    forgery.record["instance"] = "8"
    assert "digest" in forgery.reason()


def test_an_optimum_that_is_shifted_with_its_objective(tmp_path):
    forgery = Forgery(proved(golomb.model(4), tmp_path))
    forgery.record["objective"] -= 1
    forgery.record["goal"]["low"] -= 1
    assert "digest" in forgery.reason()


def test_an_encoding_that_is_swapped_for_a_contradiction(tmp_path):
    forgery = Forgery(proved(langford.model(6), tmp_path))
    forgery.clauses[:2] = ["1 0", "-1 0"]
    assert "digest" in forgery.reason()


def test_an_invented_solution(forgery):
    forgery.record["count"] += 1
    forgery.solutions.append(dict(forgery.solutions[0]))
    forgery.clauses.append(forgery.clauses[-40])
    assert "solutions 1 and 41 are the same" in forgery.reason()
    forgery.solutions[-1]["values"] = [0] * 7
    assert "solution 41 does not have the values" in forgery.reason()
    forgery.solutions[-1]["assignment"] = "0" * forgery.record["variables"]
    assert "solution 41 breaks clause" in forgery.reason()


def test_a_clause_that_excludes_too_much(forgery):
    forgery.clauses[-1] = forgery.clauses[-1].partition(" ")[2]
    assert "not those that exclude" in forgery.reason()


def test_a_cut_off_proof(forgery):
    forgery.proof = forgery.proof[: len(forgery.proof) // 2]
    assert "cut off" in forgery.reason()
    forgery.proof.append("0")
    assert "does not follow" in forgery.reason()


def test_a_lemma_that_does_not_follow(forgery):
    forgery.proof.insert(0, "1 0")
    assert "step 1 of the proof does not follow" in forgery.reason()


def test_a_proof_of_another_formula(forgery, tmp_path):
    forgery.proof = Forgery(proved(langford.model(6), tmp_path / "other")).proof
    assert "does not follow" in forgery.reason()


def test_a_worse_optimum_however_well_it_is_hidden(tmp_path):
    model = small(lambda m, x, y: (m.add(x != y), m.maximize(2 * x + y)))
    forgery = Forgery(proved(model, tmp_path))
    assert forgery.record["objective"] == 5
    forgery.record["objective"] = 4
    assert "objective is not 4" in forgery.reason()

    engine = prover.Cadical()
    del forgery.clauses[(encoded := forgery.record["encoding_clauses"]) :]
    engine.add([list(map(int, clause.split()[:-1])) for clause in forgery.clauses])
    goal = Number(forgery.record["goal"]["low"], forgery.record["goal"]["bits"])
    truths = engine.solve([bit if (4 - goal.low) >> place & 1 else -bit for place, bit in enumerate(goal.bits)])
    assignment = "".join("01"[literal > 0] for literal in truths)
    forgery.solutions[0] = {"values": [2, 0], "assignment": assignment}
    forgery.clauses[encoded:] = ["1 0", "-1 0"]
    assert "not those that ask for a better objective" in forgery.reason()
    forgery.clauses[encoded:] = [" ".join(map(str, [*each, 0])) for each in improving(goal, "maximize", assignment)]
    assert "does not follow" in forgery.reason()


def places_in(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(1, len(value))):
            yield (*path, key)
            yield from places_in(value[key], (*path, key))


@pytest.mark.parametrize("problem", [Queens(4), golomb.model(3)], ids=["count", "optimum"])
def test_nonsense_in_any_field_that_matters(problem, tmp_path):
    path = proved(problem, tmp_path) / "certificate.json"
    text = path.read_text()
    for *parents, key in places_in(json.loads(text)):
        for nonsense in (-(10**30), 2.5, {"": []}) if key not in ("trusted", "name") else ():
            part = record = json.loads(text)
            for parent in parents:
                part = part[parent]
            part[key] = nonsense
            path.write_text(json.dumps(record))
            with pytest.raises(Rejected):
                verify(tmp_path)


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("certificate.json", "{", "[" * 100_000, "not valid JSON"),
        ("certificate.json", '"count": 2', '"count": true', "count is missing, or is not a whole number"),
        ("certificate.json", '"bits": [', '"bits": [' + "1, " * 100_000, "at most 64 literals"),
        ("formula.cnf", "p cnf", "p dnf", "no header"),
        ("formula.cnf", "\n1 2 3 4 0", "", "clauses of its header"),
        ("formula.cnf", "\n1 2 3 4 0", "\nd 1 2 3 4 0", "clauses of its header"),
        ("formula.cnf", "\n1 2 3 4 0", "\n1 2 3 4 999 0", "past the"),
        ("formula.cnf", "\n1 2 3 4 0", "\n1 2 3 4 " + "9" * 30 + " 0", "formula.cnf:2: this is not a clause"),
    ],
    ids=range(8),
)
def test_a_damaged_file(name, old, new, reason, tmp_path):
    path = proved(Queens(4), tmp_path) / name
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(Rejected, match=reason):
        verify(tmp_path)


@pytest.mark.parametrize(("name", "count", "objective"), [("count", 2, None), ("optimum", None, 3)])
def test_format_1_keeps_opening_however_it_was_saved(name, count, objective, root, tmp_path):
    stored = root / "tests/stored/certificate-1" / name
    for path in stored.iterdir():
        (tmp_path / path.name).write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    for claim in (verify(stored), verify(tmp_path)):
        assert (claim.count, claim.objective) == (count, objective)
