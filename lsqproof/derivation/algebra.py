"""The moves of the blackboard: multiply out, split a sum, take out constants, collect.

Nothing here is trusted. Each line that it gives is put to the core.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction
from functools import reduce

from lsqproof.derivation.trees import (
    is_running,
    less,
    monomial,
    negative,
    positive_first,
    power,
    product,
    rational,
    total,
)
from lsqproof.errors import InputError
from lsqproof.notation.editing import rewritten
from lsqproof.notation.shapes import guess_shape
from lsqproof.proof.evaluation import evaluate
from lsqproof.proof.expressions import (
    ONE,
    Add,
    Call,
    Div,
    Expr,
    Identity,
    Mean,
    Mul,
    Neg,
    Number,
    Pow,
    Sum,
    Symbol,
    Vector,
)
from lsqproof.proof.verdicts import Shape

MOST_TERMS = 2000
_HIGHEST_POWER = 64


class Reach(IntEnum):
    """How far the work on a sum goes."""

    MULTIPLY = 0
    SPLIT = 1
    TAKE_OUT = 2


@dataclass(frozen=True)
class Monomial:
    """A number, times powers of scalars, times a word of matrices in order."""

    share: Fraction = Fraction(1)
    powers: frozenset[tuple[Expr, int]] = frozenset()
    word: tuple[Expr, ...] = ()

    def __mul__(self, other: Monomial) -> Monomial:
        powers = Counter(dict(self.powers))
        powers.update(dict(other.powers))
        share, word = self.share * other.share, list[Expr]()
        for factor in (*self.word, *other.word):
            if word and _is_ones(factor) and word[-1] is factor.T:
                word.pop()
                powers[factor.children[-1]] += 1
            elif word and word[-1] is factor and (whole := _square_of_root(factor)):
                word[-1] = whole
            else:
                word.append(factor)
        plain = [factor for factor in word if not isinstance(factor, Identity)] or word[:1]
        return Monomial(share, frozenset(p for p in powers.items() if p[1]), tuple(plain))

    def __pow__(self, exponent: int) -> Monomial:
        powers = frozenset((atom, own * exponent) for atom, own in self.powers if exponent)
        return Monomial(self.share**exponent, powers)


def _is_ones(factor: Expr) -> bool:
    return isinstance(factor, Vector) and factor.body is ONE


def _square_of_root(factor: Expr) -> Expr | None:
    if not isinstance(factor, Pow) or factor.exponent.names:
        return None
    twice = 2 * evaluate(factor.exponent, {})
    return factor.base if twice == 1 else factor.base**-ONE if twice == -1 else None


def scalar(atom: Expr) -> Monomial:
    return Monomial(powers=frozenset({(atom, 1)}))


class TermAlgebra:
    """`order` is that of the factors in a product. Brackets in `kept` are never opened."""

    def __init__(
        self,
        shapes: dict[str, Shape],
        unknowns: Sequence[Expr] = (),
        order: Iterable[Expr] = (),
        kept: Iterable[Expr] = (),
    ) -> None:
        self.shapes, self.unknowns, self.kept = shapes, unknowns, set(kept)
        self.symmetric: set[Expr] = set()
        self.sizes: set[Expr] = set()
        self._places = {atom: j for j, atom in enumerate(dict.fromkeys([*unknowns, *order]))}

    def is_scalar(self, tree: Expr) -> bool:
        return guess_shape(tree, self.shapes) == (ONE, ONE)

    def is_symmetric(self, tree: Expr) -> bool:
        match tree:
            case Identity() | Call("diag"):
                return True
            case Pow(base) | Sum(base):
                return self.is_symmetric(base)
            case Add() | Mul() | Neg() | Div():
                return not self.collected(self.terms(tree - tree.T))
        return tree in self.symmetric or self.is_scalar(tree)

    def terms(
        self, tree: Expr, reach: Reach = Reach.TAKE_OUT, kept: Collection[Expr] = ()
    ) -> list[Monomial]:
        """Multiplied out, in the order of writing, and not collected."""

        def of(part: Expr) -> list[Monomial]:
            return self.terms(part, reach, kept)

        match tree:
            case _ if tree in kept or tree in self.kept:
                pass
            case Number(value):
                return [Monomial(value)] if value else []
            case Neg(body):
                return [replace(term, share=-term.share) for term in of(body)]
            case Add(parts):
                return [term for part in parts for term in of(part)]
            case Mul(parts):
                return reduce(_times, map(of, parts))
            case Div(top, bottom):
                below = of(bottom)
                single = below[0] if len(below) == 1 and not below[0].word else scalar(bottom)
                return _times(of(top), [single**-1])
            case Pow(Call("norm", (vector,)), Number(2)):
                return of(vector.T * vector)
            case Pow(base, Number(value)) if value.denominator == 1 and 0 < value <= _HIGHEST_POWER:
                return reduce(_times, [of(base)] * int(value))
            case Call("inner", (left, right)):
                return of(left.T * right)
            case Call("transpose", (body,)):
                return [self.transposed(term) for term in of(body)]
            case Sum():
                return self._summed(tree, self.collected(of(tree.body)), reach)
        return [self._atom(tree)]

    def _atom(self, tree: Expr) -> Monomial:
        return scalar(tree) if self.is_scalar(tree) else Monomial(word=(tree,))

    def transposed(self, term: Monomial) -> Monomial:
        def turned(factor: Expr) -> Expr:
            if isinstance(factor, Call) and factor.function == "transpose":
                return factor.arguments[0]
            return factor if self.is_symmetric(factor) else factor.T

        return replace(term, word=tuple(map(turned, reversed(term.word))))

    def _summed(self, whole: Sum, inside: list[Monomial], reach: Reach) -> list[Monomial]:
        def summed(*terms: Monomial) -> Monomial:
            return self._atom(replace(whole, body=self.tree(terms)))

        if reach is Reach.MULTIPLY:
            return [summed(*inside)]
        found = []
        for term in inside:
            if reach is Reach.SPLIT:
                sign = Monomial(Fraction(1 if term.share > 0 else -1))
                found.append(sign * summed(sign * term))
                continue
            running = frozenset(p for p in term.powers if whole.index in p[0].names)
            outside, body = Monomial(term.share, term.powers - running), Monomial(powers=running)
            places = [j for j, factor in enumerate(term.word) if whole.index in factor.names]
            start, end = (places[0], places[-1] + 1) if places else (0, 0)
            front, back = Monomial(word=term.word[:start]), Monomial(word=term.word[end:])
            if not running and not places and whole.skip is None:
                count = whole.high if whole.low is ONE else less(whole.high + ONE, whole.low)
                found += _times([outside * back], self.collected(self.terms(count)))
            elif not self._vanishes(replace(whole, body=self.tree([body]))):
                middle = summed(replace(body, word=term.word[start:end]))
                found.append(outside * front * middle * back)
        return found

    def _vanishes(self, whole: Sum) -> bool:
        """As the sum of the deviations from a mean does."""
        if whole.body not in self.kept:
            return False
        return not (plain := TermAlgebra(self.shapes)).collected(plain.terms(without_bars(whole)))

    def collected(self, terms: Iterable[Monomial]) -> list[Monomial]:
        shares: dict[Monomial, Fraction] = {}
        for term in terms:
            if term.word and self.is_scalar(Mul(term.word)):  # a number equals its transpose
                term = min(term, self.transposed(term), key=self._orientation)
            key = replace(term, share=Fraction(1))
            shares[key] = shares.get(key, Fraction(0)) + term.share
        return [replace(key, share=share) for key, share in shares.items() if share]

    def _orientation(self, term: Monomial) -> list[tuple[bool, int]]:
        """Unknowns come first, and then ones."""
        bare = (f.children[0] if isinstance(f, Call) else f for f in term.word)
        return [(not (f in self.unknowns or _is_ones(f)), self._place(f)) for f in bare]

    def _place(self, atom: Expr) -> int:
        return self._places.setdefault(atom, len(self._places))

    def _rank(self, atom: Expr) -> tuple[int, int]:
        if isinstance(atom, Sum | Mean):
            return 8 if isinstance(atom, Sum) else 4, self._place(atom.body)
        if isinstance(atom, Add) and atom not in self.kept:
            return 7, self._place(atom)
        if is_running(atom):
            return 6, self._place(atom)
        if atom in self.unknowns:
            return 2, self._place(atom)
        labelled = isinstance(atom, Symbol) and atom.name.startswith((r"\bar", "S_"))
        return 0 if atom in self.sizes else 4 if labelled else 1, self._place(atom)

    def tree(self, terms: Iterable[Monomial]) -> Expr:
        return total(map(self._product, terms))

    def _product(self, term: Monomial) -> Expr:
        ordered = sorted(term.powers, key=lambda pair: self._rank(pair[0]))
        below = [power(atom, -exponent) for atom, exponent in ordered if exponent < 0]
        if not below:
            above = (power(atom, exponent) for atom, exponent in ordered)
            return product(rational(term.share), *above, monomial(term.word))
        top, after = [rational(abs(term.share.numerator))], list[Expr]()
        for atom, exponent in ordered:
            if exponent > 0:
                beside = isinstance(atom, Sum | Add) or atom in self.unknowns
                (after if beside else top).append(power(atom, exponent))
        ratio = Div(product(*top), product(rational(term.share.denominator), *below))
        whole = product(ratio, *after, monomial(term.word))
        return whole if term.share > 0 else negative(whole)

    def expanded(
        self, tree: Expr, reach: Reach = Reach.TAKE_OUT, kept: Collection[Expr] = ()
    ) -> Expr:
        return self.tree(self.terms(tree, reach, kept))

    def simplified(self, tree: Expr, kept: Collection[Expr] = ()) -> Expr:
        return self.tree(self.collected(self.terms(tree, kept=kept)))

    def tidied(self, tree: Expr, kept: Collection[Expr] = ()) -> Expr:
        return positive_first([self.simplified(tree, kept)])

    def moves(self, tree: Expr) -> list[tuple[str, Expr]]:
        names = ("multiply", "split", "take_out")
        lines = [
            (name, self.expanded(tree, reach)) for name, reach in zip(names, Reach, strict=True)
        ]
        return [*lines, ("collect", self.simplified(tree))]

    def inverse(self, square: Expr) -> Expr:
        if self.is_scalar(square):
            return ONE / square
        match self.terms(square):
            case [Monomial(word=(Identity(),)) as multiple]:
                return self.tree([multiple**-1])
            case [Monomial(word=(Pow(base, exponent),)) as multiple] if is_minus_one(exponent):
                return product(self.tree([multiple**-1]), base)
        return square**-ONE


def is_minus_one(tree: Expr) -> bool:
    return tree is -ONE or tree is Number(Fraction(-1))


def without_bars(tree: Expr) -> Expr:
    def spelled(node: Expr) -> Expr | None:
        if not isinstance(node, Mean):
            return None
        return Sum(node.body, node.index, ONE, node.size) / node.size

    return rewritten(tree, spelled)


def _times(left: Sequence[Monomial], right: Sequence[Monomial]) -> list[Monomial]:
    if len(left) * len(right) > MOST_TERMS:
        raise InputError(f"the objective multiplies out to over {MOST_TERMS:,} terms")
    return [a * b for a in left for b in right]
