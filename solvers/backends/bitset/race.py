"""Which order to count in, where the model's hint leaves that open.

A steady order brings the same parts up again, so it suits the cache. An order that follows failures can be far better
on a hard model. So two counts begin side by side, and the one that finds solutions faster goes on. A scout runs too,
until it has one: a search with restarts, which is the quickest way to find that there is nothing to count.
"""

from solvers.backends.bitset.driver import Driver

_LAP = 500_000  # steps of work
_FEWEST_LAPS = 3
_MOST_LAPS = 200  # once a solution is known
_ENOUGH = 50  # solutions, to judge a rate by
_LEAD = 2  # that the weighted order needs, since it costs more and spoils the cache


def race(steady: Driver, weighted: Driver, scout: Driver) -> Driver | None:
    """Returns the count that has finished or should go on, or None if there is no solution."""
    scout.begin_search({}, restarts=True)
    scout.search_on(1, _LAP)
    weighted.engine.weights[:] = scout.engine.weights
    steady.begin_count({})
    weighted.begin_count({})
    laps = 0
    while laps < _MOST_LAPS:
        if scout.engine.found:
            laps += 1
        elif scout.engine.is_exhausted:
            return None
        else:
            scout.search_on(1, 2 * _LAP)
            laps += max(steady.engine.seen, weighted.engine.seen) >= _ENOUGH
        if steady.count_on(_LAP):
            return steady
        if not _is_at_ease(steady) and weighted.count_on(_LAP):
            return weighted
        if laps >= _FEWEST_LAPS and max(steady.engine.seen, weighted.engine.seen) >= _ENOUGH:
            break
    is_ahead = weighted.engine.seen * steady.engine.work >= _LEAD * steady.engine.seen * weighted.engine.work
    return weighted if is_ahead and weighted.engine.work and not _is_at_ease(steady) else steady


def _is_at_ease(steady: Driver) -> bool:
    """Whether its cache is paying, or it has too few failures to learn from."""
    engine = steady.engine
    return engine.credit > _LEAD * engine.work or 10 * engine.failures < engine.nodes
