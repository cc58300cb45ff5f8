"""The numbers of a worked example: the sums of a table, or an objective's own data."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from lsqproof.derivation.algebra import without_bars
from lsqproof.derivation.instances import DataNames, Instance
from lsqproof.derivation.models.setting import Setting
from lsqproof.derivation.objectives.draft import Draft
from lsqproof.derivation.objectives.regression import SumOfSquares
from lsqproof.derivation.trees import bare
from lsqproof.errors import InputError
from lsqproof.fitting.choice import choose_column
from lsqproof.fitting.fits import fit
from lsqproof.notation.editing import replaced
from lsqproof.notation.latex import latex
from lsqproof.notation.models import Name
from lsqproof.notation.spelling import latex_name
from lsqproof.proof.evaluation import evaluate
from lsqproof.proof.expressions import ONE, ZERO, Entry, Expr, Number, Sum, Symbol, Vector, number
from lsqproof.proof.statement.trees import substitute
from lsqproof.proof.verdicts import Undecided
from lsqproof.solvers.gram import Array
from lsqproof.tables.chunks import DataTable

MOST_DRAWN = 2000  # points in a figure
MOST_ROWS = 10_000  # for an objective, whose sums are taken term by term


class Observations(ABC):
    rows: int
    exact = True  # False after a logarithm or the like
    notes: Sequence[str] = ()

    @abstractmethod
    def value(self, tree: Expr) -> Any:
        """Of a formula in the data."""

    @abstractmethod
    def floats(self, variable: Expr) -> Array:
        """Of an input, a column or the target, at the points to be drawn."""


class TableSums(Observations):
    """Only the sums of a model are kept, so the table may be of any length."""

    def __init__(
        self,
        setting: Setting,
        squares: SumOfSquares,
        table: DataTable,
        weights: str | None,
        ridge: Fraction,
    ) -> None:
        problem = setting.problem
        names = {name.tree: name for name in problem.model.parameters}
        free = tuple(names.get(u) or Name(latex(u), latex(u), u) for u in problem.unknowns)
        reduced = replace(
            problem.model,
            response=problem.target,
            offset=ZERO,
            parameters=free,
            basis=problem.columns,
        )
        fitted = fit(table, reduced, weights=weights, ridge=ridge, minimum_norm=True)
        self.rows, self.exact, self.notes = fitted.terms.rows, fitted.is_exact, fitted.notes
        variables = [*squares.columns, squares.target]
        pairs = combinations_with_replacement(range(len(variables)), 2)
        gram = fitted.solution.gram
        known = {squares.total(variables[j], variables[k]): gram[j][k] for j, k in pairs}
        known[setting.n] = Fraction(self.rows)
        known |= {setting.ridge: ridge} if problem.ridge else {}
        self._numbers: dict[Expr, Expr] = {tree: Number(Fraction(x)) for tree, x in known.items()}
        self._setting, self._terms = setting, fitted.terms
        self._chunks = [d.chunk for d in fitted.terms.designs(-(-self.rows // MOST_DRAWN))]

    def value(self, tree: Expr) -> Any:
        return evaluate(replaced(without_bars(tree), self._numbers), {})

    def floats(self, variable: Expr) -> Array:
        trees = (self._setting.in_data(variable),)
        columns = (self._terms.evaluate(trees, chunk.columns)[0] for chunk in self._chunks)
        return np.concatenate([column.floats() for column in columns])


def _column_for(name: str, table: DataTable) -> str:
    """Its head may be `sigma`, `σ` or `\\sigma`."""
    heads = [head for head in table.names if name in (head, latex_name(head))]
    return heads[0] if heads and bare(name) not in table.names else choose_column(table, bare(name))


def _reach(tree: Expr, size: str) -> tuple[int, int, int]:
    """Where the sums start, their first entry, and how far past the size their last one is."""
    sums = [x for x in tree.walk() if isinstance(x, Sum) and x.low is ZERO and size in x.high.names]
    ends = [
        int(evaluate(substitute(entry.indexes[0], {whole.index: end}), {size: 0}))
        for whole in sums
        for entry in whole.body.walk()
        if isinstance(entry, Entry) and entry.indexes[0].names == {whole.index}
        for end in (whole.low, whole.high)
    ]
    return (0, min(ends[::2]), max(ends[1::2])) if ends else (1, 1, 0)


class InstanceValues(Observations):
    def __init__(self, draft: Draft, instance: Instance, rows: int, start: int = 1) -> None:
        self.instance, self.rows, self._start = instance, rows, start
        self._index = draft.fit.index if draft.fit else "i"

    @classmethod
    def of_table(cls, draft: Draft, table: DataTable) -> "InstanceValues":
        """Each sequence is the column of its name. Constants have their values from the givens."""
        leaves = DataNames(draft.quadratic)
        if leaves.shapes or max(leaves.depths.values()) > 1 or len(leaves.sizes) != 1:
            raise InputError("a table goes with an objective in sums over one sample")
        for name in (name for name in leaves.data if not leaves.depths[name]):
            raise InputError(f"a worked example needs a value for {name}: --given '{name} = 2'")
        written = {new.name: old.name for new, old in draft.problem.aliases}
        columns = {name: _column_for(written.get(name, name), table) for name in leaves.data}
        read = table.fractions(list(dict.fromkeys(columns.values())))
        rows = max(map(len, read.values()), default=0)
        if not 0 < rows <= MOST_ROWS:
            raise InputError(f"the table of an objective must have from 1 to {MOST_ROWS:,} rows")
        size = leaves.sizes[0]
        start, first, past = _reach(draft.problem.tree, size)
        values: dict[str, Any] = {x: dict(enumerate(read[c], first)) for x, c in columns.items()}
        count = first + rows - 1 - past
        found = cls(draft, Instance(leaves, {**values, size: count}), rows, start)
        found.notes = table.notes
        try:
            found.instance.flat(draft.quadratic.normal.entries)
        except (ZeroDivisionError, LookupError, Undecided):
            raise InputError("the objective has no value on these data") from None
        return found

    def value(self, tree: Expr) -> Any:
        found = self.instance.value(tree)
        self.exact = self.exact and not isinstance(found, float)
        return Fraction(found) if isinstance(found, float) else found

    def floats(self, variable: Expr) -> Array:
        count = Number(Fraction(min(self.rows, MOST_DRAWN)))
        index = Symbol(self._index)
        counted = substitute(variable, {self._index: index + number(self._start - 1)})
        values = self.instance.flat([Vector(counted, self._index, count) * ONE])
        return np.array(values, dtype=float)
