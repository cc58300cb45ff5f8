"""Names that are used as vectors or matrices and have no declared shape."""

from collections.abc import Sequence
from itertools import pairwise

from lsqproof.claims.conventions import defined_names
from lsqproof.notation.names import is_capital, stem
from lsqproof.notation.shapes import SCALAR, guess_shape
from lsqproof.proof.expressions import (
    Call,
    Declaration,
    Expr,
    Given,
    Mul,
    Neg,
    Noise,
    Pow,
    Relation,
    Symbol,
)
from lsqproof.proof.verdicts import Shape

_OF_ARRAYS = ("transpose", "det", "tr", "rank", "pinv", "norm", "norm1", "frobenius", "inner")
_VECTORS = (r"\beta", r"\theta", r"\varepsilon", r"\epsilon", *"bekruvwxyz")


def undeclared_arrays(claim: Relation, givens: Sequence[Given], bold: set[str]) -> list[str]:
    shapes: dict[str, Shape] = {
        g.name: (g.rows, g.columns) for g in givens if isinstance(g, Declaration)
    }
    known = {*shapes, *defined_names(givens), "N"}
    for given in [*givens, *givens]:
        if isinstance(given, Noise) and (shape := guess_shape(given.variance, shapes)) != SCALAR:
            known.add(given.variable.name)
            shapes.setdefault(given.variable.name, (shape[0] if shape else Symbol("n"), SCALAR[1]))
        elif isinstance(given, Relation) and isinstance(given.left, Symbol) and given.sign == "=":
            shape = guess_shape(given.right, shapes)
            if shape and shape != SCALAR:
                shapes.setdefault(given.left.name, shape)

    def is_open(node: object) -> bool:
        return isinstance(node, Symbol) and node.name not in known

    def is_open_capital(node: Expr) -> bool:
        return is_open(node) and all(is_capital(name) and "_" not in name for name in node.names)

    found: list[Expr] = []
    for node in (node for tree in (claim, *givens) for node in tree.walk()):
        match node:
            case Symbol(name) if name in bold:
                found.append(node)
            case Call(function, arguments) if function in _OF_ARRAYS:
                scalars = [a for a in arguments if guess_shape(a, shapes) == SCALAR]
                found += [
                    leaf
                    for a in scalars
                    for leaf in a.walk()
                    if isinstance(leaf, Symbol) and not a.names & shapes.keys()
                ]
            case Pow(base, Neg()) if is_open_capital(base):
                found.append(base)
            case Relation(left, "succ" | "succeq", _):
                found.append(left)
            case Mul(factors):
                for a, b in pairwise(factors):
                    after_array = guess_shape(a, shapes) not in (None, SCALAR)
                    if is_open_capital(a) and (
                        is_open_capital(b) or guess_shape(b, shapes) != SCALAR
                    ):
                        found.append(a)
                    if ((after_array or is_open_capital(a)) and is_open_capital(b)) or (
                        after_array and isinstance(b, Symbol) and stem(b.name) in _VECTORS
                    ):
                        found.append(b)
    bound = frozenset().union(*(tree.names for tree in (claim, *givens)))
    return list(
        dict.fromkeys(
            n.name for n in found if isinstance(n, Symbol) and is_open(n) and n.name in bound
        )
    )
