"""The cross-check as a section of the derivation."""

from lsqproof.derivation.crosscheck import CrossCheck
from lsqproof.derivation.document import Step
from lsqproof.derivation.models.setting import Setting
from lsqproof.derivation.writer import Writer

TITLE = "Cross-check"
_OUTCOMES = ("a minimiser", "no answer", "a wrong answer")
_MOST_LISTED = 10
_MEANINGS = {
    "bound": "is what the conditioning of the data promises in float64",
    "mpmath": "is Gram-Schmidt with {digits} digits",
    "scaled": "is numpy.linalg.lstsq on columns scaled to equal size",
    "lstsq": "is the same call on the columns as they are",
    "sums": "is the closed form in raw sums, computed in float64",
    "centred": "is the centred form, likewise",
}


def section(report: CrossCheck, setting: Setting, minors: bool) -> Step:
    writer = Writer()
    writer.step(TITLE)
    what = "closed forms and minors" if minors else "formulas, for an intercept and two inputs,"
    opening = (
        f"The {what} were evaluated in exact arithmetic on {report.datasets} generated datasets"
    )
    opening += ", with the values of the renamed terms as data. " if setting.meanings else ". "
    if report.failures:
        listed = "; ".join(report.failures[:_MOST_LISTED])
        writer.say(opening + f"There were {len(report.failures)} FAILURES, among them {listed}.")
    else:
        writer.say(
            opening + "Wherever the solution is unique they equal the answer of an exact rational "
            "solver that does not use them, and mpmath and NumPy with scaled columns agree within "
            "the error that the conditioning allows. There were no failures."
        )

    columns = [name for name in _MEANINGS if any(name in row for row in report.fewest.values())]
    meanings = "; ".join(f"“{name}” {_MEANINGS[name]}" for name in columns)
    writer.say(
        f"The table gives the fewest correct digits in each family of data. Here {meanings}."
        + " A proved formula can lose every digit to rounding." * ("sums" in columns),
        digits=str(report.digits),
    )
    writer.table(
        ["family", "sets", *columns],
        *(
            [family, str(report.sets[family]), *(f"{row.get(name, 0):.0f}" for name in columns)]
            for family, row in report.fewest.items()
        ),
    )
    _degenerate(writer, report, minors)
    return writer.steps[0]


def _degenerate(writer: Writer, report: CrossCheck, minors: bool) -> None:
    if not report.degenerate:
        return
    opening = f"The columns are dependent on {report.degenerate} of the datasets"
    if not report.outcomes:
        writer.say(opening + ", but the penalty keeps the solution unique there too.")
        return
    opening += ", and the solution is then not unique. "
    if not report.failures:
        opening += "Exactly there " + "the last minor is zero and " * minors
        opening += "the exact formulas divide by zero. "
    writer.say(opening + "The exact solver finds the shortest minimiser, and the others gave:")
    writer.table(
        ["solver", *_OUTCOMES],
        *([name, *(str(row[o]) for o in _OUTCOMES)] for name, row in report.outcomes.items()),
    )
