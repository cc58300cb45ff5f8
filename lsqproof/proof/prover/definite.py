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


def is_positive(algebra: Algebra, cell: Ratio, size: Ratio) -> bool:
    """Whether the matrix is a sum of terms AᵀPA, after one square (U − V)ᵀ(U − V) is taken out."""
    cell = settled(algebra, cell)
    if not cell or inverses.is_termwise_semidefinite(algebra, cell, size):
        return True
    if not inverses.is_symmetric(algebra, cell, size):
        return False
    square = settled(algebra, inverses.chain(algebra, size, cell, cell))
    if square and is_uniform(algebra, scale := square / cell) and plain_ratio(algebra, scale, True):
        return True  # M = MᵀM / c
    terms = inverses.terms_of(algebra, cell, size) or []
    scales = dict.fromkeys(
        c for c, _ in terms if is_uniform(algebra, c) and plain_ratio(algebra, c)
    )
    roots = [root for _, word in terms for root in _roots(algebra, word, size)]
    for (u, rows), (v, other_rows) in combinations(roots, 2):
        for gap in (u - v, u + v) if rows == other_rows else ():
            square = multiply(algebra, transpose(algebra, gap, rows, size), rows, gap)
            for scale in scales:
                rest = settled(algebra, cell - scale * square)
                if not rest or inverses.is_termwise_semidefinite(algebra, rest, size):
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
