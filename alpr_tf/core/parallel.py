"""Working on a stream in threads, in order, with a bounded read-ahead."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def ordered_map(
    work: Callable[[T], R],
    items: Iterable[T],
    threads: int,
    weight: Callable[[T], int],
    budget: int,
    most: int | None = None,
) -> Iterator[R]:
    """`map`, with at most `most` items under way (4 a thread), together weighing at most `budget`.

    An item that is heavier than the budget is worked on alone.
    """
    if threads == 1:
        yield from map(work, items)
        return
    running: deque[tuple[Future[R], int]] = deque()
    pool = ThreadPoolExecutor(threads, "alpr-tf")
    try:
        for item in items:
            heavy = weight(item)
            while running and (
                len(running) >= (most or 4 * threads)
                or running[0][0].done()
                or heavy + sum(held for _, held in running) > budget
            ):
                yield running.popleft()[0].result()
            running.append((pool.submit(work, item), heavy))
        while running:
            yield running.popleft()[0].result()
    finally:
        pool.shutdown(cancel_futures=True)
