"""Is a floating-point answer as accurate as its problem allows?

Let b, r and C = (XᵀX)⁻¹ be exact for the numbers given, d_j the norm of column j and u the
unit roundoff. To first order, changing y and each column by u times its norm moves b_i by at
most u·B_i, where

    B_i = √C_ii·S + ‖r‖·Σ_j |C_ij|·d_j,    S = ‖y‖ + Σ_j d_j·|b_j|.

An answer passes if each error is within THRESHOLD·√n·u·B_i. The bound does not change with the
units of a column, which a bound on ‖b‖ would. With weights, all norms are weighted.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, fmpq, fmpq_mat

from lsqproof.errors import InputError
from lsqproof.solvers.exact import reference
from lsqproof.solvers.rounding import to_fraction

DOUBLE = 2.0**-53
SINGLE = 2.0**-24
# Householder QR stays near 1 and a column-scaled SVD below 40; unstable methods pass 1,000.
THRESHOLD = 100


@dataclass(frozen=True)
class Judgement:
    """`ratio` is the error in units of √n·u·B. The digits are those of the coefficient `worst`,
    where that ratio is largest, or those of the fitted values if X is singular."""

    passed: bool
    ratio: float
    digits: float
    attainable: float
    worst: int | None = None


def _rational(value: Any) -> fmpq | None:
    """The exact value of a number of any kind; None for NaN and the infinities."""
    if value != value or abs(value) == math.inf:
        return None
    return fmpq(*to_fraction(value).as_integer_ratio())


# Sizes are arb numbers because their exponents have no limit.
def _total(sizes: Iterable[arb]) -> arb:
    return sum(sizes, arb(0))


def _quotient(size: arb, scale: arb) -> float:
    if size.is_zero():
        return 0.0
    return math.inf if scale.is_zero() else float(size / scale)


def _digits(error: arb, size: arb, most: float) -> float:
    if error.is_zero() or size.is_zero():
        return most if error.is_zero() else 0.0
    return max(0.0, min(most, float((size / error).log()) / math.log(10)))


def correct_digits(value: Any, exact: Any, most: float = 16.0) -> float:
    """−log₁₀ of the relative error, between 0 and `most`."""
    found, true = _rational(value), _rational(exact)
    if found is None or true is None:
        return 0.0
    return _digits(arb(abs(found - true)), arb(abs(true)), most)


class Reference:
    """The exact answer to one problem, and the errors that rounding at `unit` excuses."""

    def __init__(self, X: Any, y: Any, weights: Any = None, unit: float | Fraction = DOUBLE):
        self._solution = solution = reference(X, y, weights=weights)
        self._b = solution.exact_matrix.entries()
        m, n, basis = len(self._b), max(solution.rows, 1), solution.basis
        gram, C = solution.gram_matrix, solution.inverse_matrix
        self._gram = fmpq_mat(m, m, [gram[i, j] for i in range(m) for j in range(m)])
        self.rank: int = solution.rank
        self.singular: bool = self.rank < m

        u = arb(fmpq(*unit.as_integer_ratio()))
        self._most = -float(u.log()) / math.log(10)
        self._rounding = arb(n).sqrt() * u
        *d, self._y_norm = (arb(gram[j, j]).sqrt() for j in range(m + 1))
        self._d = d
        spread = [arb(C[j, j]).sqrt() for j in range(m)]
        residual = arb(fmpq(*solution.rss.as_integer_ratio())).sqrt()

        condition = (self.rank * _total((spread[j] * d[j]) ** 2 for j in basis)).sqrt()
        self.condition: float = float(condition)
        # Past this, rounding the data could change the rank, and a cut-off is legitimate.
        self.judged: bool = float(THRESHOLD * max(n, m) * u * condition) < 1

        # Of a singular problem's minimisers, the basic and the shortest are both reasonable.
        on_basis = (C * fmpq_mat(m, 1, [gram[j, m] for j in range(m)])).entries()
        S = self._y_norm + _total(
            d[j] * arb(max(abs(on_basis[j]), abs(self._b[j]))) for j in range(m)
        )
        self._bounds = [
            self._rounding
            * (spread[i] * S + residual * _total(arb(abs(C[i, j])) * d[j] for j in basis))
            for i in range(m)
        ]
        self._fit_bound = self._rounding * (S + residual * _total(spread[j] * d[j] for j in basis))
        self._inverse_norm = _total(size * size for size in spread).sqrt()

    @property
    def exact(self) -> tuple[Fraction, ...]:
        """The minimiser; the shortest one if there are many."""
        return self._solution.exact

    @property
    def rounded(self) -> list[float]:
        return [float(value) for value in self._solution.coefficients]

    @property
    def allowed(self) -> tuple[float, ...]:
        """The largest error that passes in each coefficient, at full rank."""
        return tuple(float(THRESHOLD * bound) for bound in self._bounds)

    @property
    def allowed_in_fit(self) -> float:
        """The largest ‖X(b − exact)‖ that passes, if X is singular."""
        return float(THRESHOLD * self._fit_bound)

    def judge(self, coefficients: Iterable[Any]) -> Judgement:
        errors = self._errors(coefficients)
        worst = None
        if self.singular:
            bound, size = self._fit_bound, self._y_norm
            error = self._fitted_norm(errors) if errors else arb(0)
        else:
            sizes = [arb(abs(error)) for error in errors] if errors else [arb(0)] * len(self._b)
            worst = max(range(len(sizes)), key=lambda i: _quotient(sizes[i], self._bounds[i]))
            error, bound = sizes[worst], self._bounds[worst]
            size = arb(abs(self._b[worst]))
            if _quotient(size, bound) <= 1:
                # Zero, to within rounding, has no digits: count from where it would show in y.
                size = self._y_norm / self._d[worst]
        ratio = _quotient(error, bound) if errors else math.inf
        digits = _digits(error, size, self._most) if errors else 0.0
        passed = ratio <= THRESHOLD or not self.judged
        return Judgement(passed, ratio, digits, _digits(bound, size, self._most), worst)

    def is_shortest(self, coefficients: Iterable[Any]) -> bool:
        """Whether a minimiser is the one of least norm, as nearly as rounding allows."""
        errors = self._errors(coefficients)
        if not errors:
            return False
        X_norm = _total(size * size for size in self._d).sqrt()
        turning = self._rounding * X_norm * _norm(self._b)  # of the null space, by rounding X
        bound = self._inverse_norm * (self._fit_bound + turning)
        return _quotient(_norm(errors), bound) <= THRESHOLD

    def _errors(self, coefficients: Iterable[Any]) -> list[fmpq] | None:
        values = [_rational(value) for value in coefficients]
        if len(values) != len(self._b):
            raise InputError(f"X has {len(self._b)} columns, but {len(values)} coefficients came")
        errors = [value - b for value, b in zip(values, self._b, strict=True) if value is not None]
        return errors if len(errors) == len(values) else None

    def _fitted_norm(self, vector: Sequence[fmpq]) -> arb:
        column = fmpq_mat(len(vector), 1, list(vector))
        return arb((column.transpose() * self._gram * column)[0, 0]).sqrt()


def _norm(vector: Iterable[fmpq]) -> arb:
    return arb(sum((entry * entry for entry in vector), fmpq(0))).sqrt()
