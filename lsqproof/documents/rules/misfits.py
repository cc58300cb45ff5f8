"""The sides that do not conform: by themselves, beside their neighbours, or in their scope."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, pairwise, takewhile
from typing import Literal

from lsqproof.documents.parsing import Row
from lsqproof.documents.rules.findings import Document
from lsqproof.documents.rules.neighbours import (
    Neighbours,
    extended,
    is_random,
    said_square,
    transposed_in,
)
from lsqproof.documents.rules.outline import everything, sides_of
from lsqproof.notation.customs import customary
from lsqproof.notation.editing import replaced
from lsqproof.notation.findings import describe_clash
from lsqproof.notation.names import is_capital
from lsqproof.notation.nodes import Dotted
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Identity,
    Matrix,
    Mean,
    Mul,
    Neg,
    Number,
    Pow,
    Relation,
    Sum,
    Symbol,
    Vector,
)
from lsqproof.proof.statement.shapes import SCALAR
from lsqproof.proof.verdicts import ShapeClash
from lsqproof.semantics.binding.roles import Bound
from lsqproof.semantics.discourse import EQUALS, Line
from lsqproof.semantics.kinds import Kind, key, kinds_alone
from lsqproof.semantics.names import (
    Named,
    base,
    bases_in,
    factors_of,
    inverted_grams,
    is_call,
    leaves,
    moments,
    names_in,
    terms_of,
    untransposed,
    variables_of,
)
from lsqproof.semantics.scope import without
from lsqproof.semantics.shapes import SQUARED, Misfit, Sizes, shaped, sizes_in
from lsqproof.semantics.shapes.forms import designs_in, has_gram, squares_in
from lsqproof.semantics.shapes.unifier import STRAINED
from lsqproof.semantics.unfolding import Unfolding
from lsqproof.semantics.values import REMEMBERED

_KINDS: tuple[Kind, ...] = ("scalar", "column", "row", "matrix")
_ARITHMETIC = {Relation, Number, Add, Neg, Mul, Div, Pow, Sum, Mean, Derivative}
_OPERATOR_NAME = re.compile(r"\\mathrm\{[a-z]{3,}\}")
_ADJOINT = re.compile(r"\^[\s{]*(H\b|\\dagger)")
_PRIME = re.compile(r"'|\\prime")
_TRANSPOSE = re.compile(r"\^[\s{]*(\\(math\w+|text\w*|rm|sf)[\s{]*)?(T\b|\\top|\\intercal)")


@dataclass(frozen=True)
class Fault:
    row: Row
    side: int
    misfit: Misfit
    basis: Literal["formula", "neighbours", "scope"]
    sure: bool
    witness: str = ""  # another line that shows it

    @property
    def identity(self) -> object:
        return self.misfit.operation, tuple(tree for tree, _ in self.misfit.parts)

    @property
    def names(self) -> frozenset[str]:
        return bases_in(*(tree for tree, _ in self.misfit.parts))

    @property
    def is_weak(self) -> bool:
        """Whether the names may well have other shapes here than they have elsewhere."""
        misfit = self.misfit
        if misfit.operation == "add":
            return self.basis != "formula" and any(shape == SCALAR for _, shape in misfit.parts)
        return self.basis == "scope" and misfit.operation == "multiply" and not misfit.certain

    @property
    def reason(self) -> str:
        clash = describe_clash(ShapeClash(self.misfit.operation, *self.misfit.parts))
        return f"{clash}; compare {self.witness}" if self.witness else clash


def faults_in(document: Document) -> list[Fault]:
    neighbours = Neighbours(document)
    # Where transposes have a mark of their own, a prime makes a new name.
    marked = {bound.scope.section for bound, row in document if _TRANSPOSE.search(row.text)}
    faults: list[Fault] = []
    for bound, row in document:
        named = any("'" in name for name in bound.line.written)
        primed = bound.scope.section in marked and _PRIME.search(row.text) and not named
        if not (primed or bound.line.times or bound.line.partial):
            faults += _Examination(bound, row, neighbours).faults()
    return faults


@dataclass(frozen=True)
class _Examination:
    bound: Bound
    row: Row
    neighbours: Neighbours

    def faults(self) -> Iterator[Fault]:
        """Each side that fits in no reading."""
        line, faulty = self.bound.line, -1
        for k, readings in enumerate(line.sides):
            compound = all(tree.children and not isinstance(tree, Named) for tree in readings)
            trials = [[Relation(tree, "=", ZERO) for tree in readings if compound]]
            if k and line.signs[k - 1] in EQUALS and faulty != k - 1:
                trials.append([Relation(x, "=", y) for x in line.sides[k - 1] for y in readings])
            for relations in filter(None, trials):
                found = list(takewhile(bool, (self._fault(k, r) for r in relations)))
                if len(found) == len(relations) and found[0]:
                    faulty = k
                    yield found[0]
                    break

    def _fault(self, side: int, relation: Relation) -> Fault | None:
        linked = relation.right is not ZERO
        if linked and self.bound.roles[side - 1].gives_meaning:
            return None  # a name with a new meaning may take a new shape
        if relation.names & self.bound.kinds.presumed:
            return None
        tests = [self._by_itself]
        # A rule for derivatives by a matrix is about any matrix, whatever letter it borrows.
        if all(self.bound.kinds.named(name) != "matrix" for name in variables_of(relation)):
            tests += self._in_scope, self._beside_neighbours
        faults = [fault for test in tests if (fault := test(side, relation))]
        if any(self._may_hold_call(f.misfit) or self._is_of_letter_i(f.misfit) for f in faults):
            return None
        faults = [fault for fault in faults if fault.sure or self._is_familiar(fault, relation)]
        sure = [fault for fault in faults if fault.sure]
        firm = [fault for fault in faults if fault.basis != "scope"]
        return next(iter(sure or firm or faults), None)

    def _is_familiar(self, fault: Fault, relation: Relation) -> bool:
        """Other mathematics reuses its letters freely, and has conjugates and maps of entries."""
        bound = self.bound
        if bound.scope.is_about_fit(relation) or inverted_grams(relation):
            return True
        conjugated = "complex" in bound.scope.marks or _ADJOINT.search(self.row.text)
        mapped = any(
            is_call(tree, "sin", "cos", "exp", "log") and tree.names & bound.line.bold
            for tree, _ in fault.misfit.parts
        )
        return not (conjugated or mapped) and (fault.basis == "formula" or not bound.wording.past)

    def _is_of_letter_i(self, misfit: Misfit) -> bool:
        """With no matrix beside it, I may count points or name an integral."""
        trees = [tree for tree, _ in misfit.parts]
        named = (x for tree in trees for x in leaves(tree))
        alone = all(self.bound.kinds.of(x) == "scalar" for x in named)
        return alone and any(isinstance(x, Identity) for tree in trees for x in tree.walk())

    def _may_hold_call(self, misfit: Misfit) -> bool:
        """Whether a factor may be a function, as in `f(x)` and `\\operatorname{nullity} T`."""
        trees = [tree for tree, _ in misfit.parts]
        factors = [x for tree in trees for _, term in terms_of(tree) for x in factors_of(term)[:-1]]
        factors += trees[:1] if misfit.operation == "multiply" else []
        parts = [*(x for side in sides_of(self.row.text) for x in everything(side))]
        called = {before.text for before, after in pairwise(parts) if after.text == "("}
        return any(
            _OPERATOR_NAME.fullmatch(name) or (name in called and customary(name, "always called"))
            for name in (x.name for x in factors if isinstance(x, Symbol))
        )

    def _by_itself(self, side: int, relation: Relation) -> Fault | None:
        """It conforms for no sizes, whatever kind of thing any one of its names is."""
        line, kinds = self.bound.line, self.bound.kinds
        sizes = Sizes(kinds, line.size, dotted=line.dotted)
        if not _misfit(relation, sizes):
            return None
        sizes = replace(sizes, square=self._square_grams(relation))
        misfit = _misfit(relation, sizes)
        if misfit is None or any(_excuses(relation, sizes)):
            return None
        own = _misfit(relation, replace(sizes, kinds=kinds_alone(line)))
        if own is None:
            return None
        arrays = all(shape != SCALAR for _, shape in misfit.parts)
        # A factor of the design, such as the D of an SVD, may be square unsaid.
        grams = inverted_grams(relation)
        oblong = set(filter(self._is_design, grams)) - self.neighbours.square(self.bound)
        regardless = _misfit(relation, replace(sizes, square=grams - oblong))
        sure = own.certain and arrays and regardless is not None
        return Fault(self.row, side, misfit, "formula", sure)

    def _square_grams(self, relation: Relation) -> set[str]:
        """The R of `(Rᵀ R)⁻¹ = R⁻¹ R⁻ᵀ`."""
        return set(filter(self._may_be_square, inverted_grams(relation)))

    def _may_be_square(self, name: str) -> bool:
        """Whether its section uses it as square. A design is square only if words may say so."""
        bound = self.bound
        worded = name in said_square(bound.scope) or bool(bound.wording.caveats)
        return name in self.neighbours.square(bound) and (worded or not self._is_design(name))

    def _is_design(self, name: str) -> bool:
        scope = self.bound.scope
        fitted = (model for model in scope.models if model.noise or scope.objective)
        modelled = any(name in model.signal.names for model in fitted)
        return modelled or customary(name, "design")

    def _beside_neighbours(self, side: int, relation: Relation) -> Fault | None:
        """It does not conform for the shapes that the formulas around it need."""
        bound, line = self.bound, self.bound.line
        if bound.wording.changes or all(bound.kinds.of(x) == "scalar" for x in leaves(relation)):
            return None
        habits = self.neighbours.habits(bound, relation)
        sizes = Sizes(
            bound.kinds,
            line.size,
            square=self._square_grams(relation),
            designs=habits.oblong,
            ties=list(habits.ties),
            inner=habits.inner,
            dotted=line.dotted,
        )
        misfit = _misfit(relation, sizes)
        if misfit is None or self._is_excused(relation, sizes):
            return None
        if is_random(relation) or _may_be_of_numbers(relation, line):
            return None
        names = names_in(*(tree for tree, _ in misfit.parts))
        witnesses = chain(
            (where for tie, where in habits.ties.items() if tie.names <= names),
            habits.inner.values(),
            habits.oblong.values(),
        )
        witness = next((where for where in witnesses if where != line.where), "")
        sure = misfit.certain and self._is_of_model(relation, misfit)
        return Fault(self.row, side, misfit, "neighbours", sure, witness)

    def _is_of_model(self, relation: Relation, misfit: Misfit) -> bool:
        """Whether it is about the design and the response of a problem that is known."""
        scope = self.bound.scope
        names = bases_in(*(tree for tree, _ in misfit.parts))
        own = names <= scope.understood and bases_in(*self.bound.line.trees[:1]) <= scope.understood
        grams = inverted_grams(relation) & names
        return own and any(map(self._is_design, grams)) and not self.bound.wording.caveats

    def _in_scope(self, side: int, relation: Relation) -> Fault | None:
        """It does not conform with the definitions, the model and the stated sizes."""
        bound, scope, line = self.bound, self.bound.scope, self.bound.line
        has_arrays = scope.declared or set(bound.kinds.known.values()) - {"scalar"}
        if not has_arrays and _is_of_numbers(relation, Sizes(bound.kinds, line.size)):
            return None
        unfolding, whole, sizes = _unfolded(bound, relation)
        if squares := self._square_grams(whole) - sizes.declared.keys():
            sizes = replace(sizes, square={*sizes.square, *squares})
        if any(map(self._may_be_square, sizes.designs)):
            sizes = replace(sizes, designs=[x for x in sizes.designs if not self._may_be_square(x)])
        if (misfit := _misfit(whole, sizes)) is None:
            return None
        if any(_misfit(Relation(formula, "=", ZERO), sizes) for formula in unfolding.folded):
            return None  # the fault is in a definition
        parts = tuple((replaced(tree, unfolding.folded), shape) for tree, shape in misfit.parts)
        misfit = replace(misfit, parts=parts)
        by_custom = any(warrant.sort != "stated" for warrant in unfolding.warrants)
        of = bound.kinds.of
        reused = any(of(formula) != of(name) for formula, name in unfolding.folded.items())
        if by_custom or reused or self._is_loose(relation, misfit, unfolding):
            return None
        if self._is_excused(whole, sizes):
            return None
        matrices = (x for x in leaves(whole) if bound.kinds.of(x) == "matrix")
        stated = bool(scope.sized) and all(x.name in scope.sized for x in matrices)
        fresh = all(warrant.section == scope.section for warrant in unfolding.warrants)
        arrays = len(parts) > 1 and all(shape != SCALAR for _, shape in parts)
        # In the normal equations, a stated size is as likely to be wrong as the formula.
        standard = designs_in(relation, bound.kinds) or any(map(has_gram, line.trees))
        sure = (
            misfit.certain
            and stated
            and fresh
            and not standard
            and arrays
            and not bound.wording.changes
        )
        sure &= misfit.operation == "multiply" or not _PRIME.search(self.row.text)
        # A vector in ℝᵈ may be a row, and may be broadcast.
        vectors = [ONE in shape for _, shape in parts]
        sure &= vectors != [True, False] and not (misfit.operation == "add" and any(vectors))
        if bound.wording.caveats and not sure:
            return None
        return Fault(self.row, side, misfit, "scope", sure)

    def _is_loose(self, relation: Relation, misfit: Misfit, unfolding: Unfolding) -> bool:
        """Whether a name in it may have a meaning here that it did not have before."""
        scope, kinds = self.bound.scope, self.bound.kinds
        # Random variables share their letters with data.
        modelled = frozenset() if moments(relation) else scope.understood
        named = (x for tree, _ in misfit.parts for x in leaves(tree) if isinstance(x, Named))
        return not all(
            key(x) in kinds.firm or base(x.name) in modelled or x in unfolding.folded.values()
            for x in named
            if kinds.of(x) != "scalar"
        )

    def _is_excused(self, relation: Relation, sizes: Sizes) -> bool:
        """Whether one name may be of another kind than we took it for."""
        bound, scope = self.bound, self.bound.scope
        for name, kind in _excuses(relation, sizes):
            shown = name in bound.kinds.firm or base(name) in scope.understood
            indexed_matrix = kind == "matrix" and is_capital(name) and name.endswith("_")
            if indexed_matrix or not shown:
                return True
            array = name in bound.kinds.firm or self._is_design(name)
            modelled = kind == "scalar" and array and name in scope.understood
            stated = modelled or name.rstrip("_") in scope.sized
            if not (stated or self.neighbours.object_to(bound, relation, name, kind)):
                return True
        return False


@lru_cache(maxsize=REMEMBERED)
def _unfolded(bound: Bound, relation: Relation) -> tuple[Unfolding, Relation, Sizes]:
    scope, line = bound.scope, bound.line
    frozen = variables_of(relation) | scope.unknowns
    unfolding = Unfolding(scope, bound.kinds, line.size, frozen=frozen)
    whole = relation.map(unfolding)
    sizes = sizes_in(unfolding, whole.names, line.dotted, lasting=False)
    return unfolding, whole, replace(sizes, declared=without(sizes.declared, extended(whole)))


def _misfit(relation: Relation, sizes: Sizes) -> Misfit | None:
    if _is_of_numbers(relation, sizes):
        return None
    fit = shaped([relation], sizes)
    if fit.misfit is None or SQUARED in fit.guesses or _is_licensed(fit.misfit):
        return None
    return fit.misfit


def _is_of_numbers(relation: Relation, sizes: Sizes) -> bool:
    """Then it has no shapes to clash, as most formulas have not."""
    return relation.names.isdisjoint(sizes.declared) and all(
        type(node) in _ARITHMETIC or (isinstance(node, Named) and sizes.kinds.of(node) == "scalar")
        for node in relation.walk()
    )


def _is_licensed(misfit: Misfit) -> bool:
    """Whether authors write this on purpose."""
    trees, operation = [tree for tree, _ in misfit.parts], misfit.operation
    bodies = {untransposed(term) for tree in trees for _, term in terms_of(tree)}
    # `aᵀ = a` says that a is a number, or symmetric; and in `x − x′` the prime is no transpose.
    mirrored = len(trees) > 1 and len(bodies) == 1 and operation != "multiply"
    # Gradients are rows or columns to taste, and brackets after one may hold its argument.
    ends = (factors_of(body)[end] for body in bodies for end in (0, -1))
    sloped = operation != "equate" and any(isinstance(end, Derivative) for end in ends)
    lists = (node for tree in trees for node in tree.walk() if isinstance(node, Matrix | Vector))
    cells = (cell for node in lists for cell in node.children if isinstance(cell, Named))
    blocks = any(is_capital(cell.name) and len(cell.children) < 2 for cell in cells)
    joined = operation == "stack" and all(isinstance(tree, Named) for tree in trees)
    turned = isinstance(trees[0], Call) and isinstance(untransposed(trees[0]), Named)
    number = turned and operation == "equate" and misfit.parts[1][1] == SCALAR
    points = operation == "multiply" and all(map(_is_point, trees))  # a list with no commas
    return mirrored or number or sloped or blocks or joined or points


def _is_point(tree: Expr) -> bool:
    return isinstance(tree, Matrix) and set(map(len, tree.rows)) == {1}


def _excuses(relation: Relation, sizes: Sizes) -> Iterator[tuple[str, Kind]]:
    """Each other kind for one name that makes the formula fit."""
    transposed, grams = transposed_in(relation), inverted_grams(relation)
    squares = {name for name in squares_in(relation) if sizes.kinds.named(name) == "matrix"}
    items = {
        x for node in relation.walk() if isinstance(node, Vector | Dotted) for x in leaves(node)
    }
    for name in dict.fromkeys(
        key(x) for x in leaves(relation) if isinstance(x, Named) and x not in items
    ):
        for kind in _KINDS:
            needed = transposed if kind == "scalar" else () if kind == "matrix" else squares
            ruled_out = name in needed or name in grams
            if not ruled_out and kind != sizes.kinds.named(name):
                fit = shaped([relation], replace(sizes, kinds=sizes.kinds.but(name, kind)))
                vectors = (d.name for d in fit.declarations if ONE in d.children)
                narrowed = kind == "matrix" and name in vectors  # so it is no matrix after all
                if not (fit.misfit or narrowed or fit.obstacle in STRAINED):
                    yield name, kind


def _may_be_of_numbers(relation: Relation, line: Line) -> bool:
    """The terms of sums share their letters with the arrays of the data."""
    nodes = list(relation.walk())
    marked = any(isinstance(n, Call) and n.function in ("transpose", "norm") for n in nodes)
    return any(isinstance(node, Sum | Mean) for node in nodes) and not (marked or line.bold)
