import pytest

from solvers.backends.bitset.propagators.circuit import circuit
from tests.solvers.backends.bitset.propagators.brute_force import check, dense_forms


def is_one_cycle(*successors):
    nodes = range(len(successors))
    if sorted(successors) != list(nodes):
        return False
    visited = {0}
    node = successors[0]
    while node != 0:
        visited.add(node)
        node = successors[node]
    return len(visited) == len(nodes)


@dense_forms
@pytest.mark.parametrize("rows", [False, True])
def test_a_graph_with_missing_arcs(form, rows):
    def state(case):
        case.model.circuit(case.indexes(case.random.choice([4, 5])))
        return is_one_cycle

    check(circuit, form, state, rows)
