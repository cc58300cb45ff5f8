"""Least-squares problems for Hypothesis, which the extra `lsqproof[hypothesis]` installs."""

import numpy as np
from hypothesis import strategies as st

from lsqproof.datasets.recipes import Array
from lsqproof.solvers.accuracy import Reference


def least_squares_problems(
    *, max_rows: int = 12, max_columns: int = 4, line: bool = False, singular: bool = False
) -> st.SearchStrategy[tuple[Array, Array]]:
    """Pairs (X, y), or (x, y) for a line, on which `assert_least_squares` can judge an answer.

    Columns vary in units and in offset, and shrink towards small whole numbers. X has full rank,
    unless `singular` lets exactly dependent columns in as well.
    """

    @st.composite
    def column(draw: st.DrawFn, rows: int) -> Array:
        steps = draw(st.lists(st.integers(-1000, 1000), min_size=rows, max_size=rows))
        offset = draw(st.sampled_from([0, 10**3, 10**6, 1_700_000_000]))
        return np.asarray(np.add(steps, offset) / 10.0 ** draw(st.integers(-12, 12)))

    @st.composite
    def problem(draw: st.DrawFn) -> tuple[Array, Array]:
        count = 2 if line else draw(st.integers(1, min(max_columns, max_rows)))
        rows = draw(st.integers(1 if singular else count, max_rows))
        intercept = line or draw(st.booleans())
        columns = [draw(column(rows)) for _ in range(count - intercept)]
        return np.column_stack(columns + [np.ones(rows)] * intercept), draw(column(rows))

    def can_be_judged(pair: tuple[Array, Array]) -> bool:
        reference = Reference(*pair)
        return reference.judged and (singular or not reference.singular)

    pairs = problem().filter(can_be_judged)
    return pairs.map(lambda pair: (pair[0][:, 0].copy(), pair[1])) if line else pairs
