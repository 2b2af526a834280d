"""A general solver with a fault planted in it, and a model that shows each fault."""

FAULTY = """
from solvers import GeneralSolver, flat, get_solver

class Faulty(GeneralSolver):
    takes = (flat.AllDifferent, flat.Circuit)

    def translate(self, model):
        {fault}
        return get_solver("backtracking").translate(model)
"""
FAULTS = {
    "ignores sums": "model.constraints = [c for c in model.constraints if not isinstance(c, flat.Linear)]",
    "crashes on products": "assert not any(isinstance(c, flat.Product) for c in model.constraints), 'a product'",
}
MODEL = """
from solvers import Model

def model(n):
    m = Model()
    x = m.int_vars("x", n, range(n))
    m.all_different(x)
    m.add(x[0] + 2 * x[1] + x[2] <= 6, x[3] != 1, abs(x[1] * x[4] - 3) >= 1)
    m.search(x, order="first-fail")
    return m
"""


def model_from(text):
    names = {}
    exec(text, names)
    return names["model"]
