"""Go through a statement: tell definitions, models and conditions from claims, and judge each."""

from __future__ import annotations

import re
from dataclasses import replace
from time import thread_time

from lsqproof.documents.judging import blame, outcomes
from lsqproof.documents.judging.arithmetic import within_precision
from lsqproof.documents.judging.blame import Blame, Role, Which
from lsqproof.documents.judging.inquiry import LINK_SECONDS, Attempt, Inquiry
from lsqproof.documents.judging.memory import differentiated, is_constraint, remember
from lsqproof.documents.meaning.knowledge import Knowledge
from lsqproof.documents.meaning.names import (
    Leaf,
    base,
    has_derivative,
    is_example,
    leaves,
    moments,
    names_in,
    target_of,
    weight,
)
from lsqproof.documents.meaning.outline import DEFINING, RESIDUALS, is_response
from lsqproof.documents.meaning.statements import Link, Side, Statement
from lsqproof.documents.report import Claim, Verdict
from lsqproof.notation import reading
from lsqproof.notation.findings import describe_counterexample
from lsqproof.proof.decide import decide
from lsqproof.proof.expressions import (
    ZERO,
    Add,
    Apply,
    Call,
    Derivative,
    Div,
    Entry,
    Expr,
    Noise,
    Relation,
    Sum,
    Symbol,
)
from lsqproof.proof.statement.givens import key_of
from lsqproof.proof.statement.trees import scoped
from lsqproof.proof.verdicts import ShapeClash, Undecided

_CLOSED = {"<": "<=", ">": ">=", "succ": "succeq"}


def judge(knowledge: Knowledge, position: int, statement: Statement) -> list[Claim]:
    """One claim for each relation sign, in order."""
    if statement.fault:
        return [Claim(statement.place, "undecided", statement.fault)]
    knowledge.reach_statement(position, statement)
    return _Hearing(knowledge, statement).claims() if statement.links else []


class _Hearing:
    def __init__(self, knowledge: Knowledge, statement: Statement) -> None:
        self.knowledge, self.statement, self.links = knowledge, statement, statement.links
        self.display = statement.chain.formula.display
        self.dotted = any(r"\cdot" in side.text or "·" in side.text for side in statement.sides)
        first = statement.sides[0]
        self.head = target_of(first.tree) if first.readings else None
        self.is_slope = bool(first.readings) and has_derivative(first.tree)
        self.verdicts: dict[int, Claim] = {}
        self.inquiries: dict[int, Inquiry] = {}
        self.faulty: dict[int, Blame] = {}  # by the number of the side
        self.plainly_read: set[int] = set()
        self.identities: set[int] = set()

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
        remember(self.knowledge, self.statement, verdicts, self.faulty.keys(), self.identities)
        return [claim for claim, link in zip(claims, self.links, strict=True) if link.sign != "in"]

    def _inquiry(self, left: Side, sign: str, right: Side) -> Inquiry | None:
        pairs = [
            (i + j, a, b) for i, a in enumerate(left.readings) for j, b in enumerate(right.readings)
        ]
        link = reading.Link(sign, (0, 0))
        found = [link.relation(a, b) for _, a, b in sorted(pairs, key=lambda pair: pair[0])]
        readings = [relation for relation in found if relation]
        return Inquiry(self.knowledge, readings, self.dotted) if readings else None

    def _try(self, k: int, link: Link) -> Claim | None:
        """The verdict, if the link is no claim, or cannot be put to the core, or holds."""
        if unclaimed := self._unclaimed(k, link):
            verdict, reason = unclaimed
            return (
                self._definition(link, reason)
                if verdict == "assumed"
                else Claim(link.place, verdict, reason)
            )
        left, right = link.left.tree, link.right.tree
        if not leaves(left) and not leaves(right) and link.sign in ("=", "approx"):
            return self._arithmetic(link)
        # A side that was read in one way for the link before is read so again.
        settled = replace(link.left, readings=(left,)) if k - 1 in self.plainly_read else link.left
        inquiry = self._inquiry(settled, "=" if link.sign == "approx" else link.sign, link.right)
        if inquiry is None:
            return Claim(link.place, "undecided", "only equations and inequalities are checked")
        self.inquiries[k] = inquiry
        # Every multiple of a gradient is zero at the optimum, so there a slip in it is invisible.
        strict = self.is_slope and right is not ZERO
        found = inquiry.as_written() if inquiry.premises.reach.definitions else None
        found = found or inquiry.search(inquiry.premises.plain, variants="first")
        if found is None:
            plain = strict or self._is_imposed(k, link)
            found = inquiry.search(inquiry.premises.plain if plain else inquiry.premises.grounds)
        return self._held(k, found) if found else None

    def _held(self, k: int, attempt: Attempt) -> Claim:
        link = self.links[k]
        claim = outcomes.held(attempt, link.place)
        if claim.verdict == "proved":
            for custom, variant in attempt.variant.choice.items():  # those before it have failed
                variants = self.knowledge.customs[custom]
                del variants[: variants.index(variant)]
            if attempt.variant.claim.right is link.right.tree:
                self.plainly_read.add(k)
            if attempt.premise.source == "identity":
                self.identities.add(k)
        said = [{fact.relation.left, fact.relation.right} for fact in attempt.premise.hypotheses]
        if attempt.premise.source == "equations" and {link.left.tree, link.right.tree} in said:
            return Claim(link.place, "assumed", "an equation that was imposed before")
        return claim

    def _is_imposed(self, k: int, link: Link) -> bool:
        return ZERO in (link.left.tree, link.right.tree) and (
            self.is_slope or has_derivative(link.right.tree)
        )

    def _unclaimed(self, k: int, link: Link) -> tuple[Verdict, str] | None:
        knowledge, left, right = self.knowledge, link.left, link.right
        if k == 0 and self.statement in knowledge.outline.stated and not self._restates(link):
            return "assumed", "a model" if self.head is None or is_response(
                self.head
            ) else "a definition"
        if link.sign in ("in", "sim"):
            random = any(isinstance(fact, Noise) for fact in self.statement.facts)
            if self.head and base(self.head.name) != self.head.name and random:
                return "undecided", "the distribution of an estimate is not checked"
            return "assumed", "a distribution"
        if right.extremum == "argmin" and not left.extremum:
            return "assumed", "a definition, by what it minimises"
        if k == 0 and link.sign in DEFINING and self.head and self._is_new(self.head, link):
            return "assumed", "a definition"
        if (
            k == 0
            and isinstance(self.head, Symbol)
            and right.readings
            and _is_update(left.tree, right.tree)
        ):
            return "assumed", "an assignment"
        if error := left.error or right.error:
            setting = k == 0 and not self.display and left.text.strip()
            return (
                ("assumed", "a remark in passing")
                if setting and self.head
                else ("undecided", error)
            )
        if left.extremum != right.extremum and not (k == 0 and self.head):
            return "undecided", "the value of a minimum is not checked"
        if (
            k == 0
            and isinstance(left.tree, Call)
            and left.tree.function == "rank"
            and target_of(right.tree)
        ):
            return "assumed", "a condition"
        if k == 0 and (objective := differentiated(self.statement)):
            if not knowledge.reach([objective.left], {}, {}).definitions:
                return "assumed", "a definition of what is differentiated"
        if link.sign not in DEFINING and all(weight(side.tree) <= 2 for side in (left, right)):
            if (
                leaves(left.tree) + leaves(right.tree)
                and not knowledge.reach([left.tree, right.tree], {}, {}).definitions
            ):
                return "assumed", "a condition"
        last = target_of(right.tree)
        if (
            link.sign in DEFINING
            and last
            and k == len(self.links) - 1
            and self._is_named(last, link)
        ):
            return "assumed", "a definition"
        if k == 0 and moments(left.tree) and not moments(right.tree):
            if names_in(left.tree) <= RESIDUALS | knowledge.noises.keys() - {"y", "Y"}:
                if not any(map(knowledge.is_defined, leaves(left.tree))):
                    return "assumed", "an assumption about the errors"
        return None

    def _restates(self, link: Link) -> bool:
        return bool(
            self.head and self.knowledge.is_defined(self.head) and not is_response(self.head)
        )

    def _is_new(self, head: Leaf, link: Link) -> bool:
        knowledge = self.knowledge
        if link.sign == ":=":
            return True
        if knowledge.is_parameter(head.name) and isinstance(head, Symbol) and link.right.readings:
            return False
        if link.right.readings and head.name in link.right.tree.names and isinstance(head, Symbol):
            return False
        if history := knowledge.definitions.get(key_of(head)):
            old = history[-1].relation.left
            renewed = isinstance(old, Apply) and isinstance(head, Apply)
            return renewed and len(old.children) != len(head.children)
        named = leaves(link.right.tree) if link.right.readings else ()
        if key_of(head) not in (found := knowledge.reach([head], {}, {}).definitions):
            return not any(
                key in knowledge.definitions for key in found
            )  # a vector, by its entries
        # `TSS = ESS + RSS` is a theorem about three customary names.
        customary = knowledge.is_customary(head) and any(map(knowledge.is_customary, named))
        return not (customary and knowledge.kinds.of(head) == "scalar" and _is_in_names(link.right))

    def _is_named(self, last: Leaf, link: Link) -> bool:
        """Whether the chain ends by giving its value a new name."""
        knowledge = self.knowledge
        if knowledge.is_parameter(last.name) or last.name in names_in(*self.statement.trees[:-1]):
            return False
        found = knowledge.reach([last], {}, {}).definitions.values()
        if any(fact.place is None for fact in found) or knowledge.is_defined(last):
            return False
        counted = isinstance(link.left.tree, Call) and link.left.tree.function in ("tr", "rank")
        usual = counted or last.name in knowledge.understood or isinstance(last, Entry)
        return (
            not usual
            and weight(link.left.tree) > 3
            and not moments(link.left.tree)
            and not self.is_slope
        )

    def _definition(self, link: Link, reason: str) -> Claim:
        if link.right.readings and link.left.readings and self.display and len(self.links) == 1:
            if found := blame.misshapen(self.knowledge, link.right.tree, self.dotted):
                self.faulty[1] = found
                return outcomes.refuted(found, link.place, link.right.place)
            if stray := _stray_index(link):
                return Claim(link.place, "undecided", stray)
        return Claim(link.place, "assumed", reason)

    def _arithmetic(self, link: Link) -> Claim:
        exact = Relation(link.left.tree, "=", link.right.tree)
        decision = decide(exact)
        if decision.status == "proved":
            return Claim(link.place, "proved", "exact arithmetic")
        try:
            rounded = within_precision(link.left, link.right, link.sign == "approx")
        except (ZeroDivisionError, ShapeClash, OverflowError):
            return Claim(link.place, "undecided", "one side has no value")
        near = decide(rounded) if rounded else decision
        if near.status == "proved":
            return Claim(
                link.place,
                "proved",
                "agrees at the printed precision",
                ("the numbers are rounded",),
            )
        computed = any(tree.children for tree in (exact.left, exact.right))
        whole = (
            not rounded
            and re.search(r"frac|/|sqrt|div", link.left.text)
            and weight(exact.right) <= 2
        )
        single = (
            len(link.left.readings) == len(link.right.readings) == 1
            and not self.statement.chain.remarked
        )
        single &= not re.search(
            r"\d,\d", link.place.source.text[link.left.place.start : link.right.place.end]
        )
        if (
            near.status == "refuted"
            and decision.counterexample
            and computed
            and single
            and not whole
        ):
            found = describe_counterexample(decision.counterexample)
            reason = "the numbers differ by more than their rounding"
            return Claim(
                link.place, "refuted", reason, counterexample=found, focus=link.right.place
            )
        return Claim(link.place, "undecided", "the numbers differ")

    def _role(self, k: int, link: Link) -> Role:
        if k > 0 or self.is_slope or moments(link.left.tree):
            return "step"
        named = leaves(link.left.tree)
        if (
            self.head is None
            and isinstance(link.left.tree, Call)
            and isinstance(named[0] if named else None, Apply)
        ):
            return "step"  # such as log L(θ) = …
        if self.head is None or is_response(self.head):
            return "equation"
        return "estimate" if self.knowledge.is_parameter(self.head.name) else "restatement"

    def _examine(self, k: int, link: Link) -> Claim:
        """The verdict on a link that was not proved on the usual grounds."""
        inquiry, premises = self.inquiries[k], self.inquiries[k].premises
        inquiry.deadline = thread_time() + LINK_SECONDS
        role = self._role(k, link)
        if self._is_imposed(k, link):
            return Claim(link.place, "assumed", "a first-order condition")
        if k in self.faulty:
            return Claim(link.place, "undecided", "its left side is the false row before it")
        if link.sign not in DEFINING:
            return self._inequality(k, link)
        if len(self.links) == 1 and is_constraint(inquiry.claim) and not self._is_derived():
            return Claim(link.place, "assumed", "a condition on a matrix")
        if link.left.extremum == "argmin" and (found := self._same_minimiser(link, inquiry)):
            return replace(
                outcomes.held(found, link.place), reason="the objectives differ by a constant"
            )
        if self._is_setting(k, link):
            return Claim(link.place, "assumed", "a setting, or a value for the data")
        structures = premises.structures(inquiry.declarations())
        grounds = premises.plain if self.is_slope else premises.grounds
        found = inquiry.search(premises.combined(structures, grounds), "first")
        if found := found or inquiry.search(premises.excuses(), "first"):
            return self._held(k, found)
        if self._is_accusable(k, link) and (fault := blame.zero_denominator(inquiry)):
            return self._refuted(k, fault)
        accusable = self._is_accusable(k, link) and bool(inquiry.falsities())
        if accusable and role == "equation" and not self._is_derived():
            accusable = not blame.is_degenerate(inquiry)
        if accusable and (
            fault := blame.slip(
                inquiry,
                role,
                self._suspects(k, role),
                self._is_derived(),
                self.statement.trees[-1] is ZERO,
            )
        ):
            return self._refuted(k, fault)
        later = premises.grounds[1:] if self.is_slope else []
        if found := inquiry.search(later) or inquiry.search(
            premises.combined(premises.special_cases(), grounds), "first"
        ):
            if found.premise.source != "special case" or role == "step" or leaves(link.right.tree):
                return self._held(k, found)
        elif accusable and self.display:
            fault = self._between_equals(k) or blame.plain_falsity(inquiry, role)
            if fault := fault or blame.misshapen(self.knowledge, link.right.tree, self.dotted):
                return self._refuted(k, fault)
        return self._left_open(k, link, role)

    def _same_minimiser(self, link: Link, inquiry: Inquiry) -> Attempt | None:
        gap, found = link.left.tree - link.right.tree, None
        for name in inquiry.premises.estimates.values():
            level = Inquiry(
                self.knowledge, [Relation(Derivative(gap, Symbol(name)), "=", ZERO)], self.dotted
            )
            if not (found := level.search(level.premises.plain, "first")):
                break
        return found

    def _is_setting(self, k: int, link: Link) -> bool:
        sides = link.left.tree, link.right.tree
        if k == 0 and isinstance(link.left.tree, Symbol) and not leaves(link.right.tree):
            return True
        return any(not leaves(side) and is_example(side) for side in sides)

    def _is_accusable(self, k: int, link: Link) -> bool:
        chain = self.statement.chain
        if chain.remarked or link.left.extremum == "argmin" or link.sign != "=":
            return False
        return (
            (self.display and not chain.aside)
            or k > 0
            or self.is_slope
            or weight(self.inquiries[k].claim) >= 14
        )

    def _is_derived(self) -> bool:
        """Whether an arrow leads to the statement, or it is a later row of a derivation."""
        chain, recent = self.statement.chain, self.knowledge.equations
        return chain.follows or bool(
            recent
            and recent[-1].place
            and recent[-1].place.source is chain.formula.place.source
            and recent[-1].place.start >= chain.formula.place.start
        )

    def _stands(self, k: int) -> bool:
        return k in self.verdicts and self.verdicts[k].verdict in ("proved", "conditional")

    def _suspects(self, k: int, role: Role) -> list[Which]:
        if self._stands(k - 1) or role == "restatement":
            return ["right"]
        if self.inquiries[k].falsities()[0].variant.claim.left is not self.inquiries[k].claim.left:
            return ["left", "right"]  # which has a typo already
        return ["left", "right"] if self._stands(k + 1) and k > 0 else ["right", "left"]

    def _between_equals(self, k: int) -> Blame | None:
        """Blame for a row whose two neighbours agree with each other and not with it."""
        if not self._bridged(k):
            return None
        knowledge, inquiry = self.knowledge, self.inquiries[k]
        falsities = inquiry.falsities()
        around = knowledge.reach([self.links[k].left.tree, self.links[k + 1].right.tree], {}, {})
        if not falsities or falsities[0].reach.names - around.names - knowledge.size.names:
            return None
        guessed = falsities[0].decision.clash or (falsities[0].shaped and falsities[0].shaped.guess)
        on_topic = blame.is_on_topic(knowledge, falsities[0]) and not is_example(inquiry.claim)
        return Blame(falsities[0], "right") if on_topic and not guessed else None

    def _bridged(self, k: int) -> bool:
        if k + 1 not in self.inquiries or self._stands(k + 1) or self.links[k + 1].sign != "=":
            return False
        bridge = self._inquiry(self.links[k].left, "=", self.links[k + 1].right)
        return bool(bridge and bridge.search(bridge.premises.grounds[:2]))

    def _refuted(self, k: int, fault: Blame) -> Claim:
        link, edit = self.links[k], fault.edit
        zeroed = self.is_slope and self.statement.trees[-1] is ZERO
        if (
            zeroed
            and edit
            and edit.slip == "factor"
            and edit.old is getattr(fault.attempt.variant.claim, fault.side)
        ):
            return Claim(
                link.place, "undecided", "it holds up to a constant factor, which `= 0` allows"
            )
        number = k + (fault.side == "right")
        self.faulty[number] = fault
        side = self.statement.sides[number]
        row = self.links[number - 1].place if number else link.place
        if side.place.line < row.line:
            row = side.place
        return outcomes.refuted(fault, row, side.place)

    def _inequality(self, k: int, link: Link) -> Claim:
        inquiry = self.inquiries[k]
        if link.sign == "approx":
            return Claim(
                link.place,
                "assumed" if k == 0 or is_example(link.right.tree) else "undecided",
                "an approximation",
            )
        closed = _CLOSED.get(inquiry.claim.sign)
        defined = inquiry.premises.reach.definitions or weight(inquiry.claim) > 4
        if closed and defined:
            weak = Inquiry(
                self.knowledge,
                [Relation(inquiry.claim.left, closed, inquiry.claim.right)],
                self.dotted,
            )
            if (found := weak.search(weak.premises.grounds)) and found.variant.verdict == "proved":
                claim = outcomes.held(found, link.place)
                unequal = ("the two sides are not equal", *claim.conditions)
                reason = "holds unless the two sides are equal, as for degenerate data"
                return replace(claim, verdict="conditional", reason=reason, conditions=unequal)
        if (
            self.display
            and not self.statement.chain.remarked
            and (fault := blame.reversal(inquiry))
        ):
            return outcomes.refuted(fault, link.place, link.place, opposite=True)
        if (k == 0 or not self.display) and not any(
            attempt.stalled for attempt in inquiry.attempts
        ):
            return Claim(link.place, "assumed", "a condition")
        return Claim(link.place, "undecided", inquiry.obstacle() or _UNEXPLAINED)

    def _left_open(self, k: int, link: Link, role: Role) -> Claim:
        inquiry, chain = self.inquiries[k], self.statement.chain
        stalled = any(attempt.stalled for attempt in inquiry.attempts)
        if (
            role == "estimate"
            and stalled
            and self.head
            and base(self.head.name) not in self.knowledge.values
        ):
            return Claim(
                link.place,
                "assumed",
                f"a definition, as an estimate unproved: {inquiry.obstacle()}",
            )
        if role in ("estimate", "restatement") and not stalled:
            return self._definition(
                link, "a definition" if role == "estimate" else "a new definition"
            )
        numeric = not leaves(link.right.tree) and not moments(link.left.tree)
        if not stalled and (
            (role == "equation" and not chain.follows) or (numeric and not self.display)
        ):
            return Claim(link.place, "assumed", "an imposed condition")
        strange = sorted(
            n for n in inquiry.premises.reach.names if base(n) not in self.knowledge.understood
        )
        left, right = names_in(link.left.tree), names_in(link.right.tree)
        strange = [name for name in strange if name not in left & right]
        reason = (
            f"nothing that was read says what {', '.join(strange[:3])} stands for"
            if strange
            else _UNEXPLAINED
        )
        return Claim(link.place, "undecided", inquiry.obstacle() or reason)


_UNEXPLAINED = "it fails in general, but may rest on a condition that was not read"


def _is_update(name: Expr, value: Expr) -> bool:
    """`w = w - η g`, or `x = (x - μ) / s`."""
    value = value.numerator if isinstance(value, Div) else value
    return isinstance(value, Add) and value.terms[0] is name


def _is_in_names(side: Side) -> bool:
    """Whether a side is written in named quantities, and not in the data."""
    return not any(isinstance(node, Sum | Entry | Call) for node in side.tree.walk())


def _stray_index(link: Link) -> str | None:
    for node, bound in scoped(link.right.tree):
        if isinstance(node, Sum) and node.index not in node.body.names:
            entries = [leaf for leaf in leaves(node.body) if isinstance(leaf, Entry)]
            indexes = {name for entry in entries for index in entry.indexes for name in index.names}
            if free := sorted(indexes & node.body.names - bound.keys() - link.left.tree.names):
                return f"the sum runs over {node.index}, and the index {free[0]} is left free"
    return None
