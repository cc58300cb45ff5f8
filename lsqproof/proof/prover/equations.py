"""Scalar hypotheses, used by solving each for one atom without dividing by what may be zero."""

from lsqproof.proof.prover.algebra import Algebra, Atom
from lsqproof.proof.prover.deltas import settled
from lsqproof.proof.prover.facts import is_nonzero
from lsqproof.proof.prover.polynomials import Poly
from lsqproof.proof.prover.ratios import NOUGHT, Ratio
from lsqproof.proof.verdicts import Undecided


def vanishing_part(algebra: Algebra, value: Ratio) -> Poly:
    """The product of the distinct factors that may be the zero of `value`."""
    poly = Poly.of(1)
    for factor, exponent in value.factors()[1]:
        if exponent > 0 and not is_nonzero(algebra, factor):
            poly = poly * factor
    if not poly.support:
        raise Undecided("the givens contradict each other")
    return poly


def solve(algebra: Algebra, poly: Poly, atom: Atom) -> Ratio | None:
    degrees = poly.by_degree(atom.slot)
    if max(degrees) == 1 and is_nonzero(algebra, degrees[1]):
        return -Ratio(degrees.get(0, Poly({}))) / Ratio(degrees[1])
    return None


class Equations:
    def __init__(self, algebra: Algebra, zeros: list[Ratio]) -> None:
        self.algebra = algebra
        self.solutions: list[tuple[int, Ratio]] = []
        self.unsolved: list[Poly] = []
        for zero in zeros:
            self._add(zero)

    def _add(self, zero: Ratio) -> None:
        algebra = self.algebra
        if not (zero := self.reduce(zero)):
            return
        poly = vanishing_part(algebra, zero)

        def cost(atom: Atom) -> tuple[bool, int, bool, int]:
            lead = poly.by_degree(atom.slot).get(1, poly)
            return (
                atom.kind == "size",
                len(lead.terms) + len(lead.slots),
                atom.square is not None,
                -atom.slot,
            )

        for atom in sorted(algebra.atoms_of(poly), key=cost):
            if (value := solve(algebra, poly, atom)) is not None:
                self.solutions.append((atom.slot, value))
                waiting, self.unsolved = self.unsolved, []
                if atom.square is not None:
                    self._add(value**2 - atom.square)
                for other in waiting:
                    self._add(Ratio(other))
                return
        self.unsolved.append(poly)

    def reduce(self, value: Ratio) -> Ratio:
        value = settled(self.algebra, value)
        for slot, solution in self.solutions:
            value = self.algebra.tidy(value.replace({slot: solution}))
        for poly in self.unsolved:
            value = Ratio.reduced(value.top.divide(poly)[1], value.bottom)
        return value

    def homogeneous(self, value: Ratio) -> list[Ratio]:
        """With Σ a_i² = 1, say, the value with its terms that are free of sums times Σ a_i²."""
        sums = {
            atom.slot: NOUGHT for atom in self.algebra.atoms_of(value.top) if atom.kind == "sum"
        }
        loose = Ratio.reduced(Ratio(value.top).replace(sums).top, value.bottom)
        return [
            value + loose * (self.algebra.atoms[slot].value / solution - 1)
            for slot, solution in self.solutions
            if loose and sums and solution.number and self.algebra.atoms[slot].kind == "sum"
        ]
