"""Magic sequences: CSPLib 19."""

from solvers import InputError, Model


def model(n: int) -> Model:
    """Find n numbers, of which the one in place i says how often i occurs among them.

    A solution is the sequence. Places count from 0.
    """
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}")
    m = Model()
    sequence = m.int_vars("sequence", n, range(n))
    for i in range(n):
        m.add(sequence[i] == sum(number == i for number in sequence))

    # Implied: there are n numbers, and there are two ways to add them up.
    m.add(sum(sequence) == n)
    m.add(sum(i * sequence[i] for i in range(n)) == n)
    m.search(sequence, values="max")
    return m
