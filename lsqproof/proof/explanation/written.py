"""Expanded trees, put back into their author's terms."""

from dataclasses import replace

from lsqproof.proof.expressions import (
    ZERO,
    Expr,
    Symbol,
)
from lsqproof.proof.statement.expansion import Expansion
from lsqproof.proof.statement.trees import BOUND, Binder, Held, Within, Zeros


def as_written(expansion: Expansion, tree: Expr) -> Expr:
    """An expanded tree with its definitions folded up and its indexes under their own names."""
    done: dict[tuple[Expr, bool], Expr] = {}

    def visit(node: Expr, fold: bool) -> Expr:
        if (node, fold) not in done:
            known = expansion.written.get(node) if fold and node.children else None
            match known or node:
                case Held(body) | Within(body, _):
                    result = visit(body, fold)
                case Zeros():
                    result = ZERO
                case Symbol(name):
                    result = Symbol(name.rstrip(BOUND).rstrip("*").replace("noise", "i"))
                case other:
                    result = other.map(lambda child: visit(child, fold and not known))
                    if isinstance(result, Binder):
                        result = replace(result, index=result.index.rstrip(BOUND))
            done[node, fold] = result
        return done[node, fold]

    return visit(tree, True)
