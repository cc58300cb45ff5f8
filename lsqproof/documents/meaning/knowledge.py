"""What has been said so far, as a reader remembers it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from lsqproof.documents.meaning.conventions import CUSTOMS, Choice, conventional, usual_model
from lsqproof.documents.meaning.kinds import Kinds
from lsqproof.documents.meaning.models import Model
from lsqproof.documents.meaning.names import Leaf, base, leaves, names_in, renamed, target_of
from lsqproof.documents.meaning.outline import JUST_AHEAD, Fact, Objective, Outline
from lsqproof.documents.meaning.statements import Statement
from lsqproof.notation.names import is_capital, stem
from lsqproof.proof.expressions import (
    ONE,
    Apply,
    Declaration,
    Entry,
    Expr,
    Mul,
    Node,
    Noise,
    Relation,
    Sum,
    Symbol,
    Vector,
)
from lsqproof.proof.statement.givens import key_of
from lsqproof.proof.verdicts import Shape, Undecided

RECENT = 12  # equations that a later one may follow from
_NONE: Mapping[Any, Any] = MappingProxyType({})
_HEADING = re.compile(r"^#+ |\\(?:sub)*section\b|^[=~-]{4,}$", re.MULTILINE)
MOST_DEFINITIONS = 300  # behind one claim


@dataclass
class Reach:
    """The definitions behind some formulas, each after those that it uses, and what is left."""

    definitions: dict[Hashable, Fact] = field(default_factory=dict)
    ground: dict[Leaf, None] = field(default_factory=dict)

    @property
    def names(self) -> set[str]:
        return {leaf.name for leaf in self.ground}


def _as_function(fact: Fact, call: Apply, ground: set[str]) -> Fact:
    """`J = …` as the definition of `J(θ)`, if the arguments are variants of names in it."""
    own = {base(name): name for name in ground}
    variants = {name: own.get(base(name), "") for name in names_in(*call.arguments)}
    if not all(variants.values()) or target_of(call) is None:
        return fact
    return Fact(Relation(renamed(call, variants), "=", fact.relation.right), fact.place)


class Knowledge:
    def __init__(self, statements: list[Statement]) -> None:
        self.kinds = Kinds(statements)
        self.outline = Outline(statements, self.kinds)
        self.position = 0
        self.size: Expr = Symbol("n")
        self.definitions: dict[Hashable, list[Fact]] = {}  # the latest last
        self.misdefinitions: dict[Hashable, Fact] = {}  # refuted, yet perhaps built on
        self.opaque: set[str] = set()  # defined by a formula that was not read
        self.values: dict[str, Fact] = {}  # parameters that have been solved for, by their bases
        self.postulated: set[str] = set()  # those of them whose values were not derived
        self.settled: set[Hashable] = set()  # left sides with a proved formula; see `subject_of`
        self.gradients: dict[Expr, Fact] = {}  # each variable's stated derivative, set to zero
        self.equations: deque[Fact] = deque(maxlen=RECENT)
        self.constraints: deque[Fact] = deque(maxlen=RECENT)  # such as UᵀU = I, which last
        self.settings: deque[Fact] = deque(maxlen=RECENT)  # values for an example
        self.doubted: deque[Fact] = deque(maxlen=RECENT)  # refuted, yet built on
        self.suspect: set[Relation] = set()  # equations that may well be false
        self.assumptions: dict[Expr, Fact] = {}  # such as w_i > 0, by their subjects
        self.noises: dict[str, Noise] = {}
        self.declared: dict[str, Shape] = {}
        # The variants of each custom that the document may still be following.
        self.customs = {custom: list(usual) for custom, (usual, _) in CUSTOMS.items()}
        # The data, parameters and sizes: names that are known to stand for anything at all.
        self.understood: set[str] = set()
        self.has_moved_on = False  # to a new section, from a problem that was solved
        self._models: list[Model] = []
        self._usual = [usual_model(self.outline.names, matrices) for matrices in (False, True)]

    def reach_statement(self, position: int, statement: Statement) -> None:
        """Move on to a statement, and forget what was said of names that it uses in a new way."""
        self.position, self.size = position, statement.size
        named = [x for tree in statement.trees for x in leaves(tree) if isinstance(x, Symbol)]
        before = {leaf: self.kinds.of(leaf) == "scalar" for leaf in named}
        self.kinds.learn(statement)
        for leaf in named:
            if before[leaf] != (self.kinds.of(leaf) == "scalar"):
                self._forget(leaf)
        for fact in statement.facts:
            if isinstance(fact, Declaration):
                self.declared[fact.name] = fact.rows, fact.columns
            elif isinstance(fact, Relation):
                self.assumptions[fact.left] = Fact(fact, statement.place)
        if self.outline.objectives.at(position) or statement in self.outline.stated:
            self.has_moved_on = False
        elif _HEADING.search(statement.chain.formula.prose):
            self.has_moved_on = not self.settled.isdisjoint(self.outline.parameters)
        self._look_around()

    def _forget(self, leaf: Symbol) -> None:
        def stays(fact: Fact) -> bool:
            return leaf not in leaves(fact.relation)

        if self.kinds.of(leaf) == "scalar":
            self.declared.pop(leaf.name, None)
        self.definitions = {k: facts for k, facts in self.definitions.items() if stays(facts[-1])}
        self.values = {name: fact for name, fact in self.values.items() if stays(fact)}
        self.gradients = {name: fact for name, fact in self.gradients.items() if stays(fact)}
        self.assumptions = {name: fact for name, fact in self.assumptions.items() if stays(fact)}
        self.equations = deque(filter(stays, self.equations), RECENT)
        self.constraints = deque(filter(stays, self.constraints), RECENT)

    def is_parameter(self, name: str) -> bool:
        return base(name) in self.outline.parameters

    def subject_of(self, left: Expr) -> Hashable:
        """What a left side is about. All estimates of one parameter count as one."""
        fitted = isinstance(left, Symbol) and self.is_parameter(left.name)
        return base(min(left.names)) if fitted else left

    def is_defined(self, leaf: Leaf) -> bool:
        return key_of(leaf) in self.definitions

    def define(self, fact: Fact) -> None:
        target = target_of(fact.relation.left)
        assert target is not None
        self.opaque.discard(target.name)
        if self.is_parameter(target.name) and isinstance(target, Symbol):
            self.values[base(target.name)] = fact
            return
        history = self.definitions.setdefault(key_of(target), [])
        history[:] = [*(old for old in history[-3:] if old.relation is not fact.relation), fact]

    def obscure(self, target: Leaf, formula: str) -> None:
        """Note a definition that was not read. A table of data is still a constant."""
        self.definitions.pop(key_of(target), None)
        varies = any(
            re.search(rf"{re.escape(stem(name))}\b", formula) for name in self.outline.parameters
        )
        table = "matrix}" in formula or "{array}" in formula
        if not self.is_parameter(target.name) and (varies or not table) and target.name != "X":
            self.opaque.add(target.name)

    def models(self, names: set[str]) -> list[Model]:
        """The nearest models, those first whose parameters are among these names."""
        bases = set(map(base, names))
        return sorted(self._models, key=lambda model: bases.isdisjoint(model.bases))

    def objectives_of(self, model: Model) -> list[Objective]:
        """Least squares for a stated model: weighted by its errors' covariance, then ordinary."""
        noise = self.noises.get(model.noise.name) if model.noise else None
        spread = (
            [x for x in leaves(noise.variance) if self.kinds.of(x) == "matrix"] if noise else []
        )
        residual = model.residual
        plain = residual.T * residual
        for index in model.response.names - {model.response.name}:
            plain = Sum(residual**2, index, ONE, self.size)
            residual = Vector(residual, index, self.size)
        trees = [*(residual.T * matrix**-ONE * residual for matrix in spread[:1]), plain]
        place = model.place
        return [
            Objective(tree, model.parameters, (), place, implied=True) for tree in trees if place
        ]

    def follow(self, choice: Choice) -> None:
        """Note that a link held by these customs, and so not by those that were tried before."""
        for custom, variant in choice.items():
            del self.customs[custom][: self.customs[custom].index(variant)]

    def reach(
        self,
        trees: Iterable[Node],
        choice: Choice = _NONE,
        preferred: Mapping[Hashable, Fact] = _NONE,
        noises: Collection[str] = (),
    ) -> Reach:
        found = Reach()
        trees = list(trees)
        names = names_in(*trees)
        opened: set[Hashable] = set()

        def visit(leaf: Leaf) -> None:
            if key_of(leaf) in opened:
                return
            opened.add(key_of(leaf))
            fact = preferred.get(key_of(leaf))
            if fact is None and leaf.name not in noises:
                fact = self._definition(leaf, names, choice, preferred)
            if fact and len(opened) > MOST_DEFINITIONS:
                raise Undecided(f"it rests on more than {MOST_DEFINITIONS} definitions")
            if fact is None:
                found.ground[leaf] = None
                return
            target = target_of(fact.relation.left)
            assert target is not None
            opened.add(key_of(target))
            names.update(names_in(fact.relation.right))
            for part in leaves(fact.relation.right):
                visit(part)
            if isinstance(leaf, Apply) and isinstance(target, Symbol):
                fact = _as_function(fact, leaf, found.names)
            found.definitions[key_of(target)] = fact

        for tree in trees:
            for leaf in leaves(tree):
                visit(leaf)
        return found

    def _definition(
        self, leaf: Leaf, names: set[str], choice: Choice, preferred: Mapping[Hashable, Fact]
    ) -> Fact | None:
        """The document's definition, else its next one, else the customary one."""
        whole = isinstance(leaf, Symbol) or self.kinds.named(leaf.name) != "scalar"
        if leaf.name in self.opaque or (whole and self.is_parameter(leaf.name)):
            return None
        keys = [key_of(leaf)]
        if isinstance(leaf, Entry):
            keys.append((leaf.name, (None,) * len(leaf.indexes)))
        if self.kinds.named(leaf.name) != "scalar":  # a vector and its entries
            keys += [leaf.name, (leaf.name, (None,))]
        for key in keys:
            if key in preferred:
                return preferred[key]
            if key in self.definitions:
                return None if self._is_idle(fact := self.definitions[key][-1], names) else fact
        if leaf.name in ("x", "X", "y", "Y") or leaf is self.size:
            return None
        models = self.models(names)
        for model in sorted(models, key=lambda model: type(model.noise) is not type(leaf)):
            listed = isinstance(leaf, Entry) or self.kinds.of(leaf) != "scalar"
            if listed and model.noise and model.noise.name == leaf.name:
                return Fact(Relation(model.noise, "=", model.residual), model.place)
        for key in keys:
            for fact in self.next_definition(key):
                return None if self._is_idle(fact, names) else fact
        usual = conventional(leaf, next(iter(models), None), self.outline, self.size, choice)
        return Fact(usual) if usual else None

    def _is_idle(self, fact: Fact, names: set[str]) -> bool:
        """Whether it factorises the data, as in A = QR, and none of the factors is in question."""
        left, right = fact.relation.left, fact.relation.right
        factorises = isinstance(right, Mul) and left in (Symbol("A"), Symbol("X"))
        return factorises and names.isdisjoint(right.names) and all(map(is_capital, right.names))

    def is_customary(self, leaf: Leaf) -> bool:
        model = next(iter(self.models(set())), None)
        return conventional(leaf, model, self.outline, self.size, {}) is not None

    def next_definition(self, key: Hashable) -> list[Fact]:
        """A definition that follows its first use, as after `where`."""
        later = self.outline.definitions.get(key)
        return later.after(self.position, 1, JUST_AHEAD) if later else []

    def _look_around(self) -> None:
        outline = self.outline
        usual = [self._usual[self.kinds.named("X") == "matrix"], self._usual[False]]
        self._models = [*outline.models.near(self.position, 4), *dict.fromkeys(filter(None, usual))]
        trees: list[Node] = [
            self.size,
            *(side for shape in self.declared.values() for side in shape),
        ]
        for model in self._models:
            trees += [model.response, model.signal, *filter(None, [model.noise])]
        for objective in outline.objectives.near(self.position, 4):
            trees += objective.trees
        names = {base(name) for name in names_in(*trees)} - self.opaque
        self.understood = names | {"x", "y", "n", r"\pi", r"\sigma"}
