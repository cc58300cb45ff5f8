"""Exact least squares, in one call or chunk by chunk."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import Any

import numpy as np

from lsqproof.errors import InputError
from lsqproof.solvers.composite import solve
from lsqproof.solvers.gram import Gram, gram_of_rationals, total
from lsqproof.solvers.inputs import Block, Panel, column_names, panels
from lsqproof.solvers.processor import require_rounding_to_nearest
from lsqproof.solvers.solution import Solution
from lsqproof.solvers.splitting import gram_of_floats
from lsqproof.solvers.threads import blas_threads, map_in_threads

_CACHED_CELLS = 1 << 15
_UNTHREADED_CELLS = 1_500  # too few for BLAS to start threads
_THIN_COLUMNS = 100  # beyond which BLAS makes good use of its own threads


def lstsq(
    X: Any, y: Any, *, weights: Any = None, ridge: Any = 0, minimum_norm: bool = False
) -> Solution | Any:
    """The b that minimises Σ wᵢ (yᵢ − Xᵢ·b)² + Σ ridgeⱼ bⱼ², exactly.

    X has one row a point, and no column is added. `ridge` is one number or one for each column.
    Dependent columns raise `RankDeficientError`, unless `minimum_norm` asks for the shortest b.
    Several columns of y give `Solutions`, and complex data a `ComplexSolution`.

    >>> lstsq([[1, 1], [2, 1], [3, 1]], [1, 2, 2]).exact
    (Fraction(1, 2), Fraction(2, 3))
    """
    return solve(_some(gram_of(X, y, weights)), ridge, column_names(X), minimum_norm)


def reference(X: Any, y: Any, *, weights: Any = None, ridge: Any = 0) -> Solution:
    """The solution of minimum norm, with no error or warning about dependent columns."""
    return Solution(real_gram_of(X, y, weights), ridge, column_names(X))


class Accumulator:
    """Rows taken a chunk at a time, in memory that does not grow with their number.

    Accumulators add with `+` or `sum`, and pickle. Nothing is rounded on the way, so the solution
    is the same to the last bit for every split and every order.
    """

    def __init__(self, X: Any = None, y: Any = None, *, weights: Any = None) -> None:
        self._gram: Gram | None = None
        self._names: tuple[str, ...] | None = None
        if X is not None or y is not None:
            self.add(X, y, weights=weights)

    def add(self, X: Any, y: Any, *, weights: Any = None) -> Accumulator:
        """Take in more rows: all of them, or none if any is refused."""
        return self._absorb(gram_of(X, y, weights), column_names(X))

    def _absorb(self, gram: Gram | None, names: tuple[str, ...] | None) -> Accumulator:
        if gram is None:
            return self
        if self._gram is not None:
            pairs = ("", self._gram.width, gram.width), (" of y", self._gram.outputs, gram.outputs)
            for where, before, now in pairs:
                if before != now:
                    raise InputError(f"chunks have {before} and {now} columns{where}")
            if names and self._names and names != self._names:
                raise InputError(f"chunks have different columns: {self._names} and {names}")
            gram = self._gram + gram
        self._gram, self._names = gram, self._names or names
        return self

    def __add__(self, other: Accumulator) -> Accumulator:
        if not isinstance(other, Accumulator):
            return NotImplemented
        return Accumulator()._absorb(self._gram, self._names)._absorb(other._gram, other._names)

    def __radd__(self, other: int) -> Accumulator:
        """`sum` starts from 0."""
        return self + Accumulator() if other == 0 else NotImplemented

    @property
    def rows(self) -> int:
        return self._gram.rows if self._gram else 0

    def solve(self, *, ridge: Any = 0, minimum_norm: bool = False) -> Solution | Any:
        """What `lstsq` gives on all the rows so far."""
        return solve(_some(self._gram), ridge, self._names, minimum_norm)

    def __repr__(self) -> str:
        columns = self._gram.width if self._gram else 0
        return f"<Accumulator of {self.rows} rows and {columns} columns>"


def _some(gram: Gram | None) -> Gram:
    if gram is None:
        raise InputError("there are no rows to fit")
    return gram


def real_gram_of(X: Any, y: Any, weights: Any = None) -> Gram:
    gram = _some(gram_of(X, y, weights))
    if gram.outputs * gram.parts > 1:
        raise InputError("the data must be real here, and y one column")
    return gram


def gram_of(X: Any, y: Any, weights: Any = None) -> Gram | None:
    """None if there are no rows."""
    require_rounding_to_nearest()
    parts: Iterator[Panel] = panels(X, y, weights)
    first, second = next(parts, None), next(parts, None)
    if first is None:
        return None
    if second is None and first.cells <= _UNTHREADED_CELLS:
        return _gram_of_panel(first)
    parts = chain(filter(None, (first, second)), parts)
    if first.columns > _THIN_COLUMNS:
        return total(map(_gram_of_panel, parts))
    if second is None:
        with blas_threads():
            return _gram_of_panel(first)
    with closing(map_in_threads(_gram_of_panel, parts)) as grams:
        return total(grams)


def _gram_of_panel(panel: Panel) -> Gram:
    outputs = sum([block.values.shape[1] for block in panel.blocks if block.argument == "y"])
    if any(block.is_complex for block in panel.blocks):
        panel = Panel(list(map(Block.in_parts, panel.blocks)), panel.weights)
    try:
        gram = _gram_of_machine_numbers(panel)
    except FloatingPointError:
        for block in filter(None, (*panel.blocks, panel.weights)):
            block.require_finite()
        raise
    gram = gram or total(map(_gram_of_any_numbers, panel.parts(_CACHED_CELLS)))
    of_x, of_y = (max(b.roundoff() for b in panel.blocks if b.argument == name) for name in "Xy")
    gram.roundoff, gram.outputs, gram.parts = (of_x, of_y), outputs, panel.blocks[0].parts
    return gram


def _gram_of_machine_numbers(panel: Panel) -> Gram | None:
    arrays, owners, column = [], [], 0
    for block in panel.blocks:
        if (terms := block.float_terms()) is None:
            return None
        width = block.values.shape[1]
        arrays += terms
        owners += [*range(column, column + width)] * len(terms)
        column += width
    if weights := panel.weights:
        if len(weights.float_terms() or ()) != 1:
            return None
        weights.require_not_negative(weights.values)
        arrays.append(weights.values)
    gram = gram_of_floats(arrays, weights is not None)
    if len(owners) > column:  # add up the two terms of each long integer
        merged, places = np.zeros((column + 1, column + 1), object), [*owners, column]
        np.add.at(merged, np.ix_(places, places), gram.numerators)
        gram.numerators = merged
    return gram


def _gram_of_any_numbers(panel: Panel) -> Gram:
    table = np.concatenate([block.rationals() for block in panel.blocks], axis=1)
    if panel.weights is None:
        return gram_of_rationals(table, None)
    weights = panel.weights.rationals()
    panel.weights.require_not_negative(weights)
    return gram_of_rationals(table, weights)
