"""The only source of verdicts: the prover and the evaluator, each checking the other."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from flint import ctx

from lsqproof.proof.budget import OutOfTime, time_limit
from lsqproof.proof.evaluator.numbers import PRECISION
from lsqproof.proof.evaluator.trials import Trials
from lsqproof.proof.explanation.certificates import Certificates
from lsqproof.proof.explanation.written import as_written
from lsqproof.proof.expressions import Expr, Given, Relation
from lsqproof.proof.prover.proving import Proof, Prover
from lsqproof.proof.statement.expansion import Expansion
from lsqproof.proof.statement.givens import Givens
from lsqproof.proof.statement.problem import Hypothesis, Problem
from lsqproof.proof.statement.trees import BOUND
from lsqproof.proof.verdicts import Counterexample, Decision, ShapeClash, Undecided

FIRST_TRIALS = 2  # before the proof is tried: most false claims fail at once
MORE_TRIALS = 24
RETESTS = 4  # witnesses of a proof
MOST_TRIALS = 200


def decide(
    claim: Relation,
    givens: Sequence[Given] = (),
    *,
    seconds: float = 1.5,
    explain: bool = False,
    refute: bool = True,
) -> Decision:
    """Prove the claim for every size, refute it, or say why neither was done.

    Without `refute`, a claim that is not proved gets no long search for a counterexample.
    """
    try:
        with time_limit(seconds), ctx.workprec(PRECISION):
            sorted_givens, decisions = Givens(claim, givens), []
            # Books lay out the derivative of a vector by a vector in both ways.
            for by_rows in (True, False):
                expansion = Expansion(sorted_givens, by_rows)
                try:
                    decisions.append(_decide(Problem(claim, expansion), seconds, explain, refute))
                except ShapeClash as clash:
                    decisions.append(_misshapen(expansion, clash))
                if not expansion.has_jacobian:
                    break
                if (last := decisions[-1]).status == "proved":
                    layout = f"with a {'row' if by_rows else 'column'} for each component"
                    return replace(last, reason=f"{last.reason}, Jacobians being laid out {layout}")
            return min(decisions, key=lambda d: ("proved", "undecided", "refuted").index(d.status))
    except Undecided as reason:
        return Decision("undecided", str(reason), timed_out=isinstance(reason, OutOfTime))
    except RecursionError:
        return Decision("undecided", "the formula is nested too deeply")


def _misshapen(expansion: Expansion, clash: ShapeClash) -> Decision:
    for given in expansion.givens.hypotheses:
        if given.sign == "=" and given.names <= expansion.givens.sizes:
            return Decision("undecided", "the shapes fit only if a given makes two sizes equal")
    parts = ((as_written(expansion, part), shape) for part, shape in clash.parts)
    reason = f"the shapes do not fit: cannot {clash.operation}"
    return Decision("refuted", reason, clash=ShapeClash(clash.operation, *parts))


def _decide(problem: Problem, seconds: float, explain: bool, refute: bool) -> Decision:
    trials, obstacle = Trials(problem), None
    # The search for a sum of squares can be long, and a false inequality may need special data.
    stages = [(FIRST_TRIALS, 0.05), (MORE_TRIALS, seconds / 2)]
    for count, share in [(FIRST_TRIALS, seconds / 2)] if problem.claim.sign == "=" else stages:
        if found := _search(trials, count, seconds / 8):
            return _refuted(problem, found)
        prover, proof, obstacle = Prover(problem), None, None
        try:
            with time_limit(share):
                proof = prover.prove()
        except Undecided as error:
            obstacle = error
        except ZeroDivisionError:
            obstacle = Undecided(
                "a denominator is always zero, or the givens contradict each other"
            )
        if proof is not None:
            return _retested(prover, proof, trials, seconds, explain)
        if not isinstance(obstacle, OutOfTime):
            break
    if found := _search(trials, MOST_TRIALS if refute else 0, seconds / 2):
        return _refuted(problem, found)
    reason = str(obstacle or ("no proof was found" if trials.witnesses else _NO_WITNESS))
    if trials.witnesses:
        reason += f"; it holds on {trials.witnesses} samples"
    return Decision(
        "undecided", reason, samples=trials.witnesses, timed_out=isinstance(obstacle, OutOfTime)
    )


_NO_WITNESS = "no example was found that meets the givens and gives both sides a value"


def _search(
    trials: Trials, count: int, seconds: float, enough: int | None = None
) -> Counterexample | None:
    try:
        with time_limit(seconds):
            return trials.run(count, enough)
    except OutOfTime:
        return None


def _refuted(problem: Problem, found: Counterexample) -> Decision:
    if problem.expansion.ambiguity:
        return Decision("undecided", problem.expansion.ambiguity)
    return Decision("refuted", "it fails on a counterexample", counterexample=found)


def _retested(
    prover: Prover, proof: Proof, trials: Trials, seconds: float, explain: bool
) -> Decision:
    problem, conditions = prover.problem, list(prover.normal.conditions)
    # The evaluator meets the others as it goes, inside their sums.
    closed = [c for c in conditions if not any(name.endswith(BOUND) for name in c.names)]
    trials.conditions = [Hypothesis(condition, {}) for condition in closed]
    trials.witnesses = 0
    found = _search(trials, MOST_TRIALS, seconds, 1) or _search(
        trials, 2 * RETESTS, seconds / 20, RETESTS - 1
    )
    if found:
        return Decision(
            "undecided", "internal error: the evaluator contradicts a proof; please report it"
        )
    if not trials.witnesses:
        return Decision("undecided", _NO_WITNESS)
    listed = (
        r.map(lambda side: as_written(problem.expansion, side))
        for r in [*problem.implied, *conditions]
    )
    decision = Decision("proved", proof.reason, tuple(dict.fromkeys(listed)))
    if not explain:
        return decision
    with suppress(Undecided, ZeroDivisionError), time_limit(seconds / 8):
        if proof.common is not None:
            return replace(decision, certificate=Certificates(prover.normal).grid(proof.common))
        if proof.squares is not None:
            if proof.squares not in problem.claim.children:
                decision = _with_squares(decision, prover, proof.squares)
            again = Prover(problem, quoting=False)
            if (plainer := again.prove()) and plainer.squares:
                decision = _with_squares(decision, again, plainer.squares)
    return decision


def _with_squares(decision: Decision, prover: Prover, squares: Expr) -> Decision:
    explainer, weak = Certificates(prover.normal), prover.problem.claim.sign in ("<=", ">=")
    equality = explainer.equality(squares) if weak else None
    return replace(decision, certificate=explainer.certificate(squares), equality=equality)
