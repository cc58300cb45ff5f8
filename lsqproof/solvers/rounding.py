"""Exact numbers rounded once, to the nearest float or to a number of decimal digits."""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Any

from flint import fmpq

Rational = Fraction | fmpq | int


def quotient(numerator: int, denominator: int) -> float:
    """The nearest float, ties to even, as Python's division of integers guarantees."""
    try:
        return numerator / denominator + 0.0  # the sum turns -0.0 into 0.0
    except OverflowError:
        return math.inf if (numerator < 0) == (denominator < 0) else -math.inf


def to_float(value: Rational) -> float:
    return quotient(int(value.numerator), int(value.denominator))


def to_fraction(value: Any) -> Fraction:
    """The exact value of any finite real: Python's, NumPy's, FLINT's or mpmath's."""
    if hasattr(value, "_mpf_"):
        sign, mantissa, exponent, _ = value._mpf_
        if exponent and not mantissa:
            raise ValueError(f"{value} is not finite")
        return (-1) ** sign * int(mantissa) * Fraction(2) ** exponent  # type: ignore[no-any-return]
    if hasattr(value, "numerator"):
        return Fraction(int(value.numerator), int(value.denominator))
    return Fraction(*value.as_integer_ratio())


def to_fmpq(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def root(value: Rational, digits: int = 20) -> Fraction:
    """A stand-in for √value that rounds as it does, to a float or to `digits` digits or fewer.

    An inexact root becomes the midpoint of the cell that holds it, on a grid fine enough to
    contain every number at which such a rounding changes.
    """
    p, q = int(value.numerator), int(value.denominator)
    scale = 10 ** (max(digits, 60) + 2 + max(0, q.bit_length() - p.bit_length()) // 2)
    floor = math.isqrt(p * scale * scale // q)
    return Fraction(2 * floor + (floor * floor * q != p * scale * scale), 2 * scale)


def square_root(value: Rational) -> float:
    """The float nearest to √value."""
    return to_float(root(value))


def to_decimal(value: Rational, digits: int) -> Decimal:
    """The value to `digits` significant digits, or fewer if that is exact."""
    context = Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN)
    return context.divide(Decimal(int(value.numerator)), Decimal(int(value.denominator)))
