"""Work on plain threads, for searches whose inner loops release the interpreter lock."""

from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_NO_MORE: Any = object()


def in_threads(
    work: Callable[[Item], Iterable[Result]],
    items: Iterable[Item],
    threads: int,
    interrupt: Callable[[], None] = lambda: None,
) -> Iterator[Result]:
    """All that `work` yields for each item, in any order.

    Closing this iterator, or Ctrl-C, stops each thread at its next yield. If that may be far off,
    `interrupt` must hasten it; it is called until the threads have ended.
    """
    if threads == 1:
        for item in items:
            yield from work(item)
        return
    pending = iter(items)
    lock = Lock()
    stop = Event()
    results: SimpleQueue[Any] = SimpleQueue()

    def take() -> Any:
        with lock:
            if stop.is_set():
                return _NO_MORE
            return next(pending, _NO_MORE)

    def run() -> None:
        try:
            while (item := take()) is not _NO_MORE:
                for result in work(item):
                    results.put(result)
                    if stop.is_set():
                        return
            results.put(_NO_MORE)
        except BaseException as error:
            results.put(error)

    workers = [Thread(target=run, daemon=True) for _ in range(threads)]
    try:
        for worker in workers:
            worker.start()
        for _ in workers:  # each ends its results with one _NO_MORE
            while (result := results.get()) is not _NO_MORE:
                if isinstance(result, BaseException):
                    raise result
                yield result
    except BaseException:
        stop.set()
        for worker in workers:
            while worker.is_alive():
                interrupt()
                worker.join(0.01)
        raise
    for worker in workers:
        worker.join()
