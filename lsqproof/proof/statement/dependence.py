"""Names that custom makes functions of the parameters or of the noise.

The core takes an undefined name for a constant. For these that would be a misreading, so a
derivative or an expectation of one is refused.
"""

from collections.abc import Iterator

from lsqproof.proof.expressions import Call, Div, Entry, Expr, Symbol
from lsqproof.proof.statement.shapes import SCALAR, Shapes
from lsqproof.proof.statement.trees import Held
from lsqproof.proof.verdicts import Undecided

_RESIDUALS = {"e", "r", r"\varepsilon", r"\epsilon", r"\hat{y}", r"\hat{Y}"}
_OBJECTIVES = {*"EFJLQSf", r"\ell", r"\mathcal{L}"}
_DATA = {*"tTwxXyYz"}
_FIXED = {*"Xxijnp", r"\alpha", r"\beta", r"\theta", r"\mu", r"\sigma"}
_OBSERVED = {"y", "Y", "s", "R", "b"}
_ESTIMATES = (r"\hat", r"\tilde", r"\bar")
_WORDS = (r"\mathrm{RS", r"\mathrm{SS", r"\mathrm{MS", r"\mathrm{ESS", r"\mathrm{TSS")


def _varying_leaves(tree: Expr) -> Iterator[Symbol | Entry]:
    stack, seen = [tree], {tree}
    while stack:
        node = stack.pop()
        if isinstance(node, Symbol | Entry):
            yield node
        elif not (isinstance(node, Held) or (isinstance(node, Call) and node.function == "E")):
            stack += [child for child in node.children if child not in seen]
            seen.update(node.children)


def _is_derived(shapes: Shapes, leaf: Symbol | Entry) -> bool:
    objective = isinstance(leaf, Symbol) and leaf.name in _OBJECTIVES and shapes.of(leaf) == SCALAR
    return objective or leaf.name in _RESIDUALS or leaf.name.startswith(_WORDS)


def refuse_hidden_dependence(shapes: Shapes, body: Expr, variable: Symbol | Entry) -> None:
    leaves = list(_varying_leaves(body))
    absent = all(leaf.name != variable.name for leaf in leaves)
    # Beside running data, a lone letter is a parameter, whatever it is called.
    running = [leaf for leaf in leaves if leaf.names != {leaf.name}]
    counts = {node.denominator for node in body.walk() if isinstance(node, Div)}
    counts |= {side for shape in shapes.declared.values() for side in shape}
    for leaf in (leaf for leaf in leaves if leaf not in counts):
        if running and leaf not in running and shapes.of(leaf) == SCALAR and len(leaf.name) == 1:
            continue
        unexplained = absent and leaf in running and leaf.name not in _DATA
        if leaf.name != variable.name and (
            leaf is body or unexplained or _is_derived(shapes, leaf)
        ):
            raise Undecided(f"{leaf.name} may depend on {variable.name}, but is not defined")


def is_surely_fixed(tree: Expr, modelled: frozenset[str]) -> bool:
    return tree.names <= _FIXED | modelled


def may_be_random(shapes: Shapes, leaf: Symbol | Entry) -> bool:
    observed = leaf.name in _OBSERVED and (leaf.name != "R" or shapes.of(leaf) == SCALAR)
    return observed or leaf.name.startswith(_ESTIMATES) or _is_derived(shapes, leaf)
