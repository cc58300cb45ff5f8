"""The proof of one claim from its hypotheses."""

from dataclasses import dataclass
from itertools import combinations

from lsqproof.proof.expressions import ONE, ZERO, Call, Expr, Relation, Symbol
from lsqproof.proof.prover import definite, evident, grids, inverses, rewriting
from lsqproof.proof.prover.calculus import Calculus
from lsqproof.proof.prover.deltas import settled
from lsqproof.proof.prover.equations import Equations
from lsqproof.proof.prover.facts import assume_nonnegative, assume_nonzero, is_nonzero
from lsqproof.proof.prover.grids import Grid
from lsqproof.proof.prover.hypotheses import Assumptions
from lsqproof.proof.prover.inequalities import Search
from lsqproof.proof.prover.lemmas import add_lemmas, add_written_sums
from lsqproof.proof.prover.normal import Normaliser
from lsqproof.proof.prover.ratios import UNITY, Ratio
from lsqproof.proof.prover.sums import total
from lsqproof.proof.prover.words import axis
from lsqproof.proof.statement.operators import derivative
from lsqproof.proof.statement.problem import Problem
from lsqproof.proof.statement.shapes import SCALAR
from lsqproof.proof.statement.trees import BOUND

ROUNDS = 6


@dataclass(frozen=True)
class Proof:
    reason: str
    common: Grid | None = None  # the normal form of both sides of an identity
    squares: Expr | None = None  # the certificate of an inequality


class Prover:
    def __init__(self, problem: Problem, quoting: bool = True) -> None:
        """Unless `quoting`, a classical inequality is derived anew, which shows its squares."""
        self.problem, self.quoting = problem, quoting
        self.calculus = Calculus(problem)
        self.normal = Normaliser(problem)
        self.algebra = self.normal.algebra
        self.assumptions = Assumptions(self.normal, self.calculus)
        self.equations = Equations(self.algebra, [])

    def prove(self) -> Proof | None:
        """Rounds go on while one teaches something new: a rule, a sign or a solved sequence."""
        algebra, normal = self.algebra, self.normal
        claim = self.problem.claim.map(self.calculus.resolve)
        overlaps: set[rewriting.Pair] = set()
        for attempt in range(ROUNDS):
            known = self._knowledge()
            normal.memo.clear()
            # Signs first: they decide how roots split and what an equation may be divided by.
            for hypothesis in sorted(self.problem.hypotheses, key=lambda h: h.relation.sign == "="):
                self.assumptions.assume(hypothesis)
            normal.memo.clear()
            if not attempt and (proof := self._as_written(claim)):
                return proof
            left, right = normal.grid(claim.left, {}), normal.grid(claim.right, {})
            learned = self._knowledge() != known
            if claim.sign == "=" and self._settled(left) == self._settled(right):
                return Proof("both sides have one normal form", common=left)
            if claim.sign != "=" and attempt < 3 and rewriting.complete(algebra, overlaps):
                continue  # a search for squares is too long to make on stale words
            self.equations = Equations(algebra, list(self.assumptions.zeros))
            if proof := self._relation(claim, left, right):
                return proof
            if not (learned and attempt < 2) and not rewriting.complete(algebra, overlaps):
                break
        return None

    def _as_written(self, claim: Relation) -> Proof | None:
        large, small = claim.children[::-1] if claim.sign == "<=" else claim.children
        if claim.sign in ("<=", ">=") and small is ZERO and evident.is_evident(self.normal, large):
            conditions = evident.domain(self.normal, large)
            if conditions is not None and self.quoting:
                self.normal.conditions |= dict.fromkeys(conditions)
                return Proof("it is a sum of squares as written", squares=large)
        return None

    def _knowledge(self) -> tuple[int, ...]:
        algebra = self.algebra
        named = (
            sum(atom.kind == "entry" for atom in algebra.atoms) if self.problem.hypotheses else 0
        )
        return (
            len(algebra.rules),
            len(algebra.nonzero),
            len(algebra.nonnegative),
            len(self.normal.solved),
            named,
        )

    def _settled(self, grid: Grid) -> Grid:
        return grid.map(lambda cell: settled(self.algebra, cell))

    def _relation(self, claim: Relation, left: Grid, right: Grid) -> Proof | None:
        gap = grids.subtract(left, right)
        match claim.sign:
            case "=":
                found = self._vanishes(gap) or self._vanishes_indirectly(gap)
                return Proof("the sides agree under the givens", common=right) if found else None
            case "!=":
                value = gap.cells[0][0] if gap.is_scalar else grids.squared_norm(self.algebra, gap)
                squares = self._signed(value, True) or self._signed(-value, True)
                found = bool(squares) or is_nonzero(self.algebra, settled(self.algebra, value))
                return Proof("the difference cannot be zero", squares=squares) if found else None
            case "succ" | "succeq":
                found = self._definite(gap, claim.sign == "succ")
                return Proof("its quadratic form is a sum of squares") if found else None
        strict = claim.sign in ("<", ">")
        sides = (claim.right, claim.left) if claim.sign[0] == "<" else (claim.left, claim.right)
        if all(isinstance(side, Call) and side.function == "sqrt" for side in sides):
            sides = sides[0].children[0], sides[1].children[0]
        tree = sides[0] - sides[1]
        value = self.normal.scalar(tree, {})
        if any(atom.kind == "word" for atom in self.algebra.atoms_of(value)):
            if self._convex(tree, strict):
                return Proof(
                    "the difference is a convex quadratic, and not negative at its minimum"
                )
            self._note_distances(tree)
        squares = self._signed(value, strict)
        return (
            Proof("the difference is a sum of terms that are not negative", squares=squares)
            if squares
            else None
        )

    def _vectors(self, tree: Expr) -> list[Expr]:
        shapes = self.problem.shapes
        nodes = (node for node in tree.walk() if isinstance(node, Expr))
        closed = (node for node in nodes if not any(BOUND in name for name in node.names))
        return [node for node in closed if shapes.of(node) != SCALAR and shapes.of(node)[1] is ONE]

    def _note_distances(self, tree: Expr) -> None:
        """‖u − v‖² ≥ 0 for the vectors that the claim mentions."""
        shapes = self.problem.shapes
        pairs = [
            (u, v)
            for u, v in combinations(self._vectors(tree)[:6], 2)
            if shapes.of(u) == shapes.of(v)
        ]
        for u, v in pairs:
            distance = grids.squared_norm(self.algebra, self.normal.grid(u - v, {}))
            assume_nonnegative(self.algebra, distance, False)

    def _vanishes(self, gap: Grid) -> bool:
        return not any(self.equations.reduce(cell) for cell, _, _ in gap.blocks())

    def _vanishes_indirectly(self, gap: Grid) -> bool:
        """A matrix is zero if an invertible multiple of it is, or the sum of its squares."""
        algebra = self.algebra
        if not gap.is_scalar:
            factors = [self.normal.grid(tree, {}) for tree in list(self.normal.invertible)]
            lefts = [
                gap,
                *(grids.multiply(algebra, m, gap) for m in factors if m.columns == gap.rows),
            ]
            rights = [
                grids.multiply(algebra, g, m) for g in lefts for m in factors if g.columns == m.rows
            ]
            if any(map(self._vanishes, lefts[1:] + rights)):
                return True
        if (
            not self.problem.hypotheses
            or sum(len(cell.top.terms) for cell, _, _ in gap.blocks()) > 40
        ):
            return False
        size = grids.squared_norm(algebra, gap)
        zeros = [zero.top for zero in self.assumptions.zeros]
        facts = [*algebra.nonzero, *algebra.nonnegative, *zeros]
        singled_out = frozenset().union(*map(algebra.indexes, facts))
        for index in algebra.indexes(size) - singled_out:
            size = total(algebra, size, index, index.high or UNITY)
        return not self.equations.reduce(size) or (
            gap.is_scalar and self._squeezed(gap.cells[0][0])
        )

    def _squeezed(self, value: Ratio) -> bool:
        return bool(
            self.algebra.nonnegative and self._signed(value, False) and self._signed(-value, False)
        )

    def _signed(self, value: Ratio, strict: bool) -> Expr | None:
        algebra = self.algebra
        value = settled(algebra, value)
        forms = list(
            dict.fromkeys([self.equations.reduce(value), *self.equations.homogeneous(value), value])
        )
        for form in forms:
            if found := Search(algebra).ratio(form, strict, 0):
                return found
        add_written_sums(algebra, self.normal.sums, self.quoting)
        self._restate_facts()
        for with_lemmas in (False, True):
            for form in forms:
                if with_lemmas:
                    add_lemmas(algebra, form)
                    self._restate_facts()
                if found := Search(algebra).ratio(form, strict):
                    return found
        return None

    def _restate_facts(self) -> None:
        algebra = self.algebra
        if self.equations.solutions:
            for known in [*algebra.nonzero]:
                assume_nonzero(algebra, self.equations.reduce(Ratio(known)))
            for known in [*algebra.nonnegative]:
                assume_nonnegative(algebra, self.equations.reduce(Ratio(known)), False)

    def _definite(self, matrix: Grid, strict: bool) -> bool:
        algebra, matrix = self.algebra, self._settled(matrix)
        if not self._vanishes(grids.subtract(matrix, grids.transpose(algebra, matrix))):
            return False
        if set(matrix.rows) == {UNITY}:
            if strict:  # Sylvester's criterion
                return all(
                    self._signed(minor, True) for minor in grids.principal_minors(algebra, matrix)
                )
            names = (f"v{k}{BOUND}" for k in range(len(matrix.rows)))
            entries = tuple(algebra.atom("symbol", name).value for name in names)
            return bool(self._signed(grids.quadratic_form(algebra, matrix, entries), False))
        if len(matrix.rows) > 1:
            return False
        if not strict and self._form_is_signed(matrix):
            return True
        ((cell, size, _),) = matrix.blocks()
        if definite.has_positive_diagonal(algebra, cell, size):
            return True
        if matrix not in self.assumptions.semidefinite and not definite.is_positive(
            algebra, cell, size
        ):
            return False
        return not strict or self._is_invertible(cell, size)

    def _form_is_signed(self, matrix: Grid) -> bool:
        """For a matrix with outer products in it: vᵀMv ≥ 0 as an inequality between sums."""
        algebra, ((cell, size, _),) = self.algebra, matrix.blocks()
        if inverses.terms_of(algebra, cell, size) is not None:
            return False
        entry = algebra.atom("entry", "v" + BOUND, (axis(algebra, "row", size),)).value
        return bool(self._signed(grids.quadratic_form(algebra, matrix, (entry,)), False))

    def _is_invertible(self, cell: Ratio, size: Ratio) -> bool:
        algebra = self.algebra
        for tree in list(self.normal.invertible):
            for grid in (self.normal.grid(tree, {}), self.normal.inverse(tree, {})):
                if grid.rows == (size,):
                    scale = settled(algebra, cell) / settled(algebra, grid.cells[0][0])
                    if rewriting.is_uniform(algebra, scale) and is_nonzero(algebra, scale):
                        return True
        return False

    def _convex(self, gap: Expr, strict: bool, depth: int = 2) -> bool:
        """A function of a vector with a constant Hessian ⪰ 0 is least where its gradient is 0."""
        algebra, shapes, calculus = self.algebra, self.problem.shapes, self.calculus
        vectors = self._vectors(gap)
        for vector in (v for v in vectors if isinstance(v, Symbol) and depth):
            if not calculus.is_quadratic(gap, vector):
                continue
            gradient = calculus.resolve(derivative(shapes, gap, vector, True))
            hessian = self.normal.grid(
                calculus.resolve(derivative(shapes, gradient, vector, True)), {}
            )
            if not self._definite(hessian, False):
                continue
            others = [
                v
                for v in vectors
                if shapes.of(v) == shapes.of(vector) and vector.name not in v.names
            ]
            for point in [shapes.zeros(shapes.of(vector)), *others]:
                if not self._vanishes(self.normal.grid(calculus.at(gradient, {vector: point}), {})):
                    continue
                offset = grids.squared_norm(algebra, self.normal.grid(vector - point, {}))
                wanted = strict and not (
                    is_nonzero(algebra, offset) and self._definite(hessian, True)
                )
                least = calculus.at(gap, {vector: point})
                if self._signed(self.normal.scalar(least, {}), wanted) or self._convex(
                    least, wanted, depth - 1
                ):
                    return True
        return False
