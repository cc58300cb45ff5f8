"""What a reader of least squares takes for granted, stated as givens."""

import re
from collections.abc import Iterator, Sequence

from lsqproof.notation.names import stem
from lsqproof.proof.expressions import (
    ONE,
    TWO,
    ZERO,
    Add,
    Apply,
    Call,
    Declaration,
    Div,
    Entry,
    Expr,
    Given,
    Node,
    Noise,
    Pow,
    Relation,
    Symbol,
    call,
)
from lsqproof.proof.statement.givens import unsquared
from lsqproof.proof.verdicts import Counterexample

_CUSTOMARY = re.compile(r"\\hat|\\bar|\\mathrm\{\w*(SS|MS|SE)|[Ssr]_")


def _nodes(claim: Relation, givens: Sequence[Given]) -> Iterator[Node]:
    return (node for tree in (claim, *givens) for node in tree.walk())


def defined_names(givens: Sequence[Given]) -> set[str]:
    lefts = (unsquared(g.left) for g in givens if isinstance(g, Relation) and g.sign == "=")
    return {left.name for left in lefts if isinstance(left, Symbol | Entry | Apply)}


def signs(claim: Relation, givens: Sequence[Given]) -> list[Relation]:
    """Weights and standard deviations are positive, unless a given says otherwise."""
    relations = [given for given in givens if isinstance(given, Relation)]
    settled = {given.name for given in givens if isinstance(given, Declaration)}
    for given in relations:
        bare = [side for side in given.children if isinstance(side, Symbol | Entry)]
        settled |= {
            side.name
            for side in bare
            if given.sign[0] in "<>" or (given.sign == "=" and side is given.left)
        }
    nodes = list(_nodes(claim, givens))
    roots = {
        unsquared(given.left)
        for given in relations
        if given.sign == "=" and isinstance(given.left, Pow)
    }
    columns = {
        node.indexes[1]
        for node in nodes
        if isinstance(node, Entry) and len(node.indexes) == 2 and node.name in "xX"
    }
    divisors = {part for node in nodes if isinstance(node, Div) for part in node.denominator.walk()}
    noisy = any(isinstance(given, Noise) for given in givens)
    found = []
    for node in nodes:
        if isinstance(node, Entry) and node.name in ("w", r"\sigma") and len(node.indexes) == 1:
            usable = node.name not in settled and Symbol("w") not in nodes
            if (
                usable
                and node.indexes[0].names
                and node.indexes[0] not in columns
                and (node.name == "w" or node in divisors or noisy)
            ):
                found.append(Relation(Entry(node.name, (Symbol("i"),)), ">", ZERO))
        elif isinstance(node, Symbol) and node.name not in settled:
            if node is Symbol(r"\sigma") and node not in roots:
                found.append(Relation(node, ">", ZERO))
            elif (
                node in roots
                and stem(node.name) in ("s", r"\sigma")
                and _stands_unsquared(node, nodes)
            ):
                found.append(Relation(node, ">=", ZERO))
    return list(dict.fromkeys(found))


def _stands_unsquared(symbol: Symbol, nodes: list[Node]) -> bool:
    return any(symbol in node.children and node is not Pow(symbol, TWO) for node in nodes)


def with_noises(givens: Sequence[Given]) -> list[Given]:
    """`E[ε_i] = 0` with `Var(ε_i) = σ²` is a noise of which two moments are known."""
    means: dict[Expr, Relation] = {}
    for given in givens:
        if isinstance(given, Relation) and given.sign == "=" and isinstance(given.left, Call):
            means |= {given.left.arguments[0]: given} if given.left.function == "E" else {}
    defined = defined_names(givens)
    noises: dict[Given, Noise] = {}
    for variable, mean in means.items():
        if isinstance(variable, Symbol | Entry) and variable.name not in defined:
            spreads = [
                call("Var", variable),
                call("Cov", variable),
                call("Cov", variable, variable),
            ]
            if mean.right is ZERO:
                spreads += [call("E", variable**2), call("E", variable * variable.T)]
            for given in givens:
                if isinstance(given, Relation) and given.sign == "=" and given.left in spreads:
                    noises[given] = noises[mean] = Noise(variable, mean.right, given.right, False)
    return list(dict.fromkeys(noises.get(given, given) for given in givens))


def entries_of_capitals(claim: Relation, givens: Sequence[Given]) -> list[Given]:
    """`h_{ij}` is the entry of the matrix H, unless it has a definition of its own."""
    defined = defined_names(givens)
    matrices = defined | {given.name for given in givens if isinstance(given, Declaration)}
    pairs = (
        node for node in _nodes(claim, givens) if isinstance(node, Entry) and len(node.indexes) == 2
    )
    i, j = Symbol("i"), Symbol("j")
    return [
        Relation(Entry(name, (i, j)), "=", Entry(name.upper(), (i, j)))
        for name in dict.fromkeys(pair.name for pair in pairs)
        if name not in matrices and name.upper() in matrices
    ]


def counts(claim: Relation, givens: Sequence[Given], example: Counterexample) -> list[Relation]:
    """That a letter which seems to count is at least 1, where a counterexample has it less."""
    beside_n = [
        node.names
        for node in _nodes(claim, givens)
        if isinstance(node, Add | Relation) and Symbol("n") in node.children
    ]
    return [
        Relation(leaf, ">=", ONE)
        for leaf, value in example.values.items()
        if isinstance(leaf, Symbol) and not isinstance(value, tuple) and value < 1
        if leaf.name in ("N", "T") or (leaf.name in "mpk" and any(leaf.name in n for n in beside_n))
    ]


def unexplained(claim: Relation, givens: Sequence[Given], example: Counterexample) -> list[Expr]:
    """The counterexample's names that have a customary meaning, which no given states."""
    defined = defined_names(givens)
    known = {given.variable.name for given in givens if isinstance(given, Noise)}
    for given in givens:
        if isinstance(given, Relation):
            left = unsquared(given.left)
            if given.sign != "=" or not (
                isinstance(left, Symbol | Entry | Apply) and left.name in defined
            ):
                known |= given.names
    leaves = [leaf for leaf in example.values if isinstance(leaf, Symbol | Entry)]
    scalars = {
        g.left.name for g in givens if isinstance(g, Relation) and isinstance(g.left, Symbol)
    }
    scalars -= {given.name for given in givens if isinstance(given, Declaration)}
    customary = {leaf.name for leaf in leaves if _CUSTOMARY.match(leaf.name)}
    if Symbol("R") ** 2 in claim.walk() and not isinstance(example.values.get(Symbol("R")), tuple):
        customary.add("R")
    if claim.right is ZERO or len({leaf.name for leaf in leaves if leaf.children}) > 1:
        customary.add("e")  # alone, it is a sequence like any other
    free = [
        leaf.name
        for leaf in leaves
        if (isinstance(leaf, Entry) and leaf.name in scalars)  # y = k x + b beside y_i
        or leaf.name in customary - known
    ]
    return [Symbol(name) for name in dict.fromkeys(free)]
