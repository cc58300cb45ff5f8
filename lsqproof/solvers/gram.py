"""The exact Gram matrix: all that least squares needs to know of the rows."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Gram:
    """ZᵀWZ for Z = [X y 1], as Python integers over one denominator."""

    numerators: Array
    denominator: int
    rows: int  # those of non-zero weight

    def __add__(self, other: Gram) -> Gram:
        common = math.lcm(self.denominator, other.denominator)
        return Gram(self._over(common) + other._over(common), common, self.rows + other.rows)

    def _over(self, denominator: int) -> Array:
        factor = denominator // self.denominator
        return self.numerators if factor == 1 else self.numerators * factor

    @property
    def columns(self) -> int:
        """Those of X."""
        return len(self.numerators) - 2


def to_flint(integers: Array) -> fmpz_mat:
    rows, columns = integers.shape
    return fmpz_mat(rows, columns, integers.ravel().tolist())


def from_flint(matrix: fmpz_mat) -> Array:
    entries = np.array(list(map(int, matrix.entries())), dtype=object)
    return entries.reshape(matrix.nrows(), matrix.ncols())


def gram_of_rationals(table: Array, weights: Array | None) -> Gram:
    """The Gram matrix of the rows [X y], by products of big integers."""
    integers, denominator = _integers(table)
    integers = np.concatenate([integers, np.full((len(table), 1), denominator, object)], axis=1)
    left = right = to_flint(integers)
    rows, denominator = len(table), denominator**2
    if weights is not None:
        factors, divisor = _integers(weights)
        left = to_flint(integers * factors)
        rows, denominator = int(np.count_nonzero(factors)), denominator * divisor
    return Gram(from_flint(left.transpose() * right), denominator, rows)


def _integers(values: Array) -> tuple[Array, int]:
    """Floats, or integers and Fractions, as integers over one denominator."""
    if values.dtype == object:
        denominator = math.lcm(*{value.denominator for value in values.flat})
        integers = [value.numerator * (denominator // value.denominator) for value in values.flat]
        return np.array(integers, dtype=object).reshape(values.shape), denominator
    mantissas, exponents = np.frexp(values)
    lowest = int(exponents.min(initial=0))
    whole = (mantissas * 2.0**53).astype(np.int64).astype(object)
    return whole << (exponents - lowest), 1 << (53 - lowest)
