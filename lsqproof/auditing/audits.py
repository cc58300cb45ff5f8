"""Run the cases, then shrink and explain what they find."""

import math
import time
from collections.abc import Sequence
from typing import Any

from lsqproof.auditing.cases import Case, cases
from lsqproof.auditing.causes import Diagnosis
from lsqproof.auditing.findings import Finding, examine, examine_repeats
from lsqproof.auditing.programs import OutOfTime, Program
from lsqproof.auditing.report import Failure, Report, Result
from lsqproof.auditing.shrinking import shrink
from lsqproof.auditing.snippets import snippet
from lsqproof.auditing.subjects import Subject
from lsqproof.datasets.families import FAMILIES

UNJUDGED = "too ill-conditioned for any floating-point answer to be judged"
SLOW_CALL = 0.5  # seconds; after one such call, larger cases are left out
SHRINKING_TIME = 20  # seconds, for all findings together
_ALWAYS_RUN = 5_000  # the cost n·m² up to which no solver is spared


def audit(solver: Any, **options: Any) -> Report:
    """Hold a least-squares solver against exact answers, on data known to break solvers.

    `solver` is a function `f(X, y)` that returns coefficients, a scikit-learn estimator or a
    `Program`. The options are signature ("matrix", "line" or "with-intercept"), weights, singular,
    precision, include, only, waive, seed, max_rows and timeout:
    see `lsqproof.auditing.settings.Settings`.

    >>> import statistics
    >>> audit(statistics.linear_regression, signature="line", only="timestamps").passed
    True
    """
    subject = Subject(solver, **options)
    return run_cases(subject, cases(subject.settings))


def run_cases(subject: Subject, chosen: Sequence[Case]) -> Report:
    report = Report(subject.name, subject.settings)
    try:
        if isinstance(subject.solver, Program):
            subject.solver.start()  # a missing program is the user's slip, not a finding
        found = _findings(subject, chosen, report)
        diagnosis, deadline = Diagnosis(subject), time.monotonic() + SHRINKING_TIME
        for case, finding in sorted(found, key=lambda pair: list(FAMILIES).index(pair[0].family)):
            waived = finding.kind in subject.settings.waive
            if not waived and finding.kind not in ("unrepeatable", "no-answer"):
                finding = shrink(subject, finding, deadline)
            cause = (
                None
                if waived or time.monotonic() > deadline + SHRINKING_TIME
                else diagnosis.cause(finding)
            )
            (report.waived if waived else report.failures).append(
                _failure(subject, case, finding, cause)
            )
    finally:
        subject.close()
    return report


def _cost(case: Case) -> int:
    return max(case.problem.rows * case.problem.columns**2, _ALWAYS_RUN)


def _findings(
    subject: Subject, chosen: Sequence[Case], report: Report
) -> list[tuple[Case, Finding]]:
    """Enter each case in the report, and return the clearest finding of each family and kind."""
    settings = subject.settings
    found: dict[tuple[str, str], list[tuple[Case, Finding]]] = {}
    affordable, quickest, hung = math.inf, math.inf, False
    for case in sorted(chosen, key=_cost):
        if case.family in settings.waive:
            continue
        if hung:
            report.skipped[case.name] = "the solver had passed its time limit"
        elif _cost(case) > affordable:
            report.skipped[case.name] = "too large at this solver's pace (max_rows overrides that)"
        elif not case.problem.reference.judged:
            report.skipped[case.name] = UNJUDGED
        if case.name in report.skipped:
            continue

        examination = examine(subject, case.problem)
        outcome, findings = examination.outcome, examination.findings
        if _cost(case) > _ALWAYS_RUN and isinstance(outcome.error, MemoryError | OutOfTime):
            report.skipped[case.name], affordable = (
                "the solver ran out of memory or time",
                _cost(case),
            )
            continue
        quickest = min(quickest, outcome.seconds)  # a program's start is not its pace
        if (
            _cost(case) > _ALWAYS_RUN
            and outcome.seconds > quickest + SLOW_CALL
            and not settings.max_rows
        ):
            affordable = _cost(case)
        if case.family == "repeated-calls" and (repeat := examine_repeats(subject, case.problem)):
            findings.append(repeat)

        for finding in findings:
            found.setdefault((case.family, finding.kind), []).append((case, finding))

        hung = isinstance(outcome.error, OutOfTime) and "no-answer" not in settings.waive
        passed = all(finding.kind in settings.waive for finding in findings)
        reference = case.problem.reference
        report.results.append(
            Result(
                case.name,
                case.family,
                passed,
                reference.condition,
                reference.singular,
                examination.judgement,
            )
        )
    return [max(pairs, key=lambda pair: _clarity(pair[1])) for pairs in found.values()]


def _clarity(finding: Finding) -> tuple[float, int]:
    """A gross error shows more than a marginal one; among gross ones, a small problem does."""
    ratio = finding.judgement.ratio if finding.judgement and finding.kind == "inaccurate" else 0
    return min(ratio, 1e7), -finding.problem.X.size


def _failure(subject: Subject, case: Case, finding: Finding, cause: str | None) -> Failure:
    problem = finding.problem
    return Failure(
        family=case.family,
        kind=finding.kind,
        case=case.name,
        message=finding.message,
        X=problem.X,
        y=problem.y,
        weights=problem.weights,
        answer=finding.outcome.coefficients,
        reference=problem.reference,
        judgement=finding.judgement,
        cause=cause,
        snippet=snippet(subject, case, finding),
    )
