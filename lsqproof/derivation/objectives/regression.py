"""An objective that opens with the squared deviations of a linear model."""

from __future__ import annotations

from dataclasses import replace

from lsqproof.derivation.objectives.quadratic import Quadratic
from lsqproof.derivation.trees import less, positive_first, product, terms
from lsqproof.proof.expressions import ONE, ZERO, Add, Expr, Mean, Neg, Sum, Symbol


class SumOfSquares:
    """The first square of a quadratic, as target − Σ column · unknown. The rest is `penalty`."""

    def __init__(self, quadratic: Quadratic) -> None:
        self.part = part = quadratic.curved[0]
        self.algebra = algebra = quadratic.algebra
        shares = quadratic.linear(part.left)
        first = next(shares[u] for u in (ONE, *quadratic.parameters) if u in shares)
        flipped = isinstance(terms(first)[0], Neg) == (ONE in shares)
        sign = -ONE if flipped else ONE
        self.deviation = positive_first([less(ZERO, part.left)]) if flipped else part.left
        self.target = algebra.simplified(sign * shares.get(ONE, ZERO))
        self.columns = [
            algebra.simplified(-sign * shares.get(u, ZERO)) for u in quadratic.parameters
        ]
        self.weight = part.weight
        self.scale = algebra.simplified(2 * part.scale / quadratic.unit)
        self.sums = quadratic.system(part)
        self.penalty = quadratic.system(*(p for p in quadratic.parts if p is not part))
        self.penalised = any(entry is not ZERO for entry in self.penalty.entries)
        self.plain = not (self.penalised or quadratic.ties)
        free = (j for j, row in enumerate(self.penalty.rows) if set(row) == {ZERO})
        ones = (j for j in free if not quadratic.ties and self.columns[j] is ONE)
        self.intercept = next(ones, None) if self.is_over_points else None

    @classmethod
    def of(cls, quadratic: Quadratic) -> SumOfSquares | None:
        return cls(quadratic) if quadratic.curved[0].is_square else None

    @property
    def is_over_points(self) -> bool:
        """Whether it is one sum over a sample, in which every parameter takes part."""
        match self.part.over:
            case (Sum(_, _, low, Symbol(), None),) if low is ONE and self.scale is ONE:
                return ZERO not in (*self.columns, self.target)
        return False

    @property
    def can_centre(self) -> bool:
        """Bars over sums or signed terms would say less than they hide."""
        variables = [*self.columns, self.target]
        simple = not any(isinstance(node, Add | Neg) for v in variables for node in v.walk())
        return simple and self.intercept is not None and len(self.columns) > 1

    @property
    def is_line(self) -> bool:
        return len(self.columns) == 2 and self.can_centre

    @property
    def n(self) -> Expr:
        return self.part.over[0].high

    @property
    def index(self) -> str:
        return self.part.over[0].index

    def sum(self, *factors: Expr) -> Expr:
        """The weighted sum over the points, as it is written."""
        body = product(self.weight, *factors)
        return self.n if body is ONE else replace(self.part.over[0], body=body)

    def total(self, *factors: Expr) -> Expr:
        """The same, as it stands in the normal equations."""
        return self.algebra.simplified(self.sum(*factors))

    def mean(self, body: Expr) -> Expr:
        return ONE if body is ONE else Mean(body, self.index, self.n)
