"""Look for one edit with which a false line is proved. It says nothing for the line itself."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

from lsqproof.claims.deciding import tried
from lsqproof.claims.obligations import Attempt, Obligation
from lsqproof.documents.corrections import correction
from lsqproof.documents.differences import differences
from lsqproof.documents.elaboration.isolation import as_it_stands
from lsqproof.documents.elaboration.obligations import decisive
from lsqproof.documents.parsing import Row
from lsqproof.documents.report import Claim
from lsqproof.documents.screening import Screen
from lsqproof.documents.slips import Edit, editor_for
from lsqproof.notation.editing import rewritten
from lsqproof.notation.latex import latex
from lsqproof.proof.budget import STEPS_PER_SECOND
from lsqproof.proof.decide import NO_WITNESS
from lsqproof.proof.expressions import (
    ZERO,
    Add,
    Derivative,
    Div,
    Expr,
    Mean,
    Mul,
    Neg,
    Number,
    Pow,
    Relation,
    Sum,
    Symbol,
)
from lsqproof.semantics.binding.roles import Bound
from lsqproof.semantics.discourse import EQUALS, core_sign
from lsqproof.semantics.names import (
    derivatives,
    free_indexes,
    is_inverse,
    is_moment,
    is_numeric,
    leaves,
    moments,
    names_in,
    target_of,
)

MOST_EDITS = 120  # of each side
STEPS = STEPS_PER_SECOND // 5  # for each edit
MOST_IN_VAIN = 3  # edits for which the budget ran out, or no sample met the premises


class Fix(NamedTuple):
    text: str
    clerical: bool  # a slip of the pen; the others are also made on purpose, or quoted
    drops_name: bool  # which mends most lines that say what that name is


class _Repair(NamedTuple):
    edit: Edit
    side: int  # of the line
    old: Expr  # that side


def suggestion(bound: Bound, k: int, owed: Obligation | None = None) -> Fix | None:
    """For the right side of the sign, and for the left if it opens the line."""
    for edit, *_ in _repairs(bound, k, owed):
        dropped = edit.old.names - edit.new.names - bound.line.size.names
        clerical = edit.slip in ("sign", "factor", "index")
        return Fix(_worded(edit), clerical, edit.slip == "factor" and bool(dropped))
    return None


def with_fixes(bound: Bound, row: Row, claims: Sequence[Claim]) -> list[Claim]:
    """The claims of a line, each suggestion with the exact text that carries it out."""
    return [
        _with_fix(bound, row, k, claims) if claim.suggestion else claim
        for k, claim in enumerate(claims)
    ]


def _with_fix(bound: Bound, row: Row, k: int, claims: Sequence[Claim]) -> Claim:
    claim, chosen = claims[k], None
    if claim.verdict == "refuted" and bound.line.signs[k] in EQUALS:
        chosen = _standing_out(bound, k, list(_repairs(bound, k)))
    repair = chosen or next(_repairs(bound, k, wording=claim.suggestion), None)
    if not (repair and (fix := correction(row, repair.side, edit := _tidied(repair)))):
        return claim
    # If the next row agrees with this one, the slip was carried on or lies elsewhere.
    carried = repair.side > k and any(
        later.verdict in ("proved", "conditional") for later in claims[k + 1 : k + 2]
    )
    fix = replace(fix, safe=bool(chosen) and not carried)
    return replace(claim, suggestion=_worded(edit), fix=fix, focus=row.sides[repair.side])


def _tidied(repair: _Repair) -> Edit:
    """A factor that is put in goes after a number: 2 n x, not n 2 x."""
    edit, written = repair.edit, set(repair.old.walk())

    def turned(node: Expr) -> Expr | None:
        match node:
            case Mul((Symbol() as factor, Number() as number, *rest)) if node not in written:
                return Mul((number, factor, *rest))
        return None

    return replace(edit, new=rewritten(edit.new, turned), whole=rewritten(edit.whole, turned))


def _standing_out(bound: Bound, k: int, repairs: list[_Repair]) -> _Repair | None:
    """The plainest repair, if all the others only spell it in another way."""
    right = [repair for repair in repairs if repair.side > k]
    if right and len(right) < len(repairs) and _mends_next(bound, k, right[0]):
        repairs = right
    rivals = [repair for repair in repairs if not _is_roundabout(repair, k)]
    if len(set(map(_gist, rivals))) != 1:
        return None
    return min(rivals, key=lambda repair: _size(repair.edit.whole))


def _is_roundabout(repair: _Repair, k: int) -> bool:
    """It writes a square as a product, or scales what the line sets out to compute."""
    edit, old = repair.edit, repair.old
    if repair.side == k and (isinstance(old, Derivative) or is_moment(old)):
        return edit.slip in ("sign", "factor") and old in edit.whole.walk()
    return edit.slip == "factor" and _repeats(edit.whole) > _repeats(old)


def _repeats(tree: Expr) -> int:
    products = (node.factors for node in tree.walk() if isinstance(node, Mul))
    return sum(len(factors) - len(set(factors)) for factors in products)


def _mends_next(bound: Bound, k: int, repair: _Repair) -> bool:
    after = bound.line.tree(k + 2)
    if not after or bound.line.signs[k + 1] not in EQUALS:
        return False
    link = Relation(repair.edit.whole, "=", after)
    attempt = decisive(bound, bound.roles[k + 1], link)(link)
    return attempt is not None and tried(attempt, False, STEPS).status == "proved"


def _gist(repair: _Repair) -> object:
    """A sign or a factor is the same repair wherever it stands in its term."""
    edit = repair.edit
    if edit.slip not in ("sign", "factor"):
        return (repair.side, edit.old, edit.new.names) if edit.slip == "symbol" else repair
    path = [old for old, _ in differences(repair.old, edit.whole)]
    while path[1:] and (isinstance(path[-2], Neg | Mul | Div | Sum) or _is_transpose(path[-2])):
        path.pop()
    return repair.side, edit.slip, *path


def _is_transpose(tree: Expr) -> bool:
    return bool(tree.children) and tree is tree.children[0].T


def _size(tree: Expr) -> int:
    return 1 + sum(map(_size, tree.children))


def _repairs(
    bound: Bound, k: int, owed: Obligation | None = None, wording: str | None = None
) -> Iterator[_Repair]:
    """The mended line must be proved with no further guess, and must not be empty talk."""
    line, role = bound.line, bound.roles[k]
    left, right = line.tree(k), line.tree(k + 1)
    if not (left and right) or role.intent not in ("link", "equation", "restatement", "estimate"):
        return
    claim = Relation(left, core_sign(line.signs[k]), right)
    local = owed is not None and owed.local
    attempt_at = partial(as_it_stands, bound, role) if local else decisive(bound, role, claim)
    before = attempt_at(claim)
    if owed and owed.open_end and before and _is_far(before):
        return
    screen = Screen(claim, before) if before and not wording else None
    if not (owed or wording) and before and tried(before, False, STEPS).status == "proved":
        return  # a rule found fault with a line that is true
    patience = MOST_IN_VAIN
    guessed = set(before.warrants if before else ())
    for repair, mended in _edits(bound, k, claim):
        slip = repair.edit.slip
        if (local and slip == "symbol") or (wording and wording != _worded(repair.edit)):
            continue
        # A line that cannot even be stated has more amiss than a sign or a lost factor.
        if (screen and screen.rules_out(mended)) or (not before and _only_scales(repair.edit)):
            continue
        attempt = attempt_at(mended)
        if not attempt or (
            before and any(w.sort == "guess" for w in {*attempt.warrants} - guessed)
        ):
            continue
        decision = tried(attempt, False, STEPS)
        if decision.status == "proved":
            yield repair
        unmet = decision.reason == NO_WITNESS and not (screen and screen.has_samples)
        patience -= decision.timed_out or unmet
        if not patience:
            return


def _only_scales(edit: Edit) -> bool:
    return edit.slip in ("sign", "factor") and edit.old.names <= edit.new.names


def _worded(edit: Edit) -> str:
    """A term whose sign changes is shown with its sign."""
    turned = edit.slip == "sign" and edit.new is not edit.whole and not isinstance(edit.old, Add)
    new, old = (
        latex(part) if isinstance(part, Neg) or not turned else f"+{latex(part)}"
        for part in (edit.new, edit.old)
    )
    return f"write {new} for {old}"


def _is_far(attempt: Attempt) -> bool:
    """Whether the sides differ in more names than one edit could change."""
    tied = names_in(*(given for given in attempt.givens if isinstance(given, Relation)))
    left, right = map(names_in, attempt.goal.children)
    return (
        not derivatives(attempt.goal)
        and not moments(attempt.goal)
        and len((left ^ right) - tied) > 1
    )


def _edits(bound: Bound, k: int, claim: Relation) -> Iterator[tuple[_Repair, Relation]]:
    model = bound.scope.model(claim.names)
    known = (model.response, *leaves(model.signal)) if model else ()
    editor = editor_for(claim, known, bound.kinds, bound.line.size)
    for side in (1, 0) if k == 0 and not target_of(claim.left) else (1,):
        old, other = claim.children[side], claim.children[1 - side]
        for edit in islice(editor.edits(old, other), MOST_EDITS):
            if not (_is_idle(edit, old, claim) or _is_far_fetched(edit, old, claim, bound)):
                sides = (other, edit.whole) if side else (edit.whole, other)
                yield _Repair(edit, k + side, old), Relation(sides[0], claim.sign, sides[1])


def _is_far_fetched(edit: Edit, side: Expr, claim: Relation, bound: Bound) -> bool:
    """Whether it inverts a matrix that need not be square, or leaves an index on one side alone."""
    other = claim.left if side is claim.right else claim.right
    square = {*bound.scope.square, *_inverted(claim)}
    square |= {
        name for name, (rows, width) in bound.scope.declared.items() if rows and rows is width
    }
    risen = _inverted(edit.new) - square
    lost = (free_indexes(side) & free_indexes(other)) - free_indexes(edit.whole)
    return bool(lost) or any(bound.kinds.named(name) == "matrix" for name in risen)


def _inverted(tree: Expr | Relation) -> set[str]:
    powers = (node for node in tree.walk() if isinstance(node, Pow) and is_inverse(node))
    return {power.base.name for power in powers if isinstance(power.base, Symbol)}


def _is_idle(edit: Edit, side: Expr, claim: Relation) -> bool:
    """Whether it would make a true line of nearly any other."""
    other = claim.left if side is claim.right else claim.right
    emptied = is_numeric(edit.whole) > is_numeric(side) or _blanks(edit.whole) > _blanks(side)
    means = {node for node in edit.whole.walk() if isinstance(node, Mean)}
    averaged = edit.slip == "index" and not means <= set(claim.walk())
    loose = (other is ZERO and edit.slip in ("power", "symbol")) or (
        claim.sign != "=" and edit.slip == "sign"
    )
    undone = _cancelling(edit.new) > _cancelling(edit.old)  # another edit drops the divisor
    return edit.whole is other or undone or emptied or averaged or loose


def _cancelling(tree: Expr) -> bool:
    """As 2 · ½ is."""
    match tree:
        case Neg(body):
            return _cancelling(body)
        case Mul((first, *rest)):
            return any(isinstance(x, Div) and x.denominator is first for x in rest)
    return False


@lru_cache(maxsize=256)
def _blanks(tree: Expr) -> int:
    """How many parts say nothing: `a − a`, `a / a`, and sums of a constant."""
    cancelled = (
        Add((x, Neg(x))) if isinstance(node, Add) else x / x
        for node in tree.walk()
        if isinstance(node, Add | Div)
        for x in node.children[:1]
    )
    constant = [
        node for node in tree.walk() if isinstance(node, Sum) and node.index not in node.body.names
    ]
    return len(constant) + len(set(cancelled) & set(tree.walk()))
