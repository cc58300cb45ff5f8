"""A first look through a document: its models, objectives, parameters and definitions."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

from lsqproof.documents.meaning.kinds import Kinds, is_inverse
from lsqproof.documents.meaning.names import (
    Leaf,
    base,
    has_derivative,
    hatted,
    is_running,
    leaves,
    moments,
    names_in,
    replaced,
    target_of,
)
from lsqproof.documents.meaning.statements import Statement
from lsqproof.documents.sources import Place
from lsqproof.notation.names import stem
from lsqproof.proof.expressions import (
    ONE,
    TWO,
    Add,
    Apply,
    Call,
    Derivative,
    Entry,
    Expr,
    Mul,
    Neg,
    Noise,
    Pow,
    Product,
    Relation,
    Sum,
    Symbol,
    Vector,
)
from lsqproof.proof.statement.givens import key_of, unsquared

ERRORS = {r"\varepsilon", r"\epsilon"}
RESIDUALS = ERRORS | {"e", "u", "U", "r", r"\xi"}
DEFINING = ("=", ":=", "equiv")
_NEVER_PARAMETERS = {r"\pi", r"\sigma", r"\lambda", "n", "N", "s", "S", "x", "X", "y", "Y", r"\ell"}
FAR_AHEAD = 60  # statements between a theorem and the objective in its proof
JUST_AHEAD = 8  # and between a formula and the `where` that explains it
_I = Symbol("i")
_T = TypeVar("_T")


@dataclass(frozen=True)
class Fact:
    """A relation of the document, or with no place a convention."""

    relation: Relation
    place: Place | None = None


@dataclass(frozen=True)
class Model:
    response: Symbol | Entry
    signal: Expr
    noise: Symbol | Entry | None
    parameters: tuple[Symbol, ...]
    place: Place | None

    @cached_property
    def bases(self) -> set[str]:
        return {base(parameter.name) for parameter in self.parameters}

    @cached_property
    def residual(self) -> Expr:
        return self.response - self.signal


@dataclass(frozen=True)
class Objective:
    tree: Expr
    variables: tuple[Expr, ...]
    definitions: tuple[Fact, ...]
    place: Place | None

    @property
    def trees(self) -> list[Expr]:
        return [self.tree, *(fact.relation.right for fact in self.definitions)]


class Timeline(Generic[_T]):
    """Things with their positions in the document."""

    def __init__(self) -> None:
        self._positions: list[int] = []
        self._things: list[_T] = []

    def add(self, position: int, thing: _T) -> None:
        self._positions.append(position)
        self._things.append(thing)

    def before(self, position: int, most: int) -> list[_T]:
        at = bisect_right(self._positions, position)
        return self._things[max(at - most, 0) : at][::-1]

    def after(self, position: int, most: int, within: int = FAR_AHEAD) -> list[_T]:
        at = bisect_right(self._positions, position)
        return self._things[at : min(at + most, bisect_right(self._positions, position + within))]

    def near(self, position: int, most: int) -> list[_T]:
        return self.before(position, most) + self.after(position, most)


class Outline:
    def __init__(self, statements: list[Statement], kinds: Kinds) -> None:
        self.kinds = kinds
        self.names = names_in(*(tree for s in statements for tree in s.trees))
        self.models: Timeline[Model] = Timeline()
        self.objectives: Timeline[Objective] = Timeline()
        self.equations: Timeline[Fact] = Timeline()  # those said in passing
        self.definitions: dict[Hashable, Timeline[Fact]] = {}
        self.stated: dict[Statement, Model] = {}
        self.parameters: set[str] = set()  # their bases
        self._varied: dict[Expr, None] = {}
        start = dict(kinds.known)
        sums: list[tuple[int, Expr, Place, list[Symbol]]] = []
        for position, statement in enumerate(statements):
            kinds.learn(statement)
            self._note(position, statement)
            for tree, place, unknowns in self._sums_of_squares(statement):
                sums.append((position, tree, place, unknowns))
                implied = (self._of_residual(part, place) for part in _squared(tree))
                if (model := next(filter(None, implied), None)) and statement not in self.stated:
                    if model.parameters not in [
                        m.parameters for m in self.models.before(position, 4)
                    ]:
                        self.models.add(position, replace(model, place=None))
        kinds.known = start
        for position, tree, place, unknowns in sums:
            if objective := self._objective(position, tree, place, unknowns):
                if [objective.tree] != [o.tree for o in self.objectives.before(position, 1)]:
                    self.objectives.add(position, objective)

    def estimate(self, name: str) -> str:
        """The name under which the document writes a parameter's estimate."""
        return next((n for n in (hatted(name), name + "^{*}") if n in self.names), name)

    def _note(self, position: int, statement: Statement) -> None:
        for node in (node for tree in statement.trees for node in tree.walk()):
            if isinstance(node, Derivative) and isinstance(
                leaf := unsquared(node.variable), Symbol
            ):
                self._varied[node.variable] = None
                if stem(leaf.name) not in "xyXY" or self.kinds.of(leaf) == "column":
                    self.parameters.add(base(leaf.name))
        if model := self._model(statement):
            self.models.add(position, model)
            inputs = set(leaves(model.signal)) - set(model.parameters)
            if len(inputs) == len(model.parameters) == 1 and self._is_row(inputs.pop()):
                # The same model for all observations at once.
                response = Symbol("Y" if "Y" in self.names else model.response.name)
                signal, noise = (
                    Symbol("X") * model.parameters[0],
                    model.noise and Symbol(model.noise.name),
                )
                self.models.add(
                    position, replace(model, response=response, signal=signal, noise=noise)
                )
            self.stated[statement] = model
            self.parameters |= {base(parameter.name) for parameter in model.parameters}
        for link in statement.links[:1]:
            if link.sign in DEFINING and link.left.readings and link.right.readings:
                fact = Fact(Relation(link.left.tree, "=", link.right.tree), link.place)
                target = target_of(link.left.tree)
                if target and target.name not in link.right.tree.names and leaves(link.right.tree):
                    if not (
                        link.right.extremum
                        or is_response(target)
                        or is_stated_moment(target, link.right.tree)
                    ):
                        self.definitions.setdefault(key_of(target), Timeline()).add(position, fact)
                elif statement.chain.aside or not statement.chain.formula.display:
                    self.equations.add(position, fact)

    def unknowns(self, tree: Expr) -> list[Symbol]:
        """The names that stand where the parameters of a linear model do."""
        found = [x for x in leaves(tree) if isinstance(x, Symbol) and self.kinds.of(x) == "scalar"]
        found = [x for x in found if stem(x.name) not in _NEVER_PARAMETERS | RESIDUALS]
        for node in tree.walk():
            factors = node.factors if isinstance(node, Mul) else node.children
            if isinstance(node, Mul) or (isinstance(node, Call) and node.function == "inner"):
                plain = [f.arguments[0] if isinstance(f, Call) else f for f in factors]
                if any(self.kinds.of(f) == "matrix" or self._is_row(f) for f in plain):
                    found += [
                        f
                        for f in plain
                        if isinstance(f, Symbol) and self.kinds.of(f) in ("column", "row")
                        if stem(f.name) not in {"y", "Y", *RESIDUALS}
                    ]
        return [x for x in dict.fromkeys(found) if not x.name.startswith((r"\bar", r"\mathrm"))]

    def _is_row(self, factor: Expr) -> bool:
        return is_running(factor) and self.kinds.of(factor) != "scalar"

    def _model(self, statement: Statement) -> Model | None:
        for fact in statement.facts:
            if isinstance(fact, Noise) and is_response(fact.variable):
                return self._linear(fact.variable, fact.mean, None, statement.place)
        if not statement.links or not statement.sides[0].readings:
            return None
        left = statement.sides[0].tree
        if statement.links[0].sign not in (*DEFINING, "approx", "sim"):
            return None
        for right in statement.trees[1:]:
            terms = right.terms if isinstance(right, Add) else (right,)
            if has_derivative(right) or moments(right) or any(map(is_inverse, right.walk())):
                return None
            model = None
            if isinstance(left, Symbol | Entry) and left.name not in right.names:
                *rest, last = terms
                noisy = bool(rest) and isinstance(last, Symbol | Entry) and last.name in RESIDUALS
                observed = (
                    stem(left.name) in "yY" and "_" not in left.name and "tilde" not in left.name
                )
                if noisy and isinstance(last, Symbol | Entry) and (observed or last.name in ERRORS):
                    model = self._linear(left, _total(rest), last, statement.place)
                elif observed and not names_in(right) & {"y", "Y"}:
                    model = self._linear(left, right, None, statement.place)
                elif is_response(terms[0]):
                    model = self._of_residual(right, statement.place)
            elif isinstance(left, Apply) and names_in(*left.arguments[:1]) == {"x"}:
                model = self._linear(Symbol("y"), right, None, statement.place)
            if model:
                return model
        return None

    def _of_residual(self, residual: Expr, place: Place) -> Model | None:
        match residual:
            case Add((response, *rest)) if is_response(response):
                signal = _total([t.body if isinstance(t, Neg) else Neg(t) for t in rest])
                return self._linear(response, signal, None, place)
            case Add((*rest, Neg(response))) if is_response(response):
                return self._linear(response, _total(rest), None, place)
        return None

    def _linear(
        self, response: Expr, signal: Expr, noise: Symbol | Entry | None, place: Place
    ) -> Model | None:
        assert isinstance(response, Symbol | Entry)
        parameters = self.unknowns(signal)
        name, inputs = base(response.name), set(leaves(signal)) - set(parameters)
        if not parameters or not inputs or any(x.name.startswith(r"\bar") for x in inputs):
            return None
        if isinstance(response, Entry):
            observed = Entry(name, response.indexes)
            return (
                Model(observed, signal, noise, tuple(parameters), place)
                if is_running(response)
                else None
            )
        if any(self.kinds.of(leaf) == "matrix" for leaf in leaves(signal)):
            return Model(Symbol(name), signal, noise, tuple(parameters), place)
        if not names_in(lifted(signal)) - names_in(*parameters) <= {"x", "X"}:
            return None
        return Model(
            Entry(name, (_I,)),
            lifted(signal),
            noise and Entry(noise.name, (_I,)),
            tuple(parameters),
            place,
        )

    def _sums_of_squares(self, statement: Statement) -> Iterator[tuple[Expr, Place, list[Symbol]]]:
        """Sides that are named, minimised, differentiated or shown alone, and hold a residual."""
        named = bool(statement.trees) and target_of(statement.trees[0]) is not None
        for side in statement.sides:
            if not side.readings:
                continue
            inner = [n.body for n in side.tree.walk() if isinstance(n, Derivative)][-1:]
            offered = named or side.extremum or len(statement.sides) == 1
            for tree in inner or ([side.tree] if offered else []):
                if not moments(tree) and (residuals := list(_squared(tree))):
                    unknowns = [x for part in residuals for x in self.unknowns(part)]
                    yield tree, side.place, unknowns

    def _objective(
        self, position: int, tree: Expr, place: Place, unknowns: list[Symbol]
    ) -> Objective | None:
        """The objective, if it squares the gap between an observation and some parameters."""
        unknown = {base(leaf.name) for leaf in unknowns} | self.parameters

        def variables_in(ground: list[Leaf]) -> list[Symbol]:
            return [x for x in ground if isinstance(x, Symbol) and base(x.name) in unknown]

        def is_residual(part: Expr) -> bool:
            facts, ground = self._behind(position, part, unknown)
            sums = [p for p in (part, *(f.relation.right for f in facts)) if isinstance(p, Add)]
            terms = [t.body if isinstance(t, Neg) else t for total in sums for t in total.terms]
            lone = [t for t in terms if t in ground and t not in variables_in(ground)]
            observed = any(is_running(t) or self.kinds.of(t) == "column" for t in lone)
            return observed and bool(variables_in(ground))

        residual = next(filter(is_residual, _squared(tree)), None)
        if residual is None:
            return None
        if any(isinstance(node, Call) and node.function == "exp" for node in tree.walk()):
            # A likelihood is greatest where its exponent is, and that is far simpler.
            product = next((node for node in tree.walk() if isinstance(node, Product | Sum)), None)
            if product is None:
                return None
            tree = Sum(residual**2, product.index, product.low, product.high)
        if isinstance(tree, Call) and tree.function == "norm":
            tree = tree**2
        facts, ground = self._behind(position, tree, unknown)
        variables = variables_in(ground)
        self.parameters |= {base(leaf.name) for leaf in variables}
        squares = {unsquared(variable): variable for variable in self._varied}
        return Objective(tree, tuple(squares.get(x, x) for x in variables), tuple(facts), place)

    def _behind(
        self, position: int, tree: Expr, unknown: set[str]
    ) -> tuple[list[Fact], list[Leaf]]:
        """The nearest definitions of the names in a tree, and the names that have none."""
        facts: dict[Hashable, Fact] = {}
        pending, ground = list(leaves(tree))[::-1], dict[Leaf, None]()
        while pending and len(facts) < 10:
            leaf = pending.pop()
            found = self.definitions.get(key_of(leaf))
            if not found or base(leaf.name) in unknown or leaf.name in ("x", "X", "A"):
                ground[leaf] = None
            elif key_of(leaf) not in facts:
                fact = facts[key_of(leaf)] = found.near(position, 1)[0]
                pending += leaves(fact.relation.right)
        return list(facts.values()), list(ground)


def is_response(leaf: Expr) -> bool:
    return isinstance(leaf, Symbol | Entry) and leaf.name in ("y", "Y")


def is_stated_moment(left: Expr, right: Expr) -> bool:
    """`σ² = Var(ε)` says what the errors are like, and does not define σ."""
    return r"\sigma" in left.names and bool(moments(right))


def lifted(tree: Expr) -> Expr:
    """A formula in a general `x`, at the observation `x_i`."""
    changes: dict[Expr, Expr] = {Symbol(name): Entry(name, (_I,)) for name in "xX"}
    changes |= {node: ONE for node in tree.walk() if isinstance(node, Vector) and node.body is ONE}
    return replaced(tree, changes)


def _total(terms: list[Expr]) -> Expr:
    return Add(tuple(terms)) if len(terms) > 1 else terms[0]


def _squared(tree: Expr) -> Iterator[Expr]:
    """What a formula squares: under a sum or a product, in a norm, or as `rᵀ … r`."""
    for node in tree.walk():
        match node:
            case Call("norm", (body,)):
                yield body
            case Mul(factors):
                yield from (factor for factor in factors[1:] if factor.T in factors)
            case Pow(body, exponent) if exponent is TWO and not isinstance(body, Sum):
                if any(map(is_running, leaves(body))) or isinstance(body, Add):
                    yield body
