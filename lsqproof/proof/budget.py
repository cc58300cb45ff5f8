"""The time limit, which every loop of the core consults."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import perf_counter

from lsqproof.proof.verdicts import Undecided

MOST_BITS = 100_000  # of one exact number

_DEADLINE: ContextVar[float] = ContextVar("deadline", default=inf)


class OutOfTime(Undecided):
    pass


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    token = _DEADLINE.set(min(_DEADLINE.get(), perf_counter() + seconds))
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def tick() -> None:
    if perf_counter() > _DEADLINE.get():
        raise OutOfTime("the time limit was reached")


def allow_bits(bits: int) -> None:
    if bits > MOST_BITS:
        raise Undecided(f"a number passes the limit of {MOST_BITS:,} bits")
