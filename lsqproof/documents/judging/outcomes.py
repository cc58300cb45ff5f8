"""Attempts and blame, put into words."""

from lsqproof.documents.judging.blame import Blame
from lsqproof.documents.judging.inquiry import Attempt
from lsqproof.documents.judging.slips import Edit
from lsqproof.documents.meaning.names import is_running, leaves
from lsqproof.documents.report import Claim, Verdict
from lsqproof.documents.sources import Place
from lsqproof.notation.findings import describe_clash, describe_condition, describe_counterexample
from lsqproof.notation.latex import latex
from lsqproof.notation.terminal import unicode
from lsqproof.proof.expressions import Declaration, Entry, Expr

_FAILURES = {
    "optimum": "the two sides differ, even at the least-squares optimum",
    "values": "the two sides differ for the estimates as they were stated",
    "equations": "it does not follow from the equations before it",
}


def _conventions(attempt: Attempt) -> tuple[str, ...]:
    facts = attempt.reach.definitions.values()
    return tuple(unicode(fact.relation) for fact in facts if fact.place is None)


def _shapes(attempt: Attempt) -> tuple[str, ...]:
    if attempt.shaped is None:
        return ()
    declared = [unicode(given) for given in attempt.shaped.givens if isinstance(given, Declaration)]
    return (*declared, *filter(None, [attempt.shaped.guess]))


def held(attempt: Attempt, place: Place) -> Claim:
    """The verdict on a link that was proved on this attempt's ground, in its reading."""
    variant, premise = attempt.variant, attempt.premise
    if premise.source == "excuse":
        return Claim(place, "undecided", premise.reason)
    if variant.verdict == "undecided":
        return Claim(place, "undecided", variant.notes[-1])
    verdict: Verdict = variant.verdict
    reason = premise.reason if verdict == "proved" else f"holds if {variant.notes[-1]}"
    if premise.unsure or premise.source in ("structure", "special case"):
        verdict = "conditional"
    needed = dict.fromkeys(map(describe_condition, (*attempt.bounds, *attempt.decision.conditions)))
    conditions = (*premise.conditions, *variant.notes, *needed, *_shapes(attempt))
    return Claim(place, verdict, reason, conditions, _conventions(attempt))


def refuted(blame: Blame, place: Place, side: Place) -> Claim:
    attempt, decision = blame.attempt, blame.attempt.decision
    claim = attempt.variant.claim
    if decision.clash:
        reason = describe_clash(decision.clash)
    elif claim.sign == "!=":
        reason = f"the denominator {unicode(claim.left)} is zero for all data"
    elif claim.sign != "=":
        reason = "the inequality points the wrong way"
    else:
        reason = _FAILURES.get(attempt.premise.source, "the two sides differ")
        if free := _free(claim.left) ^ _free(claim.right):
            reason += f"; the index {min(free)} is left free on one side"
    found = decision.counterexample
    edit = blame.edit
    return Claim(
        place,
        "refuted",
        reason,
        (*attempt.premise.conditions, *attempt.variant.notes, *_shapes(attempt)),
        _conventions(attempt),
        describe_counterexample(found) if found else None,
        _suggestion(edit) if edit else None,
        side,
    )


def _suggestion(edit: Edit) -> str:
    new, old = latex(edit.new), latex(edit.old)
    if edit.slip == "sign" and edit.new is not edit.whole:
        new, old = (text if text.startswith("-") else f"+{text}" for text in (new, old))
    return f"write {new} for {old}"


def _free(tree: Expr) -> set[str]:
    entries = [leaf for leaf in leaves(tree) if isinstance(leaf, Entry) and is_running(leaf)]
    indexes = {name for entry in entries for index in entry.indexes for name in index.names}
    return indexes & tree.names & set("ijkl")
