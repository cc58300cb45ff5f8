"""Sums as inner products, whose matrix G is L D Lᵀ with D ≥ 0 whatever the data."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from lsqproof.proof.prover.algebra import Algebra, Atom
from lsqproof.proof.prover.facts import assume_nonzero, is_nonzero, plain_ratio
from lsqproof.proof.prover.letters import transposed
from lsqproof.proof.prover.polynomials import Poly
from lsqproof.proof.prover.ratios import UNITY, Ratio
from lsqproof.proof.prover.sums import total
from lsqproof.proof.prover.words import spelled


@dataclass(frozen=True)
class Frame:
    """Vectors under the inner product Σ weight·u·v over `row`, less the terms at `apart`."""

    row: Atom
    size: Ratio
    weight: Ratio
    vectors: tuple[Ratio, ...]
    apart: tuple[Ratio, ...] = ()

    def inner(self, algebra: Algebra, j: int, k: int) -> Ratio:
        """Over every row."""
        return total(algebra, self.weight * self.vectors[j] * self.vectors[k], self.row, self.size)


def _exact_root(value: Ratio) -> Ratio | None:
    scale, factors = value.factors()
    if scale != 1 or any(e % 2 for _, e in factors):
        return None
    return Ratio.product(Ratio(factor) ** (e // 2) for factor, e in factors)


def _squares(algebra: Algebra, atoms: list[Atom]) -> dict[Ratio, list[tuple[Ratio, Ratio]]]:
    """By size, each sum among the atoms as Σ c·u², given as (c, u)."""
    found: dict[Ratio, list[tuple[Ratio, Ratio]]] = {}
    for atom in atoms:
        if atom.kind == "sum":
            body, size = atom.parts
            row = algebra.index("row", UNITY, size)
            if row not in atom.indexes:
                found.setdefault(size, []).append(
                    (algebra.rename(body, {atom.label: row.value}), UNITY)
                )
        elif atom.kind == "word" and not atom.indexes and atom.label == transposed(atom.label):
            half = len(atom.label) // 2
            middle, tail = atom.label[half:-half], atom.label[-half:] if half else ()
            if tail and tail[-1].kind == "ones" and (not middle or middle[0].kind == "diagonal"):
                scale = middle[0].entries if middle else UNITY
                found.setdefault(tail[0].rows, []).append((scale, spelled(algebra, tail)))
    return found


def frames(algebra: Algebra, *polys: Poly) -> Iterator[Frame]:
    """Ways to see the polynomials' sums as inner products."""
    slots = {slot for poly in polys for slot in poly.slots}
    atoms = [algebra.atoms[slot] for slot in sorted(slots)]
    for size, squares in _squares(algebra, atoms).items():
        row = algebra.index("row", UNITY, size)
        factors = dict.fromkeys(Ratio(f) for c, _ in squares for f, _ in c.factors()[1])
        positive = [f for f in factors if plain_ratio(algebra, f)]
        weights = [*positive, *(f**-1 for f in positive if is_nonzero(algebra, f)), UNITY]
        bases = []
        for weight in weights:
            if weight != UNITY and not is_nonzero(algebra, weight):
                usable = [(c, u) for c, u in squares if c.top.over(weight.top) is not None]
            else:
                usable = squares
            roots = [root * u for c, u in usable if (root := _exact_root(c / weight))]
            if weight == UNITY and (size.slots & slots or any(c in roots for c, _ in squares)):
                roots.append(UNITY)
            # A sequence that is summed but never squared goes last, where its pivot is unused.
            alone = [
                v for c, u in usable if algebra.as_atom(v := c / weight * u) and v not in roots
            ]
            if roots:
                ordered = sorted(
                    set(roots), key=lambda v: (v != UNITY, v.top.support, len(v.bottom))
                )
                bases.append((weight, ordered + alone * (UNITY in roots)))
        for weight, vectors in sorted(bases, key=lambda base: -len(base[1]))[:3]:
            names = {a.label for v in vectors for a in algebra.atoms_of(v) if a.kind == "entry"}
            places = [a.parts[0] for a in atoms if a.kind == "entry" and a.label in names]
            inside = [p for p in places if algebra.within(p, UNITY, size) and p != row.value]
            apart: list[Ratio] = []
            for place in inside:
                apart += [place] * all(is_nonzero(algebra, place - other) for other in apart)
            for places_apart in dict.fromkeys([tuple(apart), ()]):
                yield Frame(row, size, weight, tuple(vectors), places_apart)


def triangulate(algebra: Algebra, frame: Frame) -> dict[int, Ratio]:
    """Each entry of G that is an atom, by new atoms: the pivots in D and the slopes in L."""
    count = len(frame.vectors)
    pivots = [algebra.atom("pivot", (frame, k)).value for k in range(count)]
    plain = frame.vectors[0] == frame.weight == UNITY
    if plain:
        pivots[0] = frame.size - len(frame.apart)
    _note_spread(algebra, frame, pivots)

    def lower(j: int, k: int) -> Ratio:
        return UNITY if j == k else algebra.atom("slope", (frame, j, k)).value

    values: dict[int, Ratio] = {}
    # An atom may stand in two places of G, and is more use on the diagonal.
    for k, j in [*((k, k) for k in range(count)), *combinations(range(count), 2)]:
        atom = algebra.as_atom(frame.inner(algebra, j, k))
        if atom and atom.slot not in values and not (plain and j == 0):
            value = Ratio.sum(pivots[m] * lower(j, m) * lower(k, m) for m in range(k + 1))
            term = frame.weight * frame.vectors[j] * frame.vectors[k]
            singles = [algebra.rename(term, {frame.row: place}) for place in frame.apart]
            values[atom.slot] = Ratio.sum([value, *singles])
    return values


def _note_spread(algebra: Algebra, frame: Frame, pivots: list[Ratio]) -> None:
    """One term that is not 0 shows that a vector is not 0; two that differ, that it varies."""
    k = int(frame.vectors[0] == UNITY)
    if frame.apart or k == len(pivots) or not is_nonzero(algebra, frame.weight):
        return
    places = {
        atom.parts[0]
        for known in list(algebra.nonzero)
        for atom in algebra.atoms_of(known)
        if atom.kind == "entry"
        and not atom.indexes
        and algebra.within(atom.parts[0], UNITY, frame.size)
    }
    terms = [algebra.rename(frame.vectors[k], {frame.row: place}) for place in places]
    if any(is_nonzero(algebra, a - b if k else a) for a in terms for b in terms):
        assume_nonzero(algebra, pivots[k])
