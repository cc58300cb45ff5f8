"""Ways of writing that show a matrix to be square, or that nobody would use of a square one."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, permutations

from lsqproof.notation.names import stem
from lsqproof.proof.expressions import (
    Add,
    Call,
    Expr,
    Identity,
    Mul,
    Neg,
    Node,
    Pow,
    Relation,
    Symbol,
)
from lsqproof.semantics.kinds import Kinds
from lsqproof.semantics.names import (
    factors_of,
    inverted_grams,
    names_in,
    terms_of,
    untransposed,
)

_MOST_TERMS = 6  # of a sum, that are compared in pairs


def designs_in(tree: Node, kinds: Kinds) -> set[str]:
    """The X of an inverted Gram matrix, of the normal equations, and of a measured `y − X β`."""
    found = inverted_grams(tree)
    for node in tree.walk():
        match node:
            case Mul((*others, Symbol(name) as matrix, vector)) if matrix.T in others:
                found |= {name} if kinds.of(vector) == "column" else set()
            case Call("norm" | "transpose", (Add((_, Neg())) as residual,)):
                products = (factors_of(term) for _, term in terms_of(residual))
                found |= {f[0].name for f in products if len(f) == 2 and isinstance(f[0], Symbol)}
    return {name for name in found if kinds.named(name) == "matrix"}


def has_gram(tree: Node) -> bool:
    return any(first is second.T for first, second in _neighbours(tree))


@lru_cache(maxsize=8192)
def squares_in(tree: Node) -> frozenset[str]:
    """The names that are on purpose used as only a square matrix can be."""
    found: list[Expr] = []
    for node in tree.walk():
        match node:
            case Pow(body) | Call("det" | "tr" | "abs", (body,)):
                found.append(untransposed(body))
            case Mul(factors):  # a quadratic form
                triples = zip(factors, factors[1:], factors[2:], strict=False)
                found += (untransposed(a) for u, a, v in triples if u is v.T and a not in (u, v))
            case Add() | Relation():
                found += _beside_square([t for x in node.children for _, t in terms_of(x)])
    return frozenset(part.name for part in found if isinstance(part, Symbol))


def _beside_square(terms: list[Expr]) -> Iterator[Expr]:
    """The A of `A − λ I`, `A + Aᵀ`, `A v = λ v` and `A A = A`."""
    products = [factors_of(term) for term in terms]
    shifted = any(isinstance(factors[-1], Identity) for factors in products)
    yield from (term for term in terms if shifted or term.T in terms)
    for first, second in permutations(products[:_MOST_TERMS], 2):
        if len(first) == 2 >= len(second) and first[-1] is second[-1] and first != second:
            yield first[0]


@lru_cache(maxsize=4096)
def inner_products(tree: Node) -> set[frozenset[str]]:
    """The names in each `uᵀ v`."""
    return {pair_of(u, v) for u, v in _neighbours(tree) if untransposed(u) is not u}


@lru_cache(maxsize=4096)
def bare_products(tree: Node) -> set[frozenset[str]]:
    """The names in each `u v`."""
    pairs = _neighbours(tree)
    return {pair_of(u, v) for u, v in pairs if untransposed(u) is u and untransposed(v) is v}


def pair_of(first: Expr, second: Expr) -> frozenset[str]:
    return frozenset(stem(name).lower() for name in names_in(first, second))


def _neighbours(tree: Node) -> Iterator[tuple[Expr, Expr]]:
    return (
        pair for node in tree.walk() if isinstance(node, Mul) for pair in pairwise(node.factors)
    )
