"""Put one link to the proof core, on each ground and in each reading."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from time import thread_time
from typing import Literal

from lsqproof.documents.judging.premises import LONG_CLAIM, Premise, Premises
from lsqproof.documents.judging.variants import Variant, variants
from lsqproof.documents.meaning.knowledge import Knowledge, Reach
from lsqproof.documents.meaning.names import (
    base,
    has_derivative,
    leaves,
    moments,
    names_in,
    rewritten,
    weight,
)
from lsqproof.documents.meaning.outline import RESIDUALS
from lsqproof.documents.meaning.shapes import Shaped, shaped
from lsqproof.notation.names import stem
from lsqproof.notation.terminal import unicode
from lsqproof.proof.decide import decide
from lsqproof.proof.evaluation import holds_at
from lsqproof.proof.expressions import (
    TWO,
    ZERO,
    Apply,
    Declaration,
    Derivative,
    Expr,
    Noise,
    Pow,
    Relation,
    Symbol,
)
from lsqproof.proof.verdicts import Decision, Undecided

MOST_STALLS = 2  # attempts that found neither proof nor counterexample, before a link is left
LINK_SECONDS = 10.0
_OTHER_WAYS = ("optimum", "values", "equations")  # to prove what seems true, and has stalled
_AS_WRITTEN = Premise("identity", "holds identically")


@dataclass(frozen=True)
class Attempt:
    variant: Variant
    premise: Premise
    decision: Decision
    reach: Reach
    shaped: Shaped | None  # None if the core was not asked
    bounds: tuple[Relation, ...] = ()  # such as w_i > 0, that were taken as given

    @property
    def status(self) -> str:
        return self.decision.status

    @property
    def misfit(self) -> bool:
        """Whether the hypotheses are about other things than the claim, to judge by the shapes."""
        return self.shaped is not None and not self.shaped.fits and bool(self.premise.hypotheses)

    @property
    def stalled(self) -> bool:
        """Whether the claim may well be true on this ground."""
        # Equations that are hard to meet are met only by degenerate data, on which anything holds.
        enough = 1 if self.premise.source in ("identity", "optimum") else 8
        return self.status == "undecided" and (
            self.decision.samples >= enough or self.decision.timed_out
        )


class Inquiry:
    def __init__(self, knowledge: Knowledge, readings: list[Relation], dotted: bool) -> None:
        self.knowledge, self.readings, self.dotted = knowledge, readings, dotted
        self.claim = readings[0]
        self.premises = Premises(knowledge, self.claim)
        self.attempts: list[Attempt] = []
        self.deadline = thread_time() + LINK_SECONDS
        self.first = Variant(self.claim, choice=self.premises.choices()[0])

    @cached_property
    def variants(self) -> list[Variant]:
        others = variants(self.premises, self.readings)
        return [self.first, *(variant for variant in others if variant != self.first)]

    def as_written(self) -> Attempt | None:
        """A proof that needs no definition."""
        claim = self.claim
        called = any(isinstance(leaf, Apply) for leaf in leaves(claim))
        if called or has_derivative(claim) or moments(claim):
            return None
        problem = self._shaped(claim, [])
        decision = decide(problem.claim, problem.givens, refute=False, seconds=0.5)
        proved = decision.status == "proved"
        return Attempt(Variant(claim), _AS_WRITTEN, decision, Reach(), problem) if proved else None

    def search(
        self, premises: Iterable[Premise], variants: Literal["all", "first"] = "all"
    ) -> Attempt | None:
        """The first proof. The failures are kept in `attempts`, and are not tried again."""
        premises = list(premises)
        usable = [attempt.variant for attempt in self.attempts if attempt.status == "refuted"]
        for variant in self.variants if variants == "all" else usable[:1] or [self.first]:
            for premise in premises:
                if any(a.variant == variant and a.premise == premise for a in self.attempts):
                    continue
                stalls = [a.premise.source for a in self.attempts if a.stalled]
                patience = MOST_STALLS if weight(self.claim) < LONG_CLAIM else 1
                if len(stalls) >= patience or (stalls and premise.source not in _OTHER_WAYS):
                    return None
                if premise.source in stalls:
                    continue
                if thread_time() > self.deadline:
                    raise Undecided(f"it was past the limit of {LINK_SECONDS:g} s for one relation")
                attempt = self.attempt(variant, premise)
                if attempt.status == "proved":
                    return attempt
                self.attempts.append(attempt)
        return None

    def attempt(self, variant: Variant, premise: Premise, near: Decision | None = None) -> Attempt:
        """`near` refutes a formula much like this one, and then only a quick proof is of interest."""
        knowledge = self.knowledge
        if premise.values:
            variant = replace(variant, claim=rewritten(variant.claim, premise.values.get))
        hypotheses = [fact.relation for fact in premise.hypotheses]
        random = {noise.variable.name for noise in premise.noises}
        trees = [variant.claim, *hypotheses, *premise.noises]
        try:
            reach = knowledge.reach(trees, variant.choice, premise.definitions, random)
            definitions = [fact.relation for fact in reach.definitions.values()]
            claim = variant.applied(variant.claim)
            givens: list[Relation | Noise] = [*definitions, *premise.noises, *hypotheses]
            bounds = self._assumptions(names_in(claim, *givens), definitions)
            givens += bounds
            givens = [variant.applied(given) for given in givens]
            self._require_understood(variant, premise, reach)
        except Undecided as reason:
            return Attempt(variant, premise, Decision("undecided", str(reason)), Reach(), None)
        problem = self._shaped(claim, givens)
        if near is not None:
            point = near.counterexample
            if not problem.fits or (
                point and holds_at(problem.claim, problem.givens, point) is False
            ):
                return Attempt(variant, premise, near, reach, problem)
        seconds = 1.5 if near is None and premise.source not in ("error", "special case") else 0.6
        decision = decide(problem.claim, problem.givens, seconds=seconds, refute=near is None)
        if decision.clash and hypotheses and self._shaped(claim, givens[: len(definitions)]).fits:
            decision = Decision("undecided", "the earlier equations are of other shapes")
        return Attempt(variant, premise, decision, reach, problem, tuple(bounds))

    def _shaped(self, claim: Relation, givens: list[Relation | Noise]) -> Shaped:
        """With the declared shapes, unless these are what does not fit."""
        knowledge = self.knowledge
        problem = shaped(
            claim, givens, knowledge.kinds, knowledge.declared, knowledge.size, self.dotted
        )
        if not problem.fits and knowledge.declared:
            free = shaped(claim, givens, knowledge.kinds, {}, knowledge.size, self.dotted)
            return free if free.fits else problem
        return problem

    def _assumptions(self, names: set[str], definitions: list[Relation]) -> list[Relation]:
        knowledge = self.knowledge
        defined = names_in(*(definition.left for definition in definitions))
        stated = [fact.relation for fact in knowledge.assumptions.values()]
        found = [r for r in stated if names_in(r) <= names - defined | knowledge.size.names]
        if r"\sigma" in names - defined and knowledge.kinds.of(Symbol(r"\sigma")) == "scalar":
            found.append(Relation(Symbol(r"\sigma"), ">", ZERO))
        for definition in definitions:  # a standard deviation that is defined by its square
            match definition.left:
                case Pow(root, exponent) if exponent is TWO and stem(min(root.names)) in _SPREADS:
                    found.append(Relation(root, ">=", ZERO))
        return found

    def _require_understood(self, variant: Variant, premise: Premise, reach: Reach) -> None:
        """To the core, a name without a definition is a constant, which it may not be."""
        knowledge = self.knowledge
        random = {noise.variable.name for noise in premise.noises}

        def ground(tree: Expr) -> set[str]:
            found = knowledge.reach([tree], variant.choice, premise.definitions, random).names
            return {variant.aliases.get(name, name) for name in found}

        def doubtful(name: str) -> bool:
            if knowledge.is_parameter(name):
                return False
            fitted = base(name) != name
            return (
                name in knowledge.opaque
                or fitted
                or (name in RESIDUALS and name not in random | knowledge.understood)
            )

        for node in variant.claim.walk():
            if isinstance(node, Derivative):
                inside = ground(node.body)
                variable = {variant.aliases.get(n, n) for n in names_in(node.variable)}
                named = names_in(node.body) | inside
                known = knowledge.understood - knowledge.outline.parameters
                constant = not isinstance(node.body, Symbol | Apply) and inside <= known
                unknown = sorted(filter(doubtful, inside - variable))
                if unknown or not (variable & named or constant):
                    subject = Symbol(unknown[0]) if unknown else node.body
                    raise Undecided(
                        f"how {unicode(subject)} depends on {unicode(node.variable)} is not known"
                    )
        for moment in moments(variant.claim):
            inside = set().union(*map(ground, moment.arguments))
            fixed = {name for name in inside if knowledge.is_parameter(name) and base(name) == name}
            unknown = [
                n for n in inside - fixed - random if doubtful(n) or stem(n) in "yY" or base(n) != n
            ]
            if unknown or not (inside & random or (fixed and inside <= knowledge.understood)):
                raise Undecided(f"no model says how {unicode(moment.arguments[0])} varies")

    def declarations(self) -> list[Declaration]:
        problems = [attempt.shaped for attempt in self.attempts if attempt.shaped]
        return (
            [given for given in problems[0].givens if isinstance(given, Declaration)]
            if problems
            else []
        )

    def falsities(self) -> list[Attempt]:
        """The grounds on which the likeliest meaning fails; none if it may yet hold on one."""
        if any(attempt.stalled for attempt in self.attempts):
            return []
        refuted = [
            a for a in self.attempts if a.status == "refuted" and a.premise.source != "error"
        ]
        if not refuted or self.attempts[0].variant.claim is not self.claim:
            return []
        # A typo is mended first, and so is a careless name, so that neither hides a slip.
        mended = [a.variant for a in refuted if "typo" in "".join(a.variant.notes)]
        mended += [
            a.variant for a in refuted if a.variant.aliases and a.variant.claim is self.claim
        ]
        mended[:0] = [a.variant for a in refuted if a.variant.change]
        own = [a.variant for a in refuted if a.variant.claim is self.claim]
        if not own:
            return []
        variant = (mended or own)[0]
        tried = [attempt for attempt in self.attempts if attempt.variant is variant]
        open_ = {a.premise.source for a in tried if a.status == "undecided" and not a.misfit}
        if "identity" in open_:
            return []
        # What was not settled at the optimum may hold there, whatever fails elsewhere.
        kept = (
            ("identity",) if "optimum" in open_ else ("identity", "optimum", "values", "equations")
        )
        return [
            attempt for attempt in tried if attempt in refuted and attempt.premise.source in kept
        ]

    def retried(self, attempt: Attempt, claim: Relation) -> Attempt:
        return self.attempt(
            replace(attempt.variant, claim=claim), attempt.premise, attempt.decision
        )

    def obstacle(self) -> str:
        undecided = [a for a in self.attempts if a.status == "undecided"]
        telling = [a for a in undecided if a.stalled] or [
            a for a in undecided if not a.premise.hypotheses
        ]
        return telling[0].decision.reason if telling else ""


_SPREADS = ("s", "S", r"\sigma")
