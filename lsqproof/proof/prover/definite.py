"""Matrices of symbolic size that are positive semidefinite, or definite."""

from itertools import combinations

from lsqproof.proof.prover import inverses
from lsqproof.proof.prover.algebra import Algebra
from lsqproof.proof.prover.deltas import settled
from lsqproof.proof.prover.facts import plain_ratio
from lsqproof.proof.prover.letters import Word, is_semidefinite, transposed
from lsqproof.proof.prover.ratios import UNITY, Ratio
from lsqproof.proof.prover.rewriting import is_uniform
from lsqproof.proof.prover.words import multiply, spelled, transpose


def is_positive(algebra: Algebra, cell: Ratio, size: Ratio, depth: int = 3) -> bool:
    """Whether the matrix is a sum of terms AᵀPA, perhaps after a change of basis."""
    cell = settled(algebra, cell)
    if not cell or inverses.is_termwise_semidefinite(algebra, cell, size):
        return True
    if not depth or not inverses.is_symmetric(algebra, cell, size):
        return False
    square = settled(algebra, inverses.chain(algebra, size, cell, cell))
    if square and is_uniform(algebra, scale := square / cell) and plain_ratio(algebra, scale, True):
        return True  # M = MᵀM / c
    terms = inverses.terms_of(algebra, cell, size) or []
    if not terms or not all(is_uniform(algebra, scale) for scale, _ in terms):
        return False
    if _after_one_square(algebra, cell, size, terms):
        return True
    outer = {(word[0], word[-1].T) if len(word) > 1 else (None, None) for _, word in terms}
    first, last = outer.pop()
    if not outer and first and first is last:  # M = A N Aᵀ
        one = inverses.identity(algebra, first.columns)
        inside = (c * (spelled(algebra, w[1:-1]) if w[1:-1] else one) for c, w in terms)
        if is_positive(algebra, Ratio.sum(inside), first.columns, depth):
            return True
    # M ⪰ 0 if NᵀMN ⪰ 0 for an invertible N.
    letters = (a for _, word in terms for a in word if a.kind == "inverse" and a.T is a)
    return any(
        is_positive(
            algebra, inverses.chain(algebra, size, a.entries, cell, a.entries), size, depth - 1
        )
        for a in dict.fromkeys(letters)
        if a.rows == size
    )


def _after_one_square(
    algebra: Algebra, cell: Ratio, size: Ratio, terms: list[tuple[Ratio, Word]]
) -> bool:
    """Whether taking away some c (U ± V)ᵀ(U ± V) leaves only terms AᵀPA."""
    scales = dict.fromkeys(scale for scale, _ in terms if plain_ratio(algebra, scale))
    roots = [root for _, word in terms for root in _roots(algebra, word, size)]
    for (u, rows), (v, other_rows) in combinations(roots, 2):
        for gap in (u - v, u + v) if rows == other_rows else ():
            square = multiply(algebra, transpose(algebra, gap, rows, size), rows, gap)
            if any(is_positive(algebra, cell - scale * square, size, 0) for scale in scales):
                return True
    return False


def _roots(algebra: Algebra, word: Word, size: Ratio) -> list[tuple[Ratio, Ratio]]:
    """Matrices U, with their numbers of rows, for which UᵀU may be this word."""
    if not word:
        return [(inverses.identity(algebra, size), size)]
    if not is_semidefinite(word):
        return []
    tail = word[len(word) // 2 :]
    if len(word) % 2 == 0:
        return [(spelled(algebra, tail), tail[0].rows)]
    if tail[0].kind != "inverse":
        return []
    # (RᵀR)⁻¹ is the square of R (RᵀR)⁻¹.
    terms = inverses.terms_of(algebra, tail[0].entries, tail[0].rows) or []
    halves = [
        w[len(w) // 2 :]
        for c, w in terms
        if c == UNITY and w and w == transposed(w) and len(w) % 2 == 0
    ]
    return [(spelled(algebra, half + tail), half[0].rows) for half in halves]


def has_positive_diagonal(algebra: Algebra, cell: Ratio, size: Ratio) -> bool:
    """Whether the matrix is a positive diagonal plus a semidefinite one, as in ridge regression."""
    cell = settled(algebra, cell)
    for scale, word in (inverses.terms_of(algebra, cell, size) or [])[:1]:
        if not word and plain_ratio(algebra, scale, True):
            return is_positive(algebra, cell - scale * inverses.identity(algebra, size), size)
    return False
