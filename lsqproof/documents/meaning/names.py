"""Names and their families: β, β̂ and β* are three variants of one parameter."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

from lsqproof.notation.editing import rewritten
from lsqproof.notation.names import stem
from lsqproof.proof.expressions import (
    Apply,
    Call,
    Derivative,
    Entry,
    Expr,
    Mean,
    Mul,
    Node,
    Number,
    Pow,
    Product,
    Sum,
    Symbol,
    Vector,
)
from lsqproof.proof.statement.givens import unsquared

Leaf = Symbol | Entry | Apply
_N = TypeVar("_N", bound=Node)

_HAT = re.compile(r"\\hat\{((?:\\math[a-z]+\{\w+\})|[^{}]*)\}")
_ESTIMATED = re.compile(
    r"\^\{\*\}|[_^]\{(\\mathrm\{)?(?i:[ogw]?ls|mle?|mco|mnk|kq|ridge|opt|best|min)(?(1)\})\}"
)


@lru_cache(maxsize=4096)
def base(name: str) -> str:
    """The name without the marks of an estimate."""
    return _ESTIMATED.sub("", _HAT.sub(r"\1", name))


def hatted(name: str) -> str:
    letter = stem(name)
    return name.replace(letter, f"\\hat{{{letter}}}", 1) if base(name) == name else name


@lru_cache(maxsize=4096)
def leaves(tree: Node) -> tuple[Leaf, ...]:
    """The named things in a tree, less its indexes."""
    nodes = list(tree.walk())
    indexes = {node.index for node in nodes if isinstance(node, Sum | Product | Mean | Vector)}
    indexes.update(*(i.names for node in nodes if isinstance(node, Entry) for i in node.indexes))
    return tuple(
        node
        for node in nodes
        if isinstance(node, Leaf) and not (isinstance(node, Symbol) and node.name in indexes)
    )


def names_in(*trees: Node) -> set[str]:
    return {leaf.name for tree in trees for leaf in leaves(tree)}


def is_running(node: Node) -> bool:
    """Whether this is an entry such as `x_i`, and not such as `x_1`."""
    return isinstance(node, Entry) and any(index.names for index in node.indexes)


def target_of(side: Expr) -> Leaf | None:
    """The name that a definition with this left side would define."""
    leaf = unsquared(side)
    if isinstance(leaf, Apply):
        plain = all(isinstance(unsquared(part), Symbol | Entry) for part in leaf.arguments)
        distinct = len(set(leaf.arguments)) == len(leaf.arguments)
        return leaf if plain and distinct and leaf is side else None
    return leaf if isinstance(leaf, Symbol | Entry) and leaf.name != r"\pi" else None


def has_derivative(tree: Node) -> bool:
    return any(isinstance(node, Derivative) for node in tree.walk())


def moments(tree: Node) -> list[Call]:
    return [n for n in tree.walk() if isinstance(n, Call) and n.function in ("E", "Var", "Cov")]


@lru_cache(maxsize=4096)
def weight(tree: Node) -> int:
    """The number of nodes, not counting indexes and limits."""
    if isinstance(tree, Entry | Mean):
        return 1 if isinstance(tree, Entry) else weight(tree.body)
    children = tree.children[:1] if isinstance(tree, Sum | Product | Vector) else tree.children
    return 1 + sum(map(weight, children))


def renamed(tree: _N, names: Mapping[str, str]) -> _N:
    def change(node: Expr) -> Expr | None:
        if node.names.isdisjoint(names):
            return node
        if isinstance(node, Leaf) and node.name in names:
            return replace(node.map(lambda part: renamed(part, names)), name=names[node.name])
        return None

    return rewritten(tree, change) if names else tree


def is_example(tree: Node) -> bool:
    """Whether it holds numbers that only some data can explain."""
    return any(value > 6 or (2 * value).denominator > 1 for value in _coefficients(tree))


def unscaled(tree: Expr) -> Expr:
    """The sum in `c Σ …`, where the number c is a choice of scale and says nothing of the data."""
    match tree:
        case Mul((*scales, Sum() as total)) if not any(scale.names for scale in scales):
            return total
    return tree


def _coefficients(tree: Node) -> Iterator[Fraction]:
    if isinstance(tree, Number):
        yield tree.value
    elif not isinstance(tree, Entry):
        for child in tree.children[:1] if isinstance(tree, Pow | Sum | Product) else tree.children:
            yield from _coefficients(child)
