"""One problem of each shape that release 1.0 could store. fingerprints.json has the hashes that it gave them."""

from solvers import KnightsTour, Model, Queens, Sudoku, WordSearch


def model_of(domains, constrain=lambda model, *variables: None):
    model = Model()
    constrain(model, *(model.int_var(name, domain) for name, domain in domains.items()))
    return model


THREE = {"x": range(3), "y": [5, -1, 2], "it's": range(8, 0, -3)}
PROBLEMS = {
    "queens": Queens(8),
    "queens, distinct": Queens(8, distinct=True),
    "queens, one placed": Queens(8, ["b4"]),
    "queens, placed and blocked": Queens(8, ["b4", "d5"], ["a1", "h2"]),
    "sudoku": Sudoku([[1, 0, 0, 0]] + [[0] * 4] * 3),
    "sudoku, tall boxes": Sudoku([[0] * 6] * 6, (3, 2)),
    "word": WordSearch("Ab/ba", "aB"),
    "word, accented": WordSearch("é'/ßx", "É'", "king"),
    "word, one cell": WordSearch("a", "a", "straight"),
    "tour": KnightsTour(5),
    "tour, closed from a square": KnightsTour(5, 6, "b2", closed=True),
    "model, empty": Model(),
    "model, odd domains": model_of({"none": [], "one": [7], "wide": range(-5, 3000)}),
    "model, odd name": model_of({"x + 1": range(2), "y": range(2)}, lambda m, x, y: m.all_different([x, y])),
    "all-different": model_of(THREE, lambda m, x, y, z: m.all_different([x, y + 1, z - 2, x])),
    "all-different, short": model_of(THREE, lambda m, x, y, z: (m.all_different([]), m.all_different([x + 1 - 1]))),
    "table": model_of(THREE, lambda m, x, y, z: m.table([y, 1 + x], [(5, 2), (-1, 1), (5, 2)])),
    "table, short": model_of(THREE, lambda m, x, y, z: (m.table([x], [[1]]), m.table([], []))),
    "linear": model_of(THREE, lambda m, x, y, z: m.linear({z: -2, x + 1: 0, x: 3}, ">=", -4)),
    "linear, short": model_of(THREE, lambda m, x, y, z: (m.linear({x: 1}, "==", 1), m.linear({}, "<=", 0))),
    "circuit": model_of(THREE, lambda m, x, y, z: m.circuit([x, y - 1, z])),
    "a puzzle's model": KnightsTour(3, 4, closed=True).to_model(),
}
