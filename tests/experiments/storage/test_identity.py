import json

from experiments import compare, load
from experiments.storage.identity import fingerprint, was_stored_as
from solvers import Model, Problem


class Pairs(Problem):
    """A user's problem, with the default repr and so a memory address in it."""

    name = "pairs"
    label = "pairs"
    model_size = 10

    def __init__(self, n):
        self.n = n

    def violation(self, solution):
        return "they are equal" if solution[0] == solution[1] else None

    def to_model(self):
        model = Model()
        model.all_different([model.int_var(name, range(self.n)) for name in "xy"])
        return model

    def miniature(self):
        return type(self)(2)


def lookalikes():
    for pick in (lambda x, named: x + 1, lambda x, named: named):
        model = Model()
        x, named, y = (model.int_var(name, range(2)) for name in ("x", "x + 1", "y"))
        model.all_different([pick(x, named), y])
        yield model


def test_a_users_problem_is_known_by_its_content():
    one, same, other = Pairs(3), Pairs(3), Pairs(4)
    assert fingerprint(one) == fingerprint(same) != fingerprint(other)


def test_a_users_problem_may_state_its_identity():
    class Stated(Pairs):
        def identity(self):
            return {"n": self.n // 2, "tags": {"b", "a"}}

        def __repr__(self):
            return "the same for all"

    assert fingerprint(Stated(4)) == fingerprint(Stated(5)) != fingerprint(Stated(6))


def test_a_name_is_not_taken_for_a_term():
    by_term, by_name = lookalikes()
    assert fingerprint(by_term) != fingerprint(by_name)
    assert fingerprint(by_term).startswith("2:")


def test_a_folder_with_an_ambiguous_old_hash_still_resumes(tmp_path):
    model, _ = lookalikes()
    old = "0c9497d94afc67bc"  # from release 1.0
    assert was_stored_as(model, old)
    compare([model], ["sat"], repeats=1, out=tmp_path)
    instances = tmp_path / "instances.jsonl"
    instances.write_text(json.dumps(json.loads(instances.read_text()) | {"fingerprint": old}) + "\n")
    compare([model], ["sat"], repeats=1, out=tmp_path)
    assert load(tmp_path)["instance"].tolist() == ["model"]
