"""Exact least squares, in one call or chunk by chunk."""

from __future__ import annotations

from typing import Any

import numpy as np

from lsqproof.errors import InputError
from lsqproof.solvers.gram import Gram, gram_of_rationals
from lsqproof.solvers.inputs import Panel, column_names, panels
from lsqproof.solvers.solution import Solution, solve


def lstsq(
    X: Any, y: Any, *, weights: Any = None, ridge: Any = 0, minimum_norm: bool = False
) -> Solution:
    """The b that minimises Σ wᵢ (yᵢ − Xᵢ·b)² + Σ ridgeⱼ bⱼ², exactly.

    X has one row a point, and no column is added. `ridge` is one number or one for each column.
    Dependent columns raise `RankDeficientError`, unless `minimum_norm` asks for the shortest b.

    >>> lstsq([[1, 1], [2, 1], [3, 1]], [1, 2, 2]).exact
    (Fraction(1, 2), Fraction(2, 3))
    """
    return Accumulator(X, y, weights=weights).solve(ridge=ridge, minimum_norm=minimum_norm)


class Accumulator:
    """Rows taken a chunk at a time, in memory that does not grow with their number.

    Accumulators add with `+` or `sum` and pickle. Nothing is rounded on the way, so the solution
    is the same to the last bit for every split and every order.
    """

    def __init__(self, X: Any = None, y: Any = None, *, weights: Any = None) -> None:
        self._gram: Gram | None = None
        self._names: tuple[str, ...] | None = None
        self._roundoff = 0.0
        if X is not None or y is not None:
            self.add(X, y, weights=weights)

    def add(self, X: Any, y: Any, *, weights: Any = None) -> Accumulator:
        """Take in more rows: all of them, or none if any is refused."""
        gram, roundoff = None, 0.0
        for panel in panels(X, y, weights):
            part = _gram_of(panel)
            gram = part if gram is None else gram + part
            roundoff = max(roundoff, *[block.roundoff for block in panel.blocks[:-1]])
        return self._absorb(gram, column_names(X), roundoff)

    def _absorb(
        self, gram: Gram | None, names: tuple[str, ...] | None, roundoff: float
    ) -> Accumulator:
        if gram is None:
            return self
        if self._gram is not None:
            if gram.columns != self._gram.columns:
                raise InputError(f"chunks have {self._gram.columns} and {gram.columns} columns")
            if names and self._names and names != self._names:
                raise InputError(f"chunks have different columns: {self._names} and {names}")
            gram = self._gram + gram
        self._gram, self._names = gram, self._names or names
        self._roundoff = max(self._roundoff, roundoff)
        return self

    def __add__(self, other: Accumulator) -> Accumulator:
        if not isinstance(other, Accumulator):
            return NotImplemented
        total = Accumulator()
        for part in (self, other):
            total._absorb(part._gram, part._names, part._roundoff)
        return total

    def __radd__(self, other: int) -> Accumulator:
        """`sum` starts from 0."""
        return self + Accumulator() if other == 0 else NotImplemented

    @property
    def rows(self) -> int:
        return self._gram.rows if self._gram else 0

    def solve(self, *, ridge: Any = 0, minimum_norm: bool = False) -> Solution:
        """What `lstsq` gives on all the rows so far."""
        if self._gram is None:
            raise InputError("there are no rows to fit")
        return solve(self._gram, ridge, minimum_norm, self._names, self._roundoff)

    def __repr__(self) -> str:
        columns = self._gram.columns if self._gram else 0
        return f"<Accumulator of {self.rows} rows and {columns} columns>"


def _gram_of(panel: Panel) -> Gram:
    weights = None
    if panel.weights:
        weights = panel.weights.rationals()
        for row, _ in np.argwhere(weights < 0)[:1]:
            raise panel.weights.refuse(row, 0, "a negative entry")
    if all(block.fits_float64() for block in panel.blocks):
        table = np.concatenate([block.values for block in panel.blocks], axis=1, dtype=float)
        if not np.isfinite(table).all():
            for block in panel.blocks:
                block.require_finite()
    else:
        table = np.concatenate([block.rationals() for block in panel.blocks], axis=1)
    return gram_of_rationals(table, weights)
