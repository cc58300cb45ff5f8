"""Linear models and their objectives, recognised by their form and not by their letters."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from lsqproof.notation.customs import customary
from lsqproof.notation.editing import replaced, rewritten
from lsqproof.proof.expressions import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    Call,
    Derivative,
    Div,
    Entry,
    Expr,
    Mean,
    Mul,
    Pow,
    Product,
    Relation,
    Sum,
    Symbol,
    Vector,
    call,
)
from lsqproof.proof.statement.givens import unsquared
from lsqproof.proof.statement.trees import substitute
from lsqproof.semantics.kinds import Kinds
from lsqproof.semantics.names import (
    Named,
    base,
    derivatives,
    factors_of,
    free_indexes,
    is_computed,
    is_inverse,
    is_running,
    leaves,
    moments,
    names_in,
    product,
    renamed,
    terms_of,
    total,
    unread,
    untransposed,
)

_I = Symbol("i")
MOST_UNKNOWNS = 3  # of a closed form by Cramer's rule


@dataclass(frozen=True)
class LinearModel:
    """response = signal + noise, for each observation or for all at once."""

    response: Named
    signal: Expr  # in plain parameters
    parameters: tuple[Named, ...]
    size: Expr
    where: str
    noise: Named | None = None

    @cached_property
    def names(self) -> frozenset[str]:
        return names_in(self.response, self.signal, *filter(None, [self.noise]))

    @cached_property
    def unknowns(self) -> frozenset[str]:
        return frozenset(parameter.name for parameter in self.parameters)

    @cached_property
    def squares(self) -> Expr:
        gap = self.response - self.signal
        if isinstance(self.response, Entry):
            return Sum(gap**2, min(free_indexes(self.response)), ONE, self.size)
        return gap.T * gap

    @cached_property
    def terms(self) -> frozenset[tuple[bool, frozenset[Expr]]]:
        """The signal, whatever the order of its terms and the letter of its index."""
        signal = substitute(self.signal, dict.fromkeys(free_indexes(self.response), _I))
        signal = renamed(
            signal,
            {name: name.lower() for name in names_in(signal) - self.unknowns if len(name) == 1},
        )
        return frozenset(
            (negated, frozenset(factors_of(term))) for negated, term in terms_of(signal)
        )

    @property
    def error(self) -> Named:
        return self.noise or self.like_response(r"\varepsilon")

    @property
    def has_inputs(self) -> bool:
        return bool(names_in(self.signal) - self.unknowns)

    @property
    def lacks_intercept(self) -> bool:
        return isinstance(self.response, Entry) and all(
            term not in self.parameters for _, term in terms_of(self.signal)
        )

    def is_missigned(self, other: "LinearModel") -> bool:
        """Whether the two differ in the signs of their terms, and in nothing else."""
        unsigned = [{factors for _, factors in model.terms} for model in (self, other)]
        once = len(terms_of(other.signal)) == len(unsigned[1])
        return (
            once
            and self.response.name.lower() == other.response.name.lower()
            and unsigned[0] == unsigned[1]
            and self.terms != other.terms
        )

    def is_written_as(self, other: "LinearModel") -> bool:
        """Whether the other is this model of the truth, with new letters for its parameters."""
        if (
            not self.noise
            or len(self.parameters) != len(other.parameters)
            or self.unknowns & other.unknowns
        ):
            return False
        names = {
            new.name: old.name for new, old in zip(other.parameters, self.parameters, strict=True)
        }
        return other.response is self.response and renamed(other.signal, names) is self.signal

    def like_response(self, name: str) -> Named:
        return replace(self.response, name=name)


@dataclass(frozen=True)
class Objective:
    tree: Expr  # with its definitions written out, in plain parameters
    variables: tuple[Expr, ...]
    model: LinearModel | None  # whose residuals it holds

    @cached_property
    def unknowns(self) -> frozenset[str]:
        return names_in(*self.variables)

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is a multiple of the model's sum of squares, with no weight or penalty."""
        if (
            self.model is None
            or not names_in(self.tree) - self.model.size.names <= self.model.names
        ):
            return False
        core = _unscaled(self.tree)
        gaps = list(residuals(core))
        body = _unscaled(core.body) if isinstance(core, Sum) else core
        return len(gaps) == 1 and body in (
            gaps[0] ** 2,
            gaps[0].T * gaps[0],
            call("norm", gaps[0]) ** 2,
        )

    @cached_property
    def is_smooth(self) -> bool:
        """Whether its minimum is where its derivatives vanish."""
        kinks = (
            n for n in self.tree.walk() if isinstance(n, Call) and n.function in ("abs", "norm1")
        )
        squared = {n.base for n in self.tree.walk() if isinstance(n, Pow) and n.exponent is TWO}
        return not unread(self.tree) and all(
            n in squared or not n.names & self.unknowns for n in kinks
        )

    def stationary(self, estimates: dict[str, str], wanted: Collection[str]) -> list[Relation]:
        """A spread is fitted only if it is `wanted`: the other estimates do not depend on it."""
        tree = renamed(self.tree, estimates)
        if isinstance(tree, Product):  # a likelihood, whose logarithm is stationary where it is
            tree = Sum(call("log", tree.body), tree.index, tree.low, tree.high)
        spreads = [
            v
            for v in self.variables
            if customary(min(names_in(v)), "spread")
            and self.model
            and not names_in(v) <= self.model.unknowns
        ]
        variables = [v for v in self.variables if v not in spreads or names_in(v) <= set(wanted)]
        return [Relation(Derivative(tree, renamed(v, estimates)), "=", ZERO) for v in variables]


def objective_in(
    tree: Expr, variables: tuple[Expr, ...], partial: bool, model: LinearModel | None
) -> Objective | None:
    """The unknowns are the stated variables, and the model's if those are none or `partial`.

    With neither, a sum of squares has the one name in it that is no data.
    """
    if isinstance(tree, Call) and tree.function == "norm":
        tree = tree**2
    if (
        not tree.children
        or unread(tree)
        or derivatives(tree)
        or moments(tree)
        or any(isinstance(x, Apply) for x in leaves(tree))
    ):
        return None
    inputs = model.names - model.unknowns if model else frozenset()
    named = [v for v in variables if isinstance(unsquared(v), Named) and v.names.isdisjoint(inputs)]
    named += model.parameters if model and (partial or not named) else ()
    if not (named or model) and isinstance(core := _unscaled(tree), Sum):
        constants = [x for x in leaves(core) if not is_running(x)]
        named = [*constants] if len(constants) == 1 and any(residuals(core)) else []
    unknowns = frozenset(map(base, names_in(*named)))
    plain = {name: base(name) for name in tree.names if base(name) in unknowns}
    if (
        not named
        or len(plain) != len(unknowns)
        or any(is_computed(x) for x in leaves(tree) if x.name not in plain)
    ):
        return None
    return Objective(
        renamed(tree, plain), tuple(dict.fromkeys(renamed(v, plain) for v in named)), model
    )


def _unscaled(tree: Expr) -> Expr:
    match tree:
        case Div(top, _):
            return _unscaled(top)
        case Mul(factors) if any(
            isinstance(factor, Div) or not factor.names for factor in factors[:1]
        ):
            return _unscaled(product(factors[1:]))
    return tree


@lru_cache(maxsize=4096)
def residuals(tree: Expr) -> tuple[Expr, ...]:
    """The differences that are squared in it."""
    found: dict[Expr, None] = {}
    for node in tree.walk():
        match node:
            case Pow(Add() as gap, exponent) if exponent is TWO:
                found[gap] = None
            case Call("norm" | "abs", (Add() as gap,)):
                found[gap] = None
            case Mul(factors):
                found |= {f: None for f in factors if isinstance(f, Add) and f.T in factors}
    return tuple(found)


def lifted(tree: Expr, sequences: Collection[str], index: Expr = _I) -> Expr:
    """A formula in a general `x`, at the observation `x_i`."""

    def change(node: Expr) -> Expr | None:
        if isinstance(node, Symbol) and (
            base(node.name) in sequences or customary(node.name, "data")
        ):
            return (
                node
                if node.name.startswith(r"\bar") or "_" in node.name
                else Entry(node.name, (index,))
            )
        if isinstance(node, Vector) and node.body is ONE:
            return ONE
        return node if isinstance(node, Mean | Entry) else None

    return rewritten(tree, change)


def _parameters(signal: Expr, index: frozenset[str], kinds: Kinds) -> list[Named] | None:
    """What stands where the parameters of a linear model do; None if it is no such model."""
    found: list[Named] = []
    for _, term in terms_of(signal):
        factors = [untransposed(factor) for factor in factors_of(term)]
        named = [x for x in leaves(term) if isinstance(x, Named)]
        own = [x for x in named if index.isdisjoint(x.names) and not _under_bar(x, term)]
        if not index and (arrays := [f for f in factors if kinds.of(f) != "scalar"]):
            lone = [x for x in own if kinds.of(x) == "scalar"]
            last = [f for f in arrays[-1:] if isinstance(f, Symbol) and len(arrays) > 1]
            own = [*last] or lone
        if len(own) > 1:
            return None
        found += own
    return list(dict.fromkeys(found))


def _under_bar(leaf: Expr, tree: Expr) -> bool:
    return any(isinstance(node, Mean) and leaf in node.walk() for node in tree.walk())


def linear(
    response: Named, signal: Expr, kinds: Kinds, sequences: Collection[str], size: Expr, where: str
) -> LinearModel | None:
    if (
        derivatives(signal)
        or moments(signal)
        or unread(signal)
        or any(map(is_inverse, signal.walk()))
    ):
        return None
    if isinstance(response, Symbol) and not any(kinds.of(x) == "matrix" for x in leaves(signal)):
        scaled = (factors_of(term) for _, term in terms_of(signal))
        sequences = {
            *sequences,
            *(
                f[1].name
                for f in scaled
                if len(f) == 2
                and isinstance(f[1], Symbol)
                and (kinds.of(f[0]), kinds.of(f[1])) == ("scalar", "column")
            ),
        }
        response, signal = Entry(response.name, (_I,)), lifted(signal, sequences)
    index = free_indexes(response)
    if (isinstance(response, Entry) and len(index) != 1) or base(response.name) in map(
        base, signal.names
    ):
        return None
    parameters = _parameters(signal, index, kinds)
    if not parameters or any(p.name.startswith((r"\bar", r"\mathrm")) for p in parameters):
        return None
    plain = {p.name: base(p.name) for p in parameters}
    response = replace(response, name=base(response.name))
    return LinearModel(
        response, renamed(signal, plain), tuple(renamed(p, plain) for p in parameters), size, where
    )


def _has_design(gap: Expr, response: Named, kinds: Kinds) -> bool:
    """`y − X β`, or with its columns apart `y − a u − b v`."""
    others = (factors_of(term) for _, term in terms_of(gap) if term is not response)
    apart = all([*map(kinds.of, factors)] == ["scalar", "column"] for factors in others)
    apart &= customary(response.name, "response")
    return apart or any(kinds.of(x) == "matrix" for x in leaves(gap))


def model_in(
    tree: Expr, kinds: Kinds, sequences: Collection[str], size: Expr, where: str
) -> LinearModel | None:
    """The model whose residuals are squared in the tree."""
    for gap in residuals(tree):
        terms = terms_of(gap)
        lone = [
            (negated, term)
            for negated, term in terms
            if isinstance(term, Named) and not is_computed(term)
            if is_running(term) or (kinds.of(term) == "column" and _has_design(gap, term, kinds))
        ]
        lone.sort(
            key=lambda pair: (
                not customary(pair[1].name, "response"),
                [n for n, _ in terms].count(pair[0]),
            )
        )
        if lone:
            sign, response = lone[0]
            signal = total(
                [(negated == sign, term) for negated, term in terms if term is not response]
                or [(False, ZERO)]
            )
            highs = [
                n.high
                for n in tree.walk()
                if isinstance(n, Sum) and n.index in free_indexes(response)
            ]
            if model := linear(response, signal, kinds, sequences, [*highs, size][0], where):
                return model
    return None


def closed_forms(model: LinearModel) -> dict[str, Expr]:
    """The least-squares estimates, as formulas in the data. Empty if there are too many."""
    if isinstance(model.response, Symbol):
        *design, last = factors_of(model.signal)
        if model.parameters != (last,) or not design:
            return {}
        matrix = product(tuple(design))
        return {model.parameters[0].name: (matrix.T * matrix) ** -ONE * matrix.T * model.response}
    unknowns = [p for p in model.parameters if isinstance(p, Symbol)]
    arrays = any(isinstance(n, Call) and n.function == "transpose" for n in model.signal.walk())
    if arrays or len(unknowns) < len(model.parameters) or len(unknowns) > MOST_UNKNOWNS:
        return {}
    index = min(free_indexes(model.response))
    terms = terms_of(model.signal)
    response = total(
        [
            (False, model.response),
            *((not n, t) for n, t in terms if t.names.isdisjoint(model.unknowns)),
        ]
    )
    columns = [
        replaced(total([t for t in terms if p.name in t[1].names]), {p: ONE}) for p in unknowns
    ]

    def determinant(right: list[Expr]) -> Expr:
        rows = (tuple(Sum(a * b, index, ONE, model.size) for b in right) for a in columns)
        return _expanded(list(rows))

    return {
        p.name: determinant([*columns[:k], response, *columns[k + 1 :]]) / determinant(columns)
        for k, p in enumerate(unknowns)
    }


def _expanded(rows: list[tuple[Expr, ...]]) -> Expr:
    """A determinant by its first row, which keeps it a polynomial in the noise."""
    if len(rows) == 1:
        return rows[0][0]
    minors = (_expanded([(*row[:k], *row[k + 1 :]) for row in rows[1:]]) for k in range(len(rows)))
    return total([(k % 2 == 1, Mul((rows[0][k], minor))) for k, minor in enumerate(minors)])
