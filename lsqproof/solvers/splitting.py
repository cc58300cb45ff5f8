"""The exact Gram matrix of floats at the speed of BLAS, by cutting them into limbs."""

import math

import numpy as np

from lsqproof.solvers.gram import Array, Gram, gram_of_rationals, total
from lsqproof.solvers.limbs import BASE, BITS, USUAL_LIMBS, Products, chunk_rows, most_limbs

_MAX_LIMBS = 15
_SAMPLE_ROWS = 128
_FEW_CELLS = 256  # up to here big integers are quicker
_SAMPLED_CELLS = 16_000  # up to here a second round costs more than another limb


def gram_of_floats(columns: Array, weighted: bool) -> Gram:
    """`columns` holds those of X, y and then any weights, each contiguous.

    A few rows with unusually small entries would cost every row another limb, so they are put off
    to a later round with a scale of its own. What defies three rounds goes to big integers.
    """
    grams: list[Gram] = []
    for attempt in range(3):
        if columns.size > _FEW_CELLS:
            gram, left_over = _round(columns, weighted, first=attempt == 0)
            if not len(left_over) and not grams:
                return gram
            grams.append(gram)
            columns = columns.take(left_over, axis=1)
    step = max(64, _SAMPLED_CELLS // len(columns))
    for start in range(0, columns.shape[1], step):
        rows = columns[:, start : start + step].T
        table, weights = (rows[:, :-1], rows[:, -1:]) if weighted else (rows, None)
        grams.append(gram_of_rationals(table, weights))
    return total(grams)


def _round(columns: Array, weighted: bool, first: bool) -> tuple[Gram, Array]:
    """The Gram matrix of the rows that a few limbs hold exactly, and the numbers of the others."""
    count, rows = columns.shape
    largest = np.maximum(columns.max(axis=1), -columns.min(axis=1))
    if not math.isfinite(largest.max()):
        raise FloatingPointError("the data are not finite")
    # The first limb of column j counts units of 2^units[j].
    units = np.maximum(np.frexp(largest)[1], -1000) - (BITS - 1)
    depth = _depth(columns, units, first)

    step = min(rows, chunk_rows(count * depth, weighted))
    buffer, products, unfinished = np.empty((depth + 1) * count * step), Products(), []
    for start in range(0, rows, step):
        chunk = columns[:, start : start + step]
        space = buffer[: (depth + 1) * chunk.size].reshape(depth + 1, count, -1)
        limbs = space[1:]
        failed = _split(chunk, units, limbs, space[0])
        limbs[:, :, failed] = 0
        unfinished.append(failed + start)
        products.add(*((limbs[:, :-1], limbs[:, -1]) if weighted else (limbs,)))

    left_over = np.concatenate(unfinished)
    counted = rows - len(left_over)
    if weighted:
        counted = int(np.count_nonzero(columns[-1]) - np.count_nonzero(columns[-1, left_over]))
    exponents = units - BITS * (depth - 1)
    shifts = np.hstack((exponents[: count - weighted], 0))
    shifts = shifts[:, None] + (shifts + exponents[-1] if weighted else shifts)
    lowest = min(0, int(shifts.min()))
    return Gram(products.total(counted) << (shifts - lowest), 1 << -lowest, counted), left_over


def _depth(columns: Array, units: Array, first: bool) -> int:
    """How many limbs to cut. It bears on the speed alone, since `_split` checks every value."""
    count, rows = columns.shape
    if first and columns.size <= _SAMPLED_CELLS:
        return USUAL_LIMBS
    stride = rows // (_SAMPLE_ROWS if first else 4 * _SAMPLE_ROWS) | 1
    mantissas, exponents = np.frexp(columns[:, ::stride])
    whole = (mantissas * 2.0**53).astype(np.int64)
    last_bits = np.frexp(whole & -whole)[1] + exponents - 54
    below = np.where(whole, units[:, None] - last_bits, 0).max(axis=0, initial=0)
    most = min(_MAX_LIMBS, most_limbs(count))
    below = np.sort(below[below <= BITS * (most - 1)])
    if not len(below):
        return USUAL_LIMBS  # takes the outlier that set the scale out of the next round
    return 1 - (-int(below[len(below) * 5 // 6 if first else -1]) // BITS)


def _split(chunk: Array, units: Array, limbs: Array, rest: Array) -> Array:
    """Fill `limbs` from `chunk`, and return the rows of which something remains.

    Each step is exact: scaling by a power of two, rounding to an integer, and subtracting that.
    Only scaling down can lose bits, and then what is left is no integer, or else is zero.
    """
    with np.errstate(under="ignore"):
        np.multiply(chunk, np.ldexp(1.0, -units)[:, None], out=rest)
    vanished = (rest == 0) & (chunk != 0) if units.max() > 0 else None
    for limb in limbs[:-1]:
        rest -= np.rint(rest, out=limb)
        rest *= BASE
    remains = rest != np.rint(rest, out=limbs[-1])
    if vanished is not None:
        remains |= vanished
    return np.flatnonzero(remains.any(axis=0))
