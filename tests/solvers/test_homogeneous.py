from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from lsqproof import InputError, NoUniqueFitError, lstsq, null_vector, orthogonal_line, svd_line
from lsqproof.solvers.approximate import correct_digits, mpmath_lstsq, numpy_lstsq

X = [1, 2, 3, 4, 5]
Y = [Decimal(y) for y in ("6.7950", "9.87592", "14.4897", "17.4090", "20.4172")]
both = pytest.mark.parametrize("digits", [None, 30])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (svd_line, ["3.45506098960129444", "3.45486867305282942"]),
        (orthogonal_line, ["3.49924342572154700", "3.29963372283535900"]),
    ],
)
def test_five_points(line, expected):
    assert line(X, Y) == pytest.approx(list(map(float, expected)), rel=1e-13)
    found = line(X, Y, digits=40)
    assert [mpmath.nstr(value, 18, strip_zeros=False) for value in found] == expected


def test_orthogonal_slope_against_its_closed_form_far_from_the_origin():
    slope, _ = orthogonal_line([10**30 + x for x in (0, 1, 2)], [0, 2, 1], digits=50)
    assert abs(slope - 1) < 1e-49  # equal spreads in x and y give a diagonal
    assert orthogonal_line([1, 2, 3], [3, 6, 9], digits=20) == (3, 0)


@both
def test_no_unit_vector_does_better(digits):
    rng = np.random.default_rng(0)
    A, trials = rng.normal(size=(9, 4)), rng.normal(size=(4, 2000))
    found = null_vector(A, digits=digits)
    x, least = np.array(found.vector, float), float(found.singular_values[-1])
    assert (np.linalg.norm(x), np.linalg.norm(A @ x)) == pytest.approx((1, least))
    assert (np.linalg.norm(A @ trials, axis=0) >= least * np.linalg.norm(trials, axis=0)).all()


@both
def test_fewer_rows_than_columns(digits):
    assert null_vector([[3, -4]], digits=digits).vector == pytest.approx((0.8, 0.6))
    assert svd_line([0, 1], [1, 3], digits=digits) == pytest.approx((2, 1))


@both
@pytest.mark.parametrize(
    ("line", "x", "y", "message"),
    [
        (orthogonal_line, [0.1, 0.1, 0.1], [1, 2, 4], "vertical"),
        (orthogonal_line, [-1, 1, -1, 1], [-5, -5, 5, 5], "vertical"),
        (orthogonal_line, [0, 0, 1, 1], [0, 1, 0, 1], "equal"),
        (svd_line, [2, 2, 2], [1, 2, 4], "last component"),
        (svd_line, [1], [1], "equal"),
    ],
)
def test_degenerate_fits_are_reported(line, x, y, message, digits):
    with pytest.raises(NoUniqueFitError, match=message):
        line(x, y, digits=digits)


def test_nan_names_its_row():
    with pytest.raises(InputError, match="row 1"):
        null_vector([[1, 2], [np.nan, 1]])


def test_approximate_solvers_agree_with_the_exact_one():
    A, y = [[0, 1], [1, 1], [Fraction(7, 3), 1]], [1, 0.1, 5]
    options = {"weights": [1, 2, Fraction(1, 3)], "ridge": [0.5, 0]}
    exact = lstsq(A, y, **options).exact
    assert 13 < correct_digits(numpy_lstsq(A, y, **options), exact, 99) < 18
    assert 57 < correct_digits(mpmath_lstsq(A, y, **options, digits=60), exact, 99) < 65
    assert mpmath.mp.dps == 15
    with pytest.raises(np.linalg.LinAlgError):
        mpmath_lstsq([[1, 3], [2, 6], [5, 15]], y)
