"""Listing and optimising with a SAT engine."""

from collections.abc import Iterator

from solvers.backends.sat.encoding import Encoding
from solvers.backends.sat.engines import Engine, Session, all_models, session_on
from solvers.flat import FlatModel
from solvers.problem import Solution
from solvers.search.improving import Descent
from solvers.search.splitting import Part, Split, SplitSearch


class SatSearch(SplitSearch):
    """After each solution, a clause rules out its outputs."""

    patience = 300
    projects = True

    def __init__(self, model: FlatModel, encoding: Encoding, engine: Engine, split: Split) -> None:
        super().__init__(model, split)
        self.encoding = encoding
        self.engine = engine
        self.outputs = model.outputs
        self._has_own_enumeration = engine == "pycosat" and not model.hides_choices
        self.tally(variables=encoding.cnf.variables, clauses=len(encoding.cnf.clauses))

    def solutions_in(self, part: Part) -> Iterator[Solution]:
        encoding = self.encoding
        clauses = [
            *self._confining(part),
            *encoding.cnf.clauses,
            *(encoding.excluding(solution, self.outputs) for solution in part.known),
        ]
        if self._has_own_enumeration:
            yield from map(encoding.decode, all_models(clauses))
            return
        session = session_on(self.engine)
        session.add(clauses)
        try:
            while (truths := session.solve()) is not None:
                solution = encoding.decode(truths)
                yield solution
                session.add([encoding.excluding(solution, self.outputs)])
        finally:
            self.tally(**session.counters())

    def _confining(self, part: Part) -> list[list[int]]:
        """The clauses that hold the variables to the part's spans."""
        clauses = []
        for variable, (low, high) in part.spans.items():
            number = self.encoding.numbers[variable]
            if low == high:
                clauses += [[literal] for literal in number.spelling(low)]
            else:
                clauses += number.excluding(number.low - 1, low - 1) + number.excluding(high + 1, number.high + 1)
        return clauses


class SatDescent(Descent):
    """The cost is encoded once. Each ceiling on it is an assumption, so the engine keeps what it has learnt."""

    def __init__(self, model: FlatModel, encoding: Encoding, session: Session) -> None:
        super().__init__(model)
        self._encoding = encoding
        self._total = encoding.total(zip(self.cost.variables, self.cost.coefficients, strict=True))
        self._session = session
        self._clauses_sent = 0
        self.statistics.update(variables=encoding.cnf.variables, clauses=len(encoding.cnf.clauses))

    def solve_within(self, most: int | None) -> Solution | None:
        assumptions = [] if most is None else [self._total.at_most(most)]
        clauses = self._encoding.cnf.clauses
        self._session.add(clauses[self._clauses_sent :])
        self._clauses_sent = len(clauses)
        try:
            truths = self._session.solve(assumptions)
        finally:
            self.statistics.update(self._session.counters())
        if truths is None:
            return None
        self._session.add([literal] for literal in assumptions)  # every later ceiling is lower
        return tuple([number.read(truths) for number in self._encoding.numbers])
