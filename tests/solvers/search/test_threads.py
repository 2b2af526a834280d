import sys
from threading import Event

import pytest

from solvers.search.threads import in_threads


def test_work_that_ends_by_itself_is_never_interrupted():
    interrupts, interval = [], sys.getswitchinterval()
    sys.setswitchinterval(1e-6)  # so that a thread is often still alive just after its last result
    try:
        for _ in range(500):
            results = in_threads(lambda item: [item], range(4), 3, lambda: interrupts.append(1))
            assert sorted(results) == [0, 1, 2, 3]
    finally:
        sys.setswitchinterval(interval)
    assert interrupts == []


def test_an_error_in_one_thread_interrupts_the_others():
    waiting, interrupted = Event(), Event()

    def work(item):
        if item == "waits":
            waiting.set()
            yield interrupted.wait(60)
        elif waiting.wait(60):
            raise KeyError(item)

    with pytest.raises(KeyError):
        list(in_threads(work, ["waits", "fails"], 2, interrupted.set))
    assert interrupted.is_set()
