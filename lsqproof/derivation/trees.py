"""Formulas built as a textbook writes them: no factor 1, no term 0, no `+ -`."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import count, groupby
from typing import TypeVar

from lsqproof.notation.editing import rewritten
from lsqproof.notation.latex import latex
from lsqproof.notation.names import stem, without_label
from lsqproof.notation.shapes import guess_shape
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Entry,
    Expr,
    Matrix,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Symbol,
    call,
    number,
)
from lsqproof.proof.statement.trees import canonical_size
from lsqproof.proof.verdicts import Shape

Rows = Sequence[Sequence[Expr]]
_N = TypeVar("_N", bound=Node)


def terms(expression: Expr) -> tuple[Expr, ...]:
    return expression.terms if isinstance(expression, Add) else (expression,)


def factors(expression: Expr) -> tuple[Expr, ...]:
    return expression.factors if isinstance(expression, Mul) else (expression,)


def is_running(expression: Expr) -> bool:
    """Whether it changes from point to point: it has an entry whose index is free."""
    entries = (node for node in expression.walk() if isinstance(node, Entry))
    return any(index.names & expression.names for entry in entries for index in entry.indexes)


def negative(expression: Expr) -> Expr:
    if expression is ZERO:
        return ZERO
    return expression.body if isinstance(expression, Neg) else Neg(expression)


def total(parts: Iterable[Expr]) -> Expr:
    kept = tuple(term for part in parts for term in terms(part) if term is not ZERO)
    return Add(kept) if len(kept) > 1 else kept[0] if kept else ZERO


def less(first: Expr, second: Expr) -> Expr:
    """The difference, with the brackets of `second` opened."""
    return total([first, *map(negative, terms(second))])


def positive_first(parts: Iterable[Expr]) -> Expr:
    """Their sum, which opens with a positive term if it has one."""
    return total(sorted(terms(total(parts)), key=lambda term: isinstance(term, Neg)))


def product(*parts: Expr) -> Expr:
    """Of scalars or matrices, in this order, with any minus sign in front."""
    for place, part in enumerate(parts):
        if isinstance(part, Neg):
            return negative(product(*parts[:place], part.body, *parts[place + 1 :]))
    kept = tuple(factor for part in parts for factor in factors(part) if factor is not ONE)
    if ZERO in kept:
        return ZERO
    match kept:
        case (Number(a), Number(b), *rest):
            return product(rational(a * b), *rest)
        case (Number(a), Div(Number(b), Number(c)), *rest):
            return product(rational(a * b / c), *rest)
    return Mul(kept) if len(kept) > 1 else kept[0] if kept else ONE


def flattened(tree: Expr) -> Expr:
    """With no bracket around a product within a product."""
    tree = tree.map(flattened)
    return (
        Mul(tuple(f for part in tree.factors for f in factors(part)))
        if isinstance(tree, Mul)
        else tree
    )


def extent(low: Expr, high: Expr) -> Expr:
    """How many whole numbers there are from the one to the other."""
    return canonical_size(high, ONE, Neg(low))


def power(base: Expr, exponent: int) -> Expr:
    return ONE if exponent == 0 or base is ONE else base if exponent == 1 else base**exponent


def monomial(parts: Iterable[Expr]) -> Expr:
    """A product with equal neighbours gathered into powers."""
    return product(*(power(base, len(list(run))) for base, run in groupby(parts)))


def rational(value: Fraction | int) -> Expr:
    if value < 0:
        return Neg(rational(-value))
    top = number(value.numerator)
    return top if value.denominator == 1 else Div(top, number(value.denominator))


def combination(coefficients: Iterable[Fraction | int], parts: Iterable[Expr]) -> Expr:
    pairs = zip(coefficients, parts, strict=True)
    return positive_first(product(rational(c), part) for c, part in pairs if c)


def dot(left: Iterable[Expr], right: Iterable[Expr]) -> Expr:
    return total(product(a, b) for a, b in zip(left, right, strict=True))


def matrix(rows: Iterable[Iterable[Expr]]) -> Matrix:
    return Matrix(tuple(map(tuple, rows)))


def column(entries: Iterable[Expr]) -> Matrix:
    return matrix([entry] for entry in entries)


def determinant(rows: Rows) -> Expr:
    return rows[0][0] if len(rows) == 1 else call("det", matrix(rows))


def corner(rows: Rows, order: int) -> Rows:
    return [row[:order] for row in rows[:order]]


def numbered(name: str, *indexes: int) -> Entry:
    return Entry(name, tuple(map(number, indexes)))


def labelled(name: str, count: int) -> list[Symbol]:
    return [Symbol(f"{name}_{{{j}}}") for j in range(1, count + 1)]


def transposed(tree: Expr, shapes: Mapping[str, Shape]) -> Expr:
    if isinstance(tree, Call) and tree.function == "transpose":
        return tree.arguments[0]
    if isinstance(tree, Neg):
        return negative(transposed(tree.body, shapes))
    return tree if guess_shape(tree, shapes) == (ONE, ONE) else tree.T


def squared_norm(vector: Expr) -> Expr:
    return call("norm", vector) ** 2


def mean_of(variable: Expr) -> Expr:
    return call("E", variable)


def variance_of(variable: Expr) -> Expr:
    return call("Var", variable)


def accented(accent: str, variable: Expr) -> Expr:
    """A hat or the like over the letter alone, clear of its subscript."""
    assert isinstance(variable, Symbol | Entry)
    letter, label = without_label(variable.name)
    name = f"\\{accent}{{{letter}}}" + f"_{{{label}}}" * bool(label)
    return Entry(name, variable.indexes) if isinstance(variable, Entry) else Symbol(name)


def factorised(expression: Expr) -> tuple[bool, dict[Expr, int]]:
    """Whether a product is free of signs and numbers, and the powers of its other factors."""
    match expression:
        case Number():
            return expression is ONE, {}
        case Neg(body) | Div(body, Number()):
            return False, factorised(body)[1]
        case Pow(base, Number(value)) if value.denominator == 1 and value >= 0:
            monic, powers = factorised(base)
            raised = {atom: exponent * int(value) for atom, exponent in powers.items() if value}
            return monic, raised
        case Mul(parts):
            flags, pieces = zip(*map(factorised, parts), strict=True)
            atoms = dict.fromkeys(atom for piece in pieces for atom in piece)
            return all(flags), {atom: sum(piece.get(atom, 0) for piece in pieces) for atom in atoms}
    return True, {expression: 1}


def bare(text: str) -> str:
    """A name without its font, braces and scripts' marks."""
    return re.sub(
        r"\\(?:math[a-z]+|boldsymbol|bm|vec|underline|text(?:rm)?|rm(?![a-z]))|[\\{}_\s]", "", text
    )


def with_names(tree: _N, sequences: Collection[str], zeroth: bool = False) -> _N:
    """`k_0` is a name of its own, unless there is a sequence `k_i`; with `zeroth`, even then."""

    def named(node: Expr) -> Expr | None:
        if (
            isinstance(node, Entry)
            and len(node.indexes) == 1
            and (node.name not in sequences or (zeroth and node.indexes == (ZERO,)))
        ):
            return Symbol(f"{node.name}_{{{latex(node.indexes[0])}}}")
        return None

    return rewritten(tree, named)


class Alphabet:
    """Hands out letters that neither the user nor the derivation has used."""

    def __init__(self, taken: Collection[str]) -> None:
        self._taken = {*taken, *(stem(name) for name in taken)}

    def fresh(self, wishes: str) -> str:
        spare = r"\xi \zeta \eta \phi \psi \omega \chi \rho \tau \kappa \nu \theta \gamma"
        spare += " B C F G J K L M R T U V Z"
        choices = (*wishes.split(), *spare.split())
        names = (choice + "'" * primes for primes in count() for choice in choices)
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name

    def symbol(self, wishes: str) -> Symbol:
        return Symbol(self.fresh(wishes))

    def sequence(self, wishes: str, index: str = "i") -> Entry:
        return Entry(self.fresh(wishes), (Symbol(index),))
