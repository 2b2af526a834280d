"""What counting and solving share: their answers follow from how many solutions there are."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from experiments.records import Audit, Case, Run
from experiments.tasks.task import Cells, Task
from experiments.units import plural


@dataclass(frozen=True)
class Tally(Task):
    """A task that is judged by numbers of solutions, whatever the objective."""

    @abstractmethod
    def answer_from(self, solutions: int) -> int:
        """The answer that backends must agree on, if this many solutions were found or published."""

    def answer_of(self, run: Run) -> int:
        return self.answer_from(run.count or run.found or 0)

    def published_answer(self, case: Case) -> int | None:
        return None if case.published is None else self.answer_from(case.published)

    def published_figure(self, case: Case) -> int | None:
        return case.published

    def solutions_shown(self, runs: Sequence[Run], audit: Audit | None) -> int:
        """How many distinct solutions of one backend's are known to have passed the rules check."""
        if audit is None:
            return 0
        return audit.checked or audit.listed or 0  # format 1 has only `listed`

    def false_claim(self, run: Run, objective: int | None) -> str | None:
        return "no solution" if run.finished and not self.answer_of(run) else None

    def refutations(self, case: Case, cells: Cells, audits: Mapping[str, Audit]) -> Iterator[tuple[str, str]]:
        shown = {backend: self.solutions_shown(runs, audits.get(backend)) for backend, runs in cells.items()}
        if not shown:
            return
        witness = max(shown, key=shown.__getitem__)
        proof = f"{witness} gave {plural(shown[witness], 'distinct valid solution')}"
        for backend, runs in cells.items():
            for answer in (self.answer_of(run) for run in runs if run.finished):
                if answer < self.answer_from(shown[witness]):
                    yield backend, f"{backend} answers {self.phrase(answer)}, but {proof}"
