"""Work on several panels at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_MAX_WORKERS = 4  # each holds a panel in memory
_BORROWED = Lock()


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _blas_threads() -> Iterator[int]:
    """Take over the threads that BLAS was allowed, which it uses poorly on thin matrices."""
    if not _BORROWED.acquire(blocking=False):  # the caller runs threads of its own
        yield 1
        return
    try:
        allowed = min((library["num_threads"] for library in _blas().info()), default=2)
        with _blas().limit(limits=1):
            yield min(allowed, _MAX_WORKERS)
    finally:
        _BORROWED.release()


def map_in_threads(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """The result for each item, in order, with few items in memory at a time."""
    with _blas_threads() as workers, ThreadPoolExecutor(workers) as pool:
        running: deque[Future[_Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > workers + 1:
                yield running.popleft().result()
        for future in running:
            yield future.result()
