"""Links between numbers, which are compared at the precision to which they are printed."""

import re
from fractions import Fraction

from lsqproof.documents.meaning.names import weight
from lsqproof.documents.meaning.statements import Link, Side
from lsqproof.documents.report import Claim
from lsqproof.notation.editing import replaced
from lsqproof.notation.findings import describe_counterexample
from lsqproof.proof.decide import decide
from lsqproof.proof.evaluation import evaluate
from lsqproof.proof.expressions import Add, Expr, Matrix, Neg, Relation, call, number
from lsqproof.proof.verdicts import ShapeClash

SINGLE_PRECISION = Fraction(1, 2**23)
_DECIMAL = re.compile(r"(\d{0,50})(?:\.|\{,\})(\d{1,50})")


def compared(link: Link, whole: bool) -> Claim:
    """Unless the link is known to be `whole`, it is never refuted."""
    left, right = link.left.tree, link.right.tree
    exact = decide(Relation(left, "=", right))
    if exact.status == "proved":
        return Claim(link.place, "proved", "holds in exact arithmetic")
    if exact.counterexample is None:
        return Claim(link.place, "undecided", exact.reason)
    try:
        slack = _slack(link.left, False) + _slack(link.right, link.sign == "approx")
        entries = len(_entries(left - right))
    except (ArithmeticError, ShapeClash, ValueError):
        return Claim(link.place, "undecided", "it has no value once its numbers are rounded")
    gap = call("abs" if entries == 1 else "frobenius", left - right)
    near = decide(Relation(gap, "<=", number(slack * entries)))
    if near.status == "proved":
        return Claim(
            link.place, "proved", "agrees at the printed precision", ("numbers are rounded",)
        )
    # `10/3 = 3` may be rounded, `0 = 1` is said for effect, and `1,250` is read in two ways.
    divided = not slack and weight(right) <= 2 and re.search(r"frac|/|sqrt|div", link.left.text)
    written = link.place.source.text[link.left.place.start : link.right.place.end]
    clear = len(link.relations()) == 1 and not re.search(r"\d\{?,\}?\d", written)
    clear = clear and not _is_loose(left, right)
    if (
        near.status == "refuted"
        and whole
        and clear
        and not divided
        and (left.children or right.children)
    ):
        reason = "the numbers differ by more than their rounding"
        found = describe_counterexample(exact.counterexample)
        return Claim(link.place, "refuted", reason, counterexample=found, focus=link.right.place)
    return Claim(link.place, "undecided", "the numbers differ")


def _is_loose(left: Expr, right: Expr) -> bool:
    """Whether `=` may mark a row operation, or floating point as in `1 + 10⁻²⁰ = 1`."""
    if isinstance(left, Matrix) and isinstance(right, Matrix):
        return not any(entry.children for entry in left.children if not isinstance(entry, Neg))
    terms = left.terms if isinstance(left, Add) else (left,)
    gap, *sizes = (max(map(abs, _entries(tree))) for tree in (left - right, *terms))
    return gap < max(sizes) * SINGLE_PRECISION


def _entries(tree: Expr) -> list[Fraction]:
    value = evaluate(tree, {})
    rows = value if isinstance(value, tuple) else ((value,),)
    return [Fraction(entry) for row in rows for entry in row]


def _slack(side: Side, approximate: bool) -> Fraction:
    """How far the side can move when each of its decimals moves by a unit of its last digit."""
    values = _entries(side.tree)
    units = {
        Fraction(f"{whole or 0}.{digits}"): Fraction(1, 10 ** len(digits))
        for whole, digits in _DECIMAL.findall(side.text.replace(" ", ""))
    }
    if approximate and not units and values[0].denominator == 1:
        digits = str(abs(values[0]))
        units = {abs(values[0]): Fraction(10) ** (len(digits) - len(digits.rstrip("0") or "0"))}
    slack = Fraction(0)
    for printed, unit in units.items():
        moved = _entries(replaced(side.tree, {number(printed): number(printed + unit)}))
        slack += max(abs(a - b) for a, b in zip(values, moved, strict=True))
    return slack
