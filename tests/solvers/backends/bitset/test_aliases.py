from itertools import product
from random import Random

from solvers import Model, get_solver


def test_flags_under_several_names_are_listed_and_counted_in_shards():
    merged = 0
    for seed in range(60):
        random = Random(seed)
        model = Model()
        flags = model.int_vars("flag", 8, range(2))
        for _ in range(4):
            x, y = random.sample(flags, 2)
            model.add(x == random.choice([y, 1 - y]))
        for _ in range(2):
            x, y, z, w = random.sample(flags, 4)
            model.add(
                random.choice([(x == 1) | (y == 0) | (z == 1), x + 2 * y - z <= 1, w == (x + y == z), x * y == z])
            )
        model.search(random.sample(flags, 2))
        expected = [values for values in product(range(2), repeat=8) if model.is_solution(values)]
        search = get_solver("bitset:threads=1").prepare(model)
        assert sorted(search.solutions()) == expected, f"seed {seed}"
        assert search.add_up(search.count_shards(search.order()), None) == len(expected), f"seed {seed}"
        merged += bool(expected) and len(search.inner.stages.variables) < len(search.inner.model.domains)
    assert merged > 30
