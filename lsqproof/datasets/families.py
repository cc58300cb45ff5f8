"""The catalogue of generated datasets, shared by the cross-check and the audit."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lsqproof.datasets import recipes as make
from lsqproof.datasets.recipes import Array, Draw

Design = Callable[[Array], Array]
Layout = Literal["C", "F", "strided", "reversed"]
Rows = Callable[[int, int], int]

ENOUGH = 100


def _rows(*counts: int) -> Rows:
    return lambda variant, parameters: counts[variant % len(counts)]


def _spare_rows(*counts: int) -> Rows:
    return lambda variant, parameters: max(1, parameters + counts[variant % len(counts)])


_FEW = _spare_rows(4, 7, 10, 5, 12, 6, 9)
_NOISY = make.noisy(0.5, 0.05, 1)


@dataclass(frozen=True)
class Dataset:
    family: str
    name: str
    inputs: Array
    y: Array
    weights: Array


@dataclass(frozen=True)
class Family:
    """One kind of data that least squares meets, in `count` variants."""

    name: str
    summary: str
    inputs: make.Inputs = make.scattered
    response: make.Response = _NOISY
    weights: Callable[[Draw], Array] = make.moderate_weights
    rows: Rows = _FEW
    columns: tuple[int, ...] = (1, 2, 1, 3, 4)  # how many inputs, where no model says
    count: int = 6
    intercept: bool = True
    dtype: str = "float64"
    layouts: tuple[Layout, ...] = ("C",)

    def draw(
        self,
        variant: int,
        seed: int,
        inputs: int,
        parameters: int,
        design: Design,
        positive: bool = False,
    ) -> Dataset:
        random = np.random.default_rng([seed, zlib.crc32(self.name.encode()), variant])
        draw = Draw(random, variant, self.rows(variant, parameters), inputs)
        x = np.array(self.inputs(draw), dtype=float)
        if positive:
            x = _above_zero(x)
        y = np.array(self.response(draw, design(x)), dtype=float)
        return Dataset(self.name, f"{self.name}-{variant + 1}", x, y, self.weights(draw))


def _above_zero(values: Array) -> Array:
    sizes = np.abs(values).max(axis=0)
    return np.asarray(values + (values.min(axis=0) <= 0) * np.where(sizes > 0, 2 * sizes, 1))


_QUIET = make.noisy(0.1, 1e-3, 1e-9)
_OFFSETS = make.shifted(1e3, 1e5, -1e6, 1e7, 1e8, 1e9)
_SEVERAL = (2, 3, 4)

# Small datasets that suit any model.
GENERAL = (
    Family("noisy", "ordinary data with noise", count=10),
    Family("exact", "whole numbers that fit exactly", make.whole, make.exact),
    Family("large-offset", "x far from zero", _OFFSETS, _QUIET),
    Family(
        "offset-in-both",
        "x and y far from zero",
        _OFFSETS,
        make.noisy(0.1, 1e-3, plus=(1e4, 1e6, 1e6, -1e9, 1e8, 1e9)),
    ),
    Family("timestamps", "Unix times as x", make.timestamps, _QUIET, columns=(1, 1, 1, 2, 3)),
    Family("nearly-constant", "x differs only in late digits", make.nearly_constant, _QUIET),
    Family(
        "tiny",
        "very small x, y or both",
        make.scaled(1e-6, 1e-10, 1, 1e-15, 1e-20, 1),
        make.noisy(0.1, times=(1e-6, 1, 1e-15, 1e-15, 1e-20, 1e-60)),
    ),
    Family(
        "huge",
        "very large x, y or both",
        make.scaled(1e6, 1e10, 1, 1e15, 1e20, 1),
        make.noisy(0.1, times=(1e6, 1, 1e15, 1e15, 1e20, 1e60)),
    ),
    Family("outliers", "one wild y", response=make.outliers, rows=_spare_rows(6, 12, 9, 60, 7, 20)),
    Family(
        "large-residual",
        "a fit that explains almost nothing",
        make.shifted(0, 10, 1e3),
        make.large_residual,
    ),
    Family("constant-y", "every y the same", response=make.constant),
    Family("repeated-rows", "rows that occur twice or more", make.repeated, make.repeated_response),
    Family("mixed-units", "columns of very different sizes", make.mixed_units, columns=_SEVERAL),
    Family(
        "nearly-collinear",
        "columns that almost depend on each other",
        make.nearly_collinear,
        make.noisy(1e-12, 1e-6, 0.01),
        columns=(2, 3, 4, 6),
        count=14,
    ),
    Family("one-row", "n = 1", rows=_rows(1), count=4),
    Family("two-rows", "n = 2", rows=_rows(2), count=4),
    Family(
        "all-equal",
        "every x the same, also where their mean rounds",
        make.all_equal,
        rows=_rows(4, 3, 7, 5, 10, 6, 4, 3, 2, 6, 13),
        columns=(1,),
        count=16,
    ),
    Family(
        "duplicate-column",
        "a column that is a multiple of another",
        make.duplicate_column,
        rows=_spare_rows(4, 7, 10, 5, 0, 6, 9),
        columns=_SEVERAL,
    ),
    Family("zero-column", "a column of zeros", make.zero_column, columns=_SEVERAL),
    Family("dummies", "indicators that add up to the intercept", make.dummies, columns=_SEVERAL),
    Family(
        "few-rows",
        "n < m, also with dependent rows",
        make.last_as_first,
        rows=_spare_rows(-1, -2),
        columns=(2, 3, 5),
        count=8,
    ),
)

# What tells programs apart, though not formulas.
FOR_PROGRAMS = (
    Family("square", "n = m", rows=_spare_rows(0)),
    Family(
        "no-intercept",
        "no column of ones",
        rows=_spare_rows(5, 8, 0, 3, 11, 0, 0, 1),
        count=8,
        intercept=False,
    ),
    Family(
        "constant-column",
        "a constant column that is not 1",
        make.constant_column,
        intercept=False,
    ),
    Family(
        "zero-matrix",
        "X is all zeros",
        make.scaled(0),
        count=3,
        intercept=False,
    ),
    Family(
        "polynomial",
        "powers of x, up to the tenth",
        make.powers,
        _QUIET,
        rows=_spare_rows(12, 20),
        columns=(2, 5, 7, 6, 3, 10),
    ),
    Family(
        "offset-in-y",
        "y far from zero",
        response=make.noisy(0.1, plus=(1e4, -1e7, 1e10)),
    ),
    Family("nearly-exact", "coefficients close to whole numbers", make.whole, make.nearly_exact),
    Family("small-effect", "one coefficient far below the rest", response=make.small_effect),
    Family("nearly-regular", "almost centred, orthogonal or evenly spaced", make.nearly_regular),
    Family(
        "grid", "evenly spaced x, and sums that are exactly zero", make.grid, make.mirrored, count=8
    ),
    Family("leverage", "rows that dwarf the rest", make.leverage, count=9),
    Family("nearly-diagonal", "each column close to an axis", make.leverage, intercept=False),
    Family("row-order", "x rising, falling or with one row out of place", make.ordered),
    Family(
        "zeros", "zeros in x and y, and rows of them", make.with_zeros, make.response_with_zeros
    ),
    Family(
        "row-counts",
        "odd counts, whole blocks and one row more",
        rows=_rows(3, 5, 7, 9, 16, 17, 33, 64, 65, 100, 101, 129, 256, 257, 513, 1000, 1001, 1024),
        columns=(1, 2, 3),
        count=18,
    ),
    Family(
        "tall",
        "up to 131,073 rows",
        rows=_rows(*(2**power + 1 for power in range(10, 18))),
        columns=(3, 2, 2, 1, 1, 1, 1, 1),
        count=8,
    ),
    Family(
        "tall-offset",
        "many rows, with x far from zero",
        make.shifted(1e7),
        make.noisy(0.01),
        rows=_rows(60, 300, 1500, 6000, 25000, 110000),
        columns=(2, 3, 2, 1, 1, 1),
    ),
    Family(
        "many-columns",
        "up to 65 columns",
        lambda draw: make.whole(draw) + draw.pick(1e6, 0, 1e6, 1e6, 0, 1e6),
        rows=_spare_rows(20),
        columns=(8, 11, 16, 22, 32, 64),
    ),
    Family("float32", "single precision", dtype="float32"),
    Family(
        "float32-offset",
        "single precision, with x far from zero",
        make.shifted(100, 1000, 2000, 3000),
        make.noisy(0.01),
        rows=_spare_rows(3, 4, 2),
        columns=(1,),
        count=8,
        dtype="float32",
    ),
    Family(
        "float32-tall",
        "single precision, up to 50,001 rows",
        make.shifted(2, 1, 0.5),
        rows=_rows(3001, 20001, 50001),
        columns=(2, 1, 1),
        count=3,
        dtype="float32",
    ),
    Family("fortran-order", "arrays stored by columns", columns=_SEVERAL, layouts=("F",)),
    Family("strided", "views with gaps or negative strides", layouts=("strided", "reversed")),
    Family(
        "repeated-calls",
        "the same arrays again, and with new contents",
        make.shifted(30),
        rows=_spare_rows(12, 40),
        columns=(1, 4),
        count=2,
    ),
)

FOR_WEIGHTS = (
    Family("uneven-weights", "weights of very different sizes", weights=make.uneven_weights),
    Family("zero-weights", "rows of weight zero", weights=make.zero_weights),
)

# What a sound program may leave out of its contract.
OPTIONAL = (
    Family(
        "overflow",
        "values whose squares overflow or underflow",
        make.scaled(1e160, 1e-170, 1e250, 1e-250, 1, 1),
        make.noisy(0.1, times=(1e160, 1e-170, 1, 1, 1e300, 1e-290)),
    ),
    Family("missing-values", "NaN in x or y"),
    Family(
        "integers",
        "arrays of 64-bit integers",
        lambda draw: make.whole(draw) * draw.pick(1, 10**9),
        make.noisy(0.5, times=(10,)),
        dtype="int64",
    ),
)

FAMILIES = {family.name: family for family in (*GENERAL, *FOR_PROGRAMS, *FOR_WEIGHTS, *OPTIONAL)}


def with_intercept(inputs: Array) -> Array:
    return np.column_stack([np.ones(len(inputs)), inputs])


def datasets(
    inputs: int = 1,
    *,
    parameters: int | None = None,
    design: Design | None = None,
    positive: bool = False,
    positive_response: bool = False,
    seed: int = 0,
    repeats: int = 7,
) -> list[Dataset]:
    """Small datasets of every general family, for a model with this many inputs.

    `design` turns inputs into the model's design matrix, so that y lies near the model. Data
    that it takes out of the floats' range, as exp does timestamps, give way to more of the rest.
    """
    found: list[Dataset] = []
    families = [family for family in GENERAL if min(family.columns) <= max(inputs, 1)]

    def checked_design(x: Array) -> Array:
        with np.errstate(all="ignore"):
            matrix = np.asarray((design or with_intercept)(x), dtype=float)
        sizes = np.abs(matrix).max(axis=0)
        if not ((sizes == 0) | ((sizes > 1e-140) & (sizes < 1e140))).all():
            raise OverflowError
        return matrix

    for variant in range(max(repeats, ENOUGH)):
        if variant >= repeats and len(found) >= ENOUGH:
            break
        for family in families:
            try:
                data = family.draw(
                    variant,
                    seed,
                    max(inputs, 1),
                    parameters or inputs + 1,
                    checked_design,
                    positive,
                )
            except OverflowError:
                continue
            y = _above_zero(data.y) if positive_response else data.y
            found.append(Dataset(data.family, data.name, data.inputs[:, :inputs], y, data.weights))
    return sorted(found, key=lambda data: list(FAMILIES).index(data.family))
