"""The normal equations A b = c, where A = XᵀWX + ridge, in exact and in ball arithmetic."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import Any, cast

import numpy as np
from flint import arb_mat, ctx, fmpq, fmpq_mat, fmpz_mat

from lsqproof.solvers.gram import Array, Gram, from_flint, to_flint
from lsqproof.solvers.refinement import refine
from lsqproof.solvers.rounding import quotient, to_float, to_fmpq

Rows = tuple[tuple[Fraction, ...], ...]
# Up to here elimination is quicker than refinement.
_FEW_COLUMNS = 8
_FEW_BITS = 4_000


class NormalEquations:
    def __init__(self, gram: Gram, ridge: Sequence[Fraction | int]) -> None:
        m = gram.columns
        # [A c] is these integers over this denominator.
        system, self.denominator = gram.numerators[:m, : m + 1], gram.denominator
        if any(ridge):
            scale = math.lcm(*(penalty.denominator for penalty in ridge))
            system, self.denominator = system * scale, self.denominator * scale
            for j, penalty in enumerate(ridge):
                system[j, j] += int(penalty * self.denominator)
        self.A, self._c = system[:, :m], system[:, m:]
        self.basis = tuple(range(m))
        self.null_space: Rows = ()
        # The shortest solution rounded, and a bound on every A_jj·(A⁻¹)_jj, which may be loose.
        found = _eliminate(system.tolist()) if m <= _FEW_COLUMNS else None
        self.coefficients, self.inflation = (
            found or refine(self.A, self._c[:, 0]) or (self._rounded_exact(), math.inf)
        )

    def _rounded_exact(self) -> Array:
        try:
            exact = self.exact
        except ZeroDivisionError:
            self.basis, self.null_space = _basis_and_null_space(self.A)
            exact = self.exact
        return np.array(list(map(to_float, exact.entries())))

    @cached_property
    def _matrix(self) -> fmpz_mat:
        return to_flint(self.A)

    @cached_property
    def exact(self) -> fmpq_mat:
        """The shortest solution."""
        if not self.null_space:
            return cast(fmpq_mat, self._matrix.solve(to_flint(self._c)))
        rows = list(self.basis)
        independent = to_flint(self.A[rows])
        across = independent.transpose()
        multipliers = (independent * across).solve(to_flint(self._c[rows]))
        return fmpq_mat(across) * cast(fmpq_mat, multipliers)

    @cached_property
    def _on_basis(self) -> fmpq_mat:
        return fmpq_mat(to_flint(self.A[np.ix_(self.basis, self.basis)])) / self.denominator

    def inverse(self) -> fmpq_mat:
        """Of A on the basis columns, with zeros elsewhere."""
        if not self.null_space:
            return fmpq_mat(self._matrix).inv() * self.denominator
        padded = fmpq_mat(*self.A.shape)
        for i, row in zip(self.basis, self._on_basis.inv().tolist(), strict=True):
            for j, entry in zip(self.basis, row, strict=True):
                padded[i, j] = entry
        return padded

    @cached_property
    def rough_inverse(self) -> arb_mat:
        """Of A on the basis columns, good to a few digits."""
        for inverse in _inverses(self._on_basis):
            if all(inverse[j, j].rel_accuracy_bits() > 20 for j in range(len(self.basis))):
                return inverse
        return arb_mat(self._on_basis.inv())

    def variances(self, design: fmpq_mat) -> Iterator[list[tuple[fmpq, fmpq]]]:
        """Ever narrower intervals, the last exact, for the variances of b under unit noise.

        b = M·XᵀWy with M = (A + NNᵀ)⁻¹ for a null space N, so its covariance is M·`design`·M.
        """
        m = len(self.A)
        matrix = fmpq_mat(self._matrix) / self.denominator
        if self.null_space:
            null = fmpq_mat([list(map(to_fmpq, row)) for row in self.null_space])
            matrix += null.transpose() * null
        plain = matrix == design
        for inverse in _inverses(matrix, None if plain else design):
            yield [_ends(inverse[j, j]) for j in range(m)]
        exact = matrix.inv()
        exact = exact if plain else exact * design * exact
        yield [(exact[j, j], exact[j, j]) for j in range(m)]


def _eliminate(rows: list[list[int]]) -> tuple[Array, float] | None:
    """What `refine` gives, by Bareiss's elimination; None if A is singular or its entries long.

    On a small system this ends sooner than the conversion to FLINT's integers would.
    """
    diagonal = math.prod([row[j] for j, row in enumerate(rows)])
    if diagonal.bit_length() > _FEW_BITS:
        return None
    minor = 1
    for k, top in enumerate(rows):
        if not (pivot := top[k]):
            return None
        for i in range(k + 1, len(rows)):  # symmetry spares the lower triangle
            pairs = zip(rows[i][i:], top[i:], strict=True)
            rows[i][i:] = [(pivot * a - top[i] * b) // minor for a, b in pairs]
        minor = pivot
    x: list[int] = []  # times the determinant
    for k in reversed(range(len(rows))):
        row = rows[k]
        x.insert(0, (minor * row[-1] - sum(map(mul, row[k + 1 :], x))) // row[k])
    # Hadamard's inequality, on the minors of order m − 1, gives the bound.
    return np.array([quotient(entry, minor) for entry in x]), quotient(diagonal, minor)


def _inverses(matrix: fmpq_mat, between: fmpq_mat | None = None) -> Iterator[arb_mat]:
    """Enclosures of the inverse M, or of M·between·M, at rising precision."""
    for bits in (128, 256, 512, 1024, 4096, 16384):
        try:
            with ctx.workprec(bits):
                inverse = arb_mat(matrix).inv()
                result = inverse if between is None else inverse * arb_mat(between) * inverse
        except ZeroDivisionError:
            continue
        yield result


def _ends(ball: Any) -> tuple[fmpq, fmpq]:
    middle, radius = (
        mantissa * fmpq(2) ** int(exponent)
        for mantissa, exponent in (ball.mid().man_exp(), ball.rad().man_exp())
    )
    return max(middle - radius, fmpq(0)), middle + radius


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
