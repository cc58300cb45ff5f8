"""Long integers as stacks of small ones held in float64, on which BLAS makes no error.

`limbs[0]` is the most significant, the base is 2²², and no limb exceeds 2²¹ in size. A sum of 2¹¹
products of limbs is then an integer of at most 2⁵³, as is every partial sum, so a matrix product
over that many rows is exact in any order of summation. After Ozaki, Ogita, Oishi and Rump (2012).
"""

from collections.abc import Sequence

import numpy as np

from lsqproof.solvers.gram import Array

BITS = 22
BASE = float(1 << BITS)
BLOCK_ROWS = 1 << 11
USUAL_LIMBS = 4  # hold any float above a billionth of the largest in its column
_CHUNK_LIMBS = 288  # times BLOCK_ROWS
_MASK = (1 << BITS) - 1
_INT64_LOAD = 1 << 21  # int64 holds the products of fewer rows times limbs than this


def carry(limbs: Array) -> Array:
    """Bring integers of up to 2⁵² into range, in place. The first limb must have room."""
    for level in range(len(limbs) - 1, 0, -1):
        excess = np.rint(limbs[level] * (1 / BASE))
        limbs[level - 1] += excess
        excess *= BASE
        limbs[level] -= excess
    return limbs


def multiply(left: Array, right: Array) -> Array:
    """The product, entry by entry, with as many limbs as the factors have together."""
    shape = np.broadcast_shapes(left.shape[1:], right.shape[1:])
    product = np.zeros((len(left) + len(right), *shape))
    for level, limb in enumerate(right, 1):
        product[level : level + len(left)] += left * limb
    return carry(product)


def from_integers(integers: Array) -> Array:
    """The limbs of machine integers or of Python's."""
    depth = max(int(integers.max()), -int(integers.min())).bit_length() // BITS + 1
    limbs = np.zeros((depth + 1, len(integers)))
    if integers.dtype == object:
        size = depth * BITS // 8 + 8
        packed = b"".join([v.to_bytes(size, "little", signed=True) for v in integers.tolist()])
        for level in range(depth + 1):
            byte, bit = divmod(level * BITS, 8)
            words = np.ndarray(len(integers), "<i4", packed, byte, (size,))
            limbs[depth - level] = words >> bit if level == depth else words >> bit & _MASK
    else:
        rest = integers if integers.dtype == np.uint64 else integers.astype(np.int64)
        for level in range(depth, 0, -1):
            limbs[level], rest = (rest & _MASK).view(np.int64), rest >> BITS
        limbs[0] = rest.view(np.int64)
    return trimmed(carry(limbs))


def trimmed(limbs: Array) -> Array:
    while len(limbs) > 1 and not limbs[0].any():
        limbs = limbs[1:]
    return limbs


def stack(columns: Sequence[Array]) -> Array:
    """The first limb of each column, then the second of each, and so on; last a row of ones."""
    depth, rows = max(map(len, columns)), columns[0].shape[1]
    stacked = np.zeros((depth * len(columns) + 1, rows))
    limbs, stacked[-1] = stacked[:-1].reshape(depth, -1, rows), 1
    for j, column in enumerate(columns):
        limbs[depth - len(column) :, j] = column
    return stacked


def most_limbs(columns: int) -> int:
    """How many limbs a column may have before their products take too much memory."""
    return max(USUAL_LIMBS, 1_000 // columns)


def chunk_rows(limbs_a_row: int, weighted: bool) -> int:
    """Few enough to stay in cache, yet enough to keep the interpreter's share of time small."""
    return BLOCK_ROWS * max(1, _CHUNK_LIMBS // (limbs_a_row * (3 if weighted else 1)))


class Products:
    """A running sum of [Z 1]ᵀ W [Z 1] over chunks of rows that have equally many limbs."""

    def __init__(self, columns: int, scales: Array | None = None) -> None:
        """`scales` are the powers of two that make integers of the rows that will be stacked."""
        self._columns = columns
        self._scales = None if scales is None else scales[:, None] * scales
        self._products: Array | int = 0
        self._weights: Array | None = None
        self._load = 0

    def add(self, stacked: Array, weights: Array | None = None) -> None:
        """`stacked` is laid out as by `stack`; `weights` is indexed by limb and row."""
        depth, rows = (len(stacked) - 1) // self._columns, stacked.shape[1]
        self._load += rows * depth
        if self._load >= _INT64_LOAD:
            self._products = np.asarray(self._products).astype(object)
        if weights is None:
            products = _exact_product(stacked, stacked, self._scales)[:-1]
        else:
            left = multiply(stacked[:-1].reshape(depth, -1, rows), weights)
            products = _exact_product(left.reshape(-1, rows), stacked)
            self._weights = weights.sum(axis=1) + (0 if self._weights is None else self._weights)
        self._products = products + self._products

    def total(self, rows: int) -> Array:
        """As Python integers. Without weights the last entry is `rows`."""
        table, columns = np.asarray(self._products), self._columns
        left_depth, depth = len(table) // columns, (table.shape[1] - 1) // columns
        products = table[:, :-1].reshape(left_depth, columns, depth, columns)
        levels = np.zeros((left_depth + depth - 1, columns + 1, columns + 1), products.dtype)
        for level in range(depth):
            levels[level : level + left_depth, :-1, :-1] += products[:, :, level]
        levels[-left_depth:, :-1, -1] = table[:, -1].reshape(left_depth, columns)
        weights = [rows] if self._weights is None else self._weights
        levels[-len(weights) :, -1, -1] = np.asarray(weights, np.int64)
        order = np.arange(columns + 1)
        upper = order[:, None] <= order
        total = np.empty(upper.shape, object)
        total[upper] = total.T[upper] = to_integers(levels[:, upper])
        return total


def to_integers(limbs: Array) -> Array:
    """Python integers, from limbs of an integer type."""
    powers = np.array([1 << BITS * level for level in reversed(range(len(limbs)))], object)
    integers: Array = limbs.T.astype(object).dot(powers)
    return integers


def _exact_product(left: Array, right: Array, scales: Array | None = None) -> Array:
    """left · rightᵀ. NumPy halves the work when both are views of the same memory."""

    def integers(products: Array) -> Array:
        if scales is not None:
            products *= scales
        return products.astype(np.int64)

    blocks, more = divmod(right.shape[1], BLOCK_ROWS)
    cut = blocks * BLOCK_ROWS
    total: Array | int = integers(left[:, cut:] @ right[:, cut:].T) if more else 0
    if blocks:
        a = left[:, :cut].reshape(-1, blocks, BLOCK_ROWS).transpose(1, 0, 2)
        b = right[:, :cut].reshape(-1, blocks, BLOCK_ROWS).transpose(1, 2, 0)
        total = total + np.add.reduce(integers(a @ b))
    return np.asarray(total)
