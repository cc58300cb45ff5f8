"""Kronecker's delta, which is the identity matrix and the derivative of one entry by another."""

from lsqproof.proof.prover.algebra import Algebra, Atom
from lsqproof.proof.prover.ratios import NOUGHT, UNITY, Ratio


def delta(algebra: Algebra, gap: Ratio) -> Ratio:
    """1 where the integer `gap` is 0, else 0."""
    if not gap.slots:
        return NOUGHT if gap else UNITY
    if gap.top.lead < 0:
        gap = -gap
    if gap.top in algebra.nonzero or algebra.counts_up(gap - 1) or algebra.counts_up(-gap - 1):
        return NOUGHT
    return algebra.atom("delta", None, (gap,), delta).value


def solution(atom: Atom, index: Atom) -> Ratio | None:
    """The value of the index at which this delta is 1."""
    (gap,) = atom.parts
    degrees = gap.top.by_degree(index.slot)
    if max(degrees) == 1 and Ratio(degrees[1]) in (UNITY, -UNITY):
        return index.value - gap * Ratio(degrees[1])
    return None


def settled(algebra: Algebra, value: Ratio) -> Ratio:
    """A tidy value in which δ(i, j) f(j) is written δ(i, j) f(i)."""
    value = algebra.tidy(value)
    deltas = [atom for atom in algebra.atoms_of(value) if atom.kind == "delta"]
    if not deltas:
        return value
    atom = deltas[-1]
    apart = value.replace({atom.slot: NOUGHT})
    together = value.replace({atom.slot: UNITY}) - apart
    for index in sorted(atom.indexes, key=lambda index: (index.label[0] != "column", -index.slot)):
        if (equal := solution(atom, index)) is not None:
            together = algebra.rename(together, {index: equal})
            break
    return settled(algebra, apart) + atom.value * settled(algebra, together)
