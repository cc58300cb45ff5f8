"""Links between numbers, which are compared at the precision to which they are printed."""

import re
from fractions import Fraction

from lsqproof.documents.meaning.names import rewritten
from lsqproof.documents.meaning.statements import Side
from lsqproof.proof.evaluation import evaluate
from lsqproof.proof.expressions import Expr, Matrix, Number, Relation, call, number

_DECIMAL = re.compile(r"(\d*)(?:\.|\{,\})(\d+)")


def _units(side: Side) -> dict[Expr, Fraction]:
    """Each decimal number of a side, with the unit of its last digit."""
    found = _DECIMAL.findall(side.text.replace(" ", ""))
    return {
        number(Fraction(f"{whole or 0}.{digits}")): Fraction(1, 10 ** len(digits))
        for whole, digits in found
    }


def _entries(tree: Expr) -> list[Fraction]:
    value = evaluate(tree, {})
    return (
        [Fraction(x) for row in value for x in row]
        if isinstance(value, tuple)
        else [Fraction(value)]
    )


def _slack(side: Side, approximate: bool) -> Fraction:
    """How far the side can move when each of its decimals moves by a unit of its last digit."""
    units, values = _units(side), _entries(side.tree)
    if approximate and not units and all(value.denominator == 1 for value in values):
        digits = str(abs(values[0]))
        units = {
            number(abs(values[0])): Fraction(10) ** (len(digits) - len(digits.rstrip("0") or "0"))
        }
    slack = Fraction(0)
    for printed, unit in units.items():
        assert isinstance(printed, Number)
        moved = rewritten(side.tree, {printed: number(printed.value + unit)}.get)
        slack += max(abs(a - b) for a, b in zip(values, _entries(moved), strict=True))
    return slack


def within_precision(left: Side, right: Side, approximate: bool) -> Relation | None:
    """The claim that the sides differ by no more than rounding explains; None if none is rounded."""
    slack = _slack(left, False) + _slack(right, approximate)
    if not slack:
        return None
    gap = left.tree - right.tree
    several = any(isinstance(node, Matrix) for node in gap.walk()) and len(_entries(gap)) > 1
    bound = number(slack * len(_entries(gap)))
    return Relation(call("frobenius" if several else "abs", gap), "<=", bound)
