"""When a link that fails is a finding.

A formula can fail because the prose sets a condition, or gives a name a new meaning. So failing is
not enough: there must be a sign that the link is a slip in a claim. Either one small edit makes it
provable, or the rows on both sides of it agree, or it speaks of the data and parameters alone.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from lsqproof.documents.judging.inquiry import Attempt, Inquiry
from lsqproof.documents.judging.premises import Premise
from lsqproof.documents.judging.provisos import degenerate_cases
from lsqproof.documents.judging.roles import Role, Roles
from lsqproof.documents.judging.slips import Edit, Editor, editor_for
from lsqproof.documents.judging.variants import Variant
from lsqproof.documents.meaning.kinds import is_inverse
from lsqproof.documents.meaning.knowledge import Knowledge, Reach
from lsqproof.documents.meaning.names import (
    base,
    has_derivative,
    is_example,
    is_running,
    leaves,
    names_in,
    target_of,
    weight,
)
from lsqproof.documents.meaning.shapes import Shaped, shaped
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
    Mul,
    Neg,
    Product,
    Relation,
    Sign,
    Sum,
    Symbol,
)
from lsqproof.proof.statement.trees import scoped

MOST_EDITS = 600  # of one side
MOST_TIMEOUTS = 3  # among the edits of one link
# In nodes. A short equation is near to many others, so that a fix for it shows little.
SHORT, LONGEST_DEGENERATE = 8, 14
Which = Literal["left", "right"]
_OPPOSITES: dict[Sign, Sign] = {"<": ">=", "<=": ">=", ">": "<=", ">=": "<="}


@dataclass(frozen=True)
class Blame:
    attempt: Attempt  # that holds the counterexample
    side: Which
    edit: Edit | None = None


def slip(inquiry: Inquiry, roles: Roles, role: Role, sides: list[Which]) -> Blame | None:
    """An edit that makes the link provable."""
    timeouts, vanishing = 0, role == "step" and roles.ends_in_zero
    for attempt in _worth_editing(inquiry, role):
        claim = attempt.variant.claim
        if is_example(claim) or not (_is_on_topic(inquiry, attempt) or _is_algebra(claim, role)):
            return None
        if (
            attempt.premise.source != "equations"
            and role == "step"
            and inquiry.lone_strangers(claim)
        ):
            continue
        editor = editor_for(inquiry.knowledge, claim, inquiry.premises.siblings())
        for side, edit, fixed in _fixes(editor, attempt, sides):
            if inquiry.is_late or timeouts == MOST_TIMEOUTS:
                return None
            if _is_telling(inquiry, attempt, edit, fixed) and _suits(
                role, roles, attempt, edit, fixed
            ):
                decision = inquiry.retried(attempt, fixed).decision
                timeouts += decision.timed_out
                if decision.status == "proved" and (
                    vanishing or not _is_idle(inquiry, attempt, edit, fixed)
                ):
                    return Blame(attempt, side, edit)
    return None


def _worth_editing(inquiry: Inquiry, role: Role) -> Iterator[Attempt]:
    """What holds identically holds on every ground, so the strongest grounds are enough."""
    falsities = inquiry.falsities()
    if role == "equation":
        falsities = [a for a in falsities if not a.premise.hypotheses or _is_covered(inquiry, a)]
    yield from [a for a in falsities if a.premise.source == "optimum"] or falsities[:1]
    for source in ("values", "equations"):
        yield from [a for a in falsities if a.premise.source == source][:1]
    # A slip can change how far a sum seems to reach, so the other readings are edited too.
    others = [a for a in inquiry.attempts if a.status == "refuted" and not a.premise.hypotheses]
    others = [
        a
        for a in others
        if a.variant.verdict == "conditional" and a.variant.claim is not inquiry.claim
    ]
    yield from others[:2] if falsities else ()


def _fixes(
    editor: Editor, attempt: Attempt, sides: list[Which]
) -> Iterator[tuple[Which, Edit, Relation]]:
    claim = attempt.variant.claim
    for side in sides:
        tree, other = (claim.left, claim.right) if side == "left" else (claim.right, claim.left)
        edits = editor.edits(tree, other) if leaves(tree) else []
        if attempt.decision.clash:
            edits.sort(key=lambda edit: edit.slip not in ("transpose", "order"))
        for edit in edits[:MOST_EDITS]:
            left, right = (edit.whole, other) if side == "left" else (other, edit.whole)
            yield side, edit, Relation(left, claim.sign, right)


def _is_on_topic(inquiry: Inquiry, attempt: Attempt) -> bool:
    return attempt.premise.source == "optimum" or any(
        isinstance(node, Sum | Mean | Product)
        or is_running(node)
        or (isinstance(node, Symbol) and inquiry.knowledge.kinds.of(node) != "scalar")
        for tree in inquiry.premises.trees
        for node in tree.walk()
    )


def _is_algebra(claim: Relation, role: Role) -> bool:
    """Whether a formula in plain letters is a manipulation, and not an equation to solve."""
    left, right = names_in(claim.left), names_in(claim.right)
    return left == right and (role == "step" or len(left) > 1)


def _is_covered(inquiry: Inquiry, attempt: Attempt) -> bool:
    """Whether the hypotheses speak of everything that the claim does."""
    premise, knowledge = attempt.premise, inquiry.knowledge
    relations = [attempt.variant.applied(fact.relation) for fact in premise.hypotheses]
    spoken = knowledge.reach(relations, preferred=premise.definitions).names | knowledge.size.names
    own = {attempt.variant.aliases.get(name, name) for name in inquiry.premises.reach.names}
    return set(map(base, own)) <= set(map(base, spoken)) | {"n", r"\sigma"}


def _is_telling(inquiry: Inquiry, attempt: Attempt, edit: Edit, fixed: Relation) -> bool:
    """Whether the edit rests only on what is understood."""
    claim = attempt.variant.claim
    strange = {n for n in attempt.reach.names if base(n) not in inquiry.knowledge.understood}
    if strange & (names_in(claim) - names_in(fixed)) and edit.slip != "index":
        return False
    if strange and fixed.left is fixed.right:  # such as P² = P
        return False
    if attempt.guess and edit.slip in ("transpose", "order"):
        return False
    return not (edit.slip == "sum" and has_derivative(claim))  # the gradient for one observation


def _suits(role: Role, roles: Roles, attempt: Attempt, edit: Edit, fixed: Relation) -> bool:
    """Whether the edit would show a slip, and not a second thing to say."""
    claim, source = attempt.variant.claim, attempt.premise.source
    if role == "step" or (
        attempt.decision.clash and edit.slip == "transpose" and source == "optimum"
    ):
        return True
    if fixed.left is fixed.right or (edit.slip == "factor" and r"\lambda" in edit.old.names):
        return False  # a penalty's weight absorbs constants
    said = (*attempt.premise.hypotheses, *attempt.reach.definitions.values())
    copied = any({fixed.left, fixed.right} == {f.relation.left, f.relation.right} for f in said)
    if role == "equation" and source == "equations":
        careless = roles.is_derived or edit.slip in ("sign", "transpose", "order")
        return careless and not copied and weight(claim) > SHORT
    if role == "equation":
        return roles.is_derived or weight(claim) > SHORT - 2 * (source == "identity")
    if fixed.left is not claim.left:
        return source == "optimum" and target_of(fixed.left) is not None
    if role == "estimate" and source == "optimum":
        return True
    # A name is often defined anew with another scale, sign or power.
    rescaled = edit.slip == "sum" or (edit.slip == "factor" and not isinstance(claim.right, Add))
    negated = Neg(claim.right) is fixed.right or Neg(fixed.right) is claim.right
    varied = copied and edit.slip not in ("sign", "transpose", "index")
    telling = weight(claim.right) >= SHORT or (edit.slip == "sign" and not copied)
    return telling and not (rescaled or negated or varied)


def _is_idle(inquiry: Inquiry, attempt: Attempt, edit: Edit, fixed: Relation) -> bool:
    """Whether the edit works only by making both sides vanish whatever the parameters are."""
    if edit.slip not in ("symbol", "index", "factor") or fixed.left is ZERO:
        return False
    free = replace(attempt, premise=replace(attempt.premise, hypotheses=()))
    return inquiry.proves(free, Relation(fixed.left, "=", ZERO))


def is_degenerate(inquiry: Inquiry) -> bool:
    """Whether a short equation is the mark of a special case, such as a perfect fit."""
    claim = inquiry.claim
    if weight(claim) > LONGEST_DEGENERATE:
        return False
    found = inquiry.search(degenerate_cases(inquiry.premises), "first")
    if found is None or ZERO in (claim.left, claim.right):
        return found is not None
    return not inquiry.proves(found, Relation(claim.left, "=", ZERO))


def zero_denominator(inquiry: Inquiry) -> Blame | None:
    """A denominator in the data that is zero whatever they are, such as Σ(x_i − x̄)."""
    if any(attempt.status == "refuted" for attempt in inquiry.attempts):
        return None
    sides: dict[Which, Expr] = {"right": inquiry.claim.right, "left": inquiry.claim.left}
    for side, tree in sides.items():
        for below in (node.denominator for node in tree.walk() if isinstance(node, Div)):
            if (
                any(map(is_running, leaves(below)))
                and names_in(below) <= inquiry.knowledge.understood
            ):
                attempt = inquiry.attempt(Variant(Relation(below, "!=", ZERO)), Premise("identity"))
                if attempt.status == "refuted" and inquiry.proves(
                    attempt, Relation(below, "=", ZERO)
                ):
                    return Blame(attempt, side)
    return None


def between_equals(inquiry: Inquiry, bridge: Inquiry) -> Blame | None:
    """A row whose two neighbours, which `bridge` equates, agree with each other and not with it."""
    attempt = inquiry.falsities()[0]
    own = attempt.reach.names - bridge.premises.reach.names - inquiry.knowledge.size.names
    if own or attempt.guess or attempt.decision.clash or is_example(inquiry.claim):
        return None
    agreed = _is_on_topic(inquiry, attempt) and bridge.search(bridge.premises.grounds[:2])
    return Blame(attempt, "right") if agreed else None


def plain_falsity(inquiry: Inquiry, role: Role) -> Blame | None:
    """A link in the data and parameters alone, with the same ones on both sides."""
    knowledge, claim, falsities = inquiry.knowledge, inquiry.claim, inquiry.falsities()
    attempt, sides = falsities[0], (claim.left, claim.right)
    left, right = (names_in(side) - knowledge.size.names for side in sides)
    summed = all(any(isinstance(node, Sum | Mean) for node in side.walk()) for side in sides)
    clear = attempt.variant.claim is claim and not (attempt.guess or attempt.decision.clash)
    special = inquiry.premises.is_random or is_example(claim) or has_derivative(claim)
    if not (clear and left and left == right and _is_on_topic(inquiry, attempt)) or special:
        return None
    if attempt.reach.names - knowledge.size.names <= {"x", "y"} and summed:
        whole = (claim.left.names ^ claim.right.names).isdisjoint("ij")  # else i may be left out
        return Blame(attempt, "right") if whole and role in ("step", "equation") else None
    # A condition in the prose makes terms vanish, so a side that has shrunk is left alone.
    known = set(map(base, attempt.reach.names)) <= knowledge.understood
    if role != "step" or not known or weight(claim.right) < 0.85 * weight(claim.left):
        return None
    fitted = [a for a in falsities if a.premise.source == "optimum"]
    for name in list(inquiry.premises.estimates.values())[:1] if fitted else ():
        # An objective may shed a constant term on its way to being minimised.
        slope = Derivative(claim.left - claim.right, Symbol(name))
        if not inquiry.proves(attempt, Relation(slope, "=", ZERO)):
            return Blame(fitted[0], "right")
    return None


def reversal(inquiry: Inquiry) -> Blame | None:
    """An inequality in the data alone whose opposite can be proved."""
    claim, opposite = inquiry.claim, _OPPOSITES.get(inquiry.claim.sign)
    if not opposite or inquiry.premises.estimates or is_example(claim):
        return None
    for attempt in inquiry.falsities()[:1]:
        known = attempt.reach.names <= inquiry.knowledge.understood and _is_on_topic(
            inquiry, attempt
        )
        if known and inquiry.proves(attempt, replace(claim, sign=opposite)):
            return Blame(attempt, "right")
    return None


def misshapen(knowledge: Knowledge, tree: Expr, dotted: bool) -> Blame | None:
    """A product that does not fit the shapes known for sure, and would with one transpose."""

    def sized(tree: Expr) -> Shaped:
        return shaped(Relation(tree, "=", tree), [], knowledge, knowledge.declared, dotted)

    arrays = [leaf for leaf in leaves(tree) if knowledge.kinds.of(leaf) != "scalar"]
    if not arrays or any(isinstance(x, Apply | Entry) for x in leaves(tree)) or sized(tree).fits:
        return None
    first = tree.factors[0] if isinstance(tree, Mul) else None
    row = first is arrays[0] and knowledge.kinds.of(first) == "column"
    if dotted or row or tree is arrays[0].T * Symbol("X"):
        return None  # a dot may contract any axes, ℝⁿ may hold rows, and `θᵀX` is a customary abuse
    declared = all(leaf.name in knowledge.declared for leaf in arrays)
    nodes = set(tree.walk())
    # Otherwise the formula itself must show that the matrix is oblong, as (XᵀX)⁻¹ does.
    oblong = {
        n for n in knowledge.kinds.tall if Symbol(n).T in nodes and any(map(is_inverse, nodes))
    }
    for edit in Editor(knowledge.kinds, knowledge.size, [], []).edits(tree, ONE)[:MOST_EDITS]:
        turned = edit.slip == "transpose" and (declared or edit.old.names & oblong)
        if (turned or (declared and edit.slip == "order")) and sized(edit.whole).fits:
            problem = sized(tree)
            decision = decide(problem.claim, problem.givens)
            attempt = Attempt(
                Variant(problem.claim), Premise("identity"), decision, Reach(), problem
            )
            return Blame(attempt, "right") if decision.clash else None
    return None


def stray_index(name: Expr, formula: Expr) -> str | None:
    """What is amiss with a definition such as S = Σ_i x_j."""
    for node, bound in scoped(formula):
        if isinstance(node, Sum) and node.index not in node.body.names:
            entries = [leaf for leaf in leaves(node.body) if isinstance(leaf, Entry)]
            indexes = {
                letter for entry in entries for index in entry.indexes for letter in index.names
            }
            if free := indexes & node.body.names - bound.keys() - name.names:
                return f"the sum runs over {node.index}, and the index {min(free)} is left free"
    return None
