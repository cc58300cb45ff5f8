"""Sums of squares, and the misfits that lack their square, known by their form alone."""

from lsqproof.notation.customs import customary
from lsqproof.proof.expressions import TWO, Add, Call, Div, Expr, Mul, Pow, Sum
from lsqproof.semantics.names import factors_of, is_numeric, names_in, product, terms_of


def is_difference(tree: Expr) -> bool:
    return isinstance(tree, Add) and any(negated for negated, _ in terms_of(tree))


def _is_count(tree: Expr) -> bool:
    return is_numeric(tree) or all(customary(name, "sample size") for name in tree.names)


def unscaled(tree: Expr) -> Expr:
    match tree:
        case Div(top, bottom) if _is_count(bottom):
            return unscaled(top)
        case Mul((first, *rest)) if _is_count(first):
            return unscaled(product(tuple(rest)))
    return tree


def is_sum_of_squares(tree: Expr) -> bool:
    match unscaled(tree):
        case Add(terms):
            return all(map(is_sum_of_squares, terms))
        case Sum(body):
            return is_sum_of_squares(body)
        case Pow(_, exponent):
            return exponent is TWO
        case Mul() as whole:
            first, *rest = factors_of(whole)
            return len(rest) == 1 and first is rest[0].T
    return False


def unsquared_part(tree: Expr, signed: bool = True) -> Expr | None:
    """The length of a difference, if that or its sum is the whole tree; if `signed`, a summand."""
    match unscaled(tree):
        case Call("norm" | "frobenius", (gap,)) as length if is_difference(gap):
            return length
        case Sum(body) if signed and is_difference(body) and len(names_in(body)) > 1:
            return body
        case Sum(body):
            return unsquared_part(body, signed)
    return None
