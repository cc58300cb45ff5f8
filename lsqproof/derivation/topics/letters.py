"""The letters and the shorthand that the topics share."""

from collections.abc import Sequence

from lsqproof.derivation.trees import matrix
from lsqproof.notation.editing import replaced
from lsqproof.proof.expressions import (
    ONE,
    Declaration,
    Entry,
    Expr,
    Identity,
    Matrix,
    Mean,
    Sum,
    Symbol,
    Vector,
    call,
    number,
)

n, m, X, x, y = map(Symbol, "nmXxy")
x_i, y_i = (Entry(name, (Symbol("i"),)) for name in "xy")
x_bar, y_bar = (Mean(entry, "i", n) for entry in (x_i, y_i))
identity = Identity()
ones = Vector(ONE, "i", n)
line_design = Matrix(((x, ones),))
gram = X.T * X


def shaped(letter: Symbol, rows: Expr, columns: Expr = ONE) -> Declaration:
    return Declaration(letter.name, rows, columns)


def inverse(square: Expr) -> Expr:
    return square**-ONE


def squared_norm(vector: Expr) -> Expr:
    return call("norm", vector) ** 2


def over_points(body: Expr) -> Expr:
    return Sum(body, "i", ONE, n)


estimator = inverse(gram) * X.T * y


def estimator_of(columns: Sequence[Expr], outputs: Expr) -> list[Expr]:
    """The entries of the estimator, for a design with these columns."""
    design = matrix([[Vector(entry, "i", n) for entry in columns]])
    vector = replaced(estimator, {X: design, y: Vector(outputs, "i", n)})
    places = range(len(columns))
    return [matrix([[number(j == place) for j in places]]) * vector for place in places]
