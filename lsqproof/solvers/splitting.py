"""The exact Gram matrix of floats at the speed of BLAS, by cutting them into limbs."""

import math
from collections.abc import Sequence

import numpy as np

from lsqproof.solvers.gram import Array, Gram, gram_of_rationals, total
from lsqproof.solvers.limbs import (
    BASE,
    BITS,
    BLOCK_ROWS,
    USUAL_LIMBS,
    Products,
    chunk_rows,
    most_limbs,
    stack,
)

_MAX_LIMBS = 15
# What makes an integer of each limb, and of the row of ones.
_PER_PLACE = np.append(BASE ** np.arange(1 - _MAX_LIMBS, 1), 1)
_SAMPLE_ROWS = 128
_FEW_CELLS = 256  # up to here big integers are quicker
_SAMPLED_CELLS = 16_000  # up to here a second round costs more than another limb


def gram_of_floats(arrays: Sequence[Array], weighted: bool) -> Gram:
    """Side by side, `arrays` hold X, y and then any weights, in numbers that float64 holds.

    A few rows with unusually small or large entries would cost every row another limb, so they are
    put off to a later round with a scale of its own. What defies four rounds goes to big integers.
    """
    grams: list[Gram] = []
    count = sum([array.shape[1] for array in arrays])
    for attempt in range(4):
        if count * len(arrays[0]) > _FEW_CELLS:
            gram, left_over = _round(arrays, count, weighted, attempt)
            grams.append(gram)
            arrays = [array[left_over] for array in arrays]
    step = max(64, _SAMPLED_CELLS // count)
    for start in range(0, len(arrays[0]), step):
        rows = _columns(arrays, slice(start, start + step), count).T
        table, weights = (rows[:, :-1], rows[:, -1:]) if weighted else (rows, None)
        grams.append(gram_of_rationals(table, weights))
    return total(grams)


def _columns(arrays: Sequence[Array], rows: slice, count: int, out: Array | None = None) -> Array:
    """Those rows in float64, with each column contiguous."""
    parts = [array[rows].T for array in arrays]
    return np.concatenate(parts, out=np.empty((count, parts[0].shape[1])) if out is None else out)


def _aligned(size: int) -> Array:
    """Room that starts with a cache line, so that no vector instruction straddles two."""
    room = np.empty(size + 7)
    return room[-room.ctypes.data % 64 // 8 :]


def _round(arrays: Sequence[Array], count: int, weighted: bool, attempt: int) -> tuple[Gram, Array]:
    """The Gram matrix of the rows that a few limbs hold exactly, and the numbers of the others.

    A sample sets the scale and the number of limbs. Both bear on the speed alone, since every
    value is checked. The rows are then read once, a chunk at a time, and stay in the cache.
    """
    rows, first = len(arrays[0]), attempt == 0
    is_small = count * rows <= _SAMPLED_CELLS
    stride = rows // _SAMPLE_ROWS | 1 if first and not is_small else 1
    sample = _columns(arrays, slice(None, None, stride), count)
    largest = np.abs(sample).max(axis=1)
    if not math.isfinite(largest.max()):
        raise FloatingPointError("the data are not finite")
    # The first limb of column j counts units of 2^units[j].
    units = np.maximum(np.frexp(largest)[1] + (stride > 1), -1000) - (BITS - 1)
    depth = USUAL_LIMBS if attempt < 2 and is_small else _depth(sample, units, first)
    exponents = units - BITS * (depth - 1)  # of the last limb
    splitter = _Splitter(exponents, depth)
    scales = _PER_PLACE[-depth - 1 :].repeat(count)[: depth * count + 1]
    products = Products(count - 1) if weighted else Products(count, scales)

    step = min(rows, chunk_rows(count * depth, weighted))
    height = max(depth, 2) * count + 1  # the limbs, one of which first serves as scratch, and ones
    buffer, failed = _aligned(height * step), []
    with np.errstate(under="ignore", over="ignore"):
        np.setbufsize(BLOCK_ROWS)  # NumPy copies rows that are shorter than its buffer
        for start in range(0, rows, step):
            if start == 0 or rows - start < step:
                space = buffer[: height * min(step, rows - start)].reshape(height, -1)
                stacked, space[-1] = space[-len(scales) :], 1
                limbs = stacked[:-1].reshape(depth, count, -1)
            _columns(arrays, slice(start, start + step), count, limbs[-1])
            failed.append(start + splitter.split(limbs, space[:count]))
            if weighted:
                stacked *= scales[:, None]
                products.add(stack([limbs[:, j] for j in range(count - 1)]), limbs[:, -1])
            else:
                products.add(stacked)

    left_over = np.concatenate(failed)
    counted = rows - len(left_over)
    if weighted:
        counted = int(np.count_nonzero(arrays[-1]) - np.count_nonzero(arrays[-1][left_over]))
    shifts = np.hstack((exponents[: count - weighted], 0))
    shifts = shifts[:, None] + (shifts + exponents[-1] if weighted else shifts)
    lowest = min(0, int(shifts.min()))
    return Gram(products.total(counted) << (shifts - lowest), 1 << -lowest, counted), left_over


def _depth(sample: Array, units: Array, first: bool) -> int:
    count, rows = sample.shape
    mantissas, exponents = np.frexp(sample[:, :: rows // (4 * _SAMPLE_ROWS) | 1])
    whole = (mantissas * 2.0**53).astype(np.int64)
    last_bits = np.frexp(whole & -whole)[1] + exponents - 54
    below = np.where(whole, units[:, None] - last_bits, 0).max(axis=0, initial=0)
    most = min(_MAX_LIMBS, most_limbs(count))
    below = np.sort(below[below <= BITS * (most - 1)])
    if not len(below):
        return USUAL_LIMBS  # takes the outlier that set the scale out of the next round
    return 1 - (-int(below[len(below) * 5 // 6 if first else -1]) // BITS)


class _Splitter:
    """Cuts column j, counted in units of 2^exponents[j], into limbs that keep their place values.

    Each step is exact: scaling by a power of two, rounding to a place, and subtracting that.
    Only scaling down can lose bits, and then what is left is no integer, or else is zero.
    """

    def __init__(self, exponents: Array, depth: int) -> None:
        listed, powers = exponents.tolist(), -exponents[:, None]
        # A scale beyond the range of floats takes two factors.
        parts = [powers] if min(listed) > -1000 else [powers // 2, powers - powers // 2]
        self._scales = [np.ldexp(1.0, part) for part in parts]
        self._may_vanish, self._reach = max(listed) > 0, BASE**depth / 2
        # The last bit of each is worth a place, so adding it rounds to that place.
        self._rounders = [1.5 * 2.0**52 * BASE**level for level in range(depth - 1, 0, -1)]

    def split(self, limbs: Array, scratch: Array) -> Array:
        """Spread the last limb over all. Rows that they cannot hold are cleared, and returned."""
        rest = limbs[-1]
        present = rest != 0 if self._may_vanish else None
        for scale in self._scales:
            rest *= scale
        wrong = rest != np.rint(rest.clip(-self._reach, self._reach, out=scratch), out=scratch)
        if present is not None:
            wrong |= present & (rest == 0)
        failed: Array = np.logical_or.reduce(wrong).nonzero()[0]
        if len(failed):
            rest[:, failed] = 0
        for limb, rounder in zip(limbs, self._rounders, strict=False):
            np.add(rest, rounder, out=limb)
            limb -= rounder
            rest -= limb
        return failed
