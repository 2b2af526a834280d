"""The lists that become an engine's state and program. Variables are given by their numbers in the flat model."""

from collections.abc import Collection, Iterable, Sequence

from solvers.backends.bitset.core.domains import FULL, OPEN, WORD
from solvers.backends.bitset.core.schedule import EVENT_BITS, FIXED, NARROWED, REDUNDANT, REMEMBERS_VALUES
from solvers.kernels.records import Routine
from solvers.kernels.vectors import LANES
from solvers.modelling.domain import Domain

NARROW = WORD  # the widest domain that is kept in one word
LONG = 8192  # the widest that is kept in several words; of a wider one, only the bounds are kept
MOST_LONG_WORDS = 2**21


def bits_of(domain: Domain, base: int) -> int:
    """An integer with a bit for each value, from `base`."""
    return sum([((2 << (high - low)) - 1) << (low - base) for low, high in domain.intervals])


class Layout:
    """`order` lists the variables as the engine numbers them. Those in `with_holes` may come to have holes."""

    def __init__(self, domains: Sequence[Domain], order: Sequence[int], with_holes: Collection[int]) -> None:
        self.domains = domains
        self.number = [-1] * len(domains)
        self.state = [1] * (len(order) + -len(order) % LANES)  # rows would take an empty lane for a failure
        self.base: list[int] = []
        self.place: list[int] = []
        self.words: list[int] = []
        for number, x in enumerate(order):
            self.number[x] = number
            self._add_variable(number, domains[x], x in with_holes)
        self.program = [0]  # so that no propagator is 0
        self.watches: list[list[int]] = [[] for _ in order]
        self.propagators = 0
        self.scratch = LANES  # words
        self.shared: dict[int, int] = {}  # where the data is that several propagators use, by the id of its source

    def _add_variable(self, number: int, domain: Domain, may_have_holes: bool) -> None:
        width = domain.high - domain.low + 1
        base = domain.low
        place = 0
        words = 0
        if width <= NARROW:
            self.state[number] = (1 << width) - 1 if len(domain.intervals) == 1 else bits_of(domain, base)
        else:
            self.state[number] = OPEN if width > 1 else 1
            place = self.add_cells([domain.low, domain.high])  # at an even index, so both are in one block
            if (may_have_holes or len(domain) < width) and width <= LONG and place < MOST_LONG_WORDS:
                base -= WORD
                words = 2 * (width // WORD // 2 + 2)
                bits = bits_of(domain, base)
                self.add_cells([(bits >> (WORD * word)) & FULL for word in range(words)])
        self.base.append(base)
        self.place.append(place)
        self.words.append(words)

    def is_open_flag(self, x: int) -> bool:
        """Whether it is narrow, and its bits 0 and 1 stand for the values 0 and 1."""
        number = self.number[x]
        return self.state[number] == 0b11 and not self.base[number] and not self.place[number]

    def is_wide(self, x: int) -> bool:
        """Whether only its bounds are kept."""
        return self.place[self.number[x]] != 0 and self.words[self.number[x]] == 0

    def are_exact(self, variables: Iterable[int]) -> bool:
        """Whether each can lose any one of its values."""
        return not any(map(self.is_wide, variables))

    def add_cells(self, words: Iterable[int]) -> int:
        """Words that backtracking restores. Returns the index of the first."""
        first = len(self.state)
        self.state += words
        return first

    def add_data(self, words: Iterable[int]) -> int:
        """Words that backtracking leaves alone. Returns the index of the first."""
        first = len(self.program)
        self.program += words
        return first

    def post(
        self,
        routine: Routine,
        variables: Sequence[int],
        events: int | Sequence[int],
        data: Iterable[int] = (),
        memory: int = REMEMBERS_VALUES,
        is_costly: bool = False,
    ) -> None:
        """Add a propagator, which runs `routine` on `variables` and finds `data` after them in the program.

        `events` wake it: the same for all its variables, or one set for each. `memory` says what a count must remember
        of it: see schedule.py. If it `is_costly`, it runs only when no cheap propagator is waiting.
        """
        scope = [self.number[x] for x in variables]
        header = [routine.address, 0, int(is_costly), len(scope), memory, 0, 0]
        propagator = self.add_data([*header, *scope, *data])
        each = [events] * len(scope) if isinstance(events, int) else events
        for number, awaited in zip(scope, each, strict=True):
            if awaited & NARROWED and memory != REDUNDANT:
                awaited |= FIXED  # or weak propagation would never run it
            self.watches[number].append((propagator << EVENT_BITS) | awaited)
        self.propagators += 1
        self.need_scratch(2 * len(scope))

    def need_scratch(self, words: int) -> None:
        """A propagator gets two words for each of its variables without asking."""
        if words > self.scratch:
            self.scratch = words
