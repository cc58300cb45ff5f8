"""The grounds on which a link might hold, in the order in which a reader would try them."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, product
from typing import Literal

from lsqproof.documents.meaning.conventions import CUSTOMS, closed_forms, custom_of
from lsqproof.documents.meaning.knowledge import Knowledge
from lsqproof.documents.meaning.models import RESIDUALS, Model
from lsqproof.documents.meaning.names import (
    Leaf,
    base,
    is_example,
    leaves,
    moments,
    names_in,
    renamed,
    target_of,
    weight,
)
from lsqproof.documents.meaning.outline import Fact, Objective
from lsqproof.notation.names import stem
from lsqproof.proof.expressions import ZERO, At, Derivative, Expr, Node, Noise, Relation, Symbol
from lsqproof.proof.statement.givens import key_of, unsquared

_ORDINARY = re.compile(r"\{(o?ls|mco|mnk|kq)\}", re.IGNORECASE)  # as in β̂_OLS
MOST_OBJECTIVES = 3
MANY_PARAMETERS = 4
LONG_CLAIM = 40  # nodes
Source = Literal[
    "identity",  # the definitions alone, and for an expectation the model
    "optimum", "part",  # all of an objective's first-order conditions, or two of them
    "settings", "values", "equations",  # an example's numbers; stated estimates; earlier equations
    "structure", "special case", "excuse",  # see `provisos`
]  # fmt: skip


@dataclass(frozen=True)
class Premise:
    source: Source
    reason: str = ""
    hypotheses: tuple[Fact, ...] = ()
    definitions: dict[Hashable, Fact] = field(default_factory=dict)  # ahead of the document's
    noises: tuple[Noise, ...] = ()
    conditions: tuple[str, ...] = ()
    values: dict[Expr, Expr] = field(default_factory=dict)  # numbers for parts of the claim
    unsure: bool = False  # the document may not mean it, so that a proof is only conditional


def _filed(*facts: Fact) -> dict[Hashable, Fact]:
    return {key_of(unsquared(fact.relation.left)): fact for fact in facts}


def _bases(*trees: Node) -> set[str]:
    return set(map(base, names_in(*trees)))


def _is_spread(variable: Expr) -> bool:
    return any(stem(name) == r"\sigma" for name in variable.names)


def _places(facts: Iterable[Fact]) -> str:
    return " and ".join(dict.fromkeys(str(fact.place) for fact in facts))


def _following(source: Source, facts: Sequence[Fact]) -> Premise:
    held = (f"what is stated at {_places(facts)} holds",)
    return Premise(source, f"follows from {_places(facts)}", tuple(facts), conditions=held)


class Premises:
    def __init__(self, knowledge: Knowledge, claim: Relation) -> None:
        self.knowledge, self.claim = knowledge, claim
        self.reach = knowledge.reach([claim])
        self.trees = [claim, *(fact.relation for fact in self.reach.definitions.values())]
        self.names = names_in(*self.trees)
        self.is_random = any(map(moments, self.trees))
        named = {x.name for x in self.reach.ground if isinstance(x, Symbol) or x.name != "x"}
        # Where β and β̂ both occur, it is β̂ that is fitted.
        parameters = sorted(filter(knowledge.is_parameter, named), key=lambda n: (len(n), n))
        self.estimates = {base(name): name for name in parameters}

    @cached_property
    def plain(self) -> list[Premise]:
        """The ground on which the claim would hold for all values of the parameters."""
        return list(islice(self._grounds(), 1))

    @cached_property
    def grounds(self) -> list[Premise]:
        """All those that make a proof."""
        grounds, stated = list(self._grounds()), self.knowledge.constraints
        near = [fact.relation for fact in stated if names_in(fact.relation) <= self.names]
        if not near:
            return grounds
        # A factor that one constraint brings in makes the constraints on the others matter.
        names = self.names | self.knowledge.reach([self.claim, *near]).names
        constraints = _following("equations", [f for f in stated if names_in(f.relation) <= names])
        early = [ground for ground in grounds if ground.source != "equations"]
        late = grounds[len(early) :]
        first, *others = self.combined([constraints], early)
        return [early[0], first, *early[1:], *others, *late, *self.combined([constraints], late)]

    def combined(self, provisos: Iterable[Premise], grounds: list[Premise]) -> Iterator[Premise]:
        """Each proviso, added to the first ground of each sort."""
        firsts: dict[Source, Premise] = {}
        for ground in grounds:
            firsts.setdefault(ground.source, ground)
        for proviso, ground in product(provisos, firsts.values()):
            yield replace(
                ground,
                source=proviso.source,
                reason=proviso.reason,
                hypotheses=ground.hypotheses + proviso.hypotheses,
                conditions=proviso.conditions + ground.conditions,
            )

    def choices(self) -> list[dict[str, str]]:
        """The variants of the customs in use, that which the document has followed so far first."""
        usual = [fact.relation.left for fact in self.reach.definitions.values() if not fact.place]
        used = {custom_of(target) for left in usual if (target := target_of(left))}
        variants = {
            custom: dict.fromkeys([*self.knowledge.customs[custom], *common, *rare])
            for custom, (common, rare) in CUSTOMS.items()
            if custom in used
        }
        return [dict(zip(variants, picked, strict=True)) for picked in product(*variants.values())]

    def as_estimated(self, fact: Fact) -> Fact:
        """The fact, with the claim's own names for the estimates."""
        own = list(filter(self.knowledge.is_parameter, names_in(fact.relation)))
        if len(set(map(base, own))) < len(own):
            return fact
        return Fact(
            renamed(fact.relation, {name: self._estimate(name) for name in own}), fact.place
        )

    def related(self, facts: Sequence[Fact]) -> list[Fact]:
        """Those that share a name with the claim, the latest first."""
        own = _bases(*self.trees) - self.knowledge.size.names
        found = [fact for fact in reversed(facts) if own & _bases(fact.relation)]
        return [self.as_estimated(fact) for fact in found if not moments(fact.relation)]

    def siblings(self) -> list[Leaf]:
        """The parameters and data of the problem, under the claim's names for them."""
        is_parameter = self.knowledge.is_parameter
        named = [
            x for objective in self._objectives[:1] for t in objective.trees for x in leaves(t)
        ]
        parameters = [Symbol(self._estimate(x.name)) for x in named if is_parameter(x.name)]
        return [*parameters, *(x for x in named if x.name in ("x", "y", "X", "Y"))]

    def _estimate(self, name: str) -> str:
        if base(name) in self.estimates:
            return self.estimates[base(name)]
        marked = any(key != value for key, value in self.estimates.items())
        return self.knowledge.outline.estimate(base(name)) if marked else base(name)

    def _grounds(self) -> Iterator[Premise]:
        if self.is_random:
            yield from self._models()
            return
        defined = ", by the definitions" if self.reach.definitions else ""
        yield Premise("identity", f"holds identically{defined}")
        if is_example(self.claim) or not leaves(self.claim.right):
            yield from self._settings()
        yield from self._optima()
        if solved := self._solved():
            yield _following("values", solved)
        yield from self._equations()

    @cached_property
    def _objectives(self) -> list[Objective]:
        """Those in the claim's parameters: the best fit first, and among equals the nearest."""
        knowledge = self.knowledge
        if not self.estimates:
            return []
        stated = knowledge.outline.objectives.near(knowledge.position, 2 * MOST_OBJECTIVES)
        usual = [
            o for model in knowledge.models(self.names)[:2] for o in knowledge.objectives_of(model)
        ]
        ground = set(map(base, self.reach.names)) - {"n", *knowledge.size.names}

        def misfit(objective: Objective) -> tuple[int, int]:
            unfitted = self.estimates.keys() - _bases(*objective.variables)
            return len(unfitted), len(ground - _bases(*objective.trees))

        # Objectives in the same names are taken for one, written in several ways.
        distinct: dict[tuple[frozenset[str], bool], Objective] = {}
        for objective in sorted([*stated, *usual], key=misfit):
            if misfit(objective)[0] < len(self.estimates):
                distinct.setdefault(
                    (frozenset(_bases(*objective.trees)), objective.implied), objective
                )
        return list(distinct.values())

    def _optima(self) -> Iterator[Premise]:
        objectives = self._objectives
        if (
            objectives
            and len(objectives[0].variables) >= MANY_PARAMETERS
            and weight(self.claim) < LONG_CLAIM
        ):
            # Of many equations two are usually enough, and are far quicker to use.
            first, *others = sorted(
                objectives[0].variables, key=lambda variable: min(variable.names)
            )
            for other in others:
                yield replace(self._stationary(objectives[0], [first, other]), source="part")
        for objective in objectives[:MOST_OBJECTIVES]:
            if variables := [v for v in objective.variables if not _is_spread(v)]:
                yield self._stationary(objective, variables)
        # A variance is fitted only where the claim speaks of it, and a likelihood has it.
        likelihoods = [o for o in objectives if any(map(_is_spread, o.variables))]
        if likelihoods and r"\sigma" in map(stem, self.estimates):
            yield self._stationary(
                likelihoods[0], list(filter(_is_spread, likelihoods[0].variables))
            )
        gradients = map(self.as_estimated, self.knowledge.gradients.values())
        if stated := [fact for fact in gradients if _bases(fact.relation) & self.estimates.keys()]:
            where = f"the derivative at {_places(stated)} is zero"
            yield Premise("optimum", f"holds where {where}", tuple(stated), conditions=(where,))

    def _stationary(self, objective: Objective, variables: list[Expr]) -> Premise:
        estimates = {name: self._estimate(name) for name in names_in(*objective.variables)}
        moved = {v: new for v in objective.variables if (new := renamed(v, estimates)) is not v}
        slopes: list[Expr] = [Derivative(objective.tree, variable) for variable in variables]
        if moved:
            slopes = [At(slope, tuple(moved), tuple(moved.values())) for slope in slopes]
        problem = f"the problem at {objective.place}"
        if objective.implied:
            problem = f"least squares for the model at {objective.place}"
        return Premise(
            "optimum",
            f"holds only at the optimum of {problem}",
            tuple(Fact(Relation(slope, "=", ZERO), objective.place) for slope in slopes),
            _filed(*objective.definitions),
            conditions=(f"the parameters are at the optimum of {problem}",),
            unsure=objective.implied and self._is_fitted_otherwise(objective),
        )

    def _is_fitted_otherwise(self, implied: Objective) -> bool:
        """Whether the document has said for itself what the estimates of these parameters are."""
        knowledge, fitted = self.knowledge, _bases(*implied.variables)
        stated = knowledge.outline.objectives.before(knowledge.position, 1)
        extra = (_bases(*o.trees) for o in stated if fitted <= _bases(*o.variables))
        usual = _bases(*implied.trees) | knowledge.size.names | {*"nxXyY", r"\sigma", r"\pi"}
        defined = _bases(*(fact.relation.left for o in stated for fact in o.definitions))
        postulated = target_of(self.claim.left) is None and fitted & knowledge.postulated
        return bool(postulated) or any(names - usual - defined for names in extra)

    def _solved(self) -> list[Fact]:
        """The stated values of the claim's parameters, and of those that they depend on."""
        knowledge, found = self.knowledge, dict[str, Fact]()
        pending = list(self.estimates)
        while pending:
            if (name := pending.pop()) not in found and name in knowledge.values:
                found[name] = self.as_estimated(knowledge.values[name])
                pending += sorted(map(base, knowledge.reach([found[name].relation.right]).names))
        return list(found.values())

    def _settings(self) -> Iterator[Premise]:
        """A worked example's numbers, put in for the names and sums that they are the values of."""
        parts = set(self.claim.walk())
        numbers = (fact for fact in self.knowledge.settings if not leaves(fact.relation.right))
        used = {fact.relation.left: fact for fact in numbers if fact.relation.left in parts}
        if used and self.claim.left not in used:
            values = {part: fact.relation.right for part, fact in used.items()}
            yield replace(_following("settings", list(used.values())), hypotheses=(), values=values)

    def _equations(self) -> Iterator[Premise]:
        knowledge = self.knowledge
        earlier = self.related(knowledge.equations)
        usual = _bases(*self.trees) | knowledge.understood
        close = [f for f in earlier if set(map(base, knowledge.reach([f.relation]).names)) <= usual]
        groups = [earlier[:1], earlier[1:2], earlier[:2], close[:6]]
        for number, group in enumerate(groups):
            if group and group not in groups[:number]:
                unsure = any(fact.relation in knowledge.suspect for fact in group)
                yield replace(_following("equations", group), unsure=unsure)

    def _models(self) -> Iterator[Premise]:
        """For a claim about expectations: the model, its errors, and the estimates written out."""
        knowledge = self.knowledge
        models = [model for model in knowledge.models(self.names) if model.noise][:2]
        if not models:
            noises = (
                knowledge.noises[n] for n in sorted(self.reach.names & knowledge.noises.keys())
            )
            yield Premise("identity", "holds by the stated moments", noises=tuple(noises))
        for model in map(self._in_own_names, models):
            assert model.noise is not None
            noise, standard = self._noise(model)
            forms = closed_forms(model, knowledge.outline, knowledge.size)
            tagged = {
                knowledge.outline.estimate(base(name)): name
                for name in sorted(self.names)
                if _ORDINARY.search(name) and base(name) in model.bases
            }
            usual = map(Fact, dict.fromkeys([*forms, *(renamed(f, tagged) for f in forms)]))
            estimates = [
                f for f in (*usual, *self._solved()) if f.relation.left not in model.parameters
            ]
            equation = Fact(Relation(model.response, "=", model.signal + model.noise), model.place)
            where = f"the model at {model.place}" if model.place else "the usual linear model"
            conditions = (f"{where} holds, with fixed inputs", *standard)
            definitions = _filed(equation, *estimates)
            yield Premise("identity", f"holds under {where}", (), definitions, (noise,), conditions)

    def _in_own_names(self, model: Model) -> Model:
        """The model with the claim's letters for the response and the error: Y for y, u for ε."""
        assert model.noise is not None
        names = self.names | names_in(*(fact.relation for fact in self._solved()))
        errors = sorted(self.reach.names & (RESIDUALS - {"e", "r"}))
        letters = {model.noise.name: errors[0]} if errors and model.noise.name not in names else {}
        if model.response.name not in names and model.response.name.swapcase() in names:
            letters[model.response.name] = model.response.name.swapcase()
        response, noise = renamed(model.response, letters), renamed(model.noise, letters)
        return replace(model, response=response, noise=noise)

    def _noise(self, model: Model) -> tuple[Noise, tuple[str, ...]]:
        assert model.noise is not None
        stated = self.knowledge.noises.get(model.noise.name)
        if stated is None:
            standard = "the errors are uncorrelated, with mean 0 and variance σ²"
            return Noise(model.noise, ZERO, Symbol(r"\sigma") ** 2, normal=False), (standard,)
        general = (
            isinstance(stated.variable, Symbol)
            and self.knowledge.kinds.of(stated.variable) == "scalar"
        )
        return replace(stated, variable=model.noise) if general else stated, ()
