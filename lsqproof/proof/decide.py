"""The only source of verdicts: the prover and the evaluator, each checking the other."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from flint import ctx

from lsqproof.proof.budget import STEPS_PER_SECOND, OutOfSteps, step_limit
from lsqproof.proof.evaluator.numbers import PRECISION
from lsqproof.proof.evaluator.trials import Trials
from lsqproof.proof.explanation.certificates import Certificates
from lsqproof.proof.explanation.written import as_written
from lsqproof.proof.expressions import Expr, Given, Relation
from lsqproof.proof.prover.proving import Prover
from lsqproof.proof.prover.signs import Proof
from lsqproof.proof.statement.expansion import Expansion
from lsqproof.proof.statement.givens import Givens
from lsqproof.proof.statement.problem import Hypothesis, Problem
from lsqproof.proof.statement.trees import BOUND
from lsqproof.proof.verdicts import Counterexample, Decision, ShapeClash, Undecided

STEPS = 3 * STEPS_PER_SECOND // 2
QUICK_PROOF = STEPS_PER_SECOND // 20
FIRST_TRIALS = 2  # before the proof is tried: most false claims fail at once
MORE_TRIALS = 24
RETESTS = 4  # witnesses of a proof
MOST_TRIALS = 200
NO_WITNESS = "no example was found that meets the givens and gives both sides a value"


def decide(
    claim: Relation,
    givens: Sequence[Given] = (),
    *,
    steps: int = STEPS,
    explain: bool = False,
    refute: bool = True,
    by_rows: bool | None = None,
) -> Decision:
    """Prove the claim for every size, refute it, or say why neither was done.

    Without `refute`, a claim that is not proved gets no long search for a counterexample.
    Books lay out the derivative of a vector by a vector in both ways. `by_rows` gives it a row
    for each component, or a column; if it is None, the claim may hold in either.
    """
    try:
        with step_limit(steps), ctx.workprec(PRECISION):
            sorted_givens, decisions = Givens(claim, givens), []
            for rows in (True, False) if by_rows is None else (by_rows,):
                expansion = Expansion(sorted_givens, rows)
                try:
                    decisions.append(_decide(Problem(claim, expansion), steps, explain, refute))
                except ShapeClash as clash:
                    decisions.append(_misshapen(expansion, clash))
                if not expansion.has_jacobian:
                    break
                if (last := decisions[-1]).status == "proved":
                    layout = f"with a {'row' if rows else 'column'} for each component"
                    return replace(last, reason=f"{last.reason}, Jacobians being laid out {layout}")
            return min(decisions, key=lambda d: ("proved", "undecided", "refuted").index(d.status))
    except Undecided as reason:
        return Decision("undecided", str(reason), timed_out=isinstance(reason, OutOfSteps))
    except RecursionError:
        return Decision("undecided", "the formula is nested too deeply")


def _misshapen(expansion: Expansion, clash: ShapeClash) -> Decision:
    for given in expansion.givens.hypotheses:
        if given.sign == "=" and given.names <= expansion.givens.sizes:
            return Decision("undecided", "the shapes fit only if a given makes two sizes equal")
    parts = ((as_written(expansion, part), shape) for part, shape in clash.parts)
    reason = f"the shapes do not fit: cannot {clash.operation}"
    return Decision("refuted", reason, clash=ShapeClash(clash.operation, *parts))


def _decide(problem: Problem, steps: int, explain: bool, refute: bool) -> Decision:
    trials, obstacle = Trials(problem), None
    # The search for a sum of squares can be long, and a false inequality may need special data.
    stages = [(FIRST_TRIALS, QUICK_PROOF), (MORE_TRIALS, steps // 2)]
    for count, share in [(FIRST_TRIALS, steps // 2)] if problem.claim.sign == "=" else stages:
        if found := _search(trials, count, steps // 8):
            return _refuted(trials, found)
        if not trials.witnesses and (found := _search(trials, MORE_TRIALS, steps // 40, 1)):
            return _refuted(trials, found)
        if not trials.witnesses:  # and without one, a proof would not count
            share = min(share, QUICK_PROOF)
        prover, proof, obstacle = Prover(problem), None, None
        try:
            with step_limit(share):
                proof = prover.prove()
        except Undecided as error:
            obstacle = error
        except ZeroDivisionError:
            obstacle = Undecided(
                "a denominator is always zero, or the givens contradict each other"
            )
        if proof is not None:
            return _retested(prover, proof, trials, steps, explain)
        if not isinstance(obstacle, OutOfSteps):
            break
    if found := _search(trials, MOST_TRIALS if refute else 0, steps // 2):
        return _refuted(trials, found)
    reason = str(obstacle or ("no proof was found" if trials.witnesses else NO_WITNESS))
    if trials.witnesses:
        reason += f"; it holds on {trials.witnesses} samples"
    return Decision(
        "undecided", reason, samples=trials.witnesses, timed_out=isinstance(obstacle, OutOfSteps)
    )


def _search(
    trials: Trials, count: int, steps: int, enough: int | None = None
) -> Counterexample | None:
    try:
        with step_limit(steps):
            return trials.run(count, enough)
    except OutOfSteps:
        return None


def _refuted(trials: Trials, found: Counterexample) -> Decision:
    if ambiguity := trials.problem.expansion.ambiguity:
        return Decision("undecided", ambiguity)
    reason = "it fails on a counterexample"
    return Decision("refuted", reason, counterexample=found, samples=trials.witnesses)


def _retested(prover: Prover, proof: Proof, trials: Trials, steps: int, explain: bool) -> Decision:
    problem, conditions = prover.problem, list(prover.normal.conditions)
    # The evaluator meets the others as it goes, inside their sums.
    closed = [c for c in conditions if not any(name.endswith(BOUND) for name in c.names)]
    trials.conditions = [Hypothesis(condition, {}) for condition in closed]
    # Givens that many samples have failed to meet are seldom met by more.
    effort, trials.witnesses = steps if trials.witnesses else steps // 20, 0
    found = _search(trials, MOST_TRIALS, effort, 1) or _search(
        trials, 2 * RETESTS, QUICK_PROOF, RETESTS - 1
    )
    if found:
        return Decision(
            "undecided", "internal error: the evaluator contradicts a proof; please report it"
        )
    if not trials.witnesses:
        return Decision("undecided", NO_WITNESS)
    listed = (
        r.map(lambda side: as_written(problem.expansion, side))
        for r in [*problem.implied, *conditions]
    )
    decision = Decision("proved", proof.reason, tuple(dict.fromkeys(listed)))
    if not explain:
        return decision
    with suppress(Undecided, ZeroDivisionError), step_limit(steps // 8):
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
