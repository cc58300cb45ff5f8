"""Give each link of a statement its verdict."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from lsqproof.documents.judging import blame, outcomes, provisos
from lsqproof.documents.judging.arithmetic import compared
from lsqproof.documents.judging.blame import Blame, Which
from lsqproof.documents.judging.inquiry import Attempt, Inquiry
from lsqproof.documents.judging.memory import Record
from lsqproof.documents.judging.roles import Roles
from lsqproof.documents.meaning.knowledge import Knowledge
from lsqproof.documents.meaning.names import (
    base,
    has_derivative,
    is_example,
    leaves,
    moments,
    names_in,
    weight,
)
from lsqproof.documents.meaning.statements import DEFINING, Link, Statement
from lsqproof.documents.report import Claim
from lsqproof.notation.terminal import unicode
from lsqproof.proof.expressions import ZERO, Derivative, Div, Noise, Relation, Sign, Symbol, call
from lsqproof.proof.verdicts import Undecided

_CLOSED: dict[Sign, Sign] = {"<": "<=", ">": ">=", "succ": "succeq"}
_CARELESS = ("sign", "transpose", "order", "index")  # slips that no change of case explains
_UNEXPLAINED = "it fails in general, but may rest on a condition that was not read"


def judge(knowledge: Knowledge, position: int, statement: Statement) -> list[Claim]:
    """One claim for each relation sign, in order."""
    if statement.fault:
        return [Claim(statement.place, "undecided", statement.fault)]
    knowledge.reach_statement(position, statement)
    return _Hearing(knowledge, statement).claims() if statement.links else []


class _Hearing:
    def __init__(self, knowledge: Knowledge, statement: Statement) -> None:
        self.knowledge, self.statement, self.links = knowledge, statement, statement.links
        self.roles = Roles(knowledge, statement)
        self.display = statement.chain.formula.display
        self.verdicts: dict[int, Claim] = {}
        self.inquiries: dict[int, Inquiry] = {}
        self.proofs: dict[int, Attempt] = {}
        self.faulty: set[int] = set()  # sides

    def claims(self) -> list[Claim]:
        # Every link is tried before any is blamed, since its neighbours are evidence.
        for step in (self._try, self._examine):
            for k, link in enumerate(self.links):
                try:
                    if k not in self.verdicts and (claim := step(k, link)):
                        self.verdicts[k] = claim
                except Undecided as reason:
                    self.verdicts[k] = Claim(link.place, "undecided", str(reason))
        claims = [self.verdicts[k] for k in range(len(self.links))]
        verdicts = [claim.verdict for claim in claims]
        identities = {k for k, proof in self.proofs.items() if proof.premise.source == "identity"}
        Record(self.knowledge, self.statement, verdicts, self.faulty, identities).remember()
        return [claim for claim, link in zip(claims, self.links, strict=True) if link.sign != "in"]

    def _inquiry(self, *readings: Relation) -> Inquiry:
        return Inquiry(self.knowledge, list(readings), self.statement.dotted)

    def _try(self, k: int, link: Link) -> Claim | None:
        """The verdict, if the link is no claim, or cannot be put to the core, or holds."""
        if reason := self.roles.assumption(k):
            return self._assumed(link, reason)
        if link.sign in ("in", "sim"):
            return self._law(link)
        if error := link.left.error or link.right.error:
            return Claim(link.place, "undecided", error)
        if link.left.extremum != link.right.extremum and not (k == 0 and self.roles.head):
            return Claim(link.place, "undecided", "the value of a minimum is not checked")
        if not names_in(link.left.tree, link.right.tree) and link.sign in ("=", "approx"):
            return compared(link, whole=not self.statement.chain.remarked)
        if (before := self.proofs.get(k - 1)) and before.variant.claim.right is link.left.tree:
            # A side that was read in the likeliest way for the link before is read so again.
            link = replace(link, left=replace(link.left, readings=(link.left.tree,)))
        if not (readings := link.relations()):
            return Claim(link.place, "undecided", "only equations and inequalities are checked")
        inquiry = self.inquiries[k] = self._inquiry(*readings)
        premises = inquiry.premises
        found = inquiry.as_written() or inquiry.search(premises.plain, "first")
        # Every multiple of a gradient is zero at the optimum, so there a slip in it is invisible.
        strict = self.roles.is_slope or self.roles.is_first_order_condition(k)
        found = found or inquiry.search(premises.plain if strict else premises.grounds)
        return self._held(k, found) if found else None

    def _held(self, k: int, attempt: Attempt) -> Claim:
        link = self.links[k]
        said = [{fact.relation.left, fact.relation.right} for fact in attempt.premise.hypotheses]
        if attempt.premise.source == "equations" and {link.left.tree, link.right.tree} in said:
            return Claim(link.place, "assumed", "an equation that was imposed before")
        if attempt.premise.source == "equations" and link.sign == "approx":
            return Claim(link.place, "assumed", "an approximation")
        claim = outcomes.held(attempt, link.place)
        if (
            has_derivative(link.left.tree)
            and leaves(link.right.tree)
            and attempt.premise.source in ("optimum", "part", "values")
            and claim.verdict == "proved"
        ):
            return replace(claim, verdict="conditional")  # both sides are zero there
        if claim.verdict == "proved":
            self.proofs[k] = attempt
            self.knowledge.follow(attempt.variant.choice)
        return claim

    def _assumed(self, link: Link, reason: str) -> Claim:
        """A definition is taken as it stands, unless it does not make sense."""
        if link.is_read and self.display and len(self.links) == 1:
            if fault := blame.misshapen(self.knowledge, link.right.tree, self.statement.dotted):
                return self._refuted(0, fault)
            if stray := blame.stray_index(link.left.tree, link.right.tree):
                return Claim(link.place, "undecided", stray)
        return Claim(link.place, "assumed", reason)

    def _law(self, link: Link) -> Claim:
        """`β̂ ~ N(m, V)` is held to its mean and its variance."""
        (law, *_) = (fact for fact in self.statement.facts if isinstance(fact, Noise))
        for moment, value in (
            (call("E", law.variable), law.mean),
            (call("Var", law.variable), law.variance),
        ):
            inquiry = self._inquiry(Relation(moment, "=", value))
            if (found := inquiry.search(inquiry.premises.grounds)) is None:
                if self.display and (fault := blame.slip(inquiry, self.roles, "step", ["right"])):
                    return outcomes.refuted(fault, link.place, link.right.place)
                reason = f"{unicode(moment)} was not settled: {inquiry.obstacle() or _UNEXPLAINED}"
                return Claim(link.place, "undecided", reason)
        assert found is not None
        claim = outcomes.held(found, link.place)
        reason, normal = "its mean and variance are proved", "the estimate is normal"
        return replace(
            claim, verdict="conditional", reason=reason, conditions=(normal, *claim.conditions)
        )

    def _examine(self, k: int, link: Link) -> Claim:
        """The verdict on a link that was not proved on the usual grounds."""
        inquiry, roles = self.inquiries[k], self.roles
        inquiry.renew_time()
        if k in self.faulty and not roles.is_first_order_condition(k):
            return Claim(link.place, "undecided", "its left side is the false row before it")
        if reason := roles.imposition(k):
            return Claim(link.place, "assumed", reason)
        if link.sign not in DEFINING:
            return self._inequality(k, link)
        if link.left.extremum == "argmin" and (found := self._same_minimiser(link, inquiry)):
            reason = "the two objectives differ by a constant"
            return replace(outcomes.held(found, link.place), reason=reason)

        premises = inquiry.premises
        grounds = premises.plain if roles.is_slope else premises.grounds
        structures = premises.combined(
            provisos.structures(premises, inquiry.declarations()), grounds
        )
        if found := inquiry.search([*structures, *provisos.excuses(premises)], "first"):
            return self._held(k, found)
        accusable = roles.is_accusable(k)
        if accusable and roles.of(k) == "equation" and not roles.is_derived:
            accusable = not blame.is_degenerate(inquiry)
        if accusable and (fault := blame.zero_denominator(inquiry) or self._slip(k)):
            return self._excused(k, fault) or self._refuted(k, fault)
        # A special case excuses too much, such as any sign of a term in x̄, to be tried sooner.
        cases = premises.combined(provisos.special_cases(premises), grounds)
        cases = iter(()) if inquiry.lone_strangers(inquiry.claim) else cases
        if found := inquiry.search(premises.grounds) or inquiry.search(cases, "first"):
            itself = found.premise.source == "special case" and not leaves(link.right.tree)
            return self._left_open(k, link) if itself and k == 0 else self._held(k, found)
        if accusable and self.display and (fault := self._larger_error(k, link)):
            return self._refuted(k, fault)
        return self._left_open(k, link)

    def _same_minimiser(self, link: Link, inquiry: Inquiry) -> Attempt | None:
        gap, found = link.left.tree - link.right.tree, None
        for name in inquiry.premises.estimates.values():
            level = self._inquiry(Relation(Derivative(gap, Symbol(name)), "=", ZERO))
            if not (found := level.search(level.premises.plain, "first")):
                break
        return found

    def _stands(self, k: int) -> bool:
        return k in self.verdicts and self.verdicts[k].verdict in ("proved", "conditional")

    def _slip(self, k: int) -> Blame | None:
        inquiry, role = self.inquiries[k], self.roles.of(k)
        mistyped = any(a.variant.claim.left is not inquiry.claim.left for a in inquiry.falsities())
        suspects: list[Which] = ["right", "left"]
        if self._stands(k - 1) or role == "restatement":
            suspects = ["right"]
        elif mistyped or (k > 0 and self._stands(k + 1)):
            suspects.reverse()
        return blame.slip(inquiry, self.roles, role, suspects)

    def _excused(self, k: int, fault: Blame) -> Claim | None:
        """The verdict on what looks like a slip, where there is a sign that it is meant."""
        link, inquiry, edit = self.links[k], self.inquiries[k], fault.edit
        if self._stands(k + 1):
            indicator = islice(provisos.codings(inquiry.premises), 1)
            if found := inquiry.search(indicator, "first"):
                return self._held(k, found)
        flipped = edit is not None and edit.slip == "order" and isinstance(edit.old, Div)
        careless = not edit or (edit.slip in _CARELESS and not flipped)
        fitted = self.roles.of(k) != "equation" or fault.attempt.premise.hypotheses
        if fault.side == "right" and not careless and fitted and self.roles.is_variation():
            reason = "it differs from what was proved before, and may be about another case"
            return Claim(link.place, "undecided", reason)
        return None

    def _larger_error(self, k: int, link: Link) -> Blame | None:
        inquiry, after = self.inquiries[k], self.links[k + 1 : k + 2]
        if not inquiry.falsities():
            return None
        if k + 1 in self.inquiries and not self._stands(k + 1) and after[0].sign == "=":
            bridge = self._inquiry(*replace(link, right=after[0].right).relations())
            if fault := blame.between_equals(inquiry, bridge):
                return fault
        if fault := blame.plain_falsity(inquiry, self.roles.of(k)):
            coded = inquiry.search(provisos.codings(inquiry.premises), "first")
            return None if coded or inquiry.stalled else fault
        return blame.misshapen(self.knowledge, link.right.tree, self.statement.dotted)

    def _refuted(self, k: int, fault: Blame) -> Claim:
        link, edit, claim = self.links[k], fault.edit, fault.attempt.variant.claim
        scaled = edit and edit.slip == "factor" and edit.old in (claim.left, claim.right)
        if scaled and self.roles.is_slope and self.roles.ends_in_zero:
            return Claim(link.place, "undecided", "it is off by a factor, which `= 0` allows")
        number = k + (fault.side == "right")
        self.faulty.add(number)
        side, row = self.statement.sides[number].place, self.links[max(number - 1, 0)].place
        return outcomes.refuted(fault, side if side.line < row.line else row, side)

    def _inequality(self, k: int, link: Link) -> Claim:
        inquiry = self.inquiries[k]
        if link.sign == "approx":
            stated = k == 0 or is_example(link.right.tree)
            return Claim(link.place, "assumed" if stated else "undecided", "an approximation")
        closed = _CLOSED.get(inquiry.claim.sign)
        if closed and (inquiry.premises.reach.definitions or weight(inquiry.claim) > 4):
            weak = self._inquiry(replace(inquiry.claim, sign=closed))
            if (found := weak.search(weak.premises.grounds)) and found.variant.verdict == "proved":
                claim = outcomes.held(found, link.place)
                unequal = ("the two sides are not equal", *claim.conditions)
                reason = "holds unless the two sides are equal, as they are for degenerate data"
                return replace(claim, verdict="conditional", reason=reason, conditions=unequal)
        if (
            self.display
            and not self.statement.chain.remarked
            and (fault := blame.reversal(inquiry))
        ):
            return outcomes.refuted(fault, link.place, link.place)
        if (k == 0 or not self.display) and not inquiry.stalled:
            return Claim(link.place, "assumed", "a condition")
        return Claim(link.place, "undecided", inquiry.obstacle() or _UNEXPLAINED)

    def _left_open(self, k: int, link: Link) -> Claim:
        inquiry, role, knowledge = self.inquiries[k], self.roles.of(k), self.knowledge
        left, right = link.left.tree, link.right.tree
        if role in ("estimate", "restatement") and not inquiry.stalled:
            return self._assumed(link, "a definition" if role == "estimate" else "a new definition")
        if role == "estimate" and knowledge.values.keys().isdisjoint(map(base, left.names)):
            reason = f"a definition; that it is optimal was not settled: {inquiry.obstacle()}"
            return Claim(link.place, "assumed", reason)
        remark = not (self.display or leaves(right) or moments(left))
        if not inquiry.stalled and (
            remark or (role == "equation" and not self.statement.chain.follows)
        ):
            return Claim(link.place, "assumed", "an imposed condition")
        strange = inquiry.premises.reach.names - (names_in(left) & names_in(right))
        listed = [
            unicode(Symbol(n)) for n in sorted(strange) if base(n) not in knowledge.understood
        ]
        unknown = f"nothing that was read explains {', '.join(listed[:3])}" if listed else ""
        return Claim(link.place, "undecided", inquiry.obstacle() or unknown or _UNEXPLAINED)
