"""The solution of the normal equations, and its statistics, each worked out when first asked for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from lsqproof.errors import InputError
from lsqproof.solvers.gram import Array, Gram, from_flint, to_flint
from lsqproof.solvers.inputs import rational
from lsqproof.solvers.rounding import square_root, to_float, to_fraction

Rows = tuple[tuple[Fraction, ...], ...]


class RankDeficientError(np.linalg.LinAlgError):
    """The columns are linearly dependent, so that many coefficients fit equally well."""

    def __init__(self, solution: Solution) -> None:
        super().__init__(solution)
        self.solution = solution  # the one of minimum norm
        self.rank = solution.rank
        self.null_space = solution.null_space
        self.dependent = tuple(j for j, row in enumerate(zip(*self.null_space)) if any(row))

    def __str__(self) -> str:
        return f"columns {self.dependent} are dependent"


def solve(
    gram: Gram, ridge: Any, minimum_norm: bool, names: Sequence[str] | None, roundoff: float
) -> Solution:
    solution = Solution(gram, penalties(ridge, gram.columns), names, roundoff)
    if len(solution.basis) < gram.columns and not minimum_norm:
        raise RankDeficientError(solution)
    return solution


def penalties(ridge: Any, columns: int) -> tuple[Fraction | int, ...]:
    entries = list(ridge) if np.iterable(ridge) else [ridge] * columns
    if len(entries) != columns:
        raise InputError(f"ridge has {len(entries)} entries for {columns} columns")
    try:
        exact = tuple(map(rational, entries))
    except InputError as error:
        raise InputError(f"ridge has {error} as a penalty") from None
    if min(exact) < 0:
        raise InputError("ridge must not be negative")
    return exact


class Solution:
    """An exact least-squares solution. It holds no reference to the data."""

    def __init__(
        self,
        gram: Gram,
        ridge: tuple[Fraction | int, ...],
        names: Sequence[str] | None,
        roundoff: float,
    ) -> None:
        self._gram, self.ridge, self.names, self.roundoff = gram, ridge, names, roundoff
        self.rows = gram.rows
        m = gram.columns
        # The normal equations [A c], which are these integers over this denominator.
        self._system, self._denominator = gram.numerators[:m, : m + 1], gram.denominator
        if any(ridge):
            scale = math.lcm(*(penalty.denominator for penalty in ridge))
            self._system, self._denominator = self._system * scale, self._denominator * scale
            for j, penalty in enumerate(ridge):
                self._system[j, j] += int(penalty * self._denominator)
        self.basis = tuple(range(m))
        self.null_space: Rows = ()
        try:
            exact = self.exact_matrix
        except ZeroDivisionError:
            self.basis, self.null_space = _basis_and_null_space(self._system[:, :-1])
            exact = self.exact_matrix
        self.coefficients = np.array([to_float(value) for value in exact.entries()])

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Solution, (self._gram, self.ridge, self.names, self.roundoff)

    def _shortest(self, right: Array) -> fmpq_mat:
        """The shortest x with A x = right, for columns `right` in the range of A."""
        if not self.null_space:
            return to_flint(self._system[:, :-1]).solve(to_flint(right))
        rows = list(self.basis)
        independent = to_flint(self._system[rows, :-1])
        across = independent.transpose()
        return fmpq_mat(across) * (independent * across).solve(to_flint(right[rows]))

    @cached_property
    def exact_matrix(self) -> fmpq_mat:
        return self._shortest(self._system[:, -1:])

    @cached_property
    def exact(self) -> tuple[Fraction, ...]:
        return tuple(map(to_fraction, self.exact_matrix.entries()))

    @cached_property
    def rank(self) -> int:
        """Of the rows of X that have weight."""
        if any(self.ridge):
            return to_flint(self._gram.numerators[:-2, :-2]).rank()
        return len(self.basis)

    @cached_property
    def gram_matrix(self) -> fmpq_mat:
        return fmpq_mat(to_flint(self._gram.numerators[:-1, :-1])) / self._gram.denominator

    @cached_property
    def gram(self) -> Rows:
        """[X y]ᵀ W [X y]."""
        return _rows(self.gram_matrix)

    @cached_property
    def inverse_matrix(self) -> fmpq_mat:
        m = self._gram.columns
        if not self.null_space:
            return fmpq_mat(to_flint(self._system[:, :-1])).inv() * self._denominator
        padded = fmpq_mat(m, m)
        if self.basis:
            inverse = to_flint(self._system[np.ix_(self.basis, self.basis)]).inv()
            for i, row in zip(self.basis, inverse.tolist(), strict=True):
                for j, entry in zip(self.basis, row, strict=True):
                    padded[i, j] = entry * self._denominator
        return padded

    @cached_property
    def inverse(self) -> Rows:
        """Of XᵀWX + ridge on the basis columns, with zeros elsewhere."""
        return _rows(self.inverse_matrix)

    @cached_property
    def rss(self) -> Fraction:
        """The weighted sum of squared residuals, without the ridge penalty."""
        b = fmpq_mat([[*self.exact_matrix.entries(), fmpq(-1)]])
        return to_fraction((b * self.gram_matrix * b.transpose())[0, 0])


def _rows(matrix: fmpq_mat) -> Rows:
    return tuple(tuple(map(to_fraction, row)) for row in matrix.tolist())


def _basis_and_null_space(matrix: Array) -> tuple[tuple[int, ...], Rows]:
    echelon, denominator, rank = to_flint(matrix).rref()
    rows = from_flint(echelon)[:rank]
    basis = tuple(int(np.flatnonzero(row)[0]) for row in rows)
    null_space = []
    for free in sorted(set(range(len(matrix))) - set(basis)):
        vector = [Fraction(j == free) for j in range(len(matrix))]
        for pivot, row in zip(basis, rows, strict=True):
            vector[pivot] = Fraction(-row[free], int(denominator))
        null_space.append(tuple(vector))
    return basis, tuple(null_space)
