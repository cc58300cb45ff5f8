"""Arrays, lists and data frames, cut into panels of rows without changing any value."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from lsqproof.errors import InputError
from lsqproof.solvers.gram import Array
from lsqproof.solvers.rounding import to_fraction

MAX_COLUMNS = 2_000
MAX_DECIMAL_EXPONENT = 1_000
_PANEL_CELLS = 1 << 20
_OBJECT_PANEL_CELLS = 1 << 16
_ROUNDOFF = {2: 2.0**-11, 4: 2.0**-24}  # by the size of a float in bytes


@dataclass
class Block:
    """Adjacent columns of one type, and where they stand in the caller's arguments."""

    values: Array
    argument: str
    first_row: int
    first_column: int | None  # None in a vector

    def refuse(self, row: int, column: int, problem: str) -> InputError:
        place = f"row {self.first_row + row}"
        if self.first_column is not None:
            place += f", column {self.first_column + column}"
        return InputError(f"{self.argument} has {problem} in {place} (counting from 0)")

    @property
    def roundoff(self) -> float:
        """The relative error with which these numbers may have been stored."""
        kind = self.values.dtype.kind
        if kind == "f" or (kind == "O" and any(isinstance(v, float) for v in self.values.flat)):
            return _ROUNDOFF.get(self.values.itemsize, 2.0**-53)
        return 0.0

    def fits_float64(self) -> bool:
        values = self.values
        if values.dtype.kind in "iu" and values.itemsize == 8:
            return bool(values.min() >= -(2**53) and values.max() <= 2**53)
        return values.dtype.kind in "biuf" and values.itemsize <= 8

    def rationals(self) -> Array:
        """The values as integers and Fractions, or an error at the first that is no real number."""
        if self.values.dtype.kind in "iu":
            return self.values.astype(object)
        if self.values.dtype.kind in "mM":
            raise InputError(f"{self.argument} holds dates or times; convert them to numbers")
        exact = []
        for position, value in enumerate(self.values.astype(object).flat):
            try:
                exact.append(rational(value))
            except InputError as error:
                raise self.refuse(*divmod(position, self.values.shape[1]), str(error)) from None
        return np.array(exact, dtype=object).reshape(self.values.shape)

    def require_finite(self) -> None:
        for row, column in np.argwhere(~np.isfinite(self.values))[:1]:
            raise self.refuse(row, column, str(self.values[row, column]))


def rational(value: Any) -> Fraction | int:
    if type(value) is int or type(value) is Fraction:
        return value
    if isinstance(value, Decimal) and abs(value.adjusted()) > MAX_DECIMAL_EXPONENT:
        raise InputError(f"an exponent beyond ±{MAX_DECIMAL_EXPONENT}")
    try:
        return int(value) if isinstance(value, np.bool_) else to_fraction(value)
    except (AttributeError, TypeError, ValueError, OverflowError):
        shown = str(value) if isinstance(value, float | Decimal | np.floating) else repr(value)
        raise InputError(f"{shown[:40]}, which is not a finite real number,") from None


@dataclass
class Panel:
    blocks: list[Block]  # those of X, then y
    weights: Block | None


def column_names(X: Any) -> tuple[str, ...] | None:
    return tuple(map(str, X.columns)) if hasattr(X, "columns") else None


def panels(X: Any, y: Any, weights: Any) -> Iterator[Panel]:
    """Views, or copies of bounded size, that together hold each row once."""
    X = _sliceable(X, "X")
    vectors = {"y": _sliceable(y, "y")}
    if weights is not None:
        vectors["weights"] = _sliceable(weights, "weights")
    rows = len(X)
    for argument, vector in vectors.items():
        if len(vector) != rows:
            raise InputError(f"X has {rows} rows but {argument} has {len(vector)}")
    if not rows:
        return
    width = sum(block.values.shape[1] for block in _matrix_blocks(X[:1], 0))
    if not 0 < width <= MAX_COLUMNS:
        raise InputError(f"X has {width} columns; from 1 to {MAX_COLUMNS} are supported")
    step = max(_PANEL_CELLS // (width + 1), 2048)
    for start in range(0, rows, step):
        blocks = _matrix_blocks(X[start : start + step], start)
        if sum(block.values.shape[1] for block in blocks) != width:
            raise InputError(f"row {start} of X does not have the {width} entries of row 0")
        response, *rest = (
            _vector_block(vector[start : start + step], argument, start)
            for argument, vector in vectors.items()
        )
        yield Panel([*blocks, response], rest[0] if rest else None)


def _sliceable(data: Any, argument: str) -> Any:
    if type(data) is np.ndarray and data.ndim:
        return data
    if isinstance(data, np.ma.MaskedArray) and np.ma.is_masked(data):
        row = np.argwhere(np.ma.getmaskarray(data))[0, 0]
        raise InputError(f"{argument} has a masked entry in row {row} (counting from 0)")
    if isinstance(data, list | tuple | range) or hasattr(data, "columns"):
        return data
    array = np.asarray(data)
    if not array.ndim:
        raise InputError(
            f"{argument} must be an array, a list or a data frame, with one row a point"
        )
    return array


def _array(data: Any, argument: str, start: int) -> Array:
    if not isinstance(data, list | tuple | range):
        return np.asarray(data)
    try:
        array = np.array(data)
    except ValueError:
        sizes = [len(row) if hasattr(row, "__len__") else None for row in data]
        row = next((row for row, size in enumerate(sizes) if size != sizes[0]), 0)
        raise InputError(
            f"row {start + row} of {argument} differs in shape from the rest"
        ) from None
    # NumPy rounds a large integer that has floats beside it, and writes numbers beside text as text.
    lossless = array.dtype.kind in "biu" or (
        array.dtype.kind == "f" and float(np.abs(array).max(initial=0)) < 2**53
    )
    return array if lossless else np.array(data, dtype=object)


def _matrix_blocks(rows: Any, start: int) -> list[Block]:
    if hasattr(rows, "columns"):  # a frame as one array would round its integer columns
        columns = [column for _, column in rows.items()] if hasattr(rows, "items") else rows
        return [Block(np.asarray(c)[:, None], "X", start, j) for j, c in enumerate(columns)]
    array = _array(rows, "X", start)
    if array.ndim != 2:
        raise InputError(
            f"X must have two dimensions, not {array.ndim}; for a line, pass the columns x and 1"
        )
    return [Block(array, "X", start, 0)]


def _vector_block(entries: Any, argument: str, start: int) -> Block:
    array = _array(entries, argument, start)
    if array.shape[1:] not in ((), (1,)):
        raise InputError(f"{argument} must be one column, not of shape {array.shape}")
    return Block(array.reshape(-1, 1), argument, start, None)
