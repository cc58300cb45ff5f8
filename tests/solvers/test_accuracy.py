import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from lsqproof.errors import InputError
from lsqproof.solvers.accuracy import DOUBLE, SINGLE, THRESHOLD, Reference, correct_digits

X = np.array([[1.0, 1], [2, 1], [4, 1], [7, 1]])
Y = np.array([1.0, 3, 2, 8])


def test_allowed_errors_follow_the_formula():
    C, b = np.linalg.inv(X.T @ X), np.linalg.lstsq(X, Y)[0]
    d = np.linalg.norm(X, axis=0)
    S = np.linalg.norm(Y) + d @ abs(b)
    B = np.sqrt(np.diag(C)) * S + np.linalg.norm(Y - X @ b) * (abs(C) @ d)
    np.testing.assert_allclose(Reference(X, Y).allowed, THRESHOLD * 2 * DOUBLE * B, rtol=1e-12)


@pytest.mark.parametrize("column", [0, 1])
def test_the_verdict_turns_at_the_allowed_error(column):
    reference = Reference(X, Y)
    for share, passes in ((0.99, True), (1.01, False)):
        b = list(reference.exact)
        b[column] += Fraction(share * reference.allowed[column])
        judgement = reference.judge(b)
        assert (judgement.passed, judgement.worst) == (passes, column)
        assert judgement.attainable - judgement.digits == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("power", [-1000, -60, 60, 1000])
def test_the_units_of_a_column_do_not_matter(power):
    b, units = np.linalg.lstsq(X, Y)[0] + 1e-12, np.array([2.0**power, 1])
    ratio = Reference(X * units, Y).judge(b / units).ratio
    assert ratio == pytest.approx(Reference(X, Y).judge(b).ratio)


def test_a_whole_weight_counts_like_repeated_rows():
    weighted, repeated = (
        Reference(X, Y, [2, 1, 1, 1]),
        Reference(X[[0, *range(4)]], Y[[0, *range(4)]]),
    )
    assert weighted.exact == repeated.exact
    np.testing.assert_allclose(np.divide(weighted.allowed, repeated.allowed), math.sqrt(4 / 5))


def test_any_minimiser_of_a_singular_problem_passes():
    reference = Reference([[2.0, 1]] * 3, [4.0, 5, 6])
    assert reference.singular
    assert all(reference.judge(b).passed for b in ([0, 5], [2.5, 0], [2, 1]))
    assert not any(reference.judge(b).passed for b in ([0, 5.001], [1e17, -2e17], [np.nan, 5]))
    assert reference.is_shortest([2, 1])
    assert not reference.is_shortest([0, 5])


def test_zero_matrix_and_zero_response():
    assert Reference(0 * X, Y).judge([3, 4]).passed
    assert not Reference(0 * X, Y).judge([np.inf, 4]).passed
    assert Reference(X, 0 * Y).judge([0.0, -0.0]).passed
    assert not Reference(X, 0 * Y).judge([1e-30, 0]).passed


def test_a_problem_beyond_the_precision_is_not_judged():
    offset = np.add(X, [1e6, 0])
    assert Reference(offset, Y).judged
    assert not Reference(offset, Y, unit=SINGLE).judged


def test_mpmath_numbers_are_read_exactly():
    reference = Reference(X, -Y, unit=Fraction(1, 10**400))
    for digits, passes in ((405, True), (390, False)):
        with mpmath.workdps(digits):
            b = [mpmath.mpf(value.numerator) / value.denominator for value in reference.exact]
        assert reference.judge(b).passed == passes
    assert not reference.judge([mpmath.nan, mpmath.inf]).passed


def test_correct_digits():
    assert correct_digits(1.001, 1) == pytest.approx(3)
    assert correct_digits(0.5, Fraction(1, 2)) == 16
    assert correct_digits(math.nan, 1) == correct_digits(1, 0) == correct_digits(50, 1) == 0


def test_a_wrong_count_of_coefficients_is_refused():
    with pytest.raises(InputError, match="2 columns"):
        Reference(X, Y).judge([1.0])
