"""How wide TeX will set a formula, in points at 10 pt. The estimate errs on the wide side."""

import re
from functools import lru_cache
from itertools import pairwise

from lsqproof.notation.latex import latex
from lsqproof.proof.expressions import (
    Add,
    Apply,
    Call,
    Derivative,
    Div,
    Entry,
    Expr,
    Matrix,
    Mean,
    Mul,
    Neg,
    Number,
    Pow,
    Sum,
    Symbol,
)

LINE = 340.0  # the text of LaTeX's article class is 345 points wide
SIGN = 13.4
_SCRIPT = 0.82
_BRACKETS = 9.5
_DOT = 7.5
_DECORATION = re.compile(r"\\(?:math[a-z]+|text|hat|bar|tilde|overline|boldsymbol)\b|[{}^_]")
_AROUND = {"transpose": 7.0, "pinv": 7.0, "sqrt": 11.0, "abs": 7.0, "norm": 11.0}


def _name(name: str) -> float:
    letters = re.findall(r"\\[A-Za-z]+|\\?.", _DECORATION.sub("", name))
    return sum(
        9 if c[-1:].isupper() or c in "mw" else 6.5 if c[0] == "\\" else 5.6 for c in letters
    )


def is_word(*factors: Expr) -> bool:
    """Whether any of them has a name of several letters."""
    return any("mathrm" in name for factor in factors for name in factor.names)


@lru_cache(maxsize=1 << 14)
def width(tree: Expr, inner: bool = False) -> float:
    """`inner` is for a fraction or a matrix, where the limits of a sum stand beside it."""

    def bracketed(part: Expr, *kinds: type) -> float:
        return width(part, inner) + _BRACKETS * isinstance(part, (Add, Neg, *kinds))

    match tree:
        case Number(value):
            return 5.0 * len(latex(tree) if value.denominator > 1 else str(value))
        case Symbol(name):
            return _name(name)
        case Entry(name, indexes):
            return _name(name) + _SCRIPT * sum(map(width, indexes)) + 2.4 * (len(indexes) - 1)
        case Add(terms):
            plain = (term.body if isinstance(term, Neg) else term for term in terms[1:])
            return width(terms[0], inner) + sum(12.3 + bracketed(term) for term in plain)
        case Neg(body):
            return 9.5 + bracketed(body)
        case Mul(factors):
            dots = sum(isinstance(b, Number) or is_word(a, b) for a, b in pairwise(factors))
            return sum(map(bracketed, factors)) + _DOT * dots + 1.7 * isinstance(factors[-1], Sum)
        case Div(numerator, denominator):
            return 2.4 + max(width(numerator, True), width(denominator, True))
        case Pow(base, exponent):
            return bracketed(base, Sum, Div, Mul) + _SCRIPT * width(exponent, True)
        case Sum(body):
            return (27.0 if inner else 16.5) + bracketed(body)
        case Mean(body):
            return width(body, inner)
        case Derivative(body, variable):
            return max(width(body, True), width(variable)) + (
                20 if isinstance(body, Derivative) else 9
            )
        case Matrix(rows):
            cells = (
                max(width(cell, True) for cell in column) for column in zip(*rows, strict=True)
            )
            return sum(cells) + 10 * len(rows[0]) + 4
        case Call(function, arguments):
            around = _AROUND.get(function, 12 + 5.5 * len(function))
            return around + sum(bracketed(argument, Mul) for argument in arguments)
        case Apply(name, arguments):
            return _name(name) + 4 + sum(4.5 + width(argument) for argument in arguments)
    return 9 + sum(width(child, inner) for child in tree.children)
