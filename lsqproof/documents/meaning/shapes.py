"""Sizes for the vectors and matrices of some formulas: the most general that fit their use."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from lsqproof.documents.meaning.kinds import Kinds, is_offset, key
from lsqproof.documents.meaning.knowledge import Knowledge
from lsqproof.documents.meaning.names import base, is_running, leaves
from lsqproof.notation.names import emboldened, stem
from lsqproof.proof.expressions import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    At,
    Call,
    Declaration,
    Derivative,
    Div,
    Entry,
    Expr,
    Given,
    Identity,
    Matrix,
    Mean,
    Mul,
    Neg,
    Noise,
    Number,
    Pow,
    Product,
    Relation,
    Sum,
    Symbol,
    Vector,
    call,
)
from lsqproof.proof.statement.shapes import SCALAR
from lsqproof.proof.statement.trees import canonical_size, substitute
from lsqproof.proof.verdicts import Shape, Undecided

_OPEN = "?"  # starts the name of a size that is not yet known
_SPARE_SIZES = ("p", "k", "d", "m", "q", "r", *(f"n_{{{k}}}" for k in range(1, 200)))
_OBSERVED = {"X", "y", "Y", r"\varepsilon", r"\epsilon", "V"}


@dataclass(frozen=True)
class Shaped:
    claim: Relation
    givens: tuple[Given, ...]  # declarations first
    fits: bool
    guess: str | None  # something that a proof may rest on, but a refutation may not


def shaped(
    claim: Relation,
    givens: Iterable[Relation | Noise],
    knowledge: Knowledge,
    declared: Mapping[str, Shape],
    dotted: bool,
) -> Shaped:
    """Declare each array, and write out broadcasting, squares of vectors and rows of matrices."""
    solver = _Solver(knowledge.kinds, declared, dotted)
    written = [solver.given(given) for given in givens]
    return solver.finish(solver.relation(claim), written, knowledge.size)


class _Solver:
    def __init__(self, kinds: Kinds, declared: Mapping[str, Shape], dotted: bool) -> None:
        self.kinds, self.declared, self.dotted = kinds, declared, dotted
        self.shapes: dict[str, Shape] = {}
        self.parent: dict[Expr, Expr] = {}
        self.apart: list[Shape] = []
        self.lengths: list[
            tuple[str, int, Expr]
        ] = []  # what sums say of the names that they run along
        self.bare: set[str] = set()
        self.fits = True
        self.guess: str | None = None
        self.rows_of: set[str] = set()
        self.count = 0

    def fresh(self) -> Expr:
        self.count += 1
        return Symbol(f"{_OPEN}{self.count}")

    def find(self, size: Expr) -> Expr:
        while size in self.parent:
            size = self.parent[size]
        return size

    def resolved(self, shape: Shape) -> Shape:
        return self.find(shape[0]), self.find(shape[1])

    def unite(self, first: Expr, second: Expr) -> bool:
        first, second = sorted((self.find(first), self.find(second)), key=_is_open)
        if first is second:
            return True
        if not _is_open(second) or any({*self.resolved(p)} == {first, second} for p in self.apart):
            return False
        self.parent[second] = first
        return True

    def require(self, first: Expr, second: Expr) -> None:
        self.fits &= self.unite(first, second)

    def named(self, name: str, matrix: bool = False) -> Shape:
        kind = "matrix" if matrix else self.kinds.named(name)
        if kind == "scalar" and name not in self.shapes:
            return SCALAR
        if name not in self.shapes:
            shape = (
                ONE if kind == "row" else self.fresh(),
                ONE if kind == "column" else self.fresh(),
            )
            self.shapes[name] = shape
            self.apart += [(side, ONE) for side in shape if side is not ONE]
            if name in self.declared:
                for side, stated in zip(shape, self.declared[name], strict=True):
                    self.unite(side, _canonical(stated))
            elif kind == "matrix" and name in self.kinds.tall:
                self.apart.append(shape)
            if base(name) != name and self.kinds.known.get(base(name)) == kind == "column":
                self.unite(shape[0], self.named(base(name))[0])
        return self.resolved(self.shapes[name])

    def given(self, given: Relation | Noise) -> Relation | Noise:
        if isinstance(given, Relation):
            return self.relation(given)
        rows = self.visit(given.variable, {})[1][0]
        variance, shape = self.visit(given.variance, {})
        mean, centre = self.visit(given.mean, {})
        for side in (*shape, centre[0]):
            if side is not ONE:
                self.require(rows, side)
        return replace(given, mean=mean, variance=variance)

    def relation(self, relation: Relation) -> Relation:
        (left, right), _ = self.alike([relation.left, relation.right], {}, broadcast=False)
        return Relation(left, relation.sign, right)

    def alike(
        self, parts: Iterable[Expr], bound: dict[str, Expr], broadcast: bool
    ) -> tuple[list[Expr], Shape]:
        found = [self.visit(part, bound) for part in parts]
        shape = next((shape for _, shape in found if shape != SCALAR), SCALAR)
        trees = []
        for tree, own in found:
            if own != SCALAR:
                self.require(shape[0], own[0])
                self.require(shape[1], own[1])
            elif shape != SCALAR and isinstance(tree, Symbol) and self.is_blank(tree):
                self.shapes[tree.name] = shape
            elif shape != SCALAR and tree is not ZERO and not isinstance(tree, Apply):
                plain = all(self.kinds.of(x) == "scalar" for x in leaves(tree))
                if broadcast and plain and shape[1] is ONE and tree.names.isdisjoint(bound):
                    tree = Mul((tree, Vector(ONE, "i", shape[0])))
                else:
                    self.fits = False
            trees.append(tree)
        return trees, self.resolved(shape)

    def is_blank(self, leaf: Symbol) -> bool:
        """Whether the name comes from a convention, and the document says nothing of its kind."""
        return leaf.name not in self.kinds.known and not is_offset(leaf) and "bar" not in leaf.name

    def visit(self, tree: Expr, bound: dict[str, Expr]) -> tuple[Expr, Shape]:
        match tree:
            case Number():
                return tree, SCALAR
            case Symbol(name):
                self.bare.add(name)
                return tree, self.named(name)
            case Entry():
                return self.entry(tree, bound)
            case Add(terms):
                parts, shape = self.alike(terms, bound, broadcast=True)
                return Add(tuple(parts)), shape
            case Mul(factors):
                return self.product([self.visit(factor, bound) for factor in factors])
            case Sum(body, index) | Product(body, index) | Mean(body, index) | Vector(body, index):
                high = _canonical(tree.high if isinstance(tree, Sum | Product) else tree.size)
                body, shape = self.visit(body, {**bound, index: high})
                return replace(tree, body=body), (high, ONE) if isinstance(tree, Vector) else shape
            case Identity(size):
                side = _canonical(size) if size else self.fresh()
                return tree, (side, side)
            case Matrix(rows):
                return self.blocks([[self.visit(block, bound) for block in row] for row in rows])
        parts_of = {child: self.visit(child, bound) for child in tree.children}
        shapes = [self.resolved(parts_of[child][1]) for child in tree.children]
        return self.operation(tree.map(lambda child: parts_of[child][0]), shapes)

    def operation(self, tree: Expr, shapes: list[Shape]) -> tuple[Expr, Shape]:
        rows, columns = first = shapes[0]
        match tree:
            case Pow(body, exponent) if exponent is TWO and (rows is ONE) != (columns is ONE):
                self.guess = "the square of a vector is its squared length"
                return Pow(call("norm", body), TWO), SCALAR
            case Pow() | Call("det" | "tr" | "sqrt" | "abs"):
                if isinstance(tree, Call) and tree.function == "abs" and columns is ONE is not rows:
                    return call("norm", *tree.arguments), SCALAR
                if isinstance(tree.children[0], Symbol) and first in map(self.resolved, self.apart):
                    self.guess = "the matrix is square"
                    self.apart = [pair for pair in self.apart if self.resolved(pair) != first]
                self.require(rows, columns)
                keeps = isinstance(tree, Pow) or tree.function == "sqrt"
                return tree, self.resolved(first) if keeps else SCALAR
            case Neg() | Div() | Call("E" | "sign"):
                return tree, first
            case At(_, variables):
                for variable, value in zip(shapes[1:], shapes[1 + len(variables) :], strict=False):
                    self.unite(variable[0], value[0])
                return tree, first
            case Call("transpose" | "pinv"):
                return tree, (columns, rows)
            case Call("Var" | "Cov" | "diag"):
                return tree, (rows, shapes[-1][0])
            case Call("inner"):
                self.require(rows, shapes[1][0])
            case Derivative():
                if SCALAR in shapes:
                    return tree, shapes[1] if first == SCALAR else first
                return tree, (self.fresh(), self.fresh())  # the core tries both layouts
        return tree, SCALAR

    def entry(self, entry: Entry, bound: dict[str, Expr]) -> tuple[Expr, Shape]:
        name, places = entry.name, entry.indexes
        if len(places) == 1 and self.kinds.known.get(key(entry), "scalar") != "scalar":
            # A sequence of vectors is the rows of a matrix; `x_j` is a column of X.
            design = stem(name) in "xX" and base(name) == name and "tilde" not in name
            name = "X" if design else emboldened(stem(name)) if "{" not in name else name
            axis = int(design and places[0] is Symbol("j"))
            shape, index = self.named(name, matrix=True), "k'"
            self.rows_of.add(name)
            self.measure(name, axis, places[0], bound)
            pair = (Symbol(index), places[0]) if axis else (places[0], Symbol(index))
            return Vector(Entry(name, pair), index, shape[1 - axis]), (shape[1 - axis], ONE)
        tabled = self.kinds.known.get("X") == "matrix" or self.kinds.named("x") != "scalar"
        if len(places) == 2 and name == "x" and (tabled or "X" in self.rows_of):
            name = "X"
            self.rows_of.add(name)
        for axis, place in enumerate(places[:2]):
            self.measure(name, axis, place, bound)
        return Entry(name, places), SCALAR

    def measure(self, name: str, axis: int, place: Expr, bound: dict[str, Expr]) -> None:
        if isinstance(place, Symbol) and place.name in bound:
            self.lengths.append((name, axis, bound[place.name]))

    def product(self, factors: list[tuple[Expr, Shape]]) -> tuple[Expr, Shape]:
        if factors[-1][0] is ZERO:  # of whatever shape is needed
            return ZERO, SCALAR
        trees: list[Expr] = []
        runs: list[Shape] = []
        for tree, shape in factors:
            rows, columns = self.resolved(shape)
            if runs and runs[-1][1] is ONE and rows is not ONE and columns is ONE:
                # `x_i β` has x_i as a row, and `u · v` is an inner product.
                row = isinstance(trees[-1], Vector) and any(map(is_running, leaves(trees[-1])))
                if row or self.dotted:
                    trees[-1], runs[-1] = trees[-1].T, (ONE, runs[-1][0])
            trees.append(tree)
            if (rows, columns) != SCALAR:
                if runs and (runs[-1][1] is ONE) == (rows is ONE):
                    self.require(runs[-1][1], rows)
                    rows = runs.pop()[0]
                if (rows, columns) != SCALAR:
                    runs.append((rows, columns))
        self.fits &= len(runs) < 2
        return Mul(tuple(trees)), (runs[0][0], runs[-1][1]) if runs else SCALAR

    def blocks(self, rows: list[list[tuple[Expr, Shape]]]) -> tuple[Expr, Shape]:
        totals = []
        for axis, lines in enumerate((rows, [list(column) for column in zip(*rows, strict=False)])):
            sides = []
            for line in lines:
                known = [shape[axis] for tree, shape in line if tree is not ZERO] or [ONE]
                for side in known:
                    self.require(known[0], side)
                sides.append(self.find(known[0]))
            several = len(sides) > 1 and any(map(_is_open, sides))
            totals.append(self.fresh() if several else _canonical(Add(tuple(sides))))
        return Matrix(tuple(tuple(tree for tree, _ in row) for row in rows)), (totals[0], totals[1])

    def finish(self, claim: Relation, givens: list[Relation | Noise], size: Expr) -> Shaped:
        arrays = {name: shape for name, shape in self.shapes.items() if name in self.bare}
        for name, axis, high in self.lengths:
            shape = self.shapes.get(name) if name in self.bare | self.rows_of else None
            if shape and not self.unite(shape[axis or shape[0] is ONE], high):
                self.guess = f"a sum runs over a part of {name}"
        if self.rows_of & self.bare:
            self.guess = "the rows of X are the x_i"
        used = claim.names.union(*(given.names for given in givens))
        taken = {self.find(side) for shape in self.shapes.values() for side in shape}
        order = sorted(self.shapes, key=lambda name: stem(name) not in _OBSERVED)
        sides = [self.shapes[name][axis] for axis in (0, 1) for name in order]
        for side in (*sides, *(Symbol(name) for name in sorted(used) if name[0] == _OPEN)):
            if _is_open(self.find(side)):
                # The letter that a formula leaves unexplained may be the number of columns.
                loose = [
                    x
                    for x in map(Symbol, "pkd")
                    if x in (claim.left, claim.right) or x in _addends(claim)
                ]
                spare = (x for x in map(Symbol, _SPARE_SIZES) if x.name not in used)
                letter = next(x for x in chain([size], loose, spare) if x not in taken)
                if letter in loose or (letter in leaves(claim) and order[0] not in _OBSERVED):
                    self.guess = f"{', '.join(letter.names)} is a size of the matrices"
                taken.add(letter)
                self.unite(side, letter)
        sizes = {name: self.find(Symbol(name)) for name in used if name[0] == _OPEN}

        def closed(side: Expr) -> Expr:
            return substitute(side, sizes) if sizes else side

        defined = {
            g.left for g in givens if isinstance(g, Relation) and isinstance(g.right, Matrix)
        }
        declarations = [
            Declaration(name, *self.resolved(shape))
            for name, shape in arrays.items()
            if Symbol(name) not in defined
        ]
        rest = (given.map(closed) for given in givens)
        return Shaped(claim.map(closed), (*declarations, *rest), self.fits, self.guess)


def _addends(claim: Relation) -> list[Expr]:
    terms = [term for node in claim.walk() if isinstance(node, Add) for term in node.terms]
    return [term.body for term in terms if isinstance(term, Neg)] if "n" in claim.names else []


def _is_open(size: Expr) -> bool:
    return isinstance(size, Symbol) and size.name[0] == _OPEN


def _canonical(size: Expr) -> Expr:
    try:
        return canonical_size(size)
    except Undecided:
        return size
