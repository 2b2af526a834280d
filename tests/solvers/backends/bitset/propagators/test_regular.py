from solvers import Model, get_solver
from solvers.backends.bitset.propagators.regular import step
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
def test_a_random_automaton(form):
    def state(case):
        letters = [case.spread * value for value in range(-3, 4)]
        moves = {(q, letter): case.random.randrange(5) for q in range(5) for letter in case.random.sample(letters, 5)}
        case.model.regular(case.integers(4), [(*key, target) for key, target in moves.items()], 0, [1, 3])

        def holds(*word):
            state = 0
            for letter in word:
                state = moves.get((state, letter))
            return state in (1, 3)

        return holds

    check(step, form, state)


def test_words_are_counted_without_listing_by_an_automaton_of_several_words_of_states():
    model = Model()
    digits = model.int_vars("digit", 20, range(10))
    model.regular(
        digits, [(rest, digit, (10 * rest + digit) % 131) for rest in range(131) for digit in range(10)], 0, [0]
    )
    model.search(digits)
    assert get_solver("bitset:threads=1").count(model) == (10**20 - 1) // 131 + 1
