"""The grounds on which a link might hold, in the order in which a reader would try them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, product
from typing import Literal

from lsqproof.documents.meaning.conventions import CUSTOMS, closed_forms, custom_of
from lsqproof.documents.meaning.knowledge import Knowledge, Reach
from lsqproof.documents.meaning.names import (
    Leaf,
    base,
    is_example,
    is_running,
    leaves,
    moments,
    names_in,
    renamed,
    target_of,
    weight,
)
from lsqproof.documents.meaning.outline import (
    JUST_AHEAD,
    RESIDUALS,
    Fact,
    Model,
    Objective,
    least_squares,
)
from lsqproof.notation.names import stem
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    At,
    Declaration,
    Derivative,
    Entry,
    Expr,
    Identity,
    Mean,
    Noise,
    Relation,
    Sum,
    Symbol,
    Vector,
)
from lsqproof.proof.statement.givens import key_of, unsquared

MOST_OBJECTIVES = 3
_DIAGONALS = ("D", "S", r"\Sigma", r"\Lambda")
MANY_PARAMETERS = 3
LONG_CLAIM = 40  # nodes
Source = Literal[
    "identity",
    "optimum",
    "part",
    "settings",
    "values",
    "equations",
    "structure",
    "special case",
    "error",
]


@dataclass(frozen=True)
class Premise:
    source: Source
    reason: str
    hypotheses: tuple[Fact, ...] = ()
    definitions: dict[Hashable, Fact] = field(default_factory=dict)  # ahead of the document's
    noises: tuple[Noise, ...] = ()
    conditions: tuple[str, ...] = ()
    values: dict[Expr, Expr] = field(default_factory=dict)  # numbers for parts of the claim


def _filed(*facts: Fact) -> dict[Hashable, Fact]:
    return {key_of(unsquared(fact.relation.left)): fact for fact in facts}


def _is_spread(variable: Expr) -> bool:
    return any(stem(name) == r"\sigma" for name in variable.names)


def _places(facts: list[Fact]) -> str:
    return " and ".join(dict.fromkeys(str(fact.place) for fact in facts))


class Premises:
    def __init__(self, knowledge: Knowledge, claim: Relation) -> None:
        self.knowledge, self.claim = knowledge, claim
        self.reach: Reach = knowledge.reach([claim], {}, {})
        definitions = [fact.relation for fact in self.reach.definitions.values()]
        self.names = names_in(claim, *definitions)
        named = {x.name for x in self.reach.ground if isinstance(x, Symbol) or x.name != "x"}
        parameters = sorted(filter(knowledge.is_parameter, named), key=lambda n: (len(n), n))
        # Where β and β̂ both occur, it is β̂ that is fitted.
        self.estimates = {base(name): name for name in parameters}
        trees = [claim, *(fact.relation for fact in self.reach.definitions.values())]
        self.is_random = any(map(moments, trees))

    @cached_property
    def grounds(self) -> list[Premise]:
        """Those that make a proof."""
        grounds = list(self._grounds())
        stated = self.knowledge.constraints
        # A factor that one constraint brings in makes the constraints on the others matter.
        near = [fact.relation for fact in stated if names_in(fact.relation) <= self.names]
        behind = self.knowledge.reach([self.claim, *near], {}, {}).names if near else set()
        if constraints := [f for f in stated if names_in(f.relation) <= self.names | behind]:
            reason = f"follows from {_places(constraints)}"
            held = (f"the equations at {_places(constraints)} hold",)
            proviso = Premise("equations", reason, tuple(constraints), conditions=held)
            constrained = list(self.combined([proviso], grounds))
            return [grounds[0], constrained[0], *grounds[1:], *constrained[1:]]
        return grounds

    @cached_property
    def plain(self) -> list[Premise]:
        """The ground on which the claim would hold for all values of the parameters."""
        return list(islice(self._grounds(), 1))

    def combined(self, provisos: Iterable[Premise], grounds: list[Premise]) -> Iterator[Premise]:
        """Each proviso, added to the first ground of each sort."""
        firsts = {ground.source: ground for ground in reversed(grounds)}
        for proviso in provisos:
            for ground in reversed(firsts.values()):
                yield replace(
                    proviso,
                    hypotheses=ground.hypotheses + proviso.hypotheses,
                    definitions=ground.definitions,
                    noises=ground.noises,
                    conditions=proviso.conditions + ground.conditions,
                )

    def _grounds(self) -> Iterator[Premise]:
        if self.is_random:
            yield from self._models()
            return
        known = self.reach.definitions
        yield Premise("identity", "holds identically" + (", by the definitions" if known else ""))
        if is_example(self.claim) or not leaves(self.claim.right):
            yield from self._settings()
        if self.estimates:
            yield from self._optima()
            yield from self._values()
        yield from self._equations()

    def _as_estimated(self, fact: Fact) -> Fact:
        """The fact, with the claim's own names for the estimates."""
        own = [name for name in names_in(fact.relation) if self.knowledge.is_parameter(name)]
        if len(set(map(base, own))) < len(own):
            return fact
        return Fact(
            renamed(fact.relation, {name: self._estimate(name) for name in own}), fact.place
        )

    def siblings(self) -> list[Leaf]:
        """The parameters and data of the problem, under the claim's names for them."""
        objectives = self._objectives()[:1] if self.estimates else []
        named = (leaf for o in objectives for tree in o.trees for leaf in leaves(tree))
        return [
            Symbol(self._estimate(x.name)) if self.knowledge.is_parameter(x.name) else x
            for x in named
            if x.name in "xyXY" or self.knowledge.is_parameter(x.name)
        ]

    def _estimate(self, name: str) -> str:
        if base(name) in self.estimates:
            return self.estimates[base(name)]
        marked = any(key != value for key, value in self.estimates.items())
        return self.knowledge.outline.estimate(base(name)) if marked else base(name)

    def _objectives(self) -> list[Objective]:
        knowledge = self.knowledge
        found = knowledge.outline.objectives.near(knowledge.position, 2 * MOST_OBJECTIVES)
        stated = len(found)
        for model in knowledge.models(self.names)[:2]:
            noise = knowledge.noises.get(model.noise.name) if model.noise else None
            spread = (
                [x for x in leaves(noise.variance) if knowledge.kinds.of(x) == "matrix"]
                if noise
                else []
            )
            for metric in [*(matrix**-ONE for matrix in spread[:1]), None]:
                if model.place and (metric is None or isinstance(model.response, Symbol)):
                    tree = least_squares(model, knowledge.size, metric)
                    found.append(Objective(tree, model.parameters, (), model.place))
                elif model.place and isinstance(model.response, Entry):
                    residual = Vector(model.residual, "i", knowledge.size)
                    tree = residual.T * metric * residual
                    found.append(Objective(tree, model.parameters, (), model.place))

        usual = {objective.tree for objective in found[stated:]}

        def misfit(objective: Objective) -> tuple[int, int]:
            variables = set(map(base, names_in(*objective.variables)))
            trees = objective.trees
            unexplained = set(map(base, self.reach.names)) - set(map(base, names_in(*trees)))
            return len(self.estimates.keys() - variables), len(
                unexplained - {"n", *knowledge.size.names}
            )

        found = [o for o in found if misfit(o)[0] < len(self.estimates)]
        # Objectives that are one formula written in several ways count once.
        kinds: dict[object, Objective] = {}
        for objective in sorted(found, key=misfit):
            trees = objective.trees
            kinds.setdefault(
                (frozenset(map(base, names_in(*trees))), objective.tree in usual), objective
            )
        return list(kinds.values())

    def _optima(self) -> Iterator[Premise]:
        objectives = self._objectives()
        # Of many equations one or two are usually enough, and are far quicker to use.
        for objective in objectives[:1] if weight(self.claim) < LONG_CLAIM else ():
            first, *others = sorted(objective.variables, key=lambda variable: min(variable.names))
            for other in others if len(others) >= MANY_PARAMETERS else ():
                yield replace(self._stationary(objective, [first, other]), source="part")
        for objective in objectives[:MOST_OBJECTIVES]:
            if variables := [v for v in objective.variables if not _is_spread(v)]:
                yield self._stationary(objective, variables)
        # A variance is fitted only where the claim speaks of it, and the likelihood has it.
        if any(stem(name) == r"\sigma" for name in self.estimates):
            for objective in [o for o in objectives if any(map(_is_spread, o.variables))][:1]:
                yield self._stationary(objective, list(filter(_is_spread, objective.variables)))
        stated = [self._as_estimated(fact) for fact in self.knowledge.gradients.values()]
        if stated := [
            fact
            for fact in stated
            if self.names & names_in(fact.relation) & set(self.estimates.values())
        ]:
            where = f"the derivative at {_places(stated)} is zero"
            yield Premise("optimum", f"holds where {where}", tuple(stated), conditions=(where,))

    def _stationary(self, objective: Objective, variables: list[Expr]) -> Premise:
        estimates = {name: self._estimate(name) for name in names_in(*objective.variables)}
        estimates = {a: b for a, b in estimates.items() if a != b}
        moved = [v for v in objective.variables if not v.names.isdisjoint(estimates)]
        values = tuple(renamed(variable, estimates) for variable in moved)
        slopes: list[Expr] = [Derivative(objective.tree, variable) for variable in variables]
        slopes = [At(slope, tuple(moved), values) for slope in slopes] if moved else slopes
        return Premise(
            "optimum",
            f"holds at the least-squares optimum for {objective.place}",
            tuple(Fact(Relation(slope, "=", ZERO), objective.place) for slope in slopes),
            _filed(*objective.definitions),
            conditions=(f"the parameters are the least-squares estimates for {objective.place}",),
        )

    def _solved(self) -> list[Fact]:
        """The stated values of the claim's parameters, and of those that they depend on."""
        knowledge, found = self.knowledge, dict[str, Fact]()
        pending = list(self.estimates)
        while pending:
            if (name := pending.pop()) not in found and name in knowledge.values:
                found[name] = self._as_estimated(knowledge.values[name])
                pending += map(base, knowledge.reach([found[name].relation.right], {}, {}).names)
        return list(found.values())

    def _values(self) -> Iterator[Premise]:
        if solved := self._solved():
            where = f"the estimates are those of {_places(solved)}"
            yield Premise(
                "values", f"follows from {_places(solved)}", tuple(solved), conditions=(where,)
            )

    def _related(self, facts: list[Fact]) -> list[Fact]:
        own = set(map(base, self.names)) - self.knowledge.size.names
        found = [f for f in facts if not own.isdisjoint(map(base, names_in(f.relation)))]
        return [self._as_estimated(fact) for fact in found if not moments(fact.relation)]

    def _settings(self) -> Iterator[Premise]:
        """A worked example's numbers, put in for the names and sums that they are the values of."""
        parts = set(self.claim.walk())
        facts = {fact.relation.left: fact for fact in self.knowledge.settings}
        used = {part: fact for part, fact in facts.items() if part in parts}
        used = {part: fact for part, fact in used.items() if not leaves(fact.relation.right)}
        if used and self.claim.left not in used:
            where = _places(list(used.values()))
            values = {part: fact.relation.right for part, fact in used.items()}
            held = (f"the values are those of {where}",)
            yield Premise("settings", f"follows from {where}", conditions=held, values=values)

    def _equations(self) -> Iterator[Premise]:
        knowledge = self.knowledge
        earlier = self._related(list(knowledge.equations)[::-1])
        usual = set(map(base, self.names)) | knowledge.understood
        close = [
            f
            for f in earlier
            if set(map(base, knowledge.reach([f.relation], {}, {}).names)) <= usual
        ]
        groups = [earlier[:1], earlier[1:2], earlier[:2], close[:6]]
        for number, group in enumerate(groups):
            if group and group not in groups[:number]:
                held = (f"the equations at {_places(group)} hold",)
                yield Premise(
                    "equations", f"follows from {_places(group)}", tuple(group), conditions=held
                )

    def excuses(self) -> Iterator[Premise]:
        """Those that prove nothing, but on which the author may have built."""
        knowledge = self.knowledge
        for fact in self._related(list(knowledge.doubted)[::-1])[:3]:
            others = self._related(list(knowledge.equations)[::-1])[:2]
            for rest in ([], others) if others else ([],):
                yield Premise(
                    "error", f"it follows from the false formula at {fact.place}", (fact, *rest)
                )
        passing = knowledge.outline.equations.after(knowledge.position, 2, JUST_AHEAD)
        for fact in self._related([*list(knowledge.settings)[-3:], *passing]):
            yield Premise("error", f"it holds if the equation at {fact.place} is in force", (fact,))
        for key, current in self.reach.definitions.items():
            if wrong := knowledge.misdefinitions.get(key):
                reason = f"it follows from the false formula at {wrong.place}"
                yield Premise("error", reason, definitions={key: wrong})
            for other in [
                *knowledge.definitions.get(key, [])[::-1],
                *knowledge.next_definition(key),
            ]:
                if other.relation is not current.relation:
                    reason = f"it holds with the definition at {other.place}, not the latest"
                    yield Premise("error", reason, definitions={key: other})

    def _models(self) -> Iterator[Premise]:
        knowledge = self.knowledge
        models = [m for m in knowledge.models(self.names) if m.noise][:2]
        if not models:
            errors = [leaf for leaf in self.reach.ground if leaf.name in knowledge.noises]
            noises = tuple({leaf.name: knowledge.noises[leaf.name] for leaf in errors}.values())
            yield Premise("identity", "holds by the stated moments", noises=noises)
        for model in map(self._in_own_names, models):
            assert model.noise is not None
            noise, standard = self._noise(model)
            statement = Fact(Relation(model.response, "=", model.signal + model.noise), model.place)
            true = {parameter.name for parameter in model.parameters}
            solved = [fact for fact in self._solved() if not names_in(fact.relation.left) & true]
            usual = [Fact(form) for form in closed_forms(model, knowledge.outline, knowledge.size)]
            usual = [fact for fact in usual if not names_in(fact.relation.left) & true]
            where = f"the model at {model.place}" if model.place else "the usual linear model"
            conditions = (f"{where} holds, with fixed inputs", *standard)
            values = _filed(*usual) | _filed(*solved)
            reason = f"holds under {where}"
            filed = _filed(statement) | values
            yield Premise("identity", reason, (), filed, (noise,), conditions)

    def _in_own_names(self, model: Model) -> Model:
        """The model with the claim's letters for the response and the error: Y for y, u for ε."""
        assert model.noise is not None
        names = self.names | names_in(*(fact.relation for fact in self._solved()))
        errors = sorted(self.reach.names & (RESIDUALS - {"e", "r"}))
        letters = {model.noise.name: errors[0]} if errors and model.noise.name not in names else {}
        if model.response.name not in names and model.response.name.swapcase() in names:
            letters[model.response.name] = model.response.name.swapcase()
        return replace(
            model, response=renamed(model.response, letters), noise=renamed(model.noise, letters)
        )

    def _noise(self, model: Model) -> tuple[Noise, tuple[str, ...]]:
        assert model.noise is not None
        stated = self.knowledge.noises.get(model.noise.name)
        if stated is None:
            standard = "the errors are uncorrelated, with mean 0 and variance σ²"
            return Noise(model.noise, ZERO, Symbol(r"\sigma") ** 2, normal=False), (standard,)
        scalar = self.knowledge.kinds.of(stated.variable) == "scalar"
        if scalar and isinstance(stated.variable, Symbol):
            return Noise(model.noise, stated.mean, stated.variance, stated.normal), ()
        return stated, ()

    def structures(self, declarations: list[Declaration]) -> Iterator[Premise]:
        """What prose commonly says of a matrix."""
        trees = [self.claim, *(fact.relation for fact in self.reach.definitions.values())]
        nodes = {node for tree in trees for node in tree.walk()}
        free = [d for d in declarations if d.columns is not ONE and d.name in self.reach.names]
        square = [Symbol(d.name) for d in free if d.rows is d.columns]
        bases = [
            Symbol(d.name) for d in free if stem(d.name) in "UVQP" and Symbol(d.name).T in nodes
        ]
        orthogonal = [Relation(u.T * u, "=", Identity()) for u in bases]
        both_ways = [Relation(u * u.T, "=", Identity()) for u in bases]
        projections = [m for m in square if stem(m.name) in "HPM"]
        symmetric = [Relation(m.T, "=", m) for m in square]
        diagonal = [Relation(m.T, "=", m) for m in square if stem(m.name) in _DIAGONALS]
        for subjects, said, relations in (
            (square, "symmetric", symmetric),
            (bases, "made of orthonormal columns", orthogonal),
            (bases, "orthogonal", orthogonal + both_ways),
            (
                bases if diagonal else [],
                "orthonormal, and the middle factor diagonal",
                orthogonal + diagonal,
            ),
            (
                projections,
                "a projection",
                symmetric + [Relation(m * m, "=", m) for m in projections],
            ),
        ):
            if subjects:
                yield self._provided("structure", f"{_listed(subjects)} {said}", relations)

    def special_cases(self) -> Iterator[Premise]:
        """What prose commonly says of the data or the fit."""
        knowledge, size, i = self.knowledge, self.knowledge.size, Symbol("i")
        sequences = [x for x in self.reach.ground if isinstance(x, Entry) and is_running(x)]
        sequences = [Entry(x.name, (i,)) for x in sequences if len(x.indexes) == 1]
        sequences = [x for x in sequences if knowledge.kinds.of(x) == "scalar"]
        data = [x for x in dict.fromkeys(sequences) if x.name in "xyXY"]
        for group in dict.fromkeys([*((x,) for x in data), tuple(data)]):
            if group:
                means = [Relation(Mean(x, "i", size), "=", ZERO) for x in group]
                yield self._provided("special case", f"{_listed(list(group))} centred", means)
        for weights in (x for x in sequences if x.name in ("w", "p")):
            total = Relation(Sum(weights, "i", ONE, size), "=", ONE)
            yield self._provided("special case", "the weights sum to 1", [total])
        for design in (x for x in self.reach.ground if x.name in knowledge.kinds.tall):
            if knowledge.kinds.of(design) == "matrix":
                unit = [Relation(design.T * design, "=", Identity())]
                yield self._provided("special case", f"{design.name} has orthonormal columns", unit)
        for model in knowledge.models(self.names)[:1]:
            if isinstance(model.response, Symbol) and self.estimates:
                total = Vector(ONE, "i", size).T * model.residual
                zero = self._as_estimated(Fact(Relation(total, "=", ZERO))).relation
                yield self._provided("special case", "the model has an intercept", [zero])

    def degenerate_cases(self) -> Iterator[Premise]:
        """Cases that an author may set down as an equation: a perfect fit, or a constant input."""
        for model in self.knowledge.models(self.names)[:1]:
            perfect = self._as_estimated(Fact(Relation(model.response, "=", model.signal)))
            yield Premise("error", "it describes a perfect fit", (perfect,))
        for name in sorted(self.reach.names & set("xy")):
            constant = Relation(Entry(name, (Symbol("i"),)), "=", Symbol("c_{0}"))
            yield Premise(
                "error", f"it describes the case where all {name} are equal", (Fact(constant),)
            )

    def _provided(self, source: Source, said: str, relations: list[Relation]) -> Premise:
        return Premise(source, f"holds if {said}", tuple(map(Fact, relations)), conditions=(said,))

    def choices(self) -> list[dict[str, str]]:
        """The variants of the customs in use, that which the document has followed so far first."""
        usual = [fact.relation.left for fact in self.reach.definitions.values() if not fact.place]
        used = {custom_of(target) for left in usual if (target := target_of(left))}
        customs = [custom for custom in CUSTOMS if custom in used]
        known = self.knowledge.customs
        lists = [
            dict.fromkeys([*known[custom], *CUSTOMS[custom][0], *CUSTOMS[custom][1]])
            for custom in customs
        ]
        return [dict(zip(customs, picked, strict=True)) for picked in product(*lists)]


def _listed(subjects: list[Symbol] | list[Entry]) -> str:
    names = " and ".join(subject.name for subject in subjects)
    return f"{names} {'is' if len(subjects) == 1 else 'are'}"
