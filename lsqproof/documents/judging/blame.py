"""When a link that fails is a finding.

A formula can fail because the prose sets a condition, or gives a name a new meaning. So failing is
not enough: there must be a sign that the link is a slip in a claim. Either one small edit makes it
provable, or the rows on both sides of it agree, or it speaks of the data and parameters alone.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import thread_time
from typing import Literal

from lsqproof.documents.judging.inquiry import Attempt, Inquiry
from lsqproof.documents.judging.premises import Premise
from lsqproof.documents.judging.slips import Edit, Editor
from lsqproof.documents.judging.variants import Variant
from lsqproof.documents.meaning.kinds import is_inverse
from lsqproof.documents.meaning.knowledge import Knowledge, Reach
from lsqproof.documents.meaning.names import (
    Leaf,
    base,
    has_derivative,
    is_example,
    is_running,
    leaves,
    names_in,
    weight,
)
from lsqproof.documents.meaning.shapes import shaped
from lsqproof.proof.decide import decide
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Add,
    Apply,
    Derivative,
    Div,
    Entry,
    Expr,
    Mean,
    Neg,
    Product,
    Relation,
    Sum,
    Symbol,
)
from lsqproof.proof.verdicts import Decision

MOST_EDITS = 600
UNTRIED = Decision("undecided", "")
Which = Literal["left", "right"]
# A step of a chain; a name's new formula; an estimate; an equation of its own.
Role = Literal["step", "restatement", "estimate", "equation"]


@dataclass(frozen=True)
class Blame:
    attempt: Attempt  # that holds the counterexample
    side: Which
    edit: Edit | None = None


def editor_for(knowledge: Knowledge, claim: Relation, siblings: list[Leaf]) -> Editor:
    known = knowledge.understood | {key for key in knowledge.definitions if isinstance(key, str)}
    ground = knowledge.reach([claim], {}, {}).ground
    named = [x for x in (*leaves(claim), *ground, *siblings) if not isinstance(x, Apply)]
    symbols: list[Expr] = [
        x for x in named if (base(x.name) in known or knowledge.is_defined(x) or x not in ground)
        and x is not knowledge.size
    ]  # fmt: skip
    symbols += [
        Mean(Entry(x.name, (Symbol("i"),)), "i", knowledge.size)
        for x in named
        if is_running(x) and x.name in "xyXY"
    ]
    symbols += [node for node in claim.walk() if isinstance(node, Mean)]
    indexes = [name for x in named if isinstance(x, Entry) for i in x.indexes for name in i.names]
    indexes = [name for name in indexes if name not in knowledge.size.names]
    return Editor(
        knowledge.kinds, knowledge.size, list(dict.fromkeys(symbols)), list(dict.fromkeys(indexes))
    )


def is_on_topic(knowledge: Knowledge, attempt: Attempt) -> bool:
    trees = [attempt.variant.claim, *(fact.relation for fact in attempt.reach.definitions.values())]
    return (
        any(
            isinstance(node, Sum | Mean | Product)
            or is_running(node)
            or (isinstance(node, Symbol) and knowledge.kinds.of(node) != "scalar")
            for tree in trees
            for node in tree.walk()
        )
        or attempt.premise.source == "optimum"
    )


def slip(
    inquiry: Inquiry, role: Role, sides: list[Which], derived: bool, vanishing: bool
) -> Blame | None:
    """An edit that makes the link provable. It is `derived` if it visibly comes from another."""
    patience = 3  # edits that the core may fail to settle in time
    falsities = inquiry.falsities()
    if role == "equation":
        falsities = [a for a in falsities if not a.premise.hypotheses or _is_covered(inquiry, a)]
    # A slip can change how far a sum seems to reach, so the other readings are edited too.
    reread = [a for a in inquiry.attempts if a.variant.verdict == "conditional" and falsities]
    reread = [a for a in reread if a.status == "refuted" and a.premise.source == "identity"]
    reread = [a for a in reread if a.variant.claim is not inquiry.claim]
    for attempt in (*_richest(falsities), *reread[:2]):
        claim = attempt.variant.claim
        if is_example(claim) or not (
            is_on_topic(inquiry.knowledge, attempt) or _is_algebra(inquiry, role)
        ):
            return None
        editor = editor_for(inquiry.knowledge, claim, inquiry.premises.siblings())
        for side, edit in _edits(editor, claim, sides):
            if thread_time() > inquiry.deadline:
                return None
            fixed = replace(claim, **{side: edit.whole})
            if _is_telling(inquiry, attempt, role, edit, fixed, derived):
                retried = inquiry.retried(attempt, fixed)
                if retried.status == "proved" and (
                    vanishing or not _is_idle(inquiry, attempt, edit, fixed)
                ):
                    return Blame(attempt, side, edit)
                if (patience := patience - retried.decision.timed_out) == 0:
                    return None
    return None


def _is_idle(inquiry: Inquiry, attempt: Attempt, edit: Edit, fixed: Relation) -> bool:
    """Whether the edit works only by making both sides vanish whatever the parameters are."""
    if edit.slip not in ("symbol", "index", "factor") or ZERO in (fixed.left, fixed.right):
        return False
    free = replace(attempt, premise=replace(attempt.premise, hypotheses=()))
    return inquiry.retried(free, Relation(fixed.left, "=", ZERO)).status == "proved"


def _is_covered(inquiry: Inquiry, attempt: Attempt) -> bool:
    """Whether the hypotheses speak of everything that the claim does."""
    premise, knowledge = attempt.premise, inquiry.knowledge
    relations = [attempt.variant.applied(fact.relation) for fact in premise.hypotheses]
    spoken = knowledge.reach(relations, {}, premise.definitions).names | knowledge.size.names
    own = {attempt.variant.aliases.get(name, name) for name in inquiry.premises.reach.names}
    return set(map(base, own)) <= set(map(base, spoken)) | {"n", r"\sigma"}


def _is_algebra(inquiry: Inquiry, role: Role) -> bool:
    """Whether a formula in plain letters is a manipulation, and not an equation to solve."""
    left, right = names_in(inquiry.claim.left), names_in(inquiry.claim.right)
    return left == right and (role == "step" or len(left) > 1)


def _richest(falsities: list[Attempt]) -> Iterator[Attempt]:
    """What holds identically holds on every ground, so the strongest grounds are enough."""
    optima = [attempt for attempt in falsities if attempt.premise.source == "optimum"]
    if not optima:
        yield from falsities[:1]
    yield from optima
    for source in ("values", "equations"):
        yield from [attempt for attempt in falsities if attempt.premise.source == source][:1]


def _edits(editor: Editor, claim: Relation, sides: list[Which]) -> Iterator[tuple[Which, Edit]]:
    for side in sides:
        tree, other = (claim.left, claim.right) if side == "left" else (claim.right, claim.left)
        if leaves(tree):
            yield from ((side, edit) for edit in editor.edits(tree, other)[:MOST_EDITS])


def _is_telling(
    inquiry: Inquiry, attempt: Attempt, role: Role, edit: Edit, fixed: Relation, derived: bool
) -> bool:
    """Whether it would show a slip, and not a second thing to say, if this edit were provable."""
    knowledge, claim, source = inquiry.knowledge, attempt.variant.claim, attempt.premise.source
    strange = {n for n in attempt.reach.names if base(n) not in knowledge.understood}
    if strange & (names_in(claim) - names_in(fixed)) and edit.slip != "index":
        return False
    if fixed.left is fixed.right and (strange or role != "step"):
        return False
    if attempt.shaped and attempt.shaped.guess and edit.slip in ("transpose", "order"):
        return False
    if role == "estimate" and fixed.left is not claim.left:
        return edit.slip == "symbol" and source == "optimum" and isinstance(fixed.left, Symbol)
    if edit.slip == "sum" and has_derivative(claim):  # the gradient for one observation
        return False
    if (
        edit.slip == "factor"
        and r"\lambda" in edit.old.names
        and role != "step"
        and not has_derivative(claim)
    ):
        return False  # a penalty's weight absorbs constants
    said = [
        fact.relation for fact in (*attempt.premise.hypotheses, *attempt.reach.definitions.values())
    ]
    copied = any({fixed.left, fixed.right} == {r.left, r.right} for r in said)
    whole = edit.new is edit.whole
    if role == "restatement" or (role == "estimate" and source != "optimum"):
        rescaled = edit.slip == "factor" and not isinstance(claim.right, Add)
        negated = (
            edit.slip == "sign"
            and whole
            and (isinstance(edit.new, Neg) or isinstance(edit.old, Neg))
        )
        varied = copied and edit.slip not in ("sign", "transpose", "index")
        return weight(claim.right) >= 8 and not (
            rescaled or negated or varied or edit.slip == "sum"
        )
    if source == "equations" and role == "equation":
        return (
            not copied
            and weight(claim) >= 9
            and (derived or edit.slip in ("sign", "transpose", "order"))
        )
    return role != "equation" or derived or weight(claim) >= (9 if source != "identity" else 7)


def is_degenerate(inquiry: Inquiry) -> bool:
    """Whether a short equation is the mark of a special case, such as a perfect fit."""
    claim = inquiry.claim
    if weight(claim) > 14:
        return False
    found = inquiry.search(inquiry.premises.degenerate_cases(), "first")
    if found is None or ZERO in (claim.left, claim.right):
        return found is not None
    return inquiry.retried(found, Relation(claim.left, "=", ZERO)).status != "proved"


def zero_denominator(inquiry: Inquiry) -> Blame | None:
    """A denominator in the data that is zero whatever they are, such as Σ(x_i − x̄)."""
    knowledge, claim = inquiry.knowledge, inquiry.claim
    if any(attempt.status == "refuted" for attempt in inquiry.attempts):
        return None
    side: Which
    for side, tree in (("right", claim.right), ("left", claim.left)):
        for below in (node.denominator for node in tree.walk() if isinstance(node, Div)):
            if any(map(is_running, leaves(below))) and names_in(below) <= knowledge.understood:
                attempt = inquiry.attempt(
                    Variant(Relation(below, "!=", ZERO)), Premise("identity", "")
                )
                if attempt.status == "refuted":
                    if (
                        inquiry.retried(
                            replace(attempt, decision=UNTRIED), Relation(below, "=", ZERO)
                        ).status
                        == "proved"
                    ):
                        return Blame(attempt, side)
    return None


def plain_falsity(inquiry: Inquiry, role: Role) -> Blame | None:
    """A link in the data and parameters alone, with the same ones on both sides."""
    knowledge, falsities = inquiry.knowledge, inquiry.falsities()
    if not falsities or inquiry.premises.is_random or role not in ("step", "equation"):
        return None
    attempt, claim = falsities[0], inquiry.claim
    if attempt.variant.claim is not claim or not attempt.shaped or attempt.shaped.guess:
        return None
    if is_example(claim) or has_derivative(claim) or not is_on_topic(knowledge, attempt):
        return None
    names = [names_in(side) - knowledge.size.names for side in (claim.left, claim.right)]
    if not names[0] or names[0] != names[1] or attempt.decision.clash:
        return None
    if not set(map(base, attempt.reach.names)) <= knowledge.understood:
        return None
    if (
        not all(any(isinstance(n, Sum | Mean) for n in s.walk()) for s in (claim.left, claim.right))
        and role == "equation"
    ):
        return None
    estimates = list(inquiry.premises.estimates.values())
    if estimates:
        fitted = [a for a in falsities if a.premise.source == "optimum"]
        # An objective may shed a constant term on its way to being minimised.
        slope = Derivative(claim.left - claim.right, Symbol(estimates[0]))
        constant = inquiry.retried(attempt, Relation(slope, "=", ZERO)).status == "proved"
        if role == "equation" or not fitted or constant:
            return None
        attempt = fitted[0]
    return Blame(attempt, "right")


def reversal(inquiry: Inquiry) -> Blame | None:
    """An inequality in the data alone whose opposite can be proved."""
    falsities, claim = inquiry.falsities(), inquiry.claim
    opposite = {"<": ">=", "<=": ">=", ">": "<=", ">=": "<="}.get(claim.sign)
    if not falsities or not opposite or inquiry.premises.estimates or is_example(claim):
        return None
    attempt = falsities[0]
    if attempt.reach.names <= inquiry.knowledge.understood and is_on_topic(
        inquiry.knowledge, attempt
    ):
        turned = Relation(claim.left, ">=" if opposite == ">=" else "<=", claim.right)
        if inquiry.retried(attempt, turned).status == "proved":
            return Blame(attempt, "right")
    return None


def misshapen(knowledge: Knowledge, tree: Expr, dotted: bool) -> Blame | None:
    """A product that does not fit the shapes known for sure, and would with one transpose."""

    def fits(tree: Expr, declared: bool = True) -> bool:
        shapes = knowledge.declared if declared else {}
        return shaped(
            Relation(tree, "=", tree), [], knowledge.kinds, shapes, knowledge.size, dotted
        ).fits

    arrays = [leaf for leaf in leaves(tree) if knowledge.kinds.of(leaf) != "scalar"]
    if not arrays or fits(tree) or any(isinstance(leaf, Apply | Entry) for leaf in leaves(tree)):
        return None
    declared = all(leaf.name in knowledge.declared for leaf in arrays)
    claim = Relation(tree, "=", tree)
    edits = [
        edit
        for edit in Editor(knowledge.kinds, knowledge.size, [], []).edits(tree, ONE)[:MOST_EDITS]
        if edit.slip in ("transpose", "order")
        and (declared or (edit.slip == "transpose" and _is_design_product(knowledge, tree, edit)))
        and fits(edit.whole)
    ]
    if not edits:
        return None
    problem = shaped(claim, [], knowledge.kinds, knowledge.declared, knowledge.size, dotted)
    decision = decide(problem.claim, problem.givens)
    attempt = Attempt(Variant(claim), Premise("identity", ""), decision, Reach(), problem)
    return Blame(attempt, "right") if decision.clash else None


def _is_design_product(knowledge: Knowledge, tree: Expr, edit: Edit) -> bool:
    """Whether the edit transposes a matrix that the formula itself shows to be oblong."""
    nodes = set(tree.walk())
    oblong = [name for name in knowledge.kinds.tall if Symbol(name).T in nodes]
    return any(map(is_inverse, nodes)) and not edit.old.names.isdisjoint(oblong)
