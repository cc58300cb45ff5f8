"""`x_1 + \\dots + x_n`: the general term, from the terms on each side of the dots."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lsqproof.notation.grammar.cursor import Range
from lsqproof.notation.printer import substituted
from lsqproof.proof.expressions import (
    ONE,
    Add,
    Expr,
    Neg,
    Number,
    Product,
    Sum,
    Symbol,
    number,
)

if TYPE_CHECKING:
    from lsqproof.notation.grammar.reader import Reader

DOTS = Symbol(r"\dots")
MINUS_DOTS = Neg(DOTS)

_UNCLEAR = "the terms around the dots do not show one rule"


def general_term(
    reader: Reader, items: list[Expr], place: Range
) -> tuple[list[Expr], Sum, list[Expr]]:
    """The items before the run that the dots stand in, the run as a sum, and the items after."""
    at = next(k for k, item in enumerate(items) if item in (DOTS, MINUS_DOTS))
    before, after = items[:at], items[at + 1 :]
    if not before or not after or DOTS in after or MINUS_DOTS in after:
        reader.fail(_UNCLEAR, place)
    used = before[-1].names | after[0].names
    index = next((letter for letter in "ijklrs" if letter not in used), "u")
    ends: set[tuple[Expr, Expr]] = set()
    body = _generalised(before.pop(), after.pop(0), Symbol(index), ends)
    if body is None or len(ends) != 1 or (items[at] is MINUS_DOTS) != isinstance(body, Neg):
        reader.fail(_UNCLEAR, place)
    low, high = ends.pop()
    if not isinstance(low, Number) or low.value.denominator != 1:
        reader.fail(_UNCLEAR, place)
    first = int(low.value)
    while before and before[-1] is substituted(body, Symbol(index), number(first - 1)):
        first -= 1
        before.pop()
    last = high.terms[0] if isinstance(high, Add) and high.terms[1:] == (Neg(ONE),) else None
    if last and after[:1] == [substituted(body, Symbol(index), last)]:
        high, after = last, after[1:]
    # `x_1 + x_3 + \dots + x_n` and `2 + \dots + 2n` go in other steps.
    if before:
        strides = _generalised(before[-1], body, Symbol(index), ends) is not None and bool(ends)
    else:
        strides = isinstance(body, Symbol) or isinstance(high, Number)
    if strides and (before or first > 1):
        reader.fail(_UNCLEAR, place)
    return before, Sum(body, index, number(first), high), after


def _generalised(first: Expr, last: Expr, index: Expr, ends: set[tuple[Expr, Expr]]) -> Expr | None:
    if first is last:
        return first
    if isinstance(first, Number) and _is_count(last):
        ends.add((first, last))
        return index
    if type(first) is not type(last) or len(first.children) != len(last.children):
        return None
    pairs = zip(first.children, last.children, strict=True)
    parts = [_generalised(one, other, index, ends) for one, other in pairs]
    if None in parts or first.map(lambda _: ONE) is not last.map(lambda _: ONE):
        return None
    filled = filter(None, parts)
    return first.map(lambda _: next(filled))


def _is_count(node: Expr) -> bool:
    match node:
        case Add((Symbol(), Number() | Neg(Number()))):
            return True
    return isinstance(node, Symbol | Number)


def fill_sum(reader: Reader, terms: list[Expr], place: Range) -> list[Expr]:
    before, run, after = general_term(reader, terms, place)
    if isinstance(run.body, Neg):
        return [*before, Neg(Sum(run.body.body, run.index, run.low, run.high)), *after]
    return [*before, run, *after]


def fill_product(reader: Reader, factors: list[Expr], place: Range) -> list[Expr]:
    before, run, after = general_term(reader, factors, place)
    return [*before, Product(run.body, run.index, run.low, run.high), *after]
