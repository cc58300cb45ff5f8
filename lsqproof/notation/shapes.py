"""A guess at a formula's shape, where its reading depends on it. The core checks shapes."""

from collections.abc import Mapping

from lsqproof.proof.expressions import (
    ONE,
    Add,
    At,
    Call,
    Derivative,
    Div,
    Expr,
    Identity,
    Matrix,
    Mul,
    Neg,
    Pow,
    Sum,
    Symbol,
    Vector,
    number,
)
from lsqproof.proof.statement.shapes import SCALAR
from lsqproof.proof.verdicts import Shape


def guess_shape(node: Expr, shapes: Mapping[str, Shape]) -> Shape | None:
    """None where there is no telling. An undeclared name is a scalar."""
    match node:
        case Symbol(name):
            return shapes.get(name, SCALAR)
        case Neg(body) | Div(body, _) | Pow(body, _) | Sum(body) | At(body) | Call("E", (body,)):
            return guess_shape(body, shapes)
        case Add(terms):
            found = [guess_shape(term, shapes) for term in terms]
            scalar = None if None in found else SCALAR
            return next((shape for shape in found if shape not in (None, SCALAR)), scalar)
        case Mul(factors):
            return _product_shape([guess_shape(factor, shapes) for factor in factors])
        case Call("transpose" | "pinv", (body,)):
            shape = guess_shape(body, shapes)
            return shape and (shape[1], shape[0])
        case Call("diag" | "Var" | "Cov", arguments):
            first, last = guess_shape(arguments[0], shapes), guess_shape(arguments[-1], shapes)
            return first and last and (first[0], last[0])
        case Derivative(body, variable):
            return guess_shape(variable, shapes) if guess_shape(body, shapes) == SCALAR else None
        case Identity(size):
            return None if size is None else (size, size)
        case Vector(_, _, size):
            return size, ONE
        case Matrix(rows):
            sides = []
            for axis, line in enumerate(([row[0] for row in rows], rows[0])):
                blocks = [guess_shape(block, shapes) for block in line]
                if len(line) == 1 and blocks[0]:
                    sides.append(blocks[0][axis])
                elif all(block and block[axis] is ONE for block in blocks):
                    sides.append(number(len(line)))
            return (sides[0], sides[1]) if len(sides) == 2 else None
    return SCALAR


def _product_shape(factors: list[Shape | None]) -> Shape | None:
    stack: list[Shape] = []
    for shape in factors:
        if shape is None:
            continue
        while stack and shape != SCALAR and stack[-1][1] is shape[0]:
            shape = stack.pop()[0], shape[1]
        if shape != SCALAR:
            stack.append(shape)
    if not stack:
        return None if None in factors else SCALAR
    return stack[0][0], stack[-1][1]
