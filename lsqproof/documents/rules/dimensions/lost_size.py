"""lost-size: a total beside a mean, with no factor n between them.

If every observation were made twice, sums would double while means and coefficients stayed.
`\\sum x_i^2 - \\bar x^2` would not survive that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from lsqproof.documents.rules.dimensions.glossary import family, is_mean_square, is_spread
from lsqproof.documents.rules.dimensions.measuring import rational
from lsqproof.documents.rules.dimensions.mending import mendings, quoted
from lsqproof.documents.rules.dimensions.penalties import penalised_lines
from lsqproof.documents.rules.dimensions.slips import regrouped
from lsqproof.documents.rules.findings import Document, Finding
from lsqproof.notation.customs import customary
from lsqproof.notation.latex import latex
from lsqproof.proof.expressions import (
    ONE,
    Add,
    Call,
    Div,
    Entry,
    Expr,
    Mean,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Sum,
    Symbol,
)
from lsqproof.semantics.binding.roles import Bound
from lsqproof.semantics.discourse import EQUALS
from lsqproof.semantics.models import residuals
from lsqproof.semantics.names import (
    Named,
    base,
    factors_of,
    is_barred,
    is_call,
    is_numeric,
    names_in,
    target_of,
    terms_of,
)
from lsqproof.semantics.values import REMEMBERED

Clash = tuple[Expr, Expr]  # a term, and one that grows faster


def lost_size(document: Document) -> Iterator[Finding]:
    reported: set[Clash] = set()
    penalised = penalised_lines(document)
    for bound, row in document:
        for side, clash in () if bound.line in penalised else _slips(bound, "/" in row.text):
            slower, faster = clash
            reason = (
                f"{quoted(faster)} grows faster with the sample than {quoted(slower)}: a factor"
                f" {latex(bound.line.size)}, a division by it or a summation sign may be lost"
            )
            yield Finding(row, side, "lost-size", reason, repeated=clash in reported)
            reported.add(clash)


@lru_cache(maxsize=REMEMBERED)
def _slips(bound: Bound, slashed: bool) -> list[tuple[int, Clash]]:
    if "rescale" in bound.wording.cues or any(r.intent == "update" for r in bound.roles):
        return []
    line, growth, found = bound.line, _Growth(bound), []
    previous: Sequence[Expr] = ()
    for side, readings in enumerate(line.sides[: len(line.sides) - line.partial]):
        linked = previous and line.signs[side - 1] in EQUALS
        options = (
            [[x, y] for x in previous for y in readings] if linked else [[y] for y in readings]
        )
        previous = readings
        if clash := growth.slip(options, slashed):
            found.append((side, clash))
            previous = ()
    return found


def _is_product_of_means(tree: Expr) -> bool:
    factors = [x.base if isinstance(x, Pow) else x for x in factors_of(tree)]
    return not isinstance(tree, Mean) and all(isinstance(x, Mean) for x in factors)


@dataclass(frozen=True)
class _Growth:
    """The power of the sample size by which a formula grows; None if that is not known."""

    bound: Bound

    def slip(self, options: Sequence[Sequence[Expr]], slashed: bool) -> Clash | None:
        """Of the first of these readings of some sides, if one factor n would mend it."""
        if not options or not (clashes := self.clashes(sides := options[0])):
            return None
        # `\sum y_i - \bar y` may be meant with brackets, but hardly `\sum y_i^2 - \bar y^2`.
        reread = any(map(self.agree, options)) and not _is_product_of_means(clashes[0][0])
        if reread or (slashed and any(mendings(sides, regrouped, self.agree))):
            return None
        return clashes[0] if any(mendings(sides, self.changes, self.agree)) else None

    def agree(self, sides: Sequence[Expr]) -> bool:
        return not self.clashes(sides)

    def clashes(self, sides: Sequence[Expr]) -> list[Clash]:
        found: list[Clash] = []
        self._alike(sides, frozenset(), found)
        for name, formula in zip(sides, reversed(sides), strict=True):
            if self._is_variance(name, formula) and (self._of(formula, frozenset(), []) or 0) > 0:
                found.append((name, formula))
        return found

    def _is_variance(self, name: Expr, formula: Expr) -> bool:
        """Whether one side names the mean of the squared deviations that the other has."""
        if not any(residuals(formula)):
            return False
        if is_call(name, "Var") and isinstance(subject := name.children[0], Named):
            return family(subject.name) in map(family, names_in(formula))
        leaf = target_of(name)
        return leaf is not None and (is_spread(leaf) or is_mean_square(leaf))

    def changes(self, path: tuple[Expr, ...]) -> Iterator[tuple[Expr, str]]:
        if len(path) == 1 or isinstance(path[-2], Add | Neg):
            size = self.bound.line.size
            yield from ((size * path[-1], ""), (path[-1] / size, ""))

    def _alike(
        self, parts: Sequence[Expr], indexes: frozenset[str], found: list[Clash]
    ) -> Fraction | None:
        terms = [term for part in parts for _, term in terms_of(part) if not is_numeric(term)]
        degrees = {x: d for x in terms if (d := self._of(x, indexes, found)) is not None}
        if len(set(degrees.values())) > 1:
            slower, *_, faster = sorted(degrees, key=degrees.__getitem__)
            totals = any(isinstance(node, Sum) for x in (slower, faster) for node in x.walk())
            if totals and self._core(slower) != self._core(faster):
                found.append((slower, faster))
            return None
        return next(iter(degrees.values()), None)

    def _core(self, tree: Expr) -> frozenset[Node]:
        """Terms that differ only by powers of n may be added, as in `S - S/n`."""
        size = self.bound.line.size.names
        return frozenset(
            node for node in tree.walk() if isinstance(node, Sum | Mean | Pow) and node.names - size
        )

    def _of(self, tree: Expr, indexes: frozenset[str], found: list[Clash]) -> Fraction | None:
        def of(*parts: Expr) -> Fraction | None:
            degrees = [self._of(part, indexes, found) for part in parts]
            return None if None in degrees else sum(filter(None, degrees), Fraction())

        match tree:
            case Number(value):
                return Fraction() if value in (1, 2) else None
            case Symbol() if tree is self.bound.line.size:
                return Fraction(1)
            case Symbol(name):
                return Fraction() if name in self._coefficients or is_barred(name) else None
            case Entry(name, (Symbol(index),)) if index in indexes and name in self._data:
                return Fraction()
            case Add(terms):
                return self._alike(terms, indexes, found)
            case Neg(body):
                return of(body)
            case Mul(factors):
                return of(*factors)
            case Div(top, bottom):
                return of(top, bottom**-ONE)
            case Pow(body, exponent) if (power := rational(exponent)) is not None:
                return (degree := of(body)) and degree * power
            case Call("sqrt", (body,)):
                return (degree := of(body)) and degree / 2
            case Mean(body, index):
                return self._of(body, indexes | {index}, found)
            case Sum(body, index, low, high, None) if low is ONE and high is self.bound.line.size:
                degree = self._of(body, indexes | {index}, found)
                return None if degree is None else degree + 1
        return None

    @cached_property
    def _data(self) -> set[str]:
        scope, trees = self.bound.scope, self.bound.line.trees
        barred = names_in(*(x for tree in trees for x in tree.walk() if isinstance(x, Mean)))
        modelled = {*scope.data, *scope.responses} - scope.unknowns - scope.noises
        return {
            name
            for name in names_in(*trees)
            if name in barred or base(name) in modelled or customary(name, "data")
            if not customary(name, "coefficient")
        }

    @cached_property
    def _coefficients(self) -> set[str]:
        """Those of the model, or a pair of the letters that a line usually has."""
        names = names_in(*self.bound.line.trees)
        usual = {x for x in names if customary(x, "line coefficient")}
        modelled = {x for x in names if base(x) in self.bound.scope.unknowns}
        return modelled | (usual if len(usual) == 2 else set())
