"""Audit the installed libraries and write the page on them.

python benchmarks/libraries.py > docs/libraries.md
"""

import platform
import statistics
import textwrap
from collections import Counter
from importlib.metadata import version

import numpy as np
import scipy.linalg
import scipy.stats
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
from timing import print_table

import lsqproof
from lsqproof.auditing.causes import heading

LINE = {"signature": "line"}
# The call, its distribution, the solver, its options, and what its documentation says of rank.
SUBJECTS = [
    (
        "numpy.linalg.lstsq(X, y)",
        "numpy",
        np.linalg.lstsq,
        {},
        "It has a documented rank cut-off, `rcond`: by default, singular values below"
        " ε·max(n, m) of the largest count as zero.",
    ),
    (
        "numpy.polyfit(x, y, 1)",
        "numpy",
        lambda x, y: np.polyfit(x, y, 1),
        LINE,
        "It has a documented rank cut-off, `rcond`, by default n·ε.",
    ),
    (
        "scipy.linalg.lstsq(X, y)",
        "scipy",
        scipy.linalg.lstsq,
        {},
        "It has a documented rank cut-off, `cond`, relative to the largest singular value.",
    ),
    ("scipy.stats.linregress(x, y)", "scipy", scipy.stats.linregress, LINE, ""),
    (
        "LinearRegression().fit(X, y)",
        "scikit-learn",
        LinearRegression(),
        {},
        "From version 1.9 it has a documented rank cut-off, `tol`, by default 1e-6, which it"
        " passes to SciPy as `cond`.",
    ),
    (
        "OLS(y, X).fit()",
        "statsmodels",
        lambda X, y: sm.OLS(y, X).fit(),
        {},
        "It is documented to use the pseudoinverse, whose rank cut-off is documented in"
        " `pinv_extended`: 1e-15 of the largest singular value.",
    ),
    (
        'OLS(y, X).fit(method="qr")',
        "statsmodels",
        lambda X, y: sm.OLS(y, X).fit(method="qr"),
        {},
        "This QR presumes full rank. Its exceptions come from inverting RᵀR for the covariance.",
    ),
    ("statistics.linear_regression(x, y)", "Python", statistics.linear_regression, LINE, ""),
]

INTRODUCTION = """\
# Audits of common libraries

Written by `python benchmarks/libraries.py > docs/libraries.md`, with the default settings of
[`audit`](audit.md), on {machine}. Counts can differ a little with the processor and the BLAS.

A failed case is not in itself a bug. The audit asks that each coefficient be as accurate as the
data allow, in any units. An SVD of the unscaled matrix promises less: a small error relative to
the whole of X, with singular values below a cut-off taken for zero. That is a deliberate defence
against noise, and the libraries document it. It also discards a column of timestamps or of small
units that the data determine well. To avoid it, divide each column by its norm before the call.

"Full rank" counts problems with one answer. "Singular" counts those with many, where an exception,
a deliberate warning or any minimiser passes. "Refuses" counts those on which it raises.
"""


def tally(report, singular):
    results = [result for result in report.results if result.singular == singular]
    return f"{sum(result.passed for result in results)} of {len(results)}"


def describe(failure, documented):
    cause = heading(failure.cause)
    if documented and "cut-off" in cause:
        return "the documented rank cut-off"
    if cause == "scale-sensitive":
        return "scale-sensitive: passes with rescaled columns"
    if failure.kind == "raises":
        return f"`{failure.message}`"
    return cause or ("singular X" if failure.reference.singular else "not established")


def main():
    audits = [
        (call, package, lsqproof.audit(solver, max_rows=200_000, **options), documented)
        for call, package, solver, options, documented in SUBJECTS
    ]
    print(INTRODUCTION.format(machine=f"{platform.system()} {platform.machine()}"))
    rows = []
    for call, package, report, _ in audits:
        release = platform.python_version() if package == "Python" else version(package)
        refused = sum(result.singular and not result.judgement for result in report.results)
        counts = tally(report, False), tally(report, True), refused
        rows.append((f"`{call}`", f"{package} {release}", *counts))
    print_table(("call", "version", "full rank: passes", "singular: passes", "refuses"), rows)

    for call, _, report, documented in audits:
        if report.passed:
            continue
        print(f"\n## `{call}`\n")
        if documented:
            print(textwrap.fill(documented, 100), end="\n\n")
        failed = Counter((r.family, kind) for r in report.results for kind in r.kinds)
        print_table(
            ("family", "cases", "kind", "digits, of those attainable", "cause in the shrunk case"),
            [
                (
                    failure.family,
                    failed[failure.family, failure.kind],
                    failure.kind,
                    f"{failure.digits:.1f} of {failure.attainable:.1f}"
                    if failure.kind == "inaccurate"
                    else "",
                    describe(failure, documented),
                )
                for failure in report.failures
            ],
        )

    print("\n## All x equal\n")
    try:
        slope, intercept = statistics.linear_regression([0.1] * 3, [1, 2, 4])
        outcome = (
            f"returns the slope {slope:.4g} and the intercept {intercept:.4g}, because the mean of"
            " x rounds. That line does minimise the squares, so it passes by default; it fails"
            " `--singular refuse`, which is what the function's own check for constant x intends."
        )
    except statistics.StatisticsError:
        outcome = "raises `StatisticsError`."
    print(textwrap.fill(f"`statistics.linear_regression([0.1] * 3, [1, 2, 4])` {outcome}", 100))


if __name__ == "__main__":
    main()
