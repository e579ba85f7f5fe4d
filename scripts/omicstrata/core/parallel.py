"""Threads that never change a result: BLAS stays on one, and fixed pieces of work are spread over the rest."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from threadpoolctl import threadpool_limits

from omicstrata.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_threads: ContextVar[int] = ContextVar("threads", default=1)


@contextmanager
def use_threads(threads: int) -> Iterator[None]:
    token = _threads.set(threads)
    try:
        with threadpool_limits(1):
            yield
    finally:
        _threads.reset(token)


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item], what: str) -> list[Result]:
    """Results in order. Give each item its own generator (`rng.spawn`). A nested call runs serially.

    `what` names the items in the log, should they take long.
    """
    items = list(items)
    progress = Progress(f"{what} done", len(items))

    def counted(item: Item) -> Result:
        result = function(item)
        progress.advance()
        return result

    if _threads.get() == 1 or len(items) < 2:
        return [counted(item) for item in items]
    with ThreadPoolExecutor(_threads.get()) as pool:
        return list(pool.map(counted, items))
