"""What the scope of a sign says of a goal: its definitions, its optimum and its premises."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lsqproof.notation.customs import customary
from lsqproof.notation.names import stem, without_label
from lsqproof.notation.nodes import UNSTATED, IndexedCall
from lsqproof.notation.terminal import unicode
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Apply,
    Derivative,
    Mean,
    Relation,
    Sum,
    Symbol,
    Vector,
)
from lsqproof.semantics.binding.roles import Bound, Role
from lsqproof.semantics.dependence import hidden_dependence
from lsqproof.semantics.models import Objective
from lsqproof.semantics.names import (
    Leaf,
    base,
    bases_in,
    derivatives,
    hatted,
    is_hatted,
    is_numbered,
    leaves,
    moments,
    names_in,
    renamed,
    target_of,
    variables_of,
)
from lsqproof.semantics.scope import Premise, Scope, Warrant
from lsqproof.semantics.shapes import shaped, sizes_in
from lsqproof.semantics.unfolding import Unfolding

MOST_PREMISES = 6  # suppositions, and as many earlier equations


@dataclass(frozen=True)
class Tier:
    """Which premises an attempt takes."""

    supposed: bool = False  # the stated conditions, and the optimum where it is stated
    guessed: bool = False  # and those that we only presume
    steps: int = 0  # earlier equations, with each name's latest formula
    variant: int = 0  # of the customs that differ between books


@dataclass(frozen=True)
class Situation:
    bound: Bound
    role: Role

    @property
    def scope(self) -> Scope:
        return self.role.scope

    def may_be_step(self, goal: Relation) -> bool:
        """Earlier steps add nothing to an identity, or where the optimum is known."""
        if self.role.intent != "equation" or not self.scope.equations or self.has_estimates(goal):
            return False
        whole, size = self.unfolded(goal), self.bound.line.size.names
        problem = self.scope.problem(whole.names)
        if self.scope.fitted and problem and problem.objective.unknowns & bases_in(whole):
            return False
        unlike = names_in(whole.left) - size != names_in(whole.right) - size
        return unlike or bool(self.bound.line.arrow or bases_in(whole) & self.scope.unknowns)

    def solves_system(self, goal: Relation) -> bool:
        """A posed system may have no solution, so it serves only steps towards its unknown."""
        system, derived = self.scope.system, self.bound.wording.is_derived
        step = derived and self.role.intent == "equation" and goal.sign == "="
        unlike = names_in(goal.left) != names_in(goal.right)
        return bool(step and unlike and system and system.unknowns <= goal.names)

    def unfolding(self, goal: Relation, tier: Tier | None = None) -> Unfolding:
        tier, bound = tier or Tier(), self.bound
        plain = Unfolding(
            self.scope,
            bound.kinds,
            bound.line.size,
            described=bound.wording.described,
            restated=tier.steps > 0,
            variant=tier.variant,
            frozen=variables_of(goal),
        )
        if not moments(goal.map(plain.apart())):
            return plain
        # The factors of an input are as fixed as it is, and matter only if the goal names them.
        known, formulas = self.scope.understood, self.scope.definitions
        factored = {
            x
            for x in known
            if x in formulas and formulas[x].body.names.isdisjoint(goal.names | known)
        }
        return replace(plain, random=True, frozen=plain.frozen | factored)

    def unfolded(self, goal: Relation) -> Relation:
        return goal.map(self.unfolding(goal))

    def has_estimates(self, goal: Relation) -> bool:
        names = self.unfolded(goal).names
        problem = self.scope.problem(names)
        return bool(problem and _estimates(names, problem.objective))

    def is_gradient(self, goal: Relation) -> bool:
        """A slip in a derivative would be hidden at the optimum, where both sides are zero."""
        head = self.bound.line.tree(0)
        first_order = isinstance(head, Derivative) and not derivatives(head.body)
        worked_out = (
            first_order and self.role.intent == "link" and not any(map(is_hatted, leaves(goal)))
        )
        return (worked_out or bool(derivatives(goal))) and ZERO not in goal.children

    def is_about_truth(self, goal: Relation) -> bool:
        """Whether it speaks of the errors, or of parameters that are told from their estimates."""
        scope, written = self.scope, self.bound.line.written
        for model in (m for m in scope.models if m.noise and goal.names & m.names):
            apart = not (
                scope.fitted
                or scope.objective
                or scope.seen.isdisjoint(map(hatted, model.unknowns))
            )
            if model.error.name in written or (
                model.unknowns & written and (apart or "true" in scope.marks)
            ):
                return True
        return False

    def fitted_names(self, goal: Relation, tier: Tier) -> tuple[dict[str, str], list[Warrant]]:
        """Where plain parameters are at the optimum, they are their estimates."""
        scope, problem = self.scope, self.scope.problem(goal.names)
        if problem and problem.objective.unknowns.isdisjoint(bases_in(goal)):
            problem = None
        run = frozenset().union(*(premise.relation.names for premise in scope.equations))
        unknowns = problem.objective.unknowns if problem else frozenset(map(base, run))
        plain = unknowns & goal.names
        marked = {base(name): name for name in sorted(goal.names) if base(name) != name}
        if scope.noises & self.bound.line.written or not plain.isdisjoint(marked):
            return {}, []
        fitted = scope.fitted or (self._presumed_optimum(goal) if problem else None)
        if fitted is None or (fitted.sort == "guess" and not tier.guessed):
            return {}, []
        if problem is None:  # hats come and go in a run of steps
            return {
                x: marked.get(base(x), base(x)) for x in run if base(x) in {*marked, *goal.names}
            }, []
        names = {name: marked.get(name, hatted(name)) for name in unknowns}
        return names | {hatted(name): estimate for name, estimate in marked.items()}, [
            fitted
        ] * bool(plain)

    def _presumed_optimum(self, goal: Relation) -> Warrant | None:
        solved = target_of(goal.left) and "true" not in self.bound.wording.cues
        general = self.bound.wording.cues & {"general", "denied", "algebra", "iterate"}
        if general or self.role.intent != "equation" or (self.is_about_truth(goal) and not solved):
            return None
        return Warrant("the parameters are at the optimum", "guess")

    def optimum(
        self, goal: Relation, tier: Tier, plain: bool = False
    ) -> tuple[list[Relation], list[Warrant]]:
        """The first-order conditions, if the goal has estimates in it, or `plain` parameters."""
        problem, size = self.scope.problem(goal.names), self.bound.line.size
        if problem is None or tier.steps:
            return [], []
        objective, marked = problem.objective, _estimates(goal.names, problem.objective)
        if not marked or len(set(map(base, marked))) < len(marked):
            return [], []
        estimates = {name: hatted(name) for name in objective.unknowns} | {
            base(name): name for name in marked
        }
        unfolding = Unfolding(self.scope, self.bound.kinds, size, frozen=objective.unknowns)
        found = replace(objective, tree=unfolding(objective.tree)).stationary(
            estimates, [base(name) for name in marked]
        )
        warrants, imposed = [problem.warrant], self.scope.stationary
        if plain and imposed and not objective.unknowns <= imposed:
            if tier.guessed:
                warrants.append(Warrant("the other derivatives are zero too", "guess"))
            else:
                found = [r for r in found if set(map(base, variables_of(r))) <= imposed]
        model, said = objective.model, self.scope.marks.get("intercept")
        whole = model and isinstance(model.response, Symbol) and objective.is_plain
        if model and whole and _has_totals(goal) and (said or tier.guessed):
            residual = renamed(model.response - model.signal, estimates)
            found.append(Relation(Vector(ONE, "i", size).T * residual, "=", ZERO))
            return found, [*warrants, said or Warrant("the model has an intercept", "guess")]
        return found, warrants

    def related(
        self,
        premises: Sequence[Premise],
        goal: Relation,
        known: frozenset[str],
        unfolding: Unfolding,
        names: Mapping[str, str],
    ) -> list[Premise]:
        """Those that speak of the known names and fit the goal's shapes, the latest first."""
        line, found = self.bound.line, []
        for premise in reversed(premises):
            relation = renamed(premise.relation.map(unfolding), names)
            own = names_in(relation)
            linked = relation.sign == "=" and not (own - line.size.names).isdisjoint(known)
            varied = not own.isdisjoint(variables_of(goal))
            if (own <= known or linked) and not varied and self._is_usable(relation):
                fit = shaped([relation, goal], sizes_in(unfolding, known | own, line.dotted))
                if not (fit.misfit or fit.obstacle):
                    found.append(replace(premise, relation=relation))
                    known |= own & self.scope.unknowns  # which a substitution may have removed
        return found[:MOST_PREMISES]

    def _is_usable(self, premise: Relation) -> bool:
        if moments(premise) or any(isinstance(x, Apply) for x in leaves(premise)):
            return False
        return not (
            self.unknown_dependence(premise)
            or hidden_dependence(premise, (), self.scope.understood)
        )

    def unknown_dependence(self, goal: Relation) -> str | None:
        """Why a derivative in it cannot be taken."""
        varied, understood = variables_of(goal), self.scope.understood
        for derivative in derivatives(goal):
            if derivative.variable is UNSTATED:
                return "the gradient does not say what it is by"
            for name, variable in sorted(self.scope.dependent):
                if name in derivative.body.names - varied and variable in derivative.variable.names:
                    return f"{unicode(Symbol(name))} depends on {unicode(Symbol(variable))}"
            for node in derivative.body.walk():
                basis = (
                    isinstance(node, IndexedCall)
                    and node.names & understood
                    and node.names.isdisjoint(varied)
                )
                if isinstance(node, Apply | IndexedCall) and not basis:
                    by = unicode(derivative.variable)
                    return f"{unicode(node)} may depend on {by}, and is not defined"
        return None

    def constants(self, goal: Relation) -> frozenset[str]:
        """The names that depend on no variable of the goal. An estimate does depend on the data."""
        scope, varied, problem = self.scope, variables_of(goal), self.scope.problem(goal.names)
        known = {*scope.understood, *scope.declared}
        spelled = (p.relation for p in scope.suppositions if p.relation.left.names <= known)
        known.update(*[relation.names for relation in spelled])  # the diagonal of a known matrix
        functions = (b.target for b in scope.definitions.values() if isinstance(b.target, Apply))
        if varied and not moments(goal) and any(varied <= f.names for f in functions):
            known |= {x.name for x in leaves(goal) if _is_given_value(x)}
        signs = (p.relation for p in scope.suppositions if p.relation.children[1:] == (ZERO,))
        known |= {x for r in signs if r.sign == ">" for x in r.names if customary(x, "noise")}
        by_data = any(customary(name, "data") or name in scope.sequences for name in varied)
        if problem and varied and not by_data and not moments(goal):
            known |= {name for name in goal.names if base(name) in problem.objective.unknowns}
        return (goal.names & known) - {*scope.constrained, *scope.laws}


def _is_given_value(leaf: Leaf) -> bool:
    """The y₀ of `L(k) = … + λ (k x₀ − y₀)`, whose arguments show all that varies."""
    letter, label = without_label(leaf.name)
    computed = any(customary(letter, role) for role in ("residual", "misfit", "function"))
    numbered = label.isdigit() or is_numbered(leaf)
    return numbered and letter.islower() and letter == stem(letter) and not computed


def _estimates(names: frozenset[str], objective: Objective) -> list[str]:
    return sorted(name for name in names if base(name) != name and base(name) in objective.unknowns)


def _has_totals(goal: Relation) -> bool:
    return any(
        isinstance(node, Mean | Sum) or (isinstance(node, Vector) and node.body is ONE)
        for node in goal.walk()
    )
