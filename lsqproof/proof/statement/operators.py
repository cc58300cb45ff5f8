"""Norms, powers, covariances and gradients, written with the few operations that the core has."""

from fractions import Fraction

from lsqproof.proof.expressions import (
    ONE,
    TWO,
    Call,
    Derivative,
    Div,
    Entry,
    Expr,
    Function,
    Identity,
    Mul,
    Neg,
    Number,
    Pow,
    Sum,
    Symbol,
    Vector,
    call,
    number,
)
from lsqproof.proof.statement.shapes import FLOATING, SCALAR, Shapes
from lsqproof.proof.statement.trees import component, unit_vector, unused
from lsqproof.proof.verdicts import Undecided

HIGHEST_MATRIX_POWER = 16


def constant(tree: Expr) -> Fraction | None:
    """The value of a number written with signs and fractions."""
    match tree:
        case Number(value):
            return value
        case Neg(body) if (inner := constant(body)) is not None:
            return -inner
        case Div(top, bottom) if (a := constant(top)) is not None and (b := constant(bottom)):
            return a / b
    return None


def power(shapes: Shapes, base: Expr, exponent: Expr) -> Expr:
    value = constant(shapes.scalar("an exponent", exponent))
    if shapes.of(base) == SCALAR:
        if value is None:
            return Pow(base, exponent)
        if isinstance(base, Call) and base.function == "sqrt" and value % 2 == 0:
            (inner,) = base.arguments
            if _is_squared_norm(inner):
                return Pow(inner, number(value / 2))
        return Pow(base, Number(value))
    rows, columns = shapes.of(base)
    if value is not None and value > 0 and ONE in (rows, columns):
        raise Undecided("a power of a vector has several meanings")
    if shapes.of(base) != FLOATING:
        shapes.square("invert" if value == -1 else "raise to a power", base)
    if value is None or value.denominator > 2 or abs(value) > HIGHEST_MATRIX_POWER:
        raise Undecided("this power of a matrix is outside the theory")
    if not value:
        return Identity() if shapes.of(base) == FLOATING else Identity(rows)
    factor = base if value.denominator == 1 else call("sqrt", base)
    factor = factor if value > 0 else Pow(factor, number(-1))
    return shapes.product([factor] * abs(value.numerator))


def _is_squared_norm(tree: Expr) -> bool:
    inner = tree.arguments[0] if isinstance(tree, Call) and tree.function == "tr" else tree
    return isinstance(inner, Mul) and inner.factors == (inner.factors[-1].T, inner.factors[-1])


def function(shapes: Shapes, name: Function, arguments: list[Expr]) -> Expr:
    if len(arguments) != (2 if name in ("inner", "delta") else 1) and name != "Cov":
        raise Undecided(f"{name} has the wrong number of arguments")
    first, last = arguments[0], arguments[-1]
    scalar = shapes.of(first) == SCALAR
    if shapes.of(first) == FLOATING and name != "transpose":
        raise shapes.clash(name, first)
    match name:
        case "transpose" | "det" | "tr" | "diag" if scalar:
            return first
        case "transpose" | "rank" | "pinv" | "E":
            return call(name, first)
        case "abs" | "norm" | "norm1" | "frobenius" if scalar:
            return call("abs", first)
        case "abs" if ONE in shapes.of(first):
            raise Undecided("bars round a vector have several meanings")
        case "abs" | "det":
            return call("det", shapes.square("take the determinant of", first))
        case "tr":
            return call("tr", shapes.square("take the trace of", first))
        case "diag":
            return call("diag", shapes.column("diag", first))
        case "norm":
            vector = shapes.column("the spectral norm", first)
            return call("sqrt", vector.T * vector)
        case "frobenius":
            return call("sqrt", call("tr", Mul((first.T, first))))
        case "norm1":
            vector, index = shapes.column("the 1-norm", first), unused("k", first)
            size = shapes.of(vector)[0]
            return Sum(call("abs", component(vector, Symbol(index), size)), index, ONE, size)
        case "inner":
            u, v = (shapes.column("an inner product", part) for part in arguments)
            return shapes.product([u if scalar else u.T, shapes.alike("multiply", (u, v))[1]])
        case "Var" | "Cov":
            u, v = (shapes.column("a covariance", part) for part in (first, last))
            row = function(shapes, "transpose", [v])
            means = shapes.product([call("E", u), call("E", row)])
            return call("E", shapes.product([u, row])) - means
    return Call(name, tuple(shapes.scalar(name, argument) for argument in arguments))


def derivative(shapes: Shapes, body: Expr, variable: Expr, by_rows: bool) -> Expr:
    """Any derivative from those by one scalar. `by_rows` gives a Jacobian a row per component."""
    match variable:
        case Pow(base, exponent) if exponent is TWO and shapes.of(base) == SCALAR:
            return Derivative(body, base) / (TWO * base)
        case Call("transpose", (inner,)) if shapes.of(body) == SCALAR:
            return derivative(shapes, body, inner, True).T
        case Call("transpose", (inner,)):
            return derivative(shapes, body, inner, True)
        case Symbol(name) if shapes.of(variable) != SCALAR:
            rows, columns = shapes.of(variable)
        case _:
            return Derivative(body, variable)
    i, j = unused("r", body), unused("c", body)
    down, across = Symbol(i), Symbol(j)
    if shapes.of(body) == SCALAR and ONE in (rows, columns):
        gradient = Vector(
            Derivative(body, Entry(name, (down,))), i, columns if rows is ONE else rows
        )
        return gradient.T if rows is ONE else gradient
    if shapes.of(body) == SCALAR:
        column = Vector(Derivative(body, Entry(name, (down, across))), i, rows)
        return Sum(Mul((column, unit_vector(across, columns).T)), j, ONE, columns)
    if columns is not ONE or ONE not in shapes.of(body):
        raise Undecided("this derivative has more than two indexes")
    slope, unit = Derivative(body, Entry(name, (down,))), unit_vector(down, rows)
    if shapes.of(body)[0] is ONE:
        return Sum(Mul((unit, slope)), i, ONE, rows)
    jacobian = Sum(Mul((slope, unit.T)), i, ONE, rows)
    return jacobian if by_rows else jacobian.T
