"""The time limit, which every loop of the core consults."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import perf_counter, thread_time

from lsqproof.proof.verdicts import Undecided

MOST_BITS = 100_000  # of one exact number

# In wall time, which is quick to read, and in this thread's processor time, which decides.
_DEADLINE: ContextVar[tuple[float, float]] = ContextVar("deadline", default=(inf, inf))


class OutOfTime(Undecided):
    pass


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Processor seconds, so that a busy machine changes no verdict."""
    wall, work = _DEADLINE.get()
    token = _DEADLINE.set((min(wall, perf_counter() + seconds), min(work, thread_time() + seconds)))
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def tick() -> None:
    wall, work = _DEADLINE.get()
    if perf_counter() > wall and thread_time() > work:
        raise OutOfTime("the time limit was reached")


def allow_bits(bits: int) -> None:
    if bits > MOST_BITS:
        raise Undecided(f"a number passes the limit of {MOST_BITS:,} bits")
