"""A derivation while it is being written."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lsqproof.derivation.document import Display, StepChain, chain
from lsqproof.derivation.objectives.quadratic import Minimisation, Quadratic
from lsqproof.derivation.objectives.regression import SumOfSquares
from lsqproof.derivation.objectives.systems import System
from lsqproof.derivation.style import NoteStyle
from lsqproof.derivation.trees import Alphabet, accented, labelled, less, negative, numbered
from lsqproof.derivation.writer import Writer
from lsqproof.notation.editing import replaced
from lsqproof.notation.shapes import guess_shape
from lsqproof.proof.expressions import (
    ONE,
    ZERO,
    Add,
    Apply,
    Declaration,
    Derivative,
    Expr,
    Relation,
    Symbol,
)

MOST_SPELLED = 3  # up to this many unknowns, no expression stands in for another
MOST_DISPLAYED = 6  # beyond this many, the first and the last of a kind are written out


class Draft:
    """The writer, and the letters that later steps take over from earlier ones.

    With `compact`, each sum in the normal equations gets a short name.
    """

    def __init__(
        self,
        problem: Minimisation,
        style: NoteStyle,
        taken: Sequence[str] = (),
        error: str = "",
        compact: bool = False,
    ) -> None:
        self.alphabet = alphabet = Alphabet([*problem.names, problem.name, *taken, "i"])
        self.error = alphabet.fresh(error) if error else ""  # the user's letter comes before ours
        self.Q, self.compact = Symbol(problem.name or alphabet.fresh("Q J F")), compact
        multipliers, shapes = self._multipliers(problem)
        self.problem = problem
        self.quadratic = Quadratic(replace(problem, givens=(*problem.givens, *shapes)), multipliers)
        self.multiplier_shapes = shapes
        self.algebra, self.unknowns = self.quadratic.algebra, self.quadratic.unknowns
        self.parameters, self.m = problem.unknowns, len(self.unknowns)
        self.squares = SumOfSquares.of(self.quadratic)
        over_points = self.squares and self.quadratic.in_scalars and self.squares.is_over_points
        self.fit = self.squares if over_points else None
        # The function whose derivatives vanish.
        self.L = alphabet.symbol("L F") if multipliers else self.Q
        self.hats = {unknown: accented("hat", unknown) for unknown in self.unknowns}
        self.stationary = {u: Relation(Derivative(self.L, u), "=", ZERO) for u in self.unknowns}
        self.writer = Writer(style, Q=self.Q, L=self.L)
        self.writer.vocabulary["parameters"] = self.writer.listed(self.parameters)
        self.normal = self.quadratic.normal  # in short names, once they are defined
        self.A: Expr | None = None  # the name of its matrix
        self.abridged = self.quadratic.in_scalars and self.m > MOST_SPELLED
        self.d: Expr | None = None  # the name of the deviation
        self.meanings: dict[Expr, Expr] = {}  # of the names that stand for sums or matrices
        self.raw: dict[Expr, Expr] = {}  # the centred sums without their brackets
        self.centres: dict[Expr, Expr] = {}  # the means that have been defined

    def _multipliers(self, problem: Minimisation) -> tuple[list[Expr], list[Declaration]]:
        gaps = (less(constraint.left, constraint.right) for constraint in problem.constraints)
        shapes = [guess_shape(gap, problem.shapes) or (ONE, ONE) for gap in gaps]
        letter = self.alphabet.fresh(r"\lambda \mu \gamma \tau") if shapes else ""
        names = [Symbol(letter)] if len(shapes) == 1 else labelled(letter, len(shapes))
        pairs = zip(names, shapes, strict=True)
        return [*names], [
            Declaration(name.name, *shape) for name, shape in pairs if shape[0] is not ONE
        ]

    def at(self, function: Symbol, values: Mapping[Expr, Expr] | None = None) -> Expr:
        """With its arguments, while they are few."""
        return function if self.abridged else self._applied(function, values)

    def head(self, function: Symbol) -> Expr:
        """As it is defined. Its arguments show that all else in it is fixed."""
        return function if len(self.parameters) > MOST_DISPLAYED else self._applied(function)

    def _applied(self, function: Symbol, values: Mapping[Expr, Expr] | None = None) -> Expr:
        variables = self.unknowns if function is self.L else self.parameters
        return Apply(function.name, tuple((values or {}).get(u, u) for u in variables))

    def short(self, tree: Expr) -> Expr:
        """With the name of the deviation in its place, where it would be long."""
        if not (self.d and self.fit and (self.abridged or self.compact)):
            return tree
        return replaced(tree, {self.fit.deviation: self.d})

    def spelled(self, tree: Expr) -> Expr:
        """Free of the names that stand for sums and matrices."""
        while (plainer := replaced(tree, self.meanings)) is not tree:
            tree = plainer
        return tree

    def name(self, name: Symbol, value: Expr) -> StepChain:
        """Make a letter stand for a matrix in the algebra too."""
        if (shape := guess_shape(value, self.algebra.shapes)) and shape != (ONE, ONE):
            self.algebra.shapes[name.name] = shape
            if shape[0] is shape[1] and self.algebra.is_symmetric(value):
                self.algebra.symmetric.add(name)
        self.meanings[name] = value
        return chain(name, value)

    def abbreviated(self, system: System, inside: str, outside: str) -> System:
        """Define a numbered letter for each entry of the matrix, and another for the right side."""
        s, t = map(self.alphabet.fresh, (inside, outside))
        first = 0 if self.fit and self.fit.columns[0] is ONE else 1
        entries = dict.fromkeys(entry for row in system.matrix for entry in row if entry.names)
        names: dict[Expr, Expr] = {e: numbered(s, j) for j, e in enumerate(entries, first)}
        for j, entry in enumerate(system.right, first):
            if entry.names and Symbol(min(entry.names)) not in (entry, negative(entry)):
                names.setdefault(entry, numbered(t, j))
        self.writer.define(*(chain(name, entry) for entry, name in names.items()), packed=True)
        self.meanings |= {name: entry for entry, name in names.items()}
        return system.map(lambda entry: names.get(entry, entry))

    def deduce(self, system: System) -> None:
        """Show equations that follow, each from its own condition and any that were eliminated."""
        conditions = dict(self.stationary)
        own = [conditions.pop(unknown) for unknown in system.unknowns]
        equations = system.equations(self.algebra)
        self.writer.add(Display(tuple(equations)))
        for equation, condition in zip(equations, own, strict=True):
            self.writer.check(equation, given=[condition, *conditions.values()])

    def centre(self, variable: Expr) -> Expr:
        """Its mean, which is the weighted one if there are weights."""
        assert self.fit
        if variable is ONE or self.fit.weight is ONE:
            return self.fit.mean(variable)
        return self.centres.get(variable) or self.fit.total(variable) / self.fit.total()

    def at_hats(self, equation: StepChain) -> StepChain:
        return replace(equation, sides=tuple(replaced(s, self.hats) for s in equation.sides))


def brackets(*trees: Expr) -> set[Expr]:
    """Those that the algebra would otherwise open."""
    return {tree for tree in trees if isinstance(tree, Add)}
