"""The units of a formula, and what its sums and equations ask of the units of its names."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from lsqproof.documents.rules.dimensions.algebra import (
    PURE,
    Dimension,
    UnitEquations,
    unit,
    unknown,
)
from lsqproof.documents.rules.dimensions.glossary import (
    Glossary,
    Scale,
    family,
    is_deviation,
    is_root,
    is_spread,
    key_of,
)
from lsqproof.notation.customs import CUSTOMS, customary
from lsqproof.notation.nodes import Component, Distribution, Extremum
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Add,
    Apply,
    At,
    Call,
    Derivative,
    Div,
    Entry,
    Expr,
    Identity,
    Mean,
    Mul,
    Neg,
    Number,
    Pow,
    Sum,
    Symbol,
    Vector,
)
from lsqproof.semantics.models import residuals
from lsqproof.semantics.names import (
    Leaf,
    Named,
    factors_of,
    is_call,
    is_inverse,
    is_numbered,
    is_numeric,
    is_running,
    leaves,
    terms_of,
)
from lsqproof.semantics.scope import filed_as

_DEGREES = {
    **dict.fromkeys(("abs", "transpose", "tr", "diag", "E"), Fraction(1)),
    **dict.fromkeys(("norm", "norm1", "frobenius"), Fraction(1)),
    "sqrt": Fraction(1, 2),
    "pinv": Fraction(-1),
}
_PURE_NUMBERS = (1, 2, 3, 4)  # any other may be a value from an example, with units of its own
_PI = Symbol(r"\pi")
SPREAD = Scale(min(CUSTOMS["deviation"]))


def rational(tree: Expr) -> Fraction | None:
    match tree:
        case Number(value):
            return value
        case Neg(body) if magnitude := rational(body):
            return -magnitude
        case Div(Number(top), Number(bottom)) if bottom:
            return top / bottom
    return None


def is_ratio(tree: Expr) -> bool:
    """Whether it divides by a name."""
    match tree:
        case Div(top, bottom):
            return not is_numeric(bottom) or is_ratio(top)
        case Mul(factors):
            return any(map(is_ratio, factors))
        case Neg(body) | Sum(body) | Call("sqrt", (body,)):
            return is_ratio(body)
        case Pow(body):
            return is_inverse(tree) or is_ratio(body)
    return False


def _numerator(tree: Expr) -> Expr:
    return tree.numerator if isinstance(tree, Div) else tree


def _anchors(side: Expr) -> Iterator[Symbol]:
    """The b₀ of `b − b₀`, which is no intercept."""
    for node in side.walk():
        match node:
            case Add((Symbol(name), Neg(Symbol() as other))) if family(other.name) == f"{name}_0":
                yield other


class Measure:
    """The units of some sides that are equal."""

    def __init__(self, sides: Sequence[Expr], glossary: Glossary) -> None:
        for anchor in (x for side in sides for x in _anchors(side)):
            glossary = glossary.knowing(anchor, None)
        self.glossary = glossary
        self.names = dict.fromkeys(leaf for side in sides for leaf in leaves(side))
        self.known = {leaf: found for leaf in self.names if (found := glossary.meaning(leaf))}
        self.scales = {x for found in self.known.values() for x in found.dimension.powers}
        # Data of two letters may share a unit, until a model or a slope tells them apart.
        modelled = any(found.where for found in self.known.values())
        self.distinct = self.scales if modelled or self.compares_scales else set()
        squared = [gap for side in sides for gap in residuals(side)]
        # Beside the misfit of a sample, `(b - 1)^2` is a penalty.
        squared = [gap for gap in squared if any(map(is_running, leaves(gap)))] or squared
        parts = ([x for _, x in terms_of(gap)] for gap in squared)
        # What is taken from an identity, as in `(I - P)^2`, is no observation.
        gaps = (x for terms in parts if not isinstance(terms[0], Identity | Vector) for x in terms)
        means = (x.body for side in sides for x in side.walk() if isinstance(x, Mean))
        self.observed = {family(x.name) for x in (*gaps, *means) if isinstance(x, Named)}
        self.equations = UnitEquations(lambda x: isinstance(x, Scale) + (x in self.distinct))
        self._alike(sides, added=False)

    @property
    def lost(self) -> list[Scale]:
        """The data whose units are no longer free."""
        return [x for x in self.equations.solved if isinstance(x, Scale) and self._is_tied(x)]

    def _is_tied(self, scale: Scale) -> bool:
        powers = self.equations.reduced(unit(scale)).powers
        crossed = {scale, *powers} <= self.scales and list(powers.values()) != [1]
        return scale in self.distinct or not powers or crossed

    @property
    def compares_scales(self) -> bool:
        """Whether it names a slope, or a ratio such as r in which the units cancel."""
        return any(
            min(found.dimension.powers.values(), default=-1) < 0
            for leaf, found in self.known.items()
            if leaf.name not in self.glossary.sizes
        )

    def _alike(self, parts: Sequence[Expr], added: bool = True) -> Dimension:
        """A bare number has any units, as in `x + 1`, but for the 1 beside a ratio."""
        found = [self.of(x) for x in parts if not is_numeric(x) and not isinstance(x, Identity)]
        if added and (ONE in parts or Identity() in parts) and any(map(is_ratio, parts)):
            found.append(PURE)
        for other in found[1:]:
            self.equations.equate(found[0], other)
        return found[0] if found else unknown()

    def of(self, tree: Expr) -> Dimension:
        match tree:
            case Number(value):
                return PURE if value in _PURE_NUMBERS else unknown()
            case Identity():
                return PURE
            case Mul((Symbol(name), Identity())) if name in self.glossary.sizes:
                return unknown()
            case Apply(name, (body,)) if is_deviation(name):
                return self.of(body)
            case Symbol() | Entry() | Apply():
                return self._named(tree)
            case Add():
                return self._alike([term for _, term in terms_of(tree)])
            case Neg(body) | Sum(body) | Mean(body) | Component(body) | At(body):
                return self.of(body)
            case Mul(factors) | Call("inner", factors) | Call("Cov", (_, _) as factors):
                found = PURE
                for factor in factors:
                    found *= self.of(factor)
                return found
            case Div(top, bottom) | Derivative(top, bottom):
                return self.of(top) / self.of(bottom)
            case Pow(body, exponent) if (power := rational(exponent)) is not None:
                return self.of(body) ** power
            case Call("Var" | "Cov", (body,)):
                return self.of(body) ** 2
            case Call(function, (body,)) if function in _DEGREES:
                return self.of(body) ** _DEGREES[function]
            case Call("exp", (body,)) if is_ratio(body):
                self.equations.equate(self.of(body), PURE)
                return PURE
            case Call("log", (body,)) if any(map(is_spread, leaves(body))):
                self.of(body)
                return PURE
            case Distribution():
                return self._distributed(tree)
            case Call() | Extremum() | Pow():
                self.of(tree.children[0])
        return unknown()

    def _distributed(self, law: Distribution) -> Dimension:
        if law.family in ("chi2", "t", "F"):
            return PURE
        if law.family == "other":
            return unknown()
        mean, variance = law.parameters
        if (mean, variance) == (ZERO, ONE):
            return unknown()
        # Some write the standard deviation second.
        rooted = any(is_root(x) or is_call(x, "sqrt") for x in factors_of(_numerator(variance)))
        found = self._alike([mean])
        if not rooted:
            self.equations.equate(found**2, self._alike([variance]))
        return found

    def _is_correlation(self, leaf: Leaf) -> bool:
        """An r beside summaries such as `s_x` and `s_y`."""
        summaries = [x for x in self.known if "_" in x.name and is_root(x)]
        return (
            isinstance(leaf, Symbol) and customary(leaf.name, "correlation") and len(summaries) > 1
        )

    def _named(self, leaf: Leaf) -> Dimension:
        if meaning := self.glossary.meaning(leaf):
            return meaning.dimension
        if is_spread(leaf):
            response = self.glossary.response.dimension
            return response if response.powers.keys() <= self.scales else unit(SPREAD)
        if leaf is _PI or self._is_correlation(leaf):
            return PURE
        key = key_of(leaf)
        if isinstance(leaf, Apply) or key in self.glossary.learnt:
            return unit(leaf)
        return unit(
            Scale(key) if key in self.observed and not is_numbered(leaf) else filed_as(leaf)
        )
