"""A first look through a document: its models, objectives, parameters and definitions."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from lsqproof.documents.meaning.kinds import Kinds
from lsqproof.documents.meaning.models import (
    Model,
    in_matrices,
    is_response,
    model_of_residual,
    stated_model,
    unknowns,
)
from lsqproof.documents.meaning.names import (
    Leaf,
    base,
    hatted,
    is_running,
    leaves,
    moments,
    names_in,
    target_of,
)
from lsqproof.documents.meaning.statements import DEFINING, Statement
from lsqproof.documents.sources import Place
from lsqproof.notation.names import stem
from lsqproof.proof.expressions import (
    TWO,
    Add,
    Call,
    Derivative,
    Expr,
    Mul,
    Neg,
    Pow,
    Product,
    Relation,
    Sum,
    Symbol,
)
from lsqproof.proof.statement.givens import key_of, unsquared

FAR_AHEAD = 60  # statements between a theorem and the objective in its proof
JUST_AHEAD = 8  # and between a formula and the `where` that explains it
_T = TypeVar("_T")


@dataclass(frozen=True)
class Fact:
    """A relation of the document, or with no place a convention."""

    relation: Relation
    place: Place | None = None


@dataclass(frozen=True)
class Objective:
    tree: Expr
    variables: tuple[Expr, ...]
    definitions: tuple[Fact, ...]
    place: Place | None
    implied: bool = False  # by a model, and not stated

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

    def at(self, position: int) -> list[_T]:
        return self.after(position - 1, 1, 1)

    def near(self, position: int, most: int) -> list[_T]:
        return self.before(position, most) + self.after(position, most)


class Outline:
    def __init__(self, statements: list[Statement], kinds: Kinds) -> None:
        self.kinds = kinds
        self.names = names_in(*(tree for s in statements for tree in s.trees))
        self.debuts = {name: s for s in reversed(statements) for name in names_in(*s.trees)}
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
            self._note_variables(statement)
            self._note_model(position, statement)
            self._note_equation(position, statement)
            for tree, place, residuals in self._sums_of_squares(statement):
                sums.append(
                    (position, tree, place, [x for r in residuals for x in unknowns(r, kinds)])
                )
                implied = next(
                    filter(None, (model_of_residual(r, None, kinds) for r in residuals)), None
                )
                known = [model.parameters for model in self.models.before(position, 4)]
                if implied and implied.parameters not in known and statement not in self.stated:
                    self.models.add(position, implied)
        kinds.known = start
        for position, tree, place, unknown in sums:
            objective = self._objective(position, tree, place, unknown)
            if objective and objective.tree not in (
                o.tree for o in self.objectives.before(position, 1)
            ):
                self.objectives.add(position, objective)

    def estimate(self, name: str) -> str:
        """The name under which the document writes a parameter's estimate."""
        return next((n for n in (hatted(name), name + "^{*}") if n in self.names), name)

    def _note_variables(self, statement: Statement) -> None:
        slopes = (n for tree in statement.trees for n in tree.walk() if isinstance(n, Derivative))
        for variable in (slope.variable for slope in slopes):
            if isinstance(leaf := unsquared(variable), Symbol):
                self._varied[variable] = None
                if stem(leaf.name) not in "xyXY" or self.kinds.of(leaf) == "column":
                    self.parameters.add(base(leaf.name))

    def _note_model(self, position: int, statement: Statement) -> None:
        if model := stated_model(statement, self.kinds):
            self.stated[statement] = model
            self.parameters |= model.bases
            self.models.add(position, model)
            if whole := in_matrices(
                model, "Y" if "Y" in self.names else model.response.name, self.kinds
            ):
                self.models.add(position, whole)

    def _note_equation(self, position: int, statement: Statement) -> None:
        link = statement.links[0] if statement.links else None
        if link is None or link.sign not in DEFINING or not link.is_read:
            return
        right, target = link.right.tree, target_of(link.left.tree)
        fact = Fact(Relation(link.left.tree, "=", right), link.place)
        if target and target.name not in right.names and leaves(right):
            if not (link.right.extremum or is_response(target) or is_stated_moment(target, right)):
                self.definitions.setdefault(key_of(target), Timeline()).add(position, fact)
        elif statement.chain.aside or not statement.chain.formula.display:
            self.equations.add(position, fact)

    def _sums_of_squares(self, statement: Statement) -> Iterator[tuple[Expr, Place, list[Expr]]]:
        """Sides that are named, minimised, differentiated or shown alone, and hold a residual."""
        named = bool(statement.trees) and target_of(statement.trees[0]) is not None
        for side in statement.sides:
            if not side.readings:
                continue
            inner = [n.body for n in side.tree.walk() if isinstance(n, Derivative)][-1:]
            offered = named or side.extremum or len(statement.sides) == 1
            for tree in inner or ([side.tree] if offered else []):
                if not moments(tree) and (residuals := list(_squared(tree))):
                    yield tree, side.place, residuals

    def _objective(
        self, position: int, tree: Expr, place: Place, candidates: list[Symbol]
    ) -> Objective | None:
        """The objective, if it squares the gap between an observation and some parameters."""
        unknown = {base(leaf.name) for leaf in candidates} | self.parameters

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


def is_stated_moment(left: Expr, right: Expr) -> bool:
    """`σ² = Var(ε)` says what the errors are like, and does not define σ."""
    return r"\sigma" in left.names and bool(moments(right))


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
