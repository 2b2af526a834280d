from itertools import combinations, product
from random import Random

import pytest

from experiments.proofs.drat import Rejected, check, parse
from solvers.backends.sat.engines import Cadical

SQUARE = "1 2 0\n-1 2 0\n1 -2 0\n-1 -2 0\n"


def verdict(formula, proof):
    try:
        check(parse(formula.encode(), "formula"), parse(proof.encode(), "proof"))
    except Rejected as rejection:
        return str(rejection)
    return "holds"


def text_of(clauses):
    return "".join(" ".join(map(str, [*clause, 0])) + "\n" for clause in clauses)


@pytest.mark.parametrize(
    ("formula", "proof", "expected"),
    [
        (SQUARE, "2 0\n0\n", "holds"),
        (SQUARE, "c a comment\r\n\r\n  2\t2 0\r\nd 2 1 0\r\n0", "holds"),
        (SQUARE, "0\n", "step 1 of"),
        (SQUARE, "2 0\n", "cut off"),
        (SQUARE, "", "cut off"),
        (SQUARE, "2 0\n-1", "proof:2: this is not a clause"),
        (SQUARE, "d 2 1 0\n2 0\n0\n", "step 2 of"),  # it needs the deleted clause
        (SQUARE + "1 2 0\n", "d 2 1 0\n2 0\n0\n", "holds"),  # one copy is left
        (SQUARE + "1 2 0\n", "d 2 1 0\nd 1 2 0\n2 0\n0\n", "step 3 of"),
        (SQUARE, "2 1 0\nd 2 1 0\nd 1 3 0\n1 2 0\nd 1 2 0\n2 0\n0\n", "holds"),
        (SQUARE, "d 0\n1 -1 0\n2 0\n0\n", "holds"),
        (SQUARE, "d 1 3 0\n2 0\n0\n", "holds"),
        (SQUARE, "3 0\n-4 1 0\n2 0\n0\n", "holds"),  # RAT on new variables
        (SQUARE, "3 0\n-3 0\n0\n", "step 2 of"),
        ("1 0\n", "d 1 0\n-1 0\n0\n", "step 2 of"),  # the unit is kept, so its opposite is not RAT
        ("1 0\n-1 2 0\n", "d -1 2 0\n-2 0\n0\n", "step 2 of"),
        ("0\n", "0\n", "holds"),
        ("", "0\n", "step 1 of"),
        ("1 -1 0\n", "0\n", "step 1 of"),
        (SQUARE, "999999999 0\n2 0\n0\n", "far past"),
        (SQUARE, "4294967298 0\n0\n", "not a clause"),
        (SQUARE, "2 0 0\n", "not a clause"),
        (SQUARE, "2 d 0\n0\n", "not a clause"),
        (SQUARE, "a\x04\x00", "not a clause"),
    ],
)
def test_verdicts(formula, proof, expected):
    assert expected in verdict(formula, proof)


def test_a_solvers_proof_holds_for_its_own_formula_only(tmp_path):
    holes = [[6 * pigeon + hole for hole in range(1, 7)] for pigeon in range(7)]
    clauses = holes + [[-a, -b] for hole in zip(*holes, strict=True) for a, b in combinations(hole, 2)]
    assert Cadical.refute(clauses, tmp_path / "proof")
    proof = (tmp_path / "proof").read_text()
    assert "\nd " in proof
    assert verdict(text_of(clauses), proof) == "holds"
    for index in range(0, len(clauses), 7):  # without any one clause, the pigeons fit
        assert "does not follow" in verdict(text_of(clauses[:index] + clauses[index + 1 :]), proof)


def propagates_to_conflict(clauses, true):
    true = set(true)
    while not any(-literal in true for literal in true):
        left = [{literal for literal in clause if -literal not in true} for clause in clauses]
        if not all(left):
            return True
        units = {literal for clause in left if len(clause) == 1 for literal in clause}
        if units <= true:
            return False
        true |= units
    return True


def is_drat_lemma(clauses, lemma):
    opposite = [-literal for literal in lemma]
    if propagates_to_conflict(clauses, opposite):
        return True
    others = [[-literal for literal in clause if literal != -lemma[0]] for clause in clauses if -lemma[0] in clause]
    return all(propagates_to_conflict(clauses, opposite + other) for other in others)


def random_clause(random, lengths):
    return [random.choice([-1, 1]) * random.randint(1, 6) for _ in range(random.choice(lengths))]


def test_it_stops_at_the_first_lemma_that_the_definition_rejects():
    stops = set()
    for seed in range(1500):
        random = Random(seed)
        formula = [random_clause(random, [2, 3, 3, 4]) for _ in range(random.randint(4, 22))]
        lemmas = [random_clause(random, [1, 2, 3, 4]) for _ in range(8)]
        valid = [is_drat_lemma(formula + lemmas[:index], lemma) for index, lemma in enumerate(lemmas)]
        valid.append(propagates_to_conflict(formula + lemmas, []))
        expected = "holds" if all(valid) else f"step {valid.index(False) + 1} of"
        assert expected in verdict(text_of(formula), text_of([*lemmas, []])), seed
        stops.add(expected)
    assert len(stops) == 10


def test_no_mix_of_lemmas_and_deletions_refutes_a_formula_that_has_a_model():
    """Each step that the checker lets through is kept, and the next is tried after it."""
    for seed in range(60):
        random = Random(seed)
        model = random.choice(list(product(*[(v, -v) for v in range(1, 7)])))
        clauses = [random_clause(random, [1, 2, 2, 3, 3]) for _ in range(20)]
        clauses = [clause for clause in clauses if set(clause) & set(model)]
        formula, proof = text_of(clauses), ""
        for _ in range(60):
            if random.random() < 0.4:
                proof += "d " + text_of([random.choice(clauses)])
            elif "cut off" in verdict(formula, proof + text_of([lemma := random_clause(random, [1, 1, 2])])):
                proof += text_of([lemma])
                clauses.append(lemma)
        assert "does not follow" in verdict(formula, proof + "0\n"), seed
